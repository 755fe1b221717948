//! Work that was recovered saves as it would have without the crash.

use super::*;
use crate::formats::snapshot;
use crate::scene::{PolygonId, Shape};

fn recovered(scene: &Scene) -> Scene {
    let folder = Folder::new();
    snapshot::write(scene, &folder.path("work")).unwrap();
    snapshot::read(&folder.path("work"), &Progress::default()).unwrap().scene
}

#[track_caller]
fn assert_saves_alike(scene: &Scene, name: &str) {
    let [direct, after_crash] = [scene.clone(), recovered(&recovered(scene))].map(|scene| {
        let folder = Folder::new();
        let warnings = folder.save(&scene, name);
        let files = folder.names().into_iter().filter(|name| folder.path(name).is_file());
        (warnings, files.map(|name| (folder.read(&name), name)).collect::<Vec<_>>())
    });
    assert!(direct == after_crash, "{name}: {:?}, {:?}", direct.0, after_crash.0);
}

#[test]
fn every_worked_case_saves_alike_after_edits_and_an_import() {
    let (guest, mut tried) = (scene_of("guest.gltf", WORKSHOP), 0);
    for path in case("").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(loaded) = crate::formats::open(&path, OpenOptions::default(), &Progress::default()) else { continue };
        let (mut scene, name) = (loaded.scene, path.file_name().unwrap().to_str().unwrap());
        assert_saves_alike(&scene, name);
        let edits = [
            Edit::Duplicate(NodeId(0), "Copy".into()),
            Edit::FlipPolygons(NodeId(0), vec![PolygonId(0)]),
            Edit::Rotate(NodeId(0), DVec3::X * 30.0),
            Edit::Add(Shape::Cube, "Box".into()),
        ];
        for edit in edits {
            let mut draft = scene.clone();
            scene = if draft.apply(&edit).is_ok() { draft } else { scene };
        }
        scene.paste(&guest, guest.roots()).unwrap();
        [name, "other.glb"].into_iter().for_each(|name| assert_saves_alike(&scene, name));
        tried += 1;
    }
    assert!(tried > 50);
}

#[test]
fn a_damaged_snapshot_is_refused() {
    let folder = Folder::new();
    snapshot::write(&scene_of("a.gltf", WORKSHOP), &folder.path("work")).unwrap();
    let whole = folder.read("work");
    for damaged in [&whole[..whole.len() / 2], &[&whole[..900], b"x", &whole[901..]].concat(), b""] {
        folder.write("work", damaged);
        assert!(snapshot::read(&folder.path("work"), &Progress::default()).is_err());
    }
}
