//! An FBX character gets hit capsules, is clicked while it moves, and is saved as GLB.

use super::{IN_VIEWPORT, assert_valid, open, server_with};
use crate::viewport::Viewport;
use crate::x_server::wait_for;

#[test]
fn a_character_gets_capsules_that_take_clicks_while_it_moves() {
    let Some(server) = server_with(&["journeys/figure.fbx"]) else { return };
    let _window = open(&server, "figure.fbx", "--eye 0,100,500 --target 0,100,0 --ortho 300");
    let viewport = Viewport::clicked_at(&server, IN_VIEWPORT);
    assert_eq!(viewport.record["hits"][0]["name"], "Figure");
    server.act("key 7");
    server.run_command("fit volumes");
    server.wait_for_title("*figure.fbx");

    let click = |[x, y]: [u32; 2]| server.logged_click(x, y);
    let (level, raised) = (viewport.place(85.0, 50.0), viewport.place(37.0, 80.0));
    assert!(click(level)["hits"][0]["name"] == "Arm" && click(raised)["hits"][0].is_null());
    std::fs::File::create(server.scratch.path("clicks.jsonl")).unwrap();
    server.send("key space");
    let mut times = Vec::new();
    wait_for("three poses", || {
        assert!(click(level)["hits"][0].is_null());
        let record = click(raised);
        assert!(record["hits"][0]["name"] == "Arm" && record["hits"][0]["volume"].is_u64(), "{record}");
        times.push(record["pose"]["time"].as_f64().unwrap());
        times.dedup();
        (times.len() == 3).then_some(())
    });
    server.act("key space");

    server.act("key ctrl+s");
    server.send("key Return");
    server.wait_for_title("figure.glb");
    assert_valid(&server.scratch.path("figure.glb"));
    // The FBX is in centimetres, and glTF in metres.
    let hit = |pose: &str| {
        let record = server.scratch.json(&format!("pick figure.glb --mode volume --ray 0.37,1.8,5,0,0,-1{pose}"));
        record["hits"][0]["name"].clone()
    };
    assert!(hit("").is_null() && hit(&format!(" --animation Wave --time {}", times[0])) == "Arm");
}
