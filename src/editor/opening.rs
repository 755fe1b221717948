//! Takes in a scene that has been read, and chooses its first view.

use super::words::counted;
use super::{Command, DEMO_SCENE, Editor, Level, Measure, Notice, OpenDocument, Request};
use crate::formats::{self, OpenOptions, Progress};
use crate::scene::Format;
use crate::view::{View, ViewRequest};
use crate::world::Stage;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LoadPurpose {
    /// With the files to import after it.
    Open(Vec<PathBuf>),
    Import,
    Reload,
    /// With the path that the work belonged to.
    Recover(Option<PathBuf>),
}

impl Editor {
    pub(super) fn load(&mut self, path: PathBuf, purpose: LoadPurpose) {
        self.requests.push(Request::Load { path, purpose, allow_outside: false });
    }

    pub fn finish_load(&mut self, path: &Path, purpose: LoadPurpose, stage: Arc<Stage>, warnings: Vec<String>) {
        self.cancel_drag();
        let is_import = purpose == LoadPurpose::Import;
        match purpose {
            LoadPurpose::Import => {
                let was_empty = self.stage().bounds.is_empty();
                self.edit("Import", |draft| draft.paste(&stage.scene, stage.scene.roots()));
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
        let name =
            if is_import { path.file_name().unwrap_or_default().display().to_string() } else { self.document.name() };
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

    pub(super) fn replace_document(&mut self, document: OpenDocument, new_view: bool) {
        if self.document.is_demo {
            (self.observer.shown, self.observer.swapped) = (false, false);
        }
        let old = std::mem::replace(&mut self.document, document);
        self.log.close(old.name(), old.path.as_deref());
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
        match request_with_up.resolve(self.stage(), &self.reach(), self.rig.view.size) {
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
