//! Nodes that were copied, with the story of where they came from, so that a script can copy them again.

use std::sync::Arc;

use serde_json::Value;

use crate::scene::edit::Journal;
use crate::scene::{NodeId, OpenedFile, Scene};

/// Nodes to paste, as they were when [`Document::copy`](crate::Document::copy) took them.
#[derive(Clone)]
pub struct Clip {
    pub(crate) scene: Scene,
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) record: Arc<ClipRecord>,
}

/// An image file that has been read and found whole, for an [`Edit::SetTexture`](crate::Edit::SetTexture).
#[derive(Clone, Debug, PartialEq)]
pub struct ImageFile(pub(crate) Clip);

impl ImageFile {
    /// Keeps its pixels, so that the first picture needn't wait for them.
    pub(crate) fn decoded(self) -> Self {
        for image in self.0.scene.images.iter().filter_map(|image| image.content.as_ref()) {
            image.pixels();
        }
        self
    }
}

/// What a document began as.
#[derive(Default)]
pub(crate) struct Start {
    /// `None` for an empty scene.
    pub file: Option<OpenedFile>,
    pub scene: Scene,
}

impl Start {
    /// Its file is no model, and its scene has nothing but that image.
    pub fn is_image(&self) -> bool {
        self.file.is_some() && self.scene.home.format.is_none()
    }

    pub fn path(&self) -> Option<&std::path::Path> {
        Some(&self.file.as_ref()?.on_disk.as_ref()?.0)
    }
}

pub(crate) struct ClipRecord {
    pub start: Arc<Start>,
    /// The edits that its document had had.
    pub journal: Journal,
    /// As a script names them. `None` is the whole file: an import.
    pub nodes: Option<Value>,
}

impl Clip {
    pub(crate) fn new(scene: Scene, nodes: Vec<NodeId>, record: ClipRecord) -> Self {
        Self { scene, nodes, record: Arc::new(record) }
    }

    /// Those of its topmost nodes.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|&node| self.scene.name(node))
    }

    /// All that a file shows.
    pub(crate) fn of_file(start: Arc<Start>) -> Self {
        let (scene, nodes) = (start.scene.clone(), start.scene.roots().to_vec());
        Self::new(scene, nodes, ClipRecord { start, journal: Journal::default(), nodes: None })
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.record, &other.record)
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Clip").field(&self.nodes).finish()
    }
}
