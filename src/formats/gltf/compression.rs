//! Draco and meshopt, through their decoders.

use bytes::Bytes;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::accessor::{Accessor, Binary, Component, ElementType, Primitive};
use super::extensions::{DRACO, MESHOPT};
use super::json::{Json, as_index};
use crate::formats::{Error, limits};
use crate::scene::{Compression, contain_panic};

/// Going by its positions.
pub(super) fn of_primitive(root: &Value, primitive: &Value) -> Compression {
    let view = as_index(&primitive["attributes"]["POSITION"])
        .and_then(|index| as_index(&root["accessors"][index]["bufferView"]));
    match view.and_then(|view| meshopt_of(&root["bufferViews"][view])) {
        _ if primitive.extension(DRACO).is_object() => Compression::Draco,
        Some(_) => Compression::Meshopt,
        None => Compression::None,
    }
}

/// The name of a view's meshopt extension, if it has one.
pub(super) fn meshopt_of(view: &Value) -> Option<&'static str> {
    MESHOPT.into_iter().find(|name| view.extension(name).is_object())
}

pub(super) fn meshopt(json: &Value, packed: &[u8], binary: &Binary) -> Result<Bytes, Error> {
    let (count, stride, mode, filter) =
        (json.required("count")?, json.required("byteStride")?, json.text("mode"), json.text("filter"));
    let size = count.saturating_mul(stride);
    // The codec's best ratio is 1024 to 1.
    if size / 1100 > packed.len() {
        return Err(Error::new(format!("{} bytes of meshopt data can't hold {count} elements", packed.len())));
    }
    binary.expand(size)?;
    let damaged = |error: &dyn std::fmt::Debug| Error::new(format!("the meshopt data is damaged ({error:?})"));
    contain_panic(|| {
        // Words, so that the filters can look at it as any narrower type.
        let mut words = vec![0_u32; if mode == "ATTRIBUTES" { size / 4 } else { count }];
        match (mode, stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
                vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, packed)
                    .map_err(|e| damaged(&e))?;
            }
            ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
                indexcodec::decode_index_buffer(&mut words, packed).map_err(|e| damaged(&e))?
            }
            ("INDICES", 2 | 4) => indexcodec::decode_index_sequence(&mut words, packed).map_err(|e| damaged(&e))?,
            _ => {
                return Err(Error::new(format!(
                    "meshopt mode \"{mode}\" doesn't go with {count} elements of {stride} bytes"
                )));
            }
        }
        match (filter, stride) {
            ("" | "NONE", _) => {}
            ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
            ("COLOR", 4) => vertexfilter::decode_filter_color8(bytemuck::cast_slice_mut(&mut words)),
            ("COLOR", 8) => vertexfilter::decode_filter_color16(bytemuck::cast_slice_mut(&mut words)),
            _ => return Err(Error::new(format!("meshopt filter \"{filter}\" doesn't go with a stride of {stride}"))),
        }
        Ok(words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(stride)).collect())
    })
}

pub(super) fn draco(packed: &[u8], primitive: &Value, root: &Value, binary: &Binary) -> Result<Primitive, Error> {
    let declared = |index: &Value| as_index(index).map_or(&Value::Null, |index| &root["accessors"][index]);
    contain_panic(|| {
        let allowance = DecodeLimits::default()
            .with_max_points(limits::VERTICES.most as u64)
            .with_max_faces(limits::TRIANGLES.most as u64);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(packed).with_limits(allowance), &mut mesh)
            .map_err(Error::new)?;
        binary.expand(mesh.num_faces() * 12)?;
        let mut attributes = Vec::new();
        let ids = &primitive.extension(DRACO)["attributes"];
        for name in ids.as_object().into_iter().flat_map(|ids| ids.keys()) {
            let missing = || Error::new(format!("the compressed data has no usable {name}"));
            let attribute = mesh.attribute_by_unique_id(ids.required(name)? as u32).ok_or_else(missing)?;
            let component = match attribute.data_type() {
                DataType::Int8 => Component::I8,
                DataType::Uint8 => Component::U8,
                DataType::Int16 => Component::I16,
                DataType::Uint16 => Component::U16,
                DataType::Int32 | DataType::Uint32 => Component::U32,
                DataType::Float32 => Component::F32,
                _ => return Err(missing()),
            };
            let normalized =
                component != Component::F32 && declared(&primitive["attributes"][name])["normalized"] == true;
            let layout = ElementType { component, width: usize::from(attribute.num_components()).max(1), normalized };
            binary.expand(mesh.num_points() * layout.size())?;
            let mut bytes = Vec::with_capacity(mesh.num_points() * layout.size());
            for point in 0..mesh.num_points() as u32 {
                let start = attribute.mapped_index(PointIndex(point)).0 as usize * attribute.byte_stride() as usize;
                bytes.extend(attribute.buffer().data().get(start..start + layout.size()).ok_or_else(missing)?);
            }
            attributes.push((name.clone(), Accessor::packed(bytes, layout)));
        }
        let indices = (mesh.num_faces() > 0).then(|| mesh.faces().as_flattened().iter().map(|point| point.0).collect());
        Ok(Primitive { attributes, indices, ..Primitive::default() })
    })
}
