//! Volumes and lenses, from edit to file.

use fastrand::Rng;
use glam::DQuat;

use super::*;
use crate::formats::tests::puppets::puppets;
use crate::formats::{self, Progress};
use crate::pick::tests::random_vector;
use crate::{AnimationId, Mode, Pose, Ray, Rules, Volume, VolumeKind};

fn in_mode(mode: Mode) -> Rules {
    Rules { mode, all: true, ..Rules::default() }
}

fn sample(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

#[test]
fn no_ray_on_a_mesh_or_a_character_misses_its_fitted_volumes() {
    for (seed, kind) in (0..6).zip(VolumeKind::ALL.into_iter().cycle()) {
        let random = &mut Rng::with_seed(seed);
        let (mut document, count) = (document_of(&puppets(random)), random.usize(1..11));
        // Ring shares its joints with Cone. Crate is morphed, and here squashed and mirrored.
        let (node, meshes, holders) = if seed < 3 { (0, 0..2, 4..12) } else { (2, 2..3, 2..3) };
        document.apply(&Edit::Scale(NodeId(2), DVec3::new(2.0, -0.5, 1.0))).unwrap();
        document.apply(&Edit::FitVolumes(NodeId(node), kind, count)).unwrap();
        let document = reopened(&document);
        let volumes = &document.stage().volumes().all;
        assert!((1..=count).contains(&volumes.len()) && volumes.iter().all(|volume| holders.contains(&volume.node.0)));
        for instance in document.stage().instances.iter().filter(|instance| meshes.contains(&instance.node.0)) {
            for corners in instance.mesh().triangles.iter().step_by(instance.mesh().triangles.len() / 200 + 1) {
                let [a, b, c] = corners.map(|corner| instance.vertex(corner));
                for point in [a, b, c, a.lerp(b, random.f64()).lerp(c, random.f64())] {
                    let direction = random_vector(random);
                    let record =
                        document.pick_ray(Ray { origin: point - direction * 50.0, direction }, &in_mode(Mode::Volume));
                    assert!(record.hits.iter().any(|hit| hit.volume.is_some()), "seed {seed}: {point}");
                }
            }
        }
    }
}

#[test]
fn a_joints_volume_rides_on_the_animation_and_stands_for_the_skin() {
    let mut document = document_of(&puppets(&mut Rng::with_seed(1)));
    document.apply(&Edit::AddVolume(NodeId(9), Volume::Sphere { center: DVec3::ZERO, radius: 0.01 })).unwrap();
    for time in [0.3, 1.7] {
        document.set_pose(Some(Pose::new(AnimationId(0), time))).unwrap();
        let joint = document.stage().scene.world_from_local(NodeId(9)).translation;
        let record =
            document.pick_ray(Ray { origin: joint + DVec3::Z * 40.0, direction: DVec3::NEG_Z }, &in_mode(Mode::Volume));
        assert!(record.hits.iter().any(|hit| hit.node == NodeId(9) && hit.point.distance(joint) < 0.03));
        // It is a joint of Ring, and not of Cone.
        assert_eq!([0, 1].map(|node| document.stage().volumes().stand_for(NodeId(node))), [true, false]);
        assert!(record.hits.iter().all(|hit| hit.node != NodeId(0)), "{record:?}");
    }
}

#[test]
fn colliders_lie_where_the_volumes_do_and_are_not_scaled() {
    let (mut document, folder) = (Document::default(), Folder::new());
    let rotation = DQuat::from_rotation_z(0.5);
    let volumes = [
        Volume::Sphere { center: DVec3::X, radius: 0.5 },
        Volume::Capsule { ends: [DVec3::ZERO, DVec3::Z * 2.0], radius: 0.25 },
        Volume::Box { center: DVec3::Y, half_size: DVec3::new(1.0, 2.0, 3.0), rotation },
    ];
    let placing = [
        Edit::Add(Shape::Cube, "Crate".into()),
        Edit::Scale(NodeId(0), DVec3::splat(2.0)),
        Edit::Translate(NodeId(0), DVec3::Y * 5.0),
    ];
    document.edit(&placing).unwrap();
    let export = |document: &Document| {
        formats::save_with_colliders(document.scene(), &folder.path("a.gltf"), &Progress::default())
    };
    assert_says(&[export(&document).err().unwrap()], "no node has volumes");
    document.edit(&volumes.map(|volume| Edit::AddVolume(NodeId(0), volume))).unwrap();
    export(&document).unwrap();

    let json: Value = serde_json::from_slice(&folder.read("a.gltf")).unwrap();
    assert_eq!(
        json["extensions"]["OMI_physics_shape"]["shapes"],
        json!([
            {"type": "sphere", "sphere": {"radius": 1.0}},
            {"type": "capsule", "capsule": {"radius": 0.5, "height": 5.0}},
            {"type": "box", "box": {"size": json["extensions"]["OMI_physics_shape"]["shapes"][2]["box"]["size"]}},
        ])
    );
    let size: DVec3 =
        serde_json::from_value(json["extensions"]["OMI_physics_shape"]["shapes"][2]["box"]["size"].clone()).unwrap();
    assert!(size.distance(DVec3::new(4.0, 8.0, 12.0)) < 1e-12);
    assert_eq!(
        json["extensionsUsed"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|name| name.as_str().unwrap().starts_with("OMI_"))
            .count(),
        2
    );
    let exported = Document::open(folder.path("a.gltf")).unwrap();
    let places = [([2.0, 5.0, 0.0], DVec3::Y), ([0.0, 5.0, 2.0], DVec3::Z), ([0.0, 7.0, 0.0], rotation * DVec3::Y)];
    for (index, (center, up)) in places.into_iter().enumerate() {
        let node = exported.find(&format!("Crate volume {index}")).unwrap();
        let world = exported.scene().world_from_local(node);
        assert!(
            world.translation.distance(center.into()) < 1e-9 && world.matrix3.y_axis.distance(up) < 1e-9,
            "{world}"
        );
        assert_eq!(json["nodes"][node.index()]["extensions"]["OMI_physics_body"]["collider"]["shape"], index);
    }
    assert_eq!(exported.scene().node(NodeId(0)).unwrap().volumes, volumes);
}

#[test]
fn a_new_lens_keeps_the_cameras_own_data_and_leaves_other_nodes_theirs() {
    let old = json!({"name": "Wide", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}, "extras": {"iso": 400}});
    let nodes = json!([{"camera": 0}, {"camera": 0}]);
    let mut document = document_of(
        &json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}], "nodes": nodes, "cameras": [old]}),
    );
    let sizes = json!({"xmag": 2, "ymag": 1, "znear": 0, "zfar": 9});
    let incomplete = Edit::SetLens(NodeId(1), json!({"type": "orthographic", "orthographic": {"xmag": 2}}));
    assert_says(&[document.apply(&incomplete).unwrap_err()], "a camera needs");
    document.apply(&Edit::SetLens(NodeId(1), json!({"type": "orthographic", "orthographic": sizes}))).unwrap();
    let saved = saved_json(&document);
    assert_eq!(
        saved["cameras"],
        json!([old, {"name": "Wide", "type": "orthographic", "orthographic": sizes, "extras": {"iso": 400}}])
    );
    assert_eq!(saved["nodes"], json!([{"camera": 0}, {"camera": 1}]));
}

#[test]
fn the_sample_script_makes_the_volumes_of_the_sample_scene() {
    let (stored, mut document) = (Document::open(sample("volumes-1.glb")).unwrap(), Document::default());
    document.apply_script(sample("script-1-volumes.txt")).unwrap();
    let of =
        |document: &Document, name: &str| document.scene().node(document.find(name).unwrap()).unwrap().volumes.clone();
    assert_eq!(of(&stored, "Post").iter().map(Volume::kind).collect::<Vec<_>>(), VolumeKind::ALL);
    assert_eq!(of(&document, "Post"), of(&stored, "Post"));
    assert_eq!((of(&document, "Crate").len(), document.get("/cameras/0/perspective/zfar").unwrap()), (1, json!(50)));
    for line in std::fs::read_to_string(sample("hit-log-1-volumes.jsonl")).unwrap().lines() {
        let logged: crate::Record = serde_json::from_str(line).unwrap();
        let [was, is] = [&logged, &stored.pick_ray(logged.ray, &logged.rules)].map(|record| record.hits[0].clone());
        assert!((was.node, was.volume) == (is.node, is.volume) && was.point.distance(is.point) < 1e-9, "{line}");
        assert!(was.volume.is_some() || logged.rules.radius.is_some());
    }
}
