//! Lines, words and numbers as people's tools write them: any line ends, and decimal commas.

pub(super) mod cells;
pub(crate) mod encoding;
pub(super) mod marker_table;
pub(super) mod ray_table;
pub(super) mod xml;

use std::borrow::Cow;

use bytes::Bytes;

use super::Error;
use crate::scene::FileContent;

/// Whether the start has none of the control characters that text lacks and binary data is full of.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let text = unpadded(bytes);
    !text.is_empty() && !text.iter().take(2048).any(|&byte| byte < 8)
}

/// Without the zeros that some exporters leave at the end.
pub(super) fn unpadded(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// Each line with the offset of its first byte.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let offset = start;
        start += length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some((offset, &rest[..length]))
    })
}

/// "line N", for the line that holds a byte. Counting waits until there is an error to report.
#[cold]
pub(super) fn line_at(text: &[u8], offset: usize) -> String {
    format!("line {}", lines(text).take_while(|(start, _)| *start <= offset).count().max(1))
}

/// The same for a file that may be on disk.
#[cold]
pub(super) fn line_in(content: &FileContent, offset: usize) -> String {
    content.piece(0..offset + 1).map_or(format!("byte {offset}"), |text| line_at(&text, offset))
}

/// About `length` bytes from `start` on, and more than `known`, up to the end of a line or of the file.
pub(super) fn whole_lines(
    content: &FileContent,
    start: usize,
    known: usize,
    mut length: usize,
) -> Result<Bytes, Error> {
    loop {
        let window = content.piece(start..start.saturating_add(length))?;
        if start + window.len() >= content.len() {
            return Ok(window);
        }
        match memchr::memrchr2(b'\n', b'\r', &window).filter(|&last| last >= known) {
            Some(last) => return Ok(window.slice(..=last)),
            None => length *= 2,
        }
    }
}

/// The words of a line.
#[derive(Clone)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    #[inline]
    pub fn skip_spaces(&mut self) {
        while let [0..=b' ', rest @ ..] = self.0 {
            self.0 = rest;
        }
    }

    /// The rest of the line, as a name.
    pub fn rest(&self) -> String {
        String::from_utf8_lossy(self.0).trim_matches(|letter: char| letter <= ' ').to_owned()
    }

    /// The next word as a number, if there is a next word.
    #[inline(always)]
    pub fn number(&mut self) -> Option<Result<f64, Error>> {
        self.skip_spaces();
        if let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(self.0)
            && self.0.get(length).is_none_or(|&next| next <= b' ')
        {
            self.0 = &self.0[length..];
            return Some(Ok(value));
        }
        self.unusual_number()
    }

    #[cold]
    fn unusual_number(&mut self) -> Option<Result<f64, Error>> {
        self.next().map(|word| number(word).ok_or_else(|| not_a_number(word)))
    }

    #[inline]
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Error> {
        let mut values = [0.0; N];
        for (found, value) in values.iter_mut().enumerate() {
            *value =
                self.number().unwrap_or_else(|| Err(Error::new(format!("expected {N} numbers, found {found}"))))?;
        }
        Ok(values)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        self.skip_spaces();
        let word;
        (word, self.0) = self.0.split_at(self.0.iter().position(|&byte| byte <= b' ').unwrap_or(self.0.len()));
        (!word.is_empty()).then_some(word)
    }
}

/// A number of up to seven digits at the start of a text of eight bytes or more, and its length. All digits are read
/// at once, as the bytes of one word.
#[inline(always)]
pub(super) fn leading_index(text: &[u8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    let above_nine = (digits.wrapping_add(EACH * (127 - 9)) | digits) & (EACH * 128);
    let length = Some(above_nine.trailing_zeros() / 8).filter(|length| (1..8).contains(length))?;
    let join = |parts: u64, bits: u32, base: u64, mask: u64| (parts * base + (parts >> bits)) & mask;
    let pairs = join(digits << (64 - 8 * length), 8, 10, 0x00FF_00FF_00FF_00FF);
    let fours = join(pairs, 16, 100, 0x0000_FFFF_0000_FFFF);
    Some(((fours & 0xFFFF) as u32 * 10_000 + (fours >> 32) as u32, length as usize))
}

/// Also reads a decimal comma, a typographic minus, and the C runtimes' spellings of "not a number".
pub(crate) fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| {
        let word = str::from_utf8(word).ok()?.to_lowercase().replace('\u{2212}', "-");
        let is_nan = ["nan(", "#ind", "#qnan", "#snan", "#inf"].iter().any(|spelling| word.contains(spelling));
        if is_nan { Some(f64::NAN) } else { word.replacen(',', ".", 1).parse().ok() }
    })
}

#[cold]
pub(super) fn not_a_number(word: &[u8]) -> Error {
    Error::new(format!("{} is not a number", quoted(word)))
}

/// How many rows a header promises.
pub(super) fn count(word: &[u8]) -> Result<usize, Error> {
    String::from_utf8_lossy(word).parse().map_err(|_| Error::new(format!("{} is not a count", quoted(word))))
}

/// A word from a file, short and harmless enough for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    format!("\"{}\"", printable(&String::from_utf8_lossy(&word[..word.len().min(60)])))
}

/// Shows control characters as escapes, so that a name can't break a line or steer a terminal.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_control =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|letter| if is_control(letter) { letter.escape_default().to_string() } else { letter.to_string() })
        .collect()
}

/// A name that stays within its line of an OBJ, MTL or STL file.
pub(super) fn one_line(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ")
        .trim()
        .trim_end_matches(['\\', ' '])
        .to_owned()
}

/// An f32 widened to f64 has digits that nobody typed. This has only those of its shortest spelling.
pub(super) use crate::scene::property::as_typed;

/// One line of JSON. The control characters that JSON allows raw are escaped too, since terminals obey some.
pub(crate) fn json_line(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    if text.is_ascii() || !text.contains(char::is_control) {
        return text;
    }
    let escape =
        |letter: char| if letter.is_control() { format!("\\u{:04x}", letter as u32) } else { letter.to_string() };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_index_ends_at_any_byte_that_is_no_digit() {
        for digits in ["", "0", "7", "0042", "90210", "9999999", "12345678"] {
            for next in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let expected = digits.parse().ok().filter(|_| digits.len() < 8).map(|index| (index, digits.len()));
                assert_eq!(leading_index(&[digits.as_bytes(), &[next], b"99999999"].concat()), expected);
            }
        }
    }
}
