//! A crowded stage's instances, kept on the GPU as they stand in the world. A picture then lists only their indices.
//!
//! A place is a whole number of cells and a remainder. The shader takes away the eye's cell exactly, so what is near the
//! eye is as precise as if it had been placed in f64.

use glam::{DVec3, IVec3};

use super::mesh::center_of;
use super::programs::{Program, Uniform};
use super::texture::Texture;
use super::{Buffer, Gpu};
use crate::render::RenderError;
use crate::render::projection::Projection;
use crate::scene::Chunked;
use crate::world::{Instance, Stage};

/// Fewer are placed anew for each picture in no time.
const LEAST: usize = if cfg!(test) { 200 } else { 2048 };
/// In one unit, as `mesh.vert` has it.
const CELLS: f64 = (1 << 29) as f64;

/// Four texels: the rows of its transform with the remainders, then its cell and its node.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Row {
    matrix: [[f32; 4]; 3],
    cell: IVec3,
    node: u32,
}

fn cell_and_rest(place: DVec3) -> (IVec3, DVec3) {
    let cell = (place * CELLS).clamp(DVec3::splat(-CELLS), DVec3::splat(CELLS)).as_ivec3();
    (cell, place - cell.as_dvec3() / CELLS)
}

impl Row {
    fn of(instance: &Instance, unit: f64) -> Self {
        let world = &instance.world_from_mesh;
        let (cell, rest) = cell_and_rest(world.transform_point3(center_of(instance.mesh()).as_dvec3()) / unit);
        let matrix = [0, 1, 2].map(|axis| (world.matrix3.row(axis) / unit).extend(rest[axis]).as_vec4().to_array());
        Self { matrix, cell, node: instance.node.0 }
    }
}

pub(crate) struct InstanceTable {
    texture: Texture,
    buffer: Buffer,
    /// Those that the buffer has.
    instances: Chunked<Instance>,
    /// A power of two that no shown coordinate passes.
    unit: f64,
}

impl InstanceTable {
    /// Writes the instances that have changed.
    pub fn update(table: &mut Option<Self>, gpu: &Gpu, stage: &Stage) -> Result<(), RenderError> {
        let (count, magnitude) = (stage.instances.len(), stage.bounds.magnitude());
        let fits = |own: &Self| own.instances.len() == count && (own.unit * 1e-3..own.unit).contains(&magnitude);
        let kept = table.take().filter(fits);
        if !(LEAST..=(gpu.largest_table / 4).min(1 << 24)).contains(&count) || !magnitude.is_normal() {
            return Ok(());
        }
        let new = || {
            let (buffer, unit) = (gpu.empty_buffer(count * size_of::<Row>())?, (magnitude.log2().ceil() + 2.0).exp2());
            let texture = gpu.table_texture(glow::RGBA32I, &buffer)?;
            Ok::<_, RenderError>(Self { texture, buffer, instances: Chunked::default(), unit })
        };
        let (own, mut first) = (table.insert(kept.map_or_else(new, Ok)?), 0);
        for (chunk, is_there) in stage.instances.chunks(&own.instances) {
            if !is_there {
                let rows: Vec<_> = chunk.iter().map(|instance| Row::of(instance, own.unit)).collect();
                gpu.write(&own.buffer, first * size_of::<Row>(), bytemuck::cast_slice(&rows));
            }
            first += chunk.len();
        }
        own.instances = stage.instances.clone();
        Ok(())
    }

    /// The shader turns places into view space in f32, which shifts each by a share of its distance. That must stay far
    /// below a pixel, as it does in all but the narrowest views.
    pub fn serves(&self, projection: &Projection) -> bool {
        let pixel = projection.half_size().x * 2.0 / projection.camera.size.x;
        pixel > 64.0 * f64::from(f32::EPSILON) && (1e-6..1e9).contains(&(self.unit / projection.unit))
    }

    pub fn set_uniforms(&self, program: &Program, projection: &Projection) {
        let (cell, rest) = cell_and_rest(projection.camera.view.eye / self.unit);
        let view_from_table = projection.view_from_world * (self.unit / projection.unit);
        program.set("view_from_table", Uniform::Matrix3(view_from_table.as_mat3()));
        program.set("eye_cell", Uniform::Cell(cell));
        program.set("eye_rest", Uniform::Three(rest.as_vec3()));
        program.bind_for_vertices("instance_table", &self.texture);
    }
}
