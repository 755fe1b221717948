//! Goes through the opened OBJ file line by line. What no edit touched is copied as it is.

use std::borrow::Cow;
use std::io::Write;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::libraries::{Libraries, with_name_replaced};
use super::objects::Writer;
use super::outline::{Kind, Outline, Setting, after};
use super::steps::{Content, Part, Step};
use super::vertices::{self, Fate, Pool, split_comment};
use crate::formats::meshes::bake::Baked;
use crate::formats::obj::parse::ABSENT;
use crate::formats::text::{self, Words};
use crate::formats::{Error, Progress, limits};
use crate::scene::{MaterialId, NodeId, ObjSource, Scene};

/// What a group and a smoothing group are until a statement sets them.
const UNSET: [&[u8]; 2] = [b"g default", b"s off"];

/// What becomes of a header, or of a setting that the file's elements are under.
enum Decision {
    Drop,
    Keep,
    KeepMaterial(Option<MaterialId>),
    Rename(NodeId),
}

struct Patch<'a> {
    writer: Writer<'a>,
    scene: &'a Scene,
    outline: &'a Outline<'a>,
    pools: &'a [Pool; 3],
    /// Of each pool, how many old lines have been passed, and how many added ones written.
    passed: [u32; 3],
    added: [usize; 3],
    /// The `g` and `s` statements in force.
    settings: [Cow<'a, [u8]>; 2],
    /// Once the `v` lines no longer match the `#MRGB` lines: the colours of those written since the last such line.
    paint: Option<Vec<u32>>,
}

/// Returns the parts in the order of their new numbers.
pub(super) fn write<'a>(
    scene: &Scene,
    source: &'a ObjSource,
    outline: &'a Outline,
    baked: &'a [Baked<'a>],
    libraries: &Libraries,
    progress: &Progress,
    out: &mut dyn Write,
) -> Result<Vec<&'a Baked<'a>>, Error> {
    let (mut parts, mut foreign, mut uses) = (Vec::new(), Vec::new(), vec![0; outline.kinds.len()]);
    for part in baked {
        // Bare vertices count as points only in a file that holds nothing else.
        let can_stay = |part: &Part| !part.steps.is_empty() || (part.is_in_place && baked.len() == 1);
        match Part::of(part, source, outline, &mut uses)?.filter(can_stay) {
            Some(part) => parts.push(part),
            None => foreign.push(part),
        }
    }
    let (pools, indices) = vertices::plan(scene, source, outline, &parts);
    let is_reordered = !pools[0].added.is_empty() || pools[0].fates.contains(&Fate::Dropped);
    let (names, full_color, line_end) = (&libraries.names, source.full_color, outline.line_end());
    let mut patch = Patch {
        writer: Writer { out, progress, names, counts: [0; 3], material: Some(None), full_color, line_end },
        scene,
        outline,
        pools: &pools,
        passed: [0; 3],
        added: [0; 3],
        settings: UNSET.map(Cow::Borrowed),
        paint: (is_reordered && !outline.paint.is_empty()).then(Vec::new),
    };
    // A file of no geometry is known by its comment.
    if baked.is_empty() {
        patch.writer.line(format_args!("# Wavefront OBJ"))?;
    }
    if let Some(library) = &libraries.added {
        patch.writer.line(format_args!("mtllib {library}"))?;
    }
    let (in_place, copies): (Vec<_>, Vec<_>) = parts.iter().zip(&indices).partition(|(part, _)| part.is_in_place);
    patch.file(&in_place, &decide(scene, source, outline, &parts, libraries), libraries)?;
    for (part, indices) in &copies {
        patch.header(part.node())?;
        part.steps.iter().try_for_each(|step| patch.step(part, step, indices))?;
    }
    for part in &foreign {
        patch.header(part.instance.node)?;
        UNSET.into_iter().enumerate().try_for_each(|(setting, unset)| patch.set(setting, unset.into()))?;
        patch.writer.object(part)?;
    }
    patch.writer.counts.iter().try_for_each(|&count| limits::VERTICES.check(count))?;
    Ok(in_place.iter().chain(&copies).map(|(part, _)| part.baked).chain(foreign).collect())
}

/// By line. One that isn't listed concerns no node, and stays.
fn decide(
    scene: &Scene,
    source: &ObjSource,
    outline: &Outline,
    parts: &[Part],
    libraries: &Libraries,
) -> FxHashMap<usize, Decision> {
    let (loaded, mut decisions) = (&source.source.loaded, FxHashMap::default());
    for part in parts.iter().filter(|part| part.is_in_place) {
        let (node, object) = (part.node(), &outline.objects[part.object]);
        // A node without a header gets one above its first element, or at the top.
        let line = object.header.or(object.elements.first().map(|element| element.line)).unwrap_or(0);
        decisions
            .insert(line, if scene.name(node) == loaded.name(node) { Decision::Keep } else { Decision::Rename(node) });
        for step in part.steps.iter().filter(|step| !step.is_extra) {
            let [group, smoothing, material] = step.element.settings.map(|line| line.map(|line| line as usize));
            decisions.extend(group.into_iter().chain(smoothing).map(|line| (line, Decision::Keep)));
            let is_named_alike = |id: MaterialId| libraries.names[&id] == loaded.materials[id.index()].name();
            let decision = || match part.materials(step) {
                [is, was] if is == was && is.is_none_or(is_named_alike) => Decision::KeepMaterial(is),
                _ => Decision::Drop,
            };
            if let Some(line) = material {
                decisions.entry(line).or_insert_with(decision);
            }
        }
    }
    for object in &outline.objects {
        let settings = object.elements.iter().flat_map(|element| element.settings).flatten().map(|line| line as usize);
        for line in settings.chain(object.header) {
            decisions.entry(line).or_insert(Decision::Drop);
        }
    }
    decisions
}

impl<'a> Patch<'a> {
    fn file(
        &mut self,
        parts: &[(&Part, &Vec<[u32; 3]>)],
        decisions: &FxHashMap<usize, Decision>,
        libraries: &Libraries,
    ) -> Result<(), Error> {
        let outline = self.outline;
        let mut steps = parts
            .iter()
            .flat_map(|&(part, indices)| part.steps.iter().map(move |step| (part, step, indices)))
            .peekable();
        for (line, &kind) in outline.kinds.iter().enumerate() {
            self.writer.progress.step(line, || line as f64 / outline.kinds.len() as f64)?;
            self.added_vertices(line)?;
            let decision = decisions.get(&line);
            if let Some(&Decision::Rename(node)) = decision {
                self.header(node)?;
            }
            match (kind, decision) {
                (_, Some(Decision::Drop)) | (Kind::Header, Some(Decision::Rename(_))) => {}
                (Kind::Paint, _) if self.paint.is_some() => {}
                (Kind::Vertex(pool), _) => self.old_vertex(pool.into())?,
                (Kind::Element(_), _) => {
                    while let Some((part, step, indices)) =
                        steps.next_if(|(_, step, _)| step.is_extra || step.element.line == line)
                    {
                        self.step(part, step, indices)?;
                    }
                }
                (Kind::FreeForm(_), _) => {
                    match outline.corners(line, self.passed).ok().and_then(|old| self.renumbered(&old)) {
                        Some(corners) => self.element(line, self.passed, &corners)?,
                        None => self.copy(line)?,
                    }
                }
                (Kind::Library, _) if !libraries.renamed.is_empty() => {
                    let statement = String::from_utf8_lossy(&outline.statement(line)).into_owned();
                    let renamed = libraries
                        .renamed
                        .iter()
                        .fold(statement, |line, (old, new)| with_name_replaced(&line, old, new));
                    self.writer.line(format_args!("{renamed}"))?;
                }
                (Kind::Setting(setting), _) => {
                    match (setting, decision) {
                        (Setting::Material, Some(&Decision::KeepMaterial(material))) => {
                            self.writer.material = Some(material)
                        }
                        (Setting::Material, _) => self.writer.material = None,
                        _ => self.settings[setting as usize] = outline.statement(line),
                    }
                    self.copy(line)?;
                }
                _ => self.copy(line)?,
            }
        }
        self.added_vertices(outline.kinds.len())?;
        self.write_paint()
    }

    fn copy(&mut self, line: usize) -> Result<(), Error> {
        let raw = self.outline.raw(line);
        self.writer.out.write_all(raw)?;
        if !matches!(raw.last(), Some(b'\n' | b'\r')) {
            self.writer.line(format_args!(""))?;
        }
        Ok(())
    }

    fn header(&mut self, node: NodeId) -> Result<(), Error> {
        let (keyword, name) = (self.outline.node_keyword, text::one_line(&self.scene.label(node)));
        Ok(self.writer.line(format_args!("{keyword} {name}"))?)
    }

    fn set(&mut self, setting: usize, statement: Cow<'a, [u8]>) -> Result<(), Error> {
        let is_off = |statement: &[u8]| matches!(after(statement, 1).next(), Some(b"off" | b"0"));
        let stays_off = setting == Setting::Smoothing as usize && is_off(&statement) && is_off(&self.settings[setting]);
        if self.settings[setting] != statement && !stays_off {
            self.writer.line(format_args!("{}", String::from_utf8_lossy(&statement)))?;
            self.settings[setting] = statement;
        }
        Ok(())
    }

    fn old_vertex(&mut self, pool: usize) -> Result<(), Error> {
        let index = self.passed[pool];
        self.passed[pool] += 1;
        match self.pools[pool].fates[index as usize] {
            Fate::Kept => self.vertex(pool, index, None),
            Fate::Changed(value) => self.vertex(pool, index, Some(value)),
            Fate::Dropped => Ok(()),
        }
    }

    fn added_vertices(&mut self, line: usize) -> Result<(), Error> {
        for (pool, Pool { added, .. }) in self.pools.iter().enumerate() {
            while let Some(added) = added.get(self.added[pool]).filter(|added| added.above == line) {
                self.added[pool] += 1;
                self.vertex(pool, added.like, added.value)?;
            }
        }
        Ok(())
    }

    /// Writes the old line `like`, with `value` for its first three numbers.
    fn vertex(&mut self, pool: usize, like: u32, value: Option<DVec3>) -> Result<(), Error> {
        match (&mut self.paint, self.outline.paint.get(like as usize)) {
            (Some(waiting), Some(Some(color))) if pool == 0 => waiting.push(*color),
            _ if pool == 0 => self.write_paint()?,
            _ => {}
        }
        self.writer.counts[pool] += 1;
        let line = self.outline.vertex_lines[pool].get(like as usize).map(|&line| line as usize);
        let Some(value) = value else { return line.map_or(Ok(()), |line| self.copy(line)) };
        let statement = line.map(|line| self.outline.statement(line)).unwrap_or_default();
        let (numbers, comment) = split_comment(&statement);
        let [rest, comment] = [after(numbers, 4).0, comment].map(String::from_utf8_lossy);
        let [x, y, z] = without_noise(value);
        Ok(self.writer.line(format_args!("{} {x} {y} {z}{rest}{comment}", ["v", "vt", "vn"][pool]))?)
    }

    fn write_paint(&mut self) -> Result<(), Error> {
        for colors in self.paint.as_mut().map(std::mem::take).unwrap_or_default().chunks(64) {
            let digits: String = colors.iter().map(|color| format!("{color:08x}")).collect();
            self.writer.line(format_args!("#MRGB {digits}"))?;
        }
        Ok(())
    }

    fn step(&mut self, part: &Part, step: &Step, indices: &[[u32; 3]]) -> Result<(), Error> {
        let (outline, element, mesh) = (self.outline, step.element, part.baked.instance.mesh());
        self.write_paint()?;
        for (setting, unset) in UNSET.into_iter().enumerate() {
            // The walls of an extrusion are flat.
            let line = element.settings[setting].filter(|_| !(step.is_extra && setting == Setting::Smoothing as usize));
            self.set(setting, line.map_or(unset.into(), |line| outline.statement(line as usize)))?;
        }
        self.writer.use_material(part.materials(step)[0])?;
        let pools = self.pools;
        let corner =
            |vertex: u32| [0, 1, 2].map(|pool| pools[pool].number(indices[vertex as usize][pool]).unwrap_or(ABSENT));
        let runs: Vec<Vec<_>> = match &step.content {
            Content::Polygon(is, was) => {
                // The mesh holds only a stand-in for a face with too few corners, or with one that is not a number.
                let is_stand_in = part.loaded.mesh.polygon(*was).windows(2).all(|pair| pair[0] == pair[1]);
                let old = is_stand_in.then(|| outline.corners(element.line, element.so_far)).transpose()?;
                let mut corners = old
                    .and_then(|old| self.renumbered(&old))
                    .unwrap_or_else(|| part.baked.corners(*is).map(corner).collect());
                // A lid has corners from several faces, and OBJ wants all of one face in the same form.
                for pool in [1, 2].into_iter().filter(|_| step.is_extra) {
                    if corners.iter().any(|corner| corner[pool] == ABSENT) {
                        for corner in &mut corners {
                            corner[pool] = ABSENT;
                        }
                    }
                }
                vec![corners]
            }
            Content::Lines(lines) => {
                let runs = mesh.lines[lines.clone()].chunk_by(|a, b| a[1] == b[0]);
                runs.map(|run| [run[0][0]].into_iter().chain(run.iter().map(|line| line[1])).map(corner).collect())
                    .collect()
            }
            Content::Points(points) => {
                vec![mesh.points.as_list()[points.clone()].iter().copied().map(corner).collect()]
            }
        };
        runs.iter().try_for_each(|corners| self.element(element.line, element.so_far, corners))
    }

    /// The new numbers of the file's corners, unless one of their lines is gone.
    fn renumbered(&self, corners: &[[u32; 3]]) -> Option<Vec<[u32; 3]>> {
        let number = |pool: usize, line: u32| if line == ABSENT { Some(ABSENT) } else { self.pools[pool].number(line) };
        corners.iter().map(|&[v, vt, vn]| Some([number(0, v)?, number(1, vt)?, number(2, vn)?])).collect()
    }

    /// Writes an element or a free form with these corners: as the file has it, if that says the same.
    fn element(&mut self, line: usize, so_far: [u32; 3], corners: &[[u32; 3]]) -> Result<(), Error> {
        let statement = self.outline.statement(line);
        let (content, comment) = split_comment(&statement);
        // A negative index counts back from the last line of its kind.
        let counts_back_alike = !content.contains(&b'-') || self.writer.counts == so_far.map(|count| count as usize);
        if counts_back_alike && self.outline.corners(line, so_far)? == corners {
            return self.copy(line);
        }
        let kept_words = if let Kind::FreeForm(words) = self.outline.kinds[line] { words.into() } else { 1 };
        let out = &mut *self.writer.out;
        out.write_all(&Words(content).take(kept_words).collect::<Vec<_>>().join(&b' '))?;
        for corner in corners {
            match corner.map(|number| (number != ABSENT).then(|| number + 1)) {
                [Some(v), None, None] => write!(out, " {v}")?,
                [Some(v), Some(vt), None] => write!(out, " {v}/{vt}")?,
                [Some(v), None, Some(vn)] => write!(out, " {v}//{vn}")?,
                [Some(v), Some(vt), Some(vn)] => write!(out, " {v}/{vt}/{vn}")?,
                [None, ..] => return Err(Error::new("a corner has lost its vertex")),
            }
        }
        Ok(self.writer.line(format_args!("{}", String::from_utf8_lossy(comment)))?)
    }
}

/// Rounded to 14 digits of the largest, so that 0.1 moved by 0.2 is written as 0.3.
fn without_noise(value: DVec3) -> [f64; 3] {
    let scale = 10_f64.powi((13.0 - value.abs().max_element().log10().floor()) as i32);
    // Adding zero turns −0 into 0.
    value
        .to_array()
        .map(|part| if (1.0..1e23).contains(&scale) { (part * scale).round() / scale + 0.0 } else { part + 0.0 })
}
