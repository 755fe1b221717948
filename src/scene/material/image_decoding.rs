//! An image file's kind, size and pixels, from its bytes.

use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::exr;
use crate::scene::{contain_panic, memory};

pub(crate) const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";

/// The media type and the extension.
pub(crate) fn kind_of_image(bytes: &[u8]) -> (&'static str, &'static str) {
    match image::guess_format(bytes) {
        Ok(format) => (format.to_mime_type(), format.extensions_str().first().copied().unwrap_or("bin")),
        Err(_) if bytes.starts_with(KTX2_MAGIC) => ("image/ktx2", "ktx2"),
        Err(_) => ("application/octet-stream", "bin"),
    }
}

/// Width and height, from the header.
pub(crate) fn size_of_image(name: &str, bytes: &[u8]) -> Result<(u32, u32), String> {
    contain_panic(|| {
        if bytes.starts_with(KTX2_MAGIC) {
            Ok(basisu::Transcoder::new(bytes).map_err(|error| ktx2_error(bytes, error))?.base_dimensions())
        } else if bytes.starts_with(exr::MAGIC) {
            exr::size(bytes)
        } else {
            Ok(decoder(name, bytes)?.dimensions())
        }
    })
}

pub(super) fn decode(name: &str, bytes: &[u8], is_linear_color: bool) -> Result<RgbaImage, String> {
    let (width, height) = size_of_image(name, bytes)?;
    let make_room = |more: u64| {
        memory::ensure((u64::from(width) * u64::from(height) * 4 + more) as usize).map_err(|error| error.to_string())
    };
    contain_panic(|| {
        if bytes.starts_with(exr::MAGIC) {
            return exr::decode(bytes, is_linear_color);
        }
        if !bytes.starts_with(KTX2_MAGIC) {
            let decoder = decoder(name, bytes)?;
            make_room(decoder.total_bytes())?;
            return Ok(image::DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?.into_rgba8());
        }
        make_room(0)?;
        let ktx2_error = |error| ktx2_error(bytes, error);
        let texture = basisu::Transcoder::new(bytes).map_err(ktx2_error)?;
        let texels =
            texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(ktx2_error)?;
        RgbaImage::from_raw(width, height, texels).ok_or_else(|| "KTX2: too few pixels".into())
    })
}

fn decoder<'a>(name: &str, bytes: &'a [u8]) -> Result<impl ImageDecoder + 'a, String> {
    // TGA has no signature.
    let format = image::guess_format(bytes)
        .or_else(|error| ImageFormat::from_path(name).ok().filter(|&format| format == ImageFormat::Tga).ok_or(error));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format.map_err(|error| error.to_string())?);
    // `formats` has checked the size; this bounds what a decoder takes beside the pixels.
    let mut allowance = image::Limits::default();
    allowance.max_alloc = Some(8 << 30);
    reader.limits(allowance);
    reader.into_decoder().map_err(|error| error.to_string())
}

fn ktx2_error(bytes: &[u8], error: basisu::Error) -> String {
    // Basis Universal leaves the header's format undefined.
    match bytes.get(12..).and_then(|rest| rest.first_chunk()).map(|word| u32::from_le_bytes(*word)) {
        Some(format @ 1..) => {
            format!("this KTX2 file holds Vulkan format {format} and not Basis Universal: encode it as ETC1S or UASTC")
        }
        _ => format!("KTX2: {error:?}"),
    }
}
