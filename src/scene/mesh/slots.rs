//! Which material slot each of a mesh's triangles, lines or points is in.

use std::ops::Range;

/// The material slot of each triangle, line or point, as runs. Before the first run the slot is zero.
#[derive(Clone, Default)]
pub(crate) struct Slots(Vec<(u32, u32)>);

impl Slots {
    /// Puts everything from `first` on into `slot`.
    pub fn start(&mut self, first: usize, slot: u32) {
        if self.0.last().is_some_and(|run| run.0 as usize == first) {
            self.0.pop();
        }
        if self.0.last().map_or(0, |run| run.1) != slot {
            self.0.push((first as u32, slot));
        }
    }

    pub fn of(&self, index: usize) -> u32 {
        self.0[..self.0.partition_point(|run| run.0 as usize <= index)].last().map_or(0, |run| run.1)
    }

    pub fn runs(&self, count: usize) -> impl Iterator<Item = (u32, Range<usize>)> {
        self.runs_within(0..count)
    }

    pub fn runs_within(&self, range: Range<usize>) -> impl Iterator<Item = (u32, Range<usize>)> {
        let [first, end] =
            [range.start + 1, range.end].map(|index| self.0.partition_point(|run| (run.0 as usize) < index));
        let inner = self.0.get(first..end).unwrap_or_default();
        let starts = std::iter::once((range.start as u32, self.of(range.start))).chain(inner.iter().copied());
        let ends = inner.iter().map(|run| run.0 as usize).chain([range.end]);
        starts.zip(ends).map(|((start, slot), end)| (slot, start as usize..end)).filter(|(_, range)| !range.is_empty())
    }
}

/// Returns how many were dropped.
pub(crate) fn retain_with_slots<T: Copy>(items: &mut Vec<T>, slots: &mut Slots, keep: impl Fn(&T) -> bool) -> usize {
    let (old_items, old_slots) = (std::mem::take(items), std::mem::take(slots));
    for (slot, run) in old_slots.runs(old_items.len()) {
        slots.start(items.len(), slot);
        items.extend(old_items[run].iter().filter(|item| keep(item)));
    }
    old_items.len() - items.len()
}
