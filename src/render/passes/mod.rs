//! A picture as a list of named passes, which can be worked off a slice at a time.

mod glass;
mod grid;
mod occlusion;
pub(super) mod outlines;
pub(super) mod rays;
mod shadows;
mod surfaces;
mod tone;

use std::collections::VecDeque;
use std::time::Duration;

use glam::{DVec2, Vec2};

use super::gpu::Gpu;
use super::gpu::target::{SceneKind, Target};
use super::lighting::Effects;
use super::lighting::lights::Lights;
use super::plan::{Draw, Layer, Plan};
use super::{Frame, RenderError, Resources};
use rays::ELEMENTS_A_RAY;

/// Each has its own lights and its own atlas of shadows.
#[derive(Clone, Copy)]
enum Source {
    File,
    Environment,
}

/// In the order in which they first come.
enum Pass {
    /// Plans the draws of one tile of a shadow atlas.
    ShadowTile(Source, usize),
    /// One of those.
    Caster(Draw),
    Surface(Draw),
    Occlusion,
    Grid,
    /// Copies what is drawn so far, for the glass that follows.
    Backdrop,
    Rays(rays::Run),
    /// Puts the light on its background, and turns it into sRGB.
    Tone,
}

/// What the passes of one picture draw into. Each of the last three is made when it is first needed.
pub(super) struct Targets {
    pub scene: Target,
    /// The result: sRGB, multiplied by alpha.
    pub toned: Target,
    /// For each [`Source`].
    shadows: [shadows::Atlas; 2],
    /// Noisy, then blurred.
    occlusion: [Option<Target>; 2],
    backdrop: Option<Target>,
}

impl Targets {
    /// A driver that lacks several samples or floats gets a target without.
    pub fn new(gpu: &Gpu, kind: SceneKind) -> Result<Self, RenderError> {
        let toned = Target::new(gpu, kind.size, &[glow::RGBA8])?;
        let (mut scene, plainer) =
            (Target::for_scene(gpu, kind, glow::RGBA16F), SceneKind { is_multisampled: false, ..kind });
        if kind.is_multisampled
            && let Err(cause) = scene
        {
            scene = Target::for_scene(gpu, plainer, glow::RGBA16F);
            if scene.is_ok() {
                gpu.note(format!("Edges are drawn without multisampling, since {cause}"));
            }
        }
        if let Err(cause) = scene {
            scene = Ok(Target::for_scene(gpu, plainer, glow::RGBA8)?);
            gpu.note(format!("Light is drawn in 8 bits, with no room for highlights, since {cause}"));
        }
        Ok(Self { scene: scene?, toned, shadows: Default::default(), occlusion: [None, None], backdrop: None })
    }
}

/// What all passes of one picture go by.
struct Setup {
    plan: Plan,
    /// Those that are wanted and have something to do.
    effects: Effects,
    /// For each [`Source`].
    lights: [Lights; 2],
    /// What [`pixel_scale`] gives.
    pixel_scale: f32,
    /// What [`covered`] gives.
    covered: [Vec2; 2],
}

/// A picture that is being drawn.
pub(super) struct Job {
    setup: Setup,
    waiting: VecDeque<Pass>,
    /// That of the tile of shadows in hand.
    tile: Option<(Source, usize, Plan)>,
    pub spent: Duration,
}

/// How much of a picture is drawn, and in what pieces.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub effects: Effects,
    /// About how many triangles, lines and points stand for all of them in a rough picture.
    pub most: Option<usize>,
    /// How many of them one frame takes.
    pub slice: usize,
}

/// The corners of the rectangle, from 0 to 1 each way, outside which no instance shows, nor an outline of one.
fn covered(frame: &Frame) -> [Vec2; 2] {
    let (camera, corners) = (frame.view.camera(), frame.stage.bounds.corners());
    let pixels: Option<Vec<_>> =
        corners.iter().map(|&corner| camera.project(corner).filter(|pixel| pixel.is_finite())).collect();
    let Some(pixels) = pixels.filter(|_| !frame.stage.bounds.is_empty()) else { return [Vec2::ZERO, Vec2::ONE] };
    // Points are drawn wider than they are, and occlusion is blurred.
    let margin = DVec2::splat(8.0 * frame.view.scale) + 0.02 * camera.size;
    let around = [(DVec2::min as fn(_, _) -> _, -margin), (DVec2::max, margin)];
    let [min, max] = around.map(|(pick, margin)| (pixels.iter().copied().fold(pixels[0], pick) + margin) / camera.size);
    [DVec2::new(min.x, 1.0 - max.y), DVec2::new(max.x, 1.0 - min.y)]
        .map(|corner| corner.as_vec2().clamp(Vec2::ZERO, Vec2::ONE))
}

/// The target's pixels in a logical pixel. A rough picture has fewer than the view.
fn pixel_scale(frame: &Frame, target: &Target) -> f64 {
    frame.view.scale * f64::from(target.size[0]) / f64::from(frame.view.size[0])
}

/// They draw the scene dozens of times, so a heavy one has only the occlusion that the picture itself tells.
pub(super) fn casts_environment_shadows(gpu: &Gpu, frame: &Frame, effects: Effects) -> bool {
    let is_light =
        frame.stage.triangle_count + 8 * frame.stage.instances.len() <= gpu.affordable().clamp(300_000, 5_000_000);
    effects.occlusion && effects.shadows && frame.environment.casts_shadows() && is_light
}

impl Job {
    pub fn start(
        resources: &mut Resources,
        frame: &Frame,
        targets: &mut Targets,
        effort: Effort,
    ) -> Result<Self, RenderError> {
        let (look, wanted) = (&frame.look, effort.effects);
        let plan = Plan::new(resources, frame, effort.most)?;
        let lights = Lights::of_file(frame, &plan.projection, wanted.shadows);
        let has_solids = plan.draws.iter().any(|draw| draw.layer == Layer::Solid && draw.part.mode == glow::TRIANGLES);
        let effects = Effects {
            occlusion: wanted.occlusion && look.is_solid() && has_solids,
            ground_shadow: wanted.ground_shadow && look.is_solid() && frame.environment.has_ground(),
            shadows: !lights.tiles.is_empty(),
            ..wanted
        };
        let (gpu, mut waiting) = (&resources.gpu, VecDeque::new());
        let suns = if effects.occlusion && casts_environment_shadows(gpu, frame, wanted) {
            Lights::of_environment(frame, &plan.projection)
        } else {
            Lights::default()
        };
        let lights = [lights.upload(gpu)?, suns.upload(gpu)?];
        for source in [Source::File, Source::Environment] {
            let own = &lights[source as usize];
            if targets.shadows[source as usize].begin(gpu, source, own)? {
                waiting.extend((0..own.tiles.len()).map(|tile| Pass::ShadowTile(source, tile)));
            }
        }
        let surfaces = |draws: &[Draw]| -> Vec<_> {
            draws.iter().cloned().flat_map(|draw| draw.split(effort.slice)).map(Pass::Surface).collect()
        };
        let (solid, rest) = plan.draws.split_at(plan.draws.partition_point(|draw| draw.layer == Layer::Solid));
        waiting.extend(surfaces(solid));
        waiting.extend(effects.occlusion.then_some(Pass::Occlusion));
        // The grid goes behind what is solid and under what is see-through.
        waiting.extend(look.grid.map(|_| Pass::Grid));
        // A rough picture shows no glass through glass.
        let mut copies = if !effects.refraction {
            0
        } else if effort.most.is_some() {
            1
        } else {
            usize::MAX
        };
        for alike in rest.chunk_by(|a, b| a.layer == b.layer) {
            if matches!(alike[0].layer, Layer::Glass(_)) && copies > 0 {
                waiting.push_back(Pass::Backdrop);
                copies -= 1;
            }
            waiting.extend(surfaces(alike));
        }
        if let Some(rays) = &frame.rays {
            let as_rays = |elements: usize| elements / 2 / ELEMENTS_A_RAY;
            waiting.extend(rays.runs(effort.most.map(as_rays), as_rays(gpu.affordable())).into_iter().map(Pass::Rays));
        }
        waiting.push_back(Pass::Tone);
        let pixel_scale = pixel_scale(frame, &targets.scene) as f32;
        targets.scene.clear(gpu, [true; 4]);
        let setup = Setup { plan, effects, lights, pixel_scale, covered: covered(frame) };
        Ok(Self { setup, waiting, tile: None, spent: Duration::ZERO })
    }

    pub fn draws(&self) -> &[Draw] {
        &self.setup.plan.draws
    }

    /// Does about as much as drawing `slice` elements. Returns whether that was the last of it.
    pub fn advance(
        &mut self,
        resources: &mut Resources,
        frame: &Frame,
        targets: &mut Targets,
        slice: usize,
    ) -> Result<bool, RenderError> {
        let mut done = 0_usize;
        while let Some(pass) = self.waiting.pop_front_if(|_| done < slice) {
            done = done.saturating_add(self.run(pass, resources, frame, targets, slice)?);
        }
        Ok(self.waiting.is_empty())
    }

    /// Returns about how many elements could have been drawn instead.
    fn run(
        &mut self,
        pass: Pass,
        resources: &mut Resources,
        frame: &Frame,
        targets: &mut Targets,
        slice: usize,
    ) -> Result<usize, RenderError> {
        let (setup, whole_picture) = (&self.setup, targets.scene.size[0] as usize * targets.scene.size[1] as usize / 8);
        if !matches!(pass, Pass::ShadowTile(..) | Pass::Caster(_)) && self.tile.take().is_some() {
            for (atlas, lights) in targets.shadows.iter_mut().zip(&setup.lights) {
                atlas.finish(lights);
            }
        }
        match pass {
            Pass::ShadowTile(source, tile) => {
                let plan = Plan::new(resources, &setup.lights[source as usize].tiles[tile], None)?;
                let casters = plan.draws.iter().filter(|draw| draw.part.mode == glow::TRIANGLES).cloned();
                for draw in casters.flat_map(|draw| draw.split(slice)) {
                    self.waiting.push_front(Pass::Caster(draw));
                }
                self.tile = Some((source, tile, plan));
                Ok(frame.stage.instances.len())
            }
            Pass::Caster(draw) => {
                if let Some((source, tile, plan)) = &self.tile {
                    targets.shadows[*source as usize].bind_tile(&resources.gpu, *tile);
                    shadows::draw(resources, frame, plan, &draw)?;
                }
                Ok(draw.elements())
            }
            Pass::Surface(draw) => surfaces::draw(resources, frame, setup, targets, &draw).map(|()| draw.elements()),
            Pass::Occlusion => occlusion::draw(resources, frame, setup, targets).map(|()| whole_picture),
            Pass::Grid => grid::draw(resources, frame, setup, &targets.scene).map(|()| 0),
            Pass::Backdrop => glass::copy_backdrop(resources, frame, setup, targets).map(|()| whole_picture),
            Pass::Rays(run) => {
                rays::draw(resources, frame, setup, &targets.scene, &run).map(|()| run.lines.len() * ELEMENTS_A_RAY)
            }
            Pass::Tone => tone::draw(resources, frame, setup, targets).map(|()| whole_picture),
        }
    }
}
