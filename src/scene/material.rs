use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{Image, Origin};

/// glTF's metallic-roughness material. Colours are linear.
#[derive(Clone, PartialEq)]
pub(crate) struct Material {
    pub name: String,
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub transmission: f32,
    pub alpha_mode: AlphaMode,
    pub two_sided: bool,
    pub unlit: bool,
    /// Indexed by [`MapKind`].
    pub maps: [Option<TextureMap>; 5],
    pub origin: Option<Origin>,
    /// It only started from its origin, whose place in the file is not its own.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AlphaMode {
    Opaque,
    /// Cuts out what has less alpha than this.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapKind {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl MapKind {
    pub const ALL: [Self; 5] =
        [Self::BaseColor, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive)
    }
}

impl Material {
    /// What glTF assumes for anything that a material leaves out.
    pub const GLTF_DEFAULT: Self = Self {
        name: String::new(),
        base_color: Vec4::ONE,
        metallic: 1.0,
        roughness: 1.0,
        emissive: Vec3::ZERO,
        emissive_strength: 1.0,
        normal_scale: 1.0,
        occlusion_strength: 1.0,
        transmission: 0.0,
        alpha_mode: AlphaMode::Opaque,
        two_sided: false,
        unlit: false,
        maps: [const { None }; 5],
        origin: None,
        is_copy: false,
    };

    /// A matt, two-sided surface: what OBJ, STL and PLY start from.
    pub fn plain(name: impl Into<String>, color: Vec3) -> Self {
        Self {
            name: name.into(),
            base_color: color.extend(1.0),
            metallic: 0.0,
            roughness: 0.6,
            two_sided: true,
            ..Self::GLTF_DEFAULT
        }
    }

    /// The material of a slot that has none.
    pub fn fallback(is_gltf: bool, has_colors: bool) -> &'static Self {
        const fn matt(shade: f32) -> Material {
            let mut material = Material::GLTF_DEFAULT;
            material.base_color = Vec4::new(shade, shade, shade, 1.0);
            material.metallic = 0.0;
            material.roughness = 0.6;
            material.two_sided = true;
            material
        }
        static CHOICES: [Material; 3] = [Material::GLTF_DEFAULT, matt(1.0), matt(0.6)];
        &CHOICES[if is_gltf { 0 } else { 2 - usize::from(has_colors) }]
    }

    pub fn map(&self, kind: MapKind) -> Option<&TextureMap> {
        self.maps[kind as usize].as_ref()
    }

    pub fn is_see_through(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend || self.transmission > 0.0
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

pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
