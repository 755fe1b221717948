//! Writes a model together with its side files.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use super::atomic::{folder_of, followed, real_folder, replace};
use super::{Fault, Located, Progress, SideFiles, Warnings, images};
use crate::scene::{Format, Image, Scene};

/// Whether a save to this path goes into the folder that the scene was opened from.
pub(super) fn is_at_home(scene: &Scene, path: &Path) -> bool {
    scene.home.folder.is_some() && scene.home.folder == real_folder(path)
}

/// One save. Side files are never overwritten: changed content gets a new name, and the model, which is written last,
/// switches over to it in one step.
pub(super) struct Output<'a> {
    /// With links followed.
    path: PathBuf,
    side_files: SideFiles,
    pub is_at_home: bool,
    pub warnings: Warnings,
    pub progress: &'a Progress,
    /// Removed again unless the model gets written.
    created: Vec<PathBuf>,
    used: Vec<PathBuf>,
}

impl<'a> Output<'a> {
    pub fn new(path: &Path, scene: &Scene, progress: &'a Progress) -> Result<Self, Fault> {
        if !folder_of(path).is_dir() {
            return Err(Fault::new(format!("there is no folder {}", folder_of(path).display())));
        }
        Ok(Self {
            path: followed(path),
            side_files: SideFiles::new(Some(folder_of(path))).with_folder_of_link(Some(path)),
            is_at_home: is_at_home(scene, path),
            warnings: Warnings::default(),
            progress,
            created: Vec::new(),
            used: Vec::new(),
        })
    }

    /// Takes a file that is there already as a side file, if it has this name and this content. A name that only
    /// raypick can make sense of is left so only where the opened model had it.
    pub fn reuse(&mut self, name: &str, bytes: &[u8], is_from_opened_model: bool) -> bool {
        let may_guess = is_from_opened_model && self.is_at_home;
        let found =
            self.side_files.find(name).ok().filter(|found| (may_guess || !found.guessed) && holds(&found.path, bytes));
        found.map(|found| self.used.push(found.path)).is_some()
    }

    /// The model's name without its extension, fit for naming side files in any format.
    pub fn stem(&self) -> String {
        plain_name(&self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// Puts a side file beside the model, as `wanted` if that is free or already has this content. Returns its name.
    pub fn side_file(&mut self, wanted: &str, bytes: &[u8]) -> Result<String, Fault> {
        let (folder, wanted) = (folder_of(&self.path), wanted.replace('\\', "/"));
        let wanted =
            if stays_inside(&wanted) { wanted } else { plain_name(wanted.rsplit('/').next().unwrap_or_default()) };
        let (stem, extension) =
            wanted.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).unwrap_or((&wanted, "bin"));
        let hashed =
            std::iter::once_with(|| fingerprint(bytes)).flat_map(|hash| (0..100).map(move |n| hash.wrapping_add(n)));
        for name in std::iter::once(wanted.clone()).chain(hashed.map(|hash| format!("{stem}-{hash:08x}.{extension}"))) {
            let path = folder.join(&name);
            if path.symlink_metadata().is_err() && path != folder.join(self.path.file_name().unwrap_or_default()) {
                std::fs::create_dir_all(folder_of(&path)).map_err(Fault::from).at(|| name.clone())?;
                replace(&path, |out| Ok(out.write_all(bytes)?)).at(|| name.clone())?;
                self.created.push(path.clone());
            } else if !holds(&path, bytes) {
                continue;
            }
            self.used.extend(path.canonicalize());
            return Ok(name);
        }
        Err(Fault::new(format!("there is no free name for {wanted}")))
    }

    /// Writes a texture as a side file, and returns its name.
    pub fn texture(&mut self, image: &Image) -> Result<String, Fault> {
        let (bytes, extension) = images::portable(image)?;
        let stem = image.base_name().rsplit_once('.').map_or(image.base_name(), |(stem, _)| stem);
        self.note_outside(image.outside.as_deref());
        self.side_file(&format!("{}.{extension}", plain_name(stem)), &bytes)
    }

    pub fn note_outside(&self, path: Option<&Path>) {
        if let Some(path) = path {
            self.warnings.add(copied_from_outside(path));
        }
    }

    pub fn model(&mut self, fill: impl FnOnce(&mut dyn Write) -> Result<(), Fault>) -> Result<(), Fault> {
        let superseded = self.superseded();
        replace(&self.path, |out| fill(out).and_then(|()| self.progress.advance(1.0)))?;
        self.created.clear();
        // What can't be removed only takes up room.
        superseded.iter().for_each(|path| _ = std::fs::remove_file(path));
        Ok(())
    }

    /// The side files that an earlier save of this model named after their content, and that nothing needs any more.
    fn superseded(&self) -> Vec<PathBuf> {
        let entries: Vec<_> =
            folder_of(&self.path).read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let prefix = format!("{}-", self.stem());
        let is_ours = |path: &&PathBuf| {
            let hash = path.file_stem().and_then(|stem| {
                u32::from_str_radix(stem.to_str()?.strip_prefix(&prefix).filter(|hash| hash.len() == 8)?, 16).ok()
            });
            hash.is_some()
                && path.canonicalize().is_ok_and(|path| !self.used.contains(&path))
                && std::fs::read(path).ok().map(|bytes| fingerprint(&bytes)) == hash
        };
        let only_named_here = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let tail = &name.as_bytes()[prefix.len() - 1..];
            // Backups, such as NAME.gltf.bak, count as models.
            let is_model = |other: &&PathBuf| {
                let name = other.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                Format::ALL.iter().any(|format| name.contains(&format!(".{}", format.extension())))
            };
            let models = entries.iter().filter(is_model);
            let naming = models.filter(|model| {
                std::fs::read(model).map_or(true, |bytes| memchr::memmem::find(&bytes, tail).is_some())
            });
            naming.map(|model| model.file_name()).eq([self.path.file_name()])
        };
        entries.iter().filter(is_ours).filter(only_named_here).cloned().collect()
    }

    pub fn finish(mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings).into_lines()
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        self.created.iter().for_each(|path| _ = std::fs::remove_file(path));
    }
}

pub(super) fn copied_from_outside(path: &Path) -> String {
    format!("copied {}, which is outside the model's folder", path.display())
}

/// A model must not get to plant hidden files either, which other programs take for their settings.
fn stays_inside(name: &str) -> bool {
    let is_ordinary = |part: Component| match part {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
        other => other == Component::CurDir,
    };
    !name.contains(':') && Path::new(&name.replace('\\', "/")).components().all(is_ordinary)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
        && std::fs::read(path).is_ok_and(|old| old == bytes)
}

/// FNV-1a, which unlike the hashers at hand is the same in every release.
fn fingerprint(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn plain_name(name: &str) -> String {
    let plain: String = name
        .chars()
        .take(60)
        .map(|letter| if letter.is_alphanumeric() || "-.".contains(letter) { letter } else { '_' })
        .collect();
    Some(plain.trim_start_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("data").to_owned()
}
