use glam::DVec3;

use crate::geom::{Aabb, Ray, Span, Sphere, nearest_on_segment};

/// All that lies within a radius of a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capsule {
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl Capsule {
    /// Where the whole line of a ray with a unit direction is inside.
    pub fn span(&self, ray: &Ray) -> Option<Span> {
        let caps = self.ends.into_iter().filter_map(|center| Sphere { center, radius: self.radius }.span(ray));
        caps.chain(self.side_span(ray)).reduce(Span::union)
    }

    /// The same for the cylinder between its ends. A ray along the axis is left to the caps.
    fn side_span(&self, ray: &Ray) -> Option<Span> {
        let [a, b] = self.ends;
        let (axis, length) = ((b - a).try_normalize()?, a.distance(b));
        let (offset, drift) = (ray.origin - a, ray.direction.reject_from_normalized(axis));
        let aside = offset.reject_from_normalized(axis);
        let speed_squared = Some(drift.length_squared()).filter(|&squared| squared > 1e-28)?;
        let middle = -aside.dot(drift) / speed_squared;
        let half_squared = (self.radius * self.radius - (aside + drift * middle).length_squared()) / speed_squared;
        let half = (half_squared >= 0.0).then(|| half_squared.sqrt())?;
        let (height, climb) = (offset.dot(axis), ray.direction.dot(axis));
        let between_ends = if climb == 0.0 {
            (0.0..=length).contains(&height).then_some(Span::ALL)?
        } else {
            let (first, second) = (-height / climb, (length - height) / climb);
            Span { start: first.min(second), end: first.max(second) }
        };
        Some(Span { start: middle - half, end: middle + half }.intersect(between_ends)).filter(|span| !span.is_empty())
    }

    pub fn nearest_on_axis(&self, point: DVec3) -> DVec3 {
        nearest_on_segment(self.ends[0], self.ends[1], point)
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.ends).grown(self.radius)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::tests::{assert_span, random_point, random_ray};

    #[test]
    fn a_span_is_where_the_ray_is_within_the_radius() {
        let (random, mut hits) = (&mut fastrand::Rng::with_seed(5), 0);
        for round in 0..3000 {
            let (a, mut ray) = (random_point(random), random_ray(random));
            let along = match round % 6 {
                0 => DVec3::ZERO,
                1 => ray.direction,
                2 => ray.direction + random_point(random) * 1e-9,
                3 => ray.direction.any_orthonormal_vector(),
                _ => random_point(random) * 2.0,
            };
            ray.origin -= ray.direction * [0.0, 1e4][round / 6 % 2];
            let capsule = Capsule { ends: [a, a + along], radius: 0.05 + random.f64() };
            let outside = |point: DVec3| capsule.nearest_on_axis(point).distance(point) - capsule.radius;
            hits += usize::from(assert_span(capsule.span(&ray), &ray, outside));
        }
        assert!((600..2400).contains(&hits), "{hits}");
    }
}
