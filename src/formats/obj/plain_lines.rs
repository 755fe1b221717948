//! The lines that make up nearly all of a large OBJ, read without looking for their ends first. A line that is spelled
//! in any other way, or has a fault, is left to `parse`.

use glam::DVec3;

use super::parse::{ABSENT, Counts, Piece};
use crate::formats::{limits, text};

impl Piece {
    /// Reads the lines at the start that are sound faces and positions as exporters spell them, and returns their length.
    pub(super) fn read_plain_lines(&mut self, text: &[u8], totals: Counts) -> usize {
        let mut rest = text;
        loop {
            while let Some((position, after)) = plain_position(rest) {
                self.positions.push(position);
                rest = after;
            }
            let first = self.corners.len();
            let Some(after) = self.read_plain_face(rest, totals) else {
                self.corners.truncate(first);
                self.corner_details.truncate(first);
                return text.len() - rest.len();
            };
            self.count_face((self.corners.len() - first) as u32);
            rest = after;
        }
    }

    /// Returns what follows its line.
    #[inline(always)]
    fn read_plain_face<'a>(&mut self, text: &'a [u8], totals: Counts) -> Option<&'a [u8]> {
        let (mut rest, first) = (text.strip_prefix(b"f")?, self.corners.len());
        let index = |kind: usize, text: &'a [u8]| {
            let (index, length) = text::leading_index(text)?;
            (1..=totals[kind]).contains(&(index as usize)).then(|| (index - 1, &text[length..]))
        };
        while let [b' ', corner @ ..] = rest {
            let Some((position, after)) = index(0, corner) else { break };
            self.corners.push(position);
            rest = after;
            if let [b'/', details @ ..] = rest {
                let (uv, after) = if details.starts_with(b"/") { (ABSENT, details) } else { index(1, details)? };
                let normal;
                (normal, rest) = after.strip_prefix(b"/").map_or(Some((ABSENT, after)), |normal| index(2, normal))?;
                self.corner_details.resize(self.corners.len() - 1, [ABSENT; 2]);
                self.corner_details.push([uv, normal]);
            }
        }
        after_line_end(rest).filter(|_| (3..=limits::CORNERS.most).contains(&(self.corners.len() - first)))
    }
}

/// A `v` line with three numbers, and what follows it.
#[inline(always)]
fn plain_position(text: &[u8]) -> Option<(DVec3, &[u8])> {
    let (mut rest, mut position) = (text.strip_prefix(b"v")?, [0.0; 3]);
    for coordinate in &mut position {
        rest = rest.strip_prefix(b" ")?;
        let length;
        (*coordinate, length) = fast_float2::parse_partial(rest).ok()?;
        rest = &rest[length..];
    }
    Some((position.into(), after_line_end(rest)?))
}

#[inline(always)]
fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b" ").unwrap_or(text);
    text.strip_prefix(b"\n").or_else(|| text.strip_prefix(b"\r\n"))
}
