//! Adding, deleting and rearranging nodes.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use super::EditError;
use crate::scene::{Model, Node, NodeId, Scene, Shape, Transform};

impl Scene {
    pub fn add_shape(&mut self, shape: Shape, name: &str) -> NodeId {
        self.add_node(Node::with_model(name, Model::new(shape.mesh(), vec![None])))
    }

    /// Children go with their parents.
    pub fn delete(&mut self, nodes: &[NodeId]) -> Result<(), EditError> {
        let tops = self.topmost(nodes);
        let doomed: FxHashSet<_> = self.subtrees(&tops).map(|(id, _)| id).collect();
        for (id, node) in self.all_nodes().filter(|(id, node)| node.skin.is_some() && !doomed.contains(id)) {
            if let Some(&joint) = node.skin.iter().flat_map(|skin| &skin.joints).find(|joint| doomed.contains(joint)) {
                let (joint, skinned) = (self.label(joint), self.label(id));
                return Err(EditError::new(format!(
                    "{joint} is a joint that the skin of {skinned} needs: delete that node too, or neither"
                )));
            }
        }
        self.detach(&tops);
        for id in doomed {
            if let Some(slot) = self.nodes.get_mut(id.index()) {
                *slot = None;
            }
        }
        Ok(())
    }

    /// Takes the nodes out of their parents' lists and out of every root set.
    fn detach(&mut self, nodes: &[NodeId]) {
        let leaving: FxHashSet<_> = nodes.iter().copied().collect();
        for parent in nodes.iter().map(|&id| self.parent(id)).collect::<FxHashSet<_>>() {
            match parent {
                Some(_) => self.siblings_mut(parent).retain(|id| !leaving.contains(id)),
                None => Arc::make_mut(&mut self.root_sets)
                    .iter_mut()
                    .for_each(|set| set.roots.retain(|id| !leaving.contains(id))),
            }
        }
    }

    /// The root sets that show the node, or else the one that is shown.
    pub(super) fn root_sets_showing(&self, id: NodeId) -> Vec<usize> {
        let (top, count) = (self.lineage(id).last().unwrap_or(id), self.root_sets.len());
        let holding: Vec<_> =
            (0..count).filter(|&set| count == 1 || self.root_sets[set].roots.contains(&top)).collect();
        if holding.is_empty() { vec![self.shown] } else { holding }
    }

    /// Lists a node among its parent's children, or without one in these root sets.
    pub(super) fn attach(&mut self, id: NodeId, parent: Option<NodeId>, root_sets: &[usize]) {
        match parent {
            Some(_) => self.siblings_mut(parent).push(id),
            None => root_sets.iter().for_each(|&set| Arc::make_mut(&mut self.root_sets)[set].roots.push(id)),
        }
    }

    /// Keeps each node's place and shape in the world. Returns warnings.
    pub fn reparent(&mut self, nodes: &[NodeId], parent: Option<NodeId>) -> Result<Vec<String>, EditError> {
        let mut tops = self.topmost(nodes);
        tops.retain(|&id| self.parent(id) != parent);
        if let Some(parent) = parent {
            self.node(parent).ok_or_else(|| EditError::no_node(parent))?;
            if let Some(own) = self.lineage(parent).find(|above| tops.contains(above)) {
                return Err(EditError::new(format!(
                    "{} can't go under itself or one of its own children",
                    self.label(own)
                )));
            }
        }
        let world_from_parent = parent.map(|parent| self.world_from_local(parent)).unwrap_or_default();
        let mut placed = Vec::new();
        for &id in &tops {
            let (inverse, old) = (self.inverse_of_parent(id, &world_from_parent)?, self.world_from_parent(id));
            // Where the space stays, not even rounding may change the node's transform.
            let parent_from_old = if old == world_from_parent { DAffine3::IDENTITY } else { inverse * old };
            placed.push((id, parent_from_old, self.root_sets_showing(id)));
        }
        let mut warnings: Vec<_> =
            placed.iter().find_map(|(id, change, _)| self.motion_warning(*id, parent, change)).into_iter().collect();
        self.detach(&tops);
        let new_sets = parent.map(|parent| self.root_sets_showing(parent));
        for (id, parent_from_old, sets) in placed {
            self.attach(id, parent, &sets);
            let left = sets.iter().filter(|set| new_sets.as_ref().is_some_and(|new| !new.contains(set)));
            warnings.extend(left.map(|set| format!("{} is no longer in scene {set}", self.label(id))));
            let node = self.node_mut(id)?;
            node.parent = parent;
            let transform = node.transform.changed_to(parent_from_old * node.transform.matrix());
            self.set_transform(id, transform)?;
        }
        self.check_skeletons().map(|()| warnings)
    }

    /// The node, if there is one, and those above it, as far as animations move them.
    pub(super) fn animated_lineage(&self, id: Option<NodeId>) -> Vec<NodeId> {
        let lineage = id.into_iter().flat_map(|id| self.lineage(id));
        lineage.filter(|&id| self.node(id).is_some_and(|node| node.animated)).collect()
    }

    /// Says so, if animations would move the node otherwise under its new parent.
    fn motion_warning(&self, id: NodeId, parent: Option<NodeId>, parent_from_old: &DAffine3) -> Option<String> {
        let (before, after) = (self.animated_lineage(self.parent(id)), self.animated_lineage(parent));
        let change = if let Some(&left) = before.iter().find(|mover| !after.contains(mover)) {
            format!("no longer moves with {}", self.label(left))
        } else if let Some(&joined) = after.iter().find(|mover| !before.contains(mover)) {
            format!("now moves with {}", self.label(joined))
        } else if self.node(id)?.animated && !parent_from_old.abs_diff_eq(DAffine3::IDENTITY, 1e-12) {
            "is animated in its old parent's space, and takes another path in the new one's".to_owned()
        } else {
            return None;
        };
        Some(format!("{} {change} when an animation plays", self.label(id)))
    }

    /// glTF wants the joints of a skin under one root.
    fn check_skeletons(&self) -> Result<(), EditError> {
        for (id, skin) in self.all_nodes().filter_map(|(id, node)| Some((id, node.skin.as_ref()?))) {
            let roots_in = |scene: &Scene, joints: &[NodeId]| {
                joints.iter().map(|&joint| scene.lineage(joint).last()).collect::<FxHashSet<_>>().len()
            };
            let sources = self.base.iter().chain(self.imports.iter());
            let loaded = sources.filter(|source| source.id == skin.origin.source).find_map(|source| {
                let same = |(_, node): (NodeId, &Node)| node.skin.clone().filter(|other| other.origin == skin.origin);
                source.loaded.all_nodes().find_map(same).map(|other| roots_in(&source.loaded, &other.joints))
            });
            if roots_in(self, &skin.joints) > loaded.unwrap_or(1) {
                return Err(EditError::new(format!("the joints of {} must stay under one root", self.label(id))));
            }
        }
        Ok(())
    }

    /// Puts the nodes under a new one at `center`. Returns that, and warnings.
    pub fn group(&mut self, nodes: &[NodeId], center: DVec3) -> Result<(NodeId, Vec<String>), EditError> {
        let tops = self.topmost(nodes);
        let first = *tops.first().ok_or_else(|| EditError::new("select the nodes to group"))?;
        let parent = self.parent(first).filter(|&parent| tops.iter().all(|&id| self.parent(id) == Some(parent)));
        let world_from_parent = parent.map(|parent| self.world_from_local(parent)).unwrap_or_default();
        let center = self.inverse_of_parent(first, &world_from_parent)?.transform_point3(center);
        // An animation's keys are in the parent's space, and hold only under a group that doesn't change it.
        let is_animated = tops.iter().any(|&id| self.node(id).is_some_and(|node| node.animated));
        let transform = Transform::at(if is_animated { DVec3::ZERO } else { center });
        let group = self.add_node(Node { parent, transform, ..Node::named("Group") });
        Ok((group, self.reparent(&tops, Some(group))?))
    }

    /// Changes only the nodes that differ, so that the others stay shared with earlier versions.
    pub fn set_hidden(&mut self, nodes: impl IntoIterator<Item = NodeId>, hidden: bool) -> Result<(), EditError> {
        for id in nodes {
            if self.node(id).is_some_and(|node| node.hidden != hidden) {
                self.node_mut(id)?.hidden = hidden;
            }
        }
        Ok(())
    }

    /// Hides every branch that neither holds one of the nodes nor lies below one.
    pub fn isolate(&mut self, nodes: &[NodeId]) -> Result<(), EditError> {
        let tops: FxHashSet<_> = self.topmost(nodes).into_iter().collect();
        let path: FxHashSet<_> = tops.iter().flat_map(|&id| self.lineage(id)).collect();
        let above = path.difference(&tops).filter_map(|&id| self.node(id)).flat_map(|node| &node.children);
        let others: Vec<_> = self.roots().iter().chain(above).copied().filter(|id| !path.contains(id)).collect();
        self.set_hidden(others, true)?;
        self.set_hidden(path, false)
    }
}
