//! The turn and the move that take one set of points nearest to another (Horn 1987).

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

pub(crate) struct Alignment {
    /// It is about the middle of the first set, which goes to the middle of the second.
    pub linear: DMat3,
    pub middles: [DVec3; 2],
}

impl Alignment {
    /// By least squares. `None` if either set lies on one line, about which it could be turned freely.
    pub fn of(pairs: &[[DVec3; 2]], scales: bool) -> Option<Self> {
        let middles = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<DVec3>() / pairs.len() as f64);
        let arms: Vec<_> = pairs.iter().map(|pair| [pair[0] - middles[0], pair[1] - middles[1]]).collect();
        let is_spread = |side: usize| {
            let own = arms.iter().map(|arm| arm[side]);
            let longest = own.clone().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
            own.map(|arm| arm.cross(longest).length()).any(|across| across > 1e-5 * longest.length_squared())
        };
        (is_spread(0) && is_spread(1)).then_some(())?;
        let [x, y, z] = [0, 1, 2].map(|axis| arms.iter().map(|[from, to]| to * from[axis]).sum::<DVec3>());
        let horn = DMat4::from_cols_array_2d(&[
            [x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, y.y - x.x - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, z.z - x.x - y.y, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z],
        ]);
        let turn = DMat3::from_quat(DQuat::from_vec4(dominant_eigenvector(horn)?));
        let along: f64 = arms.iter().map(|[from, to]| (turn * *from).dot(*to)).sum();
        let scale = if scales { along / arms.iter().map(|[from, _]| from.length_squared()).sum::<f64>() } else { 1.0 };
        Some(Self { linear: turn * scale, middles })
    }

    pub fn point(&self, from: DVec3) -> DVec3 {
        self.middles[1] + self.linear * (from - self.middles[0])
    }
}

/// That of a symmetric matrix's largest eigenvalue. Once none is negative, squaring leaves only that one.
fn dominant_eigenvector(matrix: DMat4) -> Option<DVec4> {
    let size = |matrix: &DMat4| matrix.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    let mut power = matrix / size(&matrix) + DMat4::IDENTITY;
    for _ in 0..60 {
        power = power * power;
        power /= size(&power);
    }
    (0..4).map(|column| power.col(column)).max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::tests::random_point;

    #[test]
    fn any_turn_move_and_scale_is_found_again_from_three_points_or_more() {
        let random = &mut fastrand::Rng::with_seed(2);
        for round in 0..300 {
            let angle = if round % 10 == 0 { std::f64::consts::PI } else { random.f64() * 6.0 };
            let (turn, away) =
                (DMat3::from_axis_angle(random_point(random).normalize(), angle), random_point(random) * 1e5);
            let scale = if round % 2 == 0 { 1.0 } else { 25.4 };
            let points = (0..3 + round % 5).map(|_| random_point(random));
            let pairs: Vec<_> = points.map(|point| [point, turn * point * scale + away]).collect();
            let found = Alignment::of(&pairs, scale != 1.0).unwrap();
            assert!(found.linear.abs_diff_eq(turn * scale, 1e-6), "round {round}");
            assert!(pairs.iter().all(|&[from, to]| found.point(from).abs_diff_eq(to, 1e-6)));
        }
    }

    #[test]
    fn a_mirror_image_is_never_matched_by_a_mirror_and_a_line_not_at_all() {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y * 2.0, DVec3::Z * 3.0];
        let found = Alignment::of(&corners.map(|corner| [corner, corner * DVec3::new(-1.0, 1.0, 1.0)]), false).unwrap();
        assert!((found.linear.determinant() - 1.0).abs() < 1e-9);
        assert!(Alignment::of(&[0.0, 1.0, 3.0].map(|along| [DVec3::X * along, DVec3::Y * along]), false).is_none());
        assert!(Alignment::of(&[], false).is_none());
    }
}
