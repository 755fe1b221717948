//! Meshes on the GPU. Each is uploaded once, in steps if it is large. A new pose replaces only its vertices.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use glow::HasContext;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gpu::{Buffer, Gpu, Texture};
use super::projection::Placement;
use super::{RenderError, proxy};
use crate::scene::{Mesh, NodeId, TriangleId};
use crate::world::{PlacedMesh, Stage};

/// The elements of one kind that share a material slot.
#[derive(Clone)]
pub(super) struct Part {
    pub slot: u32,
    /// `TRIANGLES`, `LINES` or `POINTS`.
    pub mode: u32,
    /// Among the indices of that mode. It lies within one page.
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
    /// Positions, normals, two sets of coordinates and colours, as the shader numbers them; then one for each of `pages`.
    buffers: Vec<Option<Buffer>>,
    /// Which of triangles, lines and points each index buffer holds, and the first of their indices that is in it.
    pages: Vec<(usize, usize)>,
    pub parts: Vec<Part>,
    /// For triangles, lines and points: their runs in the order of the buffer, which has each slot's together.
    runs: [Vec<(u32, Range<usize>)>; 3],
    /// How far the upload has come: the buffer, and the bytes in it.
    cursor: (usize, usize),
    /// Subtracted from positions before they are transformed, which keeps far-away ones from jittering.
    pub center: Vec3,
    edges: Option<Indexed>,
    polygon_table: Option<(Buffer, Texture)>,
    /// A joint, and its share of each vertex.
    weights: Option<(Option<NodeId>, Buffer)>,
    proxy: Option<Indexed>,
    proxy_in_making: Option<Arc<OnceLock<Listed>>>,
}

#[derive(Default)]
pub(super) struct Meshes {
    by_key: FxHashMap<u64, GpuMesh>,
    /// The layout whose meshes are all there.
    complete_for: Option<u64>,
}

impl Meshes {
    /// Drops what the stage doesn't use and uploads what it lacks, until `allowance` bytes are spent.
    /// Returns whether all is there.
    pub fn provide(&mut self, gpu: &Gpu, stage: &Stage, allowance: &mut usize) -> Result<bool, RenderError> {
        if self.complete_for != Some(stage.layout) {
            self.complete_for = None;
            let wanted: FxHashSet<_> = stage.meshes.iter().map(|placed| placed.key).collect();
            self.by_key.retain(|key, _| wanted.contains(key));
            for placed in stage.meshes.iter() {
                if !self
                    .by_key
                    .entry(placed.key)
                    .or_insert_with(|| GpuMesh::new(&placed.mesh))
                    .upload(gpu, allowance)?
                {
                    return Ok(false);
                }
            }
            self.complete_for = Some(stage.layout);
        }
        // All at once, whatever the allowance: half a pose is no picture.
        for placed in stage.deformed_meshes() {
            self.get(placed)?.take_pose(gpu, &placed.mesh);
        }
        Ok(true)
    }

    pub fn get(&mut self, placed: &PlacedMesh) -> Result<&mut GpuMesh, RenderError> {
        self.by_key.get_mut(&placed.key).ok_or_else(|| "a mesh was drawn before it was uploaded".into())
    }
}

const ATTRIBUTES: usize = 5;
/// The most indices in one buffer. A driver may clear a new buffer, and a huge one would stall the window.
/// Tests use small pages, so that their meshes have several.
pub(super) const PAGE: usize = if cfg!(test) { 6 << 7 } else { 6 << 20 };
const MODES: [(u32, usize); 3] = [(glow::TRIANGLES, 3), (glow::LINES, 2), (glow::POINTS, 1)];

/// Where the shader reads `GpuMesh::weights`.
const WEIGHT_LOCATION: u32 = 9;

fn center_of(mesh: &Mesh) -> Vec3 {
    mesh.bounds.non_empty().map_or(Vec3::ZERO, |bounds| bounds.center().as_vec3())
}

impl GpuMesh {
    fn new(mesh: &Arc<Mesh>) -> Self {
        let slots = [
            (&mesh.triangle_slots, mesh.triangles.len()),
            (&mesh.line_slots, mesh.lines.len()),
            (&mesh.point_slots, mesh.points.len()),
        ];
        let mut runs = slots.map(|(slots, count)| slots.runs(count).collect::<Vec<_>>());
        let (mut parts, mut pages) = (Vec::new(), Vec::new());
        for (kind, (runs, (mode, width))) in runs.iter_mut().zip(MODES).enumerate() {
            runs.sort_by_key(|(slot, _)| *slot);
            let mut end = 0;
            for same_slot in runs.chunk_by(|a, b| a.0 == b.0) {
                let start = end;
                end += same_slot.iter().map(|(_, run)| run.len() * width).sum::<usize>();
                let on_page = |page: usize| start.max(page * PAGE)..end.min((page + 1) * PAGE);
                parts.extend((start / PAGE..end.div_ceil(PAGE)).map(|page| Part {
                    slot: same_slot[0].0,
                    mode,
                    indices: on_page(page),
                }));
            }
            pages.extend((0..end).step_by(PAGE).map(|first| (kind, first)));
        }
        let buffers = std::iter::repeat_with(|| None).take(ATTRIBUTES + pages.len()).collect();
        let (cursor, edges, polygon_table, proxy, proxy_in_making) = Default::default();
        Self {
            mesh: mesh.clone(),
            buffers,
            pages,
            parts,
            runs,
            cursor,
            center: center_of(mesh),
            weights: None,
            edges,
            polygon_table,
            proxy,
            proxy_in_making,
        }
    }

    /// What one buffer holds, in pieces.
    fn content<'a>(&self, mesh: &'a Mesh, buffer: usize) -> Vec<&'a [u8]> {
        use bytemuck::cast_slice as bytes;
        let (kind, first) = match buffer {
            0 => return vec![bytes(&mesh.positions)],
            1 => return vec![bytes(&mesh.normals)],
            2 | 3 => return vec![bytes(&mesh.uvs[buffer - 2])],
            4 => return vec![bytes(&mesh.colors)],
            _ => self.pages[buffer - ATTRIBUTES],
        };
        let (all, width) =
            ([mesh.triangles.as_flattened(), mesh.lines.as_flattened(), &mesh.points][kind], MODES[kind].1);
        let mut start = 0;
        let on_page = |(_, run): &(u32, Range<usize>)| {
            let indices = &all[run.start * width..run.end * width];
            let [from, to] = [first, first + PAGE].map(|place| place.saturating_sub(start).min(indices.len()));
            start += indices.len();
            bytes(&indices[from..to])
        };
        self.runs[kind].iter().map(on_page).collect()
    }

    fn upload(&mut self, gpu: &Gpu, allowance: &mut usize) -> Result<bool, RenderError> {
        while self.cursor.0 < self.buffers.len() {
            let pieces = self.content(&self.mesh, self.cursor.0);
            let slot = &mut self.buffers[self.cursor.0];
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
                *slot = Some(gpu.empty_buffer(total)?);
                *allowance = allowance.saturating_sub(total / 2 + 4096);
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

    /// `mesh` has the same polygons and as many vertices, and all of the last is uploaded.
    fn take_pose(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) {
        if Arc::ptr_eq(&self.mesh, mesh) {
            return;
        }
        for (buffer, values) in self.buffers.iter().zip([&mesh.positions, &mesh.normals]) {
            if let Some(buffer) = buffer {
                gpu.write(buffer, 0, bytemuck::cast_slice(values));
            }
        }
        self.center = center_of(mesh);
        self.mesh = mesh.clone();
    }

    /// `shares` gives a number for each vertex.
    pub fn provide_weights(
        &mut self,
        gpu: &Gpu,
        joint: Option<NodeId>,
        shares: impl FnOnce() -> Vec<f32>,
    ) -> Result<(), RenderError> {
        if self.weights.as_ref().is_none_or(|(known, _)| *known != joint) {
            let mut shares = shares();
            shares.resize(self.mesh.positions.len(), 0.0);
            self.weights = Some((joint, gpu.buffer(&shares)?));
        }
        Ok(())
    }

    pub fn has_attribute(&self, location: usize) -> bool {
        self.buffers[location].is_some()
    }

    /// The buffer that holds a part's indices, and where.
    pub fn indices(&self, part: &Part) -> Option<(&Buffer, Range<usize>)> {
        let first = part.indices.start / PAGE * PAGE;
        let page = self.pages.iter().position(|&(kind, own)| (MODES[kind].0, own) == (part.mode, first))?;
        Some((self.buffers[ATTRIBUTES + page].as_ref()?, part.indices.start - first..part.indices.end - first))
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
            let weights = ((WEIGHT_LOCATION, self.weights.as_ref().map(|(_, buffer)| buffer)), (1, glow::FLOAT));
            for ((location, buffer), (width, kind)) in
                (0..).zip(self.buffers.iter().map(Option::as_ref)).zip(LAYOUTS).chain([weights])
            {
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
    for (index, triangle) in rough {
        by_slot.entry((glow::TRIANGLES, mesh.triangle_slots.of(index))).or_default().extend(triangle)
    }
    let step = share.recip() as usize | 1;
    for index in (0..mesh.lines.len()).step_by(step) {
        by_slot.entry((glow::LINES, mesh.line_slots.of(index))).or_default().extend(mesh.lines[index]);
    }
    for index in (0..mesh.points.len()).step_by(step) {
        by_slot.entry((glow::POINTS, mesh.point_slots.of(index))).or_default().push(mesh.points[index]);
    }
    let (mut indices, mut parts) = Listed::default();
    for ((mode, slot), own) in by_slot {
        parts.push(Part { slot, mode, indices: indices.len()..indices.len() + own.len() });
        indices.extend(own);
    }
    (indices, parts)
}
