//! Side files, and what a save must leave alone.

use serde_json::json;

use super::*;
use crate::formats::save;
use crate::scene::{MapKind, Shape};

/// The workshop, with its buffer in a.bin and a red texture under this name.
fn with_side_files(texture: &str) -> (Folder, Scene) {
    let (folder, mut json) = (Folder::new(), workshop());
    folder.write("a.bin", scene_of("a.gltf", WORKSHOP).base.as_ref().unwrap().buffers[0].as_ref().unwrap());
    folder.write(texture, png([255, 0, 0, 255]));
    json["buffers"][0]["uri"] = json!("a.bin");
    json["images"][0] = json!({"uri": texture});
    folder.write("a.gltf", json.to_string());
    let scene = folder.open("a.gltf").scene;
    (folder, scene)
}

fn texture_color(scene: &Scene) -> [u8; 4] {
    scene.materials[0].map(MapKind::BaseColor).unwrap().image.pixels().get_pixel(0, 0).0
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
    for name in &unrelated {
        away.write(name, "mine");
    }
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
        scene.apply(&Edit::Add(Shape::Cube, "Cube".into())).unwrap();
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
        scene.apply(&Edit::Add(Shape::Cube, "Cube".into())).unwrap();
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

#[test]
fn a_repainted_texture_is_what_a_save_keeps_and_brings_along() {
    let ((home, scene), away, blue) = (with_side_files("red.png"), Folder::new(), [0, 0, 255, 255]);
    assert_eq!(texture_color(&scene), [255, 0, 0, 255]);
    home.repaint("red.png", blue);
    let scene = edited(scene, &[Edit::Translate(PLATE, DVec3::X)]);
    for (folder, name) in [(&home, "a.gltf"), (&away, "a.gltf"), (&away, "a.glb"), (&away, "a.obj")] {
        assert_eq!(texture_color(&folder.reopened(&scene, name)), blue, "{name}");
    }
    assert_eq!(home.names(), ["a.bin", "a.gltf", "red.png"]);
}

#[test]
fn saves_side_by_side_keep_their_own_textures_of_one_name() {
    let colors = [[1, 0, 0, 255], [2, 0, 0, 255], [3, 0, 0, 255], [4, 0, 0, 255]];
    let models = colors.map(|color| {
        let (home, _) = with_side_files("map.png");
        home.write("map.png", png(color));
        (home.open("a.gltf").scene, home)
    });
    for _ in 0..10 {
        let (away, start) = (Folder::new(), std::sync::Barrier::new(models.len()));
        std::thread::scope(|threads| {
            for (index, (scene, _)) in models.iter().enumerate() {
                let (away, start) = (&away, &start);
                threads.spawn(move || (start.wait(), away.save(scene, &format!("{index}.gltf"))));
            }
        });
        assert_eq!([0, 1, 2, 3].map(|index| texture_color(&away.open(&format!("{index}.gltf")).scene)), colors);
    }
}

/// A folder with a.gltf, whose buffer the next save of the scene supersedes.
fn saved_twice() -> (Folder, Scene) {
    let (folder, mut scene) = (Folder::new(), Scene::default());
    for _ in 0..2 {
        folder.save(&scene, "a.gltf");
        scene.apply(&Edit::Add(Shape::Cube, "Cube".into())).unwrap();
        folder.save(&scene, "a.gltf");
    }
    scene.apply(&Edit::Add(Shape::Cone, "Cone".into())).unwrap();
    (folder, scene)
}

#[test]
fn when_the_folder_cannot_be_synced_the_side_files_of_both_models_stay() {
    let ((folder, scene), progress) = (saved_twice(), Progress::default());
    let (path, before) = (folder.path("a.gltf"), folder.names());
    let mut output = crate::formats::disk::output::Output::new(&path, &scene, &progress).unwrap();
    output.sync_folder = |_| Err(std::io::Error::other("the disk is tired"));
    assert_says(&crate::formats::saving::write(&scene, &path, output).unwrap().warnings, "the disk is tired");
    assert_same_shape(&folder.open("a.gltf").scene, &scene);
    assert!(before.iter().all(|name| folder.path(name).exists()));
}

#[cfg(unix)]
#[test]
fn cleaning_up_opens_no_pipe_and_no_model_of_another_kind() {
    let (folder, scene) = saved_twice();
    let superseded = folder.names().into_iter().find(|name| name.starts_with("a-")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.gltf")).status().unwrap().success());
    // Were these read, the name in them would keep the buffer.
    for name in &["scan.ply", "part.stl", "scene.glb"] {
        folder.write(name, &superseded);
    }
    folder.save(&scene, "a.gltf");
    assert!(!folder.path(&superseded).exists());
    assert!(save(&scene, &folder.path("pipe.gltf"), &Progress::default()).is_err());
}

#[test]
fn a_name_may_be_as_long_as_the_system_allows() {
    let ((_home, scene), folder) = (with_side_files("red.png"), Folder::new());
    for name in [format!("{}.gltf", "n".repeat(250)), format!("{}.obj", "木".repeat(83))] {
        let scene = edited(scene.clone(), &[Edit::Add(Shape::Cube, "Box".into())]);
        for _ in 0..2 {
            assert_same_shape(&folder.reopened(&scene, &name), &scene);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_group_the_access_list_and_extended_attributes_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = Folder::new();
    let path = folder.path("a.stl");
    folder.write("a.stl", "old");
    // The owner, user 4242, the group, the mask and others, as Linux stores them.
    let entries = [(1, 6, u32::MAX), (2, 6, 4242), (4, 4, u32::MAX), (16, 6, u32::MAX), (32, 0, u32::MAX)];
    let entries = entries.map(|(tag, rights, id): (u32, u32, u32)| [tag | rights << 16, id].map(u32::to_le_bytes));
    let list = [&2_u32.to_le_bytes(), entries.as_flattened().as_flattened()].concat();
    // Whichever of these this user and this file system allow.
    _ = xattr::set(&path, "system.posix_acl_access", &list);
    _ = xattr::set(&path, "user.reviewed", b"yes");
    _ = chown(&path, Some(4243), Some(4244));
    let standing = || {
        let file = path.metadata().unwrap();
        let attributes = ["system.posix_acl_access", "user.reviewed"].map(|name| xattr::get(&path, name).ok());
        (file.uid(), file.gid(), file.mode(), attributes)
    };
    let before = standing();
    assert_eq!(folder.save(&scene_of("a.obj", TRIANGLE_OBJ), "a.stl"), [""; 0]);
    assert_eq!(standing(), before);
}
