//! Side files, and what a save must leave alone.

use serde_json::json;

use super::*;
use crate::formats::save;
use crate::scene::{MapKind, Shape};

/// The workshop, with its buffer in a.bin and a red texture under this name.
fn with_side_files(texture: &str) -> (Folder, Scene) {
    let (folder, mut json) = (Folder::new(), workshop());
    folder.write("a.bin", scene_of("a.gltf", WORKSHOP).base.unwrap().buffers[0].as_ref().unwrap());
    folder.write(texture, png([255, 0, 0, 255]));
    (json["buffers"][0]["uri"], json["images"][0]) = (json!("a.bin"), json!({"uri": texture}));
    folder.write("a.gltf", json.to_string());
    let scene = folder.open("a.gltf").scene;
    (folder, scene)
}

fn texture_color(scene: &Scene) -> [u8; 4] {
    scene.materials[0].map(MapKind::BaseColor).unwrap().image.pixels.get_pixel(0, 0).0
}

#[test]
fn side_files_come_along() {
    let ((home, scene), away) = (with_side_files("maps/red.png"), Folder::new());
    // raypick would find the texture here by its base name, but other programs would not.
    away.write("red.png", home.read("maps/red.png"));
    away.save(&scene, "a.gltf");
    for name in ["a.gltf", "a.bin", "maps/red.png"] {
        assert_eq!(away.read(name), home.read(name), "{name}");
    }
}

#[test]
fn unrelated_files_are_not_overwritten() {
    let ((_home, scene), away) = (with_side_files("red.png"), Folder::new());
    let unrelated = ["a.bin", "a.mtl", "red.png"];
    unrelated.iter().for_each(|name| away.write(name, "mine"));
    for name in ["a.gltf", "a.obj"] {
        let reopened = away.reopened(&scene, name);
        assert_same_shape(&reopened, &scene);
        assert_eq!(texture_color(&reopened), [255, 0, 0, 255]);
    }
    assert!(unrelated.iter().all(|name| away.read(name) == b"mine"));
}

#[test]
fn a_model_plants_no_hidden_file() {
    let ((_home, scene), away) = (with_side_files(".settings/red.png"), Folder::new());
    assert_eq!(texture_color(&away.reopened(&scene, "a.gltf")), [255, 0, 0, 255]);
    assert_eq!(away.names(), ["a.bin", "a.gltf", "red.png"]);
}

#[test]
fn repeated_saves_leave_no_trail_of_buffers() {
    let (folder, mut scene) = (Folder::new(), Scene::default());
    for _ in 0..4 {
        scene.add_shape(Shape::Cube, "Cube");
        assert_same_shape(&folder.reopened(&scene, "a.gltf"), &scene);
    }
    assert_eq!(folder.names().len(), 3, "the model, its first buffer and its last: {:?}", folder.names());
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let (folder, progress) = (Folder::new(), Progress::default());
    folder.write("a.obj", "old");
    progress.cancel();
    assert!(save(&scene_of("a.gltf", WORKSHOP), &folder.path("a.obj"), &progress).is_err());
    assert_eq!((folder.names(), folder.read("a.obj")), (vec!["a.obj".to_owned()], b"old".to_vec()));
}

#[cfg(unix)]
#[test]
fn permissions_and_symbolic_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, scene) = (Folder::new(), scene_of("a.obj", TRIANGLE_OBJ));
    let set_mode = |mode| std::fs::set_permissions(folder.path("real.stl"), PermissionsExt::from_mode(mode)).unwrap();
    folder.write("real.stl", "old");
    set_mode(0o640);
    symlink("real.stl", folder.path("link.stl")).unwrap();
    folder.save(&scene, "link.stl");
    assert!(folder.path("link.stl").is_symlink());
    assert_eq!(folder.path("real.stl").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    set_mode(0o440);
    assert!(save(&Scene::default(), &folder.path("link.stl"), &Progress::default()).is_err());
    assert_same_shape(&folder.open("real.stl").scene, &scene);
}

#[test]
fn a_second_save_elsewhere_names_its_side_files_as_the_first_did() {
    let (home, _) = with_side_files("red.png");
    let mut json = home.json("a.gltf");
    json["images"][0]["uri"] = "../maps/red.png".into();
    home.write("a.gltf", json.to_string());
    let (scene, away) = (home.open("a.gltf").scene, Folder::new());
    for _ in 0..2 {
        away.save(&scene, "a.gltf");
        assert_eq!(away.json("a.gltf")["images"][0]["uri"], "red.png");
    }
    home.save(&scene, "a.gltf");
    assert_eq!(home.json("a.gltf"), json);
}

#[test]
fn a_backup_keeps_its_buffer() {
    let (folder, mut scene) = (Folder::new(), Scene::default());
    for round in 0..3 {
        scene.add_shape(Shape::Cube, "Cube");
        folder.save(&scene, "a.gltf");
        folder.write(&format!("a.gltf.{round}"), folder.read("a.gltf"));
    }
    assert_eq!(folder.open("a.gltf.1").scene.roots().len(), 2);
}

#[cfg(unix)]
#[test]
fn side_files_go_where_a_link_leads() {
    let (real, linking, scene) = (Folder::new(), Folder::new(), scene_of("a.obj", TRIANGLE_OBJ));
    std::os::unix::fs::symlink(real.path("a.gltf"), linking.path("link.gltf")).unwrap();
    assert_same_shape(&linking.reopened(&scene, "link.gltf"), &scene);
    assert_eq!(real.names(), ["a.bin", "a.gltf"]);
}
