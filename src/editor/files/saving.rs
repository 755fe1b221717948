//! The steps of a save or an export, before and after the application writes the file.

use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::editor::words::counted;
use crate::editor::{Command, Dialog, Editor, Intent, Level, Notice, Offer, PathPurpose, Request, Workspace};
use crate::formats::{self, Format, Loss, Saved};
use crate::scene::{Edit, EditError, FindingKind, Pose, Scene};

#[derive(Clone)]
pub(crate) struct SaveJob {
    pub scene: Scene,
    /// What a format without animation gets of it.
    pub pose: Option<Pose>,
    pub path: PathBuf,
    /// The document that this saves, or `None` for an export.
    pub document: Option<u64>,
    /// The latest step that the scene has.
    pub step: Option<u64>,
    pub then: Option<Intent>,
    /// The user has agreed to replace a file that changed on disk.
    pub overwrite: bool,
    pub adds_colliders: bool,
}

pub(crate) fn selection_as_scene(workspace: Workspace, path: &Path) -> Result<Scene, EditError> {
    let (document, selection) = (workspace.document, workspace.selection);
    let mut whole = document.pose_for(path).map_or_else(|| Ok(Document::clone(document)), |_| document.frozen())?;
    let separations: Vec<_> =
        selection.polygons().map(|(node, polygons)| Edit::SeparatePolygons(node, polygons.to_vec())).collect();
    let without_polygons =
        selection.parts().iter().filter(|(_, parts)| parts.polygons.is_empty()).map(|(&node, _)| node);
    let nodes: Vec<_> =
        selection.nodes().iter().copied().chain(without_polygons).chain(whole.edit(&separations)?.nodes).collect();
    let mut excerpt = whole.for_excerpt();
    excerpt.edit(&[Edit::Paste(whole.copy(&nodes))])?;
    Ok(excerpt.scene().clone())
}

impl Editor {
    pub(crate) fn save(&mut self, then: Option<Intent>) {
        match self.document.path.clone().filter(|path| Format::to_write(path).is_ok()) {
            Some(path) => self.save_to(self.scene().clone(), path, Some(self.document.identity), then),
            None => self.ask_for_path(PathPurpose::Save(then)),
        }
    }

    pub(crate) fn save_to(&mut self, scene: Scene, path: PathBuf, document: Option<u64>, then: Option<Intent>) {
        self.start_save(SaveJob { then, ..self.save_job(scene, path, document) });
    }

    pub(crate) fn export_with_colliders(&mut self, path: PathBuf) {
        self.start_save(SaveJob { adds_colliders: true, ..self.save_job(self.scene().clone(), path, None) });
    }

    fn save_job(&self, scene: Scene, path: PathBuf, document: Option<u64>) -> SaveJob {
        SaveJob {
            scene,
            pose: document.and(self.document.pose_for(&path)),
            path,
            document,
            step: self.document.story().version(),
            then: None,
            overwrite: false,
            adds_colliders: false,
        }
    }

    fn start_save(&mut self, job: SaveJob) {
        let losses = formats::losses(&job.scene, &job.path);
        // Saving again into the same file asks only about what is new.
        let is_agreed = |loss: &Loss| {
            self.document.path.as_ref() == Some(&job.path) && self.document.agreed_losses.contains(&loss.feature)
        };
        let asks = !losses.iter().all(is_agreed);
        if asks {
            self.dialog = Some(Dialog::Losses(job, losses))
        } else {
            self.requests.push(Request::Save(job.into()))
        }
    }

    /// Hiding feels like a matter of the view, but glTF keeps it, and other viewers obey it.
    fn tell_of_hidden_nodes(&mut self, job: &SaveJob) {
        let was_hidden =
            |id| self.document.saved.as_ref().and_then(|saved| saved.node(id)).is_some_and(|node| node.hidden);
        let newly_hidden = job.scene.all_nodes().filter(|&(id, node)| node.hidden && !was_hidden(id)).count();
        if newly_hidden > 0 && Format::of_path(&job.path).is_some_and(|format| format.keeps_hiding(&job.scene)) {
            let text = format!("Saved with {} hidden, also for other viewers", counted(newly_hidden, "node", "nodes"));
            self.post(Notice { level: Level::Warning, text, offers: vec![("Show all", Offer::Run(Command::ShowAll))] });
        }
    }

    pub fn finish_save(&mut self, job: SaveJob, saved: Saved) {
        // The losses were agreed to before the save.
        for warning in saved.warnings.iter().filter(|warning| warning.kind != FindingKind::Loss) {
            self.notify(Level::Warning, warning);
        }
        // After them, since each new notice takes the place of one that only informs.
        self.notify(Level::Info, format!("Saved {}", job.path.display()));
        if job.document != Some(self.document.identity) {
            return;
        }
        self.preferences.remember(&job.path);
        self.tell_of_hidden_nodes(&job);
        let document = &mut self.document;
        document.agreed_losses = formats::losses(&job.scene, &job.path).iter().map(|loss| loss.feature).collect();
        document.path = Some(job.path);
        document.saved = Some(job.scene);
        document.saved_step = job.step;
        document.numbers = Some(saved.numbers);
        document.animation_numbers = saved.animation_numbers;
        document.is_demo = false;
        if let Some(intent) = job.then {
            self.guard(intent);
        }
    }
}
