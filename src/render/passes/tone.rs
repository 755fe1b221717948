//! Reads the scene's light with its occlusion and its background, and maps it to sRGB.

use glam::{DMat4, IVec2, UVec2, Vec4};

use super::{Setup, Source, Targets, occlusion};
use crate::render::gpu::programs::{Program, Shader, Uniform};
use crate::render::gpu::target::{LIGHT, SHARES, Target};
use crate::render::lighting::surroundings::Surroundings;
use crate::render::lighting::{Background, ToneMapping};
use crate::render::{Frame, RenderError, Resources};

/// The roughness whose reflections a blurred background has.
const BLURRED: f32 = 0.4;

pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &Targets,
) -> Result<(), RenderError> {
    gather(resources, frame, setup, targets, (Shader::Tone, &targets.toned))
}

/// Covers a target with one of the shaders that are built on `gather.glsl`.
pub(super) fn gather(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &Targets,
    (shader, into): (Shader, &Target),
) -> Result<(), RenderError> {
    let Resources { gpu, programs, surroundings, .. } = resources;
    let (look, scene) = (&frame.look, &targets.scene);
    let shows_environment = look.shows_environment() && surroundings.provide(gpu, &frame.environment).is_ok();
    let has_ground = setup.effects.ground_shadow && surroundings.provide_ground(gpu, frame)?;
    let is_neutral =
        shader == Shader::Tone && look.shading.is_lit() && look.lighting.tone_mapping == ToneMapping::Neutral;
    // Software runs all of a shader for every pixel, so what lies around the scene gets a shorter one.
    let ([min, max], size) = (into.pixels_of(setup.covered), UVec2::from(into.size).as_ivec2());
    let around = [
        [IVec2::ZERO, size.with_y(min.y)],
        [max.with_x(0), size],
        [min.with_x(0), max.with_x(min.x)],
        [min.with_x(max.x), max.with_x(size.x)],
    ];
    into.bind(gpu);
    for (has_instances, parts) in [(true, &[[min, max]][..]), (false, &around)] {
        if !parts.iter().any(|[min, max]| min.cmplt(*max).all()) {
            continue;
        }
        let is_drawn_on = has_instances || look.grid.is_some() || frame.rays.is_some();
        let features = [
            ("DRAWN_ON", is_drawn_on),
            ("MULTISAMPLED", is_drawn_on && scene.is_multisampled),
            setup.plan.projection.depth_features()[0],
            ("OCCLUSION", has_instances && setup.effects.occlusion),
            ("DEPTH_SHADING", has_instances && look.shades_depth() && frame.stage.clouds().next().is_some()),
            ("GROUND_SHADOW", has_ground),
            ("ENVIRONMENT_BEHIND", shows_environment),
            ("NEUTRAL", is_neutral && (has_instances || shows_environment)),
        ];
        let program = programs.activate(gpu, shader, features)?;
        set_background(program, frame, setup, surroundings);
        program.bind("lights", &scene.textures[LIGHT], None);
        program.bind("shares", &scene.textures[SHARES], None);
        program.bind("depths", scene.depth(), None);
        let reach = (0.6 * f32::from(look.points.size) * setup.pixel_scale).round().max(1.0);
        program.set("depth_shading_reach", Uniform::Int(reach as i32));
        if let Some(blurred) = &targets.occlusion[1] {
            program.bind("visibilities", &blurred.textures[0], None);
            program.set("shrink", Uniform::Int(occlusion::shrink(gpu, setup, scene.size) as i32));
        }
        for &part in parts {
            gpu.cover_part(part);
        }
    }
    Ok(())
}

fn set_background(program: &Program, frame: &Frame, setup: &Setup, surroundings: &Surroundings) {
    let (look, projection) = (&frame.look, &setup.plan.projection);
    projection.set_uniforms(program);
    surroundings.set_uniforms(program, frame, projection, setup.lights[Source::File as usize].are_there);
    let premultiplied =
        |color: [u8; 4]| Vec4::from_array(color.map(f32::from)).with_w(255.0) / 255.0 * f32::from(color[3]) / 255.0;
    program.set("background", Uniform::Fours(&look.background.map(premultiplied)));
    let blur = if look.lighting.background == Background::Blurred { BLURRED } else { 0.0 };
    program.set("background_blur", Uniform::Float(blur));
    if let Some((texture, ground_from_world)) = surroundings.ground() {
        let turn = projection.view_from_world.transpose() * projection.unit;
        let ground_from_view = *ground_from_world * DMat4::from_mat3_translation(turn, frame.view.eye);
        program.bind("ground", texture, None);
        program.set("ground_from_view", Uniform::Matrix4(ground_from_view.as_mat4()));
    }
}
