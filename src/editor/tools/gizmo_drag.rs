//! Turns a drag on a gizmo's handle into a motion of the selection.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::gizmo::{Gizmo, Handle, Manipulation, arm_length};
use crate::editor::operations::snapping::{self, nearest_step};
use crate::editor::words::{evaluate, number, vector};
use crate::editor::{Snap, Workspace};
use crate::geom::{Aabb, Plane, turn};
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
    /// The point that the grid takes hold of.
    anchor: DVec3,
    /// An amount, which the pointer then no longer changes.
    typed: String,
    /// Which way a typed distance goes: along the handle's axis, or the one that the drag has mostly followed.
    heading: DVec3,
    /// For snapping: the scene without what is being moved, and the box around that.
    surroundings: Option<(Stage, Aabb)>,
}

impl GizmoDrag {
    pub fn start(workspace: Workspace, start: Gizmo, handle: Handle, from: DVec2) -> Self {
        let snaps_to_scene = start.manipulation == Manipulation::Move
            && matches!(workspace.preferences.snap, Snap::Vertex | Snap::Edge | Snap::Surface | Snap::Box);
        let surroundings = snaps_to_scene.then(|| (workspace.stage_without_selection(), workspace.selection_extent()));
        let camera = workspace.rig.view.camera();
        let anchor = workspace.grid_anchor().unwrap_or(start.center);
        let (amount, typed, heading) = Default::default();
        Self {
            handle,
            amount,
            start,
            from,
            last: from,
            camera,
            motion: Motion::NONE,
            anchor,
            typed,
            heading,
            surroundings,
        }
    }

    pub(super) fn gizmo_now(&self) -> Gizmo {
        Gizmo { center: self.start.center + self.motion.offset, ..self.start }
    }

    /// Returns the motion from the drag's start, if the pointer has moved to where that means one.
    pub fn drag_to(&mut self, workspace: Workspace, pixel: DVec2) -> Option<Motion> {
        if std::mem::replace(&mut self.last, pixel) == pixel || !self.typed.is_empty() {
            return None;
        }
        self.follow_pointer(workspace)
    }

    fn follow_pointer(&mut self, workspace: Workspace) -> Option<Motion> {
        let (pixel, preferences) = (self.last, workspace.preferences);
        let step = |size: f64| preferences.snap.has_steps().then_some(size);
        (self.motion, self.amount) = match self.start.manipulation {
            Manipulation::Rotate => self.turned_by(snapped(self.degrees_at(pixel)?, step(preferences.angle_step))),
            Manipulation::Scale => self.scaled_by(snapped(self.factor_at(pixel)?, step(0.1))),
            Manipulation::Move => self.snap_to_scene(pixel, workspace).or_else(|| self.slide(pixel, workspace)),
        }?;
        Some(self.motion)
    }

    /// `None` takes the last one back.
    pub fn type_key(&mut self, workspace: Workspace, key: Option<char>) -> Option<Motion> {
        if self.typed.is_empty() {
            let gone = self
                .grab(self.last)
                .zip(self.grab(self.from))
                .map(|(to, from)| self.start.axes.transpose() * (to - from));
            let gone = gone.unwrap_or_default() * self.freedom();
            self.heading = match (self.handle, gone.abs().max_position()) {
                (Handle::Axis(axis), _) => DVec3::AXES[axis],
                (_, axis) => DVec3::AXES[axis] * gone[axis].signum(),
            };
        }
        match key {
            Some(key) => self.typed.push(key),
            None => _ = self.typed.pop(),
        }
        if self.typed.is_empty() {
            return self.follow_pointer(workspace);
        }
        let meant = evaluate(&self.typed).and_then(|amount| match self.start.manipulation {
            Manipulation::Move => Some(self.moved_by(self.start.axes * self.heading * amount)),
            Manipulation::Rotate => self.turned_by(amount),
            Manipulation::Scale => self.scaled_by(amount),
        });
        // What is half typed moves nothing, so letting go there leaves the selection where it was.
        let (motion, amount) = meant.unwrap_or((Motion::NONE, "?".into()));
        self.motion = motion;
        self.amount = format!("{}|  =  {amount}", self.typed);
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

    fn moved_by(&self, offset: DVec3) -> (Motion, String) {
        let along_axes = self.start.axes.transpose() * offset * self.freedom() + 0.0;
        let amount =
            if let Handle::Axis(index) = self.handle { number(along_axes[index], 4) } else { vector(along_axes, 4) };
        (Motion { offset: self.start.axes * along_axes, ..Motion::NONE }, amount)
    }

    fn slide(&self, pixel: DVec2, workspace: Workspace) -> Option<(Motion, String)> {
        let (offset, axes) = (self.grab(pixel)? - self.grab(self.from)?, self.start.axes);
        let in_steps = |from: DVec3| {
            let [from, offset] = [from, offset].map(|vector| axes.transpose() * vector);
            axes * ((from + offset).map(|along| nearest_step(along, workspace.grid_step())) - from)
        };
        // Along axes that are turned, the grid's lines can't be reached.
        let is_upright = axes.to_cols_array().iter().all(|entry| (entry - entry.round()).abs() < 1e-9);
        Some(self.moved_by(match (workspace.preferences.snap, &self.surroundings) {
            (Snap::Grid, _) if is_upright => in_steps(self.anchor),
            (Snap::Grid | Snap::Steps, _) => in_steps(DVec3::ZERO),
            (Snap::Box, Some((stage, bounds))) => {
                let free = (axes.abs() * self.freedom()).cmpgt(DVec3::splat(1e-9));
                let shifts = snapping::against_boxes(stage, &self.camera, bounds.moved(offset), free);
                snapping::shifted(self.anchor + offset, shifts, *bounds) - self.anchor
            }
            _ => offset,
        }))
    }

    fn snap_to_scene(&self, pixel: DVec2, workspace: Workspace) -> Option<(Motion, String)> {
        let preferences = workspace.preferences;
        let ((stage, bounds), center) = (self.surroundings.as_ref()?, self.start.center);
        let surface = workspace.rules.nearest_surface();
        let cast = |mode| pick::cast_pixel(stage, &self.camera.view, pixel, &Rules { mode, ..surface }, 1).hits.pop();
        // What is being moved is hidden in that stage.
        if preferences.snap == Snap::Vertex
            && let Some((_, marker, point)) = workspace.marker_near(pixel, stage)
        {
            let (motion, amount) = self.moved_by(point - center);
            return Some((motion, format!("{amount} to {}", marker.name)));
        }
        let (hit, is_at_middle) = match preferences.snap {
            Snap::Vertex => (cast(Mode::Vertex)?, false),
            Snap::Edge => snapping::on_edge(stage, &self.camera, pixel, &surface)?,
            Snap::Surface => (cast(Mode::Polygon)?, false),
            _ => return None,
        };
        let Some(normal) = hit.normal.filter(|_| preferences.snap == Snap::Surface) else {
            let ((motion, amount), middle) =
                (self.moved_by(hit.point - center), if is_at_middle { "middle of " } else { "" });
            return Some((
                motion,
                format!("{amount} to {}, {middle}{}", workspace.document.label(hit.node), hit.part()),
            ));
        };
        // It rests on the side that we see.
        let normal = if hit.front == Some(false) { -normal } else { normal };
        let own_up = self.start.axes * workspace.rig.up;
        let aligns = preferences.align_to_normal && self.handle == Handle::Center;
        let lift = -bounds.extent_along(center, if aligns { own_up } else { normal }).start;
        let (motion, amount) = self.moved_by(hit.point + normal * lift - center);
        let linear = if aligns { DMat3::from_quat(DQuat::from_rotation_arc(own_up, normal)) } else { DMat3::IDENTITY };
        Some((Motion { pivot: center, linear, ..motion }, amount))
    }

    fn degrees_at(&self, pixel: DVec2) -> Option<f64> {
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
        Some(radians.to_degrees())
    }

    fn turned_by(&self, degrees: f64) -> Option<(Motion, String)> {
        let Handle::Ring(index) = self.handle else { return None };
        Some((
            Motion::about(self.start.center, turn(self.start.axes.col(index), degrees)),
            format!("{}°", number(degrees, 4)),
        ))
    }

    fn factor_at(&self, pixel: DVec2) -> Option<f64> {
        Some(match self.handle {
            Handle::Center => {
                ((pixel - self.from).dot(DVec2::new(1.0, -1.0)) / (150.0 * self.camera.view.scale)).exp2()
            }
            _ => self.grab(pixel)?.dot(self.grab(self.from)?) / self.grab(self.from)?.length_squared(),
        })
    }

    fn scaled_by(&self, factor: f64) -> Option<(Motion, String)> {
        // Nothing comes back from a scale of zero.
        let factor = Some(factor).filter(|factor| factor.is_normal())?;
        let factors = DVec3::ONE + self.freedom() * (factor - 1.0);
        let linear = self.start.axes * DMat3::from_diagonal(factors) * self.start.axes.transpose();
        Some((Motion::about(self.start.center, linear), format!("× {}", number(factor, 4))))
    }
}

fn snapped(value: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| nearest_step(value, step))
}
