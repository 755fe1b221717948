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
mod ply;
mod progress;
mod stl;
mod table;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod text;
mod three_mf;
mod vertices;
mod warnings;
mod xyz;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;

pub(crate) use disk::atomic::{abandon_writes, real_folder, write_atomically, write_parts_atomically};
pub(crate) use disk::output::plain_name;
use disk::side_files::{Search, SideFiles};
pub use error::FileError;
use error::{Error, Located};
pub(crate) use footprint::{Footprint, Group, bytes_on_disk, bytes_when_saved, measure};
pub(crate) use images::encode_png;
pub(crate) use images::image_file::{IMAGE_EXTENSIONS, extract_image, image_extension, read_image};
pub(crate) use losses::{Feature, Loss, losses};
pub(crate) use progress::Progress;
pub(crate) use table::Format;
use table::Read;
pub(crate) use text::marker_table::{MarkerRow, read_marker_table};
pub(crate) use text::ray_table::{parse_ray, parse_ray_table, parse_segment};
use warnings::Warnings;

use crate::scene::{
    AnimationId, Convention, FileContent, Finding, FindingKind, Home, MaterialId, Mesh, MeshData, Model, Node, NodeId,
    OpenedFile, Origin, Place, Role, Scene, SceneData, SideFile, Source, SourceId, Stamp, memory,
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

/// What a reader has to work with, besides the bytes.
struct Reading<'a> {
    /// The file's name without its extension: the name of a node that has no other.
    stem: String,
    has_lent_stem: AtomicBool,
    source: SourceId,
    side_files: SideFiles,
    options: OpenOptions,
    warnings: Warnings,
    progress: &'a Progress,
}

const TOO_FEW_CORNERS: &str = "a face has fewer than three corners: it is neither drawn nor picked";

impl Reading<'_> {
    /// For something that the file doesn't name.
    fn stand_in_name(&self) -> &str {
        self.has_lent_stem.store(true, Ordering::Relaxed);
        &self.stem
    }

    fn finish_mesh(&self, mut data: MeshData) -> Mesh {
        let discarded = data.discard_non_finite();
        self.warnings.add_times(
            discarded,
            "a polygon, line or point has a corner that is not a number: it is neither drawn nor picked",
        );
        Mesh::new(data)
    }

    fn origin(&self, index: usize) -> Origin {
        Origin { source: self.source, index }
    }

    /// For a format that holds one mesh.
    fn add_sole_node(&self, scene: &mut SceneData, data: MeshData, materials: Vec<Option<MaterialId>>) {
        let model = (!data.positions.is_empty()).then(|| Model::new(self.finish_mesh(data), materials));
        scene.add_node(Node { model, ..Node::named(self.stand_in_name()) });
    }

    /// For a reader that has found all its side files.
    fn source_of(&self, file: Bytes, loaded: &SceneData) -> Source {
        let (named_files, loaded) = (self.side_files.all_found(), Arc::new(loaded.clone().into()));
        Source { id: self.source, file, named_files, loaded }
    }
}

pub(crate) fn open(path: &Path, options: OpenOptions, progress: &Progress) -> Result<Loaded, FileError> {
    let on_disk = (std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), Stamp::of(path));
    let content = content_of(path, progress).map_err(|error| error.in_file(path))?;
    let mut loaded = parse_content(content, path, Some(disk::atomic::folder_of(path)), options, progress)?;
    loaded.file.on_disk = Some(on_disk);
    Ok(loaded)
}

/// How much of a file that stays on disk is read at a time. Tests use little, so that their files take several.
const WINDOW: usize = if cfg!(test) { 1 << 14 } else { 8 << 20 };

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

/// The opened file's JSON if that was glTF, and else that of an empty glTF file.
pub(crate) fn source_json(scene: &Scene) -> serde_json::Value {
    gltf::source_json(scene)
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

fn read_file(path: &Path, progress: &Progress) -> Result<Bytes, Error> {
    progress.begin("Reading");
    let (size, file) = (size_of_file(path)?, File::open(path)?);
    disk::whole_file::read(file, size, progress).map(Bytes::from)
}

#[derive(Default)]
pub(crate) struct Saved {
    pub warnings: Vec<Finding>,
    /// The number that each node has in the saved file, by its number in the scene.
    pub numbers: Arc<Vec<Option<NodeId>>>,
    /// Likewise for each animation. Empty for a format that has none.
    pub animation_numbers: Vec<Option<AnimationId>>,
    /// The buffers and material libraries that the saved file names.
    pub other_side_files: Vec<PathBuf>,
    /// The file's content, if it was saved to memory.
    bytes: Vec<u8>,
    /// If it was only measured.
    footprint: Footprint,
    /// The scene's pictures that it names, and where.
    pictures: Vec<(Arc<SideFile>, PathBuf)>,
}

impl Saved {
    /// For a document that now lives in the saved file: from here on, its pictures are those beside that.
    pub fn follow_pictures(&self) {
        for (file, path) in self.pictures.iter().filter(|(file, path)| file.state().path != *path) {
            file.update(|state| (state.path, state.stamp) = (path.clone(), Stamp::of(path)));
        }
    }
}

/// Fails if writing to `path` would destroy one of the scene's side files, or else the file `model`.
pub(crate) fn refuse_input(path: &Path, scene: &Scene, model: Option<&Path>) -> Result<(), FileError> {
    let Ok(target) = path.canonicalize() else { return Ok(()) };
    let mut inputs =
        scene.side_files.iter().map(|file| file.state().path).chain(model.and_then(|model| model.canonicalize().ok()));
    if inputs.any(|input| input == target) {
        Err(FileError::new(path, "the model is read from this file: choose another name for the output"))
    } else {
        Ok(())
    }
}

/// Saves in the format of the path's extension. If it fails, what was at the path is still whole.
pub(crate) fn save(scene: &Scene, path: &Path, progress: &Progress) -> Result<Saved, FileError> {
    save_with(scene, path, false, progress)
}

/// As [`save`], to a glTF or GLB that also has the nodes' volumes as colliders.
pub(crate) fn save_with_colliders(scene: &Scene, path: &Path, progress: &Progress) -> Result<Saved, FileError> {
    if scene.all_nodes().all(|(_, node)| node.volumes.is_empty()) {
        return Err(FileError::new(path, "no node has volumes to make colliders of: add or fit some first"));
    }
    save_with(scene, path, true, progress)
}

/// The endings of the formats that can hold colliders.
pub(crate) const WITH_COLLIDERS: [&str; 2] = ["glb", "gltf"];

fn save_with(scene: &Scene, path: &Path, adds_colliders: bool, progress: &Progress) -> Result<Saved, FileError> {
    progress.begin("Saving");
    refuse_input(path, scene, None)?;
    let saved = disk::output::Output::new(path, scene, progress).and_then(|mut output| {
        output.adds_colliders = adds_colliders;
        write(scene, path, output)
    });
    saved.map_err(|error| error.prefixed("can't save").in_file(path))
}

/// As [`save`], for the content of a file of this name.
pub(crate) fn save_to_memory(scene: &Scene, name: &Path) -> Result<(Vec<u8>, Vec<Finding>), FileError> {
    let saved = write(scene, name, disk::output::Output::in_memory(name, &Progress::default()));
    saved.map(|saved| (saved.bytes, saved.warnings)).map_err(|error| error.prefixed("can't save").in_file(name))
}

fn write(scene: &Scene, path: &Path, mut output: disk::output::Output) -> Result<Saved, Error> {
    let format = Format::to_write(path).map_err(Error::new)?;
    for file in scene.side_files.iter() {
        file.refresh();
    }
    for file in scene.side_files.iter().filter(|file| file.role == Role::Buffer).map(|file| file.state()) {
        if Stamp::of(&file.path).is_some_and(|now| Some(now) != file.stamp) {
            output
                .warnings
                .add(format!("{} has changed on disk: the save has the data from before", file.path.display()));
        }
    }
    let converted = scene.converted_to(&(format.convention)(scene)).map_err(Error::new)?.into();
    let mut numbers = format.write.map(|write| write(&converted, &mut output)).transpose()?.unwrap_or_default();
    // Converting may have added nodes.
    numbers.truncate(scene.nodes.len());
    let mut saved = output.finish(numbers);
    let lost = losses(scene, path).into_iter().map(|loss| Finding::new(FindingKind::Loss, Place::File, loss.message));
    saved.warnings.splice(..0, lost);
    Ok(saved)
}
