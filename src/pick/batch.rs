use super::surfaces::{Gathered, gather};
use super::{Hit, Query, Record, Skipped};
use crate::scene::NodeId;

/// One ray may cross a million triangles, so few go first, and then as many as have about so many crossings.
const FIRST_GROUP: usize = 4;
const CROSSINGS_A_GROUP: usize = 4096;
const LARGEST_GROUP: usize = 256;

/// The results of rays that are cast together, which is faster than one by one. Its lists can be used again.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) hits: Vec<Hit>,
    pub(super) skipped: Vec<Skipped>,
    /// How many of each list belong to each ray.
    counts: Vec<(usize, usize)>,
    /// How many rays to gather crossings for next.
    group: usize,
}

impl Batch {
    /// How many are worth casting together on one thread.
    pub const RAYS: usize = 512;

    /// The queries share their stage and their rules. Each gets at least its nearest `most` points and lines.
    pub fn cast(&mut self, queries: &[Query], most: usize) {
        self.cast_until(queries, most, usize::MAX);
    }

    /// As [`Self::cast`], but it leaves out the rest of the queries once its lists are longer than `rows`.
    pub fn cast_until(&mut self, mut queries: &[Query], most: usize, rows: usize) {
        let Some(&Query { stage, rules, .. }) = queries.first() else { return };
        rules.mode.expect_rays(stage, queries.len());
        let needs_surfaces = !rules.mode.picks_volumes() && rules.ball().is_none();
        self.hits.reserve(queries.len());
        let mut size = self.group.max(FIRST_GROUP);
        while let Some(group) = queries.split_off(..size.min(queries.len())).filter(|group| !group.is_empty()) {
            let mut gathered = if needs_surfaces { gather(group) } else { Vec::new() };
            gathered.resize_with(group.len(), Gathered::default);
            let crossings = gathered.iter().map(Gathered::len).sum::<usize>();
            size = (group.len() * CROSSINGS_A_GROUP / crossings.max(1)).clamp(1, (8 * size).min(LARGEST_GROUP));
            self.group = size;
            for (query, gathered) in group.iter().zip(&mut gathered) {
                let before = (self.hits.len(), self.skipped.len());
                query.list(gathered, &mut self.hits, &mut self.skipped, most);
                self.counts.push((self.hits.len() - before.0, self.skipped.len() - before.1));
                if self.rows() > rows {
                    return;
                }
            }
        }
    }

    /// How many queries were cast.
    pub fn rays(&self) -> usize {
        self.counts.len()
    }

    pub fn rows(&self) -> usize {
        self.hits.len() + self.skipped.len()
    }

    /// For each query, the node of its first hit.
    pub fn nearest_nodes(&self) -> Vec<Option<NodeId>> {
        let mut first = 0;
        let nearest = |&(hits, _): &(usize, usize)| {
            first += hits;
            (hits > 0).then(|| self.hits[first - hits].node)
        };
        self.counts.iter().map(nearest).collect()
    }

    /// Empties the batch into a record for each of the queries that were cast.
    pub fn take_records<'a>(&mut self, queries: impl Iterator<Item = Query<'a>>) -> impl Iterator<Item = Record> {
        let (mut hits, mut skipped) = (self.hits.drain(..), self.skipped.drain(..));
        queries.zip(self.counts.drain(..)).map(move |(query, counts)| {
            let (hits, skipped) = (hits.by_ref().take(counts.0), skipped.by_ref().take(counts.1));
            query.record_of(hits.collect(), skipped.collect(), usize::MAX)
        })
    }
}
