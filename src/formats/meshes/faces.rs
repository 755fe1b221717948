//! Faces as PLY and OFF list them. They may come before the vertices that triangulating needs.

use glam::Vec2;

use super::splitting::Splitting;
use crate::formats::{Error, Reading, TOO_FEW_CORNERS, limits};
use crate::scene::{Color, MeshData, WHITE};

#[inline]
pub(crate) fn vertex_index(value: f64, count: usize) -> Result<u32, Error> {
    let index = value as u32;
    if f64::from(index) == value && (index as usize) < count {
        Ok(index)
    } else {
        Err(Error::new(format!("index {value} is out of range: there are {count} vertices")))
    }
}

#[derive(Default)]
pub(crate) struct Faces {
    pub corners: Vec<u32>,
    pub sizes: Vec<u32>,
    /// For each corner.
    pub uvs: Vec<Vec2>,
    /// For each face.
    pub colors: Vec<Color>,
    pub slots: Vec<u32>,
    too_small: usize,
}

impl Faces {
    #[inline]
    pub fn push(&mut self, indices: &[f64], vertex_count: usize) -> Result<(), Error> {
        limits::CORNERS.check(indices.len())?;
        if indices.len() < 3 {
            self.too_small += 1;
            self.corners.extend([vertex_index(indices.first().copied().unwrap_or(0.0), vertex_count)?; 3]);
        } else {
            for &index in indices {
                self.corners.push(vertex_index(index, vertex_count)?);
            }
        }
        self.sizes.push(indices.len().max(3) as u32);
        Ok(())
    }

    pub fn push_strips(&mut self, indices: &[f64], vertex_count: usize) -> Result<(), Error> {
        for (step, corners) in indices.split(|&index| index == -1.0).flat_map(|strip| strip.windows(3).enumerate()) {
            let order = if step % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] };
            self.push(&order.map(|corner| corners[corner]), vertex_count)?;
        }
        Ok(())
    }

    pub fn add_to(mut self, data: &mut MeshData, reading: &Reading) -> Result<(), Error> {
        reading.warnings.add_times(self.too_small, TOO_FEW_CORNERS);
        limits::TRIANGLES.check(self.corners.len() - 2 * self.sizes.len())?;
        if !self.uvs.is_empty() || !self.colors.is_empty() {
            self.split_vertices(data);
        }
        if self.corners.len() == 3 * self.sizes.len() && self.slots.is_empty() {
            data.push_triangles(self.corners);
            return Ok(());
        }
        data.triangles.reserve(self.corners.len() - 2 * self.sizes.len());
        let mut rest = &self.corners[..];
        for (face, &size) in self.sizes.iter().enumerate() {
            if let Some(&slot) = self.slots.get(face) {
                data.triangle_slots.start(data.triangles.len(), slot);
            }
            let corners;
            (corners, rest) = rest.split_at(size as usize);
            data.push_polygon(corners);
        }
        Ok(())
    }

    fn split_vertices(&mut self, data: &mut MeshData) {
        // Where the vertices have colours of their own, those win.
        let use_colors = data.colors.is_empty() && !self.colors.is_empty();
        let mut splitting = Splitting::new(data.positions.len());
        let faces = self.sizes.iter().enumerate().flat_map(|(face, &size)| std::iter::repeat_n(face, size as usize));
        for ((index, corner), face) in self.corners.iter_mut().enumerate().zip(faces) {
            let color = self.colors.get(face).copied().filter(|_| use_colors).unwrap_or(WHITE);
            let uv = self.uvs.get(index).copied().unwrap_or_default();
            *corner = splitting.vertex(*corner, (uv.to_array().map(f32::to_bits), color));
        }
        data.gather_vertices(&splitting.sources);
        if !self.uvs.is_empty() {
            data.uvs[0] = splitting.values(Vec2::ZERO, |(uv, _)| Vec2::from_array(uv.map(f32::from_bits)));
        }
        if use_colors {
            data.colors = splitting.values(WHITE, |&(_, color)| color);
        }
    }
}
