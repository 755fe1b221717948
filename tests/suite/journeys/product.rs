//! A product's material and size are fixed, and the fixes outlast a new export of it.

use super::{IN_VIEWPORT, assert_near, assert_valid, open, server_with};
use crate::viewport::Viewport;
use crate::x_server::wait_for;

/// Places in a window of 1280x800.
const FIRST_MATERIAL: &str = "320 700";
const ROUGHNESS: &str = "232 506";

#[test]
fn a_products_fixes_are_kept_when_it_is_exported_anew() {
    let Some(server) = server_with(&["kit/house.gltf", "kit/palette.png"]) else { return };
    let scratch = &server.scratch;
    scratch.ok("convert house.gltf product.glb");
    let _window = open(&server, "product.glb", "--eye 0,0.5,9 --target 0,0.5,0 --ortho 6");
    assert_eq!(server.logged_click(622, 417)["hits"][0]["name"], "house");
    server.run_command("fit to a size");
    server.enter("2*1.25");
    server.act("key alt+m");
    server.act(&format!("mousemove {FIRST_MATERIAL} click 1"));
    server.act(&format!("mousemove {ROUGHNESS} click 1"));
    server.enter("0.25");

    scratch.ok("edit house.gltf -o product.glb --add cube Shed --scale Shed 0.3,0.3,0.3 --translate Shed 2.5,0.3,0");
    std::fs::copy(scratch.path("product.glb"), scratch.path("exported.glb")).unwrap();
    server.act("key shift+F5");
    let viewport = Viewport::clicked_at(&server, IN_VIEWPORT);
    let ([x, y], wall) = (viewport.place(2.5, -0.2), viewport.place(0.0, 0.6));
    wait_for("the new export", || (server.logged_click(x, y)["hits"][0]["name"] == "Shed").then_some(()));

    // The Changes tab tints the house, which the edits have changed, and not the shed, which came with the file.
    server.act("mousemove 1990 1290 key ctrl+shift+a");
    let before = server.settled_screen();
    server.act("key alt+c");
    wait_for("the tint", || (server.screen().color(wall[0], wall[1]) != before.color(wall[0], wall[1])).then_some(()));
    let [red, _, blue] = server.settled_screen().color(x, y);
    assert!(red.abs_diff(blue) < 20, "the shed is tinted");

    server.send("key ctrl+s");
    server.wait_for_title("product.glb");
    assert_valid(&scratch.path("product.glb"));
    assert_near(&scratch.ok("get product.glb /nodes/house/scale/1").parse().unwrap(), 2.5);
    let changes = scratch.ok("diff exported.glb product.glb");
    let rows: Vec<_> = changes.lines().filter(|line| line.starts_with(['~', '+', '-'])).collect();
    assert!(rows.len() == 2 && rows[0].contains("house, scale") && rows[1].contains("1 → 0.25"), "{changes}");
}
