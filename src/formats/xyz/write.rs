use std::fmt::Write as _;

use super::layout::{Layout, SAMPLED_LINES, Start};
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::{Baked, Coordinates, bake, fields_of};
use crate::formats::text::one_line;
use crate::formats::vertices::{FullColor, Meaning, VertexRows, has_fine_colors};
use crate::formats::{Error, limits};
use crate::scene::{NodeId, Scalar, Scene};
use crate::world::Stage;

const INTENSITY: &str = "intensity";

/// Whether every PTS file may have it.
pub(super) fn is_standard(meaning: &Meaning) -> bool {
    matches!(meaning, Meaning::Position(_) | Meaning::Color(..3)) || *meaning == Meaning::Field(INTENSITY.into())
}

/// That of the opened file, if the save can follow it.
pub(super) fn own_layout(scene: &Scene, is_pts: bool) -> Option<&Layout> {
    scene.home.memo::<Layout>().filter(|own| own.is_pts || !is_pts)
}

/// With the vertices of all nodes as its points.
pub(in crate::formats) fn write(
    scene: &Scene,
    is_pts: bool,
    output: &mut Output,
) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    let parts = bake(&stage)?;
    let mut layout = layout_for(scene, &parts, is_pts);
    if scene.home.memo::<Layout>().is_some_and(|own| !own.texts.is_empty()) && layout.texts.is_empty() {
        output.warnings.add("not saved: the table's columns of text");
    }
    if layout.full_color.white == 255.0 && parts.iter().any(|part| has_fine_colors(part.instance.mesh())) {
        output.warnings.add("vertex colours are rounded to 8 bits a channel");
    }
    let all_rows: Vec<_> = parts.iter().map(|part| VertexRows::new(part.instance.mesh(), 0, |_, _| true)).collect();
    let count = parts.iter().zip(&all_rows).map(|(part, rows)| part.points(rows).count()).sum();
    limits::VERTICES.check(count)?;
    if count == 0 {
        return Err(Error::new("there are no points, and a table without any can't be opened"));
    }
    let progress = output.progress;
    let write_table = |layout: &Layout, most: usize, out: &mut dyn std::io::Write| -> Result<(), Error> {
        let count_line = is_pts.then(|| count.to_string());
        let mut lines = layout.notes.iter().chain(&layout.header).chain(&count_line);
        lines.try_for_each(|line| writeln!(out, "{line}"))?;
        let (mut line, mut written) = (String::new(), 0);
        for (part, rows) in parts.iter().zip(&all_rows) {
            let row = RowWriter::new(part, layout, scene.home.has(part.instance.mesh()));
            for vertex in part.points(rows).take(most - written) {
                written += 1;
                progress.step(written, || written as f64 / count as f64)?;
                row.write(vertex, &mut line);
                out.write_all(line.as_bytes())?;
            }
        }
        Ok(())
    };
    let mut start = Vec::new();
    write_table(&layout, SAMPLED_LINES, &mut start)?;
    if !layout.is_told_by(&start) {
        output.warnings.add("the table gets a header, since its first rows no longer tell what its columns are");
        layout = layout.spelled_out();
    }
    output.model(|out| write_table(&layout, count, out))?;
    Ok(vec![Some(NodeId(0)); scene.nodes.len()])
}

/// The opened file's columns, and after them whatever else the points have.
fn layout_for(scene: &Scene, parts: &[Baked], is_pts: bool) -> Layout {
    let mut layout = own_layout(scene, is_pts).cloned().unwrap_or_else(|| Layout {
        separator: ' ',
        has_decimal_commas: false,
        notes: Vec::new(),
        header: None,
        columns: (0..3).map(|axis| Some(Meaning::Position(axis))).collect(),
        texts: Default::default(),
        full_color: FullColor::BYTES,
        is_pts,
    });
    let meshes = || parts.iter().map(|part| part.instance.mesh());
    let colors = || meshes().flat_map(|mesh| &mesh.colors);
    let channels =
        if colors().any(|color| color[3] < u16::MAX) { 4 } else { 3 * usize::from(colors().next().is_some()) };
    let normals = 3 * usize::from(meshes().any(|mesh| !mesh.normals.is_empty()));
    let surface = (0..channels).map(Meaning::Color).chain((0..normals).map(Meaning::Normal));
    let mut wanted: Vec<_> =
        surface.chain(fields_of(parts).into_iter().map(|field| Meaning::Field(field.name))).collect();
    if is_pts {
        wanted.retain(is_standard);
        wanted.splice(
            ..0,
            (!wanted.is_empty() && !layout.has(&Meaning::Color(0))).then(|| Meaning::Field(INTENSITY.into())),
        );
    }
    let known = layout.columns.len();
    for meaning in wanted {
        if !layout.has(&meaning) {
            layout.columns.push(Some(meaning));
        }
    }
    if layout.columns.len() > known && (layout.header.is_some() || !is_pts) {
        let start = layout.header.clone().unwrap_or_else(|| format!("//{}", layout.names(0..known)));
        layout.header = Some(format!("{start}{}{}", layout.separator, layout.names(known..layout.columns.len())));
    }
    layout
}

impl Layout {
    /// Whether a table that starts so is read with these columns.
    fn is_told_by(&self, start: &[u8]) -> bool {
        let Ok(Start { layout, .. }) = Start::of(start, &Default::default()) else { return false };
        // Under a header it does no harm if text and fields are taken for each other.
        let is_free =
            |column: &Option<Meaning>| self.header.is_some() && matches!(column, None | Some(Meaning::Field(_)));
        let is_alike =
            |(own, read): (&Option<Meaning>, &Option<Meaning>)| own == read || (is_free(own) && is_free(read));
        (layout.separator, &layout.notes, layout.columns.len()) == (self.separator, &self.notes, self.columns.len())
            && self.columns.iter().zip(&layout.columns).all(is_alike)
    }

    /// The same columns, so that nothing has to be guessed.
    fn spelled_out(self) -> Self {
        let notes = self.notes.iter().take(SAMPLED_LINES / 2).map(|note| format!("# {note}")).collect();
        let plain = Self { separator: ';', has_decimal_commas: false, notes, ..self };
        Self { header: Some(format!("//{}", plain.names(0..plain.columns.len()))), ..plain }
    }

    fn names(&self, columns: std::ops::Range<usize>) -> String {
        Vec::from_iter(self.columns[columns].iter().map(|own| self.name_of(own.as_ref())))
            .join(&self.separator.to_string())
    }

    fn name_of(&self, meaning: Option<&Meaning>) -> String {
        match meaning {
            Some(&Meaning::Position(axis)) => ["X", "Y", "Z"][axis].into(),
            Some(&Meaning::Color(channel)) => ["R", "G", "B", "Alpha"][channel].into(),
            Some(&Meaning::Normal(axis)) => ["Nx", "Ny", "Nz"][axis].into(),
            Some(Meaning::Field(name)) => self.text(name, true),
            Some(Meaning::Uv(_)) | None => "text".into(),
        }
    }

    /// A cell that stays one cell, and is no formula to a spreadsheet.
    fn text(&self, text: &str, is_needed: bool) -> String {
        let text = one_line(text);
        let is_formula = text.starts_with(['=', '+', '-', '@']) && super::layout::number(&text).is_none();
        let guard = if is_formula { "'" } else { "" };
        if text.contains([self.separator, '"']) || text.starts_with(['#', '/']) || (text.is_empty() && is_needed) {
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            format!("{guard}{text}")
        }
    }
}

type WriteCell<'a> = Box<dyn Fn(u32, &Coordinates, &mut String) -> std::fmt::Result + 'a>;

struct RowWriter<'a> {
    part: &'a Baked<'a>,
    layout: &'a Layout,
    cells: Vec<WriteCell<'a>>,
}

impl<'a> RowWriter<'a> {
    fn new(part: &'a Baked, layout: &'a Layout, is_own: bool) -> Self {
        let (mesh, texts) =
            (part.instance.mesh(), |columns: &[Option<Meaning>]| columns.iter().filter(|own| own.is_none()).count());
        let cell = |(column, meaning): (usize, &'a Option<Meaning>)| -> WriteCell<'a> {
            let Some(meaning) = meaning else {
                let (before, each) = (texts(&layout.columns[..column]), texts(&layout.columns));
                let is_needed = layout.separator == ' ';
                return Box::new(move |vertex, _, out| {
                    let text = is_own.then(|| layout.texts.get(mesh.loaded_number(vertex) as usize * each + before));
                    out.write_str(&layout.text(text.flatten().map_or("", |text| text), is_needed))
                });
            };
            let values = part.values(meaning);
            match *meaning {
                Meaning::Position(axis) => Box::new(move |_, at, out| match at {
                    Coordinates::Narrow(at) => write!(out, "{}", at[axis] + 0.0),
                    Coordinates::Wide(at) => write!(out, "{}", at[axis] + 0.0),
                }),
                Meaning::Color(channel) if layout.full_color.of(channel) > 1.0 => {
                    Box::new(move |vertex, _, out| write!(out, "{:.0}", values(vertex) * layout.full_color.of(channel)))
                }
                Meaning::Field(ref name) if let Some(field) = mesh.attributes.field(name) => {
                    Box::new(move |vertex, _, out| match (field.column.scalar, field.column.scale) {
                        _ if !values(vertex).is_finite() => {
                            out.write_str(if layout.separator == ' ' { "nan" } else { "" })
                        }
                        (Scalar::F64, None) => write!(out, "{}", values(vertex)),
                        _ => write!(out, "{}", field.json(vertex)),
                    })
                }
                _ => Box::new(move |vertex, _, out| write!(out, "{}", values(vertex) as f32 + 0.0)),
            }
        };
        Self { part, layout, cells: layout.columns.iter().enumerate().map(cell).collect() }
    }

    fn write(&self, vertex: u32, line: &mut String) {
        let at = self.part.coordinates(vertex);
        line.clear();
        for (cell, meaning) in self.cells.iter().zip(&self.layout.columns) {
            let start = line.len();
            _ = cell(vertex, &at, line);
            if let Some(point) = line[start..].find('.').filter(|_| self.layout.has_decimal_commas && meaning.is_some())
            {
                line.replace_range(start + point..=start + point, ",");
            }
            line.push(self.layout.separator);
        }
        line.pop();
        line.push('\n');
    }
}
