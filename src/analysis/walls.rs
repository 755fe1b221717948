//! How thick the wall behind each triangle is.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::Cancel;
use crate::geom::{ROUNDING, Ray, Span};
use crate::world::PlacedMesh;

/// Faces whose normals are less opposed than this cosine make a corner, not a wall.
const OPPOSED: f64 = 0.4;
/// About so many rays are spread over a mesh of fewer triangles.
const RAYS: f64 = 20_000.0;
const MOST_RAYS_A_SIDE: f64 = 8.0;
const CHUNK: usize = 2048;

/// For each triangle, the least distance to the far side of its wall after `linear`: infinite where there is none.
/// `faces_wrongly` marks those whose wall is in front of them.
pub(super) fn thicknesses(mesh: &PlacedMesh, faces_wrongly: &[bool], linear: DMat3, cancel: &Cancel) -> Vec<f32> {
    let mut thinnest = vec![f32::INFINITY; mesh.triangles.len()];
    let Some(tree) = mesh.built_tree() else { return thinnest };
    let outward = |triangle: usize, [a, b, c]: [DVec3; 3]| {
        let doubled = (linear * (b - a)).cross(linear * (c - a));
        if faces_wrongly[triangle] != (linear.determinant() < 0.0) { -doubled } else { doubled }
    };
    let whole: f64 = (0..thinnest.len()).map(|own| outward(own, mesh.triangle_corners(own)).length()).sum();
    let (inverse, span) = (linear.inverse(), Span { start: mesh.bounds.magnitude() * ROUNDING, ..Span::AHEAD });
    thinnest.par_chunks_mut(CHUNK).enumerate().filter(|_| !cancel.is_set()).for_each(|(chunk, thinnest)| {
        let mut rays = Vec::new();
        for (place, triangle) in (chunk * CHUNK..).take(thinnest.len()).enumerate() {
            let corners = mesh.triangle_corners(triangle);
            let (normal, size) = outward(triangle, corners).normalize_and_length();
            let side = (size / whole * RAYS).sqrt().ceil().min(MOST_RAYS_A_SIDE) as usize;
            let origins = spread(corners, if size > 0.0 { side } else { 0 });
            rays.extend(origins.map(|origin| (place, normal, Ray { origin, direction: inverse * -normal })));
        }
        // Each ray's nearest way out, and how well the face there is opposed.
        let mut exits = vec![(f64::INFINITY, 0.0); rays.len()];
        tree.cast(
            rays.len(),
            |ray| (rays[ray].2, span),
            |ray, triangle, corners, crossing| {
                let opposition = -outward(triangle as usize, corners).normalize_or_zero().dot(rays[ray].1);
                if opposition > 0.0 && (span.start..exits[ray].0).contains(&crossing.distance) {
                    exits[ray] = (crossing.distance, opposition);
                }
                exits[ray].0
            },
        );
        for (&(place, ..), (distance, _)) in rays.iter().zip(exits).filter(|(_, exit)| exit.1 >= OPPOSED) {
            thinnest[place] = thinnest[place].min(distance as f32);
        }
    });
    thinnest
}

/// The middles of the upright small triangles, when each side is cut into so many parts.
fn spread([a, b, c]: [DVec3; 3], parts: usize) -> impl Iterator<Item = DVec3> {
    let share = move |step: usize| (step as f64 + 1.0 / 3.0) / parts as f64;
    (0..parts).flat_map(move |u| (0..parts - u).map(move |v| a + (b - a) * share(u) + (c - a) * share(v)))
}
