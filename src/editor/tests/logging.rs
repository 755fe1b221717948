use super::*;
use crate::formats::Saved;

#[test]
fn a_row_selects_its_hit_again_and_compares_the_modes() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::UseMode(Mode::Edge)]);
    editor.click_at([0.9, 0.1, 1.0]);
    let selected = editor.selection.clone();
    editor.click_at([1.3, 0.0, 0.0]);
    assert!(matches!(editor.study().answers[..], [(_, Some(_)), (_, None), (_, None)]));
    editor.apply([Action::Log(LogAction::Select(1, None))]);
    assert!(!selected.is_empty() && editor.selection == selected);
}

#[test]
fn names_stay_text_in_csv_and_in_a_shell() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::Edit(operations::rename(NodeId(0), "=1+1".into()))]);
    editor.click_at([0.5; 3]);
    editor.apply([Action::Log(LogAction::Name(1, "@home, \"x\"".into()))]);
    let mut csv = Vec::new();
    Entry::write_csv(&editor.log.shown_rows(), &mut csv, b',').unwrap();
    assert!(
        String::from_utf8(csv)
            .unwrap()
            .ends_with("1,0,0,'=1+1,0,19.0,0.5,0.5,1.0,0.0,0.0,1.0,,object,\"'@home, \"\"x\"\"\",\n")
    );
    let path = std::path::absolute("-a b'$(c)!.glb").unwrap();
    let word = if cfg!(windows) { "FILE" } else { path.to_str().unwrap() };
    assert_eq!(shlex::split(&editor.log.current().unwrap().command(&path)).unwrap()[2], word);
}

#[test]
fn the_log_filters_and_drops_its_oldest_rows_at_the_cap() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.click_at([0.5; 3]);
    editor.click_at([5.0; 3]);
    let miss = editor.log.current().unwrap().clone();
    editor.apply([Action::Log(LogAction::Filter("CUBE object".into()))]);
    assert_eq!((editor.log.shown_count(), editor.log.shown(0).unwrap().number), (1, 1));
    for _ in 0..LOG_CAP - 1 {
        editor.log.push(miss.clone());
    }
    assert_eq!((editor.log.total(), editor.log.shown_count(), editor.log.get(1).is_none()), (LOG_CAP, 0, true));
}

#[test]
fn after_a_save_that_renumbers_the_log_speaks_in_the_files_numbers() {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
    editor.click_at([0.0; 3]);
    editor.commands(&[Command::Delete]);
    let job = SaveJob {
        scene: editor.scene().clone(),
        path: "a.glb".into(),
        document: Some(editor.document.identity),
        step: None,
        pose: None,
        then: None,
        overwrite: false,
        adds_colliders: false,
    };
    let mut saved = Saved::default();
    saved.numbers = Arc::new(vec![None, Some(NodeId(0))]);
    editor.finish_save(job, saved);
    editor.click_at([4.0, 0.0, 0.0]);
    assert_eq!(
        (editor.log.current().unwrap().hit().unwrap().node, editor.selection.nodes()),
        (NodeId(0), &[NodeId(1)][..])
    );
}

#[test]
fn with_fitted_planes_sphere_mode_hits_the_front_of_the_sphere() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.click_at([0.0; 3]);
    let compared = editor.study().answers.clone();
    editor.commands(&[Command::UseMode(Mode::Sphere)]);
    editor.click_at([0.0; 3]);
    let hit = editor.log.current().unwrap().hit().unwrap();
    assert!(editor.rig.fit && (hit.point.z - 3_f64.sqrt()).abs() < 1e-6, "{hit:?}");
    assert!(
        compared.iter().flat_map(|(_, answer)| answer).any(|(_, distance)| *distance == hit.distance),
        "{compared:?}"
    );
}

#[test]
fn an_old_row_stays_with_the_file_that_it_was_cast_in() {
    let mut editor = editor_with(&[[0.0; 3]]);
    for name in ["first.glb", "second.glb"] {
        let opened = Opened::new(Document::clone(&editor.document), Vec::new());
        editor.finish_load(name.as_ref(), LoadPurpose::Open(Vec::new()), opened);
        editor.click_at([0.0; 3]);
    }
    editor.commands(&[Command::SelectNone]);
    editor.apply([LogAction::Select(1, None), LogAction::CopyCommand(1)].map(Action::Log));
    let Some(Request::CopyText(command)) = editor.requests.last() else { panic!("nothing was copied") };
    assert!(editor.selection.is_empty() && command.contains("first.glb"), "{command}");
    let file_of = |row| editor.log.get(row).unwrap().record.file.clone();
    assert!(file_of(1).unwrap().ends_with("first.glb") && file_of(2).is_none());
}

#[test]
fn after_a_polygon_edit_a_row_selects_its_own_vertex_or_none() {
    let folder = crate::formats::tests::Folder::new();
    folder.write("strip.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 2 2 0\nv 4 0 0\nf 1 2 3\nf 2 4 3\nf 2 5 4");
    let mut editor = editor_of(folder.open("strip.obj").scene);
    editor.commands(&[Command::UseMode(Mode::Vertex)]);
    let corners = [[2.0, 2.0, 0.0], [0.0, 2.0, 0.0]];
    for spot in [[1.95, 1.9, 0.0], [0.05, 1.9, 0.0], [0.05, 0.05, 0.0]] {
        editor.click_at(spot);
    }
    editor.commands(&[Command::Delete]);
    let selected_by = |row| {
        editor.commands(&[Command::SelectNone]);
        editor.apply([Action::Log(LogAction::Select(row, None))]);
        let parts = editor.selection.parts().values().flat_map(|parts| &parts.vertices);
        parts.map(|&vertex| editor.stage().instances[0].vertex(vertex).to_array()).next()
    };
    assert_eq!([1, 2, 3].map(selected_by), [Some(corners[0]), Some(corners[1]), None]);
}

#[test]
fn a_click_on_a_cameras_icon_is_logged_as_that() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::AddCamera]);
    editor.apply([Action::Edit(place(NodeId(1), DVec3::X * 4.0))]);
    editor.click_at([4.0, 0.0, 0.0]);
    assert_eq!(editor.log.current().unwrap().hit().unwrap().name, "Camera");
    editor.commands(&[Command::SelectNone]);
    editor.apply([Action::Log(LogAction::Select(1, None))]);
    assert_eq!(editor.selection.nodes(), [NodeId(1)]);
}
