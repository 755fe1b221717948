//! Notices when something else changes the open file or its side files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use crate::scene::{Role, Scene, SideFile, Stamp};
use crate::world::Stage;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A model, then its buffers and material libraries, as they were opened or last saved.
pub(super) type Stamps = Vec<(PathBuf, Option<Stamp>)>;

/// What one document knows of its files. Its saves check and renew that on their own thread, when their turn comes.
#[derive(Clone, Default)]
pub(super) struct OnDisk(Arc<Mutex<Stamps>>);

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OnDisk {
    pub fn new(stamps: Stamps) -> Self {
        Self(Arc::new(Mutex::new(stamps)))
    }

    pub fn opened(model: &Path, stamp: Option<Stamp>, scene: &Scene) -> Self {
        let others = scene.side_files.iter().filter(|file| file.role != Role::Picture).map(|file| file.state());
        Self::new(
            std::iter::once((model.to_owned(), stamp)).chain(others.map(|file| (file.path, file.stamp))).collect(),
        )
    }

    pub fn saved(&self, model: &Path, others: &[PathBuf]) {
        let paths = std::iter::once(model).chain(others.iter().map(PathBuf::as_path));
        *lock(&self.0) = paths.map(|path| (path.to_owned(), Stamp::of(path))).collect();
    }

    pub fn stamps(&self) -> Stamps {
        lock(&self.0).clone()
    }

    /// The file whose changes by somebody else a save to this path would undo, if there is one.
    pub fn changed_under(&self, path: &Path) -> Option<PathBuf> {
        let stamps = self.stamps();
        stamps.first().filter(|(model, _)| model.canonicalize().ok() == path.canonicalize().ok())?;
        stamps
            .into_iter()
            .find(|(path, known)| Stamp::of(path).is_some_and(|now| Some(now) != *known))
            .map(|(path, _)| path)
    }
}

#[derive(Default)]
struct Shared {
    on_disk: OnDisk,
    stage: Weak<Stage>,
    /// The files that have come to rest in another state than they were known in.
    changed: Vec<(PathBuf, Stamp)>,
    /// Once pictures have been read again: a warning for each image that is damaged.
    repainted: Option<Vec<String>>,
}

/// A thread looks at the files, and wakes the window only when there is news.
pub(super) struct Watch(Arc<Mutex<Shared>>);

impl Watch {
    pub fn new(context: &egui::Context) -> Self {
        let watch = Self(Arc::default());
        let (shared, context) = (Arc::downgrade(&watch.0), context.clone());
        std::thread::spawn(move || {
            let mut watcher = Watcher::default();
            while let Some(has_news) = shared.upgrade().map(|shared| watcher.look(&shared)) {
                if has_news {
                    context.request_repaint();
                }
                std::thread::sleep(POLL_INTERVAL);
            }
        });
        watch
    }

    pub fn follow(&self, on_disk: OnDisk) {
        lock(&self.0).on_disk = on_disk;
    }

    pub fn follow_pictures(&self, stage: &Arc<Stage>) {
        lock(&self.0).stage = Arc::downgrade(stage);
    }

    pub fn on_disk(&self) -> OnDisk {
        lock(&self.0).on_disk.clone()
    }

    /// Gives each change once. One that turns out to be a save of our own is none.
    pub fn take_change(&self) -> Option<PathBuf> {
        let changed = std::mem::take(&mut lock(&self.0).changed);
        let is_news = |(path, now): &(PathBuf, Stamp)| {
            self.on_disk().stamps().iter().any(|(own, known)| own == path && *known != Some(*now))
                && Stamp::of(path) == Some(*now)
        };
        changed.into_iter().find(is_news).map(|(path, _)| path)
    }

    pub fn take_repainted(&self) -> Option<Vec<String>> {
        lock(&self.0).repainted.take()
    }
}

#[derive(Default)]
struct Watcher {
    /// Each file's stamp at the last look, and how many looks in a row have found it so.
    seen: HashMap<PathBuf, (Stamp, usize)>,
    /// The version of each picture that the window has been told of.
    versions: HashMap<*const SideFile, u64>,
}

impl Watcher {
    /// Returns whether there is news.
    fn look(&mut self, shared: &Mutex<Shared>) -> bool {
        let (known, stage) = {
            let shared = lock(shared);
            (shared.on_disk.stamps(), shared.stage.upgrade())
        };
        let earlier = std::mem::take(&mut self.seen);
        // The same twice in a row means that the writer has finished.
        let mut has_come_to_rest = |path: &Path| {
            let now = Stamp::of(path)?;
            let times = earlier.get(path).filter(|(stamp, _)| *stamp == now).map_or(1, |(_, times)| times + 1);
            self.seen.insert(path.to_owned(), (now, times));
            (times == 2).then_some(now)
        };
        let mut changed = Vec::new();
        for (path, known) in known {
            changed.extend(has_come_to_rest(&path).filter(|&now| Some(now) != known).map(|now| (path, now)));
        }
        let (told, mut is_repainted) = (std::mem::take(&mut self.versions), false);
        for file in
            stage.iter().flat_map(|stage| stage.scene.side_files.iter()).filter(|file| file.role == Role::Picture)
        {
            if has_come_to_rest(&file.state().path).is_some() {
                file.refresh();
            }
            // A save reads pictures again too.
            is_repainted |= file.version() > told.get(&Arc::as_ptr(file)).copied().unwrap_or(0);
            self.versions.insert(Arc::as_ptr(file), file.version());
        }
        let has_news = is_repainted || !changed.is_empty();
        let repainted = stage.filter(|_| is_repainted).map(|stage| stage.decode_images());
        let mut shared = lock(shared);
        shared.changed.extend(changed);
        shared.repainted = repainted.or(shared.repainted.take());
        has_news
    }
}
