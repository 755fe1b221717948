//! The steps of a save or an export, before and after the application writes the file.

use super::words::counted;
use super::{Command, Dialog, Intent, Notice, PathPurpose};
use super::{Editor, Level, Request};
use crate::formats::{self, Saved};
use crate::scene::{EditError, Format, Scene};
use std::path::PathBuf;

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

impl Editor {
    pub(super) fn selection_as_scene(&self) -> Result<Scene, EditError> {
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

    pub(super) fn save_to(&mut self, scene: Scene, path: PathBuf, document: Option<u64>, then: Option<Intent>) {
        let losses = formats::losses(&scene, &path);
        // Saving again into the same file asks only about what is new.
        let is_agreed = |loss| self.document.path.as_ref() == Some(&path) && self.document.agreed_losses.contains(loss);
        let asks = !losses.iter().all(is_agreed);
        let job = SaveJob { scene, path, document, then, overwrite: false };
        if asks { self.dialog = Some(Dialog::Losses(job, losses)) } else { self.requests.push(Request::Save(job)) }
    }

    /// Hiding feels like a matter of the view, but glTF keeps it, and other viewers obey it.
    fn tell_of_hidden_nodes(&mut self, job: &SaveJob) {
        let was_hidden =
            |id| self.document.saved.as_ref().and_then(|saved| saved.node(id)).is_some_and(|node| node.hidden);
        let newly_hidden = job.scene.all_nodes().filter(|&(id, node)| node.hidden && !was_hidden(id)).count();
        if newly_hidden > 0 && matches!(Format::of_path(&job.path), Some(Format::Glb | Format::Gltf)) {
            let text = format!("Saved with {} hidden, also for other viewers", counted(newly_hidden, "node", "nodes"));
            self.post(Notice { level: Level::Warning, text, offer: Some(("Show all", Command::ShowAll)) });
        }
    }

    pub fn finish_save(&mut self, job: SaveJob, saved: Saved) {
        // The losses were agreed to before the save.
        let agreed = formats::losses(&job.scene, &job.path);
        self.notify(Level::Info, format!("Saved {}", job.path.display()));
        saved
            .warnings
            .into_iter()
            .filter(|warning| !agreed.contains(warning))
            .for_each(|warning| self.notify(Level::Warning, warning));
        if job.document == Some(self.document.identity) {
            self.preferences.remember(&job.path);
            self.tell_of_hidden_nodes(&job);
            let document = &mut self.document;
            document.agreed_losses = agreed;
            (document.path, document.saved, document.numbers, document.is_demo) =
                (Some(job.path), Some(job.scene), Some(saved.numbers), false);
            job.then.into_iter().for_each(|intent| self.guard(intent));
        }
    }
}
