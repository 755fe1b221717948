use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::header::{Element, Encoding, Header, Scalar};
use super::layout::{Holds, Kept, Kind, Layout, Table};
use super::rows::{ElementValues, Rows};
use crate::formats::images::ImageBudget;
use crate::formats::meshes::faces::{Faces, vertex_index};
use crate::formats::vertices::{Colors, Places, Positions, Vertices};
use crate::formats::{Error, Reading, WINDOW, limits};
use crate::scene::{
    Color, FileContent, Home, MapKind, Material, MeshData, Provenance, SceneData, TextureMap, color_from_linear,
    linear_from_srgb, memory,
};

pub(in crate::formats) fn read(content: &FileContent, reading: &Reading) -> Result<SceneData, Error> {
    let header = Header::read(&content.window(0, WINDOW)?, content.len())?;
    read_body(Rows::new(content, &header, reading), &header, reading).or_else(|error| {
        // Going by lines names a damaged row, but the format lets a row break anywhere.
        let unlined = Rows::new(content, &header, reading).ignoring_lines().ok_or_else(|| error.clone())?;
        read_body(unlined, &header, reading).map_err(|_| error)
    })
}

fn read_body(mut rows: Rows, header: &Header, reading: &Reading) -> Result<SceneData, Error> {
    let mut tables = Table::all_of(header)?;
    let count_of = |kind| {
        tables.iter().filter(|table| table.kind == kind).fold(0, |sum: usize, own| sum.saturating_add(own.count))
    };
    let vertex_count = count_of(Kind::Vertices);
    let is_cloud = [Kind::Faces, Kind::Strips, Kind::Edges].map(count_of) == [0; 3];
    limits::TRIANGLES.check(count_of(Kind::Faces))?;
    limits::POINTS_AND_LINES.check(count_of(Kind::Edges))?;
    limits::VERTICES.check(vertex_count)?;
    memory::ensure(
        (count_of(Kind::Faces) + count_of(Kind::Edges)) * 28 + if is_cloud { 0 } else { vertex_count * 44 },
    )?;
    let (mut vertices, mut faces, mut lines) = (None, Faces::default(), Vec::new());
    for (table, element) in tables.iter_mut().zip(&header.elements) {
        let mut reader = TableReader::new(&mut rows, element, table);
        match table.kind {
            Kind::Vertices => vertices = reader.vertices(table, is_cloud, header.encoding)?,
            _ if table.count == 0 => {}
            Kind::Faces | Kind::Strips => {
                table.first_polygon = faces.sizes.len();
                reader.faces(table, &mut faces, vertex_count, header.textures.len())?;
            }
            Kind::Edges => {
                let first = lines.len();
                reader.edges(table, &mut lines, vertex_count)?;
                table.ends = lines[if reader.kept.is_empty() { lines.len() } else { first }..].into();
            }
            Kind::Other => reader.each(|_| Ok(()))?,
        }
        for (column, kept) in reader.kept {
            table.cells[column].holds = Holds::Kept(Arc::new(kept));
        }
    }
    rows.finish()?;
    let vertices = vertices.ok_or_else(|| Error::new("the vertex element lacks x, y or z"))?;
    let full_color = vertices.colors.full();
    let mut data = vertices.finish(&[&faces.corners, lines.as_flattened()], full_color);
    let has_derived_colors = data.colors.is_empty();
    if has_derived_colors {
        data.colors = splat_colors(&data).unwrap_or_default();
    }
    let slot_count = faces.slots.iter().max().map_or(1, |&last| last as usize + 1);
    data.lines = lines;
    faces.add_to(&mut data, reading)?;

    let (mut scene, images) = (SceneData::default(), ImageBudget::default());
    let load = |name: &String| {
        let image = (!data.uvs[0].is_empty()).then(|| images.load(&reading.side_files, name, &reading.warnings));
        (name.clone(), image.flatten())
    };
    let textures: Vec<_> = header.textures.iter().map(load).collect();
    let mut textured = |image| {
        let mut material = Material::plain(Vec3::ONE);
        material.maps[MapKind::BaseColor as usize] = Some(TextureMap::of(image));
        scene.add_material(reading.stand_in_name(), material, Provenance::New)
    };
    let mut materials: Vec<_> = textures.iter().map(|(_, image)| image.clone().map(&mut textured)).collect();
    materials.resize(materials.len().max(slot_count), None);

    let (unkept, native) = carried(&mut tables);
    let carries = |table: &Table| table.kind != Kind::Other && table.cells.iter().any(|cell| cell.is_kept());
    // The way back to the file costs memory at each edit, so only a mesh that needs it has one.
    if tables.iter().any(carries) || textures.iter().any(|(_, image)| image.is_none()) {
        data.origin = Some(reading.origin(0));
    }
    let layout = Layout { notes: header.notes.clone(), textures, tables, full_color, has_derived_colors };
    (scene.unkept, scene.home) = (Arc::new(unkept), Arc::new(Home { native, ..Home::with_memo(layout) }));
    reading.add_sole_node(&mut scene, data, materials);
    Ok(scene)
}

/// Leaves one table of each kind that a mesh is written to. Returns words for the properties that no save keeps, and
/// for those that only a PLY does.
fn carried(tables: &mut Vec<Table>) -> (Vec<String>, Vec<String>) {
    let (mut unkept, mut native, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
    tables.retain(|table| {
        let stays = table.kind == Kind::Other || (table.kind != Kind::Strips && !kinds.contains(&table.kind));
        kinds.push(table.kind);
        let shown = if table.kind == Kind::Faces { table.color_columns() } else { Vec::new() };
        let kept = table.cells.iter().enumerate().filter(|(column, cell)| cell.is_kept() && !shown.contains(column));
        let names: Vec<_> = kept.map(|(_, cell)| cell.name.as_str()).collect();
        if table.count > 0 && !names.is_empty() {
            let words = format!("the PLY {} properties {}", table.name, names.join(", "));
            if stays { native.push(words) } else { unkept.push(words) }
        }
        stays
    });
    (unkept, native)
}

/// What a Gaussian splat looks like from no side in particular: the first term of its spherical harmonics.
fn splat_colors(data: &MeshData) -> Option<Vec<Color>> {
    let [red, green, blue] = ["f_dc_0", "f_dc_1", "f_dc_2"].map(|name| data.attributes.field(name));
    let terms = [red?, green?, blue?];
    let color = |vertex| {
        let srgb = Vec3::from_array(terms.map(|term| term.value(vertex) as f32)) * 0.282_094_8 + 0.5;
        color_from_linear(srgb.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb).extend(1.0))
    };
    Some((0..data.positions.len() as u32).map(color).collect())
}

struct TableReader<'a, 'b> {
    rows: &'a mut Rows<'b>,
    element: &'a Element,
    /// With their columns.
    kept: Vec<(usize, Kept)>,
    /// How many rows were read in a quicker way.
    skipped: usize,
}

impl<'a, 'b> TableReader<'a, 'b> {
    fn new(rows: &'a mut Rows<'b>, element: &'a Element, table: &Table) -> Self {
        let kept = table.cells.iter().enumerate().filter(|(_, cell)| cell.is_kept());
        Self { rows, element, kept: kept.map(|(column, _)| (column, Kept::default())).collect(), skipped: 0 }
    }

    fn each(&mut self, mut visit: impl FnMut(&ElementValues) -> Result<(), Error>) -> Result<(), Error> {
        self.rows.each(self.element, self.skipped, |row| {
            for (column, kept) in &mut self.kept {
                let property = &self.element.properties[*column];
                if property.list.is_some() {
                    for &item in &row.lists[*column] {
                        kept.bits.push(property.scalar.bits(item));
                    }
                    kept.ends.push(kept.bits.len() as u64);
                } else {
                    kept.bits.push(row.bits(*column, property.scalar));
                }
            }
            visit(row)
        })
    }

    fn vertices(&mut self, table: &Table, is_cloud: bool, encoding: Encoding) -> Result<Option<Vertices>, Error> {
        let Some(places) = Places::of(table.cells.iter().map(|cell| cell.meaning())) else { return Ok(None) };
        Vertices::check_room(table.count, places.fields.len())?;
        let scalar_of = |column: usize| table.cells[column].scalar;
        // The digits of a float in text say no more than the float does.
        let is_rough = encoding == Encoding::Ascii && places.position.map(scalar_of) == [Scalar::F32; 3];
        let positions = Positions::new(table.count, is_cloud, if is_rough { DVec3::INFINITY } else { DVec3::ZERO });
        let mut vertices = places.vertices(positions, scalar_of);
        self.each(|row| {
            vertices.push(&places, &row.values);
            for (field, (column, _)) in vertices.fields.iter_mut().zip(&places.fields) {
                field.bits.push(row.bits(*column, field.scalar));
            }
            Ok(())
        })?;
        Ok(Some(vertices))
    }

    fn faces(&mut self, table: &Table, faces: &mut Faces, vertex_count: usize, textures: usize) -> Result<(), Error> {
        let list = table.position(|holds| matches!(holds, Holds::Corners));
        let list =
            list.ok_or_else(|| Error::new(format!("the {} element has no list of vertex_indices", table.name)))?;
        if table.kind == Kind::Strips {
            return self.each(|row| faces.push_strips(&row.lists[list], vertex_count));
        }
        let uv = table.position(|holds| matches!(holds, Holds::CornerUvs));
        let texture = table.position(|holds| matches!(holds, Holds::TextureNumber));
        let channels = table.color_columns();
        let mut colors = Colors::new(channels.iter().map(|&column| table.cells[column].scalar));
        faces.corners.reserve_exact(table.count * 3);
        faces.sizes.reserve_exact(table.count);
        self.skipped = self.rows.plain_triangles(self.element, vertex_count, &mut faces.corners)?;
        faces.sizes.resize(faces.sizes.len() + self.skipped, 3);
        self.each(|row| {
            let first = faces.corners.len();
            faces.push(&row.lists[list], vertex_count)?;
            if let Some(column) = uv {
                let pairs = row.lists[column].as_chunks().0.iter();
                faces.uvs.resize(first, Vec2::ZERO);
                faces.uvs.extend(pairs.map(|&[u, v]| Vec2::new(u as f32, (1.0 - v) as f32)));
                faces.uvs.resize(faces.corners.len(), Vec2::ZERO);
            }
            for (channel, &column) in colors.channels.iter_mut().zip(&channels) {
                channel.push(row.values[column]);
            }
            faces.slots.extend(texture.map(|column| match row.values[column] {
                ..0.0 => textures as u32,
                number if number < textures as f64 => number as u32,
                _ => 0,
            }));
            Ok(())
        })?;
        let full = colors.full();
        for (column, kept) in &mut self.kept {
            kept.absent = channels.iter().position(|own| own == column).map_or(0.0, |channel| full.of(channel));
        }
        faces.colors.extend(colors.finish(full).0);
        Ok(())
    }

    fn edges(&mut self, table: &Table, lines: &mut Vec<[u32; 2]>, vertex_count: usize) -> Result<(), Error> {
        let column = |end| table.position(|holds| matches!(holds, Holds::End(own) if *own == end)).unwrap_or(0);
        let (from, to) = (column(0), column(1));
        self.each(|row| {
            lines.push([vertex_index(row.values[from], vertex_count)?, vertex_index(row.values[to], vertex_count)?]);
            Ok(())
        })
    }
}
