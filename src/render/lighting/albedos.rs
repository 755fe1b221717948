//! How much of even light a rough surface reflects, by the angle of view and the roughness.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};

pub(crate) const SIDE: usize = 16;
const SAMPLES: usize = 128;

/// A row for each roughness from 0 to 1, and a column for each root of the view's cosine. x and y are what GGX's
/// reflectance head on and at a grazing angle are multiplied by, and z is the sheen's albedo.
pub(crate) fn table() -> &'static [Vec4] {
    static TABLE: OnceLock<Vec<Vec4>> = OnceLock::new();
    TABLE.get_or_init(|| {
        let share = |index: usize| (index as f32 + 0.5) / SAMPLES as f32;
        let spiral: Vec<_> =
            (0..SAMPLES).map(|index| (share(index), Vec2::from_angle(index as f32 * 2.399_963))).collect();
        let entry = |index: usize| {
            let [root, roughness] = [index % SIDE, index / SIDE].map(|step| step as f32 / (SIDE - 1) as f32);
            let cosine = (root * root).max(1e-3);
            let (to_eye, alpha) = (Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine), roughness * roughness);
            let terms = spiral.iter().map(|&sample| ggx(to_eye, alpha, sample).extend(sheen(to_eye, alpha, sample)));
            (terms.sum::<Vec3>() / SAMPLES as f32).min(Vec3::ONE).extend(1.0)
        };
        (0..SIDE * SIDE).map(entry).collect()
    })
}

/// The facet is drawn from those that the eye sees, by Dupuy and Benyoub's spherical cap.
fn ggx(to_eye: Vec3, alpha: f32, (share, turn): (f32, Vec2)) -> Vec2 {
    let alpha = alpha.max(1e-4);
    let stretch = |way: Vec3| way * Vec3::new(alpha, alpha, 1.0);
    let eye = stretch(to_eye).normalize();
    let height = 1.0 - share * (1.0 + eye.z);
    let facet = stretch((turn * (1.0 - height * height).sqrt()).extend(height) + eye).normalize();
    let to_light = (-to_eye).reflect(facet);
    if to_light.z <= 0.0 {
        return Vec2::ZERO;
    }
    let hiding = |way: Vec3| 0.5 * (stretch(way).length() / way.z - 1.0);
    let unshadowed = (1.0 + hiding(to_eye)) / (1.0 + hiding(to_eye) + hiding(to_light));
    let grazing = (1.0 - to_eye.dot(facet)).powi(5);
    Vec2::new(1.0 - grazing, grazing) * unshadowed
}

/// As in `microfacets.glsl`. The fibre is drawn from their distribution.
fn sheen(to_eye: Vec3, alpha: f32, (share, turn): (f32, Vec2)) -> f32 {
    let sharpness = alpha.max(5e-3).recip();
    // In the angle from the surface, the fibres lie in a bell, which an even spread over a few of its widths covers.
    let widest = (3.5 / sharpness.sqrt()).min(1.0);
    let height = share * widest;
    let sine_squared = 1.0 - height * height;
    let halfway = (turn * sine_squared.sqrt()).extend(height);
    let (lit, seen) = ((-to_eye).reflect(halfway).z, to_eye.z);
    if lit <= 0.0 {
        return 0.0;
    }
    let fibres = (2.0 + sharpness) * sine_squared.powf(sharpness * 0.5) / TAU;
    fibres / (lit + seen - lit * seen) * lit * to_eye.dot(halfway) * TAU * widest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_reflects_all_and_the_roughest_surface_what_the_integral_gives() {
        let head_on = |row: usize| table()[row * SIDE + SIDE - 1];
        assert!(table()[1..SIDE].iter().all(|terms| (terms.x + terms.y - 1.0).abs() < 1e-3));
        let roughest = head_on(SIDE - 1);
        assert!((roughest.x + roughest.y - (1.0 - 2_f32.ln())).abs() < 0.005, "{roughest}");
    }
}
