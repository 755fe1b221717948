//! glTF 2.0 and GLB. The JSON stays a plain tree of values, so that what raypick doesn't know survives a save.

mod accessor;
mod compression;
mod container;
mod extensions;
mod json;
mod own_data;
mod read;
mod samples;
mod size;
mod write;

pub(super) use read::read;
pub(super) use write::{source_json, write};

use super::detect::Certainty;
use super::table::Sign;
use super::text;

pub(super) const BINARY_SIGNS: &[Sign] =
    &[(Certainty::Certain, |sample| sample.file.starts_with(b"glTF") && !text::is_text(sample.file))];
pub(super) const TEXT_SIGNS: &[Sign] =
    &[(Certainty::Strong, |sample| sample.is_text && sample.start.starts_with(b"{"))];
