//! What a file says of a mesh besides its shape: morph targets, and the materials of its variants.

use std::sync::Arc;

use glam::Vec3;

use super::{Derivation, MaterialId, Mesh, MeshData, MeshId, Node, Properties, Samples, SceneData, VariantId};

/// One of the scene's meshes. Every shape that edits and weights make of it keeps its id.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct MeshEntry {
    /// For each primitive.
    pub targets: Vec<Vec<MorphTarget>>,
    pub mappings: Vec<Mapping>,
}

/// What a weight of one adds to each vertex of a primitive.
#[derive(Clone, PartialEq)]
pub(crate) struct MorphTarget {
    pub positions: Option<Samples>,
    pub normals: Option<Samples>,
}

/// The material that a primitive has in a variant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mapping {
    pub primitive: usize,
    pub variant: VariantId,
    pub material: MaterialId,
}

impl SceneData {
    /// One for each morph target: the node's own, else its mesh's.
    pub fn weights(&self, node: &Node) -> Vec<f64> {
        let Some(mesh) = node.model.as_ref().and_then(|model| model.entry) else { return Vec::new() };
        if node.properties.json()["weights"].is_array() {
            self.weights_in(&node.properties, mesh)
        } else {
            self.mesh_weights(mesh)
        }
    }

    pub fn mesh_weights(&self, mesh: MeshId) -> Vec<f64> {
        self.weights_in(&self.meshes[mesh.index()].properties, mesh)
    }

    fn weights_in(&self, properties: &Properties, mesh: MeshId) -> Vec<f64> {
        let count = self.meshes[mesh.index()].targets.iter().map(Vec::len).max().unwrap_or(0);
        (0..count).map(|target| properties.json()["weights"][target].as_f64().unwrap_or(0.0)).collect()
    }
}

impl MeshEntry {
    /// The mesh with so much more of each target.
    pub(super) fn morphed(&self, mesh: &Mesh, more: &[f32]) -> Result<Mesh, String> {
        let Some(derivation) = &mesh.derivation else { return self.morphed_as_loaded(mesh, more) };
        let (old, new) = (&derivation.loaded, Arc::new(self.morphed_as_loaded(&derivation.loaded, more)?));
        let mut data = MeshData::clone(mesh);
        // What no edit touched must stay equal to the loaded mesh to the last bit, or a save would write it anew.
        let follow =
            |value: &mut Vec3, old: Vec3, new: Vec3| *value = if *value == old { new } else { *value + (new - old) };
        for (vertex, &was) in derivation.vertices.iter().enumerate() {
            let was = was as usize;
            follow(&mut data.positions[vertex], old.positions[was], new.positions[was]);
            if let Some(normal) = data.normals.get_mut(vertex) {
                let side = if *normal == -old.normals[was] { -1.0 } else { 1.0 };
                follow(normal, old.normals[was] * side, new.normals[was] * side);
            }
        }
        data.derivation = Some(Derivation { loaded: new, ..derivation.clone() });
        Ok(Mesh::new(data))
    }

    fn morphed_as_loaded(&self, mesh: &Mesh, more: &[f32]) -> Result<Mesh, String> {
        let mut data = MeshData::clone(mesh);
        let mut vertices = vec![Vec::new(); self.targets.len()];
        for (vertex, slot) in mesh.vertex_slots().into_iter().enumerate() {
            if let Some(slot) = slot {
                let row = mesh.number(vertex as u32).0 - mesh.first_numbers[slot as usize];
                vertices[slot as usize].push((vertex, row as usize));
            }
        }
        for (targets, vertices) in self.targets.iter().zip(vertices) {
            for (target, &weight) in targets.iter().zip(more).filter(|(_, weight)| **weight != 0.0) {
                add_deltas(&mut data.positions, target.positions.as_ref(), &vertices, weight)?;
                add_deltas(&mut data.normals, target.normals.as_ref(), &vertices, weight)?;
            }
        }
        if data.discard_non_finite() > 0 {
            return Err("those weights would take a vertex beyond the largest number".into());
        }
        Ok(Mesh::new(data))
    }
}

/// `vertices` has each one's index in `values`, and its place among the deltas.
fn add_deltas(
    values: &mut [Vec3],
    deltas: Option<&Samples>,
    vertices: &[(usize, usize)],
    weight: f32,
) -> Result<(), String> {
    let Some(deltas) = deltas.filter(|_| !values.is_empty()).map(Samples::read).transpose()? else { return Ok(()) };
    for &(vertex, row) in vertices {
        values[vertex] += deltas.as_chunks().0.get(row).map_or(Vec3::ZERO, |&delta| Vec3::from(delta)) * weight;
    }
    Ok(())
}
