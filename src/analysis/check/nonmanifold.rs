use super::{Examined, Kind, Site};
use crate::scene::Side;

pub(super) static KIND: Kind = Kind {
    name: "nonmanifold",
    nouns: ["non-manifold edge", "non-manifold edges"],
    why: "More than two polygons meet there, so no program can tell which side is solid: delete or move the surplus.",
    fix: None,
};

pub(super) fn find(Examined { mesh, surface, branches, .. }: &Examined) -> Vec<Site> {
    let site = |sides: &Vec<Side>| {
        // The surface has lost its duplicates, and keeps the first of each.
        let edge = sides.iter().find(|side| surface.has(side.triangle())).map(|&side| surface.edge(side));
        Site::of_edges(mesh, edge.into_iter().collect(), surface.polygons(sides.iter().map(|side| side.triangle())))
    };
    branches.iter().map(site).collect()
}
