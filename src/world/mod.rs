//! A scene at a pose: its placed instances, its posed meshes, and the trees over them.

mod coloring;
mod deformation;
mod instance;
mod instance_tree;
mod measurement;
mod placed_mesh;
mod stage;
mod summary;

pub(crate) use coloring::{ColorBy, Coloring, LOW_TO_HIGH};
pub(crate) use instance::Instance;
pub(crate) use measurement::{Measurement, Reading};
pub(crate) use placed_mesh::PlacedMesh;
pub(crate) use stage::{PlacedVolume, Stage};
pub(crate) use summary::Summary;
