//! How large a save would be now, and before and after each step that is to make it smaller.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::editor::words::bytes;
use crate::editor::{Command, Dialog, Editor, Level, Operation, Request, Task};
use crate::formats::{self, Footprint, Progress};
use crate::scene::{Edit, Scene};

/// Empty until its job has ended.
pub(crate) type Measure = Arc<OnceLock<Result<Footprint, String>>>;

/// The latest step of the history and the file's name, which is all that the size depends on.
type Version = (Option<u64>, PathBuf);

/// So many measures are kept, for undo to find.
const MOST_KEPT: usize = 16;

pub(crate) struct MeasureJob {
    pub path: PathBuf,
    scene: Scene,
    result: Measure,
}

impl MeasureJob {
    pub fn run(self, progress: &Progress) {
        progress.begin("Measuring");
        _ = self.result.set(formats::measure(&self.scene, &self.path, progress).map_err(|error| error.to_string()));
    }
}

impl Drop for MeasureJob {
    fn drop(&mut self) {
        self.result.get_or_init(|| Err("The measuring was cancelled".into()));
    }
}

pub(crate) struct SizeStep {
    edit: Edit,
    before: Measure,
    /// With the latest step of the history then. `None` while the edit is under way.
    after: Option<(Option<u64>, Measure)>,
    is_told: bool,
}

impl SizeStep {
    /// `None` while it is being measured.
    pub fn outcome(&self) -> Option<String> {
        Some(match (self.before.get()?, self.after.as_ref()?.1.get()?) {
            (Ok(before), Ok(after)) if before.bytes == after.bytes => format!("stays {}", bytes(after.bytes)),
            (Ok(before), Ok(after)) if bytes(before.bytes) == bytes(after.bytes) => {
                format!(
                    "{} to {} B",
                    crate::editor::words::count(before.bytes),
                    crate::editor::words::count(after.bytes)
                )
            }
            (Ok(before), Ok(after)) => format!("{} to {}", bytes(before.bytes), bytes(after.bytes)),
            _ => "not measured".into(),
        })
    }
}

#[derive(Default)]
pub(crate) struct Sizing {
    /// The latest is last.
    known: Vec<(Version, Measure)>,
    steps: Vec<SizeStep>,
}

fn title(edit: &Edit) -> String {
    match edit {
        Edit::MergeDuplicates => "Merge duplicates".into(),
        Edit::Prune => "Prune".into(),
        Edit::MaxTexture(pixels) => format!("Scale textures to {pixels} pixels"),
        Edit::EncodeImages(encoding, _) => format!("Encode images as {}", encoding.name()),
        Edit::Compress(compression) => format!("Compression: {}", compression.name()),
        _ => "Embed side files".into(),
    }
}

impl Editor {
    fn size_version(&self) -> Version {
        (self.document.history().latest().map(|step| step.id), self.document.path.clone().unwrap_or("scene.glb".into()))
    }

    /// The latest that has been measured, and whether it is that of the scene as it is now.
    pub fn footprint(&self) -> Option<(&Result<Footprint, String>, bool)> {
        let now = self.size_version();
        self.sizing.known.iter().rev().find_map(|(version, measure)| Some((measure.get()?, *version == now)))
    }

    /// The latest of this kind that has not been undone.
    pub fn size_step(&self, like: &Edit) -> Option<&SizeStep> {
        let history = self.document.history();
        let is_done = |id: u64| (0..history.done()).rev().any(|index| history.step(index).id == id);
        let is_like = |step: &&SizeStep| std::mem::discriminant(&step.edit) == std::mem::discriminant(like);
        self.sizing
            .steps
            .iter()
            .rev()
            .filter(is_like)
            .find(|step| step.after.as_ref().and_then(|after| after.0).is_none_or(is_done))
    }

    fn measure(&mut self) -> Measure {
        let (version, known) = (self.size_version(), &mut self.sizing.known);
        let place = known.iter().position(|(own, _)| *own == version);
        let measure = place.map(|place| known.remove(place).1).unwrap_or_else(|| {
            let (path, scene, result) = (version.1.clone(), self.document.scene_before().clone(), Measure::default());
            self.requests.push(Request::Measure(Box::new(MeasureJob { path, scene, result: result.clone() })));
            result
        });
        known.push((version, measure.clone()));
        known.drain(..known.len().saturating_sub(MOST_KEPT));
        measure
    }

    pub(crate) fn shrink(&mut self, edit: Edit) {
        self.commit();
        let before = self.measure();
        self.submit(Task::Step(Operation::new(title(&edit), [edit.clone()])));
        self.sizing.steps.push(SizeStep { edit, before, after: None, is_told: false });
    }

    pub(crate) fn follow_size(&mut self) {
        let is_shown = matches!(self.dialog, Some(Dialog::For(Command::FileSize)));
        if self.editing.is_busy() || (!is_shown && self.sizing.steps.iter().all(|step| step.is_told)) {
            return;
        }
        if let Some(place) = self.sizing.steps.iter().position(|step| step.after.is_none()) {
            self.sizing.steps[place].after = Some((self.size_version().0, self.measure()));
        }
        // One at a time, so that a run of edits doesn't queue a save for each.
        if is_shown && self.sizing.known.iter().all(|(_, measure)| measure.get().is_some()) {
            self.measure();
        }
        let untold = self.sizing.steps.iter_mut().find(|step| !step.is_told);
        if let Some((outcome, step)) = untold.and_then(|step| Some((step.outcome()?, step))) {
            step.is_told = true;
            let text = format!("{}: {outcome}", title(&step.edit));
            if !is_shown {
                self.notify(Level::Info, text);
            }
        }
    }
}
