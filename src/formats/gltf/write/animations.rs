//! Writes the animations that edits have changed or made. An animation's index in the document is its id.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::Writer;
use super::references::{Kind, parse_pointer, pointer_to};
use crate::formats::gltf::accessor::{Accessor, ElementType};
use crate::formats::gltf::extensions::POINTER;
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{Animation, Channel, Keys, Owner, Target};

/// By a stored mesh's index, those of the edited copies of it.
pub(super) type MeshCopies = FxHashMap<usize, Vec<usize>>;

/// The accessors of the lists of keys that were written anew, by each list's address.
type Written = FxHashMap<*const f32, usize>;

impl Writer<'_> {
    /// Returns those that are gone.
    pub(super) fn write_animations(&mut self) -> Vec<usize> {
        let mut stored: Vec<_> = Kind::Animation.of_mut(&mut self.document.json).iter_mut().map(Value::take).collect();
        let (mut animations, mut gone, mut written) = (Vec::new(), Vec::new(), Written::default());
        for (index, animation) in self.scene.animations.iter().enumerate() {
            let origin = animation.provenance.origin();
            let source = origin.and_then(|origin| Some((origin, self.sources.get(&origin.source)?.file)));
            if !animation.is_live() || (origin.is_some() && source.is_none()) {
                self.warn_of_emptied(index);
                gone.push(index);
                animations.push(json!({}));
                continue;
            }
            let loaded = source.map(|(origin, file)| &file.loaded.animations[origin.index].content);
            let mut json = match origin {
                Some(origin) => stored[self.index_of(Kind::Animation, origin)].take(),
                None => super::items::object(&animation.properties),
            };
            if !(self.is_in_base(index) && loaded.is_some_and(|loaded| loaded.channels == animation.channels)) {
                self.set_channels(&mut json, animation, loaded, &mut written);
            }
            self.keep_missing_targets_missing(&mut json, animation);
            animations.push(json);
        }
        if !(animations.is_empty() && stored.is_empty()) {
            self.document.json.set_at(&["animations"], (!animations.is_empty()).then(|| animations.into()));
        }
        gone
    }

    fn is_in_base(&self, animation: usize) -> bool {
        self.scene.base.as_ref().is_some_and(|base| animation < base.loaded.animations.len())
    }

    fn warn_of_emptied(&self, index: usize) {
        let animation = &self.scene.animations[index];
        if self.is_in_base(index) && !animation.is_deleted {
            let warning = format!("animations[{index}] \"{}\" is gone with all that it moved", animation.name());
            self.warnings.add_at(Owner::Animation, index, warning);
        }
    }

    /// The samplers that only the lost channels used go with them.
    fn set_channels(
        &mut self,
        json: &mut Value,
        animation: &Animation,
        loaded: Option<&Animation>,
        written: &mut Written,
    ) {
        let used_by = |animation: &Animation| -> FxHashSet<_> {
            animation.channels.iter().filter_map(|channel| channel.keys.as_ref()).map(Arc::as_ptr).collect()
        };
        let (used, used_before) = (used_by(animation), loaded.map(used_by).unwrap_or_default());
        let (mut samplers, mut places) = (Vec::new(), FxHashMap::default());
        for (keys, sampler) in animation.samplers.iter().map(Arc::as_ptr).zip(json.list("samplers")) {
            if used.contains(&keys) || !used_before.contains(&keys) {
                places.insert(keys, samplers.len());
                samplers.push(sampler.clone());
            }
        }
        for (channel, keys) in animation.channels.iter().filter_map(|channel| Some((channel, channel.keys.as_ref()?))) {
            places.entry(Arc::as_ptr(keys)).or_insert_with(|| {
                samplers.push(self.new_sampler(json, channel, keys, written));
                samplers.len() - 1
            });
        }
        let channel_json = |channel: &Channel| {
            let fresh = || json!({"sampler": null, "target": channel.target.as_ref().map(Target::json)});
            let mut own = channel.in_file.map_or_else(fresh, |index| json["channels"][index].clone());
            if let Some(node) = channel.node() {
                aim(&mut own, node.index());
            }
            match (&channel.keys, as_index(&own["sampler"])) {
                (Some(keys), stated) if stated != Some(places[&Arc::as_ptr(keys)]) => {
                    own["sampler"] = places[&Arc::as_ptr(keys)].into();
                }
                // One that named no sampler must not come to name a new one.
                (None, Some(stated)) if stated < samplers.len() => own["sampler"] = samplers.len().into(),
                _ => {}
            }
            own
        };
        json["channels"] = animation.channels.iter().map(channel_json).collect();
        json["samplers"] = samplers.into();
    }

    fn new_sampler(&mut self, animation: &Value, channel: &Channel, keys: &Keys, written: &mut Written) -> Value {
        let mut accessor = |numbers: &[f32], width: usize, with_bounds: bool| {
            *written.entry(numbers.as_ptr()).or_insert_with(|| {
                let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
                self.document.push_accessor(&Accessor::packed(bytes, ElementType::floats(width)), None, with_bounds)
            })
        };
        let mut sampler = match keys.in_file {
            Some(index) => animation["samplers"][index].clone(),
            None => json!({"input": accessor(&keys.times, 1, true), "interpolation": keys.interpolation.name()}),
        };
        let (width, count) = (channel.drive.map_or(1, |drive| drive.width), keys.times.len() * keys.values_a_key());
        let is_scalar = channel.drive.is_none_or(|drive| drive.is_of_weights());
        sampler["output"] = accessor(&keys.values[..count * width], if is_scalar { 1 } else { width }, false).into();
        sampler
    }

    /// A channel for a node that the file lacked must not come to move one that an edit added.
    fn keep_missing_targets_missing(&self, json: &mut Value, animation: &Animation) {
        for (index, _) in animation.channels.iter().enumerate().filter(|(_, channel)| channel.target.is_none()) {
            let Some(channel) = json["channels"].get_mut(index) else { continue };
            let pointer = parse_pointer(&channel["target"].extension(POINTER)["pointer"]);
            let node = || as_index(&channel["target"]["node"]).map(|node| (Kind::Node, node));
            if let Some((kind, stated)) = pointer.map(|(kind, index, _)| (kind, index)).or_else(node)
                && Owner::LISTS.iter().any(|list| Kind::of_owner(list.0) == kind)
                && stated < self.document.count(kind)
            {
                aim(channel, self.document.count(kind));
            }
        }
    }
}

/// Points a channel at another item of the same kind.
fn aim(channel: &mut Value, index: usize) {
    let target = &mut channel["target"];
    match parse_pointer(&target.extension(POINTER)["pointer"]) {
        Some((kind, _, property)) => target["extensions"][POINTER]["pointer"] = pointer_to(kind, index, &property),
        None if as_index(&target["node"]) == Some(index) => {}
        None => target["node"] = index.into(),
    }
}

/// A mesh's edited copy is one only in the file, so it gets its original's channels here.
pub(super) fn copy_mesh_channels(json: &mut Value, copies: &MeshCopies) {
    for animation in Kind::Animation.of_mut(json).iter_mut().filter(|_| !copies.is_empty()) {
        let mut added = Vec::new();
        for channel in animation.list("channels") {
            let Some((Kind::Mesh, mesh, _)) = parse_pointer(&channel["target"].extension(POINTER)["pointer"]) else {
                continue;
            };
            for &copy in copies.get(&mesh).into_iter().flatten() {
                let mut channel = channel.clone();
                aim(&mut channel, copy);
                added.push(channel);
            }
        }
        if !added.is_empty() {
            animation["channels"].items().extend(added);
        }
    }
}
