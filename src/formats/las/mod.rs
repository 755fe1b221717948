//! LAS and LAZ, versions 1.0 to 1.4 with every point format.

mod compression;
mod coordinate_system;
mod envelope;
mod plan;
mod read;
mod slots;
mod write;

pub(super) use coordinate_system::CoordinateSystem;
pub(super) use read::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use crate::scene::{Convention, Scene, SceneData};
use envelope::Envelope;

pub(super) const SIGNS: &[Sign] = &[(Certainty::Certain, |sample| sample.file.starts_with(b"LASF"))];

pub(super) fn convention(scene: &SceneData) -> Convention {
    Convention::z_up(scene.home.memo::<Envelope>().and_then(|own| CoordinateSystem::of(own)?.unit))
}

pub(super) fn holds(feature: Feature, _: &Scene) -> bool {
    use Feature::*;
    matches!(feature, VertexColors | Attributes | PointsAndLines | PointsBesideOthers)
}
