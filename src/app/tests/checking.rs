//! The Problems and Changes tabs.

use super::*;
use crate::formats::tests::{Folder, case};

impl Window {
    fn problem_count(&self) -> usize {
        self.editor().current_report().unwrap().count()
    }

    fn changed(&self) -> Vec<&str> {
        let (compared, is_current) = self.editor().compared().unwrap();
        assert!(is_current);
        compared.diff.changes.iter().map(|change| &*change.pointer).collect()
    }

    fn press_row(&mut self, words: &str) {
        self.harness.get_all_by_label_contains(words).last().unwrap().click_accesskit();
        self.settle();
    }
}

#[test]
fn a_problem_is_shown_explained_and_fixed() {
    let mut window = Window::open(&case("one-flipped.obj"));
    window.press_row("1 problem");
    window.press_row("flipped patch");
    assert!(window.shows("wound against its neighbours"));
    assert_eq!(window.editor().selection.parts().values().map(|parts| parts.polygons.len()).sum::<usize>(), 1);
    window.press("Turn");
    assert!(window.shows("No problems"));
    window.key(CTRL, Key::Z);
    assert_eq!(window.problem_count(), 1);
}

#[test]
fn fix_all_is_one_step() {
    let mut window =
        Window::launch(["holed.obj", "inside-out.obj", "doubled.obj"].map(case).into(), Folders::default());
    window.key(Modifiers::ALT, Key::P);
    let (steps, before) = (window.editor().document.history().done(), window.problem_count());
    window.press("Fix all");
    let report = window.editor().current_report().unwrap();
    assert!(report.problems.iter().all(|problem| problem.fix.is_none()));
    assert!(report.meshes.len() == 3 && report.meshes.iter().all(|facts| facts.volume > Some(0.0)));
    assert_eq!(window.editor().document.history().done(), steps + 1);
    window.key(CTRL, Key::Z);
    assert_eq!(window.problem_count(), before);
}

#[test]
fn changes_are_those_of_the_next_save_or_against_another_file() {
    let ((_folder, path), other) = (demo_file(), Folder::new());
    other.write("first.glb", crate::editor::DEMO_SCENE);
    let mut window = Window::open(&path);
    window.key(Modifiers::ALT, Key::C);
    assert!(window.shows("Nothing has changed"));
    let (instances, node) = (window.editor().stage().instances.len(), window.editor().scene().find("Crate").unwrap());
    window.click(window.middle_of("Crate"));
    window.tap(Key::Delete);
    let removal = format!("/nodes/{}", node.index());
    assert_eq!(window.changed(), [&removal]);
    // Its ghost is drawn, and is no part of what is picked.
    assert_eq!(
        [window.editor().shown_stage(), window.editor().document.stage()].map(|own| own.instances.len()),
        [instances, instances - 1]
    );
    window.key(CTRL, Key::S);
    assert_eq!(window.changed(), [""; 0]);
    window.command("compare with another file");
    window.enter(other.path("first.glb"));
    assert_eq!(window.changed(), [&removal]);
    window.key(Modifiers::ALT, Key::C);
    assert_eq!(window.editor().shown_stage().instances.len(), instances - 1);
}

#[test]
fn a_lone_polygon_is_offered_no_lid_and_a_greyed_command_says_what_it_needs() {
    let mut window = Window::demo();
    window.command("problems");
    let problems = &window.editor().current_report().unwrap().problems;
    let triangle = problems.iter().find(|problem| problem.node == window.editor().scene().find("Triangle").ok());
    assert!(triangle.unwrap().fix.is_none());
    window.command("crop to the selection");
    assert!(window.shows("points in Vertex mode"));
}

#[test]
fn merging_equal_meshes_changes_no_vertices() {
    let folder = crate::formats::tests::Folder::new();
    let mut document = crate::Document::default();
    for name in ["One", "Other"] {
        document.apply(&crate::Edit::Add(crate::Shape::Cube, name.into())).unwrap();
    }
    document.save(folder.path("twins.glb")).unwrap();
    let mut window = Window::open(&folder.path("twins.glb"));
    window.command("merge duplicates");
    window.key(Modifiers::ALT, Key::C);
    assert!(window.editor().document.has_unsaved_work());
    let (compared, _) = window.editor().compared().unwrap();
    assert!(compared.diff.changes.iter().all(|change| !change.describe().contains("vertices")));
}
