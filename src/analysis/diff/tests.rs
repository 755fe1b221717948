//! Edits are made at random, and the comparison must report each and nothing else.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::DVec3;
use serde_json::json;

use super::*;
use crate::document::Document;
use crate::formats::tests::{Folder, workshop};
use crate::pick::tests::random_vector;
use crate::scene::{Edit, MaterialId, Motion, PolygonId, Shape, VertexId};

/// A subject's name, and what has changed in it: `+` and `-` for all of it, or a path.
type Row = (String, String);

fn changes(scenes: [&Scene; 2], kinship: Kinship) -> Vec<Change> {
    Diff::default().next(scenes, kinship, &Cancel::default()).changes
}

fn rows(scenes: [&Scene; 2], kinship: Kinship) -> Vec<Row> {
    let row = |change: Change| {
        let whole = if change.change == ChangeKind::Added { "+" } else { "-" };
        (change.name.clone(), change.pointer.splitn(4, '/').nth(3).unwrap_or(whole).to_owned())
    };
    let mut rows: Vec<_> = changes(scenes, kinship).into_iter().map(row).collect();
    rows.sort();
    rows
}

fn open(json: &Value) -> Document {
    Document::from_bytes("a.gltf", json.to_string().into_bytes()).unwrap()
}

fn json_of(document: &Document) -> Value {
    serde_json::from_slice(&document.to_bytes("a.gltf").unwrap().0).unwrap()
}

/// With its nodes and materials in another order, as another exporter would write it.
fn renumbered(document: &Document, random: &mut Rng) -> Document {
    let mut json = json_of(document);
    let mut shuffle = |list: &mut Value| {
        let mut items: Vec<_> = list.as_array().unwrap().iter().cloned().enumerate().collect();
        random.shuffle(&mut items);
        let places: Vec<_> = (0..items.len()).map(|old| items.iter().position(|item| item.0 == old).unwrap()).collect();
        *list = items.into_iter().map(|item| item.1).collect();
        move |index: &mut Value| *index = places[index.as_u64().unwrap() as usize].into()
    };
    let (node, material) = (shuffle(&mut json["nodes"]), shuffle(&mut json["materials"]));
    fn members<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    members(&mut json, "nodes").flat_map(|own| members(own, "children")).for_each(&node);
    members(&mut json, "scenes").flat_map(|own| members(own, "nodes")).for_each(&node);
    let primitives = members(&mut json, "meshes").flat_map(|own| members(own, "primitives"));
    primitives.filter_map(|own| own.get_mut("material")).for_each(material);
    Document::from_bytes("a.glb", open(&json).to_bytes("a.glb").unwrap().0).unwrap()
}

/// Shapes with three materials, of which the first six are groups' children.
fn scene_at_random(random: &mut Rng) -> Document {
    let mut document = open(&json!({"asset": {"version": "2.0"}}));
    let mut edits = Vec::from(["Oak", "Tin", "Wax"].map(|name| Edit::AddMaterial(name.into(), None)));
    edits.extend(["Left", "Right"].map(|name| Edit::AddEmpty(name.into())));
    for node in (2..12).map(NodeId) {
        let shape = random.choice([Shape::Cube, Shape::Cone, Shape::Polygon(5 + node.0)]).unwrap();
        edits.extend([
            Edit::Add(shape, format!("Part {}", node.0)),
            Edit::Translate(node, random_vector(random) * 9.0),
            Edit::AssignMaterial(vec![node], MaterialId(node.0 % 3)),
        ]);
        edits.extend((node.0 < 8).then_some(Edit::Parent(node, Some(NodeId(node.0 % 2)))));
    }
    edits.push(Edit::Translate(NodeId(0), DVec3::Y));
    for edit in &edits {
        document.apply(edit).unwrap();
    }
    open(&json_of(&document))
}

/// One edit of a node that has had none, and its row.
fn edit_at_random(document: &Document, node: NodeId, random: &mut Rng) -> (Edit, Row) {
    let (scene, step) = (document.scene(), random_vector(random) + 2.0);
    let (name, set) = (scene.name(node).to_owned(), |path, value| {
        Edit::Set(Pointer::to(Owner::Node, node.index()).path(path), value)
    });
    let model = scene.node(node).unwrap().model.as_ref().unwrap();
    let (edit, path) = match random.u8(..13) {
        0 => (Edit::Translate(node, step * 0.01), "translation"),
        1 => (set("rotation", json!([0.0, 0.6, 0.0, 0.8])), "rotation"),
        2 => (set("scale", json!(step)), "scale"),
        3 => return (Edit::Rename(node, format!("{name} anew")), (format!("{name} anew"), "name".into())),
        4 => (Edit::Delete(node), "-"),
        5 => return (Edit::Add(Shape::Torus, format!("By {name}")), (format!("By {name}"), "+".into())),
        6 => return (Edit::Duplicate(node, format!("Copy of {name}")), (format!("Copy of {name}"), "+".into())),
        7 => (Edit::Parent(node, scene.parent(node).is_none().then(|| scene.find("Left").unwrap())), "parent"),
        8 => (Edit::Hide(node), "extensions/KHR_node_visibility/visible"),
        9 => (set("extras/price", json!(random.u8(..))), "extras/price"),
        10 => (Edit::MoveVertices(node, vec![VertexId(0)], Motion::by(step)), "mesh"),
        11 => (Edit::FlipPolygons(node, vec![PolygonId(0)]), "mesh"),
        _ => (
            Edit::AssignMaterial(vec![node], MaterialId((model.material(0).unwrap().0 + 1) % 3)),
            "primitives/0/material",
        ),
    };
    (edit, (name, path.into()))
}

#[test]
fn each_random_edit_is_reported_and_nothing_else() {
    let mut seen = BTreeSet::new();
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let mut document = scene_at_random(random);
        let (old, mut expected) = (document.scene().clone(), Vec::new());
        let (parts, count) =
            (old.all_nodes().filter(|(_, node)| node.model.is_some()).map(|(id, _)| id), random.usize(..6));
        // Each material keeps a user, and so stays in the file.
        for node in
            random.choose_multiple(parts.filter(|&id| !["Part 2", "Part 3", "Part 4"].contains(&old.name(id))), count)
        {
            let (edit, row) = edit_at_random(&document, node, random);
            document.apply(&edit).unwrap();
            expected.push(row);
        }
        if random.bool() {
            let (index, path) = (random.usize(..3), "pbrMetallicRoughness/roughnessFactor");
            document.apply(&Edit::Set(Pointer::to(Owner::Material, index).path(path), json!(0.123))).unwrap();
            expected.push((old.materials[index].name().into(), path.into()));
        }
        if random.u8(..4) == 0 {
            document.apply(&Edit::Rename(old.find("Right").unwrap(), "Starboard".into())).unwrap();
            expected.push(("Starboard".into(), "name".into()));
        }
        expected.sort();
        assert_eq!(rows([&old, document.scene()], Kinship::Versions), expected, "seed {seed}");
        assert_eq!(rows([&old, renumbered(&document, random).scene()], Kinship::Files), expected, "seed {seed}");
        seen.extend(expected.into_iter().map(|row| row.1));
    }
    assert_eq!(seen.len(), 12, "{seen:?}");
}

#[test]
fn a_shapes_deviation_is_measured_in_the_world() {
    let mut document = open(&json!({"asset": {"version": "2.0"}}));
    document.apply(&Edit::Add(Shape::Cube, "Box".into())).unwrap();
    document.apply(&Edit::Scale(NodeId(0), DVec3::splat(3.0))).unwrap();
    let old = open(&json_of(&document));
    document.apply(&Edit::ExtrudePolygons(NodeId(0), vec![PolygonId(0)], 0.75)).unwrap();
    let folder = Folder::new();
    for name in ["a.glb", "a.obj", "a.stl", "a.ply"] {
        let new = folder.reopened(document.scene(), name);
        for scenes in [[old.scene(), &new], [&new, old.scene()]] {
            let [change] = &changes(scenes, Kinship::Files)[..] else {
                panic!("{name}: {:?}", rows(scenes, Kinship::Files))
            };
            assert!(
                change.pointer == "/nodes/0/mesh" && (change.deviation.unwrap() - 0.75).abs() < 1e-5,
                "{name}: {change:?}"
            );
        }
    }
}

#[test]
fn all_that_a_file_holds_is_compared() {
    let old = open(&workshop());
    let glb = Document::from_bytes("a.glb", old.to_bytes("a.glb").unwrap().0).unwrap();
    assert_eq!(rows([old.scene(), glb.scene()], Kinship::Files), []);
    for (pointer, value) in [
        ("/cameras/0/perspective/yfov", json!(0.33)),
        ("/extensions/KHR_lights_punctual/lights/0/intensity", json!(33.0)),
        ("/materials/0/doubleSided", json!(true)),
        ("/nodes/1/weights", json!([0.33])),
        ("/asset/copyright", json!("CC0")),
        ("/animations/0/name", json!("Another")),
    ] {
        let mut document = open(&workshop());
        document.apply(&Edit::Set(pointer.into(), value.clone())).unwrap();
        let found = changes([old.scene(), open(&json_of(&document)).scene()], Kinship::Files);
        assert_eq!(
            Vec::from_iter(found.iter().map(|row| (&*row.pointer, row.new.as_ref()))),
            [(pointer, Some(&value))]
        );
    }
}
