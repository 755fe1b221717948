//! What a linear map does to shapes: flatten, stretch, shear.

use glam::{DMat3, DQuat, DVec3};

/// Whether the map squashes space into a plane, so far as its inverse can tell.
pub(crate) fn is_flat(linear: &DMat3) -> bool {
    let upright_volume = linear.x_axis.length() * linear.y_axis.length() * linear.z_axis.length();
    let volume = linear.determinant().abs();
    !volume.is_normal() || volume <= upright_volume * 1e-10
}

/// A rotation about a unit axis. Quarter turns about the world's axes come out exact.
pub(crate) fn turn(axis: DVec3, degrees: f64) -> DMat3 {
    let turn = DMat3::from_axis_angle(axis, degrees.to_radians());
    let is_exact = degrees % 90.0 == 0.0 && axis.abs_diff_eq(axis.round(), 1e-14);
    if is_exact { DMat3::from_cols_array(&turn.to_cols_array().map(|entry| entry.round() + 0.0)) } else { turn }
}

/// The most that the map lengthens any direction.
pub(crate) fn largest_stretch(linear: &DMat3) -> f64 {
    let (upright, _) = split_shear(linear);
    upright.x_axis.length_squared().max(upright.y_axis.length_squared()).max(upright.z_axis.length_squared()).sqrt()
}

/// Splits a map into `upright * turn`, where `upright` has perpendicular columns (one-sided Jacobi rotations).
pub(crate) fn split_shear(linear: &DMat3) -> (DMat3, DQuat) {
    let mut columns = [linear.x_axis, linear.y_axis, linear.z_axis];
    let mut basis = DVec3::AXES;
    for sweep in 0..32 {
        let mut settled = true;
        for (i, j) in [(0, 1), (0, 2), (1, 2)] {
            let (a, b, skew) = (columns[i].length_squared(), columns[j].length_squared(), columns[i].dot(columns[j]));
            if skew * skew > 1e-28 * a * b {
                settled = false;
                let (sin, cos) = (0.5 * (2.0 * skew).atan2(a - b)).sin_cos();
                for set in [&mut columns, &mut basis] {
                    (set[i], set[j]) = (set[i] * cos + set[j] * sin, set[j] * cos - set[i] * sin);
                }
            }
        }
        match (settled, sweep) {
            (true, 0) => return (*linear, DQuat::IDENTITY),
            (true, _) => break,
            _ => {}
        }
    }
    let turn = DQuat::from_mat3(&DMat3::from_cols(basis[0], basis[1], basis[2]).transpose()).normalize();
    (DMat3::from_cols(columns[0], columns[1], columns[2]), turn)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shear_splits_into_a_stretch_and_a_turn() {
        let sheared =
            DMat3::from_diagonal(DVec3::new(4.0, 1.0, -2.0)) * DMat3::from_axis_angle(DVec3::ONE.normalize(), 0.7);
        let (upright, turn) = split_shear(&sheared);
        assert!((upright * DMat3::from_quat(turn)).abs_diff_eq(sheared, 1e-12));
        assert!(upright.x_axis.dot(upright.y_axis).abs() < 1e-12);
        assert!((largest_stretch(&sheared) - 4.0).abs() < 1e-12);
    }

    #[test]
    fn a_tiny_scale_is_not_flat() {
        assert!(!is_flat(&DMat3::from_diagonal(DVec3::new(1e-12, 1.0, 1e-9))));
        assert!(is_flat(&(DMat3::from_diagonal(DVec3::new(0.0, 1.0, 1.0)) * DMat3::from_rotation_z(0.3))));
    }
}
