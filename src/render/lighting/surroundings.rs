//! The environment and the ground's shadow on the GPU. Each is made when a picture first needs it.

use glam::{DAffine3, DVec3, Vec2};

use super::albedos;
use super::ground::{self, GroundShadow};
use crate::geom::Plane;
use crate::render::environment::{Environment, environment_from_world};
use crate::render::gpu::Gpu;
use crate::render::gpu::programs::{Program, Uniform};
use crate::render::gpu::texture::Texture;
use crate::render::projection::Projection;
use crate::render::{Frame, RenderError};

/// How much of a built-in environment is left beside the file's lights.
const DIMMED: f32 = 0.25;

struct Uploaded {
    of: Environment,
    panorama: Texture,
    albedos: Texture,
}

/// A stage's revision, the up and the section.
type GroundSubject = (u64, DVec3, Option<Plane>);

#[derive(Default)]
pub(crate) struct Surroundings {
    uploaded: Option<Uploaded>,
    ground_for: Option<GroundSubject>,
    ground: Option<(Texture, DAffine3)>,
}

impl Surroundings {
    pub fn provide(&mut self, gpu: &Gpu, environment: &Environment) -> Result<(), RenderError> {
        if self.uploaded.as_ref().is_some_and(|uploaded| uploaded.of == *environment) {
            return Ok(());
        }
        self.uploaded = None;
        let levels = &environment.panorama().levels;
        let panorama = gpu.float_texture(levels[0].width, &levels[0].texels)?;
        for (index, level) in levels.iter().enumerate().skip(1) {
            let size = [level.width as u32, level.width as u32 / 2];
            panorama.fill(gpu, index, glow::RGBA32F, size, Some(bytemuck::cast_slice(&level.texels)));
        }
        panorama.set(
            gpu,
            &[
                (glow::TEXTURE_MAX_LEVEL, levels.len() as u32 - 1),
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR_MIPMAP_LINEAR),
                (glow::TEXTURE_WRAP_S, glow::REPEAT),
            ],
        );
        let albedos = gpu.float_texture(albedos::SIDE, albedos::table())?;
        self.uploaded = Some(Uploaded { of: environment.clone(), panorama, albedos });
        Ok(())
    }

    /// Those of `environment.glsl` and `microfacets.glsl`.
    pub fn set_uniforms(&self, program: &Program, frame: &Frame, projection: &Projection, beside_lights: bool) {
        let Some(Uploaded { of, panorama, albedos }) = &self.uploaded else { return };
        let turn = environment_from_world(frame) * projection.view_from_world.transpose();
        let share = if beside_lights && matches!(of, Environment::BuiltIn(_)) { DIMMED } else { 1.0 };
        let last_level = (of.panorama().levels.len() - 1) as f32;
        program.bind("environment", panorama, None);
        program.bind("albedos", albedos, None);
        program.set("environment_from_view", Uniform::Matrix3(turn.as_mat3()));
        program.set(
            "environment_scales",
            Uniform::Two(Vec2::new(last_level, share * frame.look.lighting.exposure.exp2())),
        );
    }

    /// Whether the ground's shadow would cost nothing more.
    pub fn knows_ground(&self, frame: &Frame) -> bool {
        self.ground_for == Some(ground_subject(frame))
    }

    /// Returns whether the scene casts a shadow on the ground.
    pub fn provide_ground(&mut self, gpu: &Gpu, frame: &Frame) -> Result<bool, RenderError> {
        if !self.knows_ground(frame) {
            let upload = |shadow: GroundShadow| {
                let texture = gpu.texture(glow::R8, [ground::SIDE as u32; 2], Some(&shadow.texels));
                texture.map(|texture| (texture, shadow.ground_from_world))
            };
            self.ground = GroundShadow::of(&frame.stage, frame.look.up, frame.look.section).map(upload).transpose()?;
            self.ground_for = Some(ground_subject(frame));
        }
        Ok(self.ground.is_some())
    }

    /// The shadow, and what takes the world onto it.
    pub fn ground(&self) -> Option<&(Texture, DAffine3)> {
        self.ground.as_ref()
    }
}

fn ground_subject(frame: &Frame) -> GroundSubject {
    (frame.stage.revision, frame.look.up, frame.look.section)
}
