//! How much is uploaded in one frame. It goes by time, since a byte's cost varies a hundredfold.

use std::time::{Duration, Instant};

const A_FRAME: Duration = Duration::from_millis(16);
/// So many bytes go at once, and in any frame.
pub(crate) const STEP: usize = 1 << 20;

pub(crate) struct Allowance {
    is_endless: bool,
    bytes: usize,
    /// The first upload.
    since: Option<Instant>,
}

impl Allowance {
    pub fn new(is_endless: bool) -> Self {
        Self { is_endless, bytes: 0, since: None }
    }

    /// Returns whether so many more bytes may go now.
    pub fn take(&mut self, bytes: usize) -> bool {
        let since = *self.since.get_or_insert_with(Instant::now);
        let is_left = self.is_endless || self.bytes < STEP || since.elapsed() < A_FRAME;
        self.bytes = self.bytes.saturating_add(bytes);
        is_left
    }
}
