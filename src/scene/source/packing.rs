//! How a glTF save packs the data. Edits choose it, so that it is undone and scripted as all else is.

use serde::{Deserialize, Serialize};

/// How a glTF file stores its meshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Compression {
    /// As plain lists.
    #[default]
    None,
    /// `KHR_draco_mesh_compression`, which gives the smallest files.
    Draco,
    /// `EXT_meshopt_compression`, which decodes fastest and also takes in the animations.
    Meshopt,
}

impl Compression {
    pub(crate) const ALL: [Self; 3] = [Self::Draco, Self::Meshopt, Self::None];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Draco => "Draco",
            Self::Meshopt => "meshopt",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Packing {
    /// For all meshes. `None` leaves each as its file has it.
    pub compression: Option<Compression>,
    /// Side files go into the model.
    pub embeds: bool,
    /// Accessors, views and bytes that the opened file had no use for go too.
    pub drops_unused: bool,
    /// Accessors with the same content become one.
    pub shares_data: bool,
}
