//! Orders and rounds a primitive's data so that `EXT_meshopt_compression` packs it well. Positions stay floats, so no
//! node, skin or animation has to make up for a change of scale.

use optimesh::vcacheoptimizer::optimize_vertex_cache_strip;
use optimesh::vertexfilter;
use optimesh::vfetchoptimizer::optimize_vertex_fetch_remap;
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, float_list, semantic};
use super::grid::{Bounds, POSITION_STEPS, uv_step};
use super::views::{Mode, Stream};
use super::{List, Packed, Storage};
use crate::formats::gltf::accessor::{Accessor, Component, ElementType};
use crate::formats::gltf::write::vertices::{Attributes, gather, index_list, unit};

/// For colours, and for what morph targets add to normals and tangents.
const FINE_STEP: f64 = 1.0 / 1024.0;

/// `bounds` are those of the whole mesh.
pub(super) fn pack(mut geometry: Geometry, bounds: &Bounds, old: Option<&Geometry>, keeps_order: bool) -> Packed {
    let is_reordered = geometry.is_triangles && !keeps_order && reorder(&mut geometry, old.is_some());
    let has_one_set_of_weights = geometry.attribute("WEIGHTS_1").is_none();
    let lists = |attributes: &Attributes, old: Option<&Attributes>, is_target: bool| {
        let list = |(name, data): &(String, Accessor)| {
            let before = old.and_then(|old| old.iter().find(|(own, _)| own == name)).map(|(_, data)| data);
            let was = before.map(|before| before.layout.component);
            let list = match semantic(name) {
                _ if data.layout.component != Component::F32 => exact(data),
                "POSITION" => rounded(data, bounds.longest() / POSITION_STEPS, before),
                "TEXCOORD" => rounded(data, uv_step(Bounds::around([data]).longest()), before),
                "NORMAL" | "TANGENT" if is_target => rounded(data, FINE_STEP, before),
                "COLOR" => rounded(data, FINE_STEP, before),
                _ if was == Some(Component::F32) => rounded(data, 0.0, None),
                "NORMAL" | "TANGENT" => octahedral(data, was == Some(Component::I16)),
                "WEIGHTS" if has_one_set_of_weights => weights(data),
                _ => exact(data),
            };
            (name.clone(), list.labelled(if is_target { "target" } else { semantic(name) }))
        };
        attributes.iter().map(list).collect()
    };
    let target = |(index, target)| lists(target, old.and_then(|old| old.targets.get(index)), true);
    let indices = geometry.indices.as_ref().map(|indices| {
        // The codec for triangles may start each at another corner.
        let (values, mode) =
            (index_list(indices, geometry.count), if is_reordered { Mode::Triangles } else { Mode::Indices });
        List { storage: Storage::Meshopt(Stream { mode, ..Stream::of(&values, "") }), values }
    });
    Packed {
        attributes: lists(&geometry.attributes, old.map(|old| &old.attributes), false),
        targets: geometry.targets.iter().enumerate().map(target).collect(),
        indices,
        is_reordered,
        ..Packed::default()
    }
}

/// Welds equal vertices, puts neighbouring triangles together, and lists the vertices as those come to them. Returns
/// false, with nothing changed, for triangles that have no indices and would gain nothing by them.
fn reorder(geometry: &mut Geometry, was_ordered: bool) -> bool {
    let mut corners = geometry.corners();
    let all =
        geometry.attributes.iter().chain(geometry.targets.iter().flatten()).map(|(_, data)| data).collect::<Vec<_>>();
    let mut known = FxHashMap::default();
    let mut first_like = |row: usize| {
        let vertex: Vec<u8> = all.iter().flat_map(|data| data.element(row)).copied().collect();
        *known.entry(vertex).or_insert(row as u32)
    };
    let (welded, count): (Vec<_>, _) = ((0..geometry.count).map(&mut first_like).collect(), geometry.count);
    if geometry.indices.is_none() && known.len() == count {
        return false;
    }
    let unordered: Vec<_> = corners.iter().map(|&corner| welded[corner as usize]).collect();
    // What was in a good order before an edit still is, and ordering it again gives a worse one.
    if was_ordered {
        corners = unordered;
    } else {
        optimize_vertex_cache_strip(&mut corners, &unordered, count);
    }
    let mut places = vec![0; count];
    let mut rows = vec![0; optimize_vertex_fetch_remap(&mut places, &corners)];
    for (row, &place) in places.iter().enumerate().filter(|(_, place)| **place != u32::MAX) {
        rows[place as usize] = row;
    }
    geometry.gather(&rows);
    geometry.indices = Some(corners.into_iter().map(|corner| places[corner as usize]).collect());
    true
}

impl List {
    /// Lists with one label go into one stream, where each value is like the last.
    pub(super) fn labelled(mut self, label: &str) -> Self {
        if let Storage::Meshopt(stream) = &mut self.storage {
            stream.label = label.to_owned();
        }
        self
    }

    /// `words` are what the filter makes `values` of.
    fn filtered(values: Accessor, filter: &'static str, words: &[u8]) -> Self {
        Self { storage: Storage::Meshopt(Stream { bytes: words.to_vec(), ..Stream::of(&values, filter) }), values }
    }
}

pub(super) fn exact(data: &Accessor) -> List {
    let values = gather(data, &Vec::from_iter(0..data.count));
    List { storage: Storage::Meshopt(Stream::of(&values, "")), values }
}

/// The power of two that all the numbers are multiples of.
fn common_exponent(numbers: &[f32]) -> i32 {
    let lowest_bit = |number: &f32| {
        (number.to_bits() >> 23 & 0xFF) as i32 - 150 + (number.to_bits() | 1 << 23).trailing_zeros() as i32
    };
    numbers.iter().filter(|number| **number != 0.0).map(lowest_bit).min().unwrap_or(0)
}

/// To multiples of a power of two that is at most `step`, and fine enough for the values from `before` an edit.
pub(super) fn rounded(data: &Accessor, step: f64, before: Option<&Accessor>) -> List {
    let numbers = data.numbers();
    if let Some(whole) = before.and_then(|before| as_whole_numbers(&numbers, before.layout, step)) {
        return exact(&whole);
    }
    let before = before.filter(|before| before.layout.component == Component::F32);
    let wanted = (step.log2().floor() as i32).min(before.map_or(i32::MAX, |before| common_exponent(&before.numbers())));
    let exponent = wanted.max(common_exponent(&numbers)).min(100);
    let unit = f64::from(exponent).exp2();
    let counts: Vec<_> = numbers.iter().map(|&number| (f64::from(number) / unit).round()).collect();
    if exponent < -100 || counts.iter().any(|count| count.abs() >= f64::from(1 << 23)) {
        return exact(data);
    }
    let words: Vec<_> =
        counts.iter().flat_map(|&count| (count as i32 & 0xFF_FFFF | exponent << 24).to_le_bytes()).collect();
    List::filtered(
        float_list(counts.iter().map(|count| (count * unit + 0.0) as f32), data.layout.width),
        "EXPONENTIAL",
        &words,
    )
}

/// In the type that they had before an edit, if they all fit that to within half a step.
fn as_whole_numbers(numbers: &[f32], layout: ElementType, step: f64) -> Option<Accessor> {
    let (least, most) = match layout.component {
        Component::I8 => (-127.0, 127.0),
        Component::U8 => (0.0, 255.0),
        Component::I16 => (-32767.0, 32767.0),
        Component::U16 => (0.0, 65535.0),
        Component::U32 | Component::F32 => return None,
    };
    let (scale, mut bytes) = (if layout.normalized { most } else { 1.0 }, Vec::new());
    for scaled in numbers.iter().map(|&number| f64::from(number) * scale) {
        let fits = (least..=most).contains(&scaled.round())
            && (scaled - scaled.round()).abs() <= (step * scale / 2.0).max(0.01);
        let scalar = layout.component.scalar();
        fits.then(|| scalar.encode(scalar.bits(scaled), &mut bytes))?;
    }
    Some(Accessor::packed(bytes, layout))
}

/// Unit vectors, with a tangent's side, in 8 bits or else 16.
fn octahedral(data: &Accessor, is_wide: bool) -> List {
    let vector = |row: usize| {
        let [x, y, z, side] = data.get(row);
        unit([x, y, z].into()).extend(if data.layout.width == 4 { side.signum() } else { 0.0 }).to_array()
    };
    let vectors: Vec<_> = (0..data.count).flat_map(vector).collect();
    let (component, words, decoded): (_, Vec<u8>, Vec<u8>) = if is_wide {
        let mut numbers = vec![0; vectors.len()];
        vertexfilter::encode_filter_oct16(&mut numbers, 12, &vectors);
        let words = bytemuck::cast_slice(&numbers).to_vec();
        vertexfilter::decode_filter_oct16(&mut numbers);
        (Component::I16, words, bytemuck::cast_slice(&numbers).to_vec())
    } else {
        let mut numbers = vec![0; vectors.len()];
        vertexfilter::encode_filter_oct8(&mut numbers, 8, &vectors);
        let words = bytemuck::cast_slice(&numbers).to_vec();
        vertexfilter::decode_filter_oct8(&mut numbers);
        (Component::I8, words, bytemuck::cast_slice(&numbers).to_vec())
    };
    let layout = ElementType { component, width: data.layout.width, normalized: true };
    List::filtered(
        Accessor { bytes: decoded.into(), stride: 4 * component.size(), count: data.count, layout },
        "OCTAHEDRAL",
        &words,
    )
}

/// A rotation's three smallest components, in 16 bits.
pub(super) fn quaternions(data: &Accessor) -> List {
    let units: Vec<_> = (0..data.count)
        .flat_map(|row| glam::Vec4::from(data.get(row)).normalize_or(glam::Vec4::W).to_array())
        .collect();
    let mut numbers = vec![0; units.len()];
    vertexfilter::encode_filter_quat(&mut numbers, 16, &units);
    let words = bytemuck::cast_slice(&numbers).to_vec();
    vertexfilter::decode_filter_quat(&mut numbers);
    let layout = ElementType { component: Component::I16, width: 4, normalized: true };
    List::filtered(Accessor::packed(bytemuck::cast_slice(&numbers).to_vec(), layout), "QUATERNION", &words)
}

/// In bytes that add up to 255. The heaviest makes up for the rounding.
fn weights(data: &Accessor) -> List {
    let bytes = |row: usize| {
        let weights = glam::Vec4::from(data.get(row)).max(glam::Vec4::ZERO);
        let mut shares = (weights * 255.0 / weights.element_sum().max(1e-20)).round();
        if shares != glam::Vec4::ZERO {
            shares[weights.max_position()] += 255.0 - shares.element_sum();
        }
        shares.to_array().map(|share| share as u8)
    };
    let layout = ElementType { component: Component::U8, width: 4, normalized: true };
    exact(&Accessor::packed((0..data.count).flat_map(bytes).collect(), layout))
}
