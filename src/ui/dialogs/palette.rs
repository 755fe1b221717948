//! Finds a command by some of its words.

use egui::{Button, Key, Modifiers, Ui};

use crate::editor::{Action, Command, Level};
use crate::ui::{Panels, widgets};

const SHOWN: usize = 12;

impl Panels<'_> {
    pub(super) fn palette(&mut self, ui: &mut Ui) {
        let [down, up] = [Key::ArrowDown, Key::ArrowUp]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let (changed, entered) = self.entry(ui, "Search commands", Default::default);
        let (form, editor) = (&mut self.memory.form, self.editor);
        let search = form.text.trim().to_lowercase();
        let matches = |command: &Command| {
            search
                .split_whitespace()
                .all(|word| command.full_label().to_lowercase().contains(word) || command.synonyms().contains(word))
        };
        let mut found: Vec<_> = Command::all().filter(|&command| command != Command::Palette).filter(matches).collect();
        found.sort_by_key(|&command| {
            let (label, full) = (command.label().to_lowercase(), command.full_label().to_lowercase());
            // Its own words count before what it is called elsewhere.
            (
                full != search,
                !editor.can_run(command),
                !label.starts_with(&search),
                !search.split_whitespace().all(|word| full.contains(word)),
            )
        });
        form.choice =
            if changed { 0 } else { (form.choice + down).saturating_sub(up).min(found.len().saturating_sub(1)) };
        let choice = form.choice;
        if found.is_empty() {
            widgets::hint(ui, "No command has those words.");
        }
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, &command) in found.iter().enumerate().skip((choice + 1).saturating_sub(SHOWN)).take(SHOWN) {
            let button = Button::selectable(index == choice, command.full_label())
                .shortcut_text(command.shortcut_text())
                .min_size(egui::vec2(ui.available_width(), 24.0));
            if ui.add_enabled(editor.can_run(command), button).clicked() || (entered && index == choice) {
                self.actions.extend([Action::Show(None), Action::Run(command)]);
                let needs = command.needs().filter(|_| !editor.can_run(command));
                self.actions.extend(needs.map(|needs| Action::Tell(Level::Info, needs.into())));
            }
        }
    }
}
