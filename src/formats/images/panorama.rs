//! Reads a panorama of light from a Radiance or OpenEXR file.

use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, Rgb32FImage};

use crate::formats::FileError;
use crate::scene::material::exr;
use crate::scene::{contain_panic, memory};

pub(crate) const EXTENSIONS: [&str; 2] = ["hdr", "exr"];
const MOST_PIXELS: u64 = 32_768 * 16_384;
/// Far above the sun's, and low enough that no sum overflows.
const BRIGHTEST: f32 = 1e12;

/// It has at least one pixel, and all its values are finite and not negative.
pub(crate) fn open(path: &Path) -> Result<Rgb32FImage, FileError> {
    let bytes = crate::formats::read_whole(path)?;
    let mut pixels = contain_panic(|| decode(&bytes)).map_err(|cause: String| FileError::new(path, cause))?;
    for channel in pixels.iter_mut() {
        *channel = if *channel > 0.0 { channel.min(BRIGHTEST) } else { 0.0 };
    }
    Ok(pixels)
}

fn decode(bytes: &[u8]) -> Result<Rgb32FImage, String> {
    if bytes.starts_with(exr::MAGIC) {
        check_size(exr::size(bytes).map_err(unreadable)?)?;
        return exr::decode_light(bytes).map_err(unreadable);
    }
    if !bytes.starts_with(b"#?") {
        return Err("it is neither a Radiance (.hdr) nor an OpenEXR (.exr) picture".into());
    }
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(unreadable)?;
    check_size(decoder.dimensions())?;
    memory::ensure(2 * decoder.total_bytes() as usize).map_err(|error| error.to_string())?;
    DynamicImage::from_decoder(decoder).map(DynamicImage::into_rgb32f).map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("the panorama can't be read: {cause}")
}

fn check_size((width, height): (u32, u32)) -> Result<(), String> {
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("it has {width}x{height} pixels, and a panorama has from 1 to {MOST_PIXELS}"));
    }
    Ok(())
}
