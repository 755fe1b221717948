//! Many rays as lines, with a dot where each hits. The more there are of a kind, the fainter they are.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{DMat4, DVec3, Vec3};
use glow::HasContext;

use super::Setup;
use crate::render::gpu::programs::{Shader, Uniform};
use crate::render::gpu::target::Target;
use crate::render::gpu::{Blend, Buffer, Depth, Gpu, Owned};
use crate::render::{Frame, RenderError, Resources};

/// A line across the picture costs about as much as this many triangles.
pub(in crate::render) const ELEMENTS_A_RAY: usize = 50;

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RayKind {
    Miss,
    Hit,
    Changed,
}

#[derive(Clone, Copy)]
pub(crate) struct RayLine {
    pub ends: [DVec3; 2],
    pub kind: RayKind,
    /// Its second end is a hit.
    pub has_dot: bool,
    /// What its owner knows it by.
    pub row: usize,
}

/// The lines of each kind are in no order, so that the first few are a fair sample.
pub(crate) struct RayLines {
    kinds: [Vec<RayLine>; 3],
    /// Where precision matters most.
    center: DVec3,
}

impl RayLines {
    pub fn new(lines: Vec<RayLine>, center: DVec3) -> Self {
        let mut kinds: [Vec<RayLine>; 3] = Default::default();
        // Counting with the bits reversed spreads each run of them evenly.
        let bits = lines.len().next_power_of_two().ilog2().max(1);
        for line in (0..1_usize << bits).filter_map(|index| lines.get(index.reverse_bits() >> (usize::BITS - bits))) {
            kinds[line.kind as usize].push(*line);
        }
        Self { kinds, center }
    }

    pub fn kinds(&self) -> &[Vec<RayLine>; 3] {
        &self.kinds
    }

    pub(in crate::render) fn len(&self) -> usize {
        self.kinds.iter().map(Vec::len).sum()
    }

    /// In runs of at most `slice` lines. With `most`, about so many stand for all.
    pub(super) fn runs(&self, most: Option<usize>, slice: usize) -> VecDeque<Run> {
        let mut runs = VecDeque::new();
        for (kind, lines) in self.kinds.iter().enumerate() {
            let count = most
                .map_or(lines.len(), |most| (most * lines.len() / self.len().max(1)).max(most / 10).min(lines.len()));
            let opacity = (40.0 / count as f32).powf(0.6).clamp(0.012, 0.9);
            let starts = (0..count).step_by(slice.max(1));
            runs.extend(starts.map(|start| Run {
                kind,
                lines: start..start.saturating_add(slice).min(count),
                opacity,
            }));
        }
        runs
    }
}

/// Lines of one kind that are drawn together.
pub(super) struct Run {
    kind: usize,
    pub lines: Range<usize>,
    opacity: f32,
}

/// The latest lines, on the GPU: for each kind, both ends of each line and then each line's dot.
pub(in crate::render) struct Uploaded {
    of: Weak<RayLines>,
    kinds: Vec<Buffer>,
    vertex_array: Owned<glow::VertexArray>,
}

impl Uploaded {
    fn new(gpu: &Gpu, rays: &Arc<RayLines>) -> Result<Self, RenderError> {
        let at = |point: DVec3, shows: bool| (point - rays.center).as_vec3().extend(shows.into()).to_array();
        let upload = |lines: &Vec<RayLine>| {
            let dots = lines.iter().map(|line| at(line.ends[1], line.has_dot));
            let ends = lines.iter().flat_map(|line| line.ends.map(|end| at(end, true)));
            gpu.buffer(&ends.chain(dots).collect::<Vec<_>>())
        };
        Ok(Self {
            of: Arc::downgrade(rays),
            kinds: rays.kinds.iter().map(upload).collect::<Result<_, _>>()?,
            vertex_array: gpu.make(glow::Context::create_vertex_array, glow::Context::delete_vertex_array)?,
        })
    }
}

pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    scene: &Target,
    run: &Run,
) -> Result<(), RenderError> {
    let (projection, pixel_scale) = (&setup.plan.projection, setup.pixel_scale);
    let (Resources { gpu, programs, rays: uploaded, .. }, Some(rays)) = (resources, &frame.rays) else { return Ok(()) };
    let kept = uploaded.take().filter(|uploaded| uploaded.of.as_ptr() == Arc::as_ptr(rays));
    let uploaded = uploaded.insert(kept.map_or_else(|| Uploaded::new(gpu, rays), Ok)?);
    scene.bind_without_indices(gpu);
    let program = programs.activate(gpu, Shader::Rays, projection.depth_features())?;
    projection.set_uniforms(program);
    let placed =
        DMat4::from_mat3_translation(projection.view_from_world / projection.unit, projection.point(rays.center));
    program.set("view_from_rays", Uniform::Matrix4(placed.as_mat4()));
    program.set("point_size", Uniform::Float(((1.5 + 5.0 * run.opacity.sqrt()) * pixel_scale).round().max(1.0)));
    let pixel = 2.0 * projection.half_size().y / projection.camera.size.y;
    program.set("lift", Uniform::Float((4.0 * pixel * frame.view.scale) as f32));
    gpu.begin_meshes(true);
    gpu.set_modes(Blend::Premultiplied, Depth::Test, None);
    let (first, count, all) = (run.lines.start as i32, run.lines.len() as i32, rays.kinds[run.kind].len() as i32);
    let color = frame.look.ray_colors[run.kind];
    let dots = (glow::POINTS, 2 * all + first, count, color.lerp(Vec3::ONE, 0.55).extend(run.opacity.powf(0.2)));
    for (mode, first, count, color) in [(glow::LINES, 2 * first, 2 * count, color.extend(run.opacity)), dots] {
        program.set("color", Uniform::Fours(&[color]));
        // SAFETY: the buffer has three points for each line of this kind, and the run lies within those lines.
        gpu.drawing(|| unsafe {
            gpu.gl.bind_vertex_array(Some(uploaded.vertex_array.name));
            gpu.gl.bind_buffer(glow::ARRAY_BUFFER, Some(uploaded.kinds[run.kind].name));
            gpu.gl.enable_vertex_attrib_array(0);
            gpu.gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
            gpu.gl.draw_arrays(mode, first, count);
        });
    }
    Ok(())
}
