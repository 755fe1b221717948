//! Distances from one placed mesh to another's triangles, lines and points.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::analysis::Cancel;
use crate::geom::{Aabb, Box32, Bvh, Welder, nearest_on_triangle};
use crate::scene::Mesh;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub mesh: &'a Mesh,
    /// For its stored positions. It leaves them near the origin, where a tree's boxes are tight.
    pub place: DAffine3,
}

impl<'a> Placed<'a> {
    pub fn point(&self, vertex: u32) -> DVec3 {
        self.place.transform_point3(self.mesh.position(vertex))
    }

    /// Triangles first. A line has its end twice, and a point is all three.
    pub fn element(&self, index: usize) -> [u32; 3] {
        self.mesh.triangles.get(index).copied().unwrap_or_else(|| {
            let [a, b] = self.mesh.point_or_line(index - self.mesh.triangles.len());
            [a, b, b]
        })
    }

    pub fn corners(&self, element: usize) -> [DVec3; 3] {
        self.element(element).map(|vertex| self.point(vertex))
    }

    /// Towards its front, and twice as long as its area.
    pub fn facing(&self, element: usize) -> DVec3 {
        let [a, b, c] = self.corners(element);
        (b - a).cross(c - a) * self.place.matrix3.determinant().signum()
    }

    pub fn indexed(self) -> Indexed<'a> {
        let bvh =
            Bvh::build(self.mesh.element_count(), 4, |element| Box32::holding(&Aabb::around(self.corners(element))));
        Indexed { placed: self, bvh }
    }

    /// For each vertex, how far it is from the other. Those that aren't drawn count as on it.
    pub fn distances_to(&self, other: Self, cancel: &Cancel) -> Vec<f64> {
        let mut shared = Welder::with_capacity(other.mesh.positions.len());
        for vertex in other.mesh.drawn_vertices().filter(|_| self.place == other.place) {
            shared.number(other.mesh.positions[vertex as usize]);
        }
        let apart = self.mesh.drawn_vertices().filter(|&vertex| !shared.contains(self.mesh.positions[vertex as usize]));
        let (apart, mut distances) = (Vec::from_iter(apart), vec![0.0; self.mesh.positions.len()]);
        if !apart.is_empty() && other.mesh.element_count() > 0 {
            let other = other.indexed();
            let distance = |&vertex: &u32| if cancel.is_set() { 0.0 } else { other.distance_from(self.point(vertex)) };
            for (&vertex, distance) in
                apart.iter().zip(apart.par_iter().with_min_len(256).map(distance).collect::<Vec<_>>())
            {
                distances[vertex as usize] = distance;
            }
        }
        distances
    }
}

pub(super) struct Indexed<'a> {
    placed: Placed<'a>,
    bvh: Bvh,
}

impl Indexed<'_> {
    fn gap(&self, element: u32, point: DVec3) -> f64 {
        nearest_on_triangle(self.placed.corners(element as usize), point).0.distance_squared(point)
    }

    fn distance_from(&self, point: DVec3) -> f64 {
        let mut least = f64::INFINITY;
        self.bvh.best_first(
            |bounds| Some(point.clamp(bounds.min, bounds.max).distance_squared(point)),
            |elements| {
                least = elements.iter().map(|&element| self.gap(element, point)).fold(least, f64::min);
                least
            },
        );
        least.sqrt()
    }

    /// The elements within `reach` of a point.
    pub fn near(&self, point: DVec3, reach: f64) -> Vec<usize> {
        let mut found = Vec::new();
        self.bvh.overlapping(Box32::holding(&Aabb::around([point]).grown(reach)), |leaf| {
            let near = self.bvh.leaf(leaf).iter().filter(|&&element| self.gap(element, point) <= reach * reach);
            found.extend(near.map(|&element| element as usize));
        });
        found
    }
}
