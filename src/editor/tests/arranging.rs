//! Snapping, pivots, and the commands that lay nodes out.

use super::*;
use crate::editor::Direction::{Back, Forward};

impl Editor {
    fn origin(&self, node: u32) -> [f64; 3] {
        self.scene().world_from_local(NodeId(node)).translation.to_array()
    }

    fn names(&self) -> Vec<&str> {
        self.scene().roots().iter().map(|&root| self.scene().name(root)).collect()
    }
}

#[test]
fn the_grid_is_the_world_s_and_steps_count_from_the_start() {
    assert_eq!(Preferences::default().snap, Snap::Grid);
    for (snap, x) in [(Snap::Grid, 2.25), (Snap::Steps, 2.1)] {
        let mut editor = editor_with(&[[0.0, 4.0, 0.0], [0.1, 0.1, 0.0]]);
        editor.select_named(&["cube 0", "cube 1"]);
        editor.commands(&[Command::UseSnap(snap), Command::UseTool(ToolKind::Move)]);
        let y = editor.tools.active().pivot().unwrap().y;
        editor.drag_along(&[[1.0, y, 0.0], [3.05, y, 0.0]]);
        assert_eq!(editor.origin(1), [x, 0.1, 0.0], "{snap:?}");
    }
}

#[test]
fn a_grid_that_is_larger_than_the_view_is_divided() {
    let mut editor = editor_with(&[]);
    editor.rig.set(editor.rig.view.with_ortho(0.01));
    assert_eq!(editor.workspace().grid_step(), 0.0025);
}

#[test]
fn a_corner_snaps_onto_an_edge_and_its_middle_and_a_box_against_a_box() {
    for (to, corner) in [([5.1, 3.9, 0.0], [5.0, 4.0, -1.0]), ([5.6, 3.9, 0.0], [5.6, 4.0, -1.0])] {
        let mut editor = editor_with(&[[0.0; 3], [5.0, 3.0, -2.0]]);
        editor.click_at([0.9, 0.9, 1.0]);
        editor.commands(&[Command::UseSnap(Snap::Edge), Command::UseTool(ToolKind::Move)]);
        editor.drag_along(&[[1.0; 3], to]);
        editor.assert_bounds(0, corner.map(|along| along - 2.0), corner);
    }
    let mut editor = editor_with(&[[0.0; 3], [5.37, 0.6, 0.0]]);
    editor.select_named(&["cube 0"]);
    editor.commands(&[Command::UseSnap(Snap::Box), Command::UseTool(ToolKind::Move)]);
    editor.drag_along(&[[0.0; 3], [3.2, 0.5, 0.0]]);
    assert_eq!(editor.origin(0), [3.37, 0.6, 0.0]);
    editor.drag_along(&[[3.37, 0.6, 0.0], [4.1, 0.6, 0.0]]);
    assert_eq!(editor.origin(0), [3.37, 0.6, 0.0], "it is pushed out again");
}

#[test]
fn quarter_turns_of_several_nodes_keep_to_the_grid_and_come_round() {
    let places = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [4.0, 0.0, -2.0]];
    for count in [2, 3] {
        let mut editor = editor_with(&places[..count]);
        editor.preferences.grid_step = 1.0;
        editor.commands(&[Command::SelectAll, Command::UseSnap(Snap::Grid)]);
        for direction in [Forward, Back, Forward, Forward, Forward, Forward] {
            editor.commands(&[Command::Turn(direction)]);
            assert!(editor.origin(0).iter().all(|along| along.fract() == 0.0));
        }
        assert!((0..count).all(|node| editor.origin(node as u32) == places[node]));
    }
}

#[test]
fn an_amount_that_is_typed_during_a_drag_takes_the_pointer_s_place() {
    let cases = [
        (ToolKind::Move, [1.0, 0.0, 0.0], "-2*1.5", [-4.0, -1.0, -1.0], [-2.0, 1.0, 1.0]),
        (ToolKind::Scale, [1.0, 0.0, 0.0], "3", [-3.0, -1.0, -1.0], [3.0, 1.0, 1.0]),
        (
            ToolKind::Rotate,
            [1.19, 1.19, 0.0],
            "45",
            [-2_f64.sqrt(), -2_f64.sqrt(), -1.0],
            [2_f64.sqrt(), 2_f64.sqrt(), 1.0],
        ),
        (ToolKind::Move, [1.0, 0.0, 0.0], "2*", [-1.0; 3], [1.0; 3]),
    ];
    for (tool, handle, typed, min, max) in cases {
        let mut editor = editor_with(&[[0.0; 3]]);
        editor.commands(&[Command::SelectAll, Command::UseTool(tool)]);
        editor.drag_through(Button::Left, Keys::default(), &[handle, [2.0, 0.3, 0.0]]);
        let keys = [Some('7'), None].into_iter().chain(typed.chars().map(Some)).map(Input::Type);
        editor.apply(keys.chain([Input::DragTo(DVec2::ONE), Input::DragEnd]).map(Action::Input));
        editor.assert_bounds(0, min, max);
        assert_eq!(editor.document.history().len(), usize::from(typed != "2*"));
    }
}

#[test]
fn nudges_go_by_the_view_and_land_on_the_grid() {
    let mut editor = editor_with(&[[0.2, 0.0, 0.0]]);
    editor.commands(&[Command::SelectAll, Command::UseSnap(Snap::Grid)]);
    editor.commands(&[Command::Nudge(Way::Right, Forward), Command::Nudge(Way::Ahead, Forward)]);
    assert_eq!(editor.origin(0), [0.25, 0.25, 0.0]);
    editor.rig.set(View { eye: DVec3::new(9.0, 4.0, 1.0), ..editor.rig.view });
    editor.commands(&[
        Command::Nudge(Way::Right, Forward),
        Command::Nudge(Way::Ahead, Forward),
        Command::Nudge(Way::Across, Back),
    ]);
    assert_eq!(editor.origin(0), [0.0, 0.0, -0.25]);
}

#[test]
fn nodes_line_up_with_the_last_selected_and_spread_with_equal_gaps() {
    let mut editor = editor_with(&[[0.0, 3.0, 0.0], [2.5, -1.0, 0.0], [12.0, 0.5, 0.0]]);
    editor.apply([Action::Edit(Operation::new("Scale", [Edit::Scale(NodeId(0), DVec3::splat(2.0))]))]);
    editor.select_named(&["cube 0", "cube 1", "cube 2"]);
    editor.commands(&[Command::Align(1, Side::Low), Command::Distribute(0)]);
    assert_eq!([0, 1, 2].map(|node| editor.origin(node)), [[0.0, 1.5, 0.0], [6.5, 0.5, 0.0], [12.0, 0.5, 0.0]]);
}

#[test]
fn a_turn_goes_about_the_chosen_pivot() {
    let cases = [
        (PivotKind::Center, [2.0, 0.0, 2.0]),
        (PivotKind::Origins, [0.0; 3]),
        (PivotKind::LastSelected, [4.0, 0.0, 4.0]),
        (PivotKind::Point, [4.0, 0.0, 6.0]),
    ];
    for (kind, expected) in cases {
        let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
        editor.select_named(&["cube 0", "cube 1"]);
        editor.commands(&[Command::UsePivot(kind)]);
        if kind == PivotKind::Point {
            editor.click_at([4.9, 0.9, 1.0]);
        }
        editor.commands(&[Command::Turn(Forward)]);
        assert_eq!((editor.origin(0), editor.selection.nodes().len()), (expected, 2), "{kind:?}");
    }
}

#[test]
fn the_gizmo_scales_each_node_along_its_own_axes_about_its_own_origin() {
    let mut editor = editor_with(&[[0.0, 4.0, 0.0], [0.0; 3]]);
    editor.apply([Action::Edit(Operation::new("Turn", [Edit::Rotate(NodeId(0), DVec3::Z * 90.0)]))]);
    editor.select_named(&["cube 0", "cube 1"]);
    editor.commands(&[Command::UsePivot(PivotKind::Origins), Command::UseTool(ToolKind::Scale)]);
    editor.drag_along(&[[1.0, 0.0, 0.0], [1.5, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    editor.assert_bounds(0, [-1.0, 2.0, -1.0], [1.0, 6.0, 1.0]);
    editor.assert_bounds(1, [-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]);
}

#[test]
fn a_picked_face_is_laid_on_the_ground_and_an_origin_goes_to_the_bottom_or_a_picked_point() {
    let mut editor = editor_with(&[[0.0, 5.0, 0.0]]);
    let edits = [Edit::Scale(NodeId(0), DVec3::new(1.0, 1.0, 3.0)), Edit::Rotate(NodeId(0), DVec3::X * 10.0)];
    editor.apply([Action::Edit(Operation::new("Tilt", edits))]);
    editor.click_at([0.2, 4.5, 0.0]);
    editor.commands(&[Command::LayFlat, Command::SetOrigin(OriginPlace::Bottom)]);
    assert!(DVec3::from(editor.origin(0)).length() < 1e-6);
    editor.commands(&[Command::UseMode(Mode::Vertex)]);
    editor.click_at([0.8, 5.7, 0.0]);
    editor.commands(&[Command::SetOrigin(OriginPlace::Picked), Command::ApplyTransform, Command::Undo]);
    assert!(DVec3::from(editor.origin(0)).abs_diff_eq(DVec3::new(1.0, 6.0, 1.0), 1e-6));
    editor.assert_bounds(0, [-1.0, 0.0, -1.0], [1.0, 6.0, 1.0]);
}

#[test]
fn a_new_group_stands_under_its_nodes_at_a_round_place() {
    let mut editor = editor_with(&[[0.123, 1.5, 0.0], [4.0, 1.5, 0.456]]);
    editor.commands(&[Command::SelectAll, Command::Group]);
    assert_eq!(editor.origin(2), [2.1, 0.5, 0.2]);
    editor.commands(&[Command::Undo, Command::UseSnap(Snap::Grid), Command::Group]);
    assert_eq!(editor.origin(2), [2.0, 0.5, 0.25]);
}

#[test]
fn new_nodes_and_copies_have_names_of_their_own() {
    use Command::*;
    let mut editor = editor_with(&[]);
    editor.commands(&[
        Add(Shape::Cube),
        Add(Shape::Cube),
        Duplicate,
        Copy,
        Paste,
        Paste,
        AddEmpty,
        Group,
        AddEmpty,
        Group,
    ]);
    editor.commands(&[AddLight(NewLight::Sun), AddLight(NewLight::Sun)]);
    let cubes = ["Cube", "Cube.001", "Cube.002", "Cube.003", "Cube.004"];
    assert_eq!(editor.names(), [&cubes[..], &["Group", "Group.001", "Sun", "Sun.001"]].concat());
    let nodes = [NodeId(2), NodeId(0)];
    let by = |pattern| operations::names_by_pattern(editor.scene(), &nodes, pattern, 2);
    assert_eq!([by("Wall ## (*)"), by("Cube")], [["Wall 01 (Cube.002)", "Wall 02 (Cube)"], ["Cube", "Cube.005"]]);
}

#[test]
fn a_copied_light_is_shared_until_it_is_made_its_own() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::AddLight(NewLight::Spot), Command::Duplicate]);
    let lights = |editor: &Editor| [1, 2].map(|node| editor.scene().node(NodeId(node)).unwrap().light.unwrap().index());
    assert_eq!(lights(&editor), [0, 0]);
    assert!((editor.scene().world_from_local(NodeId(1)).z_axis - DVec3::Y).length() < 1e-12, "it shines down");
    editor.commands(&[Command::Unshare]);
    assert_eq!(lights(&editor), [0, 1]);
}

#[test]
fn each_of_four_views_picks_with_its_own_camera() {
    let mut editor = editor_with(&[[0.0; 3], [0.0, 4.0, 0.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]]);
    let free = editor.rig.view.eye;
    editor.commands(&[Command::FourViews]);
    for (pane, name) in [(Pane::Top, "cube 1"), (Pane::Side, "cube 2"), (Pane::Front, "cube 3")] {
        editor.apply([Action::Input(Input::EnterPane(pane))]);
        let forward = editor.rig.view.camera().forward;
        editor.drag_along(&[[0.0; 3], [1.0; 3]]);
        editor.click_at([0.1; 3]);
        let record = &editor.log.current().unwrap().record;
        assert!(record.hits[0].name == name && record.ray.direction.abs_diff_eq(forward, 1e-12), "{pane:?}");
    }
    editor.commands(&[Command::FourViews]);
    assert_eq!(editor.rig.view.eye, free);
}
