//! A rough stand-in for a heavy mesh, drawn while the view moves. It is never picked.

use glam::Vec3A;
use rustc_hash::FxHashMap;

use crate::scene::Mesh;

/// About `most` triangles, each with its slot: those left when the vertices in each cell of a grid are merged.
pub(super) fn simplified(mesh: &Mesh, most: usize) -> Vec<(u32, [u32; 3])> {
    // A closed surface crosses about four times as many cells as one side of the grid has, with two triangles in each.
    let cells = (most as f64 / 8.0).sqrt().max(2.0);
    let (corner, scale) = (mesh.bounds.min.as_vec3a(), (0.999 * cells / mesh.bounds.size().max_element()) as f32);
    let (mut firsts, mut merged, mut last) = (FxHashMap::default(), vec![0; mesh.positions.len()], (u64::MAX, 0));
    firsts.reserve(most.min(mesh.positions.len()));
    for vertex in mesh.drawn_vertices() {
        // Adding 2²³ leaves the whole number in the last bits.
        let place =
            ((Vec3A::from(mesh.positions[vertex as usize]) - corner) * scale - 0.5).max(Vec3A::ZERO) + 8_388_608.0;
        let cell = place.to_array().iter().fold(0, |cell, along| cell << 16 | u64::from(along.to_bits() as u16));
        // Vertices that follow each other mostly share their cell.
        if cell != last.0 {
            last = (cell, *firsts.entry(cell).or_insert(vertex));
        }
        merged[vertex as usize] = last.1;
    }
    let mut left = Vec::with_capacity(most.min(mesh.triangles.len()));
    for (slot, run) in mesh.triangle_slots.runs(mesh.triangles.len()) {
        for &[a, b, c] in &mesh.triangles[run] {
            let (a, b, c) = (merged[a as usize], merged[b as usize], merged[c as usize]);
            if (a != b) & (b != c) & (c != a) {
                left.push((slot, [a, b, c]));
            }
        }
    }
    left
}
