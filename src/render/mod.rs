//! From an immutable description of a frame to pixels, with OpenGL 3.3 core.
//!
//! A picture is a list of named [`passes`] on a floating-point target. It is kept while the view and the scene stand
//! still. Outlines come from a mask, so hovering and selecting don't draw it again.

mod ball;
mod batches;
mod canvas;
mod environment;
mod frame;
mod gpu;
mod layers;
mod lighting;
mod material;
mod passes;
mod plan;
mod projection;
mod proxy;
mod tangents;
#[cfg(test)]
mod tests;
mod thumbnail;

use std::sync::Arc;

use image::RgbaImage;

pub(crate) use ball::ball;
use canvas::Canvas;
pub(crate) use canvas::{Pixel, Statistics};
pub(crate) use environment::{BuiltIn, Environment};
pub(crate) use frame::{Frame, Grid, Look, PointLook, Shading};
use gpu::Gpu;
pub(crate) use lighting::{Background, Effect, Effects, Lighting, ToneMapping};
pub(crate) use passes::rays::{RayKind, RayLine, RayLines};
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
    programs: gpu::programs::Programs,
    meshes: gpu::meshes::Meshes,
    maps: gpu::maps::Maps,
    surroundings: lighting::surroundings::Surroundings,
    batches: batches::Batches,
    instance_table: Option<gpu::instance_table::InstanceTable>,
    rays: Option<passes::rays::Uploaded>,
}

/// Must be used, and dropped, while its context is current.
pub(crate) struct Renderer {
    resources: Resources,
    canvases: [Canvas; 5],
    probe: Canvas,
}

impl Renderer {
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, RenderError> {
        let (programs, meshes, maps, surroundings, batches, instance_table, rays) = Default::default();
        Ok(Self {
            resources: Resources {
                gpu: Gpu::new(gl)?,
                programs,
                meshes,
                maps,
                surroundings,
                batches,
                instance_table,
                rays,
            },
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
        let done = canvas.update(&mut self.resources, frame);
        self.resources.gpu.leave(target, viewport);
        let done = done?;
        canvas.present(&mut self.resources).map(|()| done)
    }

    /// The finished picture, however long it takes.
    pub fn picture(&mut self, frame: &Frame) -> Result<RgbaImage, RenderError> {
        self.picture_with(frame, || Ok(()))
    }

    /// As [`Self::picture`]. `overlay` paints on it, in the bound framebuffer, whose colours are multiplied by alpha.
    pub fn picture_with(
        &mut self,
        frame: &Frame,
        overlay: impl FnOnce() -> Result<(), RenderError>,
    ) -> Result<RgbaImage, RenderError> {
        let (mut canvas, resources) = (Canvas::for_one_picture(), &mut self.resources);
        let pixels = canvas.update(resources, frame).and_then(|_| {
            resources.gpu.leave(None, [0, 0, 1, 1]);
            canvas.finished().ok_or("nothing was drawn")?.bind(&resources.gpu);
            overlay()?;
            canvas.read(&resources.gpu)
        });
        resources.gpu.leave(None, [0, 0, 1, 1]);
        pixels
    }

    /// What the driver made it draw more plainly since the last call, each as a sentence without its stop.
    pub fn take_notices(&self) -> impl Iterator<Item = String> + use<> {
        self.resources.gpu.notices.take().into_iter()
    }

    /// Draws some more of a picture that is not shown. Once that is final, returns its middle pixel.
    pub fn probe(&mut self, frame: &Frame) -> Result<Option<Pixel>, RenderError> {
        let is_final = self.probe.update(&mut self.resources, frame);
        let pixel = is_final.map(|is_final| is_final.then(|| self.probe.middle(&self.resources.gpu)).flatten());
        self.resources.gpu.leave(None, [0, 0, 1, 1]);
        pixel
    }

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
