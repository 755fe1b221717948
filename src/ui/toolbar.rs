//! The strip above the viewport: tools on the left, how things are shown on the right.

use egui::{Align, ComboBox, Layout, Ui};

use super::icons::Icon;
use super::{Panels, widgets};
use crate::editor::{Action, Command, Snap, ToolKind};
use crate::render::Shading;

const BUTTON: f32 = 26.0;

impl Panels<'_> {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let (editor, preferences) = (self.editor, &self.editor.preferences);
        let layout = Layout::left_to_right(Align::Center).with_main_wrap(ui.available_width() < 460.0);
        ui.allocate_ui_with_layout(egui::vec2(ui.available_width(), BUTTON), layout, |ui| {
            for &tool in ToolKind::ALL {
                self.command_icon(ui, Icon::of_lines(tool.icon()), Command::UseTool(tool), BUTTON);
            }
            ui.separator();
            let (options, chosen) = editor.tools.active().options();
            if !options.is_empty() {
                for (index, &option) in options.iter().enumerate() {
                    if ui.selectable_label(index == chosen, option).clicked() {
                        self.act(Action::ChooseToolOption(index));
                    }
                }
            } else {
                self.command_icon(ui, Icon::AXES, Command::LocalAxes, BUTTON);
                self.command_list(ui, "Snap", preferences.snap.name(), &Snap::ALL.map(Command::UseSnap));
                self.snap_options(ui);
            }
            // A narrow window keeps the tools; the rest is in the View menu too.
            if ui.available_width() < 240.0 {
                return;
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (icon, command) in [
                    (Icon::OBSERVER, Command::Observer),
                    (Icon::SPHERE, Command::Spheres),
                    (Icon::XRAY, Command::Xray),
                    (Icon::WIREFRAME, Command::Wireframe),
                ] {
                    self.command_icon(ui, icon, command, BUTTON);
                }
                self.command_list(ui, "Shading", preferences.shading.name(), &Shading::ALL.map(Command::UseShading));
            });
        });
    }

    fn command_list(&mut self, ui: &mut Ui, name: &str, current: &str, commands: &[Command]) {
        let list = ComboBox::from_id_salt(name).selected_text(current).width(96.0).show_ui(ui, |ui| {
            for &command in commands {
                if ui.selectable_label(self.editor.is_on(command) == Some(true), command.label()).clicked() {
                    self.act(Action::Run(command));
                }
            }
        });
        list.response.accessible_name(name).on_hover_text(name);
    }

    fn snap_options(&mut self, ui: &mut Ui) {
        let preferences = &self.editor.preferences;
        let mut step = |name: &str, value: f64| {
            ui.allocate_ui(egui::vec2(52.0, widgets::ROW_HEIGHT), |ui| {
                widgets::number(ui, name, value, value * 0.02, 52.0)
            })
            .inner
            .filter(|&step| step > 0.0)
        };
        match (preferences.snap, self.editor.tools.kind) {
            (Snap::Grid, ToolKind::Scale) => _ = ui.weak("by tenths"),
            (Snap::Grid, ToolKind::Rotate) => {
                if let Some(step) = step("Angle step", preferences.angle_step) {
                    self.prefer(|new| new.angle_step = step);
                }
            }
            (Snap::Grid, _) => {
                if let Some(step) = step("Grid step", preferences.grid_step) {
                    self.prefer(|new| new.grid_step = step);
                }
            }
            (Snap::Surface, _)
                if ui
                    .selectable_label(preferences.align_to_normal, "Align")
                    .on_hover_text(Command::AlignToNormal.label())
                    .clicked() =>
            {
                self.act(Action::Run(Command::AlignToNormal));
            }
            _ => {}
        }
    }
}
