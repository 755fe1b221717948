//! For files that give normals, colours or texture coordinates to a polygon's corners, where a mesh has them on vertices.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Gives each vertex a copy for every further look that its corners want.
pub(super) struct Splitting<Look> {
    /// The file's vertex for each of the mesh's. The copies come last.
    pub sources: Vec<u32>,
    /// `None` for a vertex that no corner has.
    looks: Vec<Option<Look>>,
    copies: FxHashMap<(u32, Look), u32>,
}

impl<Look: Copy + Eq + Hash> Splitting<Look> {
    pub fn new(vertex_count: usize) -> Self {
        Self {
            sources: (0..vertex_count as u32).collect(),
            looks: vec![None; vertex_count],
            copies: FxHashMap::default(),
        }
    }

    /// The vertex itself, or its copy that has this look.
    pub fn vertex(&mut self, vertex: u32, look: Look) -> u32 {
        if *self.looks[vertex as usize].get_or_insert(look) == look {
            return vertex;
        }
        *self.copies.entry((vertex, look)).or_insert_with(|| {
            self.sources.push(vertex);
            self.looks.push(Some(look));
            self.sources.len() as u32 - 1
        })
    }

    /// One part of each vertex's look.
    pub fn values<T: Copy>(&self, absent: T, part: impl Fn(&Look) -> T) -> Vec<T> {
        self.looks.iter().map(|look| look.as_ref().map_or(absent, &part)).collect()
    }
}
