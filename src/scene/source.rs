//! What is kept of an opened file, so that a save can leave the untouched parts of it alone.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use glam::DVec3;

use super::{ImageId, LazyPins, NamedFiles, Scene, SideFile, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceId(u32);

impl SourceId {
    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Where something stands among those of its kind in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub source: SourceId,
    pub index: usize,
}

/// A file as it was read, with all that it takes to read it again.
#[derive(Clone)]
pub(crate) struct OpenedFile {
    /// Its name, without its folder.
    pub name: PathBuf,
    /// Where it was read from and how it was then, unless it came from memory.
    pub on_disk: Option<(PathBuf, Option<Stamp>)>,
    /// `None` where nothing will need them again.
    pub bytes: Option<Bytes>,
    pub named_files: NamedFiles,
}

/// A file that a save patches.
pub(crate) struct Source {
    pub id: SourceId,
    pub file: Bytes,
    pub named_files: NamedFiles,
    /// The scene before any edit: what differs from it is what a save has to write.
    pub loaded: Arc<Scene>,
}

pub(crate) struct GltfSource {
    pub source: Source,
    pub is_glb: bool,
    /// The JSON text, in UTF-8.
    pub json: Bytes,
    /// The chunks of a GLB that are neither its JSON nor its buffer, with their headers.
    pub other_chunks: Vec<Bytes>,
    /// `None` stands for a compressed file's fallback buffer.
    pub buffers: Vec<Option<Bytes>>,
    /// Each image that is a side file and was found.
    pub image_files: Vec<Option<Arc<SideFile>>>,
    pub pins: LazyPins,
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
    /// The name of its row in the table of formats.
    pub format: Option<&'static str>,
    /// The direction that its format stands things on.
    pub up: Option<DVec3>,
    /// The file's folder, with links resolved.
    pub folder: Option<PathBuf>,
    /// A PLY file's `comment` and `obj_info` lines, which often give its licence or its units.
    pub notes: Vec<Vec<u8>>,
    pub obj: Option<ObjSource>,
    /// What only a save in the file's own format keeps.
    pub native: Vec<String>,
    /// The side files that it names and that weren't found, each with its image if it is one of a glTF file's.
    pub missing_files: Vec<(String, Option<ImageId>)>,
    /// What things were called for want of a name: the file's own.
    pub stand_in_name: Option<String>,
    /// Its format has no transforms, so its vertices are in world space.
    pub is_baked: bool,
}
