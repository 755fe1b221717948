use serde_json::json;

use super::*;
use crate::scene::Projection;

/// With a camera that has no far plane, below a parent that is turned and scaled.
fn editor_with_camera() -> Editor {
    let file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "rotation": [0, 0.6, 0, 0.8], "scale": [2, 2, 2]}, {"name": "Eye", "camera": 0}],
        "cameras": [{"type": "perspective", "perspective": {"aspectRatio": 1.5, "yfov": 0.7, "znear": 0.1}}],
    });
    let mut editor = editor_on(Document::from_bytes("a.gltf", file.to_string().into_bytes()).unwrap());
    editor.select_named(&["Eye"]);
    editor
}

fn lens(editor: &Editor) -> &serde_json::Value {
    let camera = editor.scene().cameras[0].properties.json();
    &camera[camera["type"].as_str().unwrap()]
}

#[test]
fn a_camera_takes_the_view_and_its_planes_in_one_step() {
    let wanted = View { eye: DVec3::new(3.0, 4.0, 5.0), near: 2.0, far: 30.0, ..View::default() };
    for wanted in [wanted.with_fov(30.0), wanted.with_ortho(6.0)] {
        let mut editor = editor_with_camera();
        editor.rig.fit = false;
        editor.rig.set(wanted);
        let before = editor.rig.view.camera();
        editor.commands(&[Command::GiveView]);
        let (after, point) = (editor.rig.view.camera(), DVec3::new(0.3, -0.2, 0.9));
        assert!(before.project(point).unwrap().distance(after.project(point).unwrap()) < 1e-6);
        assert_eq!((after.view.near, after.view.far, editor.rig.through()), (2.0, 30.0, Some(NodeId(1))));
        assert_eq!(editor.document.history().done(), 1);
        // The view is square, so the wider frame fits its width.
        assert_eq!(
            lens(&editor)[if wanted.is_perspective() { "aspectRatio" } else { "xmag" }],
            if wanted.is_perspective() { 1.5 } else { 3.0 }
        );
    }
}

#[test]
fn the_planes_and_the_field_change_the_lens_only_while_that_is_asked_for() {
    let mut editor = editor_with_camera();
    editor.apply([CameraAction::LookThrough(NodeId(1)), CameraAction::SetNear(0.3)].map(Action::Camera));
    assert!(!editor.document.has_unsaved_work());
    editor.commands(&[Command::EditLens]);
    editor.apply([0.2, 0.25].map(|near| Action::Camera(CameraAction::SetNear(near))));
    assert_eq!((lens(&editor), editor.rig.view.near), (&json!({"aspectRatio": 1.5, "yfov": 0.7, "znear": 0.25}), 0.25));
    editor.apply([
        Action::Commit,
        Action::Camera(CameraAction::SetProjection(Projection::Perspective(90.0))),
        Action::Commit,
    ]);
    assert_eq!((&lens(&editor)["yfov"], editor.document.history().done()), (&json!(std::f64::consts::FRAC_PI_2), 2));
    editor.commands(&[Command::Undo, Command::Undo]);
    assert_eq!((editor.rig.view.near, editor.rig.edits_lens), (0.1, true));
    editor.apply([CameraAction::SetEye(DVec3::ONE), CameraAction::SetNear(0.5)].map(Action::Camera));
    assert!(!editor.rig.edits_lens && !editor.document.has_unsaved_work());
}

#[test]
fn a_frame_that_is_wider_than_the_view_shows_whole_and_keeps_its_lens() {
    let mut editor = editor_with_camera();
    editor.apply([Action::Input(Input::Resize { size: [300, 600], scale: 1.0 })]);
    editor.commands(&[Command::EditLens]);
    let camera = editor.rig.view.camera();
    let frames_edge = camera.view.eye + camera.forward + camera.right * 1.5 * 0.35_f64.tan();
    assert!((camera.project(frames_edge).unwrap().x - 300.0).abs() < 1e-6);
    editor.commands(&[Command::GiveView]);
    assert_eq!((&lens(&editor)["yfov"], &lens(&editor)["aspectRatio"]), (&json!(0.7), &json!(1.5)));
    assert_eq!(editor.rig.view.projection, camera.view.projection);
}
