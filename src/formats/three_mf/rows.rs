//! The vertices and triangles of an object's mesh.

use glam::DVec3;
use quick_xml::events::BytesStart;

use super::model::{Part, index_in, whole_number};
use crate::formats::text::xml::{Element, name_of};
use crate::formats::text::{self, leading_index};
use crate::formats::{Error, Located, limits};

/// A group of colours or texture coordinates, and each corner's place in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Paint {
    pub group: u32,
    pub places: [u32; 3],
}

impl Paint {
    pub fn flat(group: u32, place: u32) -> Self {
        Self { group, places: [place; 3] }
    }

    pub fn is_flat(&self) -> bool {
        self.places == [self.places[0]; 3]
    }

    /// That of an object's triangles which have none of their own.
    pub fn of_object(object: &Element) -> Result<Option<Self>, Error> {
        let place = index_in(object, "pindex")?.unwrap_or(0);
        Ok(index_in(object, "pid")?.map(|group| Self::flat(group, place)))
    }
}

pub(super) struct Triangle {
    pub corners: [u32; 3],
    pub paint: Option<Paint>,
    /// The attributes that raypick doesn't read, as they are written: a slicer's painted supports, seams and colours.
    pub others: Vec<(String, String)>,
}

/// One object's.
pub(super) struct Rows<'a> {
    pub part: &'a Part,
    pub object: &'a Element,
}

impl Rows<'_> {
    fn each<T>(
        &self,
        [list, name]: [&str; 2],
        plain: impl Fn(&[u8]) -> Option<(T, usize)>,
        any: impl Fn(&BytesStart) -> Result<T, Error>,
        visit: impl FnMut(T, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(list) = self.object.child("mesh").and_then(|mesh| mesh.child(list)) else { return Ok(()) };
        self.part.xml.rows((list, name), plain, any, visit).at(|| self.part.name.clone())
    }

    /// With what stands between each one's brackets.
    pub fn vertices(&self, mut visit: impl FnMut(DVec3, &[u8])) -> Result<(), Error> {
        let number = |text: &[u8]| fast_float2::parse_partial(text).ok();
        let plain = |tag: &[u8]| three_values(tag, [b"vertex x=\"", b"\" y=\"", b"\" z=\""], number);
        let mut count = 0;
        self.each(["vertices", "vertex"], plain, position_in, |position, tag| {
            count += 1;
            limits::VERTICES.check(count).map(|()| visit(position.into(), tag))
        })
    }

    pub fn triangles(&self, mut visit: impl FnMut(Triangle) -> Result<(), Error>) -> Result<(), Error> {
        let (usual, mut count) = (Paint::of_object(self.object).at(|| self.part.place(self.object))?, 0);
        const LEADS: [&[u8]; 3] = [b"triangle v1=\"", b"\" v2=\"", b"\" v3=\""];
        self.each(
            ["triangles", "triangle"],
            #[inline(always)]
            |tag| {
                let (corners, length) = three_values(tag, LEADS, leading_index)?;
                Some((Triangle { corners, paint: usual, others: Vec::new() }, length))
            },
            |tag| triangle_in(tag, usual),
            |triangle, _| {
                count += 1;
                limits::TRIANGLES.check(count).and_then(|()| visit(triangle))
            },
        )
    }
}

/// A row as nearly all exporters spell it, and its length. Each value follows its lead, and `value` gives its length too.
#[inline(always)]
fn three_values<T>(
    tag: &[u8],
    leads: [&[u8]; 3],
    value: impl Fn(&[u8]) -> Option<(T, usize)> + Copy,
) -> Option<([T; 3], usize)> {
    let (first, rest) = after(tag, leads[0], value)?;
    let (second, rest) = after(rest, leads[1], value)?;
    let (third, rest) = after(rest, leads[2], value)?;
    Some(([first, second, third], tag.len() - rest.strip_prefix(b"\"")?.len()))
}

#[inline(always)]
fn after<'a, T>(text: &'a [u8], lead: &[u8], value: impl Fn(&[u8]) -> Option<(T, usize)>) -> Option<(T, &'a [u8])> {
    let text = text.strip_prefix(lead)?;
    value(text).map(|(value, length)| (value, &text[length..]))
}

fn position_in(tag: &BytesStart) -> Result<[f64; 3], Error> {
    let mut position = [None; 3];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(Error::new)?;
        if let &[letter @ b'x'..=b'z'] = attribute.key.as_ref() {
            let number = text::number(attribute.value.trim_ascii());
            position[usize::from(letter - b'x')] = Some(number.ok_or_else(|| text::not_a_number(&attribute.value))?);
        }
    }
    let [Some(x), Some(y), Some(z)] = position else { return Err(Error::new("a vertex lacks x, y or z")) };
    Ok([x, y, z])
}

/// `usual` is its object's paint.
fn triangle_in(tag: &BytesStart, usual: Option<Paint>) -> Result<Triangle, Error> {
    let (mut corners, mut places, mut group, mut others) = ([None; 3], [None; 3], None, Vec::new());
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(Error::new)?;
        let value = match attribute.key.as_ref() {
            &[b'v', digit @ b'1'..=b'3'] => &mut corners[usize::from(digit - b'1')],
            &[b'p', digit @ b'1'..=b'3'] => &mut places[usize::from(digit - b'1')],
            b"pid" => &mut group,
            name => {
                others.push((name_of(name)?, String::from_utf8_lossy(&attribute.value).into_owned()));
                continue;
            }
        };
        *value = Some(whole_number(&attribute.value)?);
    }
    let [Some(a), Some(b), Some(c)] = corners else { return Err(Error::new("a triangle lacks v1, v2 or v3")) };
    let own = group.or(usual.map(|paint| paint.group)).zip(places[0]);
    let paint = own.map(|(group, first)| Paint { group, places: places.map(|place| place.unwrap_or(first)) }).or(usual);
    Ok(Triangle { corners: [a, b, c], paint, others })
}
