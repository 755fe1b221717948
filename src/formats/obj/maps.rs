//! MTL's texture statements, and glTF's kinds of texture made out of them.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use image::{Rgba, RgbaImage};

use crate::formats::text::{self, Words};
use crate::scene::{AlphaMode, Image, TextureMap, Wrap};

/// What follows a keyword such as `map_Kd`.
pub(super) struct MapStatement {
    pub name: String,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

impl MapStatement {
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = Words(line.as_bytes());
        let (mut scale, mut offset, mut clamp) = (Vec2::ONE, Vec2::ZERO, false);
        loop {
            let name = words.clone();
            match words.next()? {
                b"-s" => scale = option_values(&mut words, 3, 1.0),
                b"-o" => offset = option_values(&mut words, 3, 0.0),
                b"-t" => _ = option_values(&mut words, 3, 0.0),
                b"-mm" => _ = option_values(&mut words, 2, 0.0),
                b"-bm" | b"-boost" | b"-texres" => _ = option_values(&mut words, 1, 0.0),
                b"-clamp" => clamp = words.next() == Some(b"on"),
                b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = words.next(),
                _ => return Some(Self { name: name.rest(), scale, offset, clamp }),
            }
        }
    }

    pub fn with_image(&self, image: Arc<Image>) -> TextureMap {
        let (mut map, scale, offset) = (TextureMap::of(image), self.scale, self.offset);
        // The options count v from the bottom; meshes hold it from the top.
        map.transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        map.sampler.wrap = [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        map
    }
}

/// Takes up to `most` numbers, and returns the first two.
fn option_values(words: &mut Words, most: usize, default: f32) -> Vec2 {
    let values: Vec<_> = words.clone().map_while(text::number).take(most).map(|value| value as f32).collect();
    words.take(values.len()).for_each(drop);
    Vec2::from_array([0, 1].map(|i| values.get(i).copied().filter(|value| value.is_finite()).unwrap_or(default)))
}

/// The colour texture with `map_d` as its alpha, and how that alpha is meant.
pub(super) fn with_opacity(color: Option<TextureMap>, opacity: TextureMap) -> (Option<TextureMap>, AlphaMode) {
    let has_alpha = opacity.image.pixels.pixels().any(|texel| texel[3] < 255);
    // Blender names the colour texture again to say that its alpha counts, also where it has none.
    let map = match color.as_ref().is_some_and(|color| color.image == opacity.image) {
        true => color,
        false => combine(&color, &Some(opacity), |color, mask| {
            Rgba([color[0], color[1], color[2], mask[if has_alpha { 3 } else { 0 }]])
        }),
    };
    let alphas = || map.iter().flat_map(|map| map.image.pixels.pixels()).map(|texel| texel[3]);
    let count = |range: std::ops::Range<u16>| alphas().filter(|&alpha| range.contains(&alpha.into())).count();
    // A cut-out has holes, and is faint only along their edges.
    let mode = match (count(0..16), count(16..240), count(240..256)) {
        (0, 0, _) => AlphaMode::Opaque,
        (clear, faint, solid) if faint < clear && faint < solid => AlphaMode::Mask(0.5),
        _ => AlphaMode::Blend,
    };
    (map, mode)
}

/// Exporters put both height maps and normal maps under "bump". Only the latter are blue.
pub(super) fn is_normal_map(pixels: &RgbaImage) -> bool {
    let bluish = |texel: &&Rgba<u8>| u16::from(texel[2]) > u16::from(texel[0].min(texel[1])) + 40;
    pixels.pixels().step_by(97).filter(bluish).count() * 2 > pixels.pixels().step_by(97).count()
}

/// One texture out of two, at the size of the larger. One that is missing counts as white.
pub(super) fn combine(
    first: &Option<TextureMap>,
    second: &Option<TextureMap>,
    mix: impl Fn(Rgba<u8>, Rgba<u8>) -> Rgba<u8>,
) -> Option<TextureMap> {
    let larger = first.iter().chain(second).max_by_key(|map| map.image.pixels.len())?;
    let (width, height) = larger.image.pixels.dimensions();
    let sample = |map: &Option<TextureMap>, x: u32, y: u32| {
        let pixels = map.as_ref().map(|map| &map.image.pixels);
        pixels.map_or(Rgba([255; 4]), |pixels| {
            *pixels.get_pixel(x * pixels.width() / width, y * pixels.height() / height)
        })
    };
    let pixels = RgbaImage::from_fn(width, height, |x, y| mix(sample(first, x, y), sample(second, x, y)));
    let outside = first.iter().chain(second).find_map(|map| map.image.outside.clone());
    Some(TextureMap {
        image: Arc::new(Image { name: larger.image.name.clone(), pixels, encoded: None, outside }),
        ..larger.clone()
    })
}
