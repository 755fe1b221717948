//! The steps that can be undone and redone. Each holds only what it changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::scene::{Chunked, Patch, Scene};

/// In bytes. Past this the oldest steps can't be undone any more, but they stay in the script. The latest always can.
pub(crate) const BUDGET: usize = 256_000_000;

#[derive(Clone)]
pub(crate) struct Step {
    /// Never reused.
    pub id: u64,
    pub label: Arc<str>,
    /// How long the journal is after it.
    pub(super) end: usize,
    /// Leads back if the step is done, and on if it is undone. `None` once the budget has taken it.
    patch: Option<Arc<Patch>>,
}

#[derive(Clone)]
pub(crate) struct History {
    steps: Chunked<Step>,
    done: usize,
    forgotten: usize,
    bytes: usize,
    pub(super) budget: usize,
}

impl Default for History {
    fn default() -> Self {
        Self { steps: Chunked::default(), done: 0, forgotten: 0, bytes: 0, budget: BUDGET }
    }
}

impl History {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// How many steps are done. The others can be redone.
    pub fn done(&self) -> usize {
        self.done
    }

    /// How many steps, from the first, can't be undone any more.
    pub fn forgotten(&self) -> usize {
        self.forgotten
    }

    /// About how much memory its steps keep in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn step(&self, index: usize) -> &Step {
        &self.steps[index]
    }

    pub fn latest(&self) -> Option<&Step> {
        self.steps.get(self.done.checked_sub(1)?)
    }

    /// How many of the journal's lines the first so many steps have.
    pub(super) fn lines_of(&self, steps: usize) -> usize {
        steps.checked_sub(1).map_or(0, |last| self.steps[last].end)
    }

    /// What could be redone is dropped.
    pub(super) fn push(&mut self, label: String, end: usize, back: Patch) {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        for undone in self.done..self.len() {
            self.replace_patch(undone, None);
        }
        self.steps.truncate(self.done);
        self.steps.push(Step { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), label: label.into(), end, patch: None });
        self.replace_patch(self.done, Some(back));
        self.done += 1;
        while self.bytes > self.budget && self.forgotten + 1 < self.done {
            self.replace_patch(self.forgotten, None);
            self.forgotten += 1;
        }
    }

    fn replace_patch(&mut self, index: usize, patch: Option<Patch>) {
        if let Some(step) = self.steps.get_mut(index) {
            self.bytes += patch.as_ref().map_or(0, |new| new.bytes);
            self.bytes -= std::mem::replace(&mut step.patch, patch.map(Arc::new)).map_or(0, |old| old.bytes);
        }
    }

    /// The steps between here and the state with so many done, as far as they can be taken, in the order of taking them.
    fn way_to(&self, done: usize) -> impl Iterator<Item = usize> + use<> {
        let done = done.clamp(self.forgotten, self.len());
        (done..self.done).rev().chain(self.done..done)
    }

    /// Returns the scene as it is there.
    pub(super) fn go_to(&mut self, done: usize, mut scene: Scene) -> Scene {
        for index in self.way_to(done) {
            let Some(patch) = &self.steps[index].patch else { break };
            let next = patch.applied_to(&scene);
            self.replace_patch(index, Some(Patch::between(&next, &scene)));
            self.done = if index < self.done { index } else { index + 1 };
            scene = next;
        }
        scene
    }

    /// About how many triangles it takes to get to the state with so many steps done.
    pub fn work_to(&self, done: usize, scene: &Scene) -> usize {
        self.way_to(done).filter_map(|index| self.steps[index].patch.as_ref()).map(|patch| patch.work(scene)).sum()
    }
}
