//! Asks which texture slot a dropped image is for.

use std::path::Path;

use egui::Ui;

use crate::editor::{Action, FileAction, PathPurpose, color_slot};
use crate::scene::property::Type;
use crate::scene::{Owner, Pointer, Property};
use crate::ui::inspector::{applies, full_name};
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

impl Panels<'_> {
    pub(super) fn slot_form(&mut self, ui: &mut Ui, path: &Path, material: usize) {
        let scene = self.editor.scene();
        let (file, name) =
            (path.file_name().unwrap_or_default().display(), scene.item_label(Owner::Material, material));
        widgets::hint(ui, &for_painting(&format!("{file} goes into a slot of {name}."), 200));
        let json = scene.properties(Owner::Material, material).map(|all| all.json().clone()).unwrap_or_default();
        let is_offered = |slot: &Property| {
            let is_in_a_section = slot.spec().section == "Surface" || json["extensions"][slot.keys()[1]].is_object();
            is_in_a_section && applies(scene, Owner::Material, material, *slot)
        };
        let slots =
            Property::of(Owner::Material).filter(|slot| matches!(slot.spec().kind, Type::Texture)).filter(is_offered);
        let (usual, mut chosen) = (color_slot(scene, material), None);
        ui.horizontal_wrapped(|ui| {
            for slot in slots {
                if ui.add(egui::Button::new(full_name(Owner::Material, slot)).selected(slot == usual)).clicked() {
                    chosen = Some(slot);
                }
            }
        });
        self.buttons(ui, &[]);
        if let Some(slot) = chosen.or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(usual)) {
            let slots = vec![Pointer::to(Owner::Material, material).path(slot.spec().path)];
            self.act(Action::File(FileAction::UsePath(PathPurpose::Texture(slots), path.to_owned())));
        }
    }
}
