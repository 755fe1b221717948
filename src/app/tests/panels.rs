use super::*;
use crate::Mode;
use crate::editor::{Command, ToolKind};

#[test]
fn modes_and_tools_follow_their_buttons_and_keys() {
    let mut window = Window::demo();
    window.press("Sphere");
    assert_eq!(window.editor().rules.mode, Mode::Sphere);
    for key in [Key::Num4, Key::E] {
        window.tap(key);
    }
    assert_eq!((window.editor().rules.mode, window.editor().tools.kind), (Mode::Vertex, ToolKind::Rotate));
    window.press("Look from +Y");
    assert!(window.editor().rig.view.camera().forward.abs_diff_eq(DVec3::NEG_Y, 1e-12));
}

#[test]
fn a_typed_near_plane_takes_over_and_pushes_far_ahead_of_it() {
    let mut window = Window::demo();
    window.fill("Near", "1e3");
    let rig = &window.editor().rig;
    assert!(rig.view.near == 1000.0 && rig.view.far > 1000.0 && !rig.fit);
    window.press("Fit them to the scene");
    assert!(window.editor().rig.view.near < 10.0);
}

#[test]
fn typing_triggers_no_command_and_looking_makes_no_edit() {
    let mut window = Window::demo();
    window.press("Crate");
    window.harness.get_by_label("Rotation Y").focus();
    window.settle();
    for key in [Key::H, Key::Num2, Key::Tab, Key::Tab, Key::Enter] {
        window.tap(key);
    }
    assert!(window.editor().rules.mode == Mode::Object && !window.editor().document.has_unsaved_work());
}

#[test]
fn inspector_edits_are_single_steps_that_undo_and_redo() {
    let mut window = Window::demo();
    window.press("Crate");
    window.fill("Position X", "7,5");
    let field = window.harness.get_by_label("Position Y").rect().center();
    window.drag(field, field + vec2(60.0, 0.0));
    window.fill("Name", "Kiste");
    assert_eq!((window.node("Kiste").transform.parts().0.x, window.editor().document.history().done()), (7.5, 3));
    assert!(window.harness.state().title.starts_with('*'));
    for _ in 0..3 {
        window.key(CTRL, Key::Z);
    }
    assert!(!window.harness.state().title.starts_with('*'));
    window.key(CTRL | Modifiers::SHIFT, Key::Z);
    assert_eq!(window.editor().document.history().done(), 1);
}

#[test]
fn the_outliner_searches_hides_and_reparents() {
    let mut window = Window::demo();
    let [from, to] = ["Square", "Models"].map(|name| window.harness.get_by_label(name).rect().center());
    window.drag(from, to);
    assert_eq!(window.node("Square").parent, window.editor().scene().find("Models").ok());
    window.fill("Search nodes", "POLE");
    window.press("Hide Pole");
    assert!(window.node("Pole").hidden && !window.shows("Triangle"));
}

#[test]
fn a_log_row_selects_its_hit_again() {
    let mut window = Window::demo();
    window.click(window.middle_of("Black sphere"));
    window.click(window.middle_of("Concave star"));
    assert_eq!(window.selected(), ["Concave star"]);
    window.harness.get_by_label_contains("Row 1: Black sphere").click();
    window.settle();
    assert_eq!(window.selected(), ["Black sphere"]);
    window.press("Copy the log");
    assert_eq!(window.copied.lines().count(), 3);
}

/// The harness also fails on any control that has no accessible name.
#[test]
fn every_command_runs_from_the_palette() {
    let mut window = Window::demo();
    for command in
        Command::all().filter(|command| !matches!(command, Command::Quit | Command::TypePaths | Command::Palette))
    {
        let app = window.harness.state_mut();
        app.editor.open_demo();
        (app.editor.preferences.type_paths, app.editor.rules.mode, app.editor.tools.kind) =
            (true, Mode::Polygon, ToolKind::Select);
        window.settle();
        window.click(window.middle_of("Concave star"));
        let was_on = window.editor().is_on(command);
        window.command(&command.full_label());
        assert!(was_on != Some(false) || window.editor().is_on(command) == Some(true), "{command:?}");
        assert!(
            window.editor().notices.iter().all(|notice| notice.level != crate::editor::Level::Error),
            "{command:?}"
        );
        window.tap(Key::Escape);
        assert!(window.editor().dialog.is_none(), "{command:?}");
    }
}

#[test]
fn what_is_typed_during_one_slow_frame_goes_into_the_dialog_that_it_opens() {
    let mut window = Window::demo();
    window.press("Crate");
    let key = |key, pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
    let burst =
        [key(Key::F2, true), key(Key::F2, false), key(Key::H, true), Event::Text("h".into()), key(Key::H, false)];
    window.harness.input_mut().events.extend(burst.into_iter().chain([key(Key::Enter, true), key(Key::Enter, false)]));
    for _ in 0..2 {
        window.settle();
    }
    assert!(!window.node("h").hidden);
}

#[test]
fn arrow_keys_walk_the_outliner_and_enter_selects_what_a_search_finds() {
    let mut window = Window::demo();
    window.harness.get_by_label("Triangle").click();
    window.settle();
    for key in [Key::ArrowDown, Key::ArrowDown, Key::ArrowUp] {
        window.tap(key);
    }
    assert_eq!(window.selected(), ["Square"]);
    window.fill("Search nodes", "sides");
    assert_eq!(window.selected(), ["12 sides", "29 sides"]);
}

#[test]
fn typed_angles_stay_as_they_were_typed() {
    let mut window = Window::demo();
    window.command("add cube");
    for (label, typed) in [("Rotation Y", "100"), ("Rotation X", "170"), ("Rotation Z", "-200")] {
        window.fill(label, typed);
    }
    let shown = |axis| window.harness.get_by_label(&format!("Rotation {axis}")).value().unwrap();
    assert_eq!(["X", "Y", "Z"].map(shown), ["170", "100", "-200"]);
}

#[test]
fn a_target_that_rounding_moved_off_the_origin_shows_as_zero() {
    let mut window = Window::demo();
    for (typed, expected) in [("6e-16", "0"), ("0.001", "0.001")] {
        for (label, typed) in [("Target X", "0"), ("Target Z", "0"), ("Target Y", typed)] {
            window.fill(label, typed);
        }
        assert_eq!(window.harness.get_by_label("Target Y").value().unwrap(), expected);
    }
}

#[test]
fn a_typed_colour_is_one_step() {
    let mut window = Window::demo();
    window.press("Crate");
    window.press("Base colour");
    let is_channel = |field: &egui_kittest::Node| field.value().is_some_and(|value| value.starts_with("G "));
    window.harness.get_all_by_role(egui::accesskit::Role::SpinButton).find(is_channel).unwrap().focus();
    window.settle();
    window.key(CTRL, Key::A);
    for digit in ["2", "5", "5"] {
        window.harness.event(Event::Text(digit.into()));
        window.settle();
    }
    for key in [Key::Enter, Key::Escape] {
        window.tap(key);
    }
    let material = window.editor().scene().material_in(window.node("Crate").model.as_ref().unwrap(), 0);
    assert_eq!((material.base_color.y, window.editor().document.history().done()), (1.0, 1));
}

#[test]
fn a_pasted_ray_goes_from_its_start_to_its_end() {
    let mut window = Window::demo();
    window.key(CTRL, Key::R);
    window.enter("from (-1.6, 1, 6) to (-1.6, 1, 2)");
    assert_eq!(window.editor().log.current().unwrap().record.ray.direction, DVec3::NEG_Z);
}
