//! Making textures of each kind that the renderer reads.

use glam::Vec4;
use glow::HasContext;

use super::{Buffer, Gpu, Owned};
use crate::render::RenderError;

pub(crate) struct Texture {
    pub object: Owned<glow::Texture>,
    /// Such as `TEXTURE_2D`.
    pub kind: u32,
}

impl Texture {
    fn bind(&self, gpu: &Gpu) {
        // SAFETY: the texture is alive, and always bound as this kind.
        unsafe { gpu.gl.bind_texture(self.kind, Some(self.object.name)) }
    }

    pub fn set(&self, gpu: &Gpu, settings: &[(u32, u32)]) {
        self.bind(gpu);
        for &(setting, value) in settings {
            // SAFETY: this only sets state.
            unsafe { gpu.gl.tex_parameter_i32(self.kind, setting, value as i32) }
        }
    }

    /// From its first level. They are read from now on.
    pub fn make_mipmaps(&self, gpu: &Gpu) {
        self.set(gpu, &[(glow::TEXTURE_MIN_FILTER, glow::LINEAR_MIPMAP_LINEAR)]);
        // SAFETY: the texture is bound, and has its first level.
        gpu.drawing(|| unsafe { gpu.gl.generate_mipmap(self.kind) });
    }

    /// `texels` has a byte each for `R8`, four floats for `RGBA32F`, and else four bytes.
    pub fn fill(&self, gpu: &Gpu, level: usize, format: u32, size: [u32; 2], texels: Option<&[u8]>) {
        let (layout, kind, bytes) = match format {
            glow::DEPTH_COMPONENT32F => (glow::DEPTH_COMPONENT, glow::FLOAT, 4),
            glow::R8 => (glow::RED, glow::UNSIGNED_BYTE, 1),
            glow::RGBA32F => (glow::RGBA, glow::FLOAT, 16),
            _ => (glow::RGBA, glow::UNSIGNED_BYTE, 4),
        };
        assert!(texels.is_none_or(|texels| texels.len() == size[0] as usize * size[1] as usize * bytes));
        let ([width, height], texels) = (size.map(|side| side as i32), glow::PixelUnpackData::Slice(texels));
        self.bind(gpu);
        // SAFETY: with rows packed tightly the driver reads as many bytes as were just checked to be there.
        unsafe {
            gpu.gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gpu.gl.tex_image_2d(self.kind, level as i32, format as i32, width, height, 0, layout, kind, texels);
        }
    }
}

impl Gpu {
    fn bound_texture(&self, kind: u32) -> Result<Texture, RenderError> {
        let texture =
            Texture { object: self.make(glow::Context::create_texture, glow::Context::delete_texture)?, kind };
        texture.bind(self);
        Ok(texture)
    }

    /// One with no mipmaps that is read smoothly and doesn't repeat. [`Texture::fill`] says what `texels` has.
    pub fn texture(&self, format: u32, size: [u32; 2], texels: Option<&[u8]>) -> Result<Texture, RenderError> {
        let texture = self.bound_texture(glow::TEXTURE_2D)?;
        let clamped = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T].map(|axis| (axis, glow::CLAMP_TO_EDGE));
        texture.set(self, &[(glow::TEXTURE_MIN_FILTER, glow::LINEAR), clamped[0], clamped[1]]);
        texture.fill(self, 0, format, size, texels);
        self.check_memory().map(|()| texture)
    }

    pub fn float_texture(&self, width: usize, texels: &[Vec4]) -> Result<Texture, RenderError> {
        let size = [width, texels.len() / width].map(|side| side as u32);
        self.texture(glow::RGBA32F, size, Some(bytemuck::cast_slice(texels)))
    }

    /// With four samples a pixel, as `samples.glsl` has it.
    pub fn multisampled_texture(&self, format: u32, size: [u32; 2]) -> Result<Texture, RenderError> {
        let (texture, [width, height]) =
            (self.bound_texture(glow::TEXTURE_2D_MULTISAMPLE)?, size.map(|side| side as i32));
        // SAFETY: no data is passed.
        unsafe { self.gl.tex_image_2d_multisample(texture.kind, 4, format as i32, width, height, true) }
        self.check_memory().map(|()| texture)
    }

    /// Of RGBA bytes that are not sRGB, one layer after another. It repeats, and has mipmaps.
    pub fn array_texture(&self, [width, height]: [u32; 2], texels: &[u8]) -> Result<Texture, RenderError> {
        let texture = self.bound_texture(glow::TEXTURE_2D_ARRAY)?;
        let layers = texels.len() / (width as usize * height as usize * 4);
        // SAFETY: the slice has at least so many whole layers.
        unsafe {
            self.gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            self.gl.tex_image_3d(
                texture.kind,
                0,
                glow::RGBA8 as i32,
                width as i32,
                height as i32,
                layers as i32,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelUnpackData::Slice(Some(texels)),
            );
        }
        texture.make_mipmaps(self);
        self.check_memory().map(|()| texture)
    }

    /// It reads texels of this format from the buffer, which must be kept as long.
    pub fn table_texture(&self, format: u32, buffer: &Buffer) -> Result<Texture, RenderError> {
        let texture = self.bound_texture(glow::TEXTURE_BUFFER)?;
        // SAFETY: the buffer is alive.
        unsafe { self.gl.tex_buffer(texture.kind, format, Some(buffer.name)) }
        Ok(texture)
    }
}
