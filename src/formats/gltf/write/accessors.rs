//! Takes out of accessors and views what no reader needs. In a file of many small lists, that is much of its size.

use rustc_hash::FxHashSet;

use super::document::Gltf;
use super::references::Kind;
use crate::formats::gltf::json::{Json, as_index};

pub(super) fn shorten(document: &mut Gltf) {
    let unbounded = unbounded(document);
    for (index, accessor) in Kind::Accessor.of_mut(&mut document.json).iter_mut().enumerate() {
        if unbounded.contains(&index) {
            accessor.remove_at(&["min"]);
            accessor.remove_at(&["max"]);
        }
        if accessor["normalized"] == false {
            accessor.remove_at(&["normalized"]);
        }
    }
    for kind in [Kind::Accessor, Kind::View] {
        for item in kind.of_mut(&mut document.json).iter_mut().filter(|item| item["byteOffset"] == 0) {
            item.remove_at(&["byteOffset"]);
        }
    }
}

/// The accessors whose bounds serve nothing. glTF needs those of positions and times, and an application may read
/// those of its own attributes.
fn unbounded(document: &Gltf) -> FxHashSet<usize> {
    let (json, mut links) = (&document.json, Vec::new());
    for primitive in Kind::Mesh.of(json).iter().flat_map(|mesh| mesh.list("primitives")) {
        let sets = primitive.list("targets").iter().chain([&primitive["attributes"]]);
        let attributes = sets.filter_map(|set| set.as_object()).flatten();
        links.extend(attributes.map(|(name, link)| (link, name == "POSITION" || name.starts_with('_'))));
        links.push((&primitive["indices"], false));
    }
    for sampler in Kind::Animation.of(json).iter().flat_map(|animation| animation.list("samplers")) {
        links.extend([(&sampler["input"], true), (&sampler["output"], false)]);
    }
    links.extend(Kind::Skin.of(json).iter().map(|skin| (&skin["inverseBindMatrices"], false)));
    let with = |bounds: bool| -> FxHashSet<_> {
        links.iter().filter(|link| link.1 == bounds).filter_map(|link| as_index(link.0)).collect()
    };
    &with(false) - &with(true)
}
