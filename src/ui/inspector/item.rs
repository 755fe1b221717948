//! The inspector for a material or an image that was chosen in the Materials tab.

use egui::{Ui, vec2};

use super::holders::Holders;
use super::properties::full_name;
use crate::editor::{Action, Focus, MaterialAction};
use crate::scene::{ItemKey, Owner, Property};
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, fact};
use crate::ui::{Panels, usage};

impl Panels<'_> {
    pub(super) fn item_inspector(&mut self, ui: &mut Ui, item @ (owner, index): ItemKey) {
        let focus = |focus| Action::Material(MaterialAction::Focus(focus));
        if widgets::closable_title(ui, owner.word(), "Back to the selection", "Escape") {
            self.act(focus(Focus::None));
        }
        let (scene, holders) = (self.editor.scene(), Holders { owner, first: index, is_alone: true });
        ui.horizontal_wrapped(|ui| self.item_buttons(ui, item));
        fact(ui, "Used by", self.users_and_size(item));
        if owner == Owner::Material {
            return self.material_editor(ui, &holders);
        }
        self.property_row(ui, &holders, Property::Name);
        fact(ui, "Pixels", usage::pixels_of(scene, index));
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 144.0));
        self.paint_preview(ui, rect, item);
        for (material, path) in
            self.memory.usage.slots(self.editor, index).iter().take(100).cloned().collect::<Vec<_>>()
        {
            let slot = Property::of(Owner::Material).find(|slot| slot.spec().path == path);
            let slot = slot.map_or(path, |slot| full_name(Owner::Material, slot).to_lowercase());
            let label = for_painting(&format!("{}: {slot}", scene.item_label(Owner::Material, material.index())), 200);
            if ui.add(egui::Button::selectable(false, label).truncate()).clicked() {
                self.act(focus(Focus::Item((Owner::Material, material.index()))));
            }
        }
    }
}
