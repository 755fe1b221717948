//! One kept picture, and the least work that brings it up to date.
//!
//! Where a full picture is slow, a rough one is shown at once, and the full one is drawn a slice in each frame once
//! the view rests. So the window never waits long, whatever the scene.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbaImage;

use super::gpu::allowance::Allowance;
use super::gpu::instance_table::InstanceTable;
use super::gpu::programs::Shader;
use super::gpu::target::{INDICES, SceneKind, Target};
use super::gpu::{Blend, Depth, Gpu};
use super::lighting::Effects;
use super::lighting::lights::Lights;
use super::passes::outlines::Outlines;
use super::passes::rays::{ELEMENTS_A_RAY, RayLines};
use super::passes::{Effort, Job, Targets, casts_environment_shadows};
use super::plan::Draw;
use super::{Environment, Frame, Look, RenderError, Resources, Shading};
use crate::view::View;
use crate::world::Coloring;

/// A full picture that takes longer than this is not drawn while things move.
const SLOW: Duration = Duration::from_millis(70);
/// One that takes longer than this comes after a rough one even for a single change.
const STALL: Duration = Duration::from_millis(250);

const MOST_MULTISAMPLED_IN_SOFTWARE: usize = 500_000;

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
type Subject = (u64, View, Look, Environment, Option<Arc<Coloring>>);

/// The scene as drawn, and the outlines on it.
struct Picture {
    targets: Targets,
    /// As it was asked for.
    kind: SceneKind,
    outlines: Outlines,
}

impl Picture {
    /// The one in `slot`, made anew unless it is of this kind.
    fn of_kind<'a>(slot: &'a mut Option<Self>, gpu: &Gpu, kind: SceneKind) -> Result<&'a mut Self, RenderError> {
        let picture = match slot.take().filter(|own| own.kind == kind) {
            Some(picture) => picture,
            None => Self { targets: Targets::new(gpu, kind)?, kind, outlines: Outlines::default() },
        };
        Ok(slot.insert(picture))
    }

    fn finished(&self) -> &Target {
        self.outlines.picture().unwrap_or(&self.targets.toned)
    }
}

#[derive(Default)]
pub(super) struct Canvas {
    pub statistics: Statistics,
    /// It is for one picture, which is finished at once however long that takes.
    is_single: bool,
    full: Option<Picture>,
    rough: Option<Picture>,
    subject: Option<Subject>,
    rays: Option<Arc<RayLines>>,
    job: Option<Job>,
    /// While a new scene is uploaded, the last picture stays.
    shows_full: bool,
    last_full_time: Option<Duration>,
    /// The effects that the driver refused together, at this size.
    refused: Option<(Effects, [u32; 2])>,
}

impl Canvas {
    pub fn for_one_picture() -> Self {
        Self { is_single: true, ..Self::default() }
    }

    /// Returns whether the picture is final.
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame) -> Result<bool, RenderError> {
        let Err(cause) = self.try_update(resources, frame) else { return Ok(self.statistics.is_final) };
        *self = Self {
            refused: Some((frame.look.lighting.effects, frame.view.size)),
            is_single: self.is_single,
            ..Self::default()
        };
        if self.try_update(resources, frame).is_err() {
            *self = Self { is_single: self.is_single, ..Self::default() };
            return Err(cause);
        }
        resources.gpu.note(format!("The picture has no occlusion, shadows or refraction, since {cause}"));
        Ok(self.statistics.is_final)
    }

    fn try_update(&mut self, resources: &mut Resources, frame: &Frame) -> Result<(), RenderError> {
        let patient = self.is_single;
        let mut allowance = Allowance::new(patient);
        let Resources { gpu, meshes, maps, batches, instance_table, .. } = resources;
        batches.update(&frame.stage);
        let has_tangents = meshes.provide_tangents(frame, batches, patient);
        if !(meshes.provide(gpu, &frame.stage, &mut allowance)? && maps.provide(gpu, &frame.stage, &mut allowance)?) {
            // What a job in hand would draw may be gone.
            self.subject = None;
            self.job = None;
            self.statistics.is_final = false;
            return Ok(());
        }
        InstanceTable::update(instance_table, gpu, &frame.stage)?;
        let is_refused = self.refused == Some((frame.look.lighting.effects, frame.view.size));
        let effects = if is_refused { Effects::NONE } else { frame.look.lighting.effects };
        let slice = if patient { usize::MAX } else { gpu.affordable() };
        let subject =
            Some((frame.stage.revision, frame.view, frame.look, frame.environment.clone(), frame.coloring.clone()));
        let old_rays = std::mem::replace(&mut self.rays, frame.rays.clone());
        let is_new =
            self.subject != subject || old_rays.as_ref().map(Arc::as_ptr) != frame.rays.as_ref().map(Arc::as_ptr);
        self.subject = subject;
        let elements = || {
            let suns = if casts_environment_shadows(gpu, frame, effects) {
                frame.environment.panorama().suns().len()
            } else {
                0
            };
            let passes = 1 + suns + Lights::shadow_passes(frame);
            frame.stage.triangle_count.saturating_mul(passes)
                + frame.rays.as_ref().map_or(0, |rays| rays.len() * ELEMENTS_A_RAY)
                + frame.stage.meshes.iter().map(|mesh| mesh.point_and_line_count()).sum::<usize>()
        };
        // In software the first picture is slow too, since the shaders of its costly passes are compiled for it.
        let is_slow =
            self.last_full_time.map_or(gpu.is_software, |time| time > if frame.moving { SLOW } else { STALL });
        if is_new && !patient && (!has_tangents || elements() > slice || is_slow) {
            self.draw_rough(resources, frame, effects, slice)?;
        } else if is_new || (!self.statistics.is_final && !frame.moving && has_tangents) {
            self.job.take_if(|_| is_new);
            self.draw_full(
                resources,
                frame,
                Effort { effects, most: None, slice: if is_new { usize::MAX } else { slice } },
            )?;
        }
        let Some(picture) = (if self.statistics.is_final { &mut self.full } else { &mut self.rough }) else {
            return Ok(());
        };
        self.shows_full = self.statistics.is_final;
        // Pick colours must not be mixed.
        let smooths = self.shows_full && !picture.targets.scene.is_multisampled && frame.look.shading != Shading::Ids;
        picture.outlines.update(resources, frame, &picture.targets, smooths)
    }

    fn draw_rough(
        &mut self,
        resources: &mut Resources,
        frame: &Frame,
        wanted: Effects,
        most: usize,
    ) -> Result<(), RenderError> {
        let shrink = if resources.gpu.is_software {
            (f64::from(frame.view.size[0]) * f64::from(frame.view.size[1]) / 250_000.0).sqrt().max(1.0)
        } else {
            1.0
        };
        let size = frame.view.size.map(|side| (f64::from(side) / shrink).ceil() as u32);
        let picture = Picture::of_kind(
            &mut self.rough,
            &resources.gpu,
            SceneKind { size, is_multisampled: false, has_indices: true },
        )?;
        let ground_shadow = wanted.ground_shadow && resources.surroundings.knows_ground(frame);
        let effects = Effects { ground_shadow, refraction: wanted.refraction, ..Effects::NONE };
        let mut job = Job::start(
            resources,
            frame,
            &mut picture.targets,
            Effort { effects, most: Some(most), slice: usize::MAX },
        )?;
        job.advance(resources, frame, &mut picture.targets, usize::MAX)?;
        resources.gpu.settle();
        picture.outlines.forget();
        self.job = None;
        self.statistics.is_final = false;
        self.statistics.scene_passes += 1;
        Ok(())
    }

    fn draw_full(&mut self, resources: &mut Resources, frame: &Frame, effort: Effort) -> Result<(), RenderError> {
        let gpu = &resources.gpu;
        let points: usize = frame.stage.clouds().map(|cloud| cloud.mesh().points.len()).sum();
        let is_too_slow = gpu.is_software && frame.stage.triangle_count + points > MOST_MULTISAMPLED_IN_SOFTWARE;
        let is_multisampled =
            effort.effects.multisampling && gpu.can_multisample && frame.look.shading != Shading::Ids && !is_too_slow;
        let has_indices = !self.is_single || !frame.selection.is_empty() || !frame.hover.is_empty();
        let picture =
            Picture::of_kind(&mut self.full, gpu, SceneKind { size: frame.view.size, is_multisampled, has_indices })?;
        let mut job = self.job.take().map_or_else(|| Job::start(resources, frame, &mut picture.targets, effort), Ok)?;
        let start = Instant::now();
        self.statistics.is_final = job.advance(resources, frame, &mut picture.targets, effort.slice)?;
        // Waiting for a graphics card would slow a moving view down, so only pictures at rest tell how slow it is.
        let is_timed = resources.gpu.is_software || !frame.moving;
        if is_timed {
            resources.gpu.finish();
        }
        job.spent += start.elapsed();
        if !self.statistics.is_final {
            self.job = Some(job);
            return Ok(());
        }
        let triangles = job.draws().iter().filter(|draw| draw.part.mode == glow::TRIANGLES).map(Draw::elements).sum();
        self.statistics = Statistics {
            draw_calls: job.draws().len(),
            triangles,
            scene_passes: self.statistics.scene_passes + 1,
            ..self.statistics
        };
        picture.outlines.forget();
        self.last_full_time = Some(job.spent).max(self.last_full_time.filter(|_| !is_timed));
        Ok(())
    }

    pub fn finished(&self) -> Option<&Target> {
        if self.shows_full { &self.full } else { &self.rough }.as_ref().map(Picture::finished)
    }

    /// Shows the picture in the bound framebuffer's viewport.
    pub fn present(&self, resources: &mut Resources) -> Result<(), RenderError> {
        if let Some(finished) = self.finished() {
            resources.programs.activate(&resources.gpu, Shader::Present, [])?.bind(
                "finished",
                &finished.textures[0],
                None,
            );
            resources.gpu.cover_screen(Blend::Replace, Depth::Ignore);
        }
        Ok(())
    }

    /// Of a full picture of pick colours.
    pub fn middle(&self, gpu: &Gpu) -> Option<Pixel> {
        let Targets { scene, toned, .. } = &self.full.as_ref()?.targets;
        let middle = (scene.size[1] / 2 * scene.size[0] + scene.size[0] / 2) as usize;
        let [color, index] = [toned.read(gpu, 0), scene.read(gpu, INDICES)].map(|all| all.as_chunks::<4>().0[middle]);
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
