use super::{Amount, Kind, Site};
use crate::geom::ROUNDING;
use crate::scene::{Mesh, PolygonId};

pub(super) static KIND: Kind = Kind {
    name: "thin_wall",
    nouns: ["thin wall", "thin walls"],
    why: "It is thinner than the least wall that was asked for, so it may not print, or break.",
    fix: None,
};

/// `thicknesses` has a value for each triangle, which `scale` takes into the world.
pub(super) fn find(mesh: &Mesh, thicknesses: &[f32], scale: f64, least: f64) -> Vec<Site> {
    let thickness = |polygon: PolygonId| {
        f64::from(thicknesses[mesh.triangles_of(polygon)].iter().copied().fold(f32::INFINITY, f32::min)) * scale
    };
    // A wall that was drawn at just the limit must pass, whatever f32 made of its vertices.
    let slack = (mesh.bounds.magnitude() * scale * ROUNDING).min(least * 1e-3);
    let thin = mesh.polygons().filter(|&polygon| thickness(polygon) < least - slack);
    let site = |polygons: Vec<PolygonId>| {
        let thinnest = polygons.iter().copied().min_by(|&a, &b| thickness(a).total_cmp(&thickness(b)));
        let amount = thinnest.map(|polygon| Amount::Thickness(thickness(polygon)));
        Site { polygons, amount, ..Site::of_polygons(mesh, thinnest.into_iter().collect()) }
    };
    mesh.patches(thin.collect(), &[]).into_iter().map(site).collect()
}
