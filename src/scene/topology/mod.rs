//! Which polygons hang together. Vertices count as one wherever their positions are equal.

mod holes;
mod surface;
mod winding;

use glam::{DAffine3, DVec3};
pub(crate) use holes::Hole;
pub(crate) use surface::{Side, Surface};
pub(crate) use winding::Winding;

use super::{Mesh, PolygonId};
use crate::geom::{Sets, Welder};

impl Mesh {
    /// For each vertex, a number that it shares with all the vertices at its position.
    pub fn welded(&self) -> Vec<u32> {
        let mut welder = Welder::with_capacity(self.positions.len());
        self.positions.iter().map(|&position| welder.number(position)).collect()
    }

    /// For each vertex, the first one at its position.
    pub fn firsts_at_positions(&self) -> Vec<u32> {
        let (mut numbers, mut firsts) = (self.welded(), Vec::new());
        for (vertex, number) in (0..).zip(&mut numbers) {
            firsts.resize(firsts.len().max(*number as usize + 1), vertex);
            *number = firsts[*number as usize];
        }
        numbers
    }

    /// For each vertex of a glTF file's mesh, the primitive that a save takes its values from. Empty for other meshes.
    pub fn primitives_of_vertices(&self) -> Vec<u32> {
        let slots = |mesh: &Self| mesh.vertex_slots().into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>();
        match &self.derivation {
            _ if !self.is_gltf => Vec::new(),
            Some(derivation) => {
                let loaded = slots(&derivation.loaded);
                derivation.vertices.iter().map(|&was| loaded[was as usize]).collect()
            }
            None => self.origin.map(|_| slots(self)).unwrap_or_default(),
        }
    }

    /// The polygons in groups that hang together by corners, or by one of the `links`.
    pub fn patches(&self, polygons: Vec<PolygonId>, links: &[[PolygonId; 2]]) -> Vec<Vec<PolygonId>> {
        let mut welder = Welder::with_capacity(polygons.len());
        let mut number = |corner: u32| welder.number(self.positions[corner as usize]);
        let mut sets = Sets::of_singles(polygons.iter().map(|&polygon| self.polygon(polygon).len()).sum());
        let sides = polygons.iter().flat_map(|&polygon| self.sides(polygon));
        for [a, b] in sides.chain(links.iter().map(|pair| pair.map(|polygon| self.polygon(polygon)[0]))) {
            sets.join(number(a), number(b));
        }
        let numbered: Vec<_> =
            polygons.into_iter().map(|polygon| (polygon, number(self.polygon(polygon)[0]))).collect();
        let groups = sets.group(numbered, |&(_, number)| number);
        groups.into_iter().map(|group| group.into_iter().map(|(polygon, _)| polygon).collect()).collect()
    }

    /// The given vertices and all others at their positions, as a flag for each vertex.
    pub fn coincident(&self, vertices: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut welder = Welder::with_capacity(16);
        for vertex in vertices {
            welder.number(self.positions[vertex as usize]);
        }
        self.positions.iter().map(|&position| welder.contains(position)).collect()
    }

    /// The polygons' sides and the lines, each once, with the smaller index first.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let sides = self.polygons().flat_map(|polygon| self.sides(polygon)).chain(self.lines.iter().copied());
        let mut edges: Vec<_> =
            sides.filter(|[a, b]| a != b).map(|[a, b]| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
        edges.sort_unstable();
        edges.dedup();
        edges.into_iter().map(|edge| [(edge >> 32) as u32, edge as u32]).collect()
    }

    /// The polygons that the seeds reach through shared corners.
    pub fn connected(&self, seeds: &[PolygonId]) -> Vec<PolygonId> {
        Neighbours::of(self).flood(seeds, |_| |_| true)
    }

    /// For each polygon, the number of its shell. Shells are numbered in the order of their first polygons.
    pub fn shells(&self) -> Vec<u32> {
        let welded = self.welded();
        let mut sets = Sets::of_singles(welded.len());
        for [a, b] in self.polygons().flat_map(|polygon| self.sides(polygon)) {
            sets.join(welded[a as usize], welded[b as usize]);
        }
        let mut numbers = rustc_hash::FxHashMap::default();
        let number = |polygon| {
            let next = numbers.len() as u32;
            *numbers.entry(sets.first_of(welded[self.polygon(polygon)[0] as usize])).or_insert(next)
        };
        self.polygons().map(number).collect()
    }

    /// The polygons that the seeds reach without leaving their planes.
    pub fn coplanar(&self, seeds: &[PolygonId]) -> Vec<PolygonId> {
        let tolerance = self.bounds.magnitude() * 1e-5;
        let normal = |polygon| self.area_vector(polygon, &DAffine3::IDENTITY).normalize_or_zero();
        Neighbours::of(self).flood(seeds, |seed| {
            let (facing, anchor) = (normal(seed), self.position(self.polygon(seed)[0]));
            move |polygon| {
                let in_plane = |&corner: &u32| (self.position(corner) - anchor).dot(facing).abs() <= tolerance;
                let other = normal(polygon);
                (other.dot(facing) > 0.999 || other == DVec3::ZERO) && self.polygon(polygon).iter().all(in_plane)
            }
        })
    }
}

/// The polygons around each welded vertex.
struct Neighbours<'a> {
    mesh: &'a Mesh,
    welded: Vec<u32>,
    starts: Vec<u32>,
    polygons: Vec<PolygonId>,
}

impl<'a> Neighbours<'a> {
    fn of(mesh: &'a Mesh) -> Self {
        let welded = mesh.welded();
        let uses = || {
            mesh.polygons()
                .flat_map(|polygon| mesh.polygon(polygon).iter().map(move |&corner| (corner as usize, polygon)))
        };
        let mut starts = vec![0_u32; welded.len() + 1];
        for (corner, _) in uses() {
            starts[welded[corner] as usize] += 1;
        }
        for i in 1..starts.len() {
            starts[i] += starts[i - 1];
        }
        let mut polygons = vec![PolygonId(0); starts[welded.len()] as usize];
        for (corner, polygon) in uses() {
            let start = &mut starts[welded[corner] as usize];
            *start -= 1;
            polygons[*start as usize] = polygon;
        }
        Self { mesh, welded, starts, polygons }
    }

    fn flood<F: Fn(PolygonId) -> bool>(
        &self,
        seeds: &[PolygonId],
        test_for: impl Fn(PolygonId) -> F,
    ) -> Vec<PolygonId> {
        let mut reached = vec![false; self.mesh.polygon_count()];
        let mut last_visitor = vec![None; self.welded.len()];
        for &seed in seeds {
            if std::mem::replace(&mut reached[seed.index()], true) {
                continue;
            }
            let (accepts, mut waiting) = (test_for(seed), vec![seed]);
            while let Some(polygon) = waiting.pop() {
                for vertex in self.mesh.polygon(polygon).iter().map(|&corner| self.welded[corner as usize] as usize) {
                    if last_visitor[vertex].replace(seed) == Some(seed) {
                        continue;
                    }
                    for &other in &self.polygons[self.starts[vertex] as usize..self.starts[vertex + 1] as usize] {
                        if !reached[other.index()] && accepts(other) {
                            reached[other.index()] = true;
                            waiting.push(other);
                        }
                    }
                }
            }
        }
        self.mesh.polygons().filter(|polygon| reached[polygon.index()]).collect()
    }
}
