//! What the seeded tests of shapes share.

use fastrand::Rng;
use glam::DVec3;

use super::{Ray, Span};

pub(crate) fn random_point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

/// One in four runs along an axis.
pub(crate) fn random_ray(random: &mut Rng) -> Ray {
    let direction = if random.u8(..4) == 0 { DVec3::AXES[random.usize(..3)] } else { random_point(random) };
    Ray::new(random_point(random) - direction * 3.0, direction).unwrap()
}

/// Where a ray's line is inside a convex shape, found by search alone. `outside` is the distance to the shape.
/// Also returns the least value of that.
pub(crate) fn searched_span(ray: &Ray, outside: impl Fn(DVec3) -> f64) -> (Option<Span>, f64) {
    const FAR: f64 = 1e5;
    let (mut low, mut high) = (-FAR, FAR);
    for _ in 0..120 {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if outside(ray.at(left)) < outside(ray.at(right)) { high = right } else { low = left }
    }
    let border = |mut beyond: f64| {
        let mut within = low;
        for _ in 0..70 {
            let middle = within.midpoint(beyond);
            if outside(ray.at(middle)) <= 0.0 { within = middle } else { beyond = middle }
        }
        within
    };
    let least = outside(ray.at(low));
    ((least <= 0.0).then(|| Span { start: border(-FAR), end: border(FAR) }), least)
}

/// Returns whether the ray hits. One that only grazes may go either way.
#[track_caller]
pub(crate) fn assert_span(span: Option<Span>, ray: &Ray, outside: impl Fn(DVec3) -> f64) -> bool {
    let (searched, least) = searched_span(ray, outside);
    let is_same = match (span, searched) {
        (Some(a), Some(b)) => (a.start - b.start).abs() < 1e-7 && (a.end - b.end).abs() < 1e-7,
        (a, b) => a == b,
    };
    assert!(is_same || least.abs() < 1e-6, "{ray:?}: {span:?}, but a search finds {searched:?}");
    span.is_some()
}
