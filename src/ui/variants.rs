//! The list of material variants, with its edits.

use egui::{ComboBox, Ui, vec2};

use super::{Panels, widgets};
use crate::editor::{Action, Command};
use crate::formats::text::printable;

const NO_VARIANT: &str = "No variant";

impl Panels<'_> {
    /// `name` tells it from the other choosers.
    pub(super) fn variant_chooser(&mut self, ui: &mut Ui, name: &str, width: f32) {
        let shown = self.editor.stage().scene.variant.map(|variant| self.editor.scene().variant_name(variant));
        let list = ComboBox::from_id_salt(name).width(width).truncate().height(420.0);
        let list = list.selected_text(printable(shown.as_deref().unwrap_or(NO_VARIANT)));
        let response = ui
            .allocate_ui(vec2(width, widgets::ROW_HEIGHT), |ui| list.show_ui(ui, |ui| self.variants(ui)).response)
            .inner;
        response.accessible_name(name).on_hover_text("The material variant that shows, and that assignments go to");
    }

    pub(super) fn variants(&mut self, ui: &mut Ui) {
        let scene = &self.editor.stage().scene;
        for variant in std::iter::once(None).chain(scene.variant_ids().map(Some)) {
            let name = variant.map_or(NO_VARIANT.to_owned(), |variant| scene.variant_name(variant));
            if ui.selectable_label(scene.variant == variant, printable(&name)).clicked() {
                self.act(Action::ShowVariant(variant));
            }
        }
        ui.separator();
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for command in [Command::AddVariant, Command::RenameVariant, Command::DeleteVariant] {
            self.menu_item(ui, command);
        }
    }
}
