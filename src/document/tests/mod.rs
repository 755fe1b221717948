//! Documents, through the library's own functions.

mod history;
mod layout;
mod materials;
mod posing;
mod properties;
mod scripts;
mod shrinking;
mod tables;
mod volumes;

use glam::DVec3;
use serde_json::{Value, json};

use super::Document;
use crate::formats::tests::{Folder, assert_says, case, workshop};
use crate::scene::{Edit, Finding, FindingKind, NodeId, Outcome, PolygonId, Shape};

fn document_of(json: &Value) -> Document {
    Document::from_bytes("a.gltf", json.to_string().into_bytes()).unwrap()
}

fn cart() -> Document {
    Document::open(case("cart.gltf")).unwrap()
}

fn set(pointer: &str, value: Value) -> Edit {
    Edit::Set(pointer.into(), value)
}

fn bytes_of(document: &Document) -> Vec<u8> {
    document.to_bytes("a.glb").unwrap().0
}

fn saved_json(document: &Document) -> Value {
    serde_json::from_slice(&document.to_bytes("a.gltf").unwrap().0).unwrap()
}

fn reopened(document: &Document) -> Document {
    Document::from_bytes("a.glb", bytes_of(document)).unwrap()
}

fn run(document: &mut Document, script: impl AsRef<[u8]>) -> Result<Outcome, crate::FileError> {
    let folder = Folder::new();
    folder.write("edits.txt", script);
    document.apply_script(folder.path("edits.txt"))
}

/// A document of this JSON after the lines of a script, and what those warned of.
fn scripted(json: &Value, lines: &str) -> (Document, Vec<Finding>) {
    let mut document = document_of(json);
    let findings = run(&mut document, format!("raypick-script 1\n{lines}")).unwrap().findings;
    assert!(findings.iter().all(|finding| finding.kind != crate::FindingKind::Refused), "{findings:?}");
    (document, findings)
}

/// One member of each of a list's items.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().into_iter().flatten().map(|item| item[key].clone()).collect()
}

#[test]
fn many_rays_give_what_each_gives_alone() {
    let (document, rules) = (cart(), crate::Rules { all: true, ..Default::default() });
    let ray = |step: i32| crate::Ray {
        origin: DVec3::new(f64::from(step) * 0.01 - 5.0, 0.3, 5.0),
        direction: DVec3::Z * -f64::from(step % 700),
    };
    let rays: Vec<_> = (0..1200).map(ray).collect();
    let alone: Vec<_> = rays.iter().map(|&ray| document.pick_ray(ray, &rules)).collect();
    assert!(
        document.pick_rays(&rays, &rules) == alone
            && alone.iter().filter(|record| !record.hits.is_empty()).count() > 300
    );
}

#[test]
fn the_tree_its_transforms_and_its_bounds_can_be_read() {
    let document = cart();
    let (right, wheel) = (document.find("right").unwrap(), document.find("right/wheel").unwrap());
    assert_eq!(
        (document.roots()[1], document.children(right), document.parent(wheel)),
        (right, &[wheel][..], Some(right))
    );
    assert_eq!((document.world_transform(wheel).unwrap().translation.x, document.polygon_count(wheel)), (3.0, 12));
    assert_eq!(document.bounds(&[right]), Some([DVec3::new(2.0, -1.0, -1.0), DVec3::new(4.0, 1.0, 1.0)]));
    assert_eq!((document.bounds(&[NodeId(9)]), document.world_transform(NodeId(9))), (None, None));
}

#[test]
fn bytes_hold_the_side_files_or_name_them() {
    let (folder, mut json) = (Folder::new(), workshop());
    folder.write("data.bin", document_of(&json).scene.base.as_ref().unwrap().buffers[0].as_ref().unwrap());
    folder.write("red.png", crate::formats::tests::png([255, 0, 0, 255]));
    json["buffers"][0]["uri"] = json!("data.bin");
    json["images"][0] = json!({"uri": "red.png"});
    folder.write("a.gltf", json.to_string());
    let document = Document::open(folder.path("a.gltf")).unwrap();
    for name in ["b.gltf", "b.glb"] {
        let (bytes, findings) = document.to_bytes(name).unwrap();
        let again = Document::from_bytes(name, bytes).unwrap();
        assert!(
            findings.is_empty() && again.warnings().is_empty() && again.scene.materials[0].maps[0].is_some(),
            "{name}"
        );
    }
    assert_says(&document.to_bytes("b.obj").unwrap().1, "b.mtl");
    assert_eq!(folder.names(), ["a.gltf", "data.bin", "red.png"]);
}
