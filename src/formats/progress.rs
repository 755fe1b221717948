use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Error;

/// Shared between a long job and whoever watches it.
#[derive(Default)]
pub(crate) struct Progress {
    phase: Mutex<&'static str>,
    thousandths: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn begin(&self, phase: &'static str) {
        *self.phase.lock().unwrap_or_else(PoisonError::into_inner) = phase;
        self.thousandths.store(0, Ordering::Relaxed);
    }

    /// Reports how much of the phase is done, and fails if the job was cancelled.
    pub fn advance(&self, fraction: f64) -> Result<(), Error> {
        self.thousandths.fetch_max((fraction.clamp(0.0, 1.0) * 1000.0) as u32, Ordering::Relaxed);
        if self.is_cancelled() { Err(Error::new("cancelled")) } else { Ok(()) }
    }

    /// As `advance`, for calling on every row of a long loop.
    #[inline]
    pub(super) fn step(&self, row: usize, fraction: impl FnOnce() -> f64) -> Result<(), Error> {
        if row.is_multiple_of(1 << 16) { self.advance(fraction()) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub fn state(&self) -> (&'static str, f32) {
        (
            *self.phase.lock().unwrap_or_else(PoisonError::into_inner),
            self.thousandths.load(Ordering::Relaxed) as f32 / 1000.0,
        )
    }
}
