//! MTL's texture statements, and glTF's kinds of texture made out of them.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use image::{Rgba, RgbaImage};

use crate::formats::text::{self, Words};
use crate::scene::{AlphaMode, Image, ImageContent, Mix, TextureMap, Wrap};

/// Whether a keyword, in lower case, names a picture.
pub(super) fn is_map(keyword: &str) -> bool {
    keyword.starts_with("map_") || ["bump", "norm", "disp", "decal", "refl"].contains(&keyword)
}

/// What follows a keyword such as `map_Kd`.
pub(super) struct MapStatement {
    pub name: String,
    /// That of a bump map.
    pub strength: f32,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

impl MapStatement {
    const PLAIN: Self = Self { name: String::new(), strength: 1.0, scale: Vec2::ONE, offset: Vec2::ZERO, clamp: false };

    pub fn parse(line: &str) -> Option<Self> {
        let mut statement = Self::PLAIN;
        let mut words = Words(line.as_bytes());
        while statement.take_option(&mut words) {}
        // Some exporters put options after the name. It ends where nothing but options is left.
        let from_name = words.0;
        words.next()?;
        while !Self::only_options(words.clone()) {
            words.next();
        }
        statement.name = Words(&from_name[..from_name.len() - words.0.len()]).rest();
        while statement.take_option(&mut words) {}
        Some(statement)
    }

    fn only_options(mut words: Words) -> bool {
        let mut trial = Self::PLAIN;
        let mut has_option = false;
        while trial.take_option(&mut words) {
            has_option = true;
        }
        words.next().is_none_or(|word| has_option && word.starts_with(b"#"))
    }

    /// Returns false, having taken nothing, if the next word is no option.
    fn take_option(&mut self, words: &mut Words) -> bool {
        let mut rest = words.clone();
        match rest.next().unwrap_or_default() {
            b"-s" => self.scale = option_values(&mut rest, 3, 1.0),
            b"-o" => self.offset = option_values(&mut rest, 3, 0.0),
            b"-bm" => self.strength = option_values(&mut rest, 1, 1.0).x,
            b"-t" => _ = option_values(&mut rest, 3, 0.0),
            b"-mm" => _ = option_values(&mut rest, 2, 0.0),
            b"-boost" | b"-texres" => _ = option_values(&mut rest, 1, 0.0),
            b"-clamp" => self.clamp = rest.next() == Some(b"on"),
            b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = rest.next(),
            _ => return false,
        }
        *words = rest;
        true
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
    // Blender names the colour texture again to say that its alpha counts, also where it has none.
    let map = if color.as_ref().is_some_and(|color| color.image == opacity.image) {
        color
    } else {
        combine(Mix::Opacity, [color, Some(opacity)])
    };
    let pixels = map.as_ref().and_then(|map| map.image.decode().ok()).unwrap_or_default();
    let alphas = || pixels.pixels().map(|texel| texel[3]);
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

/// One texture out of two, placed as the larger is.
pub(super) fn combine(mix: Mix, maps: [Option<TextureMap>; 2]) -> Option<TextureMap> {
    let larger = maps.iter().flatten().max_by_key(|map| map.image.area())?.clone();
    let parts = maps.map(|map| Some(map?.image));
    Some(TextureMap { image: Image::new(&larger.image.name, ImageContent::Mixed(mix, parts)), ..larger })
}
