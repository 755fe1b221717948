//! What is ordinary opens, at a fair cost, and what was saved opens again.

use base64::Engine;
use serde_json::json;

use super::*;
use crate::formats::{limits, save};
use crate::scene::{MapKind, PolygonId};

/// One node with these primitives. Accessor 0 has the positions, and accessor 1 the indices.
fn file_with(positions: &[[f32; 3]], indices: &[u16], primitives: Value) -> Value {
    let (vertex_bytes, index_bytes) = (size_of_val(positions), size_of_val(indices));
    let data = [bytemuck::cast_slice::<_, u8>(positions), bytemuck::cast_slice(indices)].concat();
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&data));
    json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": primitives}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": positions.len(), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": indices.len(), "type": "SCALAR"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertex_bytes},
            {"buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes}],
        "buffers": [{"byteLength": data.len(), "uri": uri}],
    })
}

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

#[test]
fn positions_that_many_primitives_share_count_once() {
    let (positions, primitive) = (SQUARE.repeat(32_000), json!({"attributes": {"POSITION": 0}, "indices": 1}));
    assert!(4000 * positions.len() > limits::VERTICES.most);
    let scene = scene_of("a.gltf", file_with(&positions, &[0, 1, 2], vec![primitive; 4000].into()).to_string());
    let scene = edited(scene, &[Edit::DeletePolygons(NodeId(0), vec![PolygonId(7)])]);
    assert_eq!(area_of(&Folder::new().reopened(&scene, "a.glb")), 3999.0 * 0.5);
}

#[test]
fn points_do_not_count_as_triangles() {
    let mut json = file_with(&SQUARE, &[0], json!([{"attributes": {"POSITION": 0}, "mode": 0}]));
    // The count gets past the limits, and only then is the data found missing.
    json["accessors"][0]["count"] = (limits::TRIANGLES.most + 1).into();
    assert!(!error_of("a.gltf", json.to_string()).contains("limit"));
    json["accessors"][0]["count"] = (limits::POINTS_AND_LINES.most + 1).into();
    assert_says(&[error_of("a.gltf", json.to_string())], "points and lines is more than the limit");
}

#[test]
fn a_texture_is_decoded_only_when_its_pixels_are_needed() {
    let mut json = workshop();
    for (mode, is_needed) in [("OPAQUE", false), ("MASK", true)] {
        json["materials"][0]["alphaMode"] = mode.into();
        let stage = Stage::new(scene_of("a.gltf", json.to_string()));
        let image = &stage.scene.materials[0].map(MapKind::BaseColor).unwrap().image;
        for name in &["a.glb", "a.gltf"] {
            _ = Folder::new().save(&stage.scene, name)
        }
        assert!(!image.is_decoded());
        let ray = crate::Ray::new(DVec3::new(0.5, 0.1, 1.0), DVec3::NEG_Z).unwrap();
        crate::pick::cast_ray(&stage, ray, &crate::Rules::default());
        assert_eq!(image.is_decoded(), is_needed);
    }
}

#[test]
fn an_image_that_is_damaged_past_its_header_counts_as_white_and_is_named() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["images"][0] = json!({"uri": "cut.png"});
    folder.write("a.gltf", json.to_string());
    folder.write("cut.png", &png([1, 2, 3, 4])[..45]);
    let loaded = folder.open("a.gltf");
    let said =
        loaded.warnings.into_iter().map(|warning| warning.message).chain(Stage::new(loaded.scene).decode_images());
    assert_says(&said.collect::<Vec<_>>(), "cut.png");
}

#[test]
fn a_view_that_is_too_long_costs_only_the_attribute_that_nothing_uses() {
    let mut json = workshop();
    json["bufferViews"][5]["byteLength"] = 9000.into();
    let loaded = parse("a.gltf", json.to_string()).unwrap();
    assert_says(&loaded.warnings, "the attribute _HEAT can't be read");
    let scene = edited(loaded.scene, &[Edit::DeletePolygons(PLATE, vec![PolygonId(0)])]);
    assert_says(&Folder::new().save(&scene, "a.glb"), "_HEAT");
    let scene = edited(scene_of("a.gltf", json.to_string()), &[Edit::Delete(NodeId(2))]);
    assert_same_shape(&Folder::new().reopened(&scene, "a.glb"), &scene);
    json["bufferViews"][0]["byteLength"] = 9000.into();
    assert_says(&[error_of("a.gltf", json.to_string())], "bufferViews[0]");
}

#[test]
fn a_restart_index_ends_a_strip() {
    let strip = json!([{"attributes": {"POSITION": 0}, "indices": 1, "mode": 5}]);
    let loaded = parse("a.gltf", file_with(&SQUARE, &[0, 1, 2, u16::MAX, 2, 1, 3], strip).to_string()).unwrap();
    assert_says(&loaded.warnings, "restart index");
    assert_eq!((mesh_of(&loaded.scene, NodeId(0)).polygon_count(), area_of(&loaded.scene)), (2, 1.0));
}

#[test]
fn a_save_that_could_not_be_opened_again_is_refused() {
    let mut json = file_with(&SQUARE, &[0, 1, 2], json!([{"attributes": {"POSITION": 0}, "indices": 1}]));
    let chain = (1..limits::DEPTH.most).map(|next| json!({"children": [next]}));
    json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    let (folder, mut scene) = (Folder::new(), scene_of("a.gltf", json.to_string()));
    folder.save(&scene, "a.glb");
    let whole = folder.read("a.glb");
    scene.apply(&Edit::Group(vec![NodeId(0)], DVec3::ZERO)).unwrap();
    let refusal = save(&scene, &folder.path("a.glb"), &Progress::default()).err().unwrap();
    assert_says(&[refusal.to_string()], "levels of nodes is more than the limit");
    assert!(folder.read("a.glb") == whole);
}
