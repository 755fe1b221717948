//! Writes the channels of the animations that edits have changed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Writer;
use super::references::{Kind, parse_pointer, pointer_to};
use crate::formats::gltf::extensions::POINTER;
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{Channel, Origin};

/// By a stored mesh's index, those of the edited copies of it.
pub(super) type MeshCopies = FxHashMap<usize, Vec<usize>>;

impl Writer<'_> {
    /// Returns the animations that have no channel left.
    pub(super) fn write_channels(&mut self) -> Vec<usize> {
        let scene = self.scene;
        let by_origin: FxHashMap<_, _> =
            scene.animations.iter().map(|all| (all.provenance.origin(), &all.channels[..])).collect();
        let mut emptied = Vec::new();
        for source in self.sources.values() {
            let is_base = scene.base.as_ref().is_some_and(|base| base.id == source.file.id);
            for (index, loaded) in source.file.loaded.animations.iter().enumerate() {
                let channels =
                    by_origin.get(&Some(Origin { source: source.file.id, index })).copied().unwrap_or_default();
                if is_base && channels == loaded.channels {
                    continue;
                }
                let place = source.starts[Kind::Animation as usize] + index;
                set_channels(self.document.item(Kind::Animation, place), channels, &loaded.channels);
                emptied.extend(channels.is_empty().then_some(place));
            }
        }
        emptied
    }
}

/// The samplers that only the lost channels used go with them.
fn set_channels(animation: &mut Value, channels: &[Channel], loaded: &[Channel]) {
    let samplers_of =
        |channels: &[Channel]| channels.iter().filter_map(|channel| channel.sampler).collect::<BTreeSet<_>>();
    let lost = &samplers_of(loaded) - &samplers_of(channels);
    let written = |channel: &Channel| {
        let mut json = animation["channels"][channel.in_file].clone();
        if let Some(node) = channel.node() {
            aim(&mut json, node.index());
        }
        if let Some(sampler) = channel.sampler.filter(|_| !lost.is_empty()) {
            json["sampler"] = (sampler - lost.range(..sampler).count()).into();
        }
        json
    };
    animation["channels"] = channels.iter().map(written).collect();
    let kept = animation.list("samplers").iter().enumerate().filter(|(index, _)| !lost.contains(index));
    animation["samplers"] = kept.map(|(_, sampler)| sampler.clone()).collect();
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
