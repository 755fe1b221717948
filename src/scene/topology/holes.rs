//! Loops of edges that only one triangle has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Side, Surface};

/// It passes no vertex twice.
pub(crate) struct Hole {
    pub corners: Vec<u32>,
    /// The side from each corner to the next, which may run either way.
    pub sides: Vec<Side>,
}

impl Surface<'_> {
    /// Boundary edges that end at an edge with more than two sides make no loop.
    pub fn holes(&self) -> Vec<Hole> {
        let (boundary, mut at_vertices): (Vec<_>, FxHashMap<u32, Vec<Side>>) =
            (self.sides().filter(|&side| self.is_boundary(side)).collect(), FxHashMap::default());
        for &side in &boundary {
            for end in self.ends(side) {
                at_vertices.entry(end).or_default().push(side);
            }
        }
        let (mut holes, mut taken) = (Vec::new(), FxHashSet::default());
        // The path so far, and each corner's place in it.
        let (mut corners, mut sides, mut places) = (Vec::new(), Vec::<Side>::new(), FxHashMap::default());
        for &first in &boundary {
            if !taken.contains(&first) {
                corners.push(self.ends(first)[0]);
                places.insert(self.ends(first)[0], 0);
            }
            while let Some(&at) = corners.last() {
                let waiting = at_vertices.entry(at).or_default();
                let Some(side) = self.take_next(at, sides.last().copied(), waiting, &mut taken) else {
                    places.remove(&at);
                    corners.pop();
                    sides.pop();
                    continue;
                };
                let next = self.other_end(side, at);
                sides.push(side);
                let Some(&place) = places.get(&next) else {
                    places.insert(next, corners.len());
                    corners.push(next);
                    continue;
                };
                holes.push(Hole { corners: corners[place..].to_vec(), sides: sides.split_off(place) });
                for corner in corners.drain(place + 1..) {
                    places.remove(&corner);
                }
            }
        }
        holes
    }

    fn other_end(&self, side: Side, end: u32) -> u32 {
        let [a, b] = self.ends(side);
        if a == end { b } else { a }
    }

    /// Where holes touch, the rim of one goes on at another fan of triangles than it came by.
    fn take_next(
        &self,
        at: u32,
        last: Option<Side>,
        waiting: &mut Vec<Side>,
        taken: &mut FxHashSet<Side>,
    ) -> Option<Side> {
        /// So many are looked at, which keeps a hub of many holes quick.
        const CHOICES: usize = 16;
        while waiting.pop_if(|side| taken.contains(side)).is_some() {}
        let same_fan = last.filter(|_| waiting.len() > 2).and_then(|last| self.end_of_fan(last, at));
        let arrives = last.is_none_or(|last| self.ends(last)[1] == at);
        let choices = waiting.iter().rev().take(CHOICES).copied().filter(|side| !taken.contains(side));
        let next = choices.min_by_key(|&side| (Some(side) == same_fan, (self.ends(side)[0] == at) != arrives))?;
        taken.insert(next);
        Some(next)
    }

    /// The side at the other end of the triangles that hang together around `hub`, from this boundary side on.
    fn end_of_fan(&self, mut side: Side, hub: u32) -> Option<Side> {
        loop {
            let is_next = |&other: &Side| other != side && self.ends(other).contains(&hub);
            let next = Side::all_of(side.triangle()).into_iter().find(is_next)?;
            let Some(twin) = self.twin(next) else { return Some(next) };
            side = twin;
        }
    }
}
