//! Edit scripts. docs/scripts.md describes their text; released versions must keep running.

mod run;
mod story;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use run::RunOptions;
pub(crate) use story::Story;

use super::{Document, Title};
use crate::formats::{self, FileError, Progress};
use crate::scene::{Line, Outcome, Start};

// The verbs that scripts handle themselves, rather than leave to the list of edits.

/// A paste of all of a file.
const IMPORT: &str = "import";
/// An edit, but one that names a file or a clip, as `import` and `paste` do.
const IMPORT_ANIMATIONS: &str = "import-animations";
/// An edit whose last value names an image file.
const SET_TEXTURE: &str = "set-texture";
/// It is recorded as the move that it comes to, which takes a pick to work out.
const DROP: &str = "drop";
const COPY: &str = "copy";
const PASTE: &str = "paste";
/// Its block edits a copy of the scene as it is here, only to copy nodes out of that.
const ASIDE: &str = "aside";
/// Likewise, of another file or an empty scene.
const FROM: &str = "from";
const END: &str = "end";
/// Begins a step of the history. Exported scripts have a comment in its place.
const STEP: &str = "step";

#[derive(Default)]
pub(crate) struct Script {
    statements: Vec<Statement>,
    /// What the paths in it are relative to.
    folder: PathBuf,
    /// Files that are in memory already. A statement names one as `{"file": N}`.
    pub(super) files: Vec<Arc<Start>>,
}

struct Statement {
    /// Its line in the text, if it came from one.
    number: Option<usize>,
    line: Line,
    block: Vec<Statement>,
}

impl Statement {
    fn new(line: Line) -> Self {
        Self { number: None, line, block: Vec::new() }
    }
}

impl Script {
    pub fn of_line(line: Line) -> Self {
        Self { statements: vec![Statement::new(line)], ..Self::default() }
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let bytes = formats::read_whole(path)?;
        let mut script = Self::parse(&formats::text::encoding::decode(&bytes).text())
            .map_err(|cause| FileError::new(path, cause))?;
        script.folder = formats::real_folder(path).unwrap_or_default();
        Ok(script)
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let folder =
            formats::real_folder(path).ok_or_else(|| FileError::new(path, "can't write: there is no such folder"))?;
        let text = self.exported(&folder).map_err(|cause| FileError::new(path, cause))?;
        formats::write_atomically(path, text.as_bytes())
    }
}

impl Document {
    /// Writes the steps that are done as a script, which makes the same edits in this file or a later export of it.
    pub fn save_script(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        formats::refuse_input(path.as_ref(), &self.scene, self.start.path())?;
        self.story().script(0).save(path.as_ref())
    }

    /// Runs a script as one step. An edit that doesn't fit is passed over, and is a finding of the kind
    /// [`Refused`](crate::FindingKind::Refused).
    pub fn apply_script(&mut self, path: impl AsRef<Path>) -> Result<Outcome, FileError> {
        self.apply_script_with(
            path.as_ref(),
            RunOptions { keep_going: true, ..RunOptions::default() },
            &Progress::default(),
        )
    }

    pub(crate) fn apply_script_with(
        &mut self,
        path: &Path,
        options: RunOptions,
        progress: &Progress,
    ) -> Result<Outcome, FileError> {
        let ran = self.run(&Script::open(path)?, options, progress).inspect_err(|_| self.cancel());
        let outcome = ran.map_err(|refusal| FileError::new(path, refusal))?;
        self.commit(Title::Exact(&format!("Apply {}", path.file_name().unwrap_or_default().display())));
        Ok(outcome)
    }
}
