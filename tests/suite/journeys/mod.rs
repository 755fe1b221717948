//! Whole jobs in the real window, each from opening a file to reading what was saved.
#![cfg(target_os = "linux")]

mod character;
mod lesson;
mod print;
mod product;
mod scan;
mod street;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::program::project_file;
use crate::x_server::{Running, XServer};

/// A place that is in the viewport of a window of 1280x800, whichever panels are open.
const IN_VIEWPORT: [u32; 2] = [622, 350];

fn server_with(samples: &[&str]) -> Option<XServer> {
    let server = XServer::start()?;
    for sample in samples.iter().map(|name| project_file("tests/samples").join(name)) {
        std::fs::copy(&sample, server.scratch.path("").join(sample.file_name().unwrap())).unwrap();
    }
    server.set_preferences(&json!({"type_paths": true}));
    Some(server)
}

fn open(server: &XServer, file: &str, flags: &str) -> Running {
    let window = server.open(&format!("{file} {flags} --hit-log clicks.jsonl"), 1.0, file);
    server.settled_screen();
    window
}

/// By Khronos's validator, if `RAYPICK_VALIDATOR` names our script for it.
#[track_caller]
fn assert_valid(file: &Path) {
    let Some(script) = std::env::var_os("RAYPICK_VALIDATOR") else { return };
    let mut node = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    node.stdin.take().unwrap().write_all(json!([file]).to_string().as_bytes()).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&node.wait_with_output().unwrap().stdout).unwrap(), json!([[]]));
}

#[track_caller]
fn assert_near(got: &Value, wanted: f64) {
    assert!((got.as_f64().unwrap() - wanted).abs() < 1e-4, "{got} is not {wanted}");
}
