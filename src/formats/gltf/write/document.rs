//! The glTF document that a save works on: the opened file's JSON, with imports and new data appended.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::declarations::declare;
use super::references::{Kind, PerKind, map_root_links};
use crate::formats::gltf::accessor::{Accessor, Component, ElementType};
use crate::formats::gltf::extensions::{Indices, indices_of, names_on};
use crate::formats::gltf::json::{Json, as_index, ensure_memory_for};
use crate::formats::{Error, Warnings};
use crate::scene::{GltfSource, SideFile};

/// A member of buffers and images while they are worked on: their place in `blobs`. It follows them when they are renumbered.
const BLOB: &str = "\0blob";
pub(super) const VERTEX_TARGET: Option<u32> = Some(34962);
pub(super) const INDEX_TARGET: Option<u32> = Some(34963);

/// The bytes of a buffer or of an image file.
#[derive(Clone, Default)]
pub(super) struct Blob {
    pub bytes: Bytes,
    /// It belongs to the opened file, and is as it was there.
    pub in_base: bool,
    pub changed: bool,
    /// Where an image is from.
    pub file: Option<Arc<SideFile>>,
}

#[derive(Default)]
pub(super) struct Gltf {
    pub json: Value,
    pub blobs: Vec<Blob>,
    /// The buffers that may have bytes which no view reads any more.
    pub holed: FxHashSet<usize>,
    /// The accessors and views whose data has been written again in another form.
    pub superseded: FxHashSet<(Kind, usize)>,
    /// New data, and the buffer that stands for it.
    fresh: Vec<u8>,
    fresh_buffer: Option<usize>,
}

pub(super) fn parse(source: &GltfSource) -> Result<Value, Error> {
    // A save works on a copy of it too.
    ensure_memory_for(&source.json, 3)?;
    serde_json::from_slice(&source.json).map_err(Error::new)
}

pub(super) fn empty() -> Value {
    json!({"asset": {"version": "2.0", "generator": "raypick"}, "scene": 0, "scenes": [{}]})
}

/// Where an imported file's items are in the document.
#[derive(Default)]
pub(super) struct Imported {
    /// Where each of its arrays starts.
    pub starts: PerKind<usize>,
    /// Its nodes, which are not in the document yet.
    pub nodes: Vec<Value>,
}

impl Gltf {
    pub fn new(base: Option<(&GltfSource, &Value)>) -> Self {
        let mut document = Self::default();
        let mut json = base.map_or_else(empty, |(_, json)| json.clone());
        if let Some((source, _)) = base {
            document.attach_blobs(&mut json, source, true);
        }
        Self { json, ..document }
    }

    fn attach_blobs(&mut self, json: &mut Value, source: &GltfSource, in_base: bool) {
        let buffers =
            source.buffers.iter().map(|bytes| bytes.clone().map(|bytes| Blob { bytes, in_base, ..Blob::default() }));
        let images = source.image_files.iter().map(|file| {
            Some(Blob { bytes: file.as_ref()?.state().bytes?, in_base, changed: false, file: file.clone() })
        });
        for (kind, blobs) in [(Kind::Buffer, buffers.collect::<Vec<_>>()), (Kind::Image, images.collect())] {
            for (item, blob) in kind.of_mut(json).iter_mut().zip(blobs) {
                item.set_at(&[BLOB], blob.map(|blob| self.add_blob(blob).into()));
            }
        }
    }

    fn add_blob(&mut self, blob: Blob) -> usize {
        self.blobs.push(blob);
        self.blobs.len() - 1
    }

    /// Makes an image a side file with this content.
    pub fn attach_image(&mut self, index: usize, blob: Blob) {
        let place = self.add_blob(blob);
        self.item(Kind::Image, index)[BLOB] = place.into();
    }

    /// Those that are sealed.
    pub fn buffers(&self) -> Vec<Option<Bytes>> {
        (0..self.count(Kind::Buffer))
            .map(|index| Some(self.blobs[self.blob_of(Kind::Buffer, index)?].bytes.clone()))
            .collect()
    }

    /// Notes that the accessors and views which an item names have been written again.
    pub fn supersede_data_of(&mut self, kind: Kind, mut item: Value) {
        let mut links = Vec::new();
        kind.each_link(&mut item, |kind, index| links.push((kind, index)));
        for (kind, index) in links.into_iter().filter(|(kind, _)| matches!(kind, Kind::Accessor | Kind::View)) {
            self.supersede(kind, index);
        }
    }

    pub fn supersede(&mut self, kind: Kind, index: usize) {
        if let Some(item) = kind.of(&self.json).get(index)
            && self.superseded.insert((kind, index))
        {
            self.supersede_data_of(kind, item.clone());
        }
    }

    pub fn blob_of(&self, kind: Kind, index: usize) -> Option<usize> {
        as_index(&kind.of(&self.json).get(index)?[BLOB])
    }

    pub fn take_blob(&mut self, kind: Kind, index: usize) -> Option<Blob> {
        let place = as_index(&self.item(kind, index).remove_at(&[BLOB])?)?;
        self.blobs.get(place).cloned()
    }

    pub fn count(&self, kind: Kind) -> usize {
        kind.of(&self.json).len()
    }

    pub fn item(&mut self, kind: Kind, index: usize) -> &mut Value {
        &mut kind.of_mut(&mut self.json)[index]
    }

    pub fn push(&mut self, kind: Kind, item: Value) -> usize {
        self.json.make(kind.path()).items().push(item);
        self.count(kind) - 1
    }

    pub fn push_copy(&mut self, kind: Kind, index: usize) -> usize {
        self.push(kind, kind.of(&self.json)[index].clone())
    }

    /// Appends all of another file but its scenes and nodes, whose new indices `node_index` gives.
    pub fn import(
        &mut self,
        source: &GltfSource,
        node_index: impl Fn(usize) -> usize,
        warnings: &Warnings,
    ) -> Result<Imported, Error> {
        let mut json = parse(source)?;
        let mut unknown = BTreeSet::new();
        strip_unknown(&mut json, &mut unknown);
        for name in &unknown {
            warnings.add(format!("{name} is left out of what was imported: it can't do without the rest of its file"))
        }
        self.attach_blobs(&mut json, source, false);
        let starts = Kind::ALL.map(|kind| self.count(kind));
        let mut nodes = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Scene) {
            for mut item in kind.of_mut(&mut json).iter_mut().map(Value::take) {
                kind.map_links(&mut item, &mut |kind, index| match kind {
                    Kind::Node => node_index(index),

                    _ => index + starts[kind as usize],
                });
                if kind == Kind::Node { nodes.push(item) } else { _ = self.push(kind, item) }
            }
        }
        let (own, theirs) = (self.json["asset"].text("copyright"), json["asset"].text("copyright"));
        if !own.contains(theirs) {
            let both = if own.is_empty() { theirs.to_owned() } else { format!("{own}; {theirs}") };
            self.json.set_at(&["asset", "copyright"], Some(both.into()));
        }
        // These are dropped again at the end unless something that is left uses them.
        for list in ["extensionsUsed", "extensionsRequired"] {
            for name in
                json.list(list).iter().filter_map(Value::as_str).filter(|name| indices_of(name) == Indices::Mended)
            {
                declare(&mut self.json, list, name);
            }
        }
        Ok(Imported { starts, nodes })
    }

    /// Appends new data, and returns its buffer and offset. [`Self::seal`] must follow.
    pub fn append(&mut self, bytes: &[u8]) -> (usize, usize) {
        let buffer = self.fresh_buffer.unwrap_or_else(|| self.push(Kind::Buffer, json!({"byteLength": 0})));
        self.fresh_buffer = Some(buffer);
        let offset = self.fresh.len().next_multiple_of(4);
        self.fresh.resize(offset, 0);
        self.fresh.extend_from_slice(bytes);
        (buffer, offset)
    }

    /// Makes what has been appended a buffer like any other.
    pub fn seal(&mut self) {
        if let Some(buffer) = self.fresh_buffer.take() {
            let bytes = Bytes::from(std::mem::take(&mut self.fresh));
            *self.item(Kind::Buffer, buffer) = json!({"byteLength": bytes.len(), BLOB: self.add_blob(Blob { bytes, changed: true, ..Blob::default() })});
        }
    }

    pub fn push_view(&mut self, bytes: &[u8]) -> usize {
        let (buffer, offset) = self.append(bytes);
        self.push(Kind::View, json!({"buffer": buffer, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    /// With a view of its own.
    pub fn push_accessor(&mut self, data: &Accessor, target: Option<u32>, with_bounds: bool) -> usize {
        let view = self.push_view(&data.bytes);
        let padded = data.stride != data.layout.size();
        self.item(Kind::View, view).set_at(&["byteStride"], padded.then(|| data.stride.into()));
        self.item(Kind::View, view).set_at(&["target"], target.map(Value::from));
        self.push_description(data, Some(view), with_bounds)
    }

    /// An accessor for data that is stored already. `with_bounds` adds `min` and `max`, which positions and times need.
    pub fn push_description(&mut self, data: &Accessor, view: Option<usize>, with_bounds: bool) -> usize {
        let ElementType { component, width, normalized } = data.layout;
        let mut accessor = json!({"bufferView": view, "componentType": component as u32, "count": data.count, "type": data.layout.type_name()});
        accessor.set_at(&["bufferView"], view.map(Value::from));
        accessor.set_at(&["normalized"], normalized.then_some(true.into()));
        for (key, pick) in
            [("min", f64::min as fn(f64, f64) -> f64), ("max", f64::max)].into_iter().filter(|_| with_bounds)
        {
            let extreme = |lane| (0..data.count).map(|index| data.raw(index, lane)).reduce(pick).unwrap_or_default();
            accessor[key] = (0..width)
                .map(extreme)
                .map(|value| if component == Component::F32 { json!(value) } else { json!(value as i64) })
                .collect();
        }
        self.push(Kind::Accessor, accessor)
    }

    /// Gives items new indices, and mends the links to them. `None` drops one; where several get the same index, the first stays.
    pub fn renumber(&mut self, new_indices: &PerKind<Option<Vec<Option<usize>>>>) {
        let mut map = |kind: Kind, index: usize| {
            new_indices[kind as usize].as_ref().and_then(|new| *new.get(index)?).unwrap_or(index)
        };
        for kind in Kind::ALL {
            if let Some(new) = &new_indices[kind as usize] {
                let mut kept: Vec<_> = new
                    .iter()
                    .zip(kind.of_mut(&mut self.json))
                    .filter_map(|(new, item)| Some(((*new)?, item.take())))
                    .collect();
                kept.sort_by_key(|(index, _)| *index);
                kept.dedup_by_key(|(index, _)| *index);
                self.json
                    .set_at(kind.path(), (!kept.is_empty()).then(|| kept.into_iter().map(|(_, item)| item).collect()));
            }
            for item in kind.of_mut(&mut self.json).iter_mut() {
                kind.map_links(item, &mut map);
            }
        }
        map_root_links(&mut self.json, &mut map);
    }
}

fn strip_unknown(value: &mut Value, stripped: &mut BTreeSet<String>) {
    for name in names_on(value).into_iter().filter(|name| indices_of(name) != Indices::Mended) {
        value.remove_at(&["extensions", &name]);
        stripped.insert(name);
    }
    match value {
        Value::Array(items) => {
            for item in items.iter_mut() {
                strip_unknown(item, stripped);
            }
        }
        Value::Object(members) => {
            for (_, member) in members.iter_mut().filter(|(key, _)| *key != "extras") {
                strip_unknown(member, stripped);
            }
        }
        _ => {}
    }
}
