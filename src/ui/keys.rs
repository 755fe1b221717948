//! Turns key presses into commands.

use egui::{Event, Key, Modifiers, Ui};

use super::Panels;
use crate::editor::{Action, Command, Keys, Shortcut};

pub(super) fn keys_of(modifiers: Modifiers) -> Keys {
    Keys { command: modifiers.command, shift: modifiers.shift, alt: modifiers.alt }
}

pub(super) fn is_typing(ui: &Ui) -> bool {
    ui.memory(|memory| memory.focused()).is_some_and(|id| egui::TextEdit::load_state(ui.ctx(), id).is_some())
}

pub(super) fn command_for(event: &Event) -> Option<Command> {
    let (key, physical_key, repeat, modifiers) = match *event {
        Event::Cut => return Some(Command::Cut),
        Event::Copy => return Some(Command::Copy),
        Event::Paste(_) => return Some(Command::Paste),
        Event::Key { key, physical_key, pressed: true, repeat, modifiers } => (key, physical_key, repeat, modifiers),
        _ => return None,
    };
    // Some layouts have other signs on the row of digits.
    let digit = physical_key.filter(|key| key.name().bytes().all(|byte| byte.is_ascii_digit()));
    // The modifiers must be just these, or Ctrl+Shift+Z would undo as well as redo.
    let bound_to = |key: Key| {
        let matches =
            |shortcut: Shortcut| shortcut.keys == keys_of(modifiers) && Key::from_name(shortcut.key) == Some(key);
        Command::all().find(|command| command.shortcuts().any(matches))
    };
    bound_to(key).or_else(|| bound_to(digit?)).filter(|command| {
        !repeat
            || matches!(
                command,
                Command::Undo | Command::Redo | Command::StepFrame(_) | Command::StepKey(_) | Command::Nudge(..)
            )
    })
}

impl Panels<'_> {
    /// With the pointer anywhere but in the viewport, they walk the outliner.
    pub(super) fn arrows_nudge(&self) -> bool {
        self.editor.pointer.pixel.is_some()
    }

    /// Returns the commands that must wait until a field has handed in its text.
    pub(super) fn shortcuts(&mut self, ui: &Ui) -> Vec<Command> {
        let selects_text = ui.ctx().plugin::<egui::text_selection::LabelSelectionState>().lock().has_selection();
        // While the right button is down, letters fly the camera.
        let only_escape =
            is_typing(ui) || super::dialogs::is_modal(self.editor) || ui.input(|input| input.pointer.secondary_down());
        let commands: Vec<_> = ui.input(|input| input.events.iter().filter_map(command_for).collect());
        // Space presses the control that has the focus.
        let has_focus = ui.memory(|memory| memory.focused().is_some());
        let nudges = self.arrows_nudge();
        let is_allowed = |command: &Command| match command {
            Command::Cancel => true,
            Command::Copy if selects_text => false,
            Command::Play | Command::ToRest if has_focus => false,
            Command::Nudge(..) => !only_escape && !has_focus && nudges,
            _ => !only_escape,
        };
        // Escape closes the colour picker, and keeps its colour.
        if commands.contains(&Command::Cancel) && egui::Popup::is_any_open(ui.ctx()) {
            self.actions.push(Action::Commit);
        }
        let mut pasted = ui.input(|input| {
            input.events.iter().find_map(|event| if let Event::Paste(text) = event { Some(text.clone()) } else { None })
        });
        let action =
            |command| pasted.take_if(|_| command == Command::Paste).map_or(Action::Run(command), Action::Paste);
        self.actions.extend(commands.iter().copied().filter(is_allowed).map(action));
        // These keys mean nothing to a field.
        let ends_typing = |command: &Command| {
            is_typing(ui)
                && !super::dialogs::is_modal(self.editor)
                && matches!(command, Command::Save | Command::SaveAs | Command::Open | Command::Quit)
        };
        let after_typing: Vec<_> = commands.into_iter().filter(ends_typing).collect();
        if !after_typing.is_empty() {
            ui.memory_mut(egui::Memory::stop_text_input);
        }
        after_typing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shortcut_runs_its_own_command() {
        for (command, Shortcut { keys, key }) in
            Command::all().flat_map(|command| command.shortcuts().map(move |shortcut| (command, shortcut)))
        {
            let modifiers = Modifiers { command: keys.command, shift: keys.shift, alt: keys.alt, ..Modifiers::NONE };
            let event = Event::Key {
                key: Key::from_name(key).unwrap(),
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            };
            assert_eq!(command_for(&event), Some(command));
        }
    }

    #[test]
    fn a_sign_on_the_row_of_digits_is_the_digit_unless_it_has_a_command_of_its_own() {
        let command = |key, on, modifiers| {
            command_for(&Event::Key { key, physical_key: Some(on), pressed: true, repeat: false, modifiers }).unwrap()
        };
        for (typed, on, modifiers, meant) in [
            (Key::Minus, Key::Num6, Modifiers::NONE, Key::Num6),
            (Key::Minus, Key::Num6, Modifiers::COMMAND, Key::Minus),
            (Key::OpenBracket, Key::Num5, Modifiers::NONE, Key::OpenBracket),
        ] {
            assert_eq!(command(typed, on, modifiers), command(meant, meant, modifiers));
        }
    }
}
