//! Painting into a given rectangle, for rows and tiles that lay themselves out.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Response, Ui, WidgetInfo};

use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::theme;

pub(in crate::ui) fn paint_icon_button(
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
pub(in crate::ui) fn paint_highlight(ui: &Ui, response: &Response, chosen: bool) {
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
pub(in crate::ui) fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) {
    let shown = for_painting(text, 200);
    let mut job = egui::text::LayoutJob::simple_singleline(shown, egui::FontId::proportional(size), color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width());
    let galley = ui.painter().layout_job(job);
    ui.painter().galley(align.align_size_within_rect(galley.size(), rect).min, galley, color);
}

/// How wide [`paint_text`] would make it.
pub(in crate::ui) fn width_of(ui: &Ui, text: &str, size: f32) -> f32 {
    ui.painter().layout_no_wrap(for_painting(text, 200), egui::FontId::proportional(size), Color32::WHITE).size().x
}

/// As [`paint_text`], but cut in the middle: names that are alike mostly differ at their ends.
pub(in crate::ui) fn paint_name(ui: &Ui, rect: Rect, align: Align2, name: &str, size: f32, color: Color32) {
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
