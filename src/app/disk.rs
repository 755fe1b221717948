//! Notices when something else changes the open file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Differs once a file has been written again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    modified: SystemTime,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, size: metadata.len() })
    }
}

#[derive(Default)]
struct Followed {
    path: Option<PathBuf>,
    /// As it was opened or last saved; as last seen at rest; as last told of.
    known: Option<Stamp>,
    seen: Option<Stamp>,
    told: Option<Stamp>,
}

/// A thread looks at the file, and wakes the window only when there is news.
pub(super) struct Watch(Arc<Mutex<Followed>>);

fn lock(followed: &Mutex<Followed>) -> MutexGuard<'_, Followed> {
    followed.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(context: &egui::Context) -> Self {
        let watch = Self(Arc::default());
        let (shared, context) = (Arc::downgrade(&watch.0), context.clone());
        std::thread::spawn(move || {
            let mut last = None;
            while let Some(shared) = shared.upgrade() {
                let path = lock(&shared).path.clone();
                let now = path.as_deref().and_then(Stamp::of);
                // The same twice in a row means that the writer has finished.
                if let Followed { path: followed, seen, .. } = &mut *lock(&shared)
                    && std::mem::replace(&mut last, now) == now
                    && now.is_some()
                    && *followed == path
                    && std::mem::replace(seen, now) != now
                {
                    context.request_repaint();
                }
                drop(shared);
                std::thread::sleep(POLL_INTERVAL);
            }
        });
        watch
    }

    pub fn follow(&self, path: Option<&Path>, stamp: Option<Stamp>) {
        *lock(&self.0) = Followed { path: path.map(Path::to_owned), known: stamp, seen: stamp, told: stamp };
    }

    pub fn known(&self) -> Option<Stamp> {
        lock(&self.0).known
    }

    /// True once for each change.
    pub fn take_change(&self) -> bool {
        let followed = &mut *lock(&self.0);
        std::mem::replace(&mut followed.told, followed.seen) != followed.seen && followed.seen != followed.known
    }

    /// Whether saving to this path would overwrite somebody else's changes to the open file.
    pub fn has_changed(&self, path: &Path) -> bool {
        let followed = lock(&self.0);
        let is_followed = followed.path.as_ref().is_some_and(|own| own.canonicalize().ok() == path.canonicalize().ok());
        is_followed && Stamp::of(path).is_some_and(|now| Some(now) != followed.known)
    }
}
