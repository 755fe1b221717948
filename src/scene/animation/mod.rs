//! Animations: keys, and channels that stay with what they move through every edit.

mod drive;
mod keys;

use std::sync::Arc;

pub(crate) use drive::Drive;
pub(crate) use keys::{Interpolation, Keys};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{AnimationId, Item, NodeId, Owner, Pointer, SceneData};

#[derive(Clone, PartialEq)]
pub(crate) struct Animation {
    /// Those that it began with. All versions and copies of one animation share this list, which tells them.
    pub samplers: Arc<[Arc<Keys>]>,
    pub channels: Vec<Channel>,
    /// It keeps its id, as a deleted node does.
    pub is_deleted: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Channel {
    /// Which of the file's channels it is, or is a copy of.
    pub in_file: Option<usize>,
    pub keys: Option<Arc<Keys>>,
    /// `None` for something that the scene has no table of.
    pub target: Option<Target>,
    /// `None` if it is broken: then it is kept, but not played.
    pub drive: Option<Drive>,
}

/// One property of one item.
#[derive(Clone, PartialEq)]
pub(crate) struct Target {
    pub owner: Owner,
    pub index: usize,
    /// As in the table of properties.
    pub path: String,
}

impl Animation {
    /// One that no file holds.
    pub fn of_channels(channels: Vec<Channel>) -> Self {
        let samplers = channels.iter().filter_map(|channel| channel.keys.clone()).collect();
        Self { samplers, channels, is_deleted: false }
    }

    /// False once it is deleted, or all that it moved is.
    pub fn is_live(&self) -> bool {
        !self.is_deleted && (!self.channels.is_empty() || self.samplers.is_empty())
    }

    pub fn is_version_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.samplers, &other.samplers)
    }

    pub fn played(&self) -> impl Iterator<Item = (&Target, Drive, &Keys)> {
        self.channels.iter().filter_map(Channel::played)
    }

    /// The latest key's time.
    pub fn duration(&self) -> f32 {
        self.played().filter_map(|(.., keys)| keys.times.last().copied()).fold(0.0, f32::max)
    }

    /// The times of the keys of the channels that are wanted, in order and each once.
    pub fn key_times(&self, is_wanted: impl Fn(&Target) -> bool) -> Vec<f32> {
        let mut seen = FxHashSet::default();
        let lists = self.played().filter(|(target, _, keys)| is_wanted(target) && seen.insert(keys.times.as_ptr()));
        let mut times: Vec<_> = lists.flat_map(|(.., keys)| keys.times.iter().map(|time| time + 0.0)).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// The list that `get` shows: its first samplers, then those that edits made.
    pub(super) fn all_samplers(&self) -> Vec<&Arc<Keys>> {
        let (mut seen, in_use) =
            (FxHashSet::default(), self.channels.iter().filter_map(|channel| channel.keys.as_ref()));
        self.samplers.iter().chain(in_use).filter(|keys| seen.insert(Arc::as_ptr(keys))).collect()
    }

    pub(super) fn channels_json(&self) -> Value {
        let places: rustc_hash::FxHashMap<_, _> = self.all_samplers().into_iter().map(Arc::as_ptr).zip(0..).collect();
        let json = |channel: &Channel| {
            let sampler: Option<&usize> = channel.keys.as_ref().and_then(|keys| places.get(&Arc::as_ptr(keys)));
            json!({"sampler": sampler, "target": channel.target.as_ref().map(Target::json)})
        };
        self.channels.iter().map(json).collect()
    }
}

impl Target {
    pub fn node(&self) -> Option<NodeId> {
        (self.owner == Owner::Node).then(|| NodeId::at(self.index))
    }

    /// Whether glTF can name it without a pointer.
    pub fn is_plain(&self) -> bool {
        self.owner == Owner::Node && ["translation", "rotation", "scale", "weights"].contains(&self.path.as_str())
    }

    pub fn json(&self) -> Value {
        if self.is_plain() {
            return json!({"node": self.index, "path": self.path});
        }
        let pointer = Pointer::to(self.owner, self.index).path(&self.path).0;
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
    }
}

impl Channel {
    /// One that no file holds. The error says why it couldn't be played.
    pub fn new(scene: &SceneData, target: Target, keys: Arc<Keys>) -> Result<Self, String> {
        let drive = Drive::of(scene, &target)?;
        keys.check(drive.width)?;
        Ok(Self { in_file: None, keys: Some(keys), target: Some(target), drive: Some(drive) })
    }

    pub fn played(&self) -> Option<(&Target, Drive, &Keys)> {
        Some((self.target.as_ref()?, self.drive?, self.keys.as_deref()?))
    }

    pub fn node(&self) -> Option<NodeId> {
        self.target.as_ref()?.node()
    }

    /// The node that it moves, turns or scales.
    pub fn moved_node(&self) -> Option<NodeId> {
        self.node().filter(|_| self.drive.is_some_and(Drive::is_of_placement))
    }

    /// The same keys for another item of the same kind.
    pub(super) fn aimed_at(&self, index: usize) -> Self {
        Self { target: self.target.clone().map(|target| Target { index, ..target }), ..self.clone() }
    }
}

impl SceneData {
    pub fn animation(&self, id: AnimationId) -> Option<&Item<Animation>> {
        self.animations.get(id.index()).map(Arc::as_ref).filter(|animation| animation.is_live())
    }

    pub fn live_animations(&self) -> impl Iterator<Item = (AnimationId, &Item<Animation>)> {
        (0..self.animations.len()).map(AnimationId::at).filter_map(|id| Some((id, self.animation(id)?)))
    }

    /// The animations that have a channel for a property of this item whose path begins so.
    pub fn animations_of<'a>(&'a self, owner: Owner, index: usize, path: &'a str) -> impl Iterator<Item = usize> + 'a {
        let is_it =
            move |target: &Target| (target.owner, target.index) == (owner, index) && target.path.starts_with(path);
        let drives = move |&animation: &usize| {
            self.animations[animation].channels.iter().any(|channel| channel.target.as_ref().is_some_and(is_it))
        };
        (0..self.animations.len()).filter(drives)
    }

    /// Whether an animation has a channel for any property of this item.
    pub(super) fn is_driven(&self, owner: Owner, index: usize) -> bool {
        self.animations_of(owner, index, "").next().is_some()
    }

    /// The nodes whose morph weights an animation drives, their own or their mesh's.
    pub fn morphing_nodes(&self) -> FxHashSet<NodeId> {
        let driven = self.animations.iter().flat_map(|all| all.played()).filter(|(_, drive, _)| drive.is_of_weights());
        let driven: FxHashSet<_> = driven.map(|(target, ..)| (target.owner, target.index)).collect();
        if driven.is_empty() {
            return FxHashSet::default();
        }
        let holders = self.all_nodes().flat_map(|(id, node)| node.weight_holders(id).map(move |holder| (id, holder)));
        holders.filter(|(_, holder)| driven.contains(holder)).map(|(id, _)| id).collect()
    }

    /// Brings the nodes' `animated` up to date with the channels.
    pub fn mark_animated(&mut self) {
        let channels = self.animations.iter().flat_map(|animation| &animation.channels);
        let moved: FxHashSet<_> = channels.filter_map(Channel::moved_node).collect();
        let wrong = self.all_nodes().filter(|(id, node)| node.animated != moved.contains(id));
        for id in wrong.map(|(id, _)| id).collect::<Vec<_>>() {
            if let Ok(node) = self.node_mut(id) {
                node.animated = !node.animated;
            }
        }
    }

    pub(super) fn remove_channels(&mut self, is_gone: impl Fn(&Channel) -> bool) {
        for index in 0..self.animations.len() {
            if self.animations[index].channels.iter().any(&is_gone) {
                self.animations.item_mut(index).content.channels.retain(|channel| !is_gone(channel));
            }
        }
    }

    /// Gives each copy the channels of its original.
    pub(super) fn copy_channels(&mut self, copy_of: impl Fn(NodeId) -> Option<NodeId>) {
        for index in 0..self.animations.len() {
            let copy = |channel: &Channel| Some(channel.aimed_at(copy_of(channel.node()?)?.index()));
            let copies: Vec<_> = self.animations[index].channels.iter().filter_map(copy).collect();
            if !copies.is_empty() {
                self.animations.item_mut(index).content.channels.extend(copies);
            }
        }
    }
}
