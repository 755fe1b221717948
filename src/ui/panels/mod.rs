//! The panels beside the viewport, other than the inspector and the drawer.

pub(super) mod clip;
pub(super) mod depth;
pub(super) mod log;
pub(super) mod log_details;
pub(super) mod outliner;
pub(super) mod pick;
pub(super) mod points;
pub(super) mod uv_view;
pub(super) mod working;
