//! Has ufbx parse a file, within raypick's limits.

use std::cell::Cell;

use bytes::Bytes;
use ufbx::{AllocatorOpts, CoordinateAxes, CoordinateAxis, ErrorType, LoadOpts, ProgressCb, ProgressResult, SceneRoot};

use super::MAGIC;
use crate::formats::text::{self, encoding};
use crate::formats::{Error, Reading, limits};
use crate::scene::memory;

/// Deflate packs a thousand to one at most, and ufbx holds what it unpacks a few times over.
pub(super) fn allocator_for(bytes: usize) -> AllocatorOpts {
    let mut memory_limit = bytes.saturating_mul(4096).saturating_add(64 << 20).min(limits::EXPANDED_BYTES.most);
    while memory_limit > 64 << 20 && memory::ensure(memory_limit).is_err() {
        memory_limit /= 2;
    }
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

pub(super) fn cause_of(error: &ufbx::Error) -> String {
    match error.type_ {
        ErrorType::TruncatedFile => "the file is cut off".into(),
        ErrorType::Cancelled => "cancelled".into(),
        ErrorType::OutOfMemory | ErrorType::MemoryLimit => {
            "its counts ask for more memory than there is for a file of its size".into()
        }
        ErrorType::BadIndex => format!("an index is out of range: {}", text::printable(error.info())),
        ErrorType::Unknown => "the FBX data is damaged or cut off".into(),
        _ => format!("{} {}", error.description, text::printable(error.info())).trim().into(),
    }
}

pub(super) fn load(file: &Bytes, reading: &Reading) -> Result<SceneRoot, Error> {
    let is_binary = file.starts_with(MAGIC);
    let content = if is_binary { file.clone() } else { plain_text(file)? };
    let reached = Cell::new(0);
    let follow = |progress: &ufbx::Progress| {
        reached.set(progress.bytes_read as usize);
        let goes_on = reading.progress.advance(0.8 * progress.bytes_read as f64 / content.len() as f64).is_ok();
        if goes_on { ProgressResult::Continue } else { ProgressResult::Cancel }
    };
    let looking_down_z = CoordinateAxes {
        right: CoordinateAxis::PositiveX,
        up: CoordinateAxis::PositiveY,
        front: CoordinateAxis::PositiveZ,
    };
    let options = LoadOpts {
        temp_allocator: allocator_for(content.len()),
        result_allocator: allocator_for(content.len()),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: limits::DEPTH.most as u32,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        progress_cb: ProgressCb::Ref(&follow),
        progress_interval_hint: 256,
        // A node has only a position, a rotation and a scale, so its origin goes to its pivot and the rest into its mesh.
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        target_camera_axes: looking_down_z,
        target_light_axes: looking_down_z,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        normalize_normals: true,
        ..LoadOpts::default()
    };
    let fbx = ufbx::load_memory(&content, options).map_err(|error| {
        let place = if is_binary { format!("byte {}", reached.get()) } else { text::line_at(&content, reached.get()) };
        match error.type_ {
            ErrorType::Cancelled => Error::new(cause_of(&error)),
            ErrorType::Unknown if loads_without_geometry(&content) => Error::new(format!(
                "a mesh before {place} is damaged: an index is out of range, or a list has the wrong length"
            )),
            _ => Error::new(format!("near {place}: {}", cause_of(&error))),
        }
    })?;
    // Exporters repeat connections, which does no harm.
    for warning in fbx.metadata.warnings.iter().filter(|own| own.type_ != ufbx::WarningType::DuplicateConnection) {
        reading.warnings.add_times(warning.count, text::printable(&warning.description));
    }
    limits::NODES.check(fbx.nodes.len()).map(|()| fbx)
}

/// ufbx doesn't say what it stumbled over, and this narrows it down.
fn loads_without_geometry(content: &[u8]) -> bool {
    let (temp_allocator, result_allocator) = (allocator_for(content.len()), allocator_for(content.len()));
    let options = LoadOpts {
        temp_allocator,
        result_allocator,
        ignore_geometry: true,
        file_format: ufbx::FileFormat::Fbx,
        ..LoadOpts::default()
    };
    ufbx::load_memory(content, options).is_ok()
}

/// In UTF-8, with the line ends that ufbx knows.
fn plain_text(file: &Bytes) -> Result<Bytes, Error> {
    let text = encoding::decode(file).utf8;
    let text = text.slice_ref(text.trim_ascii_start());
    // ufbx takes the end of the text for the end of its last block.
    let last = text
        .rsplit(|byte| b"\r\n".contains(byte))
        .map(<[u8]>::trim_ascii)
        .find(|line| line.first().is_some_and(|&first| first > b' ' && first != b';'));
    if !last.is_some_and(|line| line.contains(&b'}')) || memchr::memmem::find(&text, b"Connections").is_none() {
        return Err(Error::new(format!("{}: the file is cut off", text::line_at(&text, text.len()))));
    }
    memory::ensure(text.len())?;
    if text.contains(&b'\n') {
        Ok(text)
    } else {
        Ok(text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect())
    }
}
