//! Decodes and encodes textures.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use image::{ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{Fault, Located, SideFiles, Warnings, limits};
use crate::scene::Image;

const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";

/// Keeps count of what one file's images take once decoded.
#[derive(Default)]
pub(super) struct ImageDecoding {
    spent: AtomicUsize,
}

impl ImageDecoding {
    pub fn decode(&self, name: &str, bytes: &Bytes) -> Result<Image, Fault> {
        let admit = |(width, height): (u32, u32)| {
            limits::IMAGE_SIDE.check(width.max(height) as usize)?;
            limits::IMAGE_BYTES.spend(&self.spent, width as usize * height as usize * 4)?;
            if width == 0 || height == 0 { Err(Fault::new("it has no pixels")) } else { Ok(()) }
        };
        let pixels = contain_panic(|| {
            if bytes.starts_with(KTX2_MAGIC) {
                let refused = |error| Fault::new(format!("KTX2: {error:?}"));
                let texture = basisu::Transcoder::new(bytes).map_err(refused)?;
                let (width, height) = texture.base_dimensions();
                admit((width, height))?;
                let texels =
                    texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(refused)?;
                return RgbaImage::from_raw(width, height, texels).ok_or_else(|| Fault::new("KTX2: too few pixels"));
            }
            // TGA has no signature.
            let format = image::guess_format(bytes)
                .or_else(|error| ImageFormat::from_path(name).ok().filter(|&f| f == ImageFormat::Tga).ok_or(error));
            let mut reader = ImageReader::with_format(Cursor::new(bytes), format.map_err(Fault::new)?);
            let mut allowance = image::Limits::default();
            allowance.max_alloc = Some(limits::IMAGE_BYTES.most as u64);
            reader.limits(allowance);
            let decoder = reader.into_decoder().map_err(Fault::new)?;
            admit(decoder.dimensions())?;
            Ok(image::DynamicImage::from_decoder(decoder).map_err(Fault::new)?.into_rgba8())
        })?;
        let encoded = Some(kind_of(bytes).1)
            .filter(|extension| ["png", "jpg"].contains(extension))
            .map(|extension| (bytes.clone(), extension));
        Ok(Image { name: name.to_owned(), pixels, encoded, outside: None })
    }

    /// A texture that can't be read costs a warning.
    pub fn load(&self, side_files: &SideFiles, name: &str, warnings: &Warnings) -> Option<Arc<Image>> {
        let load = || -> Result<_, Fault> {
            let found = side_files.find(name)?;
            let image =
                found.read().and_then(|bytes| self.decode(name, &bytes)).at(|| format!("{name} can't be read"))?;
            Ok(Arc::new(Image { outside: found.outside.then_some(found.path), ..image }))
        };
        load().map_err(|fault| warnings.add(format!("texture {}", fault.message))).ok()
    }
}

/// A decoder that panics on bad data costs that data, not the program.
pub(super) fn contain_panic<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Fault::new("the data is damaged")))
}

/// The media type and the extension.
pub(super) fn kind_of(bytes: &[u8]) -> (&'static str, &'static str) {
    match image::guess_format(bytes) {
        Ok(format) => (format.to_mime_type(), format.extensions_str().first().copied().unwrap_or("bin")),
        Err(_) if bytes.starts_with(KTX2_MAGIC) => ("image/ktx2", "ktx2"),
        Err(_) => ("application/octet-stream", "bin"),
    }
}

pub(crate) fn encode_png(pixels: &RgbaImage) -> Result<Vec<u8>, image::ImageError> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// The image as a PNG or JPEG file, and which of them.
pub(super) fn portable(image: &Image) -> Result<(Bytes, &'static str), Fault> {
    image.encoded.clone().map_or_else(|| Ok((encode_png(&image.pixels).map_err(Fault::new)?.into(), "png")), Ok)
}
