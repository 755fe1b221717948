use super::*;
use crate::scene::{PolygonId, VertexId};

#[test]
fn an_extruded_face_is_moved_with_the_gizmo_and_separated() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::UseMode(Mode::Polygon), Command::UseTool(ToolKind::Move)]);
    editor.click_at([-0.5; 3]);
    for distance in [5.0, 2.0] {
        editor.apply([Action::Preview(Control::Dialog, operations::extrude(editor.workspace(), distance))]);
    }
    editor.apply([Action::Commit]);
    editor.drag_along(&[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
    editor.assert_bounds(0, [-1.0; 3], [3.0, 1.0, 3.0]);
    editor.commands(&[Command::Separate]);
    editor.assert_bounds(1, [1.0, -1.0, 3.0], [3.0, 1.0, 3.0]);
    assert_eq!((editor.polygon_count(0), editor.polygon_count(1), editor.document.history().done()), (9, 1, 3));
}

#[test]
fn a_vertex_takes_all_its_faces_along() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::GoTo(GoTo::Vertex(VertexId(2)))]);
    editor.rig.arrive();
    assert_eq!((editor.rules.mode, editor.rig.view.target), (Mode::Vertex, DVec3::ONE));
    editor.commands(&[Command::Delete]);
    assert_eq!(editor.polygon_count(0), 3);
}

#[test]
fn selections_grow_by_connection_plane_and_material() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
    let count = |editor: &Editor| editor.selection.polygons().map(|(_, polygons)| polygons.len()).sum::<usize>();
    editor.click_at([0.5; 3]);
    let steps = [
        (Command::SelectCoplanar, 1),
        (Command::Invert, 5),
        (Command::SelectConnected, 6),
        (Command::SelectSameMaterial, 12),
    ];
    for (command, expected) in steps {
        editor.commands(&[command]);
        assert_eq!(count(&editor), expected, "{command:?}");
    }
    editor.apply([Action::GoTo(GoTo::Polygon(PolygonId(3)))]);
    editor.apply([Action::Edit(editor.workspace().assign_new_material(None))]);
    editor.commands(&[Command::SelectSameMaterial]);
    assert_eq!(count(&editor), 1);
}

#[test]
fn a_node_drops_onto_what_is_below_and_else_onto_the_ground() {
    let mut editor = editor_with(&[[0.5, 9.0, 0.0], [0.0, 3.0, 0.0]]);
    for (node, lowest) in [(0, 4.0), (0, 4.0), (1, 0.0)] {
        editor.apply([Action::SelectNodes(vec![NodeId(node)], Combine::Replace), Action::Run(Command::Drop)]);
        assert!((editor.stage().instance(NodeId(node), None).unwrap().bounds.min.y - lowest).abs() < 1e-9);
    }
    assert_eq!(editor.document.history().done(), 2);
}

#[test]
fn grouping_isolating_and_pasting_keep_places() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]]);
    editor.apply([Action::SelectNodes(vec![NodeId(0), NodeId(1)], Combine::Replace)]);
    editor.commands(&[Command::Group]);
    editor.apply([Action::SelectNodes(vec![NodeId(1)], Combine::Replace)]);
    editor.commands(&[Command::Isolate]);
    assert!(editor.stage().instances.iter().all(|instance| instance.hidden == (instance.node != NodeId(1))));
    editor.commands(&[Command::ShowAll, Command::Cut, Command::Paste]);
    editor.assert_bounds(4, [3.0, -1.0, -1.0], [5.0, 1.0, 1.0]);
    assert!(
        editor.scene().node(NodeId(1)).is_none() && editor.stage().instances.iter().all(|instance| !instance.hidden)
    );
}

#[test]
fn a_camera_from_the_view_gives_that_view_back() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::Orthographic]);
    editor.drag_along(&[[0.5; 3], [2.0, 1.0, 0.5]]);
    editor.apply([Action::Camera(CameraAction::SetFit(false))]);
    let before = editor.rig.view;
    editor.commands(&[Command::AddCamera]);
    editor.apply([CameraAction::LookFrom(DVec3::Y), CameraAction::LookThrough(NodeId(1))].map(Action::Camera));
    editor.rig.arrive();
    let (was, is) = (before.camera().ray(DVec2::ZERO), editor.rig.view.camera().ray(DVec2::ZERO));
    assert!(
        was.origin.abs_diff_eq(is.origin, 1e-9)
            && was.direction.abs_diff_eq(is.direction, 1e-9)
            && editor.rig.view.far == before.far
    );
    // Planes that were only fitted get room to move in.
    editor.commands(&[Command::FitPlanes, Command::AddCamera]);
    let (lens, fitted) = (editor.scene().lens(NodeId(2)).unwrap(), editor.rig.view);
    assert!(lens.near < fitted.near * 0.1 && lens.far > Some(fitted.far * 2.0));
}

#[test]
fn a_refused_edit_changes_nothing_and_says_why() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::Edit(operations::reparent(vec![NodeId(0)], Some(NodeId(0))))]);
    assert!(
        editor.notices[0].text.contains("under itself")
            && editor.document.history().len() == 0
            && !editor.document.has_unsaved_work()
    );
}

#[test]
fn duplicating_polygons_copies_only_those() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::UseMode(Mode::Polygon)]);
    editor.click_at([0.5; 3]);
    editor.commands(&[Command::Duplicate]);
    assert_eq!((editor.polygon_count(0), editor.polygon_count(1)), (6, 1));
    editor.assert_bounds(1, [-1.0, -1.0, 1.0], [1.0; 3]);
}
