//! Writes a model together with its side files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::atomic::{self, Provisional, folder_of, followed, real_folder};
use super::names::{LONGEST_STEM, plain_name, stays_inside};
use super::side_files::Search;
use super::superseded::{fingerprint, superseded};
use crate::formats::{Error, Footprint, Located, Progress, Saved, Warnings, images};
use crate::scene::{AnimationId, FindingKind, Image, ImageContent, NodeId, Role, Scene, SideFile};

/// One save. Side files are never overwritten: changed content gets a new name, and the model, which is written last,
/// switches over to it in one step.
pub(crate) struct Output<'a> {
    /// With links followed.
    path: PathBuf,
    search: Search,
    /// The save goes into the folder that the scene was opened from.
    pub is_at_home: bool,
    /// A glTF gets the nodes' volumes as colliders too.
    pub adds_colliders: bool,
    /// A glTF takes its side files in.
    pub embeds: bool,
    /// Set if the save is only measured: then side files are counted, and nothing is written.
    pub footprint: Option<Footprint>,
    pub warnings: Warnings,
    pub progress: &'a Progress,
    /// Each animation's number in the saved file.
    pub animation_numbers: Vec<Option<AnimationId>>,
    /// Tests put a failing one here.
    pub sync_folder: fn(&Path) -> std::io::Result<()>,
    /// Where the model goes if it is saved to memory, which has no room for side files.
    memory: Option<Vec<u8>>,
    created: Vec<Provisional>,
    /// Every side file that the saved model names.
    used: Vec<PathBuf>,
    pictures: Vec<(Arc<SideFile>, PathBuf)>,
}

impl<'a> Output<'a> {
    pub fn new(path: &Path, scene: &Scene, progress: &'a Progress) -> Result<Self, Error> {
        if !folder_of(path).is_dir() {
            return Err(Error::new(format!("there is no folder {}", folder_of(path).display())));
        }
        Ok(Self {
            path: followed(path),
            search: Search::beside_model(path),
            is_at_home: scene.home.folder.is_some() && scene.home.folder == real_folder(path),
            embeds: false,
            memory: None,
            ..Self::in_memory(path, progress)
        })
    }

    pub fn in_memory(name: &Path, progress: &'a Progress) -> Self {
        Self {
            path: name.to_owned(),
            search: Search::within([]),
            is_at_home: false,
            adds_colliders: false,
            embeds: true,
            footprint: None,
            warnings: Warnings::default(),
            progress,
            animation_numbers: Vec::new(),
            sync_folder: atomic::sync_folder,
            memory: Some(Vec::new()),
            created: Vec::new(),
            used: Vec::new(),
            pictures: Vec::new(),
        }
    }

    pub fn measuring(name: &Path, progress: &'a Progress) -> Self {
        Self { embeds: false, footprint: Some(Footprint::default()), ..Self::in_memory(name, progress) }
    }

    /// Takes a file that is there already as a side file, if it has this name and this content. A name that only
    /// raypick can make sense of is left so only where the opened model had it.
    pub fn reuse(&mut self, name: &str, bytes: &[u8], is_from_opened_model: bool) -> bool {
        let may_guess = is_from_opened_model && self.is_at_home;
        let found =
            self.search.find(name).ok().filter(|found| (may_guess || !found.guessed) && holds(&found.path, bytes));
        found.map(|found| self.used.push(found.path)).is_some()
    }

    /// Goes on using a side file where it is.
    pub fn keep(&mut self, file: &Arc<SideFile>) {
        let path = file.state().path;
        self.pictures.extend((file.role == Role::Picture).then(|| (file.clone(), path.clone())));
        self.used.push(path);
    }

    /// Makes sure that the saved model finds a picture, as `name` if it can. If not, it is written as `wanted` or
    /// a name like that, which is returned.
    pub fn picture(
        &mut self,
        (name, wanted): (&str, &str),
        file: &Arc<SideFile>,
        is_from_opened_model: bool,
    ) -> Result<Option<String>, Error> {
        let may_guess = is_from_opened_model && self.is_at_home;
        // The file itself serves whatever it holds by now, so that no repainting is undone.
        if self.search.find(name).is_ok_and(|found| (may_guess || !found.guessed) && found.path == file.state().path) {
            self.keep(file);
            return Ok(None);
        }
        let bytes = file.read().at(|| name.to_owned())?;
        let mut new_name = None;
        if !self.reuse(name, &bytes, is_from_opened_model) {
            new_name = Some(self.side_file(wanted, &bytes)?);
            self.note_outside(file);
        }
        self.pictures.extend(self.used.last().map(|path| (file.clone(), path.clone())));
        Ok(new_name)
    }

    /// The model's name without its extension, fit for naming side files in any format.
    pub fn stem(&self) -> String {
        plain_name(&self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// Puts a side file beside the model, as `wanted` if that is free or already has this content. Returns its name.
    pub fn side_file(&mut self, wanted: &str, bytes: &[u8]) -> Result<String, Error> {
        let (folder, wanted) = (folder_of(&self.path), wanted.replace('\\', "/"));
        let wanted = if stays_inside(&wanted) {
            wanted
        } else {
            let name = wanted.rsplit('/').next().unwrap_or_default();
            name.rsplit_once('.')
                .map_or(plain_name(name), |(stem, end)| format!("{}.{}", plain_name(stem), plain_name(end)))
        };
        if let Some(footprint) = &mut self.footprint {
            footprint.side_files.insert((wanted.clone(), bytes.len()));
            return Ok(wanted);
        }
        if self.memory.is_some() {
            self.warnings.add(format!("not saved: the side file {wanted}, since the model goes to memory"));
            return Ok(wanted);
        }
        let (stem, extension) =
            wanted.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).unwrap_or((&wanted, "bin"));
        let stem = &stem[..stem.floor_char_boundary(stem.rfind('/').map_or(0, |slash| slash + 1) + LONGEST_STEM)];
        let hashed =
            std::iter::once_with(|| fingerprint(bytes)).flat_map(|hash| (0..100).map(move |n| hash.wrapping_add(n)));
        for name in std::iter::once(wanted.clone()).chain(hashed.map(|hash| format!("{stem}-{hash:08x}.{extension}"))) {
            let path = folder.join(&name);
            let mut created = None;
            if path.symlink_metadata().is_err() && path != folder.join(self.path.file_name().unwrap_or_default()) {
                std::fs::create_dir_all(folder_of(&path)).map_err(Error::from).at(|| name.clone())?;
                created = atomic::create(&path, bytes).at(|| name.clone())?;
            }
            if created.is_some() || holds(&path, bytes) {
                self.created.extend(created);
                self.used.push(path.canonicalize()?);
                return Ok(name);
            }
        }
        Err(Error::new(format!("there is no free name for {wanted}")))
    }

    /// Writes a texture as a side file of an OBJ or a PLY, and returns its name.
    pub fn texture(&mut self, image: &Image, is_from_opened_model: bool) -> Result<String, Error> {
        let stem = plain_name(image.base_name().rsplit_once('.').map_or(image.base_name(), |(stem, _)| stem));
        if let ImageContent::File(file) = &image.content {
            let kind = images::portable_kind(image);
            let own =
                image.base_name().rsplit_once('.').map(|(_, extension)| extension).filter(|_| is_from_opened_model);
            if let Some(extension) = kind.or(own) {
                let wanted = format!("{stem}.{extension}");
                let name = if is_from_opened_model { &image.name } else { &wanted };
                return Ok(self.picture((name, &wanted), file, is_from_opened_model)?.unwrap_or(name.clone()));
            }
        }
        let (bytes, extension) = images::portable(image)?;
        for file in image.files() {
            self.note_outside(file);
        }
        self.side_file(&format!("{stem}.{extension}"), &bytes)
    }

    pub fn note_outside(&self, file: &SideFile) {
        if let Some(warning) = copied_from_outside(file) {
            self.warnings.add(warning);
        }
    }

    pub fn model(&mut self, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
        if let Some(bytes) = &mut self.memory {
            return fill(bytes);
        }
        let superseded = superseded(&self.path, &self.stem(), &self.used);
        let fill = |out: &mut dyn Write| fill(out).and_then(|()| self.progress.advance(1.0));
        for warning in atomic::replace(&self.path, &self.created, fill)? {
            self.warnings.add(warning);
        }
        match (self.sync_folder)(folder_of(&self.path)) {
            // What can't be removed only takes up room.
            Ok(()) => {
                for path in &superseded {
                    _ = std::fs::remove_file(path);
                }
            }
            // Either model may be there after a power cut, so the side files of both stay.
            Err(error) => self.warnings.add(format!("the system could not confirm that the save is on disk: {error}")),
        }
        Ok(())
    }

    pub fn finish(mut self, numbers: Vec<Option<NodeId>>) -> Saved {
        self.used.retain(|path| !self.pictures.iter().any(|(_, picture)| picture == path));
        Saved {
            warnings: self.warnings.into_findings(FindingKind::SideEffect),
            numbers: Arc::new(numbers),
            animation_numbers: self.animation_numbers,
            other_side_files: self.used,
            bytes: self.memory.unwrap_or_default(),
            footprint: self.footprint.unwrap_or_default(),
            pictures: self.pictures,
        }
    }
}

pub(crate) fn copied_from_outside(file: &SideFile) -> Option<String> {
    let path = file.state().path;
    file.is_outside
        .then(|| format!("copied {}, which is outside the model's folder", dunce::simplified(&path).display()))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
        && std::fs::read(path).is_ok_and(|old| old == bytes)
}
