//! Merging, pruning, and making images smaller.

use base64::Engine;
use image::{Rgba, RgbaImage};

use super::*;
use crate::formats::{self, Group, Progress};

fn wasteful() -> Value {
    serde_json::from_slice(&std::fs::read(case("wasteful.gltf")).unwrap()).unwrap()
}

fn noise(width: u32, height: u32, alpha: u8) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = RgbaImage::from_fn(width, height, |_, _| Rgba([random.u8(..), random.u8(..), random.u8(..), alpha]));
    formats::encode_png(&pixels).unwrap()
}

/// The workshop, with one file as Paint's colour and another as Cloth's.
fn with_images(files: [&[u8]; 2]) -> Value {
    let (mut json, base64) = (workshop(), base64::engine::general_purpose::STANDARD);
    json["images"] = files.map(|file| json!({"uri": format!("data:image/png;base64,{}", base64.encode(file))})).into();
    json["textures"] = json!([{"source": 0}, {"source": 1}]);
    json["materials"][1]["pbrMetallicRoughness"] = json!({"baseColorTexture": {"index": 1}});
    json
}

/// The size and the file of each image, once it is saved and opened again.
fn images_of(document: &Document) -> Vec<([u32; 2], Vec<u8>)> {
    let scene = reopened(document).scene;
    let images = scene.images.iter().map(|image| image.content.as_ref().unwrap());
    images.map(|image| (image.size(), image.encoded().unwrap().to_vec())).collect()
}

#[test]
fn scaling_keeps_proportions_and_the_bytes_of_an_image_that_is_small_enough() {
    let small = noise(16, 16, 255);
    let images = images_of(&scripted(&with_images([&noise(64, 32, 255), &small]), "max-texture 16").0);
    assert_eq!((images[0].0, &images[1].1), ([16, 8], &small));
}

#[test]
fn webp_is_declared_and_is_not_encoded_a_second_time() {
    let json = with_images([&noise(64, 64, 255), &noise(32, 32, 128)]);
    let (document, _) = scripted(&json, r#"encode-images "webp" 80"#);
    let saved = saved_json(&document);
    assert_eq!(saved["textures"][0], json!({"extensions": {"EXT_texture_webp": {"source": 0}}}));
    assert_eq!(saved["extensionsRequired"], json!(["EXT_texture_webp"]));
    assert_eq!(images_of(&scripted(&saved, r#"encode-images "webp" 80"#).0), images_of(&document));

    let back = saved_json(&scripted(&saved, r#"encode-images "jpeg" 5"#).0);
    assert!(back["textures"] == json["textures"] && !back.to_string().contains("EXT_texture_webp"), "{back}");
}

#[test]
fn jpeg_spares_an_image_whose_alpha_shows() {
    let clear = noise(32, 32, 128);
    let mut json = with_images([&noise(64, 64, 128), &clear]);
    json["materials"][1]["alphaMode"] = json!("BLEND");
    let (document, findings) = scripted(&json, r#"encode-images "jpeg" 80"#);
    let images = images_of(&document);
    assert!(images[0].1.starts_with(b"\xFF\xD8") && images[1].1 == clear);
    assert_says(&findings, "JPEG can't hold its alpha");
}

#[test]
fn materials_that_differ_in_an_unknown_extension_are_not_merged() {
    let mut json = workshop();
    let cloth = |name: &str, weave: &str| json!({"name": name, "extensions": {"ACME_cloth": {"weave": weave}}});
    json["materials"] = json!([cloth("a", "twill"), cloth("b", "satin"), cloth("c", "twill")]);
    json["meshes"][2]["primitives"][0]["material"] = json!(2);
    let saved = saved_json(&scripted(&json, "merge-duplicates").0);
    assert_eq!(saved["materials"], json!([cloth("a", "twill"), cloth("b", "satin")]));
    assert_eq!(saved["meshes"][2]["primitives"][0]["material"], 0);
}

#[test]
fn what_an_unknown_extension_may_name_is_not_pruned() {
    let mut json = workshop();
    json["materials"].as_array_mut().unwrap().extend([json!({"name": "Far"}), json!({"name": "Spare"})]);
    let names = |json: &Value| each(&saved_json(&scripted(json, "prune").0)["materials"], "name");
    assert_eq!(names(&json), json!(["Paint", "Cloth"]));
    json["nodes"][1]["extensions"] = json!({"ACME_levels": {"far": 2}});
    // A placeholder keeps the numbering.
    assert_eq!(names(&json), json!(["Paint", "Cloth", "Far", null]));
    assert_says(&scripted(&json, "prune").1, "ACME_levels may name them");
}

#[test]
fn each_step_is_undone_to_the_same_bytes_and_leaves_names_and_extras() {
    let mut json = wasteful();
    json["extras"] = json!({"order": "A 17"});
    json["nodes"][0]["extensions"] = json!({"ACME_tag": {"text": "left  side"}});
    let steps =
        ["merge-duplicates", "prune", "max-texture 1", r#"encode-images "jpeg" 50"#, r#"compress "draco""#, "embed"];
    for step in steps {
        let (mut document, _) = scripted(&json, step);
        let saved = saved_json(&document);
        assert_eq!(saved["extras"], json["extras"], "{step}");
        assert!(
            ["name", "extensions"].iter().all(|key| each(&saved["nodes"], key) == each(&json["nodes"], key)),
            "{step}"
        );
        document.undo();
        assert!(bytes_of(&document) == bytes_of(&document_of(&json)), "{step}");
    }
}

#[test]
fn the_breakdown_is_that_of_the_saved_file() {
    let files = [noise(64, 32, 255), noise(16, 16, 255)];
    let (document, _) = scripted(&with_images([&files[0], &files[1]]), "embed");
    let footprint = formats::measure(&document.scene, "a.glb".as_ref(), &Progress::default()).unwrap();
    assert_eq!(footprint.bytes, bytes_of(&document).len());
    // Four bytes a pixel, and a third more for the mipmaps.
    let on_gpu = 64 * 32 * 4 * 4 / 3 + 16 * 16 * 4 * 4 / 3;
    assert_eq!(footprint.bytes_of(Group::Images), [files[0].len() + files[1].len(), on_gpu]);
    assert!(Group::ALL.iter().all(|&group| footprint.bytes_of(group)[0] > 0));
}

#[test]
fn a_prune_keeps_the_bounds_of_positions_and_times_alone() {
    let (mut json, bounded) = (workshop(), |json: &Value| each(&json["accessors"], "max"));
    let (before, normals) = (bounded(&json), json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"].as_u64());
    json["accessors"][normals.unwrap() as usize]["max"] = json!([0, 0, 1]);
    assert_eq!(bounded(&saved_json(&scripted(&json, "prune").0)), before);
}

#[test]
fn webp_keeps_the_colour_under_clear_pixels_where_that_shows() {
    let red = formats::encode_png(&RgbaImage::from_fn(64, 64, |x, y| {
        if x < 16 {
            Rgba([(x * y) as u8, (y * y) as u8, 0, 255])
        } else {
            Rgba([if x < 40 { 0 } else { 255 }, 0, 0, 0])
        }
    }));
    let (document, _) = scripted(&with_images([&red.unwrap(), &noise(8, 8, 255)]), r#"encode-images "webp" 80"#);
    let file = &images_of(&document)[0].1;
    assert!(file.starts_with(b"RIFF") && image::load_from_memory(file).unwrap().into_rgba8()[(60, 30)][0] > 240);
}

#[test]
fn scaling_a_cutout_keeps_its_hidden_colour_out_of_what_shows() {
    let leaf = RgbaImage::from_fn(64, 4, |x, _| if x < 30 { Rgba([0, 255, 0, 255]) } else { Rgba([255, 0, 0, 0]) });
    let mut json = with_images([&formats::encode_png(&leaf).unwrap(), &noise(8, 8, 255)]);
    json["materials"][0]["alphaMode"] = json!("MASK");
    let file = &images_of(&scripted(&json, "max-texture 16").0)[0].1;
    let pixels = image::load_from_memory(file).unwrap().into_rgba8();
    let Rgba([red, green, _, alpha]) = pixels[(7, 0)];
    assert!(red == 0 && green > 250 && (100..155).contains(&alpha) && pixels[(15, 0)] == Rgba([255, 0, 0, 0]));
}
