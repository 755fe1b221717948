//! Keeps unsaved work where the next start finds it after a crash.
//!
//! Each editor has a folder of its own with `scene.glb` and `about.json`, and holds a lock on `lock` in it. The system
//! lets go of that lock when the editor dies, which is how abandoned work is told from another editor's.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::disk::Stamp;
use super::settings::Folders;
use crate::editor::{Editor, Recovery};
use crate::formats::{self, FileError};

const VERSION: u32 = 1;
const SCENE: &str = "scene.glb";
const ABOUT: &str = "about.json";
/// The first change is kept soon; after that, not more often than this.
const FIRST_DELAY: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_secs(15);

/// Released versions must keep opening.
#[derive(Default, Serialize, Deserialize)]
struct About {
    version: u32,
    original: Option<PathBuf>,
    /// The original as the work last knew it.
    stamp: Option<Stamp>,
}

fn about(scene: &Path) -> About {
    std::fs::read(scene.with_file_name(ABOUT))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

pub(super) fn stamp_of_original(scene: &Path) -> Option<Stamp> {
    about(scene).stamp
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

pub(super) struct Autosave {
    root: Option<PathBuf>,
    own: Option<(PathBuf, File)>,
    /// The version of the stage that the folder holds, or is about to.
    kept: Option<u64>,
    due: Option<Instant>,
    writing: Option<JoinHandle<Result<(), FileError>>>,
}

impl Autosave {
    pub fn new(folders: &Folders) -> Self {
        Self {
            root: folders.data.as_ref().map(|folder| folder.join("recovery")),
            own: None,
            kept: None,
            due: None,
            writing: None,
        }
    }

    /// Newest first.
    pub fn abandoned(&self) -> Vec<Recovery> {
        let folders = self.root.iter().flat_map(|root| root.read_dir()).flatten().flatten().map(|entry| entry.path());
        let describe = |folder: PathBuf| {
            let file = folder.join(SCENE);
            let age = file.metadata().and_then(|file| file.modified()).ok()?.elapsed().unwrap_or_default();
            claim(&folder).ok().map(|_| Recovery { original: about(&file).original, file, age })
        };
        let mut found: Vec<_> = folders.filter_map(describe).collect();
        found.sort_by_key(|recovery| recovery.age);
        found
    }

    /// Goes on in the folder of work that was just recovered, so that it is never without a copy.
    pub fn adopt(&mut self, scene: &Path) {
        self.finish(true);
        self.own = scene.parent().and_then(|folder| Some((folder.to_owned(), claim(folder).ok()?)));
    }

    /// Returns a complaint if the last write failed.
    pub fn keep(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        has_unsaved_work: bool,
        stamp: Option<Stamp>,
    ) -> Option<String> {
        let mut failure =
            self.writing.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?.err());
        if self.writing.is_some() {
            context.request_repaint_after(Duration::from_millis(500));
        } else if !has_unsaved_work {
            self.finish(true);
        } else if self.kept != Some(editor.stage().revision) {
            let due = *self
                .due
                .get_or_insert_with(|| Instant::now() + if self.kept.is_none() { FIRST_DELAY } else { INTERVAL });
            context.request_repaint_after(due.saturating_duration_since(Instant::now()));
            if due <= Instant::now() {
                (self.kept, self.due) = (Some(editor.stage().revision), None);
                failure = self.start_writing(editor, stamp).err().or(failure);
            }
        }
        failure.map(|error| format!("Unsaved work can't be kept for recovery: {error}"))
    }

    fn start_writing(&mut self, editor: &Editor, stamp: Option<Stamp>) -> Result<(), FileError> {
        let Some(root) = &self.root else { return Ok(()) };
        let make = || {
            let folder = root.join(format!(
                "{}-{}",
                SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros(),
                std::process::id()
            ));
            std::fs::create_dir_all(&folder)
                .and_then(|()| claim(&folder))
                .map(|lock| (folder.clone(), lock))
                .map_err(|error| FileError::new(&folder, error))
        };
        let own = self.own.take().map_or_else(make, Ok)?;
        let (folder, scene) = (self.own.insert(own).0.clone(), editor.scene().clone());
        let original = editor
            .document
            .path
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok())
            .filter(|path| path.to_str().is_some());
        self.writing = Some(std::thread::spawn(move || {
            formats::save_self_contained(&scene, &folder.join(SCENE))?;
            let about = serde_json::to_vec(&About { version: VERSION, original, stamp })
                .map_err(|error| FileError::new(&folder, error))?;
            formats::write_atomically(&folder.join(ABOUT), &about)
        }));
        Ok(())
    }

    /// Waits for a write under way, and with `forget` removes this editor's folder.
    pub fn finish(&mut self, forget: bool) {
        _ = self.writing.take().map(JoinHandle::join);
        if let Some((folder, lock)) = self.own.take_if(|_| forget) {
            drop(lock);
            _ = std::fs::remove_dir_all(folder);
        }
        (self.kept, self.due) = (None, None);
    }
}
