//! Reads an element's rows as numbers, whatever their encoding.

use bytes::Bytes;

use super::header::{Element, Encoding, Header, Scalar};
use crate::formats::text::{self, Words};
use crate::formats::{Error, Located, Reading, WINDOW};
use crate::scene::FileContent;

const CUT_OFF: &str = "the file is cut off";

/// One row: each property's value (a list's length), and each list's items.
pub(super) struct ElementValues {
    pub values: Vec<f64>,
    pub lists: Vec<Vec<f64>>,
    /// The whole numbers of 64 bits, which f64 blurs.
    wide: Vec<u64>,
}

impl ElementValues {
    #[inline]
    pub fn bits(&self, column: usize, scalar: Scalar) -> u64 {
        if is_wide(scalar) { self.wide[column] } else { scalar.bits(self.values[column]) }
    }
}

fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I64 | Scalar::U64)
}

pub(super) struct Rows<'a> {
    content: &'a FileContent,
    /// The part of it that is at hand, which begins at `base`. In ASCII it ends with a line.
    bytes: Bytes,
    base: usize,
    offset: usize,
    encoding: Encoding,
    /// Each ASCII row is one line.
    by_lines: bool,
    /// For each element, how many lines had values left over.
    overlong: Vec<(String, usize)>,
    reading: &'a Reading<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(content: &'a FileContent, header: &Header, reading: &'a Reading) -> Self {
        let (base, encoding) = (header.body, header.encoding);
        Self { content, bytes: Bytes::new(), base, offset: 0, encoding, by_lines: true, overlong: Vec::new(), reading }
    }

    /// `None` for a binary file, which has no lines to ignore.
    pub fn ignoring_lines(self) -> Option<Self> {
        (self.encoding == Encoding::Ascii).then_some(Self { by_lines: false, ..self })
    }

    /// Brings more to hand, from `start` on. Returns whether there was any.
    fn move_on(&mut self, start: usize) -> Result<bool, Error> {
        if self.base + self.bytes.len() >= self.content.len() {
            return Ok(false);
        }
        let length = WINDOW.max(2 * (self.bytes.len() - start));
        (self.base, self.offset) = (self.base + start, 0);
        self.bytes = if self.encoding == Encoding::Ascii {
            text::whole_lines(self.content, self.base, self.bytes.len() - start, length)?
        } else {
            self.content.window(self.base, length)?
        };
        Ok(true)
    }

    /// Appends the triangles that lead an element of binary faces with nothing but corners, and returns how many those
    /// are. It leaves all else, bad indices too, to [`Self::each`].
    pub fn plain_triangles(
        &mut self,
        element: &Element,
        vertices: usize,
        corners: &mut Vec<u32>,
    ) -> Result<usize, Error> {
        let is_plain = matches!(&element.properties[..], [only]
            if only.list == Some(Scalar::U8) && matches!(only.scalar, Scalar::I32 | Scalar::U32));
        let mut done = 0;
        while is_plain && self.encoding == (Encoding::Binary { big_endian: false }) {
            self.reading.progress.advance((self.base + self.offset) as f64 / self.content.len() as f64)?;
            for [size, indices @ ..] in self.bytes[self.offset..].as_chunks::<13>().0 {
                let indices = bytemuck::cast::<_, [[u8; 4]; 3]>(*indices).map(u32::from_le_bytes);
                if done == element.count || *size != 3 || indices.iter().any(|&index| index as usize >= vertices) {
                    return Ok(done);
                }
                corners.extend(indices);
                (done, self.offset) = (done + 1, self.offset + 13);
            }
            if !self.move_on(self.offset)? {
                break;
            }
        }
        Ok(done)
    }

    /// `first` rows have been read already.
    pub fn each(
        &mut self,
        element: &Element,
        first: usize,
        mut visit: impl FnMut(&ElementValues) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let width = element.properties.len();
        let mut row = ElementValues { values: vec![0.0; width], lists: vec![Vec::new(); width], wide: vec![0; width] };
        let mut overlong = 0;
        for index in first..if width == 0 { 0 } else { element.count } {
            self.reading.progress.step(index, || (self.base + self.offset) as f64 / self.content.len() as f64)?;
            let (mut start, mut read) = self.next(element, &mut row);
            while read.as_ref().is_err_and(|error| error.message == CUT_OFF) && self.move_on(start)? {
                (start, read) = self.next(element, &mut row);
            }
            read.map(|is_overlong| overlong += usize::from(is_overlong)).and_then(|()| visit(&row)).at(|| {
                let place = if self.encoding == Encoding::Ascii {
                    text::line_in(self.content, self.base + start)
                } else {
                    format!("byte {}", self.base + start)
                };
                format!("{place} ({} {index} of {})", element.name, element.count)
            })?;
        }
        self.overlong.push((element.name.clone(), overlong));
        Ok(())
    }

    /// Returns where the row starts, and whether its line has values left over.
    #[inline(always)]
    fn next(&mut self, element: &Element, row: &mut ElementValues) -> (usize, Result<bool, Error>) {
        let (start, bytes) = (self.offset, &self.bytes[..]);
        match self.encoding {
            Encoding::Binary { big_endian } => {
                let mut rest = &bytes[start..];
                let read = fill(element, row, |scalar, wide| binary(&mut rest, scalar, big_endian, wide));
                self.offset = bytes.len() - rest.len();
                (start, read.map(|()| false))
            }
            Encoding::Ascii if !self.by_lines => {
                let mut words = Words(&bytes[start..]);
                let read = fill(element, row, |scalar, wide| ascii(&mut words, scalar, wide, CUT_OFF));
                self.offset = bytes.len() - words.0.len();
                (start, read.map(|()| false))
            }
            Encoding::Ascii => {
                let is_row = |line: &[u8]| Words(line).next().is_some_and(|word| word != b"comment" && word[0] != b'#');
                let (skipped, line) =
                    text::lines(&bytes[start..]).find(|(_, line)| is_row(line)).unwrap_or((bytes.len() - start, b""));
                self.offset = start + skipped + line.len();
                let short = if self.offset == bytes.len() { CUT_OFF } else { "the row has too few values" };
                let mut words = Words(line);
                let read = fill(element, row, |scalar, wide| ascii(&mut words, scalar, wide, short));
                (start + skipped, read.map(|()| words.next().is_some()))
            }
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        let warnings = &self.reading.warnings;
        for (element, count) in self.overlong {
            warnings.add_times(count, format!("a {element} row has more values than the header names"));
        }
        match self.content.window(self.base + self.offset, WINDOW)?.iter().any(|&byte| byte > b' ') {
            // Without lines, an exact fit is the only sign that the rows were read right.
            true if !self.by_lines => return Err(Error::new("there is more data than the header counts")),
            true => warnings.add("there is more data than the header counts, and it is ignored"),
            false => {}
        }
        Ok(())
    }
}

#[inline(always)]
fn ascii(words: &mut Words, scalar: Scalar, wide: &mut u64, short: &str) -> Result<f64, Error> {
    let mut before = words.clone();
    let value = words.number().unwrap_or_else(|| Err(Error::new(short)))?;
    if is_wide(scalar) {
        let whole = before.next().and_then(|word| str::from_utf8(word).ok()?.parse::<i128>().ok());
        *wide = whole.map_or(scalar.bits(value), |whole| whole as u64);
    }
    Ok(value)
}

#[inline(always)]
fn binary(rest: &mut &[u8], scalar: Scalar, big_endian: bool, wide: &mut u64) -> Result<f64, Error> {
    macro_rules! take {
        ($kind:ty) => {{
            let bytes;
            (bytes, *rest) = rest.split_first_chunk().ok_or_else(|| Error::new(CUT_OFF))?;
            if big_endian { <$kind>::from_be_bytes(*bytes) } else { <$kind>::from_le_bytes(*bytes) }
        }};
    }
    Ok(match scalar {
        Scalar::I8 => take!(i8).into(),
        Scalar::U8 => take!(u8).into(),
        Scalar::I16 => take!(i16).into(),
        Scalar::U16 => take!(u16).into(),
        Scalar::I32 => take!(i32).into(),
        Scalar::U32 => take!(u32).into(),
        Scalar::F32 => take!(f32).into(),
        Scalar::F64 => take!(f64),
        Scalar::I64 | Scalar::U64 => {
            *wide = take!(u64);
            scalar.value(*wide)
        }
    })
}

#[inline(always)]
fn fill(
    element: &Element,
    row: &mut ElementValues,
    mut next: impl FnMut(Scalar, &mut u64) -> Result<f64, Error>,
) -> Result<(), Error> {
    let cells = row.values.iter_mut().zip(&mut row.lists).zip(&mut row.wide);
    for (property, ((value, list), wide)) in element.properties.iter().zip(cells) {
        *value = next(property.list.unwrap_or(property.scalar), wide)?;
        if property.list.is_some() {
            if *value != f64::from(*value as u32) {
                return Err(Error::new(format!("{value} is not the length of a list")));
            }
            list.clear();
            for _ in 0..*value as u32 {
                list.push(next(property.scalar, wide)?);
            }
        }
    }
    Ok(())
}
