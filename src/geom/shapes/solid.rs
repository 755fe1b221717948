//! A sphere, a capsule or a box at its place in the world, and where a ray is inside it.

use glam::{DAffine3, DVec3};

use crate::geom::{Aabb, Capsule, Ray, ShearedRay, Span, Sphere, is_flat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Solid {
    Sphere(Sphere),
    Capsule(Capsule),
    Box(PlacedBox),
}

/// A box after any transform, so it may be sheared or flat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlacedBox {
    pub bounds: Aabb,
    pub world_from_box: DAffine3,
}

impl Solid {
    /// Where the whole line of a ray with a unit direction is inside.
    #[inline]
    pub fn span(&self, ray: &Ray) -> Option<Span> {
        match self {
            Self::Sphere(sphere) => sphere.span(ray),
            Self::Capsule(capsule) => capsule.span(ray),
            Self::Box(placed) => placed.span(ray),
        }
    }

    /// Points outwards, from the surface that is nearest to the point.
    pub fn normal(&self, point: DVec3) -> Option<DVec3> {
        match self {
            Self::Sphere(sphere) => (point - sphere.center).try_normalize(),
            Self::Capsule(capsule) => (point - capsule.nearest_on_axis(point)).try_normalize(),
            Self::Box(placed) => placed.normal(point),
        }
    }

    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => Aabb::around([sphere.center]).grown(sphere.radius),
            Self::Capsule(capsule) => capsule.bounds(),
            Self::Box(placed) => placed.bounds.transformed(&placed.world_from_box),
        }
    }
}

impl PlacedBox {
    /// In the order of [`Aabb::corners`].
    pub fn corners(&self) -> [DVec3; 8] {
        self.bounds.corners().map(|corner| self.world_from_box.transform_point3(corner))
    }

    fn span(&self, ray: &Ray) -> Option<Span> {
        if !is_flat(&self.world_from_box.matrix3) {
            return self.bounds.span(&ray.to_local(&self.world_from_box));
        }
        const FACES: [[usize; 4]; 6] =
            [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let (corners, ray) = (self.corners(), ShearedRay::new(ray));
        let triangles = FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let crossings = triangles.filter_map(|triangle| ray.cross(triangle.map(|corner| corners[corner])));
        crossings.map(|crossing| Span { start: crossing.distance, end: crossing.distance }).reduce(Span::union)
    }

    fn normal(&self, point: DVec3) -> Option<DVec3> {
        let box_from_world = self.world_from_box.inverse();
        let offset = box_from_world.transform_point3(point) - self.bounds.center();
        let axis = (offset.abs() - self.bounds.size() * 0.5).max_position();
        (box_from_world.matrix3.row(axis) * offset[axis].signum()).try_normalize()
    }
}
