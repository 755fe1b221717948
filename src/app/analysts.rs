//! The threads that check and compare in the background.

use std::sync::Arc;

use crate::editor::Analysis;

/// They are apart from rayon's own, for which the window and its edits must never wait behind a check.
#[derive(Default)]
pub(super) struct Analysts {
    /// Made when it is first needed.
    pool: Option<rayon::ThreadPool>,
    /// Each analysis holds a clone until it has ended.
    at_work: Arc<()>,
}

impl Analysts {
    pub fn start(&mut self, analysis: Analysis, context: &egui::Context) {
        let (at_work, context) = (self.at_work.clone(), context.clone());
        let work = move || {
            // A fault of ours in one must not take the open work down with it.
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(analysis));
            drop(at_work);
            context.request_repaint();
        };
        self.pool = self.pool.take().or_else(|| rayon::ThreadPoolBuilder::new().build().ok());
        match &self.pool {
            Some(pool) => pool.spawn(work),
            None => rayon::spawn(work),
        }
    }

    #[cfg(test)]
    pub fn are_busy(&self) -> bool {
        Arc::strong_count(&self.at_work) > 1
    }
}
