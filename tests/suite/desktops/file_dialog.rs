//! The system's file dialog. With no desktop portal to ask, that is zenity's.

use super::is_installed;
use crate::cards::{CARDS, server_with_cards};
use crate::x_server::{XServer, wait_for};

/// Waits for the dialog, types this path or cancels it, and waits until it has gone.
fn answer(server: &XServer, path: Option<&str>) {
    let find = || Some(server.send("search --onlyvisible --class zenity")).filter(|id| !id.is_empty());
    let window = server.wait_for_title("");
    server.send(&format!("windowfocus --sync {} sleep 1", wait_for("the dialog", find)));
    server.settled_screen();
    if let Some(path) = path {
        server.send("key ctrl+l ctrl+a");
        server.enter(server.scratch.path(path).to_str().unwrap());
    } else {
        server.send("key Escape");
    }
    wait_for("the dialog to close", || find().is_none().then_some(()));
    server.send(&format!("windowfocus --sync {window}"));
}

#[test]
fn the_systems_dialog_saves_opens_and_is_cancelled() {
    let Some(server) = server_with_cards().filter(|_| is_installed("zenity")) else { return };
    let _window = server.open(CARDS, 1.0, "cards.obj");
    server.send("key ctrl+shift+s");
    answer(&server, Some("my cards.glb"));
    server.wait_for_title("my cards.glb");
    assert!(std::fs::read(server.scratch.path("my cards.glb")).unwrap().starts_with(b"glTF"));

    server.send("key ctrl+o");
    answer(&server, None);
    // Our own browser must not take over from a dialog that was cancelled. It would take these keys.
    server.settled_screen();
    server.send("key ctrl+o");
    answer(&server, Some("SOLID-HEADER.STL"));
    server.wait_for_title("SOLID-HEADER.STL");
}
