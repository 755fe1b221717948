//! A ball that travels along a ray, against one triangle.

use glam::DVec3;

use super::{Capsule, Ray, ShearedRay, Span, nearest_on_segment};

/// Where on the ray's whole line the centre of a ball has to be for that to touch the triangle.
///
/// Such centres make up the triangle grown by the radius: a capsule around each side, and the triangle itself lifted
/// both ways.
pub(crate) fn swept_span(ray: &Ray, radius: f64, [a, b, c]: [DVec3; 3]) -> Option<Span> {
    let sides = [[a, b], [b, c], [c, a]].into_iter().filter_map(|ends| Capsule { ends, radius }.span(ray));
    let lifts = (b - a).cross(c - a).try_normalize().into_iter().flat_map(|normal| [normal, -normal]);
    let faces = lifts.filter_map(|lift| {
        let distance = ShearedRay::new(&Ray { origin: ray.origin - lift * radius, ..*ray }).cross([a, b, c])?.distance;
        Some(Span { start: distance, end: distance })
    });
    sides.chain(faces).reduce(Span::union)
}

/// The point of a triangle that is nearest to `point`, and its corners' weights there.
pub(crate) fn nearest_on_triangle(corners @ [a, b, c]: [DVec3; 3], point: DVec3) -> (DVec3, DVec3) {
    let normal = (b - a).cross(c - a);
    let areas = DVec3::from([[b, c], [c, a], [a, b]].map(|[from, to]| (to - from).cross(point - from).dot(normal)));
    // The normal of a sliver is all rounding.
    let has_area = normal.length_squared() > 1e-20 * a.distance_squared(b) * a.distance_squared(c);
    if has_area && areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
        return (point - (point - a).project_onto(normal), areas / areas.element_sum());
    }
    let on_side = |from: usize| {
        let to = (from + 1) % 3;
        let nearest = nearest_on_segment(corners[from], corners[to], point);
        // `min` also turns the NaN of a side without length into a number.
        let share = (nearest.distance(corners[from]) / corners[to].distance(corners[from])).min(1.0);
        (nearest, DVec3::AXES[from].lerp(DVec3::AXES[to], share))
    };
    let nearer = |best: (DVec3, DVec3), next: (DVec3, DVec3)| {
        if next.0.distance_squared(point) < best.0.distance_squared(point) { next } else { best }
    };
    nearer(nearer(on_side(0), on_side(1)), on_side(2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::tests::{assert_span, random_point, random_ray};

    /// Some have no area, and some lie along an axis plane, which a ray may run in.
    fn random_triangle(random: &mut fastrand::Rng) -> [DVec3; 3] {
        let [a, b, c] = [0; 3].map(|_| random_point(random) * 1.5);
        match random.u8(..8) {
            0 => [a, b, a.lerp(b, 0.3)],
            1 => [a, a, a],
            2 => [a, b, c].map(|corner| corner.with_y(0.1)),
            _ => [a, b, c],
        }
    }

    #[test]
    fn no_point_of_a_triangle_is_nearer_than_the_nearest() {
        let random = &mut fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let (corners @ [a, b, c], point) = (random_triangle(random), random_point(random));
            let (nearest, weights) = nearest_on_triangle(corners, point);
            assert!(weights.min_element() >= 0.0 && (weights.element_sum() - 1.0).abs() < 1e-12);
            assert!((a * weights.x + b * weights.y + c * weights.z).distance(nearest) < 1e-9);
            let grid = (0..=20).flat_map(|u| (0..=20 - u).map(move |v| [u, v].map(|step| f64::from(step) / 20.0)));
            for [u, v] in grid {
                assert!((a + (b - a) * u + (c - a) * v).distance(point) > nearest.distance(point) - 1e-12);
            }
        }
    }

    #[test]
    fn a_ball_touches_where_the_triangle_is_within_its_radius() {
        let (random, mut hits) = (&mut fastrand::Rng::with_seed(9), 0);
        for _ in 0..3000 {
            let (corners, ray, radius) = (random_triangle(random), random_ray(random), 0.01 + random.f64().powi(2));
            let outside = |center: DVec3| nearest_on_triangle(corners, center).0.distance(center) - radius;
            hits += usize::from(assert_span(swept_span(&ray, radius, corners), &ray, outside));
        }
        assert!((1000..2500).contains(&hits), "{hits}");
    }
}
