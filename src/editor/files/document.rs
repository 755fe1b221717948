//! The document in the window: its file, and what was last saved of it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::document::{Document, Story};
use crate::formats::Feature;
use crate::scene::{AnimationId, Finding, NodeId, Scene};

#[derive(Clone)]
pub(crate) struct OpenDocument {
    pub(crate) content: Document,
    pub path: Option<PathBuf>,
    /// What was odd about its file, and about those that were imported.
    pub warnings: Vec<Finding>,
    pub is_demo: bool,
    /// The timeline stays shut until something plays, so that the first start is calm.
    pub defers_timeline: bool,
    /// Tells this document from all others. Node numbers mean nothing across documents.
    pub identity: u64,
    /// What the file holds, or `None` if no file holds this work.
    pub(crate) saved: Option<Scene>,
    /// The step that was the latest at the last save, if one was.
    pub(crate) saved_step: Option<u64>,
    /// What the last save numbered the nodes as.
    pub(crate) numbers: Option<Arc<Vec<Option<NodeId>>>>,
    /// Likewise the animations, unless its format has none.
    pub(crate) animation_numbers: Vec<Option<AnimationId>>,
    /// What the last save left out, with the user's leave.
    pub(crate) agreed_losses: Vec<Feature>,
    /// The edits from before a reload that some of them didn't survive.
    pub former_story: Option<Story>,
}

impl std::ops::Deref for OpenDocument {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.content
    }
}

impl OpenDocument {
    pub fn new(content: Document, path: Option<PathBuf>) -> Self {
        Self {
            saved: Some(content.scene_as_opened().clone()),
            identity: content.stage().revision,
            content,
            path,
            warnings: Vec::new(),
            is_demo: false,
            defers_timeline: false,
            saved_step: None,
            numbers: None,
            animation_numbers: Vec::new(),
            agreed_losses: Vec::new(),
            former_story: None,
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| !saved.same_content(self.scene()))
    }

    /// How many of the steps that are done the last save holds. Zero if it holds others too.
    pub fn saved_steps(&self) -> usize {
        let history = self.history();
        (0..history.done())
            .position(|index| Some(history.step(index).id) == self.saved_step)
            .map_or(0, |index| index + 1)
    }

    /// After a texture was repainted.
    pub fn redraw(&mut self) {
        self.content.renew_stage();
    }

    pub fn name(&self) -> String {
        let unnamed = if self.is_demo { "Demo scene" } else { "Untitled" };
        self.path
            .as_ref()
            .and_then(|path| path.file_name())
            .map_or(unnamed.into(), |name| name.to_string_lossy().into_owned())
    }

    /// The number that people and scripts see: the node's number in the file as last saved.
    /// Nodes that are not in it are numbered on after those that are.
    pub fn number(&self, node: NodeId) -> NodeId {
        let Some(numbers) = &self.numbers else { return node };
        let beyond = || {
            NodeId::at(
                numbers.len()
                    + node.index().checked_sub(numbers.len()).unwrap_or(self.scene().nodes.len() + node.index()),
            )
        };
        numbers.get(node.index()).copied().flatten().unwrap_or_else(beyond)
    }

    /// As [`Self::number`].
    pub fn animation_number(&self, animation: AnimationId) -> AnimationId {
        let beyond = || AnimationId::at(self.scene().animations.len() + animation.index());
        self.animation_numbers.get(animation.index()).map_or(animation, |number| number.unwrap_or_else(beyond))
    }

    /// The node's name, or else its number as people see it.
    pub fn label(&self, node: NodeId) -> String {
        self.number(node).label(self.scene().name(node))
    }
}
