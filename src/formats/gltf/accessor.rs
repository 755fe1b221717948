//! Buffer views and accessors, checked against the bytes that are there.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use serde_json::{Value, json};

use super::compression;
use super::extensions::DRACO;
use super::json::{Json, as_index};
use crate::formats::{Error, Located, Warnings, limits};
use crate::scene::{Scalar, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn of(json: &Value) -> Result<Self, Error> {
        let code = json.required("componentType")?;
        // 5124 is a signed int, which only indices use, against the rules but harmlessly.
        let wanted = if code == 5124 { 5125 } else { code };
        let found = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32]
            .into_iter()
            .find(|&kind| kind as usize == wanted);
        found.ok_or_else(|| Error::new(format!("componentType {code} is unknown")))
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::I8 => Scalar::I8,
            Self::U8 => Scalar::U8,
            Self::I16 => Scalar::I16,
            Self::U16 => Scalar::U16,
            Self::U32 => Scalar::U32,
            Self::F32 => Scalar::F32,
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// What an accessor's elements are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ElementType {
    pub component: Component,
    pub width: usize,
    pub normalized: bool,
}

const TYPES: [(&str, usize); 7] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT2", 4), ("MAT3", 9), ("MAT4", 16)];

impl ElementType {
    pub const fn floats(width: usize) -> Self {
        Self { component: Component::F32, width, normalized: false }
    }

    pub fn of(accessor: &Value) -> Result<Self, Error> {
        let kind = TYPES
            .iter()
            .find(|(name, _)| *name == accessor.text("type"))
            .ok_or_else(|| Error::new("its type is missing or unknown"))?;
        Ok(Self { component: Component::of(accessor)?, width: kind.1, normalized: accessor["normalized"] == true })
    }

    pub fn type_name(self) -> &'static str {
        TYPES.iter().find(|(_, width)| *width == self.width).map_or("SCALAR", |(name, _)| name)
    }

    pub fn size(self) -> usize {
        self.component.size() * self.width
    }
}

#[derive(Clone)]
pub(super) struct Accessor {
    /// Holds all `count` elements.
    pub bytes: Bytes,
    pub stride: usize,
    pub count: usize,
    pub layout: ElementType,
}

impl Accessor {
    pub fn packed(bytes: Vec<u8>, layout: ElementType) -> Self {
        Self { count: bytes.len() / layout.size(), bytes: bytes.into(), stride: layout.size(), layout }
    }

    #[inline]
    pub fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.layout.size()]
    }

    /// One component as it is stored, or zero past the element's end.
    #[inline]
    pub fn raw(&self, index: usize, component: usize) -> f64 {
        let bytes = self.element(index).get(component * self.layout.component.size()..).unwrap_or_default();
        match (self.layout.component, bytes) {
            (Component::F32, &[a, b, c, d, ..]) => f32::from_le_bytes([a, b, c, d]).into(),
            (Component::U32, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]).into(),
            (Component::U16, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
            (Component::I16, &[a, b, ..]) => i16::from_le_bytes([a, b]).into(),
            (Component::U8, &[a, ..]) => a.into(),
            (Component::I8, &[a, ..]) => a.cast_signed().into(),
            _ => 0.0,
        }
    }

    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f32; N] {
        let full = match (self.layout.component, self.layout.normalized) {
            (Component::F32, _) if let Some(words) = self.element(index).as_chunks().0.first_chunk::<N>() => {
                return words.map(f32::from_le_bytes);
            }
            (Component::I8, true) => 127.0,
            (Component::U8, true) => 255.0,
            (Component::I16, true) => 32767.0,
            (Component::U16, true) => 65535.0,
            _ => return std::array::from_fn(|component| self.raw(index, component) as f32),
        };
        std::array::from_fn(|component| (self.raw(index, component) / full).max(-1.0) as f32)
    }

    /// Every component, element after element.
    pub fn numbers(&self) -> Vec<f32> {
        let mut numbers = Vec::with_capacity(self.count * self.layout.width);
        for index in 0..self.count {
            if self.layout.component == Component::F32 {
                numbers.extend(self.element(index).as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)));
            } else {
                numbers.extend(&self.get::<16>(index)[..self.layout.width]);
            }
        }
        numbers
    }

    pub fn indices(&self) -> Vec<u32> {
        match (self.layout.component, self.stride) {
            (Component::U32, 4) => {
                self.bytes.as_chunks().0.iter().take(self.count).map(|&word| u32::from_le_bytes(word)).collect()
            }
            _ => (0..self.count).map(|index| self.raw(index, 0) as u32).collect(),
        }
    }
}

/// A primitive's vertex data, decompressed.
#[derive(Default)]
pub(super) struct Primitive {
    pub attributes: Vec<(String, Accessor)>,
    /// The attributes whose data can't be had, and why.
    pub unreadable: Vec<(String, Error)>,
    pub indices: Option<Vec<u32>>,
    /// The highest value of the indices' type, which graphics cards take for the end of a strip.
    pub restart: u32,
}

impl Primitive {
    pub fn attribute(&self, name: &str) -> Option<&Accessor> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, accessor)| accessor)
    }

    /// Fails if an attribute that `is_needed` can't be read. Any other costs a warning.
    pub fn require(&self, is_needed: impl Fn(&str) -> bool, warnings: &Warnings) -> Result<(), Error> {
        for (name, error) in &self.unreadable {
            if is_needed(name) {
                return Err(error.clone());
            }
            warnings.add(format!("the attribute {name} can't be read, and goes unused: {}", error.message));
        }
        Ok(())
    }
}

/// The elements of a sparse accessor that differ from its base, and where they go.
struct Sparse {
    places: Vec<u32>,
    values: Accessor,
}

/// The binary data of one file.
pub(super) struct Binary<'a> {
    json: &'a Value,
    buffers: &'a [Option<Bytes>],
    decompressed: Vec<OnceLock<Result<Bytes, Error>>>,
    /// Sparse accessors, filled in. Many primitives may share one.
    expanded: Vec<OnceLock<Result<Accessor, Error>>>,
    expanded_bytes: AtomicUsize,
}

impl<'a> Binary<'a> {
    pub fn new(json: &'a Value, buffers: &'a [Option<Bytes>]) -> Self {
        let decompressed = json.list("bufferViews").iter().map(|_| OnceLock::new()).collect();
        let expanded = json.list("accessors").iter().map(|_| OnceLock::new()).collect();
        Self { json, buffers, decompressed, expanded, expanded_bytes: AtomicUsize::new(0) }
    }

    /// Counts memory that the file's own size doesn't account for.
    pub fn expand(&self, bytes: usize) -> Result<(), Error> {
        limits::EXPANDED_BYTES.spend(&self.expanded_bytes, bytes)?;
        // Decoders hold it twice for a while.
        Ok(memory::ensure(2 * bytes)?)
    }

    fn slice(&self, range: &Value) -> Result<Bytes, Error> {
        let index = range.reference("buffer", self.buffers.len())?.ok_or_else(|| Error::new("buffer is missing"))?;
        let buffer = self.buffers[index].as_ref().ok_or_else(|| Error::new(format!("buffer {index} has no data")))?;
        let start = range.whole("byteOffset")?.unwrap_or(0);
        let end = start + range.required("byteLength")?;
        let short = || Error::new(format!("it ends at byte {end}, but buffer {index} has only {} bytes", buffer.len()));
        (end <= buffer.len()).then(|| buffer.slice(start..end)).ok_or_else(short)
    }

    /// The bytes and the stride of the view that `user` names.
    pub fn view(&self, user: &Value) -> Result<Option<(Bytes, Option<usize>)>, Error> {
        let Some(index) = user.reference("bufferView", self.decompressed.len())? else { return Ok(None) };
        let view = &self.json["bufferViews"][index];
        let bytes = match compression::meshopt_of(view).map(|name| view.extension(name)) {
            Some(packed) => self.decompressed[index]
                .get_or_init(|| compression::meshopt(packed, &self.slice(packed)?, self))
                .clone(),
            None => self.slice(view),
        };
        let stride = view.whole("byteStride").map(|stride| stride.filter(|&stride| stride > 0));
        bytes.and_then(|bytes| Ok(Some((bytes, stride?)))).at(|| format!("bufferViews[{index}]"))
    }

    fn elements(&self, user: &Value, layout: ElementType, count: usize) -> Result<Option<Accessor>, Error> {
        let Some((bytes, stride)) = self.view(user)? else { return Ok(None) };
        let (start, stride) = (user.whole("byteOffset")?.unwrap_or(0), stride.unwrap_or(layout.size()));
        let end = count
            .checked_sub(1)
            .map_or(start, |last| last.saturating_mul(stride).saturating_add(start + layout.size()));
        if end > bytes.len() {
            return Err(Error::new(format!(
                "its {count} elements need {end} bytes, but its buffer view has {}",
                bytes.len()
            )));
        }
        Ok(Some(Accessor { bytes: bytes.slice(start..end), stride, count, layout }))
    }

    /// The accessor that `user` names under `key`.
    pub fn accessor(&self, user: &Value, key: &str) -> Result<Option<Accessor>, Error> {
        // Old exporters write -1 for one that is absent.
        if user[key] == -1 {
            return Ok(None);
        }
        let Some(index) = user.reference(key, self.expanded.len())? else { return Ok(None) };
        let json = &self.json["accessors"][index];
        let accessor = if json["sparse"].is_null() {
            self.read_accessor(json)
        } else {
            self.expanded[index].get_or_init(|| self.read_accessor(json)).clone()
        };
        accessor.map(Some).at(|| format!("accessors[{index}]"))
    }

    /// As [`Self::accessor`], for an index that is at hand.
    pub fn accessor_at(&self, index: usize) -> Result<Accessor, Error> {
        self.accessor(&json!({"accessor": index}), "accessor")?.ok_or_else(|| Error::new("there is no such accessor"))
    }

    /// Fails as [`Self::accessor`] would, without filling a sparse one in.
    pub fn check_accessor(&self, user: &Value, key: &str) -> Result<(), Error> {
        let Some(index) = as_index(&user[key]) else { return Ok(()) };
        user.reference(key, self.expanded.len())?;
        self.parts_of(&self.json["accessors"][index]).map(drop).at(|| format!("accessors[{index}]"))
    }

    fn parts_of(&self, json: &Value) -> Result<(Accessor, Option<Sparse>), Error> {
        let (layout, count) = (ElementType::of(json)?, json.required("count")?);
        let dense = match self.elements(json, layout, count)? {
            Some(dense) => dense,
            None => {
                check_zeros(count, self.buffers.iter().flatten().map(Bytes::len).sum())?;
                Accessor { bytes: Bytes::from_static(&[0; 64]), stride: 0, count, layout }
            }
        };
        let sparse = &json["sparse"];
        if sparse.is_null() {
            return Ok((dense, None));
        }
        let part = |key: &str, layout: ElementType| {
            let elements = self.elements(&sparse[key], layout, sparse.required("count")?)?;
            elements.ok_or_else(|| Error::new(format!("sparse.{key} has no bufferView")))
        };
        let places =
            part("indices", ElementType { component: Component::of(&sparse["indices"])?, ..ElementType::floats(1) })?
                .indices();
        let values = part("values", layout)?;
        match places.iter().find(|&&place| place as usize >= count) {
            Some(place) => Err(Error::new(format!("sparse index {place} is out of range: there are {count}"))),
            None => Ok((dense, Some(Sparse { places, values }))),
        }
    }

    fn read_accessor(&self, json: &Value) -> Result<Accessor, Error> {
        let (dense, sparse) = self.parts_of(json)?;
        let Some(Sparse { places, values }) = sparse else { return Ok(dense) };
        let Accessor { count, layout, .. } = dense;
        self.expand(count * layout.size())?;
        let mut bytes: Vec<_> = (0..count).flat_map(|index| dense.element(index)).copied().collect();
        for (row, place) in places.into_iter().enumerate() {
            bytes[place as usize * layout.size()..][..layout.size()].copy_from_slice(values.element(row));
        }
        Ok(Accessor::packed(bytes, layout))
    }

    /// Adds the accessors in an object of attributes.
    fn add_attributes(&self, json: &Value, leave_out: &Value, primitive: &mut Primitive) {
        for name in
            json.as_object().into_iter().flat_map(|members| members.keys()).filter(|name| leave_out[name].is_null())
        {
            match self.accessor(json, name) {
                Ok(accessor) => primitive.attributes.extend(accessor.map(|accessor| (name.clone(), accessor))),
                Err(error) => primitive.unreadable.push((name.clone(), error)),
            }
        }
    }

    /// A morph target, or a node's instances.
    pub fn attributes(&self, json: &Value) -> Primitive {
        let mut primitive = Primitive::default();
        self.add_attributes(json, &Value::Null, &mut primitive);
        primitive
    }

    pub fn primitive(&self, json: &Value) -> Result<Primitive, Error> {
        let (draco, mut primitive) = (json.extension(DRACO), Primitive::default());
        if let Some((bytes, _)) = self.view(draco)? {
            primitive = compression::draco(&bytes, json, self.json, self).at(|| DRACO.into())?;
        } else if let Some(indices) = self.accessor(json, "indices")? {
            primitive.restart = u32::MAX >> (32 - 8 * indices.layout.component.size());
            primitive.indices = Some(indices.indices());
        }
        self.add_attributes(&json["attributes"], &draco["attributes"], &mut primitive);
        let count = primitive.attribute("POSITION").map_or(0, |positions| positions.count);
        for (name, short) in primitive.attributes.extract_if(.., |(_, accessor)| accessor.count < count) {
            let cause =
                format!("the accessor of {name} has {} elements, but that of POSITION has {count}", short.count);
            primitive.unreadable.push((name, Error::new(cause)));
        }
        Ok(primitive)
    }
}

/// Zeros take no room in the file, but there can't be many more of them than of anything else in it.
pub(super) fn check_zeros(count: usize, buffer_bytes: usize) -> Result<(), Error> {
    if count > buffer_bytes.saturating_mul(64).saturating_add(65_536) {
        Err(Error::new(format!("it counts {count} elements, but has no data")))
    } else {
        Ok(())
    }
}
