//! Messages that show over the viewport, and what they offer to do.

use super::{Action, Command, Editor, Operation};
use crate::scene::{Edit, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Info,
    /// As harmless, but it stays until it has been read.
    Result,
    Warning,
    Error,
}

/// A message that shows in the window without blocking it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub level: Level,
    pub text: String,
    /// Each button's label, and what it does.
    pub offers: Vec<(&'static str, Offer)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Offer {
    Run(Command),
    /// Edits that make one step.
    Fix(Vec<Edit>),
}

impl Offer {
    /// The nodes whose keys it offsets, if that is its fix.
    pub(super) fn offset_nodes(&self) -> Option<&[NodeId]> {
        match self {
            Self::Fix(edits) if let Some(Edit::OffsetKeys(nodes, _)) = edits.first() => Some(nodes),
            _ => None,
        }
    }

    /// Takes in an earlier offer for the same nodes, so that their keys follow a whole run of moves.
    pub(super) fn after(self, earlier: Option<&Self>) -> Self {
        let continues =
            |earlier: &&Self| self.offset_nodes().is_some() && self.offset_nodes() == earlier.offset_nodes();
        match (earlier.filter(continues), &self) {
            (Some(Self::Fix(earlier)), Self::Fix(edits)) => Self::Fix([&earlier[..], edits].concat()),
            _ => self,
        }
    }

    pub(super) fn fix_label(&self) -> &'static str {
        if self.offset_nodes().is_some() { "Offset the keys" } else { "Fix" }
    }

    pub fn action(&self) -> Action {
        match self {
            Self::Run(command) => Action::Run(*command),
            Self::Fix(edits) => {
                let action = if self.offset_nodes().is_some() { "Offset the keys of" } else { "Fix" };
                Action::Edit(Operation::new(action, edits.clone()))
            }
        }
    }
}

impl Editor {
    pub fn notify(&mut self, level: Level, text: impl ToString) {
        self.post(Notice { level, text: text.to_string(), offers: Vec::new() });
    }

    pub fn post(&mut self, notice: Notice) {
        const MOST_NOTICES: usize = 4;
        self.notices.retain(|shown| *shown != notice && shown.level != Level::Info);
        self.notices.push(notice);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }
}
