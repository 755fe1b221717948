use super::{Examined, Fix, Kind, Site};
use crate::scene::Defect;

pub(super) static KIND: Kind = Kind {
    name: "duplicate",
    nouns: ["duplicate polygon", "duplicate polygons"],
    why: "It repeats another corner for corner, so it flickers, and makes its edges non-manifold.",
    fix: Some(Fix::Repair(Defect::Duplicate)),
};

pub(super) fn find(Examined { mesh, duplicates, .. }: &Examined) -> Vec<Site> {
    duplicates.iter().map(|&polygon| Site::of_polygons(mesh, vec![polygon])).collect()
}
