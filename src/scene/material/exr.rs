//! OpenEXR textures and panoramas. The `image` crate refuses those of one channel, as maps of roughness often are.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers};
use image::{ImageBuffer, Pixel, Rgba, RgbaImage};

use crate::scene::{memory, srgb_from_linear};

pub(crate) const MAGIC: &[u8] = b"\x76\x2F\x31\x01";

fn damaged(error: exr::error::Error) -> String {
    format!("EXR: {error}")
}

/// That of the layer which is read.
fn header(bytes: &[u8]) -> Result<Header, String> {
    let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
    headers.into_iter().find(|header| !header.deep).ok_or_else(|| "EXR: it has only deep data".into())
}

pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32), String> {
    let size = header(bytes)?.layer_size;
    Ok((size.width() as u32, size.height() as u32))
}

/// Each pixel is made of its red, green, blue and alpha.
fn decode_as<P: Pixel>(
    bytes: &[u8],
    pixel: impl Fn([f32; 4]) -> P,
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, String> {
    let header = header(bytes)?;
    let room = header.layer_size.area().saturating_mul(header.channels.bytes_per_pixel + size_of::<P>());
    memory::ensure(room).map_err(|error| error.to_string())?;
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;
    let channels = &layer.channel_data.list;
    let named = |letter: &str| {
        channels.iter().find(|channel| channel.name.to_string().rsplit('.').next().is_some_and(|end| end == letter))
    };
    let grey = named("Y").or(channels.first().filter(|_| channels.len() == 1));
    let [red, green, blue] = ["R", "G", "B"].map(|letter| named(letter).or(grey));
    if red.is_none() {
        return Err("EXR: it has no channel R or Y".into());
    }
    let (alpha, (width, height)) = (named("A").filter(|_| channels.len() > 1), layer.size.into());
    Ok(ImageBuffer::from_fn(width as u32, height as u32, |x, y| {
        let index = y as usize * width + x as usize;
        let [red, green, blue, alpha] =
            [red, green, blue, alpha].map(|channel| Some(channel?.sample_data.value_by_flat_index(index).to_f32()));
        pixel([red.unwrap_or(0.0), green.unwrap_or(0.0), blue.unwrap_or(0.0), alpha.unwrap_or(1.0)])
    }))
}

/// Values above one are cut off.
pub(crate) fn decode(bytes: &[u8], is_color: bool) -> Result<RgbaImage, String> {
    decode_as(bytes, |[color @ .., alpha]| {
        // Its colours are multiplied by their alpha.
        let encoded = |value: f32| if is_color { srgb_from_linear(value / alpha.clamp(1e-6, 1.0)) } else { value };
        let [red, green, blue] = color.map(encoded);
        Rgba([red, green, blue, alpha].map(|value| (value * 255.0).round() as u8))
    })
}

#[cfg(feature = "app")]
pub(crate) fn decode_light(bytes: &[u8]) -> Result<image::Rgb32FImage, String> {
    decode_as(bytes, |[color @ .., _]| image::Rgb(color))
}

#[cfg(test)]
pub(crate) fn encode(pixels: &image::Rgb32FImage) -> Vec<u8> {
    use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
    let channels =
        SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from(pixels[(x as u32, y as u32)].0));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((pixels.width() as usize, pixels.height() as usize), channels)
        .write()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}
