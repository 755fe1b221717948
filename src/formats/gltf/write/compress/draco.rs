//! Encodes a primitive as `KHR_draco_mesh_compression` has it.

use draco_core::{
    AttributeValueIndex, DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute, PointIndex,
};
use glam::Vec3;
use serde_json::{Value, json};

use super::geometry::{Geometry, semantic};
use super::grid::{Bounds, Grid, POSITION_STEPS, uv_step};
use super::{List, Packed, Storage};
use crate::formats::Error;
use crate::formats::gltf::accessor::{Accessor, Binary, Component};
use crate::formats::gltf::compression;
use crate::formats::gltf::extensions::DRACO;
use crate::formats::gltf::write::vertices::{floats, index_list, unit};

const NORMAL_BITS: u32 = 10;
const COLOR_STEPS: f64 = 1023.0;
/// For tangents and the weights of joints.
const OTHER_STEPS: f64 = 4095.0;
/// Draco's numbers for its methods.
const SEQUENTIAL: i32 = 0;
const EDGEBREAKER: i32 = 1;

/// `bounds` are those of the whole mesh.
pub(super) fn pack(
    geometry: &Geometry,
    bounds: &Bounds,
    old: Option<&Geometry>,
    keeps_order: bool,
    binary: &Binary,
) -> Result<Packed, Error> {
    if !geometry.is_triangles {
        return Err(Error::new("Draco holds only lists of triangles"));
    }
    // Morph targets stay outside, and go by the vertices' order.
    let keeps_order = keeps_order || !geometry.targets.is_empty();
    let (mut mesh, mut options) = (Mesh::new(), EncoderOptions::new());
    options.set_encoding_method(if keeps_order { SEQUENTIAL } else { EDGEBREAKER });
    mesh.set_num_points(geometry.count);
    mesh.set_num_faces(geometry.corners().len() / 3);
    mesh.set_faces_from_flat_indices(&geometry.corners());
    let (mut ids, mut grids) = (json!({}), Vec::new());
    for (name, data) in &geometry.attributes {
        let before = old.and_then(|old| old.attribute(name));
        let (id, bits);
        if name == "NORMAL" {
            let normals = floats((0..data.count).map(|row| unit(data.get(row).into()).to_array()));
            (id, bits) = (mesh.add_attribute(attribute(name, &normals)), Some(normal_bits(&normals, before)));
        } else {
            let grid = grid_for(name, data, before, bounds);
            (id, bits) = (mesh.add_attribute(attribute(name, data)), grid.as_ref().map(|grid| grid.bits));
            grids.extend(grid.map(|grid| (id, grid)));
        }
        if let Some(bits) = bits {
            options.set_attribute_quantization(id, bits as i32);
        }
        ids[name] = mesh.attribute(id).unique_id().into();
    }
    if !keeps_order {
        mesh.finalize().map_err(Error::new)?;
    }
    for (id, grid) in grids {
        let points = mesh.num_points();
        pin(mesh.attribute_mut(id), &grid, points)?;
    }
    let (mut encoder, mut buffer) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut buffer).map_err(|error| Error::new(format!("Draco: {error}")))?;
    Ok(Packed { is_reordered: !keeps_order, ..described(buffer.data().to_vec(), ids, geometry, binary)? })
}

/// The accessors must tell what a decoder gives, which only decoding shows.
fn described(stream: Vec<u8>, ids: Value, geometry: &Geometry, binary: &Binary) -> Result<Packed, Error> {
    let decoded =
        compression::draco(&stream, &json!({"extensions": {DRACO: {"attributes": ids}}}), &Value::Null, binary)?;
    let count = decoded.attribute("POSITION").map_or(0, |positions| positions.count);
    let indices = decoded.indices.ok_or_else(|| Error::new("none of its triangles has an area"))?;
    let list = |values| List { values, storage: Storage::InDraco };
    let attribute = |(name, mut data): (String, Accessor)| {
        data.layout.normalized = data.layout.component != Component::F32
            && geometry.attribute(&name).is_some_and(|own| own.layout.normalized);
        (name, list(data))
    };
    let attributes = decoded.attributes.into_iter().map(attribute).collect();
    Ok(Packed {
        attributes,
        indices: Some(list(index_list(&indices, count))),
        draco: Some((stream, ids)),
        dropped_triangles: geometry.corners().len().saturating_sub(indices.len()) / 3,
        ..Packed::default()
    })
}

fn attribute(name: &str, data: &Accessor) -> PointAttribute {
    let kind = match semantic(name) {
        "POSITION" => GeometryAttributeType::Position,
        "NORMAL" => GeometryAttributeType::Normal,
        "TEXCOORD" => GeometryAttributeType::TexCoord,
        "COLOR" => GeometryAttributeType::Color,
        _ => GeometryAttributeType::Generic,
    };
    let number = match data.layout.component {
        Component::I8 => DataType::Int8,
        Component::U8 => DataType::Uint8,
        Component::I16 => DataType::Int16,
        Component::U16 => DataType::Uint16,
        Component::U32 => DataType::Uint32,
        Component::F32 => DataType::Float32,
    };
    let mut attribute = PointAttribute::new();
    attribute.init(kind, data.layout.width as u8, number, data.layout.normalized, data.count);
    for (row, element) in attribute.buffer_mut().data_mut().chunks_exact_mut(data.layout.size()).enumerate() {
        element.copy_from_slice(data.element(row));
    }
    attribute
}

/// `None` keeps the values exactly, as for whole numbers and an application's own.
fn grid_for(name: &str, data: &Accessor, before: Option<&Accessor>, of_mesh: &Bounds) -> Option<Grid> {
    let bounds = if name == "POSITION" { of_mesh.clone() } else { Bounds::around([data]) };
    let longest = Some(bounds.longest()).filter(|&longest| longest > 0.0).unwrap_or(1.0);
    let step = match semantic(name) {
        _ if data.layout.component != Component::F32 => return None,
        "POSITION" => longest / POSITION_STEPS,
        "TEXCOORD" => uv_step(longest),
        "COLOR" => longest / COLOR_STEPS,
        "TANGENT" | "WEIGHTS" => longest / OTHER_STEPS,
        _ => return None,
    };
    match before.filter(|_| matches!(semantic(name), "POSITION" | "TEXCOORD" | "COLOR")) {
        Some(before) => Grid::continuing(before, data, step),
        None => Grid::over(&bounds, step),
    }
}

/// The encoder spans its grid between the least and the greatest value, so two that no vertex has decide it.
fn pin(attribute: &mut PointAttribute, grid: &Grid, points: usize) -> Result<(), Error> {
    let values: Vec<AttributeValueIndex> =
        (0..points as u32).map(|point| attribute.mapped_index(PointIndex(point))).collect();
    attribute.set_explicit_mapping_from(&values);
    let (count, stride, ends) = (attribute.size(), attribute.byte_stride() as usize, [grid.origin.clone(), grid.end()]);
    attribute.resize_unique_entries(count + 2).map_err(Error::new)?;
    let [least, most] = ends.map(|end| end.into_iter().map(|number| number as f32).collect::<Vec<_>>());
    let (own, added) = attribute.buffer_mut().data_mut().split_at_mut(count * stride);
    // Those within half a step outside the grid would stretch it.
    for (word, lane) in own.as_chunks_mut().0.iter_mut().zip((0..least.len()).cycle()) {
        *word = f32::from_le_bytes(*word).clamp(least[lane], most[lane]).to_le_bytes();
    }
    for (word, number) in added.as_chunks_mut().0.iter_mut().zip(least.iter().chain(&most)) {
        *word = number.to_le_bytes();
    }
    Ok(())
}

/// As few as the normals have had, if they all still lie on that grid.
fn normal_bits(normals: &Accessor, before: Option<&Accessor>) -> u32 {
    // Draco rounds the point where a normal meets an octahedron.
    let lie_on = |normals: &Accessor, bits: u32| {
        (0..normals.count).map(|row| Vec3::from(normals.get(row)).as_dvec3()).all(|normal| {
            let steps = f64::from((1 << (bits - 1)) - 1);
            let point = normal / normal.abs().element_sum() * steps;
            point.abs_diff_eq(point.round(), 1e-6 * steps)
        })
    };
    match before.and_then(|before| (2..=20).find(|&bits| lie_on(before, bits))) {
        Some(bits) if bits > NORMAL_BITS || lie_on(normals, bits) => bits,
        _ => NORMAL_BITS,
    }
}
