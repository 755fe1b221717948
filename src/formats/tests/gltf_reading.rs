use base64::Engine;
use glam::Vec4;
use optimesh::{indexcodec, vertexcodec};
use serde_json::json;

use super::*;
use crate::scene::{MapKind, PolygonId};

#[test]
fn sparse_skinned_morphed_and_instanced_meshes_stand_where_they_should() {
    let mut json = workshop();
    json["nodes"][1]["weights"] = json!([0.5]);
    let last_corners: Vec<_> =
        world_polygons(&scene_of("a.gltf", json.to_string())).iter().map(|corners| corners[2].to_array()).collect();
    let expected =
        [[2.0, 1.0, 1.0], [0.0, 1.0, 1.5], [0.0, 2.0, -3.0], [5.0, 1.0, 0.0], [0.0, 6.0, 9.0], [3.0, 6.0, 9.0]];
    assert_eq!(last_corners, expected);
}

#[test]
fn meshopt_is_decoded_kept_and_edited() {
    const MESHOPT: &str = "EXT_meshopt_compression";
    let positions = [[0.0_f32, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 2.0, 0.0], [0.0, 2.0, 0.0]];
    let mut packed = vec![0; 2048];
    let vertex_bytes = vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&positions), 4, 12);
    let index_bytes = indexcodec::encode_index_buffer(&mut packed[1024..], &[0, 1, 2, 0, 2, 3]);
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&packed));
    let json = json!({
        "asset": {"version": "2.0"}, "extensionsUsed": [MESHOPT], "extensionsRequired": [MESHOPT],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
        "bufferViews": [
            {"buffer": 1, "byteLength": 48, "byteStride": 12, "extensions": {MESHOPT:
                {"buffer": 0, "byteLength": vertex_bytes, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"}}},
            {"buffer": 1, "byteOffset": 48, "byteLength": 12, "extensions": {MESHOPT:
                {"buffer": 0, "byteOffset": 1024, "byteLength": index_bytes, "byteStride": 2, "count": 6, "mode": "TRIANGLES"}}}],
        "buffers": [{"byteLength": 2048, "uri": uri}, {"byteLength": 60, "extensions": {MESHOPT: {"fallback": true}}}],
    });
    let (folder, scene) = (Folder::new(), scene_of("a.gltf", json.to_string()));
    assert_eq!(area_of(&scene), 6.0);
    let mut host = scene_of("a.gltf", WORKSHOP);
    host.apply(&import_of(&scene)).unwrap();
    assert_same_shape(&folder.reopened(&host, "host.glb"), &host);
    let halved = edited(scene, &[Edit::DeletePolygons(NodeId(0), vec![PolygonId(0)])]);
    assert_eq!(area_of(&folder.reopened(&halved, "a.gltf")), 3.0);
    assert_eq!(folder.json("a.gltf")["extensionsRequired"], json!([MESHOPT]));
}

#[test]
fn an_unreadable_image_costs_only_itself() {
    let mut json = workshop();
    json["images"][0] = json!({"uri": "data:image/png;base64,AAAA"});
    let loaded = parse("a.gltf", json.to_string()).unwrap();
    assert_says(&loaded.warnings, "images[0] is left out");
    assert_same_shape(&loaded.scene, &scene_of("a.gltf", WORKSHOP));
}

#[test]
fn specular_glossiness_keeps_its_texture_through_a_change_of_colour() {
    let mut json = workshop();
    let glossy = json!({"diffuseTexture": {"index": 0}, "diffuseFactor": [1, 0, 0, 1]});
    json["materials"][0] =
        json!({"pbrMetallicRoughness": {}, "extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}});
    let mut scene = scene_of("a.gltf", json.to_string());
    assert_eq!(scene.materials[0].base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    scene.apply(&set("/materials/0/pbrMetallicRoughness/baseColorFactor", json!("#00FF00"))).unwrap();
    assert_eq!(scene.materials[0].base_color, Vec4::new(1.0, 0.0, 0.0, 1.0), "that is only for other viewers");
    let diffuse = "/materials/0/extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor";
    scene.apply(&set(diffuse, json!("#FFFFFF"))).unwrap();
    let material = &Folder::new().reopened(&scene, "a.glb").materials[0];
    assert_eq!((material.base_color, material.metallic), (Vec4::ONE, 0.0));
    assert!(material.map(MapKind::BaseColor).is_some());
}

#[test]
fn moving_an_animated_node_is_warned_of() {
    let mut json = workshop();
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/2/translation"}});
    json["animations"][0]["channels"][1]["target"] = json!({"path": "pointer", "extensions": pointer});
    for mut scene in [scene_of("a.gltf", WORKSHOP), scene_of("a.gltf", json.to_string())] {
        assert_says(&scene.apply(&Edit::Translate(NodeId(2), DVec3::X)).unwrap().findings, "Flag is animated");
        assert!(scene.apply(&Edit::Translate(PLATE, DVec3::X)).unwrap().findings.is_empty());
    }
}

#[test]
fn another_scene_takes_no_child_from_the_shown_one() {
    let mut json = workshop();
    json["scenes"] = json!([json["scenes"][0], {"nodes": [1]}]);
    let (folder, loaded) = (Folder::new(), parse("a.gltf", json.to_string()).unwrap());
    assert_same_shape(&loaded.scene, &scene_of("a.gltf", WORKSHOP));
    assert_says(&loaded.warnings, "scenes[1]");
    folder.save(&loaded.scene, "a.gltf");
    assert_eq!(folder.json("a.gltf"), json);
}

#[test]
fn a_skinned_mesh_is_mirrored_by_its_joints_alone() {
    for mirrored in [3, 4] {
        let mut json = workshop();
        json["nodes"][mirrored]["scale"] = json!([1, -1, 1]);
        let (stage, y) = (Stage::new(scene_of("a.gltf", json.to_string())), if mirrored == 4 { -0.2 } else { 0.2 });
        let ray = crate::Ray::new(DVec3::new(5.2, y, 3.0), DVec3::NEG_Z).unwrap();
        let hit = &crate::pick::cast_ray(&stage, ray, &crate::Rules::default()).hits[0];
        assert_eq!((&*hit.name, hit.front, hit.normal), ("Body", Some(true), Some(DVec3::Z)));
    }
}
