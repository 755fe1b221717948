//! How many bytes a save of a scene would take, and what for.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::disk::output::Output;
use super::{FileError, Progress};
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Group {
    Meshes,
    Images,
    /// With the skins.
    Animation,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Meshes, Self::Images, Self::Animation];

    pub fn name(self) -> &'static str {
        ["Meshes", "Images", "Animation"][self as usize]
    }
}

/// One mesh, image, animation or skin. What several share counts for the first.
#[derive(Serialize)]
pub(crate) struct Part {
    pub group: Group,
    pub name: String,
    pub bytes: usize,
    /// Once a viewer has decoded it.
    pub gpu_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Footprint {
    /// Of the model and its side files.
    pub bytes: usize,
    /// The name and the length of each.
    pub side_files: BTreeSet<(String, usize)>,
    /// The largest first.
    pub parts: Vec<Part>,
}

impl Footprint {
    pub fn parts_in(&self, group: Group) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.group == group)
    }

    /// In the file, and on the GPU.
    pub fn bytes_of(&self, group: Group) -> [usize; 2] {
        self.parts_in(group).fold([0; 2], |[bytes, gpu], part| [bytes + part.bytes, gpu + part.gpu_bytes])
    }

    /// The JSON, and the data that belongs to no group.
    pub fn other_bytes(&self) -> usize {
        self.bytes.saturating_sub(self.parts.iter().map(|part| part.bytes).sum())
    }

    pub fn gpu_bytes(&self) -> usize {
        self.parts.iter().map(|part| part.gpu_bytes).sum()
    }
}

/// Saves to memory as a `.gltf` if `name` is one, and else as a GLB.
pub(crate) fn measure(scene: &Scene, name: &Path, progress: &Progress) -> Result<Footprint, FileError> {
    let is_text = name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gltf"));
    let target =
        Path::new(name.file_name().unwrap_or("scene".as_ref())).with_extension(if is_text { "gltf" } else { "glb" });
    let saved = super::saving::write(scene, &target, Output::measuring(&target, progress));
    let super::Saved { mut footprint, bytes, .. } =
        saved.map_err(|error| error.prefixed("can't be measured").in_file(name))?;
    footprint.bytes = bytes.len() + footprint.side_files.iter().map(|(_, length)| length).sum::<usize>();
    footprint.parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
    Ok(footprint)
}

/// Of a model's file and the scene's side files.
pub(crate) fn bytes_on_disk(model: &Path, scene: &Scene) -> usize {
    let paths = scene.side_files.iter().map(|file| file.state().path).chain([model.to_owned()]);
    paths.filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len() as usize).sum()
}

/// Likewise after a save under that name, or with none as a GLB. `None` if that would fail.
pub(crate) fn bytes_when_saved(scene: &Scene, name: Option<&Path>) -> Option<usize> {
    let name = name.unwrap_or("scene.glb".as_ref());
    if (super::Format::to_write(name).ok()?.holds)(super::Feature::Packing, scene) {
        return Some(measure(scene, name, &Progress::default()).ok()?.bytes);
    }
    Some(super::save_to_memory(scene, name).ok()?.0.len() + bytes_on_disk("".as_ref(), scene))
}
