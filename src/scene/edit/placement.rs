//! Moving, turning and scaling nodes.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashSet;

use super::EditError;
use crate::geom::is_flat;
use crate::scene::{NodeId, Scene, Transform};

/// A change of world space: `linear` about `pivot`, then `offset`. Kept apart, they leave exact what they don't change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    pub pivot: DVec3,
    pub linear: DMat3,
    pub offset: DVec3,
}

impl Motion {
    pub const NONE: Self = Self::about(DVec3::ZERO, DMat3::IDENTITY);

    pub const fn about(pivot: DVec3, linear: DMat3) -> Self {
        Self { pivot, linear, offset: DVec3::ZERO }
    }

    /// How far a point moves.
    pub fn shift(&self, point: DVec3) -> DVec3 {
        (self.linear - DMat3::IDENTITY) * (point - self.pivot) + self.offset
    }
}

impl Scene {
    /// Moves the nodes by an offset in world space. Returns warnings.
    pub fn translate(&mut self, nodes: &[NodeId], offset: DVec3) -> Result<Vec<String>, EditError> {
        self.place(nodes, Motion { offset, ..Motion::NONE })
    }

    /// Returns warnings.
    pub fn place(&mut self, nodes: &[NodeId], motion: Motion) -> Result<Vec<String>, EditError> {
        let carriers = self.carriers(nodes);
        for &id in &carriers {
            let parent = self.world_from_parent(id);
            let inverse = self.inverse_of_parent(id, &parent)?.matrix3;
            let transform = self.node_mut(id)?.transform;
            let mut local = transform.matrix();
            local.translation += inverse * motion.shift(parent.transform_point3(local.translation));
            if motion.linear != DMat3::IDENTITY {
                local.matrix3 = inverse * motion.linear * parent.matrix3 * local.matrix3;
            }
            self.set_transform(id, transform.changed_to(local))?;
        }
        let mut warnings = self.animation_warning(&carriers);
        let chosen: FxHashSet<_> = nodes.iter().collect();
        warnings.extend(carriers.iter().find(|id| !chosen.contains(id)).map(|&joint| {
            format!(
                "a skinned mesh follows its joints, so {} was moved, with all that depends on it",
                self.label(joint)
            )
        }));
        Ok(warnings)
    }

    pub(super) fn scale_in_place(&mut self, id: NodeId, factors: DVec3) -> Result<Vec<String>, EditError> {
        let transform = self.node_mut(id)?.transform;
        if self.carriers(&[id]) != [id] {
            let pivot = self.world_from_local(id).translation;
            return self.place(&[id], Motion::about(pivot, DMat3::from_diagonal(factors)));
        }
        let scaled = match transform {
            Transform::Parts { translation, rotation, scale } => {
                Transform::Parts { translation, rotation, scale: scale * factors }
            }
            Transform::Matrix(matrix) => Transform::Matrix(matrix * DAffine3::from_scale(factors)),
        };
        self.set_transform(id, scaled)?;
        Ok(self.animation_warning(&[id]))
    }

    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<(), EditError> {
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
    pub(super) fn joints_below(&self, nodes: &[NodeId]) -> impl Iterator<Item = NodeId> + use<'_> {
        self.subtrees(nodes).filter_map(|(_, node)| node.skin.as_ref()).flat_map(|skin| skin.joints.iter().copied())
    }

    pub(super) fn inverse_of_parent(&self, id: NodeId, world_from_parent: &DAffine3) -> Result<DAffine3, EditError> {
        match is_flat(&world_from_parent.matrix3) {
            true => Err(EditError::new(format!(
                "{} can't be placed under a parent that is flattened by a zero scale",
                self.label(id)
            ))),
            false => Ok(world_from_parent.inverse()),
        }
    }

    pub fn animation_warning(&self, nodes: &[NodeId]) -> Vec<String> {
        let animated = nodes.iter().find(|&&id| self.node(id).is_some_and(|node| node.animated));
        let warn =
            |&id| format!("{} is animated: while the animation plays, it overrides this placement", self.label(id));
        animated.map(warn).into_iter().collect()
    }
}
