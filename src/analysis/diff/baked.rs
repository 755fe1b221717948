//! A scene as a format without transforms would hold it.

use std::sync::Arc;

use glam::DAffine3;

use crate::scene::{Mesh, MeshData, Model, Node, NodeId, Scene, SceneData, Transform, memory};
use crate::world::{Instance, Stage};

/// Each shown node that holds something becomes a root at its place in the world, and keeps its id. The others go.
/// If the `other` is a file of one nameless mesh, as STL and PLY are, all meshes become one.
pub(super) fn as_placed(scene: &Scene, other: &Scene) -> SceneData {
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
    let is_one_mesh = other.all_nodes().map(|(_, node)| Some(&node.name)).eq([other.home.stand_in_name.as_ref()]);
    if is_one_mesh && stage.instances.len() > 1 && memory::ensure(stage.triangle_count * 200).is_ok() {
        let first = stage.instances[0].node;
        for instance in stage.instances.iter().filter(|instance| instance.node != first) {
            placed.nodes.get_mut(instance.node.index()).map(Option::take);
        }
        if let Ok(node) = placed.node_mut(first) {
            let entry = node.model.as_ref().and_then(|model| model.entry);
            let model = Model { entry, ..Model::new(joined(&stage), vec![None]) };
            *node = Node::with_model("", model);
        }
    }
    placed
}

/// Only its shape.
fn joined(stage: &Stage) -> Mesh {
    let vertices = |instance: &Instance| {
        Vec::from_iter((0..instance.mesh().positions.len() as u32).map(|vertex| instance.vertex(vertex)))
    };
    let points: Vec<_> = stage.instances.iter().flat_map(vertices).collect();
    let (mut data, mut first) = (MeshData::from_positions(points.into_iter()), 0);
    for instance in stage.instances.iter() {
        let (mesh, shifted) = (instance.mesh(), |vertex: u32| vertex + first);
        let wound = |&[a, b, c]: &[u32; 3]| if instance.mirrored { [a, c, b] } else { [a, b, c] }.map(shifted);
        data.triangles.extend(mesh.triangles.iter().map(wound));
        data.lines.extend(mesh.lines.iter().map(|ends| ends.map(shifted)));
        data.points.list_mut().extend(mesh.points.vertices().map(shifted));
        first += mesh.positions.len() as u32;
    }
    data.discard_non_finite();
    Mesh::new(data)
}
