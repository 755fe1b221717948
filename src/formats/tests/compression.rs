//! Draco and meshopt in saves, and edits of meshes that were opened so.

use serde_json::json;

use super::*;
use crate::scene::{Compression, PolygonId, Shape};

const BOTH: [(Compression, &str); 2] =
    [(Compression::Draco, "KHR_draco_mesh_compression"), (Compression::Meshopt, "EXT_meshopt_compression")];

/// A ball and a ring as triangles, opened from `plain.glb`.
fn shapes(folder: &Folder) -> Scene {
    let adds = [Edit::Add(Shape::Sphere, "sphere".into()), Edit::Add(Shape::Torus, "torus".into())];
    let scene = edited(scene_of("a.gltf", r#"{"asset": {"version": "2.0"}}"#), &adds);
    folder.reopened(&scene, "plain.glb")
}

fn compressed(folder: &Folder, scene: &Scene, compression: Compression) -> Scene {
    folder.reopened(&edited(scene.clone(), &[Edit::Compress(compression)]), "small.glb")
}

/// How far the farthest of a mesh's vertices is, along any axis, from the nearest of another's.
fn distance(from: &Mesh, to: &Mesh) -> f32 {
    let nearest = |a: &glam::Vec3| to.positions.iter().map(|b| (*a - *b).abs().max_element()).fold(f32::MAX, f32::min);
    from.positions.iter().map(nearest).fold(0.0, f32::max)
}

#[test]
fn a_compressed_mesh_is_smaller_and_within_the_tolerance() {
    let folder = Folder::new();
    let plain = shapes(&folder);
    for (compression, _) in BOTH {
        let small = compressed(&folder, &plain, compression);
        assert!(folder.read("small.glb").len() * 2 < folder.read("plain.glb").len());
        let [before, after] = [&plain, &small].map(|scene| mesh_of(scene, NodeId(1)));
        let side = 2.0 * before.positions.iter().map(|position| position.abs().max_element()).fold(0.0, f32::max);
        assert!(distance(before, after).max(distance(after, before)) <= side / 32_000.0, "{compression:?}");
        assert_eq!(before.triangles.len(), after.triangles.len());
    }
}

#[test]
fn deleting_from_a_compressed_file_makes_it_smaller_and_moves_nothing_else() {
    let folder = Folder::new();
    for (compression, extension) in BOTH {
        let small = compressed(&folder, &shapes(&folder), compression);
        for edit in [Edit::Delete(NodeId(0)), Edit::DeletePolygons(NodeId(1), (0..300).map(PolygonId).collect())] {
            let cut = folder.reopened(&edited(small.clone(), &[edit]), "cut.glb");
            let bytes = folder.read("cut.glb");
            assert!(bytes.len() < folder.read("small.glb").len(), "{compression:?}");
            assert!(memchr::memmem::find(&bytes, extension.as_bytes()).is_some());
            assert!(distance(mesh_of(&cut, cut.find("torus").unwrap()), mesh_of(&small, NodeId(1))) < 1e-6);
        }
    }
}

#[test]
fn one_compression_replaces_another_and_none_leaves_no_trace() {
    let folder = Folder::new();
    for [(first, old), (second, new)] in [BOTH, [BOTH[1], BOTH[0]]] {
        let small = compressed(&folder, &shapes(&folder), first);
        for (compression, expected) in [(second, [false, true]), (Compression::None, [false; 2])] {
            let again = folder.reopened(&edited(small.clone(), &[Edit::Compress(compression)]), "again.gltf");
            let text = folder.json("again.gltf").to_string();
            assert_eq!([old, new].map(|name| text.contains(name)), expected, "{first:?} to {compression:?}");
            assert!((area_of(&again) / area_of(&small) - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn compressing_again_changes_no_byte() {
    let folder = Folder::new();
    for (compression, _) in BOTH {
        let small = compressed(&folder, &shapes(&folder), compression);
        folder.save(&edited(small, &[Edit::Compress(compression)]), "twice.glb");
        assert!(folder.read("twice.glb") == folder.read("small.glb"), "{compression:?}");
    }
}

#[test]
fn targets_skins_instances_and_custom_attributes_come_through() {
    let (folder, plain) = (Folder::new(), scene_of("a.gltf", WORKSHOP));
    let morphed = |scene: Scene| edited(scene, &[set("/nodes/Plate/weights/0", json!(1))]);
    for (compression, _) in BOTH {
        let small = folder.reopened(&edited(plain.clone(), &[Edit::Compress(compression)]), "a.gltf");
        let names = |json: Value| json["meshes"][0]["primitives"][0]["attributes"].as_object().unwrap().len();
        assert_eq!(names(folder.json("a.gltf")), names(workshop()));
        let [before, after] = [plain.clone(), small].map(|scene| world_polygons(&morphed(scene)).concat());
        let is_kept = |a: &DVec3| after.iter().any(|b| a.abs_diff_eq(*b, 1e-3));
        assert!(before.len() == after.len() && before.iter().all(is_kept), "{compression:?}");
    }
}

#[test]
fn a_mesh_with_an_unknown_extension_keeps_its_order_and_says_so() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["meshes"][0]["primitives"][0]["extensions"] = json!({"ACME_creases": {"edges": "0-1"}});
    let scene = edited(scene_of("a.gltf", json.to_string()), &[Edit::Compress(Compression::Draco)]);
    assert_says(&folder.save(&scene, "a.gltf"), "not compressed, since its ACME_creases");
    assert_eq!(
        folder.json("a.gltf")["meshes"][0]["primitives"][0]["extensions"],
        json["meshes"][0]["primitives"][0]["extensions"]
    );
}

#[test]
fn polygons_that_join_a_compressed_mesh_stay_polygons() {
    let folder = Folder::new();
    for (compression, _) in BOTH {
        let small = compressed(&folder, &shapes(&folder), compression);
        let before = mesh_of(&small, NodeId(0)).polygon_count();
        let joined = edited(small, &[Edit::Add(Shape::Cube, "cube".into()), Edit::Join(vec![NodeId(0), NodeId(2)])]);
        assert_eq!(mesh_of(&folder.reopened(&joined, "joined.glb"), NodeId(0)).polygon_count(), before + 6);
    }
}

#[test]
fn a_triangle_that_draco_drops_is_told() {
    let (folder, obj) = (Folder::new(), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 0 0\nf 1 2 3\nf 1 2 4\n");
    let scene = edited(scene_of("a.obj", obj), &[Edit::Compress(Compression::Draco)]);
    assert_says(&folder.save(&scene, "a.glb"), "Draco drops a triangle");
}
