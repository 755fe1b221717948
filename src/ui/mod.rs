//! The panels. They read the editor and answer with actions; they change nothing themselves.

mod clip_panel;
mod depth_panel;
mod dialogs;
mod drawer;
mod icons;
mod inspector;
mod keys;
mod log_details;
mod log_panel;
mod menus;
mod names;
mod outliner;
mod pacing;
mod pick_panel;
mod status_bar;
pub(crate) mod theme;
mod toolbar;
pub(crate) mod viewport;
mod widgets;
mod working;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

use crate::editor::{Action, Command, Dialog, Editor, Preferences};
use crate::render::Statistics;

pub(crate) fn install(context: &egui::Context) {
    theme::install(context);
    context.add_plugin(pacing::Pacing::default());
}

/// What the panels keep between frames. None of it is part of the document.
#[derive(Default)]
pub(crate) struct Memory {
    outliner: outliner::Memory,
    inspector: inspector::Memory,
    drawer: drawer::Memory,
    form: dialogs::Form,
    viewport: viewport::Memory,
    depth: depth_panel::Memory,
    /// The row that the log's list was last scrolled to.
    listed_row: Option<usize>,
    /// The step of a working that is pointed at in this frame.
    lit: Option<(working::Step, crate::analysis::Working)>,
}

/// What only the application knows.
#[derive(Default)]
pub(crate) struct Status {
    /// What a job is doing, and how far it has come.
    pub job: Option<(String, f32)>,
    pub statistics: Statistics,
    /// Our own time for the last frame.
    pub frame_time: std::time::Duration,
}

/// One pass over some of the panels.
pub(crate) struct Panels<'a> {
    editor: &'a Editor,
    memory: &'a mut Memory,
    status: &'a Status,
    actions: Vec<Action>,
}

impl<'a> Panels<'a> {
    pub fn new(editor: &'a Editor, memory: &'a mut Memory, status: &'a Status) -> Self {
        Self { editor, memory, status, actions: Vec::new() }
    }

    fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    fn prefer(&mut self, change: impl FnOnce(&mut Preferences)) {
        let mut preferences = Box::new(self.editor.preferences.clone());
        change(&mut preferences);
        self.act(Action::Prefer(preferences));
    }

    /// Everything around the viewport.
    pub fn surroundings(mut self, ui: &mut Ui) -> Vec<Action> {
        let (after_typing, preferences) = (self.shortcuts(ui), &self.editor.preferences);
        self.memory.lit = None;
        // A drag in a panel is one step, which ends when the button is let go.
        let is_held = ui.input(|input| input.pointer.any_down())
            || matches!(self.editor.dialog, Some(Dialog::For(Command::Extrude)));
        // So is all that is typed or dragged in the colour picker, until that closes.
        let ends_step = self.editor.document.is_previewing() && !is_held && !egui::Popup::is_any_open(ui.ctx());

        let mut sizes = preferences.panel_sizes;
        Panel::top("menus").frame(framed(ui, 6, 3)).show(ui, |ui| self.menu_bar(ui));
        Panel::bottom("status").frame(framed(ui, 10, 3)).show(ui, |ui| self.status_bar(ui));
        if preferences.left_panel {
            let panel = Panel::left("left").frame(framed(ui, 0, 0)).default_size(sizes[0]).size_range(240.0..=520.0);
            let shown = panel.show(ui, |ui| self.left_panel(ui, sizes[2]));
            sizes[0] = shown.response.rect.width();
            sizes[2] = shown.inner;
        }
        if preferences.right_panel {
            let panel = Panel::right("right").frame(framed(ui, 0, 0)).default_size(sizes[1]).size_range(290.0..=560.0);
            sizes[1] = panel.show(ui, |ui| self.right_panel(ui)).response.rect.width();
        }
        Panel::top("toolbar").frame(framed(ui, 6, 4)).show(ui, |ui| self.toolbar(ui));
        if self.editor.drawer_open {
            Panel::bottom("drawer").frame(framed(ui, 8, 5)).resizable(false).show(ui, |ui| self.drawer(ui));
        }

        let is_resized = sizes.iter().zip(preferences.panel_sizes).any(|(now, before)| (now - before).abs() > 2.0);
        if is_resized && !is_held && self.actions.is_empty() {
            self.prefer(|preferences| preferences.panel_sizes = sizes);
        }
        self.actions.extend(ends_step.then_some(Action::Commit));
        self.actions.extend(after_typing.into_iter().map(Action::Run));
        self.actions
    }

    /// Returns the outliner's height.
    fn left_panel(&mut self, ui: &mut Ui, remembered_height: f32) -> f32 {
        let (whole, is_untouched) = (ui.available_height(), remembered_height == Preferences::default().panel_sizes[2]);
        let height = if is_untouched { remembered_height.max(whole * 0.33) } else { remembered_height };
        let outliner = Panel::top("outliner").frame(framed(ui, 8, 6)).resizable(true).default_size(height);
        let shown = outliner.size_range(100.0..=(whole - 120.0).max(100.0)).show(ui, |ui| self.outliner(ui));
        let opened = self.editor.log.current().filter(|_| self.editor.log.details_open);
        // An opened row starts at the top, however far the inspector was scrolled.
        let is_working = self.editor.preferences.working;
        ScrollArea::vertical().id_salt((opened.is_some(), is_working)).auto_shrink(false).show(ui, |ui| {
            framed(ui, 8, 6).show(ui, |ui| {
                match opened {
                    Some(entry) => self.log_details(ui, entry),
                    None if is_working => self.live_working(ui),
                    None => {}
                }
                self.inspector(ui);
            })
        });
        shown.response.rect.height()
    }

    fn right_panel(&mut self, ui: &mut Ui) {
        let settings = ScrollArea::vertical().id_salt("settings").max_height((ui.available_height() - 120.0).max(60.0));
        settings.auto_shrink([false, true]).show(ui, |ui| {
            framed(ui, 8, 6).show(ui, |ui| {
                widgets::section(ui, "Pick mode", |ui| self.pick_panel(ui));
                widgets::section(ui, "Camera", |ui| self.camera_panel(ui));
                widgets::section(ui, "Clip planes", |ui| self.clip_panel(ui));
            })
        });
        framed(ui, 8, 0).show(ui, |ui| self.log_panel(ui));
    }
}

fn framed(ui: &Ui, x: i8, y: i8) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(x, y))
}
