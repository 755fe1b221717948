//! A rough stand-in for a heavy mesh, drawn while the view moves. It is never picked.

use rustc_hash::FxHashMap;

use crate::scene::Mesh;

/// About `most` triangles, each with its number: those left when the vertices in each cell of a grid are merged.
pub(super) fn simplified(mesh: &Mesh, most: usize) -> Vec<(usize, [u32; 3])> {
    // A closed surface crosses about four times as many cells as one side of the grid has, with two triangles in each.
    let cells = (most as f64 / 8.0).sqrt().max(2.0);
    let scale = cells / mesh.bounds.size().max_element();
    let (mut firsts, mut merged) = (FxHashMap::default(), vec![u32::MAX; mesh.positions.len()]);
    let mut merge = |vertex: u32| {
        if merged[vertex as usize] == u32::MAX {
            let cell = ((mesh.position(vertex) - mesh.bounds.min) * scale * 0.999).as_uvec3();
            merged[vertex as usize] = *firsts.entry(cell).or_insert(vertex);
        }
        merged[vertex as usize]
    };
    mesh.triangles
        .iter()
        .map(|triangle| triangle.map(&mut merge))
        .enumerate()
        .filter(|(_, [a, b, c])| a != b && b != c && c != a)
        .collect()
}
