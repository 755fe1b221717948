//! FBX. The text sample says at its top what it holds.

use super::*;
use crate::scene::{AlphaMode, MapKind, Owner, PolygonId, Pose, WHITE};

pub(super) const RIG: &str = include_str!("../../../tests/samples/formats/rig.fbx");
/// A cube of two metres that slides two along X, as Blender exports it.
pub(super) const BINARY: &[u8] = include_bytes!("../../../tests/samples/formats/sliding.fbx");

fn named(scene: &Scene, name: &str) -> NodeId {
    scene.all_nodes().find(|(_, node)| node.name == name).unwrap().0
}

fn corners(scene: &Scene, name: &str) -> Vec<DVec3> {
    let stage = Stage::new(scene.clone());
    let instance = stage.instance(named(scene, name), None).unwrap();
    instance.mesh().polygon(PolygonId(0)).iter().map(|&corner| instance.vertex(corner)).collect()
}

#[test]
fn pivots_and_geometric_transforms_place_instances_of_one_mesh() {
    let scene = scene_of("a.fbx", RIG);
    assert_eq!((scene.home.convention.unit, scene.home.convention.up_name()), (Some(0.01), Some("z")));
    assert_near(
        &corners(&scene, "Door geometry"),
        &[[100., -100., 0.], [100., 0., 0.], [100., 0., 200.], [100., -100., 200.]],
    );
    assert_near(&corners(&scene, "Twin geometry")[..1], &[[0., 300., 0.]]);
    assert_near(&[scene.world_from_local(named(&scene, "Door")).translation], &[[100., 0., 0.]]);
    let [door, twin] = ["Door geometry", "Twin geometry"].map(|name| mesh_of(&scene, named(&scene, name)));
    assert_eq!(door.id, twin.id);
    let numbers = |polygon| Vec::from_iter(door.polygon(PolygonId(polygon)).iter().map(|&own| door.number(own).0));
    assert_eq!([numbers(0), numbers(1)], [vec![0, 1, 2, 3], vec![3, 2, 4]]);
    assert_eq!(door.colors[..2], [[u16::MAX, 0, 0, u16::MAX], WHITE]);
}

#[test]
fn materials_cameras_lights_and_user_properties_come_along() {
    let scene = scene_of("a.fbx", RIG);
    let model = scene.node(named(&scene, "Door geometry")).unwrap().model.clone().unwrap();
    let [wood, glass] = [0, 1].map(|slot| scene.material(model.material(slot)).unwrap());
    assert_eq!(wood.map(MapKind::BaseColor).unwrap().image.base_name(), "grain.png");
    assert_eq!((glass.base_color.to_array(), glass.alpha_mode), ([0.0, 0.5, 1.0, 0.25], AlphaMode::Blend));
    assert_eq!(
        scene.node(named(&scene, "Door")).unwrap().properties.json()["extras"],
        json!({"Größe": "groß", "weight": 12.5})
    );
    // An FBX camera looks along X, and a light down Y.
    let aim = |name| scene.world_from_local(named(&scene, name)).transform_vector3(DVec3::NEG_Z);
    assert_near(&[aim("Eye"), aim("Lamp")], &[[1., 0., 0.], [0., -1., 0.]]);
    let saved = through(&scene, "a.glb");
    let lens = &saved.properties(Owner::Camera, 0).unwrap().json()["perspective"];
    assert_eq!((&lens["znear"], &lens["zfar"]), (&json!(0.1), &json!(40.0)));
    assert_eq!(
        saved.properties(Owner::Light, 0).unwrap().json()["spot"]["outerConeAngle"],
        std::f64::consts::FRAC_PI_4
    );
}

#[test]
fn a_take_starts_at_zero_and_plays_the_same_as_a_glb_in_metres() {
    let scene = scene_of("a.fbx", RIG);
    let halfway =
        |scene: &Scene| corners(&scene.at(Some(Pose::new(scene.live_animations().next().unwrap().0, 1.0))), "Flag");
    // The first vertex has no weights, and stays with its node.
    assert_near(&halfway(&scene), &[[0., 0., 0.], [100., 20., 50.], [0., 0., 150.]]);
    assert_near(&halfway(&through(&scene, "a.glb")), &[[0., 0., 0.], [1., 0.5, -0.2], [0., 1.5, 0.]]);
}

#[test]
fn a_binary_file_reads_too_and_none_can_be_written() {
    let scene = scene_of("a.bin", BINARY);
    let glb = through(&scene, "a.glb");
    let end = glb.at(Some(Pose::new(glb.live_animations().next().unwrap().0, 9.0)));
    assert!(Stage::new(end).bounds.min.abs_diff_eq(DVec3::new(1.0, -1.0, -1.0), 1e-5));
    let refusal = crate::formats::save_to_memory(&scene, "a.fbx".as_ref()).unwrap_err();
    assert_says(&[refusal], "raypick only reads FBX");
    assert_says(&[error_of("a.fbx", &BINARY[..BINARY.len() / 2])], "cut off");
}

#[test]
fn text_in_any_spelling_reads_the_same() {
    let utf16: Vec<_> = format!("\u{FEFF}{RIG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = encoding_rs::WINDOWS_1252.encode(RIG).0.into_owned();
    for bytes in [utf16, latin, format!("\u{FEFF}{}", RIG.replace('\n', "\r\n")).into(), RIG.replace('\n', "\r").into()]
    {
        let scene = scene_of("a.fbx", bytes);
        assert_same_shape(&scene, &scene_of("a.fbx", RIG));
        assert_eq!(scene.node(named(&scene, "Door")).unwrap().properties.json()["extras"]["Größe"], "groß");
    }
    assert_says(&[error_of("a.fbx", RIG.replace("a: 0,1,-3", "a: 0,7,-3"))], "out of range");
    for end in [900, RIG.find("Connections").unwrap(), RIG.len() - 30] {
        assert_says(&[error_of("a.fbx", &RIG[..end])], "the file is cut off");
    }
}

#[test]
fn a_linked_texture_is_found_beside_the_file_whatever_path_the_artist_had() {
    let linked = Vec::from_iter(RIG.lines().filter(|line| !line.contains("Content:"))).join("\n");
    for place in ["grain.png", "a.fbm/grain.png", "textures/grain.png"] {
        let folder = Folder::new();
        folder.write("a.fbx", &linked);
        assert_says(&folder.open("a.fbx").warnings, "grain.png was not found");
        folder.write(place, png([1, 2, 3, 255]));
        let Loaded { scene, warnings, .. } = folder.open("a.fbx");
        assert!(warnings.is_empty() && scene.materials[0].map(MapKind::BaseColor).is_some(), "{place}: {warnings:?}");
    }
}
