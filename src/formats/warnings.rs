use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

const MOST_LINES: usize = 100;

/// Counts each warning instead of repeating it. They come out sorted, so threads don't change their order.
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeMap<String, usize>>);

impl Warnings {
    pub fn add(&self, warning: impl Into<String>) {
        self.add_times(1, warning);
    }

    pub fn add_times(&self, times: usize, warning: impl Into<String>) {
        if times > 0 {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(warning.into()).or_default() += times;
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        let counts = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let rest = counts
            .len()
            .checked_sub(MOST_LINES)
            .filter(|&rest| rest > 0)
            .map(|rest| format!("and {rest} more warnings"));
        let line = |(warning, times)| if times == 1 { warning } else { format!("{warning} ({times} times)") };
        counts.into_iter().take(MOST_LINES).map(line).chain(rest).collect()
    }
}
