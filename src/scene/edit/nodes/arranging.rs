//! Arrays, mirrors, and placing the parts of a kit.

use glam::{DAffine3, DMat3, DVec3};

use crate::scene::edit::{Clip, EditError, Motion};
use crate::scene::{Finding, FreshNames, Node, NodeId, SceneData, Transform};

/// The nodes that one array may add, with all below them.
const MOST_COPIES: usize = 100_000;

impl SceneData {
    /// Returns the copies.
    pub(crate) fn array(
        &mut self,
        nodes: &[NodeId],
        (count, step): (usize, Motion),
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let (from, tops) = (self.clone(), self.topmost(nodes));
        let Some(copies) = count.checked_sub(1) else { return Err(EditError::new("the count must be 1 or more")) };
        if copies.saturating_mul(self.subtrees(&tops).count().max(1)) > MOST_COPIES {
            return Err(EditError::new(format!("an array may add at most {MOST_COPIES} nodes")));
        }
        let mut names = FreshNames::new(self, tops.iter().map(|&id| self.name(id)));
        let (mut made, mut motion, mut said) = (Vec::new(), Motion { pivot: step.pivot, ..Motion::NONE }, Vec::new());
        let mut channels = vec![Vec::new(); from.animations.len()];
        for index in 1..count {
            // Adding the steps up would add up their rounding.
            let offset = if step.linear == DMat3::IDENTITY {
                step.offset * index as f64
            } else {
                step.linear * motion.offset + step.offset
            };
            motion = Motion { linear: step.linear * motion.linear, offset, ..step };
            let copies = self.duplicate_from(&from, &tops, |name| names.take(name))?;
            self.place_with_keys(&copies, motion, &mut said)?;
            made.extend(copies);
            // The copies' channels stay aside till the end, or each copy would search those of all before it.
            let grown = std::mem::replace(&mut self.animations, from.animations.clone());
            for (added, (grown, old)) in channels.iter_mut().zip(grown.iter().zip(from.animations.iter())) {
                added.extend_from_slice(&grown.channels[old.channels.len()..]);
            }
        }
        for (animation, added) in channels.into_iter().enumerate().filter(|(_, added)| !added.is_empty()) {
            self.animations.item_mut(animation).content.channels.extend(added);
        }
        findings.extend(said.into_iter().next());
        Ok(made)
    }

    pub(crate) fn mirror(&mut self, id: NodeId, normal: DVec3, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let normal = normal.try_normalize().ok_or_else(|| EditError::new("a mirror's direction must not be zero"))?;
        self.place(&[id], Motion::mirror(self.world_from_local(id).translation, normal), findings)
    }

    /// Adds all of a part under one node, whose transform is only its placement. Returns that.
    pub(crate) fn add_part(
        &mut self,
        part: &Clip,
        name: String,
        placement: DAffine3,
        findings: &mut Vec<Finding>,
    ) -> Result<NodeId, EditError> {
        let roots = self.paste(&part.scene, &part.nodes, findings)?;
        let is_plain =
            |node: &Node| node.transform.matrix() == DAffine3::IDENTITY && !node.animated && node.skin.is_none();
        let top = match roots[..] {
            [only] if self.node(only).is_some_and(is_plain) && !self.is_joint(only) => only,
            _ => {
                let group = self.add_node(Node::default());
                self.reparent(&roots, Some(group), findings)?;
                group
            }
        };
        self.node_mut(top)?.name = name;
        self.set_transform(top, Transform::default().changed_to(placement)).map(|()| top)
    }

    /// Each part takes its node's transform, parent and place among its siblings. Returns the parts.
    pub(crate) fn replace(
        &mut self,
        part: &Clip,
        name: &str,
        nodes: &[NodeId],
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let (tops, mut names, mut made) = (self.topmost(nodes), FreshNames::new(self, [name]), Vec::new());
        if let Some(&id) = tops.iter().find(|&&id| self.node(id).is_some_and(|node| node.animated)) {
            findings
                .push(Finding::side_effect(id, format!("the keys of {} don't go to what replaces it", self.label(id))));
        }
        let mut lost = None;
        for &old in &tops {
            let Node { parent, transform, hidden, .. } = *self.node_mut(old)?;
            let new = self.add_part(part, names.take(name), DAffine3::IDENTITY, findings)?;
            self.siblings_mut(None).retain(|&root| root != new);
            self.put_before(old, new);
            let node = self.node_mut(new)?;
            (node.parent, node.transform, node.hidden) = (parent, transform, hidden);
            made.push(new);
            let attached = self.attached_to(old);
            if !attached.is_empty() {
                self.reparent(&attached, Some(new), findings)?;
            }
            let below = self.subtrees(&[old]).skip(1);
            let is_more_than_a_part = |(_, node): &(NodeId, &Node)| {
                node.camera.is_some() || node.light.is_some() || self.node(old).is_some_and(|old| old.model.is_some())
            };
            lost =
                lost.or(below.filter(is_more_than_a_part).map(|(id, _)| (new, self.label(id), self.label(old))).next());
        }
        findings.extend(lost.map(|(new, lost, old)| {
            Finding::side_effect(new, format!("{lost} and all else below {old} went with it"))
        }));
        self.delete(&tops).map(|()| made)
    }

    /// The children that didn't come from the node's own file, if it came from one.
    fn attached_to(&self, id: NodeId) -> Vec<NodeId> {
        let source = |id: NodeId| Some(self.node(id)?.provenance.origin()?.source);
        let children = self.node(id).into_iter().flat_map(|node| &node.children);
        children.copied().filter(|&child| source(id).is_some() && source(child) != source(id)).collect()
    }

    /// In every list that has `old`.
    fn put_before(&mut self, old: NodeId, new: NodeId) {
        let insert = |list: &mut Vec<NodeId>| {
            if let Some(place) = list.iter().position(|&id| id == old) {
                list.insert(place, new);
            }
        };
        match self.parent(old) {
            Some(parent) => insert(self.siblings_mut(Some(parent))),
            None => {
                for scene in 0..self.scenes.len() {
                    insert(&mut self.scenes.item_mut(scene).content);
                }
            }
        }
    }
}
