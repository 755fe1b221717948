//! PLY, in ASCII and both byte orders.

mod colors;
mod header;
mod read;
mod rows;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use crate::scene::Scene;

pub(super) const SIGNS: &[Sign] = &[(Certainty::Strong, |sample| sample.first_word() == b"ply")];

fn is_own_format(scene: &Scene) -> bool {
    scene.home.format == Some("ply")
}

pub(super) fn holds(feature: Feature, scene: &Scene) -> bool {
    match feature {
        Feature::VertexColors | Feature::Polygons | Feature::PointsAndLines | Feature::Attributes => true,
        Feature::Materials | Feature::Textures => write::sole_texture(scene).is_some(),
        // Only a PLY file's own numbers are expected to last.
        Feature::SplitVertices => !is_own_format(scene),
        _ => false,
    }
}
