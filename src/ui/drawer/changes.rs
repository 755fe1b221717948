//! The Changes tab: what a save will change, or what differs from another file.

use egui::{Button, Color32, Popup, Ui};

use super::rows::{self, Row};
use crate::analysis::{Change, ChangeKind, Tint};
use crate::editor::{Action, Command};
use crate::scene::{NodeId, Owner};
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

pub(in crate::ui) fn tint_color(tint: Tint) -> Color32 {
    let [red, green, blue] = tint.srgb();
    Color32::from_rgb(red, green, blue)
}

impl Panels<'_> {
    fn other_file(&self) -> Option<String> {
        let (path, _) = self.editor.changes.other.as_ref()?;
        Some(for_painting(&path.file_name().unwrap_or_default().to_string_lossy(), 28))
    }

    /// From right to left.
    pub(super) fn changes_controls(&mut self, ui: &mut Ui) {
        let tint = ui
            .add(Button::selectable(!self.editor.changes.hides_tints, "Tint"))
            .on_hover_text(widgets::tooltip(Command::TintChanges));
        self.actions.extend(tint.clicked().then_some(Action::Run(Command::TintChanges)));
        let against = format!("Against {}", self.other_file().unwrap_or("the saved file".into()));
        Popup::menu(&ui.add(Button::new(against).truncate())).show(|ui| {
            self.menu_item(ui, Command::CompareWithSaved);
            self.menu_item(ui, Command::CompareWith);
        });
    }

    pub(super) fn changes(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let Some((compared, is_current)) = self.editor.compared() else { return widgets::hint(ui, "Comparing…") };
        let (changes, notes) = (&compared.diff.changes, &compared.notes);
        if changes.is_empty() && notes.is_empty() {
            let same =
                self.other_file().map_or("Nothing has changed since the scene was opened or saved.".into(), |name| {
                    format!("Nothing differs from {name}.")
                });
            return widgets::hint(ui, if is_current { &same } else { "Comparing…" });
        }
        ui.add_enabled_ui(is_current, |ui| {
            rows::list(ui, "changes", changes.len() + notes.len(), |ui, index| match changes.get(index) {
                Some(change) => self.change_row(ui, change, index),
                None => {
                    let dot = Some(ui.visuals().weak_text_color());
                    Row { dot, cells: ["the save", &notes[index - changes.len()], ""], is_chosen: false, button: None }
                        .show(ui);
                }
            });
        });
    }

    fn change_row(&mut self, ui: &mut Ui, change: &Change, index: usize) {
        let tint = match change.change {
            ChangeKind::Added => Tint::Added,
            ChangeKind::Removed => Tint::Removed,
            ChangeKind::Changed => Tint::Changed,
        };
        let (editor, (owner, item)) = (self.editor, change.subject);
        let is_chosen = match owner {
            Owner::Node if !change.is_gone => editor.workspace().has_selected(NodeId::at(item)),
            _ => editor.changes.chosen == Some(index),
        };
        let row = Row {
            dot: Some(tint_color(tint)),
            cells: [&change.subject_label(), &change.describe(), ""],
            is_chosen,
            button: None,
        };
        if row.show(ui).0.clicked() {
            self.act(Action::ChooseChange(index));
        }
    }
}
