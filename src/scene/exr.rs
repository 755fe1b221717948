//! OpenEXR textures. The `image` crate refuses those of one channel, as maps of roughness often are.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers};
use image::{Rgba, RgbaImage};

use super::{memory, srgb_from_linear};

pub(super) const MAGIC: &[u8] = b"\x76\x2F\x31\x01";

fn damaged(error: exr::error::Error) -> String {
    format!("EXR: {error}")
}

/// That of the layer which is read.
fn header(bytes: &[u8]) -> Result<Header, String> {
    let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
    headers.into_iter().find(|header| !header.deep).ok_or_else(|| "EXR: it has only deep data".into())
}

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), String> {
    let size = header(bytes)?.layer_size;
    Ok((size.width() as u32, size.height() as u32))
}

/// Values above one are cut off.
pub(super) fn decode(bytes: &[u8], is_color: bool) -> Result<RgbaImage, String> {
    let header = header(bytes)?;
    let room = header.layer_size.area().saturating_mul(header.channels.bytes_per_pixel + 4);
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
    Ok(RgbaImage::from_fn(width as u32, height as u32, |x, y| {
        let index = y as usize * width + x as usize;
        let [red, green, blue, alpha] =
            [red, green, blue, alpha].map(|channel| Some(channel?.sample_data.value_by_flat_index(index).to_f32()));
        let alpha = alpha.unwrap_or(1.0);
        // Its colours are multiplied by their alpha.
        let encoded = |value: f32| if is_color { srgb_from_linear(value / alpha.clamp(1e-6, 1.0)) } else { value };
        let [red, green, blue] = [red, green, blue].map(|value| encoded(value.unwrap_or(0.0)));
        Rgba([red, green, blue, alpha].map(|value| (value * 255.0).round() as u8))
    }))
}
