//! Writes a model and its side files so that a failure or a kill leaves the old ones whole.

use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{Fault, FileError, Located, Progress, SideFiles, Warnings, images};
use crate::scene::Image;

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces a file in one step. It keeps its permissions, and a symbolic link is followed.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, |out| Ok(out.write_all(bytes)?)).map_err(|fault| fault.prefixed("can't write").in_file(path))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), Fault>) -> Result<(), Fault> {
    let links = std::iter::successors(Some(path.to_owned()), |path| Some(folder_of(path).join(path.read_link().ok()?)));
    let target = links.take(40).last().unwrap_or_default();
    match target.metadata() {
        Ok(old) if !old.is_file() => return Err(Fault::new("that is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(Fault::new("the file is read-only")),
        _ => {}
    }
    let mut out = BufWriter::with_capacity(1 << 20, AtomicWriteFile::open(target)?);
    fill(&mut out)?;
    Ok(out.into_inner().map_err(|error| error.into_error())?.commit()?)
}

/// One save. Side files are never overwritten: changed content gets a new name, and the model, which is written last,
/// switches over to it in one step.
pub(super) struct Output<'a> {
    path: &'a Path,
    pub warnings: Warnings,
    pub progress: &'a Progress,
    /// Removed again unless the model gets written.
    created: Vec<PathBuf>,
    used: Vec<PathBuf>,
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path, progress: &'a Progress) -> Result<Self, Fault> {
        if !folder_of(path).is_dir() {
            return Err(Fault::new(format!("there is no folder {}", folder_of(path).display())));
        }
        Ok(Self { path, warnings: Warnings::default(), progress, created: Vec::new(), used: Vec::new() })
    }

    /// The model's name without its extension, fit for naming side files in any format.
    pub fn stem(&self) -> String {
        plain_name(&self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// Whether a reader of the saved model would find this content under this name.
    pub fn finds(&mut self, name: &str, bytes: &[u8]) -> bool {
        // Other programs look only where the name says, so a new model gets its side file there.
        let unescaped = percent_encoding::percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
        let is_there = |name: &str| folder_of(self.path).join(name).exists();
        if !self.path.exists() && stays_inside(&unescaped) && !is_there(&unescaped) && !is_there(name) {
            return false;
        }
        let found =
            SideFiles::new(Some(folder_of(self.path))).find(name).ok().filter(|found| holds(&found.path, bytes));
        found.map(|found| self.used.push(found.path)).is_some()
    }

    /// Puts a side file beside the model, as `wanted` if that is free or already has this content. Returns its name.
    pub fn side_file(&mut self, wanted: &str, bytes: &[u8]) -> Result<String, Fault> {
        let (folder, wanted) = (folder_of(self.path), wanted.replace('\\', "/"));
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
        let base_name = image.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = base_name.rsplit_once('.').map_or(base_name, |(stem, _)| stem);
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
        replace(self.path, |out| fill(out).and_then(|()| self.progress.advance(1.0)))?;
        self.created.clear();
        // What can't be removed only takes up room.
        superseded.iter().for_each(|path| _ = std::fs::remove_file(path));
        Ok(())
    }

    /// The side files that an earlier save of this model named after their content, and that nothing needs any more.
    fn superseded(&self) -> Vec<PathBuf> {
        let entries: Vec<_> =
            folder_of(self.path).read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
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
            let models = entries.iter().filter(|other| crate::scene::Format::of_path(other).is_some());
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
