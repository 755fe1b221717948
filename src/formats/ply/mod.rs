//! PLY, in ASCII and both byte orders.

mod header;
mod read;
mod rows;
mod write;

pub(super) use read::read;
pub(super) use write::{sole_texture, write};
