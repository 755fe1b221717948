//! Writes meshes that are new or edited. An edited one takes every attribute along from its file, known or not.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

use super::Writer;
use super::document::{self, INDEX_TARGET, VERTEX_TARGET};
use super::references::Kind;
use crate::formats::Fault;
use crate::formats::gltf::accessor::{Accessor, Binary, Component, Layout};
use crate::formats::gltf::extensions::{DRACO, VARIANTS, each_extension, is_known};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::own_data::{self, MeshPolygons};
use crate::geom::is_fan;
use crate::scene::{Mesh, Model, Origin, Provenance};

/// What goes into one primitive. Flat and smooth polygons can't share one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    slot: u32,
    /// glTF's number for points, lines or triangles.
    mode: u32,
    has_normals: bool,
}

/// A primitive's indices, and the mesh's vertex for each of its own.
struct Part {
    group: Group,
    indices: Vec<u32>,
    vertices: Vec<u32>,
}

/// The attributes, and those of each morph target.
type VertexData = (Vec<(String, Accessor)>, Vec<Vec<(String, Accessor)>>);

impl Writer<'_> {
    pub(super) fn mesh_index(&mut self, model: &Model) -> Result<usize, Fault> {
        let key = (model.mesh.id, model.materials.clone());
        if let Some(&index) = self.meshes.get(&key) {
            return Ok(index);
        }
        let index = match model.mesh.origin {
            Some(origin) => self.with_materials(self.index_of(Kind::Mesh, origin), model)?,
            None => self.write_mesh(model)?,
        };
        self.meshes.insert(key, index);
        Ok(index)
    }

    /// The stored mesh, or a copy that shares its data if the materials differ.
    fn with_materials(&mut self, stored: usize, model: &Model) -> Result<usize, Fault> {
        let wanted = (0..model.materials.len() as u32)
            .map(|slot| self.material_index(model, slot))
            .collect::<Result<Vec<_>, _>>()?;
        if self
            .document
            .item(Kind::Mesh, stored)
            .list("primitives")
            .iter()
            .map(|primitive| as_index(&primitive["material"]))
            .eq(wanted.iter().copied())
        {
            return Ok(stored);
        }
        let copy = self.document.push_copy(Kind::Mesh, stored);
        let mut primitives = self.document.item(Kind::Mesh, copy).make(&["primitives"]).take();
        for (slot, primitive) in (0..).zip(primitives.items()) {
            self.set_material(primitive, model, slot)?;
        }
        self.document.item(Kind::Mesh, copy)["primitives"] = primitives;
        Ok(copy)
    }

    fn set_material(&mut self, primitive: &mut Value, model: &Model, slot: u32) -> Result<(), Fault> {
        let material = self.material_index(model, slot)?;
        if as_index(&primitive["material"]) == material {
            return Ok(());
        }
        primitive.set_at(&["material"], material.map(Value::from));
        primitive.remove_at(&["extensions", VARIANTS]);
        // glTF wants the coordinates that the textures use. Without them, raypick draws the corner's texel.
        let sets = self.scene.material_in(model, slot).maps.iter().flatten().map(|map| map.uv_set + 1).max();
        let positions = as_index(&primitive["attributes"]["POSITION"]);
        let count = positions.and_then(|index| as_index(&Kind::Accessor.of(&self.document.json).get(index)?["count"]));
        for name in (0..sets.unwrap_or(0)).map(|set| format!("TEXCOORD_{set}")) {
            if let Some(count) = count.filter(|_| primitive["attributes"][&name].is_null()) {
                let zeros = floats(std::iter::repeat_n([0.0; 2], count));
                primitive["attributes"][&name] = self.document.push_accessor(&zeros, VERTEX_TARGET, false).into();
            }
        }
        Ok(())
    }

    fn write_mesh(&mut self, model: &Model) -> Result<usize, Fault> {
        let mesh = &model.mesh;
        let (parts, polygons) = divide(mesh);
        let loaded = mesh.provenance.as_ref().and_then(|provenance| Some((provenance, provenance.loaded.origin?)));
        let mut json = loaded.map_or(json!({}), |(_, origin)| {
            Kind::Mesh.of(&self.document.json)[self.index_of(Kind::Mesh, origin)].clone()
        });
        let contents = match loaded {
            Some((provenance, origin)) => self.gather_from_file(mesh, provenance, origin, &parts)?,
            None => parts.iter().map(|part| (usize::MAX, (own_attributes(mesh, part), Vec::new()))).collect(),
        };
        let mut primitives = Vec::new();
        for (part, (template, (attributes, targets))) in parts.iter().zip(contents) {
            let mut primitive = json.list("primitives").get(template).cloned().unwrap_or(json!({}));
            let mut push_all = |attributes: &[(String, Accessor)]| -> Value {
                attributes
                    .iter()
                    .map(|(name, data)| {
                        (name.clone(), self.document.push_accessor(data, VERTEX_TARGET, name == "POSITION"))
                    })
                    .collect()
            };
            primitive["attributes"] = push_all(&attributes);
            primitive.set_at(
                &["targets"],
                (!targets.is_empty()).then(|| targets.iter().map(|target| push_all(target)).collect()),
            );
            let (component, bytes) = match part.vertices.len() < 65_535 {
                true => (Component::U16, part.indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect()),
                false => (Component::U32, part.indices.iter().flat_map(|index| index.to_le_bytes()).collect()),
            };
            primitive["indices"] = self
                .document
                .push_accessor(&Accessor::packed(bytes, Layout { component, ..Layout::floats(1) }), INDEX_TARGET, false)
                .into();
            primitive.set_at(&["mode"], (part.group.mode != 4).then(|| part.group.mode.into()));
            primitive.remove_at(&["extensions", DRACO]);
            each_extension(&primitive, &mut |name, _| {
                if !is_known(name) {
                    self.warnings
                        .add(format!("an edited mesh keeps its {name}, which may no longer match its polygons"));
                }
            });
            self.set_material(&mut primitive, model, part.group.slot)?;
            primitives.push(primitive);
        }
        json["primitives"] = primitives.into();
        own_data::write(&mut json, &polygons, self.warnings);
        Ok(self.document.push(Kind::Mesh, json))
    }

    /// For each part, the file's primitive that it came from, and that primitive's data for the part's vertices.
    fn gather_from_file(
        &self,
        mesh: &Mesh,
        provenance: &Provenance,
        origin: Origin,
        parts: &[Part],
    ) -> Result<Vec<(usize, VertexData)>, Fault> {
        let source = &self.sources[&origin.source];
        let json = source.json.get_or_init(|| document::parse(source.file)).as_ref().map_err(Fault::clone)?;
        let (binary, stored) =
            (Binary::new(json, &source.file.buffers), json["meshes"][origin.index].list("primitives"));
        let primitives = stored.iter().map(|primitive| binary.primitive(primitive)).collect::<Result<Vec<_>, _>>()?;
        let mut starts = vec![0];
        primitives.iter().for_each(|primitive| {
            starts.push(starts[starts.len() - 1] + primitive.attribute("POSITION").map_or(0, |p| p.count))
        });
        let loaded = &provenance.loaded;
        let gather_part = |part: &Part| {
            let pairs: Vec<_> = part
                .vertices
                .iter()
                .map(|&vertex| (vertex as usize, provenance.vertices[vertex as usize] as usize))
                .collect();
            let number = |was: usize| loaded.number(was as u32).0 as usize;
            let template = starts.partition_point(|&start| start <= number(pairs[0].1)) - 1;
            let rows: Vec<_> = pairs.iter().map(|&(_, was)| number(was).saturating_sub(starts[template])).collect();
            let is_flipped = |&(is, was): &(usize, usize)| {
                mesh.normals.get(is).is_some_and(|&normal| normal == -loaded.normals[was])
            };
            let stored_vector = |from: &Accessor, row: usize| {
                if row < from.count { Vec3::from(from.get(row)) } else { Vec3::ZERO }
            };
            // The file's value plus what the edits changed: the mesh's own values have the morph weights in them.
            let edited = |stored: Vec3, new: Vec3, old: Vec3| {
                if stored == old || !stored.is_finite() { new } else { stored + (new - old) }
            };
            let vectors = |from: &Accessor, change: &dyn Fn(Vec3, &(usize, usize)) -> Vec3| {
                floats(pairs.iter().zip(&rows).map(|(pair, &row)| change(stored_vector(from, row), pair).to_array()))
            };
            let attribute = |(name, from): &(String, Accessor)| {
                let data = match name.as_str() {
                    "POSITION" => {
                        vectors(from, &|stored, &(is, was)| edited(stored, mesh.positions[is], loaded.positions[was]))
                    }
                    "NORMAL" => vectors(from, &|stored, pair @ &(is, was)| {
                        unit(if is_flipped(pair) {
                            -stored
                        } else {
                            edited(stored, mesh.normals[is], loaded.normals[was])
                        })
                    }),
                    "TANGENT" if pairs.iter().any(is_flipped) => floats(pairs.iter().zip(&rows).map(|(pair, &row)| {
                        let [x, y, z, side] = from.get(row.min(from.count - 1));
                        [x, y, z, if is_flipped(pair) { -side } else { side }]
                    })),
                    _ => gather(from, &rows),
                };
                (name.clone(), data)
            };
            let deltas = |(name, from): &(String, Accessor)| {
                let data = match name == "NORMAL" && pairs.iter().any(is_flipped) {
                    true => vectors(from, &|delta, pair| if is_flipped(pair) { -delta } else { delta }),
                    false => gather(from, &rows),
                };
                (name.clone(), data)
            };
            let target = |target| Ok(binary.attributes(target, &Value::Null)?.iter().map(deltas).collect());
            let targets = stored[template].list("targets").iter().map(target).collect::<Result<_, Fault>>()?;
            Ok((template, (primitives[template].attributes.iter().map(attribute).collect(), targets)))
        };
        parts.iter().map(gather_part).collect()
    }
}

/// glTF wants unit normals. Those that already are keep their bits.
fn unit(normal: Vec3) -> Vec3 {
    if normal.is_normalized() { normal } else { normal.normalize_or(Vec3::Y) }
}

fn floats<const N: usize>(values: impl Iterator<Item = [f32; N]>) -> Accessor {
    Accessor::packed(values.flatten().flat_map(f32::to_le_bytes).collect(), Layout::floats(N))
}

/// Copies elements as they are stored, each padded to four bytes as vertex attributes must be.
fn gather(from: &Accessor, rows: &[usize]) -> Accessor {
    let stride = from.layout.size().next_multiple_of(4);
    let mut bytes = vec![0; rows.len() * stride];
    for (element, &row) in bytes.chunks_exact_mut(stride).zip(rows).filter(|(_, row)| **row < from.count) {
        element[..from.layout.size()].copy_from_slice(from.element(row));
    }
    Accessor { bytes: bytes.into(), stride, count: rows.len(), layout: from.layout }
}

fn own_attributes(mesh: &Mesh, part: &Part) -> Vec<(String, Accessor)> {
    let vertices = || part.vertices.iter().map(|&vertex| vertex as usize);
    let colors = || {
        let layout = Layout { component: Component::U16, width: 4, normalized: true };
        Accessor::packed(vertices().flat_map(|vertex| mesh.colors[vertex]).flat_map(u16::to_le_bytes).collect(), layout)
    };
    let attributes = [
        ("POSITION", Some(floats(vertices().map(|vertex| mesh.positions[vertex].to_array())))),
        (
            "NORMAL",
            part.group.has_normals.then(|| floats(vertices().map(|vertex| unit(mesh.normals[vertex]).to_array()))),
        ),
        (
            "TEXCOORD_0",
            (!mesh.uvs[0].is_empty()).then(|| floats(vertices().map(|vertex| mesh.uvs[0][vertex].to_array()))),
        ),
        ("COLOR_0", (!mesh.colors.is_empty()).then(colors)),
    ];
    attributes.into_iter().filter_map(|(name, data)| Some((name.to_owned(), data?))).collect()
}

/// Sorts a mesh's elements into primitives, and notes the polygons if triangles in that order don't tell them.
fn divide(mesh: &Mesh) -> (Vec<Part>, MeshPolygons) {
    let group = |slot: u32, mode: u32, vertices: &[u32]| {
        let has_normals = !mesh.is_gltf()
            && vertices
                .iter()
                .any(|&vertex| mesh.normals.get(vertex as usize).is_some_and(|&normal| normal != Vec3::ZERO));
        Group { slot, mode, has_normals }
    };
    let mut groups: BTreeMap<Group, Vec<u32>> = BTreeMap::new();
    let (mut runs, mut outlines) = (Vec::<(Group, u32, u32)>::new(), Vec::new());
    for polygon in mesh.polygons() {
        let (corners, triangles) = (mesh.polygon(polygon), &mesh.triangles[mesh.triangles_of(polygon)]);
        let group = group(mesh.slot_of(polygon), 4, corners);
        groups.entry(group).or_default().extend(triangles.as_flattened());
        match runs.last_mut() {
            Some((last, size, count)) if (*last, *size as usize) == (group, corners.len()) => *count += 1,
            _ => runs.push((group, corners.len() as u32, 1)),
        }
        outlines.extend((!is_fan(corners, triangles)).then_some((group, polygon)));
    }
    for (index, line) in mesh.lines.iter().enumerate() {
        groups.entry(group(mesh.line_slots.of(index), 1, line)).or_default().extend(line);
    }
    for (index, &point) in mesh.points.iter().enumerate() {
        groups.entry(group(mesh.point_slots.of(index), 0, &[point])).or_default().push(point);
    }
    let keys: Vec<_> = groups.keys().copied().collect();
    let mut stored = MeshPolygons::default();
    if !mesh.corner_ends.is_empty() || !runs.is_sorted_by_key(|run| run.0) {
        stored.polygons = runs
            .iter()
            .map(|&(group, size, count)| [keys.partition_point(|key| *key < group) as u32, size, count])
            .collect();
    }
    let mut local = vec![0; mesh.positions.len()];
    let part = |(group, mut indices): (Group, Vec<u32>)| {
        let outlined = || {
            outlines
                .iter()
                .filter(move |(owner, _)| *owner == group)
                .map(|&(_, polygon)| (polygon.0, mesh.polygon(polygon)))
        };
        // A lone primitive keeps all the vertices, so that they keep their numbers.
        let mut vertices: Vec<_> = match keys.len() == 1 && !mesh.is_gltf() && mesh.positions.len() <= 2 * indices.len()
        {
            true => (0..local.len() as u32).collect(),
            false => indices.iter().chain(outlined().flat_map(|(_, corners)| corners)).copied().collect(),
        };
        vertices.sort_unstable_by_key(|&vertex| (mesh.number(vertex), vertex));
        vertices.dedup();
        vertices.iter().zip(0..).for_each(|(&vertex, index)| local[vertex as usize] = index);
        indices.iter_mut().for_each(|index| *index = local[*index as usize]);
        stored.outlines.extend(
            outlined()
                .map(|(polygon, corners)| (polygon, corners.iter().map(|&corner| local[corner as usize]).collect())),
        );
        Part { group, indices, vertices }
    };
    (groups.into_iter().map(part).collect(), stored)
}
