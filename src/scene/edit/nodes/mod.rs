//! Edits of nodes: their tree, their places and their copies.

pub(super) mod adopt;
pub(super) mod arranging;
pub(super) mod cameras;
pub(super) mod clip;
pub(super) mod convert;
pub(super) mod copy;
pub(super) mod key_offsets;
pub(super) mod likeness;
pub(super) mod origins;
pub(super) mod placement;
pub(super) mod tree;
