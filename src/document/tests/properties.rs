//! Getting, setting and unsetting, by the table of properties.

use std::path::Path;

use super::*;
use crate::scene::property::Type;
use crate::scene::{MapKind, Owner, Pointer, Property};

/// A value that the property takes, and that no file is likely to have.
fn other_value(property: Property, current: &Value) -> Option<Value> {
    let number = |range: crate::scene::property::Range| {
        let grown = current.as_f64().map(|now| now * 1.015625).filter(|&grown| grown != 0.0);
        grown.into_iter().chain([0.015625, 1.015625]).find(|&number| range.contains(number))
    };
    Some(match property.spec().kind {
        _ if property == Property::PerspectiveFar => json!(12_345_678.0),
        // These two change what else their owner has.
        _ if [Property::LightType, Property::Matrix].contains(&property) => return None,
        Type::Text => json!("Näme \"1\""),
        Type::Flag => json!(*current != true),
        Type::Switch => json!({}),
        Type::Choice(words) => json!(words.iter().find(|word| current != *word)),
        Type::Code(codes) => json!(codes.iter().find(|code| current != *code)),
        Type::Whole => json!(0),
        Type::Number(range) | Type::Angle(range) => json!(number(range)),
        Type::Vector(length, _) | Type::Color(length, _) => json!([0.3125, 0.4375, 0.5625, 0.6875][..length]),
        Type::Quaternion => json!([0.5, 0.5, -0.5, 0.5]),
        Type::Weights => current.as_array()?.iter().map(|_| 0.3125).collect(),
        Type::Matrix | Type::Texture => return None,
    })
}

/// The pointers to the values that differ.
fn differences(old: &Value, new: &Value, place: &Pointer, found: &mut Vec<String>) {
    let keys: std::collections::BTreeSet<_> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|all| all.keys()).collect();
    match (old, new) {
        _ if old == new => {}
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                differences(old, new, &place.key(&index.to_string()), found);
            }
        }
        _ if keys.is_empty() => found.push(place.0.clone()),
        _ => {
            for key in keys {
                differences(&old[key], &new[key], &place.key(key), found);
            }
        }
    }
}

/// Each property of the first and last item of each kind, and an extra of each. Returns how many were set.
fn set_each_property_of(path: &Path) -> usize {
    let (original, folder) = (Document::open(path).unwrap(), Folder::new());
    let out = folder.path("out").with_extension(path.extension().unwrap());
    let saved = |document: &Document| {
        document.save(&out).unwrap();
        let again = Document::open(&out).unwrap();
        let file = again.scene.base.clone().unwrap();
        (serde_json::from_slice::<Value>(&file.json).unwrap(), file.buffers.clone(), again)
    };
    let ((json, buffers, _), mut count) = (saved(&original), 0);
    for owner in Owner::LISTS.map(|list| list.0).into_iter().chain([Owner::Root]) {
        let last = original.scene.count(owner).checked_sub(1);
        for index in last.into_iter().flat_map(|last| std::collections::BTreeSet::from([0, last])) {
            let item = Pointer::to(owner, index);
            let values = Property::of(owner).filter_map(|property| {
                let pointer = item.path(&property.spec().path.replace('*', "pbrMetallicRoughness/baseColorTexture"));
                let keys: Vec<_> = pointer.0[item.0.len() + 1..].split('/').collect();
                let parent = property.needed_parent(&keys).map(|length| item.path(&keys[..length].join("/")));
                let value = other_value(property, &original.get(pointer.clone()).unwrap_or_default())?;
                parent.is_none_or(|parent| original.get(parent).is_ok()).then_some((pointer, value))
            });
            for (pointer, value) in values.chain([(item.path("extras/stock/count"), json!([3, null]))]) {
                let (mut document, about) = (original.clone(), format!("{} {pointer}", path.display()));
                document
                    .apply(&Edit::Set(pointer.clone(), value.clone()))
                    .unwrap_or_else(|error| panic!("{about}: {error}"));
                let (new_json, new_buffers, again) = saved(&document);
                let mut changed = Vec::new();
                differences(&json, &new_json, &Pointer::from(""), &mut changed);
                // A node's matrix stands for its three parts, and a scene that the file lacked has to be listed.
                let is_in_matrix = owner == Owner::Node && json["nodes"][index]["matrix"].is_array();
                let is_expected = |place: &String| {
                    place.starts_with(&pointer.0)
                        || place.starts_with("/extensionsUsed")
                        || (is_in_matrix && place.starts_with(&item.key("matrix").0))
                        || (json["scenes"].is_null() && place == "/scenes")
                };
                assert!(changed.iter().all(is_expected) && new_buffers == buffers, "{about}: {changed:?}");
                assert!(is_in_matrix || again.get(pointer).unwrap() == value, "{about}");
                let used = new_json["extensionsUsed"].to_string();
                assert!(
                    changed
                        .iter()
                        .flat_map(|place| place.split('/'))
                        .filter(|key| key.starts_with("KHR_"))
                        .all(|name| used.contains(name)),
                    "{about}"
                );
                count += 1;
            }
        }
    }
    count
}

#[test]
fn setting_a_property_changes_only_that_property() {
    let workshop = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/formats/workshop.gltf");
    assert!(
        [workshop, case("cart.gltf"), case("no-scenes.gltf")]
            .iter()
            .map(|path| set_each_property_of(path))
            .sum::<usize>()
            > 150
    );
}

#[test]
#[ignore = "it needs a folder of models, which RAYPICK_MODELS names"]
fn setting_a_property_changes_only_that_property_in_other_models() {
    let (mut waiting, mut counts) =
        (vec![std::path::PathBuf::from(std::env::var_os("RAYPICK_MODELS").unwrap())], Vec::new());
    while let Some(path) = waiting.pop() {
        waiting.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
            counts.push(set_each_property_of(&path));
        }
    }
    eprintln!("{} properties in {} files", counts.iter().sum::<usize>(), counts.len());
    assert!(!counts.is_empty());
}

#[test]
fn every_default_is_a_value_that_its_property_takes() {
    let mut json = workshop();
    json["materials"][0] = json!({"normalTexture": {"index": 0}, "occlusionTexture": {"index": 0}, "extensions": {"KHR_materials_clearcoat": {"clearcoatNormalTexture": {"index": 0}}}});
    json["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({"type": "spot", "spot": {}});
    json["samplers"] = json!([{}]);
    for &property in Property::ALL.iter().filter(|property| !property.default().is_null()) {
        let pointer =
            Pointer::to(property.spec().owner.unwrap(), 0).path(&property.spec().path.replace('*', "normalTexture"));
        assert_eq!(document_of(&json).apply(&Edit::Set(pointer, property.default())).map(drop), Ok(()), "{property:?}");
    }
}

#[test]
fn unsetting_gives_the_file_back() {
    let pointers = [
        "/materials/0/extensions/KHR_materials_ior/ior",
        "/materials/0/pbrMetallicRoughness/metallicFactor",
        "/nodes/0/extras/a",
        "/asset/extras/a",
    ];
    let mut document = cart();
    document.edit(&pointers.map(|pointer| set(pointer, json!(1)))).unwrap();
    document.edit(&pointers.map(|pointer| Edit::Unset(pointer.into()))).unwrap();
    assert!(document.to_bytes("cart.gltf").unwrap().0 == std::fs::read(case("cart.gltf")).unwrap());
}

#[test]
fn a_refusal_names_the_property_and_what_it_takes() {
    let refusals = [
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", json!("rough"), "a number from 0 to 1"),
        ("/materials/0/extensions/KHR_materials_ior/ior", json!(0.5), "of 1 or more, or 0"),
        ("/materials/0/emissiveFactor", json!([1, 1]), "a list of 3 numbers from 0 to 1"),
        ("/materials/0/emissiveFactor", json!("#12345"), "#RRGGBB"),
        ("/materials/0/alphaMode", json!("blend"), "\"BLEND\""),
        ("/materials/0/roughness", json!(1), "did you mean pbrMetallicRoughness/roughnessFactor"),
        ("/materials/1/normalTexture/scale", json!(1), "no normalTexture"),
        ("/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord", json!(1), "has no UV set 1"),
        ("/materials/9/name", json!("a"), "no material 9"),
        ("/nodes/0/rotation", json!([1, 1, 1, 1]), "length is 1"),
        ("/nodes/0/translation/3", json!(1), "no such part"),
        ("/nodes/0/translation", json!([1e300, 0, 0]), "3 numbers"),
        ("/nodes/0/mesh", json!(1), "can be changed"),
        ("/nodes/Plate/weights", json!([0, 0, 0, 0, 0]), "each morph target"),
        ("/nodes/0/extras/raypick/sphere", json!({"center": [0, 0, 0], "radius": -1}), "radius"),
        ("/cameras/0/perspective/znear", json!(1e9), "below zfar"),
        ("/cameras/0/orthographic/xmag", json!(1), "no orthographic"),
        ("/scene", json!(4), "no scene 4"),
        ("nodes/0/name", json!("a"), "slash"),
    ];
    let mut json = workshop();
    json["cameras"][0]["perspective"]["zfar"] = json!(100);
    for (pointer, value, words) in refusals {
        assert_says(&[document_of(&json).apply(&set(pointer, value)).unwrap_err()], words);
    }
    assert_says(
        &[document_of(&json).apply(&Edit::Unset("/cameras/0/perspective/yfov".into())).unwrap_err()],
        "requires",
    );
}

#[test]
fn a_hex_colour_keeps_the_alpha_and_a_part_keeps_the_others() {
    let (mut document, color) = (cart(), "/materials/rubber/pbrMetallicRoughness/baseColorFactor");
    document.edit(&[set(&format!("{color}/3"), json!(0.5)), set(color, json!("#00ff00"))]).unwrap();
    assert_eq!(document.get(color).unwrap(), json!([0.0, 1.0, 0.0, 0.5]));
    assert_eq!(document.scene.materials[0].base_color, glam::Vec4::new(0.0, 1.0, 0.0, 0.5));
}

#[test]
fn what_is_set_is_the_scenes_at_once() {
    let mut document = document_of(&workshop());
    let light = "/extensions/KHR_lights_punctual/lights/0";
    let edits = [
        set("/cameras/0/perspective/yfov", json!(std::f64::consts::FRAC_PI_2)),
        set(light, json!({"type": "spot", "color": "#FFFFFF", "intensity": 7})),
        set(
            "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset",
            json!([0.5, 0]),
        ),
        set("/nodes/Plate/weights/0", json!(1)),
        Edit::FlipPolygons(NodeId(1), vec![PolygonId(0)]),
        set("/nodes/Plate/weights/0", json!(0.75)),
    ];
    let before = document.bounds(&[NodeId(1)]);
    document.edit(&edits).unwrap();
    let (scene, lamp) = (&document.scene, document.find("Lamp").unwrap());
    assert_eq!(scene.lens(lamp).unwrap().projection, crate::scene::Projection::Perspective(90.0));
    assert!(
        matches!(scene.light(lamp).unwrap(), light if light.radiance.x == 7.0 && matches!(light.kind, crate::scene::LightKind::Spot(..)))
    );
    assert_eq!(scene.materials[0].map(MapKind::BaseColor).unwrap().transform.translation.x, 0.5);
    assert!(
        document.bounds(&[NodeId(1)]) != before
            && document.bounds(&[NodeId(1)]) == reopened(&document).bounds(&[NodeId(1)])
    );
}

#[test]
fn extras_that_are_replaced_whole_leave_spheres_and_markers_alone() {
    let mut document = cart();
    document.apply(&set("/nodes/right/extras/raypick/markers/-", json!({"name": "a", "point": [0, 0, 0]}))).unwrap();
    let mut document = reopened(&document);
    for edit in [Edit::Unset("/nodes/right/extras".into()), set("/nodes/right/extras", json!({"b": 1}))] {
        document.apply(&edit).unwrap();
        assert_eq!(reopened(&document).get("/nodes/right/extras/raypick/markers/0/name").unwrap(), "a");
    }
    document.apply(&set("/nodes/right/extras", json!(5))).unwrap();
    assert_says(&document.to_bytes("a.glb").unwrap().1, "markers");
}

#[test]
fn a_format_without_room_for_a_property_says_so() {
    for (pointer, words) in
        [("/nodes/0/extras/a", "extras"), ("/materials/back/extensions/KHR_materials_ior/ior", "material extensions")]
    {
        let mut document = Document::open(case("wall.obj")).unwrap();
        document.apply(&set(pointer, json!(2))).unwrap();
        assert_says(&document.to_bytes("a.obj").unwrap().1, words);
        assert_eq!(reopened(&document).get(pointer).unwrap(), 2);
    }
}

#[test]
fn all_of_the_file_can_be_read_and_some_more() {
    let (document, json) = (document_of(&workshop()), workshop());
    for pointer in [
        "/accessors/2",
        "/meshes/0",
        "/materials",
        "/cameras/0",
        "/skins/0",
        "/animations/0",
        "/textures/0",
        "/images/0",
        "/asset",
        "/extensionsUsed",
        "/scenes/0",
    ] {
        assert_eq!(Some(&document.get(pointer).unwrap()), json.pointer(pointer), "{pointer}");
    }
    assert_eq!([document.get("/nodes.length"), document.get("/nodes/Plate/parent")], [Ok(json!(7)), Ok(json!(0))]);
    assert_eq!(document.get("/nodes/Bench~1Plate/globalMatrix").unwrap().as_array().unwrap().len(), 16);
    assert_eq!(document.get("/animations/0/samplers/0/times").unwrap(), json!([0.0, 1.0]));
    assert!(document.get("/nodes/0/camera").is_err() && document.get("/nodes/0/nonsense").is_err());
}

#[test]
fn what_no_edit_sets_has_its_default_too() {
    let document = cart();
    assert_eq!(document.get("/meshes/0/primitives/0/mode").unwrap(), 4);
    assert_eq!(document.get("/accessors/0/normalized").unwrap(), false);
    assert!(document.get("/accessors/99/normalized").is_err());
}
