//! PLY, in ASCII and both byte orders.

mod header;
mod layout;
mod read;
mod rows;
mod schema;
mod textures;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use crate::scene::Scene;

pub(super) const SIGNS: &[Sign] = &[(Certainty::Strong, |sample| sample.first_word() == b"ply")];

pub(super) fn holds(feature: Feature, scene: &Scene) -> bool {
    use Feature::*;
    let models = scene.subtrees(scene.roots()).filter_map(|(_, node)| node.model.as_ref());
    let mut materials = models.flat_map(|model| model.materials.iter()).filter_map(|&id| scene.material(id));
    match feature {
        VertexColors | Normals | BareUvs | Surfaces | Polygons | PointsAndLines | Attributes | SplitVertices => true,
        Materials => materials.all(|material| textures::map_of(material).is_some()),
        Textures => materials.all(|own| textures::map_of(own).is_some() || own.each_map().next().is_none()),
        _ => false,
    }
}
