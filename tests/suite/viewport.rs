//! Where the viewport is on the screen, as a logged click tells it.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::x_server::XServer;

pub struct Viewport {
    pub corner: [f64; 2],
    pub size: [f64; 2],
    /// That of the click.
    pub record: Value,
}

impl Viewport {
    #[track_caller]
    pub fn clicked_at(server: &XServer, place: [u32; 2]) -> Self {
        let record = server.logged_click(place[0], place[1]);
        let corner = [0, 1].map(|axis| f64::from(place[axis]) - record["pixel"][axis].as_f64().unwrap().floor());
        Self { corner, size: [0, 1].map(|axis| record["view"]["size"][axis].as_f64().unwrap()), record }
    }

    /// The place on the screen that lies so far to the right of the target and above it, in an orthographic view.
    pub fn place(&self, right: f64, up: f64) -> [u32; 2] {
        let scale = self.size[1] / self.record["view"]["ortho"].as_f64().unwrap();
        [0, 1].map(|axis| (self.corner[axis] + self.size[axis] / 2.0 + [right, -up][axis] * scale) as u32)
    }

    /// The same, as xdotool takes it.
    pub fn go_to(&self, right: f64, up: f64) -> String {
        let [x, y] = self.place(right, up);
        format!("mousemove {x} {y}")
    }
}
