//! What the mouse does now, progress, warnings and counts.

use egui::{Align, Button, Label, Layout, ProgressBar, RichText, Ui};

use super::Panels;
use crate::editor::words::{counted, duration};
use crate::editor::{Action, Command, Request};

impl Panels<'_> {
    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        let editor = self.editor;
        let small = |text: String| RichText::new(text).size(12.0).weak();
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 14.0;
                if let Some(time) = editor.pointer.pick_time {
                    ui.label(small(format!("pick {}", duration(time))));
                }
                let points: usize = editor.stage().meshes.iter().map(|mesh| mesh.points.len()).sum();
                if points > 0 {
                    ui.label(small(counted(points, "point", "points")));
                }
                ui.label(small(counted(editor.stage().triangle_count, "triangle", "triangles")));
                let warnings = editor.document.warnings.len();
                let warning_text = small(counted(warnings, "warning", "warnings")).color(ui.visuals().warn_fg_color);
                if warnings > 0 && ui.add(Button::new(warning_text).frame_when_inactive(false)).clicked() {
                    self.act(Action::Run(Command::Warnings));
                }
                // The demo's open shapes are no news on a first start.
                let problems =
                    editor.report().filter(|_| !editor.document.is_demo).map_or(0, |(report, _)| report.count());
                let problem_text = small(counted(problems, "problem", "problems"));
                if problems > 0
                    && ui
                        .add(Button::new(problem_text).frame_when_inactive(false))
                        .on_hover_text(super::widgets::tooltip(Command::Problems))
                        .clicked()
                {
                    self.act(Action::Run(Command::Problems));
                }
                if let Some((doing, fraction)) = &self.status.job {
                    if ui.small_button("Cancel").clicked() {
                        self.act(if editor.editing.is_busy() {
                            Action::Run(Command::Cancel)
                        } else {
                            Action::Ask(Request::CancelJobs)
                        });
                    }
                    ui.add(
                        ProgressBar::new(*fraction)
                            .desired_width(110.0)
                            .desired_height(6.0)
                            .fill(super::theme::of(ui).accent),
                    )
                    .accessible_name("Progress");
                    ui.label(RichText::new(doing).size(12.0));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(small(editor.mouse_hint())).truncate())
                });
            });
        });
    }
}
