//! A node's material slots, assigning materials to them, and the sections of a material's properties.

use egui::accesskit::Role;
use egui::{Align2, ComboBox, Rect, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use serde_json::{Value, json};

use super::holders::Holders;
use crate::editor::{Action, Focus, MaterialAction, Operation};
use crate::scene::{Edit, MaterialId, Model, NodeId, Owner, Pointer, Property};
use crate::ui::Panels;
use crate::ui::drawer::DraggedItem;
use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, ROW_HEIGHT, row};

const EXTRAS: &str = "Material extras";

/// The value that a section's first property starts with, so that adding it shows.
fn starting_value(first: Property) -> Value {
    match first {
        Property::Transmission | Property::Clearcoat | Property::Iridescence => json!(1),
        Property::DiffuseTransmission | Property::Anisotropy | Property::Dispersion => json!(0.5),
        Property::Thickness => json!(0.1),
        Property::SheenColor => json!([0.5, 0.5, 0.5]),
        _ => first.default(),
    }
}

impl Panels<'_> {
    pub(super) fn material_panel(&mut self, ui: &mut Ui, node: NodeId, model: &Model) {
        let workspace = self.editor.workspace();
        if model.materials.len() > 1 {
            let list = ScrollArea::vertical()
                .id_salt(("slots", node))
                .max_height(6.5 * (ROW_HEIGHT + 1.0))
                .min_scrolled_height(6.5 * (ROW_HEIGHT + 1.0));
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                self.scrolled_to_slot(list, (node, workspace.shown_slot(node))).show_rows(
                    ui,
                    ROW_HEIGHT,
                    model.materials.len(),
                    |ui, slots| {
                        slots.for_each(|slot| self.slot_row(ui, node, slot as u32));
                    },
                );
            });
        }
        row(ui, "Variant", |ui| self.variant_chooser(ui, "Variant to assign in", ui.available_width()));
        let label = match workspace.assigned_slot() {
            Some((_, slot)) if model.materials.len() > 1 => format!("Slot {slot}"),
            None if workspace.selection.polygons().next().is_some() => "Polygons".into(),
            _ => "Assigned".into(),
        };
        row(ui, &label, |ui| self.assignment(ui, node, model));
        match workspace.shown_material(node) {
            Some(_) => self.material_editor(ui, &self.holders(Owner::Material)),
            None => widgets::hint(ui, "It is drawn with the default material. Add a new one to change its look."),
        }
    }

    /// Brings a slot into view once, when it becomes the shown one.
    fn scrolled_to_slot(&mut self, list: ScrollArea, shown @ (_, slot): (NodeId, u32)) -> ScrollArea {
        let is_new = self.memory.inspector.listed_slot.replace(shown) != Some(shown);
        let is_clicked = self.editor.focus == Focus::Slot(shown.0, slot);
        if is_new && !is_clicked {
            list.vertical_scroll_offset(slot.saturating_sub(3) as f32 * (ROW_HEIGHT + 1.0))
        } else {
            list
        }
    }

    fn material_name(&self, material: Option<MaterialId>) -> String {
        material
            .map_or("none".into(), |id| for_painting(&self.editor.scene().item_label(Owner::Material, id.index()), 200))
    }

    fn slot_row(&mut self, ui: &mut Ui, node: NodeId, slot: u32) {
        let workspace = self.editor.workspace();
        let (material, is_shown) = (workspace.material_in_slot(node, slot), workspace.shown_slot(node) == slot);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let name = self.material_name(material);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_shown, format!("Slot {slot}: {name}")));
        let dragged = response.dnd_hover_payload::<DraggedItem>().filter(|item| item.0.0 == Owner::Material);
        widgets::paint_highlight(ui, &response, is_shown || dragged.is_some());
        let part = |from: f32, to: f32| Rect::from_x_y_ranges(rect.left() + from..=rect.left() + to, rect.y_range());
        widgets::paint_text(
            ui,
            part(0.0, 22.0),
            Align2::RIGHT_CENTER,
            &slot.to_string(),
            12.0,
            ui.visuals().weak_text_color(),
        );
        if let Some(material) = material {
            self.paint_preview(ui, part(28.0, 46.0), (Owner::Material, material.index()));
        }
        widgets::paint_name(
            ui,
            part(52.0, rect.width() - 4.0),
            Align2::LEFT_CENTER,
            &name,
            13.0,
            ui.visuals().text_color(),
        );
        if let Some(item) = dragged.filter(|_| ui.input(|input| input.pointer.any_released())) {
            self.act(Action::Edit(workspace.assign_to_slot((node, slot), Some(MaterialId::at(item.0.1)))));
        } else if response.clicked() {
            self.act(Action::Material(MaterialAction::Focus(Focus::Slot(node, slot))));
        }
    }

    fn assignment(&mut self, ui: &mut Ui, node: NodeId, model: &Model) {
        let (workspace, nodes) = (self.editor.workspace(), self.holders(Owner::Node));
        let differs = self.differs(&nodes, "material", |index| workspace.shown_material(NodeId::at(index)));
        let (shown, width) =
            (workspace.shown_material(node), ui.available_width() - ROW_HEIGHT - ui.spacing().item_spacing.x);
        let current = if differs { widgets::DIFFERS.into() } else { self.material_name(shown) };
        let list = ComboBox::from_id_salt("material").selected_text(current).width(width).height(360.0).truncate();
        let choices = |ui: &mut Ui| {
            let (slot, variant) = (workspace.assigned_slot(), workspace.stage().scene.variant);
            if let Some(slot) = slot
                && ui.selectable_label(false, if variant.is_some() { "As without a variant" } else { "None" }).clicked()
            {
                self.act(Action::Edit(workspace.assign_to_slot(slot, None)));
            }
            if let Some(shown) = shown.filter(|_| slot.is_some() && model.materials.len() > 1)
                && ui.selectable_label(false, "This one in all slots").clicked()
            {
                self.act(Action::Edit(workspace.assign_to_nodes(shown)));
            }
            for other in workspace.scene().live(Owner::Material).map(MaterialId::at) {
                if self.preview_choice(ui, (Owner::Material, other.index()), shown == Some(other) && !differs) {
                    self.act(Action::Edit(workspace.assign_material(other)));
                }
            }
        };
        let listed = ui.allocate_ui(vec2(width, ROW_HEIGHT), |ui| list.show_ui(ui, choices)).inner;
        listed
            .response
            .accessible_name("Assigned material")
            .on_hover_text("Assign a material to this slot, or to the selected polygons or nodes");
        let add = widgets::icon_button(ui, Icon::PLUS, "New material", None, ROW_HEIGHT);
        if add.on_hover_text("Assign a new material, which starts as a copy of this one").clicked() {
            self.act(Action::Edit(workspace.assign_new_material(shown)));
        }
    }

    /// A row of a list, with a small picture. Returns whether it was clicked.
    pub(super) fn preview_choice(&mut self, ui: &mut Ui, item: (Owner, usize), is_chosen: bool) -> bool {
        let label = for_painting(&crate::ui::usage::label(self.editor.scene(), item), 60);
        let response = ui.add(egui::Button::selectable(is_chosen, crate::ui::menus::indented(&label)).truncate());
        self.paint_preview(
            ui,
            Rect::from_center_size(response.rect.left_center() + vec2(12.0, 0.0), vec2(16.0, 16.0)),
            item,
        );
        response.clicked()
    }

    pub(super) fn material_editor(&mut self, ui: &mut Ui, materials: &Holders) {
        self.property_row(ui, materials, Property::Name);
        self.property_rows(ui, materials, "Surface");
        let json = self.editor.scene().materials[materials.first].properties.json();
        let mut firsts: Vec<_> = Property::of(Owner::Material)
            .filter(|property| !["", "Surface"].contains(&property.spec().section))
            .collect();
        firsts.dedup_by_key(|property| property.spec().section);
        let (present, absent): (Vec<_>, Vec<_>) =
            firsts.into_iter().partition(|first| json["extensions"][first.keys()[1]].is_object());
        for first in present {
            let name = first.spec().section;
            if widgets::removable_section(ui, name, |ui| self.property_rows(ui, materials, name)) {
                let remove = |material: Pointer| Edit::Unset(material.key("extensions").key(first.keys()[1]));
                self.change_each(materials, &format!("Remove the {} of", name.to_lowercase()), remove);
            }
        }
        let shows_extras = json.get("extras").is_some() || self.memory.inspector.opened_extras == Some(materials.first);
        if shows_extras {
            self.extras_section(ui, EXTRAS, materials);
        }
        let choices = |ui: &mut Ui| {
            // glTF has retired specular-glossiness.
            for first in absent.into_iter().filter(|&first| first != Property::Diffuse) {
                if ui.selectable_label(false, first.spec().section).clicked() {
                    let add = |material: Pointer| Edit::Set(material.path(first.spec().path), starting_value(first));
                    self.change_each(materials, &format!("Add {} to", first.spec().section.to_lowercase()), add);
                }
            }
            if !shows_extras && ui.selectable_label(false, EXTRAS).clicked() {
                self.memory.inspector.opened_extras = Some(materials.first);
            }
        };
        row(ui, "", |ui| {
            let list =
                ComboBox::from_id_salt("more").selected_text("Add a section").width(ui.available_width()).height(320.0);
            list.show_ui(ui, choices).response.accessible_name("Add a section");
        });
    }

    /// As one step.
    pub(super) fn change_each(&mut self, holders: &Holders, action: &str, edit: impl Fn(Pointer) -> Edit) {
        let edits = holders.all(self.editor).map(|index| edit(Pointer::to(holders.owner, index)));
        self.act(Action::Edit(Operation::new(action, edits)));
    }
}
