//! PLY, in ASCII and both byte orders.

mod colors;
mod header;
mod read;
mod rows;
mod write;

pub(super) use read::read;
pub(super) use write::{sole_texture, write};
