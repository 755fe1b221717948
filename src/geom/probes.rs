//! Rays from all directions, spread evenly, for measuring what share of them a shape takes.

use std::f64::consts::TAU;

use glam::DVec2;

use super::{Ray, Sphere};

/// Ray number `index` of a low-discrepancy sequence of lines through a sphere. It starts outside that.
pub(crate) fn probe(through: &Sphere, index: usize) -> Ray {
    // The root of x⁵ = x + 1, which is to four dimensions what the golden ratio is to one.
    const RATIO: f64 = 1.167_303_978_261_418_7;
    let [rise, turn, spread, around] = [1, 2, 3, 4].map(|power| (0.5 + index as f64 / RATIO.powi(power)).fract());
    let height = 2.0 * rise - 1.0;
    let direction = (DVec2::from_angle(turn * TAU) * (1.0 - height * height).sqrt()).extend(height);
    let ((u, v), aside) = (direction.any_orthonormal_pair(), DVec2::from_angle(around * TAU) * spread.sqrt());
    Ray { origin: through.center + (u * aside.x + v * aside.y - direction * 1.5) * through.radius, direction }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DVec3};

    use super::*;
    use crate::geom::Volume;

    #[test]
    fn a_convex_shape_takes_its_share_by_surface_area() {
        let capsule = Volume::Capsule { ends: [DVec3::new(0.5, 0.1, 0.0), DVec3::new(-0.4, 0.0, 0.3)], radius: 0.3 };
        let (solid, unit) = (capsule.placed(&DAffine3::IDENTITY), Sphere { center: DVec3::ZERO, radius: 1.0 });
        let taken = (0..20_000).filter(|&index| solid.span(&probe(&unit, index)).is_some()).count();
        assert!((taken as f64 / 20_000.0 - capsule.surface_area() / (2.0 * TAU)).abs() < 0.003, "{taken}");
    }
}
