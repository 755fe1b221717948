//! What is kept of an opened file, so that a save can leave the untouched parts of it alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use serde::Serialize;

use super::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Gltf,
    Glb,
    Obj,
    Stl,
    Ply,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Glb, Self::Gltf, Self::Obj, Self::Stl, Self::Ply];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Gltf => "gltf",
            Self::Glb => "glb",
            Self::Obj => "obj",
            Self::Stl => "stl",
            Self::Ply => "ply",
        }
    }

    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceId(u32);

impl SourceId {
    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Where a node, mesh, material, skin or camera stands in its glTF file's array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub source: SourceId,
    pub index: usize,
}

pub(crate) struct GltfSource {
    pub id: SourceId,
    /// The whole file, and whether it is glTF or GLB.
    pub file: Bytes,
    pub format: Format,
    /// The JSON text, in UTF-8.
    pub json: Bytes,
    /// The chunks of a GLB that are neither its JSON nor its buffer, with their headers.
    pub other_chunks: Vec<Bytes>,
    /// `None` stands for a compressed file's fallback buffer.
    pub buffers: Vec<Option<Bytes>>,
    /// The bytes of each image that is a side file and was found.
    pub image_files: Vec<Option<SideImage>>,
    /// The scene before any edit: what differs from it is what a save has to write.
    pub loaded: Arc<Scene>,
}

#[derive(Clone)]
pub(crate) struct SideImage {
    pub bytes: Bytes,
    /// Its path, if that is outside the model's folder.
    pub outside: Option<std::path::PathBuf>,
}

/// What is remembered of the file that a scene was opened from, whatever its format.
#[derive(Default)]
pub(crate) struct Home {
    /// The file's folder, with links resolved.
    pub folder: Option<std::path::PathBuf>,
    /// The comments that an OBJ or PLY file starts with, which often give its licence or its units.
    pub comments: Vec<String>,
    pub libraries: MaterialLibraries,
}

/// An OBJ file's material libraries. A save beside them goes on using them while no material has changed.
#[derive(Default)]
pub(crate) struct MaterialLibraries {
    /// What follows each `mtllib`.
    pub statements: Vec<String>,
    pub materials: Arc<Vec<Arc<super::Material>>>,
    /// What a library that is written anew lacks.
    pub unkept: Option<String>,
}
