//! Turns a drag on a gizmo's handle into a motion of the selection.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::gizmo::{Gizmo, Handle, Manipulation, arm_length};
use crate::editor::words::{number, vector};
use crate::editor::{Snap, Workspace};
use crate::geom::{Aabb, Plane};
use crate::pick::{self, Mode, Rules};
use crate::scene::Motion;
use crate::view::Camera;
use crate::world::Stage;

pub(super) struct GizmoDrag {
    pub handle: Handle,
    /// How far it has gone, in words.
    pub amount: String,
    start: Gizmo,
    from: DVec2,
    last: DVec2,
    camera: Camera,
    motion: Motion,
    /// For snapping: the scene without what is being moved, and the box around that.
    surroundings: Option<(Stage, Aabb)>,
}

impl GizmoDrag {
    pub fn start(workspace: Workspace, start: Gizmo, handle: Handle, from: DVec2) -> Self {
        let snaps_to_scene = start.manipulation == Manipulation::Move
            && matches!(workspace.preferences.snap, Snap::Vertex | Snap::Surface);
        let surroundings = snaps_to_scene.then(|| (workspace.stage_without_selection(), workspace.selection_bounds()));
        let camera = workspace.rig.view.camera();
        Self { handle, amount: String::new(), start, from, last: from, camera, motion: Motion::NONE, surroundings }
    }

    pub(super) fn gizmo_now(&self) -> Gizmo {
        Gizmo { center: self.start.center + self.motion.offset, ..self.start }
    }

    /// Returns the motion from the drag's start, if the pointer has moved to where that means one.
    pub fn drag_to(&mut self, workspace: Workspace, pixel: DVec2) -> Option<Motion> {
        if std::mem::replace(&mut self.last, pixel) == pixel {
            return None;
        }
        let preferences = workspace.preferences;
        let step = |size: f64| (preferences.snap == Snap::Grid && size > 0.0).then_some(size);
        let (motion, amount) = match self.start.manipulation {
            Manipulation::Rotate => self.turn(pixel, step(preferences.angle_step)),
            Manipulation::Scale => self.scale(pixel, step(0.1)),
            Manipulation::Move => {
                self.snap_to_scene(pixel, workspace).or_else(|| self.slide(pixel, step(preferences.grid_step)))
            }
        }?;
        self.motion = motion;
        self.amount = amount;
        Some(motion)
    }

    /// Which of the gizmo's axes the handle acts along, as ones and zeros.
    fn freedom(&self) -> DVec3 {
        match self.handle {
            Handle::Axis(index) => DVec3::AXES[index],
            Handle::Plane(index) => DVec3::ONE - DVec3::AXES[index],
            _ => DVec3::ONE,
        }
    }

    /// Where a pixel is on the handle's line or plane, from the centre.
    fn grab(&self, pixel: DVec2) -> Option<DVec3> {
        let (ray, Gizmo { center, axes, .. }) = (self.camera.ray(pixel), self.start);
        let point = match self.handle {
            Handle::Axis(index) => center + axes.col(index) * ray.closest_on_line(center, axes.col(index))?,
            Handle::Plane(index) | Handle::Ring(index) => {
                ray.at(Plane::through(center, axes.col(index)).crossing(&ray)?)
            }
            _ => ray.at(Plane::through(center, self.camera.forward).crossing(&ray)?),
        };
        // Past the horizon the line and the plane come round from behind.
        self.camera.project(point).map(|_| point - center)
    }

    fn moved_by(&self, offset: DVec3, step: Option<f64>) -> (Motion, String) {
        let along_axes =
            (self.start.axes.transpose() * offset * self.freedom()).map(|length| snapped(length, step)) + 0.0;
        let amount =
            if let Handle::Axis(index) = self.handle { number(along_axes[index], 4) } else { vector(along_axes, 4) };
        (Motion { offset: self.start.axes * along_axes, ..Motion::NONE }, amount)
    }

    fn slide(&self, pixel: DVec2, step: Option<f64>) -> Option<(Motion, String)> {
        Some(self.moved_by(self.grab(pixel)? - self.grab(self.from)?, step))
    }

    fn snap_to_scene(&self, pixel: DVec2, workspace: Workspace) -> Option<(Motion, String)> {
        let preferences = workspace.preferences;
        let ((stage, bounds), center) = (self.surroundings.as_ref()?, self.start.center);
        let rules = Rules {
            mode: if preferences.snap == Snap::Vertex { Mode::Vertex } else { Mode::Polygon },
            ..workspace.rules.nearest_surface()
        };
        let hit = pick::cast_pixel(stage, &self.camera.view, pixel, &rules, 1).hits.pop()?;
        let Some(normal) = hit.normal.filter(|_| preferences.snap == Snap::Surface) else {
            let (motion, amount) = self.moved_by(hit.point - center, None);
            return Some((motion, format!("{amount} to {}, {}", workspace.document.label(hit.node), hit.part())));
        };
        // It rests on the side that we see.
        let normal = if hit.front == Some(false) { -normal } else { normal };
        let own_up = self.start.axes * workspace.rig.up;
        let aligns = preferences.align_to_normal && self.handle == Handle::Center;
        let lift = -bounds.extent_along(center, if aligns { own_up } else { normal }).start;
        let (motion, amount) = self.moved_by(hit.point + normal * lift - center, None);
        let linear = if aligns { DMat3::from_quat(DQuat::from_rotation_arc(own_up, normal)) } else { DMat3::IDENTITY };
        Some((Motion { pivot: center, linear, ..motion }, amount))
    }

    fn turn(&self, pixel: DVec2, step: Option<f64>) -> Option<(Motion, String)> {
        let Handle::Ring(index) = self.handle else { return None };
        let (axis, center) = (self.start.axes.col(index), self.start.center);
        let sight = self.camera.ray_to(center).0.direction;
        let radians = match self.grab(self.from).zip(self.grab(pixel)).filter(|_| axis.dot(sight).abs() > 0.25) {
            Some((from, to)) => from.cross(to).dot(axis).atan2(from.dot(to)),
            // A ring seen edge on rolls with the pointer like a wheel.
            None => {
                let [from, to] =
                    [self.from, pixel].map(|pixel| self.camera.unproject(pixel, self.camera.depth(center)));
                (to - from).dot(sight.cross(axis)) / arm_length(center, &self.camera)
            }
        };
        let degrees = snapped(radians.to_degrees(), step);
        Some((
            Motion::about(center, DMat3::from_axis_angle(axis, degrees.to_radians())),
            format!("{}°", number(degrees, 4)),
        ))
    }

    fn scale(&self, pixel: DVec2, step: Option<f64>) -> Option<(Motion, String)> {
        let factor = match self.handle {
            Handle::Center => {
                ((pixel - self.from).dot(DVec2::new(1.0, -1.0)) / (150.0 * self.camera.view.scale)).exp2()
            }
            _ => self.grab(pixel)?.dot(self.grab(self.from)?) / self.grab(self.from)?.length_squared(),
        };
        // Nothing comes back from a scale of zero.
        let factor = Some(snapped(factor, step)).filter(|factor| factor.is_normal())?;
        let factors = DVec3::ONE + self.freedom() * (factor - 1.0);
        let linear = self.start.axes * DMat3::from_diagonal(factors) * self.start.axes.transpose();
        Some((Motion::about(self.start.center, linear), format!("× {}", number(factor, 4))))
    }
}

fn snapped(value: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| (value / step).round() * step)
}
