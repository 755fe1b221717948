//! Wavefront OBJ with its MTL material libraries.

mod assemble;
mod maps;
mod mtl;
mod parse;
mod write;

pub(super) use assemble::read;
pub(super) use write::write;
