//! A pose changes how a scene stands for a while. It is no edit: no history ever holds a posed scene.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::property::put;
use super::{AnimationId, Drive, Keys, Node, NodeId, Owner, Property, Scene, SceneData, Transform};

/// A moment of one animation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// The animation.
    pub animation: AnimationId,
    /// In seconds, as the file counts them. Each channel holds its first and last value outside its keys.
    pub time: f64,
}

impl Pose {
    /// The animation at this time.
    pub const fn new(animation: AnimationId, time: f64) -> Self {
        Self { animation, time }
    }
}

/// What a posed scene holds besides its tables.
pub(crate) struct Posed {
    pose: Pose,
    /// For each node or mesh, the morph weights that are driven. They stand apart, since a node's mesh has its
    /// weights at rest in it.
    weights: FxHashMap<(Owner, usize), Vec<Option<f64>>>,
}

fn drive_node(node: &mut Node, drive: Drive, keys: &Keys, time: f64) {
    let (mut translation, mut rotation, mut scale) = node.transform.parts();
    match drive.property {
        Property::Translation => translation = keys.sample_array(time).into(),
        Property::Rotation => rotation = keys.sample_rotation(time),
        Property::Scale => scale = keys.sample_array(time).into(),
        Property::Visible => return node.hidden = keys.sample_held(time) == 0.0,
        _ => return node.locked = keys.sample_held(time) == 0.0,
    }
    node.transform = Transform::Parts { translation, rotation, scale };
}

impl SceneData {
    /// `None` at rest.
    pub fn pose(&self) -> Option<Pose> {
        self.posed.as_ref().map(|posed| posed.pose)
    }

    /// One for each of the node's morph targets.
    pub fn posed_weights(&self, id: NodeId) -> Vec<f64> {
        let Some(node) = self.node(id) else { return Vec::new() };
        let mut weights = self.weights(node);
        let driven = node.weight_holders(id).filter_map(|holder| self.posed.as_ref()?.weights.get(&holder));
        for driven in driven {
            for (weight, driven) in weights.iter_mut().zip(driven) {
                *weight = driven.unwrap_or(*weight);
            }
        }
        weights
    }

    /// How much more of each morph target the pose has than the node's mesh. Empty if none.
    pub fn added_weights(&self, id: NodeId) -> Vec<f32> {
        let at_rest = self.node(id).filter(|_| self.posed.is_some()).map(|node| self.weights(node)).unwrap_or_default();
        let mut added: Vec<_> =
            self.posed_weights(id).iter().zip(at_rest).map(|(&posed, rest)| posed as f32 - rest as f32).collect();
        added.truncate(added.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1));
        added
    }

    /// It shares all that the pose leaves alone with this one. An animation that is gone leaves the scene at rest.
    pub fn at(&self, pose: Option<Pose>) -> Scene {
        let mut scene = self.clone();
        let Some((pose, animation)) = pose.and_then(|pose| Some((pose, self.animation(pose.animation)?))) else {
            return Scene(scene);
        };
        let (mut weights, mut stored) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (target, drive, keys) in animation.played() {
            let holder = (target.owner, target.index);
            if drive.is_of_weights() {
                let list = weights.entry(holder).or_default();
                list.resize(list.len().max(drive.first + drive.width), None);
                for (slot, weight) in list[drive.first..].iter_mut().zip(keys.sample(pose.time, drive.width)) {
                    *slot = Some(weight);
                }
            } else if drive.is_of_placement() || matches!(drive.property, Property::Visible | Property::Selectable) {
                if let Ok(node) = scene.node_mut(NodeId::at(target.index)) {
                    drive_node(node, drive, keys, pose.time);
                }
            } else if let Some(properties) = self.properties(target.owner, target.index) {
                let json = stored.entry(holder).or_insert_with(|| properties.json().clone());
                // Where the file has something else in the way, there is nothing to drive.
                _ = put(json, &target.path.split('/').collect::<Vec<_>>(), drive.value(keys, pose.time));
            }
        }
        for ((owner, index), json) in stored {
            scene.store(owner, index, json.into());
        }
        scene.posed = Some(Arc::new(Posed { pose, weights }));
        Scene(scene)
    }
}
