//! Takes operations to the document, at once or as a job, and has the selection follow the history.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use super::Then;
use super::materials::has_same_surfaces;
use crate::document::{Document, RunOptions, Title};
use crate::editor::{Action, CameraAction, Dialog, Editor, Level, Notice, Offer, Operation, Request};
use crate::formats::{OpenOptions, Progress};
use crate::pick::Selection;
use crate::scene::{Edit, Finding, FindingKind, Outcome, Scene};

/// Work of more triangles than this would hold up the window, and becomes a job.
const LONG: usize = 300_000;
/// Only so many steps give their selection back: it can take more room than the step.
const STEPS_WITH_SELECTIONS: usize = 100;

/// What a preview comes from. A preview from another ends it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Control {
    Tool,
    Dialog,
    /// By its name.
    Field(String),
}

#[derive(Clone)]
pub(crate) enum Task {
    Step(Operation),
    Preview(Control, Operation),
    /// To the state with so many steps done.
    Jump(usize),
    Script(PathBuf),
}

impl Task {
    /// `None` for work that is always a job.
    fn work(&self, document: &Document) -> Option<usize> {
        match self {
            Self::Step(operation) | Self::Preview(_, operation) => {
                Some(operation.edits.iter().map(|edit| edit.work(document.scene_before())).sum())
            }
            Self::Jump(done) => Some(document.history().work_to(*done, document.scene())),
            Self::Script(_) => None,
        }
    }

    /// If it fails, the document is as it was.
    fn run(&self, document: &mut Document, options: RunOptions, progress: &Progress) -> Result<Outcome, String> {
        let refused = |operation: &Operation, error| format!("{}: {error}", operation.name());
        match self {
            Self::Step(operation) => document
                .step(Title::Action(&operation.action), &operation.edits)
                .map_err(|error| refused(operation, error)),
            Self::Preview(_, operation) => {
                document.preview(&operation.edits).map_err(|error| refused(operation, error))
            }
            Self::Jump(done) => {
                document.go_to(*done);
                Ok(Outcome::default())
            }
            Self::Script(path) => {
                document.apply_script_with(path, options, progress).map_err(|error| error.to_string())
            }
        }
    }
}

impl Operation {
    /// Its action without the word that leads on to what it changes.
    pub fn name(&self) -> &str {
        [" of", " to", " for", " on", " in"]
            .iter()
            .find_map(|word| self.action.strip_suffix(word))
            .unwrap_or(&self.action)
    }
}

/// A task, and a copy of the document for another thread to do it in.
pub(crate) struct EditJob {
    pub name: String,
    task: Task,
    document: Document,
    /// Tells it from a job that was given up.
    ticket: Arc<()>,
    result: Result<Outcome, String>,
}

impl EditJob {
    pub fn run(&mut self, allow_outside: bool, progress: &Progress) {
        let options = RunOptions {
            keep_going: true,
            open: OpenOptions { allow_outside, ..OpenOptions::default() },
            keeps_bytes: true,
        };
        progress.begin("Working:");
        self.result = self.task.run(&mut self.document, options, progress);
        if !matches!(self.task, Task::Preview(..)) {
            self.document.stage().decode_images();
        }
    }
}

struct Preview {
    control: Control,
    operation: Operation,
    selection_before: Arc<Selection>,
    findings: Vec<Finding>,
}

/// The edits under way in one document, and what the window remembers of those that are made.
#[derive(Default)]
pub(crate) struct Editing {
    job: Option<Arc<()>>,
    /// What came in while a job was at work, and has to see its result.
    waiting: VecDeque<Action>,
    preview: Option<Preview>,
    /// For the latest steps: its id, and the selection before and after.
    selections: VecDeque<(u64, [Arc<Selection>; 2])>,
    pub last: Option<Operation>,
    /// The latest step's warnings, which an undo takes back.
    said: Vec<String>,
    /// For each step that converted the scene: its id, and the world's up before and after.
    conversions: Vec<(u64, [DVec3; 2])>,
}

impl Editing {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Of a run of previews only the last is worth making.
    pub(crate) fn hold(&mut self, action: Action) {
        if self.waiting.back().is_some_and(|last| action.supersedes(last)) {
            self.waiting.pop_back();
        }
        self.waiting.push_back(action);
    }

    /// Returns whether there was a job to give up.
    pub(crate) fn give_up(&mut self) -> bool {
        self.waiting.clear();
        self.job.take().is_some()
    }

    fn remember(&mut self, step: u64, selections: [Arc<Selection>; 2]) {
        self.selections.push_back((step, selections));
        if self.selections.len() > STEPS_WITH_SELECTIONS {
            self.selections.pop_front();
        }
    }

    fn selection(&self, step: u64, is_after: bool) -> Arc<Selection> {
        self.selections
            .iter()
            .find(|(id, _)| *id == step)
            .map(|(_, both)| both[usize::from(is_after)].clone())
            .unwrap_or_default()
    }
}

/// What is selected once an operation has been made.
fn selection_after(
    operation: &Operation,
    outcome: &Outcome,
    before: &Arc<Selection>,
    scenes: [&Scene; 2],
) -> Arc<Selection> {
    let selection = match &operation.then {
        Then::Keep => before.clone(),
        Then::SelectMade => Arc::new(Selection::of_nodes(outcome.nodes.clone())),
        Then::AddMade => Arc::new(Selection::of_nodes([before.owners(), outcome.nodes.clone()].concat())),
        Then::Select(selection) => Arc::new(selection.clone()),
    };
    // What can't be picked shouldn't be left under the gizmo either.
    let locks = operation.edits.iter().any(|edit| matches!(edit, Edit::SetLocked(_, true)));
    if locks && selection.owners().into_iter().any(|node| scenes[1].is_locked(node)) {
        return Arc::new(Selection::of_nodes(
            selection.nodes().iter().copied().filter(|&node| !scenes[1].is_locked(node)).collect(),
        ));
    }
    selection.still_valid(scenes[0], scenes[1]).map_or(selection, Arc::new)
}

impl Editor {
    pub(crate) fn submit(&mut self, task: Task) {
        let continues = |open: &Preview| matches!(&task, Task::Preview(control, _) if *control == open.control);
        if !self.editing.preview.as_ref().is_some_and(continues) {
            self.commit();
        }
        if task.work(&self.document).is_some_and(|work| work <= LONG) {
            let before = (self.document.scene_before().clone(), self.document.history().done());
            let result = task.run(&mut self.document.content, RunOptions::default(), &Progress::default());
            return self.finish(task, before, result);
        }
        let name = match &task {
            Task::Step(operation) | Task::Preview(_, operation) => operation.name().to_owned(),
            Task::Jump(_) => "History".into(),
            Task::Script(path) => path.file_name().unwrap_or_default().display().to_string(),
        };
        let (ticket, document) = (self.editing.job.insert(Arc::default()).clone(), self.document.content.clone());
        self.requests.push(Request::Edit(Box::new(EditJob {
            name,
            task,
            document,
            ticket,
            result: Ok(Outcome::default()),
        })));
    }

    /// `None` for a job that failed through a fault of ours.
    pub fn finish_edit(&mut self, job: Option<EditJob>) {
        let Some(job) = job else {
            self.editing.give_up();
            return;
        };
        if self.editing.job.take_if(|ticket| Arc::ptr_eq(ticket, &job.ticket)).is_none() {
            return;
        }
        let before = (self.document.scene_before().clone(), self.document.history().done());
        if job.result.is_ok() {
            let old = std::mem::replace(&mut self.document.content, job.document);
            // Freeing a large mesh and its trees would stall the window.
            rayon::spawn(move || drop(old));
        }
        self.finish(job.task, before, job.result);
        let waiting = std::mem::take(&mut self.editing.waiting);
        self.apply(waiting);
    }

    /// Takes the scene and the number of steps done from before the task.
    fn finish(&mut self, task: Task, (scene, done): (Scene, usize), result: Result<Outcome, String>) {
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(message) => return self.notify(Level::Error, message),
        };
        let was_selected = self.selection.clone();
        let selection_before = self.editing.preview.take().map_or(self.selection.clone(), |open| open.selection_before);
        let (history, scenes) = (self.document.history(), [&scene, self.document.scene()]);
        self.selection = match &task {
            Task::Step(operation) | Task::Preview(_, operation) => {
                selection_after(operation, &outcome, &selection_before, scenes)
            }
            Task::Jump(_) if history.done() < done => self.editing.selection(history.step(history.done()).id, false),
            Task::Jump(_) if history.done() == done => return,
            Task::Jump(_) => self.editing.selection(history.step(history.done() - 1).id, true),
            Task::Script(_) => Arc::default(),
        };
        if self.selection != was_selected || !has_same_surfaces(scenes[0], scenes[1]) {
            self.forget_pick(&scene);
        }
        let history = self.document.history();
        match task {
            Task::Preview(control, operation) => {
                self.editing.preview =
                    Some(Preview { control, operation, selection_before, findings: outcome.findings })
            }
            Task::Step(operation) if history.done() != done => {
                self.note_step(Some(operation), selection_before, outcome.findings)
            }
            Task::Script(path) => {
                let (refused, findings): (Vec<_>, _) =
                    outcome.findings.into_iter().partition(|finding| finding.kind == FindingKind::Refused);
                if history.done() != done {
                    self.note_step(None, selection_before, findings);
                }
                self.tell_of_refusals(format!("Applied {}", path.file_name().unwrap_or_default().display()), refused);
            }
            Task::Jump(_) => {
                self.withdraw_key_offsets();
                let said = std::mem::take(&mut self.editing.said);
                self.notices.retain(|notice| !said.contains(&notice.text));
                self.follow_conversions(done);
            }
            Task::Step(_) => {
                if let Some(finding) = outcome.findings.first() {
                    self.notify(Level::Info, finding);
                }
            }
        }
    }

    fn note_step(&mut self, operation: Option<Operation>, selection_before: Arc<Selection>, findings: Vec<Finding>) {
        if let Some(step) = self.document.history().latest() {
            self.editing.remember(step.id, [selection_before, self.selection.clone()]);
        }
        if let (Some([Edit::Convert(_, degrees)]), Some(step)) =
            (operation.as_ref().map(|own| &own.edits[..]), self.document.history().latest())
        {
            let up = if degrees.x == 0.0 {
                self.rig.up
            } else if degrees.x < 0.0 {
                DVec3::Y
            } else {
                DVec3::Z
            };
            self.editing.conversions.push((step.id, [self.rig.up, up]));
            self.follow_conversions(self.document.history().done() - 1);
        }
        self.editing.said = findings.iter().map(Finding::to_string).collect();
        self.editing.last = operation;
        let earlier = self.withdraw_key_offsets();
        for Finding { message, fix, .. } in findings {
            let offer = fix.map(|edit| Offer::Fix(vec![*edit]).after(earlier.as_ref()));
            let offers = offer.map(|offer| (offer.fix_label(), offer)).into_iter().collect();
            self.post(Notice { level: Level::Warning, text: message, offers });
        }
    }

    /// If the history has passed a conversion since it had `was_done` steps, the view is fitted to the other units and axis.
    fn follow_conversions(&mut self, was_done: usize) {
        let (history, conversions) = (self.document.history(), &self.editing.conversions);
        let ups = |index: usize| conversions.iter().find(|(id, _)| *id == history.step(index).id).map(|(_, ups)| ups);
        let (forward, back) =
            ((was_done..history.done()).rev().find_map(ups), (history.done()..was_done).find_map(ups));
        if let Some(up) = forward.map(|ups| ups[1]).or(back.map(|ups| ups[0])) {
            self.move_camera(CameraAction::SetUp(up));
            self.rig.fit = true;
            self.frame(self.stage().bounds);
            self.rig.arrive();
        }
    }

    /// An offset is right only on top of the moves that it was worked out from. Returns the offer.
    fn withdraw_key_offsets(&mut self) -> Option<Offer> {
        let offsets = |notice: &mut Notice| notice.offers.iter().any(|(_, offer)| offer.offset_nodes().is_some());
        self.notices.extract_if(.., offsets).flat_map(|notice| notice.offers).map(|(_, offer)| offer).last()
    }

    /// After a script has run. `done` says so, where all of it fitted.
    pub(crate) fn tell_of_refusals(&mut self, done: String, refused: Vec<Finding>) {
        if refused.is_empty() {
            self.notify(Level::Info, done);
        } else {
            self.dialog = Some(Dialog::Refused(refused));
        }
    }

    /// Makes the open preview a step.
    pub(crate) fn commit(&mut self) {
        let Some(Preview { operation, selection_before, findings, .. }) =
            self.editing.preview.take_if(|_| self.editing.job.is_none())
        else {
            return;
        };
        if self.document.content.commit(Title::Action(&operation.action)) {
            self.note_step(Some(operation), selection_before, findings);
        }
    }

    /// Takes back the open preview.
    pub(crate) fn cancel(&mut self) {
        if let Some(open) = self.editing.preview.take() {
            self.document.content.cancel();
            self.selection = open.selection_before;
            self.picked = None;
        }
    }
}
