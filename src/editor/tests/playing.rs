//! Playing, and working on a scene while it moves.

use fastrand::Rng;

use super::*;
use crate::formats::tests::case;
use crate::formats::tests::puppets::{add_channel, puppets};
use crate::scene::{AnimationId, Pose};

/// Its square rises from 1 to 3 along Z, between keys at 1 and 3 seconds.
fn moving() -> Editor {
    editor_on(Document::open(case("moving.gltf")).unwrap())
}

/// The hand takes one end of the arm out to 8 along X within a second.
fn arm() -> Editor {
    editor_on(Document::open(case("arm.gltf")).unwrap())
}

fn editor_of_json(json: &serde_json::Value) -> Editor {
    editor_on(Document::from_bytes("a.gltf", json.to_string().into_bytes()).unwrap())
}

impl Editor {
    fn time(&self) -> Option<f64> {
        self.document.pose().map(|pose| pose.time)
    }

    fn wait(&mut self, seconds: f64) {
        self.apply([Action::Input(Input::Advance(seconds))]);
    }

    fn seek(&mut self, time: f64) {
        self.apply([Action::Play(PlayAction::Seek(time))]);
    }

    fn accept_offer(&mut self) {
        let offer = self.notices.iter().flat_map(|notice| &notice.offers).next().unwrap().1.action();
        self.apply([offer]);
    }
}

#[test]
fn it_plays_loops_and_stops_without_changing_the_file() {
    let mut editor = moving();
    editor.wait(1.0);
    assert_eq!((editor.time(), editor.drawer), (None, Some(Tab::Timeline)));
    editor.commands(&[Command::Play]);
    editor.wait(3.5);
    assert_eq!(editor.time(), Some(0.5));
    editor.apply([Action::Play(PlayAction::SetSpeed(2.0)), Action::Run(Command::Loop)]);
    editor.wait(1.0);
    assert_eq!((editor.time(), editor.is_advancing()), (Some(2.5), true));
    editor.wait(1.0);
    assert_eq!((editor.time(), editor.is_advancing()), (Some(3.0), false));
    editor.commands(&[Command::Play]);
    assert_eq!(editor.time(), Some(0.0));
    editor.commands(&[Command::ToRest]);
    assert_eq!((editor.time(), editor.is_advancing(), editor.document.history().done()), (None, false, 0));
}

#[test]
fn it_steps_by_frames_keys_and_animations() {
    use Direction::{Back, Forward};
    let mut editor = moving();
    editor.seek(1.01);
    let steps = [
        (Command::StepFrame(Forward), 31.0 / 30.0),
        (Command::StepFrame(Back), 1.0),
        (Command::StepKey(Forward), 3.0),
        (Command::StepKey(Forward), 3.0),
        (Command::StepFrame(Forward), 3.0),
        (Command::StepKey(Back), 1.0),
        (Command::StepAnimation(Back), 0.0),
    ];
    for (command, time) in steps {
        editor.commands(&[command]);
        assert_eq!(editor.time(), Some(time), "{command:?}");
    }
    assert_eq!(editor.playback.animation(), Some(AnimationId(4)));
    for (name, keys) in [("mover", 2), ("stand", 0)] {
        editor.select_named(&[name]);
        assert_eq!(editor.playback.timing.as_ref().unwrap().selected_keys.len(), keys);
    }
}

#[test]
fn fitted_planes_stand_still_and_hold_every_pose() {
    for mode in [Mode::Polygon, Mode::Sphere] {
        let mut editor = editor_of_json(&puppets(&mut Rng::with_seed(1)));
        editor.commands(&[Command::UseMode(mode), Command::Play]);
        let mut planes = Vec::new();
        for _ in 0..150 {
            editor.wait(0.0173);
            let (view, reach) = (editor.rig.view, mode.reach(editor.stage()));
            assert!(view.near <= 20.0 - reach.max.z && view.far >= 20.0 - reach.min.z);
            planes.push([view.near, view.far]);
        }
        planes.dedup();
        assert_eq!(planes.len(), 1, "{mode:?}");
    }
}

#[test]
fn a_row_holds_its_pose_and_joints_and_its_marker_rides_on_the_skin() {
    let mut editor = arm();
    editor.commands(&[Command::UseMode(Mode::Polygon)]);
    editor.seek(1.0);
    editor.click_at([7.0, 0.5, 0.0]);
    let row = editor.log.current.unwrap();
    let entry = editor.log.get(row).unwrap();
    assert_eq!((entry.record.pose, editor.study().joints[0].0), (Some(Pose::new(AnimationId(0), 1.0)), NodeId(2)));
    assert!((editor.study().joints.iter().map(|joint| joint.1).sum::<f64>() - 1.0).abs() < 1e-9);
    editor.commands(&[Command::ToRest]);
    editor.apply([Action::Log(LogAction::TogglePin(row))]);
    let marker = |editor: &Editor| editor.workspace().markers().next().unwrap().2;
    assert!(marker(&editor).x < 3.0 && editor.picked.as_ref().is_none_or(|hit| hit.point.x < 3.0));
    editor.commands(&[Command::Play]);
    editor.apply([Action::Log(LogAction::RestoreView(row))]);
    assert_eq!((editor.time(), editor.is_advancing()), (Some(1.0), false));
    assert!(marker(&editor).abs_diff_eq(DVec3::new(7.0, 0.5, 0.0), 1e-5), "{}", marker(&editor));
}

#[test]
fn hover_boxes_and_measurements_go_by_the_pose() {
    let mut editor = arm();
    editor.apply([Action::Input(Input::Point(Some(editor.pixel_of([7.0, 0.5, 0.0]))))]);
    let is_found = |editor: &mut Editor| {
        let is_hovered = editor.pointer.hover_hit.is_some();
        editor.drag_through(
            Button::Left,
            Keys { command: true, ..Keys::default() },
            &[[6.0, 2.0, 0.0], [7.5, -2.0, 0.0]],
        );
        editor.apply([Input::DragEnd, Input::Point(Some(editor.pixel_of([7.0, 0.5, 0.0])))].map(Action::Input));
        [is_hovered, !editor.selection.is_empty()]
    };
    assert_eq!(is_found(&mut editor), [false; 2]);
    editor.seek(1.0);
    assert_eq!(is_found(&mut editor), [true; 2]);
    editor.commands(&[Command::UseTool(ToolKind::Measure)]);
    editor.click_at([2.0, 0.5, 0.0]);
    editor.click_at([7.0, 0.5, 0.0]);
    let stretched = editor.card().0;
    editor.seek(0.0);
    assert!(stretched.contains('5') && editor.card().0 != stretched, "{stretched}");
}

#[test]
fn joints_are_clicked_only_while_the_skeleton_shows() {
    let mut editor = arm();
    editor.seek(1.0);
    let hand = editor.stage().scene.world_from_local(NodeId(2)).translation.to_array();
    editor.commands(&[Command::UseMode(Mode::Object)]);
    editor.click_at(hand);
    assert!(!editor.selection.contains(NodeId(2)));
    editor.commands(&[Command::Skeleton]);
    editor.click_at(hand);
    assert_eq!(editor.selection.nodes(), [NodeId(2)]);
}

#[test]
fn the_view_goes_along_with_a_camera_until_the_user_takes_over() {
    let mut json = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"camera": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1, "zfar": 50}}],
    });
    add_channel(&mut json, "0/translation", "LINEAR", &[0.0, 2.0], (3, &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]));
    add_channel(&mut json, "/cameras/0/perspective/zfar", "LINEAR", &[0.0, 2.0], (1, &[10.0, 30.0]));
    let mut editor = editor_of_json(&json);
    editor.apply([Action::Camera(CameraAction::LookThrough(NodeId(0)))]);
    editor.rig.arrive();
    editor.seek(1.0);
    assert_eq!((editor.rig.view.eye, editor.rig.view.far), (DVec3::X * 4.0, 20.0));
    editor.apply([Action::Camera(CameraAction::LookFrom(DVec3::Y))]);
    editor.rig.arrive();
    let eye = editor.rig.view.eye;
    editor.seek(2.0);
    assert_eq!(editor.rig.view.eye, eye);
}

#[test]
fn the_offer_to_offset_keys_covers_a_run_of_moves_and_goes_with_an_undo() {
    let (mut editor, mover) = (moving(), NodeId(0));
    editor.seek(2.0);
    editor.apply([1.0, 3.0].map(|x| Action::Edit(place(mover, DVec3::X * x))));
    let at = |editor: &Editor| editor.stage().scene.world_from_local(mover).translation;
    assert_eq!((at(&editor), editor.notices.len()), (DVec3::Z * 2.0, 1));
    editor.accept_offer();
    assert_eq!((at(&editor), editor.notices.len()), (DVec3::new(3.0, 0.0, 2.0), 0));
    editor.apply([Action::Edit(place(mover, DVec3::Y)), Action::Run(Command::Undo)]);
    assert!(editor.notices.iter().all(|notice| notice.offers.is_empty()));
}

#[test]
fn deleting_the_animation_that_plays_goes_back_to_rest() {
    let mut editor = arm();
    editor.commands(&[Command::Play]);
    editor.wait(0.5);
    editor.commands(&[Command::DeleteAnimation]);
    assert_eq!((editor.time(), editor.is_advancing(), editor.can_run(Command::Play)), (None, false, false));
    editor.commands(&[Command::Undo]);
    assert_eq!((editor.time(), editor.can_run(Command::Play)), (None, true));
}
