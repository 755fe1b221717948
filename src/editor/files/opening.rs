//! Takes in a scene that has been read, in place of the open one or beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;

use crate::document::Document;
use crate::editor::review::changes::Changes;
use crate::editor::words::counted;
use crate::editor::{
    Action, Command, DEMO_SCENE, Editor, Level, Notice, Offer, OpenDocument, Operation, Pane, PlayAction, Request, Tab,
};
use crate::render::Shading;
use crate::scene::{AnimationId, Edit, Finding, FindingKind, Place};

/// A document that a job has read.
pub(crate) struct Opened {
    pub document: Document,
    pub warnings: Vec<Finding>,
    /// The edits that were to be made again in it, and could not be.
    pub refused: Vec<Finding>,
}

impl Opened {
    /// Does all that the first picture needs, so that the window doesn't have to wait for it.
    pub fn new(document: Document, refused: Vec<Finding>) -> Self {
        let damaged = document
            .stage()
            .decode_images()
            .into_iter()
            .map(|warning| Finding::new(FindingKind::OddFile, Place::File, warning));
        Self { warnings: document.findings().iter().cloned().chain(damaged).collect(), document, refused }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LoadPurpose {
    /// With the files to import after it.
    Open(Vec<PathBuf>),
    Import,
    /// One of the further files that were opened together, which the first view takes in.
    OpenBeside,
    /// From the library.
    Part,
    ImportAnimations,
    /// For the Changes tab.
    Compare,
    Reload,
    /// With how many of the first steps are left out.
    ReloadKeepingEdits(usize),
    /// With the path that the work belonged to.
    Recover(Option<PathBuf>),
}

impl LoadPurpose {
    /// Whether the open document stays, instead of being replaced.
    pub fn is_import(&self) -> bool {
        matches!(self, Self::Import | Self::OpenBeside | Self::Part | Self::ImportAnimations | Self::Compare)
    }
}

impl Editor {
    pub(crate) fn load(&mut self, path: PathBuf, purpose: LoadPurpose) {
        self.requests.push(Request::Load { path, purpose, allow_outside: false });
    }

    pub fn finish_load(&mut self, path: &Path, purpose: LoadPurpose, Opened { document, warnings, refused }: Opened) {
        if purpose != LoadPurpose::Part {
            self.cancel_drag();
        }
        let at_path = |document| OpenDocument::new(document, Some(path.to_owned()));
        match purpose {
            LoadPurpose::Import => return self.import(path, &document, warnings),
            LoadPurpose::OpenBeside => {
                self.frame(self.stage().bounds.union(document.stage().bounds));
                self.rig.arrive();
                return self.import(path, &document, warnings);
            }
            LoadPurpose::Part => {
                if self.finish_part(path, &document) {
                    self.add_warnings_of_import(path, warnings);
                }
                return self.apply([]);
            }
            LoadPurpose::ImportAnimations => return self.import_animations(path, &document, warnings),
            LoadPurpose::Compare => {
                if let Some(first) = warnings.first() {
                    self.notify(Level::Warning, format!("{}: {first}", path.file_name().unwrap_or_default().display()));
                }
                return self.compare_with(Some((path.to_owned(), document.scene().clone())));
            }
            LoadPurpose::Reload => self.replace_document(at_path(document), false),
            LoadPurpose::ReloadKeepingEdits(_) => {
                let (former_story, steps) =
                    ((!refused.is_empty()).then(|| self.document.story()), document.history().done());
                self.replace_document(OpenDocument { former_story, ..at_path(document) }, false);
                self.tell_of_refusals(format!("Reloaded, with {}", counted(steps, "edit", "edits")), refused);
            }
            LoadPurpose::Open(imports) => {
                self.replace_document(at_path(document), true);
                self.preferences.remember(path);
                for path in imports {
                    self.load(path, LoadPurpose::OpenBeside);
                }
            }
            LoadPurpose::Recover(original) => {
                self.replace_document(OpenDocument { saved: None, ..OpenDocument::new(document, original) }, true);
                self.tell_of_refusals("Recovered".into(), refused);
            }
        }
        self.add_warnings(&self.document.name(), warnings);
    }

    fn import(&mut self, path: &Path, other: &Document, warnings: Vec<Finding>) {
        self.apply([Action::Commit]);
        self.apply([Action::Edit(self.workspace().paste("Import", other.file_as_clip()))]);
        let camera = self.rig.view.camera();
        let is_in_view =
            |point| camera.project(point).is_some_and(|pixel| pixel.clamp(DVec2::ZERO, camera.size) == pixel);
        if other.stage().bounds.non_empty().is_some_and(|bounds| !is_in_view(bounds.center())) {
            let text = format!("{} was imported out of view", path.file_name().unwrap_or_default().display());
            self.post(Notice {
                level: Level::Info,
                text,
                offers: vec![("Frame it", Offer::Run(Command::FrameSelection))],
            });
        }
        self.add_warnings_of_import(path, warnings);
    }

    fn import_animations(&mut self, path: &Path, other: &Document, warnings: Vec<Finding>) {
        let first = AnimationId::at(self.scene().animations.len());
        let import = Operation::new("Import animations", [Edit::ImportAnimations(other.file_as_clip())]);
        self.apply([Action::Edit(import), Action::Play(PlayAction::Choose(first))]);
        self.add_warnings_of_import(path, warnings);
    }

    fn add_warnings_of_import(&mut self, path: &Path, mut warnings: Vec<Finding>) {
        let name = path.file_name().unwrap_or_default().display().to_string();
        for warning in &mut warnings {
            *warning = Finding::new(warning.kind, Place::File, format!("{name}: {warning}"));
        }
        self.add_warnings(&name, warnings);
    }

    fn add_warnings(&mut self, file: &str, warnings: Vec<Finding>) {
        if !warnings.is_empty() {
            let text = format!("{file} has {}", counted(warnings.len(), "warning", "warnings"));
            self.post(Notice { level: Level::Warning, text, offers: vec![("Show", Offer::Run(Command::Warnings))] });
        }
        self.document.warnings.extend(warnings);
    }

    pub fn open_demo(&mut self) {
        match Document::from_bytes("demo.glb", DEMO_SCENE.to_vec()) {
            Ok(document) => {
                self.replace_document(
                    OpenDocument { is_demo: true, defers_timeline: true, ..OpenDocument::new(document, None) },
                    true,
                );
                self.observer.show(self.panes.is_none());
            }
            Err(error) => self.notify(Level::Error, error),
        }
    }

    pub(crate) fn replace_document(&mut self, document: OpenDocument, new_view: bool) {
        if self.document.is_demo {
            self.observer.show(false);
        }
        let old = std::mem::replace(&mut self.document, document);
        self.log.close(old.name(), old.path.as_deref());
        self.playback.start_anew(&mut self.document.content, (!new_view).then_some(&old.content));
        if let Some(variant) = old.stage().scene.variant.filter(|_| !new_view) {
            // A reload may have taken it away, which leaves the file's own materials.
            _ = self.document.content.set_variant(Some(&old.scene().variant_name(variant)));
        }
        self.drawer.take_if(|tab| *tab == Tab::Timeline);
        self.choose_pane(Pane::Free);
        self.put_part_down();
        self.pivot.forget_point();
        self.rig.leave_camera();
        // Freeing a large scene would stall the window.
        rayon::spawn(move || drop(old));
        self.selection = Arc::default();
        self.picked = None;
        self.focus = Default::default();
        self.sizing = Default::default();
        self.problems = Default::default();
        self.showing = Default::default();
        self.changes = Changes::against(self.changes.other.take().filter(|_| !new_view));
        self.drag = None;
        self.pointer = Default::default();
        self.editing = Default::default();
        self.tools.active_mut().reset();
        self.notices.clear();
        if new_view {
            self.rules.section = None;
            // These would leave a scan all grey.
            if self.stage().triangle_count == 0
                && matches!(self.preferences.shading, Shading::Thickness | Shading::Overhang)
            {
                self.preferences.shading = Shading::Lit;
            }
            self.rig.start_on(self.document.stage());
            self.show_panes(self.panes.is_some());
        }
        self.follow_document();
    }
}
