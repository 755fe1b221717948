//! A rough stand-in for a heavy mesh, drawn while the view moves. It is never picked.

use glam::Vec3A;

use crate::scene::Mesh;

/// About `most` triangles, each with its slot: those left when the vertices in each cell of a grid are merged.
pub(super) fn simplified(mesh: &Mesh, most: usize) -> Vec<(u32, [u32; 3])> {
    // A closed surface crosses about four times as many cells as one side of the grid has, with two triangles in each.
    let merged = first_in_cell(mesh, (most as f64 / 8.0).sqrt().clamp(2.0, 1000.0));
    let (mut left, mut room) = (Vec::with_capacity(most.min(mesh.triangles.len())), [[0; 3]; 256]);
    for (slot, run) in mesh.triangle_slots.runs(mesh.triangles.len()) {
        for some in mesh.triangles[run].chunks(room.len()) {
            // Each is written, and the next overwrites one that has collapsed: a branch would often be guessed wrong.
            let mut count = 0;
            for &[a, b, c] in some {
                let (a, b, c) = (merged[a as usize], merged[b as usize], merged[c as usize]);
                room[count] = [a, b, c];
                count += usize::from((a != b) & (b != c) & (c != a));
            }
            left.extend(room[..count].iter().map(|&triangle| (slot, triangle)));
        }
    }
    left
}

/// For each vertex, the one that stands for it in a grid of so many cells along a side.
fn first_in_cell(mesh: &Mesh, along: f64) -> Vec<u32> {
    let (corner, scale) = (mesh.bounds.min.as_vec3a(), (0.999 * along / mesh.bounds.size().max_element()) as f32);
    let (count, side) = (mesh.positions.len(), along.ceil() as u32);
    // In a fine grid cells share their places here. One that has lost its place only merges a little less.
    let mut firsts = vec![0_u32; (side.pow(3) as usize).min(4 * count).next_power_of_two()];
    let (mut cells, mut merged, mask) = (vec![u32::MAX; count], vec![0; count], firsts.len() - 1);
    for vertex in mesh.drawn_vertices() {
        // Adding 2²³ leaves the whole number in the last bits.
        let place =
            ((Vec3A::from(mesh.positions[vertex as usize]) - corner) * scale - 0.5).max(Vec3A::ZERO) + 8_388_608.0;
        let cell = place.to_array().iter().fold(0, |cell, along| cell * side + (along.to_bits() & 1023));
        let first = &mut firsts[cell as usize & mask];
        *first = std::hint::select_unpredictable(cells[*first as usize] == cell, *first, vertex);
        (cells[vertex as usize], merged[vertex as usize]) = (cell, *first);
    }
    merged
}
