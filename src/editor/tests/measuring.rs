//! Kept measurements, the cut of a section, landmarks and alignment.

use super::*;
use crate::formats::tests::{Folder, case};
use crate::geom::Plane;
use crate::scene::MeasurementKind::{self, *};

impl Editor {
    fn take_measurement(&mut self, kind: MeasurementKind, points: &[[f64; 3]]) -> String {
        self.apply([Action::Run(Command::UseTool(ToolKind::Measure)), Action::ChooseToolOption(kind as usize)]);
        for &point in points {
            self.click_at(point);
        }
        self.card().0
    }

    fn measured(&self) -> Vec<String> {
        let figure =
            |own: &crate::world::Measurement| own.reading(self.stage()).map(|reading| reading.figure(own.kind));
        let all = self.stage().measurements();
        all.iter().map(|own| format!("{}: {}", own.name, figure(own).unwrap_or("broken".into()))).collect()
    }

    fn landmarks(&self) -> Vec<(String, DVec3)> {
        self.workspace().markers().map(|(_, marker, point)| (marker.name.clone(), point)).collect()
    }
}

#[test]
fn a_measurement_is_kept_saved_and_follows_its_nodes() {
    let (mut editor, folder) = (editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]), Folder::new());
    editor.take_measurement(Distance, &[[0.95, 0.95, 1.0], [3.05, 0.95, 1.0]]);
    editor.take_measurement(Diameter, &[[0.95, 0.95, 1.0], [-0.95, 0.95, 1.0], [0.95, -0.95, 1.0]]);
    assert_eq!(editor.measured(), ["Distance 1: 2", "Diameter 1: 2.82843"]);
    let renaming = editor.workspace().renaming_measurement(&editor.stage().measurements()[0], "=Gap");
    editor.apply([Action::Edit(renaming)]);
    editor.apply([Action::Edit(place(NodeId(1), DVec3::X * 7.0))]);
    let mut editor = editor_of(folder.reopened(editor.scene(), "a.glb"));
    assert_eq!((editor.measured(), editor.landmarks()), (vec!["=Gap: 5".into(), "Diameter 1: 2.82843".into()], vec![]));
    let table = String::from_utf8(editor.workspace().measurements_as_csv().unwrap()).unwrap();
    assert_eq!(table.lines().nth(1), Some("'=Gap,distance,5.0,cube 0,1.0,1.0,1.0,cube 1,6.0,1.0,1.0,,,,"));

    editor.select_named(&["cube 1"]);
    editor.commands(&[Command::Delete]);
    assert_eq!(editor.measured()[0], "=Gap: broken");
    editor.apply([Action::Edit(editor.workspace().removing_measurements(&editor.stage().measurements()))]);
    assert!(editor.scene().node(NodeId(0)).unwrap().markers.is_empty());
}

#[test]
fn a_copy_of_a_node_has_measurements_of_its_own() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.take_measurement(Thickness, &[[0.3, 0.1, 1.0]]);
    editor.select_named(&["cube 0"]);
    editor.commands(&[Command::Duplicate]);
    editor.apply([Action::Edit(set(Owner::Node, 1, "scale", serde_json::json!([3, 3, 3])))]);
    assert_eq!(editor.measured(), ["Thickness 1: 2", "Thickness 1: 6"]);
}

#[test]
fn measurements_of_version_1_open_whole() {
    let editor = editor_on(Document::open(case("../samples/measurements-1.gltf")).unwrap());
    assert_eq!(editor.measured(), ["Gap: 5", "Corner: 90.00°", "Wall: 0.5", "Bore: 2"]);
}

#[test]
fn a_click_on_a_cut_measures_the_cut() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::Edit(set(Owner::Node, 0, "scale", serde_json::json!([4, 0.5, 2])))]);
    let section = Some(Plane { normal: DVec3::Z, offset: 0.25 });
    editor.apply([Action::SetRules(Rules { section, ..editor.rules })]);
    assert_eq!(editor.take_measurement(Thickness, &[[1.0, 0.1, 0.0]]), "Thickness: 1 m");
    assert_eq!(editor.take_measurement(Distance, &[[-3.95, 0.45, 0.0], [3.95, 0.55, 0.0]]), "Distance: 8 m");
    let readings = editor.stage().measurements().into_iter().filter_map(|own| own.reading(editor.stage()));
    assert!(readings.flat_map(|reading| reading.points).all(|point| (point.z - 0.25).abs() < 1e-9));
    assert_eq!((editor.shown_stage().instances.len(), editor.scene().nodes.len()), (2, 1));
}

#[test]
fn landmarks_are_numbered_for_each_model_and_align_them() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 3.0, -2.0]]);
    editor.commands(&[Command::UseTool(ToolKind::Landmark)]);
    // The second cube's are a quarter turn on.
    for [x, y] in [[0.95, 0.95], [-0.95, 0.95], [-0.95, -0.95], [3.05, 3.95], [3.05, 2.05], [4.95, 2.05]] {
        editor.click_at([x, y, 0.0]);
    }
    assert_eq!(editor.landmarks().iter().map(|own| &*own.0).collect::<String>(), "L1L2L3L1L2L3");
    let fit = editor.workspace().fit([NodeId(1), NodeId(0)], false).unwrap();
    assert_eq!(fit.error_in_words(), "0 on average (RMS), and at most 0");
    editor.apply([Action::Edit(editor.workspace().aligning(NodeId(1), &fit))]);
    editor.assert_bounds(1, [-1.0; 3], [1.0; 3]);
    let landmarks = editor.landmarks();
    assert!((0..3).all(|pair| landmarks[pair].1.abs_diff_eq(landmarks[pair + 3].1, 1e-9)));

    editor.apply([Action::Edit(set(Owner::Node, 1, "scale", serde_json::json!([2, 2, 2])))]);
    let errors =
        [false, true].map(|scales| editor.workspace().fit([NodeId(1), NodeId(0)], scales).unwrap().error_in_words());
    assert_eq!(errors, ["1.333 on average (RMS), and at most 1.491", "0 on average (RMS), and at most 0"]);
}

#[test]
fn markers_load_from_a_table_are_snapped_to_and_can_be_covered() {
    let (mut editor, folder) = (editor_with(&[[0.0; 3]]), Folder::new());
    folder.write("survey.csv", "id;x;y;z\nPost;3,5;0;0\nMast;3,5;4;3\nPipe;0;0;-3\n");
    let rows = crate::formats::read_marker_table(&folder.path("survey.csv")).unwrap();
    editor.add_markers(editor.document.identity, &folder.path("survey.csv"), &rows);
    assert_eq!((editor.scene().name(NodeId(1)), editor.landmarks().len()), ("survey", 3));
    assert_eq!(editor.take_measurement(Distance, &[[3.45, 0.05, 0.0], [3.55, 4.0, 0.0]]), "Distance: 5 m");
    let is_covered =
        |own: &(String, DVec3)| editor.workspace().is_covered(editor.stage(), &editor.rig.view.camera(), own.1);
    assert_eq!(editor.landmarks().iter().map(is_covered).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_landmark_on_a_cloud_is_on_the_point_that_the_click_picks() {
    let document = Document::from_bytes("a.xyz", b"0.04 0 1\n0 0 -1\n3 3 0\n-3 -3 0\n".to_vec()).unwrap();
    let mut editor = editor_on(document);
    editor.commands(&[Command::UseTool(ToolKind::Landmark)]);
    editor.click_at([0.0, 0.0, -1.0]);
    let picked = editor.log.current().unwrap().hit().unwrap().point;
    assert!(picked.z == 1.0 && editor.landmarks()[0].1.abs_diff_eq(picked, 1e-6), "{picked}: {:?}", editor.landmarks());
}

#[test]
fn the_thinnest_wall_is_the_same_length_in_each_file() {
    for (file, least) in [("inches.3mf", 1.0), ("cube.gltf", 0.0254), ("crate.obj", 25.4)] {
        let mut editor = editor_on(Document::open(case(file)).unwrap());
        editor.preferences.limits.min_wall = Some(25.4);
        assert!((editor.limits().min_wall.unwrap() / least - 1.0).abs() < 1e-12, "{file}");
    }
}
