//! Which of the document's items a save keeps: those that stand on their own, and all that they link to.

use serde_json::Value;

use super::base_nodes;
use super::document::Gltf;
use super::references::{Kind, PerKind, root_links};
use super::unknown::Unknown;
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{Fate, Scene};

#[derive(Default)]
pub(super) struct Roots {
    /// For each node, whether it is still there.
    pub alive: Vec<bool>,
    /// The deleted animations.
    pub gone: Vec<usize>,
    /// For each of the opened file's items, whether it stays though nothing refers to it.
    pub spared: PerKind<Vec<bool>>,
    /// New ones that stay likewise.
    pub made: Vec<(Kind, usize)>,
    /// The opened file's items that were deleted on request.
    pub deleted: Vec<(Kind, usize)>,
}

impl Roots {
    /// `json` is the opened file's.
    pub fn of(scene: &Scene, json: &mut Value) -> Self {
        let mut roots = Self { spared: orphans(json), ..Self::default() };
        // Programs switch variants by name, whether or not a mesh still changes with them.
        roots.spared[Kind::Variant as usize].fill(true);
        // Giving a node another material deletes nothing: the old one is still listed, and can be given back.
        let models = base_nodes(scene).filter_map(|(old, new)| old.model.as_ref().zip(new?.model.as_ref()));
        for material in models.filter(|(old, new)| !old.is_dressed_as(new)).flat_map(|(old, _)| old.all_materials()) {
            roots.spared[Kind::Material as usize][material.index()] = true;
        }
        for (&(owner, index), &fate) in scene.fates.iter().filter(|(_, fate)| **fate != Fate::Made) {
            let kind = Kind::of_owner(owner);
            let Some(spared) = roots.spared[kind as usize].get_mut(index) else { continue };
            *spared = false;
            roots.deleted.extend((fate == Fate::Deleted).then_some((kind, index)));
        }
        for kind in [Kind::Accessor, Kind::View, Kind::Buffer].into_iter().filter(|_| scene.packing.drops_unused) {
            roots.spared[kind as usize].fill(false);
        }
        roots
    }

    pub fn kept(&self, document: &mut Gltf, unknown: &Unknown) -> PerKind<Vec<bool>> {
        let is_alive = |node: &Value| as_index(node).is_none_or(|node| self.alive.get(node) == Some(&true));
        let mut waiting = root_links(&mut document.json);
        waiting.extend(&self.made);
        for kind in Kind::ALL {
            for (index, item) in kind.of_mut(&mut document.json).iter_mut().enumerate() {
                let in_base = self.spared[kind as usize].get(index);
                if kind == Kind::Skin && !is_alive(&item["skeleton"]) {
                    item.remove_at(&["skeleton"]);
                }
                let is_root = match kind {
                    Kind::Scene => true,
                    Kind::Node => self.alive[index],
                    Kind::Animation => !self.gone.contains(&index),
                    Kind::Skin if !item.list("joints").iter().all(is_alive) => false,
                    Kind::Variant => in_base == Some(&true),
                    // Without its views it would be empty, which glTF doesn't allow.
                    Kind::Buffer => in_base.is_some_and(|&spared| spared || !unknown.buffers.is_empty()),
                    // To keep it for any number would keep a second copy of nearly all data.
                    _ if document.superseded.contains(&(kind, index)) => unknown.data.contains(&index),
                    _ => in_base.is_some_and(|&spared| spared || unknown.numbers.contains(&index)),
                };
                waiting.extend(is_root.then_some((kind, index)));
            }
        }
        let mut kept = Kind::ALL.map(|kind| vec![false; document.count(kind)]);
        while let Some((kind, index)) = waiting.pop() {
            if kept[kind as usize].get_mut(index).is_some_and(|kept| !std::mem::replace(kept, true)) {
                kind.each_link(document.item(kind, index), |kind, index| waiting.push((kind, index)));
            }
        }
        kept
    }
}

/// The items that nothing in the file refers to. No edit can have made them unused, so they stay.
fn orphans(json: &mut Value) -> PerKind<Vec<bool>> {
    let mut orphans = Kind::ALL.map(|kind| vec![true; kind.of(json).len()]);
    for kind in Kind::ALL {
        for item in kind.of_mut(json) {
            kind.each_link(item, |kind, index| {
                if let Some(orphan) = orphans[kind as usize].get_mut(index) {
                    *orphan = false;
                }
            });
        }
    }
    orphans
}
