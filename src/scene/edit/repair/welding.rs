//! Makes one of vertices that are near each other.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use crate::geom::Aabb;
use crate::scene::edit::EditError;
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::{Finding, Mesh, NodeId, SceneData};

impl SceneData {
    /// Vertices that differ in more than their place, as at a seam of the texture, come together and stay two.
    pub(in crate::scene::edit) fn weld(
        &mut self,
        id: NodeId,
        distance: f64,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        if !(distance.is_finite() && distance >= 0.0) {
            return Err(EditError::new("the distance must be 0 or more"));
        }
        let model = self.model_to_remake(id)?;
        let (mesh, mut remesh) = (&model.mesh, Remesh::new(&model.mesh));
        let targets = nearest_earlier(mesh, &self.placed_vertices(id, mesh), distance);
        let has_unread = model
            .entry
            .is_some_and(|entry| self.meshes[entry.index()].unread.iter().any(|own| !own.attributes.is_empty()));
        let merged = if has_unread || self.has_morph_targets(&model) {
            (0..targets.len() as u32).collect()
        } else {
            first_alike(mesh, &targets)
        };
        remesh.data.positions = targets.iter().map(|&target| mesh.positions[target as usize]).collect();
        if remesh.data.positions == mesh.positions && merged.iter().copied().eq(0..targets.len() as u32) {
            findings.push(self.nothing_to_do(id, &format!("has no vertices to weld within {distance}")));
            return Ok(());
        }
        let target = |corner: u32| targets[corner as usize];
        for polygon in mesh.polygons() {
            let mut corners: Vec<_> = mesh.polygon(polygon).iter().map(|&corner| merged[corner as usize]).collect();
            corners.dedup_by_key(|corner| target(*corner));
            if corners.len() > 1 && target(corners[0]) == target(corners[corners.len() - 1]) {
                corners.pop();
            }
            if corners.len() == mesh.polygon(polygon).len() {
                let triangles = mesh.triangles[mesh.triangles_of(polygon)].iter();
                remesh.push_triangulated(
                    &corners,
                    triangles.map(|own| own.map(|corner| merged[corner as usize])),
                    polygon,
                );
            } else if corners.len() >= 3 {
                remesh.push(&corners, polygon);
            }
        }
        if remesh.data.triangles.is_empty() {
            return Err(EditError::new(format!(
                "at that distance every polygon of {} would shrink to nothing",
                self.label(id)
            )));
        }
        self.set_mesh(id, &model, remesh.finish())
    }
}

/// For each vertex, the one whose place it takes. Those stay where they are, so nothing moves by more than the distance.
fn nearest_earlier(mesh: &Mesh, points: &[DVec3], distance: f64) -> Vec<u32> {
    let (mut targets, mut is_corner) = (mesh.firsts_at_positions(), vec![false; points.len()]);
    for &corner in mesh.triangles.as_flattened().iter().chain(&mesh.corners) {
        is_corner[targets[corner as usize] as usize] = true;
    }
    let bounds = Aabb::around(points.iter().copied());
    // With cells this large, all that is near a point lies in at most two of them each way.
    let size = (2.0 * distance).max(bounds.radius() * 1e-12).max(f64::MIN_POSITIVE);
    let cell_of = |point: DVec3| ((point - bounds.min) / size).floor().as_i64vec3();
    let mut cells = FxHashMap::<I64Vec3, Vec<u32>>::default();
    for (vertex, &point) in points.iter().enumerate() {
        if !is_corner[vertex] {
            targets[vertex] = targets[targets[vertex] as usize];
            continue;
        }
        let near = Aabb { min: point - distance, max: point + distance }.corners().map(cell_of);
        let gaps = near
            .iter()
            .filter_map(|cell| cells.get(cell))
            .flatten()
            .map(|&other| (points[other as usize].distance(point), other));
        match gaps.filter(|&(gap, _)| gap <= distance).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, other)) => targets[vertex] = other,
            None => cells.entry(cell_of(point)).or_default().push(vertex as u32),
        }
    }
    targets
}

/// For each vertex, the first with the same target and the same values.
fn first_alike(mesh: &Mesh, targets: &[u32]) -> Vec<u32> {
    let (primitives, mut firsts) = (mesh.primitives_of_vertices(), FxHashMap::default());
    let first = |vertex: usize| {
        let influences =
            mesh.influences.iter().flat_map(|set| set[vertex]).map(|(joint, weight)| (joint, weight.to_bits()));
        let values = (
            (targets[vertex], primitives.get(vertex), mesh.colors.get(vertex)),
            mesh.normals.get(vertex).map(|normal| (normal + 0.0).to_array().map(f32::to_bits)),
            mesh.uvs.each_ref().map(|set| set.get(vertex).map(|uv| uv.to_array().map(f32::to_bits))),
            (
                Vec::from_iter(mesh.attributes.fields().map(|field| field.bits(vertex as u32))),
                influences.collect::<Vec<_>>(),
            ),
        );
        *firsts.entry(values).or_insert(vertex as u32)
    };
    (0..targets.len()).map(first).collect()
}
