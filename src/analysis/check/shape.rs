//! The meshes that are checked, and what each one's shape alone tells.

use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;

use super::{Kind, OF_SHAPES, Site, self_intersection};
use crate::analysis::Cancel;
use crate::scene::{Hole, Mesh, MeshData, NodeId, PolygonId, Side, Surface, Winding};
use crate::world::{Instance, PlacedMesh, Stage};

/// A node with triangles.
pub(super) struct Subject {
    pub node: NodeId,
    pub mesh: Arc<PlacedMesh>,
    /// For each of its instances. Never empty.
    pub placings: Vec<DAffine3>,
    /// Its transform has taken a dimension away, so its problems are not its mesh's.
    pub is_flattened: bool,
}

impl Subject {
    pub fn all(stage: &Stage) -> Vec<Self> {
        let subject = |node: NodeId| {
            let first = stage.instance(node, None).filter(|first| !first.mesh().triangles.is_empty())?;
            let mut placings: Vec<_> = stage.instances_of(node).map(|instance| instance.world_from_mesh).collect();
            let is_flattened = first.flat && placings.len() == 1;
            let needs_copy = is_flattened || (first.skinned && first.mirrored);
            if needs_copy {
                placings[0].matrix3 = glam::DMat3::IDENTITY;
            }
            let mesh = if needs_copy { as_it_stands(first) } else { first.placed.clone() };
            Some(Self { node, mesh, placings, is_flattened })
        };
        stage.scene.all_nodes().filter_map(|(node, _)| subject(node)).collect()
    }
}

/// With the transform in its vertices, and wound so that its front is outside.
fn as_it_stands(instance: &Instance) -> Arc<PlacedMesh> {
    let (mesh, linear) = (instance.mesh(), instance.world_from_mesh.matrix3);
    let positions = mesh.positions.iter().map(|position| (linear * position.as_dvec3()).as_vec3()).collect();
    let mut data: MeshData = mesh.with_vertices(mesh.offset, positions, Vec::new());
    for triangle in data.triangles.iter_mut().filter(|_| instance.mirrored) {
        triangle.swap(1, 2);
    }
    data.discard_non_finite();
    Arc::new(PlacedMesh::new(Arc::new(Mesh::new(data))))
}

/// What the kinds of problem are found in.
pub(super) struct Examined<'a> {
    pub mesh: &'a PlacedMesh,
    /// These two count every triangle, as the figures do.
    pub holes: Vec<Hole>,
    pub branches: Vec<Vec<Side>>,
    pub degenerate: Vec<PolygonId>,
    pub duplicates: Vec<PolygonId>,
    /// Without the duplicates, which would hide how their neighbours are wound.
    pub surface: Surface<'a>,
    pub winding: Winding,
}

pub(super) struct Shape {
    pub shells: usize,
    pub boundary_edges: usize,
    pub nonmanifold_edges: usize,
    pub volume: Option<f64>,
    /// Of the kinds that it has.
    pub sites: Vec<(&'static Kind, Arc<[Site]>)>,
    /// By triangle.
    pub faces_wrongly: Vec<bool>,
}

impl Shape {
    pub fn of(mesh: &PlacedMesh, cancel: &Cancel) -> Self {
        let (surface, tree) = rayon::join(|| Surface::of(mesh), || self_intersection::tree_of(mesh));
        let openings = || {
            let branches: Vec<Vec<_>> = surface.nonmanifold_edges().map(|side| surface.ring(side).collect()).collect();
            (branches, surface.holes(), surface.sides().filter(|&side| surface.is_boundary(side)).count())
        };
        let (((shells, volume), (branches, holes, boundary_edges)), (degenerate, duplicates)) = rayon::join(
            || rayon::join(|| (surface.shell_count(), volume_of(&surface)), openings),
            || (surface.degenerate_polygons(), surface.duplicate_polygons()),
        );
        let nonmanifold_edges = branches.len();
        let surface = surface.without(&duplicates);
        // The one takes a single core, and the other all that are left.
        let (winding, crossings) =
            rayon::join(|| Winding::of(&surface), || self_intersection::find(&surface, &tree, cancel));
        let examined = Examined { mesh, holes, branches, degenerate, duplicates, surface, winding };
        let found = OF_SHAPES.iter().map(|&(kind, find)| (kind, find(&examined)));
        let found = found
            .chain([(&self_intersection::KIND, crossings)])
            .map(|(kind, sites)| (kind, Arc::<[Site]>::from(sites)));
        Self {
            shells,
            boundary_edges,
            nonmanifold_edges,
            volume,
            sites: found.filter(|(_, sites)| !sites.is_empty()).collect(),
            faces_wrongly: (0..mesh.triangles.len()).map(|triangle| examined.winding.faces_wrongly(triangle)).collect(),
        }
    }
}

/// If each edge has two sides that run against each other.
fn volume_of(surface: &Surface) -> Option<f64> {
    let is_sound = |side| surface.twin(side).is_some_and(|twin| !surface.run_the_same_way(side, twin));
    let (mesh, center) = (surface.mesh, surface.mesh.bounds.center());
    let cone = |triangle: usize| {
        let [a, b, c] = mesh.triangle_corners(triangle);
        (b - a).cross(c - a).dot(a - center)
    };
    surface.sides().all(is_sound).then(|| sum_over_triangles(mesh, cone) / 6.0 + 0.0)
}

/// On all cores, and always in the same order, so that the last digit doesn't vary.
pub(super) fn sum_over_triangles(mesh: &Mesh, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    const RUN: usize = 1 << 14;
    let count = mesh.triangles.len();
    let run = |first: usize| (first..count.min(first + RUN)).map(&term).sum();
    (0..count).into_par_iter().step_by(RUN).map(run).collect::<Vec<f64>>().iter().sum()
}
