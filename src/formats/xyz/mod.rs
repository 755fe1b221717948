//! XYZ and PTS: a point to a line, as scanners and spreadsheets write them.

mod layout;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::detect::Certainty;
use super::losses::Feature;
use super::table::Sign;
use super::vertices::Meaning;
use crate::scene::Scene;
use layout::Layout;

pub(super) const SIGNS: &[Sign] =
    &[(Certainty::Weak, |sample| sample.is_text && (sample.named_as == "xyz" || layout::is_table(sample.head)))];

pub(super) fn holds(feature: Feature, scene: &Scene, is_pts: bool) -> bool {
    // Other programs know a PTS file's columns by their places, so it can't be given more.
    let has_column = |meaning: Meaning| {
        !is_pts || write::is_standard(&meaning) || write::own_layout(scene, true).is_some_and(|own| own.has(&meaning))
    };
    match feature {
        Feature::VertexColors | Feature::PointsAndLines | Feature::PointsBesideOthers => true,
        Feature::Normals => has_column(Meaning::Normal(0)),
        Feature::Attributes => {
            let meshes = scene.subtrees(scene.roots()).filter_map(|(_, node)| node.mesh());
            meshes
                .flat_map(|mesh| mesh.attributes.fields())
                .all(|field| has_column(Meaning::Field(field.name().into())))
        }
        _ => false,
    }
}

impl Layout {
    fn has(&self, meaning: &Meaning) -> bool {
        self.columns.iter().any(|column| column.as_ref() == Some(meaning))
    }
}
