//! Which of a mesh's vertices are drawn as points.

use std::sync::OnceLock;

/// A list of vertices. That of a scan is all of them in order, and takes no room until something reads it as a list.
#[derive(Clone, Default)]
pub(crate) struct Points {
    /// Their number, if they are all in order.
    all: Option<u32>,
    listed: OnceLock<Vec<u32>>,
}

impl Points {
    pub fn all(vertex_count: usize) -> Self {
        Self { all: Some(vertex_count as u32).filter(|&count| count > 0), listed: OnceLock::new() }
    }

    pub fn are_all(&self) -> bool {
        self.all.is_some()
    }

    pub fn len(&self) -> usize {
        self.all.map_or_else(|| self.listed().len(), |count| count as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn vertex(&self, point: usize) -> u32 {
        if self.are_all() { point as u32 } else { self.listed()[point] }
    }

    pub fn vertices(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        (0..self.len()).map(|point| self.vertex(point))
    }

    /// Empty if they are all.
    pub fn listed(&self) -> &[u32] {
        self.listed.get().filter(|_| !self.are_all()).map_or(&[], Vec::as_slice)
    }

    pub fn as_list(&self) -> &[u32] {
        self.listed.get_or_init(|| (0..self.all.unwrap_or(0)).collect())
    }

    pub fn list_mut(&mut self) -> &mut Vec<u32> {
        self.as_list();
        self.all = None;
        self.listed.get_mut().unwrap_or_else(|| unreachable!("it was listed just now"))
    }
}

impl From<Vec<u32>> for Points {
    fn from(vertices: Vec<u32>) -> Self {
        Self { all: None, listed: vertices.into() }
    }
}
