//! The trees of a mesh. They belong to the stages that place it, so no version in the history holds any.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DAffine3;

use crate::geom::{Box32, Bvh, TriangleTree};
use crate::scene::Mesh;

/// Refitting a tree takes about as long as this many rays without one.
const RAYS_WORTH_A_REFIT: usize = 3;

/// What building a tree takes for each triangle, line or instance.
pub(super) const BYTES_AN_ITEM: usize = 112;

struct Trees {
    triangles: TriangleTree,
    points_and_lines: Bvh,
}

type SharedTrees = OnceLock<Arc<Trees>>;

/// A mesh at rest, and the joints that have taken it into the world if it has a skin.
pub(crate) struct Rest {
    pub mesh: Arc<Mesh>,
    pub joints: Option<Arc<[DAffine3]>>,
}

pub(crate) struct PlacedMesh {
    pub mesh: Arc<Mesh>,
    /// The same for all poses of one node's mesh, which differ only in their vertices. Never reused for another.
    pub key: u64,
    /// Of a pose: what it was made from.
    pub rest: Option<Rest>,
    trees: SharedTrees,
    /// Of a mesh that deforms: the trees of whichever pose had some built. The other poses refit those.
    first_trees: Option<Arc<SharedTrees>>,
    /// How many were cast at it without a tree.
    rays: AtomicUsize,
}

impl std::ops::Deref for PlacedMesh {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        &self.mesh
    }
}

impl PlacedMesh {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { key: mesh.id, mesh, rest: None, trees: OnceLock::new(), first_trees: None, rays: AtomicUsize::new(0) }
    }

    /// `earlier` is another pose of the same mesh.
    pub(super) fn deformed(mesh: Arc<Mesh>, earlier: Option<&Self>) -> Self {
        match earlier.filter(|earlier| earlier.first_trees.is_some()) {
            Some(earlier) => Self { key: earlier.key, first_trees: earlier.first_trees.clone(), ..Self::new(mesh) },
            None => Self { key: Mesh::unused_id(), first_trees: Some(Arc::default()), ..Self::new(mesh) },
        }
    }

    /// Picks never wait for a tree to be built. A pose is refitted once it has had enough rays for that to pay.
    #[inline]
    fn trees_for(&self, rays: impl FnOnce() -> usize) -> Option<&Trees> {
        if let Some(trees) = self.trees.get() {
            return Some(trees);
        }
        let (first, rays) = (self.first_trees.as_ref()?.get()?, rays());
        let is_worth_it = self.rays.fetch_add(rays, Ordering::Relaxed) + rays > RAYS_WORTH_A_REFIT;
        is_worth_it.then(|| &**self.trees.get_or_init(|| Arc::new(self.refitted(first))))
    }

    /// On this thread alone, so that others may wait for it.
    fn refitted(&self, trees: &Trees) -> Trees {
        let around = |items: &[u32]| items.iter().map(|&item| self.point_or_line_box(item as usize)).collect();
        Trees {
            triangles: trees.triangles.refitted(&self.positions, &self.triangles),
            points_and_lines: trees.points_and_lines.refitted(|_, items| around(items)),
        }
    }

    /// The tree over the triangles, if there is one for so many rays.
    #[inline]
    pub fn tree_for(&self, rays: impl FnOnce() -> usize) -> Option<&TriangleTree> {
        self.trees_for(rays).map(|trees| &trees.triangles)
    }

    /// For work that is long anyway: it waits for the tree.
    pub fn built_tree(&self) -> Option<&TriangleTree> {
        self.build_trees();
        self.tree_for(|| RAYS_WORTH_A_REFIT + 1)
    }

    /// Likewise over [`Mesh::point_or_line`], for one ray.
    pub fn point_and_line_tree(&self) -> Option<&Bvh> {
        self.trees_for(|| 1).map(|trees| &trees.points_and_lines)
    }

    /// Its own, or some to refit.
    pub fn has_trees(&self) -> bool {
        self.trees.get().is_some() || self.first_trees.as_ref().is_some_and(|first| first.get().is_some())
    }

    fn point_or_line_box(&self, index: usize) -> Box32 {
        Box32::around(self.point_or_line(index).map(|vertex| self.positions[vertex as usize]))
    }

    fn is_scan(&self) -> bool {
        self.is_cloud() && self.points.len() > if cfg!(test) { 256 } else { 4096 }
    }

    /// While they are built.
    pub fn bytes_of_trees(&self) -> usize {
        self.element_count() * if self.is_scan() { 12 } else { BYTES_AN_ITEM }
    }

    /// Builds outside the cells: a thread of the pool that waited on one could be needed to fill it.
    pub fn build_trees(&self) {
        if self.has_trees() {
            return;
        }
        let trees = Arc::new(Trees {
            triangles: TriangleTree::build(&self.positions, &self.triangles),
            points_and_lines: if self.is_scan() {
                Bvh::over_points(self.points.len(), |point| self.positions[self.points.vertex(point as usize) as usize])
            } else {
                Bvh::build(self.point_and_line_count(), 16, |index| self.point_or_line_box(index))
            },
        });
        for cell in [&self.trees].into_iter().chain(self.first_trees.as_deref()) {
            let _already_built = cell.set(trees.clone());
        }
    }
}
