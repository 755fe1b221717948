//! Poses skinned meshes on the CPU, so that the renderer and the picker see the same vertices.

use glam::{DAffine3, DMat3, DVec3};

use super::{Mesh, MeshData, NodeId, Origin, Scene};

#[derive(Clone, PartialEq)]
pub(crate) struct Skin {
    pub joints: Vec<NodeId>,
    /// One for each joint.
    pub joint_from_mesh: Vec<DAffine3>,
    pub origin: Origin,
}

impl Skin {
    pub fn joint_matrices(&self, scene: &Scene) -> Vec<DAffine3> {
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
        match total > 0.0 {
            true => DAffine3::from_mat3_translation(linear / total, translation / total),
            false => joints.first().copied().unwrap_or_default(),
        }
    }
}

impl Mesh {
    /// The same vertices and polygons in world space, and whether the joints mirror most of them.
    pub fn posed(&self, joints: &[DAffine3]) -> (Self, bool) {
        let matrices: Vec<_> = (0..self.positions.len()).map(|vertex| self.skin_matrix(vertex, joints)).collect();
        let placed =
            matrices.iter().zip(&self.positions).map(|(matrix, position)| matrix.transform_point3(position.as_dvec3()));
        let MeshData { offset, positions, .. } = MeshData::from_positions(placed);
        let mut data = MeshData { offset, positions, influences: Vec::new(), ..MeshData::clone(self) };
        for (normal, matrix) in data.normals.iter_mut().zip(&matrices) {
            *normal = (matrix.matrix3.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
        data.discard_non_finite();
        let mirrored = matrices.iter().filter(|matrix| matrix.matrix3.determinant() < 0.0).count();
        (Self::new(data), 2 * mirrored > matrices.len())
    }
}
