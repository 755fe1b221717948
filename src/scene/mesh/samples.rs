//! Numbers that stay in their file's buffers until something needs them: morph targets, and unread attributes.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// The binary data of one file.
pub(crate) trait SampleStore: Send + Sync + RefUnwindSafe {
    /// All the numbers of one list, element after element, or why they can't be had.
    fn read(&self, list: usize) -> Result<Vec<f32>, String>;
}

#[derive(Clone)]
pub(crate) struct Samples {
    pub store: Arc<dyn SampleStore>,
    /// `None` where the file names no usable list.
    pub list: Option<usize>,
}

impl Samples {
    pub fn read(&self) -> Result<Vec<f32>, String> {
        self.store.read(self.list.ok_or("the file names no data for it")?)
    }
}

impl PartialEq for Samples {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.store, &other.store) && self.list == other.list
    }
}
