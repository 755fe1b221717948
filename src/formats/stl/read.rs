use bytes::Bytes;
use glam::{DVec3, Vec3};

use super::{FACET_BYTES, HEADER_BYTES};
use crate::formats::text::encoding;
use crate::formats::text::{self, Words};
use crate::formats::{Error, Located, Reading, limits};
use crate::geom::{Aabb, Welder};
use crate::scene::{MeshData, Model, Node, SceneData, memory};

const FACETS_A_STEP: usize = 1 << 17;

fn stated_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?) as usize)
}

/// Whether the size is just what the facet count calls for. No text is so lucky below seven gigabytes.
pub(in crate::formats) fn has_binary_size(bytes: &[u8]) -> bool {
    stated_count(bytes).is_some_and(|count| bytes.len() == HEADER_BYTES + count * FACET_BYTES)
}

/// Whether a file of another name could be a binary STL with a wrong count or a short tail.
pub(in crate::formats) fn could_be_binary(bytes: &[u8]) -> bool {
    let Some(count) = stated_count(bytes) else { return false };
    let body = bytes.len() - HEADER_BYTES;
    let is_plausible =
        |facet: &[u8; FACET_BYTES]| corners(facet).iter().all(|corner| corner.abs().cmplt(Vec3::splat(1e12)).all());
    let facets = bytes[HEADER_BYTES..].as_chunks().0;
    (count == body / FACET_BYTES || body.is_multiple_of(FACET_BYTES))
        && !facets.is_empty()
        && facets.iter().take(64).all(is_plausible)
}

/// Some exporters pad the name of an ASCII solid with zeros, as if it were a binary header.
pub(in crate::formats) fn starts_with_ascii_facet(bytes: &[u8]) -> bool {
    let mut words = Words(&bytes[..bytes.len().min(1024)]).skip_while(|word| !word.eq_ignore_ascii_case(b"outer"));
    ["outer", "loop", "vertex"]
        .iter()
        .all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted.as_bytes())))
}

pub(in crate::formats) fn is_ascii(bytes: &[u8]) -> bool {
    !has_binary_size(bytes) && (text::is_text(bytes) || starts_with_ascii_facet(bytes))
}

pub(in crate::formats) fn read(bytes: &Bytes, reading: &Reading) -> Result<SceneData, Error> {
    let mut scene = SceneData::default();
    let solids = if is_ascii(bytes) {
        read_ascii(&encoding::decode(bytes).utf8, reading)?
    } else {
        vec![(String::new(), read_binary(bytes, reading, &mut scene)?)]
    };
    for (name, data) in solids.into_iter().filter(|(_, data)| !data.triangles.is_empty()) {
        let name = if name.is_empty() { reading.stand_in_name().to_owned() } else { name };
        scene.add_node(Node::with_model(name, Model::new(reading.finish_mesh(data), vec![None])));
    }
    if scene.roots().is_empty() {
        reading.warnings.add("the file has no facets");
    }
    Ok(scene)
}

/// The stored normal is not read: it is often wrong, and the corners' order says the same.
#[inline]
fn corners(facet: &[u8; FACET_BYTES]) -> [Vec3; 3] {
    let words = facet.as_chunks::<4>().0;
    let corner = |at: usize| {
        Vec3::new(f32::from_le_bytes(words[at]), f32::from_le_bytes(words[at + 1]), f32::from_le_bytes(words[at + 2]))
    };
    [corner(3), corner(6), corner(9)]
}

fn read_binary(bytes: &[u8], reading: &Reading, scene: &mut SceneData) -> Result<MeshData, Error> {
    let stated = stated_count(bytes)
        .ok_or_else(|| Error::new(format!("byte {}: the file is cut off inside its header", bytes.len())))?;
    let (mut facets, tail) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    let present = facets.len();
    if stated > present && (!matches!(tail, b"" | b"\n" | b"\r\n") || present == 0) {
        return Err(Error::new(format!(
            "byte {}: the file is cut off after {present} of its {stated} facets",
            bytes.len()
        )));
    }
    let is_padding = || facets[stated..].as_flattened().iter().all(|&byte| byte == 0 || byte == b' ');
    if stated != 0 && stated < present && (!tail.is_empty() || is_padding()) {
        facets = &facets[..stated];
        reading.warnings.add(format!("the bytes after the {stated} stated facets are ignored"));
    } else if stated != present {
        let doubt = if stated > present { ": it may be cut off" } else { "" };
        reading.warnings.add(format!("the header states {stated} facets, but the file holds {present}{doubt}"));
    }
    limits::TRIANGLES.check(facets.len())?;
    // A closed surface has half as many vertices as facets.
    memory::ensure(facets.len() * 28)?;
    let (mut welder, mut triangles) = (Welder::with_capacity(facets.len() / 2 + 2), vec![[0; 3]; facets.len()]);
    let mut attributes = false;
    for (step, (some, triangles)) in facets.chunks(FACETS_A_STEP).zip(triangles.chunks_mut(FACETS_A_STEP)).enumerate() {
        reading.progress.advance((step * FACETS_A_STEP) as f64 / present as f64)?;
        welder.number_all(triangles, |index| corners(&some[index]));
        attributes |= some.iter().any(|facet| facet[48..] != facets[0][48..]);
    }
    // One colour on all facets is marked in the header, or by the top bit.
    attributes |= memchr::memmem::find(&bytes[..80], b"COLOR=").is_some()
        || facets.first().is_some_and(|facet| facet[49] >= 0x80);
    if attributes {
        std::sync::Arc::make_mut(&mut scene.unkept).push("the STL facets' attribute bytes (colours)".into());
    }
    Ok(MeshData { positions: welder.positions, triangles, ..MeshData::default() })
}

fn read_ascii(content: &[u8], reading: &Reading) -> Result<Vec<(String, MeshData)>, Error> {
    // A facet takes about 200 bytes of text, and as many in memory while it is welded.
    memory::ensure(content.len())?;
    let (mut solids, mut solid) = (Vec::new(), Solid::default());
    for (row, (offset, line)) in text::lines(content).enumerate() {
        reading.progress.step(row, || offset as f64 / content.len() as f64)?;
        solid.read_line(Words(line), &mut solids).at(|| text::line_at(content, offset))?;
    }
    if solid.in_facet || solid.corners.len() != solid.closed {
        return Err(Error::new("the file is cut off inside a facet").prefixed(text::line_at(content, content.len())));
    }
    if solid.closed > 0 {
        reading.warnings.add("the last solid has no \"endsolid\": the file may be cut off");
    }
    solid.finish(&mut solids)?;
    Ok(solids)
}

#[derive(Default)]
struct Solid {
    name: String,
    corners: Vec<DVec3>,
    /// Where each facet ends in `corners`, and where the last one did.
    ends: Vec<usize>,
    closed: usize,
    in_facet: bool,
}

impl Solid {
    fn read_line(&mut self, mut words: Words, solids: &mut Vec<(String, MeshData)>) -> Result<(), Error> {
        // The format has no comments, but people write them.
        if matches!(words.0.trim_ascii_start(), [b'#' | b';', ..]) {
            return Ok(());
        }
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            let two_words = |keyword: &str| {
                is("end") && words.clone().next().is_some_and(|next| next.eq_ignore_ascii_case(keyword.as_bytes()))
            };
            if is("vertex") {
                self.corners.push(words.numbers()?.into());
            } else if is("endloop") || is("endfacet") || two_words("loop") || two_words("facet") {
                if is("end") {
                    words.next();
                }
                self.close_facet()?;
            } else if is("endsolid") || two_words("solid") {
                self.finish(solids)?;
                // The rest is the solid's name, unless another solid follows on the same line.
                if memchr::memmem::find(words.0, b" facet normal ").is_none() {
                    return Ok(());
                }
            } else if is("facet") {
                self.close_facet()?;
                self.in_facet = true;
            } else if !self.in_facet && word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"solid")) {
                self.finish(solids)?;
                // A whole file may stand on one line.
                let name;
                (name, words.0) =
                    words.0.split_at(memchr::memmem::find(words.0, b" facet normal ").unwrap_or(words.0.len()));
                self.name = Words(name).rest();
            }
        }
        Ok(())
    }

    fn close_facet(&mut self) -> Result<(), Error> {
        let count = self.corners.len() - self.closed;
        if count > 0 || self.in_facet {
            if count < 3 {
                return Err(Error::new(format!("a facet has {count} corners, and needs three")));
            }
            limits::CORNERS.check(count)?;
            self.closed = self.corners.len();
            self.ends.push(self.closed);
        }
        self.in_facet = false;
        Ok(())
    }

    fn finish(&mut self, solids: &mut Vec<(String, MeshData)>) -> Result<(), Error> {
        self.close_facet()?;
        let Self { name, corners, ends, .. } = std::mem::take(self);
        limits::TRIANGLES.check(corners.len() - 2 * ends.len())?;
        limits::NODES.check(solids.len())?;
        let offset = MeshData::offset_for(Aabb::around(corners.iter().copied().filter(|corner| corner.is_finite())));
        let mut welder = Welder::with_capacity(corners.len() / 6);
        let numbers: Vec<_> = corners.iter().map(|&corner| welder.number((corner - offset).as_vec3())).collect();
        let mut data = MeshData { offset, positions: welder.positions, ..MeshData::default() };
        for (&start, &end) in std::iter::once(&0).chain(&ends).zip(&ends) {
            data.push_polygon(&numbers[start..end]);
        }
        solids.extend((!ends.is_empty()).then_some((name, data)));
        Ok(())
    }
}
