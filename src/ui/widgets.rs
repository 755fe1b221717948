//! Small controls that all panels share. Each has an accessible name.

use egui::accesskit::Role;
use egui::{
    Align, Align2, Button, Color32, DragValue, Key, Label, Layout, Rect, Response, RichText, Sense, TextEdit, Ui,
    WidgetInfo, vec2,
};
use glam::DVec3;

use super::icons::Icon;
use super::{Panels, theme};
use crate::editor::{Action, Command, words};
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

/// A number to drag or type. Returns a value only if the user changed it.
pub(super) fn number(ui: &mut Ui, name: &str, value: f64, speed: f64, width: f32) -> Option<f64> {
    shared_number(ui, name, (value, false), speed, width)
}

/// What stands in a field whose holders differ.
pub(super) const DIFFERS: &str = "—";

/// As [`number`], for a value that others may not share. Then whatever is typed is returned, also this very value.
pub(super) fn shared_number(
    ui: &mut Ui,
    name: &str,
    (value, differs): (f64, bool),
    speed: f64,
    width: f32,
) -> Option<f64> {
    let (mut edited, was_typed, unread) = (value, std::cell::Cell::new(false), std::cell::Cell::new(None));
    // What f32 leaves of a zero is far less than a drag of one pixel changes.
    let residue = (speed * 1e-3).min(1e-4);
    // As many digits as fit. The tooltip has them all.
    let letters = ((width - 4.0) / 7.0) as usize;
    let shown = move |value: f64| {
        let value = if value.abs() < residue { 0.0 } else { value };
        let spellings = (2..=4).rev().map(|digits| words::number(value, digits)).chain([format!("{value:.1e}")]);
        spellings
            .filter(|text| value.abs() < 1.0 || !text.contains('e'))
            .find(|text| text.len() <= letters)
            .unwrap_or_else(|| words::number(value, 3))
    };
    let spell = |value, _| if differs { DIFFERS.to_owned() } else { shown(value) };
    let read = |typed: &str| {
        let number = words::evaluate(typed);
        was_typed.set(number.is_some());
        unread.set((number.is_none() && !["", DIFFERS].contains(&typed.trim())).then(|| typed.to_owned()));
        number
    };
    let field = DragValue::new(&mut edited)
        .speed(speed)
        .update_while_editing(false)
        .custom_formatter(spell)
        .custom_parser(read)
        .clip_text(true);
    let rect = Rect::from_min_size(ui.cursor().min, vec2(width, ROW_HEIGHT));
    // In a child of its own, a long number can't widen the panel.
    let mut child = ui.new_child(
        egui::UiBuilder::new().max_rect(rect).layout(Layout::centered_and_justified(egui::Direction::LeftToRight)),
    );
    child.shrink_clip_rect(rect.expand(1.0));
    child.spacing_mut().button_padding.x = 2.0;
    child.spacing_mut().interact_size.x = width;
    let response = child.add(field).accessible_name(name);
    let response = response.on_hover_text(if differs {
        format!("{name} differs. A value goes to all of them")
    } else {
        format!("{name}: {value}")
    });
    ui.advance_cursor_after_rect(rect);
    if let Some(typed) = unread.take().filter(|_| !ui.input(|input| input.key_pressed(Key::Escape))) {
        let complaint = format!("{name} stays as it was: \"{typed:.40}\" is no number, and no sum such as 2*25.4");
        ui.data_mut(|data| data.insert_temp(egui::Id::unique(COMPLAINT), complaint));
        ui.ctx().request_repaint();
    }
    if differs && was_typed.get() {
        return Some(edited);
    }
    // Leaving a field reads back its rounded text, which is no edit.
    let is_echo = !response.dragged() && shown(value).parse() == Ok(edited);
    (response.changed() && edited != value && !is_echo).then_some(edited)
}

const COMPLAINT: &str = "complaint of a field";

/// What a number field couldn't read, since the last call.
pub(super) fn take_complaint(ui: &Ui) -> Option<String> {
    ui.data_mut(|data| data.remove_temp(egui::Id::unique(COMPLAINT)))
}

/// A row of three numbers.
pub(super) fn vector(ui: &mut Ui, label: &str, value: DVec3, speed: f64) -> Option<DVec3> {
    let changed = shared_vector(ui, label, (value, [false; 3]), speed)?;
    Some(DVec3::from_array([0, 1, 2].map(|axis| if axis == changed.0 { changed.1 } else { value[axis] })))
}

/// Takes whether each number differs among its holders. Returns the axis that was changed, and its number.
pub(super) fn shared_vector(
    ui: &mut Ui,
    label: &str,
    (value, differs): (DVec3, [bool; 3]),
    speed: f64,
) -> Option<(usize, f64)> {
    let shown = without_residue(value, value.abs().max_element());
    row(ui, label, |ui| {
        let (width, mut changed) = (share(ui, 3), None);
        for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
            let mark = Rect::from_min_size(ui.cursor().min + vec2(0.0, 4.0), vec2(2.0, ROW_HEIGHT - 8.0));
            let typed = shared_number(ui, &format!("{label} {letter}"), (shown[axis], differs[axis]), speed, width);
            changed = typed.map(|typed| (axis, typed)).or(changed);
            ui.painter().rect_filled(mark, 1.0, theme::AXES[axis]);
        }
        changed
    })
}

/// Arithmetic on numbers of this size leaves a trace where there should be a zero.
pub(super) fn without_residue(value: DVec3, size: f64) -> DVec3 {
    value.map(|part| if part.abs() < size * 1e-12 { 0.0 } else { part })
}

/// Returns the text when the user has finished changing it. Escape drops the change.
pub(super) fn text_field(ui: &mut Ui, name: &str, owner: impl egui::AsIdSalt, current: &str) -> Option<String> {
    hinted_text_field(ui, (name, name), owner, current)
}

/// The hint shows while the field is empty.
pub(super) fn hinted_text_field(
    ui: &mut Ui,
    (name, hint): (&str, &str),
    owner: impl egui::AsIdSalt,
    current: &str,
) -> Option<String> {
    let id = ui.scope_id().with(name).with(owner);
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current.to_owned());
    let response = ui
        .add(TextEdit::singleline(&mut typed).id(id).hint_text(hint.to_owned()).desired_width(ui.available_width()))
        .accessible_name(name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (response.lost_focus() && typed != current && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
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

pub(super) fn paint_icon_button(
    ui: &Ui,
    response: &Response,
    icon: Icon,
    name: &str,
    on: Option<bool>,
    color: Color32,
) {
    response.widget_info(|| {
        on.map_or_else(
            || WidgetInfo::labeled(Role::Button, ui.is_enabled(), name),
            |on| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, name),
        )
    });
    paint_highlight(ui, response, on == Some(true));
    icon.paint(ui.painter(), response.rect.center(), (response.rect.height() - 6.0).min(16.0), color);
}

/// The background of a row or a button that is chosen, pointed at or focused.
pub(super) fn paint_highlight(ui: &Ui, response: &Response, chosen: bool) {
    if chosen || response.hovered() {
        ui.painter().rect_filled(
            response.rect,
            4.0,
            if chosen { ui.visuals().selection.bg_fill } else { ui.visuals().widgets.inactive.bg_fill },
        );
    }
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, 4.0, (1.0, theme::of(ui).accent), egui::StrokeKind::Inside);
    }
}

/// One line of text in `rect`, cut short with an ellipsis if need be.
pub(super) fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) {
    let shown = super::names::for_painting(text, 200);
    let mut job = egui::text::LayoutJob::simple_singleline(shown, egui::FontId::proportional(size), color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width());
    let galley = ui.painter().layout_job(job);
    ui.painter().galley(align.align_size_within_rect(galley.size(), rect).min, galley, color);
}

/// How wide [`paint_text`] would make it.
pub(super) fn width_of(ui: &Ui, text: &str, size: f32) -> f32 {
    ui.painter()
        .layout_no_wrap(super::names::for_painting(text, 200), egui::FontId::proportional(size), Color32::WHITE)
        .size()
        .x
}

/// As [`paint_text`], but cut in the middle: names that are alike mostly differ at their ends.
pub(super) fn paint_name(ui: &Ui, rect: Rect, align: Align2, name: &str, size: f32, color: Color32) {
    let (letters, mut shown) = (name.chars().collect::<Vec<_>>(), name.to_owned());
    let mut kept = letters.len().min(200);
    while kept > 3
        && let excess @ 1.0.. = width_of(ui, &shown, size) / rect.width().max(1.0)
    {
        kept = ((kept as f32 / excess) as usize).clamp(3, kept - 1);
        shown = letters[..kept / 3].iter().chain(&['…']).chain(&letters[letters.len() - (kept - kept / 3)..]).collect();
    }
    paint_text(ui, rect, align, &shown, size, color);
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
