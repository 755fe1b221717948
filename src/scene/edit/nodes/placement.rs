//! Moving, turning and scaling nodes.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashSet;

use crate::geom::is_flat;
use crate::scene::edit::{Edit, EditError};
use crate::scene::{Finding, Node, NodeId, SceneData, Transform};

/// A change of world space: `linear` about `pivot`, then `offset`. Kept apart, they leave exact what they don't change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub(crate) pivot: DVec3,
    pub(crate) linear: DMat3,
    pub(crate) offset: DVec3,
}

impl Motion {
    pub(crate) const NONE: Self = Self::by(DVec3::ZERO);

    /// A move without a turn.
    pub const fn by(offset: DVec3) -> Self {
        Self { pivot: DVec3::ZERO, linear: DMat3::IDENTITY, offset }
    }

    /// A turn or a scaling that leaves `pivot` where it is.
    pub const fn about(pivot: DVec3, linear: DMat3) -> Self {
        Self { pivot, linear, offset: DVec3::ZERO }
    }

    /// A reflection in the plane through `pivot` that has this unit normal.
    pub(crate) fn mirror(pivot: DVec3, normal: DVec3) -> Self {
        Self::about(
            pivot,
            DMat3::IDENTITY - DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * 2.0,
        )
    }

    pub(crate) fn matrix(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear, self.shift(DVec3::ZERO) + 0.0)
    }

    /// The same motion in a world that has been moved by `change`.
    pub(crate) fn after(&self, change: &DAffine3) -> Self {
        let turned = || change.matrix3 * self.linear * change.matrix3.inverse();
        Self {
            pivot: change.transform_point3(self.pivot),
            linear: if self.linear == DMat3::IDENTITY { self.linear } else { turned() },
            offset: change.transform_vector3(self.offset),
        }
    }

    /// How far a point moves.
    pub(crate) fn shift(&self, point: DVec3) -> DVec3 {
        (self.linear - DMat3::IDENTITY) * (point - self.pivot) + self.offset
    }
}

impl SceneData {
    pub(crate) fn place(
        &mut self,
        nodes: &[NodeId],
        motion: Motion,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let (carriers, mut before) = (self.carriers(nodes), Vec::new());
        for &id in &carriers {
            let parent = self.world_from_parent(id);
            let inverse = self.inverse_of_parent(id, &parent)?.matrix3;
            let &mut Node { transform, animated, .. } = self.node_mut(id)?;
            let mut local = transform.matrix();
            local.translation += inverse * motion.shift(parent.transform_point3(local.translation));
            if motion.linear != DMat3::IDENTITY {
                local.matrix3 = inverse * motion.linear * parent.matrix3 * local.matrix3;
            }
            let moved = transform.changed_to(local);
            if animated && moved.is_sheared() {
                let (linear, shift) =
                    (inverse * motion.linear * parent.matrix3, inverse * motion.shift(parent.translation));
                findings.push(self.stretch_by_holder(id, DAffine3::from_mat3_translation(linear, shift))?);
                continue;
            }
            self.set_transform(id, moved)?;
            before.extend(animated.then_some((id, transform)));
        }
        findings.extend(self.keys_warning(&before));
        let chosen: FxHashSet<_> = nodes.iter().collect();
        if let Some(&joint) = carriers.iter().find(|id| !chosen.contains(id)) {
            let label = self.label(joint);
            let message =
                format!("a skinned mesh follows its joints, so {label} was moved, with all that depends on it");
            findings.push(Finding::side_effect(joint, message));
        }
        Ok(())
    }

    /// As [`Self::place`], where keys that override the move would make no sense of it.
    pub(crate) fn place_with_keys(
        &mut self,
        nodes: &[NodeId],
        motion: Motion,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let mut own = Vec::new();
        self.place(nodes, motion, &mut own)?;
        for finding in own {
            match finding.fix.as_deref() {
                Some(Edit::OffsetKeys(nodes, offsets)) => self.offset_keys(nodes, offsets)?,
                _ => findings.push(finding),
            }
        }
        Ok(())
    }

    pub(crate) fn scale_in_place(
        &mut self,
        id: NodeId,
        factors: DVec3,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let transform = self.node_mut(id)?.transform;
        if self.carriers(&[id]) != [id] {
            let pivot = self.world_from_local(id).translation;
            return self.place(&[id], Motion::about(pivot, DMat3::from_diagonal(factors)), findings);
        }
        let scaled = match transform {
            Transform::Parts { translation, rotation, scale } => {
                Transform::Parts { translation, rotation, scale: scale * factors }
            }
            Transform::Matrix(matrix) => Transform::Matrix(matrix * DAffine3::from_scale(factors)),
        };
        self.set_transform(id, scaled)?;
        findings.extend(self.keys_warning(&[(id, transform)]));
        Ok(())
    }

    pub(crate) fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<(), EditError> {
        if !transform.is_in_range() {
            return Err(EditError::new(format!("that would take {} beyond the largest number", self.label(id))));
        }
        self.node_mut(id)?.transform = transform;
        Ok(())
    }

    /// The nodes to move so that these move. A skinned mesh goes only where its joints go.
    pub fn carriers(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let tops = self.topmost(nodes);
        let has_own_place =
            |id: &&NodeId| self.node(**id).is_some_and(|node| node.skin.is_none() || !node.children.is_empty());
        self.topmost(&self.joints_below(&tops).chain(tops.iter().filter(has_own_place).copied()).collect::<Vec<_>>())
    }

    /// The joints that the skins of these nodes and their children need.
    pub(crate) fn joints_below(&self, nodes: &[NodeId]) -> impl Iterator<Item = NodeId> + use<'_> {
        self.subtrees(nodes).filter_map(|(_, node)| self.skin(node)).flat_map(|skin| skin.joints.iter().copied())
    }

    pub(crate) fn inverse_of_parent(&self, id: NodeId, world_from_parent: &DAffine3) -> Result<DAffine3, EditError> {
        if is_flat(&world_from_parent.matrix3) {
            Err(EditError::new(format!(
                "{} can't be placed under a parent that is flattened by a zero scale",
                self.label(id)
            )))
        } else {
            Ok(world_from_parent.inverse())
        }
    }
}
