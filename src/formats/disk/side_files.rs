//! Finds the files that a model names: buffers, images and material libraries.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::atomic::{folder_of, real_folder};
use crate::formats::text::encoding;
use crate::formats::{Error, Progress, images};
use crate::scene::{ImageId, NamedFiles, Role, SideFile, SideFileState, Stamp};

/// Where on disk to look for a name.
#[derive(Clone)]
pub(crate) struct Search {
    /// The model's folder, with links resolved. A model that is a link has two.
    homes: Vec<PathBuf>,
    /// In order.
    folders: Vec<PathBuf>,
    /// That of the file which holds the names.
    encoding: &'static Encoding,
}

pub(crate) struct Found {
    pub path: PathBuf,
    /// It lies outside the model's folder.
    pub outside: bool,
    /// It is not where its name says, so other programs would not find it.
    pub guessed: bool,
}

impl Search {
    pub fn within(homes: impl IntoIterator<Item = PathBuf>) -> Self {
        let homes: Vec<_> = homes.into_iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Self { folders: homes.clone(), homes, encoding: UTF_8 }
    }

    /// If the model is a symbolic link, also beside the file that it leads to.
    pub fn beside_model(model: &Path) -> Self {
        let linked = Some(model).filter(|model| model.is_symlink()).and_then(real_folder);
        Self::within(std::iter::once(folder_of(model).to_owned()).chain(linked))
    }

    pub fn find(&self, name: &str) -> Result<Found, Error> {
        let is_local_url = name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("file:///"));
        if name.contains("://") && !is_local_url {
            return Err(Error::new(format!("{name} is a URL, and raypick fetches nothing from a network")));
        }
        let written = if is_local_url { path_in_file_url(&name[7..]) } else { name };
        let unescaped =
            encoding::string(&percent_encoding::percent_decode_str(written).collect::<Vec<_>>()).into_owned();
        let mut spellings = vec![unescaped, written.to_owned(), written.replace("\\ ", " ")];
        if self.encoding.output_encoding() != UTF_8 {
            // A few letters can pass for another code page, and that must not cost the file.
            let bytes = self.encoding.encode(written).0;
            spellings
                .extend([UTF_8, WINDOWS_1252].map(|other| other.decode_without_bom_handling(&bytes).0.into_owned()));
        }
        let turned: Vec<_> = spellings.iter().map(|name| name.replace('\\', "/")).collect();
        let base_names = turned.iter().filter_map(|name| name.rsplit('/').next());
        // Merely looking at a network share would contact it.
        let spellings = spellings
            .iter()
            .chain(&turned)
            .map(String::as_str)
            .filter(|name| !name.replace('\\', "/").starts_with("//"));
        let mut tried = std::collections::HashSet::new();
        let paths =
            (spellings.clone().map(|name| (name, false))).chain(spellings.chain(base_names).map(|name| (name, true)));
        let mut found = paths.filter(|&path| tried.insert(path)).flat_map(|(name, any_case)| {
            self.folders.iter().filter_map(move |folder| {
                let path = if any_case { self.join_in_any_case(folder, Path::new(name))? } else { folder.join(name) };
                let path = path.canonicalize().ok().filter(|path| path.is_file())?;
                Some(Found { outside: !self.homes.iter().any(|home| path.starts_with(home)), guessed: any_case, path })
            })
        });
        found.next().ok_or_else(|| Error::new(format!("{name} was not found")))
    }

    fn join_in_any_case(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        name.components().try_fold(folder.to_owned(), |path, component| match component {
            Component::Normal(wanted) if !path.join(wanted).exists() => {
                let wanted = wanted.to_string_lossy().to_lowercase();
                // An archive may have left its names in the model's code page.
                let is_wanted = |entry: &std::fs::DirEntry| {
                    let name = Bytes::from(entry.file_name().into_encoded_bytes());
                    encoding::decode_beside(&name, self.encoding).text().to_lowercase() == wanted
                };
                path.read_dir().ok()?.flatten().filter(is_wanted).map(|entry| entry.path()).min()
            }
            other => Some(path.join(other)),
        })
    }
}

/// Of what follows `file://`. That has a slash before a drive letter.
pub(crate) fn path_in_file_url(rest: &str) -> &str {
    match rest.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => &rest[1..],
        _ => rest,
    }
}

#[derive(Default)]
struct Known {
    by_name: NamedFiles,
    by_path: HashMap<(PathBuf, Role), Arc<SideFile>>,
    missing: BTreeSet<(String, Option<ImageId>)>,
}

/// The side files of one model, as its reader asks for them.
#[derive(Clone)]
pub(crate) struct SideFiles {
    search: Search,
    /// The library whose names these are, or nothing for the model's own.
    library: String,
    known: Arc<Mutex<Known>>,
}

impl SideFiles {
    pub fn on_disk(search: Search) -> Self {
        Self { search, library: String::new(), known: Arc::default() }
    }

    /// Answers as an earlier reading of the model was answered, and never looks at the disk.
    pub fn as_before(by_name: NamedFiles) -> Self {
        Self { known: Arc::new(Mutex::new(Known { by_name, ..Known::default() })), ..Self::on_disk(Search::within([])) }
    }

    pub fn named_in(&self, encoding: &'static Encoding) -> Self {
        Self { search: Search { encoding, ..self.search.clone() }, ..self.clone() }
    }

    /// For the names in a library, which may lie in another folder.
    pub fn of_library(&self, name: &str, library: &SideFile) -> Self {
        let mut search = self.search.clone();
        if !search.folders.is_empty() {
            search.folders.insert(0, folder_of(&library.state().path).to_owned());
        }
        Self { search, library: name.to_owned(), known: self.known.clone() }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Doesn't read the file yet.
    pub fn find(&self, name: &str, role: Role) -> Result<Arc<SideFile>, Error> {
        let key = (self.library.clone(), name.to_owned());
        if let Some(file) = self.known().by_name.get(&key) {
            return Ok(file.clone());
        }
        let (Found { path, outside, .. }, mut known) = (self.search.find(name)?, self.known());
        let state = SideFileState { stamp: Stamp::of(&path), path: path.clone(), ..SideFileState::default() };
        let file = known.by_path.entry((path, role)).or_insert_with(|| SideFile::new(role, outside, state)).clone();
        known.by_name.insert(key, file.clone());
        Ok(file)
    }

    /// As [`Self::find`], for a file that the model can do without. If it isn't there, that is remembered.
    pub fn find_or_miss(&self, name: &str, role: Role, image: Option<ImageId>) -> Result<Arc<SideFile>, Error> {
        self.find(name, role).inspect_err(|_| _ = self.known().missing.insert((name.to_owned(), image)))
    }

    pub fn all_missing(&self) -> Vec<(String, Option<ImageId>)> {
        self.known().missing.iter().cloned().collect()
    }

    pub fn all_found(&self) -> NamedFiles {
        self.known().by_name.clone()
    }
}

impl SideFile {
    /// Reads it the first time, and from then on gives what was read.
    pub(crate) fn read(&self) -> Result<Bytes, Error> {
        let SideFileState { path, bytes, .. } = self.state();
        if let Some(bytes) = bytes {
            return Ok(bytes);
        }
        let (stamp, bytes) = (Stamp::of(&path), read_side_file(&path)?);
        self.update(|state| (state.stamp, state.bytes) = (stamp, Some(bytes.clone())));
        Ok(bytes)
    }

    /// What it holds now, or if that can't be read, what it held.
    pub(crate) fn read_newest(&self) -> Result<Bytes, Error> {
        read_side_file(&self.state().path).or_else(|_| self.read())
    }

    /// Reads a picture again if it was repainted, and returns whether it was. While the file is missing or holds no
    /// picture, the old one stays.
    pub(crate) fn refresh(&self) -> bool {
        let SideFileState { path, bytes: Some(old), stamp: known, .. } = self.state() else { return false };
        let stamp = Stamp::of(&path);
        if self.role != Role::Picture || stamp.is_none() || stamp == known {
            return false;
        }
        let is_picture = |bytes: &Bytes| images::check_size(&path.to_string_lossy(), bytes).is_ok();
        let Some(new) = read_side_file(&path).ok().filter(is_picture) else { return false };
        let is_repainted = new != old;
        self.update(|state| {
            state.stamp = stamp;
            state.bytes = Some(new);
            state.version += u64::from(is_repainted);
        });
        is_repainted
    }
}

fn read_side_file(path: &Path) -> Result<Bytes, Error> {
    let bytes = crate::formats::read_file(path, &Progress::default())?;
    crate::formats::detect::refuse_lfs_pointer(&bytes).map(|()| bytes)
}
