//! What is kept of an opened file, so that a save can leave the untouched parts of it alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{NamedFiles, Scene, SideFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Gltf,
    Glb,
    Obj,
    Stl,
    Ply,
}

impl Format {
    /// What each extension means. The first is the default.
    pub const EXTENSIONS: [(&str, Self); 6] = [
        ("glb", Self::Glb),
        ("gltf", Self::Gltf),
        ("vrm", Self::Glb),
        ("obj", Self::Obj),
        ("stl", Self::Stl),
        ("ply", Self::Ply),
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Gltf => "gltf",
            Self::Glb => "glb",
            Self::Obj => "obj",
            Self::Stl => "stl",
            Self::Ply => "ply",
        }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::EXTENSIONS.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, format)| format)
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

/// Where a node, mesh, material, skin or camera stands among those of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub source: SourceId,
    pub index: usize,
}

/// A file that a save patches, with all that it takes to read it again.
pub(crate) struct Source {
    pub id: SourceId,
    pub file: Bytes,
    /// The file's name, without its folder.
    pub name: PathBuf,
    pub named_files: NamedFiles,
    /// The scene before any edit: what differs from it is what a save has to write.
    pub loaded: Arc<Scene>,
}

pub(crate) struct GltfSource {
    pub source: Source,
    /// Whether it is glTF or GLB.
    pub format: Format,
    /// The JSON text, in UTF-8.
    pub json: Bytes,
    /// The chunks of a GLB that are neither its JSON nor its buffer, with their headers.
    pub other_chunks: Vec<Bytes>,
    /// `None` stands for a compressed file's fallback buffer.
    pub buffers: Vec<Option<Bytes>>,
    /// Each image that is a side file and was found.
    pub image_files: Vec<Option<Arc<SideFile>>>,
}

impl std::ops::Deref for GltfSource {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

pub(crate) struct ObjSource {
    pub source: Source,
    /// For each node, the `vt` and `vn` line of each vertex. Empty where no vertex has either.
    pub details: Vec<Vec<[u32; 2]>>,
    /// The material libraries that were found, by their names in `named_files`.
    pub libraries: Vec<String>,
    /// For each material that a library defines, which library does, and under what name.
    pub definitions: Vec<Option<(usize, String)>>,
    /// The value of a vertex colour at full brightness.
    pub full_color: f32,
}

/// What is remembered of the file that a scene was opened from, whatever its format.
#[derive(Default)]
pub(crate) struct Home {
    /// The file's folder, with links resolved.
    pub folder: Option<PathBuf>,
    /// A PLY file's `comment` and `obj_info` lines, which often give its licence or its units.
    pub notes: Vec<Vec<u8>>,
    pub obj: Option<ObjSource>,
    /// What only a save in the file's own format keeps.
    pub native: Vec<String>,
}
