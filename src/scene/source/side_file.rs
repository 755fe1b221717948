//! The files that a model names: buffers, material libraries and pictures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::SystemTime;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// Differs once a file has been written again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    modified: SystemTime,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        Self::from(&path.metadata().ok()?)
    }

    pub(crate) fn from(metadata: &std::fs::Metadata) -> Option<Self> {
        Some(Self { modified: metadata.modified().ok()?, size: metadata.len() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Buffer,
    Library,
    /// The only kind that can be read again without reading the model again.
    Picture,
}

/// All versions of a scene share it, so a repainted picture is no edit, and undo doesn't bring the old one back.
pub(crate) struct SideFile {
    pub role: Role,
    /// It was found outside the model's folder.
    pub is_outside: bool,
    state: RwLock<SideFileState>,
}

#[derive(Clone, Default)]
pub(crate) struct SideFileState {
    /// With links resolved.
    pub path: PathBuf,
    /// `None` until it is read.
    pub bytes: Option<Bytes>,
    /// As it was read.
    pub stamp: Option<Stamp>,
    /// Grows whenever `bytes` is replaced.
    pub version: u64,
}

impl SideFile {
    pub fn new(role: Role, is_outside: bool, state: SideFileState) -> Arc<Self> {
        Arc::new(Self { role, is_outside, state: RwLock::new(state) })
    }

    pub fn state(&self) -> SideFileState {
        self.state.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn version(&self) -> u64 {
        self.state.read().unwrap_or_else(PoisonError::into_inner).version
    }

    pub fn update(&self, change: impl FnOnce(&mut SideFileState)) {
        change(&mut self.state.write().unwrap_or_else(PoisonError::into_inner));
    }
}

/// What each name in a model was found to mean. The key is the library that holds the name, if one does, and the name.
pub(crate) type NamedFiles = BTreeMap<(String, String), Arc<SideFile>>;
