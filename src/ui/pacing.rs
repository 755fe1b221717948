//! Spreads over several frames the input that piled up during a slow one.
//!
//! egui takes a frame's events all at once. Letters typed after the key that opens a dialog would run as shortcuts, and
//! of two clicks one would be lost.

use std::collections::VecDeque;

use egui::{Context, Event, Key, RawInput};

use super::keys::command_for;
use crate::editor::Command;

/// A dialog is laid out, then its field takes the focus, then the field's text is selected.
const FRAMES_TO_OPEN_A_DIALOG: u32 = 3;

#[derive(Default)]
pub(crate) struct Pacing {
    waiting: VecDeque<Event>,
    frames_to_wait: u32,
}

/// How many frames must go by without input after this event's own, if the next event must not share its frame.
fn pause_after(event: &Event) -> Option<u32> {
    let opens_a_dialog = |command: Command| command == Command::Palette || command.label().ends_with('…');
    match event {
        Event::PointerButton { pressed: false, .. } | Event::Key { key: Key::Escape, pressed: true, .. } => Some(0),
        Event::Key { key: Key::Enter, pressed: true, .. } => Some(FRAMES_TO_OPEN_A_DIALOG),
        _ => command_for(event).is_some_and(opens_a_dialog).then_some(FRAMES_TO_OPEN_A_DIALOG),
    }
}

impl egui::Plugin for Pacing {
    fn debug_name(&self) -> &'static str {
        "pacing"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.waiting.extend(input.events.drain(..));
        if self.frames_to_wait > 0 {
            self.frames_to_wait -= 1;
            return;
        }
        while let Some(event) = self.waiting.pop_front() {
            let pause = pause_after(&event);
            input.events.push(event);
            if let Some(frames) = pause {
                // A key's own letter stays with it.
                input.events.extend(self.waiting.pop_front_if(|next| frames > 0 && matches!(next, Event::Text(_))));
                self.frames_to_wait = frames;
                return;
            }
        }
    }

    fn on_end_pass(&mut self, ui: &mut egui::Ui) {
        if self.frames_to_wait > 0 || !self.waiting.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}
