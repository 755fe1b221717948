//! How much of the environment's light reaches what is solid, at a lower resolution. The passes that read the scene
//! apply it.

use super::{Setup, Source, Targets};
use crate::render::gpu::Gpu;
use crate::render::gpu::programs::{Shader, Uniform};
use crate::render::gpu::target::{LIGHT, SHARES, Target};
use crate::render::{Frame, RenderError, Resources};

/// How many of the scene's pixels, each way, share one value.
pub(super) fn shrink(gpu: &Gpu, setup: &Setup, [width, height]: [u32; 2]) -> u32 {
    // Shadows have finer edges than occlusion has.
    let has_shadows = setup.lights[Source::Environment as usize].count > 0;
    let most = if !gpu.is_software {
        1_200_000.0
    } else if has_shadows {
        260_000.0
    } else {
        65_000.0
    };
    (f64::from(width) * f64::from(height) / most).sqrt().ceil().max(1.0) as u32
}

pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &mut Targets,
) -> Result<(), RenderError> {
    let (Resources { gpu, programs, surroundings, .. }, Targets { scene, occlusion: [noisy, blurred], shadows, .. }) =
        (resources, targets);
    let (projection, shrink) = (&setup.plan.projection, shrink(gpu, setup, scene.size));
    let size = scene.size.map(|side| side.div_ceil(shrink));
    let (noisy, blurred) =
        (Target::sized(noisy, gpu, size, &[glow::RGBA32F])?, Target::sized(blurred, gpu, size, &[glow::RGBA32F])?);

    let corners = noisy.pixels_of(setup.covered);
    noisy.bind(gpu);
    let suns = &setup.lights[Source::Environment as usize];
    let features =
        [scene.sampling(), projection.depth_features()[0], ("LIGHTS", suns.count > 0), ("SHADOWS", suns.count > 0)];
    let program = programs.activate(gpu, Shader::Occlusion, features)?;
    suns.set_uniforms(program);
    surroundings.set_uniforms(program, frame, projection, setup.lights[Source::File as usize].are_there);
    program.bind("scene_light", &scene.textures[LIGHT], None);
    shadows[Source::Environment as usize].set_uniforms(program);
    // What is farther off than this shows in the environment's shadows.
    let reach = if suns.count > 0 { 0.05 * frame.stage.bounds.radius() / projection.unit } else { 1e9 };
    program.set("reach", Uniform::Float(reach as f32));
    program.bind("shares", &scene.textures[SHARES], None);
    projection.set_uniforms(program);
    program.set("slices", Uniform::Int(if gpu.is_software { 2 } else { 4 }));
    program.set("steps", Uniform::Int(if gpu.is_software { 5 } else { 8 }));
    program.set("shrink", Uniform::Int(shrink as i32));
    program.bind("depths", scene.depth(), None);
    gpu.cover_part(corners);

    blurred.bind(gpu);
    let program = programs.activate(gpu, Shader::Blur, [])?;
    projection.set_uniforms(program);
    program.bind("visibilities", &noisy.textures[0], None);
    gpu.cover_part(corners);
    Ok(())
}
