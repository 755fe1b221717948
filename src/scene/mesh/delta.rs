//! One version of a mesh, kept as its differences from another. That is all that an undo step holds of a mesh.

use std::sync::{Arc, Weak};

use glam::{Vec2, Vec3, Vec4};

use crate::scene::{Attributes, Color, Derivation, Mesh, MeshData, Points, PolygonId};

/// Fewer equal elements than this are not worth a run.
const SHORTEST_RUN: usize = 12;
/// How far ahead to look for where two lists agree again, and after how many unmatched elements to look once more.
const REACH: usize = 256;
const RETRY: usize = 32;

trait Element: Copy {
    /// To the last bit.
    fn is(self, other: Self) -> bool;

    /// Deleting a vertex lowers all later indices by the same amount, so for those a run may differ by one.
    fn shift_from(self, _base: Self) -> u32 {
        0
    }

    fn shifted(self, _by: u32) -> Self {
        self
    }
}

macro_rules! plain_elements {
    ($($kind:ty),*) => {$(
        impl Element for $kind {
            fn is(self, other: Self) -> bool {
                bytemuck::bytes_of(&self) == bytemuck::bytes_of(&other)
            }
        }
    )*};
}

plain_elements!(Vec2, Vec3, Vec4, Color);

impl Element for [(u16, f32); 4] {
    fn is(self, other: Self) -> bool {
        self.iter().zip(other).all(|(a, b)| a.0 == b.0 && a.1.to_bits() == b.1.to_bits())
    }
}

impl Element for PolygonId {
    fn is(self, other: Self) -> bool {
        self == other
    }
}

impl Element for u32 {
    fn is(self, other: Self) -> bool {
        self == other
    }

    fn shift_from(self, base: Self) -> u32 {
        self.wrapping_sub(base)
    }

    fn shifted(self, by: u32) -> Self {
        self.wrapping_add(by)
    }
}

/// How many at the start of a list are those of `base`, shifted.
fn common_length<T: Element>(list: &[T], base: &[T], shift: u32) -> usize {
    let is_same = |(own, other): (&T, &T)| own.is(other.shifted(shift));
    let singly =
        |from: usize| list[from..].iter().zip(&base[from..]).take(64).take_while(|&pair| is_same(pair)).count();
    let first = singly(0);
    if first < 64 {
        return first;
    }
    // A block has no branch in it, so it is compared several at a time.
    let blocks = list.as_chunks::<64>().0.iter().zip(base.as_chunks::<64>().0);
    let whole = 64
        * blocks.take_while(|(own, other)| own.iter().zip(*other).fold(true, |all, pair| all & is_same(pair))).count();
    whole + singly(whole)
}

/// So many elements of the delta's own, and then a stretch of the base.
struct Run {
    own: usize,
    stretch: std::ops::Range<usize>,
    shift: u32,
}

struct ListDelta<T> {
    runs: Vec<Run>,
    own: Vec<T>,
}

impl<T: Element> ListDelta<T> {
    fn of(list: &[T], base: &[T], bytes: &mut usize) -> Self {
        let (mut runs, mut own) = (Vec::new(), Vec::new());
        let (mut at, mut in_base, mut unmatched) = (0, 0, 0);
        while at < list.len() {
            let run_from = |start: usize| {
                let shift = list[at].shift_from(*base.get(start)?);
                let length = common_length(&list[at..], &base[start..], shift);
                (length >= SHORTEST_RUN).then_some(Run { own: unmatched, stretch: start..start + length, shift })
            };
            // The unmatched ones were put in, or replaced as many; or all that differs is behind; or some were taken out.
            let likely = [in_base, in_base + unmatched, (base.len() + at).saturating_sub(list.len())];
            let ahead = in_base + 1..in_base + if unmatched % RETRY == 0 { REACH } else { 0 };
            match likely.into_iter().chain(ahead).find_map(run_from) {
                Some(run) => {
                    at += run.stretch.len();
                    in_base = run.stretch.end;
                    unmatched = 0;
                    runs.push(run);
                }
                None => {
                    own.push(list[at]);
                    at += 1;
                    unmatched += 1;
                }
            }
        }
        runs.push(Run { own: unmatched, stretch: 0..0, shift: 0 });
        own.shrink_to_fit();
        runs.shrink_to_fit();
        *bytes += size_of_val(&own[..]) + size_of_val(&runs[..]);
        Self { runs, own }
    }

    fn restore(&self, base: &[T]) -> Vec<T> {
        let mut list = Vec::with_capacity(self.runs.iter().map(|run| run.own + run.stretch.len()).sum());
        let mut own = self.own.iter();
        for run in &self.runs {
            list.extend(own.by_ref().take(run.own));
            list.extend(base[run.stretch.clone()].iter().map(|element| element.shifted(run.shift)));
        }
        list
    }
}

pub(crate) struct MeshDelta {
    /// Something else may still hold it whole.
    mesh: Weak<Mesh>,
    id: u64,
    /// All but its long lists.
    rest: MeshData,
    tangents: ListDelta<Vec4>,
    vectors: [ListDelta<Vec3>; 2],
    uvs: [ListDelta<Vec2>; 2],
    colors: ListDelta<Color>,
    influences: Vec<ListDelta<[(u16, f32); 4]>>,
    indices: [ListDelta<u32>; 8],
    loaded_polygons: ListDelta<PolygonId>,
    /// About how much memory it takes.
    pub bytes: usize,
}

fn index_lists(mesh: &MeshData) -> [&[u32]; 8] {
    let loaded = mesh.derivation.as_ref().map_or(&[][..], |derivation| &derivation.vertices);
    let (triangles, lines) = (mesh.triangles.as_flattened(), mesh.lines.as_flattened());
    [
        &mesh.numbers,
        triangles,
        &mesh.corner_ends,
        &mesh.corners,
        lines,
        mesh.points.listed(),
        loaded,
        &mesh.attributes.rows,
    ]
}

fn loaded_polygons(mesh: &MeshData) -> &[PolygonId] {
    mesh.derivation.as_ref().map_or(&[], |derivation| &derivation.polygons)
}

fn influences(mesh: &MeshData, set: usize) -> &[[(u16, f32); 4]] {
    mesh.influences.get(set).map_or(&[], Vec::as_slice)
}

impl MeshDelta {
    pub fn of(mesh: &Arc<Mesh>, base: &Mesh) -> Self {
        let mut total = size_of::<Self>();
        let bytes = &mut total;
        let rest = MeshData {
            offset: mesh.offset,
            first_numbers: mesh.first_numbers.clone(),
            first_new_number: mesh.first_new_number,
            attributes: Attributes { columns: mesh.attributes.columns.clone(), rows: Vec::new() },
            points: Points::all(if mesh.points.are_all() { mesh.points.len() } else { 0 }),
            triangle_slots: mesh.triangle_slots.clone(),
            line_slots: mesh.line_slots.clone(),
            point_slots: mesh.point_slots.clone(),
            is_gltf: mesh.is_gltf,
            non_finite: mesh.non_finite.clone(),
            origin: mesh.origin,
            derivation: mesh.derivation.as_ref().map(Derivation::emptied),
            ..MeshData::default()
        };
        *bytes += 8 * mesh.triangle_slots.runs(mesh.triangles.len()).count();
        Self {
            mesh: Arc::downgrade(mesh),
            id: mesh.id,
            rest,
            vectors: [
                ListDelta::of(&mesh.positions, &base.positions, bytes),
                ListDelta::of(&mesh.normals, &base.normals, bytes),
            ],
            tangents: ListDelta::of(&mesh.tangents, &base.tangents, bytes),
            uvs: [0, 1].map(|set| ListDelta::of(&mesh.uvs[set], &base.uvs[set], bytes)),
            colors: ListDelta::of(&mesh.colors, &base.colors, bytes),
            influences: (0..mesh.influences.len())
                .map(|set| ListDelta::of(influences(mesh, set), influences(base, set), bytes))
                .collect(),
            indices: std::array::from_fn(|list| ListDelta::of(index_lists(mesh)[list], index_lists(base)[list], bytes)),
            loaded_polygons: ListDelta::of(loaded_polygons(mesh), loaded_polygons(base), bytes),
            bytes: total,
        }
    }

    /// `base` is the one that this was made against. The mesh gets its old id back.
    pub fn restore(&self, base: &Mesh) -> Arc<Mesh> {
        if let Some(mesh) = self.mesh.upgrade() {
            return mesh;
        }
        let [numbers, triangles, corner_ends, corners, lines, points, vertices, rows] =
            std::array::from_fn(|list| self.indices[list].restore(index_lists(base)[list]));
        let polygons = self.loaded_polygons.restore(loaded_polygons(base));
        let rest = self.rest.clone();
        let mut mesh = Mesh::new(MeshData {
            positions: self.vectors[0].restore(&base.positions),
            normals: self.vectors[1].restore(&base.normals),
            tangents: self.tangents.restore(&base.tangents),
            uvs: [0, 1].map(|set| self.uvs[set].restore(&base.uvs[set])),
            colors: self.colors.restore(&base.colors),
            attributes: Attributes { rows, ..rest.attributes },
            influences: self
                .influences
                .iter()
                .enumerate()
                .map(|(set, delta)| delta.restore(influences(base, set)))
                .collect(),
            triangles: triangles.as_chunks().0.to_vec(),
            lines: lines.as_chunks().0.to_vec(),
            derivation: rest.derivation.map(|derivation| Derivation { vertices, polygons, ..derivation }),
            numbers,
            corner_ends,
            corners,
            points: if rest.points.are_all() { rest.points.clone() } else { points.into() },
            ..rest
        });
        mesh.id = self.id;
        Arc::new(mesh)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_comes_back_whatever_was_done_to_it_and_small_changes_stay_small() {
        for seed in 0..40 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let base: Vec<_> = (0..20_000).map(|_| random.u32(..)).collect();
            let mut list = base.clone();
            for _ in 0..random.usize(..6) {
                let start = random.usize(..list.len() - 100);
                let put_in: Vec<_> = (0..random.usize(..20)).map(|_| random.u32(..)).collect();
                list.splice(start..start + random.usize(..20), put_in);
                for later in &mut list[start..] {
                    *later = later.wrapping_sub(3);
                }
            }
            let mut bytes = 0;
            assert_eq!(ListDelta::of(&list, &base, &mut bytes).restore(&base), list);
            assert!(bytes < 2000, "seed {seed}: {bytes}");
            assert_eq!(ListDelta::of(&list, &[], &mut bytes).restore(&[]), list);
        }
    }
}
