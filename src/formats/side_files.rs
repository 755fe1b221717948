//! Finds the files that a model names: buffers, images and material libraries.

use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::{Fault, Progress, text};

#[derive(Clone)]
pub(super) struct SideFiles {
    /// The model's folder, with links resolved.
    home: Option<PathBuf>,
    /// Where to look, in order.
    folders: Vec<PathBuf>,
}

pub(super) struct Found {
    pub path: PathBuf,
    /// It lies outside the model's folder.
    pub outside: bool,
}

impl Found {
    pub fn read(&self) -> Result<Bytes, Fault> {
        let bytes = super::read_file(&self.path, &Progress::default())?;
        super::detect::refuse_lfs_pointer(&bytes).map(|()| bytes)
    }
}

impl SideFiles {
    pub fn new(folder: Option<&Path>) -> Self {
        let home = folder.and_then(|folder| folder.canonicalize().ok());
        Self { folders: home.iter().cloned().collect(), home }
    }

    /// For the names in a side file, which may lie in another folder.
    pub fn beside(&self, file: &Found) -> Self {
        Self {
            home: self.home.clone(),
            folders: file.path.parent().map(Path::to_owned).into_iter().chain(self.folders.clone()).collect(),
        }
    }

    pub fn find(&self, name: &str) -> Result<Found, Fault> {
        let is_local_url = name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("file:///"));
        if name.contains("://") && !is_local_url {
            return Err(Fault::new(format!("{name} is a URL, and raypick fetches nothing from a network")));
        }
        let written = if is_local_url { &name[7..] } else { name };
        let unescaped = text::string(&percent_encoding::percent_decode_str(written).collect::<Vec<_>>()).into_owned();
        let turned = [unescaped.replace('\\', "/"), written.replace('\\', "/")];
        // Merely looking at a network share would contact it.
        let spellings = [&unescaped, written, &turned[0], &turned[1]]
            .into_iter()
            .filter(|name| !name.replace('\\', "/").starts_with("//"));
        let base_names = turned.iter().filter_map(|name| name.rsplit('/').next());
        let paths =
            (spellings.clone().map(|name| (name, false))).chain(spellings.chain(base_names).map(|name| (name, true)));
        let mut found = paths.flat_map(|(name, any_case)| {
            self.folders.iter().filter_map(move |folder| {
                let path = if any_case { join_in_any_case(folder, Path::new(name))? } else { folder.join(name) };
                let path = path.canonicalize().ok().filter(|path| path.is_file())?;
                Some(Found { outside: !self.home.as_ref().is_some_and(|home| path.starts_with(home)), path })
            })
        });
        found.next().ok_or_else(|| Fault::new(format!("{name} was not found")))
    }
}

fn join_in_any_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    name.components().try_fold(folder.to_owned(), |path, component| match component {
        Component::Normal(wanted) if !path.join(wanted).exists() => {
            let wanted = wanted.to_string_lossy().to_lowercase();
            let entries = path.read_dir().ok()?.flatten();
            entries
                .filter(|entry| text::string(entry.file_name().as_encoded_bytes()).to_lowercase() == wanted)
                .map(|entry| entry.path())
                .min()
        }
        other => Some(path.join(other)),
    })
}
