//! Framebuffers of our own.

use glam::{IVec2, UVec2, Vec2};
use glow::HasContext;

use super::texture::Texture;
use super::{Gpu, Owned};
use crate::render::RenderError;

/// The scene's textures.
pub(crate) const LIGHT: usize = 0;
pub(crate) const SHARES: usize = 1;
pub(crate) const INDICES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SceneKind {
    pub size: [u32; 2],
    pub is_multisampled: bool,
    /// Only outlines and probes read them.
    pub has_indices: bool,
}

pub(crate) struct Target {
    framebuffer: Owned<glow::Framebuffer>,
    /// The colours first, then the depth if it has one.
    pub textures: Vec<Texture>,
    pub size: [u32; 2],
    pub is_multisampled: bool,
    colors: usize,
}

impl Target {
    /// What the scene is drawn into. The first two are multiplied by their alpha, and blend.
    ///
    /// - [`LIGHT`] is linear and exposed, in `format`.
    /// - [`SHARES`] says how much of that is a colour to be shown without tone mapping, how much of it ambient occlusion
    ///   can dim, and how much the material's own map has dimmed that already. With none of the second, all of the third
    ///   marks a point that gets depth shading.
    /// - [`INDICES`], if it is there, has one more than the place of the instance that shows.
    pub fn for_scene(gpu: &Gpu, kind: SceneKind, format: u32) -> Result<Self, RenderError> {
        let indices = kind.has_indices.then_some(glow::RGBA8);
        let formats =
            Vec::from_iter([format, glow::RGBA8].into_iter().chain(indices).chain([glow::DEPTH_COMPONENT32F]));
        Self::with_samples(gpu, kind.size, &formats, kind.is_multisampled)
    }

    /// Of one that has a depth.
    pub fn depth(&self) -> &Texture {
        &self.textures[self.colors]
    }

    /// The one in `slot`, made anew if it has another size.
    pub fn sized<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Gpu,
        size: [u32; 2],
        formats: &[u32],
    ) -> Result<&'a Self, RenderError> {
        let kept = slot.take().filter(|target| target.size == size);
        Ok(slot.insert(kept.map_or_else(|| Self::new(gpu, size, formats), Ok)?))
    }

    pub fn new(gpu: &Gpu, size: [u32; 2], formats: &[u32]) -> Result<Self, RenderError> {
        Self::with_samples(gpu, size, formats, false)
    }

    fn with_samples(gpu: &Gpu, size: [u32; 2], formats: &[u32], is_multisampled: bool) -> Result<Self, RenderError> {
        let (gl, [width, height]) = (&gpu.gl, size);
        let refused = |why: &str| format!("the graphics driver can't make a picture of {width}x{height} pixels: {why}");
        if width.max(height) > gpu.largest_texture {
            return Err(refused(&format!("its limit is {} a side", gpu.largest_texture)));
        }
        let texture = |&format: &u32| {
            if is_multisampled { gpu.multisampled_texture(format, size) } else { gpu.texture(format, size, None) }
        };
        let textures = formats.iter().map(texture).collect::<Result<Vec<_>, _>>().map_err(|why| refused(&why))?;
        let colors = formats.iter().filter(|&&format| format != glow::DEPTH_COMPONENT32F).count();
        let framebuffer = gpu.make(glow::Context::create_framebuffer, glow::Context::delete_framebuffer)?;
        let target = Self { framebuffer, textures, size, is_multisampled, colors };
        target.bind(gpu);
        // SAFETY: no data is passed, and the textures live as long as the framebuffer.
        let status = unsafe {
            for (index, texture) in target.textures.iter().enumerate() {
                let attachment =
                    if index < colors { glow::COLOR_ATTACHMENT0 + index as u32 } else { glow::DEPTH_ATTACHMENT };
                gl.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(texture.object.name), 0);
            }
            gl.read_buffer(if colors > 0 { glow::COLOR_ATTACHMENT0 } else { glow::NONE });
            gl.check_framebuffer_status(glow::FRAMEBUFFER)
        };
        let is_refused = formats.contains(&glow::RGBA16F) && gpu.refuses(|name| name == "RGBA16F");
        if status == glow::FRAMEBUFFER_COMPLETE && !is_refused {
            Ok(target)
        } else {
            Err(refused("it has too little memory, or lacks a format"))
        }
    }

    /// The pixels at these places from 0 to 1.
    pub fn pixels_of(&self, corners: [Vec2; 2]) -> [IVec2; 2] {
        corners.map(|corner| (corner * UVec2::from(self.size).as_vec2()).round().as_ivec2())
    }

    /// The feature of `samples.glsl`.
    pub fn sampling(&self) -> (&'static str, bool) {
        ("MULTISAMPLED", self.is_multisampled)
    }

    pub fn bind(&self, gpu: &Gpu) {
        self.bind_colors(gpu, self.colors);
    }

    /// For what is drawn in the scene and is no instance.
    pub fn bind_without_indices(&self, gpu: &Gpu) {
        self.bind_colors(gpu, INDICES);
    }

    fn bind_colors(&self, gpu: &Gpu, count: usize) {
        const COLORS: [u32; 3] = [glow::COLOR_ATTACHMENT0, glow::COLOR_ATTACHMENT1, glow::COLOR_ATTACHMENT2];
        gpu.switch(glow::SCISSOR_TEST, false);
        gpu.switch(glow::DITHER, false);
        // SAFETY: the framebuffer is alive.
        unsafe {
            gpu.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer.name));
            gpu.gl.draw_buffers(if count > 0 { &COLORS[..count] } else { &[glow::NONE] });
            gpu.gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            gpu.gl.color_mask(true, true, true, true);
        }
    }

    /// Binds and clears it. Only these colour channels are written, until it is bound again.
    pub fn clear(&self, gpu: &Gpu, [red, green, blue, alpha]: [bool; 4]) {
        self.bind(gpu);
        // SAFETY: these pass no data.
        unsafe {
            gpu.gl.color_mask(red, green, blue, alpha);
            gpu.gl.depth_mask(true);
            gpu.gl.clear_color(0.0, 0.0, 0.0, 0.0);
            gpu.drawing(|| gpu.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT));
        }
    }

    /// Binds it, and gives it the first colours of another of its size.
    pub fn copy_from(&self, gpu: &Gpu, other: &Self) {
        let (gl, [width, height]) = (&gpu.gl, self.size.map(|side| side as i32));
        self.bind(gpu);
        // SAFETY: both framebuffers are alive, and no data is passed.
        gpu.drawing(|| unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(other.framebuffer.name));
            gl.read_buffer(glow::COLOR_ATTACHMENT0);
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        });
    }

    /// The RGBA bytes of one of the colour textures, bottom row first. It must not be multisampled.
    pub fn read(&self, gpu: &Gpu, texture: usize) -> Vec<u8> {
        let [width, height] = self.size;
        let mut bytes = vec![0; width as usize * height as usize * 4];
        self.bind(gpu);
        // SAFETY: the slice holds four bytes for each pixel, and such rows need no padding.
        unsafe {
            gpu.gl.read_buffer(glow::COLOR_ATTACHMENT0 + texture as u32);
            gpu.gl.read_pixels(
                0,
                0,
                width as i32,
                height as i32,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelPackData::Slice(Some(&mut bytes)),
            )
        }
        bytes
    }
}
