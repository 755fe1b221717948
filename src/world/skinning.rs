//! Poses skinned meshes on the CPU, so that the renderer and the picker see the same vertices.

use glam::DAffine3;

use crate::scene::{Mesh, MeshData};

/// The same vertices and polygons in world space, and whether the joints mirror most of them.
pub(super) fn skinned(mesh: &Mesh, joints: &[DAffine3]) -> (Mesh, bool) {
    let matrices: Vec<_> = (0..mesh.positions.len()).map(|vertex| mesh.skin_matrix(vertex, joints)).collect();
    let placed =
        matrices.iter().zip(&mesh.positions).map(|(matrix, position)| matrix.transform_point3(position.as_dvec3()));
    let MeshData { offset, positions, .. } = MeshData::from_positions(placed);
    let mut data = MeshData { offset, positions, influences: Vec::new(), ..MeshData::clone(mesh) };
    for (normal, matrix) in data.normals.iter_mut().zip(&matrices) {
        *normal = (matrix.matrix3.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
    }
    data.discard_non_finite();
    let mirrored = matrices.iter().filter(|matrix| matrix.matrix3.determinant() < 0.0).count();
    (Mesh::new(data), 2 * mirrored > matrices.len())
}
