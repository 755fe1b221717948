//! The Library tab: a folder's models as tiles, to click or drag into the viewport.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Button, Color32, Rect, ScrollArea, Sense, TextEdit, TextureHandle, Ui, WidgetInfo, pos2, vec2};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use crate::editor::{Action, Command, LibraryAction, ListedModel, Thumbnail, Use, is_copy_of};
use crate::formats::text::printable;
use crate::ui::icons::Icon;
use crate::ui::previews::{WHOLE, upload};
use crate::ui::widgets::{self, ROW_HEIGHT};
use crate::ui::{Panels, theme};

const PICTURE: f32 = 72.0;
pub(super) const TILE: egui::Vec2 = vec2(96.0, PICTURE + 20.0);

#[derive(Default)]
pub(super) struct Memory {
    search: String,
    /// Those that were in view in the last frame, by their pictures' addresses.
    textures: FxHashMap<usize, (Arc<RgbaImage>, TextureHandle)>,
}

/// What a drag from a tile carries. The editor holds the part itself.
pub(in crate::ui) struct DraggedPart;

impl Panels<'_> {
    /// From right to left.
    pub(super) fn library_controls(&mut self, ui: &mut Ui) {
        let Some(folder) = &self.editor.library.folder else { return };
        let choose = widgets::icon_button(ui, Icon::GROUP, Command::ChooseLibrary.label(), None, ROW_HEIGHT);
        if choose.on_hover_text(format!("{}\nChoose another folder", printable(&folder.to_string_lossy()))).clicked() {
            self.act(Action::Run(Command::ChooseLibrary));
        }
        if widgets::icon_button(ui, Icon::LOOP, "Read the folder again", None, ROW_HEIGHT)
            .on_hover_text("Read the folder again")
            .clicked()
        {
            self.act(Action::Library(LibraryAction::Refresh));
        }
        let field = TextEdit::singleline(&mut self.memory.drawer.library.search).hint_text("Search");
        ui.add(field.desired_width((ui.available_width() - 12.0).clamp(10.0, 160.0))).accessible_name("Search parts");
    }

    pub(super) fn library(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let listing = match &self.editor.library.listing {
            Some(Ok(listing)) if !listing.models.is_empty() => listing,
            None if self.editor.library.folder.is_some() => return widgets::hint(ui, "Reading the folder…"),
            other => {
                let text = match other {
                    Some(Err(cause)) => &printable(cause),
                    Some(Ok(_)) => "There are no models in that folder.",
                    None => {
                        "Choose a folder of models. Then click one to stamp copies of it, or drag it into the viewport."
                    }
                };
                widgets::hint(ui, text);
                return self.command_button(ui, "Choose a folder…", Command::ChooseLibrary);
            }
        };
        let search = self.memory.drawer.library.search.to_lowercase();
        let fits = |(_, model): &(usize, &ListedModel)| {
            search.split_whitespace().all(|word| model.place.to_lowercase().contains(word))
        };
        let found: Vec<_> = listing.models.iter().enumerate().filter(fits).collect();
        if found.is_empty() {
            widgets::hint(ui, "No part matches.");
        }
        if listing.is_cut_short {
            widgets::hint(ui, "This folder holds too much to list: choose one inside it.");
        }
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        let columns = (((ui.available_width() - 8.0) / (TILE.x + 2.0)) as usize).max(1);
        let (mut kept, mut wanted) = (std::mem::take(&mut self.memory.drawer.library.textures), Vec::new());
        let area = ScrollArea::vertical()
            .id_salt(("parts", &self.editor.library.folder))
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, TILE.y, found.len().div_ceil(columns), |ui, rows| {
            for row in found.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for &(index, model) in row {
                        let texture = match &model.thumbnail {
                            Thumbnail::Ready(picture) => {
                                let key = Arc::as_ptr(picture).addr();
                                let entry =
                                    kept.remove(&key).unwrap_or_else(|| (picture.clone(), upload(ui, picture, false)));
                                Some(self.memory.drawer.library.textures.entry(key).or_insert(entry).1.id())
                            }
                            _ => None,
                        };
                        wanted.extend(matches!(model.thumbnail, Thumbnail::NotAskedFor).then_some(index));
                        let neighbours = [index.wrapping_sub(1), index + 1].map(|other| listing.models.get(other));
                        let has_namesake = neighbours.into_iter().flatten().any(|other| other.name == model.name);
                        self.tile(ui, model, if has_namesake { &model.place } else { &model.name }, texture);
                    }
                });
            }
        });
        if !wanted.is_empty() {
            self.act(Action::Library(LibraryAction::AskForThumbnails(wanted)));
        }
    }

    fn tile(&mut self, ui: &mut Ui, model: &ListedModel, name: &str, texture: Option<egui::TextureId>) {
        let (editor, (_, rect)) = (self.editor, ui.allocate_space(TILE));
        let is_held = editor.tools.stamp.as_ref().is_some_and(|stamp| stamp.part.path == model.path);
        let response = ui.interact(rect, egui::Id::unique(("part", &model.path)), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_held, format!("Part {}", model.place)));
        widgets::paint_highlight(ui, &response, is_held);
        let picture =
            Rect::from_center_size(rect.center_top() + vec2(0.0, PICTURE * 0.5 + 2.0), vec2(PICTURE, PICTURE));
        let tip = match (&model.thumbnail, texture) {
            (Thumbnail::Failed(cause), _) => {
                Icon::CLOSE.paint(ui.painter(), picture.center(), 24.0, ui.visuals().warn_fg_color);
                cause
            }
            (_, Some(texture)) => {
                ui.painter().image(texture, picture, WHOLE, Color32::WHITE);
                &model.place
            }
            _ => {
                Icon::MESH.paint(
                    ui.painter(),
                    picture.center(),
                    28.0,
                    ui.visuals().weak_text_color().gamma_multiply(0.5),
                );
                &model.place
            }
        };
        let is_selected = editor.selection.active().is_some_and(|node| is_copy_of(editor.scene(), node, &model.name));
        let color = if is_selected { theme::of(ui).accent } else { ui.visuals().text_color() };
        let caption = Rect::from_min_max(pos2(rect.left() + 2.0, picture.bottom()), rect.max - vec2(2.0, 2.0));
        widgets::paint_name(ui, caption, Align2::CENTER_CENTER, name, 11.5, color);

        let take = |purpose| Action::Library(LibraryAction::Take(model.path.clone(), purpose));
        if response.drag_started_by(egui::PointerButton::Primary) {
            response.dnd_set_drag_payload(DraggedPart);
            self.act(take(Use::Hold));
        } else if response.clicked() {
            self.act(if is_held { Action::Library(LibraryAction::Drop(None)) } else { take(Use::Hold) });
        }
        response.on_hover_text(printable(tip)).context_menu(|ui| {
            if ui.add_enabled(!editor.selection.is_empty(), Button::new("Replace the selection by this")).clicked() {
                self.act(take(Use::Replace));
            }
            if ui.button("Select its copies").clicked() {
                self.act(Action::Library(LibraryAction::SelectCopies(model.name.clone())));
            }
        });
    }
}
