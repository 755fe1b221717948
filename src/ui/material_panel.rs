//! Assigning and changing materials.

use egui::{ComboBox, Slider, SliderClamping, Ui};
use glam::Vec3;

use super::Panels;
use super::icons::Icon;
use super::widgets::{self, choice, row};
use crate::editor::{Action, Change};
use crate::formats::text::printable;
use crate::scene::{AlphaMode, Material, MaterialId, Model, NodeId};

impl Panels<'_> {
    /// Shows the material of the selected or clicked polygon, else the node's first.
    pub(super) fn material_panel(&mut self, ui: &mut Ui, node: NodeId, model: &Model) {
        let (editor, scene) = (self.editor, self.editor.scene());
        let selected = editor.selection.parts().get(&node).and_then(|parts| parts.polygons.first().copied());
        let polygon = selected.or(editor.picked.as_ref().filter(|hit| hit.node == node).and_then(|hit| hit.polygon));
        let slot = polygon.map_or(0, |polygon| model.mesh.slot_of(polygon));
        let (id, material) = (model.material(slot), scene.material_in(model, slot));
        let name = |id: MaterialId| format!("{id} {}", printable(&scene.materials[id.index()].name));
        row(ui, "Assigned", |ui| {
            let width = ui.available_width() - widgets::ROW_HEIGHT - ui.spacing().item_spacing.x;
            let list = ComboBox::from_id_salt("material")
                .selected_text(id.map_or("none".into(), name))
                .width(width)
                .truncate();
            let shown = ui.allocate_ui(egui::vec2(width, widgets::ROW_HEIGHT), |ui| {
                list.show_ui(ui, |ui| {
                    (0..scene.materials.len())
                        .map(MaterialId::at)
                        .filter(|&other| ui.selectable_label(id == Some(other), name(other)).clicked())
                        .last()
                })
            });
            shown
                .inner
                .response
                .accessible_name("Material")
                .on_hover_text("Assign a material to the selected polygons or nodes");
            self.actions.extend(shown.inner.inner.flatten().map(|chosen| Action::Edit(Change::AssignMaterial(chosen))));
            if widgets::icon_button(ui, Icon::PLUS, "New material", None, widgets::ROW_HEIGHT)
                .on_hover_text("Assign a new material, which starts as a copy of this one")
                .clicked()
            {
                self.act(Action::Edit(Change::AssignNewMaterial(Box::new(editor.fresh_material(id)))));
            }
        });
        let Some(id) = id else {
            return widgets::hint(ui, "It is drawn with the default material. Add a new one to change its look.");
        };
        let mut edited = material.clone();
        material_fields(ui, id, &mut edited);
        if edited != *material {
            self.act(Action::Preview(Change::SetMaterial(id, Box::new(edited))));
        }
        if model.materials.iter().any(|&other| other != Some(id)) {
            widgets::hint(ui, "This node has other materials too. Click a polygon to see its own.");
        }
    }
}

fn material_fields(ui: &mut Ui, id: MaterialId, material: &mut Material) {
    if let Some(name) = row(ui, "Name", |ui| widgets::text_field(ui, "Material name", id, &material.name)) {
        material.name = name;
    }
    row(ui, "Colour", |ui| {
        material.base_color = color(ui, "Base colour", material.base_color.truncate()).extend(material.base_color.w);
        ui.add_space(8.0);
        ui.weak("Emission");
        material.emissive = color(ui, "Emission", material.emissive);
    });
    share_slider(ui, "Metallic", &mut material.metallic);
    share_slider(ui, "Roughness", &mut material.roughness);
    let mask = if let AlphaMode::Mask(_) = material.alpha_mode { material.alpha_mode } else { AlphaMode::Mask(0.5) };
    let modes = [
        (AlphaMode::Opaque, "Solid", "Alpha is ignored"),
        (mask, "Mask", "Alpha below the cutoff is cut out"),
        (AlphaMode::Blend, "Blend", "Alpha lets what is behind show through"),
    ];
    material.alpha_mode = row(ui, "Alpha", |ui| choice(ui, material.alpha_mode, &modes)).unwrap_or(material.alpha_mode);
    if material.alpha_mode != AlphaMode::Opaque {
        share_slider(ui, "Opacity", &mut material.base_color.w);
    }
    if let AlphaMode::Mask(cutoff) = &mut material.alpha_mode {
        share_slider(ui, "Cutoff", cutoff);
    }
    row(ui, "", |ui| ui.checkbox(&mut material.two_sided, "Two-sided"));
}

/// These controls round what they merely show, so a value is taken only when the user has changed it.
fn color(ui: &mut Ui, name: &str, linear: Vec3) -> Vec3 {
    ui.spacing_mut().interact_size.x = 40.0;
    let mut edited = linear.to_array();
    if ui.color_edit_button_rgb(&mut edited).accessible_name(name).changed() {
        Vec3::from(edited).clamp(Vec3::ZERO, Vec3::ONE)
    } else {
        linear
    }
}

fn share_slider(ui: &mut Ui, name: &str, value: &mut f32) {
    row(ui, name, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - 50.0;
        let mut slid = *value;
        let changed = ui
            .add(Slider::new(&mut slid, 0.0..=1.0).show_value(false).clamping(SliderClamping::Edits))
            .accessible_name(format!("{name} slider"))
            .changed();
        let typed = widgets::number(ui, name, f64::from(*value), 0.005, ui.available_width().floor())
            .map(|typed| typed.clamp(0.0, 1.0) as f32);
        *value = typed.unwrap_or(if changed { slid } else { *value });
    });
}
