use glam::{DAffine3, DVec3};
use serde::Serialize;

use crate::geom::{Ray, Span};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub(crate) fn non_empty(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    pub(crate) fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The middle of its underside.
    pub(crate) fn foot(&self, up: DVec3) -> DVec3 {
        self.center() - up * (self.size().dot(up.abs()) * 0.5)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn moved(&self, offset: DVec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub(crate) fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub(crate) fn radius(&self) -> f64 {
        self.size().length() * 0.5
    }

    /// The largest coordinate, without its sign: the scale of the rounding errors made on this box.
    pub(crate) fn magnitude(&self) -> f64 {
        self.min.abs().max(self.max.abs()).max_element()
    }

    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Bit 0 of a corner's index chooses the larger x, bit 1 the larger y and bit 2 the larger z.
    pub(crate) fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// A box that holds this one after the transform, rounding errors included.
    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let center = transform.transform_point3(self.center());
        let stretch = transform.matrix3.abs();
        let rounding = (stretch * self.center().abs() + center.abs()) * (8.0 * f64::EPSILON);
        let half = stretch * (self.size() * (0.5 + 8.0 * f64::EPSILON)) + rounding;
        Self { min: center - half, max: center + half }
    }

    /// The smallest and largest value of `axis · (p − from)` over the box.
    pub(crate) fn extent_along(&self, from: DVec3, axis: DVec3) -> Span {
        let (middle, half) = ((self.center() - from).dot(axis), self.size().dot(axis.abs()) * 0.5);
        Span { start: middle - half, end: middle + half }
    }

    /// Where the ray's whole line is inside the box.
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        let mut span = Span::ALL;
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - ray.origin[axis], self.max[axis] - ray.origin[axis]);
            let direction = ray.direction[axis];
            if direction != 0.0 {
                let (a, b) = (low / direction, high / direction);
                span = span.intersect(Span { start: a.min(b), end: a.max(b) });
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (!self.is_empty() && !span.is_empty()).then_some(span)
    }

    /// Like [`Self::span`], but rounding never makes it miss.
    #[inline(always)]
    pub(crate) fn padded_span(&self, ray: &Ray) -> Option<Span> {
        self.non_empty()?.grown((self.magnitude() + ray.origin.abs().max_element()) * 16.0 * f64::EPSILON).span(ray)
    }

    /// False only if that stretch of the ray is certainly outside.
    pub(crate) fn may_meet(&self, ray: &Ray, span: Span) -> bool {
        self.padded_span(ray).is_some_and(|inside| !inside.intersect(span).is_empty())
    }
}

impl Default for Aabb {
    /// The box that holds nothing.
    fn default() -> Self {
        Self::EMPTY
    }
}
