//! The window among other programs: a Wayland compositor, a file dialog, a file manager's drag, and Wine.
#![cfg(target_os = "linux")]

mod dropping;
mod file_dialog;
mod wayland;
mod wine;

use crate::program::is_available;

fn is_installed(program: &str) -> bool {
    let found = std::process::Command::new(program).arg("--help").output().is_ok();
    is_available(found, &format!("{program} is missing"))
}
