//! STL, binary and ASCII.

mod read;
mod write;

pub(super) use read::{could_be_binary, has_binary_size, read, starts_with_ascii_facet};
pub(super) use write::write;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
