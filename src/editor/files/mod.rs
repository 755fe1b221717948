//! Opening and writing files, and asking first where that would lose unsaved work.

pub(super) mod document;
pub(super) mod library;
pub(super) mod opening;
pub(super) mod paths;
pub(super) mod picture;
pub(super) mod saving;

use std::path::PathBuf;

use super::{Dialog, Editor, LoadPurpose, OpenDocument, PathPurpose, Request, SaveJob};
use crate::document::Document;

/// Something that would lose unsaved work.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intent {
    New,
    Demo,
    /// The first is opened, and the others imported.
    Open(Vec<PathBuf>),
    Reload,
    Quit,
}

pub(crate) enum FileAction {
    /// Asks first if there is unsaved work.
    Guard(Intent),
    Proceed(Intent),
    SaveThen(Intent),
    /// Asks for another name for this save or export. Mostly one that ends in .glb is suggested.
    SaveAsGlb(Box<SaveJob>),
    AskForPath(PathPurpose),
    UsePath(PathPurpose, PathBuf),
    /// Applies the steps to the file as it is now, but for the first so many.
    ReloadKeepingEdits(usize),
}

impl Editor {
    pub(super) fn file_action(&mut self, action: FileAction) {
        self.dialog = None;
        self.commit();
        match action {
            FileAction::Guard(intent) => self.guard(intent),
            FileAction::Proceed(intent) => self.proceed(intent),
            FileAction::SaveThen(intent) => self.save(Some(intent)),
            FileAction::SaveAsGlb(job) => self.ask_for_path(if job.document.is_some() {
                PathPurpose::Save(job.then)
            } else if job.adds_colliders {
                PathPurpose::ExportColliders
            } else {
                PathPurpose::ExportSelection
            }),
            FileAction::AskForPath(purpose) => self.ask_for_path(purpose),
            FileAction::ReloadKeepingEdits(skipped) => self.reload(LoadPurpose::ReloadKeepingEdits(skipped)),
            FileAction::UsePath(purpose, path) => self.use_path(purpose, path),
        }
    }

    pub(super) fn guard(&mut self, intent: Intent) {
        if self.document.has_unsaved_work() {
            self.dialog = Some(Dialog::Unsaved(intent))
        } else {
            self.proceed(intent)
        }
    }

    fn proceed(&mut self, intent: Intent) {
        match intent {
            Intent::New => self.replace_document(OpenDocument::new(Document::default(), None), true),
            Intent::Demo => self.open_demo(),
            Intent::Open(paths) => {
                if let Some((first, rest)) = paths.split_first() {
                    self.load(first.clone(), LoadPurpose::Open(rest.to_vec()));
                }
            }
            Intent::Reload => self.reload(LoadPurpose::Reload),
            Intent::Quit => self.requests.push(Request::Quit),
        }
    }

    fn reload(&mut self, purpose: LoadPurpose) {
        if let Some(path) = self.document.path.clone() {
            self.load(path, purpose);
        }
    }

    /// Only the user knows whether the new file was made from a save, and so has its edits already.
    pub(super) fn reload_keeping_edits(&mut self) {
        match self.document.saved_steps() {
            0 => self.reload(LoadPurpose::ReloadKeepingEdits(0)),
            saved => self.dialog = Some(Dialog::SavedSteps(saved)),
        }
    }
}
