//! What raypick stores under `extras.raypick`. docs/formats.md describes it; released versions must keep opening.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::Json;
use crate::formats::Warnings;
use crate::geom::{Sphere, Volume};
use crate::scene::{Marker, StoredView};

const VERSION: u64 = 1;
const PATH: [&str; 2] = ["extras", "raypick"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RootData {
    pub views: Vec<StoredView>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct NodeData {
    pub sphere: Option<Sphere>,
    pub volumes: Vec<Volume>,
    pub markers: Vec<Marker>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct MeshPolygons {
    /// The polygons in order, as runs of [primitive, corners of each, how many]. Each takes its primitive's next
    /// n − 2 triangles.
    pub polygons: Vec<[u32; 3]>,
    /// By polygon number, the corners of those whose triangles are not a fan from their first corner.
    pub outlines: BTreeMap<u32, Vec<u32>>,
}

/// Whether a mesh has polygons that its triangles don't tell.
pub(super) fn has_polygons(mesh: &Value) -> bool {
    !mesh[PATH[0]][PATH[1]].list("polygons").is_empty()
}

fn is_newer(own: &Value) -> bool {
    own["version"].as_u64().is_some_and(|version| version > VERSION)
}

pub(super) fn read<T: DeserializeOwned + Default>(owner: &Value, warnings: &Warnings) -> T {
    let own = owner.member(PATH[0]).member(PATH[1]);
    if is_newer(own) {
        warnings.add(format!(
            "extras.raypick has version {}, which is newer than this raypick knows: it is kept, but not used",
            own["version"]
        ));
    } else if !own.is_null() {
        return T::deserialize(own)
            .map_err(|error| warnings.add(format!("extras.raypick can't be used: {error}")))
            .unwrap_or_default();
    }
    T::default()
}

/// Writes the members that hold something and removes those that don't. Members that it doesn't know stay.
pub(super) fn write(owner: &mut Value, data: &impl Serialize, warnings: &Warnings) {
    let mut members = serde_json::to_value(data).unwrap_or_default();
    let is_empty = |value: &Value| {
        value.is_null()
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(|map| map.is_empty())
    };
    if is_newer(&owner[PATH[0]][PATH[1]]) || !(owner[PATH[0]].is_object() || owner[PATH[0]].is_null()) {
        if !members.members().values().all(is_empty) {
            warnings.add("markers, spheres, volumes, views or polygons were not saved where extras are of a newer version or not an object");
        }
        return;
    }
    let own = owner.make(&PATH);
    own.set_at(&["version"], Some(VERSION.into()));
    for (key, value) in std::mem::take(members.members()) {
        own.set_at(&[&key], Some(value).filter(|value| !is_empty(value)));
    }
    if own.members().len() == 1 {
        owner.remove_at(&PATH);
    }
}
