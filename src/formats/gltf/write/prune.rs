//! Drops what the edits left unused, and mends every reference.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::document::Document;
use super::references::{Kind, PerKind, parse_pointer};
use super::trim;
use crate::formats::Warnings;
use crate::formats::gltf::extensions::{self, POINTER};
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::NodeId;

/// The index of an imported file's node that was not imported.
pub(super) const NOWHERE: usize = u32::MAX as usize;
/// A PNG of one clear pixel.
const BLANK_IMAGE: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=";

/// The items that nothing in the file refers to. No edit can have made them unused, so they stay.
pub(super) fn orphans(json: &mut Value) -> PerKind<Vec<bool>> {
    let mut orphans = Kind::ALL.map(|kind| vec![true; kind.of(json).len()]);
    for kind in Kind::ALL {
        for item in kind.of_mut(json) {
            kind.each_link(item, |kind, index| {
                orphans[kind as usize].get_mut(index).into_iter().for_each(|orphan| *orphan = false)
            });
        }
    }
    orphans
}

/// Returns each node's new number.
pub(super) fn prune(
    document: &mut Document,
    alive: &[bool],
    orphans: &PerKind<Vec<bool>>,
    warnings: &Warnings,
) -> Vec<Option<NodeId>> {
    let (unknown, maybe_indices) = numbers_in_unknown_extensions(&document.json);
    let keep_numbering = !maybe_indices.is_empty();
    let is_alive = |node: &Value| as_index(node).is_none_or(|node| alive.get(node) == Some(&true));
    let emptied = prune_animations(&mut document.json, alive);
    let mut waiting = Vec::new();
    for kind in Kind::ALL {
        for (index, item) in kind.of_mut(&mut document.json).iter_mut().enumerate() {
            let in_base = orphans[kind as usize].get(index);
            if kind == Kind::Skin && !is_alive(&item["skeleton"]) {
                item.remove_at(&["skeleton"]);
            }
            let is_root = match kind {
                Kind::Node => alive[index],
                Kind::Animation => !emptied.contains(&index),
                Kind::Skin if !item.list("joints").iter().all(is_alive) => false,
                _ => in_base.is_some_and(|&orphan| orphan || maybe_indices.contains(&index)),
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
    if !kept.iter().flatten().all(|&kept| kept) {
        trim::trim(document, &kept, keep_numbering);
    }
    let mut placeholders = 0;
    for kind in Kind::ALL.into_iter().filter(|_| keep_numbering) {
        for index in 0..orphans[kind as usize].len() {
            if !kept[kind as usize][index]
                && let Some(placeholder) = placeholder(kind, document, &mut kept)
            {
                *document.item(kind, index) = placeholder;
                (kept[kind as usize][index], placeholders) = (true, placeholders + 1);
            }
        }
    }
    document.seal();
    if placeholders > 0 {
        let names = unknown.into_iter().collect::<Vec<_>>().join(", ");
        warnings
            .add(format!("what was deleted leaves empty placeholders, to keep the numbering that {names} may rely on"));
    }
    let new_indices = Kind::ALL.map(|kind| {
        let (flags, mut next) = (&mut kept[kind as usize], 0..);
        flags.resize(document.count(kind), true);
        flags
            .contains(&false)
            .then(|| flags.iter().map(|&kept| if kept { next.next() } else { None }).collect::<Vec<_>>())
    });
    if new_indices.iter().any(Option::is_some) {
        document.renumber(&new_indices);
    }
    let new_number = |node: usize| {
        new_indices[Kind::Node as usize].as_ref().map_or(Some(node), |new| new[node]).filter(|_| alive[node])
    };
    (0..alive.len()).map(|node| new_number(node).map(NodeId::at)).collect()
}

/// The unknown extensions that hold whole numbers, and those numbers.
fn numbers_in_unknown_extensions(json: &Value) -> (BTreeSet<String>, FxHashSet<usize>) {
    fn collect(value: &Value, numbers: &mut Vec<usize>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| collect(item, numbers)),
            Value::Object(members) => members.values().for_each(|member| collect(member, numbers)),
            // JSON pointers hold indices too.
            Value::String(text) if text.starts_with('/') => {
                numbers.extend(text.split('/').filter_map(|part| part.parse::<usize>().ok()))
            }
            other => numbers.extend(other.as_u64().map(|number| number as usize)),
        }
    }
    let (mut names, mut numbers) = (BTreeSet::new(), Vec::new());
    extensions::each_extension(json, &mut |name, content| {
        let before = numbers.len();
        // An XMP packet's number points only into that extension's own list.
        if !extensions::is_known(name) && !name.starts_with("KHR_xmp") {
            collect(content, &mut numbers);
        }
        names.extend((numbers.len() > before).then(|| name.to_owned()));
    });
    (names, numbers.into_iter().collect())
}

/// Removes the channels whose target is gone, and their samplers. Returns the animations that this emptied.
fn prune_animations(json: &mut Value, alive: &[bool]) -> Vec<usize> {
    let has_mesh: Vec<_> = Kind::Node.of(json).iter().map(|node| !node["mesh"].is_null()).collect();
    let has_target = |channel: &Value| {
        let target = &channel["target"];
        let pointed = parse_pointer(&target.extension(POINTER)["pointer"]).filter(|(kind, ..)| *kind == Kind::Node);
        let node = pointed
            .map(|(_, node, rest)| (node, rest.starts_with("weights")))
            .or(as_index(&target["node"]).map(|node| (node, target["path"] == "weights")));
        node.is_none_or(|(node, morphs)| alive.get(node) == Some(&true) && (has_mesh[node] || !morphs))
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

/// The least that is valid in an item's place. Buffers need none: they are merged anyway when they change.
fn placeholder(kind: Kind, document: &mut Document, kept: &mut PerKind<Vec<bool>>) -> Option<Value> {
    let mut zeros = |width: usize| {
        let (name, zero) = (if width == 1 { "SCALAR" } else { "VEC3" }, vec![0; width]);
        document
            .push(Kind::Accessor, json!({"componentType": 5126, "count": 1, "type": name, "min": zero, "max": zero}))
    };
    Some(match kind {
        Kind::Mesh => json!({"primitives": [{"attributes": {"POSITION": zeros(3)}, "mode": 0}]}),
        Kind::Animation => {
            json!({"channels": [{"sampler": 0, "target": {"path": "scale"}}], "samplers": [{"input": zeros(1), "output": zeros(3)}]})
        }
        Kind::Accessor => json!({"componentType": 5126, "count": 1, "type": "SCALAR"}),
        Kind::Image => json!({"uri": BLANK_IMAGE}),
        Kind::Skin => json!({"joints": [kept[Kind::Node as usize].iter().position(|&kept| kept)?]}),
        Kind::Camera => json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}),
        Kind::Light => json!({"type": "point", "intensity": 0}),
        Kind::Variant => json!({"name": "unused"}),
        Kind::View => {
            let (buffer, offset) = document.append(&[0; 4]);
            json!({"buffer": buffer, "byteOffset": offset, "byteLength": 4})
        }
        Kind::Buffer => return None,
        Kind::Scene | Kind::Node | Kind::Material | Kind::Texture | Kind::Sampler => json!({}),
    })
}
