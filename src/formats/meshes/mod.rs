//! What several formats do to meshes on the way in or out.

pub(super) mod bake;
pub(super) mod faces;
pub(super) mod splitting;
