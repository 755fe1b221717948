//! Writes a mesh into its object. The rows that an edit left alone keep their digits and what a slicer has put on them.

use std::fmt::Write as _;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::super::rows::{Paint, Rows, Triangle};
use super::palette::{Ids, Palette};
use crate::formats::text::as_typed;
use crate::formats::text::xml::{Content, Element};
use crate::formats::vertices::VertexRows;
use crate::formats::{Error, Warnings};
use crate::scene::{Mesh, Model, TriangleId};

/// What the opened file has of a mesh.
pub(super) struct Before<'a> {
    model: &'a Model,
    vertices: Vec<Box<[u8]>>,
    triangles: Vec<Triangle>,
    /// The first triangle of each of the slicer's volumes.
    volumes: &'a [u32],
}

impl<'a> Before<'a> {
    pub fn read(rows: &Rows, model: &'a Model, volumes: &'a [u32]) -> Result<Self, Error> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        rows.vertices(|_, tag| vertices.push(tag.into()))?;
        rows.triangles(|triangle| {
            triangles.push(triangle);
            Ok(())
        })?;
        Ok(Self { model, vertices, triangles, volumes })
    }
}

struct Row<'a> {
    corners: [u32; 3],
    paint: Option<Paint>,
    /// The opened file's triangle that it comes from.
    source: u32,
    others: Vec<&'a (String, String)>,
}

pub(super) struct MeshWriter<'a, 'b> {
    pub model: &'a Model,
    pub before: Option<&'a Before<'a>>,
    pub palette: &'a mut Palette<'b>,
    pub ids: &'a mut Ids,
    pub warnings: &'a Warnings,
}

impl<'a> MeshWriter<'a, '_> {
    /// Returns the opened file's triangle that each comes from.
    pub fn write(mut self, object: &mut Element) -> Result<Vec<u32>, Error> {
        let mesh = &*self.model.mesh;
        let (order, places) = welded(mesh, self.before.is_some());
        let is_whole = |&triangle: &usize| matches!(mesh.triangles[triangle].map(|own| places[own as usize]), [a, b, c] if a != b && b != c && c != a);
        let mut rows: Vec<_> =
            (0..mesh.triangles.len()).filter(is_whole).map(|triangle| self.row(triangle, &places)).collect();
        self.warnings.add_times(
            mesh.triangles.len() - rows.len(),
            "not saved: a triangle with two corners in one, which 3MF forbids",
        );
        if let Some(Before { volumes, .. }) = self.before.filter(|before| before.volumes.len() > 1) {
            rows.sort_by_key(|row| volumes.iter().filter(|&&start| start <= row.source).count());
        }
        // An object must have a paint if any of its triangles has.
        let mut usual = rows.iter().find_map(|row| row.paint).map(|first| Paint::flat(first.group, first.places[0]));
        let stated = Paint::of_object(object)?.filter(|&stated| rows.iter().any(|row| row.paint == Some(stated)));
        if usual.is_some() {
            usual = if rows.iter().any(|row| row.paint.is_none()) {
                Some(self.palette.plain(self.ids))
            } else {
                stated.or(usual)
            };
        }
        for (name, value) in [("pid", usual.map(|own| own.group)), ("pindex", usual.map(|own| own.places[0]))] {
            match value {
                Some(value) => object.set(name, value),
                None => object.unset(name),
            }
        }
        let keeps_rows = self.before.is_some_and(|before| {
            order.len() == before.vertices.len()
                && rows.iter().map(|row| row.corners).eq(before.triangles.iter().map(|own| own.corners))
        });
        let element = object.child_mut("mesh");
        for other in element.retain(|own| keeps_rows || own.is("vertices") || own.is("triangles")) {
            self.warnings
                .add(format!("not saved: the {} of a mesh whose vertices or triangles have changed", other.name));
        }
        element.child_mut("vertices").content = vec![Content::Raw(self.vertex_text(&order).into())];
        element.child_mut("triangles").content = vec![Content::Raw(triangle_text(&rows, usual).into())];
        Ok(rows.iter().map(|row| row.source).collect())
    }

    fn row(&mut self, triangle: usize, places: &[u32]) -> Row<'a> {
        let mesh = &*self.model.mesh;
        let (corners, polygon) = (mesh.triangles[triangle], mesh.polygon_of(TriangleId::at(triangle)));
        let (material, source) = (self.model.material(mesh.triangle_slots.of(triangle)), mesh.loaded_polygon(polygon));
        let mut row =
            Row { corners: corners.map(|own| places[own as usize]), paint: None, source: source.0, others: Vec::new() };
        let mut kept_paint = None;
        if let Some((before, was)) =
            self.before.and_then(|before| Some((before, before.triangles.get(source.index())?)))
        {
            let numbers = corners.map(|corner| mesh.loaded_number(corner));
            // A longer value is a tree of smaller triangles, which is only true of the corners in their order.
            row.others.extend(was.others.iter().filter(|(_, value)| numbers == was.corners || value.len() <= 2));
            self.warnings.add_times(
                was.others.len() - row.others.len(),
                "not saved: what a slicer has painted on part of a triangle whose corners have changed",
            );
            let has_same_material = material == before.model.material(before.model.mesh.slot_of(source))
                && self.palette.is_as_loaded(material);
            let turned = |paint: Paint| {
                let [a, b, c] =
                    numbers.map(|number| Some(paint.places[was.corners.iter().position(|&own| own == number)?]));
                if paint.is_flat() { Some(paint) } else { Some(Paint { places: [a?, b?, c?], ..paint }) }
            };
            kept_paint = was.paint.map_or(Some(None), |paint| turned(paint).map(Some)).filter(|_| has_same_material);
        }
        row.paint = kept_paint.unwrap_or_else(|| self.palette.paint(mesh, corners, material, self.ids));
        row
    }

    fn vertex_text(&self, order: &[u32]) -> String {
        let (mesh, mut text) = (&*self.model.mesh, String::from("\n"));
        for &vertex in order {
            let (loaded, number, position) =
                (mesh.as_loaded(), mesh.loaded_number(vertex) as usize, mesh.positions[vertex as usize]);
            let is_unmoved = loaded.offset == mesh.offset
                && loaded.positions.get(number) == Some(&position)
                && loaded.non_finite.is_empty();
            _ = match self.before.and_then(|before| before.vertices.get(number)).filter(|_| is_unmoved) {
                Some(tag) => writeln!(text, "<{}/>", String::from_utf8_lossy(tag)),
                None if mesh.offset == DVec3::ZERO => {
                    writeln!(text, "<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>", position.x, position.y, position.z)
                }
                None => {
                    let DVec3 { x, y, z } = mesh.offset + DVec3::from_array(position.to_array().map(as_typed));
                    writeln!(text, "<vertex x=\"{x}\" y=\"{y}\" z=\"{z}\"/>")
                }
            };
        }
        text
    }
}

fn triangle_text(rows: &[Row], usual: Option<Paint>) -> String {
    let mut text = String::from("\n");
    for Row { corners: [a, b, c], paint, others, .. } in rows {
        _ = write!(text, "<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"");
        if let Some(paint @ Paint { group, places: [a, b, c] }) = paint.filter(|&paint| Some(paint) != usual) {
            _ = write!(text, " pid=\"{group}\" p1=\"{a}\"");
            _ = if paint.is_flat() { Ok(()) } else { write!(text, " p2=\"{b}\" p3=\"{c}\"") };
        }
        for (name, value) in others {
            _ = write!(text, " {name}=\"{}\"", value.replace('"', "&quot;"));
        }
        text += "/>\n";
    }
    text
}

/// The vertex in each row, and the row of each vertex. To a slicer, triangles are neighbours only if they share rows.
fn welded(mesh: &Mesh, is_own: bool) -> (Vec<u32>, Vec<u32>) {
    let position = |vertex: u32| (mesh.positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
    let rows = VertexRows::new(mesh, 0, |a, b| position(a) == position(b));
    let (all, hasher) = (0..mesh.positions.len() as u32, BuildHasherDefault::<DefaultHasher>::default());
    // In a closed mesh each edge is there once in each direction.
    let edges =
        mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|ends| ends.map(|end| rows.row(end)));
    let imbalance = |sum: u64, [from, to]: [u32; 2]| {
        sum.wrapping_add(hasher.hash_one((from, to))).wrapping_sub(hasher.hash_one((to, from)))
    };
    if is_own || edges.fold(0, imbalance) == 0 {
        return (rows.vertices().collect(), all.map(|vertex| rows.row(vertex)).collect());
    }
    let (mut order, mut known) = (Vec::new(), FxHashMap::default());
    for vertex in rows.vertices() {
        let row = *known.entry(position(vertex)).or_insert(order.len());
        order.extend((row == order.len()).then_some(vertex));
    }
    (order, all.map(|vertex| known[&position(vertex)] as u32).collect())
}
