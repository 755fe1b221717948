//! `raypick.com`, which Windows prefers to `raypick.exe` when the name is typed.
//!
//! `raypick.exe` is marked as having a window, so that it opens no console. A prompt doesn't wait for such a program,
//! nor learn its exit status. This one runs it, and does both.

use std::process::{Command, exit};

fn main() {
    let run =
        || Command::new(std::env::current_exe()?.with_extension("exe")).args(std::env::args_os().skip(1)).status();
    match run() {
        Ok(status) => exit(status.code().unwrap_or(1)),
        Err(error) => {
            eprintln!("error: can't run raypick.exe, which must lie beside raypick.com: {error}");
            exit(1)
        }
    }
}
