//! The ground grid. Its cells are powers of ten, chosen by how much of the world the view shows.

use glam::{DMat3, Vec3, Vec4};

use super::Setup;
use crate::render::gpu::programs::{Shader, Uniform};
use crate::render::gpu::target::Target;
use crate::render::gpu::{Blend, Depth};
use crate::render::{Frame, RenderError, Resources};
use crate::view::level_axes;

pub(super) fn draw(resources: &mut Resources, frame: &Frame, setup: &Setup, scene: &Target) -> Result<(), RenderError> {
    let projection = &setup.plan.projection;
    let Some(grid) = frame.look.grid else { return Ok(()) };
    let (view, camera, up) = (&frame.view, &projection.camera, grid.normal);
    let ground_from_world = DMat3::from_cols(level_axes(up).0, level_axes(up).1, up).transpose();
    let [eye, target] = [view.eye, view.target].map(|point| ground_from_world * point);
    let shown = camera.pixel_size(view.distance().max(eye.z.abs())) * camera.size.y;
    let level = (shown / 9.0).log10();
    let cell = 10_f64.powf(level.floor());
    // Counting from a line near the eye keeps the numbers small enough for f32.
    let base = (eye.truncate() / (100.0 * cell)).round() * 100.0;
    let (axes, focus) = ((-base).clamp_length_max(1e6), target.truncate() / cell - base);
    scene.bind_without_indices(&resources.gpu);
    let program = resources.programs.activate(&resources.gpu, Shader::Grid, projection.depth_features())?;
    projection.set_uniforms(program);
    program.set(
        "ground_from_view",
        Uniform::Matrix3((ground_from_world * projection.view_from_world.transpose()).as_mat3()),
    );
    program.set("eye", Uniform::Three((eye / cell - base.extend(0.0)).as_vec3()));
    program.set("axes_and_focus", Uniform::Fours(&[Vec4::from((axes.as_vec2(), focus.as_vec2()))]));
    let sizes = Vec4::new(
        (projection.unit / cell) as f32,
        (shown * 1.6 / cell) as f32,
        (1.0 - (level - level.floor())) as f32,
        setup.pixel_scale,
    );
    program.set("sizes", Uniform::Fours(&[sizes]));
    program.set("line_color", Uniform::Three(grid.color));
    let colors = [Vec3::new(0.86, 0.33, 0.33), Vec3::new(0.42, 0.72, 0.3), Vec3::new(0.3, 0.52, 0.92)];
    for (name, axis) in [("first_axis_color", level_axes(up).0), ("second_axis_color", level_axes(up).1)] {
        program.set(name, Uniform::Three(colors[axis.abs().max_position()]));
    }
    resources.gpu.cover_screen(Blend::Premultiplied, Depth::Test);
    Ok(())
}
