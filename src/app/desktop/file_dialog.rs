//! The system's dialog for choosing a file or a folder.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::app::jobs::Outcome;
use crate::editor::PathPurpose;

/// Nobody can cancel a dialog this fast, so an answer that comes sooner means that none was shown.
const QUICKEST_ANSWER: Duration = Duration::from_millis(600);

/// A name, and the extensions that it lets through.
type Filter = (String, Vec<String>);

#[derive(Default)]
pub(in crate::app) struct FileDialog(rfd::FileDialog);

impl FileDialog {
    /// On Windows, a dialog that no window owns can be lost behind it.
    pub fn of_window(window: &eframe::CreationContext) -> Self {
        Self(if cfg!(windows) { rfd::FileDialog::new().set_parent(window) } else { rfd::FileDialog::new() })
    }

    /// Returns what shows it and waits for the answer.
    pub fn asking(&self, purpose: PathPurpose, folder: PathBuf, name: String) -> impl FnOnce() -> Outcome + use<> {
        let mut dialog = self.0.clone().set_title(purpose.title()).set_directory(folder);
        for (label, extensions) in filters(&purpose, &name, std::env::consts::OS) {
            dialog = dialog.add_filter(label, &extensions);
        }
        move || {
            let start = Instant::now();
            let path = match purpose {
                PathPurpose::Library => dialog.pick_folder(),
                _ if purpose.writes() => dialog.set_file_name(name).save_file(),
                _ => dialog.pick_file(),
            };
            Outcome::Chosen { purpose, path, was_shown: start.elapsed() > QUICKEST_ANSWER }
        }
    }
}

fn filters(purpose: &PathPurpose, name: &str, system: &str) -> Vec<Filter> {
    // Only Linux minds the letter case.
    let spellings = |extensions: &[&str]| {
        let capitals = extensions.iter().filter(|_| system == "linux").map(|extension| extension.to_uppercase());
        extensions.iter().map(|extension| extension.to_string()).chain(capitals).collect()
    };
    let mut extensions = purpose.extensions();
    if purpose.writes() {
        // Windows and macOS add the first one to a name that is typed without.
        let own = Path::new(name).extension().unwrap_or_default();
        extensions.sort_by_key(|extension| !own.eq_ignore_ascii_case(extension));
        return extensions.into_iter().map(|extension| (extension.to_uppercase(), spellings(&[extension]))).collect();
    }
    let kind = match purpose {
        // macOS has no list to choose from and no wildcard, so any filter would bar files that raypick can open.
        _ if system == "macos" => return Vec::new(),
        PathPurpose::Library => return Vec::new(),
        PathPurpose::ApplyScript => "Scripts",
        PathPurpose::LoadRays => "Ray tables and hit logs",
        PathPurpose::LoadMarkers => "Tables",
        PathPurpose::Environment => "Panoramas",
        PathPurpose::Texture(_) => "Images",
        _ => "Models",
    };
    vec![(kind.into(), spellings(&extensions)), ("All files".into(), vec!["*".into()])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_file_can_be_opened_on_each_system() {
        assert_eq!(filters(&PathPurpose::Open, "", "macos"), []);
        for (system, has_capitals) in [("linux", true), ("windows", false)] {
            let [(_, models), (_, all)] = &filters(&PathPurpose::Open, "", system)[..] else { panic!("{system}") };
            assert!(models.contains(&"laz".into()) && models.contains(&"STL".into()) == has_capitals);
            assert_eq!(all, &["*"]);
        }
    }

    #[test]
    fn a_save_offers_each_format_and_the_suggested_one_first() {
        let offered = filters(&PathPurpose::Save(None), "Part.STL", "macos");
        assert_eq!(offered[..2], [("STL".into(), vec!["stl".into()]), ("GLB".into(), vec!["glb".into()])]);
        assert_eq!(offered.len(), PathPurpose::Save(None).extensions().len());
    }
}
