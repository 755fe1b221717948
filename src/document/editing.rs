//! Making edits. They go into a transaction, which becomes one step of the history or leaves no trace.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::{Document, History};
use crate::formats::FileError;
use crate::scene::{Clip, ClipRecord, Edit, EditError, Finding, Journal, Line, NodeId, Outcome, Owner, Patch, Scene};
use crate::world::Stage;

/// How a step gets its label.
#[derive(Clone, Copy)]
pub(crate) enum Title<'a> {
    /// What it changed follows, as in "Move Crate and 2 more".
    Action(&'a str),
    Exact(&'a str),
}

/// The document as it was before, and what the edits since were aimed at.
#[derive(Clone)]
pub(super) struct Transaction {
    scene: Scene,
    stage: OnceLock<Arc<Stage>>,
    journal: Journal,
    subjects: FxHashSet<(Owner, usize)>,
    first_subject: Option<String>,
    /// They show, but are recorded only if they are kept.
    previewed: Vec<Edit>,
}

impl Document {
    /// Applies an edit and returns its warnings. If it is refused, nothing has changed.
    pub fn apply(&mut self, edit: &Edit) -> Result<Vec<String>, EditError> {
        Ok(self.edit(std::slice::from_ref(edit))?.findings.iter().map(Finding::to_string).collect())
    }

    /// Applies edits in order, as one step of the history, and returns what they made. If one is refused, nothing has
    /// changed.
    ///
    /// ```
    /// use raypick::{Document, Edit, Shape};
    ///
    /// let mut document = Document::default();
    /// let made = document.edit(&[Edit::Add(Shape::Cone, "Hat".into())])?;
    /// assert_eq!(made.nodes, [document.find("Hat")?]);
    /// assert!(document.undo() && document.roots().is_empty());
    /// # Ok::<(), raypick::EditError>(())
    /// ```
    pub fn edit(&mut self, edits: &[Edit]) -> Result<Outcome, EditError> {
        self.step(Title::Action("Edit"), edits)
    }

    /// Adds all that another file shows, where it stands there. The findings include what was odd about that file.
    pub fn import(&mut self, path: impl AsRef<Path>) -> Result<Outcome, FileError> {
        self.take_in(path.as_ref(), "Import", Edit::Paste)
    }

    /// Makes a step of an edit that takes all of another file, and adds that file's findings.
    pub(super) fn take_in(&mut self, path: &Path, action: &str, edit: fn(Clip) -> Edit) -> Result<Outcome, FileError> {
        let other = Self::open(path)?;
        let taken = self.step(Title::Action(action), &[edit(other.file_as_clip())]);
        let mut outcome = taken.map_err(|error| FileError::new(path, error))?;
        outcome.findings.extend_from_slice(other.findings());
        Ok(outcome)
    }

    /// These nodes and all below them as they are now, for an [`Edit::Paste`] into this or another document.
    pub fn copy(&self, nodes: &[NodeId]) -> Clip {
        let (nodes, mut names) = (self.scene.topmost(nodes), self.names.clone());
        names.follow(&self.scene);
        let named = Some(Line::name_nodes(&nodes, &self.scene, &names));
        Clip::new(
            self.scene.clone(),
            nodes,
            ClipRecord { start: self.start.clone(), journal: self.lines_so_far(), nodes: named },
        )
    }

    /// Takes back the latest step. Returns whether there was one. The history keeps as many steps as fit in 256 MB.
    pub fn undo(&mut self) -> bool {
        self.go_to(self.history.done().saturating_sub(1))
    }

    /// Makes the step that was last undone again. Returns whether there was one.
    pub fn redo(&mut self) -> bool {
        self.go_to(self.history.done() + 1)
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// To the state with so many steps done. Returns whether that is another than this.
    pub(crate) fn go_to(&mut self, done: usize) -> bool {
        self.cancel();
        let before = self.history.done();
        self.scene = self.history.go_to(done, self.scene.clone());
        let has_moved = self.history.done() != before;
        if has_moved {
            self.names.follow_if_quick(&self.scene);
            self.update_stage();
        }
        has_moved
    }

    /// Which of a file's scenes shows is a matter of the view: it is neither saved nor a step.
    pub(crate) fn show_scene(&mut self, index: usize) -> Result<(), EditError> {
        self.scene.apply(&Edit::UseScene(index))?;
        self.update_stage();
        Ok(())
    }

    pub(crate) fn step(&mut self, title: Title, edits: &[Edit]) -> Result<Outcome, EditError> {
        self.begin();
        let mut outcome = Outcome::default();
        for edit in edits {
            outcome.extend(self.push(edit).inspect_err(|_| self.cancel())?);
        }
        self.commit(title);
        Ok(outcome)
    }

    /// Shows edits in place of the last ones that were previewed. If one is refused, nothing changes.
    pub(crate) fn preview(&mut self, edits: &[Edit]) -> Result<Outcome, EditError> {
        let (mut scene, mut outcome) = (self.scene_before().clone(), Outcome::default());
        for edit in edits {
            outcome.extend(scene.apply(edit)?);
        }
        self.begin().previewed = edits.to_vec();
        self.scene = scene;
        self.update_stage();
        Ok(outcome)
    }

    pub(crate) fn is_previewing(&self) -> bool {
        self.transaction.is_some()
    }

    /// The scene without the open transaction.
    pub(crate) fn scene_before(&self) -> &Scene {
        self.transaction.as_ref().map_or(&self.scene, |open| &open.scene)
    }

    /// The lines that lead to the scene.
    fn lines_so_far(&self) -> Journal {
        let mut journal = self.journal.clone();
        if self.transaction.is_none() {
            journal.truncate(self.history.lines_of(self.history.done()));
        }
        journal
    }

    /// Opens a transaction, unless one is open.
    pub(super) fn begin(&mut self) -> &mut Transaction {
        let open = self.transaction.take().unwrap_or_else(|| {
            let journal = self.journal.clone();
            self.journal.truncate(self.history.lines_of(self.history.done()));
            if let Some(line) = self.line_for_shown_scene() {
                self.journal.push(line);
            }
            let (scene, stage) = (self.scene.clone(), self.stage.clone());
            Box::new(Transaction {
                scene,
                stage,
                journal,
                subjects: FxHashSet::default(),
                first_subject: None,
                previewed: Vec::new(),
            })
        });
        self.transaction.insert(open)
    }

    /// New nodes go into the scene that shows, so a script has to show the same.
    fn line_for_shown_scene(&self) -> Option<Arc<Line>> {
        let line = (self.scene.scenes.len() > 1)
            .then(|| Line::of(&Edit::UseScene(self.scene.shown), &self.scene, &self.names))?;
        let latest = self.journal.iter().filter(|earlier| earlier.verb == line.verb).last();
        let is_known = latest.map_or(self.scene.shown == self.start.scene.shown, |latest| latest.values == line.values);
        // Setting the default scene shows it too.
        (!is_known || self.scene.properties != self.start.scene.properties).then(|| Arc::new(line))
    }

    /// Notes an edit that is about to be made.
    fn record(&mut self, edit: &Edit) {
        self.names.follow(&self.scene);
        let line = Arc::new(Line::of(edit, &self.scene, &self.names));
        self.note_subjects(edit.subjects(&self.scene));
        self.journal.push(line);
    }

    fn note_subjects(&mut self, subjects: Vec<(Owner, usize)>) {
        let Some(open) = &mut self.transaction else { return };
        if let (None, Some(&(owner, index))) = (&open.first_subject, subjects.first()) {
            open.first_subject = Some(self.scene.item_label(owner, index));
        }
        open.subjects.extend(subjects);
    }

    /// Adds an edit to the open transaction. If it is refused, that has to be cancelled.
    fn push(&mut self, edit: &Edit) -> Result<Outcome, EditError> {
        self.record(edit);
        let outcome = self.scene.apply(edit)?;
        if self.transaction.as_ref().is_some_and(|open| open.subjects.is_empty()) {
            self.note_subjects(outcome.nodes.iter().map(|node| (Owner::Node, node.index())).collect());
        }
        Ok(outcome)
    }

    /// Adds an edit to the transaction, which it opens if need be. If it is refused, the edits before it stand.
    pub(crate) fn try_push(&mut self, edit: &Edit) -> Result<Outcome, EditError> {
        self.begin();
        let (scene, lines) = (self.scene.clone(), self.journal.len());
        self.push(edit).inspect_err(|_| {
            self.scene = scene;
            self.journal.truncate(lines);
        })
    }

    /// Adds the moves that lower these nodes onto what is below them, at rest.
    pub(super) fn drop_nodes(&mut self, nodes: &[NodeId]) -> Result<Outcome, EditError> {
        // Within a transaction, the document's own stage is behind.
        let (stage, mut outcome) = (self.stage().with_scene(self.scene.clone()), Outcome::default());
        for (node, offset) in crate::pick::drops(&stage, nodes, self.scene.home.up.unwrap_or(glam::DVec3::Y)) {
            outcome.extend(self.try_push(&Edit::Translate(node, offset))?);
        }
        Ok(outcome)
    }

    /// Ends the open transaction as a step, unless it changed nothing. Returns whether it did.
    pub(crate) fn commit(&mut self, title: Title) -> bool {
        let previewed = self.transaction.as_mut().map(|open| std::mem::take(&mut open.previewed)).unwrap_or_default();
        if let Some((last, earlier)) = previewed.split_last() {
            // Each line needs the scene before its edit. The result of the last is here already.
            let before = self.scene_before().clone();
            let shown = std::mem::replace(&mut self.scene, before);
            if earlier.iter().any(|edit| self.push(edit).is_err()) {
                self.cancel();
                return false;
            }
            self.record(last);
            self.scene = shown;
        }
        let Some(open) = self.transaction.take_if(|open| !open.scene.same_content(&self.scene)) else {
            let shown = self.scene.shown;
            self.cancel();
            if shown != self.scene.shown {
                _ = self.show_scene(shown);
            }
            return false;
        };
        let label = match (title, &open.first_subject, open.subjects.len()) {
            (Title::Exact(label), ..) | (Title::Action(label), None, _) => label.to_owned(),
            (Title::Action(action), Some(first), 1) => format!("{action} {first}"),
            (Title::Action(action), Some(first), count) => format!("{action} {first} and {} more", count - 1),
        };
        self.history.push(label, self.journal.len(), Patch::between(&self.scene, &open.scene));
        self.names.follow_if_quick(&self.scene);
        if previewed.is_empty() {
            self.update_stage();
        }
        true
    }

    /// Takes back the open transaction.
    pub(crate) fn cancel(&mut self) {
        if let Some(open) = self.transaction.take() {
            self.scene = open.scene;
            self.stage = open.stage;
            self.journal = open.journal;
            self.update_pose();
        }
    }
}
