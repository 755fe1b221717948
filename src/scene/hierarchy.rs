//! The tree of nodes: what is above and below one, and what it inherits.

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, MeshId, Node, NodeId, SceneData};

impl SceneData {
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.node(id)?.parent
    }

    /// The node, its parent, and so on up.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// Whether the node or one above it is hidden.
    pub fn is_hidden(&self, id: NodeId) -> bool {
        self.lineage(id).filter_map(|id| self.node(id)).any(|node| node.hidden)
    }

    /// Whether the node or one above it is locked.
    pub fn is_locked(&self, id: NodeId) -> bool {
        self.lineage(id).filter_map(|id| self.node(id)).any(|node| node.locked)
    }

    /// The nodes and all below them, parents first.
    pub fn subtrees(&self, roots: &[NodeId]) -> impl Iterator<Item = (NodeId, &Node)> + use<'_> {
        let mut waiting: Vec<_> = roots.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let (id, node) = std::iter::from_fn(|| waiting.pop()).find_map(|id| Some((id, self.node(id)?)))?;
            waiting.extend(node.children.iter().rev());
            Some((id, node))
        })
    }

    /// Those of the nodes that exist and have no ancestor among them, each once.
    pub fn topmost(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let chosen: FxHashSet<_> = nodes.iter().copied().collect();
        let mut seen = FxHashSet::default();
        let is_top = |&id: &NodeId| {
            self.node(id).is_some() && !self.lineage(id).skip(1).any(|above| chosen.contains(&above)) && seen.insert(id)
        };
        nodes.iter().copied().filter(is_top).collect()
    }

    pub fn world_from_local(&self, id: NodeId) -> DAffine3 {
        let chain: Vec<_> = self.lineage(id).filter_map(|id| self.node(id)).collect();
        chain.iter().rev().fold(DAffine3::IDENTITY, |world, node| world * node.transform.matrix())
    }

    /// As [`Self::world_from_local`] for each, with the work for the ancestors that they share done once.
    pub fn world_transforms(&self, nodes: &[NodeId]) -> Vec<DAffine3> {
        let mut known = FxHashMap::<_, DAffine3>::with_capacity_and_hasher(nodes.len(), Default::default());
        let mut chain = Vec::new();
        let world_of = |&id: &NodeId| {
            let mut world = DAffine3::IDENTITY;
            for above in self.lineage(id) {
                if let Some(&found) = known.get(&above) {
                    world = found;
                    break;
                }
                chain.push(above);
            }
            while let Some(below) = chain.pop() {
                world *= self.node(below).map_or(DAffine3::IDENTITY, |node| node.transform.matrix());
                known.insert(below, world);
            }
            world
        };
        nodes.iter().map(world_of).collect()
    }

    pub fn world_from_parent(&self, id: NodeId) -> DAffine3 {
        self.parent(id).map_or(DAffine3::IDENTITY, |parent| self.world_from_local(parent))
    }

    /// Appends a node under its `parent`, or among the shown roots.
    pub fn add_node(&mut self, mut node: Node) -> NodeId {
        if let Some(model) = node.model.as_mut().filter(|model| model.entry.is_none()) {
            model.entry = Some(MeshId::at(self.meshes.push(Item::default())));
        }
        let (id, parent) = (NodeId::at(self.nodes.len()), node.parent);
        self.nodes.push(Some(Arc::new(node)));
        self.siblings_mut(parent).push(id);
        id
    }

    /// The list that holds the children of `parent`, or the shown roots.
    pub(super) fn siblings_mut(&mut self, parent: Option<NodeId>) -> &mut Vec<NodeId> {
        match parent.and_then(|parent| self.nodes.get_mut(parent.index())?.as_mut()) {
            Some(parent) => &mut Arc::make_mut(parent).children,
            None => &mut self.scenes.item_mut(self.shown).content,
        }
    }
}
