use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rayon::prelude::*;

use super::{Examined, Kind, Site};
use crate::geom::{Box32, Bvh, Facet, Sets, has_area};
use crate::scene::{PolygonId, Surface};

pub(super) static KIND: Kind = Kind {
    name: "self_intersection",
    nouns: ["self-intersection", "self-intersections"],
    why: "The surface passes through itself, so the volume counts twice there, and booleans and slicers may fail.",
    fix: None,
};

/// A triangle as its leaf has it.
#[derive(Clone, Copy)]
struct Member {
    triangle: u32,
    corners: [u32; 3],
    bounds: Box32,
}

/// The polygons that cross, joined as they are found: there may be far more pairs than polygons.
struct Crossed {
    sets: Sets,
    /// For each, the lowest pair of triangles that it crosses in, and where.
    points: BTreeMap<PolygonId, ([u32; 2], DVec3)>,
}

/// Polygons that lie on each other and face the same way count too.
pub(super) fn find(Examined { mesh, surface, cancel, .. }: &Examined) -> Vec<Site> {
    let Some(bvh) = mesh.built_tree().map(|tree| tree.bvh()) else { return Vec::new() };
    let crossed = Mutex::new(Crossed { sets: Sets::of_singles(mesh.polygon_count()), points: BTreeMap::new() });
    let leaves = (0..bvh.leaf_count() as u32).into_par_iter().with_min_len(256).filter(|_| !cancel.is_set());
    leaves.for_each_init(Vec::new, |own, leaf| {
        crossings_from(surface, bvh, leaf, own, |pair, point| {
            let polygons @ [a, b] = pair.map(|triangle| surface.polygon(triangle as usize));
            if a != b {
                let crossed = &mut *crossed.lock().unwrap_or_else(PoisonError::into_inner);
                crossed.sets.join(a.0, b.0);
                for polygon in polygons {
                    let known = crossed.points.entry(polygon).or_insert((pair, point));
                    *known = if pair < known.0 { (pair, point) } else { *known };
                }
            }
        });
    });
    let Crossed { mut sets, points } = crossed.into_inner().unwrap_or_else(PoisonError::into_inner);
    let links: Vec<_> = points.keys().map(|&polygon| [polygon, PolygonId(sets.first_of(polygon.0))]).collect();
    let site = |polygons: Vec<PolygonId>| Site { point: Some(points[&polygons[0]].1), polygons, ..Site::default() };
    mesh.patches(points.keys().copied().collect(), &links).into_iter().map(site).collect()
}

/// Between a leaf's triangles and those of the same and later leaves. `own` is room to work in.
fn crossings_from(
    surface: &Surface,
    bvh: &Bvh,
    leaf: u32,
    own: &mut Vec<(Member, Facet)>,
    mut found: impl FnMut([u32; 2], DVec3),
) {
    let mesh = surface.mesh;
    let member = |&triangle: &u32| {
        let vertices = mesh.triangles[triangle as usize];
        surface.has(triangle as usize).then(|| Member {
            triangle,
            corners: vertices.map(|vertex| surface.welded[vertex as usize]),
            bounds: Box32::around(vertices.map(|vertex| mesh.positions[vertex as usize])),
        })
    };
    let facet = |member: &Member| Facet::new(mesh.triangle_corners(member.triangle as usize));
    own.clear();
    own.extend(bvh.leaf(leaf).iter().filter_map(member).filter_map(|member| {
        let facet = facet(&member)?;
        Some((Member { bounds: member.bounds.grown(facet.slack as f32), ..member }, facet))
    }));
    let around: Box32 = own.iter().map(|(member, _)| member.bounds).collect();
    bvh.overlapping(around, |other_leaf| {
        let others = bvh.leaf(other_leaf).iter().filter(|_| other_leaf >= leaf).filter_map(member);
        for other in others.filter(|other| other.bounds.overlaps(&around)) {
            let mut theirs = None;
            for (one, ours) in own.iter().filter(|(one, _)| other_leaf > leaf || other.triangle > one.triangle) {
                // Two that share an edge can't pass through each other.
                if !one.bounds.overlaps(&other.bounds)
                    || one.corners.iter().filter(|own| other.corners.contains(own)).count() > 1
                {
                    continue;
                }
                let Some(theirs) = theirs.get_or_insert_with(|| facet(&other)) else { break };
                let lying_on = || (ours.normal.dot(theirs.normal) > 0.0).then(|| ours.overlap(theirs))?;
                if let Some(point) = ours.crossing(theirs).or_else(lying_on)
                    && has_area(ours.corners)
                    && has_area(theirs.corners)
                {
                    found([one.triangle.min(other.triangle), one.triangle.max(other.triangle)], point);
                }
            }
        }
    });
}
