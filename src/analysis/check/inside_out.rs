use super::{Examined, Fix, Kind, Site};
use crate::scene::Defect;

pub(super) static KIND: Kind = Kind {
    name: "inside_out",
    nouns: ["inside-out shell", "inside-out shells"],
    why: "Its faces point inward, so its volume counts as negative, and viewers show its far side.",
    fix: Some(Fix::Repair(Defect::InsideOut)),
};

pub(super) fn find(Examined { mesh, surface, winding, .. }: &Examined) -> Vec<Site> {
    let shells = winding.inside_out_shells(surface).into_iter();
    shells.map(|(triangles, _)| Site::of_polygons(mesh, surface.polygons(triangles))).collect()
}
