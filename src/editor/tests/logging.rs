use super::*;
use crate::formats::Saved;

#[test]
fn a_row_selects_its_hit_again_and_compares_the_modes() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.commands(&[Command::UseMode(Mode::Edge)]);
    editor.click_at([0.9, 0.1, 1.0]);
    let selected = editor.selection.clone();
    editor.click_at([1.3, 0.0, 0.0]);
    assert!(matches!(editor.log.current().unwrap().answers, [Some(_), None, None]));
    editor.apply([Action::Log(LogAction::Select(1, None))]);
    assert!(!selected.is_empty() && editor.selection == selected);
}

#[test]
fn names_stay_text_in_csv_and_in_a_shell() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::Edit(Change::Rename(NodeId(0), "=1+1".into()))]);
    editor.click_at([0.5; 3]);
    editor.apply([Action::Log(LogAction::Name(1, "@home, \"x\"".into()))]);
    let mut csv = Vec::new();
    Entry::write_csv(&editor.log.shown_rows(), &mut csv, b',').unwrap();
    assert!(
        String::from_utf8(csv)
            .unwrap()
            .ends_with("1,0,0,'=1+1,0,19.0,0.5,0.5,1.0,0.0,0.0,1.0,,object,\"'@home, \"\"x\"\"\"\n")
    );
    let path = std::path::absolute("-a b'$(c)!.glb").unwrap();
    assert_eq!(shlex::split(&editor.log.current().unwrap().command(&path)).unwrap()[2], path.to_str().unwrap());
}

#[test]
fn the_log_filters_and_drops_its_oldest_rows_at_the_cap() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.click_at([0.5; 3]);
    editor.click_at([5.0; 3]);
    let miss = Entry::clone(editor.log.current().unwrap());
    editor.apply([Action::Log(LogAction::Filter("CUBE object".into()))]);
    assert_eq!((editor.log.shown_count(), editor.log.shown(0).unwrap().number), (1, 1));
    (0..LOG_CAP - 1).for_each(|_| _ = editor.log.push(miss.clone()));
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
        then: None,
        overwrite: false,
    };
    editor.finish_save(job, Saved { warnings: Vec::new(), numbers: Arc::new(vec![None, Some(NodeId(0))]) });
    editor.click_at([4.0, 0.0, 0.0]);
    assert_eq!(
        (editor.log.current().unwrap().hit().unwrap().node, editor.selection.nodes()),
        (NodeId(0), &[NodeId(1)][..])
    );
}
