//! Reads an element's rows as numbers, whatever their encoding.

use super::header::{Element, Encoding, Header, Scalar};
use crate::formats::text::{self, Words};
use crate::formats::{Error, Located, Reading};

/// One row: each property's value (a list's length), and each list's items.
pub(super) struct ElementValues {
    pub values: Vec<f64>,
    pub lists: Vec<Vec<f64>>,
}

pub(super) struct Rows<'a> {
    bytes: &'a [u8],
    offset: usize,
    encoding: Encoding,
    /// Each ASCII row is one line.
    by_lines: bool,
    /// For each element, how many lines had values left over.
    overlong: Vec<(String, usize)>,
    reading: &'a Reading<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(bytes: &'a [u8], header: &Header, reading: &'a Reading) -> Self {
        Self { bytes, offset: header.body, encoding: header.encoding, by_lines: true, overlong: Vec::new(), reading }
    }

    /// `None` for a binary file, which has no lines to ignore.
    pub fn ignoring_lines(self) -> Option<Self> {
        (self.encoding == Encoding::Ascii).then_some(Self { by_lines: false, ..self })
    }

    pub fn each(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&ElementValues) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let width = element.properties.len();
        let mut row = ElementValues { values: vec![0.0; width], lists: vec![Vec::new(); width] };
        let mut overlong = 0;
        for index in 0..if width == 0 { 0 } else { element.count } {
            self.reading.progress.step(index, || self.offset as f64 / self.bytes.len() as f64)?;
            let mut start = self.offset;
            let read = match self.encoding {
                Encoding::Binary { big_endian } => fill(element, &mut row, |scalar| self.binary(scalar, big_endian)),
                Encoding::Ascii if !self.by_lines => {
                    let mut words = Words(&self.bytes[start..]);
                    fill(element, &mut row, |_| {
                        words.number().unwrap_or_else(|| Err(Error::new("the file is cut off")))
                    })
                    .map(|()| self.offset = self.bytes.len() - words.0.len())
                }
                Encoding::Ascii => {
                    let is_row =
                        |line: &[u8]| Words(line).next().is_some_and(|word| word != b"comment" && word[0] != b'#');
                    let (skipped, line) = text::lines(&self.bytes[start..])
                        .find(|(_, line)| is_row(line))
                        .unwrap_or((self.bytes.len() - start, b""));
                    start += skipped;
                    self.offset = start + line.len();
                    let (mut words, ended) = (Words(line), self.offset == self.bytes.len());
                    let short = || Error::new(if ended { "the file is cut off" } else { "the row has too few values" });
                    fill(element, &mut row, |_| words.number().unwrap_or_else(|| Err(short())))
                        .map(|()| overlong += usize::from(words.next().is_some()))
                }
            };
            read.and_then(|()| visit(&row)).at(|| {
                let place = if self.encoding == Encoding::Ascii {
                    text::line_at(self.bytes, start)
                } else {
                    format!("byte {start}")
                };
                format!("{place} ({} {index} of {})", element.name, element.count)
            })?;
        }
        self.overlong.push((element.name.clone(), overlong));
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let warnings = &self.reading.warnings;
        for (element, count) in self.overlong {
            warnings.add_times(count, format!("a {element} row has more values than the header names"));
        }
        match self.bytes[self.offset..].iter().any(|&byte| byte > b' ') {
            // Without lines, an exact fit is the only sign that the rows were read right.
            true if !self.by_lines => return Err(Error::new("there is more data than the header counts")),
            true => warnings.add("there is more data than the header counts, and it is ignored"),
            false => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn binary(&mut self, scalar: Scalar, big_endian: bool) -> Result<f64, Error> {
        macro_rules! take {
            ($kind:ty) => {{
                let bytes =
                    *self.bytes[self.offset..].first_chunk().ok_or_else(|| Error::new("the file is cut off"))?;
                self.offset += size_of::<$kind>();
                (if big_endian { <$kind>::from_be_bytes(bytes) } else { <$kind>::from_le_bytes(bytes) }) as f64
            }};
        }
        Ok(match scalar {
            Scalar::I8 => take!(i8),
            Scalar::U8 => take!(u8),
            Scalar::I16 => take!(i16),
            Scalar::U16 => take!(u16),
            Scalar::I32 => take!(i32),
            Scalar::U32 => take!(u32),
            Scalar::I64 => take!(i64),
            Scalar::U64 => take!(u64),
            Scalar::F32 => take!(f32),
            Scalar::F64 => take!(f64),
        })
    }
}

#[inline(always)]
fn fill(
    element: &Element,
    row: &mut ElementValues,
    mut next: impl FnMut(Scalar) -> Result<f64, Error>,
) -> Result<(), Error> {
    for ((property, value), list) in element.properties.iter().zip(&mut row.values).zip(&mut row.lists) {
        *value = next(property.list.unwrap_or(property.scalar))?;
        if property.list.is_some() {
            if *value != f64::from(*value as u32) {
                return Err(Error::new(format!("{value} is not the length of a list")));
            }
            list.clear();
            for _ in 0..*value as u32 {
                list.push(next(property.scalar)?);
            }
        }
    }
    Ok(())
}
