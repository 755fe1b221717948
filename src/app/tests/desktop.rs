//! What macOS asks of the application as a whole, and the menus by keyboard.

use egui::Key;

use super::{Window, demo_file};

#[test]
fn the_desktop_may_end_the_program_only_while_nothing_would_be_lost() {
    let mut window = Window::demo();
    let desktop = window.harness.state().desktop.clone();
    assert!(desktop.ask_to_quit());
    window.command("add cube");
    assert!(!desktop.ask_to_quit());
    window.settle();
    window.press("Cancel");
    assert!(window.editor().document.has_unsaved_work() && !window.harness.state().may_close);
    assert!(!desktop.ask_to_quit());
    window.settle();
    window.press("Discard");
    assert!(window.harness.state().may_close);
}

#[test]
fn a_file_from_the_desktop_opens_once_unsaved_work_is_settled() {
    let ((_folder, path), mut window) = (demo_file(), Window::demo());
    window.command("add cube");
    window.harness.state().desktop.open([path.clone()]);
    window.settle();
    assert_eq!(window.editor().document.path, None);
    window.press("Discard");
    assert_eq!(window.editor().document.path, Some(path));
}

#[test]
fn the_keyboard_opens_each_menu_runs_an_item_and_then_belongs_to_the_scene_again() {
    let mut window = Window::demo();
    window.tap(Key::F10);
    assert!(window.shows("Open recent"));
    window.tap(Key::ArrowDown);
    window.tap(Key::ArrowRight);
    assert!(window.shows("Undo") && !window.shows("Open recent"));
    window.tap(Key::ArrowLeft);
    window.tap(Key::ArrowLeft);
    assert!(window.shows("About"));
    window.tap(Key::Escape);
    assert!(!window.shows("About"));
    for key in [Key::F10, Key::F10, Key::Space] {
        window.tap(key);
    }
    assert!(window.editor().playback.is_playing && !window.shows("Open recent"));
    for key in [Key::F10, Key::ArrowDown, Key::Enter] {
        window.tap(key);
    }
    assert_eq!(window.editor().stage().triangle_count, 0);
}
