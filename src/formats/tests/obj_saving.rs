//! An OBJ file that is saved as OBJ keeps every line that no edit touched.

use glam::Vec4;

use super::*;
use crate::scene::{PolygonId, Shape};

const MODEL: &str = "# Two tiles\r\nmtllib tiles.mtl\r\nv 1.000 1.000 0.0\r\nv 0 0 0\r\nv 1 0 0\r\nv 9 9 9 # spare\r\nv 0 1 0\r\n\
                     v 2 0 0\r\nvt 0 0\r\no left\r\ng lower rim\r\ns 1\r\nusemtl glaze\r\nf 2/1 3/1 1/1\r\ng upper\r\nf 2 1 5\r\n\
                     o right\r\nusemtl clay\r\nf 3 6 1\r\n";
const LIBRARY: &str = "# Kiln 3\nnewmtl glaze\nKd 0.50 0.50 0.50\nKs 1 1 1\nNi 1.45\nmap_Ks shine.png\n\nnewmtl clay\nKd 1 0 0\nKa 0.1 0 0\n\
                       newmtl unused\nKd 0 0 1\n";
const LEFT: NodeId = NodeId(0);
const RIGHT: NodeId = NodeId(1);

fn tiles() -> (Folder, Scene) {
    let folder = Folder::new();
    folder.write("a.obj", MODEL);
    folder.write("tiles.mtl", LIBRARY);
    folder.write("shine.png", png([9; 4]));
    let scene = folder.open("a.obj").scene;
    (folder, scene)
}

/// The saved text. It must have the edited scene's shape, and earn no warning.
fn saved(edits: &[Edit]) -> String {
    let (folder, scene) = tiles();
    let scene = edited(scene, edits);
    assert_eq!(folder.save(&scene, "a.obj"), [""; 0]);
    assert_same_shape(&folder.open("a.obj").scene, &scene);
    assert_eq!(folder.names(), ["a.obj", "shine.png", "tiles.mtl"]);
    String::from_utf8(folder.read("a.obj")).unwrap()
}

#[test]
fn without_an_edit_the_files_arrive_elsewhere_as_they_are() {
    let ((home, scene), away) = (tiles(), Folder::new());
    assert_eq!(away.save(&scene, "a.obj"), [""; 0]);
    assert!(home.names().iter().all(|name| away.read(name) == home.read(name)));
}

#[test]
fn a_rename_or_a_flip_changes_one_line() {
    assert_eq!(saved(&[Edit::Rename(RIGHT, "east".into())]), MODEL.replace("o right", "o east"));
    assert_eq!(saved(&[Edit::FlipPolygons(RIGHT, vec![PolygonId(0)])]), MODEL.replace("f 3 6 1", "f 3 1 6"));
}

#[test]
fn vertices_that_move_together_stay_shared_and_in_order() {
    let moved = saved(&[LEFT, RIGHT].map(|node| Edit::Translate(node, DVec3::Z)));
    let others = |text: &str| text.lines().filter(|line| !line.starts_with("v ")).collect::<Vec<_>>().join("\n");
    assert_eq!(others(&moved), others(MODEL));
    assert!(moved.contains("v 1 1 1\r\nv 0 0 1\r\nv 1 0 1\r\nv 9 9 9 # spare\r\nv 0 1 1\r\nv 2 0 1\r\nvt"), "{moved}");
}

#[test]
fn a_node_that_moves_off_takes_copies_of_the_vertices_that_it_shared() {
    let moved = saved(&[Edit::Translate(RIGHT, DVec3::Z)]);
    assert!(moved.starts_with(&MODEL[..MODEL.find("v 2 0 0").unwrap()]), "{moved}");
    assert!(moved.contains(&MODEL[MODEL.find("o left").unwrap()..MODEL.find("o right").unwrap()]), "{moved}");
    assert_eq!(moved.matches("\nv ").count(), 8);
}

#[test]
fn a_deleted_polygon_takes_only_its_group_and_its_own_vertices() {
    let expected = MODEL.replace("v 0 1 0\r\n", "").replace("g upper\r\nf 2 1 5\r\n", "").replace("f 3 6 1", "f 3 5 1");
    let saved = saved(&[Edit::DeletePolygons(LEFT, vec![PolygonId(1)])]);
    assert_eq!(saved.replace("g upper\r\n", ""), expected);
}

#[test]
fn unused_vertices_that_are_left_alone_are_warned_of() {
    let (folder, scene) = tiles();
    assert_says(&folder.save(&edited(scene, &[LEFT, RIGHT].map(Edit::Delete)), "a.obj"), "will open as points");
    assert_eq!(mesh_of(&folder.open("a.obj").scene, LEFT).points.len(), 1);
}

#[test]
fn junk_that_outlasts_the_vertices_does_not_cost_the_file() {
    let folder = Folder::new();
    let without_first_node = |rest: &str| {
        folder.write("a.obj", format!("{TRIANGLE_OBJ}{rest}"));
        edited(folder.open("a.obj").scene, &[Edit::Delete(LEFT)])
    };
    assert!(folder.reopened(&without_first_node("junk\n"), "a.obj").roots().is_empty());
    assert_eq!(folder.read("a.obj"), b"# Wavefront OBJ\njunk\n");
    // Without vertices, these look like binary data, a material library and an OFF file.
    for junk in ["\x01\x02\n", "newmtl clay\n", "OFF\n"] {
        assert_says(&folder.save(&without_first_node(junk), "a.obj"), "doesn't look like OBJ");
        assert!(folder.open("a.obj").scene.roots().is_empty());
    }
    let with_one_vertex = without_first_node("\x01\x02\no dot\np 1\n");
    let refusal = crate::formats::save(&with_one_vertex, &folder.path("a.obj"), &Progress::default()).err();
    assert_says(refusal.as_slice(), "couldn't open it again");
    assert_eq!(folder.open("a.obj").scene.roots().len(), 2);
}

#[test]
fn what_is_added_comes_after_all_that_was_there() {
    let saved = saved(&[Edit::Duplicate(RIGHT, "again".into()), Edit::Add(Shape::Cube, "box".into())]);
    let mut lines = saved.lines();
    assert!(MODEL.lines().filter(|line| !line.starts_with('f')).all(|old| lines.any(|new| new == old)), "{saved}");
    assert!(lines.any(|line| line == "o again") && lines.any(|line| line == "o box"));
}

#[test]
fn an_edited_material_keeps_its_other_statements() {
    let (folder, mut scene) = tiles();
    scene.apply(&set("/materials/0/pbrMetallicRoughness/baseColorFactor", "#FFFFFF".into())).unwrap();
    assert_eq!(folder.reopened(&scene, "a.obj").materials[0].base_color, Vec4::ONE);
    assert_eq!(folder.read("a.obj"), MODEL.replace("tiles.mtl", "a.mtl").as_bytes());
    assert_eq!(folder.read("a.mtl"), LIBRARY.replace("0.50 0.50 0.50", "1 1 1").as_bytes());
    assert_eq!(folder.read("tiles.mtl"), LIBRARY.as_bytes());
}

#[test]
fn names_keep_their_bytes_until_their_code_page_lacks_a_letter() {
    let (folder, gbk) = (Folder::new(), |text: &str| encoding_rs::GBK.encode(text).0.into_owned());
    let model = format!("mtllib a.mtl\no 木箱模型\nusemtl 木材质\n{TRIANGLE_OBJ}");
    folder.write("a.obj", gbk(&model));
    folder.write("a.mtl", gbk("newmtl 木材质\nKd 1 0 0\n"));
    let scene = edited(folder.open("a.obj").scene, &[Edit::Rename(LEFT, "箱子模型".into())]);
    assert_eq!(folder.save(&scene, "b.obj"), [""; 0]);
    assert_eq!(folder.read("b.obj"), gbk(&model.replace("木箱", "箱子")));
    assert_says(&folder.save(&edited(scene, &[Edit::Rename(LEFT, "상자".into())]), "c.obj"), "now UTF-8");
    let reopened = folder.open("c.obj").scene;
    assert_eq!((reopened.name(LEFT), reopened.materials[0].name()), ("상자", "木材质"));
    assert_eq!(reopened.materials[0].base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
}

#[test]
fn sculpted_colours_stay_on_their_vertices() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n#MRGB ffffffffffff0000ff00ff00ff0000ff\nf 1 2 3\nf 2 4 3\n";
    let scene = edited(scene_of("a.obj", text), &[Edit::DeletePolygons(LEFT, vec![PolygonId(0)])]);
    let reopened = Folder::new().reopened(&scene, "a.obj");
    let mesh = mesh_of(&reopened, LEFT);
    let channels = mesh.triangles[0].map(|corner| mesh.colors[corner as usize].iter().position(|&part| part > 0));
    assert_eq!(channels, [0, 2, 1].map(Some));
}

#[test]
fn a_scans_colours_do_not_darken_its_texture_in_any_format() {
    let scene = crate::formats::open(&case("twice.obj"), OpenOptions::default(), &Progress::default()).unwrap().scene;
    let folder = Folder::new();
    for scene in ["a.obj", "a.ply", "a.glb"].map(|name| folder.reopened(&scene, name)) {
        assert!(!mesh_of(&scene, LEFT).colors_tint(&scene.materials[0]));
    }
}
