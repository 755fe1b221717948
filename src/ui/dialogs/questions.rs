//! Questions asked before work could be lost.

use egui::{Key, Ui};

use crate::editor::{Action, Dialog, FileAction, LoadPurpose, Recovery, Request, SaveJob};
use crate::formats::text::printable;
use crate::scene::Format;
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
                let is_gltf = matches!(Format::of_path(&job.path), Some(Format::Glb | Format::Gltf));
                let as_glb = (!is_gltf
                    && losses.len() > crate::formats::losses(&job.scene, &job.path.with_extension("glb")).len())
                .then(|| ("Save as GLB…", file(FileAction::SaveAsGlb(job.clone()))));
                let elsewhere = (as_glb.is_none() && job.path.exists())
                    .then(|| ("Save a GLB copy…", file(FileAction::SaveAsGlb(job.clone()))));
                (
                    "This save would lose something",
                    losses,
                    as_glb.into_iter().chain(elsewhere).chain([("Save anyway", ask(Request::Save(job)))]).collect(),
                )
            }
            Dialog::ChangedOnDisk(job, changed) => (
                "The file has changed on disk",
                vec![format!("Something else changed {} after it was opened.", changed.display())],
                vec![
                    ("Save as…", file(FileAction::SaveAsGlb(job.clone()))),
                    ("Overwrite", ask(Request::Save(SaveJob { overwrite: true, ..job }))),
                ],
            ),
            Dialog::AllowOutside(path, purpose, message) => (
                "Read a file outside the model's folder?",
                vec![message.replace(": give --allow-outside to read it", ".")],
                vec![("Allow", ask(Request::Load { path, purpose, allow_outside: true }))],
            ),
            Dialog::Recover(found) => {
                return self.modal(ui, "Recover unsaved work?", |panels, ui| panels.recoveries(ui, &found));
            }
            Dialog::For(_) | Dialog::Path(_) => return,
        };
        self.modal(ui, title, |panels, ui| {
            text.iter().for_each(|line| _ = ui.label(printable(line)));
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
