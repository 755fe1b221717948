//! A glTF mesh becomes one mesh, with a material slot for each primitive and its morph weights applied.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::accessor::{Accessor, ElementType, Primitive};
use crate::formats::gltf::extensions::{DRACO, RESTART};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::{own_data, size};
use crate::formats::{Error, Located, limits};
use crate::scene::{Attributes, Column, MaterialId, MeshData, MeshId, Model, Points, Scalar, WHITE, color_from_linear};

/// A glTF save keeps any number of attributes; so many are enough for the other formats.
const MOST_COLUMNS: usize = 64;

/// Vertices are numbered through all of a mesh's primitives.
struct Numbering {
    next: usize,
    /// Where that would pass the limit, primitives with the same positions share their numbers: the first, by accessor.
    shared: Option<FxHashMap<Option<usize>, usize>>,
}

impl Numbering {
    fn first_number(&mut self, primitive: &Value, count: usize) -> Result<usize, Error> {
        let accessor = as_index(&primitive["attributes"]["POSITION"]);
        let first = self.shared.as_mut().map_or(self.next, |shared| *shared.entry(accessor).or_insert(self.next));
        self.next = self.next.max(first + count);
        limits::VERTICES.check(self.next).map(|()| first)
    }
}

pub(super) fn is_used(attribute: &str) -> bool {
    ["POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"].contains(&attribute)
        || ["JOINTS_", "WEIGHTS_"].iter().any(|start| attribute.starts_with(start))
}

impl Reader<'_> {
    pub(super) fn model(&self, index: usize, weights: &[f32]) -> Result<Model, Error> {
        let json = &self.json["meshes"][index];
        let mut data = MeshData { is_gltf: true, origin: Some(self.reading.origin(index)), ..MeshData::default() };
        let mut columns = self.custom_columns(json);
        let (mut materials, mut first_vertices) = (Vec::new(), Vec::new());
        let positions = json.list("primitives").iter().map(|primitive| &primitive["attributes"]["POSITION"]);
        let declared = positions.filter_map(|index| size::count_of(self.json, index)).fold(0, usize::saturating_add);
        let mut numbering = Numbering { next: 0, shared: (declared > limits::VERTICES.most).then(FxHashMap::default) };
        for (slot, primitive) in json.list("primitives").iter().enumerate() {
            first_vertices.push(data.positions.len() as u32);
            let mut add = || {
                materials.push(primitive.reference("material", self.count("materials"))?.map(MaterialId::at));
                self.add_primitive(primitive, slot as u32, weights, &mut numbering, (&mut data, &mut columns))
            };
            add().at(|| format!("meshes[{index}].primitives[{slot}]"))?;
        }
        data.attributes = Attributes::new(columns);
        if data.is_cloud() && data.points.vertices().eq(0..data.positions.len() as u32) {
            data.points = Points::all(data.positions.len());
        }
        if super::polygons::restore(&mut data, &own_data::read(json, &self.reading.warnings), &first_vertices).is_none()
        {
            self.reading
                .warnings
                .add("the polygons stored in extras.raypick no longer match their mesh, which is read as triangles");
        }
        Ok(Model {
            entry: Some(MeshId::at(index)),
            mappings: self.mappings(json),
            ..Model::new(self.reading.finish_mesh(data), materials)
        })
    }

    /// An application's own attributes, by their names without the underscore. A vector is a column for each part.
    fn custom_columns(&self, mesh: &Value) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        let attributes =
            mesh.list("primitives").iter().filter_map(|primitive| primitive["attributes"].as_object()).flatten();
        for (name, accessor) in attributes.filter(|(name, _)| name.starts_with('_')) {
            let Some(Ok(element)) = as_index(accessor).map(|index| ElementType::of(&self.json["accessors"][index]))
            else {
                continue;
            };
            for name in column_names(name, element.width) {
                if columns.len() < MOST_COLUMNS && columns.iter().all(|known| known.name != name) {
                    let scalar = if element.normalized { Scalar::F32 } else { element.component.scalar() };
                    columns.push(Column::new(name, scalar));
                }
            }
        }
        columns
    }

    fn add_primitive(
        &self,
        json: &Value,
        slot: u32,
        weights: &[f32],
        numbering: &mut Numbering,
        (data, columns): (&mut MeshData, &mut [Column]),
    ) -> Result<(), Error> {
        let mut primitive = self.binary.primitive(json)?;
        primitive.require(is_used, &self.reading.warnings)?;
        let count = primitive.attribute("POSITION").map(|positions| positions.count);
        let first_number = numbering.first_number(json, count.unwrap_or(0))?;
        data.first_numbers.push(first_number as u32);
        let Some(count) = count else {
            self.reading.warnings.add("a primitive has no positions, and is left out");
            return Ok(());
        };
        // Draco gives triangles, whatever they were before.
        let mut mode = json.whole("mode")?.filter(|&mode| mode < 4 || json.extension(DRACO).is_null()).unwrap_or(4);
        let mut indices = primitive.indices.take().unwrap_or_else(|| (0..count as u32).collect());
        if matches!(mode, 2 | 3 | 5 | 6)
            && primitive.restart as usize >= count.max(1)
            && indices.contains(&primitive.restart)
        {
            if !self.json.list("extensionsUsed").iter().any(|name| name == RESTART) {
                self.reading
                    .warnings
                    .add("a strip has a restart index, which glTF doesn't allow: it is read as several strips");
            }
            (mode, indices) = as_list(mode, indices.split(|&index| index == primitive.restart))?;
        }
        if let Some(highest) = indices.iter().copied().max().filter(|&highest| highest as usize >= count) {
            return Err(Error::new(format!("index {highest} is out of range: there are {count} vertices")));
        }
        // Primitives often share one long list of vertices, of which each uses a little.
        let mut used: Vec<_> = if indices.len() * 2 < count { indices.clone() } else { (0..count as u32).collect() };
        if used.len() < count {
            used.sort_unstable();
            used.dedup();
            for index in &mut indices {
                *index = used.partition_point(|vertex| vertex < index) as u32;
            }
        }
        let first = data.positions.len();
        if used.len() < count || first != first_number {
            data.numbers.extend(data.numbers.len() as u32..first as u32);
            data.numbers.extend(used.iter().map(|vertex| first_number as u32 + vertex));
        }
        add_vertices(&primitive, &used, data);
        add_custom_values(&primitive, &used, columns);
        for (target, &weight) in json.list("targets").iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let has_normals = primitive.attribute("NORMAL").is_some();
            for (name, values) in
                [("POSITION", Some(&mut data.positions)), ("NORMAL", has_normals.then_some(&mut data.normals))]
            {
                if let (Some(deltas), Some(values)) =
                    (self.binary.accessor(target, name)?.filter(|deltas| deltas.count >= count), values)
                {
                    for (value, &vertex) in values[first..].iter_mut().zip(&used) {
                        *value += Vec3::from(deltas.get(vertex as usize)) * weight;
                    }
                }
            }
        }
        if first > 0 {
            for index in &mut indices {
                *index += first as u32;
            }
        }
        add_elements(mode, indices, slot, data)
    }
}

fn column_names(attribute: &str, width: usize) -> impl Iterator<Item = String> {
    (0..width)
        .map(move |lane| if width == 1 { attribute[1..].to_owned() } else { format!("{}_{lane}", &attribute[1..]) })
}

/// A primitive that lacks a column has zeros there.
fn add_custom_values(primitive: &Primitive, used: &[u32], columns: &mut [Column]) {
    let source_of = |column: &Column| {
        let mut custom = primitive.attributes.iter().filter(|(name, _)| name.starts_with('_'));
        custom.find_map(|(name, from)| {
            Some((from, column_names(name, from.layout.width).position(|own| own == column.name)?))
        })
    };
    for column in columns {
        let source = source_of(column);
        for vertex in used.iter().map(|&vertex| vertex as usize) {
            let value = |(from, lane): (&Accessor, usize)| {
                if from.layout.normalized { from.get::<16>(vertex)[lane].into() } else { from.raw(vertex, lane) }
            };
            column.push(source.map_or(0.0, value));
        }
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
    // glTF has tangents ignored where there are no normals.
    let tangents = attribute("TANGENT").filter(|_| attribute("NORMAL").is_some());
    extend(&mut data.tangents, first, used, tangents, Vec4::ZERO, |from, i| from.get(i).into());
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

/// Several strips, loops or fans as one plain list of lines or triangles, with its mode.
fn as_list<'a>(mode: usize, mut strips: impl Iterator<Item = &'a [u32]>) -> Result<(usize, Vec<u32>), Error> {
    let mut all = MeshData::default();
    strips.try_for_each(|strip| add_elements(mode, strip.to_vec(), 0, &mut all))?;
    Ok(if mode < 4 { (1, all.lines.into_flattened()) } else { (4, all.triangles.into_flattened()) })
}

fn add_elements(mode: usize, mut indices: Vec<u32>, slot: u32, data: &mut MeshData) -> Result<(), Error> {
    data.point_slots.start(data.points.len(), slot);
    data.line_slots.start(data.lines.len(), slot);
    data.triangle_slots.start(data.triangles.len(), slot);
    match mode {
        0 => data.points.list_mut().extend(indices),
        1 => data.lines.extend(indices.as_chunks().0),
        2 | 3 => {
            indices.extend(indices.first().copied().filter(|_| mode == 2 && indices.len() > 1));
            data.lines.extend(indices.windows(2).map(|ends| [ends[0], ends[1]]));
        }
        4 => data.push_triangles(indices),
        5 => data.triangles.extend(indices.windows(3).enumerate().map(|(i, v)| [v[0], v[1 + i % 2], v[2 - i % 2]])),
        6 => data.triangles.extend(indices.windows(2).skip(1).map(|v| [v[0], v[1], indices[0]])),
        _ => return Err(Error::new(format!("mode {mode} is unknown"))),
    }
    limits::TRIANGLES.check(data.triangles.len())
}
