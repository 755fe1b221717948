//! The demo's skinned plant, and its two animations.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, Quat, Vec2, Vec3};
use serde_json::json;

use crate::scene::{
    Animation, Channel, Interpolation, Item, Keys, MaterialId, Mesh, MeshData, Model, Node, NodeId, Owner, Properties,
    Property, SceneData, Skin, SkinId, Target, Transform,
};

const FOOT: Vec3 = Vec3::new(2.2, 0.0, 4.3);
const HEIGHT: f32 = 0.96;
/// The stem's joints from the ground up, and then the leaves'.
const JOINTS: [&str; 6] = ["Root", "Lower stem", "Upper stem", "Tip", "Left leaf", "Right leaf"];
const TIP: usize = 3;

type Influences = [(u16, f32); 4];

fn blend(from: usize, to: usize, share: f32) -> Influences {
    let used = |joint: usize, weight: f32| if weight > 0.0 { (joint as u16, weight) } else { (0, 0.0) };
    [used(from, 1.0 - share), used(to, share), (0, 0.0), (0, 0.0)]
}

/// A closed tube of rings. `ring` gives each one's centre, two half axes and joints, from 0 at one end to 1 at the other.
fn add_tube(data: &mut MeshData, rings: u32, ring: impl Fn(f32) -> ([Vec3; 3], Influences)) {
    const SIDES: u32 = 8;
    let first = data.positions.len() as u32;
    for along in (0..=rings).map(|step| step as f32 / rings as f32) {
        let ([center, across, deep], influences) = ring(along);
        for Vec2 { x, y } in (0..SIDES).map(|side| Vec2::from_angle(side as f32 * TAU / SIDES as f32)) {
            data.positions.push(FOOT + center + across * x + deep * y);
            data.normals.push((across / across.length_squared() * x + deep / deep.length_squared() * y).normalize());
            data.influences[0].push(influences);
        }
    }
    let at = |ring: u32, side: u32| first + ring * SIDES + side % SIDES;
    for (ring, side) in (0..rings).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        data.push_polygon(&[at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side)]);
    }
    data.push_polygon(&(0..SIDES).rev().map(|side| at(0, side)).collect::<Vec<_>>());
    data.push_polygon(&(0..SIDES).map(|side| at(rings, side)).collect::<Vec<_>>());
}

fn mesh() -> Mesh {
    let mut data = MeshData { influences: vec![Vec::new()], ..MeshData::default() };
    add_tube(&mut data, 12, |along| {
        let (radius, place) = (0.085 - 0.04 * along, along * TIP as f32);
        (
            [Vec3::Y * HEIGHT * along, Vec3::Z * radius, Vec3::X * radius],
            blend(place as usize, place as usize + 1, place.fract()),
        )
    });
    for (leaf, side) in [(TIP + 1, -1.0), (TIP + 2, 1.0)] {
        let out = Vec3::new(side * 0.8, 0.6, 0.0);
        // Turned so that the blade shows from the front.
        let across = (Vec3::Z.cross(out) * side + Vec3::NEG_Z * 0.6).normalize();
        add_tube(&mut data, 8, |along| {
            let width = 0.012 + 0.17 * (along * PI).sin();
            let center = Vec3::Y * (HEIGHT - 0.03) + out * 0.62 * along;
            ([center, across * width, out.cross(across) * width * 0.16], blend(TIP, leaf, (along * 4.0).min(1.0)))
        });
    }
    Mesh::new(data)
}

/// `turn` gives a joint's rotation, from 0 at the start to 1 at the end.
fn add_animation(
    scene: &mut SceneData,
    (name, seconds): (&str, f32),
    joints: &[NodeId],
    turn: impl Fn(usize, f32) -> Quat,
) {
    let shares = (0..=12).map(|key| key as f32 / 12.0);
    let times: Arc<[f32]> = shares.clone().map(|share| share * seconds).collect();
    let channel = |(joint, node): (usize, &NodeId)| {
        let values: Vec<_> = shares.clone().flat_map(|share| turn(joint, share).to_array()).collect();
        let target = Target { owner: Owner::Node, index: node.index(), path: "rotation".into() };
        Channel::new(scene, target, Arc::new(Keys::new(times.clone(), values, Interpolation::Linear))).unwrap()
    };
    let animation = Animation::of_channels(joints.iter().enumerate().map(channel).collect());
    scene.animations.push(Item::new(Properties::default().with(Property::Name, json!(name)), animation));
    scene.mark_animated();
}

pub(super) fn add(scene: &mut SceneData, material: MaterialId) {
    // With its joints below it, moving the plant moves its skin.
    let plant = scene.add_node(Node::with_model("Sprout", Model::new(mesh(), vec![Some(material)])));
    let mut joints: Vec<NodeId> = Vec::new();
    for (joint, name) in JOINTS.into_iter().enumerate() {
        let (parent, step) = match joint {
            0 => (plant, FOOT),
            1..=TIP => (joints[joint - 1], Vec3::Y * HEIGHT / TIP as f32),
            _ => (joints[TIP], Vec3::new(if joint == TIP + 1 { -0.08 } else { 0.08 }, 0.03, 0.0)),
        };
        let transform = Transform::at((step.as_dvec3() * 1000.0).round() / 1000.0);
        joints.push(scene.add_node(Node { parent: Some(parent), transform, ..Node::named(name) }));
    }
    let joint_from_mesh = scene.world_transforms(&joints).iter().map(DAffine3::inverse).collect();
    let skin = scene.skins.push(Item::new(Properties::default(), Skin { joints: joints.clone(), joint_from_mesh }));
    scene.node_mut(plant).unwrap().skin = Some(SkinId::at(skin));
    // Each joint lags behind the one below it.
    add_animation(scene, ("Sway", 2.4), &joints, |joint, share| {
        Quat::from_rotation_z(0.2 * (share * TAU - joint.min(TIP + 1) as f32 * 0.5).sin())
    });
    add_animation(scene, ("Bow", 2.0), &joints, |joint, share| {
        let depth = (share * PI).sin().powi(2);
        match joint {
            0..=TIP => Quat::from_rotation_x(0.14 * (joint + 1) as f32 * depth),
            _ => Quat::from_rotation_z(if joint == TIP + 1 { 0.6 } else { -0.6 } * depth),
        }
    });
}
