//! One kept picture, and the least work that brings it up to date.
//!
//! Where a full picture is slow, a rough one is shown at once, and the full one is drawn a slice in each frame once
//! the view rests. So the window never waits long, whatever the scene.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec4};
use image::RgbaImage;

use super::gpu::{Blend, Depth, Gpu};
use super::plan::{Draw, Geometry, Plan};
use super::programs::{Pass, Uniform};
use super::rays::{self, ELEMENTS_A_RAY, RayLines};
use super::target::Target;
use super::{Frame, Look, RenderError, Resources, grid, highlight, surfaces};
use crate::pick::Selection;
use crate::render::Shading;
use crate::view::View;

/// Bytes uploaded in one frame.
const UPLOAD_ALLOWANCE: usize = 24 << 20;
/// A full picture that takes longer than this is not drawn while things move.
const SLOW: Duration = Duration::from_millis(70);

const MOST_MULTISAMPLED_IN_SOFTWARE: usize = 500_000;

/// The triangles, lines and points that one frame can afford.
fn affordable(gpu: &Gpu) -> usize {
    if gpu.is_software { 120_000 } else { 60_000_000 }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Statistics {
    /// Of the last full picture.
    pub draw_calls: usize,
    pub triangles: usize,
    /// How often the scene has been drawn, roughly or in full.
    pub scene_passes: usize,
    /// The full picture is the one that shows.
    pub is_final: bool,
}

/// One that was read back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pixel {
    pub color: [u8; 3],
    /// The place among the stage's instances of what shows there.
    pub instance: Option<usize>,
}

/// What the picture of the scene, without outlines, depends on.
type Subject = (u64, View, Look);

/// The scene as drawn, its outline mask, and the two put together.
struct Layers {
    scene: Target,
    mask: Target,
    finished: Target,
    /// The selection and the hover that the mask holds.
    marked: [Option<Arc<Selection>>; 2],
}

impl Layers {
    /// The layers in `slot`, made anew if they have another size.
    fn sized<'a>(slot: &'a mut Option<Self>, gpu: &Gpu, size: [u32; 2]) -> Result<&'a mut Self, RenderError> {
        let layers = match slot.take().filter(|layers| layers.scene.size == size) {
            Some(layers) => layers,
            None => Self {
                scene: Target::for_scene(gpu, size, false)?,
                mask: Target::flat(gpu, size)?,
                finished: Target::flat(gpu, size)?,
                marked: [None, None],
            },
        };
        Ok(slot.insert(layers))
    }
}

/// A picture of the scene that is being drawn.
struct Job {
    plan: Plan,
    waiting: VecDeque<Draw>,
    rays: VecDeque<rays::Run>,
    lights: Vec<Vec4>,
    grid_drawn: bool,
    spent: Duration,
}

impl Job {
    fn start(
        resources: &mut Resources,
        frame: &Frame,
        target: &Target,
        most: Option<usize>,
        slice: usize,
    ) -> Result<Self, RenderError> {
        let plan = Plan::new(resources, frame, most)?;
        let waiting = plan.draws.iter().cloned().flat_map(|draw| draw.split(slice)).collect();
        let rays = frame.rays.as_ref().map(|rays| {
            rays.runs(most.map(|most| most / 2 / ELEMENTS_A_RAY), affordable(&resources.gpu) / 2 / ELEMENTS_A_RAY)
        });
        target.clear(&resources.gpu, [true; 4]);
        Ok(Self {
            rays: rays.unwrap_or_default(),
            lights: surfaces::lights(frame, &plan.projection),
            plan,
            waiting,
            grid_drawn: false,
            spent: Duration::ZERO,
        })
    }

    /// Draws about `slice` elements. Returns whether that was the last of them.
    fn advance(
        &mut self,
        resources: &mut Resources,
        frame: &Frame,
        target: &Target,
        slice: usize,
    ) -> Result<bool, RenderError> {
        let pixel_scale = (frame.view.scale * f64::from(target.size[0]) / f64::from(frame.view.size[0])) as f32;
        let mut drawn: usize = 0;
        while drawn < slice {
            let next = self.waiting.pop_front();
            // The grid goes behind what is solid and under what is see-through.
            if next.as_ref().is_none_or(|draw| draw.blended) && !std::mem::replace(&mut self.grid_drawn, true) {
                target.bind(&resources.gpu, true);
                grid::draw(resources, frame, &self.plan.projection, pixel_scale)?;
            }
            let Some(draw) = next else {
                let Some(run) = self.rays.pop_front() else { return Ok(true) };
                target.bind(&resources.gpu, true);
                rays::draw(resources, frame, &self.plan.projection, &run, pixel_scale)?;
                drawn += run.lines.len() * ELEMENTS_A_RAY;
                continue;
            };
            target.bind(&resources.gpu, draw.geometry == Geometry::Edges);
            surfaces::draw(resources, frame, &self.plan, &draw, &self.lights, pixel_scale)?;
            drawn += draw.elements();
        }
        Ok(false)
    }
}

#[derive(Default)]
pub(super) struct Canvas {
    pub statistics: Statistics,
    full: Option<Layers>,
    rough: Option<Layers>,
    multisampled: Option<Target>,
    subject: Option<Subject>,
    rays: Option<Arc<RayLines>>,
    job: Option<Job>,
    /// While a new scene is uploaded, the last picture stays.
    shows_full: bool,
    last_full_time: Duration,
}

impl Canvas {
    /// Returns whether the picture is final. With `patient`, it always is.
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame, patient: bool) -> Result<bool, RenderError> {
        let mut allowance = if patient { usize::MAX } else { UPLOAD_ALLOWANCE };
        let Resources { gpu, meshes, textures, .. } = resources;
        if !(meshes.provide(gpu, &frame.stage, &mut allowance)?
            && textures.provide(gpu, &frame.stage, &mut allowance)?)
        {
            // What a job in hand would draw may be gone.
            self.subject = None;
            self.job = None;
            self.statistics.is_final = false;
            return Ok(false);
        }
        let slice = if patient { usize::MAX } else { affordable(gpu) };
        let subject = Some((frame.stage.revision, frame.view, frame.look));
        let old_rays = std::mem::replace(&mut self.rays, frame.rays.clone());
        let is_new = std::mem::replace(&mut self.subject, subject) != subject
            || old_rays.as_ref().map(Arc::as_ptr) != frame.rays.as_ref().map(Arc::as_ptr);
        let elements = || {
            frame.stage.triangle_count
                + frame.rays.as_ref().map_or(0, |rays| rays.len() * ELEMENTS_A_RAY)
                + frame.stage.meshes.iter().map(|mesh| mesh.point_and_line_count()).sum::<usize>()
        };
        let outcome = if is_new && !patient && (elements() > slice || (frame.moving && self.last_full_time > SLOW)) {
            self.draw_rough(resources, frame, slice)
        } else if is_new || (!self.statistics.is_final && !frame.moving) {
            self.job.take_if(|_| is_new);
            self.draw_full(resources, frame, if is_new { usize::MAX } else { slice })
        } else {
            Ok(())
        };
        outcome
            .and_then(|()| self.outline(resources, frame))
            .inspect_err(|_| *self = Self::default())
            .map(|()| self.statistics.is_final)
    }

    fn draw_rough(&mut self, resources: &mut Resources, frame: &Frame, most: usize) -> Result<(), RenderError> {
        let shrink = if resources.gpu.is_software {
            (f64::from(frame.view.size[0]) * f64::from(frame.view.size[1]) / 250_000.0).sqrt().max(1.0)
        } else {
            1.0
        };
        let layers = Layers::sized(
            &mut self.rough,
            &resources.gpu,
            frame.view.size.map(|side| (f64::from(side) / shrink).ceil() as u32),
        )?;
        let mut job = Job::start(resources, frame, &layers.scene, Some(most), usize::MAX)?;
        job.advance(resources, frame, &layers.scene, usize::MAX)?;
        resources.gpu.settle();
        layers.marked = [None, None];
        self.job = None;
        self.statistics.is_final = false;
        self.statistics.scene_passes += 1;
        Ok(())
    }

    fn draw_full(&mut self, resources: &mut Resources, frame: &Frame, slice: usize) -> Result<(), RenderError> {
        let (gpu, size) = (&resources.gpu, frame.view.size);
        let layers = Layers::sized(&mut self.full, gpu, size)?;
        // Pick colours must not be mixed. Where several samples are too slow or too large, edges are smoothed afterwards.
        let is_too_slow = gpu.is_software && frame.stage.triangle_count > MOST_MULTISAMPLED_IN_SOFTWARE;
        let wanted = gpu.can_multisample && frame.look.shading != Shading::Ids && !is_too_slow;
        let kept = self.multisampled.take().filter(|target| wanted && target.size == size);
        self.multisampled = kept.or_else(|| wanted.then(|| Target::for_scene(gpu, size, true).ok()).flatten());
        let target = self.multisampled.as_ref().unwrap_or(&layers.scene);
        let mut job = self.job.take().map_or_else(|| Job::start(resources, frame, target, None, slice), Ok)?;
        let start = Instant::now();
        self.statistics.is_final = job.advance(resources, frame, target, slice)?;
        if let Some(samples) = self.multisampled.as_ref().filter(|_| self.statistics.is_final) {
            layers.scene.bind(&resources.gpu, false);
            resources.programs.activate(&resources.gpu, Pass::Resolve, &[])?;
            for (unit, texture) in (0..).zip(&samples.textures) {
                resources.gpu.bind_texture(unit, glow::TEXTURE_2D_MULTISAMPLE, texture, None);
            }
            resources.gpu.cover_screen(Blend::Replace, Depth::Overwrite);
        }
        resources.gpu.settle();
        job.spent += start.elapsed();
        if !self.statistics.is_final {
            self.job = Some(job);
            return Ok(());
        }
        let triangles =
            job.plan.draws.iter().filter(|draw| draw.part.mode == glow::TRIANGLES).map(Draw::elements).sum();
        self.statistics = Statistics {
            draw_calls: job.plan.draws.len(),
            triangles,
            scene_passes: self.statistics.scene_passes + 1,
            ..self.statistics
        };
        layers.marked = [None, None];
        self.last_full_time = job.spent;
        Ok(())
    }

    fn outline(&mut self, resources: &mut Resources, frame: &Frame) -> Result<(), RenderError> {
        let Some(layers) = (if self.statistics.is_final { &mut self.full } else { &mut self.rough }) else {
            return Ok(());
        };
        self.shows_full = self.statistics.is_final;
        let mut changed = false;
        for (index, selection) in [&frame.selection, &frame.hover].into_iter().enumerate() {
            let before = layers.marked[index].replace(selection.clone());
            if !before
                .is_some_and(|before| Arc::ptr_eq(&before, selection) || (before.is_empty() && selection.is_empty()))
            {
                layers.mask.clear(&resources.gpu, [0, 0, 1, 1].map(|owner| owner == index));
                if !selection.is_empty() {
                    highlight::draw(resources, frame, selection, &layers.scene)?;
                }
                resources.gpu.settle();
                changed = true;
            }
        }
        if changed {
            let (gpu, look) = (&resources.gpu, &frame.look);
            let premultiplied = |color: [u8; 4]| {
                Vec4::from_array(color.map(f32::from)).with_w(255.0) / 255.0 * f32::from(color[3]) / 255.0
            };
            layers.finished.clear(gpu, [true; 4]);
            let program = resources.programs.activate(
                gpu,
                Pass::Composite,
                &[
                    ("OUTLINES", !frame.selection.is_empty() || !frame.hover.is_empty()),
                    ("SMOOTH_EDGES", self.shows_full && self.multisampled.is_none() && look.shading != Shading::Ids),
                ],
            )?;
            program.set("background", Uniform::Fours(&look.background.map(premultiplied)));
            program.set("accent", Uniform::Three(look.accent));
            program.set(
                "fills",
                Uniform::Two(Vec2::new(highlight::fill_of(&frame.selection), highlight::fill_of(&frame.hover) * 0.6)),
            );
            program.set("line_width", Uniform::Two((1.5 * frame.view.scale / frame.view.camera().size).as_vec2()));
            gpu.bind_texture(0, glow::TEXTURE_2D, &layers.scene.textures[0], None);
            gpu.bind_texture(1, glow::TEXTURE_2D, &layers.mask.textures[0], None);
            gpu.cover_screen(Blend::Replace, Depth::Ignore);
            gpu.settle();
        }
        Ok(())
    }

    fn finished(&self) -> Option<&Target> {
        if self.shows_full { &self.full } else { &self.rough }.as_ref().map(|layers| &layers.finished)
    }

    /// Shows the picture in the bound framebuffer's viewport.
    pub fn present(&self, resources: &mut Resources) -> Result<(), RenderError> {
        if let Some(finished) = self.finished() {
            resources.programs.activate(&resources.gpu, Pass::Present, &[])?;
            resources.gpu.bind_texture(0, glow::TEXTURE_2D, &finished.textures[0], None);
            resources.gpu.cover_screen(Blend::Replace, Depth::Ignore);
        }
        Ok(())
    }

    /// Of the full picture, without its background.
    pub fn middle(&self, gpu: &Gpu) -> Option<Pixel> {
        let scene = &self.full.as_ref()?.scene;
        let middle = (scene.size[1] / 2 * scene.size[0] + scene.size[0] / 2) as usize;
        let [color, index] = [0, 1].map(|texture| scene.read(gpu, texture).as_chunks::<4>().0[middle]);
        let instance = u32::from_le_bytes([index[0], index[1], index[2], 0]) as usize;
        Some(Pixel { color: [color[0], color[1], color[2]], instance: instance.checked_sub(1) })
    }

    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage, RenderError> {
        let read = |target: &Target| RgbaImage::from_raw(target.size[0], target.size[1], target.read(gpu, 0));
        let mut picture = self.finished().and_then(read).ok_or("nothing was drawn")?;
        image::imageops::flip_vertical_in_place(&mut picture);
        // PNG's alpha is not premultiplied.
        for image::Rgba([color @ .., alpha]) in picture.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            *color = color.map(|channel| (u32::from(channel) * 255 / u32::from(*alpha)).min(255) as u8);
        }
        Ok(picture)
    }
}
