//! For files that give normals, colours or texture coordinates to a polygon's corners, where a mesh has them on vertices.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A vertex has seldom more copies than this. Those after them are found by hashing, which misses the cache.
const CHAINED: usize = 8;

/// Finds a vertex's copies by their looks.
pub(crate) struct Copies<Look> {
    /// For a vertex or a copy, the next copy. Zero, which is none's number, ends the chain.
    next: Vec<u32>,
    further: FxHashMap<(u32, Look), u32>,
}

impl<Look> Default for Copies<Look> {
    fn default() -> Self {
        Self { next: Vec::new(), further: FxHashMap::default() }
    }
}

impl<Look: Eq + Hash> Copies<Look> {
    /// The copy that `has_look`, or else `fresh`, the next unused number, which becomes that copy's.
    pub fn with_look(&mut self, vertex: u32, look: Look, fresh: u32, has_look: impl Fn(usize) -> bool) -> u32 {
        self.next.resize(fresh as usize, 0);
        let mut last = vertex as usize;
        for _ in 0..CHAINED {
            match self.next[last] {
                0 => {
                    self.next[last] = fresh;
                    return fresh;
                }
                copy if has_look(copy as usize) => return copy,
                copy => last = copy as usize,
            }
        }
        *self.further.entry((vertex, look)).or_insert(fresh)
    }
}

/// Gives each vertex a copy for every further look that its corners want.
pub(crate) struct Splitting<Look> {
    /// The file's vertex for each of the mesh's. The copies come last.
    pub sources: Vec<u32>,
    /// `None` for a vertex that no corner has.
    looks: Vec<Option<Look>>,
    copies: Copies<Look>,
}

impl<Look: Copy + Eq + Hash> Splitting<Look> {
    pub fn new(vertex_count: usize) -> Self {
        Self { sources: (0..vertex_count as u32).collect(), looks: vec![None; vertex_count], copies: Copies::default() }
    }

    /// The vertex itself, or its copy that has this look.
    #[inline]
    pub fn vertex(&mut self, vertex: u32, look: Look) -> u32 {
        if *self.looks[vertex as usize].get_or_insert(look) == look {
            return vertex;
        }
        let fresh = self.sources.len() as u32;
        let copy = self.copies.with_look(vertex, look, fresh, |copy| self.looks[copy] == Some(look));
        if copy == fresh {
            self.sources.push(vertex);
            self.looks.push(Some(look));
        }
        copy
    }

    /// One part of each vertex's look.
    pub fn values<T: Copy>(&self, absent: T, part: impl Fn(&Look) -> T) -> Vec<T> {
        self.looks.iter().map(|look| look.as_ref().map_or(absent, &part)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_look_of_a_vertex_gets_one_copy_however_many_there_are() {
        let (mut random, mut splitting, mut known) =
            (fastrand::Rng::with_seed(2), Splitting::new(5), FxHashMap::default());
        for _ in 0..1000 {
            let (vertex, look) = (random.u32(..5), random.usize(..3 * CHAINED));
            let copy = splitting.vertex(vertex, look);
            assert_eq!(*known.entry((vertex, look)).or_insert(copy), copy);
            assert_eq!((splitting.sources[copy as usize], splitting.looks[copy as usize]), (vertex, Some(look)));
        }
        assert_eq!(splitting.sources.len(), known.len());
    }
}
