//! Keeps animation channels with what they move: a copy gets its original's, and what is gone loses its own.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::references::{Kind, parse_pointer, pointer_to};
use crate::formats::gltf::extensions::POINTER;
use crate::formats::gltf::json::{Json, as_index};

/// The indices of the copies of each item that has some.
pub(super) type Copies = FxHashMap<(Kind, usize), Vec<usize>>;

/// The item that a channel animates, and which property of it.
fn target_of(channel: &Value) -> Option<(Kind, usize, String)> {
    let target = &channel["target"];
    let plain = || Some((Kind::Node, as_index(&target["node"])?, target.text("path").to_owned()));
    parse_pointer(&target.extension(POINTER)["pointer"]).or_else(plain)
}

pub(super) fn copy_channels(json: &mut Value, copies: &Copies) {
    for animation in Kind::Animation.of_mut(json).iter_mut().filter(|_| !copies.is_empty()) {
        let mut added = Vec::new();
        for channel in animation.list("channels") {
            let Some((kind, index, property)) = target_of(channel) else { continue };
            for &copy in copies.get(&(kind, index)).into_iter().flatten() {
                let mut channel = channel.clone();
                match channel["target"].extension(POINTER).is_object() {
                    true => channel["target"]["extensions"][POINTER]["pointer"] = pointer_to(kind, copy, &property),
                    false => channel["target"]["node"] = copy.into(),
                }
                added.push(channel);
            }
        }
        if !added.is_empty() {
            animation["channels"].items().extend(added);
        }
    }
}

/// Removes the channels whose target is gone, and their samplers. Returns the animations that this emptied.
pub(super) fn prune_animations(json: &mut Value, alive: &[bool]) -> Vec<usize> {
    let has_mesh: Vec<_> = Kind::Node.of(json).iter().map(|node| !node["mesh"].is_null()).collect();
    let has_target = |channel: &Value| {
        let node = target_of(channel).filter(|(kind, ..)| *kind == Kind::Node);
        node.is_none_or(|(_, node, property)| {
            alive.get(node) == Some(&true) && (has_mesh[node] || !property.starts_with("weights"))
        })
    };
    let mut emptied = Vec::new();
    for (index, animation) in Kind::Animation.of_mut(json).iter_mut().enumerate() {
        if animation.list("channels").iter().all(has_target) {
            continue;
        }
        let mut channels: Vec<_> =
            animation.list("channels").iter().filter(|channel| has_target(channel)).cloned().collect();
        let used: Vec<_> = channels
            .iter()
            .filter_map(|channel| as_index(&channel["sampler"]))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        for channel in &mut channels {
            if let Some(old) = as_index(&channel["sampler"]) {
                channel["sampler"] = used.partition_point(|&sampler| sampler < old).into();
            }
        }
        emptied.extend(channels.is_empty().then_some(index));
        animation["samplers"] = used.iter().map(|&sampler| animation["samplers"][sampler].clone()).collect();
        animation["channels"] = channels.into();
    }
    emptied
}
