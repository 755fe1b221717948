use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::layout::{Layout, Start, is_comment, number, trimmed};
use crate::formats::text::cells::{filled_length, is_spreadsheet_error, split};
use crate::formats::text::{self, encoding};
use crate::formats::vertices::{Meaning, Places, Positions, Vertices};
use crate::formats::{Error, Reading, WINDOW, limits};
use crate::scene::{Column, FileContent, Home, Scalar, SceneData};

pub(in crate::formats) fn read(content: &FileContent, reading: &Reading) -> Result<SceneData, Error> {
    let Start { mut layout, body, mut promised, has_whole_colors, bytes_per_row } =
        Start::of(&text::whole_lines(content, 0, 0, WINDOW)?, &reading.warnings)?;
    let places =
        Places::of(layout.columns.iter().map(Option::as_ref)).ok_or_else(|| Error::new("a point has no position"))?;
    let (width, expected) = (layout.columns.len(), content.len() / bytes_per_row);
    Vertices::check_room(expected.min(limits::VERTICES.most), 12 + 4 * places.fields.len().min(200))?;
    let color_scalar = if has_whole_colors { Scalar::U16 } else { Scalar::F32 };
    let scalar_of = |column| if places.color.contains(&column) { color_scalar } else { Scalar::I64 };
    let mut vertices = places.vertices(Positions::new(expected + expected / 50, true, DVec3::ZERO), scalar_of);
    let (mut texts, mut count, mut start) = (Vec::new(), 0, body);
    while start < content.len() {
        reading.progress.advance(start as f64 / content.len() as f64)?;
        let window = text::whole_lines(content, start, 0, WINDOW)?;
        let batches: Vec<_> = pieces(&window)
            .into_par_iter()
            .map(|(offset, piece)| Batch::read(piece, start + offset, &layout))
            .collect();
        for batch in batches {
            let batch = batch.map_err(|(offset, error)| error.prefixed(text::line_in(content, offset)))?;
            count += batch.values.len() / width;
            limits::VERTICES.check(count)?;
            for row in batch.values.chunks_exact(width) {
                vertices.push(&places, row);
                vertices
                    .fields
                    .iter_mut()
                    .zip(&places.fields)
                    .for_each(|(field, (column, _))| push_widening(field, row[*column]));
            }
            texts.extend(batch.texts);
            promised = promised.map(|before| before.saturating_add(batch.promised));
        }
        start += window.len();
    }
    match promised {
        Some(promised) if promised > count => {
            return Err(Error::new(format!("{promised} points are promised, and {count} follow: the file is cut off")));
        }
        Some(promised) if promised < count => {
            reading.warnings.add(format!("{promised} points are promised, and {count} follow"))
        }
        _ => {}
    }
    vertices.fields.iter_mut().for_each(narrow);
    layout.full_color = vertices.colors.full();
    let mut data = vertices.finish(&[], layout.full_color);
    let has_texts = texts.iter().any(|text| !text.is_empty());
    data.origin = has_texts.then(|| reading.origin(0));
    layout.texts = if has_texts { texts.into() } else { Arc::default() };
    let native = Vec::from_iter(has_texts.then(|| "the table's columns of text".to_owned()));
    let mut scene = SceneData { home: Arc::new(Home { native, ..Home::with_memo(layout) }), ..SceneData::default() };
    reading.add_sole_node(&mut scene, data, vec![None]);
    Ok(scene)
}

/// A column holds whole numbers until it meets another.
#[inline]
fn push_widening(field: &mut Column, value: f64) {
    if field.scalar == Scalar::I64 && value as i64 as f64 != value {
        field.bits = field.bits.iter().map(|bits| Scalar::I64.value(bits).to_bits()).collect();
        field.scalar = Scalar::F64;
    }
    field.push(value);
}

fn narrow(field: &mut Column) {
    if field.scalar == Scalar::I64 {
        let ends =
            field.bits.iter().map(u64::cast_signed).fold((0, 0), |(least, most), own| (own.min(least), own.max(most)));
        field.scalar = Scalar::spanning(ends.0 as f64, ends.1 as f64);
    }
}

/// Whole lines for each thread to read, with their offsets.
fn pieces(window: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < window.len() {
        let least = window.len().min(start + WINDOW / 16);
        let end = memchr::memchr2(b'\n', b'\r', &window[least..]).map_or(window.len(), |more| least + more + 1);
        pieces.push((start, &window[start..end]));
        start = end;
    }
    pieces
}

#[derive(Default)]
struct Batch {
    /// Row after row, with a stand-in for each text.
    values: Vec<f64>,
    texts: Vec<Box<str>>,
    /// A PTS file counts each of its scans.
    promised: usize,
}

impl Batch {
    fn read(piece: &[u8], start: usize, layout: &Layout) -> Result<Self, (usize, Error)> {
        let (mut batch, are_numbers) = (Self::default(), layout.columns.iter().all(Option::is_some));
        for (offset, line) in text::lines(piece) {
            let before = batch.values.len();
            if !(are_numbers
                && batch.push_plain(line, layout.separator as u8)
                && batch.values.len() == before + layout.columns.len())
            {
                batch.values.truncate(before);
                batch.push_any(&encoding::string(line), layout).map_err(|error| (start + offset, error))?;
            }
        }
        Ok(batch)
    }

    /// The quick way, for a line of nothing but numbers. Returns whether it was one.
    #[inline]
    fn push_plain(&mut self, line: &[u8], separator: u8) -> bool {
        let mut cells = line.split(|&byte| byte == separator).filter(|cell| separator != b' ' || !cell.is_empty());
        cells.all(|cell| fast_float2::parse(cell.trim_ascii()).map(|value| self.values.push(value)).is_ok())
    }

    fn push_any(&mut self, line: &str, layout: &Layout) -> Result<(), Error> {
        let line = trimmed(line);
        let cells = split(line, layout.separator);
        let filled = filled_length(&cells);
        if filled == 0 || is_comment(line, &cells) || layout.header.as_deref() == Some(line) {
            return Ok(());
        }
        if let Some(count) = line.parse::<usize>().ok().filter(|_| layout.is_pts) {
            self.promised = self.promised.saturating_add(count);
            return Ok(());
        }
        let (width, ends_in_text) = (layout.columns.len(), layout.columns.last() == Some(&None));
        let needed = layout.columns.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        if cells.len() < needed || (filled > width && !(ends_in_text && layout.separator == ' ')) {
            return Err(Error::new(format!("expected {width} values as in the other rows, found {filled}")));
        }
        for (column, meaning) in layout.columns.iter().enumerate() {
            let cell = cells.get(column).copied().unwrap_or_default();
            let is_missing = cell.is_empty() || is_spreadsheet_error(cell);
            self.values.push(match (meaning, number(cell)) {
                (None, _) => {
                    let words =
                        cells.get(column..if column + 1 == width { filled } else { column + 1 }).unwrap_or_default();
                    self.texts.push(words.join(" ").replace("\"\"", "\"").into());
                    0.0
                }
                (_, Some(value)) => value,
                (Some(Meaning::Position(_)), _) if cell.is_empty() => {
                    return Err(Error::new("a coordinate is missing"));
                }
                (Some(Meaning::Color(_) | Meaning::Normal(_) | Meaning::Field(_)), _) if is_missing => f64::NAN,
                _ => return Err(text::not_a_number(cell.as_bytes())),
            });
        }
        Ok(())
    }
}
