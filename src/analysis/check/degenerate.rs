use super::{Examined, Fix, Kind, Site, non_finite};
use crate::scene::{Defect, VertexValue};

pub(super) static KIND: Kind = Kind {
    name: "degenerate",
    nouns: ["degenerate polygon", "degenerate polygons"],
    why: "It has no area and so no normal, which trips bakers, physics engines and slicers.",
    fix: Some(Fix::Repair(Defect::Degenerate)),
};

/// Those that have a corner which is no number are of another kind.
pub(super) fn find(Examined { mesh, degenerate, .. }: &Examined) -> Vec<Site> {
    let unusable = non_finite::polygons_with(mesh, VertexValue::Position);
    let own = degenerate.iter().filter(|polygon| unusable.binary_search(polygon).is_err());
    own.map(|&polygon| Site::of_polygons(mesh, vec![polygon])).collect()
}
