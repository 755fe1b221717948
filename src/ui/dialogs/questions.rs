//! Questions asked before work could be lost.

use egui::{Key, Ui};

use crate::editor::words::counted;
use crate::editor::{Action, Dialog, FileAction, LoadPurpose, PathPurpose, Recovery, Request, SaveJob};
use crate::formats::text::printable;
use crate::scene::Finding;
use crate::ui::{Panels, widgets};

fn ask(request: Request) -> Vec<Action> {
    vec![Action::Show(None), Action::Ask(request)]
}

impl Panels<'_> {
    pub(super) fn question(&mut self, ui: &Ui, dialog: &Dialog) {
        let file = |action| vec![Action::File(action)];
        let (title, text, answers): (_, _, Vec<(&str, Vec<Action>)>) = match dialog.clone() {
            Dialog::Unsaved(intent) => (
                "Save your changes?",
                vec![format!("{} has changes that are not saved.", self.editor.document.name())],
                vec![
                    ("Save", file(FileAction::SaveThen(intent.clone()))),
                    ("Discard", file(FileAction::Proceed(intent))),
                ],
            ),
            Dialog::Losses(job, losses) => {
                let glb_loses_less = losses.len() > crate::formats::losses(&job.scene, &job.path.with_extension("glb")).len();
                let as_glb = glb_loses_less.then(|| ("Save as GLB…", file(FileAction::SaveAsGlb(Box::new(job.clone())))));
                let elsewhere = (as_glb.is_none() && job.path.exists())
                    .then(|| ("Save a GLB copy…", file(FileAction::SaveAsGlb(Box::new(job.clone())))));
                (
                    "This save would lose something",
                    losses.into_iter().map(|loss| loss.message).collect(),
                    as_glb.into_iter().chain(elsewhere).chain([("Save anyway", ask(Request::Save(job.into())))]).collect(),
                )
            }
            Dialog::ChangedOnDisk(job, changed) => (
                "The file has changed on disk",
                vec![format!("Something else changed {} after it was opened.", dunce::simplified(&changed).display())],
                vec![
                    ("Save as…", file(FileAction::SaveAsGlb(Box::new(job.clone())))),
                    ("Overwrite", ask(Request::Save(SaveJob { overwrite: true, ..job }.into()))),
                ],
            ),
            Dialog::AllowOutside(path, purpose, message) => (
                "Read a file outside the model's folder?",
                vec![message],
                vec![("Allow", ask(Request::Load { path, purpose, allow_outside: true }))],
            ),
            Dialog::SavedSteps(saved) => (
                "Does the new file have your saved edits?",
                vec![
                    format!("You saved {} before the file changed.", counted(saved, "edit", "edits")),
                    "If it was exported again, apply all your edits. If it was made from your save, apply only those since.".into(),
                ],
                vec![("Apply all", file(FileAction::ReloadKeepingEdits(0))), ("Only those since", file(FileAction::ReloadKeepingEdits(saved)))],
            ),
            Dialog::Refused(refused) => {
                let title = counted(refused.len(), "edit doesn't fit", "edits don't fit");
                return self.modal(ui, &title, |panels, ui| panels.refusals(ui, &refused));
            }
            Dialog::Recover(found) => {
                return self.modal(ui, "Recover unsaved work?", |panels, ui| panels.recoveries(ui, &found));
            }
            Dialog::For(_) | Dialog::Path(_) | Dialog::SlotFor(..) => return,
        };
        self.modal(ui, title, |panels, ui| {
            for line in &text {
                _ = ui.label(printable(line))
            }
            // Leave to read another file is given by a click only.
            let by_key = is_entered(ui) && !matches!(dialog, Dialog::AllowOutside(..));
            let chosen = panels
                .buttons(ui, &answers.iter().map(|(label, _)| *label).collect::<Vec<_>>())
                .or(by_key.then_some(0));
            panels.actions.extend(
                chosen.and_then(|index| answers.into_iter().nth(index)).into_iter().flat_map(|(_, actions)| actions),
            );
        });
    }

    fn refusals(&mut self, ui: &mut Ui, refused: &[Finding]) {
        const MOST_LISTED: usize = 500;
        egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            for refusal in refused.iter().take(MOST_LISTED) {
                ui.add(egui::Label::new(printable(&refusal.message)).selectable(true).wrap());
            }
        });
        widgets::hint(ui, "All the others are applied.");
        let row = |ui: &mut Ui| {
            ui.spacing_mut().button_padding = egui::vec2(12.0, 4.0);
            if ui.add(egui::Button::new("Close").selected(true)).clicked() || is_entered(ui) {
                self.act(Action::Show(None));
            }
            if self.editor.document.former_story.is_some() && ui.button("Export the edits from before…").clicked() {
                self.act(Action::File(FileAction::AskForPath(PathPurpose::ExportFormerScript)));
            }
        };
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 26.0),
            egui::Layout::right_to_left(egui::Align::Center),
            row,
        );
    }

    /// Offers the newest. The others come up once it is discarded, or at the next start.
    fn recoveries(&mut self, ui: &mut Ui, found: &[Recovery]) {
        let Some((Recovery { file, original, age }, others)) = found.split_first() else { return };
        let name = original.as_ref().map_or("a scene with no file".into(), |path| path.display().to_string());
        ui.label(printable(&format!(
            "raypick ended with unsaved changes to {name}, {} ago.",
            crate::editor::words::duration(*age)
        )));
        widgets::hint(ui, "Recovering opens them, and changes no file until you save. Cancel keeps them for later.");
        match self.buttons(ui, &["Recover", "Discard"]).or(is_entered(ui).then_some(0)) {
            Some(0) => self.actions.extend(ask(Request::Load {
                path: file.clone(),
                purpose: LoadPurpose::Recover(original.clone()),
                allow_outside: false,
            })),
            Some(_) => {
                self.act(Action::Ask(Request::DiscardRecovery(file.clone())));
                self.act(Action::Show((!others.is_empty()).then(|| Dialog::Recover(others.to_vec()))));
            }
            None => {}
        }
    }
}

/// Enter answers with the default, unless a button has the focus.
fn is_entered(ui: &Ui) -> bool {
    let is_fresh_enter =
        |event: &egui::Event| matches!(event, egui::Event::Key { key: Key::Enter, pressed: true, repeat: false, .. });
    !ui.is_sizing_pass()
        && ui.memory(|memory| memory.focused().is_none())
        && ui.input(|input| input.events.iter().any(is_fresh_enter))
}
