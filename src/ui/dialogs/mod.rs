//! What shows in front of the panels.

mod aligning;
mod arranging;
mod browser;
mod forms;
mod light;
mod limits;
mod palette;
mod picture;
mod questions;
mod renaming;
mod sheets;
mod size;
mod slot_for;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Id, Key, Layout, Modal, TextEdit, Ui};

use super::{Panels, theme};
use crate::editor::{Action, Command, Dialog, Editor};

/// What has been typed into the open dialog.
#[derive(Default)]
pub(super) struct Form {
    /// Which dialog this belongs to.
    owner: String,
    is_new: bool,
    selects_all: bool,
    text: String,
    choice: usize,
    /// The text has been set, so the cursor goes to its end.
    is_completed: bool,
    browser: browser::Memory,
    aligning: aligning::Memory,
    arranging: arranging::Memory,
    size: size::Choices,
    replacement: String,
}

/// The editor goes on working behind a sheet.
pub(super) fn is_modal(editor: &Editor) -> bool {
    !matches!(
        editor.dialog,
        None | Some(Dialog::For(
            Command::History
                | Command::Shortcuts
                | Command::Warnings
                | Command::About
                | Command::LightPanel
                | Command::FileSize
                | Command::Limits
        ))
    )
}

impl Panels<'_> {
    pub(super) fn dialog(&mut self, ui: &Ui) {
        let owner = match &self.editor.dialog {
            Some(Dialog::For(command)) => command.label(),
            Some(Dialog::Path(purpose)) => purpose.title(),
            _ => "",
        };
        let form = &mut self.memory.form;
        form.is_new = form.owner != owner;
        if form.is_new {
            *form = Form { owner: owner.to_owned(), is_new: true, ..Form::default() };
        }
        match &self.editor.dialog {
            None => {}
            Some(Dialog::For(command)) if !is_modal(self.editor) => self.sheet(ui, *command),
            Some(Dialog::For(Command::Palette)) => self.modal(ui, "Commands", Self::palette),
            Some(Dialog::For(command)) => {
                self.modal(ui, command.label().trim_end_matches('…'), |panels, ui| match command {
                    Command::ArrayInLine | Command::ArrayInRing => {
                        panels.array_form(ui, *command == Command::ArrayInRing)
                    }
                    Command::FitToSize => panels.size_form(ui),
                    Command::SavePicture => panels.picture_form(ui),
                    Command::AlignByMarkers => panels.aligning_form(ui),
                    Command::Convert => panels.convert_form(ui),
                    Command::Rename if panels.editor.selection.nodes().len() > 1 => panels.renaming_form(ui),
                    _ => panels.form(ui, *command),
                })
            }
            Some(Dialog::Path(purpose)) => self.modal(ui, purpose.title(), |panels, ui| panels.path_form(ui, purpose)),
            Some(Dialog::SlotFor(path, material)) => {
                self.modal(ui, "Use the image as", |panels, ui| panels.slot_form(ui, path, *material))
            }
            Some(question) => self.question(ui, question),
        }
    }

    fn modal(&mut self, ui: &Ui, title: &str, content: impl FnOnce(&mut Self, &mut Ui)) {
        let id = Id::unique(("dialog", title));
        let (window, frame) = (ui.ctx().content_rect().size(), egui::Frame::window(ui.style()));
        let is_aside = self.editor.dialog_previews();
        let content = |ui: &mut Ui| {
            ui.set_width(if is_aside { 250.0 } else { 440_f32.min(window.x - 40.0) });
            ui.spacing_mut().item_spacing = egui::vec2(6.0, 8.0);
            ui.heading(title);
            content(self, ui);
        };
        // Over the left panel, it leaves the preview in sight and the view free to move.
        if is_aside {
            let area = egui::Area::new(id).order(egui::Order::Foreground).anchor(egui::Align2::LEFT_TOP, [6.0, 34.0]);
            area.show(ui.ctx(), |ui| frame.show(ui, content));
            return;
        }
        let area =
            Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, (window.y - 520.0).clamp(10.0, 90.0)]);
        Modal::new(id)
            .area(area)
            .backdrop_color(egui::Color32::from_black_alpha(60))
            .frame(frame)
            .show(ui.ctx(), content);
    }

    /// The form's text field, which starts as `initial`, all selected so that typing replaces it.
    /// Returns whether the text changed, and whether Enter was pressed.
    fn entry(&mut self, ui: &mut Ui, name: &str, initial: impl FnOnce() -> String) -> (bool, bool) {
        let (form, id) = (&mut self.memory.form, Id::unique("dialog entry"));
        if form.is_new {
            form.text = initial();
            form.selects_all = true;
        }
        // A field forgets its selection while it has no focus, which it gets only once the dialog is laid out.
        if (form.selects_all || form.is_completed) && ui.memory(|memory| memory.has_focus(id)) && !ui.is_sizing_pass() {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            let end = CCursor::new(form.text.chars().count());
            state
                .cursor
                .set_char_range(Some(CCursorRange::two(if form.is_completed { end } else { CCursor::new(0) }, end)));
            state.store(ui.ctx(), id);
            form.selects_all = false;
            form.is_completed = false;
        }
        let field = TextEdit::singleline(&mut form.text)
            .id(id)
            .hint_text(name.to_owned())
            .desired_width(f32::INFINITY)
            .lock_focus(matches!(self.editor.dialog, Some(Dialog::Path(_))))
            .margin(egui::Margin::symmetric(6, 5));
        let response = ui.add(field).accessible_name(name);
        let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) || form.is_new {
            response.request_focus();
        }
        (response.changed() || form.is_new, entered)
    }

    /// A row of buttons after which comes Cancel. The first is the default. Returns the one that was clicked.
    fn buttons(&mut self, ui: &mut Ui, labels: &[&str]) -> Option<usize> {
        let row = |ui: &mut Ui| {
            ui.spacing_mut().button_padding = egui::vec2(12.0, 4.0);
            let mut is_clicked = |&(index, label): &(usize, &&str)| {
                let outline =
                    if index == 0 { egui::Stroke::new(1.0, theme::of(ui).accent) } else { egui::Stroke::NONE };
                ui.add(Button::new(*label).selected(index == 0).stroke(outline)).clicked()
            };
            let clicked = labels.iter().enumerate().filter(|button| is_clicked(button)).last().map(|(index, _)| index);
            if ui.button("Cancel").clicked() {
                self.actions.extend([Action::Run(Command::Cancel), Action::Show(None)]);
            }
            clicked
        };
        ui.allocate_ui_with_layout(egui::vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), row)
            .inner
    }
}
