//! A point cloud on the GPU. It needs no indices, and is uploaded a page at a time as it is drawn.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use glow::HasContext;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::attributes::{Placements, bind_attributes};
use super::mesh::Part;
use super::{Buffer, Gpu};
use crate::render::RenderError;
use crate::scene::{Color, Mesh, color_from_linear, linear_from_bytes};
use crate::world::{ColorBy, Coloring};

const PAGE: usize = if cfg!(test) { 1 << 9 } else { 1 << 20 };
/// A driver in software has its buffers in main memory, where more than this would be a second copy of a scan.
const MOST_KEPT_IN_SOFTWARE: usize = 4 * PAGE;

/// Some vertices, with a buffer for each attribute up to the colour.
pub(crate) struct Vertices {
    buffers: Vec<Option<Buffer>>,
    count: usize,
}

impl Vertices {
    pub fn at(gpu: &Gpu, positions: &[Vec3]) -> Result<Self, RenderError> {
        Ok(Self { buffers: vec![Some(gpu.buffer(positions)?)], count: positions.len() })
    }

    pub fn draw_all(&self, gpu: &Gpu, mode: u32, placements: Placements) {
        self.draw(gpu, mode, 0..self.count, placements);
    }

    fn draw(&self, gpu: &Gpu, mode: u32, range: Range<usize>, placements: Placements) {
        let (count, instances) = (range.end.min(self.count).saturating_sub(range.start), placements.1.len());
        bind_attributes(gpu, &self.buffers, None, placements);
        // SAFETY: each buffer has `count` values, and the callers take the instances from their placements.
        gpu.drawing(|| unsafe {
            gpu.gl.draw_arrays_instanced(mode, range.start as i32, count as i32, instances as i32)
        });
    }
}

pub(crate) struct GpuCloud {
    mesh: Arc<Mesh>,
    /// The one whose colours the buffers have in place of the mesh's.
    coloring: Option<Arc<Coloring>>,
    pages: FxHashMap<usize, Vertices>,
    /// One point of every so many.
    step: usize,
    share: Option<Vertices>,
}

impl GpuCloud {
    pub fn new(mesh: &Arc<Mesh>) -> Self {
        Self { mesh: mesh.clone(), coloring: None, pages: FxHashMap::default(), step: 1, share: None }
    }

    /// Each lies within one page.
    pub fn parts(&self) -> Vec<Part> {
        let paged = |(slot, indices): (u32, Range<usize>)| Part { slot, mode: glow::POINTS, indices }.in_pages(PAGE);
        self.mesh.point_slots.runs(self.mesh.points.len()).flat_map(paged).collect()
    }

    /// Those of about this share of the points.
    pub fn thinned_parts(&mut self, share: f64) -> Vec<Part> {
        let step = (share.recip() as usize).max(1);
        if !(step / 2..=step * 2).contains(&self.step) || self.step == 1 {
            (self.step, self.share) = (step, None);
        }
        let thinned = |(slot, run): (u32, Range<usize>)| Part {
            slot,
            mode: glow::POINTS,
            indices: run.start / self.step..run.end.div_ceil(self.step),
        };
        self.mesh.point_slots.runs(self.mesh.points.len()).map(thinned).collect()
    }

    /// Heights are the shader's to colour, since each instance has its own.
    pub fn use_coloring(&mut self, coloring: Option<&Arc<Coloring>>) {
        let coloring = coloring.filter(|own| own.by != ColorBy::Height);
        if self.coloring.as_ref() != coloring {
            *self = Self { coloring: coloring.cloned(), step: self.step, ..Self::new(&self.mesh) };
        }
    }

    fn upload(&self, gpu: &Gpu, count: usize, point: impl Fn(usize) -> usize + Sync) -> Result<Vertices, RenderError> {
        let mesh = &*self.mesh;
        let vertices =
            || (0..count).into_par_iter().with_min_len(1 << 14).map(|index| mesh.points.vertex(point(index)));
        macro_rules! gathered {
            ($values:expr) => {
                (!$values.is_empty())
                    .then(|| gpu.buffer(&Vec::from_par_iter(vertices().map(|vertex| $values[vertex as usize]))))
                    .transpose()?
            };
        }
        let colors = match self.coloring.as_deref() {
            Some(coloring @ Coloring { by: ColorBy::Field(name), .. }) => {
                let levels: [_; 256] =
                    std::array::from_fn(|byte| color_from_linear(linear_from_bytes([byte as u8; 3]).extend(1.0))[0]);
                let field = mesh.attributes.field(name);
                let color = |vertex| -> Color {
                    let [red, green, blue] = coloring
                        .color(field.map_or(f64::NAN, |own| own.value(vertex)))
                        .map(|byte| levels[usize::from(byte)]);
                    [red, green, blue, u16::MAX]
                };
                Some(gpu.buffer(&Vec::from_par_iter(vertices().map(color)))?)
            }
            _ => gathered!(mesh.colors),
        };
        Ok(Vertices {
            buffers: vec![
                gathered!(mesh.positions),
                gathered!(mesh.normals),
                gathered!(mesh.uvs[0]),
                gathered!(mesh.uvs[1]),
                colors,
            ],
            count,
        })
    }

    /// `range` is within one of [`Self::parts`].
    pub fn draw(&mut self, gpu: &Gpu, range: Range<usize>, placements: Placements) -> Result<(), RenderError> {
        let (first, count) = (range.start / PAGE * PAGE, self.mesh.points.len());
        if gpu.is_software && count > MOST_KEPT_IN_SOFTWARE {
            self.upload(gpu, range.len(), |index| range.start + index)?.draw_all(gpu, glow::POINTS, placements);
            gpu.settle();
            return Ok(());
        }
        let page = self
            .pages
            .remove(&first)
            .map_or_else(|| self.upload(gpu, PAGE.min(count - first), |index| first + index), Ok)?;
        self.pages.entry(first).or_insert(page).draw(
            gpu,
            glow::POINTS,
            range.start - first..range.end - first,
            placements,
        );
        Ok(())
    }

    /// `range` is within one of [`Self::thinned_parts`].
    pub fn draw_thinned(&mut self, gpu: &Gpu, range: Range<usize>, placements: Placements) -> Result<(), RenderError> {
        let (count, step) = (self.mesh.points.len(), self.step);
        // An even step would fall in with a scanner's rows, and draw stripes.
        let point = |index: usize| (index * step + (index.wrapping_mul(0x9E37_79B9) >> 12) % step).min(count - 1);
        let share = self.share.take().map_or_else(|| self.upload(gpu, count.div_ceil(step), point), Ok)?;
        self.share.insert(share).draw(gpu, glow::POINTS, range, placements);
        Ok(())
    }
}
