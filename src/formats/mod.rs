//! Bytes to scene and back. Past this module, indices are in range and numbers are finite.

mod detect;
mod disk;
mod e57;
mod error;
mod fbx;
mod footprint;
mod gltf;
pub(crate) mod images;
mod las;
mod limits;
mod losses;
mod meshes;
mod obj;
mod off;
mod opening;
mod ply;
mod progress;
mod reading;
mod saving;
mod stl;
mod table;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod text;
mod three_mf;
mod vertices;
mod warnings;
mod xyz;

pub(crate) use disk::atomic::{abandon_writes, real_folder, write_atomically, write_parts_atomically};
pub(crate) use disk::names::plain_name;
use disk::side_files::SideFiles;
pub(crate) use disk::side_files::path_in_file_url;
pub use error::FileError;
use error::{Error, Located};
pub(crate) use footprint::{Footprint, Group, bytes_on_disk, bytes_when_saved, measure};
pub(crate) use images::encode_png;
pub(crate) use images::image_file::{IMAGE_EXTENSIONS, extract_image, image_extension, read_image};
pub(crate) use losses::{Feature, Loss, losses};
pub use opening::OpenOptions;
use opening::read_file;
pub(crate) use opening::{Loaded, open, parse, read_whole, reopen};
pub(crate) use progress::Progress;
use reading::{Reading, TOO_FEW_CORNERS};
pub(crate) use saving::{Saved, WITH_COLLIDERS, refuse_input, save, save_to_memory, save_with_colliders};
pub(crate) use table::Format;
pub(crate) use text::marker_table::{MarkerRow, read_marker_table};
pub(crate) use text::ray_table::{parse_ray, parse_ray_table, parse_segment};
use warnings::Warnings;

use crate::scene::Scene;

/// How much of a file that stays on disk is read at a time. Tests use little, so that their files take several.
const WINDOW: usize = if cfg!(test) { 1 << 14 } else { 8 << 20 };

/// The opened file's JSON if that was glTF, and else that of an empty glTF file.
pub(crate) fn source_json(scene: &Scene) -> serde_json::Value {
    gltf::source_json(scene)
}
