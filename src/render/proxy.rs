//! A rough stand-in for a heavy mesh, drawn while the view moves. It is never picked.

use std::collections::BTreeMap;

use glam::Vec3A;

use super::gpu::mesh::Part;
use crate::scene::Mesh;

/// Indices with their parts, before they are uploaded.
pub(super) type Listed = (Vec<u32>, Vec<Part>);

/// With about `share` of its triangles, lines and points.
pub(super) fn listed(mesh: &Mesh, share: f64) -> Listed {
    let mut by_slot: BTreeMap<(u32, u32), Vec<u32>> = BTreeMap::new();
    let rough = simplified(mesh, (mesh.triangles.len() as f64 * share) as usize);
    for run in rough.chunk_by(|a, b| a.0 == b.0) {
        by_slot.entry((glow::TRIANGLES, run[0].0)).or_default().extend(run.iter().flat_map(|(_, corners)| corners));
    }
    let step = share.recip() as usize | 1;
    for index in (0..mesh.lines.len()).step_by(step) {
        by_slot.entry((glow::LINES, mesh.line_slots.of(index))).or_default().extend(mesh.lines[index]);
    }
    for index in (0..mesh.points.len()).step_by(step) {
        by_slot.entry((glow::POINTS, mesh.point_slots.of(index))).or_default().push(mesh.points.vertex(index));
    }
    let (mut indices, mut parts) = Listed::default();
    for ((mode, slot), own) in by_slot {
        parts.push(Part { slot, mode, indices: indices.len()..indices.len() + own.len() });
        indices.extend(own);
    }
    (indices, parts)
}

/// About `most` triangles, each with its slot: those left when the vertices in each cell of a grid are merged.
fn simplified(mesh: &Mesh, most: usize) -> Vec<(u32, [u32; 3])> {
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
