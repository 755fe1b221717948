//! `extras.raypick`.

use serde_json::json;

use super::*;
use crate::geom::Sphere;
use crate::scene::{Marker, Projection};

/// Files like this one are in users' hands: add a sample for a new version, and leave this one as it is.
const VERSION_1: &str = include_str!("../../../tests/samples/formats/extras-v1.gltf");

fn assert_is_whole(scene: &Scene) {
    let (node, mesh) = (scene.node(NodeId(0)).unwrap(), mesh_of(scene, NodeId(0)));
    assert_eq!(mesh.polygons().map(|id| mesh.polygon(id)).collect::<Vec<_>>(), [[0, 1, 2, 3], [4, 5, 6, 7]]);
    assert_eq!(area_of(scene), 3.0);
    assert_eq!(node.sphere, Some(Sphere { center: DVec3::new(2.0, 1.0, 0.0), radius: 5.0 }));
    assert_eq!(
        node.markers,
        [Marker { name: "Corner".into(), point: DVec3::new(1.0, 1.0, 0.0), on: None, measurement: None }]
    );
    let views: Vec<_> =
        scene.views.iter().map(|view| (&*view.name, view.eye.y, view.projection, view.planes)).collect();
    let front = ("Front", 1.0, Projection::Perspective(40.0), None);
    assert_eq!(views, [front, ("Plan", 9.0, Projection::Orthographic(6.0), Some([1.0, 20.0]))]);
}

#[test]
fn version_1_opens_whole() {
    let loaded = parse("a.gltf", VERSION_1).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    assert_is_whole(&loaded.scene);
}

#[test]
fn polygons_spheres_markers_and_views_are_written_afresh() {
    let sample = scene_of("a.gltf", VERSION_1);
    let obj = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 3 1 0\nv 4 0 0\nv 3 3 0\nf 1 2 3 4\nf 5 6 7 8";
    let copy = |pointer: &str| set(pointer, sample.get(&pointer.into(), &Value::default).unwrap());
    let scene = edited(scene_of("a.obj", obj), &[copy("/extras/raypick"), copy("/nodes/0/extras/raypick")]);
    assert_is_whole(&Folder::new().reopened(&scene, "a.glb"));
}

#[test]
fn nothing_is_added_to_a_file_that_needs_none() {
    let folder = Folder::new();
    folder.save(&scene_of("a.obj", TRIANGLE_OBJ), "a.gltf");
    assert!(!folder.json("a.gltf").to_string().contains("extras"));
}

#[test]
fn a_newer_version_is_kept_and_warned_of() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["nodes"][1]["extras"] = json!({"raypick": {"version": 99, "sphere": "new"}});
    let Loaded { mut scene, warnings, .. } = parse("a.gltf", json.to_string()).unwrap();
    assert_says(&warnings, "version 99");
    scene.apply(&set("/nodes/1/extras/raypick/sphere", json!(Sphere { center: DVec3::ZERO, radius: 1.0 }))).unwrap();
    assert_says(&folder.save(&scene, "a.gltf"), "were not saved");
    assert_eq!(folder.json("a.gltf"), json);
}

#[test]
fn polygons_that_no_longer_match_give_way_to_the_triangles() {
    let loaded = parse("a.gltf", VERSION_1.replace("[[0, 4, 2]]", "[[0, 6, 1]]")).unwrap();
    assert_says(&loaded.warnings, "no longer match");
    assert_eq!(world_polygons(&loaded.scene).len(), 4);
}
