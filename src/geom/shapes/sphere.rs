use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::geom::{Ray, Span};

/// A ball.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl Sphere {
    /// Where the whole line of a ray with a unit direction is inside the sphere.
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        let to_center = self.center - ray.origin;
        let middle = to_center.dot(ray.direction);
        // Measured across the ray, this doesn't cancel for a small sphere far away.
        let half_squared = self.radius * self.radius - (to_center - ray.direction * middle).length_squared();
        let half = half_squared.sqrt();
        (half_squared >= 0.0).then_some(Span { start: middle - half, end: middle + half })
    }

    /// The smallest sphere around the points.
    ///
    /// It pivots (Gärtner 1999): the farthest point joins the few that hold the sphere, until none is outside.
    pub(crate) fn smallest_around(points: impl Iterator<Item = DVec3> + Clone) -> Option<Self> {
        const MOST_PIVOTS: usize = 200;
        let mut support = vec![points.clone().next()?];
        let mut sphere = Self { center: support[0], radius: 0.0 };
        for pivot in 0.. {
            let (squared, farthest) = points.clone().fold((0.0, sphere.center), |best, point| {
                let squared = point.distance_squared(sphere.center);
                if squared > best.0 { (squared, point) } else { best }
            });
            // Vertices are f32, so points meant to lie on one sphere differ by about this much.
            if squared.sqrt() <= sphere.radius * (1.0 + f64::from(f32::EPSILON)) || pivot == MOST_PIVOTS {
                sphere.radius = squared.sqrt();
                break;
            }
            (sphere, support) = Self::held_by(&support, farthest);
        }
        Some(sphere)
    }

    /// The smallest sphere around at most four points that has `pivot` on it, and the points that hold it.
    fn held_by(support: &[DVec3], pivot: DVec3) -> (Self, Vec<DVec3>) {
        let mut best = (Self { center: pivot, radius: f64::INFINITY }, vec![pivot]);
        for subset in (1_u32..1 << support.len()).filter(|subset| subset.count_ones() <= 3) {
            let mut held: Vec<_> = (0..support.len()).filter(|i| subset >> i & 1 == 1).map(|i| support[i]).collect();
            let center = pivot
                + match held[..] {
                    [a] => (a - pivot) * 0.5,
                    [a, b] => circle_center(a - pivot, b - pivot),
                    _ => ball_center(held[0] - pivot, held[1] - pivot, held[2] - pivot),
                };
            let radius = support.iter().map(|point| point.distance(center)).fold(pivot.distance(center), f64::max);
            if center.is_finite() && radius < best.0.radius {
                held.push(pivot);
                best = (Self { center, radius }, held);
            }
        }
        best
    }
}

/// The centre of the circle through zero, `a` and `b`.
pub(crate) fn circle_center(a: DVec3, b: DVec3) -> DVec3 {
    let normal = a.cross(b);
    (b * a.length_squared() - a * b.length_squared()).cross(normal) / (2.0 * normal.length_squared())
}

/// The centre of the sphere through zero, `a`, `b` and `c`.
fn ball_center(a: DVec3, b: DVec3, c: DVec3) -> DVec3 {
    (b.cross(c) * a.length_squared() + c.cross(a) * b.length_squared() + a.cross(b) * c.length_squared())
        / (2.0 * a.dot(b.cross(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_obtuse_triangle_is_held_by_its_long_side() {
        let points = [DVec3::new(0.0, 0.3, 0.0), DVec3::X, DVec3::NEG_X];
        assert_eq!(Sphere::smallest_around(points.into_iter()), Some(Sphere { center: DVec3::ZERO, radius: 1.0 }));
    }

    #[test]
    fn no_nearby_centre_gives_a_smaller_sphere() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut point = || DVec3::new(random.f64(), random.f64() * 2.0, random.f64()) - 0.5;
        for count in 1..60 {
            let points: Vec<_> = (0..count).map(|_| point()).collect();
            let sphere = Sphere::smallest_around(points.iter().copied()).unwrap();
            let reach = |center: DVec3| points.iter().map(|p| p.distance(center)).fold(0.0, f64::max);
            assert!((reach(sphere.center) - sphere.radius).abs() < 1e-12);
            assert!((0..100).all(|_| reach(sphere.center + point() * 0.01) > sphere.radius - 1e-6));
        }
    }
}
