//! What is worth telling a user, as a value. Only people read its message.

use super::{Edit, NodeId, Pointer};

/// Something that a file, an edit or a save gave reason to mention.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing it is.
    pub kind: FindingKind,
    /// Where it is.
    pub place: Place,
    /// For people. The wording may change.
    pub message: String,
    /// An edit that would settle it.
    pub fix: Option<Box<Edit>>,
}

/// What a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// A file holds something that is damaged, unknown or unusual.
    OddFile,
    /// The format of a save can't hold something.
    Loss,
    /// An edit or a save changed more than it was aimed at.
    SideEffect,
    /// An edit was made, but something else decides what is seen.
    Overridden,
    /// A script's edit could not be made.
    Refused,
    /// A repair left something as it was.
    Unrepaired,
}

/// Where a [`Finding`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// In the file as a whole.
    #[default]
    File,
    /// At a node.
    Node(NodeId),
    /// At another part of the scene.
    Pointer(Pointer),
    /// On this line of a script, counted from 1.
    Line(usize),
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, place: Place, message: impl Into<String>) -> Self {
        Self { kind, place, message: message.into(), fix: None }
    }

    pub(crate) fn side_effect(node: NodeId, message: String) -> Self {
        Self::new(FindingKind::SideEffect, Place::Node(node), message)
    }

    pub(crate) fn overridden(node: NodeId, message: String) -> Self {
        Self::new(FindingKind::Overridden, Place::Node(node), message)
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.message.fmt(out)
    }
}

#[cfg(test)]
impl PartialEq<&str> for Finding {
    fn eq(&self, message: &&str) -> bool {
        self.message == *message
    }
}
