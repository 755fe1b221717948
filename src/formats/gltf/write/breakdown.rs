//! Tells what each mesh, image and animation of a document takes, in the file and on a GPU.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::document::Gltf;
use super::references::Kind;
use crate::formats::footprint::{Group, Part};
use crate::formats::gltf::accessor::{Binary, ElementType};
use crate::formats::gltf::compression::meshopt_of;
use crate::formats::gltf::container::decode_data_uri;
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{KTX2_MAGIC, size_of_image};

fn links(kind: Kind, item: &Value, wanted: Kind) -> Vec<usize> {
    let mut links = Vec::new();
    kind.each_link(&mut item.clone(), |kind, index| links.extend((kind == wanted).then_some(index)));
    links
}

fn stored_length(view: &Value) -> usize {
    as_index(&meshopt_of(view).map_or(view, |name| view.extension(name))["byteLength"]).unwrap_or(0)
}

/// A GPU pads each of a vertex's values to four bytes.
fn decoded_length(accessor: &Value) -> usize {
    let size = |layout: ElementType| if layout.width == 1 { layout.size() } else { layout.size().next_multiple_of(4) };
    ElementType::of(accessor).map_or(0, size).saturating_mul(as_index(&accessor["count"]).unwrap_or(0))
}

pub(super) fn parts(document: &Gltf) -> Vec<Part> {
    let json = &document.json;
    // Accessors that share a view share its bytes by their sizes.
    let mut demands = FxHashMap::<_, f64>::default();
    for accessor in Kind::Accessor.of(json) {
        for view in links(Kind::Accessor, accessor, Kind::View) {
            *demands.entry(view).or_default() += decoded_length(accessor) as f64;
        }
    }
    let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
    let name_of = |word: &str, index: usize, item: &Value| {
        item["name"].as_str().filter(|name| !name.is_empty()).map_or(format!("{word} {index}"), str::to_owned)
    };
    let owners = [
        (Kind::Mesh, "mesh", Group::Meshes),
        (Kind::Animation, "animation", Group::Animation),
        (Kind::Skin, "skin", Group::Animation),
    ];
    for (kind, word, group) in owners {
        for (index, item) in kind.of(json).iter().enumerate() {
            let views = links(kind, item, Kind::View).into_iter().filter(|&view| seen.insert((Kind::View, view)));
            let (mut bytes, mut decoded) =
                (views.map(|view| stored_length(&json["bufferViews"][view]) as f64).sum::<f64>(), 0);
            for index in
                links(kind, item, Kind::Accessor).into_iter().filter(|&index| seen.insert((Kind::Accessor, index)))
            {
                let accessor = &json["accessors"][index];
                let (length, views) = (decoded_length(accessor), links(Kind::Accessor, accessor, Kind::View));
                let share = |view: usize| {
                    stored_length(&json["bufferViews"][view]) as f64 * length as f64 / demands[&view].max(1.0)
                };
                bytes += views.into_iter().map(share).sum::<f64>();
                decoded = length.saturating_add(decoded);
            }
            let gpu_bytes = if group == Group::Meshes { decoded.min(1 << 40) } else { 0 };
            parts.push(Part { group, name: name_of(word, index, item), bytes: bytes.round() as usize, gpu_bytes });
        }
    }
    let buffers = document.buffers();
    let binary = Binary::new(json, &buffers);
    for (index, image) in Kind::Image.of(json).iter().enumerate() {
        let file = document.blob_of(Kind::Image, index).map(|blob| document.blobs[blob].bytes.clone());
        let file = file
            .or_else(|| Some(binary.view(image).ok()??.0))
            .or_else(|| decode_data_uri(image.text("uri")).ok())
            .unwrap_or_default();
        let (width, height) = size_of_image("", &file).unwrap_or_default();
        // KTX2 stays compressed there, to at most a byte a pixel. Mipmaps add a third.
        let bytes_a_pixel = if file.starts_with(KTX2_MAGIC) { 1 } else { 4 };
        let gpu_bytes = (width as usize * height as usize).min(1 << 40) * bytes_a_pixel * 4 / 3;
        let is_first = as_index(&image["bufferView"]).is_none_or(|view| seen.insert((Kind::View, view)));
        parts.push(Part {
            group: Group::Images,
            name: name_of("image", index, image),
            bytes: if is_first { file.len() } else { 0 },
            gpu_bytes,
        });
    }
    parts
}
