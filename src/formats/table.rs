//! The one table of formats. Recognising, dialog filters, messages and loss warnings all go by it.

use std::path::Path;

use bytes::Bytes;
use glam::DVec3;

use super::detect::{Certainty, Sample};
use super::disk::output::Output;
use super::losses::Feature;
use super::{Error, Reading, e57, fbx, gltf, las, obj, off, ply, stl, three_mf, xyz};
use crate::scene::{Convention, FileContent, NodeId, Scene, SceneData};

#[derive(Clone, Copy)]
pub(super) enum Read {
    /// Takes the file, and its content with any UTF-16 turned into UTF-8.
    Whole(fn(Bytes, Bytes, &Reading) -> Result<SceneData, Error>),
    /// Takes that content, which stays on disk if it is large.
    InPieces(fn(&FileContent, &Reading) -> Result<SceneData, Error>),
}

/// Returns each node's number in the saved file.
type Write = fn(&Scene, &mut Output) -> Result<Vec<Option<NodeId>>, Error>;
pub(super) type Sign = (Certainty, fn(&Sample) -> bool);

pub(crate) struct Format {
    /// As `raypick info` prints it. Two spellings of one format share it.
    pub name: &'static str,
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    /// That of the file which a scene was read from, or is to be saved as.
    pub(super) convention: fn(&SceneData) -> Convention,
    /// What its files stand things on by custom, where they don't say.
    pub(super) up: DVec3,
    pub(super) signs: &'static [Sign],
    pub(super) read: Read,
    pub(super) write: Option<Write>,
    /// Whether a save of this scene keeps the feature. For one that is only read, whether its files can have that.
    pub(super) holds: fn(Feature, &Scene) -> bool,
}

const GLB: Format = Format {
    name: "glb",
    title: "GLB",
    extensions: &["glb", "vrm"],
    convention: |_| Convention::GLTF,
    up: DVec3::Y,
    signs: gltf::BINARY_SIGNS,
    read: Read::Whole(|file, _, reading| gltf::read(file, None, reading)),
    write: Some(|scene, output| gltf::write(scene, true, output)),
    holds: |_, _| true,
};

const LAS: Format = Format {
    name: "las",
    title: "LAS",
    extensions: &["las"],
    convention: las::convention,
    up: DVec3::Z,
    signs: las::SIGNS,
    read: Read::InPieces(las::read),
    write: Some(|scene, output| las::write(scene, false, output)),
    holds: las::holds,
};

const XYZ: Format = Format {
    name: "xyz",
    title: "XYZ",
    extensions: &["xyz"],
    convention: |_| Convention::UNKNOWN,
    up: DVec3::Z,
    signs: xyz::SIGNS,
    read: Read::InPieces(xyz::read),
    write: Some(|scene, output| xyz::write(scene, false, output)),
    holds: |feature, scene| xyz::holds(feature, scene, false),
};

/// The first is the default, and where two fit a file equally well, the earlier wins.
pub(super) static FORMATS: &[Format] = &[
    GLB,
    Format {
        name: "gltf",
        title: "glTF",
        extensions: &["gltf"],
        signs: gltf::TEXT_SIGNS,
        read: Read::Whole(|file, text, reading| gltf::read(file, Some(text), reading)),
        write: Some(|scene, output| gltf::write(scene, false, output)),
        ..GLB
    },
    Format {
        name: "fbx",
        title: "FBX",
        extensions: &["fbx"],
        convention: |scene| scene.home.convention,
        up: DVec3::Y,
        signs: fbx::SIGNS,
        read: Read::Whole(|file, _, reading| fbx::read(&file, reading)),
        write: None,
        holds: |_, _| true,
    },
    Format {
        name: "obj",
        title: "OBJ",
        extensions: &["obj"],
        convention: |_| Convention::UNKNOWN,
        up: DVec3::Y,
        signs: obj::SIGNS,
        read: Read::Whole(|file, _, reading| obj::read(file, reading)),
        write: Some(obj::write),
        holds: obj::holds,
    },
    Format {
        name: "stl",
        title: "STL",
        extensions: &["stl"],
        convention: |_| Convention::UNKNOWN,
        // Printers and CAD programs, which is where STL comes from.
        up: DVec3::Z,
        signs: stl::SIGNS,
        read: Read::Whole(|file, text, reading| stl::read(if stl::is_ascii(&text) { &text } else { &file }, reading)),
        write: Some(stl::write),
        holds: stl::holds,
    },
    Format {
        name: "ply",
        title: "PLY",
        extensions: &["ply"],
        convention: |_| Convention::UNKNOWN,
        up: DVec3::Y,
        signs: ply::SIGNS,
        read: Read::InPieces(ply::read),
        write: Some(ply::write),
        holds: ply::holds,
    },
    Format {
        name: "off",
        title: "OFF",
        extensions: &["off"],
        convention: |_| Convention::UNKNOWN,
        up: DVec3::Y,
        signs: off::SIGNS,
        read: Read::Whole(|_, text, reading| off::read(&text, reading)),
        write: Some(off::write),
        holds: off::holds,
    },
    Format {
        name: "3mf",
        title: "3MF",
        extensions: &["3mf"],
        convention: three_mf::convention,
        up: DVec3::Z,
        signs: three_mf::SIGNS,
        read: Read::Whole(|file, _, reading| three_mf::read(file, reading)),
        write: Some(three_mf::write),
        holds: three_mf::holds,
    },
    LAS,
    Format { title: "LAZ", extensions: &["laz"], write: Some(|scene, output| las::write(scene, true, output)), ..LAS },
    Format {
        name: "e57",
        title: "E57",
        extensions: &["e57"],
        convention: |_| Convention::z_up(Some(1.0)),
        up: DVec3::Z,
        signs: e57::SIGNS,
        read: Read::InPieces(e57::read),
        write: None,
        holds: |feature, _| feature == Feature::Hierarchy,
    },
    XYZ,
    Format {
        title: "PTS",
        extensions: &["pts"],
        write: Some(|scene, output| xyz::write(scene, true, output)),
        holds: |feature, scene| xyz::holds(feature, scene, true),
        ..XYZ
    },
];

impl Format {
    pub fn all_extensions() -> Vec<&'static str> {
        FORMATS.iter().flat_map(|format| format.extensions).copied().collect()
    }

    pub fn written_extensions() -> Vec<&'static str> {
        FORMATS.iter().filter(|format| format.write.is_some()).flat_map(|format| format.extensions).copied().collect()
    }

    pub fn of_path(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        FORMATS.iter().find(|format| format.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// The format to save in, or what is wrong with the name.
    pub fn to_write(path: &Path) -> Result<&'static Self, String> {
        let endings = listed(Self::written_extensions().iter().map(|extension| format!(".{extension}")).collect());
        match Self::of_path(path) {
            Some(format) if format.write.is_some() => Ok(format),
            Some(format) => Err(format!("raypick only reads {}: the name must end in {endings}", format.title)),
            None => Err(format!("the name must end in {endings}")),
        }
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
