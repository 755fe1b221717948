//! Sheets: windows that the editor goes on working behind. The light, the limits and the size have their own modules.

use egui::{Grid, RichText, ScrollArea, Ui, Window};

use crate::document::HISTORY_BUDGET;
use crate::editor::{Action, Command, with_system_keys};
use crate::formats::text::printable;
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

const GESTURES: [(&str, &str); 16] = [
    ("Click", "Select"),
    ("Shift or Ctrl+click", "Add to the selection, or take out"),
    ("Click again in place", "Step to the next hit behind"),
    ("Right click", "List every hit under the pointer"),
    ("Left, middle or Alt+left drag", "Orbit"),
    ("Right drag, or Shift+drag", "Pan"),
    ("Wheel, pinch", "Zoom to the pointer"),
    ("Ctrl+left drag", "Box select; with Shift, add"),
    ("Ctrl+right drag", "Lasso select; with Shift, add"),
    ("Right button + W A S D Q E", "Fly"),
    ("Drag or wheel in the observer", "Orbit or zoom the observer"),
    ("Drag a row in the outliner", "Onto another: its child. Between two: reorder"),
    ("Click or drag a part of the library", "Stamp copies, or place one"),
    ("Drag a material or an image", "Onto a surface or a slot: use it there"),
    ("Type during a drag of the gizmo", "Give the amount"),
    ("F10, then the arrows", "Go through the menus"),
];

impl Panels<'_> {
    pub(super) fn sheet(&mut self, ui: &Ui, command: Command) {
        let (mut open, height) = (true, (ui.ctx().content_rect().height() - 150.0).min(560.0));
        let window = Window::new(RichText::new(command.label().trim_end_matches('…')).size(13.0))
            .open(&mut open)
            .collapsible(false)
            .resizable(false);
        window.default_pos(ui.max_rect().min + egui::vec2(12.0, 12.0)).show(ui.ctx(), |ui| match command {
            Command::History => self.history(ui),
            Command::LightPanel => self.light_sheet(ui),
            Command::Limits => self.limits_sheet(ui),
            Command::FileSize => {
                _ = ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, |ui| self.size_sheet(ui))
            }
            Command::Shortcuts => {
                _ = ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, shortcuts)
            }
            Command::Warnings => {
                ui.set_width(460.0);
                let warnings = &self.editor.document.warnings;
                ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
                    for warning in warnings {
                        _ = ui.add(egui::Label::new(printable(&warning.message)).selectable(true))
                    }
                });
                warnings.is_empty().then(|| widgets::hint(ui, "Nothing was odd about this file."));
            }
            _ => {
                _ = ui.label(concat!(
                    "raypick ",
                    env!("CARGO_PKG_VERSION"),
                    "\n",
                    env!("CARGO_PKG_DESCRIPTION"),
                    ".\nLicence: ",
                    env!("CARGO_PKG_LICENSE")
                ))
            }
        });
        self.actions.extend((!open).then_some(Action::Show(None)));
    }

    fn history(&mut self, ui: &mut Ui) {
        let history = self.editor.document.history();
        ui.set_width(280.0);
        let area = ScrollArea::vertical().max_height(360.0).stick_to_bottom(true);
        area.show_rows(ui, widgets::ROW_HEIGHT, history.len() + 1, |ui, rows| {
            for done in rows {
                let text = done
                    .checked_sub(1)
                    .map_or("Start".into(), |step| format!("{done}  {}", for_painting(&history.step(step).label, 200)));
                let label = if done > history.done() { RichText::new(&text).weak() } else { RichText::new(&text) };
                let button = egui::Button::selectable(done == history.done(), (label, egui::Atom::grow())).truncate();
                let row = ui.add_enabled(
                    done >= history.forgotten(),
                    button.min_size(egui::vec2(ui.available_width(), widgets::ROW_HEIGHT)),
                );
                let row = row.on_disabled_hover_text("The history had no room left to go back this far");
                if row.on_hover_text(text).clicked() {
                    self.act(Action::JumpInHistory(done));
                }
            }
        });
        let megabytes = |bytes: usize| bytes.div_ceil(1_000_000);
        widgets::hint(ui, &format!("It takes {} of its {} MB.", megabytes(history.bytes()), megabytes(HISTORY_BUDGET)));
    }
}

fn shortcuts(ui: &mut Ui) {
    let keys = Command::all()
        .map(|command| (command.shortcut_text(), command.full_label()))
        .filter(|(shortcut, _)| !shortcut.is_empty());
    Grid::new("shortcuts").striped(true).spacing([24.0, 3.0]).show(ui, |ui| {
        for (input, effect) in
            GESTURES.into_iter().map(|(input, effect)| (with_system_keys(input), effect.to_owned())).chain(keys)
        {
            ui.label(input);
            ui.weak(effect);
            ui.end_row();
        }
    });
}
