//! Changed copies of a scene that serve one pick or one save. They are no edits, and no history holds them.

use glam::{DAffine3, DVec3};

use super::{KeyOffset, NodeId, Scene, Transform};

impl Scene {
    /// The same scene with these nodes hidden, so that rays pass through them.
    pub fn hiding(&self, nodes: &[NodeId]) -> Self {
        let mut scene = self.0.clone();
        for &id in nodes {
            if let Ok(node) = scene.node_mut(id) {
                node.hidden = true;
            }
        }
        Self(scene)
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
            for volume in &mut node.volumes {
                *volume = volume.moved(-offset);
            }
            for child in node.children.clone() {
                let Ok(node) = scene.node_mut(child) else { continue };
                node.transform = shifted(node.transform, &|matrix| matrix.translation - offset);
                if node.animated {
                    // Offsets are far below the largest number.
                    _ = scene.offset_keys(&[child], &[KeyOffset::by(-offset)]);
                }
            }
        }
        Self(scene)
    }
}
