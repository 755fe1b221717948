//! Opens a file: gets its content, hands that to its format's reader, and notes where the scene is from.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;

use super::disk::side_files::{Search, SideFiles};
use super::table::Read;
use super::{Error, Feature, FileError, Format, Progress, Reading, WINDOW, Warnings, detect, disk, limits};
use crate::scene::{
    Convention, FileContent, Finding, FindingKind, Home, OpenedFile, Scene, SceneData, SourceId, Stamp, memory,
};
use crate::world::Instance;

/// How to open a file. Start from the default and set fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Read glTF buffers that lie outside the model's folder. A save copies them into its output.
    pub allow_outside: bool,
    /// Go without the file's unit and up axis, so that no save and no import converts coordinates.
    pub keep_coordinates: bool,
}

pub(crate) struct Loaded {
    pub scene: Scene,
    pub file: OpenedFile,
    pub warnings: Vec<Finding>,
}

pub(crate) fn open(path: &Path, options: OpenOptions, progress: &Progress) -> Result<Loaded, FileError> {
    let on_disk = (std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), Stamp::of(path));
    let content = content_of(path, progress).map_err(|error| error.in_file(path))?;
    let mut loaded = parse_content(content, path, Some(disk::atomic::folder_of(path)), options, progress)?;
    loaded.file.on_disk = Some(on_disk);
    Ok(loaded)
}

/// A large file stays on disk, if it is what its name says and that is read in pieces.
fn content_of(path: &Path, progress: &Progress) -> Result<FileContent, Error> {
    let named_as = Format::of_path(path).filter(|format| matches!(format.read, Read::InPieces(_)));
    if let Some(named_as) = named_as
        && size_of_file(path)? > 8 * WINDOW
    {
        let content = FileContent::on_disk(File::open(path)?)?;
        let start = content.piece(0..WINDOW)?;
        if detect::detect(&start, Some(named_as))
            .is_ok_and(|(own, narrow)| own.name == named_as.name && narrow == start)
        {
            return Ok(content);
        }
    }
    read_file(path, progress).map(FileContent::Held)
}

/// Reads a file again as it was read before, without looking at the disk. `folder` is where it was.
pub(crate) fn reopen(file: OpenedFile, folder: Option<PathBuf>, progress: &Progress) -> Result<Loaded, FileError> {
    let OpenedFile { name, on_disk, content, named_files } = file;
    // Only buffers that were allowed have been read.
    let (side_files, options) =
        (SideFiles::as_before(named_files), OpenOptions { allow_outside: true, ..OpenOptions::default() });
    let parsed =
        parse_with(content.unwrap_or(FileContent::Held(Bytes::new())), &name, (side_files, folder), options, progress);
    let mut loaded = parsed.map_err(|error| error.in_file(&name))?;
    loaded.file.on_disk = on_disk;
    Ok(loaded)
}

/// `folder` is where side files are looked for, if anywhere.
pub(crate) fn parse(
    bytes: Bytes,
    path: &Path,
    folder: Option<&Path>,
    options: OpenOptions,
    progress: &Progress,
) -> Result<Loaded, FileError> {
    parse_content(FileContent::Held(bytes), path, folder, options, progress)
}

fn parse_content(
    content: FileContent,
    path: &Path,
    folder: Option<&Path>,
    options: OpenOptions,
    progress: &Progress,
) -> Result<Loaded, FileError> {
    let search = match folder {
        Some(folder) if folder == disk::atomic::folder_of(path) => Search::beside_model(path),
        other => Search::within(other.map(Path::to_owned)),
    };
    let home = folder.and_then(|_| disk::atomic::real_folder(path));
    parse_with(content, path, (SideFiles::on_disk(search), home), options, progress)
        .map_err(|error| error.in_file(path))
}

fn parse_with(
    content: FileContent,
    path: &Path,
    (side_files, folder): (SideFiles, Option<PathBuf>),
    options: OpenOptions,
    progress: &Progress,
) -> Result<Loaded, Error> {
    let reading = Reading {
        stem: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        has_lent_stem: AtomicBool::new(false),
        source: SourceId::unique(),
        side_files,
        options,
        warnings: Warnings::default(),
        progress,
    };
    progress.begin("Parsing");
    let start = content.window(0, WINDOW)?;
    let (format, narrow) = detect::detect(&start, Format::of_path(path))?;
    let mut scene = match (format.read, &content) {
        (Read::Whole(read), _) => read(start, narrow, &reading)?,
        (Read::InPieces(read), FileContent::Held(_)) => read(&FileContent::Held(narrow), &reading)?,
        (Read::InPieces(read), on_disk) => read(on_disk, &reading)?,
    };
    progress.advance(1.0)?;
    check_placed(&scene)?;
    let stated = (format.convention)(&scene);
    let mut seen = rustc_hash::FxHashSet::default();
    let side_files = reading.side_files.all_found().into_values().filter(|file| seen.insert(Arc::as_ptr(file)));
    scene.side_files = Arc::new(side_files.collect());
    let home = Arc::into_inner(std::mem::take(&mut scene.home)).unwrap_or_default();
    let (missing_files, is_baked) =
        (reading.side_files.all_missing(), !(format.holds)(Feature::Hierarchy, &Scene::default()));
    scene.home = Arc::new(Home {
        format: Some(format.name),
        up: Some(stated.up().unwrap_or(format.up)),
        convention: if options.keep_coordinates { Convention::UNKNOWN } else { stated },
        source: Some(reading.source),
        folder,
        missing_files,
        is_baked,
        stand_in_name: reading.has_lent_stem.load(Ordering::Relaxed).then(|| reading.stem.clone()),
        ..home
    });
    let name = path.file_name().unwrap_or_default().into();
    let file = OpenedFile { name, on_disk: None, content: Some(content), named_files: reading.side_files.all_found() };
    Ok(Loaded { scene: scene.into(), file, warnings: reading.warnings.into_findings(FindingKind::OddFile) })
}

/// Whoever opens a scene goes on to place it.
fn check_placed(scene: &SceneData) -> Result<(), Error> {
    let (mut instances, mut triangles) = (0, 0_usize);
    for (node, mesh) in scene.all_nodes().filter_map(|(_, node)| Some((node, node.mesh()?))) {
        let count = node.gpu_instances.as_ref().map_or(1, |all| all.len());
        instances += count;
        triangles = triangles.saturating_add(count * mesh.triangles.len());
    }
    limits::PLACED_TRIANGLES.check(triangles)?;
    Ok(memory::ensure(instances * size_of::<Instance>() * 5 / 4)?)
}

/// All of a regular file that is within the limits.
pub(crate) fn read_whole(path: &Path) -> Result<Bytes, FileError> {
    read_file(path, &Progress::default()).map_err(|error| error.in_file(path))
}

fn size_of_file(path: &Path) -> Result<usize, Error> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::new(if metadata.is_dir() {
            "this is a folder, not a file"
        } else {
            "this is not a regular file"
        }));
    }
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limits::FILE_BYTES.check(size).map(|()| size)
}

pub(super) fn read_file(path: &Path, progress: &Progress) -> Result<Bytes, Error> {
    progress.begin("Reading");
    let (size, file) = (size_of_file(path)?, File::open(path)?);
    disk::whole_file::read(file, size, progress).map(Bytes::from)
}
