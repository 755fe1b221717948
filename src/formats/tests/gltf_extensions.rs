//! After an edit, an extension is still right, or it is dropped and named.

use serde_json::json;

use super::gltf_saving::saved;
use super::*;
use crate::scene::{PolygonId, Shape};

const FLAG: NodeId = NodeId(2);

fn without_first_polygon(node: NodeId) -> Edit {
    Edit::DeletePolygons(node, vec![PolygonId(0)])
}

fn with_pointer(pointer: &str) -> Value {
    let mut json = workshop();
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    json["animations"][0]["channels"][1]["target"] = target;
    json
}

fn pointers(json: &Value) -> Vec<&str> {
    let channels = json["animations"][0]["channels"].as_array().unwrap().iter();
    channels
        .filter_map(|channel| channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str())
        .collect()
}

#[test]
fn an_edited_mesh_keeps_the_number_that_a_vrm_knows_it_by() {
    let mut json = workshop();
    json["extensions"]["VRM"] =
        json!({"blendShapeMaster": {"blendShapeGroups": [{"binds": [{"mesh": 0, "index": 0}]}]}});
    let (json, warnings) = saved(&json, &[without_first_polygon(PLATE)]);
    assert_eq!((&json["nodes"][1]["mesh"], json["meshes"].as_array().unwrap().len()), (&json!(0), 3));
    assert!(json["meshes"][0]["primitives"][0]["targets"].is_array());
    assert!(!warnings.concat().contains("edited copy"), "{warnings:?}");
}

#[test]
fn an_edited_copy_of_a_mesh_that_an_unknown_extension_may_name_is_warned_of() {
    let mut json = workshop();
    json["extensions"]["VRM"] = json!({"mesh": 1});
    let (json, warnings) = saved(&json, &[Edit::FlipPolygons(FLAG, vec![PolygonId(0)])]);
    assert_eq!((&json["nodes"][6]["mesh"], &json["nodes"][2]["mesh"]), (&json!(1), &json!(3)));
    assert_says(&warnings, "what VRM may say of meshes[1]");
}

#[test]
fn a_pointer_follows_its_target_and_goes_with_it() {
    let json = with_pointer("/nodes/2/translation");
    assert_eq!(pointers(&saved(&json, &[Edit::Delete(PLATE)]).0), ["/nodes/1/translation"]);
    assert_eq!(pointers(&saved(&json, &[Edit::Delete(FLAG)]).0), [""; 0]);
    let (copied, _) = saved(&json, &[Edit::Duplicate(FLAG, "Copy".into())]);
    assert_eq!(pointers(&copied), ["/nodes/2/translation", "/nodes/7/translation"]);
    let (json, _) = saved(&with_pointer("/materials/1/emissiveFactor"), &[Edit::Delete(PLATE)]);
    assert_eq!(
        (pointers(&json), &json["materials"][0]["name"]),
        (vec!["/materials/0/emissiveFactor"], &json!("Cloth"))
    );
}

#[test]
fn what_a_pointer_leads_into_is_not_removed_for_holding_its_default() {
    let mut json = with_pointer("/nodes/2/extensions/KHR_node_visibility/visible");
    json["nodes"][2]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    let (json, _) = saved(&json, &[Edit::Show(FLAG)]);
    assert_eq!(json["nodes"][2]["extensions"], json!({"KHR_node_visibility": {"visible": true}}));
}

#[test]
fn a_single_root_is_declared_only_while_there_is_one() {
    let json = case_json("single-root.gltf");
    let is_declared = |json: &Value| json.to_string().contains("GODOT_single_root");
    assert!(is_declared(&saved(&json, &[Edit::Rename(NodeId(0), "Root".into())]).0));
    for edit in [Edit::Add(Shape::Cube, "Box".into()), Edit::Translate(NodeId(0), DVec3::X)] {
        let (json, warnings) = saved(&json, &[edit]);
        assert!(!is_declared(&json));
        assert_says(&warnings, "GODOT_single_root is dropped");
    }
}

#[test]
fn what_describes_polygons_goes_when_they_are_edited() {
    let (name, json) = ("EXT_mesh_manifold", case_json("manifold.gltf"));
    assert_eq!(saved(&json, &[Edit::Translate(NodeId(0), DVec3::X)]).0["meshes"], json["meshes"]);
    let mut outlined = workshop();
    outlined["meshes"][0]["primitives"][0]["extensions"] = json!({"CESIUM_primitive_outline": {"indices": 6}});
    for (name, json, node) in [(name, json, NodeId(0)), ("CESIUM_primitive_outline", outlined, PLATE)] {
        let (json, warnings) = saved(&json, &[without_first_polygon(node)]);
        assert!(!json.to_string().contains(name));
        assert_says(&warnings, &format!("loses its {name}"));
    }
}

#[test]
fn an_unknown_extension_on_an_edited_mesh_stays_and_is_named() {
    let mut json = workshop();
    json["meshes"][0]["extensions"] = json!({"ACME_creases": {"kind": "sharp"}});
    let (json, warnings) = saved(&json, &[without_first_polygon(PLATE)]);
    assert_eq!(json["meshes"][0]["extensions"]["ACME_creases"]["kind"], "sharp");
    assert_says(&warnings, "keeps its ACME_creases");
}

#[test]
fn an_index_in_an_unknown_extension_is_seen_however_it_is_spelled() {
    for spelling in [json!({"node": 4.0}), json!({"target": "/nodes/4/scale"}), json!({"nodes": {"4": true}})] {
        let mut json = workshop();
        json["extensions"]["ACME_rig"] = spelling;
        assert_eq!(saved(&json, &[Edit::Delete(PLATE)]).0["nodes"][4]["name"], "Bone");
    }
}

#[test]
fn indices_in_registered_extensions_are_mended() {
    let mut json = workshop();
    json["nodes"][2]["extensions"] = json!({"MSFT_lod": {"ids": [6]}});
    json["extensions"]["EXT_lights_ies"] = json!({"lights": [{"bufferView": 17}]});
    json["extensions"]["EXT_lights_image_based"] = json!({"lights": [{"specularImages": [[0]]}]});
    let (json, _) = saved(&json, &[Edit::Delete(PLATE)]);
    assert_eq!(json["nodes"][1]["extensions"]["MSFT_lod"]["ids"], json!([5]));
    let view = &json["extensions"]["EXT_lights_ies"]["lights"][0]["bufferView"];
    assert_eq!(*view, json["images"][0]["bufferView"]);
    assert_eq!(json["bufferViews"][view.as_u64().unwrap() as usize]["byteLength"], 70);
}

#[test]
fn an_edit_that_a_stand_in_does_not_get_is_warned_of() {
    let mut json = workshop();
    json["nodes"][1]["extensions"] = json!({"MSFT_lod": {"ids": [6]}});
    json["scenes"][0]["extensions"] = json!({"FB_geometry_metadata": {"vertexCount": 10}});
    let (_, warnings) = saved(&json, &[Edit::Translate(PLATE, DVec3::X)]);
    for words in &["what MSFT_lod shows", "FB_geometry_metadata is dropped"] {
        assert_says(&warnings, words);
    }
}

#[test]
fn a_fallback_buffer_that_is_listed_first_gives_way_to_the_binary_chunk() {
    let (folder, scene) = (Folder::new(), scene_of("a.gltf", case_json("fallback-first.gltf").to_string()));
    let as_glb = folder.reopened(&scene, "a.glb");
    assert_same_shape(&as_glb, &scene);
    assert_same_shape(&folder.reopened(&as_glb, "a.gltf"), &scene);
}

#[test]
fn no_buffer_is_left_empty() {
    let mut json = case_json("variants.gltf");
    for unknown in [Value::Null, json!({"count": 0}), json!({"buffer": 0})] {
        json["extensions"]["ACME_data"] = unknown;
        let (json, _) = saved(&json, &[0, 1, 2].map(|node| Edit::Delete(NodeId(node))));
        let mut buffers = json["buffers"].as_array().into_iter().flatten();
        assert!(buffers.all(|buffer| buffer["byteLength"].as_u64() > Some(0)), "{json}");
        assert_ne!(json["buffers"], json!([]));
    }
}
