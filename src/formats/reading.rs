//! What all the readers are given, and the steps that they share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;

use super::{OpenOptions, Progress, SideFiles, Warnings};
use crate::scene::{MaterialId, Mesh, MeshData, Model, Node, Origin, SceneData, Source, SourceId};

/// What a reader has to work with, besides the bytes.
pub(super) struct Reading<'a> {
    /// The file's name without its extension: the name of a node that has no other.
    pub stem: String,
    pub has_lent_stem: AtomicBool,
    pub source: SourceId,
    pub side_files: SideFiles,
    pub options: OpenOptions,
    pub warnings: Warnings,
    pub progress: &'a Progress,
}

pub(super) const TOO_FEW_CORNERS: &str = "a face has fewer than three corners: it is neither drawn nor picked";

impl Reading<'_> {
    /// For something that the file doesn't name.
    pub fn stand_in_name(&self) -> &str {
        self.has_lent_stem.store(true, Ordering::Relaxed);
        &self.stem
    }

    pub fn finish_mesh(&self, mut data: MeshData) -> Mesh {
        let discarded = data.discard_non_finite();
        self.warnings.add_times(
            discarded,
            "a polygon, line or point has a corner that is not a number: it is neither drawn nor picked",
        );
        Mesh::new(data)
    }

    pub fn origin(&self, index: usize) -> Origin {
        Origin { source: self.source, index }
    }

    /// For a format that holds one mesh.
    pub fn add_sole_node(&self, scene: &mut SceneData, data: MeshData, materials: Vec<Option<MaterialId>>) {
        let model = (!data.positions.is_empty()).then(|| Model::new(self.finish_mesh(data), materials));
        scene.add_node(Node { model, ..Node::named(self.stand_in_name()) });
    }

    /// For a reader that has found all its side files.
    pub fn source_of(&self, file: Bytes, loaded: &SceneData) -> Source {
        let (named_files, loaded) = (self.side_files.all_found(), Arc::new(loaded.clone().into()));
        Source { id: self.source, file, named_files, loaded }
    }
}
