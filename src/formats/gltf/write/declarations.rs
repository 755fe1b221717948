//! Keeps true what a file declares about itself as a whole.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::references::Kind;
use crate::formats::Warnings;
use crate::formats::gltf::accessor::{Component, ElementType};
use crate::formats::gltf::extensions::{QUANTIZATION, RESTART, SINGLE_ROOT, TOTALS, each_extension};
use crate::formats::gltf::json::{Json, as_index};

const LISTS: [&str; 2] = ["extensionsUsed", "extensionsRequired"];

pub(super) fn declare(json: &mut Value, list: &str, name: &str) {
    if !json.list(list).iter().any(|known| known == name) {
        json.make(&[list]).items().push(name.into());
    }
}

/// For an extension that the file can't be read without.
pub(super) fn require(json: &mut Value, name: &str) {
    for list in LISTS {
        declare(json, list, name);
    }
}

/// `is_reshaped` says that a mesh has changed, moved, come or gone.
pub(super) fn update(json: &mut Value, original: &Value, is_reshaped: bool, warnings: &Warnings) {
    for scene in Kind::Scene.of_mut(json).iter_mut().filter(|_| is_reshaped) {
        if scene.remove_at(&["extensions", TOTALS]).is_some() {
            warnings.add(format!("{TOTALS} is dropped: the scene's counts and bounds have changed"));
        }
    }
    let declares_root = original.list(LISTS[0]).iter().any(|name| name == SINGLE_ROOT);
    let has_lost_root = declares_root && has_single_root(original) && !has_single_root(json);
    if has_lost_root {
        warnings.add(format!("{SINGLE_ROOT} is dropped: node 0 is no longer the only root, unmoved"));
    }
    let present_in = |json: &Value| {
        let mut names = BTreeSet::new();
        each_extension(json, &mut |name, _| _ = names.contains(name) || names.insert(name.to_owned()));
        names
    };
    let (before, now, is_quantized) = (present_in(original), present_in(json), is_quantized(json));
    for name in now.difference(&before) {
        declare(json, LISTS[0], name);
    }
    for list in LISTS {
        let stays = |name: &&Value| match name.as_str().unwrap_or_default() {
            SINGLE_ROOT if has_lost_root => false,
            // These have no objects that would show their use.
            QUANTIZATION if is_quantized => true,
            RESTART => true,
            text => now.contains(text) || (original.list(list).contains(name) && !before.contains(text)),
        };
        let kept: Vec<_> = json.list(list).iter().filter(stays).cloned().collect();
        if kept != json.list(list) {
            json.set_at(&[list], (!kept.is_empty()).then(|| kept.into()));
        }
    }
}

fn has_single_root(json: &Value) -> bool {
    let identity = json!(glam::DMat4::IDENTITY.to_cols_array());
    let defaults = [
        ("translation", json!([0, 0, 0])),
        ("rotation", json!([0, 0, 0, 1])),
        ("scale", json!([1, 1, 1])),
        ("matrix", identity),
    ];
    let is_default = |(key, default): &(&str, Value)| {
        let numbers = |list: &Value| list.as_array().map(|list| list.iter().map(Value::as_f64).collect::<Vec<_>>());
        numbers(&json["nodes"][0][key]).is_none_or(|own| Some(own) == numbers(default))
    };
    matches!(json.list("scenes"), [scene] if scene.list("nodes").iter().map(as_index).eq([Some(0)]))
        && defaults.iter().all(is_default)
}

/// Whether a vertex attribute has a type that plain glTF doesn't allow it.
fn is_quantized(json: &Value) -> bool {
    let is_quantized = |(name, index): (&String, &Value), is_target: bool| {
        let Some(ElementType { component, normalized, .. }) =
            as_index(index).and_then(|index| ElementType::of(&json["accessors"][index]).ok())
        else {
            return false;
        };
        let is_plain_coordinate = normalized && !is_target && matches!(component, Component::U8 | Component::U16);
        component != Component::F32
            && (["POSITION", "NORMAL", "TANGENT"].contains(&name.as_str())
                || (name.starts_with("TEXCOORD") && !is_plain_coordinate))
    };
    json.list("meshes").iter().flat_map(|mesh| mesh.list("primitives")).any(|primitive| {
        let mut sets =
            primitive.list("targets").iter().map(|target| (target, true)).chain([(&primitive["attributes"], false)]);
        sets.any(|(set, is_target)| set.as_object().into_iter().flatten().any(|member| is_quantized(member, is_target)))
    })
}
