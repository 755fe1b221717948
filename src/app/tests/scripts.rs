//! Scripts, reloading with one's edits, repeating, and edits that are jobs.

use super::*;
use crate::editor::{Action, Command};
use crate::formats::tests::{Folder, case};
use crate::pick::Combine;

/// The left side is raised, and the right one renamed.
fn edited_cart() -> (Folder, Window) {
    let folder = Folder::new();
    folder.write("cart.gltf", std::fs::read(case("cart.gltf")).unwrap());
    let mut window = Window::open(&folder.path("cart.gltf"));
    window.press("left");
    window.fill("Position Y", "9");
    window.press("right");
    window.fill("Name", "starboard");
    (folder, window)
}

fn labels(window: &Window) -> Vec<String> {
    let history = window.editor().document.history();
    (0..history.done()).map(|step| history.step(step).label.to_string()).collect()
}

fn exported_again() -> String {
    std::fs::read_to_string(case("cart-again.gltf")).unwrap()
}

#[test]
fn exported_edits_apply_to_another_export_as_one_step() {
    let (folder, mut window) = edited_cart();
    assert_eq!(labels(&window), ["Set the position of left", "Rename right"]);
    window.command("export the edits");
    window.enter("fixes.txt");
    folder.write("again.gltf", exported_again());
    let mut window = Window::open(&folder.path("again.gltf"));
    window.command("apply a script");
    window.enter("fixes.txt");
    assert_eq!((window.node("left").transform.parts().0.y, labels(&window)), (9.0, vec!["Apply fixes.txt".to_owned()]));
    window.command("apply a script");
    window.enter("fixes.txt");
    assert!(window.shows("line 7: set: no node is named \"right\""));
}

#[test]
fn a_changed_file_is_reloaded_with_the_edits_that_still_fit() {
    let (folder, mut window) = edited_cart();
    folder.write("cart.gltf", exported_again().replace("right", "other"));
    window.wait_until(|window| window.shows("has changed on disk"));
    window.press("Reload and keep my edits");
    assert!(window.node("badge").children.is_empty() && window.node("left").transform.parts().0.y == 9.0);
    assert!(window.shows("Rename right: no node is named \"right\"") && window.editor().document.has_unsaved_work());
    window.press("Export the edits from before…");
    window.enter("all.txt");
    assert!(String::from_utf8(folder.read("all.txt")).unwrap().contains("starboard"));
    window.key(CTRL, Key::Z);
    assert!(!window.editor().document.has_unsaved_work());
}

#[test]
fn edits_that_were_saved_are_applied_again_only_if_the_user_says_so() {
    for (answer, is_exported_again) in [("Apply all", true), ("Only those since", false)] {
        let (folder, mut window) = edited_cart();
        window.key(CTRL, Key::D);
        window.key(CTRL, Key::S);
        window.command("add cube");
        if is_exported_again {
            folder.write("cart.gltf", exported_again());
        }
        window.command("reload and keep");
        window.press(answer);
        let names: Vec<_> = window.editor().scene().all_nodes().map(|(_, node)| node.name.as_str()).collect();
        assert!(
            names.contains(&"starboard copy")
                && names.ends_with(&["Cube"])
                && names.len() == 7 + usize::from(is_exported_again),
            "{names:?}"
        );
    }
}

#[test]
fn the_last_edit_is_repeated_on_what_is_selected_now() {
    let mut window = Window::demo();
    let repeat_on = |window: &mut Window, name: &str| {
        window.press(name);
        window.key(Modifiers::SHIFT, Key::R);
    };
    window.press("Triangle");
    window.fill("Roughness", "0.125");
    repeat_on(&mut window, "Square");
    assert_eq!(window.editor().scene().materials[1].roughness, 0.125);

    window.tap(Key::W);
    let (start, other) = (window.middle_of("Square"), window.middle_of("Pentagon"));
    let grabbed = window.place_of(window.editor().tools.active().pivot().unwrap());
    window.drag(grabbed, grabbed + vec2(40.0, 0.0));
    repeat_on(&mut window, "Pentagon");
    let moved = window.middle_of("Square") - start;
    assert!(moved.length() > 0.1 && (window.middle_of("Pentagon") - other).abs_diff_eq(moved, 1e-9));

    window.key(CTRL, Key::D);
    repeat_on(&mut window, "Triangle");
    assert_eq!(
        labels(&window)[1..],
        ["Set the roughness of Square", "Move Square", "Move Pentagon", "Duplicate Pentagon", "Duplicate Triangle"]
    );
}

#[test]
fn a_long_edit_is_a_job_that_later_ones_wait_for_and_escape_gives_up() {
    let folder = Folder::new();
    folder.write(
        "crowd.gltf",
        serde_json::json!({"asset": {"version": "2.0"}, "nodes": vec![serde_json::json!({}); 16_000]}).to_string(),
    );
    let mut window = Window::open(&folder.path("crowd.gltf"));
    let select_all = || Action::SelectNodes((0..16_000).map(NodeId).collect(), Combine::Replace);
    let editor = &mut window.harness.state_mut().editor;
    editor.apply([
        select_all(),
        Action::Run(Command::Hide),
        Action::Run(Command::AddEmpty),
        Action::Run(Command::Orthographic),
    ]);
    assert!(editor.editing.is_busy() && !editor.document.has_unsaved_work() && editor.rig.view.is_perspective());
    window.settle();
    assert_eq!(labels(&window), ["Hide node 0 and 15999 more", "Add Empty"]);

    window.harness.state_mut().editor.apply([select_all(), Action::Run(Command::Delete), Action::Run(Command::Cancel)]);
    window.settle();
    assert_eq!((labels(&window).len(), window.editor().scene().roots().len()), (2, 16_001));
}
