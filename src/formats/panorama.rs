//! Reads a panorama of light from a Radiance or OpenEXR file.

use std::io::Cursor;
use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::{DynamicImage, ImageDecoder, Rgb32FImage};

use super::FileError;
use crate::scene::{contain_panic, memory};

pub(crate) const EXTENSIONS: [&str; 2] = ["hdr", "exr"];
const MOST_PIXELS: u64 = 32_768 * 16_384;
/// Far above the sun's, and low enough that no sum overflows.
const BRIGHTEST: f32 = 1e12;

/// It has at least one pixel, and all its values are finite and not negative.
pub(crate) fn open(path: &Path) -> Result<Rgb32FImage, FileError> {
    let bytes = super::read_whole(path)?;
    let mut pixels = contain_panic(|| decode(&bytes)).map_err(|cause: String| FileError::new(path, cause))?;
    for channel in pixels.iter_mut() {
        *channel = if *channel > 0.0 { channel.min(BRIGHTEST) } else { 0.0 };
    }
    Ok(pixels)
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
