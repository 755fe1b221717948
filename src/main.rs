//! The `raypick` program.

fn main() -> std::process::ExitCode {
    raypick::run()
}
