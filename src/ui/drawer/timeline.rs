//! The Timeline tab: which animation, its controls, and the scrubber.

use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

use super::scrubber::scrubber;
use crate::editor::words::{count, number};
use crate::editor::{Action, Command, Direction, PlayAction, Timing};
use crate::ui::icons::Icon;
use crate::ui::{Panels, widgets};

const BUTTON: f32 = 24.0;

impl Panels<'_> {
    pub(super) fn frame_caption(&self, ui: &mut Ui) {
        let Some(timing) = &self.editor.playback.timing else { return };
        let caption = match self.editor.document.pose() {
            Some(pose) => {
                let frame = (pose.time * timing.rate + 0.01).max(0.0) as usize;
                format!("frame {} at {} a second", count(frame), timing.rate)
            }
            None => "at rest".into(),
        };
        ui.add(Label::new(RichText::new(caption).size(12.0).weak()).truncate());
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (playback, time) = (&self.editor.playback, self.editor.document.pose().map(|pose| pose.time));
        let Some(timing) = &playback.timing else {
            widgets::hint(
                ui,
                "This scene has no animations. Those of another file go onto the nodes of the same names.",
            );
            return self.command_button(ui, Command::ImportAnimations.label(), Command::ImportAnimations);
        };
        let layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), BUTTON), layout, |ui| {
            self.animation_chooser(ui, timing.animation);
            self.transport(ui);
            self.time_fields(ui, timing, time);
        });
        self.actions.extend(scrubber(ui, timing, time).map(|time| Action::Play(PlayAction::Seek(time))));
    }

    fn transport(&mut self, ui: &mut Ui) {
        let play = if self.editor.playback.is_playing { Icon::PAUSE } else { Icon::PLAY };
        let buttons = [
            (Icon::KEY_BACK, Command::StepKey(Direction::Back)),
            (Icon::FRAME_BACK, Command::StepFrame(Direction::Back)),
            (play, Command::Play),
            (Icon::FRAME_ON, Command::StepFrame(Direction::Forward)),
            (Icon::KEY_ON, Command::StepKey(Direction::Forward)),
            (Icon::LOOP, Command::Loop),
            (Icon::JOINT, Command::Skeleton),
        ];
        for (icon, command) in buttons {
            wrap_before(ui, BUTTON);
            self.command_icon(ui, icon, command, BUTTON);
        }
    }

    fn time_fields(&mut self, ui: &mut Ui, timing: &Timing, time: Option<f64>) {
        let field = |ui: &mut Ui, name: &str, value: f64, speed: f64, width: f32| {
            let size = vec2(width, widgets::ROW_HEIGHT);
            ui.allocate_ui(size, |ui| widgets::number(ui, name, value, speed, width)).inner
        };
        wrap_before(ui, 112.0);
        let typed = field(ui, "Time", time.unwrap_or(0.0), timing.duration * 0.002, 52.0);
        self.actions.extend(typed.map(|time| Action::Play(PlayAction::Seek(time))));
        ui.add(Label::new(RichText::new(format!("/ {} s", number(timing.duration, 3))).weak()).extend());
        wrap_before(ui, 60.0);
        ui.add_space(6.0);
        let typed = field(ui, "Speed", self.editor.playback.speed, 0.01, 38.0);
        self.actions.extend(typed.map(|speed| Action::Play(PlayAction::SetSpeed(speed))));
        ui.weak("×");
        wrap_before(ui, 48.0);
        ui.add_space(6.0);
        let rest = ui.add_enabled(
            self.editor.can_run(Command::ToRest),
            Button::new("Rest").wrap_mode(egui::TextWrapMode::Extend),
        );
        if rest.on_hover_text(widgets::tooltip(Command::ToRest)).clicked() {
            self.act(Action::Run(Command::ToRest));
        }
    }
}

/// Controls that lay themselves out don't wrap on their own.
fn wrap_before(ui: &mut Ui, width: f32) {
    if ui.available_size_before_wrap().x < width {
        ui.end_row();
    }
}
