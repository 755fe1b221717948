use std::io::Write;

use glam::{DMat3, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{Scalar, type_name};
use super::layout::{Cell, Holds, Kept, Kind, Layout, Table};
use super::schema::Schema;
use super::textures::Textures;
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::{Baked, bake};
use crate::formats::vertices::{FullColor, Meaning, VertexRows, has_fine_colors};
use crate::formats::{Error, Warnings, limits};
use crate::scene::{Mesh, NodeId, PolygonId, Scene, VertexValue};
use crate::world::Stage;

/// Binary, little-endian, with all nodes in one mesh.
pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    let (baked, own) = (bake(&stage)?, scene.home.memo::<Layout>());
    let total = |count: fn(&Mesh) -> usize| baked.iter().map(|part| count(part.instance.mesh())).sum::<usize>();
    limits::VERTICES.check(total(|mesh| mesh.positions.len()))?;
    limits::TRIANGLES.check(stage.triangle_count)?;
    let textures = Textures::write(scene, &baked, own, output)?;
    let Schema { mut tables, uv_transform } = Schema::of(scene, &baked, own, &textures);
    let full = own.filter(|layout| !layout.has_derived_colors).map_or(FullColor::BYTES, |layout| layout.full_color);
    let cells = tables.iter().find(|table| table.kind == Kind::Vertices).map_or(Vec::new(), |own| own.cells.clone());
    let mut parts: Vec<Part> = Vec::new();
    for baked in &baked {
        let (mesh, mut pair) = (baked.instance.mesh(), [Vec::new(), Vec::new()]);
        let vertex = VertexWriter::new(baked, &cells, scene.home.has(mesh), full, uv_transform);
        let rows = VertexRows::new(mesh, parts.last().map_or(0, |last| last.rows.end()), |a, b| {
            for (row, own) in pair.iter_mut().zip([a, b]) {
                row.clear();
                vertex.encode(own, row);
            }
            pair[0] == pair[1]
        });
        parts.push(Part { baked, vertex, rows });
    }
    let vertex_count = parts.last().map_or(0, |last| last.rows.end());
    drop_stale_tables(&mut tables, &parts, &output.warnings);
    warn_of_changes(&cells, &parts, &output.warnings);
    let most_corners =
        |mesh: &Mesh| mesh.polygons().take(mesh.corner_ends.len()).map(|own| mesh.polygon(own).len()).max();
    let most_corners = stage.meshes.iter().filter_map(|mesh| most_corners(mesh)).max().unwrap_or(3);
    for table in &mut tables {
        table.widen(vertex_count, most_corners);
        table.count = match table.kind {
            Kind::Vertices => vertex_count,
            Kind::Faces => total(|mesh| mesh.polygon_count()),
            Kind::Edges => total(|mesh| mesh.lines.len()),
            Kind::Strips | Kind::Other => table.count,
        };
    }
    let (progress, row_count) = (output.progress, tables.iter().map(|table| table.count as f64).sum::<f64>());
    output.model(|out| {
        write_header(own, &textures.names, &tables, out)?;
        let (mut row, mut written) = (Vec::new(), 0);
        let mut emit = |fill: &dyn Fn(&mut Vec<u8>)| {
            written += 1;
            progress.step(written, || written as f64 / row_count)?;
            row.clear();
            fill(&mut row);
            Ok::<_, Error>(out.write_all(&row)?)
        };
        for table in tables.iter().filter(|table| !table.cells.is_empty()) {
            if table.kind == Kind::Other {
                (0..table.count).try_for_each(|index| {
                    emit(&|row| table.cells.iter().for_each(|cell| cell.encode_kept(Some(index), row)))
                })?;
            }
            let edge_rows: FxHashMap<_, _> = table.ends.iter().copied().zip(0..).collect();
            for part in &parts {
                let mesh = part.baked.instance.mesh();
                match table.kind {
                    Kind::Vertices => {
                        part.rows.vertices().try_for_each(|vertex| emit(&|row| part.vertex.encode(vertex, row)))?
                    }
                    Kind::Faces => mesh
                        .polygons()
                        .try_for_each(|polygon| emit(&|row| part.encode_face(polygon, table, &textures, row)))?,
                    Kind::Edges => mesh
                        .lines
                        .iter()
                        .try_for_each(|&line| emit(&|row| part.encode_edge(line, table, &edge_rows, row)))?,
                    Kind::Strips | Kind::Other => {}
                }
            }
        }
        Ok(())
    })?;
    Ok(vec![Some(NodeId(0)); scene.nodes.len()])
}

fn write_header(own: Option<&Layout>, textures: &[String], tables: &[Table], out: &mut dyn Write) -> Result<(), Error> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    for note in own.iter().flat_map(|layout| &layout.notes) {
        out.write_all(note).and_then(|()| writeln!(out))?;
    }
    textures.iter().try_for_each(|name| writeln!(out, "comment TextureFile {name}"))?;
    for table in tables {
        writeln!(out, "element {} {}", table.name, table.count)?;
        for Cell { name, scalar, list, .. } in &table.cells {
            let list = list.map_or(String::new(), |length| format!("list {} ", type_name(length)));
            writeln!(out, "property {list}{} {name}", type_name(*scalar))?;
        }
    }
    Ok(writeln!(out, "end_header")?)
}

/// An element that raypick doesn't know may count vertices or faces, which is only true while they keep their rows.
fn drop_stale_tables(tables: &mut Vec<Table>, parts: &[Part], warnings: &Warnings) {
    let names_rows =
        |cell: &Cell| ["vertex", "face", "indices"].iter().any(|word| cell.name.to_lowercase().contains(word));
    let names_rows = |table: &Table| table.kind == Kind::Other && table.count > 0 && table.cells.iter().any(names_rows);
    if !tables.iter().any(names_rows) {
        return;
    }
    let count = |kind| tables.iter().find(|table| table.kind == kind).map_or(0, |table| table.count);
    let keep_rows = parts.first().is_some_and(|part| {
        let mesh = part.baked.instance.mesh();
        part.rows.vertices().map(|vertex| mesh.number(vertex).0 as usize).eq(0..count(Kind::Vertices))
            && mesh
                .polygons()
                .map(|polygon| mesh.loaded_polygon(polygon).index())
                .take(count(Kind::Faces))
                .eq(0..count(Kind::Faces))
    });
    for table in tables.extract_if(.., |table| !keep_rows && names_rows(table)) {
        warnings.add(format!(
            "not saved: the PLY element {}, since the vertices or faces that it names have changed",
            table.name
        ));
    }
}

fn warn_of_changes(cells: &[Cell], parts: &[Part], warnings: &Warnings) {
    let has_bytes = cells.iter().any(|cell| cell.meaning() == Some(&Meaning::Color(0)) && cell.scalar == Scalar::U8);
    let mut seen = FxHashSet::default();
    let mut meshes = parts.iter().map(|part| part.baked.instance.mesh()).filter(|mesh| seen.insert(mesh.id));
    if has_bytes && meshes.any(|mesh| has_fine_colors(mesh)) {
        warnings.add("vertex colours are rounded to 8 bits a channel");
    }
    let is_turned_splat = |part: &Part| {
        let instance = part.baked.instance;
        instance.mesh().attributes.field("rot_0").is_some() && instance.world_from_mesh.matrix3 != DMat3::IDENTITY
    };
    if parts.iter().any(is_turned_splat) {
        warnings.add("only the splats' centres are turned and scaled: each keeps the size and direction that it had");
    }
}

impl Cell {
    fn encode(&self, value: f64, row: &mut Vec<u8>) {
        self.scalar.encode(self.scalar.bits(value), row);
    }

    fn encode_length(&self, length: usize, row: &mut Vec<u8>) {
        if let Some(list) = self.list {
            list.encode(list.bits(length as f64), row);
        }
    }

    /// What the file had in its row `index`.
    fn encode_kept(&self, index: Option<usize>, row: &mut Vec<u8>) {
        let Holds::Kept(kept) = &self.holds else { return };
        if self.list.is_some() {
            let items = index.filter(|&index| index < kept.ends.len()).map_or(0..0, |index| kept.items(index));
            self.encode_items(kept, items.len(), items, row);
        } else {
            let bits = index.filter(|&index| index < kept.bits.len()).map(|index| kept.bits.get(index));
            self.scalar.encode(bits.unwrap_or(self.scalar.bits(kept.absent)), row);
        }
    }

    fn encode_items(&self, kept: &Kept, length: usize, items: impl Iterator<Item = usize>, row: &mut Vec<u8>) {
        self.encode_length(length, row);
        items.for_each(|item| self.scalar.encode(kept.bits.get(item), row));
    }
}

type Encode<'a> = Box<dyn Fn(u32, &mut Vec<u8>) + 'a>;

struct VertexWriter<'a> {
    cells: Vec<Encode<'a>>,
    /// The mesh is the opened file's.
    is_own: bool,
}

impl<'a> VertexWriter<'a> {
    fn new(baked: &'a Baked, cells: &'a [Cell], is_own: bool, full: FullColor, uv_transform: glam::Affine2) -> Self {
        let mesh = baked.instance.mesh();
        let writer = |cell: &'a Cell| -> Encode<'a> {
            let Some(meaning) = cell.meaning() else {
                return Box::new(move |vertex, row| {
                    cell.encode_kept(is_own.then(|| mesh.loaded_number(vertex) as usize), row)
                });
            };
            let values = baked.values(meaning);
            match *meaning {
                Meaning::Field(ref name) if let Some(field) = mesh.attributes.field(name) => {
                    Box::new(move |vertex, row| cell.scalar.encode(field.bits_as(cell.scalar, None, vertex), row))
                }
                Meaning::Color(channel) => {
                    Box::new(move |vertex, row| cell.encode(values(vertex) * full.of(channel), row))
                }
                Meaning::Uv(axis) if uv_transform != glam::Affine2::IDENTITY => {
                    Box::new(move |vertex, row| cell.encode(uv_in_file(mesh, vertex, uv_transform)[axis].into(), row))
                }
                // A scanner's grid has such rows where nothing came back.
                Meaning::Position(_) if !mesh.non_finite.is_empty() && !cell.scalar.is_whole() => {
                    let blank = mesh.non_finite.iter().filter(|(_, value)| *value == VertexValue::Position);
                    let blank: FxHashSet<_> = blank.map(|(number, _)| *number).collect();
                    Box::new(move |vertex, row| {
                        cell.encode(if blank.contains(&mesh.number(vertex)) { f64::NAN } else { values(vertex) }, row)
                    })
                }
                _ => Box::new(move |vertex, row| cell.encode(values(vertex), row)),
            }
        };
        Self { cells: cells.iter().map(writer).collect(), is_own }
    }

    fn encode(&self, vertex: u32, row: &mut Vec<u8>) {
        self.cells.iter().for_each(|encode| encode(vertex, row));
    }
}

fn uv_in_file(mesh: &Mesh, vertex: u32, transform: glam::Affine2) -> Vec2 {
    let uv = transform.transform_point2(mesh.uvs[0].get(vertex as usize).copied().unwrap_or_default());
    Vec2::new(uv.x, 1.0 - uv.y)
}

struct Part<'a> {
    baked: &'a Baked<'a>,
    vertex: VertexWriter<'a>,
    rows: VertexRows,
}

impl Part<'_> {
    fn encode_face(&self, polygon: PolygonId, table: &Table, textures: &Textures, row: &mut Vec<u8>) {
        let (mesh, corners) = (self.baked.instance.mesh(), self.baked.corners(polygon));
        for cell in &table.cells {
            match &cell.holds {
                Holds::Corners => {
                    cell.encode_length(corners.len(), row);
                    corners.clone().for_each(|corner| cell.encode(self.rows.row(corner).into(), row));
                }
                Holds::CornerUvs => {
                    let (_, transform) = textures.of(self.baked, polygon);
                    cell.encode_length(2 * corners.len(), row);
                    for value in corners.clone().flat_map(|corner| uv_in_file(mesh, corner, transform).to_array()) {
                        cell.encode(value.into(), row);
                    }
                }
                Holds::TextureNumber => {
                    cell.encode(textures.of(self.baked, polygon).0.map_or(-1.0, |own| own as f64), row)
                }
                Holds::Kept(kept) => {
                    let loaded = mesh.loaded_polygon(polygon);
                    let index = loaded.index().checked_sub(table.first_polygon).filter(|_| self.vertex.is_own);
                    let items = index.filter(|&index| index < kept.ends.len()).map(|index| kept.items(index));
                    match items.and_then(|items| self.items_by_corner(polygon, items)) {
                        Some(items) => cell.encode_items(kept, items.len(), items.into_iter(), row),
                        None => cell.encode_kept(index, row),
                    }
                }
                Holds::Vertex(_) | Holds::End(_) => {}
            }
        }
    }

    /// A list with as many items for each corner goes with the corners, through a flip or a triangulation.
    fn items_by_corner(&self, polygon: PolygonId, items: std::ops::Range<usize>) -> Option<Vec<usize>> {
        let mesh = self.baked.instance.mesh();
        let (loaded, were) = (mesh.as_loaded(), mesh.as_loaded().polygon(mesh.loaded_polygon(polygon)));
        let each = Some(items.len() / were.len()).filter(|each| each * were.len() == items.len())?;
        let place = |(now, corner): (usize, u32)| {
            let is_it = |&was: &u32| loaded.number(was).0 == mesh.loaded_number(corner);
            were.get(now).is_some_and(is_it).then_some(now).or_else(|| were.iter().position(is_it))
        };
        let places: Vec<_> = self.baked.corners(polygon).enumerate().map(place).collect::<Option<_>>()?;
        Some(
            places.into_iter().flat_map(|place| (0..each).map(move |item| items.start + place * each + item)).collect(),
        )
    }

    fn encode_edge(&self, line: [u32; 2], table: &Table, rows: &FxHashMap<[u32; 2], usize>, row: &mut Vec<u8>) {
        let mesh = self.baked.instance.mesh();
        let index = self.vertex.is_own.then(|| rows.get(&line.map(|end| mesh.loaded_number(end))).copied()).flatten();
        for cell in &table.cells {
            match cell.holds {
                Holds::End(end) => cell.encode(self.rows.row(line[end]).into(), row),
                _ => cell.encode_kept(index, row),
            }
        }
    }
}
