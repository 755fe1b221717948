//! What `mesh.vert` reads for each vertex and each instance, and where.

use std::ops::Range;

use glow::HasContext;

use super::{Buffer, Gpu};
use crate::render::projection::Placement;

/// In the order of a mesh's buffers.
#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    Position,
    Normal,
    FirstUv,
    SecondUv,
    Color,
    Tangent,
}

/// Each with where the shader reads it, and the number and the type of its parts.
pub(super) const ATTRIBUTES: [(Attribute, u32, i32, u32); 6] = [
    (Attribute::Position, 0, 3, glow::FLOAT),
    (Attribute::Normal, 1, 3, glow::FLOAT),
    (Attribute::FirstUv, 2, 2, glow::FLOAT),
    (Attribute::SecondUv, 3, 2, glow::FLOAT),
    (Attribute::Color, 4, 4, glow::UNSIGNED_SHORT),
    (Attribute::Tangent, 10, 4, glow::FLOAT),
];

/// Where the shader reads a joint's share of each vertex.
const WEIGHT_LOCATION: u32 = 9;

/// A buffer with something for each instance.
pub(crate) enum InstanceList {
    /// Its [`Placement`].
    Placed(Buffer),
    /// Its index in the table of instances.
    Tabled(Buffer),
}

/// A list of instances, and those of them that are drawn.
pub(crate) type Placements<'a> = (&'a InstanceList, Range<usize>);

/// `buffers` are in the order of the attributes. Those that it lacks are switched off.
pub(crate) fn bind_attributes(
    gpu: &Gpu,
    buffers: &[Option<Buffer>],
    weights: Option<&Buffer>,
    (placements, instances): Placements,
) {
    let (gl, (list, stride, rows)) = (
        &gpu.gl,
        match placements {
            InstanceList::Placed(buffer) => (buffer, size_of::<Placement>() as i32, 3),
            InstanceList::Tabled(buffer) => (buffer, 4, 0),
        },
    );
    let own = ATTRIBUTES.map(|(attribute, location, width, kind)| {
        (buffers.get(attribute as usize).and_then(Option::as_ref), location, width, kind)
    });
    // SAFETY: these only set state.
    unsafe {
        for (buffer, location, width, kind) in own.into_iter().chain([(weights, WEIGHT_LOCATION, 1, glow::FLOAT)]) {
            if let Some(buffer) = buffer {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.name));
                gl.vertex_attrib_pointer_f32(location, width, kind, true, 0, 0);
                gl.enable_vertex_attrib_array(location);
            } else {
                gl.disable_vertex_attrib_array(location);
            }
        }
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(list.name));
        let first = instances.start as i32 * stride;
        for (location, row) in (5..9).zip(0..) {
            if location == 8 {
                gl.vertex_attrib_pointer_i32(
                    location,
                    (stride - 16 * rows) / 4,
                    glow::UNSIGNED_INT,
                    stride,
                    first + 16 * rows,
                );
            } else if row < rows {
                gl.vertex_attrib_pointer_f32(location, 4, glow::FLOAT, false, stride, first + 16 * row);
            } else {
                gl.disable_vertex_attrib_array(location);
                continue;
            }
            gl.vertex_attrib_divisor(location, 1);
            gl.enable_vertex_attrib_array(location);
        }
    }
}
