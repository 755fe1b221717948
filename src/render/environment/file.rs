//! Reads a panorama from a Radiance or OpenEXR file.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::{DynamicImage, ImageDecoder, Rgb32FImage};

use super::panorama::Level;
use super::{Environment, Panorama};
use crate::formats::{self, FileError};
use crate::scene::{contain_panic, memory};

/// A wider panorama is scaled down to this.
const WIDEST: u32 = 2048;
const MOST_PIXELS: u64 = 32_768 * 16_384;
/// Far above the sun's, and low enough that no sum overflows.
const BRIGHTEST: f32 = 1e12;

impl Environment {
    pub const EXTENSIONS: [&str; 2] = ["hdr", "exr"];

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let bytes = formats::read_whole(path)?;
        let pixels = contain_panic(|| decode(&bytes)).map_err(|cause: String| FileError::new(path, cause))?;
        Ok(Self::File(Arc::new(Panorama::blurring(resampled(&pixels), 32))))
    }
}

fn decode(bytes: &[u8]) -> Result<Rgb32FImage, String> {
    let unreadable = |error: image::ImageError| format!("the panorama can't be read: {error}");
    let decoder: Box<dyn ImageDecoder> = match bytes {
        [b'#', b'?', ..] => Box::new(HdrDecoder::new_nonstrict(bytes).map_err(unreadable)?),
        [0x76, 0x2F, 0x31, 0x01, ..] => Box::new(OpenExrDecoder::new(Cursor::new(bytes)).map_err(unreadable)?),
        _ => return Err("it is neither a Radiance (.hdr) nor an OpenEXR (.exr) picture".into()),
    };
    let (width, height) = decoder.dimensions();
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("it has {width}x{height} pixels, and a panorama has from 1 to {MOST_PIXELS}"));
    }
    memory::ensure(2 * decoder.total_bytes() as usize).map_err(|error| error.to_string())?;
    DynamicImage::from_decoder(decoder).map(DynamicImage::into_rgb32f).map_err(unreadable)
}

/// `image`'s own scaling cuts light off at one.
fn resampled(pixels: &Rgb32FImage) -> Level {
    let (width, height) = pixels.dimensions();
    let texel = |x: f32, y: f32| {
        let light = Vec3::from(pixels[((x as i64).rem_euclid(width.into()) as u32, (y as u32).min(height - 1))].0);
        light.map(|channel| if channel > 0.0 { channel.min(BRIGHTEST) } else { 0.0 })
    };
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
