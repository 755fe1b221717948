use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A node's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transform {
    Parts {
        translation: DVec3,
        rotation: DQuat,
        scale: DVec3,
    },
    /// As the file gave it, or sheared by an edit.
    Matrix(DAffine3),
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl Transform {
    pub fn at(translation: DVec3) -> Self {
        Self::Parts { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    pub fn matrix(&self) -> DAffine3 {
        match *self {
            Self::Parts { translation, rotation, scale } => {
                // Files round their quaternions; an unnormalised one would add a slight shear.
                let rotation = rotation.normalize();
                DAffine3::from_scale_rotation_translation(
                    scale,
                    if rotation.is_finite() { rotation } else { DQuat::IDENTITY },
                    translation,
                )
            }
            Self::Matrix(matrix) => matrix,
        }
    }

    /// Translation, rotation and scale. A shear is left out.
    pub fn parts(&self) -> (DVec3, DQuat, DVec3) {
        match *self {
            Self::Parts { translation, rotation, scale } => (translation, rotation, scale),
            Self::Matrix(matrix) => {
                let mirror = if matrix.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
                let (rotation, scale) = decompose(&matrix.matrix3, DVec3::new(mirror, 1.0, 1.0));
                (matrix.translation, rotation, scale)
            }
        }
    }

    /// Other glTF readers hold transforms in f32.
    pub fn is_in_range(&self) -> bool {
        self.matrix().to_cols_array().iter().all(|value| value.abs() <= f64::from(f32::MAX))
    }

    /// The largest cosine between two of its axes.
    pub fn shear(&self) -> f64 {
        let Self::Matrix(DAffine3 { matrix3: linear, .. }) = self else { return 0.0 };
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::normalize_or_zero);
        x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs())
    }

    pub fn is_sheared(&self) -> bool {
        // Matrices that went through f32 are this far from upright without anyone meaning it.
        self.shear() > 5e-7
    }

    /// The transform that equals `matrix` and differs least in spelling from this one.
    pub fn changed_to(&self, matrix: DAffine3) -> Self {
        let Self::Parts { rotation: old_rotation, scale: old_scale, .. } = *self else { return Self::Matrix(matrix) };
        let translation = matrix.translation;
        if matrix.matrix3 == self.matrix().matrix3 {
            return Self::Parts { translation, rotation: old_rotation, scale: old_scale };
        }
        if Self::Matrix(matrix).is_sheared() {
            return Self::Matrix(matrix);
        }
        let mut signs = old_scale.signum();
        if matrix.matrix3.determinant() * signs.element_product() < 0.0 {
            // The axis that has turned round the most takes the sign, so that a mirror shows as no turn.
            let old = self.matrix().matrix3;
            let kept = [0, 1, 2]
                .map(|axis| matrix.matrix3.col(axis).normalize_or_zero().dot(old.col(axis).normalize_or_zero()));
            signs[DVec3::from_array(kept).min_position()] *= -1.0;
        }
        let (rotation, scale) = decompose(&matrix.matrix3, signs);
        let unmoved = |new: DVec3, old: DVec3| (new - old).abs().cmple(old.abs() * 1e-14);
        let rotation = if rotation.abs_diff_eq(old_rotation.normalize(), 1e-14) { old_rotation } else { rotation };
        Self::Parts { translation, rotation, scale: DVec3::select(unmoved(scale, old_scale), old_scale, scale) }
    }
}

/// The rotation and the scale, whose signs are given. Axes that are scaled to nothing are made up.
fn decompose(linear: &DMat3, signs: DVec3) -> (DQuat, DVec3) {
    let columns = [linear.x_axis * signs.x, linear.y_axis * signs.y, linear.z_axis * signs.z];
    let lengths = DVec3::from_array(columns.map(DVec3::length));
    let first = lengths.max_position();
    let (second, third) = ((first + 1) % 3, (first + 2) % 3);
    let mut axes = DVec3::AXES;
    if let Some(longest) = columns[first].try_normalize() {
        axes[first] = longest;
        axes[second] = (columns[second].reject_from_normalized(longest).try_normalize())
            .or_else(|| columns[third].cross(longest).try_normalize())
            .unwrap_or_else(|| longest.any_orthonormal_vector());
        axes[third] = longest.cross(axes[second]);
    }
    (DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])).normalize(), lengths * signs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_flattened_matrices_decompose() {
        for scale in [[1.0, -2.0, 3.0], [0.0, 1.0, 2.0], [0.0, 0.0, -2.0], [0.0; 3], [-1.0; 3]] {
            let matrix = DAffine3::from_scale_rotation_translation(scale.into(), DQuat::from_rotation_y(2.0), DVec3::X);
            let changed = Transform::default().changed_to(matrix);
            assert!(matches!(changed, Transform::Parts { .. }));
            assert!(changed.matrix().abs_diff_eq(matrix, 1e-12), "{scale:?}");
        }
    }
}
