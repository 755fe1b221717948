//! A scene of pure colours, in which a test can tell what the window shows.
#![cfg(target_os = "linux")]

use crate::x_server::{Screen, XServer, wait_for};

pub const COLORS: [(&str, [u8; 3]); 3] = [("red", [255, 0, 0]), ("green", [0, 255, 0]), ("blue", [0, 0, 255])];
pub const CARDS: &str = "cards.obj --eye 0,0,5 --target 0,0,0 --hit-log clicks.jsonl";

/// Three cards, 4, 5 and 6 units from the eye, each larger than the one before.
pub fn server_with_cards() -> Option<XServer> {
    let server = XServer::start()?;
    let (mut model, mut library) = (String::from("mtllib cards.mtl\n"), String::new());
    for (index, (name, [red, green, blue])) in COLORS.into_iter().enumerate() {
        let (size, z) = (0.4 + 0.7 * index as f64, 1.0 - index as f64);
        model += &format!(
            "o {name}\nusemtl {name}\nv -{size} -{size} {z}\nv {size} -{size} {z}\nv {size} {size} {z}\nv -{size} {size} {z}\nf -4 -3 -2 -1\n"
        );
        library += &format!("newmtl {name}\nKd {red} {green} {blue}\n");
    }
    std::fs::write(server.scratch.path("cards.obj"), model).unwrap();
    std::fs::write(server.scratch.path("cards.mtl"), library).unwrap();
    server.set_preferences(&serde_json::json!({"shading": "unlit", "grid": false}));
    Some(server)
}

/// Waits for a card to show, wherever the window is, and returns a place well inside it.
#[track_caller]
pub fn find_card(server: &XServer, name: &str) -> [u32; 2] {
    let place_of = |screen: &Screen, name: &str| {
        let (_, color) = COLORS.into_iter().find(|(own, _)| *own == name)?;
        let mut places = (0..1250).step_by(10).flat_map(|y| (0..1950).step_by(10).map(move |x| [x, y]));
        places.find(|&[x, y]| screen.color(x, y) == color && screen.color(x + 30, y + 30) == color)
    };
    wait_for(name, || {
        let screen = server.settled_screen();
        // Weston starts all red.
        place_of(&screen, "blue").and(place_of(&screen, name))
    })
    .map(|along| along + 15)
}
