//! What can't be read is named, and what is too large is refused before it is built.

use serde_json::json;

use super::*;

#[test]
fn other_formats_are_named() {
    for (content, name) in [
        (&b"BLENDER-v402\0\0"[..], ".blend"),
        (b"<?xml version=\"1.0\"?><COLLADA>", "COLLADA"),
        (b"ISO-10303-21;\nHEADER;", "STEP"),
        (b"#usda 1.0\n", "USD"),
        (b"PK\x03\x04\x14\0\0\0 model.usdc", "USD"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (br#"{"asset": {"version": "1.0"}, "meshes": {}}"#, "glTF 1.0"),
        (b"glTF\x01\0\0\0\x20\0\0\0", "glTF 1.0"),
    ] {
        assert_says(&[error_of("model.stl", content)], name);
    }
}

#[test]
fn a_buffer_that_is_a_git_lfs_pointer_is_named() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["buffers"][0]["uri"] = "a.bin".into();
    folder.write("a.gltf", json.to_string());
    folder.write("a.bin", "version https://git-lfs.github.com/spec/v1\n");
    let error = crate::formats::open(&folder.path("a.gltf"), OpenOptions::default(), &Progress::default());
    assert_says(&[error.err().unwrap().to_string()], "a.bin: this is a Git LFS pointer");
}

#[test]
fn a_short_buffer_is_warned_of() {
    let mut json = workshop();
    json["buffers"][0]["byteLength"] = 9000.into();
    assert_says(&parse("a.gltf", json.to_string()).unwrap().warnings, "of its 9000 bytes");
}

fn chain(depth: usize) -> String {
    let mut json = workshop();
    let mut nodes: Vec<_> = (1..depth).map(|next| json!({"children": [next], "translation": [1, 0, 0]})).collect();
    nodes.push(json!({"mesh": 1}));
    json["nodes"] = nodes.into();
    json["scenes"] = json!([{"nodes": [0]}]);
    json["skins"] = Value::Null;
    json["animations"] = Value::Null;
    json.to_string()
}

#[test]
fn ten_thousand_levels_open_and_save() {
    let scene = edited(scene_of("a.gltf", chain(10_000)), &[Edit::Duplicate(NodeId(1), "Copy".into())]);
    let polygons = world_polygons(&Folder::new().reopened(&scene, "a.glb"));
    assert_eq!(polygons.iter().map(|corners| corners[0].x).collect::<Vec<_>>(), [9999.0; 2]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_says(&[error_of("a.gltf", chain(100_001))], "levels of nodes");
    let mut json = workshop();
    let indices = json["meshes"][0]["primitives"][0]["indices"].as_u64().unwrap() as usize;
    json["accessors"][indices] = json!({"componentType": 5125, "type": "SCALAR", "count": 3_000_000_000_u64});
    assert_says(&[error_of("a.gltf", json.to_string())], "triangles is more than the limit");
    let polygon = format!("v 0 0 0\nf{}", " 1".repeat(100_001));
    assert_says(&[error_of("a.obj", polygon)], "corners in one polygon");
}

#[test]
fn a_polygon_with_a_corner_that_is_no_number_keeps_its_number() {
    let loaded = parse("a.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nv nan 0 0\nf 1 2 3 4\nf 1 2 4\nf 1 2 3").unwrap();
    assert_says(&loaded.warnings, "not a number: it is neither drawn nor picked (2 times)");
    for scene in [Folder::new().reopened(&loaded.scene, "a.glb"), loaded.scene] {
        assert_eq!(world_polygons(&scene)[2], [DVec3::ZERO, DVec3::X * 2.0, DVec3::Y * 2.0]);
        assert_eq!(area_of(&scene), 2.0);
    }
}

#[test]
fn coordinates_beyond_what_gltf_holds_count_as_no_numbers() {
    let loaded = parse("a.obj", "v 1e60 0 0\nv 1e60 1 0\nv 1e60 0 1\nf 1 2 3").unwrap();
    assert_says(&loaded.warnings, "not a number");
    assert_eq!(world_polygons(&Folder::new().reopened(&loaded.scene, "a.glb")).len(), 1);
}

#[test]
fn an_unknown_required_extension_refuses_only_geometry_that_needs_it() {
    let mut json = workshop();
    json["extensionsRequired"] = json!(["ACME_secret"]);
    assert_says(&parse("a.gltf", json.to_string()).unwrap().warnings, "requires ACME_secret");
    json["meshes"][0]["primitives"][0]["extensions"] = json!({"ACME_secret": {}});
    assert_says(&[error_of("a.gltf", json.to_string())], "geometry needs ACME_secret");
}

#[test]
fn control_characters_that_are_read_as_nothing_dont_spoil_a_save() {
    let padded = edited(scene_of("a.obj", "v 0 0 0\np 1\n\0"), &[Edit::Duplicate(NodeId(0), "A".into())]);
    assert_eq!(world_points(&through(&padded, "a.obj")).len(), 2);
    let parts = three_mf::project().map(|(name, text)| (name, text.replace("1 50 0 0", "1\u{1}50 0 0")));
    let copied = edited(scene_of("a.3mf", three_mf::archive(&parts)), &[Edit::Duplicate(NodeId(1), "B".into())]);
    assert_same_shape(&through(&copied, "a.3mf"), &copied);
}
