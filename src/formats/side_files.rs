//! Finds the files that a model names: buffers, images and material libraries.

use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::{Fault, Progress, text};

#[derive(Clone)]
pub(super) struct SideFiles {
    /// The model's folder, with links resolved. A model that is a link has two.
    homes: Vec<PathBuf>,
    /// Where to look, in order.
    folders: Vec<PathBuf>,
}

pub(super) struct Found {
    pub path: PathBuf,
    /// It lies outside the model's folder.
    pub outside: bool,
    /// It is not where its name says, so other programs would not find it.
    pub guessed: bool,
}

impl Found {
    pub fn read(&self) -> Result<Bytes, Fault> {
        let bytes = super::read_file(&self.path, &Progress::default())?;
        super::detect::refuse_lfs_pointer(&bytes).map(|()| bytes)
    }
}

impl SideFiles {
    pub fn new(folder: Option<&Path>) -> Self {
        let homes: Vec<_> = folder.and_then(|folder| folder.canonicalize().ok()).into_iter().collect();
        Self { folders: homes.clone(), homes }
    }

    /// If the model is a symbolic link, also looks beside the file that it leads to.
    pub fn with_folder_of_link(mut self, model: Option<&Path>) -> Self {
        self.homes.extend(model.filter(|model| model.is_symlink()).and_then(super::atomic::real_folder));
        Self { folders: self.homes.clone(), ..self }
    }

    /// For the names in a side file, which may lie in another folder.
    pub fn beside(&self, file: &Found) -> Self {
        Self {
            homes: self.homes.clone(),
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
                Some(Found { outside: !self.homes.iter().any(|home| path.starts_with(home)), guessed: any_case, path })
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
