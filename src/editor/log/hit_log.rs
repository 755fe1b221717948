//! One row for each click and each typed or loaded ray, misses too.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::entry::Closed;
use crate::editor::{Entry, LoadedRays};
use crate::geom::Aabb;

/// Past this many rows the oldest go.
pub(crate) const LOG_CAP: usize = 200_000;

#[derive(Default)]
pub(crate) struct HitLog {
    entries: VecDeque<Arc<Entry>>,
    added: usize,
    pub filter: String,
    /// The numbers of the rows that pass the filter, oldest first.
    passing: VecDeque<usize>,
    /// The row that the observer and the details show.
    pub current: Option<usize>,
    pub details_open: bool,
    /// The current row as it is cast now, while its ends are dragged or the planes have moved. It is not logged.
    pub(crate) draft: Option<Arc<Entry>>,
    pub loaded: LoadedRays,
    pub hides_rays: bool,
    /// `loaded` is behind the rows.
    has_changed: bool,
}

impl HitLog {
    pub(crate) fn push(&mut self, mut entry: Arc<Entry>) -> Arc<Entry> {
        self.added += 1;
        Arc::make_mut(&mut entry).number = self.added;
        self.passing
            .extend((self.filter.is_empty() || entry.matches(&self.filter.to_lowercase())).then_some(self.added));
        self.entries.push_back(entry.clone());
        self.has_changed |= entry.source.is_some();
        if self.entries.len() > LOG_CAP
            && let Some(oldest) = self.entries.pop_front()
        {
            self.passing.pop_front_if(|number| *number == oldest.number);
            self.has_changed |= oldest.source.is_some();
        }
        self.current = Some(self.added);
        entry
    }

    /// Puts rows in the place of those with their numbers.
    pub(crate) fn replace(&mut self, mut rows: Vec<Arc<Entry>>) {
        for row in &mut rows {
            if let Some(old) = self.position(row.number).and_then(|position| self.entries.get_mut(position)) {
                std::mem::swap(old, row);
            }
        }
        // Freeing many would stall the window.
        rayon::spawn(move || drop(rows));
        self.set_filter(self.filter.clone());
    }

    pub(crate) fn loaded_rows(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.iter().filter(|entry| entry.source.is_some())
    }

    /// Brings the picture of the loaded rays up to date.
    pub(crate) fn follow(&mut self, bounds: &Aabb) {
        if std::mem::take(&mut self.has_changed) {
            self.loaded = LoadedRays::of(&self.entries, &self.passing, bounds);
        }
    }

    /// Marks the rows of the open document, which is about to be replaced, as that one's.
    pub(crate) fn close(&mut self, name: String, path: Option<&Path>) {
        let path = path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        let file = path.as_ref().map_or(name.clone(), |path| path.to_string_lossy().into_owned());
        let closed = Arc::new(Closed { name, path });
        for entry in self.entries.iter_mut().filter(|entry| entry.closed.is_none()).map(Arc::make_mut) {
            entry.closed = Some(closed.clone());
            entry.record.file = Some(file.clone());
        }
        self.details_open = false;
        self.set_filter(self.filter.clone());
    }

    pub(crate) fn clear(&mut self) {
        let old = std::mem::replace(self, Self { added: self.added, ..Self::default() });
        rayon::spawn(move || drop(old));
    }

    pub(crate) fn set_filter(&mut self, filter: String) {
        let lower = filter.to_lowercase();
        let rows = self.entries.par_iter().with_min_len(2048);
        self.passing = rows.filter(|entry| entry.matches(&lower)).map(|entry| entry.number).collect();
        self.has_changed = true;
        self.filter = filter;
    }

    pub fn total(&self) -> usize {
        self.entries.len()
    }

    fn position(&self, number: usize) -> Option<usize> {
        number.checked_sub(self.entries.front()?.number)
    }

    pub fn get(&self, number: usize) -> Option<&Arc<Entry>> {
        self.entries.get(self.position(number)?)
    }

    pub(crate) fn get_mut(&mut self, number: usize) -> Option<&mut Entry> {
        self.entries.get_mut(self.position(number)?).map(Arc::make_mut)
    }

    /// Its draft, if it has one.
    pub fn current(&self) -> Option<&Arc<Entry>> {
        self.draft.as_ref().filter(|draft| Some(draft.number) == self.current).or(self.get(self.current?))
    }

    pub fn shows_draft(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| Some(draft.number) == self.current)
    }

    /// How far from the newest a row that passes the filter is listed.
    pub fn shown_place(&self, number: usize) -> Option<usize> {
        self.passing.binary_search(&number).ok().map(|place| self.passing.len() - 1 - place)
    }

    /// The current row, if it was cast in the open document.
    pub fn current_pick(&self) -> Option<&Entry> {
        self.current().map(|entry| &**entry).filter(|entry| entry.closed.is_none())
    }

    pub fn shown_count(&self) -> usize {
        self.passing.len()
    }

    /// Counted from the newest.
    pub fn shown(&self, row: usize) -> Option<&Arc<Entry>> {
        self.get(*self.passing.get(self.passing.len().checked_sub(row + 1)?)?)
    }

    /// The rows that pass the filter, oldest first.
    pub fn shown_rows(&self) -> Vec<Arc<Entry>> {
        self.passing.iter().filter_map(|&number| self.get(number)).cloned().collect()
    }
}
