//! Fields for numbers and text. Each returns a value only if the user changed it.

use egui::{DragValue, Key, Layout, Rect, TextEdit, Ui, vec2};
use glam::DVec3;

use super::{ROW_HEIGHT, row, share};
use crate::editor::words;
use crate::ui::theme;

/// A number to drag or type.
pub(in crate::ui) fn number(ui: &mut Ui, name: &str, value: f64, speed: f64, width: f32) -> Option<f64> {
    shared_number(ui, name, (value, false), speed, width)
}

/// What stands in a field whose holders differ.
pub(in crate::ui) const DIFFERS: &str = "—";

/// As [`number`], for a value that others may not share. Then whatever is typed is returned, also this very value.
pub(in crate::ui) fn shared_number(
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
pub(in crate::ui) fn take_complaint(ui: &Ui) -> Option<String> {
    ui.data_mut(|data| data.remove_temp(egui::Id::unique(COMPLAINT)))
}

/// A row of three numbers.
pub(in crate::ui) fn vector(ui: &mut Ui, label: &str, value: DVec3, speed: f64) -> Option<DVec3> {
    let changed = shared_vector(ui, label, (value, [false; 3]), speed)?;
    Some(DVec3::from_array([0, 1, 2].map(|axis| if axis == changed.0 { changed.1 } else { value[axis] })))
}

/// Takes whether each number differs among its holders. Returns the axis that was changed, and its number.
pub(in crate::ui) fn shared_vector(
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
pub(in crate::ui) fn without_residue(value: DVec3, size: f64) -> DVec3 {
    value.map(|part| if part.abs() < size * 1e-12 { 0.0 } else { part })
}

/// Returns the text when the user has finished changing it. Escape drops the change.
pub(in crate::ui) fn text_field(ui: &mut Ui, name: &str, owner: impl egui::AsIdSalt, current: &str) -> Option<String> {
    hinted_text_field(ui, (name, name), owner, current)
}

/// The hint shows while the field is empty.
pub(in crate::ui) fn hinted_text_field(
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
