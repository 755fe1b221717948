//! The hit log: its rows, the rays that are loaded into it, and what can be done with them.

pub(super) mod actions;
pub(super) mod casting;
pub(super) mod entry;
mod export;
pub(super) mod handles;
pub(super) mod hit_log;
pub(super) mod loaded_rays;
pub(super) mod ray_file;
pub(super) mod study;
