use super::*;

#[test]
fn a_bad_file_is_named_and_the_scene_stays() {
    let (folder, _) = demo_file();
    std::fs::write(folder.path().join("bad.obj"), "v 0 0 0\nf 1 2 3\n").unwrap();
    let mut window = Window::demo();
    window.key(CTRL, Key::O);
    window.enter(folder.path().join("bad.obj"));
    assert!(window.shows("bad.obj: line 2") && window.editor().document.is_demo);
}

#[test]
fn further_files_are_imported_and_share_the_materials_that_are_the_same() {
    let (_folder, path) = demo_file();
    let (one, two) = (Window::open(&path), Window::launch(vec![path.clone(), path.clone()], Folders::default()));
    assert_eq!(two.editor().scene().materials.len(), one.editor().scene().materials.len());
    assert_eq!(two.editor().stage().triangle_count, 2 * one.editor().stage().triangle_count);
}

#[test]
fn a_dropped_file_opens() {
    let ((_folder, path), mut window) = (demo_file(), Window::demo());
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path.clone())));
    window.settle();
    assert_eq!(window.editor().document.path, Some(path));
}

#[test]
fn closing_asks_and_a_failed_save_keeps_the_work_open() {
    let (folder, _) = demo_file();
    let mut window = Window::demo();
    window.command("add cube");
    window
        .harness
        .input_mut()
        .viewports
        .entry(egui::ViewportId::ROOT)
        .or_default()
        .events
        .push(egui::ViewportEvent::Close);
    window.settle();
    window.press("Save");
    window.enter(folder.path().join("absent/work.glb"));
    assert!(
        window.shows("can't save") && window.editor().document.has_unsaved_work() && !window.harness.state().may_close
    );
    window.key(CTRL, Key::Q);
    window.press("Save");
    window.enter(folder.path().join("work.glb"));
    assert!(
        window.harness.state().may_close
            && crate::Document::open(folder.path().join("work.glb")).unwrap().find("Cube").is_ok()
    );
}

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten_unasked_and_reloads_in_the_same_view() {
    let (_folder, path) = demo_file();
    let mut window = Window::open(&path);
    window.press("Look from +X");
    window.command("add cube");
    let mut other = crate::Document::open(&path).unwrap();
    other.apply(&crate::Edit::Rename(NodeId(0), "Changed elsewhere".into())).unwrap();
    other.save(&path).unwrap();
    window.key(CTRL, Key::S);
    assert!(matches!(window.editor().dialog, Some(Dialog::ChangedOnDisk(..))));
    window.press("Cancel");
    let eye = window.editor().rig.view.eye;
    window.tap(Key::F5);
    window.press("Discard");
    assert_eq!((window.editor().scene().name(NodeId(0)), window.editor().rig.view.eye), ("Changed elsewhere", eye));
}

#[test]
fn a_buffer_outside_the_folder_is_read_only_when_allowed() {
    let mut window = Window::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/inner/outside.gltf"));
    assert_eq!(window.editor().stage().triangle_count, 0);
    window.press("Allow");
    assert_eq!(window.editor().stage().triangle_count, 1);
}

#[test]
fn selected_polygons_are_exported_alone() {
    let (folder, path) = demo_file();
    let mut window = Window::open(&path);
    window.tap(Key::Num2);
    window.click(window.middle_of("Crate") + DVec3::Y * 0.55);
    window.command("export selection");
    window.enter(folder.path().join("lid.glb"));
    assert_eq!(Window::open(&folder.path().join("lid.glb")).editor().stage().triangle_count, 2);
    assert!(!window.editor().document.has_unsaved_work() && window.editor().document.path == Some(path));
}

#[test]
fn ctrl_s_in_a_field_saves_what_was_typed_and_tells_of_hidden_nodes() {
    let (_folder, path) = demo_file();
    let mut window = Window::open(&path);
    window.press("Hide Square");
    window.press("Triangle");
    window.focus("Name");
    window.key(CTRL, Key::A);
    window.harness.event(Event::Text("Sail".into()));
    window.key(CTRL, Key::S);
    assert!(crate::Document::open(&path).unwrap().find("Sail").is_ok() && window.shows("1 node hidden"));
}

#[test]
fn a_name_with_no_extension_gets_the_suggested_one_unless_that_would_replace_a_file() {
    let ((folder, path), mut window) = (demo_file(), Window::demo());
    window.command("add cube");
    window.key(CTRL, Key::S);
    window.enter(folder.path().join("demo"));
    assert!(window.shows("must end in") && std::fs::read(path).unwrap() == crate::editor::DEMO_SCENE);
    window.enter(folder.path().join("town"));
    assert_eq!(window.editor().document.path, Some(folder.path().join("town.glb")));
}
