//! Which dialog is open, and what it is about.

use std::path::PathBuf;

use super::{Command, Editor, Intent, LoadPurpose, PathPurpose, SaveJob};
use crate::formats::Loss;
use crate::scene::Finding;

/// Work that an editor which is no longer running left behind.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recovery {
    pub file: PathBuf,
    pub original: Option<PathBuf>,
    pub age: std::time::Duration,
}

#[derive(Clone)]
pub(crate) enum Dialog {
    /// The form or the sheet that a command opens.
    For(Command),
    Path(PathPurpose),
    Unsaved(Intent),
    Losses(SaveJob, Vec<Loss>),
    /// Whether a reload applies the first so many steps too, which were saved.
    SavedSteps(usize),
    /// The edits of a script that could not be made.
    Refused(Vec<Finding>),
    /// With the file that has: the model, or one of its side files.
    ChangedOnDisk(SaveJob, PathBuf),
    /// With the message that says which buffer.
    AllowOutside(PathBuf, LoadPurpose, String),
    Recover(Vec<Recovery>),
    /// Which of this material's texture slots an image file is for.
    SlotFor(PathBuf, usize),
}

impl Editor {
    /// Whether the open dialog's edit shows in the viewport. The view can be moved meanwhile, but nothing selected.
    pub fn dialog_previews(&self) -> bool {
        use Command::*;
        matches!(self.dialog, Some(Dialog::For(Extrude | ArrayInLine | ArrayInRing | FitToSize)))
    }
}
