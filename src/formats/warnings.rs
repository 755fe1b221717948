use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::scene::{Finding, FindingKind, Owner, Place, Pointer};

const MOST_FINDINGS: usize = 100;

/// Counts each warning instead of repeating it. They come out sorted, so threads don't change their order.
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeMap<String, (Place, usize)>>);

impl Warnings {
    pub fn add(&self, warning: impl Into<String>) {
        self.add_times(1, warning);
    }

    pub fn add_times(&self, times: usize, warning: impl Into<String>) {
        self.count(Place::File, times, warning.into());
    }

    /// For one that is about one item of a table.
    pub fn add_at(&self, owner: Owner, index: usize, warning: String) {
        self.count(Place::Pointer(Pointer::to(owner, index)), 1, warning);
    }

    fn count(&self, place: Place, times: usize, warning: String) {
        if times > 0 {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(warning).or_insert((place, 0)).1 += times;
        }
    }

    pub fn into_findings(self, kind: FindingKind) -> Vec<Finding> {
        let counts = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let rest = Some(counts.len().saturating_sub(MOST_FINDINGS)).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| Finding::new(kind, Place::File, format!("and {rest} more warnings")));
        let finding = |(warning, (place, times))| {
            Finding::new(kind, place, if times == 1 { warning } else { format!("{warning} ({times} times)") })
        };
        counts.into_iter().take(MOST_FINDINGS).map(finding).chain(rest).collect()
    }
}
