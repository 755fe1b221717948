//! Scaling pixels down, and encoding them as glTF's kinds of image.

use fast_image_resize::images::{Image as Canvas, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::codecs::png::{self, PngEncoder};
use image::{DynamicImage, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::scene::kind_of_image;

/// What images are encoded as, to make them smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ImageEncoding {
    /// Every viewer reads it, but it has no alpha.
    Jpeg,
    /// Smaller, and it has alpha, but viewers need `EXT_texture_webp`.
    Webp,
}

impl ImageEncoding {
    pub(crate) const ALL: [Self; 2] = [Self::Jpeg, Self::Webp];
    pub(crate) const USUAL_QUALITY: u8 = 80;

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Jpeg => "JPEG",
            Self::Webp => "WebP",
        }
    }
}

/// What an image's channels hold. The later ones allow an encoder less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Content {
    /// A colour that never shows where it is clear.
    Cutout,
    Color,
    /// Numbers of their own, such as a normal's.
    Data,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Codec {
    Png,
    LosslessWebp,
    /// With a quality from 1 to 100.
    Lossy(ImageEncoding, u8),
}

impl Codec {
    /// The one that keeps this file's format, or PNG for those that glTF lacks. Nothing here encodes KTX2.
    pub fn like(file: &[u8]) -> Option<Self> {
        let lossy = |encoding| Some(Self::Lossy(encoding, ImageEncoding::USUAL_QUALITY));
        match kind_of_image(file).1 {
            "ktx2" => None,
            "jpg" => lossy(ImageEncoding::Jpeg),
            "webp" => match webp::BitstreamFeatures::new(file).and_then(|features| features.format()) {
                Some(webp::BitstreamFormat::Lossless) => Some(Self::LosslessWebp),
                _ => lossy(ImageEncoding::Webp),
            },
            _ => Some(Self::Png),
        }
    }

    pub fn encode(self, pixels: RgbaImage, content: Content) -> Result<Vec<u8>, String> {
        let (width, height) = pixels.dimensions();
        match self {
            Self::Png => {
                let image = fewest_channels(pixels);
                let with = |filter| {
                    let mut file = Vec::new();
                    let encoder = PngEncoder::new_with_quality(&mut file, png::CompressionType::Best, filter);
                    image.write_with_encoder(encoder).map(|()| file).map_err(|error| error.to_string())
                };
                // Filters help photographs, and harm flat colours.
                let (plain, filtered) =
                    rayon::join(|| with(png::FilterType::NoFilter), || with(png::FilterType::Adaptive));
                Ok(std::cmp::min_by_key(plain?, filtered?, Vec::len))
            }
            Self::Lossy(ImageEncoding::Jpeg, quality) => {
                use mozjpeg_rs::{Encoder, Preset, Subsampling};
                let chroma = if content == Content::Data { Subsampling::S444 } else { Subsampling::S420 };
                let encoder = Encoder::new(Preset::ProgressiveBalanced).quality(quality).subsampling(chroma);
                encoder.encode_rgba(&pixels, width, height).map_err(|error| error.to_string())
            }
            Self::Lossy(ImageEncoding::Webp, _) | Self::LosslessWebp => {
                let mut config = webp::WebPConfig::new().map_err(|()| "the WebP encoder doesn't start")?;
                match self {
                    Self::Lossy(_, quality) => config.quality = quality.into(),
                    _ => config.lossless = 1,
                }
                config.exact = (content != Content::Cutout || self == Self::LosslessWebp).into();
                let file = webp::Encoder::from_rgba(&pixels, width, height).encode_advanced(&config);
                file.map(|file| file.to_vec()).map_err(|error| match error {
                    webp::WebPEncodingError::VP8_ENC_ERROR_BAD_DIMENSION => "it is too large for WebP".to_owned(),
                    other => format!("WebP: {other:?}"),
                })
            }
        }
    }
}

pub(crate) fn has_alpha(pixels: &RgbaImage) -> bool {
    pixels.pixels().any(|texel| texel[3] < 255)
}

fn fewest_channels(pixels: RgbaImage) -> DynamicImage {
    let is_grey = pixels.pixels().all(|texel| texel[0] == texel[1] && texel[1] == texel[2]);
    let (has_alpha, image) = (has_alpha(&pixels), DynamicImage::from(pixels));
    match (is_grey, has_alpha) {
        (true, true) => image.into_luma_alpha8().into(),
        (true, false) => image.into_luma8().into(),
        (false, true) => image,
        (false, false) => image.into_rgb8().into(),
    }
}

/// With its proportions kept, and `longest` pixels on its longer side. Without `blends`, as for a palette, each new
/// pixel is an old one.
pub(crate) fn scaled(pixels: &RgbaImage, longest: u32, blends: bool, content: Content) -> Result<RgbaImage, String> {
    let factor = f64::from(longest) / f64::from(pixels.width().max(pixels.height()));
    let [width, height] =
        [pixels.width(), pixels.height()].map(|side| ((f64::from(side) * factor).round() as u32).max(1));
    let from =
        ImageRef::new(pixels.width(), pixels.height(), pixels, PixelType::U8x4).map_err(|error| error.to_string())?;
    let resized = |method: ResizeAlg, weighs_by_alpha: bool| {
        let mut to = Canvas::new(width, height, PixelType::U8x4);
        let options = ResizeOptions::new().resize_alg(method).use_alpha(weighs_by_alpha);
        Resizer::new().resize(&from, &mut to, &options).map_err(|error| error.to_string())?;
        RgbaImage::from_raw(width, height, to.into_vec()).ok_or_else(|| "too few pixels".to_owned())
    };
    let (nearest, is_cutout) = (|| resized(ResizeAlg::Nearest, false), content == Content::Cutout);
    if !blends {
        return nearest();
    }
    // A cutout's hidden colours must not tint what shows. Elsewhere, alpha may be a number of its own.
    let mut scaled = resized(ResizeAlg::Convolution(FilterType::Lanczos3), is_cutout)?;
    if is_cutout {
        // They stay where all is clear, since a viewer's mipmaps take them in.
        for (texel, hidden) in scaled.pixels_mut().zip(nearest()?.pixels()).filter(|(texel, _)| texel[3] == 0) {
            texel.0[..3].copy_from_slice(&hidden.0[..3]);
        }
    }
    Ok(scaled)
}
