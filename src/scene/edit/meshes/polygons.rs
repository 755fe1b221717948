//! Edits of one node's polygons and vertices. Other nodes that shared its mesh keep the old one.

use glam::{DAffine3, Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::remesh::{Remesh, filtered};
use crate::geom::{Welder, is_flat};
use crate::scene::edit::{EditError, Motion};
use crate::scene::{Mesh, MeshData, Model, NodeId, PolygonId, Pose, SceneData, VertexId};

impl SceneData {
    /// For each number, one of the mesh's vertices that has it. All that have it are at one position.
    fn indices_of(&self, id: NodeId, mesh: &Mesh, numbers: &[VertexId]) -> Result<Vec<u32>, EditError> {
        let mut indices: FxHashMap<_, _> = numbers.iter().map(|&number| (number, None)).collect();
        for vertex in 0..mesh.positions.len() as u32 {
            if let Some(index) = indices.get_mut(&mesh.number(vertex)) {
                index.get_or_insert(vertex);
            }
        }
        let missing = |number| EditError::new(format!("{} has no vertex {number}", self.label(id)));
        numbers.iter().map(|number| indices[number].ok_or_else(|| missing(number))).collect()
    }

    /// Deletes polygons, and all that has one of the edges or one of the vertices at its position.
    pub(crate) fn delete_parts(
        &mut self,
        id: NodeId,
        polygons: &[PolygonId],
        edges: &[[VertexId; 2]],
        vertices: &[VertexId],
    ) -> Result<(), EditError> {
        if polygons.is_empty() && edges.is_empty() && self.model_of(id)?.mesh.is_plain_cloud() {
            return self.keep_numbered(id, vertices, false);
        }
        let (model, chosen) = self.chosen(id, polygons)?;
        if edges.is_empty() && vertices.is_empty() {
            return self.set_mesh(id, &model, filtered(&model.mesh, |polygon| !chosen[polygon.index()], |_| true));
        }
        let (ends, vertices) =
            (self.indices_of(id, &model.mesh, edges.as_flattened())?, self.indices_of(id, &model.mesh, vertices)?);
        let (edges, welded) = (ends.as_chunks().0, model.mesh.welded());
        let place = |ends: [u32; 2]| ends.map(|end| welded[end as usize]);
        let doomed: FxHashSet<_> = edges
            .iter()
            .flat_map(|&[a, b]| [[a, b], [b, a]])
            .chain(vertices.iter().map(|&v| [v, v]))
            .map(place)
            .collect();
        let survives =
            |[a, b]: [u32; 2]| [[a, b], [a, a], [b, b]].into_iter().all(|ends| !doomed.contains(&place(ends)));
        self.set_mesh(
            id,
            &model,
            filtered(
                &model.mesh,
                |polygon| !chosen[polygon.index()] && model.mesh.sides(polygon).all(survives),
                survives,
            ),
        )
    }

    /// Copies the polygons into a new node beside this one.
    pub(crate) fn copy_polygons(
        &mut self,
        id: NodeId,
        polygons: &[PolygonId],
        name: &str,
    ) -> Result<NodeId, EditError> {
        let (model, chosen) = self.chosen(id, polygons)?;
        let part = self.add_twin(id, name)?;
        self.set_mesh(part, &model, filtered(&model.mesh, |polygon| chosen[polygon.index()], |_| false))?;
        Ok(part)
    }

    /// Moves the polygons into a new node beside this one.
    pub(crate) fn separate_polygons(&mut self, id: NodeId, polygons: &[PolygonId]) -> Result<NodeId, EditError> {
        let part = self.copy_polygons(id, polygons, &self.fresh_name(&format!("{} part", self.label(id))))?;
        self.delete_parts(id, polygons, &[], &[])?;
        Ok(part)
    }

    pub(crate) fn flip_polygons(&mut self, id: NodeId, polygons: &[PolygonId]) -> Result<(), EditError> {
        let (model, chosen) = self.chosen(id, polygons)?;
        let mut remesh = Remesh::new(&model.mesh);
        remesh.rework(|polygon| chosen[polygon.index()], |remesh, polygon| remesh.reverse(polygon, Remesh::turned));
        self.set_mesh(id, &model, remesh.finish())
    }

    /// Moves the vertices, and all others at their positions so that no seam opens.
    pub(crate) fn move_vertices(
        &mut self,
        id: NodeId,
        vertices: &[VertexId],
        motion: Motion,
        pose: Option<Pose>,
    ) -> Result<(), EditError> {
        let model = self.model_to_remake(id)?;
        let (mesh, mut remesh) = (&model.mesh, Remesh::new(&model.mesh));
        let moved = mesh.coincident(self.indices_of(id, mesh, vertices)?);
        let posed = self.at(pose);
        let (placing, morphed) = (posed.placing(id), posed.morphed_positions(id, &model)?);
        for vertex in (0..moved.len()).filter(|&vertex| moved[vertex]) {
            let world = placing.matrix(mesh, vertex as u32);
            let stored = mesh.position(vertex as u32);
            let placed = (stored
                + world.matrix3.inverse()
                    * motion.shift(world.transform_point3(morphed[vertex].as_dvec3() + mesh.offset)))
            .as_vec3();
            if is_flat(&world.matrix3) || !MeshData::is_usable(&placed) {
                return Err(EditError::new(format!(
                    "the vertices of {} can't go there: it is flattened{}, or that is too far",
                    self.label(id),
                    if pose.is_some() { " in this pose" } else { "" }
                )));
            }
            remesh.data.positions[vertex] = placed;
        }
        let is_moved = |polygon| mesh.polygon(polygon).iter().any(|&corner| moved[corner as usize]);
        remesh.rework(is_moved, |remesh, polygon| remesh.push(mesh.polygon(polygon), polygon));
        if !mesh.normals.is_empty() {
            // Turning each normal as its surroundings turned keeps hard edges and the file's own smoothing.
            let (before, after) = (surface_directions(mesh), surface_directions(&remesh.data));
            for (normal, (before, after)) in remesh.data.normals.iter_mut().zip(before.into_iter().zip(after)) {
                if let (true, Some(before), Some(after)) =
                    (before != after, before.try_normalize(), after.try_normalize())
                {
                    *normal = Quat::from_rotation_arc(before, after) * *normal;
                }
            }
        }
        // No vertex is dropped, so a selection of them holds.
        self.set_mesh(id, &model, Mesh::new(remesh.data))
    }

    /// The model's positions with what this scene's pose adds to its morph weights.
    fn morphed_positions(&self, id: NodeId, model: &Model) -> Result<Vec<Vec3>, EditError> {
        let mut positions = model.mesh.positions.clone();
        let Some(entry) = model.entry else { return Ok(positions) };
        for (target, weight) in self.added_weights(id).into_iter().enumerate().filter(|(_, weight)| *weight != 0.0) {
            let deltas = self.meshes[entry.index()].deltas(&model.mesh, target).map_err(EditError::new)?;
            deltas.add_to(&mut positions, &mut [], weight);
        }
        Ok(positions)
    }

    /// Lifts the polygons along their mean normal, by a distance in the world, and walls in the gap.
    /// They keep their numbers; the walls come last.
    pub(crate) fn extrude_polygons(
        &mut self,
        id: NodeId,
        polygons: &[PolygonId],
        distance: f64,
    ) -> Result<(), EditError> {
        let (model, chosen) = self.chosen(id, polygons)?;
        let (mesh, mut remesh) = (&model.mesh, Remesh::new(&model.mesh));
        let direction: glam::DVec3 =
            polygons.iter().map(|&polygon| mesh.area_vector(polygon, &DAffine3::IDENTITY)).sum();
        let corner = polygons.first().map_or(0, |&polygon| mesh.polygon(polygon)[0]);
        let stretch =
            self.placing(id).matrix(mesh, corner).transform_vector3(direction.normalize_or(glam::DVec3::Y)).length();
        let lift = (direction.normalize_or_zero() * (distance / stretch)).as_vec3();
        if !lift.is_finite() {
            return Err(EditError::new("that distance is too large for this mesh"));
        }
        if lift == Vec3::ZERO {
            return Err(EditError::new("these polygons face no common way, so there is no direction to extrude in"));
        }
        let (mut lifted, mut numbers) = (FxHashMap::default(), FxHashMap::default());
        let mut new_number = |vertex: u32| {
            let next = numbers.len() as u32;
            Some(*numbers.entry(mesh.number(vertex)).or_insert(next))
        };
        let position = |vertex: u32| mesh.positions[vertex as usize];
        let raise = |remesh: &mut Remesh, polygon| {
            let mut raised = |v: u32| {
                *lifted.entry(v).or_insert_with(|| remesh.add_vertex(v, position(v) + lift, None, new_number(v)))
            };
            let corners: Vec<_> = mesh.polygon(polygon).iter().map(|&corner| raised(corner)).collect();
            remesh.push(&corners, polygon);
        };
        remesh.rework(|polygon| chosen[polygon.index()], raise);
        let mut welder = Welder::with_capacity(polygons.len());
        let mut place = |vertex: u32| welder.number(position(vertex));
        let sides: FxHashSet<_> =
            polygons.iter().flat_map(|&polygon| mesh.sides(polygon)).map(|side| side.map(&mut place)).collect();
        for polygon in mesh.polygons().filter(|polygon| chosen[polygon.index()]) {
            for [a, b] in mesh.sides(polygon).filter(|&[a, b]| !sides.contains(&[place(b), place(a)])) {
                let normal = (position(b) - position(a)).cross(lift).try_normalize();
                let mut corner = |v: u32, up: bool| match (up, mesh.normals.is_empty()) {
                    (false, true) => v,
                    (true, true) => lifted[&v],
                    (false, false) => remesh.add_vertex(v, position(v), normal, None),
                    (true, false) => remesh.add_vertex(v, position(v) + lift, normal, new_number(v)),
                };
                let wall = [corner(a, false), corner(b, false), corner(b, true), corner(a, true)];
                remesh.push(&wall, polygon);
            }
        }
        self.set_mesh(id, &model, remesh.finish())
    }
}

/// For each vertex, the sum of the area vectors of its triangles.
fn surface_directions(mesh: &MeshData) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        for &vertex in triangle {
            sums[vertex as usize] += (b - a).cross(c - a);
        }
    }
    sums
}
