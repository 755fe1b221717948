use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Tells long work that its result is no longer wanted. What that returns from then on is incomplete.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
