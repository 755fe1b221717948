//! Has meshes, animations and skins use one accessor where several have the same content.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::document::Gltf;
use super::references::Kind;
use crate::formats::gltf::accessor::{Accessor, Binary};
use crate::formats::gltf::json::{Json, as_index};

pub(super) fn share(document: &mut Gltf) {
    let twins = twins(document);
    for kind in [Kind::Mesh, Kind::Animation, Kind::Skin] {
        for item in kind.of_mut(&mut document.json) {
            kind.map_links(item, &mut |kind, index| {
                twins.get(&index).filter(|_| kind == Kind::Accessor).map_or(index, |&first| first)
            });
        }
    }
    for &index in twins.keys() {
        document.supersede(Kind::Accessor, index);
    }
}

/// For each accessor that repeats an earlier one, that one.
fn twins(document: &mut Gltf) -> FxHashMap<usize, usize> {
    // glTF allows a view only one kind of use.
    let mut uses = FxHashMap::default();
    for kind in [Kind::Mesh, Kind::Animation, Kind::Skin] {
        for item in kind.of_mut(&mut document.json) {
            kind.each_link(item, |target, index| {
                uses.extend((target == Kind::Accessor).then_some((index, (kind, false))))
            });
            let indices = item.list("primitives").iter().filter_map(|primitive| as_index(&primitive["indices"]));
            uses.extend(indices.map(|index| (index, (kind, true))));
        }
    }
    let (json, buffers) = (&document.json, document.buffers());
    let (binary, mut known, mut twins) =
        (Binary::new(json, &buffers), FxHashMap::<_, Vec<(usize, Accessor)>>::default(), FxHashMap::default());
    // One without a view holds zeros, or stands for Draco's data.
    for (index, accessor) in
        Kind::Accessor.of(json).iter().enumerate().filter(|(_, accessor)| !accessor["bufferView"].is_null())
    {
        let Some(usage) = uses.get(&index) else { continue };
        let Ok(data) = binary.accessor_at(index) else { continue };
        let mut checksum = crc32fast::Hasher::new();
        elements(&data).for_each(|element| checksum.update(element));
        let described: Value = ["componentType", "type", "normalized", "count", "min", "max", "extras", "extensions"]
            .map(|key| accessor[key].clone())
            .into();
        let alike = known.entry((usage, described, checksum.finalize())).or_default();
        match alike.iter().find(|(_, other)| elements(other).eq(elements(&data))) {
            Some(&(first, _)) => _ = twins.insert(index, first),
            None => alike.push((index, data)),
        }
    }
    twins
}

fn elements(data: &Accessor) -> impl Iterator<Item = &[u8]> {
    (0..data.count).map(|index| data.element(index))
}
