//! 3MF, and what slicers keep in it.

use std::io::{Cursor, Read, Write};

use super::*;
use crate::scene::{MapKind, MaterialId, PolygonId, Shape};

const ROOT: &str = "3D/3dmodel.model";
const BLOCK: &str = "3D/Objects/a.model";
const PRUSA: &str = "Metadata/Slic3r_PE_model.config";
const BAMBU: &str = "Metadata/model_settings.config";
const TETRAHEDRON: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1.00000001" y="0" z="0"/>
<vertex x="0" y="1" z="0"/><vertex x="0" y="0" z="1"/></vertices><triangles>
<triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3" paint_color="8"/>
<triangle v1="1" v2="2" v3="3" pid="9" p1="1" paint_color="0C41C3"/><triangle v1="2" v2="0" v3="3"/></triangles></mesh>"#;

fn model(unit: &str, resources: &str, build: &str) -> String {
    let names = "xmlns=\"http://schemas.microsoft.com/3dmanufacturing/core/2015/02\" \
                 xmlns:p=\"http://schemas.microsoft.com/3dmanufacturing/production/2015/06\"";
    format!(
        "<model unit=\"{unit}\" {names}><metadata name=\"Title\">Rig</metadata>\n<resources>{resources}</resources><build>{build}</build></model>"
    )
}

/// The nodes are Peg, and Plate with Block, whose part is in centimetres.
pub(super) fn project() -> [(&'static str, String); 7] {
    let colors = r##"<basematerials id="9"><base name="Red" displaycolor="#FF0000"/><base name="Blue" displaycolor="#0000FF80"/></basematerials>"##;
    let mesh =
        |id: u32| format!(r#"{colors}<object id="{id}" p:UUID="m{id}" pid="9" pindex="0">{TETRAHEDRON}</object>"#);
    let plate = r#"<object id="2" p:UUID="a"><components><component p:path="/3d/objects/A.model" objectid="3" p:UUID="b"/></components></object>"#;
    let build = r#"<item objectid="1" p:UUID="c" printable="0"/><item objectid="2" p:UUID="d" transform="1 0 0 0 1 0 0 0 1 50 0 0"/>"#;
    let prusa = r#"<config><object id="1" instances_count="1"><metadata type="object" key="name" value="Peg"/>
<volume firstid="0" lastid="1"><metadata key="extruder" value="1"/></volume><volume firstid="2" lastid="3"/></object></config>"#;
    let bambu = r#"<config><object id="2"><metadata key="name" value="Plate"/><part id="3"><metadata key="name" value="Block"/>
<mesh_stat face_count="4"/></part></object><plate><model_instance><metadata key="object_id" value="2"/>
<metadata key="instance_id" value="0"/><metadata key="identify_id" value="70"/></model_instance></plate></config>"#;
    [
        (ROOT, model("millimeter", &(mesh(1) + plate), build)),
        (BLOCK, model("centimeter", &mesh(3), "")),
        (PRUSA, prusa.into()),
        (BAMBU, bambu.into()),
        ("Metadata/plate_1.gcode", "G1 X0".into()),
        ("Metadata/layer_heights_profile.txt", "object_id=2|0;0.2".into()),
        ("Metadata/printer.config", "nozzle = 0.4".into()),
    ]
}

pub(super) fn archive(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Empty if there is none.
fn part(file: &[u8], name: &str) -> String {
    let mut text = String::new();
    if let Ok(mut entry) = zip::ZipArchive::new(Cursor::new(file)).unwrap().by_name(name) {
        entry.read_to_string(&mut text).unwrap();
    }
    text
}

/// The saved file must show what the edited scene does, under the same names.
fn after(edits: &[Edit]) -> (Vec<u8>, Vec<String>) {
    let scene = edited(scene_of("a.3mf", archive(&project())), edits);
    let (bytes, warnings) = saved(&scene, "a.3mf");
    let again = scene_of("a.3mf", &bytes);
    let names = |scene: &Scene| Vec::from_iter(scene.subtrees(scene.roots()).map(|(_, node)| node.name.clone()));
    assert!(names(&again) == names(&scene) && (area_of(&again) - area_of(&scene)).abs() < 1e-4, "{:?}", names(&again));
    assert_eq!(part(&bytes, "Metadata/printer.config"), "nozzle = 0.4");
    (bytes, warnings)
}

#[test]
fn components_reach_across_parts_and_units_and_an_unedited_save_is_identical() {
    let file = archive(&project());
    let scene = scene_of("a.zip", &file);
    assert_eq!([0, 1, 2].map(|node| scene.name(NodeId(node))), ["Peg", "Plate", "Block"]);
    assert_near(&world_points(&scene)[4..6], &[[50., 0., 0.], [60., 0., 0.]]);
    assert_eq!((scene.materials[1].name(), scene.materials[1].base_color.w), ("Blue", 128.0 / 255.0));
    assert_eq!(saved(&scene, "a.3mf"), (file, vec![]));
    assert_says(&saved(&scene, "a.glb").1, "what a slicer has painted");
}

#[test]
fn a_move_changes_one_attribute_and_drops_the_gcode() {
    let (bytes, warnings) = after(&[Edit::Translate(NodeId(1), DVec3::X * 0.1)]);
    let [(_, root), (_, block), (_, prusa), ..] = project();
    assert!(part(&bytes, ROOT).contains(&root.replace("1 50 0 0", "1 50.1 0 0")));
    assert_eq!(
        [part(&bytes, BLOCK), part(&bytes, PRUSA), part(&bytes, "Metadata/plate_1.gcode")],
        [block, prusa, String::new()]
    );
    assert_eq!(warnings, ["not saved: Metadata/plate_1.gcode, since it prints the model as it was: slice it again"]);
}

#[test]
fn a_new_name_or_colour_goes_where_the_slicer_reads_it() {
    let green = set("/materials/0/pbrMetallicRoughness/baseColorFactor", json!([0, 1, 0, 1]));
    let (bytes, warnings) = after(&[Edit::Rename(NodeId(0), "<Peg> & \"co\"".into()), green]);
    assert!(part(&bytes, PRUSA).contains("&lt;Peg&gt; &amp; &quot;co&quot;") && warnings.is_empty(), "{warnings:?}");
    assert!(part(&bytes, ROOT).contains(r##"displaycolor="#00FF00FF""##) && part(&bytes, ROOT).contains(TETRAHEDRON));
}

#[test]
fn painting_and_volumes_follow_their_triangles_or_are_named() {
    let (bytes, _) = after(&[Edit::DeletePolygons(NodeId(0), vec![PolygonId(0)])]);
    let root = part(&bytes, ROOT);
    assert!(
        root.contains(r#"x="1.00000001""#) && root.contains(r#"v3="3" pid="9" p1="1" paint_color="0C41C3"/>"#),
        "{root}"
    );
    assert!(
        part(&bytes, PRUSA).contains(r#"firstid="0" lastid="0""#)
            && part(&bytes, PRUSA).contains(r#"firstid="1" lastid="2""#)
    );

    let edits = [
        Edit::FlipPolygons(NodeId(2), vec![PolygonId(1), PolygonId(2)]),
        Edit::DeletePolygons(NodeId(2), vec![PolygonId(3)]),
    ];
    let (bytes, warnings) = after(&edits);
    assert!(part(&bytes, BLOCK).contains(r#"paint_color="8""#) && !part(&bytes, BLOCK).contains("0C41C3"));
    assert!(part(&bytes, BAMBU).contains(r#"face_count="3""#));
    assert_says(&warnings, "not saved: what a slicer has painted on part of a triangle");
}

#[test]
fn a_copy_is_an_instance_on_the_same_plate_and_a_deletion_takes_its_settings_along() {
    let (bytes, _) =
        after(&[Edit::Duplicate(NodeId(1), "Plate, second".into()), Edit::Add(Shape::Cube, "Cube".into())]);
    let (root, settings) = (part(&bytes, ROOT), part(&bytes, BAMBU));
    assert_eq!([root.matches("<item objectid=\"2\"").count(), root.matches("UUID=\"d\"").count()], [2, 1]);
    assert!(root.contains(r#"xmlns:raypick="urn:raypick:3mf:1""#) && root.contains(r#"raypick:name="Plate, second""#));
    assert!(settings.contains(r#""instance_id" value="1""#) && settings.contains(r#""identify_id" value="71""#));
    assert!(!part(&bytes, "Metadata/layer_heights_profile.txt").is_empty());

    let (bytes, warnings) = after(&[Edit::Delete(NodeId(0))]);
    assert!(!part(&bytes, ROOT).contains("<mesh>") && !part(&bytes, PRUSA).contains("Peg"));
    assert_says(&warnings, "layer_heights_profile.txt, since it knows the objects by an order that has changed");
}

#[test]
fn an_items_own_name_of_version_1_is_read() {
    let items = r#"<item objectid="1"/><item objectid="1" own:name="Spare"/>"#;
    let text = model(
        "inch",
        &format!("<object id=\"1\" name=\"Peg\">{}</object>", TETRAHEDRON.replace("pid=\"9\" p1=\"1\"", "")),
        items,
    );
    let scene =
        scene_of("a.3mf", archive(&[(ROOT, text.replace("<model ", "<model xmlns:own=\"urn:raypick:3mf:1\" "))]));
    assert_eq!([0, 1].map(|node| scene.name(NodeId(node))), ["Peg", "Spare"]);
}

#[test]
fn an_object_comes_after_all_that_it_refers_to() {
    let edits = [
        Edit::Add(Shape::Cube, "Cube".into()),
        Edit::Parent(NodeId(3), Some(NodeId(1))),
        Edit::AddMaterial("Grey".into(), None),
        Edit::PaintPolygons(NodeId(0), vec![PolygonId(0)], MaterialId(4)),
    ];
    let root = part(&after(&edits).0, ROOT);
    let places =
        ["name=\"Grey\"", "<object id=\"1\"", "name=\"Cube\"", "<object id=\"2\""].map(|text| root.find(text).unwrap());
    assert!(places.is_sorted(), "{root}");
}

#[test]
fn another_format_gets_millimetres_z_up_its_textures_and_its_vertex_colours() {
    let scene = scene_of("a.gltf", WORKSHOP);
    let again = through(&scene, "a.3mf");
    assert!((area_of(&again) / area_of(&scene) / 1e6 - 1.0).abs() < 1e-6);
    assert!((Stage::new(again.clone()).bounds.max.z - 1e3 * Stage::new(scene).bounds.max.y).abs() < 1e-2);
    assert!(again.materials.iter().any(|material| material.map(MapKind::BaseColor).is_some()));
    let painted = scene_of("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
    assert_eq!(mesh_of(&through(&painted, "a.3mf"), NodeId(0)).colors, mesh_of(&painted, NodeId(0)).colors);
    // A slicer needs a closed mesh, so the seams between a cube's flat sides are welded.
    let cube = through(&through(&edited(Scene::default(), &[Edit::Add(Shape::Cube, "Cube".into())]), "a.glb"), "a.3mf");
    assert_eq!(world_points(&cube).len(), 8);
}

#[test]
fn xml_in_any_spelling_reads_the_same() {
    let mut parts = project().map(|(name, text)| (name, text.into_bytes()));
    let root = project()[0].1.replace('"', "'").replace('\n', "\r\n").replace("<vertex ", "<!-- a --><vertex\t");
    parts[0].1 = format!("\u{FEFF}\u{FEFF}<?xml version='1.0' encoding='UTF-16'?>{root}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let scene = scene_of("a.3mf", archive(&parts));
    assert_same_shape(&scene, &scene_of("a.3mf", archive(&project())));
    let moved = edited(scene, &[Edit::Translate(NodeId(0), DVec3::X)]);
    assert_same_shape(&through(&moved, "a.3mf"), &moved);
}

#[test]
fn bad_packages_are_refused_with_the_part_and_the_place() {
    let changed = |old: &str, new: &str| {
        error_of("a.3mf", archive(&project().map(|(name, text)| (name, text.replacen(old, new, 1)))))
    };
    for (old, new, words) in [
        ("v3=\"1\"", "v3=\"4\"", "3D/3dmodel.model: line 4, column 1: index 4 is out of range"),
        ("y=\"1\"", "y=\"one\"", "line 3, column 1: \"one\" is not a number"),
        ("p1=\"1\"", "p1=\"2\"", "index 2 is out of range: the group 9 has 2 entries"),
        ("<model", "<!DOCTYPE model [<!ENTITY a \"b\">]><model", "expands no entities"),
        ("/3d/objects/A.model", "/3D/../../a.model", "lies outside the archive"),
        ("/3d/objects/A.model", "/3D/b.model", "has no part \"3D/b.model\""),
        ("p:path=\"/3d/objects/A.model\" objectid=\"3\"", "objectid=\"2\"", "is a component of itself"),
        ("<resources>", &"<a>".repeat(200), "levels of XML elements"),
        ("</build></model>", "", "the XML is cut off"),
        ("printable=", "a''b=", "is not a name in XML"),
        ("millimeter", "cubit", "\"cubit\" is not a unit"),
    ] {
        assert_says(&[changed(old, new)], words);
    }
    let twice = |id: u32| {
        format!(
            "<object id=\"{id}\"><components>{}</components></object>",
            format!("<component objectid=\"{}\"/>", id - 1).repeat(2)
        )
    };
    let bomb = model(
        "inch",
        &(format!("<object id=\"1\"/>{}", String::from_iter((2..60).map(twice)))),
        "<item objectid=\"59\"/>",
    );
    assert_says(&[error_of("a.3mf", archive(&[(ROOT, bomb)]))], "nodes is more than the limit");
    assert_says(&[error_of("a.3mf", archive(&[("../a.model", "")]))], "lies outside the archive");
    assert_says(&[error_of("a.3mf", &archive(&project())[..900])], "cut off");
}

#[test]
fn rows_read_the_same_however_they_are_spelled_and_a_bad_one_is_located() {
    let file = |mesh: &str| {
        let object = format!(r#"<object id="1">{mesh}</object>"#);
        archive(&[(ROOT, model("millimeter", &object, r#"<item objectid="1"/>"#))])
    };
    let mesh = TETRAHEDRON.replace(r#" pid="9" p1="1""#, "");
    let plain = world_polygons(&scene_of("a.3mf", file(&mesh)));
    let spellings = [
        ("\"", "'"),
        ("/>", " />"),
        (" y=", "\n y ="),
        ("=\"1", "=\" +1"),
        ("v2=\"", "v2=\"0000000000"),
        ("<vertex x=\"0\" y=\"1", "<!-- a --><vertex x=\"0\" y=\"1"),
    ];
    for (usual, other) in spellings {
        assert_eq!(world_polygons(&scene_of("a.3mf", file(&mesh.replace(usual, other)))), plain, "{other}");
    }
    assert_says(
        &[error_of("a.3mf", file(&mesh.replace("v2=\"2\" v3=\"1", "v2=\"4\" v3=\"1")))],
        "line 4, column 1: index 4",
    );
    assert_says(&[error_of("a.3mf", file(&mesh.replace("z=\"1", "z=\"1x")))], "line 3, column 28: \"1x\"");
}
