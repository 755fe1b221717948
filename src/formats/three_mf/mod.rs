//! 3MF: a ZIP archive of XML parts, with the extensions for materials and for production.

mod model;
mod package;
mod read;
mod resources;
mod rows;
mod slicers;
mod write;

use std::sync::Arc;

pub(super) use read::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use crate::scene::{Convention, Image, MapKind, Memo, Scene, SceneData, Source};
use model::Key;

pub(super) const SIGNS: &[Sign] = &[(Certainty::Certain, |sample| {
    // An archive lists its parts at its end.
    let names = || sample.file[sample.file.len().saturating_sub(1 << 20)..].to_ascii_lowercase();
    let has_model = || memchr::memmem::find(&names(), b".model").is_some();
    sample.file.starts_with(b"PK\x03\x04") && (sample.named_as == "3mf" || has_model())
})];

const MILLIMETRE: f64 = 1e-3;

/// What a save needs to find its way around the opened file.
struct Remembered {
    source: Source,
    unit: f64,
    /// Where each node's item or component is, by the node's number.
    uses: Vec<Use>,
    /// The objects that the build places. A mesh's origin is its object's place here.
    objects: Vec<Key>,
    /// For each material, its group and its place in that, if it is one colour.
    colors: Vec<Option<(Key, usize)>>,
    /// With their parts.
    images: Vec<(Arc<Image>, String)>,
}

impl Memo for Remembered {}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    /// The object whose component it is. `None` for an item of the build.
    holder: Option<Key>,
    position: usize,
    object: Key,
}

pub(super) fn convention(scene: &SceneData) -> Convention {
    Convention::z_up(Some(scene.home.memo::<Remembered>().map_or(MILLIMETRE, |own| own.unit)))
}

pub(super) fn holds(feature: Feature, scene: &Scene) -> bool {
    use Feature::*;
    let models = scene.subtrees(scene.roots()).filter_map(|(_, node)| node.model.as_ref());
    let mut textured = models
        .flat_map(|model| model.materials.iter())
        .filter_map(|&id| scene.material(id))
        .filter(|own| own.each_map().next().is_some());
    match feature {
        Hierarchy | SeparateNodes | Materials | VertexColors | Surfaces | SplitVertices | Copyright
        | FinishTextures => true,
        Textures => textured.all(|material| material.map(MapKind::BaseColor).is_some()),
        TextureTint => textured.all(|material| material.base_color == glam::Vec4::ONE),
        _ => false,
    }
}
