//! Numbers of different things are different types. All count from zero, in the file's order.

use serde::{Deserialize, Serialize};

macro_rules! number {
    ($(#[$doc:meta] $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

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
    NodeId,
    /// A polygon's number within its node.
    PolygonId,
    /// A triangle's number within its node.
    TriangleId,
    /// A vertex's number as its file counts it.
    VertexId,
    /// A material's number.
    MaterialId
}

list_index!(NodeId, PolygonId, TriangleId, MaterialId);

impl NodeId {
    /// The node's name, or its number if the name is empty.
    pub(crate) fn label(self, name: &str) -> String {
        if name.is_empty() { format!("node {self}") } else { name.to_owned() }
    }
}
