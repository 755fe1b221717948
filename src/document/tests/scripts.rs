//! Writing scripts, reading them, and running them on the same file and on others.

use std::path::{Path, PathBuf};

use super::*;
use crate::document::recovery::{self, Written};
use crate::formats::Progress;
use crate::scene::Place;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn text_of(document: &Document) -> String {
    let folder = Folder::new();
    document.save_script(folder.path("edits.txt")).unwrap();
    String::from_utf8(folder.read("edits.txt")).unwrap()
}

fn names_of(document: &Document) -> String {
    document.nodes().map(|(_, name)| name).collect::<Vec<_>>().join(",")
}

const SAMPLE_NAMES: &str =
    "port,wheel,right,wheel,spare,box,lid,anchor,eye,Group,lid copy,box part,starboard,wheel,hat,cube";

#[test]
fn a_script_of_version_1_runs_whole() {
    let mut document = cart();
    assert_eq!(document.apply_script(sample("script-1.txt")).unwrap().findings, [""; 0]);
    assert_eq!(names_of(&document), SAMPLE_NAMES);
    assert_eq!(document.get("/nodes/eye/globalMatrix/12").unwrap(), 1.0);
    assert_eq!(["spare", "box"].map(|name| document.polygon_count(document.find(name).unwrap())), [3, 9]);
    assert!(document.undo() && bytes_of(&document) == bytes_of(&cart()));
}

#[test]
fn recovered_work_of_version_3_opens_whole_without_the_files_that_it_came_from() {
    let (mut document, refused) = recovery::read(&sample("recovery-3/work.json"), &Progress::default()).unwrap();
    assert_eq!((names_of(&document).as_str(), refused.len()), (SAMPLE_NAMES, 0));
    assert!(document.undo() && names_of(&document) == "left,wheel,right,wheel");
}

#[test]
fn damaged_work_is_refused_and_sources_that_are_no_longer_needed_go() {
    let (mut document, folder, mut written) = (document_of(&workshop()), Folder::new(), Written::default());
    document.apply(&Edit::Paste(document_of(&workshop()).file_as_clip())).unwrap();
    written.write(&document.story(), &folder.path("")).unwrap();
    assert_eq!(folder.names(), ["source-0", "source-1", "work.json"]);
    document.undo();
    written.write(&document.story(), &folder.path("")).unwrap();
    assert_eq!(folder.names(), ["source-0", "work.json"]);
    let whole = folder.read("source-0");
    for damaged in [&whole[..whole.len() / 2], &[&whole[..900], b"\x01", &whole[901..]].concat(), b""] {
        folder.write("source-0", damaged);
        assert_says(&[recovery::read(&folder.path("work.json"), &Progress::default()).err().unwrap()], "damaged");
    }
}

#[test]
fn a_script_reads_as_its_steps() {
    let mut document = cart();
    document.edit(&[Edit::Translate(NodeId(1), DVec3::Y), Edit::Hide(NodeId(2))]).unwrap();
    document.apply(&set("/materials/0/name", json!("line\nbreak"))).unwrap();
    document.apply(&set("/materials/0/doubleSided", json!(true))).unwrap();
    let expected = r#"raypick-script 1

# Edit wheel and 1 more
translate "left/wheel" [0.0,1.0,0.0]
hide "right"

# Edit rubber
set "/materials/rubber/name" "line\nbreak"

# Edit line"#;
    let text = text_of(&document);
    assert!(text.starts_with(expected) && text.lines().count() == 11, "{text}");
}

#[test]
fn every_node_is_found_again_whatever_its_name() {
    let names = ["", "a", "a", "a/a", "7", "/", "~0", "b", "#"];
    for seed in 0..30 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut nodes: Vec<_> = (0..14).map(|_| json!({"name": random.choice(names), "children": []})).collect();
        for child in 3..nodes.len() {
            nodes[random.usize(..child)]["children"].as_array_mut().unwrap().push(child.into());
        }
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes});
        let (mut document, mut again) = (document_of(&json), document_of(&json));
        document.apply(&Edit::Duplicate(NodeId(random.u32(..3)), "a".into())).unwrap();
        for node in 0..document.scene.nodes.len() {
            let edits = [
                Edit::Translate(NodeId::at(node), DVec3::X * node as f64),
                set(&format!("/nodes/{node}/extras/n"), json!(node)),
            ];
            document.edit(&edits).unwrap();
        }
        assert_eq!(run(&mut again, text_of(&document)).unwrap().findings, [""; 0], "seed {seed}");
        assert!(bytes_of(&again) == bytes_of(&document), "seed {seed}");
    }
}

#[test]
fn what_has_no_name_of_its_own_is_not_guessed_in_another_file() {
    let file = |names: &[&str]| {
        document_of(
            &json!({"asset": {"version": "2.0"}, "nodes": names.iter().map(|name| json!({"name": name})).collect::<Value>()}),
        )
    };
    let mut document = file(&["", "a", "a"]);
    document
        .edit(&[Edit::Hide(NodeId(0)), Edit::Hide(NodeId(2)), Edit::AddEmpty(String::new()), Edit::Hide(NodeId(3))])
        .unwrap();
    let mut other = file(&["new", "", "a", "a", "a"]);
    let findings = run(&mut other, text_of(&document)).unwrap().findings;
    assert_eq!(
        findings.iter().map(|finding| (finding.kind, finding.place.clone())).collect::<Vec<_>>(),
        [4, 5].map(|line| (FindingKind::Refused, Place::Line(line)))
    );
    assert_eq!(other.nodes().filter(|&(node, _)| other.scene.is_hidden(node)).collect::<Vec<_>>(), [(NodeId(5), "")]);
}

#[test]
fn files_are_named_from_the_scripts_folder_and_move_with_it() {
    let (mut document, folder) = (cart(), Folder::new());
    folder.write("job/parts/a b.gltf", std::fs::read(case("cube.gltf")).unwrap());
    folder.write("job/scripts/edits.txt", "");
    document.import(folder.path("job/parts/a b.gltf")).unwrap();
    document.save_script(folder.path("job/scripts/edits.txt")).unwrap();
    assert!(folder.read("job/scripts/edits.txt").ends_with(b"import \"../parts/a b.gltf\"\n"));
    std::fs::rename(folder.path("job"), folder.path("moved")).unwrap();
    let mut again = cart();
    again.apply_script(folder.path("moved/scripts/edits.txt")).unwrap();
    assert!(bytes_of(&again) == bytes_of(&document));
}

#[test]
fn a_paste_is_replayed_from_undone_steps_and_from_other_documents() {
    let (mut document, mut other) = (cart(), document_of(&workshop()));
    other.apply(&Edit::Translate(NodeId(0), DVec3::Y)).unwrap();
    document.apply(&Edit::Add(Shape::Cone, "hat".into())).unwrap();
    document.apply(&Edit::Scale(NodeId(4), DVec3::splat(2.0))).unwrap();
    let clips = [document.copy(&[NodeId(4)]), other.copy(&[NodeId(1)]), other.copy(&[NodeId(2)])];
    document.undo();
    document.edit(&clips.map(Edit::Paste)).unwrap();
    let mut again = cart();
    assert!(
        run(&mut again, text_of(&document))
            .unwrap()
            .findings
            .iter()
            .all(|finding| finding.kind != FindingKind::Refused)
    );
    assert!(bytes_of(&again) == bytes_of(&document));
}

#[test]
fn new_nodes_go_into_the_scene_that_was_shown() {
    let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}, {"nodes": [1]}], "nodes": [{}, {}]});
    let (mut document, mut again) = (document_of(&json), document_of(&json));
    for scene in [1, 0, 1] {
        document.show_scene(scene).unwrap();
        document.apply(&Edit::AddEmpty("new".into())).unwrap();
    }
    run(&mut again, text_of(&document)).unwrap();
    assert_eq!(saved_json(&again)["scenes"], json!([{"nodes": [0, 3]}, {"nodes": [1, 2, 4]}]));
}

#[test]
fn a_script_reads_the_same_as_editors_save_it() {
    let plain = "raypick-script 1\n\n  rename  \"left\"\t\"gauche é\" # the near side\n";
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for text in [
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.trim_end().into(),
        utf16,
    ] {
        let mut document = cart();
        run(&mut document, text).unwrap();
        assert_eq!(document.scene.name(NodeId(0)), "gauche é");
    }
}

#[test]
fn a_bad_script_names_its_line_and_the_cause() {
    let unreadable = [
        ("", "not an edit script"),
        ("raypick-script 2", "newer"),
        ("raypick-script 1\nhide left", "line 2: left is not JSON"),
        ("raypick-script 1\naside\nhide 0", "line 2: this block has no"),
        ("raypick-script 1\nend", "no block"),
    ];
    for (text, words) in unreadable {
        assert_says(&[run(&mut cart(), text).unwrap_err()], words);
    }
    let refused = [
        ("explode 0", "is no edit"),
        ("translate 0", "offset is missing"),
        ("translate 0 [1,2]", "won't do as its offset"),
        ("hide 0 1", "too many"),
        ("hide \"wheel\"", "2 nodes are named"),
        ("flip-polygons 1 \"0-4000000000\"", "no polygon 12"),
        ("move-vertices 1 \"99\" {}", "no vertex 99"),
        ("add-camera \"a\" {\"type\":\"perspective\"}", "needs perspective/yfov"),
        ("paste 1", "nothing has been copied"),
        ("import \"none.glb\"", "none.glb"),
    ];
    for (line, words) in refused {
        let findings = run(&mut cart(), format!("raypick-script 1\n{line}")).unwrap().findings;
        assert_says(&findings, words);
        assert_says(&findings, "line 2");
    }
}

/// Records the edits in one file and applies them to another. Returns that, and how many lines were refused.
fn carried_over(recorded_on: &Value, edits: &[Edit], applied_to: &Value) -> (Document, usize) {
    let with_asset = |json: &Value| {
        let mut json = json.clone();
        json["asset"] = json!({"version": "2.0"});
        document_of(&json)
    };
    let (mut first, mut second) = (with_asset(recorded_on), with_asset(applied_to));
    first.edit(edits).unwrap();
    let findings = run(&mut second, text_of(&first)).unwrap().findings;
    (second, findings.iter().filter(|finding| finding.kind == FindingKind::Refused).count())
}

#[test]
fn what_has_no_name_is_found_by_the_node_that_has_it() {
    let lens = json!({"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}});
    let file = |[first, second]: [&str; 2]| {
        let parent = |name, child, camera| json!({"name": name, "children": [child], "camera": camera});
        json!({"nodes": [parent(first, 1, 0), {}, parent(second, 3, 1), {}], "cameras": [lens, lens]})
    };
    let edits = [Edit::Rename(NodeId(1), "left child".into()), set("/cameras/0/perspective/yfov", json!(0.5))];
    let (document, refused) = carried_over(&file(["L", "R"]), &edits, &file(["R", "L"]));
    assert_eq!((names_of(&document).as_str(), refused), ("R,,L,left child", 0));
    assert_eq!([0, 1].map(|camera| document.get(format!("/cameras/{camera}/perspective/yfov")).unwrap()), [1.0, 0.5]);
}

#[test]
fn a_scene_is_found_by_its_name() {
    let file = |names: [&str; 2]| json!({"scene": 0, "scenes": names.map(|name| json!({"name": name}))});
    let (document, refused) =
        carried_over(&file(["Day", "Night"]), &[set("/scene", json!(1))], &file(["Night", "Day"]));
    assert_eq!((document.get("/scene").unwrap(), refused), (json!(0), 0));
}

#[test]
fn a_line_that_relies_on_a_refused_one_is_refused_too() {
    let file = |names: &[&str]| json!({"nodes": names.iter().map(|name| json!({"name": name})).collect::<Value>()});
    let edits = [Edit::Rename(NodeId(0), "kept".into()), Edit::Delete(NodeId(1))];
    let (document, refused) = carried_over(&file(&["bolt", "bolt"]), &edits, &file(&["bolt"]));
    assert_eq!((names_of(&document).as_str(), refused), ("bolt", 2));

    let edits =
        [Edit::Duplicate(NodeId(0), "".into()), Edit::AddEmpty("".into()), Edit::Rename(NodeId(1), "copy".into())];
    let (document, refused) = carried_over(&file(&["gone"]), &edits, &file(&["other"]));
    assert_eq!((names_of(&document).as_str(), refused), ("other,", 2));
}

#[test]
fn a_colour_without_quotes_and_a_polygon_of_two_sides_are_refused() {
    let error = run(&mut cart(), "raypick-script 1\nset \"/materials/0/emissiveFactor\" #FF0000").unwrap_err();
    assert_says(&[error], "a colour stands in double quotes");
    assert_says(&run(&mut cart(), "raypick-script 1\nadd {\"polygon\":2} \"a\"").unwrap().findings, "3 to 4096 sides");
}
