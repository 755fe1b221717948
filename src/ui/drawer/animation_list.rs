//! The list to choose an animation from, with its search and its edits.

use egui::{Button, ComboBox, Key, PopupCloseBehavior, ScrollArea, TextEdit, Ui, vec2};

use crate::editor::words::number;
use crate::editor::{Action, Command, PlayAction};
use crate::scene::{AnimationId, Owner};
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

const LIST_WIDTH: f32 = 260.0;
const LIST_HEIGHT: f32 = 280.0;

impl Panels<'_> {
    fn animation_label(&self, animation: AnimationId) -> String {
        for_painting(&self.editor.scene().item_label(Owner::Animation, animation.index()), 120)
    }

    pub(super) fn animation_chooser(&mut self, ui: &mut Ui, shown: AnimationId) {
        let width = (ui.available_width() * 0.26).clamp(90.0, 220.0);
        let chooser = ComboBox::from_id_salt("animation")
            .selected_text(self.animation_label(shown))
            .width(width)
            .height(f32::INFINITY)
            .truncate()
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let list = ui.allocate_ui(vec2(width, widgets::ROW_HEIGHT), |ui| {
            chooser.show_ui(ui, |ui| self.animation_list(ui, shown))
        });
        if list.inner.inner.is_none() {
            self.memory.drawer.search.clear();
        }
        list.inner.response.accessible_name("Animation");
    }

    fn animation_list(&mut self, ui: &mut Ui, shown: AnimationId) {
        ui.set_width(LIST_WIDTH);
        let document = &self.editor.document;
        let field = TextEdit::singleline(&mut self.memory.drawer.search).hint_text("Search").desired_width(LIST_WIDTH);
        let field = ui.add(field).accessible_name("Search animations");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !is_entered && ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let search = self.memory.drawer.search.to_lowercase();
        let matches = |&(id, name): &(AnimationId, &str)| {
            let text = format!("{} {}", document.animation_number(id), name.to_lowercase());
            search.split_whitespace().all(|word| text.contains(word))
        };
        let found: Vec<_> = document.animations().filter(matches).map(|(id, _)| id).collect();
        let mut chosen = found.first().copied().filter(|_| is_entered);
        // The list keeps its height through a search, so that the field stays where it is.
        let height = (document.animations().count() as f32 * (widgets::ROW_HEIGHT + ui.spacing().item_spacing.y))
            .min(LIST_HEIGHT);
        let list = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
        list.show_rows(ui, widgets::ROW_HEIGHT, found.len(), |ui, rows| {
            if found.is_empty() {
                widgets::hint(ui, "No animation matches.");
            }
            for &id in &found[rows] {
                let duration = format!("{} s", number(document.duration(id).unwrap_or(0.0), 3));
                let row = Button::selectable(id == shown, self.animation_label(id)).shortcut_text(duration).truncate();
                if ui.add(row.min_size(vec2(ui.available_width(), widgets::ROW_HEIGHT))).clicked() {
                    chosen = Some(id);
                }
            }
        });
        if let Some(id) = chosen {
            self.act(Action::Play(PlayAction::Choose(id)));
            ui.close();
        }
        ui.separator();
        for command in [Command::RenameAnimation, Command::DeleteAnimation, Command::ImportAnimations] {
            self.menu_item(ui, command);
        }
    }
}
