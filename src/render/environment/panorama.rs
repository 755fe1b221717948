//! An equirectangular picture of the surroundings, and ever smaller copies of it as ever rougher surfaces mirror it.

use std::f32::consts::{PI, TAU};
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::suns::{self, Sun};

/// Twice as wide as high, and its width is a power of two. The first row is the top.
#[derive(Clone)]
pub(in crate::render) struct Level {
    pub width: usize,
    pub texels: Vec<Vec4>,
}

pub(crate) struct Panorama {
    pub(in crate::render) levels: Vec<Level>,
    /// A small sharp copy, and the suns that are made of it on first use.
    small: Level,
    suns: OnceLock<Vec<Sun>>,
}

/// +X is in the middle, and +Z at three quarters. Both take a place from 0 to 1.
pub(super) fn heading(across: f32) -> Vec2 {
    Vec2::from_angle((across - 0.5) * TAU)
}

pub(super) fn direction(heading: Vec2, (sine, cosine): (f32, f32)) -> Vec3 {
    Vec3::new(heading.x * sine, cosine, heading.y * sine)
}

fn place_of(way: Vec3) -> Vec2 {
    Vec2::new(way.z.atan2(way.x) / TAU + 0.5, way.y.clamp(-1.0, 1.0).acos() / PI)
}

impl Level {
    /// `fill` is given each row with the sine and cosine of its angle from the top.
    pub(super) fn by_rows(width: usize, fill: impl Fn(usize, (f32, f32), &mut [Vec4]) + Sync) -> Self {
        let mut texels = vec![Vec4::ZERO; width * width / 2];
        let rows = texels.par_chunks_mut(width).enumerate().with_min_len(16);
        rows.for_each(|(y, row)| fill(y, ((y as f32 + 0.5) * TAU / width as f32).sin_cos(), row));
        Self { width, texels }
    }

    fn row(&self, y: usize) -> &[Vec4] {
        &self.texels[y.min(self.width / 2 - 1) * self.width..][..self.width]
    }

    /// Rows count by the solid angle that they cover.
    fn halved(&self) -> Self {
        Self::by_rows(self.width / 2, |y, _, row| {
            let [upper, lower] = [0.5, 1.5].map(|offset| (((2 * y) as f32 + offset) * TAU / self.width as f32).sin());
            let pairs = |y| self.row(y).as_chunks().0.iter().map(|&[left, right]| left + right);
            for (texel, (above, below)) in row.iter_mut().zip(pairs(2 * y).zip(pairs(2 * y + 1))) {
                *texel = (above * upper + below * lower) / (2.0 * (upper + lower));
            }
        })
    }

    /// Adds the values at this height to a row, each from `shift` of a turn further on.
    fn add_to(&self, row: &mut [Vec4], shift: f32, down: f32, weight: f32) {
        let y = (down * (self.width / 2) as f32 - 0.5).max(0.0);
        let (upper, lower, last) = (self.row(y as usize), self.row(y as usize + 1), self.width - 1);
        let (above, below, step) =
            (weight * (1.0 - y.fract()), weight * y.fract(), self.width as f32 / row.len() as f32);
        let start = (shift + 1.0) * self.width as f32 + 0.5 * step - 0.5;
        for (index, texel) in (0_u16..).zip(row) {
            let x = start + f32::from(index) * step;
            let (whole, column) =
                (x as u32, |x: u32| upper[x as usize & last] * above + lower[x as usize & last] * below);
            *texel += column(whole).lerp(column(whole + 1), x - whole as f32);
        }
    }
}

/// One of the directions that stand for a lobe about +Z.
struct Sample {
    way: Vec3,
    /// The width of its part of the lobe, in texels of the sharp picture.
    width: f32,
}

/// GGX's lobe for an eye that looks along the normal.
fn lobe(roughness: f32, count: usize, width: usize) -> Vec<Sample> {
    let alpha_squared = roughness.powi(4);
    let sample = |index: usize| {
        // Only facets within 45° reflect above the surface.
        let share = (index as f32 + 0.5) / count as f32 / (1.0 + alpha_squared);
        let cosine_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
        let rise = 2.0 * cosine_squared - 1.0;
        let way = (Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - rise * rise).max(0.0).sqrt()).extend(rise);
        let density = alpha_squared / (4.0 * PI * (1.0 + (alpha_squared - 1.0) * cosine_squared).powi(2));
        let angle = (count as f32 * (1.0 + alpha_squared) * density).sqrt().recip();
        Sample { way, width: angle * width as f32 / TAU }
    };
    (0..count).map(sample).collect()
}

impl Panorama {
    pub(super) fn of(width: usize, samples: usize, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let headings: Vec<_> = (0..width).map(|x| heading((x as f32 + 0.5) / width as f32)).collect();
        let sharp = Level::by_rows(width, |_, tilt, row| {
            for (texel, &heading) in row.iter_mut().zip(&headings) {
                *texel = radiance(direction(heading, tilt)).extend(1.0);
            }
        });
        Self::blurring(sharp, samples)
    }

    /// Each level takes twice the `samples` of the one before.
    pub(super) fn blurring(sharp: Level, samples: usize) -> Self {
        // The last level is that of a matt surface, and is at most 64 texels wide.
        let (width, last) = (sharp.width, (sharp.width / 64).max(16).ilog2() as usize);
        let mut pyramid = vec![sharp];
        while let Some(smallest) = pyramid.last().filter(|level| level.width > 8) {
            pyramid.push(smallest.halved());
        }
        let blurred = |level: usize| {
            // `environment.glsl` has the inverse.
            let lobe = lobe(1.0 - (1.0 - level as f32 / last as f32).sqrt(), samples << level, width);
            let total: f32 = lobe.iter().map(|sample| sample.way.z).sum();
            // A lobe is the same all along a row, so its samples are placed once for each.
            Level::by_rows(width >> level, |y, (sine, cosine), row| {
                let (normal, down) = (direction(Vec2::X, (sine, cosine)), direction(Vec2::X, (cosine, -sine)));
                for Sample { way, width } in &lobe {
                    let place = place_of(down * way.x + Vec3::Z * way.y + normal * way.z);
                    // Samples must overlap, or a sun shows once for each. Towards the poles texels are narrower.
                    let own = (1.5 * width / (place.y * PI).sin().max(0.1).sqrt()).log2().round() as usize;
                    pyramid[own.clamp(level, pyramid.len() - 1)].add_to(row, place.x - 0.5, place.y, way.z / total);
                }
                // A floor faces the pole, where rounding alone decides which way round the row it reads.
                if y == 0 || y + 1 == row.len() / 2 {
                    let mean = row.iter().sum::<Vec4>() / row.len() as f32;
                    row.fill(mean);
                }
            })
        };
        let rough: Vec<_> = (1..=last).map(blurred).collect();
        let small = pyramid[(width / 128).ilog2() as usize].clone();
        pyramid.truncate(1);
        pyramid.extend(rough);
        Self { levels: pyramid, small, suns: OnceLock::new() }
    }

    pub(in crate::render) fn suns(&self) -> &[Sun] {
        self.suns.get_or_init(|| suns::of(&self.small))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_level_is_what_a_matt_surface_sends_back() {
        let (sun, cosine) = (Vec3::new(0.6, 0.48, -0.64), 0.998);
        let panorama =
            Panorama::of(512, 64, |way| Vec3::splat(f32::from(way.dot(sun) > cosine) / (2.0 * (1.0 - cosine))));
        let matt = panorama.levels.last().unwrap();
        for (index, texel) in matt.texels.iter().enumerate() {
            let (x, y) = ((index % 32) as f32 + 0.5, (index / 32) as f32 + 0.5);
            let tilt = if (1.0..15.0).contains(&y) { y / 16.0 } else { (y / 16.0).round() } * PI;
            let expected = direction(heading(x / 32.0), tilt.sin_cos()).dot(sun).max(0.0);
            assert!((texel.x - expected).abs() < 0.06, "{x}, {y}: {texel} for {expected}");
        }
    }
}
