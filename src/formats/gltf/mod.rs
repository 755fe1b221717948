//! glTF 2.0 and GLB. The JSON stays a plain tree of values, so that what raypick doesn't know survives a save.

mod accessor;
mod compression;
mod container;
mod extensions;
mod json;
mod own_data;
mod read;
mod size;
mod write;

pub(super) use read::read;
pub(super) use write::write;
