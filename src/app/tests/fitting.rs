//! The window at other sizes, and the browser that stands in for the desktop's file dialog.

use super::*;
use crate::formats::tests::{Folder, kit};

impl Window {
    fn resize(&mut self, width: f32, height: f32) {
        self.harness.set_size(vec2(width, height));
        self.settle();
    }

    fn rect_of(&self, label: &str) -> Option<egui::Rect> {
        self.harness.query_all_by_label(label).map(|node| node.rect()).min_by(|a, b| a.top().total_cmp(&b.top()))
    }

    fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.settle();
    }
}

#[test]
fn the_toolbar_folds_instead_of_overlapping() {
    let mut window = Window::demo();
    for (tool, width) in
        [Key::W, Key::M].into_iter().flat_map(|tool| (800..=1400).step_by(40).map(move |width| (tool, width)))
    {
        window.resize(width as f32, 700.0);
        window.tap(tool);
        let viewport = window.rect_of("Viewport").unwrap();
        let labels = [
            "Move",
            "Move and size volumes",
            "Thickness",
            "Snap",
            "Grid step",
            "Pivot",
            "Local axes",
            "Shading",
            "Library of parts",
            "Bounding spheres",
            "More of the toolbar",
        ];
        let rects: Vec<_> = labels.into_iter().filter_map(|label| window.rect_of(label)).collect();
        assert!(rects.windows(2).all(|pair| pair[0].right() <= pair[1].left()), "{width}: {rects:?}");
        assert!(rects[rects.len() - 1].right() <= viewport.right(), "{width}");
        assert_ne!(window.shows("Bounding spheres"), window.shows("More of the toolbar"), "{width}");
    }
    window.resize(800.0, 600.0);
    window.press("More of the toolbar");
    assert!(window.shows("Shading") && window.shows("Thickness") && window.shows("Bounding spheres"));
}

#[test]
fn the_longest_menus_fit_a_small_window() {
    let mut window = Window::demo();
    window.resize(800.0, 600.0);
    for (menu, last) in [("Edit", "Pivot"), ("View", "Look through"), ("File", "Quit")] {
        window.harness.get_all_by_label(menu).min_by(|a, b| a.rect().top().total_cmp(&b.rect().top())).unwrap().click();
        window.settle();
        let rect = window.harness.get_all_by_label_contains(last).last().unwrap().rect();
        assert!(rect.bottom() < 590.0, "{menu}: {rect}");
        window.tap(Key::Escape);
    }
}

#[test]
fn panels_get_their_size_back_and_the_window_s_and_the_text_s_are_remembered() {
    let home = tempfile::tempdir().unwrap();
    let mut window = Window::launch(Vec::new(), folders(home.path()));
    let edge = window.rect_of("Viewport").unwrap().left_center() - vec2(1.0, 0.0);
    window.drag(edge, edge + vec2(120.0, 0.0));
    let widened = window.rect_of("Viewport").unwrap();
    assert!(widened.left() > 370.0 && window.editor().preferences.window_size.is_none());
    window.resize(800.0, 600.0);
    assert!(window.rect_of("Viewport").unwrap().width() > 260.0);
    window.resize(1280.0, 800.0);
    assert_eq!(window.rect_of("Viewport"), Some(widened));
    window.resize(1000.0, 700.0);
    assert_eq!(window.editor().preferences.window_size, Some([1000, 700]));
    window.key(CTRL, Key::Equals);
    window.harness.state_mut().settings.finish();
    assert_eq!(Window::launch(Vec::new(), folders(home.path())).harness.ctx.zoom_factor(), 1.1);
}

#[test]
fn the_outliner_starts_at_the_top_in_another_file() {
    let ((_folder, path), mut window) = (demo_file(), Window::demo());
    window.command("Select: Go to");
    window.enter("Sprout");
    assert!(!window.shows("Triangle"));
    window.key(CTRL, Key::O);
    window.enter(path);
    assert!(window.shows("Triangle"));
}

#[test]
fn the_browser_lists_completes_and_remembers_its_folder() {
    let (folder, mut window) = (Folder::new(), Window::demo());
    kit(&folder);
    folder.write("Old kit/tri.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    window.key(CTRL, Key::I);
    window.type_text(folder.path("").to_str().unwrap());
    assert!(window.shows("road.gltf") && window.shows("Old kit") && !window.shows("palette.png"));
    window.type_text("ol");
    window.tap(Key::Tab);
    window.type_text("t");
    window.tap(Key::Tab);
    window.tap(Key::Enter);
    assert_eq!(window.selected(), ["tri"]);

    window.key(CTRL, Key::I);
    window.press("..");
    for key in [Key::ArrowDown, Key::ArrowDown, Key::ArrowDown, Key::Enter] {
        window.tap(key);
    }
    assert_eq!(window.selected(), ["house"]);
    window.key(CTRL, Key::I);
    window.press("tree.gltf");
    assert_eq!(window.selected(), ["tree"]);
}
