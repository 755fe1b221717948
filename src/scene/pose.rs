//! A pose changes how a scene stands for a while. It is no edit: no document ever holds one.

use glam::{DAffine3, DVec3};

use super::{NodeId, Scene, Transform};

/// What differs from the scene at rest.
#[derive(Clone, Default)]
pub(crate) struct Pose {
    pub transforms: Vec<(NodeId, Transform)>,
    pub hidden: Vec<NodeId>,
}

impl Scene {
    /// It shares all but the posed nodes with this one.
    pub fn at(&self, pose: &Pose) -> Self {
        let mut posed = self.0.clone();
        for &(id, transform) in &pose.transforms {
            if let Ok(node) = posed.node_mut(id) {
                node.transform = transform;
            }
        }
        for &id in &pose.hidden {
            if let Ok(node) = posed.node_mut(id) {
                node.hidden = true;
            }
        }
        Self(posed)
    }

    /// The same scene for a format whose positions are f32 with no offset: a mesh's offset goes into its node, and out
    /// again of all that the node holds.
    pub fn with_offsets_in_nodes(&self) -> Self {
        let shifted = |transform: Transform, to: &dyn Fn(DAffine3) -> DVec3| {
            let matrix = transform.matrix();
            transform.changed_to(DAffine3 { translation: to(matrix), ..matrix })
        };
        let mut scene = self.0.clone();
        let offsets = self.all_nodes().filter_map(|(id, node)| Some((id, node.mesh()?.offset)));
        for (id, offset) in offsets.filter(|(_, offset)| *offset != DVec3::ZERO) {
            let Ok(node) = scene.node_mut(id) else { continue };
            node.transform = shifted(node.transform, &|matrix| matrix.transform_point3(offset));
            for marker in &mut node.markers {
                marker.point -= offset;
            }
            if let Some(sphere) = &mut node.sphere {
                sphere.center -= offset;
            }
            for child in node.children.clone() {
                if let Ok(child) = scene.node_mut(child) {
                    child.transform = shifted(child.transform, &|matrix| matrix.translation - offset);
                }
            }
        }
        Self(scene)
    }
}
