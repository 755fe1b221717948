//! The program for Windows, under Wine. `scripts/test-windows` builds it, names it in `RAYPICK_EXE`, and runs these.

use std::path::PathBuf;

use crate::cards::{find_card, server_with_cards};
use crate::x_server::{Running, XServer, wait_for};

fn program() -> PathBuf {
    std::env::var_os("RAYPICK_EXE").unwrap().into()
}

/// Wine's drive Z is the root folder.
fn on_drive(server: &XServer, name: &str) -> String {
    format!("Z:{}", server.scratch.path(name).display()).replace('/', "\\")
}

/// All of Wine ends when it is dropped, as it would in a power cut.
struct Wine;

impl Drop for Wine {
    fn drop(&mut self) {
        for flag in ["--kill", "--wait"] {
            _ = std::process::Command::new("wineserver").arg(flag).status();
        }
    }
}

fn start(server: &XServer, arguments: &[&str]) -> (Running, Wine) {
    let mut wine = server.client("wine");
    wine.arg(program()).args(arguments).args(["--hit-log", &on_drive(server, "clicks.jsonl")]);
    let session = (Running(wine.env("RAYPICK_HOME", on_drive(server, "home")).spawn().unwrap()), Wine);
    server.send(&format!("mousemove 1990 1290 windowfocus --sync {}", server.wait_for_title("")));
    session
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn the_window_takes_clicks_recovers_and_saves_under_names_of_any_script() {
    let Some(server) = server_with_cards() else { return };
    let scratch = &server.scratch;
    std::fs::create_dir(scratch.path("Мои модели")).unwrap();
    for (from, to) in [("cards.obj", "Мои модели/cards 木箱.obj"), ("cards.mtl", "Мои модели/cards.mtl")]
    {
        std::fs::rename(scratch.path(from), scratch.path(to)).unwrap();
    }
    let session = start(&server, &[&on_drive(&server, "Мои модели/cards 木箱.obj"), "--eye=0,0,5", "--target=0,0,0"]);
    for (name, [x, y]) in ["green", "red"].map(|name| (name, find_card(&server, name))) {
        assert_eq!(server.logged_click(x, y)["hits"][0]["name"], name);
    }
    server.send("key Delete");
    wait_for("the recovery copy", || server.recovery_copy());
    drop(session);

    let _session = start(&server, &[]);
    server.wait_for_title("Demo");
    server.settled_screen();
    server.send("key Return");
    server.wait_for_title("*cards");
    server.send("key ctrl+s");
    server.wait_for_title("cards");
    let saved = std::fs::read_to_string(scratch.path("Мои модели/cards 木箱.obj")).unwrap();
    assert!(saved.contains("o green") && !saved.contains("o red"), "{saved}");
    wait_for("the recovery copy to go", || server.recovery_copy().is_none().then_some(()));

    server.send("key ctrl+shift+s");
    let dialog = wait_for("the dialog", || server.send("search --onlyvisible --name ^Save.as$").parse::<u32>().ok());
    server.send(&format!("windowfocus --sync {dialog} sleep 1"));
    server.send("key Return");
    wait_for("the copy", || scratch.path("Мои модели/cards 木箱.glb").exists().then_some(()));
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn it_has_an_icon_and_no_console_of_its_own_but_prints_in_a_terminal() {
    let Some(server) = XServer::start() else { return };
    let bytes = std::fs::read(program()).unwrap();
    let header = u32::from_le_bytes(bytes[0x3c..0x40].try_into().unwrap()) as usize;
    assert_eq!(bytes[header + 92], 2, "it is not marked as having a window");
    let icon = std::fs::read(crate::program::project_file("packaging/windows/raypick.ico")).unwrap();
    assert!(memchr::memmem::find(&bytes, &icon[icon.len() - 500..]).is_some(), "it has no icon");

    std::fs::write(server.scratch.path("raypick.exe"), bytes).unwrap();
    std::fs::copy(program().with_file_name("raypick-console.exe"), server.scratch.path("raypick.com")).unwrap();
    // `script` gives cmd a terminal, which is how Wine gives it a console.
    let in_terminal = |line: &str| {
        let output =
            server.client("script").args(["-qec", &format!("wine cmd /c {line}"), "/dev/null"]).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned())
    };
    for name in ["raypick", "raypick.exe"] {
        let (status, shown) = in_terminal(&format!("{name} info cube.gltf"));
        assert!(status == Some(0) && shown.contains("triangles"), "{name}: {shown}");
    }
    let (status, shown) = in_terminal("raypick info absent.glb");
    assert!(status == Some(1) && shown.contains("absent.glb"), "{shown}");
    _ = server.client("wineserver").arg("--wait").status();
}
