//! STL, binary and ASCII.

mod read;
mod write;

pub(super) use read::{is_ascii, read};
pub(super) use write::write;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use crate::scene::Scene;

pub(super) const SIGNS: &[Sign] = &[
    (Certainty::Certain, |sample| read::has_binary_size(sample.file)),
    (Certainty::Strong, |sample| !sample.is_text && read::starts_with_ascii_facet(sample.start)),
    (Certainty::Strong, |sample| {
        sample.is_text && (sample.first_word().starts_with(b"solid") || sample.first_word() == b"facet")
    }),
    (Certainty::Weak, |sample| !sample.is_text && (sample.named_as == "stl" || read::could_be_binary(sample.file))),
    (Certainty::Weak, |sample| sample.is_text && sample.holds(b"outer loop")),
];

/// A file of several solids is written as one again.
fn keeps_solids(scene: &Scene) -> bool {
    scene.home.format == Some("stl")
}

pub(super) fn holds(feature: Feature, scene: &Scene) -> bool {
    // Nobody expects the shading of an STL file to last.
    matches!(feature, Feature::Surfaces | Feature::SplitVertices | Feature::Normals | Feature::BareUvs)
        || (feature == Feature::SeparateNodes && keeps_solids(scene))
}
