use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write as _;
use std::io::Write;

use glam::Vec2;

use crate::formats::bake::{Baked, Coordinates, bake, numbers_in_order};
use crate::formats::output::Output;
use crate::formats::{Fault, Progress, limits, text};
use crate::scene::{
    AlphaMode, Format, MapKind, MaterialId, NodeId, Scene, Stage, Wrap, linear_from_color, srgb_from_linear,
};

type MaterialNames = BTreeMap<MaterialId, String>;

/// Whether the opened file's material libraries still serve, so that all they hold stays.
pub(in crate::formats) fn keeps_libraries(scene: &Scene, is_at_home: bool) -> bool {
    is_at_home && scene.format == Some(Format::Obj) && scene.materials == scene.home.libraries.materials
}

pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Fault> {
    let stage = Stage::new(scene.clone());
    limits::TRIANGLES.check(stage.triangle_count)?;
    let parts = bake(&stage);
    let used: BTreeSet<_> =
        parts.iter().flat_map(|part| part.instance.model.materials.iter().flatten().copied()).collect();
    let (mut names, mut taken) = (MaterialNames::new(), BTreeSet::from(["", "None", "(null)"].map(String::from)));
    for id in used {
        let mut name = text::one_line(&scene.materials[id.index()].name);
        while !taken.insert(name.clone()) {
            name = format!("{}_{id}", if name.is_empty() { "material" } else { &name });
        }
        names.insert(id, name);
    }
    let libraries = if keeps_libraries(scene, output.is_at_home) {
        scene.home.libraries.statements.clone()
    } else if names.is_empty() {
        Vec::new()
    } else {
        let text = library_text(scene, &names, output)?;
        vec![output.side_file(&format!("{}.mtl", output.stem()), text.as_bytes())?]
    };
    let comments = scene.home.comments.iter().filter(|_| scene.format == Some(Format::Obj));
    let mut comments: Vec<_> = comments.map(|comment| text::one_line(comment)).collect();
    // A file of no geometry is known by its comment.
    comments.extend(comments.is_empty().then(|| "Wavefront OBJ".into()));
    let progress = output.progress;
    output.model(|out| {
        comments.iter().try_for_each(|comment| writeln!(out, "# {comment}"))?;
        libraries.iter().try_for_each(|library| writeln!(out, "mtllib {}", text::one_line(library)))?;
        let mut writer = Writer { out, progress, names: &names, counts: [0; 3], material: None };
        parts.iter().try_for_each(|part| writer.object(&scene.label(part.instance.node), part))
    })?;
    Ok(numbers_in_order(&stage, &parts))
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    progress: &'a Progress,
    names: &'a MaterialNames,
    /// The `v`, `vt` and `vn` lines so far.
    counts: [usize; 3],
    material: Option<MaterialId>,
}

impl Writer<'_> {
    fn object(&mut self, name: &str, part: &Baked) -> Result<(), Fault> {
        let (mesh, model) = (part.instance.mesh(), &part.instance.model);
        writeln!(self.out, "o {}", text::one_line(name))?;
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
            writeln!(self.out, "f{text}")?;
        }
        for (index, [a, b]) in mesh.lines.iter().enumerate() {
            self.use_material(model.material(mesh.line_slots.of(index)))?;
            writeln!(self.out, "l {} {}", lines[*a as usize][0], lines[*b as usize][0])?;
        }
        for (index, point) in mesh.points.iter().enumerate() {
            self.use_material(model.material(mesh.point_slots.of(index)))?;
            writeln!(self.out, "p {}", lines[*point as usize][0])?;
        }
        Ok(())
    }

    /// Returns each vertex's `v`, `vt` and `vn` line, counted from one, or zero where it has none.
    fn vertices(&mut self, part: &Baked) -> Result<Vec<[usize; 3]>, Fault> {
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
                color.iter().try_for_each(|color| write!(self.out, " {:.5} {:.5} {:.5}", color.x, color.y, color.z))?;
                writeln!(self.out)?;
            }
            lines[index][0] = self.counts[0];
            if let Some(uv) = mesh.uvs[0].get(index) {
                writeln!(self.out, "vt {} {}", uv.x, 1.0 - uv.y)?;
                self.counts[1] += 1;
                lines[index][1] = self.counts[1];
            }
            if let Some(normal) = part.normal(vertex) {
                writeln!(self.out, "vn {}", Coordinates::Narrow(normal))?;
                self.counts[2] += 1;
                lines[index][2] = self.counts[2];
            }
        }
        Ok(lines)
    }

    fn use_material(&mut self, material: Option<MaterialId>) -> std::io::Result<()> {
        if std::mem::replace(&mut self.material, material) == material {
            return Ok(());
        }
        writeln!(self.out, "usemtl {}", material.map_or("(null)", |id| &self.names[&id]))
    }
}

fn library_text(scene: &Scene, names: &MaterialNames, output: &mut Output) -> Result<String, Fault> {
    let (mut text, mut files) = (String::new(), HashMap::new());
    let triple = Coordinates::Narrow;
    for (id, name) in names {
        let material = &scene.materials[id.index()];
        let alpha = if material.alpha_mode == AlphaMode::Blend { material.base_color.w } else { 1.0 };
        let shininess = (2.0 / material.roughness.powi(4) - 2.0).clamp(0.0, 1000.0);
        _ = writeln!(
            text,
            "newmtl {name}\nKd {}\nKe {}",
            triple(material.base_color.truncate()),
            triple(material.emissive * material.emissive_strength)
        );
        _ = writeln!(text, "d {alpha}\nNs {shininess}\nPr {}\nPm {}\nillum 2", material.roughness, material.metallic);
        let cutout = (material.alpha_mode != AlphaMode::Opaque).then_some(("map_d", MapKind::BaseColor));
        for (keyword, kind) in
            [("map_Kd", MapKind::BaseColor), ("map_Ke", MapKind::Emissive), ("norm", MapKind::Normal)]
                .into_iter()
                .chain(cutout)
        {
            let Some(map) = material.map(kind) else { continue };
            if keyword == "map_d" && map.image.pixels.pixels().all(|texel| texel[3] == 255) {
                continue;
            }
            let (linear, shift) = (map.transform.matrix2, map.transform.translation);
            if map.uv_set != 0 || linear.x_axis.y != 0.0 || linear.y_axis.x != 0.0 {
                output.warnings.add("OBJ can't hold a texture's rotation or a second set of texture coordinates");
            }
            let (scale, offset) =
                (Vec2::new(linear.x_axis.x, linear.y_axis.y), Vec2::new(shift.x, 1.0 - linear.y_axis.y - shift.y));
            let placed = if map.transform == glam::Affine2::IDENTITY {
                String::new()
            } else {
                format!("-s {} {} 1 -o {} {} 0 ", scale.x, scale.y, offset.x, offset.y)
            };
            let clamp = if map.sampler.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
            let file = match files.entry(std::sync::Arc::as_ptr(&map.image)) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => new.insert(output.texture(&map.image)?),
            };
            _ = writeln!(text, "{keyword} {placed}{clamp}{file}");
        }
    }
    Ok(text)
}
