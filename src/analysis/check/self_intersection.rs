use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rayon::prelude::*;

use super::{Kind, Site};
use crate::analysis::Cancel;
use crate::geom::{Box32, Bvh, Facet, Sets, has_area};
use crate::scene::{Mesh, PolygonId, Surface};

pub(super) static KIND: Kind = Kind {
    name: "self_intersection",
    nouns: ["self-intersection", "self-intersections"],
    why: "The surface passes through itself, so the volume counts twice there, and booleans and slicers may fail.",
    fix: None,
};

/// The quickest, as measured. A leaf must fit a mask of 32 bits.
const LEAF_SIZE: usize = 12;
/// Leaves that follow each other are neighbours, so most of a leaf's neighbours are among so many.
const LEAVES_A_BATCH: usize = 256;

/// A triangle as its leaf has it.
struct Member {
    triangle: u32,
    polygon: PolygonId,
    corners: [u32; 3],
    bounds: Box32,
    facet: Facet,
}

/// The members of a run of leaves.
#[derive(Default)]
struct Batch {
    members: Vec<Member>,
    /// Each leaf's places in `members`.
    leaves: Vec<Range<usize>>,
}

/// The polygons that cross, joined as they are found: there may be far more pairs than polygons.
struct Crossed {
    sets: Sets,
    /// For each, the lowest pair of triangles that it crosses in, and where.
    points: BTreeMap<PolygonId, ([u32; 2], DVec3)>,
}

/// A tree of its own is quicker to build than the one for rays, and to search.
pub(super) fn tree_of(mesh: &Mesh) -> Bvh {
    let bounds =
        |triangle: usize| Box32::around(mesh.triangles[triangle].map(|vertex| mesh.positions[vertex as usize]));
    Bvh::build(mesh.triangles.len(), LEAF_SIZE, bounds)
}

/// Polygons that lie on each other and face the same way count too.
pub(super) fn find(surface: &Surface, bvh: &Bvh, cancel: &Cancel) -> Vec<Site> {
    let mesh = surface.mesh;
    let crossed = Mutex::new(Crossed { sets: Sets::of_singles(mesh.polygon_count()), points: BTreeMap::new() });
    // A large polygon's triangles are slivers, whose boxes all overlap.
    let is_large = |polygon| mesh.triangles_of(polygon).len() > 8 * LEAF_SIZE;
    let has_large = !mesh.corner_ends.is_empty() && mesh.polygons().any(is_large);
    let sole = if has_large { bvh.shared_labels(|triangle| surface.polygon(triangle as usize)) } else { Vec::new() };
    let firsts = (0..bvh.leaf_count()).into_par_iter().step_by(LEAVES_A_BATCH).filter(|_| !cancel.is_set());
    firsts.for_each_init(Batch::default, |batch, first| {
        let leaves = first as u32..bvh.leaf_count().min(first + LEAVES_A_BATCH) as u32;
        crossings_from(surface, (bvh, &sole), leaves, batch, |pair, point| {
            let polygons @ [a, b] = pair.map(|triangle| surface.polygon(triangle as usize));
            let crossed = &mut *crossed.lock().unwrap_or_else(PoisonError::into_inner);
            crossed.sets.join(a.0, b.0);
            for polygon in polygons {
                let known = crossed.points.entry(polygon).or_insert((pair, point));
                *known = if pair < known.0 { (pair, point) } else { *known };
            }
        });
    });
    let Crossed { mut sets, points } = crossed.into_inner().unwrap_or_else(PoisonError::into_inner);
    let links: Vec<_> = points.keys().map(|&polygon| [polygon, PolygonId(sets.first_of(polygon.0))]).collect();
    let site = |polygons: Vec<PolygonId>| Site { point: Some(points[&polygons[0]].1), polygons, ..Site::default() };
    mesh.patches(points.keys().copied().collect(), &links).into_iter().map(site).collect()
}

impl Batch {
    fn fill(&mut self, surface: &Surface, bvh: &Bvh, leaves: Range<u32>) {
        let mesh = surface.mesh;
        let member = |&triangle: &u32| {
            let vertices = mesh.triangles[triangle as usize];
            let points = vertices.map(|vertex| mesh.positions[vertex as usize]);
            let facet = Facet::new(points.map(|point| point.as_dvec3())).filter(|_| surface.has(triangle as usize))?;
            let bounds = Box32::around(points);
            let corners = vertices.map(|vertex| surface.welded[vertex as usize]);
            Some(Member {
                triangle,
                polygon: surface.polygon(triangle as usize),
                corners,
                bounds: bounds.grown(facet.slack as f32),
                facet,
            })
        };
        self.members.clear();
        self.leaves.clear();
        for leaf in leaves {
            let start = self.members.len();
            self.members.extend(bvh.leaf(leaf).iter().filter_map(member));
            self.leaves.push(start..self.members.len());
        }
    }

    fn leaf(&self, place: u32) -> &[Member] {
        &self.members[self.leaves[place as usize].clone()]
    }
}

/// Between the triangles of each of these leaves and those of the same and later ones. `batch` is room to work in.
/// `sole` may have the one polygon below each of the tree's nodes.
fn crossings_from(
    surface: &Surface,
    (bvh, sole): (&Bvh, &[Option<PolygonId>]),
    leaves: Range<u32>,
    batch: &mut Batch,
    mut found: impl FnMut([u32; 2], DVec3),
) {
    let mut stranger = Batch::default();
    batch.fill(surface, bvh, leaves.clone());
    for leaf in leaves.clone() {
        let own = batch.leaf(leaf - leaves.start);
        let around: Box32 = own.iter().map(|member| member.bounds).collect();
        for (place, member) in own.iter().enumerate() {
            member.meet(&own[..place], &mut found);
        }
        let has_others = |node: usize| {
            sole.get(node).copied().flatten().is_none_or(|sole| own.iter().any(|member| member.polygon != sole))
        };
        bvh.overlapping_within(around, has_others, |other| {
            let others = match other {
                _ if other <= leaf => return,
                _ if other < leaves.end => batch.leaf(other - leaves.start),
                _ => {
                    stranger.fill(surface, bvh, other..other + 1);
                    stranger.leaf(0)
                }
            };
            for member in others.iter().filter(|member| member.bounds.overlaps(&around)) {
                member.meet(own, &mut found);
            }
        });
    }
}

fn places_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

impl Member {
    /// Two that share an edge can't pass through each other.
    #[inline]
    fn can_meet(&self, other: &Self) -> bool {
        let [a, b, c] = other.corners;
        let [first, second, third] = self.corners.map(|own| u8::from((own == a) | (own == b) | (own == c)));
        (first + second + third < 2) & (self.polygon != other.polygon)
    }

    /// `others` are of one leaf.
    #[inline]
    fn meet(&self, others: &[Self], found: &mut impl FnMut([u32; 2], DVec3)) {
        // Masks, since a branch for each would be guessed wrong half of the time.
        let near =
            others.iter().rev().fold(0, |mask, other| mask << 1 | u32::from(self.bounds.overlaps(&other.bounds)));
        let candidates =
            places_in(near).fold(0, |mask, place| mask | u32::from(self.can_meet(&others[place])) << place);
        for other in places_in(candidates).map(|place| &others[place]) {
            if let Some(point) = other.facet.clash(&self.facet)
                && has_area(self.facet.corners)
                && has_area(other.facet.corners)
            {
                found([self.triangle.min(other.triangle), self.triangle.max(other.triangle)], point);
            }
        }
    }
}
