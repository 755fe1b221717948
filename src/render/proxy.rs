//! A rough stand-in for a heavy mesh, drawn while the view moves. It is never picked.

use glam::Vec3A;
use rustc_hash::FxHashMap;

use crate::scene::Mesh;

/// About `most` triangles, each with its slot: those left when the vertices in each cell of a grid are merged.
pub(super) fn simplified(mesh: &Mesh, most: usize) -> Vec<(u32, [u32; 3])> {
    // A closed surface crosses about four times as many cells as one side of the grid has, with two triangles in each.
    let cells = (most as f64 / 8.0).sqrt().max(2.0);
    let (corner, scale) = (mesh.bounds.min.as_vec3a(), (0.999 * cells / mesh.bounds.size().max_element()) as f32);
    let (mut firsts, mut merged, mut last) = (FxHashMap::default(), vec![0; mesh.positions.len()], None);
    for vertex in mesh.drawn_vertices() {
        let cell = ((Vec3A::from(mesh.positions[vertex as usize]) - corner) * scale).as_ivec3();
        // Vertices that follow each other mostly share their cell.
        last = last.filter(|&(known, _)| known == cell);
        merged[vertex as usize] = last.get_or_insert_with(|| (cell, *firsts.entry(cell).or_insert(vertex))).1;
    }
    let mut left = Vec::new();
    for (slot, run) in mesh.triangle_slots.runs(mesh.triangles.len()) {
        let triangles = mesh.triangles[run].iter().map(|triangle| triangle.map(|vertex| merged[vertex as usize]));
        left.extend(triangles.filter(|[a, b, c]| (a != b) & (b != c) & (c != a)).map(|triangle| (slot, triangle)));
    }
    left
}
