use super::*;

/// The options of the Measure tool.
const DISTANCE: usize = 0;
const ANGLE: usize = 1;
const THICKNESS: usize = 2;
use crate::scene::PolygonId;

#[test]
fn hover_shows_what_a_click_selects_and_clicks_in_place_step_behind() {
    let mut editor = editor_with(&[[0.0; 3], [0.0, 0.0, -4.0]]);
    editor.apply([Action::Input(Input::Point(Some(editor.pixel_of([0.2; 3]))))]);
    assert_eq!(editor.pointer.hover.nodes(), [NodeId(0)]);
    for (node, caption) in [(0, "cube 0 (1 of 2)"), (1, "cube 1 (2 of 2)"), (0, "cube 0 (1 of 2)")] {
        editor.click_at([0.2; 3]);
        assert_eq!(
            (editor.selection.nodes(), editor.pointer.click_caption(editor.workspace()).unwrap().1),
            (&[NodeId(node)][..], caption)
        );
    }
    editor.click_at([5.0; 3]);
    assert!(editor.selection.is_empty() && editor.log.total() == 4 && editor.log.current().unwrap().hit().is_none());
    assert!(!editor.document.has_unsaved_work());
}

#[test]
fn the_list_of_hits_highlights_and_selects_and_does_not_outlive_the_scene() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::UseMode(Mode::Polygon)]);
    let list = || Action::Input(Input::ListHits(DVec2::splat(410.0)));
    editor.apply([list(), Action::PointAtListed(Some(1))]);
    assert!(editor.pointer.hover.polygons().eq([(NodeId(0), &[PolygonId(1)][..])]));
    editor.apply([Action::ChooseListed(Some(1))]);
    assert!(editor.selection.polygons().eq([(NodeId(0), &[PolygonId(1)][..])]));
    editor.apply([list(), Action::PointAtListed(Some(1))]);
    editor.commands(&[Command::Delete]);
    assert!(editor.pointer.listed.is_none() && editor.pointer.hover.is_empty());
}

#[test]
fn what_is_under_the_pointer_stays_there_in_an_orbit_a_pan_and_a_zoom() {
    for perspective in [false, true] {
        let mut editor = editor_with(&[[3.0, 2.0, 0.0]]);
        editor.commands(if perspective { &[Command::Orthographic] } else { &[] });
        let spot = [3.2, 2.3, 1.0];
        let pixel = editor.pixel_of(spot);
        editor.drag_along(&[spot, [4.0, 2.0, 1.0]]);
        for _ in 0..5 {
            editor.apply([Action::Input(Input::Zoom(pixel, 0.8))]);
        }
        assert!(editor.pixel_of(spot).distance(pixel) < 1e-6 && editor.rig.view.eye.x != 0.0);
        let moved = pixel + DVec2::new(-70.0, 30.0);
        editor.apply(
            [Input::DragStart(pixel, Button::Right, Keys::default()), Input::DragTo(moved), Input::DragEnd]
                .map(Action::Input),
        );
        assert!(editor.pixel_of(spot).distance(moved) < 1e-6);
    }
}

#[test]
fn zooming_goes_on_through_a_surface() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::Orthographic]);
    for _ in 0..35 {
        editor.apply([Action::Input(Input::Zoom(DVec2::splat(400.0), 0.5))]);
    }
    assert!(editor.rig.view.eye.z < 0.0 && editor.rig.view.check().is_ok());
}

#[test]
fn an_impossible_pair_of_planes_cannot_be_made() {
    let mut editor = editor_with(&[[0.0; 3]]);
    for toggle in [false, true, true] {
        editor.commands(if toggle { &[Command::Orthographic] } else { &[] });
        for depth in [50.0, 0.0, -3.0, 1e-300, 1e300, f64::NAN, f64::INFINITY, -9.0] {
            for action in [CameraAction::SetNear(depth), CameraAction::SetFar(depth)] {
                editor.apply([Action::Camera(action)]);
                assert_eq!(editor.rig.view.check(), Ok(()), "{action:?}");
            }
        }
    }
    assert!(!editor.rig.fit && editor.workspace().planes_hide_everything());
    editor.commands(&[Command::FitPlanes]);
    assert!(!editor.workspace().planes_hide_everything());
}

#[test]
fn a_gizmo_drag_is_one_step_and_escape_takes_it_back() {
    let mut editor = editor_with(&[[0.0; 3], [0.0, 4.0, 0.0]]);
    editor.commands(&[Command::SelectAll, Command::UseTool(ToolKind::Move)]);
    editor.drag_along(&[[1.0, 2.0, 0.0], [2.0, 3.0, 0.0], [4.0, 7.0, 0.0]]);
    editor.assert_bounds(1, [2.0, 3.0, -1.0], [4.0, 5.0, 1.0]);
    editor.drag_through(Button::Left, Keys::default(), &[[3.0, 3.0, 0.0], [3.0, 6.0, 0.0]]);
    editor.assert_bounds(0, [2.0, 2.0, -1.0], [4.0, 4.0, 1.0]);
    editor.commands(&[Command::Cancel]);
    editor.assert_bounds(0, [2.0, -1.0, -1.0], [4.0, 1.0, 1.0]);
    editor.commands(&[Command::Undo]);
    assert!(editor.document.history().len() == 1 && !editor.document.has_unsaved_work());
}

#[test]
fn turning_and_scaling_snap_to_their_steps() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::SelectAll, Command::UseSnap(Snap::Grid), Command::UseTool(ToolKind::Scale)]);
    editor.drag_along(&[[1.0, 0.0, 0.0], [2.03, 0.0, 0.0]]);
    editor.assert_bounds(0, [-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]);
    editor.commands(&[Command::UseTool(ToolKind::Rotate)]);
    editor.drag_along(&[[1.19, 1.19, 0.0], [-1.19, 1.3, 0.0]]);
    editor.assert_bounds(0, [-1.0, -2.0, -1.0], [1.0, 2.0, 1.0]);
}

#[test]
fn a_corner_snaps_onto_a_vertex_and_a_node_onto_a_surface() {
    let mut editor = editor_with(&[[0.0; 3], [5.0, 3.0, -2.0]]);
    editor.click_at([0.9, 0.9, 1.0]);
    editor.commands(&[Command::UseSnap(Snap::Vertex), Command::UseTool(ToolKind::Move)]);
    editor.drag_along(&[[1.0; 3], [4.2, 2.3, 0.0]]);
    editor.assert_bounds(0, [2.0, 0.0, -3.0], [4.0, 2.0, -1.0]);
    editor.commands(&[Command::UseSnap(Snap::Surface)]);
    editor.drag_along(&[[3.0, 1.0, 0.0], [5.5, 3.5, 0.0]]);
    editor.assert_bounds(0, [4.5, 2.5, -1.0], [6.5, 4.5, 1.0]);
}

#[test]
fn a_box_adds_with_shift_and_a_lasso_follows_its_outline() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0]]);
    let (command, end) = (Keys { command: true, ..Keys::default() }, || [Action::Input(Input::DragEnd)]);
    editor.drag_through(Button::Right, command, &[[-4.0, -2.0, 0.0], [7.5, -2.0, 0.0], [-4.0, 6.0, 0.0]]);
    editor.apply(end());
    assert_eq!(editor.selection.nodes(), [NodeId(0), NodeId(1)]);
    editor.drag_through(Button::Left, Keys { shift: true, ..command }, &[[2.5, 2.5, 0.0], [6.0, 6.0, 0.0]]);
    editor.apply(end());
    assert_eq!(editor.selection.nodes().len(), 3);
}

#[test]
fn the_section_plane_is_dragged_by_its_arrow_and_cuts_picks() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::SectionOnAxis(0)]);
    editor.drag_along(&[[1.0, 0.0, 0.0], [1.5, 0.3, 0.0]]);
    editor.click_at([0.6, 0.6, 0.0]);
    assert!(editor.selection.is_empty());
    editor.click_at([0.4, 0.6, 0.0]);
    assert!(!editor.selection.is_empty());
}

#[test]
fn distances_snap_to_vertices_and_walls_and_angles_are_measured() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
    let mut measure = |kind, points: &[[f64; 3]]| {
        editor.apply([Action::Run(Command::UseTool(ToolKind::Measure)), Action::ChooseToolOption(kind)]);
        for &point in points {
            editor.click_at(point);
        }
        editor.card().0
    };
    assert_eq!(measure(DISTANCE, &[[0.95, 0.95, 1.0], [4.9, 0.92, 1.0]]), "Distance: 4 m");
    assert_eq!(measure(THICKNESS, &[[0.3, 0.1, 1.0]]), "Thickness: 2 m");
    assert_eq!(measure(ANGLE, &[[0.3, 0.1, 1.0], [4.0, 0.1, 1.0]]), "Angle: 180.00°");
    assert_eq!(measure(DISTANCE, &[[-1.05, 1.05, 1.0], [-6.0, 6.0, 0.0], [5.05, 1.05, 1.0]]), "Distance: 6 m");
}

#[test]
fn a_wall_that_is_inside_out_is_measured_and_named_so() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[
        Command::UseMode(Mode::Polygon),
        Command::SelectAll,
        Command::Flip,
        Command::UseTool(ToolKind::Measure),
    ]);
    editor.apply([Action::ChooseToolOption(THICKNESS)]);
    editor.click_at([0.3, 0.1, 1.0]);
    let (figure, more) = editor.card();
    assert!(figure == "Thickness: 2 m" && more.contains("inside out"), "{figure}: {more}");
}

#[test]
fn the_gizmo_stays_on_the_vertex_that_was_snapped() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 4.0, 0.0]]);
    editor.commands(&[Command::UseTool(ToolKind::Move), Command::UseSnap(Snap::Vertex)]);
    editor.click_at([0.8, 0.8, 1.0]);
    editor.drag_along(&[[1.0, 1.0, 1.0], [4.9, 4.9, 1.0]]);
    assert_eq!(editor.tools.active().pivot().unwrap(), DVec3::new(5.0, 5.0, 1.0));
}

#[test]
fn a_new_shape_suits_the_view_and_locking_lets_go_of_it() {
    let mut editor = editor_with(&[]);
    let target = DVec3::new(50.0, 0.0, 0.0);
    editor.rig.set(View { eye: target + DVec3::Z, target, ..View::default() }.with_ortho(0.1));
    editor.commands(&[Command::Add(Shape::Cube)]);
    editor.assert_bounds(0, [49.99, -0.01, -0.01], [50.01, 0.01, 0.01]);
    editor.apply([Action::Edit(operations::set_locked(vec![NodeId(0)], true))]);
    assert!(editor.selection.is_empty());
}

#[test]
fn the_gizmo_stays_on_the_point_that_it_turned_about() {
    let mut editor = editor_with(&[[-3.0, -3.0, 0.0], [3.0, -3.0, 0.0], [-3.0, 3.0, 0.0]]);
    editor.commands(&[Command::SelectAll, Command::UseTool(ToolKind::Rotate)]);
    editor.drag_along(&[[1.19, 1.19, 0.0], [0.0, 1.7, 0.0]]);
    assert!(editor.selection.bounds(editor.stage()).center().length() > 1.0);
    assert_eq!(editor.tools.active().pivot().unwrap(), DVec3::ZERO);
}
