//! The scene's tables follow every edit, and agree with what a save writes.

use super::*;
use crate::scene::{Owner, Provenance};

/// Each animation's channels, as the name of what they drive and the property.
fn channels(document: &Document) -> Vec<Vec<(String, String)>> {
    let of_animation = |channels: &[crate::scene::Channel]| {
        let targets = channels.iter().filter_map(|channel| channel.target.as_ref());
        targets
            .map(|target| (document.scene.item_label(target.owner, target.index), target.path.clone()))
            .collect::<Vec<_>>()
    };
    document.scene.animations.iter().map(|all| of_animation(&all.channels)).filter(|all| !all.is_empty()).collect()
}

#[test]
fn channels_are_copied_and_deleted_with_their_nodes() {
    let mut document = document_of(&workshop());
    let (flag, names_flag) = (document.find("Flag").unwrap(), |document: &Document, name: &str| {
        channels(document).concat().iter().any(|channel| channel.0 == name)
    });
    document
        .edit(&[
            Edit::Duplicate(flag, "Twin".into()),
            Edit::CopyPolygons(flag, vec![PolygonId(0)], "Scrap".into()),
            Edit::Delete(flag),
        ])
        .unwrap();
    assert_eq!(["Flag", "Twin", "Scrap"].map(|name| names_flag(&document, name)), [false, true, true]);
    assert_eq!(channels(&document), channels(&reopened(&document)));
}

#[test]
fn an_import_brings_its_tables_and_their_items_can_be_edited() {
    let (mut document, guest) = (cart(), document_of(&workshop()));
    let made = document.edit(&[Edit::Paste(guest.file_as_clip())]).unwrap().nodes;
    assert_eq!((made.len(), channels(&document)), (guest.roots().len(), channels(&guest)));
    let values = [
        ("/materials/1/pbrMetallicRoughness/roughnessFactor", json!(0.125)),
        ("/cameras/0/name", json!("Eye")),
        ("/extensions/KHR_lights_punctual/lights/0/intensity", json!(9)),
        ("/animations/0/name", json!("Renamed")),
        ("/meshes/1/extras/a", json!(1)),
        ("/skins/0/name", json!("Rig")),
        ("/images/0/name", json!("Picture")),
    ];
    document.edit(&values.clone().map(|(pointer, value)| set(pointer, value))).unwrap();
    let again = reopened(&document);
    for (pointer, value) in values {
        assert_eq!(again.get(pointer).unwrap(), value, "{pointer}");
    }
    assert!(again.scene.materials[1].maps[0].is_some());
}

#[test]
fn a_copy_never_takes_its_originals_place() {
    let mut document = cart();
    let clip = document.copy(&[NodeId(1)]);
    document.edit(&[set("/materials/0/name", json!("newer")), Edit::Paste(clip.clone()), Edit::Paste(clip)]).unwrap();
    assert!(matches!(document.scene.node(NodeId(4)).unwrap().provenance, Provenance::CopyOf(_)));
    let materials = &saved_json(&document)["materials"];
    assert_eq!(
        (&materials[0]["name"], &materials[1]["name"], &materials[2]),
        (&json!("newer"), &json!("rubber"), &Value::Null)
    );
}

#[test]
fn variants_are_in_the_scene_and_those_of_one_name_become_one() {
    let mut document = Document::open(case("variants.gltf")).unwrap();
    let count = document.scene.count(Owner::Variant);
    document.import(case("variants.gltf")).unwrap();
    assert!(count > 0 && document.scene.count(Owner::Variant) == count);
    let mappings = |document: &Document| {
        document.scene.all_nodes().filter_map(|(_, node)| Some(node.model.as_ref()?.mappings.len())).collect::<Vec<_>>()
    };
    assert!(mappings(&document) == mappings(&reopened(&document)) && mappings(&document).iter().sum::<usize>() > 1);
}

#[test]
fn named_attributes_pass_through_edits_and_between_formats() {
    let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
                  property uchar class\nproperty double time\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n";
    let rows = "0 0 0 1 0.5\n1 0 0 2 1.5\n0 1 0 3 2.5\n1 1 0 4 16777217\n3 0 1 2\n3 1 3 2\n";
    let mut document = Document::from_bytes("a.ply", format!("{header}{rows}").into_bytes()).unwrap();
    document.apply(&Edit::DeletePolygons(NodeId(0), vec![PolygonId(0)])).unwrap();
    let (glb, findings) = document.to_bytes("a.glb").unwrap();
    assert!(matches!(&findings[..], [only] if only.message.contains("time is rounded")), "{findings:?}");
    let ply = Document::from_bytes("a.glb", glb).unwrap().to_bytes("b.ply").unwrap().0;
    let again = Document::from_bytes("b.ply", ply).unwrap();
    let attributes = &again.scene.node(NodeId(0)).unwrap().mesh().unwrap().attributes;
    let columns: Vec<_> =
        attributes.fields().map(|field| (field.name(), [0, 1, 2].map(|vertex| field.value(vertex)))).collect();
    assert_eq!(columns, [("class", [2.0, 3.0, 4.0]), ("time", [1.5, 2.5, 16_777_216.0])]);
    assert_says(&again.to_bytes("c.stl").unwrap().1, "class, time");
}
