//! Meshes on the GPU. They are immutable, so each is uploaded once, in steps if it is large.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use glow::HasContext;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gpu::{Buffer, Gpu, Texture};
use super::projection::Placement;
use super::{RenderError, proxy};
use crate::scene::{Mesh, Stage, TriangleId};

/// The elements of one kind that share a material slot.
#[derive(Clone)]
pub(super) struct Part {
    pub slot: u32,
    /// `TRIANGLES`, `LINES` or `POINTS`.
    pub mode: u32,
    /// In the index buffer for that mode.
    pub indices: Range<usize>,
}

/// An index buffer with its parts.
pub(super) struct Indexed {
    pub buffer: Buffer,
    pub parts: Vec<Part>,
}

/// Indices with their parts, before they are uploaded.
type Listed = (Vec<u32>, Vec<Part>);

pub(super) struct GpuMesh {
    mesh: Arc<Mesh>,
    /// Positions, normals, two sets of coordinates and colours, as the shader numbers them; then the indices of the
    /// triangles, lines and points.
    buffers: [Option<Buffer>; 8],
    pub parts: Vec<Part>,
    /// For triangles, lines and points: their runs in the order of the buffer, which has each slot's together.
    runs: [Vec<(u32, Range<usize>)>; 3],
    /// How far the upload has come: the buffer, and the bytes in it.
    cursor: (usize, usize),
    /// Subtracted from positions before they are transformed, which keeps far-away ones from jittering.
    pub center: Vec3,
    edges: Option<Indexed>,
    polygon_table: Option<(Buffer, Texture)>,
    proxy: Option<Indexed>,
    proxy_in_making: Option<Arc<OnceLock<Listed>>>,
}

#[derive(Default)]
pub(super) struct Meshes {
    by_id: FxHashMap<u64, GpuMesh>,
    /// The layout whose meshes are all there.
    complete_for: Option<u64>,
}

impl Meshes {
    /// Drops what the stage doesn't use and uploads what it lacks, until `allowance` bytes are spent.
    /// Returns whether all is there.
    pub fn provide(&mut self, gpu: &Gpu, stage: &Stage, allowance: &mut usize) -> Result<bool, RenderError> {
        if self.complete_for == Some(stage.layout) {
            return Ok(true);
        }
        self.complete_for = None;
        let wanted: FxHashSet<_> = stage.meshes.iter().map(|mesh| mesh.id).collect();
        self.by_id.retain(|id, _| wanted.contains(id));
        for mesh in stage.meshes.iter() {
            if !self.by_id.entry(mesh.id).or_insert_with(|| GpuMesh::new(mesh)).upload(gpu, allowance)? {
                return Ok(false);
            }
        }
        self.complete_for = Some(stage.layout);
        Ok(true)
    }

    pub fn get(&mut self, id: u64) -> Result<&mut GpuMesh, RenderError> {
        self.by_id.get_mut(&id).ok_or_else(|| "a mesh was drawn before it was uploaded".into())
    }
}

const MODES: [(u32, usize); 3] = [(glow::TRIANGLES, 3), (glow::LINES, 2), (glow::POINTS, 1)];

impl GpuMesh {
    fn new(mesh: &Arc<Mesh>) -> Self {
        let slots = [
            (&mesh.triangle_slots, mesh.triangles.len()),
            (&mesh.line_slots, mesh.lines.len()),
            (&mesh.point_slots, mesh.points.len()),
        ];
        let mut runs = slots.map(|(slots, count)| slots.runs(count).collect::<Vec<_>>());
        let mut parts = Vec::new();
        for (runs, (mode, width)) in runs.iter_mut().zip(MODES) {
            runs.sort_by_key(|(slot, _)| *slot);
            let mut end = 0;
            for same_slot in runs.chunk_by(|a, b| a.0 == b.0) {
                let start = end;
                end += same_slot.iter().map(|(_, run)| run.len() * width).sum::<usize>();
                parts.push(Part { slot: same_slot[0].0, mode, indices: start..end });
            }
        }
        let center = mesh.bounds.non_empty().map_or(Vec3::ZERO, |bounds| bounds.center().as_vec3());
        let (buffers, cursor, edges, polygon_table, proxy, proxy_in_making) = Default::default();
        Self { mesh: mesh.clone(), buffers, parts, runs, cursor, center, edges, polygon_table, proxy, proxy_in_making }
    }

    /// What one buffer holds, in pieces.
    fn content<'a>(mesh: &'a Mesh, runs: &[Vec<(u32, Range<usize>)>; 3], buffer: usize) -> Vec<&'a [u8]> {
        use bytemuck::cast_slice as bytes;
        match buffer {
            0 => vec![bytes(&mesh.positions)],
            1 => vec![bytes(&mesh.normals)],
            2 | 3 => vec![bytes(&mesh.uvs[buffer - 2])],
            4 => vec![bytes(&mesh.colors)],
            5 => runs[0].iter().map(|(_, run)| bytes(&mesh.triangles[run.clone()])).collect(),
            6 => runs[1].iter().map(|(_, run)| bytes(&mesh.lines[run.clone()])).collect(),
            _ => runs[2].iter().map(|(_, run)| bytes(&mesh.points[run.clone()])).collect(),
        }
    }

    fn upload(&mut self, gpu: &Gpu, allowance: &mut usize) -> Result<bool, RenderError> {
        while let Some(slot) = self.buffers.get_mut(self.cursor.0) {
            let pieces = Self::content(&self.mesh, &self.runs, self.cursor.0);
            let total: usize = pieces.iter().map(|piece| piece.len()).sum();
            if self.cursor.1 == total {
                self.cursor = (self.cursor.0 + 1, 0);
                continue;
            }
            if *allowance == 0 {
                return Ok(false);
            }
            let Some(buffer) = slot else {
                // Drivers clear a new buffer, which takes about as long as filling half of it.
                (*slot, *allowance) = (Some(gpu.empty_buffer(total)?), allowance.saturating_sub(total / 2 + 4096));
                continue;
            };
            let mut start = 0;
            for piece in pieces {
                let rest = piece.get(self.cursor.1.saturating_sub(start)..).unwrap_or_default();
                let taken = &rest[..rest.len().min(*allowance)];
                if !taken.is_empty() {
                    gpu.write(buffer, self.cursor.1, taken);
                }
                (start, self.cursor.1, *allowance) =
                    (start + piece.len(), self.cursor.1 + taken.len(), *allowance - taken.len());
            }
        }
        Ok(true)
    }

    pub fn has_attribute(&self, location: usize) -> bool {
        self.buffers[location].is_some()
    }

    pub fn indices(&self, mode: u32) -> Option<&Buffer> {
        self.buffers[5 + MODES.iter().position(|&(own, _)| own == mode)?].as_ref()
    }

    /// The polygons' real sides.
    pub fn edges(&mut self, gpu: &Gpu) -> Result<&Indexed, RenderError> {
        let edges = match self.edges.take() {
            Some(edges) => edges,
            None => {
                let edges = self.mesh.edges();
                Indexed {
                    buffer: gpu.buffer(&edges)?,
                    parts: vec![Part { slot: 0, mode: glow::LINES, indices: 0..edges.len() * 2 }],
                }
            }
        };
        Ok(self.edges.insert(edges))
    }

    /// The polygon of each triangle in the buffer, unless those are the same numbers.
    pub fn polygon_table(&mut self, gpu: &Gpu) -> Result<Option<&Texture>, RenderError> {
        if self.polygon_table.is_none()
            && !(self.mesh.corner_ends.is_empty() && self.runs[0].is_sorted_by_key(|(_, run)| run.start))
        {
            let triangles = self.runs[0].iter().flat_map(|(_, run)| run.clone());
            let buffer = gpu.buffer(
                &triangles.map(|triangle| self.mesh.polygon_of(TriangleId::at(triangle)).0).collect::<Vec<_>>(),
            )?;
            let texture = gpu.make(glow::Context::create_texture, glow::Context::delete_texture)?;
            gpu.bind_texture(5, glow::TEXTURE_BUFFER, &texture, None);
            // SAFETY: the buffer is kept as long as the texture.
            unsafe { gpu.gl.tex_buffer(glow::TEXTURE_BUFFER, glow::R32UI, Some(buffer.name)) }
            self.polygon_table = Some((buffer, texture));
        }
        Ok(self.polygon_table.as_ref().map(|(_, texture)| texture))
    }

    /// A stand-in with about `share` of the elements. The first call starts making it, off this thread.
    pub fn proxy(&mut self, gpu: &Gpu, share: f64) -> Result<Option<&Indexed>, RenderError> {
        if self.proxy.is_none() {
            let making = self.proxy_in_making.get_or_insert_with(|| {
                let (cell, mesh) = (Arc::new(OnceLock::new()), self.mesh.clone());
                let result = cell.clone();
                if mesh.element_count() < 5000 {
                    _ = result.set(list_proxy(&mesh, share))
                } else {
                    rayon::spawn(move || _ = result.set(list_proxy(&mesh, share)))
                }
                cell
            });
            self.proxy = making
                .get()
                .map(|(indices, parts)| gpu.buffer(indices).map(|buffer| Indexed { buffer, parts: parts.clone() }))
                .transpose()?;
        }
        Ok(self.proxy.as_ref())
    }

    pub fn made_proxy(&self) -> Option<&Indexed> {
        self.proxy.as_ref()
    }

    pub fn made_edges(&self) -> Option<&Indexed> {
        self.edges.as_ref()
    }

    /// `range` must lie in `indices`, whose values must be this mesh's vertices, and `instances` in `placements`.
    pub fn draw(
        &self,
        gpu: &Gpu,
        mode: u32,
        (indices, range): (&Buffer, Range<usize>),
        (placements, instances): (&Buffer, Range<usize>),
        mirrored: bool,
    ) {
        const LAYOUTS: [(i32, u32); 5] =
            [(3, glow::FLOAT), (3, glow::FLOAT), (2, glow::FLOAT), (2, glow::FLOAT), (4, glow::UNSIGNED_SHORT)];
        let (gl, stride) = (&gpu.gl, size_of::<Placement>() as i32);
        // SAFETY: each enabled attribute has a value for every vertex or instance that the draw reads: a mesh's lists
        // are equally long, `formats` has checked its indices, and the callers take the ranges from these buffers.
        unsafe {
            for ((location, buffer), (width, kind)) in (0..).zip(&self.buffers).zip(LAYOUTS) {
                if let Some(buffer) = buffer {
                    gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.name));
                    gl.vertex_attrib_pointer_f32(location, width, kind, true, 0, 0);
                    gl.enable_vertex_attrib_array(location);
                } else {
                    gl.disable_vertex_attrib_array(location);
                }
            }
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(placements.name));
            for (location, offset) in (5..9).zip((instances.start as i32 * stride..).step_by(16)) {
                if location < 8 {
                    gl.vertex_attrib_pointer_f32(location, 4, glow::FLOAT, false, stride, offset);
                } else {
                    gl.vertex_attrib_pointer_i32(location, 2, glow::UNSIGNED_INT, stride, offset);
                }
                gl.vertex_attrib_divisor(location, 1);
                gl.enable_vertex_attrib_array(location);
            }
            gl.front_face(if mirrored { glow::CW } else { glow::CCW });
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices.name));
            gpu.drawing(|| {
                gl.draw_elements_instanced(
                    mode,
                    range.len() as i32,
                    glow::UNSIGNED_INT,
                    range.start as i32 * 4,
                    instances.len() as i32,
                )
            });
        }
    }
}

fn list_proxy(mesh: &Mesh, share: f64) -> Listed {
    let mut by_slot: BTreeMap<(u32, u32), Vec<u32>> = BTreeMap::new();
    let rough = proxy::simplified(mesh, (mesh.triangles.len() as f64 * share) as usize);
    rough.into_iter().for_each(|(index, triangle)| {
        by_slot.entry((glow::TRIANGLES, mesh.triangle_slots.of(index))).or_default().extend(triangle)
    });
    let step = share.recip() as usize | 1;
    (0..mesh.lines.len()).step_by(step).for_each(|index| {
        by_slot.entry((glow::LINES, mesh.line_slots.of(index))).or_default().extend(mesh.lines[index])
    });
    (0..mesh.points.len()).step_by(step).for_each(|index| {
        by_slot.entry((glow::POINTS, mesh.point_slots.of(index))).or_default().push(mesh.points[index])
    });
    let (mut indices, mut parts) = Listed::default();
    for ((mode, slot), own) in by_slot {
        parts.push(Part { slot, mode, indices: indices.len()..indices.len() + own.len() });
        indices.extend(own);
    }
    (indices, parts)
}
