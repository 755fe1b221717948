//! The materials' images and samplers on the GPU.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glow::HasContext;
use rustc_hash::{FxHashMap, FxHashSet};

use super::RenderError;
use super::gpu::{Gpu, Owned, Texture};
use crate::scene::{AnyTable, Image, MapKind, Material, Sampler, Table, TextureMap};
use crate::world::Stage;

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

#[derive(Default)]
pub(super) struct Textures {
    images: FxHashMap<Key, Uploaded>,
    samplers: FxHashMap<Sampler, Owned<glow::Sampler>>,
    /// A stage's layout and its materials.
    complete_for: Option<(u64, Table<Material>)>,
}

impl Textures {
    /// As [`super::meshes::Meshes::provide`].
    pub fn provide(&mut self, gpu: &Gpu, stage: &Stage, allowance: &mut usize) -> Result<bool, RenderError> {
        self.complete_for
            .take_if(|(layout, known)| *layout != stage.layout || known.identity() != stage.scene.materials.identity());
        if self.complete_for.is_some() {
            return Ok(true);
        }
        let materials = stage.placed_materials();
        let maps = || {
            materials
                .iter()
                .flat_map(|material| MapKind::ALL.into_iter().filter_map(|kind| Some((kind, material.map(kind)?))))
        };
        let wanted: FxHashSet<_> = maps().map(|(kind, map)| key(kind, map)).collect();
        self.images.retain(|key, uploaded| wanted.contains(key) && uploaded.version == uploaded.image.version());
        for (kind, map) in maps() {
            if let Entry::Vacant(new) = self.samplers.entry(map.sampler) {
                new.insert(make_sampler(gpu, map.sampler)?);
            }
            if let Entry::Vacant(new) = self.images.entry(key(kind, map)) {
                if *allowance == 0 {
                    return Ok(false);
                }
                let (version, pixels) = (map.image.version(), map.image.pixels());
                *allowance = allowance.saturating_sub(pixels.len() * 4);
                new.insert(Uploaded {
                    image: map.image.clone(),
                    version,
                    texture: upload(gpu, &pixels, kind.is_srgb())?,
                });
            }
        }
        self.complete_for = Some((stage.layout, stage.scene.materials.clone()));
        Ok(true)
    }

    pub fn bind(&self, gpu: &Gpu, kind: MapKind, map: &TextureMap) {
        if let Some(Uploaded { texture, .. }) = self.images.get(&key(kind, map)) {
            gpu.bind_texture(
                kind as u32,
                glow::TEXTURE_2D,
                texture,
                self.samplers.get(&map.sampler).map(|sampler| sampler.name),
            );
        }
    }
}

/// An image larger than the driver allows is scaled down.
fn upload(gpu: &Gpu, pixels: &image::RgbaImage, srgb: bool) -> Result<Texture, RenderError> {
    let [width, height] = [pixels.width(), pixels.height()].map(|side| side.min(gpu.largest_texture));
    let smaller = ((width, height) != pixels.dimensions()).then(|| image::imageops::thumbnail(pixels, width, height));
    let texture = gpu.texture(
        if srgb { glow::SRGB8_ALPHA8 } else { glow::RGBA8 },
        [width, height],
        Some(smaller.as_ref().unwrap_or(pixels)),
    )?;
    // SAFETY: the new texture is still bound, and has its first level.
    unsafe { gpu.gl.generate_mipmap(glow::TEXTURE_2D) }
    Ok(texture)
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
    Ok(made)
}
