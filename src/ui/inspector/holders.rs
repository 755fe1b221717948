//! The things that the inspector's fields stand for, and which of their values differ.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::editor::{Action, Control, Editor, Operation};
use crate::pick::Selection;
use crate::scene::{Edit, Owner, Pointer};
use crate::ui::Panels;

/// The selected nodes, or their materials, cameras or lights; or the file, or one material or image.
pub(super) struct Holders {
    pub owner: Owner,
    /// The one whose values show.
    pub first: usize,
    /// It has nothing to do with the selection.
    pub is_alone: bool,
}

impl Holders {
    pub fn all<'a>(&self, editor: &'a Editor) -> impl Iterator<Item = usize> + use<'a> {
        let count = if self.is_alone { 0 } else { usize::MAX };
        editor.workspace().holders(self.owner).take(count).chain(self.lone())
    }

    /// Those of the first so many selected nodes. One may come several times.
    pub fn some<'a>(&self, editor: &'a Editor, nodes: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (owner, nodes) =
            (self.owner, editor.selection.owners_from_active().take(if self.is_alone { 0 } else { nodes }));
        nodes.filter_map(move |node| editor.workspace().holder_of(node, owner)).chain(self.lone())
    }

    fn lone(&self) -> Option<usize> {
        self.is_alone.then_some(self.first)
    }
}

/// Nodes for one field, in one frame.
const MOST_COMPARED: usize = 1000;

#[derive(Clone, Copy)]
enum Agreement {
    /// Among so many of the selected nodes.
    SoFar(usize),
    Same,
    Differs,
}

/// Going through a large selection takes too long for a frame. So it is spread over several, and what is found is kept
/// until something changes.
#[derive(Default)]
pub(super) struct Comparison {
    made_for: Option<(Arc<Selection>, u64)>,
    agreements: FxHashMap<(Owner, String), Agreement>,
    /// A field needs another frame.
    pub is_unfinished: bool,
}

impl Comparison {
    pub fn follow(&mut self, editor: &Editor) {
        let edition = editor.stage().edition;
        let holds = |(selection, then): &(Arc<Selection>, u64)| {
            Arc::ptr_eq(selection, &editor.selection) && (*then == edition || editor.drag.is_some())
        };
        if !self.made_for.as_ref().is_some_and(holds) {
            *self = Self { made_for: Some((editor.selection.clone(), edition)), ..Self::default() };
        }
        self.is_unfinished = false;
    }
}

impl Panels<'_> {
    /// The active node has one of this kind.
    pub(super) fn holders(&self, owner: Owner) -> Holders {
        Holders {
            owner,
            first: self.editor.workspace().holders(owner).next().unwrap_or(0),
            is_alone: owner == Owner::Root,
        }
    }

    /// Whether `value_of` gives them different values, which is taken to be so until all are compared.
    /// `name` tells this question from the others.
    pub(super) fn differs<T: PartialEq>(
        &mut self,
        holders: &Holders,
        name: &str,
        value_of: impl Fn(usize) -> T,
    ) -> bool {
        let (workspace, comparison) = (self.editor.workspace(), &mut self.memory.inspector.comparison);
        let nodes = || workspace.selection.owners_from_active();
        if holders.is_alone || nodes().nth(1).is_none() {
            return false;
        }
        let agreement = comparison.agreements.entry((holders.owner, name.to_owned())).or_insert(Agreement::SoFar(0));
        if let Agreement::SoFar(count) = *agreement {
            let first = value_of(holders.first);
            let mut others =
                nodes().skip(count).take(MOST_COMPARED).filter_map(|node| workspace.holder_of(node, holders.owner));
            *agreement = if others.any(|index| index != holders.first && value_of(index) != first) {
                Agreement::Differs
            } else if nodes().nth(count + MOST_COMPARED).is_some() {
                comparison.is_unfinished = true;
                Agreement::SoFar(count + MOST_COMPARED)
            } else {
                Agreement::Same
            };
        }
        !matches!(agreement, Agreement::Same)
    }

    /// Makes edits in each holder. A drag goes on as one step with the earlier changes from the field `name`.
    pub(super) fn change<E: IntoIterator<Item = Edit>>(
        &mut self,
        holders: &Holders,
        action: &str,
        name: &str,
        edits: impl Fn(usize, Pointer) -> E,
    ) {
        let all = holders.all(self.editor).flat_map(|index| edits(index, Pointer::to(holders.owner, index)));
        self.act(Action::Preview(
            Control::Field(format!("{} {name}", holders.owner.word())),
            Operation::new(action, all),
        ));
    }
}
