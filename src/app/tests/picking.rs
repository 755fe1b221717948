//! The panels that explain and tune picking.

use super::*;
use crate::editor::RayFile;

impl Window {
    fn wait_for_trees(&mut self) {
        self.editor().stage().prepare();
        self.settle();
    }
}

#[test]
fn a_fit_shows_while_its_count_is_dragged_and_is_one_step() {
    let mut window = Window::demo();
    window.tap(Key::Num7);
    window.tap(Key::G);
    window.enter("Ring");
    window.wait_for_trees();
    assert!(window.shows("False hits") && window.node("Ring").volumes.is_empty());
    let slider = window.harness.get_by_label("Number of volumes slider").rect();
    let at = |share: f32| slider.left_center().lerp(slider.right_center(), share);
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let mut counts = Vec::new();
    for event in [Event::PointerMoved(at(0.0)), button(at(0.02), true), Event::PointerMoved(at(0.3))] {
        window.harness.event(event);
        window.settle();
        counts.push(window.node("Ring").volumes.len());
    }
    assert!(counts[..2] == [0, 1] && counts[2] > 1 && window.editor().document.history().done() == 0, "{counts:?}");
    window.harness.event(button(at(0.3), false));
    window.settle();
    assert_eq!((window.editor().document.history().done(), window.node("Ring").volumes.len()), (1, counts[2]));
    window.press("Capsule 1");
    window.fill("Volume radius", "0.5");
    assert!(matches!(window.node("Ring").volumes[1], crate::Volume::Capsule { radius: 0.5, .. }));

    let folder = tempfile::tempdir().unwrap();
    window.command("colliders");
    window.enter(folder.path().join("out.gltf"));
    assert!(std::fs::read_to_string(folder.path().join("out.gltf")).unwrap().contains("OMI_physics_shape"));
    assert!(window.editor().document.has_unsaved_work());
}

#[test]
fn rays_load_from_the_flag_the_menu_and_the_clipboard() {
    let (folder, model) = demo_file();
    let (table, rays) = (folder.path().join("rays.csv"), "-1.6;1;5;0;0;-1\n0;50;0;0;1;0\n0;60;0;0;1;0\n");
    std::fs::write(&table, rays).unwrap();
    let mut window = Window::start(
        Launch { files: vec![model], rays: Some(RayFile::at(table.clone())), ..Launch::default() },
        Folders::default(),
    );
    assert!(window.shows("1 hit") && window.shows("2 miss"));
    window.command("load rays");
    window.enter(&table);
    window.harness.event(Event::Paste(rays.into()));
    window.settle();
    window.press("3 hit");
    assert_eq!((window.editor().log.total(), window.editor().log.shown_count()), (9, 3));
    std::fs::write(&table, "1,2,3,4,5,6\n1,2,3").unwrap();
    window.command("load rays");
    window.enter(&table);
    assert!(window.shows("rays.csv: line 2") && window.editor().log.total() == 9);
}

#[test]
fn the_working_follows_the_pointer_and_its_matrices_are_copied() {
    let mut window = Window::demo();
    window.tap(Key::U);
    window.harness.event(Event::PointerMoved(window.place_of(window.middle_of("Triangle"))));
    window.settle();
    assert!(window.shows("Plane hit: Triangle") && window.shows("Inside test") && window.editor().log.total() == 0);
    window.tap(Key::Num5);
    assert!(window.shows("Sphere test: Triangle"));
    window.press("Copy the matrices");
    let numbers: Vec<f64> = window
        .copied
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .map(|cell| cell.parse().unwrap())
        .collect();
    let inverse = glam::DMat4::from_cols_slice(&numbers[32..]).transpose();
    let camera = window.editor().rig.view.camera();
    assert!(
        inverse.project_point3(DVec3::NEG_Z).distance(camera.unproject(camera.size * 0.5, camera.view.near)) < 1e-9
    );
}

#[test]
fn the_suggested_near_plane_cuts_nothing_and_the_preview_reaches_the_picture() {
    let mut window = Window::demo();
    window.wait_for_trees();
    window.fill("Near", "0.001");
    window.press("DEPTH PRECISION");
    window.press("16");
    let look = crate::ui::viewport::main_frame(window.editor()).look;
    assert!(look.depth_buffer == Some(crate::view::DepthBuffer::Bits16) && window.shows("times finer"));
    let camera = window.editor().rig.view.camera();
    let nearest = crate::analysis::nearest_depth_in_view(window.editor().stage(), &camera).unwrap();
    window.harness.get_all_by_label_contains("Near ").last().unwrap().click_accesskit();
    window.settle();
    assert!((nearest * 0.8..nearest).contains(&window.editor().rig.view.near));
}

#[test]
fn rays_that_are_dropped_with_a_model_are_cast_on_that_model() {
    let (folder, mut window) = (crate::formats::tests::Folder::new(), Window::demo());
    folder.write("rays.txt", "\u{FEFF}origin and direction\r\n100,25 0,25 5 0 0 -1\r\n");
    folder.write("far.txt", "v 100 0 0 1 1 1\nv 101 0 0 1 1 1\nv 100 1 0 1 1 1\nf 1 2 3\n");
    for name in ["rays.txt", "far.txt"] {
        window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.path(name))));
    }
    window.settle();
    assert_eq!(window.editor().document.name(), "far.txt");
    assert_eq!(window.editor().log.shown(0).unwrap().hit().unwrap().distance, 5.0);
}
