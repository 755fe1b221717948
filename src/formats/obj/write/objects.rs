//! Writes meshes as OBJ objects, each with vertices of its own.

use std::fmt::Write as _;
use std::io::Write;

use super::libraries::MaterialNames;
use crate::formats::meshes::bake::{Baked, Coordinates};
use crate::formats::obj::parse::Counts;
use crate::formats::{Error, Progress, limits};
use crate::scene::{MaterialId, linear_from_color, srgb_from_linear};

pub(super) struct Writer<'a> {
    pub out: &'a mut dyn Write,
    pub progress: &'a Progress,
    pub names: &'a MaterialNames,
    /// The `v`, `vt` and `vn` lines so far.
    pub counts: Counts,
    /// What the last `usemtl` named, if that is known.
    pub material: Option<Option<MaterialId>>,
    pub full_color: f32,
    pub line_end: &'static str,
}

impl Writer<'_> {
    pub fn line(&mut self, line: std::fmt::Arguments) -> std::io::Result<()> {
        write!(self.out, "{line}{}", self.line_end)
    }

    /// The caller has written its name.
    pub fn object(&mut self, part: &Baked) -> Result<(), Error> {
        let (mesh, model) = (part.instance.mesh(), &part.instance.model);
        let lines = self.vertices(part)?;
        let mut text = String::new();
        for polygon in mesh.polygons() {
            self.progress.step(polygon.index(), || 0.5 + 0.5 * polygon.index() as f64 / mesh.polygon_count() as f64)?;
            self.use_material(model.material(mesh.slot_of(polygon)))?;
            let has_normals = part.corners(polygon).all(|corner| lines[corner as usize][2] != 0);
            text.clear();
            for [v, vt, vn] in part.corners(polygon).map(|corner| lines[corner as usize]) {
                _ = match (vt, has_normals) {
                    (0, false) => write!(text, " {v}"),
                    (0, true) => write!(text, " {v}//{vn}"),
                    (_, false) => write!(text, " {v}/{vt}"),
                    (_, true) => write!(text, " {v}/{vt}/{vn}"),
                };
            }
            self.line(format_args!("f{text}"))?;
        }
        for (index, [a, b]) in mesh.lines.iter().enumerate() {
            self.use_material(model.material(mesh.line_slots.of(index)))?;
            self.line(format_args!("l {} {}", lines[*a as usize][0], lines[*b as usize][0]))?;
        }
        for (index, point) in mesh.points.as_list().iter().enumerate() {
            self.use_material(model.material(mesh.point_slots.of(index)))?;
            self.line(format_args!("p {}", lines[*point as usize][0]))?;
        }
        Ok(())
    }

    /// Returns each vertex's `v`, `vt` and `vn` line, counted from one, or zero where it has none.
    fn vertices(&mut self, part: &Baked) -> Result<Vec<[usize; 3]>, Error> {
        let mesh = part.instance.mesh();
        let mut lines = vec![[0; 3]; mesh.positions.len()];
        let mut previous = None;
        for (done, vertex) in part.vertices_by_number().into_iter().enumerate() {
            self.progress.step(done, || 0.5 * done as f64 / lines.len() as f64)?;
            let (index, position) = (vertex as usize, part.instance.vertex(vertex));
            let color = mesh.colors.get(index).map(|&color| linear_from_color(color).truncate().map(srgb_from_linear));
            let identity = Some((mesh.number(vertex), position, color));
            if std::mem::replace(&mut previous, identity) != identity {
                self.counts[0] += 1;
                write!(self.out, "v {}", part.coordinates(vertex))?;
                if let Some(color) = color.map(|color| color * self.full_color) {
                    write!(self.out, " {:.5} {:.5} {:.5}", color.x, color.y, color.z)?;
                }
                self.line(format_args!(""))?;
            }
            lines[index][0] = self.counts[0];
            if let Some(uv) = mesh.uvs[0].get(index) {
                self.line(format_args!("vt {} {}", uv.x, 1.0 - uv.y))?;
                self.counts[1] += 1;
                lines[index][1] = self.counts[1];
            }
            if let Some(normal) = part.normal(vertex) {
                self.line(format_args!("vn {}", Coordinates::Narrow(normal)))?;
                self.counts[2] += 1;
                lines[index][2] = self.counts[2];
            }
        }
        self.counts.iter().try_for_each(|&count| limits::VERTICES.check(count))?;
        Ok(lines)
    }

    pub fn use_material(&mut self, material: Option<MaterialId>) -> std::io::Result<()> {
        if self.material.replace(material) == Some(material) {
            return Ok(());
        }
        let names = self.names;
        self.line(format_args!("usemtl {}", material.map_or("(null)", |id| &names[&id])))
    }
}
