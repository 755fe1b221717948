//! The vertices and triangles of an object's mesh.

use glam::DVec3;
use quick_xml::events::BytesStart;

use super::model::{Part, index_in, whole_number};
use crate::formats::text::{self, quoted};
use crate::formats::xml::{Element, name_of};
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
    fn each(&self, list: &str, name: &str, visit: impl FnMut(&BytesStart) -> Result<(), Error>) -> Result<(), Error> {
        let Some(list) = self.object.child("mesh").and_then(|mesh| mesh.child(list)) else { return Ok(()) };
        self.part.xml.rows(list, name, visit).at(|| self.part.name.clone())
    }

    /// With what stands between each one's brackets.
    pub fn vertices(&self, mut visit: impl FnMut(DVec3, &[u8])) -> Result<(), Error> {
        let mut count = 0;
        self.each("vertices", "vertex", |tag| {
            let mut position = [None; 3];
            for attribute in tag.attributes().with_checks(false) {
                let attribute = attribute.map_err(Error::new)?;
                if let &[letter @ b'x'..=b'z'] = attribute.key.as_ref() {
                    let number = text::number(attribute.value.trim_ascii());
                    position[usize::from(letter - b'x')] = Some(
                        number.ok_or_else(|| Error::new(format!("{} is not a number", quoted(&attribute.value))))?,
                    );
                }
            }
            let [Some(x), Some(y), Some(z)] = position else { return Err(Error::new("a vertex lacks x, y or z")) };
            count += 1;
            limits::VERTICES.check(count).map(|()| visit(DVec3::new(x, y, z), tag))
        })
    }

    pub fn triangles(&self, mut visit: impl FnMut(Triangle) -> Result<(), Error>) -> Result<(), Error> {
        let (usual, mut count) = (Paint::of_object(self.object).at(|| self.part.place(self.object))?, 0);
        self.each("triangles", "triangle", |tag| {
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
            let paint =
                own.map(|(group, first)| Paint { group, places: places.map(|place| place.unwrap_or(first)) }).or(usual);
            count += 1;
            limits::TRIANGLES.check(count).and_then(|()| visit(Triangle { corners: [a, b, c], paint, others }))
        })
    }
}
