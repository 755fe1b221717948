//! Animations: keys, and channels that stay with what they move through every edit.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{NodeId, Owner, Pointer, Samples, SceneData};

#[derive(Clone, PartialEq)]
pub(crate) struct Animation {
    pub samplers: Arc<[Keys]>,
    pub channels: Vec<Channel>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Keys {
    /// In seconds.
    pub times: Samples,
    pub values: Samples,
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each value stands between its two tangents.
    CubicSpline,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Channel {
    /// Which of the file's channels it is, or is a copy of.
    pub in_file: usize,
    pub sampler: Option<usize>,
    /// `None` for something that the scene has no table of.
    pub target: Option<Target>,
}

/// One property of one item.
#[derive(Clone, PartialEq)]
pub(crate) struct Target {
    pub owner: Owner,
    pub index: usize,
    /// As in the table of properties.
    pub path: String,
}

impl Channel {
    pub fn node(&self) -> Option<NodeId> {
        self.target.as_ref().filter(|target| target.owner == Owner::Node).map(|target| NodeId::at(target.index))
    }

    /// The node that it moves, turns or scales.
    pub fn moved_node(&self) -> Option<NodeId> {
        let places = |target: &Target| ["translation", "rotation", "scale"].contains(&target.path.as_str());
        self.node().filter(|_| self.target.as_ref().is_some_and(places))
    }

    /// The same keys for another item of the same kind.
    pub(super) fn aimed_at(&self, index: usize) -> Self {
        Self { target: self.target.clone().map(|target| Target { index, ..target }), ..self.clone() }
    }

    pub(super) fn json(&self) -> Value {
        let target = self.target.as_ref().map(|Target { owner, index, path }| {
            if self.moved_node().is_some() || (*owner == Owner::Node && path == "weights") {
                return json!({"node": index, "path": path});
            }
            let pointer = Pointer::to(*owner, *index).path(path).0;
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
        });
        json!({"sampler": self.sampler, "target": target})
    }
}

impl SceneData {
    /// The animations that drive a property of this item whose path begins so.
    pub fn animations_of<'a>(&'a self, owner: Owner, index: usize, path: &'a str) -> impl Iterator<Item = usize> + 'a {
        let is_it =
            move |target: &Target| (target.owner, target.index) == (owner, index) && target.path.starts_with(path);
        let drives = move |&animation: &usize| {
            self.animations[animation].channels.iter().any(|channel| channel.target.as_ref().is_some_and(is_it))
        };
        (0..self.animations.len()).filter(drives)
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
