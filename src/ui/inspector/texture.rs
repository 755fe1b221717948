//! A material's texture slot: its picture, what can be done with it, and its coordinates and sampler.

use egui::accesskit::Role;
use egui::{Align2, ComboBox, Popup, Rect, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use serde_json::{Value, json};

use super::holders::Holders;
use super::properties::full_name;
use crate::editor::{Action, Command, FileAction, PathPurpose};
use crate::formats::image_extension;
use crate::scene::property::as_typed;
use crate::scene::{Edit, ImageId, MapKind, Owner, Pointer, Property, TextureMap};
use crate::ui::drawer::DraggedItem;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, DIFFERS, LABEL_WIDTH, ROW_HEIGHT, row};
use crate::ui::{Panels, theme, usage};

const PICTURE: f32 = 36.0;
const WRAPS: &[(u64, &str)] = &[(10497, "Repeat"), (33071, "Clamp"), (33648, "Mirror")];
const FILTERS: &[(u64, &str)] = &[
    (9729, "Smooth"),
    (9728, "Nearest"),
    (9987, "Smooth, mipmaps"),
    (9986, "Nearest, mipmaps"),
    (9985, "Smooth, one mipmap"),
    (9984, "Nearest, one mipmap"),
];

impl Panels<'_> {
    /// The image that a material's slot shows: the first that can be read, or else the first.
    fn image_in(&self, material: usize, slot: Property) -> Option<usize> {
        let scene = self.editor.scene();
        let images = scene.textures[scene.texture_in((material, slot))?].images.iter().map(|image| image.index());
        images.min_by_key(|&image| scene.images[image].content.is_none())
    }

    fn slot_pointers(&self, materials: &Holders, slot: Property) -> Vec<Pointer> {
        materials.all(self.editor).map(|index| Pointer::to(Owner::Material, index).path(slot.spec().path)).collect()
    }

    fn use_image(&mut self, materials: &Holders, slot: Property, image: usize) {
        self.change_each(materials, "Set a texture of", |material| {
            Edit::UseImage(material.path(slot.spec().path), ImageId::at(image))
        });
    }

    pub(super) fn texture_rows(&mut self, ui: &mut Ui, materials: &Holders, slot: Property, differs: bool) {
        let (scene, name) = (self.editor.scene(), full_name(Owner::Material, slot));
        let (is_filled, image) =
            (scene.materials[materials.first].properties.stated(slot).is_some(), self.image_in(materials.first, slot));
        let (_, whole) =
            ui.allocate_space(vec2(ui.available_width(), if is_filled { PICTURE + 4.0 } else { ROW_HEIGHT }));
        let (label, rect) = whole.split_left_right_at_x(whole.left() + LABEL_WIDTH + 4.0);
        let (weak, is_open) =
            (ui.visuals().weak_text_color(), is_filled && self.memory.inspector.opened_slot == Some(slot));
        widgets::paint_text(ui, label, Align2::LEFT_CENTER, slot.spec().label, 12.0, weak);
        let response = ui.interact(rect, ui.scope_id().with(slot.spec().path), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_open, &name));
        ui.painter().rect_filled(rect, 4.0, ui.visuals().extreme_bg_color);
        widgets::paint_highlight(ui, &response, is_open);
        self.take_drops(ui, whole, materials, slot);
        if !is_filled {
            let text = if differs { DIFFERS } else { "Add an image…" };
            widgets::paint_text(ui, rect.shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, text, 12.0, weak);
            Popup::menu(&response).show(|ui| self.texture_menu(ui, materials, slot, None));
            return;
        }
        let (picture, text) = rect.shrink(2.0).split_left_right_at_x(rect.left() + 2.0 + PICTURE);
        let (title, figures) = text.with_min_x(text.left() + 5.0).split_top_bottom_at_fraction(0.5);
        let (title, corner) = title.split_left_right_at_x(title.right() - 18.0);
        let shown = image.filter(|_| !differs).map(|image| usage::label(scene, (Owner::Image, image)));
        let shown = shown.unwrap_or(if differs { DIFFERS } else { "can't be read" }.into());
        widgets::paint_name(ui, title, Align2::LEFT_CENTER, &shown, 12.0, ui.visuals().text_color());
        if let Some(image) = image {
            self.paint_preview(ui, picture, (Owner::Image, image));
            widgets::paint_text(ui, figures, Align2::LEFT_CENTER, &usage::pixels_of(scene, image), 10.5, weak);
        }
        let more = ui.interact(corner, response.id.with("more"), Sense::click());
        widgets::paint_icon_button(ui, &more, Icon::MORE, &format!("{name} menu"), None, ui.visuals().text_color());
        Popup::menu(&more).show(|ui| self.texture_menu(ui, materials, slot, Some(image)));
        response.context_menu(|ui| self.texture_menu(ui, materials, slot, Some(image)));
        if response
            .on_hover_text("Click for its UV set, transform and sampler. Drop an image here to replace it.")
            .clicked()
        {
            self.memory.inspector.opened_slot = Some(slot).filter(|_| !is_open);
        }
        if is_open {
            self.placement_rows(ui, materials, slot);
            self.sampler_rows(ui, materials, slot);
            ui.separator();
        }
    }

    /// Of an image from the Materials tab. A file's drop is the application's to take.
    fn take_drops(&mut self, ui: &Ui, rect: Rect, materials: &Holders, slot: Property) {
        if !ui.rect_contains_pointer(rect) {
            return;
        }
        let has_files = ui.input(|input| !input.raw.hovered_files.is_empty() || !input.raw.dropped_files.is_empty());
        let dragged = egui::DragAndDrop::payload::<DraggedItem>(ui.ctx()).filter(|item| item.0.0 == Owner::Image);
        if has_files || dragged.is_some() {
            ui.painter().rect_stroke(rect, 4.0, (1.5, theme::of(ui).accent), egui::StrokeKind::Outside);
            self.memory.pointed_slots = Some(self.slot_pointers(materials, slot));
        }
        if let Some(item) = dragged.filter(|_| ui.input(|input| input.pointer.any_released())) {
            self.use_image(materials, slot, item.0.1);
        }
    }

    /// `filled` is `None` for an empty slot, and else has its image if there is one.
    fn texture_menu(&mut self, ui: &mut Ui, materials: &Holders, slot: Property, filled: Option<Option<usize>>) {
        let scene = self.editor.scene();
        if ui.button("From a file…").clicked() {
            ui.close();
            self.act(Action::File(FileAction::AskForPath(PathPurpose::Texture(self.slot_pointers(materials, slot)))));
        }
        let images: Vec<_> = scene.live(Owner::Image).filter(|&image| scene.images[image].content.is_some()).collect();
        let choices = |ui: &mut Ui| {
            for &image in &images {
                if self.preview_choice(ui, (Owner::Image, image), filled == Some(Some(image))) {
                    self.use_image(materials, slot, image);
                }
            }
        };
        ui.add_enabled_ui(!images.is_empty(), |ui| {
            ui.menu_button("From the scene", |ui| {
                ui.set_width(200.0);
                ScrollArea::vertical().max_height(360.0).show(ui, choices)
            })
        });
        let Some(image) = filled else { return };
        if let Some(image) = image {
            self.extract_button(ui, image);
        }
        if !materials.is_alone && ui.button("Show in the UV view").clicked() {
            self.memory.uv_view.map = MapKind::ALL.into_iter().find(|kind| kind.property() == slot);
            self.actions.extend((!self.editor.shows_uvs).then_some(Action::Run(Command::UvView)));
        }
        if ui.button("Clear").clicked() {
            self.change_each(materials, "Clear a texture of", |material| Edit::Unset(material.path(slot.spec().path)));
        }
    }

    pub(in crate::ui) fn extract_button(&mut self, ui: &mut Ui, image: usize) {
        if let Some(content) = &self.editor.scene().images[image].content
            && ui.button("Extract…").clicked()
        {
            ui.close();
            self.act(Action::File(FileAction::AskForPath(PathPurpose::ExtractImage(
                ImageId::at(image),
                image_extension(content),
            ))));
        }
    }

    /// In each material that has the slot filled. `edit` gets the slot's pointer and its JSON.
    fn change_slots(
        &mut self,
        materials: &Holders,
        slot: Property,
        what: &str,
        edit: impl Fn(Pointer, &Value) -> Edit,
    ) {
        let scene = self.editor.scene();
        let of_one = |index: usize, material: Pointer| {
            scene.materials[index].properties.stated(slot).map(|json| edit(material.path(slot.spec().path), json))
        };
        self.change(
            materials,
            &format!("Set a texture's {} in", what.to_lowercase()),
            &format!("{} {what}", slot.spec().path),
            of_one,
        );
    }

    fn placement_rows(&mut self, ui: &mut Ui, materials: &Holders, slot: Property) {
        let json = self.editor.scene().value(Owner::Material, materials.first, slot);
        let set = |pointer: Pointer, property: Property, value: Value| {
            Edit::Set(pointer.path(&property.keys().join("/")), value)
        };
        let sets = [(0, "First", "TEXCOORD_0"), (1, "Second", "TEXCOORD_1")];
        if let Some(chosen) = row(ui, "UV set", |ui| widgets::choice(ui, TextureMap::stated_uv_set(&json), &sets)) {
            self.change_slots(materials, slot, "UV set", |pointer, own| {
                let is_overridden = Property::TransformedTexCoord.stated_in(own).is_some();
                set(
                    pointer,
                    if is_overridden { Property::TransformedTexCoord } else { Property::TexCoord },
                    json!(chosen),
                )
            });
        }
        for property in [Property::TextureOffset, Property::TextureScale] {
            let (label, pair) = (property.spec().label, property.numbers_in::<2>(&json));
            let typed = row(ui, label, |ui| {
                let width = widgets::share(ui, 2);
                let field = |(lane, letter): (usize, &str)| {
                    Some((
                        lane,
                        widgets::number(
                            ui,
                            &format!("Texture {} {letter}", label.to_lowercase()),
                            as_typed(pair[lane]),
                            0.005,
                            width,
                        )?,
                    ))
                };
                ["U", "V"].into_iter().enumerate().filter_map(field).last()
            });
            if let Some((lane, number)) = typed {
                self.change_slots(materials, slot, label, |pointer, own| {
                    let mut pair = property.numbers_in::<2>(own).map(as_typed);
                    pair[lane] = number;
                    set(pointer, property, json!(pair))
                });
            }
        }
        let (label, degrees) =
            (Property::TextureRotation.spec().label, as_typed(Property::TextureRotation.number_in(&json)).to_degrees());
        if let Some(degrees) =
            row(ui, label, |ui| widgets::number(ui, "Texture rotation", degrees, 0.2, widgets::share(ui, 2)))
        {
            self.change_slots(materials, slot, "rotation", |pointer, _| {
                set(pointer, Property::TextureRotation, json!(degrees.to_radians()))
            });
        }
    }

    fn sampler_rows(&mut self, ui: &mut Ui, materials: &Holders, slot: Property) {
        let scene = self.editor.scene();
        let Some(texture) = scene.texture_in((materials.first, slot)) else { return };
        let rows = [
            (Property::WrapS, WRAPS, 0),
            (Property::WrapT, WRAPS, 0),
            (Property::MagFilter, &FILTERS[..2], 0),
            (Property::MinFilter, FILTERS, 2),
        ];
        for (property, choices, usual) in rows {
            let stated = scene.textures[texture]
                .sampler
                .map(|sampler| scene.samplers[sampler.index()].properties.number(property) as u64);
            let current = choices.iter().find(|choice| Some(choice.0) == stated).unwrap_or(&choices[usual]);
            let label = property.spec().label;
            let chosen = row(ui, label, |ui| {
                let list =
                    ComboBox::from_id_salt(label).selected_text(current.1).width(ui.available_width()).truncate();
                let shown = list.show_ui(ui, |ui| {
                    choices.iter().filter(|&choice| ui.selectable_label(choice == current, choice.1).clicked()).last()
                });
                shown.response.accessible_name(label);
                shown.inner.flatten()
            });
            if let Some(&(code, _)) = chosen {
                self.change_slots(materials, slot, "sampler", |pointer, _| {
                    Edit::SetSampler(pointer, json!({property.spec().path: code}))
                });
            }
        }
    }
}
