//! Small controls that all panels share. Each has an accessible name.

mod fields;
mod painting;

use egui::{Align, Button, Color32, Label, Layout, Rect, Response, RichText, Sense, Ui, vec2};
pub(super) use fields::{
    DIFFERS, hinted_text_field, number, shared_number, shared_vector, take_complaint, text_field, vector,
    without_residue,
};
pub(super) use painting::{paint_highlight, paint_icon_button, paint_name, paint_text, width_of};

use super::Panels;
use super::icons::Icon;
use crate::editor::{Action, Command};
use crate::formats::text;

pub(super) const ROW_HEIGHT: f32 = 20.0;
pub(super) const LABEL_WIDTH: f32 = 66.0;

pub(super) fn title(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(0.8).weak()
}

/// A titled part of a panel that folds away.
pub(super) fn section(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    section_open_if(ui, name, true, content);
}

/// A section that starts shut.
pub(super) fn folded(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    section_open_if(ui, name, false, content);
}

/// A section that starts open when it is of use. What the user makes of it is kept for each of the two cases.
pub(super) fn section_open_if(ui: &mut Ui, name: &str, is_of_use: bool, content: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(title(name)).id_salt((name, is_of_use));
    header.default_open(is_of_use).show_unindented(ui, content);
    ui.add_space(2.0);
}

/// As [`section`], with a button that removes it. Returns whether that was clicked.
pub(super) fn removable_section(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) -> bool {
    let corner = Rect::from_min_size(ui.cursor().min + vec2(ui.available_width() - 18.0, 1.0), vec2(18.0, 18.0));
    section(ui, name, content);
    let (button, label) = (
        ui.interact(corner, ui.scope_id().with(("remove", name)), Sense::click()),
        format!("Remove {}", name.to_lowercase()),
    );
    paint_icon_button(ui, &button, Icon::CLOSE, &label, None, ui.visuals().weak_text_color());
    button.on_hover_text(label).clicked()
}

/// A title, with a button at the other end of its line. Returns whether that was clicked.
pub(super) fn closable_title(ui: &mut Ui, text: &str, button: &str, key: &str) -> bool {
    let line = |ui: &mut Ui| {
        let close = icon_button(ui, Icon::CLOSE, button, None, ROW_HEIGHT).on_hover_text(format!("Close ({key})"));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(title(text)).truncate()));
        close.clicked()
    };
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW_HEIGHT), Layout::right_to_left(Align::Center), line).inner
}

/// A patch of colour, as high as a line of text.
pub(super) fn swatch(ui: &mut Ui, color: Color32) {
    let (_, rect) = ui.allocate_space(vec2(11.0, 11.0));
    ui.painter().rect_filled(rect, 2.0, color);
}

/// A line of a table of figures. The cells share what the label leaves.
pub(super) fn figures(ui: &mut Ui, label: &str, label_width: f32, cells: &[RichText]) -> Response {
    let line = |ui: &mut Ui| {
        let width = share(ui, cells.len());
        for cell in cells {
            ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::right_to_left(Align::Center), |ui| {
                ui.set_min_width(width);
                ui.add(Label::new(cell.clone()).truncate());
            });
        }
    };
    let table = ui.scope(|ui| labelled_row(ui, label, label_width, line));
    ui.add_space(-ui.spacing().item_spacing.y);
    table.response
}

pub(super) fn row<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    labelled_row(ui, label, LABEL_WIDTH, content)
}

/// For a label that is a user's name.
pub(super) fn wide_row<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    labelled_row(ui, label, (ui.available_width() * 0.42).floor(), content)
}

fn labelled_row<R>(ui: &mut Ui, label: &str, width: f32, content: impl FnOnce(&mut Ui) -> R) -> R {
    let labelled = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.add(Label::new(RichText::new(label).weak()).truncate());
        });
        content(ui)
    };
    ui.horizontal(labelled).inner
}

/// A value to read and copy.
pub(super) fn fact(ui: &mut Ui, label: &str, value: impl AsRef<str>) {
    row(ui, label, |ui| ui.add(Label::new(text::printable(value.as_ref())).selectable(true).wrap()));
}

/// As [`fact`], indented and packed closely. Without a label the value has the whole line.
pub(super) fn small_fact(ui: &mut Ui, label: &str, value: &str) {
    ui.horizontal(|ui| {
        ui.add_space(14.0);
        if !label.is_empty() {
            let label = ui.label(RichText::new(label).size(12.0).weak());
            ui.add_space((52.0 - label.rect.width()).max(0.0));
        }
        ui.add(Label::new(RichText::new(value).size(12.0)).wrap());
    });
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// The width of each of `count` controls that share the rest of the line.
pub(super) fn share(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() - ui.spacing().item_spacing.x * (count - 1) as f32) / count as f32).floor()
}

/// Buttons of equal width, of which one is on. Returns the one that was clicked.
pub(super) fn choice<T: Copy + PartialEq>(ui: &mut Ui, current: T, options: &[(T, &str, &str)]) -> Option<T> {
    let size = vec2(share(ui, options.len()), ROW_HEIGHT);
    let mut clicked = |&&(value, label, tip): &&(T, &str, &str)| {
        ui.add_sized(size, Button::new(label).selected(value == current).truncate()).on_hover_text(tip).clicked()
    };
    options.iter().filter(|option| clicked(option)).last().map(|option| option.0)
}

pub(super) fn icon_button(ui: &mut Ui, icon: Icon, name: &str, on: Option<bool>, size: f32) -> Response {
    let (_, rect) = ui.allocate_space(vec2(size, size));
    let response = ui.interact(rect, ui.next_auto_id().with(name), Sense::click());
    paint_icon_button(ui, &response, icon, name, on, ui.visuals().text_color());
    response
}

/// Below one zooms in. Ctrl with the wheel, and pinching, arrive as zoom; the plain wheel as scrolling.
pub(super) fn wheel_zoom(ui: &Ui) -> f64 {
    ui.input(|input| f64::from(-input.smooth_scroll_delta().y * 0.0035).exp() / f64::from(input.zoom_delta()))
}

/// A command's name with its shortcut.
pub(super) fn tooltip(command: Command) -> String {
    match command.shortcut_text() {
        shortcut if shortcut.is_empty() => command.label().to_owned(),
        shortcut => format!("{} ({shortcut})", command.label()),
    }
}

impl Panels<'_> {
    pub(super) fn command_icon(&mut self, ui: &mut Ui, icon: Icon, command: Command, size: f32) {
        let button = |ui: &mut Ui| icon_button(ui, icon, command.label(), self.editor.is_on(command), size);
        let response = ui.add_enabled_ui(self.editor.drag.is_some() || self.editor.can_run(command), button).inner;
        if response.on_hover_text(tooltip(command)).on_disabled_hover_text(tooltip(command)).clicked() {
            self.act(Action::Run(command));
        }
    }

    pub(super) fn command_button(&mut self, ui: &mut Ui, label: &str, command: Command) {
        if ui.add_enabled(self.editor.can_run(command), Button::new(label)).on_hover_text(tooltip(command)).clicked() {
            self.act(Action::Run(command));
        }
    }
}
