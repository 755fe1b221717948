//! Skins: how joints carry a mesh's vertices.

use glam::{DAffine3, DMat3, DVec3};

use super::{MeshData, NodeId, SceneData};

#[derive(Clone, PartialEq)]
pub(crate) struct Skin {
    pub joints: Vec<NodeId>,
    /// One for each joint.
    pub joint_from_mesh: Vec<DAffine3>,
}

impl Skin {
    pub fn joint_matrices(&self, scene: &SceneData) -> Vec<DAffine3> {
        self.joints
            .iter()
            .zip(&self.joint_from_mesh)
            .map(|(&joint, bind)| scene.world_from_local(joint) * *bind)
            .collect()
    }
}

impl MeshData {
    /// What takes one vertex into the world: its joints' matrices, blended by normalised weights.
    pub fn skin_matrix(&self, vertex: usize, joints: &[DAffine3]) -> DAffine3 {
        let (mut linear, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for (joint, weight) in self.influences.iter().flat_map(|set| set[vertex]) {
            if let Some(matrix) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                let weight = f64::from(weight);
                (linear, translation, total) =
                    (linear + matrix.matrix3 * weight, translation + matrix.translation * weight, total + weight);
            }
        }
        if total > 0.0 {
            DAffine3::from_mat3_translation(linear / total, translation / total)
        } else {
            joints.first().copied().unwrap_or_default()
        }
    }
}
