//! A level designer's job in the real window: a street of 30 parts, a light and a camera, with no typed coordinate.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::assert_valid;
use crate::program::project_file;
use crate::x_server::{XServer, wait_for};

/// Places in a window of 1280x800 with the library open.
const MIDDLE: [f64; 2] = [622.0, 353.0];
const VIEWPORT_HEIGHT: f64 = 582.0;
const HOUSE: &str = "320 715";
const ROAD: &str = "418 715";
const TREE: &str = "516 715";
/// How much of the ground the view from above shows.
const SHOWN: f64 = 14.0;

/// Well off the middle of a cell, so that only the snap puts a part there.
fn pixel_of(x: i32, z: i32) -> String {
    let [x, y] = [(0, f64::from(x) + 0.2), (1, f64::from(z) - 0.15)]
        .map(|(axis, along)| MIDDLE[axis] + along * VIEWPORT_HEIGHT / SHOWN);
    format!("{x:.0} {y:.0}")
}

#[test]
fn a_street_is_built_from_a_kit_with_the_pointer_alone() {
    let Some(server) = XServer::start() else { return };
    let settings = json!({"type_paths": true, "library": project_file("tests/samples/kit")});
    server.set_preferences(&settings);
    std::fs::write(server.scratch.path("street.gltf"), r#"{"asset": {"version": "2.0"}}"#).unwrap();
    let _window = server.open(&format!("street.gltf --eye 0,20,0 --target 0,0,0 --ortho {SHOWN}"), 1.0, "street.gltf");
    server.settled_screen();
    server.act("key a");
    wait_for("the thumbnails", || (server.scratch.path("home/thumbnails").read_dir().ok()?.count() == 3).then_some(()));
    // From a step of a quarter to one of a whole part.
    server.act("key bracketright bracketright");

    let mut expected = BTreeSet::new();
    for (tile, name, z, key) in [(ROAD, "road", 0, "y"), (HOUSE, "house", -1, ""), (TREE, "tree", 1, "")] {
        server.act(&format!("mousemove {tile} click 1"));
        // The ghost shows once the part has been read.
        server.act(&format!("mousemove {}", pixel_of(-5, z)));
        if !key.is_empty() {
            server.act(&format!("key {key}"));
        }
        for x in (-5..5).filter(|&x| (name, x) != ("tree", 4)) {
            server.act(&format!("mousemove {} click 1", pixel_of(x, z)));
            expected.insert((name.to_owned(), [x, 0, z]));
        }
    }
    server.act("key Escape");
    // The last is dragged in, a cell too far, and nudged back.
    server.act(&format!("mousemove {TREE} mousedown 1 sleep 0.3 mousemove 560 600"));
    server.act(&format!("mousemove {}", pixel_of(5, 1)));
    server.act("mouseup 1");
    server.act("key Left");
    expected.insert(("tree".into(), [4, 0, 1]));
    server.run_command("spot");
    server.run_command("camera from");
    server.act("key ctrl+shift+s");
    server.send("key Return");

    let file = server.scratch.path("street.glb");
    let bytes = wait_for("the saved street", || std::fs::read(&file).ok());
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let saved: Value = serde_json::from_slice(&bytes[20..][..length]).unwrap();
    let nodes = saved["nodes"].as_array().unwrap();
    let on_grid = |node: &Value| {
        let place = [0, 1, 2].map(|axis| node["translation"][axis].as_f64().unwrap_or(0.0));
        assert_eq!(place, place.map(f64::round), "{node}");
        let part = node["name"].as_str().unwrap().split('.').next().unwrap();
        assert_eq!(node["rotation"].is_array(), part == "road", "{node}");
        (part.to_owned(), place.map(|along| along as i32))
    };
    assert_eq!(nodes.iter().filter(|node| node["mesh"].is_u64()).map(on_grid).collect::<BTreeSet<_>>(), expected);
    let names: BTreeSet<_> = nodes.iter().map(|node| node["name"].as_str()).collect();
    assert_eq!((expected.len(), nodes.len(), names.len()), (30, 32, 32));
    let counts = ["images", "materials", "meshes", "cameras"].map(|list| saved[list].as_array().unwrap().len());
    assert_eq!(
        (counts, &saved["extensions"]["KHR_lights_punctual"]["lights"][0]["type"]),
        ([1, 1, 3, 1], &json!("spot"))
    );
    assert_valid(&file);
}
