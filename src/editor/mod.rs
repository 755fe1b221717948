//! The whole product without a window. Panels read an [`Editor`] and answer with [`Action`]s; what needs the
//! outside world leaves it as a [`Request`].

mod action;
mod changes;
mod clicks;
mod commands;
#[cfg(test)]
mod demo;
mod depths;
mod document;
mod drags;
mod files;
mod gizmo;
mod gizmo_drag;
mod hit_log;
mod log_actions;
mod markers;
mod measure;
mod observer;
mod opening;
mod preferences;
mod rig;
mod run;
mod saving;
mod selecting;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::sync::Arc;

pub(crate) use action::{Action, Button, Input, Keys, Request};
pub(crate) use changes::Change;
pub(crate) use commands::{Command, Menu, Shortcut};
pub(crate) use document::OpenDocument;
pub(crate) use drags::Drag;
pub(crate) use files::{Dialog, FileAction, Intent, PathPurpose, Recovery};
pub(crate) use gizmo::{Gizmo, Handle, Tool};
pub(crate) use hit_log::{Entry, HitLog, LOG_CAP};
pub(crate) use log_actions::LogAction;
pub(crate) use measure::{Measure, MeasureKind};
pub(crate) use observer::Observer;
pub(crate) use opening::LoadPurpose;
pub(crate) use preferences::{Preferences, Snap};
pub(crate) use rig::{CameraAction, Rig};
pub(crate) use saving::SaveJob;
pub(crate) use selecting::GoTo;

use crate::pick::{Combine, Hit, Mode, Parts, Rules, Selection};
use crate::scene::{NodeId, Scene};
use crate::world::Stage;

pub(crate) const DEMO_SCENE: &[u8] = include_bytes!("../../assets/demo.glb");

pub(crate) struct Editor {
    pub document: OpenDocument,
    pub selection: Arc<Selection>,
    /// The hit that made the selection, while the scene is as it was then.
    pub picked: Option<Hit>,
    pub rig: Rig,
    pub observer: Observer,
    pub rules: Rules,
    pub tool: Tool,
    pub pointer: clicks::Pointer,
    pub drag: Option<Drag>,
    pub gizmo: Option<Gizmo>,
    pub measure: Measure,
    pub log: HitLog,
    pub preferences: Preferences,
    pub dialog: Option<Dialog>,
    pub notices: Vec<Notice>,
    pub requests: Vec<Request>,
    clipboard: Option<(Scene, Vec<NodeId>)>,
    /// What the gizmo's place was worked out from.
    anchor: gizmo::Anchor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Info,
    Warning,
    Error,
}

/// A message that shows in the window without blocking it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub level: Level,
    pub text: String,
    /// A button's label, and what it does.
    pub offer: Option<(&'static str, Command)>,
}

impl Editor {
    pub fn new(preferences: Preferences) -> Self {
        Self {
            document: OpenDocument::new(Arc::new(Stage::new(Scene::default())), None),
            selection: Arc::default(),
            picked: None,
            rig: Rig::default(),
            observer: Observer::default(),
            rules: Rules { mode: Mode::Object, ..Rules::default() },
            tool: Tool::Select,
            pointer: clicks::Pointer::default(),
            drag: None,
            gizmo: None,
            measure: Measure::default(),
            log: HitLog::default(),
            preferences,
            dialog: None,
            notices: Vec::new(),
            requests: Vec::new(),
            clipboard: None,
            anchor: gizmo::Anchor::default(),
        }
    }

    pub fn stage(&self) -> &Stage {
        &self.document.stage
    }

    pub fn scene(&self) -> &Scene {
        &self.document.stage.scene
    }

    /// What fitted planes enclose.
    pub fn reach(&self) -> crate::geom::Aabb {
        self.rules.mode.reach(self.stage())
    }

    /// Applies the actions, then brings all that follows from them up to date.
    pub fn apply(&mut self, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            self.perform(action);
            self.rig.fit_planes(&self.reach());
        }
        self.rig.fit_planes(&self.reach());
        self.place_gizmo();
        self.update_hover();
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Run(command) => self.run(command),
            Action::Input(input) => self.input(input),
            Action::Camera(action) => self.move_camera(action),
            Action::File(action) => self.file_action(action),
            Action::Log(action) => self.log_action(action),
            Action::Preview(change) => self.preview_change(&change),
            Action::Edit(change) => {
                self.preview_change(&change);
                self.commit();
            }
            Action::Commit if self.drag.is_none() => self.commit(),
            Action::Commit => {}
            Action::JumpInHistory(done) => self.jump_in_history(done),
            Action::SelectNodes(nodes, combine) => self.select(Selection::of_nodes(nodes), combine),
            Action::GoTo(target) => self.go_to(&target),
            Action::ShowScene(index) => self.show_root_set(index),
            Action::SetRules(rules) => self.set_rules(rules),
            Action::SetMeasure(kind) => self.measure = Measure { kind, ..Measure::default() },
            Action::Prefer(preferences) => self.preferences = *preferences,
            Action::PointAtListed(index) => self.point_at_listed(index),
            Action::ChooseListed(index) => self.choose_listed(index),
            Action::Show(dialog) => self.dialog = dialog,
            Action::Dismiss(notice) => self.notices.retain(|shown| *shown != notice),
            Action::Ask(request) => self.requests.push(request),
        }
    }

    fn set_rules(&mut self, rules: Rules) {
        let section = rules.section.filter(|plane| plane.offset.is_finite() && plane.normal.try_normalize().is_some());
        self.rules =
            Rules { section, max_distance: rules.max_distance.filter(|distance| distance.is_finite()), ..rules };
    }

    pub fn notify(&mut self, level: Level, text: impl ToString) {
        self.post(Notice { level, text: text.to_string(), offer: None });
    }

    pub fn post(&mut self, notice: Notice) {
        const MOST_NOTICES: usize = 4;
        self.notices.retain(|shown| *shown != notice && shown.level != Level::Info);
        self.notices.push(notice);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }
}
