//! A PLY keeps every property with its type, through edits too.

use super::*;
use crate::PolygonId;

const HEADER: &str = "comment made by hand\nelement vertex 4\nproperty short x\nproperty short y\nproperty short z\n\
    property ushort red\nproperty ushort green\nproperty ushort blue\nproperty uint64 Stamp\nproperty list uchar uchar views\n\
    element face 2\nproperty uchar flags\nproperty list uchar ushort vertex_index\nproperty list uchar uchar wedges\n\
    element range_grid 1\nproperty list uchar int vertex_indices\nelement camera 1\nproperty float focal\nend_header\n";
const ROWS: &str = "0 0 0 1000 2 3 18446744073709551615 1 7\n1 0 0 0 0 0 1 0\n0 1 0 0 0 65535 2 2 8 9\n1 1 0 0 0 0 3 0\n\
    5 3 0 1 2 3 10 11 12\n6 3 1 3 2 3 21 23 22\n1 3\n35.5\n";

fn scan() -> Scene {
    scene_of("a.ply", format!("ply\nformat ascii 1.0\n{HEADER}{ROWS}"))
}

fn parts(file: &[u8]) -> (String, &[u8]) {
    let end = memchr::memmem::find(file, b"end_header\n").unwrap() + 11;
    (String::from_utf8_lossy(&file[36..end]).into(), &file[end..])
}

#[test]
fn types_lists_and_unknown_elements_come_back() {
    let (bytes, warnings) = saved(&scan(), "a.ply");
    let (header, rows) = parts(&bytes);
    assert_eq!((header.as_str(), warnings), (HEADER, vec![]));
    assert!(rows.starts_with(&[&[0, 0, 0, 0, 0, 0, 232, 3, 2, 0, 3, 0][..], &[255; 8], &[1, 7]].concat()));
    assert!(
        rows.ends_with(
            &[&[6, 3, 1, 0, 3, 0, 2, 0, 3, 21, 23, 22, 1, 3, 0, 0, 0][..], &35.5_f32.to_le_bytes()].concat()
        )
    );
    assert_eq!(saved(&scene_of("a.ply", &bytes), "a.ply").0, bytes);
    assert_eq!(fields_of(&scan())[0], json!({"Stamp": u64::MAX}));
    assert_says(&saved(&scan(), "a.glb").1, "not saved: the PLY face properties flags, wedges");
}

#[test]
fn kept_values_follow_their_faces_and_corners_and_what_counts_rows_goes() {
    let edits =
        [Edit::DeletePolygons(NodeId(0), vec![PolygonId(0)]), Edit::FlipPolygons(NodeId(0), vec![PolygonId(0)])];
    let (bytes, warnings) = saved(&edited(scan(), &edits), "a.ply");
    assert!(bytes.ends_with(&[&[6, 3, 0, 0, 1, 0, 2, 0, 3, 21, 22, 23][..], &35.5_f32.to_le_bytes()].concat()));
    assert_says(&warnings, "not saved: the PLY element range_grid");
}

#[test]
fn a_type_widens_only_where_an_edit_needs_it() {
    let header =
        |step: f64| parts(&saved(&edited(scan(), &[Edit::Translate(NodeId(0), DVec3::X * step)]), "a.ply").0).0;
    assert!(header(2.0).contains("property short x") && header(0.5).contains("property double x"));
}

#[test]
fn several_textures_keep_their_faces_and_a_missing_one_its_name() {
    let folder = Folder::new();
    folder.write("a.ply", std::fs::read(case("two-textures.ply")).unwrap());
    folder.write("blue.png", png([0, 0, 255, 255]));
    let scene = folder.open("a.ply").scene;
    let again = folder.reopened(&edited(scene.clone(), &[Edit::FlipPolygons(NodeId(0), vec![PolygonId(0)])]), "b.ply");
    let slots =
        |scene| Vec::from_iter(mesh_of(scene, NodeId(0)).polygons().map(|own| mesh_of(scene, NodeId(0)).slot_of(own)));
    assert_eq!(slots(&again), slots(&scene));
    assert!(parts(&folder.read("b.ply")).0.contains("comment TextureFile red.png\ncomment TextureFile blue.png\n"));
}

#[test]
fn splats_keep_their_fields_and_the_compressed_kind_is_named() {
    let splats = scene_of("a.ply", std::fs::read(case("splats.ply")).unwrap());
    let (bytes, _) = saved(&splats, "a.ply");
    assert!(!parts(&bytes).0.contains("red") && fields_of(&scene_of("a.ply", &bytes)) == fields_of(&splats));
    let compressed =
        "ply\nformat ascii 1.0\nelement chunk 0\nelement vertex 1\nproperty uint packed_position\nend_header\n1\n";
    assert_says(&[error_of("a.ply", compressed)], "compressed Gaussian splats");
}

#[test]
fn binary_triangles_are_read_across_windows_and_up_to_a_quad_or_a_bad_index() {
    let file = |last: &[i32]| {
        let header = "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty uchar x\nproperty uchar y\nproperty uchar z\n\
            element face 12002\nproperty list uchar int vertex_indices\nend_header\n\0\0\0\x01\0\0\x01\x01\0\0\x01\0";
        let row = |corners: &[i32]| [&[corners.len() as u8], bytemuck::cast_slice(corners)].concat();
        [header.into(), row(&[0, 1, 2]).repeat(12_000), row(last), row(&[3, 1, 2])].concat()
    };
    let folder = Folder::new();
    folder.write("a.ply", file(&[0, 1, 2, 3]));
    for scene in [folder.open("a.ply").scene, scene_of("a.ply", file(&[0, 1, 2, 3]))] {
        let last = [11_999, 12_000, 12_001].map(|polygon| mesh_of(&scene, NodeId(0)).polygon(PolygonId(polygon)));
        assert_eq!(last, [&[0, 1, 2][..], &[0, 1, 2, 3], &[3, 1, 2]]);
    }
    assert_says(&[error_of("a.ply", file(&[0, -1, 2]))], "(face 12000 of 12002): index -1 is out of range");
}
