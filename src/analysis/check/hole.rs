use super::{Examined, Fix, Kind, Site};
use crate::scene::{Defect, Hole};

pub(super) static KIND: Kind = Kind {
    name: "hole",
    nouns: ["hole", "holes"],
    why: "An open surface has no inside, so a slicer must guess what is solid, and light leaks through it.",
    fix: Some(Fix::Repair(Defect::Hole)),
};

/// Each has the polygons on its rim.
pub(super) fn find(Examined { mesh, surface, holes, .. }: &Examined) -> Vec<Site> {
    let site = |Hole { corners, sides }: &Hole| {
        let edges = (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]]).collect();
        Site::of_edges(mesh, edges, surface.polygons(sides.iter().map(|side| side.triangle())))
    };
    holes.iter().map(site).collect()
}
