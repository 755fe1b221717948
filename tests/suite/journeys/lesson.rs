//! A class sees how a click becomes a ray, why a sphere took it, and why a far wall flickers.

use serde_json::json;

use super::{assert_near, open, server_with};
use crate::viewport::Viewport;
use crate::x_server::wait_for;

/// Places in a window of 1280x800.
const IN_THE_HOLE: [u32; 2] = [634, 410];
const ON_THE_POSTER: [u32; 2] = [622, 340];
const NEAR_FIELD: &str = "1238 383";

/// A red poster hangs a tenth of a unit before a blue wall, which is 200 away and slightly turned.
const ROOM: &str = "mtllib room.mtl
o Wall\nusemtl blue\nv -60 -30 -200\nv 60 -30 -194\nv 60 30 -194\nv -60 30 -200\nf 1 2 3 4
o Poster\nusemtl red\nv -30 12 -198.4\nv 30 12 -195.4\nv 30 28 -195.4\nv -30 28 -198.4\nf 5 6 7 8\n";

#[test]
fn a_class_sees_the_ray_the_sphere_and_the_depth_buffer() {
    let Some(server) = server_with(&[]) else { return };
    server.set_preferences(&json!({"shading": "unlit", "grid": false}));
    std::fs::write(server.scratch.path("room.obj"), ROOM).unwrap();
    std::fs::write(server.scratch.path("room.mtl"), "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n").unwrap();
    server.scratch.ok("edit room.obj -o room.glb --add torus Ring --rotate Ring 90,0,0");
    let _window = open(&server, "room.glb", "--eye 0,0,12 --target 0,0,0 --near 0.5 --far 1000");

    // The pixel gives device coordinates, and the field of view makes a direction of those.
    server.act("key u");
    let Viewport { size: [width, height], record, .. } = Viewport::clicked_at(&server, IN_THE_HOLE);
    let [x, y] = [0, 1].map(|axis| record["pixel"][axis].as_f64().unwrap());
    let reach = 22.5_f64.to_radians().tan() / height;
    let direction = raypick::DVec3::new((2.0 * x - width) * reach, (height - 2.0 * y) * reach, -1.0).normalize();
    for axis in 0..3 {
        assert_near(&record["ray"]["direction"][axis], direction[axis]);
    }

    // The ray goes through the ring's hole, and so only its sphere takes it.
    assert_eq!(record["hits"][0]["name"], "Wall");
    server.act("key 5");
    let hit = &server.logged_click(IN_THE_HOLE[0], IN_THE_HOLE[1])["hits"][0];
    assert_eq!(hit["name"], "Ring");
    let point: raypick::DVec3 = serde_json::from_value(hit["point"].clone()).unwrap();
    assert_near(&point.length().into(), 1.0);

    // With 16 bits the wall shows through the poster, though the pick knows better, until the near plane moves out.
    server.act("key 1 ctrl+shift+a mousemove 1990 1290");
    let wall_pixels = || {
        let (screen, [x, y]) = (server.settled_screen(), ON_THE_POSTER);
        (x - 100..x + 100).filter(|&x| screen.color(x, y)[2] > 128).count()
    };
    assert_eq!(wall_pixels(), 0);
    server.run_command("16-bit");
    wait_for("the stripes", || (20..200).contains(&wall_pixels()).then_some(()));
    assert_eq!(server.logged_click(ON_THE_POSTER[0], ON_THE_POSTER[1])["hits"][0]["name"], "Poster");
    server.act(&format!("key ctrl+shift+a mousemove {NEAR_FIELD} click 1"));
    server.enter("10");
    wait_for("the whole poster", || (wall_pixels() == 0).then_some(()));
}
