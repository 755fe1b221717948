//! The vertex data of a primitive that is written anew. An edited one takes every attribute along, known or not.

use glam::{DMat3, Vec3, Vec4};
use serde_json::Value;

use super::parts::Part;
use crate::formats::gltf::accessor::{Accessor, Binary, Component, ElementType, Primitive};
use crate::formats::gltf::json::Json;
use crate::formats::{Error, Warnings};
use crate::scene::{Derivation, Field, Material, Mesh, MeshEntry};

pub(super) type Attributes = Vec<(String, Accessor)>;

/// The attributes of the part's vertices, and those of each morph target, out of the file's primitive `stored`.
pub(super) fn gather_from_file(
    (mesh, derivation): (&Mesh, &Derivation),
    part: &Part,
    (stored, primitive, first_number): (&Value, &Primitive, u32),
    binary: &Binary,
    warnings: &Warnings,
) -> Result<(Attributes, Vec<Attributes>), Error> {
    let loaded = &derivation.loaded;
    let pairs: Vec<_> =
        part.vertices.iter().map(|&vertex| (vertex as usize, derivation.vertices[vertex as usize] as usize)).collect();
    let row_of = |was: usize| loaded.number(was as u32).0.saturating_sub(first_number) as usize;
    let rows: Vec<_> = pairs.iter().map(|&(_, was)| row_of(was)).collect();
    let is_flipped = |&(is, was): &(usize, usize)| {
        mesh.normals.get(is).is_some_and(|&normal| normal == -derivation.loaded_normal(was))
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
    let turn = derivation.baked.filter(|baked| baked.points.matrix3 != DMat3::IDENTITY);
    let attribute = |(name, from): &(String, Accessor)| {
        let data = match name.as_str() {
            "POSITION" => vectors(from, &|stored, &(is, was)| {
                edited(derivation.position(stored), mesh.positions[is], derivation.loaded_position(was))
            }),
            "NORMAL" => vectors(from, &|stored, pair @ &(is, was)| {
                let stored = derivation.normal(was, stored);
                unit(if is_flipped(pair) {
                    -stored
                } else {
                    edited(stored, mesh.normals[is], derivation.loaded_normal(was))
                })
            }),
            "TANGENT" if turn.is_some() || pairs.iter().any(is_flipped) => {
                floats(pairs.iter().zip(&rows).map(|(pair, &row)| {
                    let stored = Vec4::from(from.get(row.min(from.count - 1)));
                    let along = turn.map_or(stored.truncate(), |_| unit(derivation.vector(stored.truncate())));
                    let changes_side = is_flipped(pair) != turn.is_some_and(|baked| baked.is_mirror());
                    along.extend(if changes_side { -stored.w } else { stored.w }).to_array()
                }))
            }
            _ => gather(from, &rows),
        };
        (name.clone(), data)
    };
    let normals = primitive.attribute("NORMAL");
    let deltas = |(name, from): &(String, Accessor)| {
        let data = match (name.as_str(), turn) {
            ("NORMAL", _) if turn.is_some() || pairs.iter().any(is_flipped) => {
                vectors(from, &|delta, pair| {
                    // The file's normal keeps its length, and its targets keep their share of that.
                    let base = normals.map_or(Vec3::Y, |from| stored_vector(from, row_of(pair.1)));
                    let delta = turn.map_or(delta, |baked| baked.normal(delta, base));
                    if is_flipped(pair) { -delta } else { delta }
                })
            }
            ("POSITION", Some(_)) => vectors(from, &|delta, _| derivation.vector(delta)),
            // Tangents keep their length.
            ("TANGENT", Some(baked)) => vectors(from, &|delta, _| {
                derivation.vector(delta) / baked.points.matrix3.determinant().abs().cbrt() as f32
            }),
            _ => gather(from, &rows),
        };
        (name.clone(), data)
    };
    let readable = |primitive: &Primitive| {
        for (name, error) in &primitive.unreadable {
            warnings.add(format!("an edited mesh loses its {name}, which can't be read: {}", error.message));
        }
        primitive.attributes.clone()
    };
    let target = |target| {
        let gathered: Attributes = readable(&binary.attributes(target)).iter().map(deltas).collect();
        // Weights go by the targets' order, so one that has lost all its data still needs its place.
        let still = || vec![("POSITION".to_owned(), floats(rows.iter().map(|_| [0.0; 3])))];
        if gathered.is_empty() { still() } else { gathered }
    };
    let targets = stored.list("targets").iter().map(target).collect();
    let mut attributes: Attributes = readable(primitive).iter().map(attribute).collect();
    if normals.is_none() && derivation.has_new_normals && part.group.mode == 4 {
        attributes.push(("NORMAL".into(), floats(pairs.iter().map(|&(is, _)| unit(mesh.normals[is]).to_array()))));
    }
    if !pairs.iter().all(|&(is, _)| derivation.has_loaded_influences(mesh, is)) {
        for (name, data) in influences(mesh, part) {
            match attributes.iter_mut().find(|(own, _)| *own == name) {
                Some(stored) => stored.1 = data,
                None => attributes.push((name, data)),
            }
        }
    }
    Ok((attributes, targets))
}

/// glTF wants unit normals. Those that already are keep their bits.
pub(super) fn unit(normal: Vec3) -> Vec3 {
    if normal.is_normalized() { normal } else { normal.normalize_or(Vec3::Y) }
}

pub(super) fn floats<const N: usize>(values: impl Iterator<Item = [f32; N]>) -> Accessor {
    Accessor::packed(values.flatten().flat_map(f32::to_le_bytes).collect(), ElementType::floats(N))
}

/// In the narrowest type that has room for so many vertices.
pub(super) fn index_list(indices: &[u32], vertex_count: usize) -> Accessor {
    let (component, bytes) = if vertex_count < 65_535 {
        (Component::U16, indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect())
    } else {
        (Component::U32, indices.iter().flat_map(|index| index.to_le_bytes()).collect())
    };
    Accessor::packed(bytes, ElementType { component, ..ElementType::floats(1) })
}

/// Copies elements as they are stored, each padded to four bytes as vertex attributes must be.
pub(super) fn gather(from: &Accessor, rows: &[usize]) -> Accessor {
    let stride = from.layout.size().next_multiple_of(4);
    let mut bytes = vec![0; rows.len() * stride];
    for (element, &row) in bytes.chunks_exact_mut(stride).zip(rows).filter(|(_, row)| **row < from.count) {
        element[..from.layout.size()].copy_from_slice(from.element(row));
    }
    Accessor { bytes: bytes.into(), stride, count: rows.len(), layout: from.layout }
}

/// For a mesh that no glTF file has a part in.
pub(super) fn own_attributes(mesh: &Mesh, part: &Part, material: &Material) -> Attributes {
    let vertices = || part.vertices.iter().map(|&vertex| vertex as usize);
    let colors = || {
        let layout = ElementType { component: Component::U16, width: 4, normalized: true };
        Accessor::packed(vertices().flat_map(|vertex| mesh.colors[vertex]).flat_map(u16::to_le_bytes).collect(), layout)
    };
    let coordinates = |set: usize| {
        (!mesh.uvs[set].is_empty()).then(|| floats(vertices().map(|vertex| mesh.uvs[set][vertex].to_array())))
    };
    let attributes = [
        ("POSITION", Some(floats(vertices().map(|vertex| mesh.positions[vertex].to_array())))),
        (
            "NORMAL",
            part.group.has_normals.then(|| floats(vertices().map(|vertex| unit(mesh.normals[vertex]).to_array()))),
        ),
        ("TEXCOORD_0", coordinates(0)),
        ("TEXCOORD_1", coordinates(1)),
        // Viewers multiply COLOR_0 by the texture, and leave an application's own attribute alone.
        (if mesh.colors_tint(material) { "COLOR_0" } else { "_COLOR" }, (!mesh.colors.is_empty()).then(colors)),
    ];
    let mut attributes: Attributes =
        attributes.into_iter().filter_map(|(name, data)| Some((name.to_owned(), data?))).collect();
    attributes.extend(influences(mesh, part));
    attributes
}

/// For each morph target of such a mesh, what it adds to each vertex's position, and to its normal.
pub(super) fn all_deltas(mesh: &Mesh, entry: &MeshEntry, count: usize) -> Result<Vec<[Vec<Vec3>; 2]>, Error> {
    let of_target = |target| {
        let [mut positions, mut normals] = [&mesh.positions, &mesh.normals].map(|own| vec![Vec3::ZERO; own.len()]);
        entry.deltas(mesh, target)?.add_to(&mut positions, &mut normals, 1.0);
        if normals.iter().all(|&delta| delta == Vec3::ZERO) {
            normals.clear();
        }
        Ok([positions, normals])
    };
    (0..count).map(of_target).collect()
}

pub(super) fn own_target([positions, normals]: &[Vec<Vec3>; 2], part: &Part) -> Attributes {
    let of_part = |deltas: &[Vec3]| floats(part.vertices.iter().map(|&vertex| deltas[vertex as usize].to_array()));
    let normals = (part.group.has_normals && !normals.is_empty()).then(|| ("NORMAL".to_owned(), of_part(normals)));
    std::iter::once(("POSITION".to_owned(), of_part(positions))).chain(normals).collect()
}

fn influences(mesh: &Mesh, part: &Part) -> Attributes {
    let (vertices, mut attributes) = (|| part.vertices.iter().map(|&vertex| vertex as usize), Vec::new());
    for (set, influences) in mesh.influences.iter().enumerate() {
        let joints = vertices().flat_map(|vertex| influences[vertex]).flat_map(|(joint, _)| joint.to_le_bytes());
        let layout = ElementType { component: Component::U16, ..ElementType::floats(4) };
        attributes.push((format!("JOINTS_{set}"), Accessor::packed(joints.collect(), layout)));
        let weights = vertices().map(|vertex| influences[vertex].map(|(_, weight)| weight));
        attributes.push((format!("WEIGHTS_{set}"), floats(weights)));
    }
    attributes
}

/// A mesh's further values, each under its name with an underscore before it, as glTF wants of an application's own.
pub(super) fn custom_attributes(mesh: &Mesh, part: &Part, warnings: &Warnings) -> Attributes {
    let attribute = |field: Field| {
        let column = field.column;
        // glTF allows vertices no wider numbers than these.
        let narrow = [Component::I8, Component::U8, Component::I16, Component::U16];
        let component =
            narrow.into_iter().find(|component| component.scalar() == column.plain_scalar()).unwrap_or(Component::F32);
        let (mut bytes, mut is_exact) = (Vec::new(), true);
        for value in part.vertices.iter().map(|&vertex| field.value(vertex)) {
            let stored = Some(value as f32).filter(|stored| stored.is_finite()).map_or(0.0, f64::from);
            // A scale's last digits are no part of the value.
            is_exact &= (stored - value).abs() <= column.scale.map_or(0.0, |scale| scale.factor.abs() * 0.01);
            component.scalar().encode(component.scalar().bits(stored), &mut bytes);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        }
        if !is_exact {
            warnings.add(format!(
                "the vertex property {} is rounded to finite 32-bit floats, which is all that glTF holds",
                column.name
            ));
        }
        let layout = ElementType { component, ..ElementType::floats(1) };
        (format!("_{}", column.name), Accessor { bytes: bytes.into(), stride: 4, count: part.vertices.len(), layout })
    };
    mesh.attributes.fields().map(attribute).collect()
}
