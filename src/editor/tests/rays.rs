use super::*;
use crate::formats::Progress;
use crate::geom::Ray;

/// Down onto the first cube, onto the second, and between them.
const TABLE: &str = "ox,oy,oz,dx,dy,dz\n0,6,0.5,0,-1,0\n4,6,0.5,0,-1,0\n2,6,0.5,0,-1,0\n";

impl Editor {
    fn finish_casts(&mut self) {
        for request in std::mem::take(&mut self.requests) {
            match request {
                Request::Cast(job) => match job.run(&Progress::default()) {
                    Ok(cast) => self.finish_cast(cast),
                    Err(error) => self.notify(Level::Error, error),
                },
                other => self.requests.push(other),
            }
        }
    }

    fn paste_rays(&mut self, text: &str) {
        self.apply([Action::Paste(text.into())]);
        self.finish_casts();
    }

    /// Misses, hits and changed ones.
    fn drawn_rows(&self) -> [Vec<usize>; 3] {
        self.workspace().ray_lines().unwrap().kinds().each_ref().map(|lines| {
            let mut rows: Vec<_> = lines.iter().map(|line| line.row).collect();
            rows.sort_unstable();
            rows
        })
    }

    fn pixel_in_observer(&self, point: DVec3) -> DVec2 {
        self.observer.view(self.workspace(), [400, 300]).camera().project(point).unwrap()
    }
}

fn two_cubes_with_rays() -> Editor {
    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
    editor.paste_rays(TABLE);
    editor
}

#[test]
fn loaded_rays_are_drawn_as_the_filter_says_and_a_click_opens_one() {
    let mut editor = two_cubes_with_rays();
    assert_eq!(editor.drawn_rows(), [vec![3], vec![1, 2], vec![]]);
    editor.click_at([4.02, 3.0, 0.0]);
    assert_eq!((editor.log.current, editor.log.details_open, editor.log.total()), (Some(2), true, 3));
    assert_eq!(editor.selection.nodes(), [NodeId(1)]);
    assert!(editor.study().working.test.is_some() && editor.log.current().unwrap().record.rules.all);

    editor.apply([Action::Log(LogAction::Filter("miss".into()))]);
    assert_eq!(editor.drawn_rows(), [vec![3], vec![], vec![]]);
    editor.click_at([0.0, 3.0, 0.0]);
    editor.commands(&[Command::ShowRays]);
    editor.click_at([2.0, 3.0, 0.0]);
    assert_eq!(editor.log.total(), 5);
}

#[test]
fn a_ray_behind_a_surface_is_not_clicked() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.paste_rays("-5 0 -3 1 0 0\n-5 9 -3 1 0 0\n-5 8 -3 1 0 0");
    editor.click_at([0.0; 3]);
    assert_eq!((editor.log.current, editor.selection.nodes()), (Some(4), &[NodeId(0)][..]));
    editor.click_at([-3.0, 0.0, 0.0]);
    assert_eq!(editor.log.current, Some(1));
}

#[test]
fn casting_again_marks_what_an_edit_changed_and_only_that() {
    let mut editor = two_cubes_with_rays();
    editor.apply([operations::rename(NodeId(0), "Crate".into()), place(NodeId(1), DVec3::X * 2.5)].map(Action::Edit));
    editor.commands(&[Command::CastAgain]);
    editor.finish_casts();
    assert_eq!(editor.drawn_rows(), [vec![], vec![1], vec![2, 3]]);
    let was = |editor: &Editor| [1, 2, 3].map(|row| editor.log.get(row).unwrap().was.clone().unwrap_or_default());
    assert_eq!(was(&editor), ["", "cube 1 at 5", "a miss"]);

    // After a reload they go by names.
    let opened = Opened::new(Document::clone(&editor.document), Vec::new());
    editor.finish_load("a.glb".as_ref(), LoadPurpose::Reload, opened);
    editor.commands(&[Command::CastAgain]);
    assert!(editor.workspace().ray_lines().is_none());
    editor.finish_casts();
    assert_eq!((editor.drawn_rows(), was(&editor)), ([vec![2], vec![1, 3], vec![]], Default::default()));
}

#[test]
fn a_saved_log_keeps_its_rules_and_shows_what_differs_from_it() {
    let mut first = editor_with(&[[0.0; 3], [4.0, 0.0, 0.0]]);
    first.commands(&[Command::UseMode(Mode::Sphere)]);
    first.click_at([0.0, 1.5, 0.0]);
    first.click_at([4.0, 0.0, 0.0]);
    let (mut lines, mut table) = (Vec::new(), Vec::new());
    Entry::write_json_lines(&first.log.shown_rows(), &mut lines).unwrap();
    Entry::write_csv(&first.log.shown_rows(), &mut table, b'\t').unwrap();

    let mut editor = editor_with(&[[0.0; 3], [4.0, 0.0, -1.0]]);
    editor.paste_rays(str::from_utf8(&lines).unwrap());
    assert_eq!(editor.drawn_rows(), [vec![], vec![1], vec![2]]);
    assert_eq!(editor.log.get(1).unwrap().record, first.log.get(1).unwrap().record);
    editor.paste_rays(str::from_utf8(&table).unwrap());
    assert!(editor.log.total() == 2 && editor.notices[0].text.contains("not their rays"));
}

#[test]
fn pasting_tells_rays_from_the_names_of_copied_nodes() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.apply([Action::Edit(operations::rename(NodeId(0), "1 2 3 4 5 6".into()))]);
    editor.select_named(&["0"]);
    editor.commands(&[Command::Copy]);
    editor.paste_rays("1 2 3 4 5 6");
    editor.paste_rays("some words");
    assert_eq!((editor.scene().roots().len(), editor.log.total()), (3, 0));
    editor.paste_rays("origin (0, 0, 5) dir (0, 0, -1)");
    assert_eq!((editor.scene().roots().len(), editor.log.current().unwrap().hit().unwrap().distance), (3, 4.0));
}

#[test]
fn a_ray_is_cast_again_as_an_end_is_dragged_and_logged_once() {
    let mut editor = editor_with(&[[0.0; 3]]);
    let ray = Ray { origin: DVec3::new(-6.0, 0.0, 0.0), direction: DVec3::X };
    editor.apply([Action::Log(LogAction::CastRay(ray, Some(3.0)))]);
    let distance = |editor: &Editor| editor.log.current().unwrap().hit().map(|hit| (hit.distance * 1e6).round() / 1e6);
    assert_eq!(distance(&editor), None);
    editor.drag_through(Button::Left, Keys::default(), &[[-3.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
    assert_eq!((distance(&editor), editor.log.total()), (Some(5.0), 1));
    editor.commands(&[Command::Cancel]);
    assert_eq!(distance(&editor), None);
    editor.drag_along(&[[-3.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
    editor.drag_along(&[[-6.0, 0.0, 0.0], [-4.0, 0.0, 0.0]]);
    assert_eq!((distance(&editor), editor.log.total(), editor.selection.nodes()), (Some(3.0), 3, &[NodeId(0)][..]));
}

#[test]
fn an_open_row_follows_a_plane_that_is_dragged_in_the_observer() {
    let mut editor = editor_with(&[[0.0; 3], [0.0, 0.0, -6.0]]);
    editor.click_at([0.5, 0.5, 0.0]);
    editor.commands(&[Command::Observer]);
    editor.apply([Action::Log(LogAction::ShowDetails(true)), Action::Input(Input::PointInObserver([400, 300], None))]);
    let names = |entry: &Entry| entry.record.hits.iter().map(|hit| hit.node.0).collect::<Vec<_>>();
    let corner = |depth: f64| editor.pixel_in_observer(DVec3::new(-8.0, 0.0, 20.0 - depth));
    let (view, [from, to]) = (editor.rig.view, [editor.rig.view.near, 23.0].map(corner));
    editor.apply([Input::GrabInObserver(from), Input::DragTo(to), Input::OrbitObserver(DVec2::ONE)].map(Action::Input));
    assert!((editor.rig.view.near - 23.0).abs() < 1e-6 && !editor.rig.fit, "{}", editor.rig.view.near);
    assert_eq!((names(editor.log.current().unwrap()), names(editor.log.get(1).unwrap())), (vec![1], vec![0, 1]));
    assert_eq!(editor.study().working.unprojection.unwrap().view.near, editor.rig.view.near);
    editor.commands(&[Command::Cancel]);
    assert!(editor.rig.view == view && editor.rig.fit && !editor.log.shows_draft());
}
