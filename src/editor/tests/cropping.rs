//! Scans and meshes, cropped by box, by lasso and by section.

use super::*;
use crate::formats::tests::{Folder, case, scans::las};
use crate::geom::Plane;
use crate::pick::Mode;
use crate::scene::{Mesh, MeshData, Points};

/// Two scans of five points in a row, the second higher by four.
fn two_scans() -> Editor {
    let mut scene = SceneData::default();
    for y in [0.0, 4.0] {
        let positions = Vec::from_iter((0..5).map(|x| glam::vec3(x as f32, y, 0.0)));
        let mesh = Mesh::new(MeshData { positions, points: Points::all(5), ..MeshData::default() });
        scene.add_node(Node::with_model("Scan", Model::new(mesh, vec![None])));
    }
    editor_of(scene)
}

fn numbers(editor: &Editor) -> [Vec<u32>; 2] {
    let of_mesh = |mesh: &Mesh| mesh.points.vertices().map(|vertex| mesh.number(vertex).0).collect();
    [0, 1].map(|node| editor.scene().node(NodeId(node)).unwrap().mesh().map_or(Vec::new(), |mesh| of_mesh(mesh)))
}

#[test]
fn a_lasso_crops_all_scans_and_undo_brings_them_back() {
    let mut editor = two_scans();
    editor.commands(&[Command::UseMode(Mode::Vertex)]);
    let outline = [[0.5, -1.0, 0.0], [3.5, -1.0, 0.0], [3.5, 1.0, 0.0], [0.5, 1.0, 0.0]];
    editor.drag_through(Button::Right, Keys { command: true, ..Keys::default() }, &outline);
    editor.apply([Action::Input(Input::DragEnd)]);
    editor.commands(&[Command::CropToSelection]);
    assert_eq!(numbers(&editor), [vec![1, 2, 3], vec![]]);
    editor.click_at([2.0, 0.0, 0.0]);
    editor.commands(&[Command::Delete]);
    assert_eq!(numbers(&editor)[0], [1, 3]);
    editor.commands(&[Command::Undo, Command::Undo]);
    assert_eq!(numbers(&editor), [[0, 1, 2, 3, 4]; 2]);
}

#[test]
fn a_section_crops_what_is_selected_or_else_all() {
    let mut editor = two_scans();
    editor.rules.section = Some(Plane { normal: DVec3::X, offset: 1.5 });
    editor.apply([Action::SelectNodes(vec![NodeId(1)], crate::pick::Combine::Replace)]);
    editor.commands(&[Command::CropToSection]);
    assert_eq!(numbers(&editor), [vec![0, 1, 2, 3, 4], vec![0, 1]]);
    editor.commands(&[Command::CropToSection]);
    assert_eq!(numbers(&editor), [[0, 1]; 2]);

    let mut editor = editor_with(&[[0.0; 3]]);
    editor.rules.section = Some(Plane { normal: DVec3::X, offset: 0.0 });
    editor.commands(&[Command::CropToSection]);
    assert_eq!(editor.polygon_count(0), 1);
}

#[test]
fn a_scan_is_offered_its_own_format_and_an_fbx_a_glb() {
    let folder = Folder::new();
    folder.write("a.las", las(0, 2));
    for (path, offered) in [(folder.path("a.las"), "a.las"), (case("../samples/formats/rig.fbx"), "rig.glb")] {
        let mut editor = editor_with(&[]);
        editor.finish_load(
            &path,
            LoadPurpose::Open(Vec::new()),
            Opened::new(Document::open(&path).unwrap(), Vec::new()),
        );
        assert_eq!(editor.suggested_path(&PathPurpose::Save(None)).1, offered);
    }
}

#[test]
fn a_picked_point_has_its_fields_also_once_its_record_is_read_again() {
    let mut editor = editor_on(Document::from_bytes("a.xyz", b"x y z heat\n0 0 0 0.25\n3 0 0 nan\n".to_vec()).unwrap());
    for (x, heat) in [(0.0, "0.25"), (3.0, "NaN")] {
        editor.click_at([x, 0.0, 0.0]);
        let hit = editor.picked.clone().unwrap();
        let again: crate::Hit = serde_json::from_str(&serde_json::to_string(&hit).unwrap()).unwrap();
        let shown =
            Vec::from_iter(again.fields.as_ref().unwrap().iter().map(|(name, value)| format!("{name} {value}")));
        assert_eq!((again.fields, shown), (hit.fields, vec![format!("heat {heat}")]));
    }
}

#[test]
fn a_script_of_version_1_crops_and_the_saved_points_keep_their_fields() {
    let (folder, mut document) = (Folder::new(), Document::from_bytes("a.las", las(7, 100)).unwrap());
    document.apply_script(case("../samples/script-1-crop.txt")).unwrap();
    document.save(folder.path("a.laz")).unwrap();
    let saved = folder.open("a.laz").scene;
    let mesh = saved.node(NodeId(0)).unwrap().mesh().unwrap();
    let intensities = mesh.points.vertices().map(|vertex| mesh.attributes.field("intensity").unwrap().value(vertex));
    assert_eq!(Vec::from_iter(intensities), [2.0, 3.0, 4.0, 9.0]);
}
