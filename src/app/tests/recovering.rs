//! The editor ends with unsaved work, and the next one takes it up.

use super::*;
use crate::formats::tests::{Folder, png, workshop};

/// Moves the node, ends as Cmd+Q does on macOS, with no question asked, and recovers in another window.
fn moved_and_recovered(folder: &Folder, file: &str, node: &str) -> Window {
    let mut window = Window::launch(vec![folder.path(file)], folders(&folder.path("home")));
    window.press(node);
    window.fill("Position X", "7");
    eframe::App::on_exit(window.harness.state_mut(), None);
    drop(window);
    let mut window = Window::launch(Vec::new(), folders(&folder.path("home")));
    window.press("Recover");
    assert_eq!(window.node(node).transform.parts().0.x, 7.0);
    window
}

#[test]
fn a_recovered_ply_keeps_its_columns_and_comments() {
    let folder = Folder::new();
    let header = "ply\nformat ascii 1.0\ncomment EPSG 25832\nelement vertex 2\nproperty float x\nproperty float y\n\
                  property float z\nproperty uchar intensity\nend_header\n";
    folder.write("scan.ply", format!("{header}0 0 0 41\n1 1 0 42\n"));
    let mut window = moved_and_recovered(&folder, "scan.ply", "scan");
    window.key(CTRL, Key::S);
    let saved = folder.read("scan.ply");
    let says = |line| String::from_utf8_lossy(&saved).contains(line);
    assert!(says("comment EPSG 25832") && says("property uchar intensity") && saved.ends_with(&[42]));
    assert!(!window.editor().document.has_unsaved_work());
}

#[test]
fn a_recovered_gltf_keeps_its_side_files() {
    let (folder, mut json) = (Folder::new(), workshop());
    folder.write("a.gltf", json.to_string());
    folder.write("data.bin", folder.open("a.gltf").scene.base.as_ref().unwrap().buffers[0].as_ref().unwrap());
    folder.write("maps/red.png", png([255, 0, 0, 255]));
    json["buffers"][0]["uri"] = "data.bin".into();
    json["images"][0] = serde_json::json!({"uri": "maps/red.png"});
    folder.write("a.gltf", json.to_string());
    moved_and_recovered(&folder, "a.gltf", "Bench").key(CTRL, Key::S);
    json["nodes"][0]["translation"] = serde_json::json!([7.0, 0.0, 0.0]);
    assert_eq!(folder.json("a.gltf"), json);
    assert_eq!(folder.names(), ["a.gltf", "data.bin", "home", "maps"]);
}

#[test]
fn a_recovered_stl_still_stands_on_z_and_notices_a_newer_file() {
    let folder = Folder::new();
    let part =
        "solid part\nfacet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\nendsolid";
    folder.write("a.stl", part);
    let mut window = moved_and_recovered(&folder, "a.stl", "part");
    assert_eq!(window.editor().rig.up, DVec3::Z);
    folder.write("a.stl", format!("{part} part"));
    window.key(CTRL, Key::S);
    assert!(matches!(window.editor().dialog, Some(Dialog::ChangedOnDisk(..))));
}

/// A panic hook is the whole process's, so the test starts its own program again to have one that may panic.
#[test]
fn a_panic_in_the_window_writes_the_copy_first() {
    const HOME: &str = "RAYPICK_TEST_PANIC_HOME";
    if let Some(home) = std::env::var_os(HOME) {
        let mut window = Window::launch(Vec::new(), folders(home.as_ref()));
        crate::app::endings::keep_work_at_the_end(window.harness.state().autosave.keeper.clone());
        window.command("add cube");
        _ = std::panic::catch_unwind(|| panic!("a fault"));
        // As a panic does that meets the system's event loop. Nothing runs after this.
        std::process::abort();
    }
    let home = Folder::new();
    let mut program = std::process::Command::new(std::env::current_exe().unwrap());
    program.arg("a_panic_in_the_window_writes_the_copy_first").env(HOME, home.path("")).current_dir(home.path(""));
    assert!(!program.output().unwrap().status.success());
    let mut window = Window::launch(Vec::new(), folders(&home.path("")));
    window.press("Recover");
    assert!(window.node("Cube").model.is_some());
}
