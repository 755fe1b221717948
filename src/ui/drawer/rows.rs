//! The lists of the Problems and Changes tabs.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Response, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::formats::text::printable;
use crate::ui::widgets::{self, ROW_HEIGHT};

const TEXT: f32 = 12.5;

/// Only the rows in view are laid out.
pub(super) fn list(ui: &mut Ui, name: &str, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    let area = ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0);
    area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| rows.for_each(|index| row(ui, index)));
}

pub(super) struct Row<'a> {
    /// None for a row below another.
    pub dot: Option<Color32>,
    /// What it is about, what about that, and a remark where there is room.
    pub cells: [&'a str; 3],
    /// It is the row that was clicked, or about what is selected.
    pub is_chosen: bool,
    pub button: Option<&'a str>,
}

impl Row<'_> {
    /// Returns its response, and whether its button was clicked.
    pub fn show(self, ui: &mut Ui) -> (Response, bool) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let [subject, what, remark] = self.cells;
        let name = if subject.is_empty() { what.to_owned() } else { format!("{subject}: {what}") };
        response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), self.is_chosen, &name));
        widgets::paint_highlight(ui, &response, self.is_chosen);
        if let Some(color) = self.dot {
            ui.painter().circle_filled(rect.left_center() + vec2(9.0, 0.0), 3.5, color);
        }
        let (button_width, subject_width) =
            (if self.button.is_some() { 78.0 } else { 0.0 }, (rect.width() * 0.26).min(190.0));
        let (first, rest) = rect
            .with_min_x(rect.left() + 20.0)
            .with_max_x(rect.right() - button_width)
            .split_left_right_at_x(rect.left() + 20.0 + subject_width);
        let own_width = if remark.is_empty() {
            rest.width()
        } else {
            (widgets::width_of(ui, what, TEXT) + 14.0).max(150.0).min(rest.width())
        };
        let (second, third) = rest.split_left_right_at_x(rest.left() + own_width);
        let (text, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        widgets::paint_name(ui, first.with_max_x(first.right() - 8.0), Align2::LEFT_CENTER, subject, TEXT, text);
        widgets::paint_text(ui, second, Align2::LEFT_CENTER, what, TEXT, text);
        if third.width() > 40.0 {
            widgets::paint_text(ui, third, Align2::LEFT_CENTER, remark, TEXT, weak);
        }
        let place =
            Rect::from_min_max(rect.right_top() + vec2(6.0 - button_width, 1.0), rect.right_bottom() - vec2(2.0, 1.0));
        let is_pressed = self.button.is_some_and(|label| ui.place(place, egui::Button::new(label).small()).clicked());
        let tip = |ui: &mut Ui| _ = ui.label(format!("{}\n{remark}", printable(&name)).trim_end());
        (response.on_hover_ui(tip), is_pressed)
    }
}
