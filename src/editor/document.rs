//! The open scene and its history. An edit is a transaction: previewed any number of times, then committed or cancelled.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Editor, Level, Selection};
use crate::scene::{EditError, NodeId, Scene};
use crate::world::Stage;

const MOST_STEPS: usize = 5000;

#[derive(Clone)]
pub(super) struct Snapshot {
    scene: Scene,
    selection: Arc<Selection>,
}

pub(crate) struct Step {
    pub label: String,
    before: Snapshot,
    after: Snapshot,
}

struct Transaction {
    label: String,
    before: Snapshot,
    warnings: Vec<String>,
}

pub(crate) struct OpenDocument {
    pub stage: Arc<Stage>,
    pub path: Option<PathBuf>,
    pub warnings: Vec<String>,
    pub is_demo: bool,
    /// Tells this document from all others. Node numbers mean nothing across documents.
    pub identity: u64,
    pub steps: Vec<Step>,
    /// How many of `steps` are done. The others can be redone.
    pub done: usize,
    /// What the file holds, or `None` if no file holds this work.
    pub(super) saved: Option<Scene>,
    /// What the last save numbered the nodes as.
    pub(super) numbers: Option<Arc<Vec<Option<NodeId>>>>,
    /// What the last save left out, with the user's leave.
    pub(super) agreed_losses: Vec<String>,
    transaction: Option<Transaction>,
}

impl OpenDocument {
    pub fn new(stage: Arc<Stage>, path: Option<PathBuf>) -> Self {
        Self {
            saved: Some(stage.scene.clone()),
            identity: stage.revision,
            stage,
            path,
            warnings: Vec::new(),
            is_demo: false,
            steps: Vec::new(),
            done: 0,
            numbers: None,
            agreed_losses: Vec::new(),
            transaction: None,
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| !saved.same_content(&self.stage.scene))
    }

    pub fn name(&self) -> String {
        let unnamed = if self.is_demo { "Demo scene" } else { "Untitled" };
        self.path
            .as_ref()
            .and_then(|path| path.file_name())
            .map_or(unnamed.into(), |name| name.to_string_lossy().into_owned())
    }

    pub fn is_previewing(&self) -> bool {
        self.transaction.is_some()
    }

    /// The number that people and scripts see: the node's number in the file as last saved.
    /// Nodes that are not in it are numbered on after those that are.
    pub fn number(&self, node: NodeId) -> NodeId {
        let Some(numbers) = &self.numbers else { return node };
        let beyond = || {
            NodeId::at(
                numbers.len()
                    + node.index().checked_sub(numbers.len()).unwrap_or(self.stage.scene.nodes.len() + node.index()),
            )
        };
        numbers.get(node.index()).copied().flatten().unwrap_or_else(beyond)
    }

    /// The node's name, or else its number as people see it.
    pub fn label(&self, node: NodeId) -> String {
        self.number(node).label(self.stage.scene.name(node))
    }

    pub(super) fn show(&mut self, scene: Scene) {
        self.stage = Arc::new(self.stage.with_scene(scene));
    }
}

/// What an edit works on: a copy of the scene and the selection as they were when its transaction began.
pub(super) struct Draft {
    pub scene: Scene,
    pub selection: Arc<Selection>,
    pub warnings: Vec<String>,
}

impl Draft {
    pub fn select(&mut self, nodes: Vec<NodeId>) {
        self.selection = Arc::new(Selection::of_nodes(nodes));
    }

    pub fn paste(&mut self, from: &Scene, nodes: &[NodeId]) -> Result<(), EditError> {
        let (roots, warnings) = self.scene.paste(from, nodes)?;
        self.warnings = warnings;
        self.select(roots);
        Ok(())
    }

    /// What can't be picked shouldn't be left under the gizmo either.
    pub fn deselect_locked(&mut self) {
        if self.selection.owners().into_iter().any(|node| self.scene.is_locked(node)) {
            self.select(self.selection.nodes().iter().copied().filter(|&node| !self.scene.is_locked(node)).collect());
        }
    }
}

impl Editor {
    fn snapshot(&self) -> Snapshot {
        Snapshot { scene: self.scene().clone(), selection: self.selection.clone() }
    }

    fn restore(&mut self, snapshot: Snapshot) {
        self.document.show(snapshot.scene);
        (self.selection, self.picked) = (snapshot.selection, None);
    }

    /// Shows an edit in place of the last preview with this label. If it is refused, nothing changes.
    pub(super) fn preview(&mut self, label: &str, edit: impl FnOnce(&mut Draft) -> Result<(), EditError>) {
        if self.document.transaction.as_ref().is_some_and(|open| open.label != label) {
            self.commit();
        }
        let before = self.document.transaction.as_ref().map_or_else(|| self.snapshot(), |open| open.before.clone());
        let mut draft =
            Draft { scene: before.scene.clone(), selection: before.selection.clone(), warnings: Vec::new() };
        if let Err(error) = edit(&mut draft) {
            return self.notify(Level::Error, format!("{label}: {error}"));
        }
        let selection = draft.selection.still_valid(&before.scene, &draft.scene).map_or(draft.selection, Arc::new);
        self.restore(Snapshot { scene: draft.scene, selection });
        self.document.transaction = Some(Transaction { label: label.to_owned(), before, warnings: draft.warnings });
    }

    /// One whole step.
    pub(super) fn edit(&mut self, label: &str, edit: impl FnOnce(&mut Draft) -> Result<(), EditError>) {
        self.commit();
        self.preview(label, edit);
        self.commit();
    }

    pub(super) fn commit(&mut self) {
        let Some(Transaction { label, before, warnings }) = self.document.transaction.take() else { return };
        if before.scene.same_content(self.scene()) {
            return;
        }
        let (after, document) = (self.snapshot(), &mut self.document);
        document.steps.truncate(document.done);
        document.steps.push(Step { label, before, after });
        document.steps.drain(..document.steps.len().saturating_sub(MOST_STEPS));
        document.done = document.steps.len();
        warnings.into_iter().for_each(|warning| self.notify(Level::Warning, warning));
    }

    pub(super) fn cancel(&mut self) {
        if let Some(open) = self.document.transaction.take() {
            self.restore(open.before);
        }
    }

    pub(super) fn jump_in_history(&mut self, done: usize) {
        self.cancel_drag();
        self.commit();
        let document = &self.document;
        let target = match done.cmp(&document.done) {
            std::cmp::Ordering::Less => document.steps.get(done).map(|step| &step.before),
            std::cmp::Ordering::Greater => document.steps.get(done - 1).map(|step| &step.after),
            std::cmp::Ordering::Equal => None,
        };
        if let Some(snapshot) = target.cloned() {
            self.document.done = done;
            self.restore(snapshot);
        }
    }

    /// Which of a file's scenes shows is a matter of the view: it is neither saved nor a step.
    pub(super) fn show_root_set(&mut self, shown: usize) {
        if shown < self.scene().root_sets.len() {
            self.commit();
            self.restore(Snapshot { scene: Scene { shown, ..self.scene().clone() }, selection: Arc::default() });
            self.rig.glide_to(self.rig.view.framing(&self.stage().bounds));
        }
    }
}
