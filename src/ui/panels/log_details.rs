//! One row of the hit log, opened: its ray, all that it met, and what each mode makes of it.
//!
//! It stands above the inspector, since a window over the viewport would cover the hits that it explains.

use egui::{Align2, Button, Color32, Label, Rect, RichText, ScrollArea, Sense, Ui, vec2};

use crate::editor::words::{count, counted, number, vector};
use crate::editor::{Action, Command, Entry, LogAction, Study};
use crate::formats::text::printable;
use crate::pick::Mode;
use crate::ui::widgets::{self, fact, paint_text, row};
use crate::ui::{Panels, theme};

const CROSSING_HEIGHT: f32 = 34.0;

impl Panels<'_> {
    pub(crate) fn log_details(&mut self, ui: &mut Ui, entry: &Entry) {
        let (record, id) = (&entry.record, entry.number);
        let mut actions = Vec::new();
        let is_closed = widgets::closable_title(ui, &format!("Hit log, row {id}"), "Close the row", "Escape");
        actions.extend(is_closed.then_some(LogAction::ShowDetails(false)));
        let label = record.label.as_deref().unwrap_or_default();
        let named = row(ui, "Name", |ui| widgets::text_field(ui, "Row name", id, label));
        actions.extend(named.map(|name| LogAction::Name(id, name)));
        actions.extend(ui.horizontal(|ui| row_buttons(ui, entry, entry.marker(self.editor.scene()).is_some())).inner);
        if let Some(file) = &entry.closed {
            fact(ui, "Cast in", format!("{}, before this scene was opened", file.name));
        }
        if let Some(icon) = &record.icon {
            fact(ui, "Took", format!("the icon of {}", icon.node.label(&icon.name)));
        }
        if let Some(pose) = record.pose {
            let known = entry
                .pose
                .filter(|_| entry.closed.is_none())
                .and_then(|pose| self.editor.scene().animation(pose.animation));
            let name = known.map(|animation| animation.name()).filter(|name| !name.is_empty());
            fact(
                ui,
                "Pose",
                format!(
                    "{} at {} s",
                    name.map_or(format!("animation {}", pose.animation), str::to_owned),
                    number(pose.time, 4)
                ),
            );
        }
        if let Some(variant) = &record.variant {
            fact(ui, "Variant", variant);
        }
        if let Some(source) = &entry.source {
            fact(ui, "From", source.to_string());
        }
        if let Some(was) = &entry.was {
            fact(ui, "Changed", format!("it was {was}"));
        }
        if let Some(view) = record.view.filter(|_| self.editor.log.shows_draft()) {
            fact(ui, "Follows", format!("near {} and far {}", number(view.near, 4), number(view.far, 4)));
        }
        fact(ui, "Origin", vector(record.ray.origin, 5));
        fact(ui, "Direction", vector(record.ray.direction, 4));
        if let Some(radius) = record.rules.radius {
            fact(ui, "Ball", format!("radius {}", number(radius, 5)));
        }
        ui.add_space(4.0);
        if let Some(study) = &entry.study {
            let is_open = entry.closed.is_none();
            widgets::section_open_if(ui, "The working", self.editor.preferences.working, |ui| {
                self.working(ui, &study.working, is_open)
            });
            if !study.joints.is_empty() && is_open {
                ui.label(widgets::title("Joints and weights"));
                self.joint_rows(ui, &study.joints);
                ui.add_space(4.0);
            }
            answers(ui, study, self.editor.color_probe().is_some());
        } else {
            widgets::hint(ui, "The scene has changed since. Its working shows once the rays are cast again.");
            self.command_button(ui, "Cast them again", Command::CastAgain);
        }
        ui.add_space(4.0);
        let (hits, skipped) = (counted(record.hits.len(), "hit", "hits"), count(record.skipped.len()));
        ui.label(widgets::title(&format!("Along the ray: {hits}, {skipped} skipped")));
        if record.truncated {
            widgets::hint(ui, "Only the nearest thousand of each are kept. The command gives them all.");
        }
        actions.extend(crossings(ui, entry).map(|index| LogAction::Select(id, Some(index))));
        ui.separator();
        self.actions.extend(actions.into_iter().map(Action::Log));
    }
}

fn row_buttons(ui: &mut Ui, entry: &Entry, is_pinned: bool) -> Option<LogAction> {
    let id = entry.number;
    let buttons = [
        (if is_pinned { "Unpin" } else { "Pin" }, "Mark the point on its node", LogAction::TogglePin(id)),
        ("Restore view", "Go back to the view, the pose and the rules of this pick", LogAction::RestoreView(id)),
        ("Copy command", "Copy the raypick pick command that repeats it", LogAction::CopyCommand(id)),
    ];
    ui.spacing_mut().button_padding.x = 4.0;
    let mut clicked = None;
    for (label, tip, action) in buttons {
        let is_enabled =
            (entry.hit().is_some() && entry.closed.is_none()) || !matches!(action, LogAction::TogglePin(_));
        if ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(tip).clicked() {
            clicked = Some(action);
        }
    }
    clicked
}

/// `is_reading` says that the colour is on its way.
fn answers(ui: &mut Ui, study: &Study, is_reading: bool) {
    ui.label(widgets::title("What each mode answers"));
    for (mode, answer) in &study.answers {
        let found = answer.as_ref().map(|(name, distance)| format!("{name} at {}", number(*distance, 5)));
        fact(ui, mode.name(), found.unwrap_or("miss".into()));
    }
    let color = |ui: &mut Ui| match &study.color {
        Some(([red, green, blue], Some(name))) => {
            widgets::swatch(ui, Color32::from_rgb(*red, *green, *blue));
            ui.add(Label::new(printable(&format!("#{red:02X}{green:02X}{blue:02X}, {name}"))).selectable(true).wrap())
        }
        Some(_) => ui.label("background: miss"),
        None => ui.weak(if is_reading { "…" } else { "needs the scene as it was" }),
    };
    row(ui, "Colour", color)
        .on_hover_text("Colour picking: the pixel read back from a picture with a colour for each node");
    let name_of =
        |wanted: Mode| study.answers.iter().find(|(mode, _)| *mode == wanted)?.1.as_ref().map(|(name, _)| name);
    if let Some(name) = name_of(Mode::Sphere).filter(|&name| name_of(Mode::Polygon) != Some(name)) {
        let truth = name_of(Mode::Polygon).map_or("no polygon".into(), |other| format!("{other} first"));
        let verdict = format!("Sphere mode takes {name}, but the ray meets {truth}.");
        ui.label(RichText::new(printable(&verdict)).color(theme::of(ui).accent));
    }
}

/// The hits and the skipped surfaces in one list, by distance. Returns the hit that was clicked.
fn crossings(ui: &mut Ui, entry: &Entry) -> Option<usize> {
    let record = &entry.record;
    let hits = record.hits.iter().enumerate().map(|(index, hit)| (hit.distance, Ok(index)));
    let mut lines: Vec<_> = hits.chain(record.skipped.iter().map(|skip| (skip.distance, Err(skip)))).collect();
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (strong, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
    let (mut clicked, height) = (None, 6.5 * CROSSING_HEIGHT);
    let list = ScrollArea::vertical().id_salt("crossings").max_height(height).min_scrolled_height(height);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        list.show_rows(ui, CROSSING_HEIGHT, lines.len(), |ui, rows| {
            for &(distance, line) in &lines[rows] {
                let sense = if line.is_ok() { Sense::click() } else { Sense::hover() };
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), CROSSING_HEIGHT), sense);
                let (rank, name, detail, color) = match line.map(|index| (index, &record.hits[index])) {
                    Ok((index, hit)) => {
                        let detail = Some(hit.part()).filter(|part| !part.is_empty());
                        let bounding = if record.rules.mode == Mode::Box { "its box" } else { "its sphere" };
                        let detail = detail.unwrap_or(bounding.into());
                        ((index + 1).to_string(), hit.node.label(&hit.name), detail, strong)
                    }
                    Err(skip) => ("×".into(), skip.node.label(&skip.name), skip.reason.words().1.to_owned(), weak),
                };
                let text = printable(&format!("{name}: {detail}")).to_string();
                response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::ListItem, true, &text));
                widgets::paint_highlight(ui, &response, line.ok() == Some(entry.chosen()));
                let cell = |top: f32, left: f32, right: f32| {
                    Rect::from_min_max(rect.min + vec2(left, top), rect.right_top() + vec2(-right, top + 16.0))
                };
                paint_text(ui, cell(2.0, 4.0, 0.0), Align2::LEFT_CENTER, &rank, 12.0, color);
                paint_text(ui, cell(2.0, 26.0, 66.0), Align2::LEFT_CENTER, &name, 13.0, color);
                paint_text(ui, cell(2.0, 0.0, 8.0), Align2::RIGHT_CENTER, &number(distance, 5), 12.0, color);
                paint_text(ui, cell(17.0, 26.0, 8.0), Align2::LEFT_CENTER, &detail, 11.0, weak);
                if response.on_hover_text(text).clicked() {
                    clicked = line.ok();
                }
            }
        });
    });
    clicked
}
