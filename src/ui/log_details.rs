//! One row of the hit log, opened: its ray, all that it met, and what each mode makes of it.

use egui::{Align2, Rect, RichText, ScrollArea, Sense, Ui, Window, vec2};

use super::widgets::{self, ROW_HEIGHT, fact, paint_text, row};
use super::{Panels, theme};
use crate::editor::words::{count, number, vector};
use crate::editor::{Action, Entry, LogAction};

impl Panels<'_> {
    pub(super) fn log_details(&mut self, ui: &Ui, viewport: Rect) {
        let Some(entry) = self.editor.log.current().filter(|_| self.editor.log.details_open) else { return };
        let mut open = true;
        let window = Window::new(RichText::new(format!("Hit log, row {}", entry.number)).size(13.0))
            .id(egui::Id::unique("log details"))
            .open(&mut open);
        let window = window
            .collapsible(false)
            .resizable(false)
            .pivot(Align2::RIGHT_BOTTOM)
            .default_pos(viewport.right_bottom() - vec2(10.0, 10.0));
        window.show(ui.ctx(), |ui| {
            ui.set_width(330.0);
            self.entry_facts(ui, entry);
        });
        self.actions.extend((!open).then_some(Action::Log(LogAction::ShowDetails(false))));
    }

    fn entry_facts(&mut self, ui: &mut Ui, entry: &Entry) {
        let (record, id) = (&entry.record, entry.number);
        let named =
            row(ui, "Name", |ui| widgets::text_field(ui, "Row name", id, record.label.as_deref().unwrap_or_default()));
        let mut actions: Vec<_> = named.map(|name| LogAction::Name(id, name)).into_iter().collect();
        fact(ui, "Origin", vector(record.ray.origin, 6));
        fact(ui, "Direction", vector(record.ray.direction, 6));
        ui.add_space(4.0);
        ui.label(widgets::title("What each mode answers"));
        for (mode, answer) in Entry::COMPARED.into_iter().zip(&entry.answers) {
            fact(
                ui,
                mode.name(),
                answer.as_ref().map_or("miss".into(), |(name, distance)| format!("{name} at {}", number(*distance, 5))),
            );
        }
        if let [Some((name, _)), _, surface] = &entry.answers
            && surface.as_ref().is_none_or(|(other, _)| other != name)
        {
            let verdict = format!("Sphere mode takes {name}, but that is not the surface that the ray meets.");
            ui.label(RichText::new(crate::formats::text::printable(&verdict)).color(theme::of(ui).accent));
        }
        ui.add_space(4.0);
        ui.label(widgets::title(&format!(
            "Along the ray: {} hit, {} skipped",
            count(record.hits.len()),
            count(record.skipped.len())
        )));
        if record.truncated {
            widgets::hint(ui, "Only the nearest thousand of each are kept. The command gives them all.");
        }
        actions.extend(crossings(ui, entry).map(|index| LogAction::Select(id, Some(index))));
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let pin = if self.editor.marker_of(entry).is_some() { "Unpin" } else { "Pin as a marker" };
            actions.extend(
                ui.add_enabled(entry.hit().is_some(), egui::Button::new(pin))
                    .clicked()
                    .then_some(LogAction::TogglePin(id)),
            );
            actions.extend(
                ui.button("Restore view")
                    .on_hover_text("Go back to the view and the rules of this pick")
                    .clicked()
                    .then_some(LogAction::RestoreView(id)),
            );
            actions.extend(
                ui.button("Copy command")
                    .on_hover_text("Copy the raypick pick command that repeats it")
                    .clicked()
                    .then_some(LogAction::CopyCommand(id)),
            );
        });
        self.actions.extend(actions.into_iter().map(Action::Log));
    }
}

/// The hits and the skipped surfaces in one list, by distance. Returns the hit that was clicked.
fn crossings(ui: &mut Ui, entry: &Entry) -> Option<usize> {
    let record = &entry.record;
    let hits = record.hits.iter().enumerate().map(|(index, hit)| (hit.distance, Ok(index)));
    let mut lines: Vec<_> = hits.chain(record.skipped.iter().map(|skip| (skip.distance, Err(skip)))).collect();
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut clicked = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().max_height(7.5 * ROW_HEIGHT).show_rows(ui, ROW_HEIGHT, lines.len(), |ui, rows| {
            for &(distance, line) in &lines[rows] {
                let (rect, response) = ui.allocate_exact_size(
                    vec2(ui.available_width(), ROW_HEIGHT),
                    if line.is_ok() { Sense::click() } else { Sense::hover() },
                );
                let (rank, text, color) = match line {
                    Ok(index) => (
                        (index + 1).to_string(),
                        format!("{} {}", record.hits[index].name, record.hits[index].part()),
                        ui.visuals().text_color(),
                    ),
                    Err(skip) => (
                        "×".into(),
                        format!("{}: {}", skip.name, skip.reason.words().1),
                        ui.visuals().weak_text_color(),
                    ),
                };
                response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::ListItem, true, &text));
                widgets::paint_highlight(ui, &response, line.ok() == Some(record.chosen.unwrap_or(0)));
                let column = |left: f32, right: f32| {
                    Rect::from_x_y_ranges(rect.left() + left..=rect.right() - right, rect.y_range())
                };
                paint_text(ui, column(4.0, 0.0), Align2::LEFT_CENTER, &rank, 12.0, color);
                paint_text(ui, column(26.0, 66.0), Align2::LEFT_CENTER, &text, 13.0, color);
                paint_text(ui, column(0.0, 8.0), Align2::RIGHT_CENTER, &number(distance, 5), 12.0, color);
                clicked = clicked
                    .or(line.ok().filter(|_| response.on_hover_text(crate::formats::text::printable(&text)).clicked()));
            }
        });
    });
    clicked
}
