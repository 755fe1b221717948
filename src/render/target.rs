//! Framebuffers of our own.

use super::RenderError;
use super::gpu::{Gpu, Owned, Texture};
use glow::HasContext;

/// A framebuffer with its textures: the colours first, then the depth if it has one.
pub(super) struct Target {
    framebuffer: Owned<glow::Framebuffer>,
    pub textures: Vec<Texture>,
    pub size: [u32; 2],
    colors: u32,
}

impl Target {
    /// For the scene: colour, instance index and depth.
    pub fn for_scene(gpu: &Gpu, size: [u32; 2], multisampled: bool) -> Result<Self, RenderError> {
        Self::new(gpu, size, &[glow::RGBA8, glow::RGBA8, glow::DEPTH_COMPONENT32F], multisampled)
    }

    pub fn flat(gpu: &Gpu, size: [u32; 2]) -> Result<Self, RenderError> {
        Self::new(gpu, size, &[glow::RGBA8], false)
    }

    fn new(gpu: &Gpu, size: [u32; 2], formats: &[u32], multisampled: bool) -> Result<Self, RenderError> {
        let (gl, [width, height]) = (&gpu.gl, size);
        let refused = |why: &str| format!("the graphics driver can't make a picture of {width}x{height} pixels: {why}");
        if width.max(height) > gpu.largest_texture {
            return Err(refused(&format!("its limit is {} a side", gpu.largest_texture)));
        }
        let framebuffer = gpu.make(glow::Context::create_framebuffer, glow::Context::delete_framebuffer)?;
        let mut target = Self { framebuffer, textures: Vec::new(), size, colors: formats.len().min(2) as u32 };
        // SAFETY: no data is passed, and the textures live as long as the framebuffer.
        let status = unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(target.framebuffer.name));
            for (&format, attachment) in
                formats.iter().zip([glow::COLOR_ATTACHMENT0, glow::COLOR_ATTACHMENT1, glow::DEPTH_ATTACHMENT])
            {
                let texture = if multisampled {
                    gpu.make(glow::Context::create_texture, glow::Context::delete_texture)
                } else {
                    gpu.texture(format, size, None)
                };
                let texture = texture.map_err(|why| refused(&why))?;
                if multisampled {
                    gl.bind_texture(glow::TEXTURE_2D_MULTISAMPLE, Some(texture.name));
                    gl.tex_image_2d_multisample(
                        glow::TEXTURE_2D_MULTISAMPLE,
                        4,
                        format as i32,
                        width as i32,
                        height as i32,
                        true,
                    );
                }
                gl.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(texture.name), 0);
                target.textures.push(texture);
            }
            gl.check_framebuffer_status(glow::FRAMEBUFFER)
        };
        gpu.check_memory().map_err(|why| refused(&why))?;
        if status == glow::FRAMEBUFFER_COMPLETE {
            Ok(target)
        } else {
            Err(refused("it has too little memory, or lacks a format"))
        }
    }

    /// `only_color` leaves the instance indices as they are.
    pub fn bind(&self, gpu: &Gpu, only_color: bool) {
        gpu.switch(glow::SCISSOR_TEST, false);
        gpu.switch(glow::DITHER, false);
        // SAFETY: the framebuffer is alive, and has these attachments.
        unsafe {
            gpu.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer.name));
            gpu.gl.draw_buffers(
                &[glow::COLOR_ATTACHMENT0, glow::COLOR_ATTACHMENT1]
                    [..if only_color { 1 } else { self.colors as usize }],
            );
            gpu.gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
        }
    }

    /// Binds and clears it. Only these colour channels are written, now and until the next call.
    pub fn clear(&self, gpu: &Gpu, [red, green, blue, alpha]: [bool; 4]) {
        self.bind(gpu, false);
        // SAFETY: these pass no data.
        unsafe {
            gpu.gl.color_mask(red, green, blue, alpha);
            gpu.gl.depth_mask(true);
            gpu.gl.clear_color(0.0, 0.0, 0.0, 0.0);
            gpu.drawing(|| gpu.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT));
        }
    }

    /// The RGBA bytes of one of the colour textures, bottom row first.
    pub fn read(&self, gpu: &Gpu, texture: u32) -> Vec<u8> {
        let [width, height] = self.size;
        let mut bytes = vec![0; width as usize * height as usize * 4];
        self.bind(gpu, true);
        // SAFETY: the slice holds four bytes for each pixel, and such rows need no padding.
        unsafe {
            gpu.gl.read_buffer(glow::COLOR_ATTACHMENT0 + texture);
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
