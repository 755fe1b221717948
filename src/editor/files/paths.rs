//! What a path is asked for, which one is suggested, and what is then done with it.

use std::path::PathBuf;

use super::saving::selection_as_scene;
use crate::editor::preferences::storable;
use crate::editor::{Dialog, Editor, EnvironmentChoice, Intent, Level, LoadPurpose, RayFile, Request, Tab, Task};
use crate::formats::{Format, IMAGE_EXTENSIONS, WITH_COLLIDERS, plain_name};
use crate::scene::{ImageId, Owner, Pointer};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PathPurpose {
    Open,
    Import,
    ImportAnimations,
    /// With what to do once it is saved.
    Save(Option<Intent>),
    ExportSelection,
    ExportColliders,
    LoadRays,
    /// A folder.
    Library,
    ExportLog,
    ExportMarkers,
    ExportMeasurements,
    LoadMarkers,
    Compare,
    ExportScript,
    /// That of the document before it was reloaded.
    ExportFormerScript,
    ApplyScript,
    Screenshot,
    Picture,
    Environment,
    /// An image for these slots.
    Texture(Vec<Pointer>),
    /// With the extension of its own format.
    ExtractImage(ImageId, &'static str),
}

impl PathPurpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Import => "Import",
            Self::ImportAnimations => "Import animations",
            Self::Save(_) => "Save as",
            Self::ExportSelection => "Export the selection",
            Self::ExportColliders => "Export with colliders",
            Self::LoadRays => "Load rays",
            Self::Library => "Choose the library",
            Self::ExportLog => "Export the hit log",
            Self::ExportMarkers => "Export the markers",
            Self::ExportMeasurements => "Export the measurements",
            Self::LoadMarkers => "Load markers",
            Self::Compare => "Compare with",
            Self::ExportScript | Self::ExportFormerScript => "Export the edits",
            Self::ApplyScript => "Apply a script",
            Self::Screenshot => "Save a screenshot",
            Self::Picture => "Save the picture",
            Self::Environment => "Choose an environment",
            Self::Texture(_) => "Choose an image",
            Self::ExtractImage(..) => "Extract the image",
        }
    }

    pub fn writes(&self) -> bool {
        !matches!(
            self,
            Self::Open
                | Self::Import
                | Self::ImportAnimations
                | Self::ApplyScript
                | Self::LoadRays
                | Self::LoadMarkers
                | Self::Compare
                | Self::Library
                | Self::Environment
                | Self::Texture(_)
        )
    }

    /// The first is the default.
    pub fn extensions(&self) -> Vec<&'static str> {
        match self {
            Self::ExportLog => vec!["csv", "jsonl", "json"],
            Self::ExportColliders => WITH_COLLIDERS.into(),
            Self::LoadRays => RayFile::EXTENSIONS.into(),
            Self::ExportMarkers | Self::ExportMeasurements => vec!["csv"],
            Self::LoadMarkers => vec!["csv", "tsv", "txt"],
            Self::Texture(_) => IMAGE_EXTENSIONS.into(),
            Self::ExtractImage(_, "png") => vec!["png"],
            Self::ExtractImage(_, "jpg") => vec!["jpg", "jpeg", "png"],
            Self::ExtractImage(_, own) => vec![own, "png"],
            Self::Screenshot | Self::Picture => vec!["png"],
            Self::Environment => crate::formats::images::panorama::EXTENSIONS.into(),
            Self::ExportScript | Self::ExportFormerScript | Self::ApplyScript => vec!["txt"],
            _ if self.writes() => Format::written_extensions(),
            _ => Format::all_extensions(),
        }
    }
}

impl Editor {
    pub(crate) fn ask_for_path(&mut self, purpose: PathPurpose) {
        if self.preferences.type_paths {
            self.dialog = Some(Dialog::Path(purpose))
        } else {
            self.requests.push(Request::ChoosePath(purpose))
        }
    }

    /// A folder to look in, with a name if something is to be written.
    pub fn suggested_path(&self, purpose: &PathPurpose) -> (PathBuf, String) {
        let beside = |path: &PathBuf| Some(std::path::absolute(path).ok()?.parent()?.to_owned());
        let (own, last) = (self.document.path.as_ref().and_then(beside), self.preferences.last_folder.clone());
        let folders = [
            self.library.folder.clone().filter(|_| *purpose == PathPurpose::Library),
            own.clone().filter(|_| purpose.writes()),
            last,
            own,
            self.preferences.recent.first().and_then(beside),
            std::env::current_dir().ok(),
        ];
        let folder = folders.into_iter().flatten().find(|folder| folder.is_dir()).unwrap_or_default();
        let stem = self
            .document
            .path
            .as_ref()
            .and_then(|path| path.file_stem())
            .map_or("scene".into(), |stem| stem.to_string_lossy());
        let name = match purpose {
            PathPurpose::Open | PathPurpose::Import | PathPurpose::ImportAnimations | PathPurpose::Texture(_) => {
                String::new()
            }
            PathPurpose::ExtractImage(image, extension) => {
                let content = self.scene().images.get(image.index()).and_then(|image| image.content.as_ref());
                let own = self
                    .scene()
                    .properties(Owner::Image, image.index())
                    .map(|all| all.name())
                    .filter(|name| !name.is_empty());
                let name = own.or(content.map(|image| image.base_name())).unwrap_or_default();
                let is_ending = |ending: &str| IMAGE_EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known));
                let stem = name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)).map_or(name, |(stem, _)| stem);
                format!("{}.{extension}", plain_name(stem))
            }
            PathPurpose::ApplyScript
            | PathPurpose::LoadMarkers
            | PathPurpose::Compare
            | PathPurpose::LoadRays
            | PathPurpose::Library
            | PathPurpose::Environment => String::new(),
            PathPurpose::ExportColliders => format!("{stem}-colliders.glb"),
            PathPurpose::ExportScript | PathPurpose::ExportFormerScript => format!("{stem}-edits.txt"),
            PathPurpose::Save(_) => {
                // A GLB is no use to a slicer or a surveyor, unless their format would lose something.
                let is_special = matches!(self.scene().home.format, Some("3mf" | "las" | "xyz"));
                let own = self
                    .document
                    .path
                    .as_deref()
                    .filter(|path| is_special && crate::formats::losses(self.scene(), path).is_empty());
                format!(
                    "{stem}.{}",
                    own.and_then(|path| path.extension()).map_or("glb".into(), |own| own.to_string_lossy())
                )
            }
            PathPurpose::ExportSelection => format!("{stem}-selection.glb"),
            PathPurpose::ExportLog => format!("{stem}-hits.csv"),
            PathPurpose::ExportMarkers => format!("{stem}-markers.csv"),
            PathPurpose::ExportMeasurements => format!("{stem}-measurements.csv"),
            PathPurpose::Screenshot | PathPurpose::Picture => format!("{stem}.png"),
        };
        (folder, name)
    }

    fn export_table(&mut self, path: PathBuf, table: csv::Result<Vec<u8>>) {
        match table {
            Ok(table) => self.requests.push(Request::Write(path, table)),
            Err(error) => self.notify(Level::Error, error),
        }
    }

    pub(super) fn use_path(&mut self, purpose: PathPurpose, mut path: PathBuf) {
        let extensions = purpose.extensions();
        if purpose.writes() && path.extension().is_none() {
            let suggested = PathBuf::from(self.suggested_path(&purpose).1);
            // The dialog has not asked about replacing that.
            path = Some(path.with_extension(suggested.extension().unwrap_or_default()))
                .filter(|whole| !whole.exists())
                .unwrap_or(path);
        }
        if purpose.writes()
            && !path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
        {
            self.notify(
                Level::Error,
                format!("{}: the name must end in .{}", path.display(), extensions.join(" or .")),
            );
            self.dialog = Some(Dialog::Path(purpose));
            return;
        }
        if purpose != PathPurpose::Library {
            self.preferences.remember_folder_of(&path);
        }
        match purpose {
            PathPurpose::Library => {
                self.preferences.library = storable(&path);
                self.library.show_folder(Some(path));
                self.drawer = Some(Tab::Library);
            }
            PathPurpose::Open => self.guard(Intent::Open(vec![path])),
            PathPurpose::Import => self.load(path, LoadPurpose::Import),
            PathPurpose::ImportAnimations => self.load(path, LoadPurpose::ImportAnimations),
            PathPurpose::Save(then) => self.save_to(self.scene().clone(), path, Some(self.document.identity), then),
            PathPurpose::ExportSelection => match selection_as_scene(self.workspace(), &path) {
                Ok(scene) => self.save_to(scene, path, None, None),
                Err(error) => self.notify(Level::Error, error),
            },
            PathPurpose::ExportColliders => self.export_with_colliders(path),
            PathPurpose::LoadRays => self.load_rays(RayFile::at(path)),
            PathPurpose::ExportLog => self.requests.push(Request::ExportLog(path, self.log.shown_rows())),
            PathPurpose::ExportMarkers => self.export_table(path, self.workspace().markers_as_csv()),
            PathPurpose::ExportMeasurements => self.export_table(path, self.workspace().measurements_as_csv()),
            PathPurpose::LoadMarkers => self.requests.push(Request::LoadMarkers(path, self.document.identity)),
            PathPurpose::Compare => self.load(path, LoadPurpose::Compare),
            PathPurpose::ExportScript => self.requests.push(Request::ExportScript(path, self.document.story())),
            PathPurpose::ExportFormerScript => {
                self.requests.extend(self.document.former_story.clone().map(|story| Request::ExportScript(path, story)))
            }
            PathPurpose::ApplyScript => self.submit(Task::Script(path)),
            PathPurpose::Texture(slots) => self.load_image(path, slots),
            PathPurpose::ExtractImage(image, _) => {
                let image = self.scene().images.get(image.index()).and_then(|image| image.content.clone());
                self.requests.extend(image.map(|image| Request::ExtractImage(path, image)));
            }
            PathPurpose::Screenshot => self.requests.push(Request::Picture(path, None)),
            PathPurpose::Picture => self.requests.push(Request::Picture(path, Some(self.preferences.picture))),
            PathPurpose::Environment => self.use_environment(EnvironmentChoice::File(path)),
        }
    }
}
