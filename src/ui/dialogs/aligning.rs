//! The dialog that aligns one model to another by their markers.

use egui::{ComboBox, Key, ScrollArea, Ui};

use crate::editor::words::{counted, number};
use crate::editor::{Action, Level};
use crate::scene::NodeId;
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    /// The one that moves, and the one that stays.
    models: Option<[NodeId; 2]>,
    scales: bool,
}

impl Panels<'_> {
    pub(super) fn aligning_form(&mut self, ui: &mut Ui) {
        let (editor, workspace, form) = (self.editor, self.editor.workspace(), &mut self.memory.form);
        let entered = !form.is_new && ui.input(|input| input.key_pressed(Key::Enter));
        let all = workspace.marked_models();
        let [first, second, ..] = all[..] else {
            widgets::hint(ui, "It takes markers on two models.");
            self.buttons(ui, &[]);
            return;
        };
        // What is selected moves, or else what came later.
        let selected = editor.selection.nodes().first().copied().filter(|node| all.contains(node));
        let models = form.aligning.models.get_or_insert(if selected == Some(first) {
            [first, second]
        } else {
            [selected.unwrap_or(second), first]
        });
        let label = |node: NodeId| for_painting(&editor.document.label(node), 60);
        for (name, model) in ["Move", "Onto"].into_iter().zip(models.iter_mut()) {
            widgets::row(ui, name, |ui| {
                let list =
                    ComboBox::from_id_salt(name).selected_text(label(*model)).width(ui.available_width()).truncate();
                let choices = |ui: &mut Ui| {
                    all.iter().take(500).for_each(|&node| _ = ui.selectable_value(model, node, label(node)))
                };
                list.show_ui(ui, choices).response.accessible_name(name);
            });
        }
        let models = *models;
        widgets::row(ui, "", |ui| ui.checkbox(&mut form.aligning.scales, "Scale it too"));
        let fit = workspace.fit(models, form.aligning.scales);
        match &fit {
            Ok(fit) => {
                let pairs = counted(fit.errors.len(), "pair", "pairs");
                ui.label(format!(
                    "{pairs}, by {}. Their error is {}.",
                    if fit.is_by_name { "name" } else { "order" },
                    fit.error_in_words()
                ));
                ScrollArea::vertical().max_height(140.0).show_rows(
                    ui,
                    widgets::ROW_HEIGHT,
                    fit.errors.len(),
                    |ui, rows| {
                        for (name, error) in &fit.errors[rows] {
                            widgets::fact(ui, &for_painting(name, 40), number(*error, 4));
                        }
                    },
                );
            }
            Err(cause) => _ = ui.colored_label(ui.visuals().warn_fg_color, cause),
        }
        if let (true, Ok(fit)) = (self.buttons(ui, &["Align"]).is_some() || entered, fit) {
            let told = format!(
                "{} is aligned to {}. The error that remains is {}",
                label(models[0]),
                label(models[1]),
                fit.error_in_words()
            );
            self.actions.extend([
                Action::Show(None),
                Action::Edit(workspace.aligning(models[0], &fit)),
                Action::Tell(Level::Result, told),
            ]);
        }
    }
}
