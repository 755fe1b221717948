//! Choosing light, variants and pictures in the window.

use super::*;
use crate::editor::{EnvironmentChoice, PictureOptions};
use crate::formats::tests::{Folder, case};
use crate::render::{Background, BuiltIn, Environment};
use crate::scene::MaterialId;

#[test]
fn the_light_is_set_in_its_sheet_and_remembered() {
    let home = tempfile::tempdir().unwrap();
    let mut window = Window::launch(Vec::new(), folders(home.path()));
    window.command("light and environment");
    window.fill("Exposure", "1/2");
    window.fill("Rotation °", "-90");
    window.press("Blurred");
    window.press("Ambient occlusion");
    window.command("environment from a file");
    window.enter(case("grey.hdr"));
    window.harness.state_mut().settings.finish();

    let again = Window::launch(Vec::new(), folders(home.path()));
    let lighting = again.editor().preferences.lighting;
    assert_eq!((lighting.exposure, lighting.rotation, lighting.background), (0.5, 270.0, Background::Blurred));
    assert!(!lighting.effects.occlusion && lighting.effects.shadows);
    assert!(matches!(again.editor().environment, Environment::File(_)) && !again.editor().document.has_unsaved_work());
}

#[test]
fn a_dropped_panorama_that_cant_be_read_is_named_and_changes_nothing() {
    let (folder, mut window) = (Folder::new(), Window::demo());
    window.command("light sunset");
    folder.write("sky.HDR", "not a picture");
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.path("sky.HDR"))));
    window.settle();
    assert!(window.editor().notices.iter().any(|notice| notice.text.contains("sky.HDR")));
    assert_eq!(window.editor().preferences.environment, EnvironmentChoice::BuiltIn(BuiltIn::Sunset));
    assert!(window.editor().document.is_demo);
}

#[test]
fn a_variant_is_switched_picked_and_inspected_without_an_edit() {
    let mut window = Window::open(&case("variants.gltf"));
    window.press("Variant");
    window.press("Night");
    window.click(window.middle_of("shoe"));
    let (editor, blue) = (window.editor(), Some(MaterialId(1)));
    let record = &editor.log.current().unwrap().record;
    assert_eq!((record.variant.as_deref(), record.hits[0].material), (Some("Night"), blue));
    assert_eq!(editor.workspace().shown_material(NodeId(0)), blue);
    assert!(!editor.document.has_unsaved_work() && window.shows("Variant to assign in"));

    window.tap(Key::F5);
    assert_eq!(window.editor().workspace().shown_material(NodeId(0)), blue);
    window.command("next material variant");
    assert_eq!(window.editor().workspace().shown_material(NodeId(0)), Some(MaterialId(0)));
}

#[test]
fn a_picture_of_another_shape_shows_all_that_the_viewport_does() {
    let mut window = Window::demo();
    window.command("save a picture");
    window.press("Square");
    window.fill("Height", "3000");
    window.press("Transparent background");
    let (editor, options) = (window.editor(), window.editor().preferences.picture);
    assert_eq!(options, PictureOptions { size: Some([1024, 3000]), transparent: true, ..PictureOptions::default() });
    let frame = &crate::ui::picture(&window.harness.ctx, editor, Some(options)).frame;
    let (viewport, picture) = (editor.rig.view.camera(), frame.view.camera());
    let corner = picture.project(viewport.unproject(viewport.size, 5.0)).unwrap();
    assert!((corner.x - 1024.0).abs() < 1e-6 && corner.y < 3000.0, "{corner}");
    assert!(frame.look.grid.is_none() && frame.look.background == [[0; 4]; 2]);
}
