//! Origins, arrays, parts, joining and splitting, and what an import reuses.

use fastrand::Rng;
use glam::DMat3;

use super::*;
use crate::formats::tests::{kit, png};
use crate::pick::tests::random_vector;
use crate::scene::{AnimationId, Motion, Pose};

const PLATE: NodeId = NodeId(1);

/// Each triangle's middle, the way that it faces, and its first corner's normal, in the world.
fn surfaces(document: &Document) -> Vec<[DVec3; 3]> {
    let mut surfaces = Vec::new();
    for instance in document.stage().instances.iter() {
        let (mesh, world) = (instance.mesh(), instance.world_from_mesh);
        for (index, corners) in mesh.triangles.iter().enumerate() {
            let normal = mesh.normals.get(corners[0] as usize).map_or(DVec3::ZERO, |normal| normal.as_dvec3());
            surfaces.push([
                corners.iter().map(|&corner| instance.vertex(corner)).sum::<DVec3>() / 3.0,
                instance.outward(mesh.triangle_area_vector(index, &world)),
                (world.matrix3.inverse().transpose() * normal).normalize_or_zero(),
            ]);
        }
    }
    surfaces
}

#[track_caller]
fn assert_alike(a: &[[DVec3; 3]], b: &[[DVec3; 3]], what: &str) {
    let is_in = |list: &[[DVec3; 3]], own: &[DVec3; 3]| {
        list.iter().any(|other| own.iter().zip(other).all(|(a, b)| a.abs_diff_eq(*b, 2e-4)))
    };
    assert!(a.len() == b.len() && a.iter().all(|own| is_in(b, own)), "{what}\n{a:?}\n{b:?}");
}

fn in_poses(document: &Document) -> Vec<[DVec3; 3]> {
    let posed = |pose| {
        let mut document = document.clone();
        document.set_pose(pose).unwrap();
        surfaces(&document)
    };
    [None, Some(Pose::new(AnimationId(0), 0.6))].into_iter().flat_map(posed).collect()
}

fn names(document: &Document) -> Vec<&str> {
    document.roots().iter().map(|&root| document.scene.name(root)).collect()
}

fn counts(json: &Value, lists: &[&str]) -> Vec<usize> {
    lists.iter().map(|&list| json[list].as_array().map_or(0, Vec::len)).collect()
}

#[test]
fn nothing_moves_when_origins_are_set_and_transforms_applied_in_any_pose_or_after_a_save() {
    for seed in 0..24 {
        let (mut document, random) = (document_of(&workshop()), &mut Rng::with_seed(seed));
        for round in 0..3 {
            let factors = random_vector(random).map(|factor| factor.signum() * (factor.abs() + 0.5));
            let edits = [Edit::Scale(PLATE, factors), Edit::Rotate(PLATE, random_vector(random) * 90.0)];
            document.edit(&edits).unwrap();
            match (seed + round) % 4 {
                0 => document.edit(&[Edit::FlipPolygons(PLATE, vec![PolygonId(0)])]),
                1 => document.edit(&[set("/nodes/Plate/weights/0", json!(random.f64()))]),
                _ => Ok(Default::default()),
            }
            .unwrap();
            let (before, node) = (in_poses(&document), NodeId(random.u32(..2)));
            let point = random_vector(random) * 3.0;
            document.edit(&[Edit::ApplyTransform(node), Edit::SetOrigin(node, point)]).unwrap();
            assert!(document.world_transform(node).unwrap().translation.abs_diff_eq(point, 1e-12));
            assert_alike(&before, &in_poses(&document), &format!("seed {seed}"));
            assert_alike(&before, &in_poses(&reopened(&document)), &format!("seed {seed}, saved"));
        }
    }
}

#[test]
fn morph_targets_go_along_into_an_applied_transform() {
    let mut document = document_of(&workshop());
    document.edit(&[Edit::Scale(PLATE, DVec3::new(-2.0, 3.0, 0.5)), Edit::Rotate(PLATE, DVec3::splat(40.0))]).unwrap();
    let mut applied = document.clone();
    applied.edit(&[Edit::ApplyTransform(PLATE)]).unwrap();
    let morphed = |mut document: Document| {
        document.edit(&[set("/nodes/Plate/weights/0", json!(1.5))]).unwrap();
        surfaces(&document)
    };
    let expected = morphed(document);
    assert_alike(&expected, &morphed(reopened(&applied)), "saved");
    assert_alike(&expected, &morphed(applied), "open");
}

#[test]
fn tangents_are_turned_and_mirrored_with_their_mesh() {
    let folder = Folder::new();
    let mut document = Document::open(&kit(&folder)[0]).unwrap();
    let tile = NodeId(0);
    document
        .edit(&[Edit::Mirror(tile, DVec3::Z), Edit::Rotate(tile, DVec3::Y * 90.0), Edit::ApplyTransform(tile)])
        .unwrap();
    let saved = reopened(&document);
    let (name, tangents) = &saved.scene.meshes[0].unread[0].attributes[0];
    let first = glam::Vec4::from_slice(&tangents.read().unwrap());
    assert!(name == "TANGENT" && first.abs_diff_eq(glam::Vec4::new(0.0, 0.0, -1.0, -1.0), 1e-6), "{first}");
}

#[test]
fn another_origin_changes_no_line_of_an_obj() {
    let text = "o far\nv 500000.125 1.000 0\nv 500001.125 1.000 0\nv 500000.125 2.0 0\nvn 0 0 1\nf 1//1 2//1 3//1\n";
    let mut document = Document::from_bytes("a.obj", text.into()).unwrap();
    document.edit(&[Edit::SetOrigin(NodeId(0), DVec3::new(500_000.3, 1.7, 0.1))]).unwrap();
    assert_eq!(String::from_utf8(document.to_bytes("a.obj").unwrap().0).unwrap(), text);
    document.edit(&[Edit::Translate(NodeId(0), DVec3::Z), Edit::ApplyTransform(NodeId(0))]).unwrap();
    assert!(String::from_utf8(document.to_bytes("a.obj").unwrap().0).unwrap().contains("v 500001.125 1 1\n"));
}

#[test]
fn what_depends_on_a_space_keeps_it_and_says_why() {
    for (name, cause) in [("Flag", "animated"), ("Bone", "joint"), ("Lamp", "camera"), ("Bunting", "instances")] {
        let mut document = document_of(&workshop());
        let node = document.find(name).unwrap();
        let error = document.edit(&[Edit::Translate(node, DVec3::X), Edit::ApplyTransform(node)]).unwrap_err();
        assert!(error.to_string().contains(cause) || error.to_string().contains("animated"), "{error}");
    }
}

#[test]
fn an_array_counts_on_from_the_names_in_use_and_a_ring_closes() {
    let mut document = Document::default();
    document.edit(&[Edit::Add(Shape::Cube, "post".into()), Edit::AddEmpty("post.004".into())]).unwrap();
    let quarter = Motion::about(DVec3::X * 3.0, crate::geom::turn(DVec3::Y, 90.0));
    let made = document.edit(&[Edit::Array(vec![NodeId(0)], 4, quarter)]).unwrap().nodes;
    let places: Vec<_> =
        made.iter().map(|&node| document.world_transform(node).unwrap().translation.to_array()).collect();
    assert_eq!(places, [[3.0, 0.0, 3.0], [6.0, 0.0, 0.0], [3.0, 0.0, -3.0]]);
    for _ in 0..2 {
        document.edit(&[Edit::DuplicateNodes(vec![NodeId(0), NodeId(1)])]).unwrap();
    }
    let copies = ["post.005", "post.006", "post.007", "post copy", "post.008", "post copy.001", "post.009"];
    assert_eq!(names(&document)[2..], copies);
    for count in [0, usize::MAX] {
        assert!(document.edit(&[Edit::Array(vec![NodeId(0)], count, quarter)]).is_err());
    }
}

#[test]
fn the_copies_of_an_array_stay_apart_when_an_animation_plays() {
    let mut document = document_of(&workshop());
    let flag = document.find("Flag").unwrap();
    let outcome = document.edit(&[Edit::Array(vec![flag], 2, Motion::by(DVec3::Z * 5.0))]).unwrap();
    document.set_pose(Some(Pose::new(AnimationId(0), 0.6))).unwrap();
    let [from, to] = [flag, outcome.nodes[0]].map(|node| document.world_transform(node).unwrap().translation);
    assert!((to - from).abs_diff_eq(DVec3::Z * 5.0, 1e-5) && outcome.findings.is_empty());
}

#[test]
fn a_mirror_shows_as_a_negative_scale_on_its_own_axis() {
    let mut document = Document::default();
    document.edit(&[Edit::Add(Shape::Cone, "a".into()), Edit::Mirror(NodeId(0), DVec3::Z)]).unwrap();
    assert_eq!(saved_json(&document)["nodes"][0], json!({"name": "a", "mesh": 0, "scale": [1.0, 1.0, -1.0]}));
}

#[test]
fn joining_and_splitting_keep_every_surface() {
    let mut document = document_of(&workshop());
    let shapes = [Shape::Cube, Shape::Cone, Shape::Cube].map(|shape| Edit::Add(shape, "part".into()));
    let parts = document.edit(&shapes).unwrap().nodes;
    let red = document.edit(&[Edit::AddMaterial("red".into(), None)]).unwrap().materials[0];
    let placing = [
        Edit::Rotate(parts[0], DVec3::splat(20.0)),
        Edit::Translate(parts[1], DVec3::X * 5.0),
        Edit::Scale(parts[1], DVec3::new(-1.0, 2.0, 1.0)),
        Edit::Translate(parts[2], DVec3::Y * 9.0),
        Edit::AssignMaterial(vec![parts[1]], red),
        Edit::Set(format!("/nodes/{}/extras/sku", parts[2]).as_str().into(), json!(7)),
    ];
    document.edit(&placing).unwrap();
    let (before, flag) = (surfaces(&document), document.find("Flag").unwrap());
    assert_says(&[document.edit(&[Edit::Join(vec![parts[0], PLATE])]).unwrap_err()], "Plate has morph targets");

    let findings = document.edit(&[Edit::Join([&parts[..], &[flag]].concat())]).unwrap().findings;
    assert_says(&findings, "Flag now moves as part does");
    assert_says(&findings, "part stays without its mesh");
    assert!(
        document.world_transform(parts[1]).is_none()
            && document.get(format!("/nodes/{}/extras/sku", parts[2]).as_str()) == Ok(json!(7))
    );
    assert_alike(&before, &surfaces(&reopened(&document)), "joined");
    for (split, count) in [(Edit::SplitByShells(parts[0]), 3), (Edit::SplitByMaterials(parts[0]), 2)] {
        let mut pieces = document.clone();
        assert_eq!(pieces.edit(&[split]).unwrap().nodes.len(), count);
        assert_alike(&before, &surfaces(&reopened(&pieces)), "split");
    }
}

#[test]
fn a_join_of_gltf_meshes_keeps_normals_and_texture_and_names_what_it_loses() {
    let (folder, mut document) = (Folder::new(), Document::default());
    let parts: Vec<_> = kit(&folder).iter().flat_map(|path| document.import(path).unwrap().nodes).collect();
    let before = surfaces(&document);
    assert_says(&document.edit(&[Edit::Join(parts)]).unwrap().findings, "TANGENT");
    assert_alike(&before, &surfaces(&reopened(&document)), "joined");
    let json = saved_json(&document);
    assert_eq!(counts(&json, &["nodes", "meshes", "materials", "images"]), [1; 4]);
    assert!(json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"].is_u64());
}

#[test]
fn converting_scales_and_turns_all_poses_and_the_lengths_that_nodes_do_not_scale() {
    let mut document = document_of(&workshop());
    let range = "/extensions/KHR_lights_punctual/lights/0/range";
    document.edit(&[set(range, json!(3.0)), set("/cameras/0/perspective/zfar", json!(20.0))]).unwrap();
    let (before, turn) = (in_poses(&document), DMat3::from_rotation_x(-std::f64::consts::FRAC_PI_2));
    let near = document.get("/cameras/0/perspective/znear").unwrap().as_f64().unwrap();
    document.edit(&[Edit::Convert(1000.0, DVec3::X * -90.0)]).unwrap();
    assert_eq!(document.get(range), Ok(json!(3000.0)));
    assert_eq!(document.get("/cameras/0/perspective/znear"), Ok(json!(near * 1000.0)));
    document.edit(&[Edit::Convert(0.002, DVec3::ZERO)]).unwrap();
    let expected: Vec<_> =
        before.iter().map(|&[at, facing, normal]| [turn * at * 2.0, turn * facing, turn * normal]).collect();
    assert_alike(&expected, &in_poses(&reopened(&document)), "converted");
}

#[test]
fn an_import_reuses_what_has_the_same_name_and_content_also_after_a_save() {
    const LISTS: [&str; 6] = ["nodes", "meshes", "materials", "textures", "images", "samplers"];
    let (folder, mut document) = (Folder::new(), Document::default());
    let parts = kit(&folder);
    for path in parts.iter().chain(&parts) {
        document.import(path).unwrap();
    }
    assert_eq!(counts(&saved_json(&document), &LISTS), [6, 3, 1, 1, 1, 1]);
    // What the others share came with the nodes that go here.
    document.edit(&[Edit::DeleteNodes(vec![NodeId(0), NodeId(1)])]).unwrap();
    let mut document = reopened(&document);
    document.import(&parts[0]).unwrap();
    assert_eq!(counts(&saved_json(&document), &LISTS), [5, 3, 1, 1, 1, 1]);

    let variant = |change: &dyn Fn(&mut Value)| {
        let mut json = folder.json("road.gltf");
        change(&mut json);
        folder.write("other.gltf", json.to_string());
        let mut document = document.clone();
        document.import(folder.path("other.gltf")).unwrap();
        counts(&saved_json(&document), &LISTS[2..])
    };
    assert_eq!(variant(&|json| json["materials"][0]["doubleSided"] = json!(true)), [2, 1, 1, 1]);
    assert_eq!(variant(&|json| json["samplers"][0]["wrapS"] = json!(33071)), [2, 2, 1, 2]);
    assert_eq!(variant(&|json| json["images"][0]["name"] = json!("other")), [2, 2, 2, 1]);
    folder.write("palette.png", png([1, 2, 3, 255]));
    assert_eq!(variant(&|_| {}), [2, 2, 2, 1]);
}

#[test]
fn meshes_that_differ_only_in_what_is_not_drawn_stay_apart() {
    let folder = Folder::new();
    let (road, mut json) = (kit(&folder)[0].clone(), folder.json("road.gltf"));
    json["meshes"][0]["primitives"][0]["extras"] = json!({"surface": "ice"});
    folder.write("icy.gltf", json.to_string());
    let mut document = Document::open(road).unwrap();
    document.import(folder.path("icy.gltf")).unwrap();
    assert_eq!(counts(&saved_json(&document), &["meshes", "materials"]), [2, 1]);
}

#[test]
fn a_part_comes_under_one_node_and_takes_the_place_of_what_it_replaces() {
    let (mut document, whole) = (Document::default(), document_of(&workshop()));
    let part = whole.copy(whole.roots());
    let edits = ["a", "b", "c"].map(|name| Edit::Place(part.clone(), name.into(), Motion::by(DVec3::X * 4.0)));
    let placed = document.edit(&edits).unwrap().nodes;
    let shifted: Vec<_> =
        in_poses(&whole).iter().map(|&[at, facing, normal]| [at + DVec3::X * 4.0, facing, normal]).collect();
    assert_alike(&shifted.repeat(3), &in_poses(&reopened(&document)), "placed");

    let cart = cart();
    let made = document.edit(&[Edit::Replace(cart.copy(cart.roots()), "a".into(), vec![placed[1]])]).unwrap().nodes;
    assert_eq!(names(&reopened(&document)), ["a", "a.001", "c"]);
    assert_eq!(document.world_transform(made[0]).unwrap().translation, DVec3::X * 4.0);
}

#[test]
fn the_order_of_nodes_is_saved() {
    let mut document = Document::default();
    let [a, b, c] = ["a", "b", "c"].map(|name| document.edit(&[Edit::AddEmpty(name.into())]).unwrap().nodes[0]);
    document.edit(&[Edit::Reorder(vec![c], None, Some(a)), Edit::Reorder(vec![a], None, None)]).unwrap();
    assert_eq!(names(&reopened(&document)), ["c", "b", "a"]);
    assert!(document.edit(&[Edit::Reorder(vec![c], Some(a), Some(b))]).is_err());
}

#[test]
fn the_sample_of_layout_verbs_still_runs() {
    let mut document = Document::default();
    let script = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/script-1-layout.txt");
    assert_eq!(document.apply_script(script).unwrap().findings, [""; 0]);
    assert_eq!(names(&document), ["Key", "Post", "Post.002", "Hat", "Post Paint", "Post.001", "Fill"]);
    assert_eq!(
        document.bounds(&[document.find("Hat").unwrap()]),
        Some([[-0.5, 1.0, -0.5], [0.5, 2.0, 0.5]].map(DVec3::from))
    );
    assert_eq!(counts(&saved_json(&document)["extensions"]["KHR_lights_punctual"], &["lights"]), [2]);
}

/// The road with a change, as a file of this name.
fn changed_road(folder: &Folder, name: &str, change: impl FnOnce(&mut Value)) -> std::path::PathBuf {
    let mut json: Value = serde_json::from_slice(&std::fs::read(&kit(folder)[0]).unwrap()).unwrap();
    change(&mut json);
    folder.write(name, json.to_string());
    folder.path(name)
}

#[test]
fn the_variants_of_an_import_use_the_materials_that_it_shares() {
    let folder = Folder::new();
    let [first, second] = ["first", "second"].map(|name| {
        changed_road(&folder, &format!("{name}.gltf"), |json| {
            json["meshes"][0]["name"] = json!(name);
            json["materials"].as_array_mut().unwrap().push(json!({"name": "Wet"}));
            json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Rain"}]}});
            json["meshes"][0]["primitives"][0]["extensions"] =
                json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
        })
    });
    let mut document = Document::open(first).unwrap();
    document.import(second).unwrap();
    let json = saved_json(&document);
    assert_eq!(counts(&json, &["meshes", "materials"]), [2, 2]);
    assert_eq!(json["meshes"][1]["primitives"][0]["extensions"], json["meshes"][0]["primitives"][0]["extensions"]);
}

#[test]
fn what_may_differ_unseen_is_not_shared() {
    let folder = Folder::new();
    let [first, second] = [0, 1].map(|accessor| {
        changed_road(&folder, &format!("{accessor}.gltf"), |json| {
            json["meshes"][0]["primitives"][0]["targets"] = json!([{"COLOR_0": accessor}]);
            json["materials"][0]["extensions"] = json!({"ACME_detail": {"map": 0}});
        })
    });
    let mut document = Document::open(first).unwrap();
    document.import(second).unwrap();
    assert_eq!(counts(&saved_json(&document), &["meshes", "materials", "images"]), [2, 2, 1]);
}

#[test]
fn a_join_keeps_the_tint_of_vertex_colours_and_refuses_what_would_show_or_hide_something() {
    let folder = Folder::new();
    let tinted =
        changed_road(&folder, "a.gltf", |json| json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(2));
    let (mut document, join) = (Document::open(tinted).unwrap(), Edit::Join(vec![NodeId(0), NodeId(1)]));
    document.edit(&[Edit::Add(Shape::Cube, "cube".into())]).unwrap();
    assert_says(&[document.edit(&[Edit::Hide(NodeId(1)), join.clone()]).unwrap_err()], "both hidden");
    document.edit(&[join]).unwrap();
    assert!(saved_json(&document)["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"].is_u64());
}

#[test]
fn converting_reaches_a_root_that_is_scaled_to_nothing_and_keyed_lengths() {
    let mut json = workshop();
    let pointer = |pointer| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    json["cameras"][0]["perspective"]["zfar"] = json!(50);
    json["nodes"][0]["scale"] = json!([0, 0, 0]);
    let (far, mut growth) = (pointer("/cameras/0/perspective/zfar"), pointer("/nodes/0/scale"));
    growth["sampler"] = json!(1);
    json["animations"] =
        json!([{"channels": [far, growth], "samplers": [{"input": 13, "output": 13}, {"input": 13, "output": 17}]}]);
    let mut document = document_of(&json);
    let keys = |document: &Document| {
        let played = document.scene.animations[0].played();
        played.map(|(.., keys)| keys.values.iter().sum::<f32>()).collect::<Vec<_>>()
    };
    let doubled: Vec<_> = keys(&document).iter().map(|sum| sum * 2.0).collect();
    assert_eq!(document.edit(&[Edit::Convert(2.0, DVec3::ZERO)]).unwrap().findings, [""; 0]);
    assert!(doubled.len() == 2 && !doubled.contains(&0.0) && keys(&reopened(&document)) == doubled);
}

#[test]
fn a_stretched_matrix_is_saved_without_the_shear_of_its_rounding() {
    let matrix = [100.0, 0.0, 0.0, 0.0, 0.0, -1.6e-5, -100.0, 0.0, 0.0, 100.0, -1.6e-5, 0.0, 0.0, 0.0, 0.0, 1.0];
    let nodes = json!([{"children": [1], "scale": [2, 1, 3]}, {"matrix": matrix}]);
    let mut document = document_of(&json!({"asset": {"version": "2.0"}, "nodes": nodes}));
    document.edit(&[Edit::ApplyTransform(NodeId(0))]).unwrap();
    assert!(reopened(&document).scene.node(NodeId(1)).unwrap().transform.shear() < 1e-14);
}

#[test]
fn separated_polygons_stay_hidden_and_locked() {
    let mut document = Document::default();
    let node = document.apply(&Edit::Add(crate::Shape::Cube, "Crate".into())).map(|_| NodeId(0)).unwrap();
    for edit in
        [Edit::Hide(node), Edit::SetLocked(vec![node], true), Edit::SeparatePolygons(node, vec![crate::PolygonId(0)])]
    {
        document.apply(&edit).unwrap();
    }
    let part = document.scene().node(document.find("Crate part").unwrap()).unwrap();
    assert!(part.hidden && part.locked);
}
