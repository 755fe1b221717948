//! MTL's texture statements.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use crate::formats::text::{self, Words};
use crate::scene::{Image, TextureMap, Wrap};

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
