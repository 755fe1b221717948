//! The Timeline tab, and the panels of a scene that moves.

use super::*;
use crate::formats::tests::case;

impl Window {
    /// The animation's name, and the time.
    fn pose(&self) -> Option<(&str, f64)> {
        let pose = self.editor().document.pose()?;
        Some((self.editor().scene().animation(pose.animation)?.name(), pose.time))
    }
}

#[test]
fn the_drawer_opens_only_for_a_file_that_moves() {
    assert!(Window::open(&case("moving.gltf")).shows("Scrubber"));
    let mut demo = Window::demo();
    assert!(!demo.shows("Scrubber"));
    demo.tap(Key::Space);
    assert!(demo.shows("Scrubber"));
    let mut window = Window::open(&case("cart.gltf"));
    assert!(!window.shows("Close the drawer"));
    window.key(Modifiers::SHIFT, Key::T);
    assert!(window.shows("no animations"));
}

#[test]
fn space_plays_and_a_paused_window_asks_for_no_frames() {
    let mut window = Window::demo();
    let asks_for_frames =
        |window: &Window| window.harness.output().viewport_output.values().any(|output| output.repaint_delay.is_zero());
    window.tap(Key::Space);
    assert!(window.pose().is_some_and(|(name, time)| name == "Sway" && time > 0.0) && asks_for_frames(&window));
    window.tap(Key::Space);
    let paused = window.editor().document.pose();
    window.settle();
    assert!(window.editor().document.pose() == paused && !asks_for_frames(&window));
    window.press("Rest");
    assert!(window.pose().is_none() && !window.editor().document.has_unsaved_work());
}

#[test]
fn animations_are_searched_scrubbed_and_renamed() {
    let mut window = Window::open(&case("moving.gltf"));
    window.press("Animation");
    window.enter("EAS");
    assert_eq!(window.pose(), Some(("ease", 0.0)));
    window.fill("Time", "0.25");
    assert_eq!(window.pose(), Some(("ease", 0.25)));
    let strip = window.harness.get_by_label("Scrubber").rect();
    window.drag(strip.left_center(), strip.center());
    assert_eq!(window.pose(), Some(("ease", 1.0)));
    window.command("rename the animation");
    window.enter("glide");
    assert_eq!(window.pose(), Some(("glide", 1.0)));
}

#[test]
fn the_weights_of_a_pose_can_become_the_default() {
    let mut window = Window::open(&case("morph.gltf"));
    window.click(window.middle_of("face"));
    window.fill("Time", "0.5");
    let posed = window.middle_of("face");
    window.press("Keep as default");
    window.press("Back to rest");
    assert!(window.pose().is_none() && window.middle_of("face") == posed && window.shows("Target 1"));
}
