//! The rows that a mesh's vertices get in a saved table.

use crate::scene::MeshData;

/// They are in the order of the vertices' numbers.
pub(in crate::formats) struct VertexRows {
    first: u32,
    count: u32,
    /// The vertex in each row, and the row of each vertex. Both are empty where those are the same.
    order: Vec<u32>,
    rows: Vec<u32>,
}

impl VertexRows {
    /// Copies of one vertex share a row again, if they would be written the same.
    pub fn new(mesh: &MeshData, first: usize, mut are_same: impl FnMut(u32, u32) -> bool) -> Self {
        let (first, count) = (first as u32, mesh.positions.len() as u32);
        if mesh.numbers.is_sorted_by(|a, b| a < b) {
            return Self { first, count, order: Vec::new(), rows: Vec::new() };
        }
        let mut sorted: Vec<_> = (0..count).collect();
        sorted.sort_by_key(|&vertex| mesh.number(vertex));
        let (mut order, mut rows) = (Vec::new(), vec![0; sorted.len()]);
        for copies in sorted.chunk_by(|&a, &b| mesh.number(a) == mesh.number(b)) {
            let start = order.len();
            for &vertex in copies {
                // A fan's tip may have thousands of copies, all different.
                let same = (start..order.len()).take(16).find(|&row| are_same(order[row], vertex));
                rows[vertex as usize] = same.unwrap_or(order.len()) as u32;
                order.extend(same.is_none().then_some(vertex));
            }
        }
        Self { first, count: order.len() as u32, order, rows }
    }

    /// The row after its last.
    pub fn end(&self) -> usize {
        self.first as usize + self.count as usize
    }

    pub fn vertices(&self) -> impl Iterator<Item = u32> {
        (0..self.count).map(|row| self.order.get(row as usize).copied().unwrap_or(row))
    }

    #[inline]
    pub fn row(&self, vertex: u32) -> u32 {
        self.first + self.rows.get(vertex as usize).copied().unwrap_or(vertex)
    }
}
