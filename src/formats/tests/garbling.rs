//! Damaged files get a scene or an error, and what opens can be staged and saved.

use serde_json::json;

use super::*;
use crate::scene::PolygonId;

const OBJ: &str = "mtllib a.mtl\no A\nv 0 0 0 1 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl a\n\
                   f 1/1/1 2/1 3//1 \\\n4\no B\nf -1 -2 -3\nl 1 2 3\np 4\n";
const STL: &str =
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
                   element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
                   end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1\n";

fn garbled(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let at = random.usize(..bytes.len());
    let end = (at + random.usize(1..8)).min(bytes.len());
    match random.u8(..5) {
        0 => bytes.truncate(at),
        1 => bytes[at] = random.u8(..),
        2 => bytes[at..end].fill(0xFF),
        3 => _ = bytes.drain(at..end),
        _ => _ = bytes.splice(at..at, random.choice(["-", "9999999999", "e99", "\n", "nan ", "/"]).unwrap().bytes()),
    }
    bytes
}

/// Returns whether it opened.
fn try_out(name: &str, bytes: &[u8], folder: &Folder, random: &mut fastrand::Rng) -> bool {
    let scene = match parse(name, bytes) {
        Ok(loaded) => loaded.scene,
        Err(error) => {
            assert!(error.to_string().starts_with(name), "{error}");
            return false;
        }
    };
    let stage = Stage::new(scene.clone());
    stage.prepare();
    assert!(Summary::of(&stage).polygons <= stage.triangle_count);
    for (animation, _) in scene.live_animations() {
        let posed = stage.with_pose(scene.at(Some(crate::Pose::new(animation, 0.4))));
        assert!(Summary::of(&posed).area.is_finite());
    }
    if random.u8(..4) == 0 {
        let (node, mut changed) = (NodeId(random.u32(..=scene.nodes.len() as u32)), scene.clone());
        let edit = random.choice([Edit::Delete(node), Edit::FlipPolygons(node, vec![PolygonId(0)])]).unwrap();
        let scene = if changed.apply(&edit).is_ok() { changed } else { scene };
        let name = random.choice(["out.glb", "out.obj", "out.stl", "out.ply", "out.off"]).unwrap();
        let triangles = Stage::new(scene.clone()).triangle_count;
        assert_eq!(Stage::new(folder.reopened(&scene, name)).triangle_count, triangles, "{name}");
        // These leave things out, and may refuse a scene. What they do write must open.
        let name = random.choice(["out.3mf", "out.las", "out.laz", "out.xyz", "out.pts"]).unwrap();
        if let Ok((bytes, _)) = crate::formats::save_to_memory(&scene, name.as_ref()) {
            assert!(Stage::new(scene_of(name, bytes)).triangle_count <= triangles, "{name}");
        }
    }
    true
}

#[test]
fn cut_and_garbled_files_get_a_scene_or_an_error() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    let mut files: Vec<(&str, Vec<u8>)> =
        vec![("a.obj", OBJ.into()), ("a.stl", STL.into()), ("a.ply", PLY.into()), ("a.gltf", WORKSHOP.into())];
    files.extend([
        ("a.fbx", fbx::RIG.into()),
        ("b.fbx", fbx::BINARY.into()),
        ("a.e57", scans::e57()),
        ("a.las", scans::las(3, 40)),
    ]);
    for name in ["b.glb", "b.stl", "b.ply", "b.off", "b.3mf", "b.las", "b.laz", "b.xyz", "b.pts"] {
        folder.save(&scene_of("a.gltf", WORKSHOP), name);
        files.push((name, folder.read(name)));
    }
    for (name, bytes) in files {
        let opened = (0..200).filter(|_| try_out(name, &garbled(&bytes, &mut random), &folder, &mut random)).count();
        // Every page of an E57 has a checksum.
        assert!((usize::from(name != "a.e57")..200).contains(&opened), "{name}: {opened} opened");
    }
}

/// Its checksums turn a garbled archive away before its XML is read.
#[test]
fn garbled_parts_of_a_sound_3mf_get_a_scene_or_an_error() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    let opens = |_: &usize| {
        let mut parts = three_mf::project().map(|(name, text)| (name, text.into_bytes()));
        let part = &mut parts[random.usize(..3)].1;
        *part = garbled(part, &mut random);
        try_out("a.3mf", &three_mf::archive(&parts), &folder, &mut random)
    };
    assert!((1..400).contains(&(0..400).filter(opens).count()));
}

#[test]
fn wrong_values_in_sound_json_get_a_scene_or_an_error() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
        let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
        for (key, inner) in items.chain(members) {
            pointers(inner, format!("{at}/{key}"), all);
        }
        all.push(at);
    }
    let (folder, mut random, mut places) = (Folder::new(), fastrand::Rng::with_seed(5), Vec::new());
    pointers(&workshop(), String::new(), &mut places);
    let odd = [json!(null), json!([]), json!({}), json!("x"), json!(-1), json!(0), json!(3), json!(4e9), json!(1e300)];
    let opens = |place: &&String| {
        let mut json = workshop();
        *json.pointer_mut(place).unwrap() = random.choice(&odd).unwrap().clone();
        try_out("a.gltf", json.to_string().as_bytes(), &folder, &mut random)
    };
    let opened = places.iter().filter(opens).count();
    assert!((1..places.len()).contains(&opened), "{opened} opened");
}

#[test]
fn a_garbled_material_library_never_costs_the_geometry() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(6));
    let library =
        b"newmtl a\nKd 1 0.5 0\nd 0.5\nNs 10\nmap_Kd -s 2 2 1 -clamp on a.png\nmap_d a.png\nbump -bm 2 a.png\n";
    folder.write("a.obj", OBJ);
    folder.write("a.png", png([255; 4]));
    for _ in 0..200 {
        folder.write("a.mtl", garbled(library, &mut random));
        assert_same_shape(&folder.open("a.obj").scene, &scene_of("a.obj", OBJ));
    }
}
