//! Fills the cut of a section plane, and draws its outline.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::Painting;
use crate::analysis::Cut;
use crate::geom::Aabb;
use crate::scene::{Mesh, MeshData, Paint, linear_from_bytes};

const FILL: [u8; 3] = [226, 104, 72];
/// The usual fill would pass for a thin wall.
const FILL_AMONG_WALLS: [u8; 3] = [150, 154, 162];
const OUTLINE: [u8; 3] = [255, 238, 214];

impl Painting {
    /// A fill that clicks go through lets what they hit show through.
    pub fn section(&mut self, cut: &Cut, is_solid: bool) {
        let segments = cut.pieces.iter().flat_map(|piece| &piece.segments);
        let Some(bounds) = Aabb::around(segments.clone().flatten().copied()).non_empty() else { return };
        let (normal, across) = (cut.plane.normal, cut.plane.normal.any_orthonormal_vector());
        // Just inside, or it might count as cut away as a whole.
        let origin = bounds.center() - normal * (cut.plane.height(bounds.center()) + bounds.magnitude() * 1e-12);
        let world = DAffine3::from_mat3_translation(DMat3::from_cols(across, normal.cross(across), normal), origin);
        let flat = |point: DVec3| (world.matrix3.transpose() * (point - origin)).truncate();
        let (mut data, mut cutter, mut indices) = (MeshData::default(), earcut::Earcut::new(), Vec::<u32>::new());
        for face in cut.pieces.iter().flat_map(|piece| &piece.faces) {
            let (first, mut starts) = (data.positions.len() as u32, Vec::new());
            let points: Vec<_> = face.iter().flat_map(|outline| &outline.corners).map(|&corner| flat(corner)).collect();
            for outline in &face[..face.len() - 1] {
                starts.push(starts.last().unwrap_or(&0) + outline.corners.len() as u32);
            }
            cutter.earcut(points.iter().map(|point| point.to_array()), &starts, &mut indices);
            for &[a, b, c] in indices.as_chunks().0 {
                let [p, q, r] = [a, b, c].map(|corner| points[corner as usize]);
                data.triangles.push(
                    if (q - p).perp_dot(r - p) < 0.0 { [a, c, b] } else { [a, b, c] }.map(|corner| first + corner),
                );
            }
            data.positions.extend(points.iter().map(|point| point.as_vec2().extend(0.0)));
        }
        data.line_slots.start(0, 1);
        for ends in segments {
            let first = data.positions.len() as u32;
            data.positions.extend(ends.map(|end| flat(end).as_vec2().extend(0.0)));
            data.lines.push([first, first + 1]);
        }
        let fill = if self.shows_walls { FILL_AMONG_WALLS } else { FILL };
        let colors =
            [linear_from_bytes(fill).extend(if is_solid { 1.0 } else { 0.5 }), linear_from_bytes(OUTLINE).extend(1.0)];
        let materials = colors.map(|color| self.material(Paint::Section, color, true)).into();
        data.discard_non_finite();
        self.add(Arc::new(Mesh::new(data)), world, materials);
    }
}
