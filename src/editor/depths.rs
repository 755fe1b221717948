//! Where the geometry lies along the view, for the clip panel.

use super::Workspace;
use crate::geom::Aabb;
use glam::DVec3;

impl Workspace<'_> {
    /// Where the geometry lies along the view: the nearest and farthest depth of a sample of its triangles and points.
    pub fn depth_samples(self) -> Vec<[f64; 2]> {
        const SAMPLES: usize = 1500;
        let (stage, camera) = (self.stage(), self.rig.view.camera());
        let instances =
            (0..stage.instances.len()).step_by(stage.instances.len() / 500 + 1).map(|index| &stage.instances[index]);
        let each = (SAMPLES / instances.len().max(1)).max(1);
        let mut samples = Vec::new();
        for instance in instances.filter(|instance| !instance.hidden) {
            let mesh = instance.mesh();
            for element in (0..mesh.element_count()).step_by((mesh.element_count() / each) | 1) {
                let ends = || mesh.point_or_line(element - mesh.triangles.len());
                let corners = mesh.triangles.get(element).copied().unwrap_or_else(|| [ends()[0], ends()[1], ends()[1]]);
                let depths = DVec3::from_array(corners.map(|corner| camera.depth(instance.vertex(corner))));
                samples.push([depths.min_element(), depths.max_element()]);
            }
        }
        samples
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
