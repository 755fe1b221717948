//! Pure geometry: rays, volumes and their fitting, sweeps, the triangle test, triangulation and the tree.

mod affine;
mod alignment;
mod bvh;
mod facet;
mod fit;
mod pages;
mod polygons;
mod probes;
mod sets;
mod shapes;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;
mod triangle;
mod triangle_tree;
mod weld;

pub(crate) use affine::{is_flat, largest_stretch, split_shear, turn};
pub(crate) use alignment::Alignment;
pub(crate) use bvh::{Ancestry, Box32, Bvh};
pub(crate) use facet::{Facet, ROUNDING, has_area};
pub(crate) use fit::{MOST_FITTED, Piece, fit};
pub(crate) use pages::Pages;
pub(crate) use polygons::loops::Loop;
pub(crate) use polygons::triangulate::{area_vector, is_fan, triangulate};
pub(crate) use probes::probe;
pub(crate) use sets::Sets;
pub(crate) use shapes::aabb::Aabb;
pub(crate) use shapes::capsule::Capsule;
pub use shapes::plane::Plane;
pub use shapes::ray::Ray;
pub(crate) use shapes::ray::Span;
pub(crate) use shapes::solid::{PlacedBox, Solid};
pub(crate) use shapes::sphere::{Sphere, circle_center};
pub use shapes::volume::{Volume, VolumeKind};
pub(crate) use sweep::{nearest_on_triangle, swept_span};
pub(crate) use triangle::{Crossing, ShearedRay};
pub(crate) use triangle_tree::TriangleTree;
pub(crate) use weld::Welder;

/// The point of the segment from `a` to `b` that is nearest to `point`.
pub(crate) fn nearest_on_segment(a: glam::DVec3, b: glam::DVec3, point: glam::DVec3) -> glam::DVec3 {
    let along = b - a;
    let fraction = (point - a).dot(along) / along.length_squared();
    if fraction.is_finite() { a + along * fraction.clamp(0.0, 1.0) } else { a }
}
