//! What undo gives back, and what it costs.

use super::*;
use crate::scene::{Motion, VertexId};

/// A sheet of 2 × 120² triangles. Without `shares_corners` each has vertices of its own, as flat shading needs.
fn sheet(shares_corners: bool) -> Document {
    const SIDE: usize = 120;
    let (mut text, random) = (String::from("vn 0 0 1\n"), &mut fastrand::Rng::with_seed(1));
    for index in 0..(SIDE + 1) * (SIDE + 1) {
        text += &format!("v {} {} {}\n", index % (SIDE + 1), index / (SIDE + 1), random.f32());
    }
    for a in (0..SIDE * SIDE).map(|cell| cell + cell / SIDE + 1) {
        for [a, b, c] in [[a, a + 1, a + SIDE + 2], [a, a + SIDE + 2, a + SIDE + 1]] {
            text += if shares_corners { "" } else { "vn 0 0 1\n" };
            text += &format!("f {a}//-1 {b}//-1 {c}//-1\n");
        }
    }
    Document::from_bytes("sheet.obj", text.into_bytes()).unwrap()
}

#[test]
fn a_small_edit_of_a_large_mesh_keeps_little_and_undoes_to_the_same_bytes() {
    for shares_corners in [true, false] {
        let (mut document, node) = (sheet(shares_corners), NodeId(0));
        let mut states = vec![bytes_of(&document)];
        for step in 0..8 {
            let polygons = vec![PolygonId(step * 3001), PolygonId(step * 3001 + 700)];
            let edits = [
                Edit::FlipPolygons(node, polygons.clone()),
                Edit::DeletePolygons(node, polygons.clone()),
                Edit::MoveVertices(node, vec![VertexId(step * 1000)], Motion::by(DVec3::Z)),
                Edit::ExtrudePolygons(node, polygons, 1.0),
            ];
            document.edit(&[edits[step as usize % 4].clone(), Edit::Rename(node, format!("step {step}"))]).unwrap();
            states.push(bytes_of(&document));
        }
        let whole_mesh = size_of_val(&document.scene.node(node).unwrap().mesh().unwrap().triangles[..]);
        assert!(document.history.bytes() < whole_mesh / 2, "{} of {whole_mesh}", document.history.bytes());
        assert!(states.iter().rev().skip(1).all(|state| document.undo() && bytes_of(&document) == *state));
        assert!(!document.undo());
        assert!(states.iter().skip(1).all(|state| document.redo() && bytes_of(&document) == *state));
    }
}

#[test]
fn the_history_holds_neither_an_old_mesh_nor_its_trees() {
    let (mut document, flip) = (cart(), |polygon| Edit::FlipPolygons(NodeId(1), vec![PolygonId(polygon)]));
    document.prepare();
    document.apply(&flip(0)).unwrap();
    document.prepare();
    let placed = std::sync::Arc::downgrade(&document.stage().instance(NodeId(1), None).unwrap().placed);
    let mesh = std::sync::Arc::downgrade(document.scene.node(NodeId(1)).unwrap().mesh().unwrap());
    for edit in [Edit::Rename(NodeId(1), "between".into()), flip(1)] {
        document.apply(&edit).unwrap();
    }
    assert!(placed.upgrade().is_none() && mesh.upgrade().is_none());
}

#[test]
fn steps_beyond_the_budget_cannot_be_undone_but_stay_in_the_script() {
    let (mut document, folder) = (cart(), Folder::new());
    document.history.budget = 5000;
    for _ in 0..30 {
        document.apply(&Edit::Translate(NodeId(0), DVec3::Y)).unwrap();
    }
    assert!(document.history.bytes() <= 5000);
    document.save_script(folder.path("all.txt")).unwrap();
    let mut again = cart();
    again.apply_script(folder.path("all.txt")).unwrap();
    assert!(bytes_of(&again) == bytes_of(&document));
    let undone = std::iter::from_fn(|| document.undo().then_some(())).count();
    assert!((1..30).contains(&undone));
    assert_eq!(document.get("/nodes/0/translation/1").unwrap(), 30.0 - undone as f64);
}

#[test]
fn a_refused_edit_takes_its_whole_step_with_it_and_leaves_the_redo() {
    let mut document = cart();
    document.apply(&Edit::Hide(NodeId(0))).unwrap();
    document.undo();
    assert!(document.edit(&[Edit::Delete(NodeId(2)), Edit::Hide(NodeId(3))]).is_err());
    assert!(document.edit(&[Edit::Show(NodeId(0))]).is_ok(), "this changes nothing, and is no step");
    assert!(document.find("right").is_ok() && document.redo() && document.scene.is_hidden(NodeId(0)));
}

#[test]
fn a_finding_has_its_place_and_its_fix() {
    let mut document = cart();
    let finding = document.edit(&[Edit::Hide(NodeId(0)), Edit::Show(NodeId(1))]).unwrap().findings.remove(0);
    assert_eq!((finding.kind, &finding.place), (FindingKind::Overridden, &crate::Place::Node(NodeId(1))));
    document.apply(&finding.fix.unwrap()).unwrap();
    assert!(!document.scene.is_hidden(NodeId(1)));
}
