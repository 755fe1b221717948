//! Reads the library's folder and makes its thumbnails, on a thread of its own.

use std::hash::{Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};

use image::RgbaImage;

use crate::editor::{Library, ListedModel, Listing, Thumbnail, name_of_part};
use crate::formats::{self, FileError, Format, OpenOptions, Progress};
use crate::scene::contain_panic;
use crate::world::Stage;

/// In pixels: twice what a tile shows.
const SIDE: u32 = 144;
const MOST_MODELS: usize = 5000;
/// A home folder that is chosen by mistake mustn't take minutes.
const MOST_FOLDERS: usize = 2000;

enum Found {
    Listing(Result<Listing, String>),
    Thumbnail(usize, Result<RgbaImage, String>),
}

/// For one reading of one folder. Its thread ends when it is dropped.
pub(super) struct Librarian {
    wanted: Sender<(usize, PathBuf)>,
    found: Receiver<Found>,
}

impl Librarian {
    pub fn start(folder: PathBuf, cache: Option<PathBuf>, context: &egui::Context) -> Self {
        let ((wanted, asked), (report, found), context) = (channel::<(usize, PathBuf)>(), channel(), context.clone());
        std::thread::spawn(move || {
            let (mut next, mut waiting) = (Found::Listing(list(&folder)), Vec::new());
            while report.send(next).is_ok() {
                context.request_repaint();
                // What was asked for last is in view.
                waiting.extend(asked.try_iter());
                let Some((index, path)) = waiting.pop().or_else(|| asked.recv().ok()) else { return };
                next = Found::Thumbnail(index, contain_panic(|| thumbnail(&path, cache.as_deref())));
            }
        });
        Self { wanted, found }
    }

    pub fn ask(&self, index: usize, path: PathBuf) {
        _ = self.wanted.send((index, path));
    }

    pub fn hand_in(&self, library: &mut Library) {
        for found in self.found.try_iter() {
            match found {
                Found::Listing(listing) => library.take_listing(listing),
                Found::Thumbnail(index, picture) => library.take_thumbnail(index, picture),
            }
        }
    }
}

/// The models in a folder and those below it, the nearest first. Hidden ones, and links to folders, are passed over.
fn list(library: &Path) -> Result<Listing, String> {
    library.read_dir().map_err(|error| FileError::new(library, error).to_string())?;
    let (mut folders, mut models, mut read) = (vec![library.to_owned()], Vec::new(), 0);
    while read < folders.len().min(MOST_FOLDERS) && models.len() <= MOST_MODELS {
        let mut entries: Vec<_> = folders[read].read_dir().into_iter().flatten().flatten().collect();
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(|entry| entry.file_name().to_string_lossy().to_lowercase());
        for (path, is_folder) in
            entries.iter().map(|entry| (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir())))
        {
            if is_folder {
                folders.push(path);
            } else if Format::of_path(&path).is_some() {
                let place = path
                    .strip_prefix(library)
                    .unwrap_or(&path)
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/");
                models.push(ListedModel { name: name_of_part(&path), place, path, thumbnail: Thumbnail::NotAskedFor });
            }
        }
        read += 1;
    }
    let is_cut_short = read < folders.len() || models.len() > MOST_MODELS;
    models.truncate(MOST_MODELS);
    Ok(Listing { models, is_cut_short })
}

/// A kept thumbnail has its model's date, and holds as long as that does.
fn thumbnail(path: &Path, cache: Option<&Path>) -> Result<RgbaImage, String> {
    let date_of = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let mut hasher = std::hash::DefaultHasher::new();
    (std::path::absolute(path).ok(), env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    let kept = cache.map(|cache| cache.join(format!("{:016x}.png", hasher.finish()))).zip(date_of(path));
    if let Some(picture) =
        kept.as_ref().filter(|(file, date)| date_of(file) == Some(*date)).and_then(|(file, _)| image::open(file).ok())
    {
        return Ok(picture.into_rgba8());
    }
    let loaded =
        formats::open(path, OpenOptions::default(), &Progress::default()).map_err(|error| error.to_string())?;
    let picture = crate::render::thumbnail(&Stage::new(loaded.scene), SIDE);
    let keep = |(file, date): (PathBuf, _)| -> std::io::Result<()> {
        file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut out = std::fs::File::create(file)?;
        out.write_all(&formats::encode_png(&picture).map_err(std::io::Error::other)?)?;
        out.set_modified(date)
    };
    // If it can't be kept, it is made again next time.
    _ = kept.map(keep);
    Ok(picture)
}
