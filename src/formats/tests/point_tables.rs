//! XYZ, PTS and OFF.

use super::*;
use crate::VertexId;

fn text(scene: &Scene, name: &str) -> String {
    String::from_utf8(saved(scene, name).0).unwrap()
}

#[test]
fn a_table_reads_the_same_however_it_is_spelled() {
    let utf16: Vec<_> =
        "\u{FEFF}x\ty\tz\r\n1.5\t2\t-3\r\n4\t5.25\t6\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tables = [
        "1.5 2 -3\n4 5.25 6",
        "  1.5   2\t-3 \r\r4 5.25 6\r\u{1A}",
        "\u{FEFF}X,Y,Z\r\n1.5,2,-3\r\n4,5.25,6\r\n,,\r\n",
        "sep=;\n\"X (m)\";\"Y (m)\";\"Z (m)\"\n1,5;2;\u{2212}3\n4;5,25;6\n",
        "\"1,5\",2,-3\n4,\"5,25\",6\n",
        "# Site 4, level 2 of 3\n//Z Y X\n-3 2 1.5\n// moved on\n6 5.25 4\n",
        "1.5, 2, -3\n4, 5.25, 6\n",
        "Point,Northing,Easting,Elevation,Code\nP1,2,1.5,-3,\"tree, oak\"\nP2,5.25,4,6,\n",
        "1\n1.5 2 -3\n1\n4 5.25 6\n",
    ];
    for table in tables.map(Vec::from).into_iter().chain([utf16]) {
        assert_near(&world_points(&scene_of("a.xyz", &table)), &[[1.5, 2., -3.], [4., 5.25, 6.]]);
    }
}

#[test]
fn columns_without_names_are_told_by_their_values() {
    let described = |rows: &str| {
        let scene = scene_of("a.xyz", rows);
        let mesh = mesh_of(&scene, NodeId(0));
        (!mesh.colors.is_empty(), !mesh.normals.is_empty(), fields_of(&scene)[0].clone())
    };
    assert_eq!(described("1 2 3 -900 10 20 30\n"), (true, false, json!({"intensity": -900})));
    assert_eq!(described("1 2 3 10 20 30 0 0.6 -0.8\n"), (true, true, json!({})));
    assert_eq!(described("1 2 3 0.5\n"), (false, false, json!({"intensity": 0.5})));
    assert_eq!(described("1 2 3 -1.5 7\n"), (false, false, json!({"column_4": -1.5, "column_5": 7})));
    let numbered = parse("a.xyz", "1 0.5 0 0\n2 1.5 0 0\n3 2.5 0 9\n").unwrap();
    assert_near(&world_points(&numbered.scene)[2..], &[[2.5, 0., 9.]]);
    assert_says(&numbered.warnings, "the first column counts the rows");
}

#[test]
fn a_save_keeps_the_tables_spelling_its_digits_and_its_text() {
    let table = "Survey\nName;X;Y;Z;Güte\nA;500000,123;5400000,001;3;0,1\n\"b;c\";512345,678;5499999,999;4;\n=D1;500001;5400001;5;7\n";
    let scene = scene_of("a.xyz", table);
    assert_eq!(text(&scene, "a.xyz"), table.replace("=D1", "'=D1"));
    let rest = edited(
        scene,
        &[
            Edit::DeleteParts(NodeId(0), vec![], vec![], vec![VertexId(0), VertexId(2)]),
            Edit::Translate(NodeId(0), DVec3::X * 0.1),
        ],
    );
    assert_eq!(text(&rest, "a.xyz"), "Survey\nName;X;Y;Z;Güte\n\"b;c\";512345,778;5499999,999;4;\n");
    assert_says(&saved(&rest, "a.ply").1, "not saved: the table's columns of text");
    assert_says(&saved(&rest, "a.pts").1, "not saved: the vertex properties Güte");
}

#[test]
fn a_table_that_an_edit_has_made_misleading_gets_a_header() {
    let scene = scene_of("a.xyz", "9 0.5 0 7\n1 0.5 0 7\n2 1.5 0 7\n3 2.5 0 7\n");
    let rest = edited(scene, &[Edit::DeleteParts(NodeId(0), vec![], vec![], vec![VertexId(0)])]);
    assert_says(&saved(&rest, "a.xyz").1, "gets a header");
    assert_eq!(world_points(&through(&rest, "a.xyz")), world_points(&rest));
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    let long = "1 2 3\n".repeat(30_000);
    for (table, words) in [
        ("1 2 3\n4 5 6\n7 x 9\n1 1 1\n".into(), "line 3: \"x\" is not a number"),
        ("1;2;3\n4;5;6\n7;;9\n".into(), "line 3: a coordinate is missing"),
        ("1;2;3\n4;5;6\n#REF!;8;9\n".into(), "line 3: \"#REF!\" is not a number"),
        (format!("{long}4 5\n"), "line 30001: expected 3 values as in the other rows, found 2"),
        ("3\n1 2 3\n".into(), "3 points are promised, and 1 follow"),
        ("1.5;2;3\n1,250;2;3\n".into(), "one may separate thousands"),
        ("x y z\n".into(), "no row with the three numbers"),
    ] {
        assert_says(&[error_of("a.xyz", table)], words);
    }
}

#[test]
fn off_keeps_its_polygons_numbers_colours_and_comments() {
    let faces =
        "OFF\n# by hand\n5 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0.5 2 0\n4 0 1 2 3 255 0 0 255\n3 3 2 4 0 0 255 128\n";
    let vertices = "STCNOFF\n3 1 0\n0 0 0 0 0 1 255 0 0 255 0 0\n1 0 0 0 0 1 0 9 0 255 1 0\n0 1 0 0 0 1 0 0 0 255 0 0.5\n3 0 1 2\n";
    for file in [faces, vertices] {
        assert_eq!(text(&scene_of("a.off", file), "a.off"), file);
    }
    let plain = scene_of("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    for file in
        ["OFF3 1 0\r0 0 0\r1 0 0\r0 1 0\r3 0 1 2", "\u{FEFF}3 1 3\n\n0 0 0 # a\n1,0 0 0\n0 1 0\n3 0 1 2 0.5 0.5 1\n"]
    {
        assert_same_shape(&scene_of("a.off", file), &plain);
    }
    for (file, words) in [
        ("OFF\n900000000 1 0\n0 0 0\n", "the file is cut off"),
        ("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "line 6 (face 0 of 1): index 3 is out of range"),
        ("4OFF\n1 0 0\n0 0 0 1\n", "three dimensions"),
    ] {
        assert_says(&[error_of("a.off", file)], words);
    }
}
