//! A primitive's data, decoded and checked, as the encoders take it.

use glam::Vec4;
use serde_json::Value;

use super::{List, Lists, Packed, Storage};
use crate::formats::Error;
use crate::formats::gltf::accessor::{Accessor, Binary, Component, ElementType, Primitive};
use crate::formats::gltf::extensions::DRACO;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::write::vertices::{Attributes, floats, gather, index_list, unit};

pub(super) struct Geometry {
    /// Each list has `count` elements, and one is the positions.
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
    pub indices: Option<Vec<u32>>,
    pub count: usize,
    /// A list of them, and no strip or fan.
    pub is_triangles: bool,
}

/// `TEXCOORD` for `TEXCOORD_1`. An application's own attributes have none.
pub(super) fn semantic(attribute: &str) -> &str {
    attribute.split('_').next().unwrap_or_default()
}

pub(super) fn float_list(numbers: impl IntoIterator<Item = f32>, width: usize) -> Accessor {
    Accessor::packed(numbers.into_iter().flat_map(f32::to_le_bytes).collect(), ElementType::floats(width))
}

impl Geometry {
    pub fn read(binary: &Binary, primitive: &Value) -> Result<Self, Error> {
        let mut own = binary.primitive(primitive)?;
        let count = own.attribute("POSITION").map_or(0, |positions| positions.count);
        let whole = |Primitive { attributes, unreadable, .. }: Primitive| {
            let is_sound =
                |data: &Accessor| data.count >= count && data.numbers().iter().all(|number| number.is_finite());
            let unsound = attributes.iter().filter(|(_, data)| !is_sound(data)).map(|(name, _)| name);
            match unreadable.iter().map(|(name, _)| name).chain(unsound).next() {
                Some(name) => Err(Error::new(format!("its {name} is damaged"))),
                None => Ok(attributes.into_iter().map(|(name, data)| (name, Accessor { count, ..data })).collect()),
            }
        };
        let indices = own.indices.take();
        let corners = indices.as_ref().map_or(count, Vec::len);
        if count == 0 || corners == 0 || indices.iter().flatten().any(|&index| index as usize >= count) {
            return Err(Error::new("it lacks vertices"));
        }
        let mode = as_index(&primitive["mode"]).filter(|&mode| mode < 4 || primitive.extension(DRACO).is_null());
        let targets = primitive
            .list("targets")
            .iter()
            .map(|target| whole(binary.attributes(target)))
            .collect::<Result<_, _>>()?;
        let is_triangles = mode.is_none_or(|mode| mode == 4) && corners % 3 == 0;
        let mut geometry = Self { attributes: whole(own)?, targets, indices, count, is_triangles };
        if primitive.extension(DRACO).is_object() {
            geometry.mend_rounding();
        }
        Ok(geometry)
    }

    pub fn attribute(&self, name: &str) -> Option<&Accessor> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, data)| data)
    }

    pub fn positions(&self) -> &Accessor {
        self.attribute("POSITION").unwrap_or(&self.attributes[0].1)
    }

    pub fn corners(&self) -> Vec<u32> {
        self.indices.clone().unwrap_or_else(|| (0..self.count as u32).collect())
    }

    /// Replaces the vertices by those listed.
    pub fn gather(&mut self, rows: &[usize]) {
        for (_, data) in self.attributes.iter_mut().chain(self.targets.iter_mut().flatten()) {
            *data = gather(data, rows);
        }
        self.count = rows.len();
    }

    /// Draco rounds each number on its own, and glTF's rules for plain data don't allow for that.
    fn mend_rounding(&mut self) {
        let is_weights = |name: &str| semantic(name) == "WEIGHTS";
        let sum_at = |row: usize| -> f32 {
            self.attributes.iter().filter(|(name, _)| is_weights(name)).flat_map(|(_, data)| data.get::<4>(row)).sum()
        };
        let sums: Vec<_> = (0..self.count).map(sum_at).collect();
        for (name, data) in self.attributes.iter_mut().filter(|(_, data)| data.layout.component == Component::F32) {
            let rows = (0..data.count).map(|row| Vec4::from(data.get(row)));
            *data = match semantic(name) {
                "WEIGHTS" => floats(rows.zip(&sums).map(|(weights, &sum)| (weights / sum.max(1e-20)).to_array())),
                "TANGENT" => floats(rows.map(|tangent| unit(tangent.truncate()).extend(tangent.w.signum()).to_array())),
                "COLOR" => {
                    float_list(data.numbers().into_iter().map(|number| number.clamp(0.0, 1.0)), data.layout.width)
                }
                _ => continue,
            };
        }
    }

    pub fn plain(mut self) -> Packed {
        // This pads the elements.
        self.gather(&Vec::from_iter(0..self.count));
        let plain = |values| List { values, storage: Storage::Plain };
        let attributes: Lists = self.attributes.into_iter().map(|(name, data)| (name, plain(data))).collect();
        Packed {
            attributes,
            indices: self.indices.map(|indices| plain(index_list(&indices, self.count))),
            ..Packed::default()
        }
    }
}
