//! Bytes to scene and back. Past this module, indices are in range and numbers are finite.

mod atomic;
mod bake;
mod detect;
mod error;
mod gltf;
mod images;
mod limits;
mod losses;
mod obj;
mod output;
mod ply;
mod progress;
mod ray_table;
mod side_files;
mod stl;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod warnings;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

pub(crate) use atomic::write_atomically;
pub use error::FileError;
use error::{Fault, Located};
pub(crate) use images::encode_png;
pub(crate) use losses::losses;
pub(crate) use progress::Progress;
pub(crate) use ray_table::{parse_ray, parse_ray_table};
use side_files::SideFiles;
use warnings::Warnings;

use crate::scene::{Format, Home, Mesh, MeshData, NodeId, Scene};

/// How to open a file. Start from the default and set fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Read glTF buffers that lie outside the model's folder. A save copies them into its output.
    pub allow_outside: bool,
}

pub(crate) struct Loaded {
    pub scene: Scene,
    pub warnings: Vec<String>,
}

/// What a reader has to work with, besides the bytes.
struct Reading<'a> {
    /// The file's name without its extension: the name of a node that has no other.
    stem: String,
    side_files: SideFiles,
    options: OpenOptions,
    warnings: Warnings,
    progress: &'a Progress,
}

const TOO_FEW_CORNERS: &str = "a face has fewer than three corners: it is neither drawn nor picked";

impl Reading<'_> {
    fn finish_mesh(&self, mut data: MeshData) -> Mesh {
        let discarded = data.discard_non_finite();
        self.warnings.add_times(
            discarded,
            "a polygon, line or point has a corner that is not a number: it is neither drawn nor picked",
        );
        Mesh::new(data)
    }
}

pub(crate) fn open(path: &Path, options: OpenOptions, progress: &Progress) -> Result<Loaded, FileError> {
    let bytes = read_file(path, progress).map_err(|fault| fault.in_file(path))?;
    parse(bytes, path, Some(atomic::folder_of(path)), options, progress)
}

/// `folder` is where side files are looked for, if anywhere.
pub(crate) fn parse(
    bytes: Bytes,
    path: &Path,
    folder: Option<&Path>,
    options: OpenOptions,
    progress: &Progress,
) -> Result<Loaded, FileError> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let side_files = SideFiles::new(folder).with_folder_of_link(folder.map(|_| path));
    let reading = Reading { stem, side_files, options, warnings: Warnings::default(), progress };
    progress.begin("Parsing");
    let read = || -> Result<Scene, Fault> {
        let (format, content) = detect::detect(&bytes, Format::of_path(path))?;
        let scene = match format {
            Format::Gltf | Format::Glb => gltf::read(bytes, content, format, &reading)?,
            Format::Obj => obj::read(content, &reading)?,
            Format::Stl => stl::read(&content, &reading)?,
            Format::Ply => ply::read(&content, &reading)?,
        };
        progress.advance(1.0)?;
        let home = Home {
            folder: folder.and_then(|_| atomic::real_folder(path)),
            ..Arc::into_inner(scene.home).unwrap_or_default()
        };
        Ok(Scene { format: Some(format), home: Arc::new(home), ..scene })
    };
    let scene = read().map_err(|fault| fault.in_file(path))?;
    Ok(Loaded { scene, warnings: reading.warnings.into_lines() })
}

fn read_file(path: &Path, progress: &Progress) -> Result<Bytes, Fault> {
    const STEP: u64 = 32 << 20;
    progress.begin("Reading");
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Fault::new(if metadata.is_dir() {
            "this is a folder, not a file"
        } else {
            "this is not a regular file"
        }));
    }
    limits::FILE_BYTES.check(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
    let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    bytes
        .try_reserve_exact(metadata.len() as usize)
        .map_err(|_| Fault::new("there is not enough memory to read it"))?;
    while file.by_ref().take(STEP).read_to_end(&mut bytes)? as u64 == STEP {
        progress.advance(bytes.len() as f64 / metadata.len() as f64)?;
    }
    Ok(bytes.into())
}

pub(crate) struct Saved {
    pub warnings: Vec<String>,
    /// The number that each node has in the saved file, by its number in the scene.
    pub numbers: Arc<Vec<Option<NodeId>>>,
}

/// Saves in the format of the path's extension. If it fails, what was at the path is still whole.
pub(crate) fn save(scene: &Scene, path: &Path, progress: &Progress) -> Result<Saved, FileError> {
    save_with(scene, path, false, progress)
}

pub(crate) fn format_to_write(path: &Path) -> Result<Format, &'static str> {
    Format::of_path(path).ok_or("the name must end in .glb, .gltf, .obj, .stl or .ply")
}

/// Saves a GLB that needs no side file.
pub(crate) fn save_self_contained(scene: &Scene, path: &Path) -> Result<Saved, FileError> {
    save_with(scene, path, true, &Progress::default())
}

fn save_with(scene: &Scene, path: &Path, embed_all: bool, progress: &Progress) -> Result<Saved, FileError> {
    progress.begin("Saving");
    let write = || -> Result<Saved, Fault> {
        let format = format_to_write(path).map_err(Fault::new)?;
        let mut output = output::Output::new(path, scene, progress)?;
        losses(scene, path).into_iter().for_each(|loss| output.warnings.add(loss));
        let numbers = match format {
            Format::Gltf | Format::Glb => gltf::write(scene, format, embed_all, &mut output)?,
            Format::Obj => obj::write(scene, &mut output)?,
            Format::Stl => stl::write(scene, &mut output)?,
            Format::Ply => ply::write(scene, &mut output)?,
        };
        Ok(Saved { warnings: output.finish(), numbers: Arc::new(numbers) })
    };
    write().map_err(|fault| fault.prefixed("can't save").in_file(path))
}
