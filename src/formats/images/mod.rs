//! Lets in the images that are within the limits, going by their headers, and encodes them for saves.

pub(super) mod image_file;
pub(super) mod maps;
#[cfg(feature = "app")]
pub(crate) mod panorama;

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use image::{ImageFormat, RgbaImage};

use super::{Error, Located, SideFiles, Warnings, limits};
use crate::scene::{Image, ImageContent, Role, SideFile, kind_of_image, size_of_image};

/// Keeps count of what one file's images would take once decoded.
#[derive(Default)]
pub(super) struct ImageBudget {
    spent: AtomicUsize,
}

impl ImageBudget {
    pub fn admit(&self, name: &str, content: ImageContent) -> Result<Arc<Image>, Error> {
        let image = Image::new(name, content);
        let bytes = check_size(name, &image.encoded().unwrap_or_default())?;
        limits::IMAGE_BYTES.spend(&self.spent, bytes)?;
        // A save would copy it, so from outside the model's folder it must be a picture through and through.
        if image.files().iter().any(|file| file.is_outside) {
            image.decode()?;
        }
        Ok(image)
    }

    /// A texture that can't be read costs a warning.
    pub fn load(&self, side_files: &SideFiles, name: &str, warnings: &Warnings) -> Option<Arc<Image>> {
        let load = || {
            let file = side_files.find_or_miss(name, Role::Picture, None)?;
            file.read().and_then(|_| self.admit(name, ImageContent::File(file))).at(|| format!("{name} can't be read"))
        };
        load().map_err(|error| warnings.add(format!("texture {}", error.message))).ok()
    }
}

/// Returns how many bytes its pixels take.
pub(super) fn check_size(name: &str, bytes: &[u8]) -> Result<usize, Error> {
    let (width, height) = size_of_image(name, bytes)?;
    limits::IMAGE_SIDE.check(width.max(height) as usize)?;
    Some(width as usize * height as usize * 4).filter(|&size| size > 0).ok_or_else(|| Error::new("it has no pixels"))
}

/// Whether a save may copy a file that a model names as a picture. It must be one, also in a format that raypick
/// can't decode; from outside the model's folder, one that it can.
pub(super) fn may_copy(name: &str, file: &Arc<SideFile>) -> bool {
    let Ok(bytes) = file.read() else { return false };
    (!file.is_outside && kind_of_image(&bytes).1 != "bin")
        || ImageBudget::default().admit(name, ImageContent::File(file.clone())).is_ok()
}

pub(crate) fn encode_png(pixels: &RgbaImage) -> Result<Vec<u8>, image::ImageError> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// Its extension, if it is a PNG or JPEG file, which every program reads.
pub(super) fn portable_kind(image: &Image) -> Option<&'static str> {
    Some(kind_of_image(&image.encoded()?).1).filter(|extension| ["png", "jpg"].contains(extension))
}

/// The image as a PNG or JPEG file, and which of them.
pub(super) fn portable(image: &Image) -> Result<(Bytes, &'static str), Error> {
    match image.encoded().zip(portable_kind(image)) {
        Some(file) => Ok(file),
        None => Ok((
            encode_png(&image.decode().map_err(Error::new).at(|| image.name.clone())?).map_err(Error::new)?.into(),
            "png",
        )),
    }
}
