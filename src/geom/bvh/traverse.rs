//! Walks rays through the tree, nearest boxes first.
//!
//! One ray spends most of its time waiting for memory. So several take their steps in turn, and each has its next node
//! fetched while the others go on.

use super::boxes::{BoxRay, Met, meet_portable, rank_of};
use super::split::MOST_LEVELS;
use super::{Bvh, LEAF, Node, WIDTH};
use crate::geom::{Ray, Span};

/// How many rays take turns. When one is done, the next takes its place.
pub(in crate::geom) const GROUP: usize = 32;
/// Each level leaves all but one of its children waiting, and a step writes a whole row.
const STACK: usize = MOST_LEVELS * (WIDTH - 1) + WIDTH;

/// One ray on its way.
#[derive(Clone)]
pub(in crate::geom) struct Walk<T> {
    /// What its leaves are tested with.
    traveller: T,
    ray: BoxRay,
    limit: f32,
    /// The node or leaf to visit next.
    current: u32,
    height: usize,
    entries: [i32; STACK],
    children: [u32; STACK],
}

impl<T: Default> Default for Walk<T> {
    fn default() -> Self {
        Self {
            traveller: T::default(),
            ray: BoxRay::default(),
            limit: 0.0,
            current: 0,
            height: 0,
            entries: [0; STACK],
            children: [0; STACK],
        }
    }
}

impl<T> Walk<T> {
    #[inline(always)]
    fn push(&mut self, met: Met) {
        self.entries[self.height..][..WIDTH].copy_from_slice(&met.entries);
        self.children[self.height..][..WIDTH].copy_from_slice(&met.children);
        self.height += met.count;
    }

    /// Moves on to the nearest waiting child that is still of interest, if there is one.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        while let Some(top) = self.height.checked_sub(1) {
            self.height = top;
            if self.entries[top] <= rank_of(self.limit) {
                self.current = self.children[top];
                return true;
            }
        }
        false
    }
}

impl Bvh {
    /// Visits the items whose boxes the ray may meet within `span`. `visit` returns the distance past which nothing
    /// more is wanted.
    pub fn along(&self, ray: &Ray, span: Span, mut visit: impl FnMut(u32) -> f64) {
        let visit_leaf = |(): &(), leaf| self.leaf(leaf).iter().fold(span.end, |_, &item| visit(item));
        self.walk(&mut [Walk::default()], std::iter::once((*ray, span, ())), meet_portable, |_, _, _| {}, visit_leaf);
    }

    /// As [`Self::along`], for rays that take turns in at most 64 `walks`. `visit` gets what came with the ray, and the
    /// leaf's number. `prefetch_next` is told what comes next, so that it can have it fetched: whether it is a leaf, its
    /// number, and the nodes.
    #[inline(always)]
    pub(in crate::geom) fn walk<T>(
        &self,
        walks: &mut [Walk<T>],
        mut rays: impl Iterator<Item = (Ray, Span, T)>,
        meet: impl Fn(&Node, &BoxRay, f32) -> Met,
        prefetch_next: impl Fn(bool, usize, &[Node]),
        mut visit: impl FnMut(&T, u32) -> f64,
    ) {
        let Some(bounds) = self.bounds.non_empty() else { return };
        let (nodes, magnitude) = (&self.nodes[..], bounds.magnitude().max(1e-20));
        // A bit for each walk.
        let (mut at_nodes, mut at_leaves) = (0_u64, 0_u64);
        let mut places = u64::MAX >> (64 - walks.len().clamp(1, 64));
        loop {
            for index in set_bits(places & !(at_nodes | at_leaves)) {
                let Some((ray, span, traveller)) = rays.next() else {
                    places = 0;
                    break;
                };
                if let Some(ray) = BoxRay::new(magnitude, &ray, span) {
                    let walk = &mut walks[index];
                    (walk.traveller, walk.limit, walk.current, walk.height) = (traveller, ray.limit_at(span.end), 0, 0);
                    walk.ray = ray;
                    at_nodes |= 1 << index;
                }
            }
            if places | at_nodes | at_leaves == 0 {
                return;
            }
            let (mut going, mut to_leaves) = (0_u64, 0_u64);
            let mut move_on = |index: usize, walk: &mut Walk<T>| {
                if walk.advance() {
                    let is_leaf = walk.current & LEAF != 0;
                    prefetch_next(is_leaf, (walk.current & !LEAF) as usize, nodes);
                    going |= 1 << index;
                    to_leaves |= u64::from(is_leaf) << index;
                }
            };
            for index in set_bits(at_nodes) {
                let walk = &mut walks[index];
                walk.push(meet(&nodes[walk.current as usize], &walk.ray, walk.limit));
                move_on(index, walk);
            }
            for index in set_bits(at_leaves) {
                let walk = &mut walks[index];
                walk.limit = walk.limit.min(walk.ray.limit_at(visit(&walk.traveller, walk.current & !LEAF)));
                move_on(index, walk);
            }
            at_nodes = going & !to_leaves;
            at_leaves = to_leaves;
        }
    }
}

#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
