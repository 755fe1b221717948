use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// A half-line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Where it points. In a pick record this has unit length.
    pub direction: DVec3,
}

impl Ray {
    /// A ray with a direction of unit length, or `None` if the direction is zero or a number is not finite.
    pub fn new(origin: DVec3, direction: DVec3) -> Option<Self> {
        if !origin.is_finite() || !direction.is_finite() {
            return None;
        }
        // A logged direction is cast again bit for bit.
        if (direction.length_squared() - 1.0).abs() <= 4.0 * f64::EPSILON {
            return Some(Self { origin, direction });
        }
        // Scaling first keeps the squares from overflowing or vanishing.
        let direction = (direction / direction.abs().max_element()).try_normalize()?;
        Some(Self { origin, direction })
    }

    /// The ray from one point to another, and how far that is. `None` unless they are apart.
    pub(crate) fn between(from: DVec3, to: DVec3) -> Option<(Self, f64)> {
        Some((Self::new(from, to - from)?, from.distance(to)))
    }

    /// The point `distance` directions from the origin.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The ray before `world_from_local`. It is not normalised again, so distances keep their meaning.
    #[inline]
    pub(crate) fn to_local(self, world_from_local: &DAffine3) -> Self {
        let origin = self.origin - world_from_local.translation;
        if world_from_local.matrix3 == glam::DMat3::IDENTITY {
            return Self { origin, direction: self.direction };
        }
        let inverse = world_from_local.matrix3.inverse();
        Self { origin: inverse * origin, direction: inverse * self.direction }
    }

    /// How far along the line through `point` this ray passes closest, or `None` if the two are parallel.
    pub(crate) fn closest_on_line(&self, point: DVec3, along: DVec3) -> Option<f64> {
        let across = self.direction.cross(along);
        let parallel = across.length_squared() <= 1e-12 * along.length_squared();
        (!parallel).then(|| (point - self.origin).cross(self.direction).dot(across) / across.length_squared())
    }
}

/// A closed stretch of a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub const ALL: Self = Self { start: f64::NEG_INFINITY, end: f64::INFINITY };
    pub const AHEAD: Self = Self { start: 0.0, end: f64::INFINITY };
    pub const NONE: Self = Self { start: f64::INFINITY, end: f64::NEG_INFINITY };

    pub fn intersect(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn is_empty(self) -> bool {
        self.start > self.end
    }

    pub fn contains(self, distance: f64) -> bool {
        self.start <= distance && distance <= self.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_of_any_size_are_normalised() {
        for size in [1e-300, 1.0, 1e300] {
            assert_eq!(Ray::new(DVec3::ZERO, DVec3::X * size).unwrap().direction, DVec3::X);
        }
        assert_eq!(Ray::new(DVec3::ZERO, DVec3::ZERO), None);
        assert_eq!(Ray::new(DVec3::NAN, DVec3::X), None);
    }

    #[test]
    fn finds_the_closest_place_on_a_line() {
        let ray = Ray { origin: DVec3::new(3.0, 1.0, 5.0), direction: DVec3::NEG_Z };
        assert_eq!(ray.closest_on_line(DVec3::X, DVec3::X), Some(2.0));
        assert_eq!(ray.closest_on_line(DVec3::X, DVec3::Z), None);
    }
}
