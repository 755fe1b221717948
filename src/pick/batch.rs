use super::surfaces::{Gathered, gather};
use super::{Hit, Probe, Record, Skipped};

/// The results of rays that are cast together, which is faster than one by one. Its lists can be used again.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) hits: Vec<Hit>,
    pub(super) skipped: Vec<Skipped>,
    /// How many of each list belong to each ray.
    counts: Vec<(usize, usize)>,
}

impl Batch {
    /// The probes share their stage and their rules. Each gets at least its nearest `most` points and lines.
    pub fn cast(&mut self, probes: &[Probe], most: usize) {
        let needs_surfaces = probes.first().is_some_and(|probe| !probe.rules.mode.picks_volumes());
        let gathered = if needs_surfaces { gather(probes) } else { Vec::new() };
        self.hits.reserve(probes.len());
        for (probe, gathered) in
            probes.iter().zip(gathered.into_iter().chain(std::iter::repeat_with(Gathered::default)))
        {
            let before = (self.hits.len(), self.skipped.len());
            probe.list(gathered, &mut self.hits, &mut self.skipped, most);
            self.counts.push((self.hits.len() - before.0, self.skipped.len() - before.1));
        }
    }

    /// Empties the batch into a record for each of the probes that were cast.
    pub fn take_records<'a>(&mut self, probes: impl Iterator<Item = Probe<'a>>) -> impl Iterator<Item = Record> {
        let (mut hits, mut skipped) = (self.hits.drain(..), self.skipped.drain(..));
        probes.zip(self.counts.drain(..)).map(move |(probe, counts)| {
            let (hits, skipped) = (hits.by_ref().take(counts.0), skipped.by_ref().take(counts.1));
            probe.record_of(hits.collect(), skipped.collect(), usize::MAX)
        })
    }
}
