//! Edits that make new meshes.

pub(super) mod crop;
pub(super) mod join;
mod models;
pub(super) mod polygons;
pub(super) mod remesh;
pub(super) mod split;
