//! A glTF mesh becomes one mesh, with a material slot for each primitive and its morph weights applied.

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::accessor::{Accessor, Primitive};
use crate::formats::gltf::extensions::DRACO;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::own_data;
use crate::formats::{Fault, Located, limits};
use crate::scene::{MaterialId, MeshData, Model, WHITE, color_from_linear};

impl Reader<'_> {
    /// The triangles and the vertices that a mesh declares, before anything is decoded.
    pub(super) fn declared_size(&self, mesh: usize) -> (usize, usize) {
        let count = |index: &Value| as_index(&self.json["accessors"][as_index(index)?]["count"]);
        self.json["meshes"][mesh].list("primitives").iter().fold(
            (0, 0),
            |(triangles, vertices): (usize, usize), primitive| {
                let own = count(&primitive["attributes"]["POSITION"]).unwrap_or(0);
                let corners = count(&primitive["indices"]).unwrap_or(own);
                let per_triangle = if as_index(&primitive["mode"]).is_none_or(|mode| mode == 4) { 3 } else { 1 };
                (
                    triangles.saturating_add(corners / per_triangle),
                    vertices.saturating_add(own.min(corners.saturating_mul(2))),
                )
            },
        )
    }

    pub(super) fn model(&self, index: usize, weights: &[f32]) -> Result<Model, Fault> {
        let json = &self.json["meshes"][index];
        let mut data = MeshData { origin: Some(self.origin(index)), ..MeshData::default() };
        let (mut materials, mut first_vertices, mut next_number) = (Vec::new(), Vec::new(), 0);
        for (slot, primitive) in json.list("primitives").iter().enumerate() {
            first_vertices.push(data.positions.len() as u32);
            let mut add = || {
                materials.push(primitive.reference("material", self.count("materials"))?.map(MaterialId::at));
                self.add_primitive(primitive, slot as u32, weights, &mut next_number, &mut data)
            };
            add().at(|| format!("meshes[{index}].primitives[{slot}]"))?;
        }
        if super::polygons::restore(&mut data, &own_data::read(json, &self.reading.warnings), &first_vertices).is_none()
        {
            self.reading
                .warnings
                .add("the polygons stored in extras.raypick no longer match their mesh, which is read as triangles");
        }
        Ok(Model::new(self.reading.finish_mesh(data), materials))
    }

    fn add_primitive(
        &self,
        json: &Value,
        slot: u32,
        weights: &[f32],
        next_number: &mut usize,
        data: &mut MeshData,
    ) -> Result<(), Fault> {
        let mut primitive = self.binary.primitive(json)?;
        let Some(count) = primitive.attribute("POSITION").map(|positions| positions.count) else {
            self.reading.warnings.add("a primitive has no positions, and is left out");
            return Ok(());
        };
        if let Some((name, short)) = primitive.attributes.iter().find(|(_, accessor)| accessor.count < count) {
            return Err(Fault::new(format!(
                "the accessor of {name} has {} elements, but that of POSITION has {count}",
                short.count
            )));
        }
        let first_number = std::mem::replace(next_number, *next_number + count);
        limits::VERTICES.check(*next_number)?;
        let mut indices = primitive.indices.take().unwrap_or_else(|| (0..count as u32).collect());
        if let Some(highest) = indices.iter().copied().max().filter(|&highest| highest as usize >= count) {
            return Err(Fault::new(format!("index {highest} is out of range: there are {count} vertices")));
        }
        // Primitives often share one long list of vertices, of which each uses a little.
        let mut used: Vec<_> = if indices.len() * 2 < count { indices.clone() } else { (0..count as u32).collect() };
        if used.len() < count {
            used.sort_unstable();
            used.dedup();
            indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
        }
        let first = data.positions.len();
        if used.len() < count || first != first_number {
            data.numbers.extend(data.numbers.len() as u32..first as u32);
            data.numbers.extend(used.iter().map(|vertex| first_number as u32 + vertex));
        }
        add_vertices(&primitive, &used, data);
        for (target, &weight) in json.list("targets").iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let has_normals = primitive.attribute("NORMAL").is_some();
            for (name, values) in
                [("POSITION", Some(&mut data.positions)), ("NORMAL", has_normals.then_some(&mut data.normals))]
            {
                if let (Some(deltas), Some(values)) =
                    (self.binary.accessor(target, name)?.filter(|deltas| deltas.count >= count), values)
                {
                    values[first..]
                        .iter_mut()
                        .zip(&used)
                        .for_each(|(value, &vertex)| *value += Vec3::from(deltas.get(vertex as usize)) * weight);
                }
            }
        }
        if first > 0 {
            indices.iter_mut().for_each(|index| *index += first as u32);
        }
        // Draco gives triangles, whatever they were before.
        let mode = json.whole("mode")?.filter(|&mode| mode < 4 || json.extension(DRACO).is_null()).unwrap_or(4);
        add_elements(mode, indices, slot, data)
    }
}

fn add_vertices(primitive: &Primitive, used: &[u32], data: &mut MeshData) {
    fn extend<T: Clone>(
        values: &mut Vec<T>,
        first: usize,
        used: &[u32],
        from: Option<&Accessor>,
        absent: T,
        read: impl Fn(&Accessor, usize) -> T,
    ) {
        if let Some(accessor) = from {
            values.resize(first, absent);
            values.extend(used.iter().map(|&vertex| read(accessor, vertex as usize)));
        } else if !values.is_empty() {
            values.resize(first + used.len(), absent);
        }
    }
    let (first, attribute) = (data.positions.len(), |name: &str| primitive.attribute(name));
    extend(&mut data.positions, first, used, attribute("POSITION"), Vec3::ZERO, |from, i| from.get(i).into());
    extend(&mut data.normals, first, used, attribute("NORMAL"), Vec3::ZERO, |from, i| from.get(i).into());
    extend(&mut data.uvs[0], first, used, attribute("TEXCOORD_0"), Vec2::ZERO, |from, i| from.get(i).into());
    extend(&mut data.uvs[1], first, used, attribute("TEXCOORD_1"), Vec2::ZERO, |from, i| from.get(i).into());
    extend(&mut data.colors, first, used, attribute("COLOR_0"), WHITE, |from, i| {
        color_from_linear(if from.layout.width == 4 {
            Vec4::from(from.get(i))
        } else {
            Vec3::from(from.get(i)).extend(1.0)
        })
    });
    for set in 0.. {
        let pair = attribute(&format!("JOINTS_{set}")).zip(attribute(&format!("WEIGHTS_{set}")));
        if set == data.influences.len() {
            let Some(_) = pair else { break };
            data.influences.push(Vec::new());
        }
        extend(
            &mut data.influences[set],
            first,
            used,
            pair.map(|(_, weights)| weights),
            [(0, 0.0); 4],
            |weights, i| {
                let weights: [f32; 4] = weights.get(i);
                std::array::from_fn(|lane| (pair.map_or(0, |(joints, _)| joints.raw(i, lane) as u16), weights[lane]))
            },
        );
        data.influences[set].resize(data.positions.len(), [(0, 0.0); 4]);
    }
}

fn add_elements(mode: usize, mut indices: Vec<u32>, slot: u32, data: &mut MeshData) -> Result<(), Fault> {
    data.point_slots.start(data.points.len(), slot);
    data.line_slots.start(data.lines.len(), slot);
    data.triangle_slots.start(data.triangles.len(), slot);
    match mode {
        0 => data.points.extend(indices),
        1 => data.lines.extend(indices.as_chunks().0),
        2 | 3 => {
            indices.extend(indices.first().copied().filter(|_| mode == 2 && indices.len() > 1));
            data.lines.extend(indices.windows(2).map(|ends| [ends[0], ends[1]]));
        }
        4 if data.triangles.is_empty() && indices.len().is_multiple_of(3) && indices.capacity().is_multiple_of(3) => {
            data.triangles = bytemuck::cast_vec(indices)
        }
        4 => data.triangles.extend(indices.as_chunks().0),
        5 => data.triangles.extend(indices.windows(3).enumerate().map(|(i, v)| [v[0], v[1 + i % 2], v[2 - i % 2]])),
        6 => data.triangles.extend(indices.windows(2).skip(1).map(|v| [v[0], v[1], indices[0]])),
        _ => return Err(Fault::new(format!("mode {mode} is unknown"))),
    }
    limits::TRIANGLES.check(data.triangles.len())
}
