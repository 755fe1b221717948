//! What is selected: whole nodes, and polygons, edges and vertices of nodes.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Hit, Mode};
use crate::geom::Aabb;
use crate::scene::{Mesh, NodeId, PolygonId, Scene};
use crate::world::Stage;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Selection {
    /// In the order they were selected.
    nodes: Vec<NodeId>,
    lookup: FxHashSet<NodeId>,
    parts: BTreeMap<NodeId, Parts>,
    /// A place in the only node's list of volumes.
    volume: Option<u32>,
}

/// How a new selection joins the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Replace,
    Add,
    Toggle,
}

/// Each list is sorted. Vertices are the mesh's indices, not the file's numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Parts {
    pub polygons: Vec<PolygonId>,
    pub edges: Vec<[u32; 2]>,
    pub vertices: Vec<u32>,
}

impl Parts {
    fn is_empty(&self) -> bool {
        self.polygons.is_empty() && self.edges.is_empty() && self.vertices.is_empty()
    }

    pub(super) fn combine(&mut self, other: Self, toggle: bool) {
        fn combine<T: Ord + Copy>(own: &mut Vec<T>, mut other: Vec<T>, toggle: bool) {
            other.sort();
            other.dedup();
            own.append(&mut other);
            own.sort();
            *own = own.chunk_by(|a, b| a == b).filter(|run| !toggle || run.len() == 1).map(|run| run[0]).collect();
        }
        combine(&mut self.polygons, other.polygons, toggle);
        combine(&mut self.edges, other.edges, toggle);
        combine(&mut self.vertices, other.vertices, toggle);
    }

    /// Every vertex that is selected or is a corner of something selected, repeats included.
    pub fn touched<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = u32> + 'a {
        self.polygons
            .iter()
            .flat_map(|&polygon| mesh.polygon(polygon))
            .chain(self.edges.as_flattened())
            .chain(&self.vertices)
            .copied()
    }
}

impl Selection {
    pub fn of_nodes(mut nodes: Vec<NodeId>) -> Self {
        let mut lookup = FxHashSet::with_capacity_and_hasher(nodes.len(), Default::default());
        nodes.retain(|&node| lookup.insert(node));
        Self { nodes, lookup, ..Self::default() }
    }

    pub fn of_volume(node: NodeId, volume: Option<u32>) -> Self {
        Self { volume, ..Self::of_nodes(vec![node]) }
    }

    pub fn volume(&self) -> Option<(NodeId, u32)> {
        self.nodes.first().copied().zip(self.volume)
    }

    pub fn of_parts(found: impl IntoIterator<Item = (NodeId, Parts)>) -> Self {
        Self::default().with_parts(found, false)
    }

    pub fn of_polygons(found: impl IntoIterator<Item = (NodeId, Vec<PolygonId>)>) -> Self {
        Self::of_parts(found.into_iter().map(|(node, polygons)| (node, Parts { polygons, ..Parts::default() })))
    }

    /// What a click on this hit selects.
    pub fn of_hit(hit: &Hit, mode: Mode) -> Self {
        let parts = match (hit.ends, hit.polygon) {
            _ if mode.picks_nodes() => return Self::of_volume(hit.node, hit.volume),
            (Some([vertex, _]), _) if hit.vertex.is_some() => Parts { vertices: vec![vertex], ..Parts::default() },
            (Some([a, b]), _) => Parts { edges: vec![[a.min(b), a.max(b)]], ..Parts::default() },
            (None, polygon) => Parts { polygons: polygon.into_iter().collect(), ..Parts::default() },
        };
        Self::of_parts([(hit.node, parts)])
    }

    fn with_parts(mut self, found: impl IntoIterator<Item = (NodeId, Parts)>, toggle: bool) -> Self {
        for (node, parts) in found {
            self.parts.entry(node).or_default().combine(parts, toggle);
        }
        self.parts.retain(|_, parts| !parts.is_empty());
        self
    }

    /// Whole nodes and parts are never selected together, so the newer kind wins.
    pub fn combined(&self, other: Self, how: Combine) -> Self {
        let toggle = how == Combine::Toggle;
        match how {
            Combine::Replace => other,
            _ if other.is_empty() => self.clone(),
            _ if other.nodes.is_empty() => {
                Self { parts: self.parts.clone(), ..Self::default() }.with_parts(other.parts, toggle)
            }
            _ => {
                let kept = self.nodes.iter().filter(|node| !other.contains(**node));
                Self::of_nodes(
                    kept.chain(other.nodes.iter().filter(|node| !toggle || !self.contains(**node))).copied().collect(),
                )
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.parts.is_empty()
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    pub fn parts(&self) -> &BTreeMap<NodeId, Parts> {
        &self.parts
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.lookup.contains(&node)
    }

    /// The selected nodes, or those that have something selected.
    pub fn owners(&self) -> Vec<NodeId> {
        self.nodes.iter().chain(self.parts.keys()).copied().collect()
    }

    pub fn owners_from_active(&self) -> impl Iterator<Item = NodeId> {
        self.parts.keys().chain(&self.nodes).rev().copied()
    }

    /// The node that the inspector shows.
    pub fn active(&self) -> Option<NodeId> {
        self.owners_from_active().next()
    }

    pub fn polygons(&self) -> impl Iterator<Item = (NodeId, &[PolygonId])> {
        self.parts.iter().map(|(&node, parts)| (node, &parts.polygons[..])).filter(|(_, polygons)| !polygons.is_empty())
    }

    /// Around the selected nodes with their children, or the selected parts. A node with no mesh counts as its origin.
    pub fn bounds(&self, stage: &Stage) -> Aabb {
        let below = stage.scene.subtrees(&stage.scene.topmost(&self.nodes)).flat_map(|(id, _)| stage.instances_of(id));
        let of_parts = self.parts.iter().flat_map(|(&node, parts)| {
            stage
                .instances_of(node)
                .map(|instance| Aabb::around(parts.touched(instance.mesh()).map(|vertex| instance.vertex(vertex))))
        });
        let bounds = below.map(|instance| instance.bounds).chain(of_parts).fold(Aabb::EMPTY, Aabb::union);
        bounds.non_empty().unwrap_or_else(|| {
            Aabb::around(self.nodes.iter().map(|&node| stage.scene.world_from_local(node).translation))
        })
    }

    /// What is left of it in another version of the scene, unless that is all of it.
    pub fn still_valid(&self, before: &Scene, after: &Scene) -> Option<Self> {
        let mesh_in = |scene: &'_ Scene, node| {
            scene.node(node).and_then(|node| node.mesh()).map(|mesh| (mesh.positions.len(), mesh.polygon_count()))
        };
        let is_whole = |&node: &NodeId| mesh_in(before, node) == mesh_in(after, node);
        if self.nodes.iter().all(|&node| after.node(node).is_some()) && self.parts.keys().all(is_whole) {
            return None;
        }
        let kept_parts = self.parts.iter().filter_map(|(&node, parts)| {
            let (was, is) = (mesh_in(before, node)?, mesh_in(after, node)?);
            // Polygons keep their numbers unless some were deleted.
            (is.1 >= was.1).then(|| {
                (
                    node,
                    if was == is {
                        parts.clone()
                    } else {
                        Parts { polygons: parts.polygons.clone(), ..Parts::default() }
                    },
                )
            })
        });
        Some(
            Self::of_nodes(self.nodes.iter().copied().filter(|&node| after.node(node).is_some()).collect())
                .with_parts(kept_parts, false),
        )
    }
}
