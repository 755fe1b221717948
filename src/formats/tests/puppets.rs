//! Makes glTFs that move, for the tests of every layer.

use base64::Engine;
use fastrand::Rng;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::pick::tests::random_vector;
use crate::scene::{Mesh, Shape};

/// Adds an accessor of floats, in a buffer of its own. Returns its number.
pub(crate) fn add_floats(json: &mut Value, width: usize, numbers: impl IntoIterator<Item = f64>) -> usize {
    let numbers: Vec<_> = numbers.into_iter().map(|number| number as f32).collect();
    add_accessor(json, bytemuck::cast_slice(&numbers), (5126, width, numbers.len() / width))
}

fn add_shorts(json: &mut Value, width: usize, numbers: &[u16]) -> usize {
    add_accessor(json, bytemuck::cast_slice(numbers), (5123, width, numbers.len() / width))
}

fn add_accessor(json: &mut Value, bytes: &[u8], (component, width, count): (u32, usize, usize)) -> usize {
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    let buffer = push(&mut json["buffers"], json!({"byteLength": bytes.len(), "uri": uri}));
    let view = push(&mut json["bufferViews"], json!({"buffer": buffer, "byteLength": bytes.len()}));
    let kind = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
    push(&mut json["accessors"], json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
}

fn push(list: &mut Value, item: Value) -> usize {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.push(item);
    let last = items.len() - 1;
    *list = items.into();
    last
}

/// Adds a channel to the first animation. A target that starts with a slash is a pointer, and any other is `NODE/PATH`.
pub(crate) fn add_channel(json: &mut Value, target: &str, interpolation: &str, times: &[f64], values: (usize, &[f64])) {
    let [input, output] = [(1, times), values].map(|(width, numbers)| add_floats(json, width, numbers.iter().copied()));
    let target = match target.split_once('/').unwrap() {
        ("", _) => json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}),
        (node, path) => json!({"node": node.parse::<u32>().unwrap(), "path": path}),
    };
    if json["animations"].is_null() {
        json["animations"] = json!([{"name": "dance"}]);
    }
    let animation = &mut json["animations"][0];
    let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
    let sampler = push(&mut animation["samplers"], sampler);
    push(&mut animation["channels"], json!({"sampler": sampler, "target": target}));
}

/// With two morph targets, and with eight influences on each vertex if there are joints.
fn add_mesh(json: &mut Value, mesh: &Mesh, joints: u16, random: &mut Rng) -> usize {
    let points: Vec<_> = mesh.positions.iter().map(|position| position.as_dvec3()).collect();
    let mut field =
        |value: &dyn Fn(DVec3) -> DVec3| add_floats(json, 3, points.iter().flat_map(|&at| value(at).to_array()));
    let (wave, bulge) = (random_vector(random) * 2.0, random_vector(random));
    let targets = [field(&|at| bulge * at.dot(wave).sin() * 0.5), field(&|at| at * bulge * 0.6)];
    let mut attributes = json!({"POSITION": field(&|at| at)});
    for set in (0..2).filter(|_| joints > 0) {
        let places: Vec<_> = (0..points.len() * 4).map(|index| (set * 4 + index as u16 % 4) % joints).collect();
        let waves = [0; 4].map(|_| random_vector(random) * 2.0);
        let weights = points.iter().flat_map(|at| waves.map(|wave| (at.dot(wave).sin() + 1.1).powi(3) / 20.0));
        attributes[format!("JOINTS_{set}")] = add_shorts(json, 4, &places).into();
        attributes[format!("WEIGHTS_{set}")] = add_floats(json, 4, weights).into();
    }
    let corners: Vec<_> = mesh.triangles.as_flattened().iter().map(|&corner| corner as u16).collect();
    let (indices, targets) = (add_shorts(json, 1, &corners), targets.map(|target| json!({"POSITION": target})));
    let primitive = json!({"attributes": attributes, "indices": indices, "targets": targets});
    push(&mut json["meshes"], json!({"primitives": [primitive], "weights": [0.3, 0]}))
}

/// Keys at 0, 1 and 2 seconds, with a random interpolation.
fn animate(json: &mut Value, target: &str, width: usize, random: &mut Rng, value: impl Fn(&mut Rng) -> Vec<f64>) {
    let interpolation = random.choice(["STEP", "LINEAR", "LINEAR", "CUBICSPLINE"]).unwrap();
    let key = |_| {
        let value = value(random);
        let tangent: Vec<_> = value.iter().map(|_| random.f64() * 0.4 - 0.2).collect();
        if interpolation == "CUBICSPLINE" { [&tangent[..], &value, &tangent].concat() } else { value }
    };
    add_channel(json, target, interpolation, &[0.0, 1.0, 2.0], (width, &(0..3).flat_map(key).collect::<Vec<_>>()));
}

/// Ring and Cone are skinned to a chain of eight joints under Hips. Crate, which is also mirrored and hidden for a
/// while, holds Ball. All four have morph targets, and one animation moves everything but Stand.
pub(crate) fn puppets(random: &mut Rng) -> Value {
    let mut json = json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2, 4, 12]}]});
    let [ring, cone, cube, ball] = [(Shape::Torus, 8), (Shape::Cone, 8), (Shape::Cube, 0), (Shape::Cylinder, 0)]
        .map(|(shape, joints)| add_mesh(&mut json, &shape.mesh(), joints, random));
    json["nodes"] = json!([
        {"name": "Ring", "mesh": ring, "skin": 0},
        {"name": "Cone", "mesh": cone, "skin": 1},
        {"name": "Crate", "mesh": cube, "children": [3]},
        {"name": "Ball", "mesh": ball, "translation": [0, 2, 0]},
    ]);
    for joint in 4..12 {
        let name = if joint == 4 { "Hips".into() } else { format!("Joint {joint}") };
        push(&mut json["nodes"], json!({"name": name, "translation": random_vector(random) * 0.5}));
        if joint < 11 {
            json["nodes"][joint]["children"] = json!([joint + 1]);
        }
    }
    let turn = |random: &mut Rng| DQuat::from_scaled_axis(random_vector(random) * 0.5).to_array().to_vec();
    push(
        &mut json["nodes"],
        json!({"name": "Stand", "translation": [1, 2, 3], "rotation": turn(random), "scale": [2, 2, 2]}),
    );
    json["skins"] = json!([{"joints": [4, 5, 6, 7, 8, 9, 10, 11]}, {"joints": [4, 4, 5, 5, 4, 4, 6, 6]}]);
    for node in 2..12 {
        let reach = if node < 5 { 2.5 } else { 0.5 };
        animate(&mut json, &format!("{node}/translation"), 3, random, |random| {
            (random_vector(random) * reach).to_array().into()
        });
        animate(&mut json, &format!("{node}/rotation"), 4, random, turn);
    }
    add_channel(&mut json, "2/scale", "LINEAR", &[0.0, 2.0], (3, &[1.0, 1.5, 1.0, 1.0, -1.0, 0.7]));
    add_channel(&mut json, "4/scale", "LINEAR", &[0.0, 2.0], (3, &[1.0, 1.0, 1.0, 2.0, 1.5, 1.8]));
    for node in [0, 2, 3] {
        animate(&mut json, &format!("{node}/weights"), 1, random, |random| vec![random.f64(), random.f64()]);
    }
    let visible = "/nodes/2/extensions/KHR_node_visibility/visible";
    add_channel(&mut json, visible, "STEP", &[0.0, 1.1, 1.3], (1, &[1.0, 0.0, 1.0]));
    json
}
