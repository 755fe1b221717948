//! Whether two items have the same content, wherever their files keep it. Pastes and merges both go by this.

use std::sync::Arc;

use serde_json::Value;

use crate::scene::property::remove;
use crate::scene::{Image, ImageContent, Mesh, MeshEntry, Owner, Properties, Samples};

/// An item's properties, without what tells only where its file keeps things.
pub(super) fn description(owner: Owner, properties: &Properties) -> Value {
    let mut json = properties.to_object();
    let links: &[&str] = match owner {
        Owner::Image => &["bufferView", "mimeType"],
        Owner::Texture => &["source", "sampler"],
        _ => &[],
    };
    for link in links {
        remove(&mut json, &[link]);
    }
    if let Some(extensions) =
        json.get_mut("extensions").and_then(Value::as_object_mut).filter(|_| owner == Owner::Texture)
    {
        for extension in extensions.values_mut() {
            remove(extension, &["source"]);
        }
    }
    json
}

pub(super) fn is_same_picture(a: &Image, b: &Image) -> bool {
    match (&a.content, &b.content) {
        (ImageContent::Mixed(mix, parts), ImageContent::Mixed(other_mix, others)) => {
            let is_same = |pair: (&Option<Arc<Image>>, &Option<Arc<Image>>)| match pair {
                (Some(a), Some(b)) => is_same_picture(a, b),
                (a, b) => a.is_none() && b.is_none(),
            };
            mix == other_mix && parts.iter().zip(others).all(is_same)
        }
        _ => a.encoded().is_some_and(|bytes| Some(bytes) == b.encoded()),
    }
}

pub(super) fn is_same_geometry(a: &Mesh, b: &Mesh) -> bool {
    (a.bounds, a.offset, a.is_gltf, &a.first_numbers) == (b.bounds, b.offset, b.is_gltf, &b.first_numbers)
        && (&a.positions, &a.normals, &a.uvs, &a.colors) == (&b.positions, &b.normals, &b.uvs, &b.colors)
        && (&a.numbers, &a.influences, &a.tangents) == (&b.numbers, &b.influences, &b.tangents)
        && a.attributes == b.attributes
        && (&a.corners, &a.corner_ends) == (&b.corners, &b.corner_ends)
        && (a.triangles.len(), a.lines.len()) == (b.triangles.len(), b.lines.len())
        && a.corners_by_slot().eq(b.corners_by_slot())
}

pub(super) fn is_same_entry(a: &MeshEntry, b: &MeshEntry) -> bool {
    /// All that is read only when it is needed, each with its primitive and its name.
    fn lists(entry: &MeshEntry) -> Vec<(usize, &str, Option<&Samples>)> {
        let mut lists = Vec::new();
        for (primitive, (targets, unread)) in entry.targets.iter().zip(&entry.unread).enumerate() {
            let deltas = targets.iter().flat_map(|target| [&target.positions, &target.normals]);
            lists.extend(deltas.map(|deltas| (primitive, "", deltas.as_ref())));
            lists.extend(unread.attributes.iter().map(|(name, values)| (primitive, name.as_str(), Some(values))));
        }
        lists
    }
    let (own, others) = (lists(a), lists(b));
    a.unread.iter().map(|unread| &unread.properties).eq(b.unread.iter().map(|unread| &unread.properties))
        && own.len() == others.len()
        && own
            .iter()
            .zip(others)
            .all(|(a, b)| (a.0, a.1) == (b.0, b.1) && a.2.map(Samples::read) == b.2.map(Samples::read))
}
