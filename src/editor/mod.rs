//! The whole product without a window. Panels read an [`Editor`] and answer with [`Action`]s; what needs the
//! outside world leaves it as a [`Request`].

mod action;
mod commands;
#[cfg(test)]
mod demo;
mod dialog;
mod files;
mod flags;
mod lighting;
mod log;
mod notices;
pub(crate) mod operations;
mod playback;
mod pointer;
mod preferences;
mod review;
#[cfg(test)]
mod tests;
mod texels;
mod timing;
mod tools;
mod viewing;
pub(crate) mod words;
mod workspace;

use std::sync::Arc;

pub(crate) use action::{Action, Button, Input, Keys, Request};
pub(crate) use commands::{Command, Menu, Shortcut, with_system_keys};
pub(crate) use dialog::{Dialog, Recovery};
pub(crate) use files::document::OpenDocument;
pub(crate) use files::library::{
    Library, LibraryAction, ListedModel, Listing, Thumbnail, Use, is_copy_of, name_of_part,
};
pub(crate) use files::opening::{LoadPurpose, Opened};
pub(crate) use files::paths::PathPurpose;
pub(crate) use files::picture::PictureOptions;
pub(crate) use files::saving::SaveJob;
pub(crate) use files::{FileAction, Intent};
pub(crate) use lighting::{EnvironmentChoice, LightRequest, open_environment};
pub(crate) use log::actions::LogAction;
pub(crate) use log::casting::{Cast, CastJob};
pub(crate) use log::entry::Entry;
pub(crate) use log::hit_log::{HitLog, LOG_CAP};
pub(crate) use log::loaded_rays::LoadedRays;
pub(crate) use log::ray_file::{RayFile, parse_hit_log};
pub(crate) use log::study::Study;
pub(crate) use notices::{Level, Notice, Offer};
pub(crate) use operations::Operation;
pub(crate) use operations::adding::NewLight;
pub(crate) use operations::arranging::{Side, Way};
use operations::editing::Task;
pub(crate) use operations::editing::{Control, EditJob};
pub(crate) use operations::materials::{Focus, MaterialAction, color_slot};
pub(crate) use operations::pivot::{OriginPlace, Pivot, PivotKind};
pub(crate) use operations::volumes::ListedVolume;
pub(crate) use playback::{Direction, PlayAction};
pub(crate) use pointer::Grip;
pub(crate) use pointer::drags::Drag;
pub(crate) use pointer::selecting::GoTo;
pub(crate) use preferences::{Preferences, Snap};
pub(crate) use review::background::Analysis;
pub(crate) use review::changes::Compared;
pub(crate) use review::problems::ProblemRow;
pub(crate) use review::sizing::MeasureJob;
pub(crate) use texels::Surface;
pub(crate) use timing::Timing;
pub(crate) use tools::{Ink, Mark, Overlay, ToolKind};
pub(crate) use viewing::observer::Observer;
pub(crate) use viewing::panes::Pane;
pub(crate) use viewing::rig::{CameraAction, Rig};
pub(crate) use workspace::Workspace;
use workspace::workspace_of;

use crate::analysis::Disagreement;
use crate::document::Document;
use crate::pick::{Combine, Hit, Mode, Rules, Selection, Spot};
use crate::render::Environment;
use crate::scene::{Clip, Scene};
use crate::view::DepthBuffer;
use crate::world::Stage;

pub(crate) const DEMO_SCENE: &[u8] = include_bytes!("../../assets/demo.glb");

pub(crate) struct Editor {
    pub document: OpenDocument,
    pub selection: Arc<Selection>,
    /// The hit that made the selection, until an edit changes more than looks. Its point follows the pose.
    pub picked: Option<Hit>,
    pub focus: Focus,
    pub shows_uvs: bool,
    sizing: review::sizing::Sizing,
    problems: review::problems::Problems,
    pub changes: review::changes::Changes,
    showing: review::showing::Showing,
    pub rig: Rig,
    /// While there are four views, `rig` is that of the active one.
    pub panes: Option<viewing::panes::Panes>,
    pub pivot: Pivot,
    pub observer: Observer,
    pub playback: playback::Playback,
    /// The drawer's open tab.
    pub drawer: Option<Tab>,
    pub library: files::library::Library,
    pub rules: Rules,
    pub depth_preview: Option<DepthBuffer>,
    /// That of the preferences, once it is read.
    pub environment: Environment,
    coming_environment: Option<std::path::PathBuf>,
    pub disagreement: Disagreement,
    pub tools: tools::Tools,
    pub pointer: pointer::Pointer,
    pub drag: Option<Drag>,
    pub editing: operations::editing::Editing,
    pub log: HitLog,
    pub preferences: Preferences,
    pub dialog: Option<Dialog>,
    pub notices: Vec<Notice>,
    pub requests: Vec<Request>,
    /// With the text that stands for it on the system's clipboard.
    clipboard: Option<(Clip, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    Timeline,
    Library,
    Materials,
    Problems,
    Changes,
}

impl Editor {
    pub fn new(preferences: Preferences) -> Self {
        let mut library = files::library::Library::default();
        library.show_folder(preferences.library.clone());
        Self {
            document: OpenDocument::new(Document::default(), None),
            selection: Arc::default(),
            picked: None,
            focus: Focus::None,
            shows_uvs: false,
            sizing: review::sizing::Sizing::default(),
            problems: review::problems::Problems::default(),
            changes: review::changes::Changes::default(),
            showing: review::showing::Showing::default(),
            rig: Rig::default(),
            observer: Observer::default(),
            playback: playback::Playback::default(),
            panes: None,
            pivot: Pivot::default(),
            drawer: None,
            library,
            rules: Rules { mode: Mode::Object, ..Rules::default() },
            depth_preview: None,
            environment: Environment::default(),
            coming_environment: None,
            disagreement: Disagreement::default(),
            tools: tools::Tools::default(),
            pointer: pointer::Pointer::default(),
            drag: None,
            editing: operations::editing::Editing::default(),
            log: HitLog::default(),
            preferences,
            dialog: None,
            notices: Vec::new(),
            requests: Vec::new(),
            clipboard: None,
        }
    }

    pub fn stage(&self) -> &Stage {
        self.document.stage()
    }

    /// At rest. The stage has it in its pose.
    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    pub fn workspace(&self) -> Workspace<'_> {
        workspace_of!(self)
    }

    /// What fitted planes enclose.
    pub fn reach(&self) -> crate::geom::Aabb {
        let reach = self.playback.reach().unwrap_or_else(|| self.rules.mode.reach(self.stage()));
        let reach = if self.compared().is_some() { reach.union(self.shown_stage().bounds) } else { reach };
        self.tools.ghost().map_or(reach, |ghost| reach.union(ghost.bounds))
    }

    /// Time stands still while something relies on the pose: a drag of a handle, an open list of hits, a long edit.
    pub fn is_advancing(&self) -> bool {
        self.playback.is_playing
            && !matches!(self.drag, Some(Drag::Tool | Drag::RayEnd(_)))
            && self.pointer.listed.is_none()
            && !self.editing.is_busy()
    }

    /// Brings the playback and the camera up to date with the document.
    fn follow_document(&mut self) {
        let has_first_animation = self.playback.follow(&mut self.document.content, &self.selection, self.rules.mode);
        let is_due = if self.document.defers_timeline { self.document.pose().is_some() } else { has_first_animation };
        if is_due {
            self.document.defers_timeline = false;
            self.drawer.get_or_insert(Tab::Timeline);
        }
        if self.drawer == Some(Tab::Library) {
            self.requests.extend(self.library.ask_for_listing());
        }
        if self.panes.iter().flat_map(|panes| panes.others()).any(|(_, other)| other.up != self.rig.up) {
            self.show_panes(true);
        }
        self.follow_showing();
        self.follow_cameras();
        self.follow_size();
    }

    fn follow_cameras(&mut self) {
        let (stage, bounds, reach) = (self.document.stage().clone(), self.workspace().bounds(), self.reach());
        for rig in self.rigs_mut() {
            rig.follow_camera(&stage, &bounds);
            rig.fit_planes(&reach);
        }
    }

    /// Changes the pose, and keeps the clicked point on its surface.
    fn play<T>(&mut self, change: impl FnOnce(&mut playback::Playback, &mut Document) -> T) -> T {
        let (before, spot) = (self.document.pose(), self.picked.as_ref().and_then(|hit| Spot::of(hit, self.stage())));
        let result = change(&mut self.playback, &mut self.document.content);
        if self.document.pose() != before {
            let point = spot.and_then(|spot| spot.point(self.stage()));
            self.picked = self.picked.take().zip(point).map(|(hit, point)| Hit { point, ..hit });
        }
        result
    }

    /// Applies the actions, then brings all that follows from them up to date.
    pub fn apply(&mut self, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            if self.editing.is_busy() && action.waits_for_edit(matches!(self.drag, Some(Drag::Tool))) {
                self.editing.hold(action);
                continue;
            }
            self.perform(action);
            self.follow_document();
        }
        self.follow_document();
        self.follow_current_row();
        self.log.follow(&self.document.stage().bounds);
        let resting = self.pointer.pixel.filter(|_| self.drag.is_none() && !self.rig.is_gliding());
        self.pointer.follow(workspace_of!(self), self.tools.active_mut(), resting);
        if self.tools.stamp.is_some() {
            // The planes take in the ghost.
            self.follow_cameras();
        }
        if let Some(pixel) = self.observer.pixel.filter(|_| self.observer.shown && self.drag.is_none()) {
            self.pointer.grip = self.grip_in_observer(pixel);
        }
    }

    /// Works for a part of a frame on the tint where modes disagree. Returns whether there is more to do.
    pub fn refine_disagreement(&mut self) -> bool {
        if !self.preferences.disagreement || !self.stage().meshes.iter().all(|mesh| mesh.has_trees()) {
            self.disagreement = Disagreement::default();
            return false;
        }
        let time = std::time::Duration::from_millis(20);
        self.disagreement.refine(self.document.stage(), &self.rig.view, &self.rules, time)
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Run(command) => self.run(command),
            Action::Input(input) => self.input(input),
            Action::Camera(action) => self.move_camera(action),
            Action::File(action) => self.file_action(action),
            Action::Library(action) => self.library_action(action),
            Action::Material(action) => self.material_action(action),
            Action::Shrink(edit) => self.shrink(edit),
            Action::Log(action) => self.log_action(action),
            Action::Play(action) => self.play(|playback, document| playback.act(document, action)),
            Action::Preview(control, operation) => self.submit(Task::Preview(control, operation)),
            Action::Edit(operation) => self.submit(Task::Step(operation)),
            Action::Commit if self.drag.is_none() => self.commit(),
            Action::Commit => {}
            Action::JumpInHistory(done) => self.jump_in_history(done),
            Action::SelectNodes(nodes, combine) => self.select(Selection::of_nodes(nodes), combine),
            Action::SelectVolume(node, index) => {
                self.select(Selection::of_volume(node, Some(index)), Combine::Replace);
                self.run(Command::UseTool(ToolKind::Volume));
            }
            Action::Paste(text) => self.paste_text(text),
            Action::GoTo(target) => self.go_to(&target),
            Action::ShowScene(index) => self.show_scene(index),
            Action::ShowVariant(variant) => self.document.content.show_variant(variant),
            Action::SetRules(rules) => self.set_rules(rules),
            Action::ChooseToolOption(option) => self.tools.active_mut().choose(option),
            Action::Prefer(preferences) => self.preferences = *preferences,
            Action::ColorPoints(by) => self.color_points(by),
            Action::PointAtListed(index) => self.pointer.point_at_listed(index, self.rules.mode),
            Action::ChooseListed(index) => {
                if let Some((record, index)) = self.pointer.close_list().zip(index) {
                    self.choose(record, index, Combine::Replace);
                }
            }
            Action::Show(dialog) => self.dialog = dialog,
            Action::Tell(level, text) => self.notify(level, text),
            Action::ChooseProblem(row) => self.choose_problem(row),
            Action::ChooseChange(index) => self.choose_change(index),
            Action::Dismiss(notice) => self.notices.retain(|shown| *shown != notice),
            Action::Ask(request) => self.requests.push(request),
        }
    }

    /// A part is shown with some of its surroundings.
    fn frame_selection(&mut self) {
        let bounds = self.workspace().selection_bounds().non_empty().unwrap_or(self.stage().bounds);
        self.frame(if self.selection.parts().is_empty() { bounds } else { bounds.grown(bounds.radius() * 0.5) });
    }

    fn select(&mut self, selection: Selection, how: Combine) {
        self.commit();
        self.selection = Arc::new(self.selection.combined(selection, how));
        self.picked = None;
        self.focus = Focus::None;
    }

    fn go_to(&mut self, target: &GoTo) {
        match pointer::selecting::go_to(self.workspace(), target) {
            Ok((selection, mode)) => {
                self.rules.mode = mode;
                self.select(selection, Combine::Replace);
                self.frame_selection();
            }
            Err(cause) => self.notify(Level::Error, format!("Go to: {cause}")),
        }
    }

    fn jump_in_history(&mut self, done: usize) {
        self.cancel_drag();
        self.submit(Task::Jump(done));
    }

    fn show_scene(&mut self, index: usize) {
        self.select(Selection::default(), Combine::Replace);
        if self.document.content.show_scene(index).is_ok() {
            self.frame(self.stage().bounds);
        }
    }

    /// Builds the missing trees if that is quick, and else says that they are on their way.
    fn get_ready_for_many_rays(&mut self) -> bool {
        let is_ready = self.workspace().picks_are_quick();
        if is_ready {
            self.stage().prepare();
        } else if let Err(error) = self.stage().check_room_for_trees() {
            self.notify(Level::Error, format!("The scene can't be prepared for that, since {error}"));
        } else {
            self.notify(Level::Info, "The scene is still being prepared: try again in a moment");
        }
        is_ready
    }

    fn set_rules(&mut self, rules: Rules) {
        let section = rules.section.filter(|plane| plane.offset.is_finite() && plane.normal.try_normalize().is_some());
        let [max_distance, radius] =
            [rules.max_distance, rules.radius].map(|length| length.filter(|length| length.is_finite()));
        self.rules = Rules { section, max_distance, radius, ..rules };
    }
}
