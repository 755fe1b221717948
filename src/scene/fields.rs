//! A scan's further values for each vertex, such as its intensity. They only pass through edits and saves.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    /// As PLY names it, such as `float` or `uchar`.
    pub scalar: String,
    /// Of one value, in bytes.
    pub size: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Fields {
    pub columns: Vec<Column>,
    /// A row for each vertex, with its values in little-endian order.
    pub rows: Vec<u8>,
}

impl Fields {
    pub fn row_size(&self) -> usize {
        self.columns.iter().map(|column| column.size).sum()
    }

    /// Where a column's value is within a row.
    pub fn place_of(&self, wanted: &Column) -> Option<std::ops::Range<usize>> {
        let before = &self.columns[..self.columns.iter().position(|column| column == wanted)?];
        let start = before.iter().map(|column| column.size).sum();
        Some(start..start + wanted.size)
    }

    /// Replaces the rows by those listed.
    pub(super) fn gather(&mut self, vertices: &[u32]) {
        let size = self.row_size();
        self.rows = vertices.iter().flat_map(|&vertex| &self.rows[vertex as usize * size..][..size]).copied().collect();
    }
}
