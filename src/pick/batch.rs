use super::surfaces::{Gathered, gather};
use super::{Hit, Query, Record, Skipped};
use crate::scene::NodeId;

/// The results of rays that are cast together, which is faster than one by one. Its lists can be used again.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) hits: Vec<Hit>,
    pub(super) skipped: Vec<Skipped>,
    /// How many of each list belong to each ray.
    counts: Vec<(usize, usize)>,
}

impl Batch {
    /// How many are worth casting together on one thread.
    pub const RAYS: usize = 512;

    /// The queries share their stage and their rules. Each gets at least its nearest `most` points and lines.
    pub fn cast(&mut self, queries: &[Query], most: usize) {
        let needs_surfaces =
            queries.first().is_some_and(|query| !query.rules.mode.picks_volumes() && query.rules.ball().is_none());
        let gathered = if needs_surfaces { gather(queries) } else { Vec::new() };
        self.hits.reserve(queries.len());
        for (query, gathered) in
            queries.iter().zip(gathered.into_iter().chain(std::iter::repeat_with(Gathered::default)))
        {
            let before = (self.hits.len(), self.skipped.len());
            query.list(gathered, &mut self.hits, &mut self.skipped, most);
            self.counts.push((self.hits.len() - before.0, self.skipped.len() - before.1));
        }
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
