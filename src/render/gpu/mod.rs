//! OpenGL objects that delete themselves, and the few kinds of call that the renderer makes.
//!
//! Every call needs the context to be current, which [`super::Renderer`] demands of its user. The safety comments
//! here and in the other files of `render` say what else a call needs.

pub(super) mod allowance;
pub(super) mod attributes;
pub(super) mod cloud;
pub(super) mod instance_table;
pub(super) mod maps;
pub(super) mod mesh;
pub(super) mod meshes;
pub(super) mod programs;
pub(super) mod target;
pub(super) mod texture;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec2;
use glow::HasContext;

use super::RenderError;
use crate::geom::Pages;

/// The target of `GL_AMD_pinned_memory`.
const LENT_MEMORY: u32 = 0x9160;
/// A smaller buffer is cleared in no time.
const LEAST_LENT: usize = if cfg!(test) { 1 << 10 } else { 2 << 20 };

pub(super) struct Owned<T: Copy> {
    gl: Arc<glow::Context>,
    pub name: T,
    delete: unsafe fn(&glow::Context, T),
    /// What the driver has been lent for it.
    memory: Option<Pages<u8>>,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the name came from this context, and nothing else deletes it. The driver has done with the memory
        // before that goes.
        unsafe {
            (self.delete)(&self.gl, self.name);
            if self.memory.is_some() {
                self.gl.finish();
            }
        }
    }
}

pub(super) type Buffer = Owned<glow::Buffer>;

/// What OpenGL 3.3 promises a fragment shader.
pub(super) const TEXTURE_UNITS: u32 = 16;

pub(super) struct Gpu {
    pub gl: Arc<glow::Context>,
    /// The processor does the drawing, so pixels and triangles are dear.
    pub is_software: bool,
    /// It is llvmpipe, and can keep a buffer in memory of ours.
    borrows_memory: bool,
    pub largest_texture: u32,
    /// In texels.
    pub largest_table: usize,
    pub can_multisample: bool,
    /// Time spent in the calls that draw, which in software is where rasterising happens.
    pub drawing: Cell<Duration>,
    /// What has been drawn more plainly than was asked, since these were last taken.
    pub notices: RefCell<BTreeSet<String>>,
    /// Shaders, features and formats that a test has the driver refuse.
    #[cfg(test)]
    pub refused: Vec<&'static str>,
    vertex_array: Owned<glow::VertexArray>,
    /// For passes that read no attributes.
    empty_array: Owned<glow::VertexArray>,
}

/// How what is drawn combines with what is there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blend {
    Replace,
    Premultiplied,
    Brightest,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Ignore,
    Test,
    TestAndWrite,
}

impl Gpu {
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, RenderError> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            let kind = if version.is_embedded { "OpenGL ES" } else { "OpenGL" };
            return Err(format!(
                "raypick needs OpenGL 3.3, but the driver offers {kind} {}.{}",
                version.major, version.minor
            ));
        }
        // SAFETY: these only ask, and make objects.
        unsafe {
            let renderer = gl.get_parameter_string(glow::RENDERER).to_lowercase();
            let array = || {
                gl.create_vertex_array().map(|name| Owned {
                    gl: gl.clone(),
                    name,
                    delete: glow::Context::delete_vertex_array,
                    memory: None,
                })
            };
            Ok(Self {
                is_software: ["llvmpipe", "softpipe", "swiftshader", "basic render", "software"]
                    .iter()
                    .any(|name| renderer.contains(name)),
                borrows_memory: renderer.contains("llvmpipe")
                    && gl.supported_extensions().contains("GL_AMD_pinned_memory"),
                largest_table: gl.get_parameter_i32(glow::MAX_TEXTURE_BUFFER_SIZE) as usize,
                largest_texture: gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) as u32,
                can_multisample: gl
                    .get_parameter_i32(glow::MAX_COLOR_TEXTURE_SAMPLES)
                    .min(gl.get_parameter_i32(glow::MAX_DEPTH_TEXTURE_SAMPLES))
                    >= 4,
                drawing: Cell::default(),
                notices: RefCell::default(),
                #[cfg(test)]
                refused: Vec::new(),
                vertex_array: array()?,
                empty_array: array()?,
                gl,
            })
        }
    }

    /// Makes an object with one of glow's `create_` functions, and ties it to the matching `delete_`.
    pub fn make<T: Copy>(
        &self,
        create: unsafe fn(&glow::Context) -> Result<T, String>,
        delete: unsafe fn(&glow::Context, T),
    ) -> Result<Owned<T>, RenderError> {
        // SAFETY: creating an object takes no argument that could be wrong.
        unsafe { create(&self.gl) }.map(|name| Owned { gl: self.gl.clone(), name, delete, memory: None })
    }

    /// A buffer of this many bytes, to be filled by [`Self::write`].
    pub fn empty_buffer(&self, bytes: usize) -> Result<Buffer, RenderError> {
        let size = i32::try_from(bytes).map_err(|_| "a mesh is too large to draw: one of its lists passes 2 GiB")?;
        let mut buffer = self.make(glow::Context::create_buffer, glow::Context::delete_buffer)?;
        // The driver would clear a buffer of its own at once, page by page. Ours is touched only as it is written.
        if self.borrows_memory && bytes >= LEAST_LENT {
            // This also takes any earlier error, which would pass for a refusal.
            self.check_memory()?;
            let memory = &buffer.memory.insert(Pages::zeroed(bytes + 64))[..bytes];
            // SAFETY: the memory doesn't move, outlives the buffer, and is never again read or written by us.
            // docs/performance.md gives the gain.
            unsafe {
                self.gl.bind_buffer(LENT_MEMORY, Some(buffer.name));
                self.gl.buffer_data_u8_slice(LENT_MEMORY, memory, glow::STATIC_DRAW);
                self.gl.bind_buffer(LENT_MEMORY, None);
                if self.gl.get_error() == glow::NO_ERROR {
                    return Ok(buffer);
                }
            }
        }
        // SAFETY: no data is passed.
        unsafe {
            self.gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.name));
            self.gl.buffer_data_size(glow::COPY_WRITE_BUFFER, size.max(4), glow::STATIC_DRAW);
        }
        self.check_memory().map(|()| buffer)
    }

    pub fn write(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) {
        // SAFETY: the driver reads just the slice, and checks the range against the buffer.
        unsafe {
            self.gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.name));
            self.gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset as i32, bytes);
        }
    }

    pub fn buffer<T: bytemuck::Pod>(&self, items: &[T]) -> Result<Buffer, RenderError> {
        self.empty_buffer(size_of_val(items)).inspect(|buffer| self.write(buffer, 0, bytemuck::cast_slice(items)))
    }

    /// The triangles, lines and points that one frame can afford.
    pub fn affordable(&self) -> usize {
        if self.is_software { 120_000 } else { 60_000_000 }
    }

    pub fn note(&self, notice: String) {
        self.notices.borrow_mut().insert(notice);
    }

    #[cfg(test)]
    pub fn refuses(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.refused.iter().any(|name| is_meant(name))
    }

    #[cfg(not(test))]
    pub fn refuses(&self, _: impl Fn(&str) -> bool) -> bool {
        false
    }

    pub fn check_memory(&self) -> Result<(), RenderError> {
        // SAFETY: this only asks.
        let mut errors = (0..8).map(|_| unsafe { self.gl.get_error() }).take_while(|&error| error != glow::NO_ERROR);
        if errors.any(|error| error == glow::OUT_OF_MEMORY) {
            Err("the graphics driver is out of memory".into())
        } else {
            Ok(())
        }
    }

    pub fn switch(&self, capability: u32, on: bool) {
        // SAFETY: this only sets state.
        unsafe { if on { self.gl.enable(capability) } else { self.gl.disable(capability) } }
    }

    /// Blending never applies to the third target, which holds indices.
    pub fn set_modes(&self, blend: Blend, depth: Depth, cull: Option<u32>) {
        self.switch(glow::BLEND, blend != Blend::Replace);
        self.switch(glow::DEPTH_TEST, depth != Depth::Ignore);
        self.switch(glow::CULL_FACE, cull.is_some());
        // SAFETY: these only set state.
        unsafe {
            self.gl.disable_draw_buffer(glow::BLEND, target::INDICES as u32);
            self.gl.blend_equation(if blend == Blend::Brightest { glow::MAX } else { glow::FUNC_ADD });
            self.gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
            self.gl.depth_func(glow::LESS);
            self.gl.depth_mask(depth != Depth::Test);
            self.gl.cull_face(cull.unwrap_or(glow::BACK));
        }
    }

    /// Meshes are drawn with attributes and clip planes; whole-screen passes without.
    pub fn begin_meshes(&self, meshes: bool) {
        for plane in 0..3 {
            self.switch(glow::CLIP_DISTANCE0 + plane, meshes);
        }
        self.switch(glow::PROGRAM_POINT_SIZE, meshes);
        // SAFETY: the arrays are alive.
        unsafe { self.gl.bind_vertex_array(Some(if meshes { &self.vertex_array } else { &self.empty_array }.name)) }
    }

    pub fn cover_screen(&self, blend: Blend, depth: Depth) {
        self.begin_meshes(false);
        self.set_modes(blend, depth, None);
        // SAFETY: no attribute is enabled in the empty array.
        self.drawing(|| unsafe { self.gl.draw_arrays(glow::TRIANGLES, 0, 3) });
    }

    /// Replaces the pixels between two corners, and leaves the rest until the target is bound again.
    pub fn cover_part(&self, [min, max]: [IVec2; 2]) {
        if min.cmplt(max).all() {
            self.switch(glow::SCISSOR_TEST, true);
            // SAFETY: this only sets state.
            unsafe { self.gl.scissor(min.x, min.y, max.x - min.x, max.y - min.y) }
            self.cover_screen(Blend::Replace, Depth::Ignore);
        }
    }

    /// Makes a call that draws, and counts its time.
    pub fn drawing(&self, call: impl FnOnce()) {
        let start = Instant::now();
        call();
        self.drawing.set(self.drawing.get() + start.elapsed());
    }

    /// In software, waits until all is drawn, so that its time is known and no later call stalls on it.
    pub fn settle(&self) {
        if self.is_software {
            self.finish();
        }
    }

    pub fn finish(&self) {
        // SAFETY: it takes no arguments.
        self.drawing(|| unsafe { self.gl.finish() });
    }

    /// Goes back to the caller's framebuffer, and undoes the state that egui doesn't set again by itself.
    pub fn leave(&self, target: Option<glow::Framebuffer>, [x, y, width, height]: [i32; 4]) {
        self.begin_meshes(false);
        self.switch(glow::SCISSOR_TEST, true);
        self.switch(glow::POLYGON_OFFSET_FILL, false);
        // SAFETY: these only set state, and the framebuffer is the caller's own.
        unsafe {
            for unit in 0..TEXTURE_UNITS {
                self.gl.bind_sampler(unit, None);
            }
            self.gl.active_texture(glow::TEXTURE0);
            self.gl.front_face(glow::CCW);
            self.gl.color_mask(true, true, true, true);
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, target);
            self.gl.viewport(x, y, width, height);
            // A pass that covered only a part has left its own box.
            self.gl.scissor(x, y, width, height);
        }
    }
}
