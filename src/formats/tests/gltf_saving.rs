//! A save changes what was edited, and nothing else.

use glam::{Vec2, Vec3};
use serde_json::json;

use super::*;
use crate::scene::{MapKind, PolygonId};

/// The saved JSON and the warnings. The saved file must have the edited scene's shape.
pub(super) fn saved(json: &Value, edits: &[Edit]) -> (Value, Vec<String>) {
    let (folder, scene) = (Folder::new(), edited(scene_of("a.gltf", json.to_string()), edits));
    let warnings = folder.save(&scene, "a.gltf");
    assert_same_shape(&folder.open("a.gltf").scene, &scene);
    (folder.json("a.gltf"), warnings)
}

fn count(json: &Value, array: &str) -> usize {
    json[array].as_array().map_or(0, Vec::len)
}

#[test]
fn with_no_edit_every_byte_stays() {
    let (folder, text) = (Folder::new(), format!("\u{FEFF}{}", WORKSHOP.replace('\n', "\r\n")));
    folder.save(&scene_of("a.gltf", &text), "a.gltf");
    assert_eq!(folder.read("a.gltf"), text.as_bytes());
    folder.save(&folder.reopened(&scene_of("a.gltf", &text), "a.glb"), "b.glb");
    assert_eq!(folder.read("b.glb"), folder.read("a.glb"));
}

#[test]
fn after_a_move_and_a_rename_only_that_node_differs() {
    let (folder, edits) = (Folder::new(), [Edit::Translate(PLATE, DVec3::X), Edit::Rename(PLATE, "Dish".into())]);
    folder.save(&edited(scene_of("a.gltf", WORKSHOP), &edits), "a.gltf");
    let expected = WORKSHOP.replace("Plate", "Dish").replace("7}}", r#"7}, "translation": [0.5,0.0,0.0]}"#);
    assert_eq!(String::from_utf8(folder.read("a.gltf")).unwrap(), expected);
}

#[test]
fn deleting_drops_what_only_that_node_used_and_mends_references() {
    let (json, _) = saved(&workshop(), &[Edit::Delete(PLATE)]);
    assert_eq!(
        ["nodes", "meshes", "materials", "textures", "images"].map(|array| count(&json, array)),
        [6, 2, 1, 0, 0]
    );
    assert_eq!(
        json["animations"][0]["channels"],
        json!([{"sampler": 0, "target": {"node": 1, "path": "translation"}}])
    );
    assert_eq!(json["skins"][0]["joints"], json!([3]));
    assert_eq!(json["extensionsUsed"], json!(["KHR_lights_punctual", "EXT_mesh_gpu_instancing"]));
    let length = |json: &Value| json["buffers"][0]["byteLength"].as_u64().unwrap();
    assert!(length(&json) * 2 < length(&workshop()));
}

#[test]
fn an_unknown_extension_keeps_the_numbering() {
    let mut original = workshop();
    original["extensions"]["ACME_rig"] = json!({"node": 4});
    let (json, warnings) = saved(&original, &[Edit::Delete(PLATE)]);
    assert_says(&warnings, "placeholders, to keep the numbering that ACME_rig");
    assert_eq!((&json["nodes"][1], &json["nodes"][4]), (&json!({}), &original["nodes"][4]));
    assert_eq!((&json["meshes"][2], &json["extensions"]), (&original["meshes"][2], &original["extensions"]));
}

#[test]
fn a_joint_goes_only_after_its_skin() {
    let refusal = scene_of("a.gltf", WORKSHOP).apply(&Edit::Delete(NodeId(4))).unwrap_err();
    assert_says(&[refusal.to_string()], "Bone is a joint that the skin of Body needs");
    assert_eq!(count(&saved(&workshop(), &[Edit::Delete(NodeId(3)), Edit::Delete(NodeId(4))]).0, "skins"), 0);
}

#[test]
fn shear_is_saved_through_a_helper_parent() {
    let (json, _) = saved(&workshop(), &[Edit::Rotate(PLATE, DVec3::Z * 30.0)]);
    assert_eq!((&json["nodes"][0]["children"], &json["nodes"][7]["children"]), (&json!([7, 2]), &json!([1])));
    assert!(json["nodes"][1]["matrix"].is_null() && json["nodes"][7]["matrix"].is_null());
}

#[test]
fn a_flattened_matrix_is_saved_as_parts() {
    let (json, _) = saved(&workshop(), &[Edit::Scale(NodeId(5), DVec3::new(1.0, 1.0, 0.0))]);
    assert_eq!((&json["nodes"][5]["matrix"], &json["nodes"][5]["scale"]), (&Value::Null, &json!([1.0, 1.0, 0.0])));
}

#[test]
fn every_attribute_follows_edited_polygons() {
    let first = || vec![PolygonId(0)];
    let (mut json, _) = saved(&workshop(), &[Edit::DeletePolygons(PLATE, first()), Edit::FlipPolygons(PLATE, first())]);
    let index = json["nodes"][1]["mesh"].as_u64().unwrap() as usize;
    // The scene holds neither custom attributes nor morph targets, so they are read back in other roles.
    let attributes = &mut json["meshes"][index]["primitives"][0]["attributes"];
    assert!(attributes["TANGENT"].is_u64());
    attributes["TEXCOORD_1"] = attributes["_HEAT"].clone();
    json["meshes"][index]["weights"] = json!([1]);
    let scene = scene_of("a.gltf", json.to_string());
    let mesh = mesh_of(&scene, PLATE);
    let corners = mesh.triangles[0].map(|corner| corner as usize);
    assert_eq!(corners.map(|i| mesh.positions[i]), [Vec3::ZERO, Vec3::new(0.0, 1.0, 3.0), Vec3::new(1.0, 1.0, 2.0)]);
    assert_eq!(corners.map(|i| mesh.normals[i]), [Vec3::new(-0.25, 0.0, -1.0); 3]);
    assert_eq!(corners.map(|i| mesh.uvs[0][i]), [Vec2::ZERO, Vec2::new(0.0, 0.5), Vec2::splat(0.5)]);
    assert_eq!(corners.map(|i| mesh.uvs[1][i].x), [10.0, 13.0, 12.0]);
    assert_eq!(corners.map(|i| mesh.colors[i][1]), [0, u16::MAX, 0]);
}

#[test]
fn an_import_brings_its_textures_skins_and_animations() {
    // Under its own name, a material that is the same would be shared.
    let (folder, mut guest) = (Folder::new(), workshop());
    guest["materials"][0]["name"] = json!("Guest");
    let guest = scene_of("b.gltf", guest.to_string());
    let mut scene = scene_of("a.gltf", WORKSHOP);
    scene.apply(&import_of(&guest)).unwrap();
    let reopened = folder.reopened(&scene, "a.gltf");
    assert_same_shape(&reopened, &scene);
    assert!(reopened.materials[2].map(MapKind::BaseColor).is_some());
    let json = folder.json("a.gltf");
    assert_eq!(json["skins"][1]["joints"], json!([11]));
    assert_eq!(json["animations"][1]["channels"][1]["target"]["node"], 9);
}

#[test]
fn a_file_without_a_version_still_opens_after_losing_its_last_node() {
    assert_eq!(saved(&json!({"nodes": [{}]}), &[Edit::Delete(NodeId(0))]).0, json!({"asset": {"version": "2.0"}}));
}

#[test]
fn a_mesh_with_nothing_to_draw_is_not_written() {
    let folder = Folder::new();
    folder.save(&scene_of("a.obj", "v 0 0 0\nl 1"), "a.gltf");
    assert_eq!(["nodes", "meshes"].map(|array| count(&folder.json("a.gltf"), array)), [1, 0]);
}

#[test]
fn a_copy_of_a_skinned_mesh_moves_without_its_original() {
    let scene = scene_of("a.gltf", WORKSHOP);
    let (body, mut moved) = (scene.find("Body").unwrap(), scene.clone());
    moved.apply(&Edit::Duplicate(body, "Copy".into())).unwrap();
    assert_says(
        &moved.apply(&Edit::Translate(moved.find("Copy").unwrap(), DVec3::X * 9.0)).unwrap().findings,
        "joints",
    );
    let stage = Stage::new(Folder::new().reopened(&moved, "a.glb"));
    let corner = |stage: &Stage, name| stage.instance(stage.scene.find(name).unwrap(), None).unwrap().vertex(0);
    assert_eq!(corner(&stage, "Body"), corner(&Stage::new(scene), "Body"));
    assert!(corner(&stage, "Copy").abs_diff_eq(corner(&stage, "Body") + DVec3::X * 9.0, 1e-6));
}

#[test]
fn turning_a_matrix_of_few_digits_adds_no_helper() {
    let matrix = "[0.7071,0.7071,0,0, -0.7071,0.70711,0,0, 0,0,1,0, 0,0,0,1]";
    let scene = scene_of("a.gltf", format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{{"matrix":{matrix}}}]}}"#));
    let turned = edited(scene, &[Edit::Rotate(NodeId(0), DVec3::new(10.0, 20.0, 30.0))]);
    assert_eq!(Folder::new().reopened(&turned, "a.gltf").nodes.len(), 1);
}

#[test]
fn a_node_stays_in_its_own_scene() {
    let text = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]},{"nodes":[1]}],"nodes":[{},{"children":[2]},{}]}"#;
    let edits = [Edit::Parent(NodeId(2), None), Edit::Duplicate(NodeId(1), "Copy".into())];
    let mut scene = edited(scene_of("a.gltf", text), &edits);
    assert_eq!((scene.roots(), &scene.scenes[1][..]), (&[NodeId(0)][..], &[1, 2, 3].map(NodeId)[..]));
    assert_says(&scene.apply(&Edit::Parent(NodeId(2), Some(NodeId(0)))).unwrap().findings, "no longer in scene 1");
}

#[test]
fn an_import_brings_its_copyright() {
    let owned_by =
        |name| scene_of("a.gltf", format!(r#"{{"asset":{{"version":"2.0","copyright":"{name}"}},"nodes":[{{}}]}}"#));
    let (folder, mut scene, other) = (Folder::new(), owned_by("first"), owned_by("second"));
    scene.apply(&import_of(&other)).unwrap();
    folder.save(&scene, "a.gltf");
    assert_eq!(folder.json("a.gltf")["asset"]["copyright"], "first; second");
}
