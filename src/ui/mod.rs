//! The panels. They read the editor and answer with actions; they change nothing themselves.

mod dialogs;
mod drawer;
mod icons;
mod inspector;
mod keys;
mod menus;
mod names;
mod pacing;
mod panels;
mod previews;
mod status_bar;
pub(crate) mod theme;
mod toolbar;
mod usage;
mod variants;
pub(crate) mod viewport;
mod widgets;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

pub(crate) use viewport::{Picture, picture};

use crate::editor::{Action, Editor, Level, Preferences};
use crate::render::Statistics;
use crate::scene::Pointer;

/// Of the left and the right panel.
const NARROWEST: [f32; 2] = [240.0, 290.0];
const WIDEST: [f32; 2] = [520.0, 560.0];
/// The panels give way before the viewport is narrower.
const LEAST_VIEWPORT: f32 = 400.0;

/// The text size that was chosen, as far as the panels and a viewport still fit a window of this width.
pub(crate) fn text_size_within(width: f32, preferences: &Preferences) -> f32 {
    let panels = [preferences.left_panel, preferences.right_panel].into_iter().zip(NARROWEST);
    let needed = 270.0 + panels.filter(|(is_shown, _)| *is_shown).map(|(_, width)| width).sum::<f32>();
    preferences.text_size.min(((width / needed * 10.0 + 0.01).floor() / 10.0).max(1.0))
}

pub(crate) fn install(context: &egui::Context) {
    theme::install(context);
    // The text size is a command and a preference of ours.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.add_plugin(pacing::Pacing::default());
}

/// What the panels keep between frames. None of it is part of the document.
#[derive(Default)]
pub(crate) struct Memory {
    outliner: panels::outliner::Memory,
    inspector: inspector::Memory,
    drawer: drawer::Memory,
    form: dialogs::Form,
    viewport: viewport::Memory,
    depth: panels::depth::Memory,
    previews: previews::Previews,
    usage: usage::Usage,
    uv_view: panels::uv_view::Memory,
    /// The texture slots whose row the pointer is on in this frame.
    pointed_slots: Option<Vec<Pointer>>,
    was_in_menu: bool,
    /// The row that the log's list was last scrolled to.
    listed_row: Option<usize>,
    /// Those of the panels, before the drag that may be under way.
    resting_sizes: [f32; 3],
    /// The step of a working that is pointed at in this frame.
    lit: Option<(panels::working::Step, crate::analysis::Working)>,
}

impl Memory {
    pub fn pointed_slots(&self) -> Option<Vec<Pointer>> {
        self.pointed_slots.clone()
    }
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
        let after_typing = self.shortcuts(ui);
        self.memory.lit = None;
        self.memory.pointed_slots = None;
        self.memory.previews.forget_old(ui, self.editor.document.identity);
        // A drag in a panel is one step, which ends when the button is let go.
        let is_held = ui.input(|input| input.pointer.any_down()) || self.editor.dialog_previews();
        // So is all that is typed or dragged in the colour picker, until that closes.
        let ends_step = self.editor.document.is_previewing() && !is_held && !egui::Popup::is_any_open(ui.ctx());

        Panel::top("menus").frame(framed(ui, 6, 3)).show(ui, |ui| self.unless_previewing(ui, Self::menu_bar));
        Panel::bottom("status").frame(framed(ui, 10, 3)).show(ui, |ui| self.status_bar(ui));
        let resized = self.side_panels(ui);
        Panel::top("toolbar").frame(framed(ui, 6, 4)).show(ui, |ui| self.unless_previewing(ui, Self::toolbar));
        if let Some(tab) = self.editor.drawer {
            self.drawer(ui, tab);
        }
        if let Some(sizes) = resized {
            self.prefer(|preferences| preferences.panel_sizes = sizes);
        }
        self.actions.extend(widgets::take_complaint(ui).map(|text| Action::Tell(Level::Info, text)));
        self.actions.extend(ends_step.then_some(Action::Commit));
        self.actions.extend(after_typing.into_iter().map(Action::Run));
        self.actions
    }

    /// Another edit would end a dialog's preview behind its back.
    fn unless_previewing<R>(&mut self, ui: &mut Ui, content: impl FnOnce(&mut Self, &mut Ui) -> R) -> R {
        if self.editor.dialog_previews() {
            ui.disable();
        }
        content(self, ui)
    }

    /// A small window squeezes them only while it is small. Returns their sizes if the user has just changed one.
    fn side_panels(&mut self, ui: &mut Ui) -> Option<[f32; 3]> {
        let (preferences, window) = (&self.editor.preferences, ui.available_size());
        let (wanted, shown) = (preferences.panel_sizes, [preferences.left_panel, preferences.right_panel]);
        let total = |widths: [f32; 2]| (0..2).filter(|&side| shown[side]).map(|side| widths[side]).sum::<f32>();
        let widths = [0, 1].map(|side| wanted[side].clamp(NARROWEST[side], WIDEST[side]));
        let (lack, spare) = (total(widths) + LEAST_VIEWPORT - window.x, total(widths) - total(NARROWEST));
        let squeeze = (lack / spare.max(1.0)).clamp(0.0, 1.0);
        let [left, right] = [0, 1].map(|side| egui::lerp(widths[side]..=NARROWEST[side], squeeze).round());
        let (is_untouched, highest) =
            (wanted[2] == Preferences::default().panel_sizes[2], (window.y - 120.0).max(100.0));
        let outliner = if is_untouched { (window.y * 0.33).max(wanted[2].min(window.y * 0.36)) } else { wanted[2] };
        let fitted = [left, right, outliner.clamp(100.0, highest).round()];
        let mut sizes = fitted;
        if shown[0] {
            let panel = sized(ui, Panel::left("left"), left, NARROWEST[0]..=WIDEST[0]).frame(framed(ui, 0, 0));
            let panel =
                panel.show(ui, |ui| self.unless_previewing(ui, |panels, ui| panels.left_panel(ui, fitted[2], highest)));
            sizes[0] = panel.response.rect.width();
            sizes[2] = panel.inner;
        }
        if shown[1] {
            let panel = sized(ui, Panel::right("right"), right, NARROWEST[1]..=WIDEST[1]).frame(framed(ui, 0, 0));
            sizes[1] = panel.show(ui, |ui| self.unless_previewing(ui, Self::right_panel)).response.rect.width();
        }
        let before = self.memory.resting_sizes;
        if !ui.input(|input| input.pointer.primary_down()) {
            self.memory.resting_sizes = sizes;
        }
        let chosen = [0, 1, 2]
            .map(|index| if (sizes[index] - before[index]).abs() > 2.0 { sizes[index] } else { wanted[index] });
        Some(chosen).filter(|_| {
            chosen != wanted && ui.input(|input| input.pointer.primary_released() && !input.pointer.any_click())
        })
    }

    /// Returns the outliner's height.
    fn left_panel(&mut self, ui: &mut Ui, height: f32, highest: f32) -> f32 {
        let outliner = sized(ui, Panel::top("outliner"), height, 100.0..=highest).frame(framed(ui, 8, 6));
        let shown = outliner.show(ui, |ui| self.outliner(ui));
        let opened = self.editor.log.current().filter(|_| self.editor.log.details_open);
        // An opened row starts at the top, however far the inspector was scrolled.
        let is_working = self.editor.preferences.working;
        ScrollArea::vertical()
            .id_salt((opened.is_some(), is_working, self.editor.workspace().focused_item().is_some()))
            .auto_shrink(false)
            .show(ui, |ui| {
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
                if self.editor.stage().clouds().next().is_some() {
                    widgets::section(ui, "Points", |ui| self.points_panel(ui));
                }
                widgets::section(ui, "Camera", |ui| self.camera_panel(ui));
                widgets::section(ui, "Clip planes", |ui| self.clip_panel(ui));
            })
        });
        framed(ui, 8, 0).show(ui, |ui| self.log_panel(ui));
    }
}

/// It has just this size, unless its edge may be being dragged.
fn sized(ui: &Ui, panel: Panel, size: f32, range: std::ops::RangeInclusive<f32>) -> Panel {
    let may_change = ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released());
    panel.resizable(true).default_size(size).size_range(if may_change { range } else { size..=size })
}

fn framed(ui: &Ui, x: i8, y: i8) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(x, y))
}
