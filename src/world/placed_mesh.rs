//! The trees of a mesh. They belong to the stages that place it, so no version in the history holds any.

use std::sync::{Arc, OnceLock};

use crate::geom::{Box32, Bvh, TriangleTree};
use crate::scene::Mesh;

pub(crate) struct PlacedMesh {
    pub mesh: Arc<Mesh>,
    tree: OnceLock<TriangleTree>,
    point_and_line_tree: OnceLock<Bvh>,
}

impl std::ops::Deref for PlacedMesh {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        &self.mesh
    }
}

impl PlacedMesh {
    pub(super) fn new(mesh: Arc<Mesh>) -> Self {
        Self { mesh, tree: OnceLock::new(), point_and_line_tree: OnceLock::new() }
    }

    /// The tree over the triangles, if it has been built. Picks never wait for it.
    pub fn tree(&self) -> Option<&TriangleTree> {
        self.tree.get()
    }

    /// The tree over [`Mesh::point_or_line`], if it has been built.
    pub fn point_and_line_tree(&self) -> Option<&Bvh> {
        self.point_and_line_tree.get()
    }

    pub fn has_trees(&self) -> bool {
        self.tree.get().is_some() && self.point_and_line_tree.get().is_some()
    }

    /// Builds outside the cells: a thread of the pool that waited on one could be needed to fill it.
    pub fn build_trees(&self) {
        if self.tree.get().is_none() {
            let _already_built = self.tree.set(TriangleTree::build(&self.positions, &self.triangles));
        }
        if self.point_and_line_tree.get().is_none() {
            let point_or_line_box =
                |index| Box32::around(self.point_or_line(index).map(|vertex| self.positions[vertex as usize]));
            let _already_built =
                self.point_and_line_tree.set(Bvh::build(self.point_and_line_count(), 16, point_or_line_box));
        }
    }
}
