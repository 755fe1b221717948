//! The sheet that sets the environment, the exposure and the costly parts of the picture.

use egui::{ComboBox, Slider, Ui};

use crate::editor::{Action, Command, EnvironmentChoice};
use crate::formats::text::printable;
use crate::render::{Background, BuiltIn, Effect};
use crate::ui::Panels;
use crate::ui::widgets::{self, row};

const FIELD: f32 = 48.0;

impl Panels<'_> {
    pub(super) fn light_sheet(&mut self, ui: &mut Ui) {
        ui.set_width(314.0);
        let lighting = self.editor.preferences.lighting;
        row(ui, "Around", |ui| self.environment_list(ui));
        if let Some(degrees) = slider(ui, "Rotation °", lighting.rotation, [0.0, 360.0], 1.0) {
            self.prefer(|new| {
                new.lighting.rotation =
                    if (0.0..=360.0).contains(&degrees) { degrees } else { degrees.rem_euclid(360.0) }
            });
        }
        if let Some(stops) = slider(ui, "Exposure", lighting.exposure, [-6.0, 6.0], 0.1) {
            let (least, most) = crate::render::Lighting::EXPOSURES.into_inner();
            self.prefer(|new| new.lighting.exposure = stops.clamp(least, most));
        }
        let backgrounds =
            [(Background::Plain, "Plain"), (Background::Blurred, "Blurred"), (Background::Environment, "Sharp")];
        let backgrounds = backgrounds.map(|(kind, name)| (kind, name, Command::UseBackground(kind).label()));
        if let Some(kind) = row(ui, "Behind", |ui| widgets::choice(ui, lighting.background, &backgrounds)) {
            self.act(Action::Run(Command::UseBackground(kind)));
        }
        ui.separator();
        let switches =
            [Command::SceneLights, Command::ToneMapping].into_iter().chain(Effect::ALL.map(Command::UseEffect));
        egui::Grid::new("switches").min_col_width(150.0).show(ui, |ui| {
            for (index, command) in switches.enumerate() {
                let mut is_on = self.editor.is_on(command) == Some(true);
                self.actions.extend(ui.checkbox(&mut is_on, command.label()).changed().then_some(Action::Run(command)));
                if index % 2 == 1 {
                    ui.end_row();
                }
            }
        });
    }

    fn environment_list(&mut self, ui: &mut Ui) {
        let current = match &self.editor.preferences.environment {
            EnvironmentChoice::BuiltIn(own) => own.name().to_owned(),
            EnvironmentChoice::File(path) => {
                printable(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
            }
        };
        let list = ComboBox::from_id_salt("environment").selected_text(current).width(ui.available_width()).truncate();
        let shown = list.show_ui(ui, |ui| {
            for command in BuiltIn::ALL.map(Command::UseEnvironment).into_iter().chain([Command::ChooseEnvironment]) {
                if ui.selectable_label(self.editor.is_on(command) == Some(true), command.label()).clicked() {
                    self.act(Action::Run(command));
                }
            }
        });
        shown.response.accessible_name("Environment");
    }
}

/// With a field that also takes what lies beyond the slider's ends. Returns a value only if the user changed it.
fn slider(ui: &mut Ui, name: &str, value: f32, [least, most]: [f64; 2], step: f64) -> Option<f32> {
    row(ui, name, |ui| {
        let mut slid = crate::scene::property::as_typed(value);
        let typed = widgets::number(ui, name, slid, step * 0.5, FIELD);
        ui.spacing_mut().slider_width = ui.available_width();
        let slider =
            Slider::new(&mut slid, least..=most).step_by(step).show_value(false).clamping(egui::SliderClamping::Edits);
        let is_slid = ui.add(slider).accessible_name(format!("{name} slider")).changed();
        typed.or(is_slid.then_some(slid)).map(|value| value as f32).filter(|value| value.is_finite())
    })
}
