//! Buffer views that meshopt compresses: making them, expanding them, and taking out what nothing reads any more.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use optimesh::{indexcodec, vertexcodec};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::formats::gltf::accessor::{Accessor, Binary, ElementType};
use crate::formats::gltf::compression::{self, meshopt_of};
use crate::formats::gltf::extensions::MESHOPT;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::write::declarations::require;
use crate::formats::gltf::write::document::{Gltf, VERTEX_TARGET};
use crate::formats::gltf::write::references::{Kind, PerKind, root_links};
use crate::formats::gltf::write::trim::{set_offset, span_of};
use crate::formats::{Error, Warnings};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Mode {
    Attributes,
    Triangles,
    Indices,
}

impl Mode {
    const ALL: [Self; 3] = [Self::Attributes, Self::Triangles, Self::Indices];

    fn name(self) -> &'static str {
        ["ATTRIBUTES", "TRIANGLES", "INDICES"][self as usize]
    }

    fn encode(self, bytes: &[u8], stride: usize) -> Result<Vec<u8>, Error> {
        let count = bytes.len() / stride;
        let index = |element: &[u8]| element.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
        let indices: Vec<_> = bytes.chunks_exact(stride).take_while(|_| self != Self::Attributes).map(index).collect();
        let vertices = indices.iter().max().map_or(0, |&last| last as usize + 1);
        let mut packed = vec![
            0;
            match self {
                Self::Attributes => vertexcodec::encode_vertex_buffer_bound(count, stride),
                Self::Triangles => indexcodec::encode_index_buffer_bound(count, vertices),
                Self::Indices => indexcodec::encode_index_sequence_bound(count, vertices),
            }
        ];
        let length = match self {
            // The extension allows only the codec's first version.
            Self::Attributes => vertexcodec::encode_vertex_buffer_level(&mut packed, bytes, count, stride, 2, 0),
            Self::Triangles => indexcodec::encode_index_buffer(&mut packed, &indices),
            Self::Indices => indexcodec::encode_index_sequence(&mut packed, &indices),
        };
        packed.truncate(length);
        Some(packed).filter(|_| length > 0).ok_or_else(|| Error::new("meshopt can't encode the data"))
    }
}

/// One accessor's elements, as the codec is to get them.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub mode: Mode,
    /// Empty for none.
    pub filter: &'static str,
    pub label: String,
    pub stride: usize,
    pub bytes: Vec<u8>,
}

impl Stream {
    pub fn of(values: &Accessor, filter: &'static str) -> Self {
        Self {
            mode: Mode::Attributes,
            filter,
            label: String::new(),
            stride: values.stride,
            bytes: values.bytes.to_vec(),
        }
    }
}

/// A view's target, mode, filter, stride and label.
type ViewKey = (Option<u32>, Mode, &'static str, usize, String);

/// An accessor's target, type and extras.
type Usage = (Option<u32>, ElementType, Option<Value>);

#[derive(Default)]
pub(super) struct Streams {
    /// The views to be, each with its bytes, and its accessors with their offsets. Each view costs a few hundred bytes.
    views: BTreeMap<ViewKey, (Vec<u8>, Vec<[usize; 2]>)>,
    known: FxHashMap<(Usage, Stream), usize>,
}

impl Streams {
    /// For the accessor that is about to get this index, unless there is one with the same data, which is returned.
    /// Primitives that shared their vertices would otherwise each have a copy.
    pub fn add(&mut self, accessor: usize, usage: Usage, stream: Stream) -> Option<usize> {
        let key = (usage.0, stream.mode, stream.filter, stream.stride, stream.label.clone());
        match self.known.entry((usage, stream)) {
            Entry::Occupied(same) => Some(*same.get()),
            Entry::Vacant(new) => {
                let (all, accessors) = self.views.entry(key).or_default();
                accessors.push([accessor, all.len()]);
                all.extend(&new.key().1.bytes);
                new.insert(accessor);
                None
            }
        }
    }

    pub fn finish(self, document: &mut Gltf) -> Result<(), Error> {
        if self.views.is_empty() {
            return Ok(());
        }
        let name = Kind::View.of(&document.json).iter().find_map(meshopt_of).unwrap_or(MESHOPT[0]);
        let fallback = document.push(Kind::Buffer, json!({"byteLength": 0, "extensions": {name: {"fallback": true}}}));
        let mut length = 0;
        for ((target, mode, filter, stride, _), (bytes, accessors)) in self.views {
            let packed = mode.encode(&bytes, stride)?;
            let (buffer, offset) = document.append(&packed);
            let mut view = json!({"buffer": fallback, "byteOffset": length, "byteLength": bytes.len()});
            view.set_at(&["byteStride"], (target == VERTEX_TARGET).then(|| stride.into()));
            view.set_at(&["target"], target.map(Value::from));
            view["extensions"][name] = json!({
                "buffer": buffer, "byteOffset": offset, "byteLength": packed.len(),
                "byteStride": stride, "count": bytes.len() / stride, "mode": mode.name(),
            });
            view.set_at(&["extensions", name, "filter"], (!filter.is_empty()).then(|| filter.into()));
            let view = document.push(Kind::View, view);
            for [accessor, offset] in accessors {
                document.item(Kind::Accessor, accessor)["bufferView"] = view.into();
                set_offset(document.item(Kind::Accessor, accessor), offset);
            }
            length += bytes.len().next_multiple_of(4);
        }
        document.item(Kind::Buffer, fallback)["byteLength"] = length.into();
        require(&mut document.json, name);
        Ok(())
    }
}

/// The kept views that are compressed, each with the name of its extension.
fn compressed(document: &Gltf, kept: &PerKind<Vec<bool>>) -> Vec<(usize, &'static str)> {
    let views = Kind::View.of(&document.json).iter().enumerate().filter(|&(index, _)| kept[Kind::View as usize][index]);
    views.filter_map(|(index, view)| Some((index, meshopt_of(view)?))).collect()
}

pub(super) fn expand(document: &mut Gltf, kept: &PerKind<Vec<bool>>, warnings: &Warnings) {
    let (views, buffers) = (compressed(document, kept), document.buffers());
    let binary = Binary::new(&document.json, &buffers);
    let contents: Vec<_> = views.iter().map(|(index, _)| binary.view(&json!({"bufferView": index}))).collect();
    for ((index, name), content) in views.into_iter().zip(contents) {
        let warn = |error: Error| warnings.add(format!("a view stays compressed: {}", error.message));
        let Ok(Some((bytes, _))) = content.map_err(warn) else { continue };
        let (buffer, offset) = document.append(&bytes);
        let view = document.item(Kind::View, index);
        let old = [
            as_index(&view["buffer"]),
            view.remove_at(&["extensions", name]).and_then(|packed| as_index(&packed["buffer"])),
        ];
        view["buffer"] = buffer.into();
        set_offset(view, offset);
        document.holed.extend(old.into_iter().flatten());
    }
}

/// Encodes anew, with the same values, the views that have lost accessors.
pub(super) fn thin_out(document: &mut Gltf, kept: &PerKind<Vec<bool>>) {
    let (mut users, mut lost) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    let mut read_whole: FxHashSet<_> =
        root_links(&mut document.json).into_iter().filter(|link| link.0 == Kind::View).map(|link| link.1).collect();
    for kind in [Kind::Accessor, Kind::Image, Kind::Mesh] {
        for (index, item) in kind.of_mut(&mut document.json).iter_mut().enumerate() {
            let is_plain = kind == Kind::Accessor && item["sparse"].is_null();
            kind.each_link(item, |target, view| match (target, kept[kind as usize][index]) {
                (Kind::View, false) => _ = lost.insert(view),
                (Kind::View, true) if is_plain => users.entry(view).or_default().push(index),
                (Kind::View, true) => _ = read_whole.insert(view),
                _ => {}
            });
        }
    }
    let buffers = document.buffers();
    for (index, name) in
        compressed(document, kept).into_iter().filter(|(view, _)| lost.contains(view) && !read_whole.contains(view))
    {
        let accessors = users.remove(&index).unwrap_or_default();
        let Some(thinned) = thinned(&document.json, &buffers, (index, name), &accessors) else { continue };
        let (buffer, offset) = document.append(&thinned.packed);
        let view = document.item(Kind::View, index);
        view["byteLength"] = thinned.length.into();
        let packed = &mut view["extensions"][name];
        let old = as_index(&packed["buffer"]);
        for (key, value) in
            [("buffer", buffer), ("byteOffset", offset), ("byteLength", thinned.packed.len()), ("count", thinned.count)]
        {
            packed[key] = value.into();
        }
        document.holed.extend(old);
        for (accessor, offset) in accessors.into_iter().zip(thinned.offsets) {
            set_offset(document.item(Kind::Accessor, accessor), offset);
        }
    }
}

struct Thinned {
    packed: Vec<u8>,
    /// Of its bytes and its elements once it is decoded.
    length: usize,
    count: usize,
    /// For each accessor.
    offsets: Vec<usize>,
}

/// `None` unless it gets smaller, and decodes to the very same.
fn thinned(
    json: &Value,
    buffers: &[Option<bytes::Bytes>],
    (index, name): (usize, &str),
    accessors: &[usize],
) -> Option<Thinned> {
    let (view, binary) = (&json["bufferViews"][index], Binary::new(&Value::Null, buffers));
    // A fallback that has data would have to be thinned too.
    buffers.get(as_index(&view["buffer"])?)?.is_none().then_some(())?;
    let mut header = view.extension(name).clone();
    header.remove_at(&["filter"]);
    let (stride, mode) =
        (as_index(&header["byteStride"])?, Mode::ALL.into_iter().find(|mode| header["mode"] == mode.name())?);
    let old = span_of(&header).and_then(|(buffer, span)| buffers.get(buffer)?.as_ref()?.get(span))?;
    let (all, unit) =
        (compression::meshopt(&header, old, &binary).ok()?, stride * if mode == Mode::Triangles { 3 } else { 1 });
    let part_of = |&accessor: &usize| -> Option<Range<usize>> {
        let accessor = &json["accessors"][accessor];
        let (start, size) = (as_index(&accessor["byteOffset"]).unwrap_or(0), ElementType::of(accessor).ok()?.size());
        let step = as_index(&view["byteStride"]).unwrap_or(size);
        Some(start..(start + size).checked_add(as_index(&accessor["count"])?.checked_sub(1)?.checked_mul(step)?)?)
    };
    let parts: Vec<_> = accessors.iter().map(part_of).collect::<Option<_>>()?;
    let mut is_read = vec![false; all.len() / unit];
    for part in &parts {
        is_read.get_mut(part.start / unit..part.end.div_ceil(unit))?.fill(true);
    }
    let (mut bytes, mut starts) = (Vec::new(), Vec::new());
    for (element, is_read) in all.chunks_exact(unit).zip(is_read) {
        starts.push(bytes.len());
        bytes.extend(element.iter().filter(|_| is_read));
    }
    let (packed, count) = (mode.encode(&bytes, stride).ok()?, bytes.len() / stride);
    header["count"] = count.into();
    (count > 0 && packed.len() < old.len() && compression::meshopt(&header, &packed, &binary).ok()? == bytes)
        .then_some(())?;
    let offsets = parts.iter().map(|part| starts[part.start / unit] + part.start % unit).collect();
    Some(Thinned { packed, length: bytes.len(), count, offsets })
}
