//! The window under Weston, which itself shows in the X server and takes its events.

use std::os::unix::fs::DirBuilderExt;
use std::process::Stdio;

use super::is_installed;
use crate::cards::{CARDS, find_card, server_with_cards};
use crate::program::BINARY;
use crate::viewport::Viewport;
use crate::x_server::{Running, wait_for};

const WESTON: &str = "--backend=x11-backend.so --use-pixman --no-config --socket=wayland --width=1500 --height=1000";
/// From the viewport's top to the middle of the title bar.
const UP_TO_TITLE: u32 = 80;

#[test]
fn under_wayland_the_window_has_its_title_takes_clicks_and_saves() {
    let Some(server) = server_with_cards().filter(|_| is_installed("weston")) else { return };
    let runtime = server.scratch.path("runtime");
    std::fs::DirBuilder::new().mode(0o700).create(&runtime).unwrap();
    let mut weston = server.client("weston");
    weston.args(WESTON.split(' ')).env("XDG_RUNTIME_DIR", &runtime).stderr(Stdio::null());
    let _weston = Running(weston.spawn().unwrap());
    wait_for("Weston", || runtime.join("wayland").exists().then_some(()));
    let mut program = server.client(BINARY);
    program.args(CARDS.split(' ')).env_remove("DISPLAY").env("WAYLAND_DISPLAY", runtime.join("wayland"));
    let _window = Running(program.env("XDG_RUNTIME_DIR", &runtime).spawn().unwrap());

    let viewport = Viewport::clicked_at(&server, find_card(&server, "red"));
    assert_eq!(viewport.record["hits"][0]["name"], "red");
    let title = || {
        let (screen, [left, top]) = (server.settled_screen(), viewport.corner.map(|along| along as u32));
        Vec::from_iter((left..left + 700).map(|x| screen.color(x, top - UP_TO_TITLE)))
    };
    let saved = title();
    assert!(saved.windows(2).filter(|pair| pair[0] != pair[1]).count() > 30, "the title bar is blank");
    server.send("key Delete");
    wait_for("a star in the title", || (title() != saved).then_some(()));
    server.send("key ctrl+s");
    wait_for("the star to go", || (title() == saved).then_some(()));
    assert_eq!(server.scratch.json("info cards.obj")["polygons"], 2);
}
