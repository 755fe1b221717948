//! What a file says of a mesh besides its shape: morph targets, further attributes and its compression.

use std::sync::Arc;

use glam::Vec3;

use crate::scene::{Compression, Derivation, Mesh, MeshData, MeshId, Node, Properties, Samples, SceneData};

/// One of the scene's meshes. Every shape that edits and weights make of it keeps its id.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct MeshEntry {
    /// For each primitive.
    pub targets: Vec<Vec<MorphTarget>>,

    /// For each primitive.
    pub unread: Vec<Unread>,
    /// As its file has it. A save compresses it likewise after an edit.
    pub compression: Compression,
}

/// What only the file holds of a primitive.
#[derive(Clone, PartialEq)]
pub(crate) struct Unread {
    /// Such as its tangents, by name.
    pub attributes: Vec<(String, Samples)>,
    /// Its extras, and the extensions that are neither compression nor variants.
    pub properties: Properties,
}

/// What a weight of one adds to each vertex of a primitive.
#[derive(Clone, PartialEq)]
pub(crate) struct MorphTarget {
    pub positions: Option<Samples>,
    pub normals: Option<Samples>,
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
    pub fn morphed(&self, mesh: &Mesh, more: &[f32]) -> Result<Mesh, String> {
        let Some(derivation) = &mesh.derivation else { return self.morphed_as_loaded(mesh, more) };
        let loaded = Arc::new(self.morphed_as_loaded(&derivation.loaded, more)?);
        let (old, new) = (derivation, Derivation { loaded, ..derivation.clone() });
        let mut data = MeshData::clone(mesh);
        // What no edit touched must stay equal to the loaded mesh to the last bit, or a save would write it anew.
        let follow =
            |value: &mut Vec3, old: Vec3, new: Vec3| *value = if *value == old { new } else { *value + (new - old) };
        for (vertex, &was) in derivation.vertices.iter().enumerate() {
            let was = was as usize;
            follow(&mut data.positions[vertex], old.loaded_position(was), new.loaded_position(was));
            if let Some(normal) = data.normals.get_mut(vertex) {
                let side = if *normal == -old.loaded_normal(was) { -1.0 } else { 1.0 };
                follow(normal, old.loaded_normal(was) * side, new.loaded_normal(was) * side);
            }
        }
        data.derivation = Some(new);
        Ok(Mesh::new(data))
    }

    fn morphed_as_loaded(&self, mesh: &Mesh, more: &[f32]) -> Result<Mesh, String> {
        let mut data = MeshData::clone(mesh);
        for (target, &weight) in more.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            self.deltas(mesh, target)?.add_to(&mut data.positions, &mut data.normals, weight);
        }
        if data.discard_non_finite() > 0 {
            return Err("those weights would take a vertex beyond the largest number".into());
        }
        Ok(Mesh::new(data))
    }

    /// What one target does to any version of the mesh.
    pub fn deltas(&self, mesh: &Mesh, target: usize) -> Result<Deltas, String> {
        let read = |list: fn(&MorphTarget) -> &Option<Samples>| {
            let lists = self.targets.iter().map(|targets| targets.get(target).and_then(|target| list(target).as_ref()));
            lists.map(|list| list.map_or(Ok(Vec::new()), Samples::read)).collect::<Result<Vec<_>, _>>()
        };
        let (positions, normals) = (read(|target| &target.positions)?, read(|target| &target.normals)?);
        let loaded = mesh.as_loaded();
        let (slots, mut deltas) = (loaded.vertex_slots(), Deltas::default());
        for vertex in 0..mesh.positions.len() {
            let was = mesh.derivation.as_ref().map_or(vertex, |derivation| derivation.vertices[vertex] as usize);
            let Some(slot) = slots[was].map(|slot| slot as usize) else { continue };
            let row = (loaded.number(was as u32).0 - loaded.first_numbers[slot]) as usize;
            let delta = |lists: &[Vec<f32>]| {
                let delta = Vec3::from(*lists.get(slot)?.as_chunks().0.get(row)?);
                (delta != Vec3::ZERO).then_some(delta)
            };
            let derivation = mesh.derivation.as_ref();
            deltas.positions.extend(
                delta(&positions).map(|delta| (vertex as u32, derivation.map_or(delta, |own| own.vector(delta)))),
            );
            // Flat shading stays flat, and a flipped normal changes the other way.
            if let Some((&normal, delta)) =
                mesh.normals.get(vertex).filter(|normal| **normal != Vec3::ZERO).zip(delta(&normals))
            {
                let [unflipped, delta] = [loaded.normals.get(was).copied().unwrap_or_default(), delta]
                    .map(|value| derivation.map_or(value, |own| own.normal(was, value)));
                deltas.normals.push((vertex as u32, if normal == -unflipped { -delta } else { delta }));
            }
        }
        Ok(deltas)
    }
}

/// What a weight of one adds to the vertices that a target moves.
#[derive(Default)]
pub(crate) struct Deltas {
    positions: Vec<(u32, Vec3)>,
    normals: Vec<(u32, Vec3)>,
}

impl Deltas {
    /// `normals` may be empty.
    pub fn add_to(&self, positions: &mut [Vec3], normals: &mut [Vec3], weight: f32) {
        for (values, deltas) in [(positions, &self.positions), (normals, &self.normals)] {
            for &(vertex, delta) in deltas {
                if let Some(value) = values.get_mut(vertex as usize) {
                    *value += delta * weight;
                }
            }
        }
    }
}
