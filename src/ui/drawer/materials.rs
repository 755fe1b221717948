//! The Materials tab: all materials and images as tiles, to open in the inspector or to drag onto a surface.

use egui::accesskit::Role;
use egui::{Align2, Button, Rect, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, pos2, vec2};

use crate::editor::{Action, Command, Focus, MaterialAction};
use crate::formats::text::printable;
use crate::scene::{ItemKey, MaterialId, Owner};
use crate::ui::{Panels, usage, widgets};

const PICTURE: f32 = 64.0;
pub(super) const TILE: egui::Vec2 = vec2(100.0, PICTURE + 36.0);

/// What a drag from a tile carries.
pub(in crate::ui) struct DraggedItem(pub ItemKey);

impl Panels<'_> {
    /// From right to left.
    pub(super) fn materials_controls(&mut self, ui: &mut Ui) {
        self.command_button(ui, "Size…", Command::FileSize);
        if ui.available_width() > 200.0 {
            self.variant_chooser(ui, "Shown variant", 110.0);
        }
        let field = TextEdit::singleline(&mut self.memory.drawer.item_search).hint_text("Search");
        ui.add(field.desired_width((ui.available_width() - 12.0).clamp(10.0, 160.0)))
            .accessible_name("Search materials and images");
    }

    pub(super) fn materials(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let (scene, search) = (self.editor.scene(), self.memory.drawer.item_search.to_lowercase());
        let fits = |&item: &ItemKey| {
            let text =
                std::cell::LazyCell::new(|| format!("{} {}", item.0.word(), usage::label(scene, item).to_lowercase()));
            search.split_whitespace().all(|word| text.contains(word))
        };
        let all = [Owner::Material, Owner::Image]
            .into_iter()
            .flat_map(|owner| scene.live(owner).map(move |index| (owner, index)));
        let found: Vec<_> = all.filter(fits).collect();
        if found.is_empty() {
            let none_yet = "There are no materials yet. Select a mesh, and add one in the inspector.";
            return widgets::hint(ui, if search.is_empty() { none_yet } else { "No material or image matches." });
        }
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        // The drawer is one row high at first, so only the bar tells that there are more.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let columns = (((ui.available_width() - 12.0) / (TILE.x + 2.0)) as usize).max(1);
        let area = ScrollArea::vertical().id_salt("materials").auto_shrink(false).min_scrolled_height(0.0);
        let shown = self.editor.workspace().shown_item();
        let is_new = std::mem::replace(&mut self.memory.drawer.revealed_item, shown) != shown;
        area.show_rows(ui, TILE.y, found.len().div_ceil(columns), |ui, rows| {
            if let Some(place) = found.iter().position(|&item| is_new && Some(item) == shown) {
                let down = ((place / columns) as f32 - rows.start as f32) * (TILE.y + 2.0);
                ui.scroll_to_rect(Rect::from_min_size(ui.max_rect().min + vec2(0.0, down), TILE), None);
            }
            for row in found.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| row.iter().for_each(|&item| self.item_tile(ui, item)));
            }
        });
    }

    fn item_tile(&mut self, ui: &mut Ui, item @ (owner, index): ItemKey) {
        let (workspace, (_, rect)) = (self.editor.workspace(), ui.allocate_space(TILE));
        let (name, is_shown) = (usage::label(workspace.scene(), item), workspace.shown_item() == Some(item));
        let response = ui.interact(rect, egui::Id::unique(("item", owner.word(), index)), Sense::click_and_drag());
        let kind = if owner == Owner::Image { "Image" } else { "Material" };
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_shown, format!("{kind} {name}")));
        widgets::paint_highlight(ui, &response, is_shown);
        let picture =
            Rect::from_center_size(rect.center_top() + vec2(0.0, PICTURE * 0.5 + 3.0), vec2(PICTURE, PICTURE));
        self.paint_preview(ui, picture, item);
        let line =
            |top: f32| Rect::from_min_size(pos2(rect.left() + 2.0, picture.bottom() + top), vec2(TILE.x - 4.0, 15.0));
        let figures = self.users_and_size(item);
        widgets::paint_name(ui, line(2.0), Align2::CENTER_CENTER, &name, 11.5, ui.visuals().text_color());
        widgets::paint_text(ui, line(16.0), Align2::CENTER_CENTER, &figures, 10.5, ui.visuals().weak_text_color());
        response.dnd_set_drag_payload(DraggedItem(item));
        if let Some(at) = ui.ctx().pointer_latest_pos().filter(|_| response.dragged()) {
            let mut above =
                ui.new_child(egui::UiBuilder::new().layer_id(egui::LayerId::new(egui::Order::Tooltip, response.id)));
            above.set_clip_rect(ui.ctx().content_rect());
            self.paint_preview(&above, Rect::from_min_size(at + vec2(12.0, -36.0), vec2(36.0, 36.0)), item);
        }
        if response.clicked() || response.secondary_clicked() {
            self.act(Action::Material(MaterialAction::Focus(Focus::Item(item))));
        }
        let tip = |ui: &mut Ui| {
            let pixels = if owner == Owner::Image {
                format!("{}, ", usage::pixels_of(workspace.scene(), index))
            } else {
                String::new()
            };
            ui.label(format!("{}\n{pixels}{figures}", printable(&name)));
        };
        response.on_hover_ui(tip).context_menu(|ui| self.item_buttons(ui, item));
    }

    /// For the item that the inspector shows.
    pub(in crate::ui) fn item_buttons(&mut self, ui: &mut Ui, (owner, index): ItemKey) {
        let workspace = self.editor.workspace();
        if owner == Owner::Image {
            self.extract_button(ui, index);
        } else {
            if ui.add_enabled(!workspace.selection.is_empty(), Button::new("Assign to the selection")).clicked() {
                self.act(Action::Edit(workspace.assign_material(MaterialId::at(index))));
            }
            self.command_button(ui, "Duplicate", Command::DuplicateMaterial);
        }
        self.command_button(ui, "Rename…", Command::RenameItem);
        self.command_button(ui, "Select its users", Command::SelectUsers);
        self.command_button(ui, "Delete", Command::DeleteItem);
    }
}
