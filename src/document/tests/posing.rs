//! Poses, and what edits and saves do to animations.

use fastrand::Rng;

use super::*;
use crate::formats::tests::puppets::{add_channel, add_floats, puppets};
use crate::pick::tests::random_vector;
use crate::scene::property::Type;
use crate::scene::{AnimationId, Drive, KeyOffset, Motion, Owner, Pose, Property, Target, VertexId};
use crate::world::Stage;
use crate::{Mode, Ray, Rules};

const DANCE: AnimationId = AnimationId(0);
const TIMES: [f64; 4] = [0.0, 0.4, 1.0, 1.7];

fn troupe(seed: u64) -> Document {
    let document = document_of(&puppets(&mut Rng::with_seed(seed)));
    assert_eq!(document.warnings(), [""; 0]);
    document
}

fn posed(document: &Document, time: f64) -> Stage {
    Stage::new(document.scene.at(Some(Pose::new(DANCE, time))))
}

/// Where a node's vertices are at each of the times.
fn motion_of(document: &Document, name: &str) -> Vec<DVec3> {
    let at = |time| {
        let instance = posed(document, time).instance(document.find(name).unwrap(), None).unwrap().clone();
        (0..instance.mesh().positions.len() as u32).map(move |vertex| instance.vertex(vertex))
    };
    TIMES.into_iter().flat_map(at).collect()
}

#[track_caller]
fn assert_near(got: &[DVec3], wanted: &[DVec3]) {
    assert_eq!(got.len(), wanted.len());
    assert_eq!(got.iter().zip(wanted).find(|(got, wanted)| !got.abs_diff_eq(**wanted, 2e-4)), None);
}

/// Also once it has been saved and opened again.
#[track_caller]
fn assert_moves(document: &Document, name: &str, motion: &[DVec3]) {
    assert_near(&motion_of(document, name), motion);
    assert_near(&motion_of(&reopened(document), name), motion);
}

#[test]
fn a_pose_moves_the_stage_and_not_the_document() {
    let mut document = Document::open(case("moving.gltf")).unwrap();
    let (bytes, layout) = (bytes_of(&document), document.stage().layout);
    document.set_pose(Some(Pose::new(DANCE, 2.0))).unwrap();
    assert_eq!((document.stage().bounds.center().z, document.stage().layout), (2.0, layout));
    assert_eq!(document.world_transform(NodeId(0)).unwrap().translation.z, 2.0);
    assert!(bytes_of(&document) == bytes && !document.undo());
    assert!(document.set_pose(Some(Pose::new(DANCE, f64::NAN))).is_err());
    assert!(document.set_pose(Some(Pose::new(AnimationId(5), 0.0))).is_err());
}

#[test]
fn a_pose_reached_from_any_other_picks_as_a_new_stage_without_trees_does() {
    let mut hits = 0;
    for seed in 0..4 {
        let (mut document, random) = (troupe(seed), &mut Rng::with_seed(seed));
        document.prepare();
        for _ in 0..8 {
            let time = random.f64() * 2.2;
            document.set_pose(Some(Pose::new(DANCE, time))).unwrap();
            assert!(document.stage().meshes.iter().all(|mesh| mesh.has_trees()), "no pose needs a tree built");
            let fresh = posed(&document, time);
            for mode in [Mode::Polygon, Mode::Polygon, Mode::Object, Mode::Sphere, Mode::Box].repeat(12) {
                let origin = random_vector(random) * 9.0;
                let ray = Ray::new(origin, random_vector(random) * 2.0 - origin).unwrap();
                let rules = Rules { mode, all: true, ..Rules::default() };
                let record = document.pick_ray(ray, &rules);
                assert_eq!(record.hits, crate::pick::cast_again(&fresh, &record, &rules, usize::MAX).hits);
                hits += record.hits.len();
            }
        }
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn moving_one_node_neither_skins_nor_places_the_others_again() {
    let mut document = troupe(0);
    let before = document.stage().clone();
    document.apply(&Edit::Translate(document.find("Crate").unwrap(), DVec3::X)).unwrap();
    let stage = document.stage();
    assert!(stage.layout == before.layout && stage.bounds != before.bounds);
    assert!(stage.meshes.iter().zip(before.meshes.iter()).all(|(new, old)| std::sync::Arc::ptr_eq(new, old)));
}

#[test]
fn morphs_come_before_the_skin_and_all_eight_influences_count() {
    let mut json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}], "nodes": [{"mesh": 0, "skin": 0}, {}, {}]});
    let mut floats = |width, numbers: &[f64]| add_floats(&mut json, width, numbers.repeat(3));
    let (first, second, none) = (floats(4, &[0.0; 4]), floats(4, &[1.0; 4]), floats(3, &[1.0, 0.0, 0.0]));
    let weights = floats(4, &[0.125; 4]);
    let attributes =
        json!({"POSITION": none, "JOINTS_0": first, "JOINTS_1": second, "WEIGHTS_0": weights, "WEIGHTS_1": weights});
    json["meshes"] = json!([{"primitives": [{"attributes": attributes, "targets": [{"POSITION": none}]}]}]);
    json["skins"] = json!([{"joints": [1, 2]}]);
    add_channel(&mut json, "0/weights", "LINEAR", &[0.0, 1.0], (1, &[0.0, 1.0]));
    add_channel(&mut json, "2/scale", "LINEAR", &[0.0, 1.0], (3, &[1.0, 1.0, 1.0, 5.0, 5.0, 5.0]));
    assert_eq!(posed(&document_of(&json), 1.0).instances[0].vertex(0), DVec3::X * 6.0);
}

#[test]
fn a_pointer_drives_every_property_that_holds_numbers() {
    let (document, mut driven) = (document_of(&workshop()), 0);
    let holders = [
        (Owner::Material, "materials"),
        (Owner::Camera, "cameras"),
        (Owner::Light, "extensions/KHR_lights_punctual/lights"),
    ];
    for (owner, list) in holders {
        for property in Property::of(owner).filter(|property| !property.is_of_slots()) {
            let path = property.keys().join("/");
            let drive = Drive::of(&document.scene, &Target { owner, index: 0, path: path.clone() });
            let holds_numbers =
                matches!(property.spec().kind, Type::Number(_) | Type::Angle(_) | Type::Vector(..) | Type::Color(..));
            if !holds_numbers {
                continue;
            }
            let (mut json, width) = (workshop(), drive.unwrap().width);
            let values = [vec![0.25; width], vec![0.75; width]].concat();
            add_channel(&mut json, &format!("/{list}/0/{path}"), "LINEAR", &[0.0, 1.0], (width, &values));
            let value = posed(&document_of(&json), 0.5).scene.value(owner, 0, property);
            assert_eq!(value, if width == 1 { json!(0.5) } else { json!(vec![0.5; width]) }, "{path}");
            driven += 1;
        }
    }
    assert!(driven > 30, "{driven}");
}

#[test]
fn a_broken_channel_costs_itself_and_a_warning_and_is_saved() {
    let rise = [0.0, 0.0, 0.0, 0.0, 4.0, 0.0];
    let broken: [(&str, &[f64], &[f64], &str); 6] = [
        ("1/translation", &[1.0, 0.0], &rise, "out of order"),
        ("1/translation", &[0.0, 1.0, 2.0], &rise, "too few values"),
        ("1/translation", &[0.0, f64::NAN], &rise, "not a number"),
        ("9/translation", &[0.0, 1.0], &rise, "target is missing"),
        ("1/weights", &[0.0, 1.0], &rise, "no such morph target"),
        ("/materials/3/emissiveFactor", &[0.0, 1.0], &rise, "target is missing"),
    ];
    for (target, times, values, cause) in broken {
        let mut json: Value = serde_json::from_slice(&std::fs::read(case("moving.gltf")).unwrap()).unwrap();
        add_channel(&mut json, target, "LINEAR", times, (3, values));
        let mut document = document_of(&json);
        assert!(matches!(document.warnings(), [only] if only.contains(cause)), "{:?}", document.warnings());
        let stage = posed(&document, 2.0);
        assert_eq!(
            [0, 1].map(|node| stage.scene.world_from_local(NodeId(node)).translation),
            [DVec3::Z * 2.0, DVec3::Y * 7.0]
        );
        let edits = [set("/animations/0/name", json!("up")), Edit::DeleteAnimation(AnimationId(1))];
        document.edit(&edits).unwrap();
        assert_eq!(saved_json(&document)["animations"][0]["channels"], json["animations"][0]["channels"], "{cause}");
        assert_says(reopened(&document).warnings(), cause);
    }
}

#[test]
fn grouping_reparenting_duplicating_and_pasting_keep_the_motion() {
    for seed in 0..4 {
        let original = troupe(seed);
        let [ring, crate_, hips, stand] = ["Ring", "Crate", "Hips", "Stand"].map(|name| original.find(name).unwrap());
        let [of_ring, of_ball] = ["Ring", "Ball"].map(|name| motion_of(&original, name));
        let moves = [
            vec![Edit::Parent(crate_, Some(stand)), Edit::Parent(hips, Some(stand))],
            vec![Edit::Group(vec![ring, crate_, hips], DVec3::ONE)],
            vec![Edit::Parent(crate_, Some(stand)), Edit::Parent(crate_, None)],
            vec![Edit::Scale(stand, DVec3::new(1.0, 3.0, 1.0)), Edit::Parent(crate_, Some(stand))],
            vec![Edit::DuplicateNodes(vec![crate_])],
        ];
        for edits in moves {
            let mut document = original.clone();
            document.edit(&edits).unwrap();
            let copy = document.find("Crate copy").map_or("Ball", |_| "Crate copy/Ball");
            assert_moves(&document, "Ring", &of_ring);
            assert_moves(&document, copy, &of_ball);
            assert!(document.undo() && bytes_of(&document) == bytes_of(&original));
        }
        let mut other = cart();
        other.apply(&Edit::Paste(original.copy(&[ring, crate_, hips]))).unwrap();
        assert_moves(&other, "Ring", &of_ring);
        assert_moves(&other, "Ball", &of_ball);
    }
}

#[test]
fn a_copy_of_a_skinned_mesh_brings_its_joints_and_not_what_they_carry() {
    let mut document = troupe(0);
    let [ring, crate_, hand] = ["Ring", "Crate", "Joint 9"].map(|name| document.find(name).unwrap());
    document.apply(&Edit::Parent(crate_, Some(hand))).unwrap();
    let (motion, count, mut other) = (motion_of(&document, "Ring"), document.nodes().count(), Document::default());
    other.apply(&Edit::Paste(document.copy(&[ring]))).unwrap();
    document.apply(&Edit::Duplicate(ring, "Twin".into())).unwrap();
    assert_eq!([other.nodes().count(), document.nodes().count() - count], [9, 9]);
    assert_moves(&other, "Ring", &motion);
    assert_moves(&document, "Twin", &motion);
}

#[test]
fn a_new_parent_that_moves_earns_a_warning() {
    let mut document = troupe(0);
    let [ball, hips] = ["Ball", "Hips"].map(|name| document.find(name).unwrap());
    assert_says(&document.apply(&Edit::Parent(ball, Some(hips))).unwrap(), "animat");
}

#[test]
fn the_fix_for_a_moved_node_takes_its_whole_motion_along() {
    let mut document = troupe(1);
    let (node, before) = (document.find("Crate").unwrap(), motion_of(&document, "Ball"));
    let motion = Motion { linear: glam::DMat3::from_rotation_y(0.7) * 1.5, ..Motion::by(DVec3::new(1.0, 2.0, 3.0)) };
    let findings = document.edit(&[Edit::MoveNodes(vec![node], motion)]).unwrap().findings;
    assert_says(&findings, "Crate is animated");
    assert_moves(&document, "Ball", &before);
    document.apply(findings[0].fix.as_ref().unwrap()).unwrap();
    assert_moves(
        &document,
        "Ball",
        &before.iter().map(|&point| motion.linear * point + motion.offset).collect::<Vec<_>>(),
    );
    assert!(document.apply(&Edit::OffsetKeys(vec![node], vec![KeyOffset::by(DVec3::splat(1e39))])).is_err());
}

#[test]
fn vertices_moved_in_a_pose_land_where_they_were_put() {
    for name in ["Ring", "Ball"] {
        let (mut document, offset) = (troupe(2), DVec3::new(0.3, -0.2, 0.1));
        let node = document.find(name).unwrap();
        let places = |document: &Document| {
            [0, 40].map(|vertex| posed(document, 0.4).instance(node, None).unwrap().vertex(vertex))
        };
        let [moved, other] = places(&document);
        document
            .apply(&Edit::MovePosedVertices(node, vec![VertexId(0)], Motion::by(offset), Pose::new(DANCE, 0.4)))
            .unwrap();
        assert_near(&places(&document), &[moved + offset, other]);
        assert_near(&places(&reopened(&document)), &[moved + offset, other]);
    }
}

#[test]
fn polygon_edits_leave_the_rest_of_a_mesh_and_its_markers_moving_as_they_did() {
    let mut document = troupe(3);
    let ring = document.find("Ring").unwrap();
    let corners = |document: &Document, polygon| {
        let instance = posed(document, 0.4).instance(ring, None).unwrap().clone();
        instance.mesh().polygon(PolygonId(polygon)).iter().map(|&corner| instance.vertex(corner)).collect::<Vec<_>>()
    };
    let before = corners(&document, 50);
    let on = json!({"triangle": 9, "barycentric": [0.1, 0.2, 0.7]});
    let markers = json!([{"name": "Pin", "point": [0, 0, 0], "on": on}]);
    document.apply(&set("/nodes/Ring/extras/raypick/markers", markers)).unwrap();
    let pin =
        |document: &Document| posed(document, 0.4).marker_point(ring, &document.scene.node(ring).unwrap().markers[0]);
    let pinned = pin(&document);
    document.set_pose(Some(Pose::new(DANCE, 1.7))).unwrap();
    document
        .edit(&[
            Edit::FlipPolygons(ring, vec![PolygonId(9)]),
            Edit::DeletePolygons(ring, (0..8).map(PolygonId).collect()),
        ])
        .unwrap();
    assert_near(&corners(&document, 42), &before);
    assert_near(&corners(&reopened(&document), 42), &before);
    assert_near(&[pin(&document), pin(&reopened(&document))], &[pinned; 2]);
}

#[test]
fn imported_animations_go_by_names_and_say_what_has_no_match() {
    let (source, folder) = (troupe(0), Folder::new());
    folder.write("dance.glb", bytes_of(&source));
    let mut document = source.clone();
    document.edit(&[Edit::DeleteAnimation(DANCE), Edit::Delete(source.find("Crate").unwrap())]).unwrap();
    let mut document = reopened(&document);
    assert_eq!(document.animations().count(), 0);
    assert_says(&document.import_animations(folder.path("dance.glb")).unwrap().findings, "Ball, Crate");
    assert_moves(&document, "Ring", &motion_of(&source, "Ring"));
    document.import_animations(folder.path("dance.glb")).unwrap();
    assert_eq!(document.animations().map(|(_, name)| name).collect::<Vec<_>>(), ["dance", "dance 2"]);
    assert_says(&[cart().import_animations(folder.path("dance.glb")).unwrap_err()], "no node here has the name");
    assert_says(&[document.import_animations(case("cart.gltf")).unwrap_err()], "no animations");
}

#[test]
fn a_format_without_animation_gets_the_pose() {
    let mut document = troupe(1);
    document.set_pose(Some(Pose::new(DANCE, 0.4))).unwrap();
    for name in ["a.obj", "a.stl", "a.ply"] {
        let again = Document::from_bytes(name, document.to_bytes(name).unwrap().0).unwrap();
        let area = |document: &Document| crate::world::Summary::of(document.stage()).area;
        assert!((area(&again) / area(&document) - 1.0).abs() < 1e-5, "{name}");
        assert!(again.stage().bounds.radius() <= document.stage().bounds.radius() + 1e-4, "{name}");
    }
}

#[test]
fn the_samples_of_version_1_hold_their_motion() {
    let mut document = Document::open(case("arm.gltf")).unwrap();
    let script = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/script-1-animation.txt");
    assert_eq!(document.apply_script(script).unwrap().findings, [""; 0]);
    let (document, arm) = (reopened(&document), NodeId(0));
    assert_eq!(document.animations().collect::<Vec<_>>(), [(DANCE, "reach 2")]);
    let (stage, marker) = (posed(&document, 1.0), &document.scene.node(arm).unwrap().markers[0]);
    assert_near(&[stage.marker_point(arm, marker)], &[DVec3::new(4.0, 0.0, 0.5)]);
}
