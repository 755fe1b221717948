//! The one table of formats. Recognising, dialog filters, messages and loss warnings all go by it.

use std::path::Path;

use bytes::Bytes;
use glam::DVec3;

use super::detect::{Certainty, Sample};
use super::losses::Feature;
use super::output::Output;
use super::{Error, Reading, gltf, obj, ply, stl};
use crate::scene::{NodeId, Scene, SceneData};

/// Takes the file, and its content with any UTF-16 turned into UTF-8.
type Read = fn(Bytes, Bytes, &Reading) -> Result<SceneData, Error>;
/// Returns each node's number in the saved file.
type Write = fn(&Scene, &mut Output) -> Result<Vec<Option<NodeId>>, Error>;
pub(super) type Sign = (Certainty, fn(&Sample) -> bool);

pub(crate) struct Format {
    /// As `raypick info` prints it.
    pub name: &'static str,
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    /// What its files stand things on, by rule or by custom.
    pub(super) up: DVec3,
    pub(super) signs: &'static [Sign],
    pub(super) read: Read,
    pub(super) write: Write,
    /// Whether a save of this scene keeps the feature.
    pub(super) holds: fn(Feature, &Scene) -> bool,
}

/// The first is the default, and where two fit a file equally well, the earlier wins.
pub(super) static FORMATS: &[Format] = &[
    Format {
        name: "glb",
        title: "GLB",
        extensions: &["glb", "vrm"],
        up: DVec3::Y,
        signs: gltf::BINARY_SIGNS,
        read: |file, _, reading| gltf::read(file, None, reading),
        write: |scene, output| gltf::write(scene, true, output),
        holds: |_, _| true,
    },
    Format {
        name: "gltf",
        title: "glTF",
        extensions: &["gltf"],
        up: DVec3::Y,
        signs: gltf::TEXT_SIGNS,
        read: |file, text, reading| gltf::read(file, Some(text), reading),
        write: |scene, output| gltf::write(scene, false, output),
        holds: |_, _| true,
    },
    Format {
        name: "obj",
        title: "OBJ",
        extensions: &["obj"],
        up: DVec3::Y,
        signs: obj::SIGNS,
        read: |file, _, reading| obj::read(file, reading),
        write: obj::write,
        holds: obj::holds,
    },
    Format {
        name: "stl",
        title: "STL",
        extensions: &["stl"],
        // Printers and CAD programs, which is where STL comes from.
        up: DVec3::Z,
        signs: stl::SIGNS,
        read: |file, text, reading| stl::read(if stl::is_ascii(&text) { &text } else { &file }, reading),
        write: stl::write,
        holds: stl::holds,
    },
    Format {
        name: "ply",
        title: "PLY",
        extensions: &["ply"],
        up: DVec3::Y,
        signs: ply::SIGNS,
        read: |_, content, reading| ply::read(&content, reading),
        write: ply::write,
        holds: ply::holds,
    },
];

impl Format {
    pub fn all_extensions() -> Vec<&'static str> {
        FORMATS.iter().flat_map(|format| format.extensions).copied().collect()
    }

    pub fn of_path(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        FORMATS.iter().find(|format| format.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// The format to save in, or what is wrong with the name.
    pub fn to_write(path: &Path) -> Result<&'static Self, String> {
        let endings = || Self::all_extensions().iter().map(|extension| format!(".{extension}")).collect();
        Self::of_path(path).ok_or_else(|| format!("the name must end in {}", listed(endings())))
    }

    /// Such as "GLB, glTF or OBJ".
    pub fn all_titles() -> String {
        listed(FORMATS.iter().map(|format| format.title.to_owned()).collect())
    }

    /// One that doesn't is given the scene at its pose.
    pub fn keeps_animation(&self, scene: &Scene) -> bool {
        (self.holds)(Feature::Animation, scene)
    }

    /// Whether other programs will leave out what is hidden here.
    pub fn keeps_hiding(&self, scene: &Scene) -> bool {
        (self.holds)(Feature::Hiding, scene)
    }
}

fn listed(mut words: Vec<String>) -> String {
    let last = words.pop().unwrap_or_default();
    format!("{} or {last}", words.join(", "))
}
