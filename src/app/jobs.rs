//! Work on other threads. A job has progress, can be cancelled, and wakes the window when it ends.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use super::disk::OnDisk;
use crate::editor::{Cast, EditJob, LoadPurpose, Opened, PathPurpose, SaveJob};
use crate::formats::{FileError, MarkerRow, Progress, Saved};
use crate::scene::{ImageFile, Pointer};
use crate::world::Stage;

pub(super) enum Outcome {
    Loaded {
        path: PathBuf,
        purpose: LoadPurpose,
        result: Result<Box<(Opened, OnDisk)>, FileError>,
    },
    Saved(SaveJob, Result<Saved, FileError>),
    /// The save was not made, since something else has changed this file.
    ChangedOnDisk(SaveJob, PathBuf),
    Cast(Result<Cast, FileError>),
    Environment(PathBuf, Result<crate::render::Environment, FileError>),
    /// With the document and the slots that it is for.
    Image(u64, Vec<Pointer>, Result<ImageFile, FileError>),
    /// The editor has the result already.
    Measured,
    /// With the document that they are for.
    Markers(u64, PathBuf, Result<Vec<MarkerRow>, FileError>),
    Written(PathBuf, Result<(), FileError>),
    /// `None` if the user cancelled, and also if the system has no dialog.
    Chosen {
        purpose: PathPurpose,
        path: Option<PathBuf>,
        was_shown: bool,
    },
    /// `None` if it crashed.
    Edited(Option<Box<EditJob>>),
    Crashed,
}

type Work = Box<dyn FnOnce(&Progress) -> Outcome + Send>;

struct Job {
    name: String,
    is_load: bool,
    progress: Arc<Progress>,
}

/// Jobs on files run one after another, so that saves and imports keep their order.
pub(super) struct Jobs {
    context: egui::Context,
    running: Option<(Job, Receiver<Outcome>)>,
    waiting: VecDeque<(Job, Work)>,
    /// An edit doesn't wait for the files.
    editing: Option<(Job, Receiver<Outcome>, JoinHandle<()>)>,
    dialogs: (Sender<Outcome>, Receiver<Outcome>),
    dialog: Option<JoinHandle<()>>,
    preparing: Option<JoinHandle<()>>,
    /// That of the stage in the last frame.
    layout: u64,
}

impl Jobs {
    pub fn new(context: &egui::Context) -> Self {
        Self {
            context: context.clone(),
            running: None,
            waiting: VecDeque::new(),
            editing: None,
            dialogs: channel(),
            dialog: None,
            preparing: None,
            layout: 0,
        }
    }

    fn spawn(&self, sender: Sender<Outcome>, work: impl FnOnce() -> Outcome + Send + 'static) -> JoinHandle<()> {
        let context = self.context.clone();
        std::thread::spawn(move || {
            // A fault of ours in one job must not take the open work down with it.
            _ = sender.send(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(Outcome::Crashed));
            context.request_repaint();
        })
    }

    pub fn start(
        &mut self,
        path: &std::path::Path,
        is_load: bool,
        work: impl FnOnce(&Progress) -> Outcome + Send + 'static,
    ) {
        let name = crate::formats::text::printable(&path.file_name().unwrap_or_default().to_string_lossy())
            .chars()
            .take(40)
            .collect();
        self.waiting.push_back((Job { name, is_load, progress: Arc::default() }, Box::new(work)));
        self.start_next();
    }

    fn start_next(&mut self) {
        if let Some((job, work)) = self.waiting.pop_front_if(|_| self.running.is_none()) {
            let ((sender, receiver), progress) = (channel(), job.progress.clone());
            self.spawn(sender, move || work(&progress));
            self.running = Some((job, receiver));
        }
    }

    /// One that is still at work has been given up.
    pub fn start_edit(&mut self, mut edit: Box<EditJob>, allow_outside: bool) {
        let job = Job {
            name: crate::formats::text::printable(&edit.name).into_owned(),
            is_load: false,
            progress: Arc::default(),
        };
        let ((sender, receiver), progress) = (channel(), job.progress.clone());
        let thread = self.spawn(sender, move || {
            edit.run(allow_outside, &progress);
            Outcome::Edited(Some(edit))
        });
        self.editing = Some((job, receiver, thread));
    }

    #[cfg(feature = "bench")]
    pub fn has_finished_edit(&self) -> bool {
        self.editing.as_ref().is_none_or(|(.., thread)| thread.is_finished())
    }

    pub fn cancel_edit(&mut self) {
        if let Some((job, ..)) = self.editing.take() {
            job.progress.cancel();
        }
    }

    /// One system dialog at a time.
    pub fn show_dialog(&mut self, wait: impl FnOnce() -> Outcome + Send + 'static) {
        if self.dialog.as_ref().is_none_or(JoinHandle::is_finished) {
            self.dialog = Some(self.spawn(self.dialogs.0.clone(), wait));
        }
    }

    /// A job that has ended, and whether it had been cancelled.
    pub fn finished(&mut self) -> Option<(Outcome, bool)> {
        if let Some(outcome) = self.editing.as_ref().and_then(|(_, receiver, _)| receiver.try_recv().ok()) {
            self.editing = None;
            return Some((if matches!(outcome, Outcome::Crashed) { Outcome::Edited(None) } else { outcome }, false));
        }
        let Some(outcome) = self.running.as_ref().and_then(|(_, receiver)| receiver.try_recv().ok()) else {
            return self.dialogs.1.try_recv().ok().map(|outcome| (outcome, false));
        };
        let was_cancelled = self.running.take().is_some_and(|(job, _)| job.progress.is_cancelled());
        self.start_next();
        Some((outcome, was_cancelled))
    }

    pub fn cancel(&mut self) {
        self.waiting.clear();
        if let Some((job, _)) = &self.running {
            job.progress.cancel();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || self.editing.is_some()
    }

    pub fn is_loading(&self) -> bool {
        self.running.as_ref().is_some_and(|(job, _)| job.is_load)
    }

    pub fn state(&self) -> Option<(String, f32)> {
        let job = self.editing.as_ref().map(|edit| &edit.0).or(self.running.as_ref().map(|file| &file.0))?;
        let (phase, fraction) = job.progress.state();
        Some((format!("{} {}", if phase.is_empty() { "Writing" } else { phase }, job.name), fraction))
    }

    /// Builds the stage's missing trees and spheres in the background.
    pub fn prepare(&mut self, stage: &Arc<Stage>) {
        // The frame that first draws new meshes needs the cores.
        if std::mem::replace(&mut self.layout, stage.layout) != stage.layout {
            return self.context.request_repaint();
        }
        // An edit under way is about to replace the mesh, and needs the cores.
        if self.editing.is_none()
            && self.preparing.as_ref().is_none_or(JoinHandle::is_finished)
            && !stage.is_prepared()
            && stage.check_room_for_trees().is_ok()
        {
            let (stage, context) = (stage.clone(), self.context.clone());
            self.preparing = Some(std::thread::spawn(move || {
                let has_new_mesh = stage.meshes.iter().any(|mesh| !mesh.has_trees());
                for mesh in stage.meshes.iter() {
                    mesh.sphere();
                }
                stage.prepare();
                if has_new_mesh {
                    return_freed_memory();
                }
                // Late enough for this thread to have ended, so that a newer stage gets its turn.
                context.request_repaint_after(std::time::Duration::from_millis(30));
            }));
        }
    }
}

/// glibc keeps what each thread has freed, which after a few edits of a large mesh is several copies of it.
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and may be called from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
