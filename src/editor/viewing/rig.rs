//! Moves the camera. Whatever is asked, the view stays a possible one.

use glam::{DQuat, DVec2, DVec3};

use crate::editor::Workspace;
use crate::geom::Aabb;
use crate::scene::{NodeId, Projection, StoredView};
use crate::view::{View, level_axes};
use crate::world::Stage;

const GLIDE_SECONDS: f64 = 0.22;
const RADIANS_PER_PIXEL: f64 = 0.007;

#[derive(Clone, Copy, Debug)]
pub(crate) enum CameraAction {
    SetEye(DVec3),
    SetTarget(DVec3),
    SetProjection(Projection),
    SetUp(DVec3),
    /// Each pushes the other plane ahead of it if need be.
    SetNear(f64),
    SetFar(f64),
    SetFit(bool),
    /// From this side of the target.
    LookFrom(DVec3),
    LookThrough(NodeId),
    /// One of the scene's stored views.
    Recall(usize),
}

pub(crate) struct Rig {
    pub view: View,
    /// The world's up. The view's own differs only while it looks through a scene's camera.
    pub up: DVec3,
    /// Near and far follow the scene until the user takes over.
    pub fit: bool,
    /// While it looks through a camera, changes of the field of view and the planes go to that camera's lens.
    pub edits_lens: bool,
    glide: Option<Glide>,
    /// The camera that it looks through, and the view that this last gave. Any other view leaves the camera.
    through: Option<(NodeId, View)>,
    /// The field of view to return to from an orthographic view.
    fov: f64,
}

struct Glide {
    from: View,
    to: View,
    seconds: f64,
}

impl Default for Rig {
    fn default() -> Self {
        Self {
            view: View::default(),
            up: DVec3::Y,
            fit: true,
            edits_lens: false,
            glide: None,
            through: None,
            fov: 45.0,
        }
    }
}

impl Rig {
    /// Takes all but the size from `view`, unless it is impossible.
    pub fn set(&mut self, view: View) {
        let mut view = View { size: self.view.size, scale: self.view.scale, ..view };
        if view.is_perspective() && view.near <= 0.0 {
            view.far = if view.far > 0.0 { view.far } else { view.distance() * 2.0 };
            view.near = view.far.min(view.distance()) * 1e-3;
        }
        if view.check().is_ok() && view.eye.abs().max_element() < 1e30 {
            self.view = view;
            self.glide = None;
        }
    }

    pub fn glide_to(&mut self, to: View) {
        let from = self.view;
        self.set(to);
        if from.is_perspective() == self.view.is_perspective() && from != self.view {
            self.glide = Some(Glide { from, to: self.view, seconds: 0.0 });
            self.tick(0.0);
        }
    }

    pub fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    pub fn tick(&mut self, seconds: f64) {
        let Some(Glide { from, to, seconds: before }) = self.glide.take() else { return };
        let share = (before + seconds) / GLIDE_SECONDS;
        if share >= 1.0 {
            return self.set(to);
        }
        let eased = share * share * (3.0 - 2.0 * share);
        let [start, end] = [from, to].map(|view| DQuat::from_mat3(&view.camera().view_from_world().transpose()));
        let (turn, target) = (start.slerp(end, eased), from.target.lerp(to.target, eased));
        let between = |a: f64, b: f64| a * (b / a).powf(eased);
        let projection = match (from.projection, to.projection) {
            (Projection::Orthographic(a), Projection::Orthographic(b)) => Projection::Orthographic(between(a, b)),
            _ => to.projection,
        };
        self.set(View {
            eye: target + turn * DVec3::Z * between(from.distance(), to.distance()),
            target,
            up: turn * DVec3::Y,
            projection,
            ..to
        });
        self.glide = Some(Glide { from, to, seconds: before + seconds });
    }

    /// Ends a glide where it was going, so that what follows starts from a level view.
    pub fn arrive(&mut self) {
        self.tick(GLIDE_SECONDS);
    }

    pub fn fit_planes(&mut self, bounds: &Aabb) {
        let [near, far] = self.view.fitted_planes(bounds);
        if self.fit && (View { near, far, ..self.view }).check().is_ok() {
            self.view.near = near;
            self.view.far = far;
        }
    }

    /// Turns `start` about `pivot`, as on a turntable, by a drag in physical pixels.
    pub fn orbit(&mut self, start: &View, pivot: DVec3, drag: DVec2) {
        let (camera, angles) = (start.camera(), drag / start.scale * RADIANS_PER_PIXEL);
        let most = std::f64::consts::FRAC_PI_2 - 1e-4;
        let elevation = (-camera.forward.dot(self.up)).clamp(-1.0, 1.0).asin();
        let right =
            camera.forward.cross(self.up).try_normalize().filter(|_| elevation.abs() < most).unwrap_or(camera.right);
        let turn = DQuat::from_axis_angle(self.up, -angles.x)
            * DQuat::from_axis_angle(right, elevation - (elevation + angles.y).clamp(-most, most));
        self.set(View {
            eye: pivot + turn * (start.eye - pivot),
            target: pivot + turn * (start.target - pivot),
            up: self.up,
            ..*start
        });
    }

    /// Shifts `start` so that what is at `depth` follows the pointer.
    pub fn pan(&mut self, start: &View, depth: f64, drag: DVec2) {
        let camera = start.camera();
        let shift = (camera.up * drag.y - camera.right * drag.x) * camera.pixel_size(depth);
        self.set(View { eye: start.eye + shift, target: start.target + shift, ..*start });
    }

    /// Scales the view about `point`, which stays under the pointer.
    pub fn zoom(&mut self, point: DVec3, factor: f64, bounds: &Aabb) {
        let (view, camera) = (self.view, self.view.camera());
        let depth = camera.depth(point);
        // Closer than this, f32 vertices have nothing more to show.
        let closest = bounds
            .non_empty()
            .map_or(1e-6, |bounds| bounds.radius() * 1e-6)
            .max(point.abs().max_element() * 1e-11)
            .max(1e-20);
        let shift = (point - view.eye) * (1.0 - factor);
        self.set(match view.projection {
            Projection::Orthographic(height)
                if (closest..1e30).contains(&(height * factor)) || (height < closest && factor > 1.0) =>
            {
                let shift = shift.reject_from_normalized(camera.forward);
                View { eye: view.eye + shift, target: view.target + shift, ..view.with_ortho(height * factor) }
            }
            Projection::Orthographic(_) => view,
            // Going on through the surface keeps the wheel from getting stuck.
            Projection::Perspective(_) => {
                let eye = if depth * factor < closest && factor < 1.0 {
                    point + (point - view.eye).normalize_or_zero() * closest
                } else {
                    view.eye + shift
                };
                View { eye, target: eye + camera.forward * (depth * factor).max(closest), ..view }
            }
        });
    }

    pub fn fly(&mut self, travel: DVec3, bounds: &Aabb) {
        let camera = self.view.camera();
        let speed = bounds.non_empty().map_or(0.0, |bounds| bounds.radius() * 0.02).max(self.view.distance() * 0.8);
        let shift = (camera.right * travel.x + self.up * travel.y + camera.forward * travel.z) * speed;
        self.set(View { eye: self.view.eye + shift, target: self.view.target + shift, ..self.view });
    }

    /// Keeps the size of what is at the target.
    pub fn toggle_projection(&mut self) {
        self.arrive();
        let view = self.view;
        if let Projection::Perspective(fov) = view.projection {
            self.fov = fov;
        }
        let spread = 2.0 * (self.fov * 0.5).to_radians().tan();
        self.set(match view.projection {
            Projection::Perspective(_) => view.with_ortho(view.distance() * spread),
            Projection::Orthographic(height) => {
                View { eye: view.target - view.camera().forward * height / spread, ..view.with_fov(self.fov) }
            }
        });
    }

    /// The first view of a scene: its first stored one, or else all of it.
    pub fn start_on(&mut self, stage: &Stage) {
        self.up = stage.scene.home.up.unwrap_or(DVec3::Y);
        self.fit = true;
        self.set(View { up: self.up, size: self.view.size, ..View::default() }.overview(&stage.bounds));
        if let Some(stored) = stage.scene.views.first() {
            self.recall(stored);
        }
        self.arrive();
    }

    pub fn stored(&self, name: String) -> StoredView {
        let View { eye, target, up, projection, near, far, .. } = self.view;
        StoredView { name, eye, target, up, projection, planes: (!self.fit).then_some([near, far]) }
    }

    fn recall(&mut self, stored: &StoredView) {
        let StoredView { eye, target, up, projection, planes, .. } = *stored;
        let [near, far] = planes.unwrap_or([self.view.near, self.view.far]);
        self.fit = planes.is_none();
        self.up = [DVec3::Y, DVec3::Z].into_iter().find(|&axis| axis == up).unwrap_or(self.up);
        self.glide_to(View { eye, target, up, projection, near, far, ..self.view });
    }

    fn view_through(&self, node: NodeId, stage: &Stage, bounds: &Aabb) -> Option<View> {
        Some(self.view.through(&stage.scene.world_from_local(node), &stage.scene.lens(node)?, bounds))
    }

    /// For a picture of another size. It shows all that this view does, or all of the frame of a camera that is looked
    /// through, and what is drawn in pixels grows along.
    pub fn resized(&self, size: [u32; 2], workspace: Workspace) -> Self {
        let [across, down] = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(self.view.size[axis]));
        let lens =
            self.through().and_then(|node| workspace.stage().scene.lens(node)).filter(|lens| lens.aspect.is_some());
        let widened = self.view.projection.widened((down / across).max(1.0));
        let projection = lens.map_or(widened, |lens| lens.projection.widened(lens.overscan(size)));
        let scale = (self.view.scale * across.min(down)).clamp(0.5, 16.0);
        Self { view: View { size, scale, projection, ..self.view }, glide: None, ..*self }
    }

    /// Where a glide is going, or else the view.
    fn destination(&self) -> View {
        self.glide.as_ref().map_or(self.view, |glide| glide.to)
    }

    /// `bounds` gives an infinite lens its far plane.
    pub(crate) fn look_through(&mut self, node: NodeId, stage: &Stage, bounds: &Aabb) {
        if let Some(view) = self.view_through(node, stage, bounds) {
            self.fit = false;
            self.glide_to(view);
            self.through = Some((node, self.destination()));
        }
    }

    /// The camera that it looks through.
    pub fn through(&self) -> Option<NodeId> {
        self.through.map(|(node, _)| node)
    }

    pub(crate) fn leave_camera(&mut self) {
        self.through = None;
    }

    /// Goes along with the camera that it looks through. Planes that the user has taken over stay.
    pub(crate) fn follow_camera(&mut self, stage: &Stage, bounds: &Aabb) {
        let (now, edits_lens) = (self.destination(), std::mem::take(&mut self.edits_lens));
        let Some((node, last)) = self.through.take().filter(|(_, last)| last.is_aimed_like(&now)) else { return };
        let Some(own) = self.view_through(node, stage, bounds) else { return };
        self.edits_lens = edits_lens && !self.fit;
        let has_own_planes = !self.fit && [now.near, now.far] == [last.near, last.far];
        let view = if has_own_planes { own } else { View { near: now.near, far: now.far, ..own } };
        match &mut self.glide {
            Some(glide) => glide.to = view,
            None => self.set(view),
        }
        let taken = self.destination();
        self.through =
            Some((node, if has_own_planes { taken } else { View { near: own.near, far: own.far, ..taken } }));
    }

    /// The error says why the camera stays.
    pub(crate) fn act(&mut self, action: CameraAction, stage: &Stage, bounds: &Aabb) -> Result<(), &'static str> {
        self.arrive();
        let view = self.view;
        match action {
            CameraAction::SetEye(eye) => self.set(View { eye, ..view }),
            CameraAction::SetTarget(target) => self.set(View { target, ..view }),
            CameraAction::SetProjection(projection) => self.set(View { projection, ..view }),
            CameraAction::SetUp(up) => {
                let frame = |up: DVec3| glam::DMat3::from_cols(level_axes(up).0, level_axes(up).1, up);
                let eye = view.target + frame(up) * frame(self.up).transpose() * (view.eye - view.target);
                self.up = up;
                self.glide_to(View { eye, up, ..view });
            }
            CameraAction::SetNear(depth) | CameraAction::SetFar(depth) if view.is_perspective() && depth <= 0.0 => {
                return Err("In perspective the planes must be above zero");
            }
            CameraAction::SetNear(near) => {
                self.fit = false;
                self.set(view.with_near(near));
            }
            CameraAction::SetFar(far) => {
                self.fit = false;
                self.set(view.with_far(far));
            }
            CameraAction::SetFit(fit) => self.fit = fit,
            CameraAction::LookFrom(side) => {
                self.glide_to(View { eye: view.target + side * view.distance(), up: self.up, ..view })
            }
            CameraAction::LookThrough(node) => self.look_through(node, stage, bounds),
            CameraAction::Recall(index) => {
                if let Some(stored) = stage.scene.views.get(index) {
                    self.recall(stored);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn frame(&mut self, bounds: Aabb) {
        self.arrive();
        self.glide_to(self.view.framing(&bounds));
    }
}
