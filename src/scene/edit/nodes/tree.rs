//! Adding, deleting and rearranging nodes.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use crate::scene::edit::{Edit, EditError, KeyOffset};
use crate::scene::{Finding, Model, Node, NodeId, SceneData, Shape, Transform};

impl SceneData {
    pub(crate) fn add_shape(&mut self, shape: Shape, name: &str) -> NodeId {
        self.add_node(Node::with_model(name, Model::new(shape.mesh(), vec![None])))
    }

    /// Children go with their parents.
    pub(crate) fn delete(&mut self, nodes: &[NodeId]) -> Result<(), EditError> {
        let tops = self.topmost(nodes);
        let in_order: Vec<_> = self.subtrees(&tops).map(|(id, _)| id).collect();
        let doomed: FxHashSet<_> = in_order.iter().copied().collect();
        for (id, node) in self.all_nodes().filter(|(id, node)| !doomed.contains(id) && node.skin.is_some()) {
            if let Some(&joint) =
                self.skin(node).into_iter().flat_map(|skin| &skin.joints).find(|joint| doomed.contains(joint))
            {
                let (joint, skinned) = (self.label(joint), self.label(id));
                return Err(EditError::new(format!(
                    "{joint} is a joint that the skin of {skinned} needs: delete that node too, or neither"
                )));
            }
        }
        self.detach(&tops);
        self.remove_channels(|channel| channel.node().is_some_and(|node| doomed.contains(&node)));
        for id in in_order {
            if let Some(slot) = self.nodes.get_mut(id.index()) {
                *slot = None;
            }
        }
        Ok(())
    }

    /// Takes the nodes out of their parents' lists and out of every scene.
    fn detach(&mut self, nodes: &[NodeId]) {
        let leaving: FxHashSet<_> = nodes.iter().copied().collect();
        for parent in nodes.iter().map(|&id| self.parent(id)).collect::<FxHashSet<_>>() {
            match parent {
                Some(_) => self.siblings_mut(parent).retain(|id| !leaving.contains(id)),
                None => {
                    for scene in 0..self.scenes.len() {
                        self.scenes.item_mut(scene).content.retain(|id| !leaving.contains(id));
                    }
                }
            }
        }
    }

    /// The scenes that show the node, or else the one that is shown.
    pub(crate) fn scenes_showing(&self, id: NodeId) -> Vec<usize> {
        let (top, count) = (self.lineage(id).last().unwrap_or(id), self.scenes.len());
        let holding: Vec<_> = (0..count).filter(|&set| count == 1 || self.scenes[set].contains(&top)).collect();
        if holding.is_empty() { vec![self.shown] } else { holding }
    }

    /// Lists a node among its parent's children, or without one in these scenes.
    pub(crate) fn attach(&mut self, id: NodeId, parent: Option<NodeId>, scenes: &[usize]) {
        if parent.is_some() {
            return self.siblings_mut(parent).push(id);
        }
        for &scene in scenes {
            self.scenes.item_mut(scene).content.push(id);
        }
    }

    /// Keeps each node's place, shape and motion in the world.
    pub(crate) fn reparent(
        &mut self,
        nodes: &[NodeId],
        parent: Option<NodeId>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let mut tops = self.topmost(nodes);
        tops.retain(|&id| self.parent(id) != parent);
        if let Some(own) = parent.and_then(|parent| self.lineage(parent).find(|above| tops.contains(above))) {
            return Err(EditError::new(format!(
                "{} can't go under itself or one of its own children",
                self.label(own)
            )));
        }
        let world_from_parent = parent.map(|parent| self.world_from_local(parent)).unwrap_or_default();
        let mut placed = Vec::new();
        for &id in &tops {
            let (inverse, old) = (self.inverse_of_parent(id, &world_from_parent)?, self.world_from_parent(id));
            // Where the space stays, not even rounding may change the node's transform.
            let parent_from_old = if old == world_from_parent { DAffine3::IDENTITY } else { inverse * old };
            placed.push((id, parent_from_old, self.scenes_showing(id)));
        }
        findings.extend(tops.iter().find_map(|&id| self.motion_warning(id, parent)));
        self.detach(&tops);
        let new_sets = parent.map(|parent| self.scenes_showing(parent));
        let mut changes = Vec::new();
        for (id, parent_from_old, sets) in placed {
            self.attach(id, parent, &sets);
            let left = sets.iter().filter(|set| new_sets.as_ref().is_some_and(|new| !new.contains(set)));
            findings.extend(
                left.map(|set| Finding::side_effect(id, format!("{} is no longer in scene {set}", self.label(id)))),
            );
            self.node_mut(id)?.parent = parent;
            changes.push((id, parent_from_old));
        }
        self.change_spaces(changes, findings)?;
        self.check_skeletons()
    }

    /// Lists the nodes under `parent`, just before its child `next` or else last. Their places in the world stay.
    pub(crate) fn reorder(
        &mut self,
        nodes: &[NodeId],
        (parent, next): (Option<NodeId>, Option<NodeId>),
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        if let Some(next) = next.filter(|&next| self.parent(next) != parent) {
            return Err(EditError::new(format!("{} doesn't have that parent", self.label(next))));
        }
        let tops: FxHashSet<_> = self.topmost(nodes).into_iter().collect();
        // A holder that a node is given stands for it in the list.
        let first_holder = self.nodes.len();
        self.reparent(nodes, parent, findings)?;
        let (siblings, is_moved) =
            (self.siblings_mut(parent), |id: &NodeId| tops.contains(id) || id.index() >= first_holder);
        let place = siblings.iter().take_while(|&&id| Some(id) != next).filter(|id| !is_moved(id)).count();
        let moved: Vec<_> = siblings.extract_if(.., |id| is_moved(id)).collect();
        siblings.splice(place..place, moved);
        Ok(())
    }

    /// For nodes whose parent's space is another now: each comes with what takes the old one to the new.
    pub(crate) fn change_spaces(
        &mut self,
        changes: Vec<(NodeId, DAffine3)>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let (mut animated, mut offsets) = (Vec::new(), Vec::new());
        for (id, parent_from_old) in changes {
            let node = self.node_mut(id)?;
            let old = node.transform;
            if !node.animated {
                self.set_transform(id, old.changed_to(parent_from_old * old.matrix()))?;
            } else if let Some(offset) = KeyOffset::of_space(&parent_from_old) {
                if offset != KeyOffset::default() {
                    self.set_transform(id, offset.applied_to(&old))?;
                    animated.push(id);
                    offsets.push(offset);
                }
            } else {
                findings.push(self.stretch_by_holder(id, parent_from_old)?);
            }
        }
        self.offset_keys(&animated, &offsets)
    }

    /// The node, if there is one, and those above it, as far as animations move them.
    pub fn animated_lineage(&self, id: Option<NodeId>) -> Vec<NodeId> {
        let lineage = id.into_iter().flat_map(|id| self.lineage(id));
        lineage.filter(|&id| self.node(id).is_some_and(|node| node.animated)).collect()
    }

    /// Says so, if animations would move the node otherwise under its new parent.
    fn motion_warning(&self, id: NodeId, parent: Option<NodeId>) -> Option<Finding> {
        let (before, after) = (self.animated_lineage(self.parent(id)), self.animated_lineage(parent));
        let change = if let Some(&left) = before.iter().find(|mover| !after.contains(mover)) {
            format!("no longer moves with {}", self.label(left))
        } else {
            format!("now moves with {}", self.label(*after.iter().find(|mover| !before.contains(mover))?))
        };
        Some(Finding::side_effect(id, format!("{} {change} when an animation plays", self.label(id))))
    }

    /// glTF wants the joints of a skin under one root.
    fn check_skeletons(&self) -> Result<(), EditError> {
        for (id, skin) in self.all_nodes().filter_map(|(id, node)| Some((id, self.skin(node)?))) {
            let roots_in = |scene: &Self, joints: &[NodeId]| {
                joints.iter().map(|&joint| scene.lineage(joint).last()).collect::<FxHashSet<_>>().len()
            };
            let loaded = skin.provenance.origin().and_then(|origin| {
                let source = self.gltf_sources().find(|source| source.id == origin.source)?;
                Some(roots_in(&source.loaded, &source.loaded.skins[origin.index].joints))
            });
            if roots_in(self, &skin.joints) > loaded.unwrap_or(1) {
                return Err(EditError::new(format!("the joints of {} must stay under one root", self.label(id))));
            }
        }
        Ok(())
    }

    /// Puts the nodes under a new one at `center`. Returns that.
    pub(crate) fn group(
        &mut self,
        nodes: &[NodeId],
        center: DVec3,
        findings: &mut Vec<Finding>,
    ) -> Result<NodeId, EditError> {
        let tops = self.topmost(nodes);
        let first = *tops.first().ok_or_else(|| EditError::new("select the nodes to group"))?;
        let parent = self.parent(first).filter(|&parent| tops.iter().all(|&id| self.parent(id) == Some(parent)));
        let world_from_parent = parent.map(|parent| self.world_from_local(parent)).unwrap_or_default();
        let center = self.inverse_of_parent(first, &world_from_parent)?.transform_point3(center);
        // Keys are in the parent's space, so under a group that doesn't change it they can stay as the file has them.
        let is_animated = tops.iter().any(|&id| self.node(id).is_some_and(|node| node.animated));
        let transform = Transform::at(if is_animated { DVec3::ZERO } else { center });
        let group = self.add_node(Node { parent, ..Node::named(self.fresh_name("Group")) });
        self.set_transform(group, transform)?;
        self.reparent(&tops, Some(group), findings).map(|()| group)
    }

    /// Changes only the nodes that differ, so that the others stay shared with earlier versions.
    pub(crate) fn set_hidden(
        &mut self,
        nodes: &[NodeId],
        hidden: bool,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        for &id in nodes {
            if self.node(id).is_some_and(|node| node.hidden != hidden) {
                self.node_mut(id)?.hidden = hidden;
            }
        }
        if let Some((id, above)) = self.held_from_above(nodes, |node| node.hidden).filter(|_| !hidden) {
            let message = format!("{} stays out of sight, since a node above it is hidden", self.label(id));
            findings.push(Finding {
                fix: Some(Box::new(Edit::SetHidden(above, false))),
                ..Finding::overridden(id, message)
            });
        }
        Ok(())
    }

    pub(crate) fn set_locked(
        &mut self,
        nodes: &[NodeId],
        locked: bool,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        for &id in nodes {
            if self.node(id).is_some_and(|node| node.locked != locked) {
                self.node_mut(id)?.locked = locked;
            }
        }
        if let Some((id, above)) = self.held_from_above(nodes, |node| node.locked).filter(|_| !locked) {
            let message = format!("{} still can't be picked, since a node above it is locked", self.label(id));
            findings.push(Finding {
                fix: Some(Box::new(Edit::SetLocked(above, false))),
                ..Finding::overridden(id, message)
            });
        }
        Ok(())
    }

    /// The first of the nodes that has ancestors which pass the test, and those.
    fn held_from_above(&self, nodes: &[NodeId], test: fn(&Node) -> bool) -> Option<(NodeId, Vec<NodeId>)> {
        let holding = |id: NodeId| {
            self.lineage(id).skip(1).filter(|&above| self.node(above).is_some_and(test)).collect::<Vec<_>>()
        };
        nodes.iter().map(|&id| (id, holding(id))).find(|(_, above)| !above.is_empty())
    }
}
