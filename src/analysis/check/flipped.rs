use super::{Examined, Fix, Kind, Site};
use crate::scene::Defect;

pub(super) static KIND: Kind = Kind {
    name: "flipped",
    nouns: ["flipped patch", "flipped patches"],
    why: "It is wound against its neighbours, so viewers show a gap or a dark spot there, and slicers a wall of air.",
    fix: Some(Fix::Repair(Defect::Flipped)),
};

/// A surface with only one side has no patch to blame, so there it is the polygons where the winding changes.
pub(super) fn find(Examined { mesh, surface, winding, .. }: &Examined) -> Vec<Site> {
    let twists = winding.sheets.iter().map(|sheet| Vec::from_iter(sheet.twists.iter().map(|side| side.triangle())));
    let patches = winding.flipped_patches(surface).into_iter().chain(twists.filter(|twist| !twist.is_empty()));
    patches.map(|triangles| Site::of_polygons(mesh, surface.polygons(triangles))).collect()
}
