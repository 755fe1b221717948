//! Keeps unsaved work where the next start finds it after a crash.
//!
//! Each editor has a folder of its own with its work and `about.json`, and holds a lock on `lock` in it. The
//! system lets go of that lock when the editor dies, which is how abandoned work is told from another editor's.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::disk::{OnDisk, Stamps};
use super::settings::Folders;
use crate::document::recovery::{self, VERSION, WORK, Written};
use crate::document::{Document, Story};
use crate::editor::{Editor, Opened, Recovery};
use crate::formats::{self, FileError, OpenOptions, Progress};
use crate::scene::Stamp;

/// Version 1 kept the scene as a GLB, and nothing of the file that it came from.
const WORK_OF_VERSION_1: &str = "scene.glb";
const ABOUT: &str = "about.json";
/// The first change is kept soon; after that, not more often than this.
const FIRST_DELAY: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_secs(15);

/// Released versions must keep opening.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct About {
    version: u32,
    original: Option<PathBuf>,
    /// The original, and its buffers and material libraries, as the work last knew them.
    stamp: Option<Stamp>,
    #[serde(default)]
    side_stamps: Stamps,
}

impl About {
    fn of(on_disk: &OnDisk) -> Self {
        // JSON has no way to spell a path that is not text.
        let absolute = |(path, stamp)| {
            Some((std::path::absolute::<PathBuf>(path).ok().filter(|path| path.to_str().is_some())?, stamp))
        };
        let mut files = on_disk.stamps().into_iter().map(absolute);
        let (original, stamp) = files.next().flatten().unzip();
        Self { version: VERSION, original, stamp: stamp.flatten(), side_stamps: files.flatten().collect() }
    }

    fn beside(work: &Path) -> Self {
        let bytes = std::fs::read(work.with_file_name(ABOUT));
        bytes.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}

/// Reads abandoned work, and what it knew of its files.
pub(super) fn open(work: &Path, progress: &Progress) -> Result<(Opened, OnDisk), FileError> {
    let (document, refused) = if work.ends_with(WORK_OF_VERSION_1) {
        (Document::from_loaded(formats::open(work, OpenOptions::default(), progress)?), Vec::new())
    } else {
        recovery::read(work, progress)?
    };
    let About { original, stamp, side_stamps, .. } = About::beside(work);
    Ok((
        Opened::new(document, refused),
        OnDisk::new(original.map(|model| [vec![(model, stamp)], side_stamps].concat()).unwrap_or_default()),
    ))
}

fn claim(folder: &Path) -> std::io::Result<File> {
    let lock = File::options().create(true).append(true).open(folder.join("lock"))?;
    Ok(lock.try_lock().map(|()| lock)?)
}

/// Unless another editor has taken the work up meanwhile.
pub(super) fn discard(scene: &Path) {
    if let Some(folder) = scene.parent().filter(|folder| claim(folder).is_ok()) {
        _ = std::fs::remove_dir_all(folder);
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Shelf {
    /// This editor's folder, and its lock.
    own: Option<(PathBuf, File)>,
    sources: Written,
    /// The version of the work that the folder holds, and what it says about it.
    holds: Option<(Version, About)>,
}

/// The document's identity, and its latest step.
type Version = (u64, Option<u64>);

/// The newest unsaved work and the place for its copy. Any thread can have that written, also while the window hangs.
#[derive(Default)]
pub(super) struct Keeper {
    root: Option<PathBuf>,
    unsaved: Mutex<Option<(Version, Story, OnDisk)>>,
    shelf: Mutex<Shelf>,
}

impl Keeper {
    /// Waits for a write under way, and then writes the copy unless it is up to date.
    pub fn write(&self) -> Result<(), FileError> {
        let mut shelf = lock(&self.shelf);
        let Some((root, (version, story, on_disk))) = self.root.as_ref().zip(lock(&self.unsaved).clone()) else {
            return Ok(());
        };
        let state = (version, About::of(&on_disk));
        if shelf.holds.as_ref() == Some(&state) {
            return Ok(());
        }
        let own = shelf.own.take().map_or_else(|| new_folder(root), Ok)?;
        let folder = &shelf.own.insert(own).0.clone();
        // This comes first, so that work is never found without the name of its file.
        let about = serde_json::to_vec(&state.1).map_err(|error| FileError::new(folder, error))?;
        formats::write_atomically(&folder.join(ABOUT), &about)?;
        shelf.sources.write(&story, folder)?;
        _ = std::fs::remove_file(folder.join(WORK_OF_VERSION_1));
        shelf.holds = Some(state);
        Ok(())
    }

    fn forget(&self) {
        *lock(&self.unsaved) = None;
        if let Some((folder, claim)) = std::mem::take(&mut *lock(&self.shelf)).own {
            drop(claim);
            _ = std::fs::remove_dir_all(folder);
        }
    }
}

fn new_folder(root: &Path) -> Result<(PathBuf, File), FileError> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let folder = root.join(format!("{now}-{}", std::process::id()));
    match std::fs::create_dir_all(&folder).and_then(|()| claim(&folder)) {
        Ok(claim) => Ok((folder, claim)),
        Err(error) => Err(FileError::new(&folder, error)),
    }
}

/// Decides when the copy is written.
pub(super) struct Autosave {
    pub keeper: Arc<Keeper>,
    /// The version of the work that the folder holds, or is about to.
    kept: Option<Version>,
    due: Option<Instant>,
    writing: Option<JoinHandle<Result<(), FileError>>>,
}

impl Autosave {
    pub fn new(folders: &Folders) -> Self {
        let keeper = Keeper { root: folders.data.as_ref().map(|folder| folder.join("recovery")), ..Keeper::default() };
        Self { keeper: Arc::new(keeper), kept: None, due: None, writing: None }
    }

    /// Newest first.
    pub fn abandoned(&self) -> Vec<Recovery> {
        let folders =
            self.keeper.root.iter().flat_map(|root| root.read_dir()).flatten().flatten().map(|entry| entry.path());
        let describe = |folder: PathBuf| {
            let file =
                [WORK, WORK_OF_VERSION_1].map(|name| folder.join(name)).into_iter().find(|file| file.is_file())?;
            let age = file.metadata().and_then(|file| file.modified()).ok()?.elapsed().unwrap_or_default();
            claim(&folder).ok().map(|_| Recovery { original: About::beside(&file).original, file, age })
        };
        let mut found: Vec<_> = folders.filter_map(describe).collect();
        found.sort_by_key(|recovery| recovery.age);
        found
    }

    /// Goes on in the folder of work that was just recovered, so that it is never without a copy.
    pub fn adopt(&mut self, work: &Path) {
        self.forget();
        lock(&self.keeper.shelf).own = work.parent().and_then(|folder| Some((folder.to_owned(), claim(folder).ok()?)));
    }

    /// Returns a complaint if the last write failed.
    pub fn keep(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        has_unsaved_work: bool,
        on_disk: OnDisk,
    ) -> Option<String> {
        let failure = self.writing.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?.err());
        let story = editor.document.story();
        let version = (editor.document.identity, story.version());
        *lock(&self.keeper.unsaved) = has_unsaved_work.then_some((version, story, on_disk));
        if self.writing.is_some() {
            context.request_repaint_after(Duration::from_millis(500));
        } else if !has_unsaved_work {
            self.forget();
        } else if self.kept != Some(version) {
            let due = *self
                .due
                .get_or_insert_with(|| Instant::now() + if self.kept.is_none() { FIRST_DELAY } else { INTERVAL });
            context.request_repaint_after(due.saturating_duration_since(Instant::now()));
            // Whoever logs out leaves the window first, and Windows then ends a program without notice.
            let is_left = context.input(|input| input.events.contains(&egui::Event::WindowFocused(false)));
            if due <= Instant::now() || is_left {
                self.kept = Some(version);
                self.due = None;
                let keeper = self.keeper.clone();
                self.writing = Some(std::thread::spawn(move || keeper.write()));
            }
        }
        failure.map(|error| format!("Unsaved work can't be kept for recovery: {error}"))
    }

    /// Waits for a write under way, and removes this editor's folder.
    pub fn forget(&mut self) {
        self.keeper.forget();
        self.kept = None;
        self.due = None;
        self.writing = None;
    }
}
