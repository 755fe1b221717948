//! Saves a scene: converts it, hands it to its format's writer, and tells what was lost.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::output::Output;
use super::{Error, FileError, Footprint, Format, Progress, losses};
use crate::scene::{AnimationId, Finding, FindingKind, NodeId, Place, Role, Scene, SideFile, Stamp};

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
    pub(super) bytes: Vec<u8>,
    /// If it was only measured.
    pub(super) footprint: Footprint,
    /// The scene's pictures that it names, and where.
    pub(super) pictures: Vec<(Arc<SideFile>, PathBuf)>,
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
    let saved = Output::new(path, scene, progress).and_then(|mut output| {
        output.adds_colliders = adds_colliders;
        write(scene, path, output)
    });
    saved.map_err(|error| error.prefixed("can't save").in_file(path))
}

/// As [`save`], for the content of a file of this name.
pub(crate) fn save_to_memory(scene: &Scene, name: &Path) -> Result<(Vec<u8>, Vec<Finding>), FileError> {
    let saved = write(scene, name, Output::in_memory(name, &Progress::default()));
    saved.map(|saved| (saved.bytes, saved.warnings)).map_err(|error| error.prefixed("can't save").in_file(name))
}

pub(super) fn write(scene: &Scene, path: &Path, mut output: Output) -> Result<Saved, Error> {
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
