//! Keeping a node's keys with it when its placement or its parent's space changes.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::scene::edit::{Edit, EditError};
use crate::scene::{Channel, Finding, Keys, Node, NodeId, Owner, Property, SceneData, Transform};

/// A change of a node's keys, in its parent's space. The finding about a moved node has one in its fix.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeyOffset {
    translation: DVec3,
    /// It turns the node and its path.
    rotation: DQuat,
    /// It scales the node along its own axes, and its path too if all three are equal.
    scale: DVec3,
}

impl Default for KeyOffset {
    fn default() -> Self {
        Self::by(DVec3::ZERO)
    }
}

impl KeyOffset {
    /// A move without a turn.
    pub const fn by(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// What takes one placement to the other.
    fn between(old: &Transform, new: &Transform) -> Self {
        let ((from, old_rotation, old_scale), (to, rotation, scale)) = (old.parts(), new.parts());
        let turn = (rotation.normalize() * old_rotation.normalize().inverse()).normalize();
        let rotation = if rotation == old_rotation || !turn.is_finite() { DQuat::IDENTITY } else { turn };
        let scale = (scale / old_scale).map(|ratio| if ratio.is_finite() { ratio } else { 1.0 });
        let linear = Self { translation: DVec3::ZERO, rotation, scale };
        Self { translation: to - linear.vector(from), ..linear }
    }

    /// `None` for a change that stretches one way more than another: no keys can hold what it does to a turn.
    pub(crate) fn of_space(change: &DAffine3) -> Option<Self> {
        let size = change.matrix3.determinant().cbrt();
        let size = if (size.abs() - 1.0).abs() < 1e-12 { size.signum() } else { size };
        let turn = change.matrix3 / size;
        // Files' even scales differ by their rounding.
        (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-5).then(|| {
            let is_unturned = turn.abs_diff_eq(DMat3::IDENTITY, 1e-12);
            let rotation = if is_unturned { DQuat::IDENTITY } else { DQuat::from_mat3(&turn).normalize() };
            Self { translation: change.translation, rotation, scale: DVec3::splat(size) }
        })
    }

    fn path_scale(&self) -> f64 {
        let is_even = self.scale.abs_diff_eq(DVec3::splat(self.scale.x), self.scale.x.abs() * 1e-9);
        if is_even { self.scale.x } else { 1.0 }
    }

    fn vector(&self, vector: DVec3) -> DVec3 {
        self.rotation * vector * self.path_scale()
    }

    pub(crate) fn applied_to(&self, transform: &Transform) -> Transform {
        let (translation, rotation, scale) = transform.parts();
        Transform::Parts {
            translation: self.translation + self.vector(translation),
            rotation: self.rotation * rotation,
            scale: self.scale * scale,
        }
    }

    fn changes(&self, property: Property) -> bool {
        match property {
            Property::Translation => {
                (self.translation, self.rotation, self.path_scale()) != (DVec3::ZERO, DQuat::IDENTITY, 1.0)
            }
            Property::Rotation => self.rotation != DQuat::IDENTITY,
            Property::Scale => self.scale != DVec3::ONE,
            _ => false,
        }
    }

    fn keys(&self, property: Property, keys: &Keys) -> Keys {
        match property {
            Property::Translation => keys.changed(|value, is_tangent| {
                (self.vector(value.into()) + if is_tangent { DVec3::ZERO } else { self.translation }).into()
            }),
            Property::Rotation => keys.changed(|value, _| (self.rotation * DQuat::from_array(value)).to_array()),
            _ => keys.changed(|value, _| (self.scale * DVec3::from(value)).into()),
        }
    }
}

impl SceneData {
    /// In every animation.
    pub(in crate::scene) fn offset_keys(&mut self, nodes: &[NodeId], offsets: &[KeyOffset]) -> Result<(), EditError> {
        if nodes.len() != offsets.len() {
            return Err(EditError::new(format!("it has {} offsets for {} nodes", offsets.len(), nodes.len())));
        }
        if offsets.iter().any(|offset| (offset.rotation.length() - 1.0).abs() > 0.01) {
            return Err(EditError::new("an offset's rotation must be a quaternion whose length is 1"));
        }
        if nodes.is_empty() {
            return Ok(());
        }
        let unit = |offset: &KeyOffset| KeyOffset { rotation: offset.rotation.normalize(), ..*offset };
        let offsets: FxHashMap<_, _> = nodes.iter().copied().zip(offsets.iter().map(unit)).collect();
        for animation in 0..self.animations.len() {
            for index in 0..self.animations[animation].channels.len() {
                let channel = &self.animations[animation].channels[index];
                let Some((offset, (target, drive, keys))) = offset_of(channel, &offsets).zip(channel.played()) else {
                    continue;
                };
                let keys = offset.keys(drive.property, keys);
                if keys.check(drive.width).is_err() {
                    let label = self.item_label(Owner::Node, target.index);
                    return Err(EditError::new(format!(
                        "that would take the keys of {label} beyond the largest number"
                    )));
                }
                self.animations.item_mut(animation).content.channels[index].keys = Some(Arc::new(keys));
            }
        }
        Ok(())
    }

    /// Says so, if keys override what an edit did to these nodes. Each comes with the placement that it had before.
    pub(crate) fn keys_warning(&self, before: &[(NodeId, Transform)]) -> Option<Finding> {
        let change = |(id, old): &(NodeId, Transform)| {
            let node = self.node(*id).filter(|node| node.animated && node.transform != *old)?;
            Some((*id, KeyOffset::between(old, &node.transform)))
        };
        let offsets: FxHashMap<_, _> = before.iter().filter_map(change).collect();
        if offsets.is_empty() {
            return None;
        }
        let channels = self.live_animations().flat_map(|(id, all)| all.channels.iter().map(move |one| (id, one)));
        let overriding: Vec<_> = channels.filter(|(_, channel)| offset_of(channel, &offsets).is_some()).collect();
        let mut nodes: Vec<_> = overriding.iter().filter_map(|(_, channel)| channel.node()).collect();
        let (&first, animation) = (nodes.first()?, self.item_label(Owner::Animation, overriding.first()?.0.index()));
        nodes.sort_unstable();
        nodes.dedup();
        let message =
            format!("{} is animated: while {animation} plays, its keys override this placement", self.label(first));
        let offsets = nodes.iter().map(|node| offsets[node]).collect();
        Some(Finding { fix: Some(Box::new(Edit::OffsetKeys(nodes, offsets))), ..Finding::overridden(first, message) })
    }

    /// Puts a new node with this transform between a node and its parent. Returns that.
    pub(crate) fn add_holder(&mut self, id: NodeId, transform: DAffine3) -> Result<NodeId, EditError> {
        let (holder, parent) = (NodeId::at(self.nodes.len()), self.parent(id));
        let name = format!("{} holder", self.label(id));
        self.nodes.push(Some(Arc::new(Node { parent, children: vec![id], ..Node::named(name) })));
        self.set_transform(holder, Transform::default().changed_to(transform))?;
        self.node_mut(id)?.parent = Some(holder);
        let replace = |list: &mut Vec<NodeId>| {
            for entry in list.iter_mut().filter(|entry| **entry == id) {
                *entry = holder;
            }
        };
        if parent.is_some() {
            replace(self.siblings_mut(parent));
        } else {
            for scene in 0..self.scenes.len() {
                replace(&mut self.scenes.item_mut(scene).content);
            }
        }
        Ok(holder)
    }

    /// As [`Self::add_holder`], for a stretch that keys can't hold.
    pub(crate) fn stretch_by_holder(&mut self, id: NodeId, change: DAffine3) -> Result<Finding, EditError> {
        let holder = self.add_holder(id, change)?;
        let (label, holder) = (self.label(id), self.label(holder));
        Ok(Finding::side_effect(
            id,
            format!("keys can't hold that stretch, so {label} is now under \"{holder}\", which does"),
        ))
    }
}

/// The offset of the channel's node, if it changes that channel's keys.
fn offset_of<'a>(channel: &Channel, offsets: &'a FxHashMap<NodeId, KeyOffset>) -> Option<&'a KeyOffset> {
    let property = channel.drive?.property;
    offsets.get(&channel.moved_node()?).filter(|offset| offset.changes(property))
}
