//! What has changed between two scenes. Order, numbering, container and spelling are no changes.

mod animations;
mod baked;
mod distance;
mod file;
mod matching;
mod materials;
mod nodes;
mod shape;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

pub(super) use nodes::is_same_place;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::Value;
use shape::ShapeChange;

use super::Cancel;
use super::memo::Memo;
use crate::scene::{ItemKey, NodeId, Owner, Pointer, Scene, SceneData};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    pub change: ChangeKind,
    /// Numbered as in the new scene, or for a removal as in the old one.
    pub pointer: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    /// Of a shape: the largest distance in the world from a vertex of either version to the other's surface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deviation: Option<f64>,
    /// What differs in something too long to print.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<&'static str>,
    /// What it is about: in the old scene if that is gone, and else in the new one.
    #[serde(skip)]
    pub subject: ItemKey,
    #[serde(skip)]
    pub is_gone: bool,
}

impl Change {
    /// Whether it is about all of its subject, and not one of its values.
    pub fn is_whole(&self) -> bool {
        self.pointer == Pointer::to(self.subject.0, self.subject.1).0
    }
}

/// How two scenes are related.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kinship {
    /// Versions of one document, in which each thing has the same id.
    Versions,
    Files,
}

/// A node whose surface has moved.
pub(crate) struct Reshaped {
    pub node: NodeId,
    /// The id of the mesh that it had.
    pub mesh: u64,
    shape: Arc<ShapeChange>,
    scale: f64,
}

impl Reshaped {
    /// The same for nodes whose distances are the same.
    pub fn identity(&self) -> (usize, u32) {
        (Arc::as_ptr(&self.shape).addr(), (self.scale as f32).to_bits())
    }

    /// Of a vertex of the old mesh.
    pub fn has_left(&self, vertex: u32) -> bool {
        self.shape.is_left_behind.get(vertex as usize) == Some(&true)
    }

    /// From the old surface, in the world.
    pub fn distance(&self, vertex: usize) -> f64 {
        f64::from(self.shape.distances[vertex]) * self.scale
    }
}

#[derive(Default)]
pub(crate) struct Diff {
    pub changes: Vec<Change>,
    /// Each node that is in both, the old one first.
    pub node_pairs: Vec<[NodeId; 2]>,
    pub reshaped: Vec<Reshaped>,
    /// Places were compared as part of the shapes.
    pub is_baked: bool,
    shapes: Memo<nodes::ShapeKey, ShapeChange>,
}

impl Diff {
    /// Meshes that this one has compared are not compared again.
    pub fn next(&self, [old, new]: [&Scene; 2], kinship: Kinship, cancel: &Cancel) -> Self {
        let is_baked = kinship == Kinship::Files && (old.home.is_baked || new.home.is_baked);
        let [old, new] = [[old, new], [new, old]]
            .map(|[own, other]| if is_baked { baked::as_placed(own, other) } else { SceneData::clone(own) });
        let mut comparison = Comparison {
            scenes: [&old, &new],
            kept: [&old, &new].map(SceneData::kept_by_saves),
            kinship,
            is_baked,
            new_of: FxHashMap::default(),
            compared: FxHashSet::default(),
            implied: Default::default(),
            changes: Vec::new(),
        };
        let node_pairs = matching::nodes(&comparison);
        comparison.new_of.extend(node_pairs.iter().map(|&[old, new]| ((Owner::Node, old.index()), new.index())));
        let (shapes, reshapings) = comparison.shapes(&node_pairs, &self.shapes, cancel);
        comparison.match_materials(&node_pairs, &reshapings);
        comparison.nodes(&node_pairs, &reshapings);
        comparison.materials();
        comparison.animations();
        comparison.file();
        let reshaped = node_pairs.iter().zip(reshapings).filter_map(|(&[_, node], reshaping)| {
            let (shape, scale) =
                reshaping.filter(|(shape, _)| shape.deviation.is_some() && !shape.distances.is_empty())?;
            Some(Reshaped { node, mesh: new.node(node)?.mesh()?.id, shape, scale })
        });
        Self { reshaped: reshaped.collect(), changes: comparison.changes, node_pairs, is_baked, shapes }
    }
}

const OLD: usize = 0;
const NEW: usize = 1;

/// One item in both scenes: its kind, and its old and new index.
type Pair = (Owner, [usize; 2]);

struct Comparison<'a> {
    /// By [`OLD`] and [`NEW`], as all pairs here are.
    scenes: [&'a SceneData; 2],
    kept: [FxHashSet<ItemKey>; 2],
    kinship: Kinship,
    /// One has no transforms, so both are compared as they stand in the world.
    is_baked: bool,
    /// The new index of each old item that has one.
    new_of: FxHashMap<ItemKey, usize>,
    /// Items that many nodes share get their rows once.
    compared: FxHashSet<Pair>,
    /// The items that only spell out what the other file leaves unsaid.
    implied: [FxHashSet<ItemKey>; 2],
    changes: Vec<Change>,
}

impl Comparison<'_> {
    /// The indices of those that a save would write.
    fn items(&self, side: usize, owner: Owner) -> Vec<usize> {
        let is_always_kept = matches!(owner, Owner::Node | Owner::Scene | Owner::Animation | Owner::Variant);
        self.scenes[side]
            .live(owner)
            .filter(|&index| is_always_kept || self.kept[side].contains(&(owner, index)))
            .collect()
    }

    fn name(&self, side: usize, (owner, index): ItemKey) -> &str {
        match owner {
            Owner::Node => self.scenes[side].name(NodeId::at(index)),
            _ => self.scenes[side].properties(owner, index).map_or("", |all| all.name()),
        }
    }

    fn push(&mut self, change: ChangeKind, pointer: Pointer, subject: ItemKey, is_gone: bool) -> &mut Change {
        let name = self.name(if is_gone { OLD } else { NEW }, subject).to_owned();
        let (old, new, deviation, parts) = Default::default();
        self.changes.push_mut(Change { change, pointer: pointer.0, name, old, new, deviation, parts, subject, is_gone })
    }

    /// For an item that only one side has.
    fn push_item(&mut self, side: usize, item @ (owner, index): ItemKey) {
        self.push([ChangeKind::Removed, ChangeKind::Added][side], Pointer::to(owner, index), item, side == OLD);
    }

    /// `path` is spelled as in a pointer. A value that one side lacks is added or removed.
    fn push_value(&mut self, (owner, indices): Pair, path: &str, [old, new]: [Option<Value>; 2]) -> &mut Change {
        let (change, side) = match (&old, &new) {
            (None, Some(_)) => (ChangeKind::Added, NEW),
            (Some(_), None) => (ChangeKind::Removed, OLD),
            _ => (ChangeKind::Changed, NEW),
        };
        let row = self.push(change, Pointer::to(owner, indices[side]).path(path), (owner, indices[NEW]), false);
        row.old = old;
        row.new = new;
        row
    }

    /// Those that are in both, by `new_of`, and on each side those that aren't.
    fn sorted_out(&self, owner: Owner) -> (Vec<[usize; 2]>, [Vec<usize>; 2]) {
        let (mut pairs, mut only_old) = (Vec::new(), Vec::new());
        for old in self.items(OLD, owner) {
            match self.new_of.get(&(owner, old)) {
                Some(&new) => pairs.push([old, new]),
                None => only_old.push(old),
            }
        }
        let taken: FxHashSet<_> = pairs.iter().map(|pair| pair[NEW]).collect();
        (pairs, [only_old, self.items(NEW, owner).into_iter().filter(|new| !taken.contains(new)).collect()])
    }

    /// Matches the items that are still single and have the same key. With `only_unique`, no other single may have it.
    fn match_by<K: std::hash::Hash + Eq>(
        &mut self,
        owner: Owner,
        only_unique: bool,
        key: impl Fn(&Self, usize, usize) -> Option<K>,
    ) {
        let singles = self.sorted_out(owner).1;
        let pairs = matching::by_key(singles, only_unique, |side, index| key(self, side, index));
        self.new_of.extend(pairs.into_iter().map(|[old, new]| ((owner, old), new)));
    }

    /// The first step for each kind: in versions of one document it is the only one that is needed.
    fn match_by_id_or_name(&mut self, owner: Owner) -> bool {
        if self.kinship == Kinship::Versions {
            self.match_by(owner, false, |_, _, index| Some(index));
        } else {
            self.match_by(owner, true, |all, side, index| {
                Some(all.name(side, (owner, index)).to_owned()).filter(|name| !name.is_empty())
            });
        }
        self.kinship == Kinship::Versions
    }

    /// The rows for those that only one side has. Returns the others.
    fn push_singles(&mut self, owner: Owner, is_told: impl Fn(&Self, usize, usize) -> bool) -> Vec<[usize; 2]> {
        let (pairs, singles) = self.sorted_out(owner);
        for (side, indices) in singles.into_iter().enumerate() {
            for index in indices {
                if !is_told(self, side, index) {
                    self.push_item(side, (owner, index));
                }
            }
        }
        pairs
    }
}
