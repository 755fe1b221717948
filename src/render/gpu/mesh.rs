//! One mesh on the GPU. It is uploaded once, in steps if it is large. A new pose replaces only its vertices.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use glow::HasContext;

use super::allowance::{Allowance, STEP};
use super::attributes::{ATTRIBUTES, Attribute, Placements, bind_attributes};
use super::cloud::GpuCloud;
use super::texture::Texture;
use super::{Buffer, Gpu};
use crate::render::tangents::{Basis, Tangents};
use crate::render::{RenderError, proxy};
use crate::scene::{Mesh, NodeId, TriangleId};
use crate::world::PlacedMesh;

/// The elements of one kind that share a material slot.
#[derive(Clone)]
pub(crate) struct Part {
    pub slot: u32,
    /// `TRIANGLES`, `LINES` or `POINTS`.
    pub mode: u32,
    /// Among the indices of that mode. One that is drawn lies within one page.
    pub indices: Range<usize>,
}

impl Part {
    /// The same, cut at each multiple of `size`.
    pub fn in_pages(self, size: usize) -> impl Iterator<Item = Self> {
        let Self { slot, mode, indices: Range { start, end } } = self;
        let on_page = move |page: usize| start.max(page * size)..end.min((page + 1) * size);
        (start / size..end.div_ceil(size)).map(move |page| Self { slot, mode, indices: on_page(page) })
    }
}

/// An index buffer with its parts.
pub(crate) struct Indexed {
    pub buffer: Buffer,
    pub parts: Vec<Part>,
}

/// Tangents that are being made or are there, with what they follow in each slot.
#[derive(Clone)]
struct Making {
    bases: Vec<Option<Basis>>,
    made: Arc<OnceLock<Tangents>>,
}

/// A smaller mesh's proxy and tangents are always made at once.
pub(crate) const QUICK: usize = 5000;

pub(crate) struct GpuMesh {
    /// The pose whose vertices it has.
    mesh: Arc<Mesh>,
    /// Their copies of vertices come after the mesh's own in each buffer.
    tangents: Option<Making>,
    /// Others that are to replace them.
    next_tangents: Option<Making>,
    /// Whether its tangents have been brought to that pose.
    is_posed: bool,
    /// One for each attribute, then one for each of `pages`.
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
    proxy_in_making: Option<Arc<OnceLock<proxy::Listed>>>,
    /// A mesh of nothing but points has this in place of its buffers.
    pub cloud: Option<GpuCloud>,
}

/// The most indices in one buffer. A driver may clear a new buffer, and a huge one would stall the window.
/// Tests use small pages, so that their meshes have several.
pub(crate) const PAGE: usize = if cfg!(test) { 6 << 7 } else { 6 << 20 };
const MODES: [(u32, usize); 3] = [(glow::TRIANGLES, 3), (glow::LINES, 2), (glow::POINTS, 1)];

pub(crate) fn center_of(mesh: &Mesh) -> Vec3 {
    mesh.bounds.non_empty().map_or(Vec3::ZERO, |bounds| bounds.center().as_vec3())
}

impl GpuMesh {
    pub fn new(mesh: &Arc<Mesh>) -> Self {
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
                parts.extend(Part { slot: same_slot[0].0, mode, indices: start..end }.in_pages(PAGE));
            }
            pages.extend((0..end).step_by(PAGE).map(|first| (kind, first)));
        }
        let cloud = mesh.is_cloud().then(|| GpuCloud::new(mesh));
        let buffers = std::iter::repeat_with(|| None)
            .take(if cloud.is_some() { 0 } else { ATTRIBUTES.len() + pages.len() })
            .collect();
        let (cursor, edges, polygon_table, proxy, proxy_in_making) = Default::default();
        Self {
            mesh: mesh.clone(),
            tangents: None,
            next_tangents: None,
            is_posed: false,
            buffers,
            pages,
            parts: cloud.as_ref().map_or(parts, GpuCloud::parts),
            cloud,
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

    fn tangents(&self) -> Option<&Tangents> {
        self.tangents.as_ref()?.made.get()
    }

    pub fn has_tangents(&self, bases: &[Option<Basis>]) -> bool {
        self.tangents.as_ref().is_some_and(|own| own.bases == bases)
    }

    /// Returns whether new ones were ready. Then all has to be uploaded again, since they may add vertices.
    pub fn take_tangents(&mut self, placed: &PlacedMesh, waits: bool) -> bool {
        if let Some(next) = self.next_tangents.as_ref().filter(|_| waits) {
            next.made.wait();
        }
        let Some(next) = self.next_tangents.take_if(|next| next.made.get().is_some()) else { return false };
        *self = Self { tangents: Some(next), ..Self::new(&placed.mesh) };
        true
    }

    pub fn start_tangents(&mut self, placed: &PlacedMesh, bases: &[Option<Basis>]) {
        if self.has_tangents(bases) {
            self.next_tangents = None;
        } else if self.next_tangents.as_ref().is_none_or(|next| next.bases != bases) {
            let making = self.next_tangents.insert(Making { bases: bases.to_vec(), made: Arc::default() }).clone();
            let rest = placed.rest.as_ref().map_or(&placed.mesh, |rest| &rest.mesh).clone();
            let is_quick = rest.triangles.len() < QUICK;
            let make = move || _ = making.made.set(Tangents::of(&rest, &making.bases));
            if is_quick { make() } else { rayon::spawn(make) }
        }
    }

    /// A value for each of the mesh's vertices, then for each copy.
    fn with_copies<'a, T: bytemuck::Pod>(&self, values: &'a [T]) -> Vec<Cow<'a, [u8]>> {
        let copies = self.tangents().filter(|_| !values.is_empty()).map_or(&[][..], |tangents| &tangents.copies);
        let copied = copies.iter().flat_map(|&vertex| bytemuck::bytes_of(&values[vertex as usize])).copied();
        vec![Cow::Borrowed(bytemuck::cast_slice(values)), copied.collect()]
    }

    /// What one buffer holds, in pieces.
    fn content(&self, buffer: usize) -> Vec<Cow<'_, [u8]>> {
        let (mesh, tangents) = (&self.mesh, self.tangents());
        let (kind, first) = match ATTRIBUTES.get(buffer).map(|layout| layout.0) {
            Some(Attribute::Position) => return self.with_copies(&mesh.positions),
            Some(Attribute::Normal) => return self.with_copies(&mesh.normals),
            Some(Attribute::FirstUv) => return self.with_copies(&mesh.uvs[0]),
            Some(Attribute::SecondUv) => return self.with_copies(&mesh.uvs[1]),
            Some(Attribute::Color) => return self.with_copies(&mesh.colors),
            Some(Attribute::Tangent) => {
                return Vec::from_iter(tangents.map(|own| bytemuck::cast_slice(&own.values).into()));
            }
            None => self.pages[buffer - ATTRIBUTES.len()],
        };
        let triangles = tangents.map(|own| &own.triangles).filter(|split| !split.is_empty()).unwrap_or(&mesh.triangles);
        let (all, width) =
            ([triangles.as_flattened(), mesh.lines.as_flattened(), mesh.points.as_list()][kind], MODES[kind].1);
        let mut start = 0;
        let on_page = |(_, run): &(u32, Range<usize>)| {
            let indices = &all[run.start * width..run.end * width];
            let [from, to] = [first, first + PAGE].map(|place| place.saturating_sub(start).min(indices.len()));
            start += indices.len();
            Cow::Borrowed(bytemuck::cast_slice(&indices[from..to]))
        };
        self.runs[kind].iter().map(on_page).collect()
    }

    pub fn upload(&mut self, gpu: &Gpu, allowance: &mut Allowance) -> Result<bool, RenderError> {
        while self.cursor.0 < self.buffers.len() {
            let (pieces, mut written) = (self.content(self.cursor.0), self.cursor.1);
            let total: usize = pieces.iter().map(|piece| piece.len()).sum();
            if written == total {
                self.cursor = (self.cursor.0 + 1, 0);
                continue;
            }
            let Some(buffer) = &self.buffers[self.cursor.0] else {
                if !allowance.take(total) {
                    return Ok(false);
                }
                self.buffers[self.cursor.0] = Some(gpu.empty_buffer(total)?);
                continue;
            };
            let mut start = 0;
            for piece in &pieces {
                for step in piece.get(written.saturating_sub(start)..).unwrap_or_default().chunks(STEP) {
                    if !allowance.take(step.len()) {
                        self.cursor.1 = written;
                        return Ok(false);
                    }
                    gpu.write(buffer, written, step);
                    written += step.len();
                }
                start += piece.len();
            }
            self.cursor.1 = written;
        }
        Ok(true)
    }

    /// `placed` has the same polygons and as many vertices, and all of the last pose is uploaded.
    pub fn take_pose(&mut self, gpu: &Gpu, placed: &PlacedMesh) {
        let is_new = !Arc::ptr_eq(&self.mesh, &placed.mesh);
        if self.cloud.is_some() {
            if is_new {
                *self = Self::new(&placed.mesh);
            }
            return;
        }
        if is_new {
            self.center = center_of(placed);
            self.mesh = placed.mesh.clone();
            for attribute in [Attribute::Position as usize, Attribute::Normal as usize] {
                let (Some(buffer), mut start) = (&self.buffers[attribute], 0) else { continue };
                for piece in self.content(attribute).iter().filter(|piece| !piece.is_empty()) {
                    gpu.write(buffer, start, piece);
                    start += piece.len();
                }
            }
        }
        let is_stale = !std::mem::replace(&mut self.is_posed, true) || is_new;
        if let Some((tangents, buffer)) =
            self.tangents().zip(self.buffers[Attribute::Tangent as usize].as_ref()).filter(|_| is_stale)
        {
            gpu.write(buffer, 0, bytemuck::cast_slice(&tangents.in_pose(placed)));
        }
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
            self.weights = Some((joint, gpu.buffer(&self.with_copies(&shares).concat())?));
        }
        Ok(())
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Normal if self.cloud.is_some() => !self.mesh.normals.is_empty(),
            Attribute::Color if self.cloud.is_some() => !self.mesh.colors.is_empty(),
            _ => self.buffers.get(attribute as usize).is_some_and(Option::is_some),
        }
    }

    /// The buffer that holds a part's indices, and where.
    pub fn indices(&self, part: &Part) -> Option<(&Buffer, Range<usize>)> {
        let first = part.indices.start / PAGE * PAGE;
        let page = self.pages.iter().position(|&(kind, own)| (MODES[kind].0, own) == (part.mode, first))?;
        Some((
            self.buffers.get(ATTRIBUTES.len() + page)?.as_ref()?,
            part.indices.start - first..part.indices.end - first,
        ))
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

    pub fn provide_polygon_table(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        if self.polygon_table.is_none()
            && !(self.mesh.corner_ends.is_empty() && self.runs[0].is_sorted_by_key(|(_, run)| run.start))
        {
            let triangles = self.runs[0].iter().flat_map(|(_, run)| run.clone());
            let buffer = gpu.buffer(
                &triangles.map(|triangle| self.mesh.polygon_of(TriangleId::at(triangle)).0).collect::<Vec<_>>(),
            )?;
            let texture = gpu.table_texture(glow::R32UI, &buffer)?;
            self.polygon_table = Some((buffer, texture));
        }
        Ok(())
    }

    /// The polygon of each triangle in the buffer, unless those are the same numbers.
    pub fn polygon_table(&self) -> Option<&Texture> {
        self.polygon_table.as_ref().map(|(_, texture)| texture)
    }

    /// A stand-in with about `share` of the elements. The first call starts making it, off this thread unless
    /// it is wanted `at_once`.
    pub fn proxy(&mut self, gpu: &Gpu, share: f64, at_once: bool) -> Result<Option<&Indexed>, RenderError> {
        if self.proxy.is_none() {
            let making = self.proxy_in_making.get_or_insert_with(|| {
                let (cell, mesh) = (Arc::new(OnceLock::new()), self.mesh.clone());
                let result = cell.clone();
                if at_once || mesh.element_count() < QUICK {
                    _ = result.set(proxy::listed(&mesh, share))
                } else {
                    rayon::spawn(move || _ = result.set(proxy::listed(&mesh, share)))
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
        placements: Placements,
        mirrored: bool,
    ) {
        let (gl, instances) = (&gpu.gl, placements.1.clone());
        bind_attributes(gpu, &self.buffers, self.weights.as_ref().map(|(_, buffer)| buffer), placements);
        // SAFETY: each enabled attribute has a value for every vertex or instance that the draw reads: a mesh's lists
        // are equally long, `formats` has checked its indices, and the callers take the ranges from these buffers.
        unsafe {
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
