//! Where the geometry lies along the view, for the clip panel.

use crate::editor::Workspace;
use crate::geom::Aabb;
use glam::DVec3;

impl Workspace<'_> {
    /// The nearest and farthest depth of each of a sample of the triangles and points.
    pub fn depth_samples(self) -> Vec<[f64; 2]> {
        let camera = self.rig.view.camera();
        let ends = |&[a, b, c]: &[DVec3; 3]| {
            let depths = DVec3::new(camera.depth(a), camera.depth(b), camera.depth(c));
            [depths.min_element(), depths.max_element()]
        };
        self.stage().samples().iter().map(ends).collect()
    }

    pub fn planes_hide_everything(self) -> bool {
        let (camera, view) = (self.rig.view.camera(), &self.rig.view);
        let is_between = |bounds: &Aabb| {
            let depths = bounds.extent_along(view.eye, camera.forward);
            depths.start <= view.far && depths.end >= view.near
        };
        !self.rig.fit
            && !self.stage().bounds.is_empty()
            && !self.stage().instances.iter().any(|instance| !instance.hidden && is_between(&instance.bounds))
    }
}
