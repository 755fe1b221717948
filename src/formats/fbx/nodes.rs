//! The tree, with its cameras, lights and skins.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::meshes::{self, Converted};
use super::{matrix, named, vector, with_extras};
use crate::formats::{Error, Located, Reading};
use crate::scene::{
    CameraId, Item, LightId, MaterialId, MeshId, Model, Node, NodeId, SceneData, Skin, SkinId, Transform,
};

/// By their numbers in ufbx. The root has none, unless a skin needs it.
pub(super) type NodeIds = Vec<Option<NodeId>>;

pub(super) fn rotation(turn: ufbx::Quat) -> DQuat {
    glam::dvec4(turn.x, turn.y, turn.z, turn.w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn number(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub(super) fn add_all(
    fbx: &ufbx::Scene,
    materials: &[MaterialId],
    scene: &mut SceneData,
    reading: &Reading,
) -> Result<NodeIds, Error> {
    let meshes = meshes::convert_all(fbx, reading)?;
    let converted = |node: &ufbx::Node| meshes[node.mesh.as_ref()?.element.typed_id as usize].as_ref();
    let joints_of = |node: &ufbx::Node| Some(joints(node, converted(node)?)).filter(|joints| !joints.is_empty());
    // ufbx lists parents first.
    let mut tops: Vec<usize> = Vec::new();
    for node in &fbx.nodes {
        tops.push(
            node.parent
                .as_ref()
                .filter(|parent| !parent.is_root)
                .and_then(|parent| tops.get(number(parent)).copied())
                .unwrap_or(tops.len()),
        );
    }
    // The joints of a glTF skin must have a common root.
    let lacks_root = |joints: Vec<(usize, DAffine3)>| {
        joints.iter().any(|&(joint, _)| joint == 0 || tops[joint] != tops[joints[0].0])
    };
    let skipped = usize::from(!fbx.nodes.iter().filter_map(|node| joints_of(node)).any(lacks_root));
    let ids: NodeIds = (0..fbx.nodes.len()).map(|index| index.checked_sub(skipped).map(NodeId::at)).collect();

    scene.cameras = fbx.cameras.iter().map(|own| Item::new(named(&own.element, camera(own)), ())).collect();
    scene.lights = fbx.lights.iter().map(|own| Item::new(named(&own.element, light(own, reading)), ())).collect();
    let mut models = FxHashMap::default();
    for node in fbx.nodes.iter().skip(skipped) {
        let ufbx::Transform { translation, rotation: turn, scale } = node.local_transform;
        let transform =
            Transform::Parts { translation: vector(translation), rotation: rotation(turn), scale: vector(scale) };
        let place = || format!("the node \"{}\"", node.element.name);
        let joints = joints_of(node).unwrap_or_default();
        if !transform.is_in_range() || !joints.iter().all(|(_, bind)| Transform::Matrix(*bind).is_in_range()) {
            return Err(Error::new("its transform or its bind pose is out of range")).at(place);
        }
        let model = converted(node).zip(node.mesh.as_ref()).map(|(converted, mesh)| {
            let material = |slot: usize| {
                node.materials
                    .get(slot)
                    .or(mesh.materials.get(slot))
                    .map(|own| materials[own.element.typed_id as usize])
            };
            let slots: Vec<_> = (0..converted.slot_count).map(material).collect();
            let new = || Model {
                entry: Some(MeshId::at(scene.meshes.push(converted.entry.clone()))),
                mesh: converted.mesh.clone(),
                materials: Arc::new(slots.clone()),
                mappings: Default::default(),
            };
            models.entry((converted.mesh.id, slots.clone())).or_insert_with(new).clone()
        });
        let skin = Skin {
            joints: joints.iter().filter_map(|&(joint, _)| ids[joint]).collect(),
            joint_from_mesh: joints.iter().map(|&(_, bind)| bind).collect(),
        };
        let skin = (!joints.is_empty()).then(|| {
            let known = scene.skins.iter().position(|known| known.content == skin);
            SkinId::at(known.unwrap_or_else(|| scene.skins.push(Item::new(Default::default(), skin))))
        });
        scene.add_node(Node {
            parent: node.parent.as_ref().and_then(|parent| ids[number(parent)]),
            hidden: !node.visible && !node.is_root,
            camera: node.camera.as_ref().map(|own| CameraId::at(own.element.typed_id as usize)),
            light: node.light.as_ref().map(|own| LightId::at(own.element.typed_id as usize)),
            properties: with_extras(Value::Null, &node.element),
            transform,
            model,
            skin,
            ..Node::named(name_of(node, reading))
        });
    }
    Ok(ids)
}

/// ufbx adds a node where one transform can't say all: for an instance's own pivot, and for a scale that isn't inherited.
fn name_of(node: &ufbx::Node, reading: &Reading) -> String {
    match &node.parent {
        None => reading.stand_in_name().into(),
        Some(parent) if node.is_geometry_transform_helper => format!("{} geometry", name_of(parent, reading)),
        Some(parent) if node.is_scale_helper => format!("{} scale", parent.element.name),
        Some(_) => node.element.name.to_string(),
    }
}

/// Each with what takes the mesh into its space.
fn joints(node: &ufbx::Node, mesh: &Converted) -> Vec<(usize, DAffine3)> {
    let own = mesh.has_loose_vertices.then(|| (number(node), matrix(&node.geometry_to_node)));
    mesh.joints.iter().copied().chain(own).collect()
}

fn positive(value: f64, otherwise: f64) -> f64 {
    if value > 1e-30 && value < 1e30 { value } else { otherwise }
}

fn camera(camera: &ufbx::Camera) -> Value {
    let znear = positive(camera.near_plane, 0.1);
    let zfar = positive(camera.far_plane - znear, 1e4 * znear) + znear;
    if camera.projection_mode == ufbx::ProjectionMode::Orthographic {
        let [xmag, ymag] =
            [camera.orthographic_size.x, camera.orthographic_size.y].map(|size| positive(size / 2.0, 1.0));
        return json!({"type": "orthographic", "orthographic": {"xmag": xmag, "ymag": ymag, "znear": znear, "zfar": zfar}});
    }
    let (yfov, aspect) =
        (positive(camera.field_of_view_deg.y.to_radians(), 0.7).min(0.99 * PI), positive(camera.aspect_ratio, 1.5));
    json!({"type": "perspective", "perspective": {"yfov": yfov, "aspectRatio": aspect, "znear": znear, "zfar": zfar}})
}

fn light(light: &ufbx::Light, reading: &Reading) -> Value {
    let color = vector(light.color).map(|channel| positive(channel, 0.0));
    let brightest = color.max_element().max(1.0);
    let color: DVec3 = color / brightest;
    let mut json = json!({"type": "point", "color": color, "intensity": positive(light.intensity * brightest, 0.0)});
    match light.type_ {
        ufbx::LightType::Point => {}
        ufbx::LightType::Directional => json["type"] = "directional".into(),
        ufbx::LightType::Spot => {
            let outer = positive(light.outer_angle.to_radians() / 2.0, PI / 8.0).min(FRAC_PI_2);
            let inner = positive(light.inner_angle.to_radians() / 2.0, 0.0).min(0.999 * outer);
            (json["type"], json["spot"]) = ("spot".into(), json!({"innerConeAngle": inner, "outerConeAngle": outer}));
        }
        _ => reading.warnings.add("an area or volume light shines from one point"),
    }
    json
}
