//! Numbers of different things are different types. All count from zero: first the opened file's, in its order, then
//! what edits add.

use serde::{Deserialize, Serialize};

macro_rules! number {
    ($(#[$doc:meta] $visibility:vis $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        $visibility struct $name(pub u32);

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }
    )*};
}

macro_rules! list_index {
    ($($name:ident),*) => {$(
        impl $name {
            pub(crate) fn at(index: usize) -> Self {
                Self(index as u32)
            }

            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

number! {
    /// A node's number.
    pub NodeId,
    /// A polygon's number within its node.
    pub PolygonId,
    /// A triangle's number within its node.
    pub TriangleId,
    /// A vertex's number as its file counts it.
    pub VertexId,
    /// A material's number.
    pub MaterialId,
    /// An animation's number.
    pub AnimationId,
    /// An image's number.
    pub ImageId,
    /// A material variant's number.
    pub VariantId,
    /// A place in the table of meshes.
    pub(crate) MeshId,

    /// A place in the table of samplers.
    pub(crate) SamplerId,
    /// A place in the table of skins.
    pub(crate) SkinId,
    /// A place in the table of cameras.
    pub(crate) CameraId,
    /// A place in the table of lights.
    pub(crate) LightId
}

list_index!(
    NodeId,
    PolygonId,
    TriangleId,
    MaterialId,
    AnimationId,
    MeshId,
    ImageId,
    SamplerId,
    SkinId,
    CameraId,
    LightId,
    VariantId
);

impl NodeId {
    /// The node's name, or its number if the name is empty.
    pub(crate) fn label(self, name: &str) -> String {
        if name.is_empty() { format!("node {self}") } else { name.to_owned() }
    }
}
