//! Times the window on the large inputs: `cargo bench --features bench -- FOLDER [LARGE_FOLDER]`.

fn main() -> Result<(), String> {
    let folders: Vec<_> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(std::path::PathBuf::from).collect();
    let folder = folders.first().ok_or("give the folder that benches/compare/run.py made its inputs in")?;
    raypick::bench_window(folder, folders.get(1).map(|folder| folder.as_path()))
}
