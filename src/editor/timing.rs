//! An animation's length, frames and keys, as the timeline shows them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Direction, Selection};
use crate::scene::property::as_typed;
use crate::scene::{Animation, AnimationId, Item, Owner, Scene};

/// Frames a second. glTF has none, so the first of these that the most keys lie on is taken.
const RATES: [f64; 5] = [30.0, 24.0, 25.0, 60.0, 50.0];

pub(crate) struct Timing {
    pub animation: AnimationId,
    pub duration: f64,
    pub rate: f64,
    /// The times of all its keys, and of those that belong to what is selected.
    pub all_keys: Vec<f32>,
    pub selected_keys: Vec<f32>,
    made_from: Arc<Item<Animation>>,
    selection: Arc<Selection>,
}

impl Timing {
    /// What still holds of `last` is kept.
    pub(super) fn of(scene: &Scene, animation: AnimationId, selection: &Arc<Selection>, last: Option<Self>) -> Self {
        let item = &scene.animations[animation.index()];
        match last.filter(|last| last.animation == animation && Arc::ptr_eq(&last.made_from, item)) {
            Some(last) if Arc::ptr_eq(&last.selection, selection) => last,
            Some(last) => {
                Self { selected_keys: selected_keys(scene, item, selection), selection: selection.clone(), ..last }
            }
            None => {
                let all_keys = item.key_times(|_| true);
                let keys_on_frames = |rate: &f64| {
                    let frames = all_keys.iter().map(|&time| f64::from(time) * rate);
                    frames.filter(|frame| (frame - frame.round()).abs() < 0.01).count()
                };
                Self {
                    animation,
                    duration: as_typed(item.duration()),
                    rate: RATES.into_iter().rev().max_by_key(keys_on_frames).unwrap_or(RATES[0]),
                    selected_keys: selected_keys(scene, item, selection),
                    all_keys,
                    made_from: item.clone(),
                    selection: selection.clone(),
                }
            }
        }
    }

    /// The selection's, or else all.
    pub fn keys(&self) -> &[f32] {
        if self.selected_keys.is_empty() { &self.all_keys } else { &self.selected_keys }
    }

    pub(super) fn frame_from(&self, time: f64, way: Direction) -> f64 {
        let frame = match way {
            Direction::Back => (time * self.rate - 0.01).floor(),
            Direction::Forward => (time * self.rate + 0.01).ceil(),
        };
        frame / self.rate
    }

    pub(super) fn key_from(&self, time: f64, way: Direction) -> Option<f32> {
        let mut keys = self.keys().iter().copied();
        match way {
            Direction::Back => keys.rfind(|&key| key < time as f32),
            Direction::Forward => keys.find(|&key| key > time as f32),
        }
    }
}

/// Those of the selected nodes, and of their meshes, materials, cameras, lights and joints.
fn selected_keys(scene: &Scene, animation: &Animation, selection: &Selection) -> Vec<f32> {
    /// More are not worth the wait.
    const MOST_NODES: usize = 1000;
    let mut holders = FxHashSet::default();
    for (id, node) in selection.owners_from_active().take(MOST_NODES).filter_map(|id| Some((id, scene.node(id)?))) {
        let joints = scene.skin(node).into_iter().flat_map(|skin| skin.joints.iter().copied());
        holders.extend(joints.chain([id]).map(|node| (Owner::Node, node.index())).chain(node.weight_holders(id)));
        let materials = node.model.iter().flat_map(|model| model.materials.iter().flatten());
        holders.extend(materials.map(|material| (Owner::Material, material.index())));
        holders.extend(node.camera.map(|camera| (Owner::Camera, camera.index())));
        holders.extend(node.light.map(|light| (Owner::Light, light.index())));
    }
    animation.key_times(|target| holders.contains(&(target.owner, target.index)))
}
