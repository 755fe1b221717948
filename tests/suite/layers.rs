//! A module imports only those before it, and each outside dependency has one home.

use std::collections::BTreeSet;
use std::path::Path;

use syn::visit::{self, Visit};

use crate::program::project_file;

/// Each module, and all that it may import from.
const LAYERS: [(&str, &str); 13] = [
    ("geom", ""),
    ("scene", "geom"),
    ("world", "geom scene"),
    ("view", "geom scene world"),
    ("pick", "geom scene world view"),
    ("analysis", "geom scene world view pick"),
    ("formats", "geom scene world"),
    ("document", "geom scene world view pick formats"),
    ("render", "geom scene world view pick"),
    ("editor", "geom scene world view pick analysis formats document render"),
    ("ui", "geom scene world view pick analysis formats document render editor"),
    ("app", "geom scene world view pick formats document render editor ui"),
    ("cli", "geom scene world view pick analysis formats document render editor app"),
];
const HOMES: [(&str, &[&str]); 6] = [
    ("glow", &["render", "app"]),
    ("egui", &["ui", "app"]),
    ("eframe", &["app"]),
    ("rfd", &["app"]),
    ("clap", &["cli"]),
    ("stdout", &["cli"]),
];

/// Collects the paths that one file's code names, outside its tests.
struct Imports {
    /// The way to the module at hand, from the crate's root.
    module: Vec<String>,
    /// What follows `crate::` in each path that leads there, also by way of `super`.
    own: BTreeSet<String>,
    /// The first and the last name of each other path.
    outside: BTreeSet<String>,
}

impl Imports {
    fn of(code: &str, module: &[String]) -> Self {
        let mut imports = Self { module: module.to_vec(), own: BTreeSet::new(), outside: BTreeSet::new() };
        imports.visit_file(&syn::parse_file(code).unwrap_or_else(|error| panic!("{module:?}: {error}")));
        imports
    }

    fn note(&mut self, path: &[String]) {
        let ups = path.iter().take_while(|name| *name == "super").count();
        match path {
            [root, first, ..] if root == "crate" => _ = self.own.insert(first.clone()),
            _ if ups > 0 && ups >= self.module.len() => self.own.extend(path.get(ups).cloned()),
            [first, .., last] => self.outside.extend([first.clone(), last.clone()]),
            _ => {}
        }
    }

    fn note_tree(&mut self, above: &[String], tree: &syn::UseTree) {
        let with = |name: &dyn ToString| [above, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.note_tree(&with(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.note(&with(&name.ident)),
            syn::UseTree::Rename(rename) => self.note(&with(&rename.ident)),
            syn::UseTree::Glob(_) => self.note(&with(&"*")),
            syn::UseTree::Group(group) => {
                for inner in &group.items {
                    self.note_tree(above, inner);
                }
            }
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            self.module.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.note_tree(&[], &item.tree);
    }

    /// `pub(in crate::formats)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        visit::visit_path(self, path);
    }

    /// A macro's arguments are only tokens.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let tokens = call.tokens.to_string().replace(" :: ", "::");
        for word in tokens.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)) {
            self.note(&word.split("::").map(String::from).collect::<Vec<_>>());
        }
    }
}

/// Each source in a folder but the tests, with what it imports.
fn sources(folder: &Path, module: &[String]) -> Vec<(String, Imports)> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = if stem == "mod" { module.to_vec() } else { [module, std::slice::from_ref(&stem)].concat() };
        if stem != "tests" && path.is_dir() {
            found.extend(sources(&path, &inner));
        } else if stem != "tests" {
            found.push((path.display().to_string(), Imports::of(&std::fs::read_to_string(&path).unwrap(), &inner)));
        }
    }
    found
}

#[test]
fn imports_point_one_way() {
    for (layer, allowed) in LAYERS {
        for (file, imports) in sources(&project_file("src").join(layer), &[layer.to_owned()]) {
            // The crate's own exports are not among them: they would hide where a name is from.
            for used in imports.own {
                assert!(used == layer || allowed.split(' ').any(|other| other == used), "{file} uses crate::{used}");
            }
            for (name, homes) in HOMES {
                assert!(homes.contains(&layer) || !imports.outside.contains(name), "{file} uses {name}");
            }
        }
    }
}

#[test]
fn every_module_has_its_layer() {
    let folders = project_file("src").read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let names: BTreeSet<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert_eq!(names, LAYERS.iter().map(|layer| layer.0.to_owned()).collect());
}

#[test]
fn an_import_is_seen_however_it_is_spelled() {
    let code = "use crate::{geom::Ray, ui::{self}}; // crate::cli
        fn f() { super::super::app::run(); super::near(); println!(\"{}\", crate::editor::X); }
        mod tests { use crate::render; }";
    let imports = Imports::of(code, &["scene".into(), "node".into()]);
    assert_eq!(Vec::from_iter(imports.own), ["app", "editor", "geom", "ui"]);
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
