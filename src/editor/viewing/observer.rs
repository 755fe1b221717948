//! A second camera that watches the first.

use glam::{DQuat, DVec2};

use crate::editor::Workspace;
use crate::geom::Aabb;
use crate::view::View;

/// Its place is relative to the main camera, so it follows that and holds still while the clip planes move.
pub(crate) struct Observer {
    pub shown: bool,
    /// It fills the viewport, and the main view is the inset.
    pub swapped: bool,
    /// Of its picture, and where the pointer is in that.
    pub(crate) size: [u32; 2],
    pub(crate) pixel: Option<DVec2>,
    /// Radians around the up axis from behind the main camera, and above the horizon.
    angles: DVec2,
    zoom: f64,
}

impl Default for Observer {
    fn default() -> Self {
        Self { shown: false, swapped: false, size: [1, 1], pixel: None, angles: DVec2::new(1.0, 0.4), zoom: 1.0 }
    }
}

impl Observer {
    /// As the inset.
    pub(crate) fn show(&mut self, shown: bool) {
        self.shown = shown;
        self.swapped = false;
    }

    pub(crate) fn swap(&mut self) {
        self.shown = true;
        self.swapped = !self.swapped;
    }

    pub(crate) fn orbit(&mut self, drag: DVec2) {
        self.angles = DVec2::new(self.angles.x - drag.x * 0.01, (self.angles.y + drag.y * 0.01).clamp(-1.55, 1.55));
    }

    pub(crate) fn zoom(&mut self, factor: f64) {
        self.zoom = (self.zoom * factor).clamp(0.02, 50.0);
    }

    pub fn view(&self, workspace: Workspace, size: [u32; 2]) -> View {
        let (main, up) = (workspace.rig.view, workspace.rig.up);
        let bounds = workspace.bounds().union(Aabb::around([main.eye, main.target]));
        let right = DQuat::from_axis_angle(up, self.angles.x)
            * main.camera().right.reject_from(up).normalize_or(up.any_orthonormal_vector());
        let side = DQuat::from_axis_angle(right, -self.angles.y) * right.cross(up);
        let corners = workspace.bounds().non_empty().into_iter().flat_map(|bounds| bounds.corners());
        let aimed = View { eye: side, target: glam::DVec3::ZERO, up, size, ..main.with_fov(32.0) };
        let framed = aimed.framing_points(&corners.chain([main.eye, main.target]).collect::<Vec<_>>());
        let view = View { eye: framed.target + (framed.eye - framed.target) * self.zoom, ..framed };
        let [near, far] = view.fitted_planes(&bounds);
        View { near, far, ..view }
    }
}
