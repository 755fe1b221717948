//! Textures, and how a material's slot lays one on a surface.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use serde_json::{Value, json};

use crate::scene::property::{as_typed, put};
use crate::scene::{Image, ImageId, Item, Properties, Property, SamplerId, SceneData};

#[derive(Clone, PartialEq)]
pub(crate) struct Texture {
    /// The first that can be read is used.
    pub images: Vec<ImageId>,
    pub sampler: Option<SamplerId>,
}

impl SceneData {
    /// What a material's texture slot shows, if it names a texture that can be read.
    pub(crate) fn texture_map(&self, slot: &Value) -> Option<TextureMap> {
        let texture = self.textures.get(slot["index"].as_f64().filter(|&index| index >= 0.0)? as usize)?;
        let image = texture.images.iter().find_map(|image| self.images[image.index()].content.clone())?;
        let sampler = texture.sampler.map(|sampler| Sampler::of(&self.samplers[sampler.index()].properties));
        let (scale, offset) = (Property::TextureScale.numbers_in(slot), Property::TextureOffset.numbers_in(slot));
        let angle = -Property::TextureRotation.number_in(slot);
        Some(TextureMap {
            image,
            sampler: sampler.unwrap_or_default(),
            uv_set: TextureMap::stated_uv_set(slot).min(1),
            transform: Affine2::from_scale_angle_translation(scale.into(), angle, offset.into()),
        })
    }

    /// Adds what a map needs to the tables, and returns a slot that shows it. A shear is left out.
    pub(crate) fn add_texture(&mut self, map: &TextureMap) -> Value {
        let known = self.images.iter().rposition(|image| image.content.as_ref() == Some(&map.image));
        let named = || json!({"name": map.image.base_name()}).into();
        let image = known.unwrap_or_else(|| self.images.push(Item::new(named(), Some(map.image.clone()))));
        let [across, down] = map.sampler.wrap.map(|wrap| wrap as u32);
        let wraps = json!({"wrapS": across, "wrapT": down});
        let sampler = (map.sampler != Sampler::default()).then(|| self.samplers.push(Item::new(wraps.into(), ())));
        let texture = Texture { images: vec![ImageId::at(image)], sampler: sampler.map(SamplerId::at) };
        let mut slot = json!({"index": self.textures.push(Item::new(Properties::NONE, texture))});
        if map.uv_set > 0 {
            slot["texCoord"] = map.uv_set.into();
        }
        if map.transform != Affine2::IDENTITY {
            let (linear, offset) = (map.transform.matrix2, map.transform.translation);
            let mut scale = [linear.x_axis.x, linear.y_axis.y];
            if [linear.x_axis.y, linear.y_axis.x] != [0.0; 2] {
                let (sizes, angle, _) = map.transform.to_scale_angle_translation();
                scale = sizes.into();
                _ = put(&mut slot, &Property::TextureRotation.keys(), json!(as_typed(-angle)));
            }
            for (property, pair) in [(Property::TextureOffset, offset.to_array()), (Property::TextureScale, scale)] {
                _ = put(&mut slot, &property.keys(), json!(pair.map(as_typed)));
            }
        }
        slot
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct TextureMap {
    pub image: Arc<Image>,
    pub sampler: Sampler,
    /// Which of the mesh's two sets of coordinates it uses.
    pub uv_set: usize,
    pub transform: Affine2,
}

impl TextureMap {
    pub fn of(image: Arc<Image>) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }

    pub fn stated_uv_set(slot: &Value) -> usize {
        let stated = Property::TransformedTexCoord.stated_in(slot).or(Property::TexCoord.stated_in(slot));
        stated.and_then(Value::as_f64).unwrap_or_default() as usize
    }

    /// The nearest texel of the full-size image.
    pub fn texel(&self, uv: Vec2) -> [u8; 4] {
        self.texel_at(self.transform.transform_point2(uv)).1
    }

    /// As [`Self::texel`] with its column and row, for coordinates that have been through the transform.
    pub fn texel_at(&self, uv: Vec2) -> ([u32; 2], [u8; 4]) {
        let (pixels, [across, down]) = (self.image.pixels(), self.sampler.wrap);
        let at = uv.as_dvec2() * glam::DVec2::new(pixels.width().into(), pixels.height().into());
        let [x, y] = [across.texel(at.x.floor(), pixels.width()), down.texel(at.y.floor(), pixels.height())];
        ([x, y], pixels.get_pixel(x, y).0)
    }

    /// The full-size image's alpha under the magnification filter, as OpenGL samples it.
    pub fn alpha(&self, uv: Vec2) -> f32 {
        let pixels = self.image.pixels();
        let at = self.transform.transform_point2(uv).as_dvec2()
            * glam::DVec2::new(pixels.width().into(), pixels.height().into());
        let texel = |x: f64, y: f64| {
            let [across, down] = self.sampler.wrap;
            f64::from(pixels.get_pixel(across.texel(x, pixels.width()), down.texel(y, pixels.height()))[3]) / 255.0
        };
        if !self.sampler.smooth_magnified {
            return texel(at.x.floor(), at.y.floor()) as f32;
        }
        let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
        let row = |y: f64| texel(corner.x, y) + (texel(corner.x + 1.0, y) - texel(corner.x, y)) * share.x;
        (row(corner.y) + (row(corner.y + 1.0) - row(corner.y)) * share.y) as f32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub smooth_magnified: bool,
    pub smooth_minified: bool,
    pub mipmaps: bool,
}

impl Sampler {
    pub fn of(sampler: &Properties) -> Self {
        let code = |property| sampler.number(property) as u32;
        let wrap = |property| [Wrap::Clamp, Wrap::Mirror].into_iter().find(|&wrap| wrap as u32 == code(property));
        Self {
            wrap: [Property::WrapS, Property::WrapT].map(|property| wrap(property).unwrap_or(Wrap::Repeat)),
            smooth_magnified: code(Property::MagFilter) != 9728,
            smooth_minified: !matches!(code(Property::MinFilter), 9728 | 9984 | 9986),
            mipmaps: !matches!(code(Property::MinFilter), 9728 | 9729),
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self { wrap: [Wrap::Repeat; 2], smooth_magnified: true, smooth_minified: true, mipmaps: true }
    }
}

/// The values are those of OpenGL and glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Repeat = 10497,
    Clamp = 33071,
    Mirror = 33648,
}

impl Wrap {
    fn texel(self, index: f64, size: u32) -> u32 {
        let (index, size) = (index as i64, i64::from(size));
        let folded = index.rem_euclid(2 * size);
        (match self {
            Self::Repeat => index.rem_euclid(size),
            Self::Clamp => index.clamp(0, size - 1),
            Self::Mirror => folded.min(2 * size - 1 - folded),
        }) as u32
    }
}
