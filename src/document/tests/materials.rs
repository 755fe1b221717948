//! Slots, textures and variants: what each edit changes, and what it must leave alone.

use super::*;
use crate::formats::tests::png;
use crate::scene::{ImageFile, MaterialId};

const COLOR: &str = "/materials/Paint/pbrMetallicRoughness/baseColorTexture";

fn image(name: &str, color: [u8; 4]) -> ImageFile {
    ImageFile::from_bytes(name, png(color)).unwrap()
}

fn mappings_of(json: &Value, node: usize, slot: usize) -> &Value {
    let mesh = &json["meshes"][json["nodes"][node]["mesh"].as_u64().unwrap() as usize];
    &mesh["primitives"][slot]["extensions"]["KHR_materials_variants"]["mappings"]
}

#[test]
fn a_script_of_version_1_dresses_and_shrinks_a_scene() {
    let mut document = document_of(&workshop());
    document.apply_script(case("../samples/script-1-materials.txt")).unwrap();
    let json = saved_json(&document);
    assert_eq!(each(&json["materials"], "name"), json!(["Paint", "Cloth", "Brass"]));
    assert_eq!(each(&json["images"], "name"), json!([null, "palette"]));
    assert_eq!(reopened(&document).variants().collect::<Vec<_>>(), ["Day", "Night"]);
    assert!(document.undo() && bytes_of(&document) == bytes_of(&document_of(&workshop())));
}

#[test]
fn an_assignment_changes_one_slot_of_one_node() {
    let mut json = workshop();
    let primitive = json["meshes"][1]["primitives"][0].clone();
    json["meshes"][1]["primitives"] = json!([primitive, primitive]);
    let saved = saved_json(&scripted(&json, r#"assign-slot "Flag" 1 "Paint" null"#).0);
    let materials = |node: usize| {
        each(&saved["meshes"][saved["nodes"][node]["mesh"].as_u64().unwrap() as usize]["primitives"], "material")
    };
    assert_eq!([materials(2), materials(6)], [json!([1, 0]), json!([1, 1])]);
    // Paint's texture needs coordinates, which Flag lacks.
    let (added, kept) = saved["accessors"].as_array().unwrap().split_last().unwrap();
    assert!(json["accessors"] == json!(kept) && added["type"] == "VEC2" && saved["materials"] == json["materials"]);
    let refused = document_of(&json).apply(&Edit::AssignSlot(NodeId(2), 2, Some(MaterialId(0)), None));
    assert_says(&[refused.unwrap_err()], "Flag has no slot 2");
}

#[test]
fn a_new_image_goes_into_one_slot_with_its_own_bytes() {
    let mut json = workshop();
    json["materials"][1]["emissiveTexture"] = json!({"index": 0});
    let mut document = document_of(&json);
    document.apply(&Edit::SetTexture(COLOR.into(), image("moss.png", [0, 90, 0, 255]))).unwrap();
    let saved = saved_json(&document);
    assert_eq!(saved["textures"], json!([{"source": 0, "sampler": 0}, {"source": 1, "sampler": 0}]));
    json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = json!(1);
    assert_eq!(saved["materials"], json["materials"]);
    assert!(memchr::memmem::find(&bytes_of(&document), &png([0, 90, 0, 255])).is_some());

    document.apply(&Edit::Unset("/materials/Cloth/emissiveTexture".into())).unwrap();
    assert_eq!(each(&saved_json(&document)["images"], "name"), json!(["moss"]));
}

#[test]
fn a_sampler_is_set_for_one_slot() {
    let mut json = workshop();
    json["materials"][1]["emissiveTexture"] = json!({"index": 0});
    let saved = saved_json(&scripted(&json, &format!(r#"set-sampler "{COLOR}" {{"magFilter":9728}}"#)).0);
    assert_eq!(saved["samplers"], json!([{"wrapS": 33071}, {"wrapS": 33071, "magFilter": 9728}]));
    assert_eq!(saved["textures"], json!([{"source": 0, "sampler": 0}, {"source": 0, "sampler": 1}]));
}

#[test]
fn a_damaged_or_oversized_image_is_refused_by_name() {
    let (whole, mut jpeg) = (png([1, 2, 3, 255]), Vec::new());
    let noise = image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([(x * y) as u8, (x * 7) as u8, y as u8]));
    noise.write_to(&mut std::io::Cursor::new(&mut jpeg), image::ImageFormat::Jpeg).unwrap();
    let mut huge = whole.clone();
    huge[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    let checksum = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.to_be_bytes());
    for bytes in [&whole[..40], &jpeg[..jpeg.len() - 200], &huge, b"", b"v 0 0 0"] {
        let error = ImageFile::from_bytes("wood.png", bytes.to_vec()).unwrap_err();
        assert_says(&[error], "wood.png: this is no image that can be used");
    }
    assert!(ImageFile::from_bytes("wood.jpg", jpeg).is_ok());
}

#[test]
fn a_texture_that_can_not_show_says_why() {
    let (_, findings) = scripted(&workshop(), r#"use-image "/materials/Cloth/emissiveTexture" 0"#);
    assert_says(&findings, "Flag has no UV set 0");
    assert_says(&findings, "the emissiveFactor of Cloth is zero");
    let refused = document_of(&workshop()).apply(&Edit::SetTexture("/materials/0/name".into(), image("a.png", [0; 4])));
    assert_says(&[refused.unwrap_err()], "is no texture slot");
}

#[test]
fn deleting_a_material_takes_what_only_it_had() {
    let saved = saved_json(&scripted(&workshop(), r#"delete-material "Paint""#).0);
    assert_eq!(each(&saved["materials"], "name"), json!(["Cloth"]));
    assert_eq!([0, 1].map(|mesh| each(&saved["meshes"][mesh]["primitives"], "material")), [json!([null]), json!([0])]);
    assert!(["images", "textures", "samplers"].iter().all(|list| saved.get(list).is_none()), "{saved}");
}

#[test]
fn variants_are_added_renamed_and_deleted_with_their_mappings() {
    let lines = r#"add-variant "Day" null
        assign-slot "Flag" 0 "Paint" "Day"
        add-variant "Night" "Day"
        add-variant "Dusk" null
        assign-slot "Plate" 0 "Cloth" "Dusk""#;
    let (document, _) = scripted(&workshop(), lines);
    let saved = saved_json(&document);
    assert_eq!(*mappings_of(&saved, 2, 0), json!([{"material": 0, "variants": [0, 1]}]));
    assert_eq!((mappings_of(&saved, 6, 0), &saved["materials"]), (&Value::Null, &workshop()["materials"]));

    let lines = r#"delete-variant "Day"
        set "/extensions/KHR_materials_variants/variants/Dusk/name" "Dawn""#;
    let saved = saved_json(&scripted(&saved, lines).0);
    assert_eq!(saved["extensions"]["KHR_materials_variants"]["variants"], json!([{"name": "Night"}, {"name": "Dawn"}]));
    assert_eq!(*mappings_of(&saved, 2, 0), json!([{"material": 0, "variants": [0]}]));
    assert_eq!(*mappings_of(&saved, 1, 0), json!([{"material": 1, "variants": [1]}]));

    let (mut document, _) = scripted(&saved, "");
    assert_says(&[document.apply(&Edit::AddVariant("Night".into(), None)).unwrap_err()], "already");
    let bare = saved_json(&scripted(&saved, "delete-variant \"Night\"\ndelete-variant \"Dawn\"").0);
    assert!(!bare.to_string().contains("KHR_materials_variants"), "{bare}");
}

#[test]
fn a_texture_of_an_obj_is_written_into_its_library_beside_all_that_stays() {
    let folder = Folder::new();
    folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wall\nf 1/1 2/1 3/1\n");
    folder.write("a.mtl", "# Mine\nnewmtl wall\nKd 1 1 1\nmap_Kd old.png\nmap_Ns gloss.png\n");
    folder.write("old.png", png([9; 4]));
    let mut document = Document::open(folder.path("a.obj")).unwrap();
    let slot = COLOR.replace("Paint", "wall");
    document.apply(&Edit::SetTexture(slot.as_str().into(), image("moss.png", [0, 90, 0, 255]))).unwrap();
    document.save(folder.path("a.obj")).unwrap();
    let model = String::from_utf8(folder.read("a.obj")).unwrap();
    let library = model.lines().find_map(|line| line.strip_prefix("mtllib ")).unwrap();
    let library = String::from_utf8(folder.read(library)).unwrap();
    let file = library.lines().find_map(|line| line.strip_prefix("map_Kd ")).unwrap();
    assert_eq!((folder.read(file), folder.read("old.png")), (png([0, 90, 0, 255]), png([9; 4])));
    assert!(library.starts_with("# Mine\n") && library.contains("map_Ns gloss.png\n"), "{library}");
}
