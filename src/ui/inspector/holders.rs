//! The things that the inspector's fields stand for, and which of their values differ.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::editor::{Action, Control, Editor, Operation};
use crate::pick::Selection;
use crate::scene::{Edit, Owner, Pointer};
use crate::ui::Panels;

/// The selected nodes, or their materials, cameras or lights.
#[derive(Clone)]
pub(super) struct Holders {
    pub owner: Owner,
    /// Never empty. The first is the one whose values show.
    pub indices: Arc<[usize]>,
}

impl Holders {
    pub fn first(&self) -> usize {
        self.indices[0]
    }
}

/// Going through a large selection takes too long for every frame, so what is found is kept until something changes.
#[derive(Default)]
pub(super) struct Comparison {
    made_for: Option<(Arc<Selection>, u64)>,
    holders: FxHashMap<Owner, Arc<[usize]>>,
    differs: FxHashMap<(Owner, String), bool>,
}

impl Comparison {
    pub fn follow(&mut self, editor: &Editor) {
        let revision = editor.stage().revision;
        let holds = |(selection, then): &(Arc<Selection>, u64)| {
            Arc::ptr_eq(selection, &editor.selection) && (*then == revision || editor.drag.is_some())
        };
        if !self.made_for.as_ref().is_some_and(holds) {
            *self = Self { made_for: Some((editor.selection.clone(), revision)), ..Self::default() };
        }
    }
}

impl Panels<'_> {
    /// The active node has one of this kind.
    pub(super) fn holders(&mut self, owner: Owner) -> Holders {
        let find =
            || Some(self.editor.workspace().holders(owner)).filter(|all| !all.is_empty()).unwrap_or(vec![0]).into();
        Holders { owner, indices: self.memory.inspector.comparison.holders.entry(owner).or_insert_with(find).clone() }
    }

    /// Whether `value_of` gives them different values. `name` tells this question from the others.
    pub(super) fn differs<T: PartialEq>(
        &mut self,
        holders: &Holders,
        name: &str,
        value_of: impl Fn(usize) -> T,
    ) -> bool {
        let compare = || {
            let first = value_of(holders.first());
            holders.indices[1..].iter().any(|&index| value_of(index) != first)
        };
        holders.indices.len() > 1
            && *self.memory.inspector.comparison.differs.entry((holders.owner, name.to_owned())).or_insert_with(compare)
    }

    /// Makes edits in each holder. A drag goes on as one step with the earlier changes from the field `name`.
    pub(super) fn change<E: IntoIterator<Item = Edit>>(
        &mut self,
        holders: &Holders,
        action: &str,
        name: &str,
        edits: impl Fn(usize, Pointer) -> E,
    ) {
        let all = holders.indices.iter().flat_map(|&index| edits(index, Pointer::to(holders.owner, index)));
        self.act(Action::Preview(
            Control::Field(format!("{} {name}", holders.owner.word())),
            Operation::new(action, all),
        ));
    }
}
