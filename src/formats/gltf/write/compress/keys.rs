//! Compresses the keys of animations with meshopt.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::grid::{Bounds, POSITION_STEPS};
use super::meshopt::{exact, quaternions, rounded};
use super::views::Streams;
use super::{List, push_list};
use crate::formats::gltf::accessor::{Binary, Component};
use crate::formats::gltf::compression::meshopt_of;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::write::document::Gltf;
use crate::formats::gltf::write::references::Kind;

/// An accessor, and what it is for: `input`, the path of the channels that play it, or nothing to keep it exactly.
type Use = (usize, &'static str);

pub(super) fn compress(document: &mut Gltf, streams: &mut Streams, kept: &[bool]) {
    let mut links = Vec::new();
    for (index, animation) in Kind::Animation.of(&document.json).iter().enumerate().filter(|&(index, _)| kept[index]) {
        let paths = paths(animation);
        for (place, sampler) in animation.list("samplers").iter().enumerate() {
            // A spline's tangents are no rotations, and magnify what rounding does.
            let path = paths.get(&place).filter(|_| sampler["interpolation"] != "CUBICSPLINE").map_or("", |path| path);
            let uses = [("input", "input"), ("output", path)];
            links.extend(
                uses.into_iter()
                    .filter_map(|(key, role)| Some(((index, place, key), (as_index(&sampler[key])?, role)))),
            );
        }
    }
    let (buffers, mut lists) = (document.buffers(), FxHashMap::default());
    let binary = Binary::new(&document.json, &buffers);
    for &(_, usage) in &links {
        lists.entry(usage).or_insert_with(|| list(&document.json, &binary, usage));
    }
    let mut written = FxHashMap::default();
    for ((animation, sampler, key), usage @ (old, role)) in links {
        if let Some(list) = lists.remove(&usage).flatten() {
            written.insert(usage, push_list(document, streams, list, (None, role == "input"), &json!(old)));
            document.supersede(Kind::Accessor, old);
        }
        if let Some(&new) = written.get(&usage) {
            document.item(Kind::Animation, animation)["samplers"][sampler][key] = new.into();
        }
    }
}

/// By sampler.
fn paths(animation: &Value) -> FxHashMap<usize, &'static str> {
    let mut paths = FxHashMap::default();
    for channel in animation.list("channels") {
        let path = ["translation", "rotation", "scale"]
            .into_iter()
            .find(|&path| channel["target"]["path"] == path)
            .unwrap_or_default();
        if let Some(sampler) = as_index(&channel["sampler"]) {
            paths.entry(sampler).and_modify(|other| *other = if *other == path { path } else { "" }).or_insert(path);
        }
    }
    paths
}

/// `None` for one that is compressed already, or can't be.
fn list(json: &Value, binary: &Binary, (index, role): Use) -> Option<List> {
    let view = as_index(&json["accessors"][index]["bufferView"])
        .filter(|&view| meshopt_of(&json["bufferViews"][view]).is_none());
    let data = view.and_then(|_| binary.accessor_at(index).ok())?;
    if data.count == 0 || data.layout.size() % 4 != 0 || !data.numbers().iter().all(|number| number.is_finite()) {
        return None;
    }
    let list = match (role, data.layout.component, data.layout.width) {
        ("rotation", Component::F32, 4) => quaternions(&data),
        ("translation" | "scale", Component::F32, 3) => {
            rounded(&data, Bounds::around([&data]).longest() / POSITION_STEPS, None)
        }
        _ => exact(&data),
    };
    Some(list.labelled(role))
}
