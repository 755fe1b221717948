//! Divides a mesh into glTF's primitives, and tells which of its file's each one came from.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::formats::gltf::accessor::Primitive;
use crate::formats::gltf::own_data::MeshPolygons;
use crate::geom::is_fan;
use crate::scene::{Derivation, Mesh};

/// What goes into one primitive. Flat and smooth polygons can't share one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PrimitiveKey {
    pub slot: u32,
    /// glTF's number for points, lines or triangles.
    pub mode: u32,
    pub has_normals: bool,
}

/// A primitive's indices, and the mesh's vertex for each of its own.
pub(super) struct Part {
    pub group: PrimitiveKey,
    pub indices: Vec<u32>,
    pub vertices: Vec<u32>,
}

/// The primitives of a mesh as its file has it.
pub(super) struct Stored {
    /// That of the mesh.
    pub id: u64,
    /// Those that have been read, by their numbers.
    pub contents: FxHashMap<usize, Primitive>,
    /// The corners of each one's triangles, lines or points.
    corners: Vec<Vec<u32>>,
    /// Each vertex's primitive.
    owners: Vec<u32>,
}

impl Stored {
    pub fn of(loaded: &Mesh) -> Self {
        let (mut corners, mut owners) = (vec![Vec::new(); loaded.first_numbers.len()], vec![0; loaded.positions.len()]);
        for (slot, own) in loaded.corners_by_slot() {
            for &vertex in own {
                owners[vertex as usize] = slot;
            }
            corners[slot as usize].extend_from_slice(own);
        }
        Self { id: loaded.id, contents: FxHashMap::default(), corners, owners }
    }

    pub fn primitive_of(&self, derivation: &Derivation, part: &Part) -> usize {
        self.owners[derivation.vertices[part.vertices[0] as usize] as usize] as usize
    }

    /// Those that raypick draws nothing of.
    pub fn empty_primitives(&self) -> impl Iterator<Item = usize> {
        (0..self.corners.len()).filter(|&primitive| self.corners[primitive].is_empty())
    }

    /// Whether the part is all of its primitive, and just as it was.
    pub fn is_untouched(&self, (mesh, derivation): (&Mesh, &Derivation), part: &Part) -> bool {
        let (loaded, was) = (&derivation.loaded, |vertex: u32| derivation.vertices[vertex as usize]);
        let is_in_place = |&vertex: &u32| {
            let [is, was] = [vertex, was(vertex)].map(|vertex| vertex as usize);
            mesh.positions[is] == loaded.positions[was]
                && mesh.normals.get(is) == loaded.normals.get(was)
                && derivation.has_loaded_influences(mesh, is)
        };
        let corners = part.indices.iter().map(|&index| was(part.vertices[index as usize]));
        derivation.baked.is_none()
            && corners.eq(self.corners[self.primitive_of(derivation, part)].iter().copied())
            && part.vertices.iter().all(is_in_place)
    }
}

/// Sorts a mesh's elements into primitives, and notes the polygons if triangles in that order don't tell them.
pub(super) fn divide(mesh: &Mesh) -> (Vec<Part>, MeshPolygons) {
    // Those of its file have decided which vertices have normals.
    let has_primitives = mesh.is_gltf && mesh.derivation.is_some();
    let group = |slot: u32, mode: u32, vertices: &[u32]| {
        let has_normals = !has_primitives
            && vertices
                .iter()
                .any(|&vertex| mesh.normals.get(vertex as usize).is_some_and(|&normal| normal != Vec3::ZERO));
        PrimitiveKey { slot, mode, has_normals }
    };
    let mut groups: BTreeMap<PrimitiveKey, Vec<u32>> = BTreeMap::new();
    let (mut runs, mut outlines) = (Vec::<(PrimitiveKey, u32, u32)>::new(), Vec::new());
    for polygon in mesh.polygons() {
        let (corners, triangles) = (mesh.polygon(polygon), &mesh.triangles[mesh.triangles_of(polygon)]);
        let group = group(mesh.slot_of(polygon), 4, corners);
        groups.entry(group).or_default().extend(triangles.as_flattened());
        match runs.last_mut() {
            Some((last, size, count)) if (*last, *size as usize) == (group, corners.len()) => *count += 1,
            _ => runs.push((group, corners.len() as u32, 1)),
        }
        outlines.extend((!is_fan(corners, triangles)).then_some((group, polygon)));
    }
    for (index, line) in mesh.lines.iter().enumerate() {
        groups.entry(group(mesh.line_slots.of(index), 1, line)).or_default().extend(line);
    }
    for (index, point) in mesh.points.vertices().enumerate() {
        groups.entry(group(mesh.point_slots.of(index), 0, &[point])).or_default().push(point);
    }
    let keys: Vec<_> = groups.keys().copied().collect();
    let mut stored = MeshPolygons::default();
    if !mesh.corner_ends.is_empty() || !runs.is_sorted_by_key(|run| run.0) {
        stored.polygons = runs
            .iter()
            .map(|&(group, size, count)| [keys.partition_point(|key| *key < group) as u32, size, count])
            .collect();
    }
    let mut local = vec![0; mesh.positions.len()];
    let part = |(group, mut indices): (PrimitiveKey, Vec<u32>)| {
        let outlined = || {
            outlines
                .iter()
                .filter(move |(owner, _)| *owner == group)
                .map(|&(_, polygon)| (polygon.0, mesh.polygon(polygon)))
        };
        // A lone primitive keeps all the vertices, so that they keep their numbers.
        let mut vertices: Vec<_> = if keys.len() == 1 && !has_primitives && mesh.positions.len() <= 2 * indices.len() {
            (0..local.len() as u32).collect()
        } else {
            indices.iter().chain(outlined().flat_map(|(_, corners)| corners)).copied().collect()
        };
        vertices.sort_unstable_by_key(|&vertex| (mesh.number(vertex), vertex));
        vertices.dedup();
        for (&vertex, index) in vertices.iter().zip(0..) {
            local[vertex as usize] = index;
        }
        for index in &mut indices {
            *index = local[*index as usize];
        }
        stored.outlines.extend(
            outlined()
                .map(|(polygon, corners)| (polygon, corners.iter().map(|&corner| local[corner as usize]).collect())),
        );
        Part { group, indices, vertices }
    };
    (groups.into_iter().map(part).collect(), stored)
}
