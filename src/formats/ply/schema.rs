//! The elements and properties of a save: those of the opened PLY file, and after them whatever else the scene needs.

use glam::Affine2;

use super::header::Scalar;
use super::layout::{Cell, Holds, Kind, Layout, Table};
use super::textures::Textures;
use crate::formats::meshes::bake::{Baked, fields_of};
use crate::formats::vertices::{Meaning, unused_name};
use crate::scene::{Mesh, Scene};

pub(super) struct Schema {
    pub tables: Vec<Table>,
    /// That of the texture, where it goes into the vertices' coordinates.
    pub uv_transform: Affine2,
}

impl Table {
    fn add(&mut self, name: &str, scalar: Scalar, list: Option<Scalar>, holds: Holds) {
        let name = name.replace(|letter: char| letter.is_whitespace() || letter.is_control(), "_");
        let name = unused_name(&name, |name| {
            name.is_empty() || self.cells.iter().any(|cell| cell.name.eq_ignore_ascii_case(name))
        });
        self.cells.push(Cell { name, scalar, list, holds });
    }

    fn has(&self, meaning: &Meaning) -> bool {
        self.cells.iter().any(|cell| cell.meaning() == Some(meaning))
    }

    fn add_missing(&mut self, names: &[&str], scalar: Scalar, meaning: fn(usize) -> Meaning) {
        for (index, name) in names.iter().enumerate() {
            if !self.has(&meaning(index)) {
                self.add(name, scalar, None, Holds::Vertex(meaning(index)));
            }
        }
    }

    /// Gives indices and lengths a type that reaches so far.
    pub fn widen(&mut self, vertex_count: usize, most_corners: usize) {
        let widened = |scalar: Scalar, most: usize| {
            if scalar.value(scalar.bits(most as f64)) == most as f64 { scalar } else { Scalar::U32 }
        };
        for cell in &mut self.cells {
            if matches!(cell.holds, Holds::Corners | Holds::End(_)) {
                cell.scalar = widened(cell.scalar, vertex_count.saturating_sub(1));
            }
            match cell.holds {
                Holds::Corners => cell.list = cell.list.map(|list| widened(list, most_corners)),
                Holds::CornerUvs => cell.list = cell.list.map(|list| widened(list, 2 * most_corners)),
                _ => {}
            }
        }
    }
}

impl Schema {
    pub fn of(scene: &Scene, parts: &[Baked], own: Option<&Layout>, textures: &Textures) -> Self {
        let any = |test: fn(&Mesh) -> bool| parts.iter().any(|part| test(part.instance.mesh()));
        let usages = textures.usages(parts);
        let uv_transform = if let [(_, sole)] = usages[..] { sole } else { Affine2::IDENTITY };
        let mut schema = Self { tables: own.map_or(Vec::new(), |layout| layout.tables.clone()), uv_transform };
        schema.table("vertex", Kind::Vertices);
        let mut has_corner_uvs = false;
        if own.is_none() || any(|mesh| !mesh.triangles.is_empty()) {
            let faces = schema.table("face", Kind::Faces);
            let has = |faces: &Table, test: fn(&Holds) -> bool| faces.position(test).is_some();
            if !has(faces, |holds| matches!(holds, Holds::Corners)) {
                faces.add("vertex_indices", Scalar::U32, Some(Scalar::U8), Holds::Corners);
            }
            let has_numbers = has(faces, |holds| matches!(holds, Holds::TextureNumber));
            has_corner_uvs = has(faces, |holds| matches!(holds, Holds::CornerUvs));
            // MeshLab, which defines several textures, has their coordinates on the faces.
            if usages.len() > 1
                && !has_corner_uvs
                && (!has_numbers || usages.iter().any(|own| own.1 != Affine2::IDENTITY))
            {
                faces.add("texcoord", Scalar::F32, Some(Scalar::U8), Holds::CornerUvs);
                has_corner_uvs = true;
            }
            if !has_numbers && usages.iter().any(|usage| usage.0 != Some(0)) {
                faces.cells.retain(|cell| !cell.name.eq_ignore_ascii_case("texnumber"));
                faces.add("texnumber", Scalar::I32, None, Holds::TextureNumber);
            }
            // The file's own type may have no room for a high number, or for the −1 of a face without a texture.
            if !usages.iter().all(|usage| usage.0.is_some_and(|own| own < 128)) {
                for cell in faces.cells.iter_mut().filter(|cell| matches!(cell.holds, Holds::TextureNumber)) {
                    cell.scalar = Scalar::I32;
                }
            }
        }
        if any(|mesh| !mesh.lines.is_empty()) {
            let edges = schema.table("edge", Kind::Edges);
            if edges.cells.is_empty() {
                edges.add("vertex1", Scalar::U32, None, Holds::End(0));
                edges.add("vertex2", Scalar::U32, None, Holds::End(1));
            }
        }
        let vertices = schema.table("vertex", Kind::Vertices);
        let fits_f32 = parts.iter().all(|part| part.fits_f32);
        vertices.add_missing(&["x", "y", "z"], if fits_f32 { Scalar::F32 } else { Scalar::F64 }, Meaning::Position);
        widen_positions(vertices, parts, fits_f32);
        if any(|mesh| !mesh.normals.is_empty()) {
            vertices.add_missing(&["nx", "ny", "nz"], Scalar::F32, Meaning::Normal);
        }
        if !has_corner_uvs && any(|mesh| !mesh.uvs[0].is_empty()) {
            vertices.add_missing(&["s", "t"], Scalar::F32, Meaning::Uv);
        }
        let is_derived = |mesh: &Mesh| {
            own.is_some_and(|layout| layout.has_derived_colors)
                && (scene.home.has(mesh) || mesh.attributes.field("f_dc_0").is_some())
        };
        let colored = || {
            parts.iter().map(|part| part.instance.mesh()).filter(|mesh| !mesh.colors.is_empty() && !is_derived(mesh))
        };
        if colored().next().is_some() {
            let has_alpha = !vertices.has(&Meaning::Color(0))
                || colored().flat_map(|mesh| &mesh.colors).any(|color| color[3] < u16::MAX);
            vertices.add_missing(
                &["red", "green", "blue", "alpha"][..3 + usize::from(has_alpha)],
                Scalar::U8,
                Meaning::Color,
            );
        }
        add_fields(vertices, parts);
        schema
    }

    fn table(&mut self, name: &str, kind: Kind) -> &mut Table {
        let index = self.tables.iter().position(|table| table.kind == kind).unwrap_or_else(|| {
            self.tables.push(Table::new(name, kind, Vec::new()));
            self.tables.len() - 1
        });
        &mut self.tables[index]
    }
}

/// Positions become doubles where their own type would round them more than the mesh does.
fn widen_positions(vertices: &mut Table, parts: &[Baked], fits_f32: bool) {
    let axis_of = |cell: &Cell| if let Some(&Meaning::Position(axis)) = cell.meaning() { Some(axis) } else { None };
    let holds_all = |cell: &Cell, axis: usize| {
        let is_held = |value: f64| cell.scalar.value(cell.scalar.bits(value)) == value;
        cell.scalar == Scalar::F64
            || (cell.scalar == Scalar::F32 && fits_f32)
            || parts.iter().all(|part| {
                (0..part.instance.mesh().positions.len() as u32).all(|vertex| is_held(part.position(vertex)[axis]))
            })
    };
    if vertices.cells.iter().any(|cell| axis_of(cell).is_some_and(|axis| !holds_all(cell, axis))) {
        for cell in vertices.cells.iter_mut().filter(|cell| axis_of(cell).is_some()) {
            cell.scalar = Scalar::F64;
        }
    }
}

fn add_fields(vertices: &mut Table, parts: &[Baked]) {
    let fields = fields_of(parts);
    vertices.cells.retain(|cell| match cell.meaning() {
        Some(Meaning::Field(name)) => parts.is_empty() || fields.iter().any(|field| field.name == *name),
        _ => true,
    });
    for field in fields {
        let meaning = Meaning::Field(field.name.clone());
        match vertices.cells.iter_mut().find(|cell| cell.meaning() == Some(&meaning)) {
            Some(cell) => cell.scalar = field.plain_scalar(),
            None => vertices.add(&field.name, field.plain_scalar(), None, Holds::Vertex(meaning)),
        }
    }
}
