//! How each kind of value in an edit is spelled in a script. Ids become names, and names ids.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::Deserialize;
use serde_json::{Value, json};

use super::weighing::Weigher;
use super::{Clip, ClipRecord, Defect, EditError, ImageFile, KeyOffset, Motion};
use crate::geom::{Volume, VolumeKind};
use crate::scene::{
    AnimationId, Compression, ImageEncoding, ImageId, MaterialId, Names, NodeId, Owner, Pointer, PolygonId, Pose,
    SceneData, Shape, VariantId, VertexId,
};

pub(super) struct Writer<'a> {
    pub scene: &'a SceneData,
    pub names: &'a Names,
    pub clip: Option<Arc<ClipRecord>>,
}

pub(super) struct Reader<'a> {
    pub scene: &'a SceneData,
    pub names: &'a Names,
    pub values: std::slice::Iter<'a, Value>,
    /// The last node that was read, which polygons and vertices belong to.
    pub node: Option<NodeId>,
    /// What the script has copied under the number that the line begins with.
    pub clip: Option<&'a Clip>,
}

impl Reader<'_> {
    pub fn next<T: Argument>(&mut self, field: &str) -> Result<T, EditError> {
        let value = self.values.next().ok_or_else(|| EditError::new(format!("its {field} is missing")))?;
        T::read(value, self)?
            .ok_or_else(|| EditError::new(format!("{:.60} won't do as its {field}", value.to_string())))
    }
}

pub(super) trait Argument: Sized {
    fn write(&self, writer: &mut Writer) -> Value;
    /// `None` if the value has the wrong form, and an error if it fits nothing in the scene.
    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError>;
    fn weigh(&self, _: &mut Weigher) {}
}

macro_rules! plain_arguments {
    ($($kind:ty),*) => {$(
        impl Argument for $kind {
            fn write(&self, _: &mut Writer) -> Value {
                json!(self)
            }

            fn read(value: &Value, _: &mut Reader) -> Result<Option<Self>, EditError> {
                Ok(Self::deserialize(value).ok())
            }
        }
    )*};
}

plain_arguments!(bool, usize, f64, String, DVec3, Value, Vec<[VertexId; 2]>, Vec<KeyOffset>, Volume, VolumeKind);
plain_arguments!(Compression, Defect, ImageEncoding, Vec<crate::geom::Plane>);

impl Argument for NodeId {
    fn write(&self, writer: &mut Writer) -> Value {
        writer.names.refer_to(writer.scene, Owner::Node, self.index())
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        reader.node = Some(Self::at(reader.names.resolve(reader.scene, Owner::Node, value)?));
        Ok(reader.node)
    }

    fn weigh(&self, weigher: &mut Weigher) {
        weigher.require(Owner::Node, self.index());
        weigher.subjects.push((Owner::Node, self.index()));
        weigher.work += Weigher::NODE;
    }
}

impl Argument for Vec<NodeId> {
    fn write(&self, writer: &mut Writer) -> Value {
        self.iter().map(|node| node.write(writer)).collect()
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        let references = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        references.iter().map(|reference| NodeId::read(reference, reader)).collect()
    }

    fn weigh(&self, weigher: &mut Weigher) {
        for node in self {
            node.weigh(weigher);
        }
    }
}

/// An item of a table is what an edit is aimed at only if nothing else comes before it.
macro_rules! item_arguments {
    ($($id:ty: $owner:ident),*) => {$(
        impl Argument for $id {
            fn write(&self, writer: &mut Writer) -> Value {
                writer.names.refer_to(writer.scene, Owner::$owner, self.index())
            }

            fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
                Ok(Some(Self::at(reader.names.resolve(reader.scene, Owner::$owner, value)?)))
            }

            fn weigh(&self, weigher: &mut Weigher) {
                weigher.require(Owner::$owner, self.index());
                weigher.subjects.extend(weigher.subjects.is_empty().then_some((Owner::$owner, self.index())));
            }
        }
    )*};
}

item_arguments!(MaterialId: Material, AnimationId: Animation, ImageId: Image, VariantId: Variant);

impl Argument for Pose {
    fn write(&self, writer: &mut Writer) -> Value {
        json!({"animation": self.animation.write(writer), "time": self.time})
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        let Some(time) = value["time"].as_f64() else { return Ok(None) };
        Ok(AnimationId::read(&value["animation"], reader)?.map(|animation| Self { animation, time }))
    }

    fn weigh(&self, weigher: &mut Weigher) {
        weigher.require(Owner::Animation, self.animation.index());
    }
}

impl<T: Argument> Argument for Option<T> {
    fn write(&self, writer: &mut Writer) -> Value {
        self.as_ref().map_or(Value::Null, |inner| inner.write(writer))
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        if value.is_null() { Ok(Some(None)) } else { Ok(T::read(value, reader)?.map(Some)) }
    }

    fn weigh(&self, weigher: &mut Weigher) {
        let before = weigher.subjects.len();
        if let Some(inner) = self {
            inner.weigh(weigher);
        }
        weigher.subjects.truncate(before);
    }
}

/// Such as `3,5-9`.
pub(crate) fn polygon_ranges(text: &str) -> Result<Vec<RangeInclusive<u32>>, String> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
            .filter(|range: &RangeInclusive<u32>| !range.is_empty())
    };
    text.split(',')
        .map(|part| range(part).ok_or_else(|| format!("\"{part}\" is not a polygon number or a range such as 5-9")))
        .collect()
}

fn write_ranges(numbers: &[u32]) -> Value {
    let spell = |run: &[u32]| match *run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(spell).collect::<Vec<_>>().join(",").into()
}

/// Each range stops at `end`: one number past the last is enough to have the edit refused.
fn read_ranges<T>(value: &Value, end: u32, number: fn(u32) -> T) -> Option<Vec<T>> {
    let ranges = match value.as_str()? {
        "" => Vec::new(),
        text => polygon_ranges(text).ok()?,
    };
    Some(ranges.iter().flat_map(|range| *range.start()..=end.clamp(*range.start(), *range.end())).map(number).collect())
}

impl Argument for Vec<PolygonId> {
    fn write(&self, _: &mut Writer) -> Value {
        write_ranges(&self.iter().map(|polygon| polygon.0).collect::<Vec<_>>())
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        let mesh = reader.node.and_then(|node| reader.scene.node(node)?.mesh());
        Ok(read_ranges(value, mesh.map_or(0, |mesh| mesh.polygon_count() as u32), PolygonId))
    }

    fn weigh(&self, weigher: &mut Weigher) {
        weigher.note_parts();
    }
}

impl Argument for Vec<VertexId> {
    fn write(&self, _: &mut Writer) -> Value {
        write_ranges(&self.iter().map(|vertex| vertex.0).collect::<Vec<_>>())
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        let mesh = reader.node.and_then(|node| reader.scene.node(node)?.mesh());
        Ok(read_ranges(value, mesh.map_or(0, |mesh| mesh.first_unused_number()), VertexId))
    }

    fn weigh(&self, weigher: &mut Weigher) {
        weigher.note_parts();
    }
}

impl Argument for Motion {
    fn write(&self, _: &mut Writer) -> Value {
        if self.linear == DMat3::IDENTITY {
            return json!({"offset": self.offset});
        }
        json!({"pivot": self.pivot, "linear": self.linear, "offset": self.offset})
    }

    fn read(value: &Value, _: &mut Reader) -> Result<Option<Self>, EditError> {
        #[derive(Deserialize, Default)]
        #[serde(default, deny_unknown_fields)]
        struct Spelled {
            pivot: DVec3,
            linear: DMat3,
            offset: DVec3,
        }
        Ok(Spelled::deserialize(value).ok().map(|Spelled { pivot, linear, offset }| Self { pivot, linear, offset }))
    }
}

impl Argument for Shape {
    fn write(&self, _: &mut Writer) -> Value {
        match self {
            Self::Polygon(sides) => json!({"polygon": sides.clamp(Self::SIDES.start(), Self::SIDES.end())}),
            named => json!(named.name().to_lowercase()),
        }
    }

    fn read(value: &Value, _: &mut Reader) -> Result<Option<Self>, EditError> {
        match u32::deserialize(&value["polygon"]) {
            Ok(sides) if Self::SIDES.contains(&sides) => Ok(Some(Self::Polygon(sides))),
            Ok(_) => {
                Err(EditError::new(format!("a polygon has {} to {} sides", Self::SIDES.start(), Self::SIDES.end())))
            }
            Err(_) => Ok(value.as_str().and_then(Self::named)),
        }
    }
}

/// A pointer with a name for its item, or where no name will do, its list, the item and the rest.
impl Argument for Pointer {
    fn write(&self, writer: &mut Writer) -> Value {
        let Some(address) = writer.scene.address(self).ok().filter(|address| address.owner != Owner::Root) else {
            return json!(self.0);
        };
        let list = address.owner.list_pointer();
        match writer.names.refer_to(writer.scene, address.owner, address.index) {
            Value::String(name) if Names::reference_in(&name).is_string() => {
                json!(Self::from(list).key(&name).0 + &address.rest)
            }
            item => json!([list, item, address.rest]),
        }
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        let pointer = Self::from(value.as_str().unwrap_or_default());
        let of_list = Owner::LISTS.iter().find(|list| value[0] == list.1).zip(value[2].as_str());
        let (owner, item, rest) = match (pointer.split(), of_list) {
            (Some((owner, item, rest)), _) => (owner, Names::reference_in(&item), rest),
            (_, Some((list, rest))) => (list.0, value[1].clone(), rest),
            _ => return Ok(value.is_string().then_some(pointer)),
        };
        Ok(Some(Self(Self::to(owner, reader.names.resolve(reader.scene, owner, &item)?).0 + rest)))
    }

    fn weigh(&self, weigher: &mut Weigher) {
        let Ok(address) = weigher.scene.address(self) else { return };
        weigher.subjects.push((address.owner, address.index));
        // Other weights make another mesh.
        let morphs = address.owner == Owner::Node && address.rest.starts_with("/weights");
        let mesh = weigher.scene.node(NodeId::at(address.index)).and_then(|node| node.mesh()).filter(|_| morphs);
        weigher.work += mesh.map_or(Weigher::NODE, |mesh| mesh.element_count());
    }
}

/// A script says where a clip comes from in lines of their own, and the script as a whole gives it its number.
impl Argument for Clip {
    fn write(&self, writer: &mut Writer) -> Value {
        writer.clip = Some(self.record.clone());
        Value::Null
    }

    fn read(value: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        match reader.clip {
            None if value.is_u64() => Err(EditError::new(format!("nothing has been copied as {value}"))),
            clip => Ok(clip.cloned()),
        }
    }

    fn weigh(&self, weigher: &mut Weigher) {
        weigher.work += Weigher::work_on_trees(&self.scene, &self.nodes);
    }
}

/// A script names its file, as it does an import's.
impl Argument for ImageFile {
    fn write(&self, writer: &mut Writer) -> Value {
        self.0.write(writer)
    }

    fn read(_: &Value, reader: &mut Reader) -> Result<Option<Self>, EditError> {
        Ok(reader.clip.filter(|clip| clip.record.start.is_image()).cloned().map(Self))
    }
}
