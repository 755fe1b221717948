//! Adds the nodes' volumes to a saved file as `OMI_physics_shape` shapes in `OMI_physics_body` bodies.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};

use crate::formats::Warnings;
use crate::formats::gltf::json::Json;
use crate::geom::{Volume, is_flat};
use crate::scene::{Node, NodeId, Scene, Transform};

const SHAPE: &str = "OMI_physics_shape";
const BODY: &str = "OMI_physics_body";

/// Each node with volumes gets a body below it, and that a node for each volume. `numbers` are the nodes' in the file.
pub(super) fn add(json: &mut Value, scene: &Scene, numbers: &[Option<NodeId>], warnings: &Warnings) {
    if !json.extension(SHAPE).is_null() {
        warnings.add("the colliders that the file had already stay beside the new ones");
    }
    for (id, node) in scene.all_nodes().filter(|(_, node)| !node.volumes.is_empty()) {
        let Some(number) = numbers.get(id.index()).copied().flatten() else { continue };
        for row in node.gpu_instances.as_deref().map_or(&[DAffine3::IDENTITY][..], Vec::as_slice) {
            match body(json, scene, (id, node), row, warnings) {
                Some(body) => json["nodes"][number.index()].make(&["children"]).items().push(body.into()),
                None => warnings.add(format!("{} is scaled to nothing, and gets no colliders", scene.label(id))),
            }
        }
    }
}

/// Physics engines want shapes that aren't scaled, so the body undoes its node's scale. Returns its index.
fn body(
    json: &mut Value,
    scene: &Scene,
    (id, node): (NodeId, &Node),
    row: &DAffine3,
    warnings: &Warnings,
) -> Option<usize> {
    let world = Some(scene.world_from_local(id) * *row).filter(|world| !is_flat(&world.matrix3))?;
    if Transform::Matrix(world).is_sheared() {
        warnings.add(format!("{} is sheared, and so are its colliders", scene.label(id)));
    }
    let stretch = world.to_scale_rotation_translation().0;
    let (own_scale, rotation, translation) = row.to_scale_rotation_translation();
    let name = if node.name.is_empty() { format!("Node {id}") } else { node.name.clone() };
    let collider = |(index, volume): (usize, &Volume)| {
        let (shape, mut node) = collider(&volume.transformed(&DAffine3::from_scale(stretch)));
        let shape = push(json, &["extensions", SHAPE, "shapes"], shape);
        node["name"] = format!("{name} volume {index}").into();
        node["extensions"] = json!({BODY: {"collider": {"shape": shape}}});
        push(json, &["nodes"], node)
    };
    let children: Vec<_> = node.volumes.iter().enumerate().map(collider).collect();
    let motion = if scene.animated_lineage(Some(id)).is_empty() { "static" } else { "kinematic" };
    let mut body = placed(translation, rotation);
    body["name"] = format!("{name} body").into();
    body["children"] = children.into();
    body["extensions"] = json!({BODY: {"motion": {"type": motion}}});
    body.set_at(&["scale"], Some(own_scale / stretch).filter(|scale| *scale != DVec3::ONE).map(|scale| json!(scale)));
    Some(push(json, &["nodes"], body))
}

/// The shape, and its node.
fn collider(volume: &Volume) -> (Value, Value) {
    let (shape, rotation) = match *volume {
        Volume::Sphere { radius, .. } => (json!({"type": "sphere", "sphere": {"radius": radius}}), DQuat::IDENTITY),
        Volume::Box { half_size, rotation, .. } => (json!({"type": "box", "box": {"size": half_size * 2.0}}), rotation),
        // Godot reads the extension's first form: one radius, and the height from tip to tip along Y.
        Volume::Capsule { ends: [a, b], radius } => (
            json!({"type": "capsule", "capsule": {"radius": radius, "height": a.distance(b) + 2.0 * radius}}),
            DQuat::from_rotation_arc(DVec3::Y, (b - a).normalize_or(DVec3::Y)),
        ),
    };
    (shape, placed(volume.center(), rotation))
}

fn placed(translation: DVec3, rotation: DQuat) -> Value {
    let mut node = json!({});
    node.set_at(&["translation"], (translation != DVec3::ZERO).then(|| json!(translation)));
    node.set_at(&["rotation"], (rotation != DQuat::IDENTITY).then(|| json!(rotation.normalize())));
    node
}

fn push(json: &mut Value, list: &[&str], item: Value) -> usize {
    let items = json.make(list).items();
    items.push(item);
    items.len() - 1
}
