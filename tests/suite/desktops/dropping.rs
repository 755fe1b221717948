//! Files that are dragged onto the window, as a file manager does it: by the XDND protocol.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::cards::{find_card, server_with_cards};
use crate::x_server::{XServer, wait_for};

fn drop_files(server: &XServer, names: &[&str]) {
    let target: u32 = server.wait_for_title("").parse().unwrap();
    let (x, screen) = x11rb::connect(Some(&server.display)).unwrap();
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (source, root) = (x.generate_id().unwrap(), x.setup().roots[screen].root);
    x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
    x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
    let tell = |message: &str, data: [u32; 5]| {
        let event = ClientMessageEvent::new(32, target, atom(message), data);
        x.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    };
    tell("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0]);
    tell("XdndPosition", [source, 0, (600 << 16) | 400, 0, atom("XdndActionCopy")]);

    let asked = wait_for("the window to ask for the files", || match x.poll_for_event().unwrap()? {
        Event::SelectionRequest(request) => Some(request),
        _ => None,
    });
    let folder = server.scratch.path("");
    let line = |name: &&str| format!("file://{}{}\r\n", folder.display(), utf8_percent_encode(name, NON_ALPHANUMERIC));
    let list = String::from_iter(names.iter().map(line));
    x.change_property8(PropMode::REPLACE, asked.requestor, asked.property, asked.target, list.as_bytes()).unwrap();
    let answer = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time: asked.time,
        requestor: asked.requestor,
        selection: asked.selection,
        target: asked.target,
        property: asked.property,
    };
    x.send_event(false, asked.requestor, EventMask::NO_EVENT, answer).unwrap();
    tell("XdndDrop", [source, 0, 0, 0, 0]);
    let finished = atom("XdndFinished");
    let is_last = |event: &Event| matches!(event, Event::ClientMessage(message) if message.type_ == finished);
    wait_for("the drop to be taken", || x.poll_for_event().unwrap().filter(is_last));
}

#[test]
fn dropped_files_are_opened_together() {
    let Some(server) = server_with_cards() else { return };
    std::fs::rename(server.scratch.path("cards.obj"), server.scratch.path("Kärtchen 1.obj")).unwrap();
    let _window = server.open("--hit-log clicks.jsonl", 1.0, "Demo");
    drop_files(&server, &["Kärtchen 1.obj"]);
    server.wait_for_title("K");
    let [x, y] = find_card(&server, "green");
    assert_eq!(server.logged_click(x, y)["hits"][0]["name"], "green");

    drop_files(&server, &["crate.obj", "cube.gltf"]);
    server.wait_for_title("*crate.obj");
}
