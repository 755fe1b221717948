//! The steps and questions around opening and saving. The application does the reading and writing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::words::counted;
use super::{Command, DEMO_SCENE, Editor, Level, Measure, Notice, OpenDocument, Request};
use crate::formats::{self, OpenOptions, Progress, Saved};
use crate::scene::{EditError, Format, Scene, Stage};
use crate::view::{View, ViewRequest};

/// Something that would lose unsaved work.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intent {
    New,
    Demo,
    /// The first is opened, and the others imported.
    Open(Vec<PathBuf>),
    Reload,
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PathPurpose {
    Open,
    Import,
    /// With what to do once it is saved.
    Save(Option<Intent>),
    ExportSelection,
    ExportLog,
    Screenshot,
}

impl PathPurpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Import => "Import",
            Self::Save(_) => "Save as",
            Self::ExportSelection => "Export the selection",
            Self::ExportLog => "Export the hit log",
            Self::Screenshot => "Save a screenshot",
        }
    }

    pub fn writes(&self) -> bool {
        !matches!(self, Self::Open | Self::Import)
    }

    /// The first is the default.
    pub fn extensions(&self) -> Vec<&'static str> {
        match self {
            Self::ExportLog => vec!["csv", "jsonl", "json"],
            Self::Screenshot => vec!["png"],
            _ => Format::ALL.map(Format::extension).to_vec(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LoadPurpose {
    /// With the files to import after it.
    Open(Vec<PathBuf>),
    Import,
    Reload,
    /// With the path that the work belonged to.
    Recover(Option<PathBuf>),
}

#[derive(Clone)]
pub(crate) struct SaveJob {
    pub scene: Scene,
    pub path: PathBuf,
    /// The document that this saves, or `None` for an export.
    pub document: Option<u64>,
    pub then: Option<Intent>,
    /// The user has agreed to replace a file that changed on disk.
    pub overwrite: bool,
}

/// Work that an editor which is no longer running left behind.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recovery {
    pub file: PathBuf,
    pub original: Option<PathBuf>,
    pub age: std::time::Duration,
}

#[derive(Clone)]
pub(crate) enum Dialog {
    /// The form or the sheet that a command opens.
    For(Command),
    Path(PathPurpose),
    Unsaved(Intent),
    Losses(SaveJob, Vec<String>),
    ChangedOnDisk(SaveJob),
    /// With the message that says which buffer.
    AllowOutside(PathBuf, LoadPurpose, String),
    Recover(Vec<Recovery>),
}

pub(crate) enum FileAction {
    /// Asks first if there is unsaved work.
    Guard(Intent),
    Proceed(Intent),
    SaveThen(Intent),
    /// Asks for a name that ends in .glb instead.
    SaveAsGlb(SaveJob),
    UsePath(PathPurpose, PathBuf),
}

impl Editor {
    pub(super) fn file_action(&mut self, action: FileAction) {
        self.dialog = None;
        self.commit();
        match action {
            FileAction::Guard(intent) => self.guard(intent),
            FileAction::Proceed(intent) => self.proceed(intent),
            FileAction::SaveThen(intent) => self.save(Some(intent)),
            FileAction::SaveAsGlb(job) => self.ask_for_path(if job.document.is_some() {
                PathPurpose::Save(job.then)
            } else {
                PathPurpose::ExportSelection
            }),
            FileAction::UsePath(purpose, path) => self.use_path(purpose, path),
        }
    }

    pub(super) fn guard(&mut self, intent: Intent) {
        if self.document.has_unsaved_work() {
            self.dialog = Some(Dialog::Unsaved(intent))
        } else {
            self.proceed(intent)
        }
    }

    fn load(&mut self, path: PathBuf, purpose: LoadPurpose) {
        self.requests.push(Request::Load { path, purpose, allow_outside: false });
    }

    fn proceed(&mut self, intent: Intent) {
        match intent {
            Intent::New => self.replace_document(OpenDocument::new(Arc::new(Stage::new(Scene::default())), None), true),
            Intent::Demo => self.open_demo(),
            Intent::Open(paths) => paths
                .split_first()
                .into_iter()
                .for_each(|(first, rest)| self.load(first.clone(), LoadPurpose::Open(rest.to_vec()))),
            Intent::Reload => {
                self.document.path.clone().into_iter().for_each(|path| self.load(path, LoadPurpose::Reload))
            }
            Intent::Quit => self.requests.push(Request::Quit),
        }
    }

    pub(super) fn ask_for_path(&mut self, purpose: PathPurpose) {
        if self.preferences.type_paths {
            self.dialog = Some(Dialog::Path(purpose))
        } else {
            self.requests.push(Request::ChoosePath(purpose))
        }
    }

    /// A folder to look in, with a name if something is to be written.
    pub fn suggested_path(&self, purpose: &PathPurpose) -> (PathBuf, String) {
        let known = self
            .document
            .path
            .as_ref()
            .or(self.preferences.recent.first())
            .and_then(|path| std::path::absolute(path).ok());
        let folder = known
            .and_then(|path| path.parent().map(Path::to_owned))
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let stem = self
            .document
            .path
            .as_ref()
            .and_then(|path| path.file_stem())
            .map_or("scene".into(), |stem| stem.to_string_lossy());
        let name = match purpose {
            PathPurpose::Open | PathPurpose::Import => String::new(),
            PathPurpose::Save(_) => format!("{stem}.glb"),
            PathPurpose::ExportSelection => format!("{stem}-selection.glb"),
            PathPurpose::ExportLog => format!("{stem}-hits.csv"),
            PathPurpose::Screenshot => format!("{stem}.png"),
        };
        (folder, name)
    }

    fn use_path(&mut self, purpose: PathPurpose, path: PathBuf) {
        let extensions = purpose.extensions();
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
        match purpose {
            PathPurpose::Open => self.guard(Intent::Open(vec![path])),
            PathPurpose::Import => self.load(path, LoadPurpose::Import),
            PathPurpose::Save(then) => self.save_to(self.scene().clone(), path, Some(self.document.identity), then),
            PathPurpose::ExportSelection => match self.selection_as_scene() {
                Ok(scene) => self.save_to(scene, path, None, None),
                Err(error) => self.notify(Level::Error, error),
            },
            PathPurpose::ExportLog => self.requests.push(Request::ExportLog(path, self.log.shown_rows())),
            PathPurpose::Screenshot => self.requests.push(Request::Screenshot(path)),
        }
    }

    fn selection_as_scene(&self) -> Result<Scene, EditError> {
        let (mut scene, mut nodes) = (self.scene().clone(), self.selection.nodes().to_vec());
        for (&node, parts) in self.selection.parts() {
            nodes.push(if parts.polygons.is_empty() {
                node
            } else {
                scene.separate_polygons(node, &parts.polygons)?
            });
        }
        scene.excerpt(&nodes)
    }

    pub(super) fn save(&mut self, then: Option<Intent>) {
        match self.document.path.clone().filter(|path| Format::of_path(path).is_some()) {
            Some(path) => self.save_to(self.scene().clone(), path, Some(self.document.identity), then),
            None => self.ask_for_path(PathPurpose::Save(then)),
        }
    }

    fn save_to(&mut self, scene: Scene, path: PathBuf, document: Option<u64>, then: Option<Intent>) {
        let losses = Format::of_path(&path).map(|format| formats::losses(&scene, format)).unwrap_or_default();
        let job = SaveJob { scene, path, document, then, overwrite: false };
        if losses.is_empty() {
            self.requests.push(Request::Save(job))
        } else {
            self.dialog = Some(Dialog::Losses(job, losses))
        }
    }

    pub fn finish_save(&mut self, job: SaveJob, saved: Saved) {
        // The losses were agreed to before the save.
        let agreed = Format::of_path(&job.path).map(|format| formats::losses(&job.scene, format)).unwrap_or_default();
        self.notify(Level::Info, format!("Saved {}", job.path.display()));
        saved
            .warnings
            .into_iter()
            .filter(|warning| !agreed.contains(warning))
            .for_each(|warning| self.notify(Level::Warning, warning));
        if job.document == Some(self.document.identity) {
            self.preferences.remember(&job.path);
            let document = &mut self.document;
            (document.path, document.saved, document.numbers, document.is_demo) =
                (Some(job.path), Some(job.scene), Some(saved.numbers), false);
            job.then.into_iter().for_each(|intent| self.guard(intent));
        }
    }

    pub fn finish_load(&mut self, path: &Path, purpose: LoadPurpose, stage: Arc<Stage>, warnings: Vec<String>) {
        self.cancel_drag();
        let is_import = purpose == LoadPurpose::Import;
        match purpose {
            LoadPurpose::Import => {
                let was_empty = self.stage().bounds.is_empty();
                self.edit("Import", |draft| {
                    draft.scene.paste(&stage.scene, stage.scene.roots()).map(|roots| draft.select(roots))
                });
                self.frame(if was_empty { stage.bounds } else { self.stage().bounds });
            }
            LoadPurpose::Reload => self.replace_document(OpenDocument::new(stage, Some(path.to_owned())), false),
            LoadPurpose::Open(imports) => {
                self.replace_document(OpenDocument::new(stage, Some(path.to_owned())), true);
                self.preferences.remember(path);
                imports.into_iter().for_each(|path| self.load(path, LoadPurpose::Import));
            }
            LoadPurpose::Recover(original) => {
                self.replace_document(OpenDocument::new(stage, original), true);
                self.document.saved = None;
            }
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !warnings.is_empty() {
            let text = format!("{name} has {}", counted(warnings.len(), "warning", "warnings"));
            self.post(Notice { level: Level::Warning, text, offer: Some(("Show", Command::Warnings)) });
        }
        self.document
            .warnings
            .extend(warnings.into_iter().map(|warning| if is_import { format!("{name}: {warning}") } else { warning }));
    }

    pub fn open_demo(&mut self) {
        let bytes = bytes::Bytes::from_static(DEMO_SCENE);
        match formats::parse(bytes, Path::new("demo.glb"), None, OpenOptions::default(), &Progress::default()) {
            Ok(loaded) => {
                self.replace_document(OpenDocument::new(Arc::new(Stage::new(loaded.scene)), None), true);
                (self.document.is_demo, self.observer.shown) = (true, true);
            }
            Err(error) => self.notify(Level::Error, error),
        }
    }

    fn replace_document(&mut self, document: OpenDocument, new_view: bool) {
        if self.document.is_demo {
            (self.observer.shown, self.observer.swapped) = (false, false);
        }
        let old = std::mem::replace(&mut self.document, document);
        // Freeing a large scene would stall the window.
        rayon::spawn(move || drop(old));
        (self.selection, self.picked, self.drag, self.pointer) = Default::default();
        self.measure = Measure { kind: self.measure.kind, ..Measure::default() };
        self.notices.clear();
        if new_view {
            let (stage, rig) = (&self.document.stage, &mut self.rig);
            // Printers and CAD programs, which is where STL comes from, stand things on Z.
            rig.up = if stage.scene.format == Some(Format::Stl) { glam::DVec3::Z } else { glam::DVec3::Y };
            (rig.fit, self.rules.section) = (true, None);
            rig.set(View { up: rig.up, size: rig.view.size, ..View::default() }.overview(&stage.bounds));
            stage.scene.views.first().into_iter().for_each(|stored| rig.recall(stored));
            rig.arrive();
        }
    }

    /// Applies the command line's view flags.
    pub fn request_view(&mut self, request: &ViewRequest) {
        let request_with_up =
            ViewRequest { up: request.up.or(request.camera.is_none().then_some(self.rig.up)), ..request.clone() };
        match request_with_up.resolve(self.stage(), self.rig.view.size) {
            _ if *request == ViewRequest::default() => {}
            Ok(view) => {
                self.rig.fit = request.near.is_none() && request.far.is_none() && request.camera.is_none();
                self.rig.up = request.up.map_or(self.rig.up, glam::DVec3::normalize);
                self.rig.set(view);
            }
            Err(error) => self.notify(Level::Error, error),
        }
    }
}
