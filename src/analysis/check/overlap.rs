use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::{Kind, Problem, Site};
use crate::analysis::Cancel;
use crate::geom::{Aabb, Box32, Bvh, Facet, ROUNDING, largest_stretch};
use crate::scene::{Owner, TriangleId};
use crate::world::{Instance, Stage};

pub(super) static KIND: Kind = Kind {
    name: "overlap",
    nouns: ["overlap", "overlaps"],
    why: "Their faces lie on each other and flicker at any near and far: move one, or delete the hidden faces.",
    fix: None,
};

/// A pile of copies has as many pairs as the square of their number.
const MOST_PAIRS: usize = 10_000;
const CHUNK: usize = 64;

/// Hidden nodes don't flicker. Also returns whether there may be more than were listed.
pub(super) fn find(stage: &Stage, cancel: &Cancel) -> (Vec<Problem>, bool) {
    let is_seen = |instance: &&Instance| !instance.hidden && !instance.flat && !instance.mesh().triangles.is_empty();
    let mut seen: Vec<_> = stage.instances.iter().filter(is_seen).collect();
    seen.sort_by_key(|instance| instance.node);
    let center = stage.bounds.non_empty().map_or(DVec3::ZERO, |bounds| bounds.center());
    let box_of = |index: usize| Box32::holding(&seen[index].bounds.grown(slack_of(seen[index])).moved(-center));
    let (tree, mut problems, mut pairs) = (Bvh::build(seen.len(), 1, box_of), Vec::new(), BTreeSet::new());
    for first in (0..seen.len()).step_by(CHUNK).take_while(|_| !cancel.is_set()) {
        let mut near = Vec::new();
        for one in first..seen.len().min(first + CHUNK) {
            tree.overlapping(box_of(one), |leaf| {
                let others = tree.leaf(leaf).iter().map(|&other| other as usize);
                near.extend(others.filter(|&other| seen[other].node > seen[one].node).map(|other| (one, other)));
            });
        }
        near.sort_unstable();
        for some in near.chunks(MOST_PAIRS) {
            let found: Vec<_> =
                some.par_iter().filter_map(|&(one, other)| between(seen[one], seen[other], cancel)).collect();
            problems.extend(
                found.into_iter().filter(|problem| pairs.insert((problem.node, problem.item.map(|item| item.1)))),
            );
            if problems.len() > MOST_PAIRS {
                problems.truncate(MOST_PAIRS);
                return (problems, true);
            }
        }
    }
    (problems, false)
}

/// By its mesh's own coordinates: its place in the world is known in f64.
fn slack_of(instance: &Instance) -> f64 {
    instance.mesh().bounds.magnitude() * largest_stretch(&instance.world_from_mesh.matrix3) * ROUNDING
}

fn between(one: &Instance, other: &Instance, cancel: &Cancel) -> Option<Problem> {
    let (slacks, origin) = ([one, other].map(slack_of), one.bounds.center());
    let (slack, near) = (slacks[0].min(slacks[1]), DAffine3::from_translation(-origin));
    let [own_place, other_place] = [one, other].map(|instance| near * instance.world_from_mesh);
    let (own_tree, other_tree) = (one.placed.built_tree()?.bvh(), other.placed.built_tree()?.bvh());
    let facet = |instance: &Instance, place: &DAffine3, triangle: u32| {
        let mut corners =
            instance.mesh().triangle_corners(triangle as usize).map(|corner| place.transform_point3(corner));
        if instance.mirrored {
            corners.swap(1, 2);
        }
        Facet::new(corners).map(|facet| Facet { slack, ..facet })
    };
    let (into_own, into_other) = (own_place.inverse(), other_place.inverse());
    let mut found = Vec::new();
    own_tree.overlapping(Box32::holding(&other.bounds.moved(-origin).grown(slack).transformed(&into_own)), |leaf| {
        for &triangle in own_tree.leaf(leaf).iter().filter(|_| !cancel.is_set()) {
            let (Some(ours), mut point) = (facet(one, &own_place, triangle), None) else { continue };
            let around = Aabb::around(ours.corners).grown(slack).transformed(&into_other);
            other_tree.overlapping(Box32::holding(&around), |leaf| {
                let theirs = other_tree.leaf(leaf).iter().filter_map(|&triangle| facet(other, &other_place, triangle));
                let mut alike = theirs.filter(|theirs| theirs.normal.dot(ours.normal) > 0.0);
                point = point.or_else(|| alike.find_map(|theirs| ours.overlap(&theirs)));
            });
            found.extend(point.map(|point| (one.mesh().polygon_of(TriangleId(triangle)), point)));
        }
    });
    found.sort_by_key(|&(polygon, _)| polygon);
    found.dedup_by_key(|&mut (polygon, _)| polygon);
    let point = Some(into_own.transform_point3(found.first()?.1));
    let site = Site { polygons: found.into_iter().map(|(polygon, _)| polygon).collect(), point, ..Site::default() };
    let item = Some((Owner::Node, other.node.index()));
    Some(Problem { item, ..Problem::on(&KIND, (one.node, one.world_from_mesh), Arc::new([site])) })
}
