//! Assigning materials, and the sections of their properties.

use egui::{ComboBox, Ui};

use super::holders::Holders;
use crate::editor::{Action, operations};
use crate::formats::text::printable;
use crate::scene::{MaterialId, Model, NodeId, Owner, Property};
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, row};

impl Panels<'_> {
    /// Shows the material of the selected or clicked polygon, else the node's first.
    pub(super) fn material_panel(&mut self, ui: &mut Ui, node: NodeId, model: &Model) {
        let id = model.material(self.editor.workspace().shown_slot(node));
        row(ui, "Assigned", |ui| self.assignment(ui, id));
        let shown = self.editor.workspace().shown_material(node);
        if shown != id {
            widgets::hint(ui, "The variant that is shown has this material in its place:");
        }
        if shown.is_none() {
            return widgets::hint(ui, "It is drawn with the default material. Add a new one to change its look.");
        }
        let materials = self.holders(Owner::Material);
        self.property_row(ui, &materials, Property::Name);
        self.property_rows(ui, &materials, "Surface");
        self.extension_sections(ui, &materials);
        if model.materials.iter().any(|&other| other != id) {
            widgets::hint(ui, "This node has other materials too. Click a polygon to see its own.");
        }
    }

    fn assignment(&mut self, ui: &mut Ui, id: Option<MaterialId>) {
        let (workspace, scene, nodes) = (self.editor.workspace(), self.editor.scene(), self.holders(Owner::Node));
        let differs = self.differs(&nodes, "material", |index| {
            let node = NodeId::at(index);
            scene.node(node)?.model.as_ref()?.material(workspace.shown_slot(node))
        });
        let name = |id: MaterialId| format!("{id} {}", printable(scene.materials[id.index()].name()));
        let width = ui.available_width() - widgets::ROW_HEIGHT - ui.spacing().item_spacing.x;
        let current = if differs { widgets::DIFFERS.into() } else { id.map_or("none".into(), name) };
        let list = ComboBox::from_id_salt("material").selected_text(current).width(width).truncate();
        let shown = ui.allocate_ui(egui::vec2(width, widgets::ROW_HEIGHT), |ui| {
            list.show_ui(ui, |ui| {
                for other in (0..scene.materials.len()).map(MaterialId::at) {
                    if ui.selectable_label(id == Some(other) && !differs, name(other)).clicked() {
                        self.act(Action::Edit(operations::assign_material(workspace, other)));
                    }
                }
            })
        });
        shown
            .inner
            .response
            .accessible_name("Material")
            .on_hover_text("Assign a material to the selected polygons or nodes");
        let add = widgets::icon_button(ui, Icon::PLUS, "New material", None, widgets::ROW_HEIGHT);
        if add.on_hover_text("Assign a new material, which starts as a copy of this one").clicked() {
            self.act(Action::Edit(operations::assign_new_material(workspace, id)));
        }
    }

    /// An extension shows once the material has it, or it is asked for.
    fn extension_sections(&mut self, ui: &mut Ui, materials: &Holders) {
        let (index, json) = (materials.first, self.editor.scene().materials[materials.first].properties.json());
        let mut sections: Vec<_> = Property::of(Owner::Material)
            .filter(|property| !["", "Surface"].contains(&property.spec().section))
            .collect();
        sections.dedup_by_key(|property| property.spec().section);
        let mut others = Vec::new();
        for first in sections {
            let (name, is_there) = (first.spec().section, json["extensions"][first.keys()[1]].is_object());
            if is_there || self.memory.inspector.opened_sections.contains(&(index, name)) {
                widgets::section(ui, name, |ui| self.property_rows(ui, materials, name));
            } else if first != Property::Diffuse {
                others.push(name);
            }
        }
        let has_extras = json.get("extras").is_some();
        if has_extras || self.memory.inspector.opened_sections.contains(&(index, EXTRAS)) {
            self.extras_section(ui, EXTRAS, materials);
        } else {
            others.push(EXTRAS);
        }
        row(ui, "", |ui| {
            let list = ComboBox::from_id_salt("more")
                .selected_text("More properties")
                .width(ui.available_width())
                .height(320.0)
                .show_ui(ui, |ui| {
                    for name in others {
                        if ui.selectable_label(false, name).clicked() {
                            self.memory.inspector.opened_sections.push((index, name));
                        }
                    }
                });
            list.response.accessible_name("More properties");
        });
    }
}

const EXTRAS: &str = "Material extras";
