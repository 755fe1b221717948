//! The `raypick` program.

// Otherwise Windows opens a console beside the window.
#![windows_subsystem = "windows"]

mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::HugePages = allocator::HugePages;

fn main() -> std::process::ExitCode {
    raypick::run()
}
