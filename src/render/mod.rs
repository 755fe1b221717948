//! From an immutable description of a frame to pixels, with OpenGL 3.3 core.
//!
//! The scene is drawn into framebuffers of our own and kept while the view and the scene stand still. Outlines come
//! from a mask, so hovering and selecting don't draw it again.

mod batches;
mod canvas;
mod frame;
mod gpu;
mod grid;
mod highlight;
mod meshes;
mod plan;
mod programs;
mod projection;
mod proxy;
mod rays;
mod surfaces;
mod target;
#[cfg(test)]
mod tests;
mod textures;
mod thumbnail;

use std::sync::Arc;

use image::RgbaImage;

use canvas::Canvas;
pub(crate) use canvas::{Pixel, Statistics};
pub(crate) use frame::{Frame, Grid, Look, Shading};
use gpu::Gpu;
pub(crate) use rays::{RayKind, RayLine, RayLines};
pub(crate) use thumbnail::thumbnail;

/// What went wrong, in words for the user.
pub(crate) type RenderError = String;

/// The pictures that the window keeps.
#[derive(Clone, Copy)]
pub(crate) enum Port {
    Main,
    Observer,
    /// The other three of the four views.
    Top,
    Front,
    Side,
}

/// What all pictures share.
struct Resources {
    gpu: Gpu,
    programs: programs::Programs,
    meshes: meshes::Meshes,
    textures: textures::Textures,
    batches: batches::Batches,
    rays: Option<rays::Uploaded>,
}

/// Must be used, and dropped, while its context is current.
pub(crate) struct Renderer {
    resources: Resources,
    canvases: [Canvas; 5],
    probe: Canvas,
}

impl Renderer {
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, RenderError> {
        let (programs, meshes, textures, batches) = Default::default();
        Ok(Self {
            resources: Resources { gpu: Gpu::new(gl)?, programs, meshes, textures, batches, rays: None },
            canvases: Default::default(),
            probe: Canvas::default(),
        })
    }

    /// Brings a picture up to date, or some way towards it, and shows it in `viewport` of the framebuffer `target`.
    /// Returns whether it is final. If not, the caller should come back for another frame.
    pub fn paint(
        &mut self,
        port: Port,
        frame: &Frame,
        target: Option<glow::Framebuffer>,
        viewport: [i32; 4],
    ) -> Result<bool, RenderError> {
        let canvas = &mut self.canvases[port as usize];
        let done = canvas.update(&mut self.resources, frame, false);
        self.resources.gpu.leave(target, viewport);
        let done = done?;
        canvas.present(&mut self.resources).map(|()| done)
    }

    /// The finished picture, however long it takes.
    pub fn picture(&mut self, frame: &Frame) -> Result<RgbaImage, RenderError> {
        let mut canvas = Canvas::default();
        let pixels = canvas.update(&mut self.resources, frame, true).and_then(|_| canvas.read(&self.resources.gpu));
        self.resources.gpu.leave(None, [0, 0, 1, 1]);
        pixels
    }

    /// Draws some more of a picture that is not shown. Once that is final, returns its middle pixel.
    pub fn probe(&mut self, frame: &Frame) -> Result<Option<Pixel>, RenderError> {
        let is_final = self.probe.update(&mut self.resources, frame, false);
        let pixel = is_final.map(|is_final| is_final.then(|| self.probe.middle(&self.resources.gpu)).flatten());
        self.resources.gpu.leave(None, [0, 0, 1, 1]);
        pixel
    }

    #[cfg(feature = "bench")]
    pub fn context(&self) -> Arc<glow::Context> {
        self.resources.gpu.gl.clone()
    }

    /// The time spent in the driver's drawing since the last call.
    pub fn take_drawing_time(&self) -> std::time::Duration {
        self.resources.gpu.drawing.take()
    }

    pub fn statistics(&self, port: Port) -> Statistics {
        self.canvases[port as usize].statistics
    }
}
