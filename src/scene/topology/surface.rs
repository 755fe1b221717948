//! A mesh's triangles with their neighbours across each side.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::geom::{Pages, Sets, has_area};
use crate::scene::{Mesh, PolygonId, TriangleId};

const LEFT_OUT: u32 = u32::MAX;

/// One side of one triangle: three times the triangle's number, plus the corner that it starts at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Side(u32);

impl Side {
    pub fn all_of(triangle: usize) -> [Self; 3] {
        [0, 1, 2].map(|corner| Self(triangle as u32 * 3 + corner))
    }

    pub fn triangle(self) -> usize {
        self.0 as usize / 3
    }
}

/// It has no triangle with a corner twice.
pub(crate) struct Surface<'a> {
    pub mesh: &'a Mesh,
    /// For each vertex, the first one at its position. Corners and ends are such firsts.
    pub welded: Vec<u32>,
    corners: Vec<[u32; 3]>,
    /// For each side, the next on the same edge, round and round.
    rings: Vec<u32>,
}

impl<'a> Surface<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let welded = mesh.firsts_at_positions();
        let weld = |vertex: u32| welded[vertex as usize];
        let mut corners: Vec<_> = mesh.triangles.iter().map(|triangle| triangle.map(weld)).collect();
        for polygon in mesh.polygons().filter(|_| !mesh.corner_ends.is_empty()) {
            let (own, outline) = (&mut corners[mesh.triangles_of(polygon)], mesh.polygon(polygon));
            let is_simple =
                || outline.iter().map(|&corner| weld(corner)).collect::<FxHashSet<_>>().len() == outline.len();
            // Ear clipping skips corners on straight sides, which would read as cracks. A fan has every side.
            if own.iter().any(repeats_a_corner) && is_simple() {
                for (triangle, side) in own.iter_mut().zip(outline[1..].windows(2)) {
                    *triangle = [outline[0], side[0], side[1]].map(weld);
                }
            }
        }
        for triangle in corners.iter_mut().filter(|triangle| repeats_a_corner(triangle)) {
            *triangle = [LEFT_OUT; 3];
        }
        Self { mesh, welded, corners, rings: Vec::new() }.linked()
    }

    pub fn without(mut self, polygons: &[PolygonId]) -> Self {
        for &polygon in polygons {
            self.corners[self.mesh.triangles_of(polygon)].fill([LEFT_OUT; 3]);
        }
        if polygons.is_empty() { self } else { self.linked() }
    }

    /// Sorts the sides by their lower end by counting, and those of each end by their higher one.
    fn linked(mut self) -> Self {
        let edge = |side: Side| self.edge(side).map(|end| end as usize);
        let mut ends = vec![0_u32; self.welded.len() + 1];
        self.sides().for_each(|side| ends[edge(side)[0] + 1] += 1);
        for vertex in 1..ends.len() {
            ends[vertex] += ends[vertex - 1];
        }
        let mut room = Pages::<u64>::zeroed(ends[self.welded.len()] as usize);
        let (sorted, mut rings, mut start) = (&mut room[..], vec![LEFT_OUT; self.corners.len() * 3], 0);
        self.sides().for_each(|side| {
            let [low, high] = edge(side);
            sorted[ends[low] as usize] = (high as u64) << 32 | u64::from(side.0);
            ends[low] += 1;
        });
        for &end in &ends {
            let around = &mut sorted[std::mem::replace(&mut start, end as usize)..end as usize];
            around.sort_unstable();
            for ring in around.chunk_by(|a, b| a >> 32 == b >> 32) {
                let mut before = ring[ring.len() - 1] as u32;
                for &side in ring {
                    rings[std::mem::replace(&mut before, side as u32) as usize] = side as u32;
                }
            }
        }
        self.rings = rings;
        self
    }

    #[inline]
    pub fn has(&self, triangle: usize) -> bool {
        self.corners[triangle][0] != LEFT_OUT
    }

    pub fn triangles(&self) -> impl Iterator<Item = usize> {
        (0..self.corners.len()).filter(|&triangle| self.has(triangle))
    }

    pub fn sides(&self) -> impl Iterator<Item = Side> {
        self.triangles().flat_map(Side::all_of)
    }

    #[inline]
    pub fn points(&self, triangle: usize) -> [glam::DVec3; 3] {
        self.corners[triangle].map(|corner| self.mesh.position(corner))
    }

    #[inline]
    pub fn polygon(&self, triangle: usize) -> PolygonId {
        self.mesh.polygon_of(TriangleId::at(triangle))
    }

    /// The vertex that a triangle's polygon has at one of its corners.
    pub fn vertex_in(&self, triangle: usize, corner: u32) -> u32 {
        let own = self.mesh.triangles[triangle].iter().chain(self.mesh.polygon(self.polygon(triangle)));
        own.copied().find(|&vertex| self.welded[vertex as usize] == corner).unwrap_or(corner)
    }

    /// Each once, ascending.
    pub fn polygons(&self, triangles: impl IntoIterator<Item = usize>) -> Vec<PolygonId> {
        let mut polygons: Vec<_> = triangles.into_iter().map(|triangle| self.polygon(triangle)).collect();
        polygons.sort_unstable();
        polygons.dedup();
        polygons
    }

    /// In its triangle's order.
    #[inline]
    pub fn ends(&self, side: Side) -> [u32; 2] {
        let (corners, start) = (self.corners[side.triangle()], side.0 as usize % 3);
        [corners[start], corners[(start + 1) % 3]]
    }

    /// Its ends, the lower first.
    #[inline]
    pub fn edge(&self, side: Side) -> [u32; 2] {
        let [a, b] = self.ends(side);
        [a.min(b), a.max(b)]
    }

    /// All the sides on its edge, from itself on.
    pub fn ring(&self, side: Side) -> impl Iterator<Item = Side> + Clone {
        std::iter::successors(Some(side), move |last| {
            Some(Side(self.rings[last.0 as usize])).filter(|&next| next != side)
        })
    }

    pub fn is_boundary(&self, side: Side) -> bool {
        self.rings[side.0 as usize] == side.0
    }

    /// The other side on an edge that has just two.
    #[inline]
    pub fn twin(&self, side: Side) -> Option<Side> {
        let next = self.rings[side.0 as usize];
        (next != side.0 && self.rings[next as usize] == side.0).then_some(Side(next))
    }

    #[inline]
    pub fn run_the_same_way(&self, a: Side, b: Side) -> bool {
        self.ends(a)[0] == self.ends(b)[0]
    }

    /// One side of each edge that has more than two.
    pub fn nonmanifold_edges(&self) -> impl Iterator<Item = Side> {
        // Rings ascend, so only the last side of each leads back.
        self.sides().filter(|&side| self.rings[side.0 as usize] < side.0 && self.twin(side).is_none())
    }

    /// How many pieces hang together by corners.
    pub fn shell_count(&self) -> usize {
        let (mut sets, mut is_used) = (Sets::of_singles(self.welded.len()), vec![false; self.welded.len()]);
        for [a, b, c] in self.triangles().map(|triangle| self.corners[triangle]) {
            sets.join(a, b);
            sets.join(a, c);
            is_used[a.min(b).min(c) as usize] = true;
        }
        (0..is_used.len() as u32).filter(|&vertex| is_used[vertex as usize] && sets.first_of(vertex) == vertex).count()
    }

    /// Those none of whose triangles has area.
    pub fn degenerate_polygons(&self) -> Vec<PolygonId> {
        let mesh = self.mesh;
        let is_degenerate =
            |&polygon: &PolygonId| !mesh.triangles_of(polygon).any(|own| has_area(mesh.triangle_corners(own)));
        (0..mesh.polygon_count()).into_par_iter().with_min_len(4096).map(PolygonId::at).filter(is_degenerate).collect()
    }

    /// Those with the corners and the winding of an earlier one.
    pub fn duplicate_polygons(&self) -> Vec<PolygonId> {
        let is_suspect = |&side: &Side| {
            !self.is_boundary(side) && self.twin(side).is_none_or(|twin| self.run_the_same_way(side, twin))
        };
        let (mut suspects, mut seen) =
            (self.polygons(self.sides().filter(is_suspect).map(Side::triangle)), FxHashSet::default());
        suspects.retain(|&polygon| {
            let mut corners: Vec<_> =
                self.mesh.polygon(polygon).iter().map(|&corner| self.welded[corner as usize]).collect();
            let lowest = (0..corners.len()).min_by_key(|&place| (corners[place], corners[(place + 1) % corners.len()]));
            corners.rotate_left(lowest.unwrap_or(0));
            !seen.insert(corners)
        });
        suspects
    }
}

fn repeats_a_corner(&[a, b, c]: &[u32; 3]) -> bool {
    a == b || b == c || c == a
}
