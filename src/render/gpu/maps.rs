//! The materials' images and samplers on the GPU.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Vec2, Vec4};
use glow::HasContext;
use image::imageops::{FilterType, resize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::Allowance;
use super::programs::{Program, Uniform};
use super::texture::Texture;
use super::{Gpu, Owned, TEXTURE_UNITS};
use crate::render::RenderError;
use crate::scene::{AnyTable, Image, MapKind, Material, Sampler, Table, TextureMap, Wrap};
use crate::world::Stage;

/// The texture units that are left for a material's maps beside the environment, the albedos, two for the backdrop,
/// the lights, the shadows, and the stack that holds any further maps.
pub(crate) const OWN_UNITS: usize = TEXTURE_UNITS as usize - 7;
const SAMPLERS: [&str; OWN_UNITS] =
    ["maps[0]", "maps[1]", "maps[2]", "maps[3]", "maps[4]", "maps[5]", "maps[6]", "maps[7]", "maps[8]"];

/// A level's texels are averages over a pixel's width, and blending them spreads each over twice as much again.
/// So a sharper level comes nearer to what the pixel covers.
const LOD_BIAS: f32 = -0.75;

/// An image's address, which can't be used again while the entry holds the image, and whether it is sRGB.
type Key = (usize, bool);

fn key(kind: MapKind, map: &TextureMap) -> Key {
    (Arc::as_ptr(&map.image).addr(), kind.is_srgb())
}

struct Uploaded {
    image: Arc<Image>,
    version: u64,
    texture: Texture,
}

/// Maps as the layers of one texture. Those of colours come first in a material, so none of these is sRGB.
struct Stack {
    texture: Texture,
    /// They keep their addresses from being used again.
    _images: Vec<Arc<Image>>,
}

#[derive(Default)]
pub(crate) struct Maps {
    images: FxHashMap<Key, Uploaded>,
    /// By the address and the version of each layer's image.
    stacks: FxHashMap<Vec<(usize, u64)>, Stack>,
    samplers: FxHashMap<Sampler, Owned<glow::Sampler>>,
    /// A stage's layout and its materials.
    complete_for: Option<(u64, Table<Material>)>,
}

fn stack_key<'a>(maps: impl Iterator<Item = &'a TextureMap>) -> Vec<(usize, u64)> {
    maps.map(|map| (Arc::as_ptr(&map.image).addr(), map.image.version())).collect()
}

/// Those for which a lit draw has no texture unit left.
fn stacked(material: &Material) -> impl Iterator<Item = &TextureMap> {
    material.each_map().skip(OWN_UNITS).map(|(_, map)| map)
}

impl Maps {
    /// As [`super::meshes::Meshes::provide`].
    pub fn provide(&mut self, gpu: &Gpu, stage: &Stage, allowance: &mut Allowance) -> Result<bool, RenderError> {
        self.complete_for
            .take_if(|(layout, known)| *layout != stage.layout || known.identity() != stage.scene.materials.identity());
        if self.complete_for.is_some() {
            return Ok(true);
        }
        let materials = stage.placed_materials();
        let maps = || materials.iter().flat_map(|material| material.each_map());
        let wanted: FxHashSet<_> = maps().map(|(kind, map)| key(kind, map)).collect();
        self.images.retain(|key, uploaded| wanted.contains(key) && uploaded.version == uploaded.image.version());
        for (kind, map) in maps() {
            if let Entry::Vacant(new) = self.samplers.entry(map.sampler) {
                new.insert(make_sampler(gpu, map.sampler)?);
            }
            if let Entry::Vacant(new) = self.images.entry(key(kind, map)) {
                let (version, pixels) = (map.image.version(), map.image.pixels());
                if !allowance.take(pixels.len()) {
                    return Ok(false);
                }
                new.insert(Uploaded {
                    image: map.image.clone(),
                    version,
                    texture: upload(gpu, &pixels, kind.is_srgb())?,
                });
            }
        }
        let mut old_stacks = std::mem::take(&mut self.stacks);
        for material in materials.iter().filter(|material| stacked(material).next().is_some()) {
            if let Entry::Vacant(new) = self.stacks.entry(stack_key(stacked(material))) {
                let images = stacked(material).map(|map| map.image.clone()).collect();
                let kept = old_stacks.remove(new.key());
                new.insert(kept.map_or_else(|| upload_stack(gpu, images), Ok)?);
            }
        }
        self.complete_for = Some((stage.layout, stage.scene.materials.clone()));
        Ok(true)
    }

    /// In the order in which the shader numbers them.
    pub fn bind(&self, program: &Program, maps: &[(MapKind, &TextureMap)]) {
        for (name, &(kind, map)) in SAMPLERS.into_iter().zip(maps) {
            if let Some(Uploaded { texture, .. }) = self.images.get(&key(kind, map)) {
                program.bind(name, texture, self.samplers.get(&map.sampler).map(|sampler| sampler.name));
            }
        }
        let further = || maps.iter().skip(OWN_UNITS).map(|&(_, map)| map);
        if let Some(Stack { texture: stack, .. }) = self.stacks.get(&stack_key(further())) {
            let reading = |map: &TextureMap| {
                let code = |wrap| [Wrap::Repeat, Wrap::Clamp].iter().position(|&own| own == wrap).unwrap_or(2) as f32;
                let blocks = if map.sampler.smooth_magnified { (0, 0) } else { map.image.pixels().dimensions() };
                Vec4::from((Vec2::from(map.sampler.wrap.map(code)), blocks.0 as f32, blocks.1 as f32))
            };
            program.bind("stacked_maps", stack, None);
            program.set("stacked_samplers", Uniform::Fours(&further().map(reading).collect::<Vec<_>>()));
        }
    }
}

/// An image that is larger than the driver allows, or has room for, is scaled down.
fn upload(gpu: &Gpu, pixels: &image::RgbaImage, srgb: bool) -> Result<Texture, RenderError> {
    let attempt = |most: u32| {
        let [width, height] = [pixels.width(), pixels.height()].map(|side| side.min(most));
        let smaller =
            ((width, height) != pixels.dimensions()).then(|| image::imageops::thumbnail(pixels, width, height));
        let format = if srgb { glow::SRGB8_ALPHA8 } else { glow::RGBA8 };
        let texture = gpu.texture(format, [width, height], Some(smaller.as_ref().unwrap_or(pixels)))?;
        texture.make_mipmaps(gpu);
        gpu.check_memory().map(|()| texture)
    };
    attempt(gpu.largest_texture)
        .or_else(|cause| attempt(128).inspect(|_| gpu.note(format!("A texture is drawn blurred, since {cause}"))))
}

/// All at the size of the largest.
fn upload_stack(gpu: &Gpu, images: Vec<Arc<Image>>) -> Result<Stack, RenderError> {
    let layers: Vec<_> = images.iter().map(|image| image.pixels()).collect();
    let largest = |side: fn(&image::RgbaImage) -> u32| layers.iter().map(|layer| side(layer)).fold(1, u32::max);
    let [width, height] = [largest(|layer| layer.width()), largest(|layer| layer.height())]
        .map(|side| side.min(gpu.largest_texture).min(4096));
    let texels: Vec<_> =
        layers.iter().flat_map(|layer| resize(&**layer, width, height, FilterType::Triangle).into_raw()).collect();
    Ok(Stack { texture: gpu.array_texture([width, height], &texels)?, _images: images })
}

fn make_sampler(gpu: &Gpu, sampler: Sampler) -> Result<Owned<glow::Sampler>, RenderError> {
    let made = gpu.make(glow::Context::create_sampler, glow::Context::delete_sampler)?;
    let minified = match (sampler.smooth_minified, sampler.mipmaps) {
        (true, true) => glow::LINEAR_MIPMAP_LINEAR,
        (false, true) => glow::NEAREST_MIPMAP_LINEAR,
        (true, false) => glow::LINEAR,
        (false, false) => glow::NEAREST,
    };
    let settings = [
        (glow::TEXTURE_WRAP_S, sampler.wrap[0] as u32),
        (glow::TEXTURE_WRAP_T, sampler.wrap[1] as u32),
        (glow::TEXTURE_MAG_FILTER, if sampler.smooth_magnified { glow::LINEAR } else { glow::NEAREST }),
        (glow::TEXTURE_MIN_FILTER, minified),
    ];
    for (setting, value) in settings {
        // SAFETY: the sampler is alive.
        unsafe { gpu.gl.sampler_parameter_i32(made.name, setting, value as i32) }
    }
    // SAFETY: the sampler is alive, and the second setting is known to a driver with one of these extensions.
    unsafe {
        gpu.gl.sampler_parameter_f32(made.name, glow::TEXTURE_LOD_BIAS, LOD_BIAS);
        let names = ["GL_EXT_texture_filter_anisotropic", "GL_ARB_texture_filter_anisotropic"];
        let is_offered = names.iter().any(|&name| gpu.gl.supported_extensions().contains(name));
        // It would smooth a texture that is meant to be blocky, and is slow in software.
        if is_offered && !gpu.is_software && sampler.smooth_magnified && minified == glow::LINEAR_MIPMAP_LINEAR {
            gpu.gl.sampler_parameter_f32(made.name, glow::TEXTURE_MAX_ANISOTROPY, 8.0);
        }
    }
    Ok(made)
}
