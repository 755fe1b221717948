//! What is kept of an opened file, so that a save can leave the untouched parts of it alone.

pub(super) mod convention;
pub(super) mod file_content;
pub(super) mod packing;
pub(super) mod side_file;

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use glam::DVec3;

use super::{Convention, FileContent, ImageId, LazyPins, Mesh, NamedFiles, Scene, SideFile, Stamp};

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
    /// `None` where nothing will need it again.
    pub content: Option<FileContent>,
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
    pub convention: Convention,
    /// The name of a scan's coordinate system.
    pub coordinate_system: Option<String>,
    pub source: Option<SourceId>,
    /// What its format's reader has left for its writer.
    pub memo: Option<Arc<dyn Memo>>,
    /// The file's folder, with links resolved.
    pub folder: Option<PathBuf>,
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

pub(crate) trait Memo: Any + Send + Sync + RefUnwindSafe {}

impl Home {
    pub fn with_memo(memo: impl Memo) -> Self {
        Self { memo: Some(Arc::new(memo)), ..Self::default() }
    }

    /// `None` if the file was of another format.
    pub fn memo<T: Memo>(&self) -> Option<&T> {
        (self.memo.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether the mesh knows its way back to the opened file.
    pub fn has(&self, mesh: &Mesh) -> bool {
        mesh.loaded_origin().is_some_and(|origin| Some(origin.source) == self.source)
    }

    /// For a scene that is made of parts of this one's.
    pub fn of_excerpt(&self) -> Self {
        let Self { up, convention, source, .. } = *self;
        Self { up, convention, source, memo: self.memo.clone(), ..Self::default() }
    }
}
