//! A texture's picture. It stays encoded until something needs its pixels.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use bytes::Bytes;
use image::{Rgba, RgbaImage};

use super::exr;
use super::image_decoding::{decode, size_of_image};
use crate::scene::{SideFile, memory};

pub(crate) struct Image {
    pub name: String,
    pub content: ImageContent,
    decoded: RwLock<Option<Decoded>>,
    /// It is an EXR that a material takes colours from. Those are decoded to sRGB, and other values as they are.
    is_linear_color: AtomicBool,
}

pub(crate) enum ImageContent {
    Embedded(Bytes),
    File(Arc<SideFile>),
    /// Two images in one, at the size of the larger. One that is missing counts as white.
    Mixed(Mix, [Option<Arc<Image>>; 2]),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mix {
    /// The first's colour. The alpha is the second's, or its red if it has none.
    Opacity,
    /// Their reds, where glTF keeps roughness and metalness.
    RoughnessAndMetal,
}

#[derive(Clone)]
struct Decoded {
    version: u64,
    pixels: Arc<RgbaImage>,
    failure: Option<String>,
}

impl Image {
    pub fn new(name: &str, content: ImageContent) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            content,
            decoded: RwLock::new(None),
            is_linear_color: AtomicBool::new(false),
        })
    }

    pub(crate) fn note_use(&self, is_color: bool) {
        match &self.content {
            _ if !is_color => {}
            ImageContent::Mixed(Mix::Opacity, [Some(color), _]) => color.note_use(true),
            _ if self.encoded().is_some_and(|bytes| bytes.starts_with(exr::MAGIC)) => {
                self.is_linear_color.store(true, Ordering::Relaxed)
            }
            _ => {}
        }
    }

    /// Its name without any folders.
    pub fn base_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// The side files that it is made of.
    pub fn files(&self) -> Vec<&Arc<SideFile>> {
        match &self.content {
            ImageContent::Embedded(_) => Vec::new(),
            ImageContent::File(file) => vec![file],
            ImageContent::Mixed(_, parts) => parts.iter().flatten().flat_map(|part| part.files()).collect(),
        }
    }

    /// Grows whenever one of its files is repainted, or is to be decoded otherwise.
    pub fn version(&self) -> u64 {
        let own = u64::from(self.is_linear_color.load(Ordering::Relaxed));
        match &self.content {
            ImageContent::Embedded(_) => own,
            ImageContent::File(file) => own + file.version(),
            ImageContent::Mixed(_, parts) => parts.iter().flatten().map(|part| part.version()).sum(),
        }
    }

    /// The image file, unless it is mixed of others.
    pub fn encoded(&self) -> Option<Bytes> {
        match &self.content {
            ImageContent::Embedded(bytes) => Some(bytes.clone()),
            ImageContent::File(file) => file.state().bytes,
            ImageContent::Mixed(..) => None,
        }
    }

    /// Width and height, going by headers alone. Zero if those are damaged.
    pub fn size(&self) -> [u32; 2] {
        if let ImageContent::Mixed(_, parts) = &self.content {
            return parts.iter().flatten().max_by_key(|part| part.area()).map_or([0; 2], |larger| larger.size());
        }
        size_of_image(&self.name, &self.encoded().unwrap_or_default()).unwrap_or_default().into()
    }

    pub fn area(&self) -> u64 {
        self.size().map(u64::from).iter().product()
    }

    /// Of its file, or of those that it is mixed of.
    pub fn byte_count(&self) -> usize {
        match &self.content {
            ImageContent::Mixed(_, parts) => parts.iter().flatten().map(|part| part.byte_count()).sum(),
            _ => self.encoded().map_or(0, |bytes| bytes.len()),
        }
    }

    /// Decoded on first use, and kept. Never empty: an image that turns out to be damaged is one white pixel.
    pub fn pixels(&self) -> Arc<RgbaImage> {
        if let Some(decoded) = self.kept() {
            return decoded.pixels;
        }
        let (mut slot, version) = (self.decoded.write().unwrap_or_else(PoisonError::into_inner), self.version());
        let decoded = slot.take().filter(|decoded| decoded.version == version).unwrap_or_else(|| match self.decode() {
            Ok(pixels) => Decoded { version, pixels: Arc::new(pixels), failure: None },
            Err(cause) => {
                Decoded { version, pixels: Arc::new(RgbaImage::from_pixel(1, 1, Rgba([255; 4]))), failure: Some(cause) }
            }
        });
        slot.insert(decoded).pixels.clone()
    }

    /// As [`Self::pixels`], without keeping those of an image that nothing else has needed.
    pub fn peek(&self) -> Result<Arc<RgbaImage>, String> {
        self.kept()
            .filter(|kept| kept.failure.is_none())
            .map_or_else(|| self.decode().map(Arc::new), |kept| Ok(kept.pixels))
    }

    /// Frees the pixels. They are decoded again if they are needed.
    pub fn forget_pixels(&self) {
        *self.decoded.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn kept(&self) -> Option<Decoded> {
        let kept = self.decoded.read().unwrap_or_else(PoisonError::into_inner).clone();
        kept.filter(|decoded| decoded.version == self.version())
    }

    #[cfg(test)]
    pub fn of_pixels(pixels: &RgbaImage) -> Arc<Self> {
        let mut png = std::io::Cursor::new(Vec::new());
        pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
        Self::new("", ImageContent::Embedded(png.into_inner().into()))
    }

    #[cfg(test)]
    pub fn is_decoded(&self) -> bool {
        self.kept().is_some()
    }

    /// Why [`Self::pixels`] had to give white, if it did.
    pub fn failure(&self) -> Option<String> {
        Some(format!("the image {} can't be decoded, and counts as white: {}", self.name, self.kept()?.failure?))
    }

    /// Decodes it without keeping the pixels.
    pub fn decode(&self) -> Result<RgbaImage, String> {
        let ImageContent::Mixed(mix, parts) = &self.content else {
            let is_linear_color = self.is_linear_color.load(Ordering::Relaxed);
            return decode(&self.name, &self.encoded().unwrap_or_default(), is_linear_color);
        };
        let white = || Ok(RgbaImage::from_pixel(1, 1, Rgba([255; 4])));
        let [first, second] = parts.each_ref().map(|part| part.as_ref().map_or_else(white, |part| part.decode()));
        mixed(*mix, &first?, &second?)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

fn mixed(mix: Mix, first: &RgbaImage, second: &RgbaImage) -> Result<RgbaImage, String> {
    let larger = if first.len() > second.len() { first } else { second };
    memory::ensure(larger.len()).map_err(|error| error.to_string())?;
    let (width, height) = larger.dimensions();
    let opacity = if second.pixels().any(|texel| texel[3] < 255) { 3 } else { 0 };
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let [a, b] = [first, second].map(|part| part.get_pixel(x * part.width() / width, y * part.height() / height));
        match mix {
            Mix::Opacity => Rgba([a[0], a[1], a[2], b[opacity]]),
            Mix::RoughnessAndMetal => Rgba([255, a[0], b[0], 255]),
        }
    }))
}
