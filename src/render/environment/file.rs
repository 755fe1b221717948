//! Makes an environment of a user's picture.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::Rgb32FImage;

use super::panorama::Level;
use super::{Environment, Panorama};

/// A wider panorama is scaled down to this.
const WIDEST: u32 = 2048;

impl Environment {
    pub fn of_pixels(pixels: &Rgb32FImage) -> Self {
        Self::File(Arc::new(Panorama::blurring(resampled(pixels), 64)))
    }
}

/// `image`'s own scaling cuts light off at one.
fn resampled(pixels: &Rgb32FImage) -> Level {
    let (width, height) = pixels.dimensions();
    let texel =
        |x: f32, y: f32| Vec3::from(pixels[((x as i64).rem_euclid(width.into()) as u32, (y as u32).min(height - 1))].0);
    let smooth = |across: f32, down: f32| {
        let (x, y) = (across * width as f32 - 0.5, (down * height as f32 - 0.5).max(0.0));
        let row = |y: f32| texel(x.floor(), y).lerp(texel(x.floor() + 1.0, y), x - x.floor());
        row(y).lerp(row(y + 1.0), y.fract())
    };
    let side = width.clamp(1024, WIDEST).next_power_of_two();
    let [across, down] = [width.div_ceil(side), height.div_ceil(side / 2)];
    Level::by_rows(side as usize, |y, _, row| {
        for (x, texel) in row.iter_mut().enumerate() {
            let part =
                |own: usize, index: u32, count: u32| (own as f32 + (index as f32 + 0.5) / count as f32) / side as f32;
            let taps =
                (0..across * down).map(|tap| smooth(part(x, tap % across, across), 2.0 * part(y, tap / across, down)));
            *texel = Vec4::from((taps.sum::<Vec3>() / (across * down) as f32, 1.0));
        }
    })
}
