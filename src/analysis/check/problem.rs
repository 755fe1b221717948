//! A problem as a value: its kind, its places and perhaps its fix.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::scene::{Defect, Edit, ItemKey, Mesh, NodeId, PolygonId};

pub(crate) struct Kind {
    /// As `raypick check --json` prints it.
    pub name: &'static str,
    /// For one, and for several.
    pub nouns: [&'static str; 2],
    /// Why it matters, in a sentence.
    pub why: &'static str,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fix {
    Repair(Defect),
    NormalizeWeights,
    Prune,
    /// To so many pixels on a side.
    ScaleTextures(usize),
}

impl Fix {
    pub fn label(self) -> &'static str {
        match self {
            Self::Repair(Defect::Hole) => "Fill",
            Self::Repair(Defect::Flipped | Defect::InsideOut) => "Turn",
            Self::Repair(_) => "Remove",
            Self::NormalizeWeights => "Normalise",
            Self::Prune => "Prune",
            Self::ScaleTextures(_) => "Scale down",
        }
    }
}

/// All of one kind in one node, or one thing that is wrong with the file.
pub(crate) struct Problem {
    pub kind: &'static Kind,
    pub node: Option<NodeId>,
    /// Never empty. Nodes that share a mesh share these.
    pub sites: Arc<[Site]>,
    pub world_from_mesh: DAffine3,
    /// The second node of an overlap, or an item that is no node.
    pub item: Option<ItemKey>,
    /// What it is about, where that is no item: a file's name, or some values.
    pub subject: String,
    pub fix: Option<Fix>,
}

/// One place.
#[derive(Default)]
pub(crate) struct Site {
    /// Ascending.
    pub polygons: Vec<PolygonId>,
    /// Where it is a matter of edges: their ends, as the mesh's indices.
    pub edges: Vec<[u32; 2]>,
    /// In the mesh's space.
    pub point: Option<DVec3>,
    pub amount: Option<Amount>,
}

#[derive(Clone, Copy)]
pub(crate) enum Amount {
    Thickness(f64),
    /// What there is, and the budget.
    Count([usize; 2]),
    Bytes([usize; 2]),
}

impl Site {
    /// Its point is on the polygon that is nearest to the middle of them all.
    pub(super) fn of_polygons(mesh: &Mesh, polygons: Vec<PolygonId>) -> Self {
        let middles = polygons.iter().map(|&polygon| {
            let triangles = mesh.triangles_of(polygon).map(|triangle| mesh.triangle_corners(triangle));
            let size = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).length_squared();
            triangles.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default().iter().sum::<DVec3>() / 3.0
        });
        let middle = middles.clone().sum::<DVec3>() / polygons.len() as f64;
        let point = middles.min_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
        Self { point, polygons, ..Self::default() }
    }

    pub(super) fn of_edges(mesh: &Mesh, edges: Vec<[u32; 2]>, polygons: Vec<PolygonId>) -> Self {
        let ends = edges.as_flattened();
        let point = ends.iter().map(|&end| mesh.position(end)).sum::<DVec3>() / ends.len() as f64;
        Self { polygons, edges, point: Some(point), amount: None }
    }
}

impl Problem {
    pub(super) fn on(kind: &'static Kind, (node, world_from_mesh): (NodeId, DAffine3), sites: Arc<[Site]>) -> Self {
        Self { node: Some(node), sites, world_from_mesh, ..Self::of_file(kind, None) }
    }

    pub(super) fn of_file(kind: &'static Kind, amount: Option<Amount>) -> Self {
        Self {
            kind,
            node: None,
            sites: Arc::new([Site { amount, ..Site::default() }]),
            world_from_mesh: DAffine3::IDENTITY,
            item: None,
            subject: String::new(),
            fix: kind.fix,
        }
    }

    pub fn point_of(&self, site: &Site) -> Option<DVec3> {
        // Adding zero turns −0 into 0.
        site.point.map(|point| self.world_from_mesh.transform_point3(point) + 0.0)
    }

    /// The edit that settles some of its sites.
    pub fn fix_for(&self, sites: &[Site]) -> Option<Edit> {
        Some(match self.fix? {
            Fix::Repair(defect) => {
                let mut polygons: Vec<_> = sites.iter().flat_map(|site| &site.polygons).copied().collect();
                polygons.sort_unstable();
                polygons.dedup();
                Edit::RepairPolygons(self.node?, defect, polygons)
            }
            Fix::NormalizeWeights => Edit::NormalizeWeights(self.node?),
            Fix::Prune => Edit::Prune,
            Fix::ScaleTextures(pixels) => Edit::MaxTexture(pixels),
        })
    }

    /// The edits that settle all that can be. Repairs come first, while nodes still share their meshes.
    pub fn fixes_for_all(problems: &[Self]) -> Vec<Edit> {
        let is_repair = |problem: &&Self| matches!(problem.fix, Some(Fix::Repair(_)));
        let nodes: std::collections::BTreeSet<_> =
            problems.iter().filter(is_repair).filter_map(|problem| problem.node).collect();
        let repair = (!nodes.is_empty()).then(|| Edit::Repair(nodes.into_iter().collect()));
        let others = problems.iter().filter(|problem| !is_repair(problem)).filter_map(|problem| problem.fix_for(&[]));
        let mut edits: Vec<_> = repair.into_iter().chain(others).collect();
        edits.dedup();
        edits
    }
}
