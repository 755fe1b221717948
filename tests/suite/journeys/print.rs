//! A slicer's project is repaired, measured and saved.

use std::io::Read;

use super::{IN_VIEWPORT, open, server_with};
use crate::viewport::Viewport;
use crate::x_server::wait_for;

/// Places in a window of 1280x800.
const FIX_ALL: &str = "925 618";
const DIAMETER: &str = "735 44";
const SAVE_ANYWAY: &str = "672 166";

#[test]
fn a_slicers_project_is_repaired_and_its_bore_measured() {
    let Some(server) = server_with(&["journeys/washer.3mf"]) else { return };
    let scratch = &server.scratch;
    let settings = || {
        let (file, mut text) = (std::fs::File::open(scratch.path("washer.3mf")).unwrap(), String::new());
        zip::ZipArchive::new(file)
            .unwrap()
            .by_name("Metadata/printer.config")
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        text
    };
    let of_slicer = settings();
    assert!(scratch.ok("check washer.3mf").contains("2 problems"));
    let _window = open(&server, "washer.3mf", "--eye 90,90,60 --target 90,90,0 --ortho 50");
    server.act("key alt+p");
    server.act(&format!("mousemove {FIX_ALL} click 1"));
    server.wait_for_title("*washer.3mf");

    let viewport = Viewport::clicked_at(&server, IN_VIEWPORT);
    server.act("key m");
    server.act(&format!("mousemove {DIAMETER} click 1"));
    // Each is beside a corner of the bore, and snaps to it.
    for (right, up) in [(6.3, 0.1), (0.1, 6.3), (-6.3, 0.1)] {
        server.act(&format!("{} click 1", viewport.go_to(right, up)));
    }
    server.run_command("export the measurements");
    server.enter("bore.csv");
    let table = wait_for("the measurements", || std::fs::read_to_string(scratch.path("bore.csv")).ok());
    let row: Vec<_> = table.lines().nth(1).unwrap().split(',').collect();
    assert!(row[1] == "diameter" && (row[2].parse::<f64>().unwrap() - 12.0).abs() < 1e-5, "{table}");

    // It asks, since 3MF can't hold the measurement.
    server.act("key ctrl+s");
    server.wait_for_title("*washer.3mf");
    server.act(&format!("mousemove {SAVE_ANYWAY} click 1"));
    wait_for("the repaired file", || scratch.run(&["check", "washer.3mf", "--strict"]).status.success().then_some(()));
    assert_eq!((settings(), &scratch.json("info washer.3mf")["triangles"]), (of_slicer, &96.into()));
}
