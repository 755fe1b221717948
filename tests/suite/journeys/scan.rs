//! A LAZ scan is cropped, coloured by a field, and given landmarks.

use serde_json::json;

use super::{IN_VIEWPORT, open, server_with};
use crate::viewport::Viewport;
use crate::x_server::wait_for;

/// Places in a window of 1280x800.
const COLOR_LIST: &str = "1160 190";
const INTENSITY: &str = "1110 265";

#[test]
fn a_scan_is_cropped_coloured_and_marked() {
    let Some(server) = server_with(&[]) else { return };
    let scratch = &server.scratch;
    server.set_preferences(&json!({"type_paths": true, "shading": "unlit", "grid": false}));
    // A field of 41 by 41 points on a national grid, brighter towards the east.
    let point = |index: u32| format!("{} {} 0 {}\n", 500_000 + index / 41, 4_100_000 + index % 41, index / 41 * 100);
    let table = format!("x y z intensity\n{}", String::from_iter((0..41 * 41).map(point)));
    std::fs::write(scratch.path("field.xyz"), table).unwrap();
    scratch.ok("convert field.xyz field.laz");
    let _window =
        open(&server, "field.laz", "--eye 500020,4100020,60 --target 500020,4100020,0 --ortho 60 --mode vertex");
    let viewport = Viewport::clicked_at(&server, IN_VIEWPORT);

    server.act(&format!(
        "{} keydown ctrl mousedown 1 sleep 0.3 {}",
        viewport.go_to(-10.5, 5.5),
        viewport.go_to(0.0, 0.0)
    ));
    server.act(&format!("{} sleep 0.3 mouseup 1 sleep 0.3 keyup ctrl", viewport.go_to(10.5, -5.5)));
    server.run_command("crop to the selection");
    server.wait_for_title("*field.laz");
    server.send("key ctrl+s");
    server.wait_for_title("field.laz");
    assert_eq!(scratch.json("info field.laz")["points"], 21 * 11);

    server.send("mousemove 1990 1290 key ctrl+shift+a");
    let contrast = || {
        let screen = server.settled_screen();
        let [west, east] = [-10.0, 10.0].map(|right| viewport.place(right, 0.0)).map(|[x, y]| screen.color(x, y));
        (0..3).map(|channel| west[channel].abs_diff(east[channel])).max().unwrap()
    };
    assert!(contrast() < 10);
    server.act(&format!("mousemove {COLOR_LIST} click 1"));
    server.act(&format!("mousemove {INTENSITY} click 1"));
    wait_for("the colours", || (contrast() > 100).then_some(()));

    server.act("key shift+k");
    for (right, up) in [(-8.1, 3.1), (7.1, -2.1)] {
        server.act(&format!("{} click 1", viewport.go_to(right, up)));
    }
    server.run_command("export the markers");
    server.enter("marks.csv");
    let marks = wait_for("the markers", || std::fs::read_to_string(scratch.path("marks.csv")).ok());
    let place = |row: &str| Vec::from_iter(row.split(',').skip(3).map(|cell| cell.parse::<f64>().unwrap()));
    let places: Vec<_> = marks.lines().skip(1).map(place).collect();
    assert_eq!(places, [[500_012.0, 4_100_023.0, 0.0], [500_027.0, 4_100_018.0, 0.0]]);
}
