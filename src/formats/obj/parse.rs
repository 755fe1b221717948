//! Turns OBJ text into lists of numbers, a piece of the file on each core.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use crate::formats::text::{self, Words, quoted};
use crate::formats::{Error, Located, Reading, TOO_FEW_CORNERS, limits};
use crate::scene::memory;

const PIECE_BYTES: usize = 1 << 20;
pub(super) const ABSENT: u32 = u32::MAX;

pub(super) enum Statement {
    /// So many `f` lines in a row with so many corners each.
    Faces {
        corners: u32,
        count: u32,
    },
    Line {
        corners: u32,
    },
    Points {
        corners: u32,
    },
    Object(String),
    Group(String),
    UseMaterial(String),
    Library(String),
    /// Zero is off.
    Smoothing(u32),
}

#[derive(Default)]
pub(super) struct Piece {
    pub positions: Vec<DVec3>,
    /// As written. Shorter than `positions` if the last have none; NaN for others that have none.
    pub colors: Vec<Vec3>,
    /// The colours of `#MRGB` lines as MMRRGGBB, each line with the count of the file's `v` lines above it.
    pub paint: Vec<(usize, Vec<u32>)>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub statements: Vec<Statement>,
    /// The position of each corner of each statement, counted from zero through the whole file.
    pub corners: Vec<u32>,
    /// Their texture coordinates and normals. Shorter than `corners` if the last have neither.
    pub corner_details: Vec<[u32; 2]>,
    warnings: BTreeMap<Cow<'static, str>, usize>,
}

/// How many `v`, `vt` and `vn` lines.
pub(super) type Counts = [usize; 3];

pub(super) fn parse(content: &[u8], reading: &Reading) -> Result<Vec<Piece>, Error> {
    let ranges = split(content);
    // Counting first lets each piece resolve and check its indices by itself.
    let (counts, faces): (Vec<Counts>, Vec<usize>) =
        ranges.par_iter().map(|range| count(&content[range.clone()])).unzip();
    let mut totals = [0; 3];
    let mut before = Vec::new();
    for counts in &counts {
        before.push(totals);
        totals = add(totals, counts);
    }
    totals.iter().try_for_each(|&total| limits::VERTICES.check(total))?;
    let for_each_face = if totals[1] + totals[2] > 0 { 100 } else { 50 };
    memory::ensure(totals[0] * 100 + (totals[1] + totals[2]) * 36 + faces.iter().sum::<usize>() * for_each_face)?;
    let done = AtomicUsize::new(0);
    let parse_piece = |(range, before, counts, faces): (std::ops::Range<usize>, Counts, Counts, usize)| {
        reading.progress.advance(done.fetch_add(range.len(), Ordering::Relaxed) as f64 / content.len() as f64)?;
        let mut piece = Piece {
            positions: Vec::with_capacity(counts[0]),
            corners: Vec::with_capacity(3 * faces),
            ..Piece::default()
        };
        let mut start = range.start;
        'lines: while start < range.end {
            for (offset, line) in logical_lines(&content[start..range.end]) {
                if matches!(line[..], [b'f' | b'v', b' ', ..])
                    && let length @ 1.. = piece.read_plain_lines(&content[start + offset..range.end], totals)
                {
                    start += offset + length;
                    continue 'lines;
                }
                piece.read_line(Words(&line), before, totals).at(|| text::line_at(content, start + offset))?;
            }
            break;
        }
        piece.corners.shrink_to_fit();
        for (warning, times) in std::mem::take(&mut piece.warnings) {
            reading.warnings.add_times(times, warning);
        }
        Ok(piece)
    };
    // Collected in order first, so that the error reported is the earliest.
    (ranges, before, counts, faces).into_par_iter().map(parse_piece).collect::<Vec<_>>().into_iter().collect()
}

fn add(totals: Counts, more: &Counts) -> Counts {
    [0, 1, 2].map(|kind| totals[kind] + more[kind])
}

/// Cuts only after whole lines that don't go on in the next.
fn split(content: &[u8]) -> Vec<std::ops::Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    while start < content.len() {
        let from = (start + PIECE_BYTES).min(content.len());
        let last = text::lines(&content[from..]).skip(1).find(|(_, line)| !line.trim_ascii_end().ends_with(b"\\"));
        let end = last.map_or(content.len(), |(offset, line)| from + offset + line.len());
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// Whether a line's last backslash belongs to a comment or a name.
fn ends_its_own_text(line: &[u8]) -> bool {
    match Words(line).next() {
        Some([b'#', ..]) => true,
        Some(b"o" | b"g" | b"usemtl" | b"newmtl" | b"mtllib") => !line.ends_with(b" \\"),
        _ => false,
    }
}

/// Joins a line that ends in a backslash to the next.
pub(super) fn logical_lines(content: &[u8]) -> impl Iterator<Item = (usize, Cow<'_, [u8]>)> {
    let mut lines = text::lines(content);
    std::iter::from_fn(move || {
        let (offset, first) = lines.next()?;
        // Files that were joined have a byte-order mark where each began.
        let mut line = Cow::Borrowed(first.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(first).trim_ascii_end());
        while line.ends_with(b"\\") && !ends_its_own_text(&line) {
            let joined = line.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend(lines.next().map_or(&[][..], |(_, next)| next.trim_ascii_end()));
        }
        Some((offset, line))
    })
}

#[inline]
pub(super) fn vertex_kind(keyword: &[u8]) -> Option<usize> {
    match keyword {
        b"v" | b"V" => Some(0),
        b"vt" | b"VT" => Some(1),
        b"vn" | b"VN" => Some(2),
        _ => None,
    }
}

/// Also counts the faces, roughly.
fn count(content: &[u8]) -> (Counts, usize) {
    if memchr::memchr3(b'v', b'V', b'#', content).is_none() {
        return ([0; 3], memchr::memchr_iter(b'f', content).count());
    }
    let (mut counts, mut faces) = ([0; 3], 0);
    for (_, line) in logical_lines(content) {
        let keyword = Words(&line).next().unwrap_or_default();
        match vertex_kind(keyword) {
            Some(kind) => counts[kind] += 1,
            None => faces += usize::from(keyword == b"f"),
        }
    }
    (counts, faces)
}

/// The `v`, `vt` and `vn` line of each corner in `words`, counted from zero. `so_far` counts the lines above.
pub(super) fn corners_in(words: Words, so_far: Counts, totals: Counts) -> Result<Vec<[u32; 3]>, Error> {
    let mut piece = Piece::default();
    piece.read_corners(words, so_far, totals)?;
    piece.corner_details.resize(piece.corners.len(), [ABSENT; 2]);
    Ok(piece.corners.into_iter().zip(piece.corner_details).map(|(v, [vt, vn])| [v, vt, vn]).collect())
}

/// The colours after `#MRGB`.
pub(super) fn paint_in(words: Words) -> Vec<u32> {
    let color = |digits: &[u8; 8]| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    words.flat_map(|word| word.as_chunks().0).map_while(color).collect()
}

/// Each vertex's colour, from the `#MRGB` lines in order. A block of them paints the last vertices above it.
pub(super) fn paint_by_vertex(lines: &[(usize, Vec<u32>)], vertices: usize) -> Vec<Option<u32>> {
    let mut painted = vec![None; if lines.is_empty() { 0 } else { vertices }];
    for block in lines.chunk_by(|a, b| a.0 == b.0) {
        let colors = block.iter().flat_map(|(_, colors)| colors);
        let first = block[0].0.saturating_sub(colors.clone().count());
        for (vertex, &color) in painted[first..].iter_mut().zip(colors) {
            *vertex = Some(color);
        }
    }
    painted
}

/// Whether anything but a comment is left.
#[inline]
pub(super) fn has_more(words: &mut Words) -> bool {
    words.skip_spaces();
    !matches!(words.0, [] | [b'#', ..])
}

impl Piece {
    fn warn(&mut self, warning: impl Into<Cow<'static, str>>) {
        *self.warnings.entry(warning.into()).or_default() += 1;
    }

    #[inline]
    fn read_line(&mut self, mut words: Words, before: Counts, totals: Counts) -> Result<(), Error> {
        let Some(keyword) = words.next() else { return Ok(()) };
        if let Some(kind) = vertex_kind(keyword) {
            let line = words.0;
            // A comment may touch the last number, but looking for one on every line would cost time.
            return self.read_vertex(kind, words).or_else(|error| match memchr::memchr(b'#', line) {
                Some(comment) => self.read_vertex(kind, Words(&line[..comment])),
                None => Err(error),
            });
        }
        let statement = match keyword {
            b"f" | b"F" | b"fo" => return self.read_face(words, before, totals),
            b"l" | b"L" => Statement::Line { corners: self.read_corners(words, before, totals)? },
            b"p" | b"P" => Statement::Points { corners: self.read_corners(words, before, totals)? },
            _ => match &keyword.to_ascii_lowercase()[..] {
                b"o" => Statement::Object(words.rest()),
                b"g" => Statement::Group(words.rest()),
                b"usemtl" => Statement::UseMaterial(words.rest()),
                b"mtllib" => Statement::Library(words.rest()),
                b"s" => Statement::Smoothing(
                    words
                        .next()
                        .map_or(0, |word| String::from_utf8_lossy(word).parse().unwrap_or(u32::from(word == b"on"))),
                ),
                b"#mrgb" => {
                    self.paint.push((before[0] + self.positions.len(), paint_in(words)));
                    return Ok(());
                }
                [b'#', ..] | b"mg" | b"vp" | b"lod" | b"bevel" | b"usemap" | b"maplib" | b"c_interp" | b"d_interp" => {
                    return Ok(());
                }
                b"cstype" | b"curv" | b"curv2" | b"surf" | b"deg" | b"parm" | b"trim" | b"hole" | b"end" => {
                    self.warn("free-form curves and surfaces are not read: export them as polygons");
                    return Ok(());
                }
                _ => {
                    self.warn(format!("a line that starts with {} is ignored", quoted(keyword)));
                    return Ok(());
                }
            },
        };
        self.statements.push(statement);
        Ok(())
    }

    #[inline]
    fn read_vertex(&mut self, kind: usize, mut words: Words) -> Result<(), Error> {
        let (mut values, mut count) = ([0.0; 7], 0);
        while count < values.len() && has_more(&mut words) {
            values[count] = words.number().unwrap_or(Ok(0.0))?;
            count += 1;
        }
        if count == 0 && kind != 0 {
            self.warn("a texture coordinate or a normal has no numbers");
        } else if count < if kind == 1 { 1 } else { 3 } {
            return Err(Error::new(format!(
                "expected {} numbers, found {count}",
                if kind == 1 { "two" } else { "three" }
            )));
        }
        match kind {
            0 if count >= 6 => {
                self.colors.resize(self.positions.len(), Vec3::NAN);
                self.colors.push(DVec3::from_slice(&values[3..]).as_vec3());
                self.positions.push(DVec3::from_slice(&values));
            }
            0 => self.positions.push(DVec3::from_slice(&values)),
            1 => self.uvs.push(Vec2::new(values[0] as f32, (1.0 - values[1]) as f32)),
            _ => self.normals.push(DVec3::from_slice(&values).as_vec3()),
        }
        Ok(())
    }

    #[inline]
    fn read_face(&mut self, words: Words, before: Counts, totals: Counts) -> Result<(), Error> {
        let mut size = self.read_corners(words, before, totals)?;
        limits::CORNERS.check(size as usize)?;
        if size < 3 {
            let first = self.corners.len() - size as usize;
            let Some(&corner) = self.corners.get(first) else {
                self.warn("a face with no corners is ignored");
                return Ok(());
            };
            self.corners.splice(first.., [corner; 3]);
            self.corner_details.truncate(first);
            self.warn(TOO_FEW_CORNERS);
            size = 3;
        }
        self.count_face(size);
        Ok(())
    }

    #[inline]
    pub(super) fn count_face(&mut self, size: u32) {
        match self.statements.last_mut() {
            Some(Statement::Faces { corners, count }) if *corners == size => *count += 1,
            _ => self.statements.push(Statement::Faces { corners: size, count: 1 }),
        }
    }

    #[inline]
    fn read_corners(&mut self, mut words: Words, before: Counts, totals: Counts) -> Result<u32, Error> {
        let so_far = add(before, &[self.positions.len(), self.uvs.len(), self.normals.len()]);
        let resolve = |kind: usize, index: i64| {
            let resolved = if index < 0 { so_far[kind] as i64 + index } else { index - 1 };
            (0..totals[kind] as i64).contains(&resolved).then_some(resolved as u32)
        };
        let first = self.corners.len();
        while has_more(&mut words) {
            let mut word = words.clone();
            let (mut indices, mut slashes) = ([integer(&mut words.0), None, None], 0);
            while let ([b'/', rest @ ..], ..2) = (words.0, slashes) {
                words.0 = rest;
                slashes += 1;
                indices[slashes] = integer(&mut words.0);
            }
            let Some(position) = indices[0].filter(|_| matches!(words.0, [] | [..=b' ' | b'#', ..])) else {
                return Err(Error::new(format!("{} is not a vertex index", quoted(word.next().unwrap_or_default()))));
            };
            let out_of_range = || {
                Error::new(format!(
                    "vertex index {position} is out of range: there are {} vertices, counted from 1",
                    totals[0]
                ))
            };
            self.corners.push(resolve(0, position).ok_or_else(out_of_range)?);
            if slashes > 0 {
                let details = [1, 2].map(|kind| indices[kind].map(|index| resolve(kind, index)));
                if details.contains(&Some(None)) {
                    self.warn("a corner names a texture coordinate or normal that the file lacks, and goes without it");
                }
                self.corner_details.resize(self.corners.len() - 1, [ABSENT; 2]);
                self.corner_details.push(details.map(|detail| detail.flatten().unwrap_or(ABSENT)));
            }
        }
        Ok((self.corners.len() - first) as u32)
    }
}

#[inline]
fn integer(text: &mut &[u8]) -> Option<i64> {
    let (sign, mut rest) = match *text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        rest => (1, rest),
    };
    let (length, mut value) = (rest.len(), 0_i64);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        value = (value * 10 + i64::from(digit - b'0')).min(1 << 50);
        rest = after;
    }
    (rest.len() < length).then(|| {
        *text = rest;
        sign * value
    })
}
