//! Wavefront OBJ with its MTL material libraries.

mod assemble;
mod maps;
mod mtl;
mod parse;
mod plain_lines;
mod write;

pub(super) use assemble::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use super::text::{self, Words};
use crate::scene::Scene;

pub(super) const SIGNS: &[Sign] = &[
    (Certainty::Likely, |sample| {
        sample.is_text && text::lines(sample.start).any(|(_, line)| matches!(Words(line).next(), Some(b"v" | b"V")))
    }),
    // Some exporters write the zero that ends a C string along with a name.
    (Certainty::Likely, |sample| text::lines(sample.head).filter(|(_, line)| is_vertex_line(line)).count() >= 3),
    (Certainty::Weak, |sample| sample.is_text && sample.named_as == "obj" && sample.head.starts_with(b"#")),
];

fn is_vertex_line(line: &[u8]) -> bool {
    let mut words = Words(line);
    words.next() == Some(b"v") && words.numbers::<3>().is_ok()
}

pub(super) fn holds(feature: Feature, _: &Scene) -> bool {
    use Feature::*;
    matches!(
        feature,
        SeparateNodes
            | Surfaces
            | Normals
            | BareUvs
            | Finish
            | Materials
            | Textures
            | TextureTint
            | VertexColors
            | Polygons
            | PointsAndLines
            | PointsBesideOthers
            | SplitVertices
    )
}
