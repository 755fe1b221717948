//! Keeps the preferences in a JSON file with a version. Released versions must keep opening.

use std::path::PathBuf;
use std::thread::JoinHandle;

use serde_json::{Map, Value};

use crate::editor::Preferences;
use crate::formats::{self, FileError};

const VERSION: u64 = 1;

/// Where the user's settings, recovery files and thumbnails are. With none, nothing is kept.
#[derive(Default)]
pub(crate) struct Folders {
    pub settings: Option<PathBuf>,
    pub data: Option<PathBuf>,
    pub cache: Option<PathBuf>,
}

impl Folders {
    /// `RAYPICK_HOME` names one folder for all.
    pub fn of_user() -> Self {
        let (own, system) =
            (std::env::var_os("RAYPICK_HOME").map(PathBuf::from), directories::ProjectDirs::from("", "", "raypick"));
        Self {
            settings: own.clone().or(system.as_ref().map(|folders| folders.config_dir().to_owned())),
            cache: own.clone().or(system.as_ref().map(|folders| folders.cache_dir().to_owned())),
            data: own.or(system.as_ref().map(|folders| folders.data_local_dir().to_owned())),
        }
    }
}

pub(super) struct Settings {
    path: Option<PathBuf>,
    /// The file's members, so that those of a newer version are written back.
    members: Map<String, Value>,
    written: Preferences,
    writing: Option<JoinHandle<Result<(), FileError>>>,
}

impl Settings {
    /// Also returns what was wrong with the file. A damaged value costs only itself.
    pub fn load(folders: &Folders) -> (Self, Preferences, Option<String>) {
        let path = folders.settings.as_ref().map(|folder| folder.join("settings.json"));
        let parsed = path
            .as_ref()
            .and_then(|path| std::fs::read(path).ok())
            .map(|bytes| serde_json::from_slice::<Map<_, _>>(&formats::text::encoding::decode(&bytes.into()).utf8));
        let mut damaged = parsed.as_ref().is_some_and(Result::is_err);
        let members = parsed.and_then(Result::ok).unwrap_or_default();
        let read = |members: Map<String, Value>| {
            serde_json::from_value::<Preferences>(members.into()).ok().filter(Preferences::is_sound)
        };
        let mut usable = members.clone();
        usable.retain(|key, value| read(Map::from_iter([(key.clone(), value.clone())])).is_some());
        damaged |= usable.len() < members.len();
        let preferences = read(usable).unwrap_or_default();
        let complaint = path
            .as_ref()
            .filter(|_| damaged)
            .map(|path| format!("{}: settings that can't be read are back at their defaults", path.display()));
        (Self { path, members, written: preferences.clone(), writing: None }, preferences, complaint)
    }

    /// Writes them, off this thread, if they have changed. Returns a complaint if the last write failed.
    pub fn keep(&mut self, preferences: &Preferences) -> Option<String> {
        let failure = self.writing.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?.err());
        // Once is enough to hear that they can't be written.
        let path = self.path.take().filter(|_| failure.is_none());
        if let Some(path) = path.clone().filter(|_| *preferences != self.written) {
            self.written = preferences.clone();
            self.members.entry("version").or_insert(VERSION.into());
            self.members.extend(
                serde_json::to_value(preferences).ok().and_then(|value| value.as_object().cloned()).unwrap_or_default(),
            );
            let (text, earlier) = (format!("{:#}\n", Value::from(self.members.clone())), self.writing.take());
            self.writing = Some(std::thread::spawn(move || {
                _ = earlier.map(JoinHandle::join);
                path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| FileError::new(&path, error))?;
                formats::write_atomically(&path, text.as_bytes())
            }));
        }
        self.path = path;
        failure.map(|error| format!("Preferences won't be remembered: {error}"))
    }

    pub fn finish(&mut self) {
        _ = self.writing.take().map(JoinHandle::join);
    }
}
