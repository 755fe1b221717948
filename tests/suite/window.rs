//! The real window, under a virtual X server.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::cards::{CARDS, COLORS, server_with_cards};
use crate::x_server::{XServer, send_signal, wait_for};

/// Places in a window of 1280x800 logical pixels.
const MIDDLE: [f64; 2] = [622.0, 417.0];
const NEAR_FIELD: [f64; 2] = [1238.0, 383.0];

fn clicks_log_what_is_on_screen(scale: f64) {
    let Some(server) = server_with_cards() else { return };
    let _window = server.open(CARDS, scale, "cards.obj");
    let [[x, y], near_field] = [MIDDLE, NEAR_FIELD].map(|place| place.map(|logical| (logical * scale) as u32));
    wait_for("the red card", || (server.screen().color(x, y) == COLORS[0].1).then_some(()));
    let screen = server.settled_screen();
    let card_at =
        |&(x, y): &(u32, u32)| COLORS.iter().find(|(_, color)| *color == screen.color(x, y)).map(|(name, _)| *name);
    // The last pure pixel on each side of each border, in all four directions.
    let (mut inner, mut outer) = (Vec::new(), Vec::new());
    for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        let line = (0..(300.0 * scale) as i32)
            .map(|step| (x.saturating_add_signed(dx * step), y.saturating_add_signed(dy * step)));
        let pure: Vec<_> = line.filter(|place| card_at(place).is_some()).collect();
        for pair in pure.windows(2).filter(|pair| card_at(&pair[0]) != card_at(&pair[1])) {
            inner.push(pair[0]);
            outer.push(pair[1]);
        }
    }
    assert_eq!(inner.len(), 8);
    for place in inner.iter().chain(&outer) {
        assert_eq!(server.logged_click(place.0, place.1)["hits"][0]["name"].as_str(), card_at(place), "at {place:?}");
    }
    assert_eq!(server.logged_click(x, y)["hits"][0]["name"], "red");

    server.act(&format!("mousemove {} {} click 1", near_field[0], near_field[1]));
    server.send("key 4 period 5 Return");
    wait_for("the green card", || (server.screen().color(x + 9, y) == COLORS[1].1).then_some(()));
    let record = server.logged_click(x, y);
    assert_eq!([&record["hits"][0]["name"], &record["skipped"][0]["reason"]], ["green", "near"]);

    server.scratch.ok("replay cards.obj clicks.jsonl");
    server.scratch.ok("edit cards.obj -o moved.glb --translate green 0,0,-0.1");
    assert_eq!(server.scratch.run(&["replay", "moved.glb", "clicks.jsonl"]).status.code(), Some(1));
}

#[test]
fn clicks_log_what_is_on_screen_at_scale_1() {
    clicks_log_what_is_on_screen(1.0);
}

#[test]
fn clicks_log_what_is_on_screen_at_scale_one_and_a_half() {
    clicks_log_what_is_on_screen(1.5);
}

#[test]
fn a_gizmo_drag_undoes_and_unsaved_work_survives_a_kill() {
    let Some(server) = server_with_cards() else { return };
    let window = server.open(CARDS, 1.0, "cards.obj");
    let ([x, y], original) =
        (MIDDLE.map(|logical| logical as u32), std::fs::read(server.scratch.path("cards.obj")).unwrap());
    let is_red = |x: u32| server.screen().color(x, y + 50)[0] > 200;
    wait_for("the red card", || is_red(x).then_some(()));
    server.logged_click(x - 30, y + 30);
    server.act("key w");
    server.act(&format!("mousemove {} {y}", x + 60));
    server.act(&format!("mousedown 1 sleep 0.3 mousemove {} {y}", x + 120));
    server.act(&format!("mousemove {} {} sleep 0.3 mouseup 1", x + 260, y - 30));
    wait_for("the card to move", || (is_red(x + 200) && !is_red(x)).then_some(()));
    server.send("key ctrl+z");
    server.wait_for_title("cards.obj");
    wait_for("the card to come back", || is_red(x).then_some(()));
    server.send("key ctrl+y");
    server.wait_for_title("*cards.obj");

    wait_for("the recovery copy", || server.recovery_copy());
    drop(window);
    let _window = server.open("--hit-log clicks.jsonl", 1.0, "Demo");
    server.settled_screen();
    server.send("key Return");
    server.wait_for_title("*cards.obj");
    assert_eq!(std::fs::read(server.scratch.path("cards.obj")).unwrap(), original);
    server.send("key ctrl+s");
    server.wait_for_title("cards.obj");
    assert!(server.scratch.json("info cards.obj")["nodes"][0]["sphere"]["center"][0].as_f64().unwrap() > 0.8);
}

/// The second edit comes so soon after the first copy that only the ending can have written it.
#[test]
fn a_signal_or_the_loss_of_the_display_writes_the_recovery_copy_first() {
    for signal in [Some("TERM"), Some("INT"), Some("HUP"), None] {
        let Some(mut server) = server_with_cards() else { return };
        let (mut window, [x, y]) = (server.open(CARDS, 1.0, "cards.obj"), MIDDLE.map(|logical| logical as u32));
        for (_, color) in &COLORS[..2] {
            wait_for("the next card", || (server.screen().color(x + 9, y) == *color).then_some(()));
            server.logged_click(x, y);
            server.send("mousemove 1990 1290 key Delete");
            wait_for("the first copy", || server.recovery_copy());
        }
        wait_for("the last card", || (server.screen().color(x + 9, y) == COLORS[2].1).then_some(()));
        match signal {
            Some(signal) => send_signal(window.0.id(), signal),
            None => server.stop(),
        }
        wait_for("the end", || window.0.try_wait().unwrap());
        let script = server.recovery_copy().unwrap();
        let edits: Vec<_> = script.lines().filter(|line| line.starts_with("delete")).collect();
        assert_eq!(edits, [r#"delete-nodes ["red"]"#, r#"delete-nodes ["green"]"#], "{signal:?}");
    }
}

#[test]
fn the_exported_edits_and_the_recovered_work_both_give_the_bytes_of_a_save() {
    let Some(server) = server_with_cards() else { return };
    server.set_preferences(&json!({"shading": "unlit", "type_paths": true}));
    let (window, [x, y]) = (server.open(CARDS, 1.0, "cards.obj"), MIDDLE.map(|logical| logical as u32));
    let written = |name: &str| wait_for(name, || std::fs::read(server.scratch.path(name)).ok());
    wait_for("the red card", || (server.screen().color(x + 9, y + 9) == COLORS[0].1).then_some(()));
    server.logged_click(x + 9, y + 9);
    for keys in ["ctrl+d", "ctrl+g", "ctrl+x", "ctrl+v", "End"] {
        server.act(&format!("key {keys}"));
    }
    server.run_command("export the edits");
    server.act("key Return");
    let script = String::from_utf8(written("cards-edits.txt")).unwrap();
    assert!(script.contains("duplicate-nodes [\"red\"]") && script.contains("paste 1"), "{script}");
    server.scratch.ok("edit cards.obj -o replayed.glb --script cards-edits.txt");

    wait_for("the recovery copy", || server.recovery_copy().filter(|kept| kept.contains("translate")));
    drop(window);
    let _window = server.open("--hit-log clicks.jsonl", 1.0, "Demo");
    server.settled_screen();
    server.send("key Return");
    server.wait_for_title("*cards.obj");
    server.act("key ctrl+shift+s");
    server.send("key Return");
    assert!(written("cards.glb") == written("replayed.glb"));
}

#[test]
fn a_picture_is_saved_at_its_own_size_with_its_markers() {
    let Some(server) = XServer::start() else { return };
    let mut model: Value = serde_json::from_slice(&std::fs::read(server.scratch.path("cube.gltf")).unwrap()).unwrap();
    let marker = json!({"name": "Beside it", "point": [-3, 0, 0]});
    model["nodes"][0]["extras"] = json!({"raypick": {"version": 1, "markers": [marker]}});
    std::fs::write(server.scratch.path("marked.gltf"), model.to_string()).unwrap();
    server.set_preferences(&json!({"type_paths": true, "picture": {"size": [1500, 1000], "transparent": true}}));
    let _window = server.open("marked.gltf --eye 0,0,9 --target 0,0,0 --ortho 10", 1.0, "marked.gltf");
    server.act("key shift+F12");
    server.act("key Return");
    server.act("type out.png");
    server.send("key Return");
    let picture = wait_for("the picture", || image::open(server.scratch.path("out.png")).ok()).into_rgba8();
    assert_eq!((picture.dimensions(), picture[(5, 5)][3], picture[(750, 500)][3]), ((1500, 1000), 0, 255));
    let [red, _, blue, alpha] = picture[(450, 494)].0;
    assert!(red > 200 && blue < 120 && alpha > 100, "the marker's stem is {:?}", picture[(450, 494)]);
}
