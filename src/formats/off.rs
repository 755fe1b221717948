//! OFF, Geomview's table of vertices and faces.

use std::fmt::Write as _;
use std::sync::Arc;

use glam::DVec3;

use super::detect::Certainty;
use super::disk::output::Output;
use super::losses::Feature;
use super::meshes::bake::{Baked, bake};
use super::meshes::faces::Faces;
use super::table::Sign;
use super::text::{self, Words};
use super::vertices::{Colors, Meaning, Places, Positions, VertexRows, Vertices, has_fine_colors, srgb_channel};
use super::{Error, Located, Reading, limits};
use crate::scene::{Home, Memo, Mesh, NodeId, Scalar, Scene, SceneData};
use crate::world::Stage;

pub(super) const SIGNS: &[Sign] = &[
    (Certainty::Strong, |sample| rows(sample.head).next().is_some_and(|(_, row)| keyword(row).is_some())),
    // The keyword may be left out.
    (Certainty::Weak, |sample| sample.is_text && sample.named_as == "off"),
];

pub(super) fn holds(feature: Feature, scene: &Scene) -> bool {
    use Feature::*;
    match feature {
        VertexColors | Normals | BareUvs | Surfaces | Polygons | SplitVertices => true,
        PointsAndLines => {
            scene.subtrees(scene.roots()).filter_map(|(_, node)| node.mesh()).all(|mesh| mesh.lines.is_empty())
        }
        _ => false,
    }
}

struct Remembered {
    comments: Vec<Vec<u8>>,
    has_face_colors: bool,
}

impl Memo for Remembered {}

/// The lines that hold anything, without their comments.
fn rows(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let lines =
        text::lines(bytes).map(|(offset, line)| (offset, &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]));
    lines.filter(|(_, row)| Words(row).next().is_some())
}

/// What stands before "OFF", in upper case, and what follows it. Some files have the first count right against it.
fn keyword(row: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let row = row.trim_ascii_start();
    let length = row
        .iter()
        .take(9)
        .enumerate()
        .position(|(at, _)| row[at..].get(..3).is_some_and(|own| own.eq_ignore_ascii_case(b"off")))?;
    let (prefix, rest) = (row[..length].to_ascii_uppercase(), &row[length + 3..]);
    (prefix.iter().all(|letter| b"STCN4".contains(letter)) && !rest.first().is_some_and(u8::is_ascii_alphabetic))
        .then_some((prefix, rest))
}

fn numbers(row: &[u8], values: &mut Vec<f64>) -> Result<(), Error> {
    let mut words = Words(row);
    values.clear();
    std::iter::from_fn(|| words.number()).try_for_each(|number| number.map(|number| values.push(number)))
}

fn count(word: Option<&[u8]>) -> Result<usize, Error> {
    text::count(word.ok_or_else(|| Error::new("the counts of vertices and faces are missing"))?)
}

pub(super) fn read(bytes: &[u8], reading: &Reading) -> Result<SceneData, Error> {
    let mut rows = rows(bytes);
    let (mut start, first) = rows.next().ok_or_else(|| Error::new("the file holds only comments"))?;
    let (prefix, mut counts) = keyword(first).unwrap_or((Vec::new(), first));
    if prefix.contains(&b'4') || Words(counts).any(|word| word.eq_ignore_ascii_case(b"binary")) {
        return Err(Error::new("raypick reads OFF as text in three dimensions: export this as PLY"));
    }
    if Words(counts).next().is_none() {
        (start, counts) = rows.next().unwrap_or((start, b""));
    }
    let (mut words, place) = (Words(counts), |offset| move || text::line_at(bytes, offset));
    let (vertex_count, face_count) = (count(words.next()).at(place(start))?, count(words.next()).at(place(start))?);
    if vertex_count.saturating_mul(6).saturating_add(face_count.saturating_mul(2)) > bytes.len() {
        let promise = format!("{vertex_count} vertices and {face_count} faces are promised, in {} bytes", bytes.len());
        return Err(Error::new(format!("{promise}: the file is cut off"))).at(place(start));
    }
    Vertices::check_room(vertex_count, 50)?;
    limits::TRIANGLES.check(face_count)?;
    let mut values = Vec::new();
    let width = rows.clone().next().map_or(3, |(_, row)| Words(row).count());
    let meanings = meanings(&prefix, width);
    let places = Places::of(meanings.iter().map(Some)).ok_or_else(|| Error::new("a vertex has no position"))?;
    let mut vertices = places.vertices(Positions::new(vertex_count, face_count == 0, DVec3::ZERO), |_| Scalar::F64);
    let mut each = |what: &str, count: usize, visit: &mut dyn FnMut(&[f64]) -> Result<(), Error>| {
        (0..count).try_for_each(|index| {
            let (offset, row) =
                rows.next().ok_or_else(|| Error::new(format!("the file is cut off at {what} {index} of {count}")))?;
            reading.progress.step(index, || offset as f64 / bytes.len() as f64)?;
            numbers(row, &mut values)
                .and_then(|()| visit(&values))
                .at(|| format!("{} ({what} {index} of {count})", place(offset)()))
        })
    };
    let too_few = || Error::new("the row has too few values");
    each("vertex", vertex_count, &mut |row| {
        row.get(..meanings.len()).map(|row| vertices.push(&places, row)).ok_or_else(too_few)
    })?;
    let (mut faces, mut colors, mut unread) = (Faces::default(), Vec::new(), 0);
    each("face", face_count, &mut |row| {
        let (&size, rest) = row.split_first().ok_or_else(too_few)?;
        if size != f64::from(size as u32) {
            return Err(Error::new(format!("{size} is not a number of corners")));
        }
        let (corners, color) = rest.split_at_checked(size as usize).ok_or_else(too_few)?;
        match *color {
            [red, green, blue, ref alpha @ ..] => {
                colors.push((faces.sizes.len(), [red, green, blue, *alpha.first().unwrap_or(&f64::NAN)]))
            }
            [] => {}
            _ => unread += 1,
        }
        faces.push(corners, vertex_count)
    })?;
    if rows.next().is_some() {
        reading.warnings.add("there is more data than the header counts, and it is ignored");
    }
    faces.colors = face_colors(&colors, faces.sizes.len());
    let full = vertices.colors.full();
    let mut data = vertices.finish(&[&faces.corners], full);
    let has_face_colors = !colors.is_empty() && data.colors.is_empty();
    let unkept = [
        (unread > 0, "the faces' places in a colour map"),
        (!colors.is_empty() && !has_face_colors, "the faces' colours, since the vertices have their own"),
        (width > meanings.len() && vertex_count > 0, "the values at the end of each vertex's row"),
    ];
    faces.add_to(&mut data, reading)?;
    let comments =
        text::lines(&bytes[..start]).map(|(_, line)| line.trim_ascii()).filter(|line| line.starts_with(b"#"));
    let mut scene = SceneData {
        home: Arc::new(Home::with_memo(Remembered {
            comments: comments.map(<[u8]>::to_vec).collect(),
            has_face_colors,
        })),
        unkept: Arc::new(unkept.into_iter().filter(|(is_there, _)| *is_there).map(|(_, words)| words.into()).collect()),
        ..SceneData::default()
    };
    reading.add_sole_node(&mut scene, data, vec![None]);
    Ok(scene)
}

/// What the values of a vertex are, going by the keyword and by how many the first has.
fn meanings(prefix: &[u8], width: usize) -> Vec<Meaning> {
    let [normals, uvs] = [(b'N', 3), (b'T', 2)].map(|(letter, count)| if prefix.contains(&letter) { count } else { 0 });
    let spare = width.saturating_sub(3 + normals + uvs);
    let channels = if prefix.contains(&b'C') && spare >= 3 { spare.min(4) } else { 0 };
    let surface = (0..normals).map(Meaning::Normal).chain((0..channels).map(Meaning::Color));
    (0..3).map(Meaning::Position).chain(surface).chain((0..uvs).map(Meaning::Uv)).collect()
}

/// A face or a channel that has no value is white and opaque.
fn face_colors(given: &[(usize, [f64; 4])], count: usize) -> Vec<crate::scene::Color> {
    let (mut colors, mut rest) = (Colors::new([Scalar::F32; 4]), given.iter().peekable());
    for face in 0..if given.is_empty() { 0 } else { count } {
        let color = rest.next_if(|(own, _)| *own == face).map_or([f64::NAN; 4], |(_, color)| *color);
        colors.channels.iter_mut().zip(color).for_each(|(channel, value)| channel.push(value));
    }
    let full = colors.full();
    colors.finish(full).0
}

/// With all nodes in one mesh.
pub(super) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    let (parts, own) = (bake(&stage)?, scene.home.memo::<Remembered>());
    let meshes = || parts.iter().map(|part| part.instance.mesh());
    limits::VERTICES.check(meshes().map(|mesh| mesh.positions.len()).sum())?;
    limits::TRIANGLES.check(stage.triangle_count)?;
    let is_flat = |mesh: &Mesh| {
        mesh.colors.is_empty()
            || mesh
                .triangles
                .iter()
                .all(|own| own.iter().all(|&corner| mesh.colors[corner as usize] == mesh.colors[own[0] as usize]))
    };
    let has_colors = meshes().any(|mesh| !mesh.colors.is_empty());
    let on_faces = has_colors && own.is_some_and(|own| own.has_face_colors) && meshes().all(is_flat);
    let details = Details {
        normals: meshes().any(|mesh| !mesh.normals.is_empty()),
        colors: has_colors && !on_faces,
        uvs: meshes().any(|mesh| !mesh.uvs[0].is_empty()),
        has_fine_colors: meshes().any(|mesh| has_fine_colors(mesh)),
    };
    let mut all_rows: Vec<VertexRows> = Vec::new();
    for part in &parts {
        let first = all_rows.last().map_or(0, VertexRows::end);
        all_rows.push(VertexRows::new(part.instance.mesh(), first, |a, b| {
            details.vertex(part, a) == details.vertex(part, b)
        }));
    }
    let progress = output.progress;
    output.model(|out| {
        let prefix = [(details.uvs, "ST"), (details.colors, "C"), (details.normals, "N")];
        writeln!(out, "{}OFF", String::from_iter(prefix.iter().filter(|own| own.0).map(|own| own.1)))?;
        for comment in own.iter().flat_map(|own| &own.comments) {
            out.write_all(comment).and_then(|()| writeln!(out))?;
        }
        let vertex_count = all_rows.last().map_or(0, VertexRows::end);
        writeln!(out, "{vertex_count} {} 0", meshes().map(|mesh| mesh.polygon_count()).sum::<usize>())?;
        for (part, rows) in parts.iter().zip(&all_rows) {
            for vertex in rows.vertices() {
                progress.step(vertex as usize, || f64::from(rows.row(vertex)) / vertex_count as f64 / 2.0)?;
                writeln!(out, "{}", details.vertex(part, vertex))?;
            }
        }
        for (part, rows) in parts.iter().zip(&all_rows) {
            for polygon in part.instance.mesh().polygons() {
                progress.step(polygon.index(), || 0.75)?;
                let mut corners = part.corners(polygon);
                let color = corners.clone().next().filter(|_| on_faces).map(|corner| details.color(part, corner));
                write!(out, "{}", corners.len())?;
                corners.try_for_each(|corner| write!(out, " {}", rows.row(corner)))?;
                writeln!(out, "{}", color.unwrap_or_default())?;
            }
        }
        Ok(())
    })?;
    Ok(vec![Some(NodeId(0)); scene.nodes.len()])
}

/// What a vertex's row has after its position.
struct Details {
    normals: bool,
    colors: bool,
    uvs: bool,
    has_fine_colors: bool,
}

impl Details {
    fn vertex(&self, part: &Baked, vertex: u32) -> String {
        let mut row = part.coordinates(vertex).to_string();
        if self.normals {
            let normal = part.normal(vertex).unwrap_or_default() + 0.0;
            _ = write!(row, " {} {} {}", normal.x, normal.y, normal.z);
        }
        if self.colors {
            row += &self.color(part, vertex);
        }
        if self.uvs {
            let [u, v] = [0, 1].map(|axis| part.values(&Meaning::Uv(axis))(vertex) as f32);
            _ = write!(row, " {u} {v}");
        }
        row
    }

    /// Readers take whole numbers for bytes, and the others for shares.
    fn color(&self, part: &Baked, vertex: u32) -> String {
        let shares = (0..4).map(|channel| srgb_channel(part.instance.mesh(), channel)(vertex));
        shares
            .map(
                |share| {
                    if self.has_fine_colors { format!(" {:?}", share as f32) } else { format!(" {:.0}", share * 255.0) }
                },
            )
            .collect()
    }
}
