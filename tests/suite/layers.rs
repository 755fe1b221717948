//! A module imports only those before it, and each outside dependency has one home.

use std::path::Path;

use crate::program::project_file;

const LAYERS: [&str; 11] =
    ["geom", "scene", "world", "view", "pick", "formats", "render", "editor", "ui", "app", "cli"];
const HOMES: [(&str, &[&str]); 5] = [
    ("glow::", &["render", "app"]),
    ("egui::", &["ui", "app"]),
    ("eframe::", &["app"]),
    ("rfd::", &["app"]),
    ("stdout()", &["cli"]),
];

/// The sources in a folder, without their tests.
fn sources(folder: &Path) -> Vec<String> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.file_stem().unwrap() != "tests");
    paths
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![std::fs::read_to_string(path).unwrap()] })
        .collect()
}

#[test]
fn imports_point_one_way() {
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let text = sources(&project_file("src").join(layer)).concat();
        LAYERS[index + 1..]
            .iter()
            .for_each(|later| assert!(!text.contains(&format!("crate::{later}")), "{layer} uses {later}"));
        HOMES
            .iter()
            .for_each(|(name, homes)| assert!(homes.contains(&layer) || !text.contains(name), "{layer} uses {name}"));
    }
}

/// `cargo install --git` searches every folder that is not hidden, and gives up if two packages have binaries.
#[test]
fn cargo_install_finds_one_package() {
    fn manifests(folder: &Path) -> usize {
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap());
        let searched = entries.filter(|entry| {
            !entry.file_name().as_encoded_bytes().starts_with(b".") && !entry.path().join("CACHEDIR.TAG").exists()
        });
        let searched = searched.filter(|entry| entry.file_name() != "target" && entry.file_type().unwrap().is_dir());
        usize::from(folder.join("Cargo.toml").exists()) + searched.map(|entry| manifests(&entry.path())).sum::<usize>()
    }
    assert_eq!(manifests(&project_file("")), 1);
}
