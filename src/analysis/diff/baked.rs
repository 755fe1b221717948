//! A scene as a format without transforms would hold it.

use std::sync::Arc;

use glam::DAffine3;

use crate::scene::{Model, NodeId, Scene, SceneData, Transform};
use crate::world::Stage;

/// Each shown node that holds something becomes a root at its place in the world, and keeps its id. The others go.
pub(super) fn as_placed(scene: &Scene) -> SceneData {
    let (stage, mut placed) = (Stage::new(scene.clone()), SceneData::clone(scene));
    let ids: Vec<NodeId> = scene.all_nodes().map(|(id, _)| id).collect();
    for (&id, world) in ids.iter().zip(scene.world_transforms(&ids)) {
        let Some(slot) = placed.nodes.get_mut(id.index()) else { continue };
        slot.take_if(|node| {
            !stage.shows(id) || (node.model.is_none() && node.camera.is_none() && node.light.is_none())
        });
        let Some(node) = slot.as_mut().map(Arc::make_mut) else { continue };
        node.parent = None;
        node.children.clear();
        node.transform = Transform::Matrix(world);
        if let Some((model, instance)) = node.model.take().zip(stage.instance(id, None)) {
            node.transform =
                Transform::Matrix(instance.world_from_mesh * DAffine3::from_translation(-instance.mesh().offset));
            node.model = Some(Model { mesh: instance.model.mesh.clone(), ..model });
        }
    }
    placed
}
