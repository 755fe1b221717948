//! The hit log's list, newest first. Only the rows in view are laid out.

use egui::accesskit::Role;
use egui::{Align, Align2, Layout, Rect, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, vec2};

use crate::editor::words::{count, number, vector};
use crate::editor::{Action, Command, Entry, LOG_CAP, LogAction};
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, ROW_HEIGHT, paint_text};
use crate::ui::{Panels, theme};

const ENTRY_HEIGHT: f32 = 36.0;

impl Panels<'_> {
    pub(crate) fn log_panel(&mut self, ui: &mut Ui) {
        let log = &self.editor.log;
        ui.separator();
        ui.horizontal(|ui| {
            ui.label(widgets::title("Hit log")).on_hover_text(format!(
                "{} rows. The newest {} are kept",
                count(log.total()),
                count(LOG_CAP)
            ));
            ui.add_space(6.0);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (icon, command) in [
                    (Icon::BIN, Command::ClearLog),
                    (Icon::EXPORT, Command::ExportLog),
                    (Icon::COPY, Command::CopyLog),
                    (Icon::RAY, Command::CastRay),
                ] {
                    self.command_icon(ui, icon, command, ROW_HEIGHT);
                }
                let mut filter = log.filter.clone();
                if ui
                    .add(TextEdit::singleline(&mut filter).hint_text("Filter").desired_width(ui.available_width()))
                    .accessible_name("Filter the log")
                    .on_hover_text("Names, modes, or the words hit, miss and changed. It applies to the drawn rays too")
                    .changed()
                {
                    self.act(Action::Log(LogAction::Filter(filter)));
                }
            });
        });
        if log.shown_count() == 0 {
            widgets::hint(
                ui,
                if log.total() == 0 {
                    "Each click in the viewport adds a row here, misses too."
                } else {
                    "No row matches the filter."
                },
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut list = ScrollArea::vertical().id_salt("log").auto_shrink(false);
        // A row that was chosen by its ray is brought into view. One that was clicked here is in view already.
        if std::mem::replace(&mut self.memory.listed_row, log.current) != log.current
            && !ui.rect_contains_pointer(ui.max_rect())
            && let Some(place) = log.current.and_then(|number| log.shown_place(number))
        {
            list = list.vertical_scroll_offset(place.saturating_sub(1) as f32 * ENTRY_HEIGHT);
        }
        list.show_rows(ui, ENTRY_HEIGHT, log.shown_count(), |ui, rows| {
            for entry in rows.filter_map(|row| log.shown(row)) {
                self.log_row(ui, entry);
            }
        });
    }

    fn log_row(&mut self, ui: &mut Ui, entry: &Entry) {
        let (log, record, (_, rect)) =
            (&self.editor.log, &entry.record, ui.allocate_space(vec2(ui.available_width(), ENTRY_HEIGHT)));
        let response = ui.interact(rect, ui.scope_id().with(entry.number), Sense::click());
        let what = entry.hit().map_or("miss".into(), |hit| {
            [hit.node.label(&hit.name), hit.part()]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(", ")
        });
        let what = record.label.as_ref().map_or(what.clone(), |label| format!("{label}: {what}"));
        let what = entry.closed.as_ref().map_or(what.clone(), |file| format!("{}: {what}", file.name));
        let is_live = entry.hit().is_some() && entry.closed.is_none();
        let is_current = log.current == Some(entry.number);
        response.widget_info(|| {
            WidgetInfo::selected(Role::ListItem, true, is_current, format!("Row {}: {what}", entry.number))
        });
        widgets::paint_highlight(ui, &response, is_current);
        let (strong, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        let gutter = 12.0 + 6.5 * log.shown(0).map_or(1, |newest| newest.number.max(1).ilog10() + 1).max(2) as f32;
        let line = |top: f32, left: f32, right: f32| {
            Rect::from_x_y_ranges(rect.left() + left..=rect.right() - right, rect.top() + top..=rect.top() + top + 16.0)
        };
        paint_text(ui, line(2.0, 4.0, 0.0), Align2::LEFT_CENTER, &entry.number.to_string(), 11.0, weak);
        paint_text(ui, line(2.0, gutter, 100.0), Align2::LEFT_CENTER, &what, 13.0, if is_live { strong } else { weak });
        let mode = if record.icon.is_some() { "Icon" } else { record.rules.mode.name() };
        let place = entry.hit().map_or_else(
            || record.skipped.first().map_or(mode.into(), |skip| format!("{mode}, skipped: {}", skip.reason.words().1)),
            |hit| format!("{mode} at {}", vector(hit.point, 4)),
        );
        let place = entry.was.as_ref().map_or(place, |was| format!("changed: it was {was}"));
        if entry.source.is_some() {
            let mark = Rect::from_min_size(rect.min + vec2(0.0, 4.0), vec2(2.0, ENTRY_HEIGHT - 8.0));
            ui.painter().rect_filled(mark, 1.0, theme::of(ui).rays[entry.ray_kind() as usize]);
        }
        let place = record.pose.map_or(place.clone(), |pose| format!("{} s: {place}", number(pose.time, 3)));
        paint_text(ui, line(18.0, gutter, 30.0), Align2::LEFT_CENTER, &place, 11.0, weak);
        if let Some(hit) = entry.hit() {
            paint_text(
                ui,
                line(2.0, rect.width() - 100.0, 30.0),
                Align2::RIGHT_CENTER,
                // An earlier file may have had another unit.
                &if is_live { self.editor.length(hit.distance, 4) } else { number(hit.distance, 4) },
                12.0,
                if is_live { strong } else { weak },
            );
        }
        let button = |top: f32, icon: Icon, name: &str, color| {
            let cell = Rect::from_min_size(rect.right_top() + vec2(-27.0, top), vec2(18.0, 18.0));
            let response = ui.interact(cell, response.id.with(name), Sense::click());
            widgets::paint_icon_button(ui, &response, icon, &format!("{name} row {}", entry.number), None, color);
            response.on_hover_text(name).clicked()
        };
        let opens = button(0.0, Icon::CLOSED, "Open", weak) || response.double_clicked();
        let (pin, color) = if entry.marker(self.editor.scene()).is_some() {
            ("Unpin", theme::of(ui).accent)
        } else {
            ("Pin", weak.gamma_multiply(0.6))
        };
        self.actions.extend(
            (is_live && button(18.0, Icon::PIN, pin, color)).then_some(Action::Log(LogAction::TogglePin(entry.number))),
        );
        self.actions
            .extend((opens || response.clicked()).then_some(Action::Log(LogAction::Select(entry.number, None))));
        self.actions.extend(opens.then_some(Action::Log(LogAction::ShowDetails(true))));
    }
}
