//! The drawer under the viewport.

mod animation_list;
mod changes;
mod library;
mod materials;
mod problems;
mod rows;
mod scrubber;
mod timeline;

pub(super) use changes::tint_color;
use egui::{Align, Button, Layout, Panel, Ui};
pub(super) use library::DraggedPart;
pub(super) use materials::DraggedItem;

use super::icons::Icon;
use super::{Panels, framed, theme, widgets};
use crate::editor::{Action, Command, Tab};

const TABS: [(Tab, &str, Command); 5] = [
    (Tab::Timeline, "Timeline", Command::Timeline),
    (Tab::Library, "Library", Command::Library),
    (Tab::Materials, "Materials", Command::Materials),
    (Tab::Problems, "Problems", Command::Problems),
    (Tab::Changes, "Changes", Command::Changes),
];

#[derive(Default)]
pub(super) struct Memory {
    /// What is typed over the list of animations.
    search: String,
    library: library::Memory,
    /// Likewise over the materials and images.
    item_search: String,
    /// The material or image that was last brought into view.
    revealed_item: Option<crate::scene::ItemKey>,
}

impl Panels<'_> {
    pub(super) fn drawer(&mut self, ui: &mut Ui, open: Tab) {
        let (tile, frame) = (if open == Tab::Materials { materials::TILE } else { library::TILE }, framed(ui, 8, 5));
        let least = tile.y + 38.0;
        let panel = match open {
            Tab::Timeline => Panel::bottom("timeline").resizable(false),
            _ => Panel::bottom(TABS[open as usize].1)
                .resizable(true)
                .default_size(if matches!(open, Tab::Problems | Tab::Changes) { least + 40.0 } else { least })
                .size_range(least..=(ui.available_height() - 300.0).max(least)),
        };
        panel.frame(frame).show(ui, |ui| {
            self.unless_previewing(ui, |panels, ui| {
                ui.horizontal(|ui| panels.tabs(ui, open));
                match open {
                    Tab::Timeline => panels.timeline(ui),
                    Tab::Library => panels.library(ui),
                    Tab::Materials => panels.materials(ui),
                    Tab::Problems => panels.problems(ui),
                    Tab::Changes => panels.changes(ui),
                }
            });
        });
    }

    fn tabs(&mut self, ui: &mut Ui, open: Tab) {
        // Where all would crowd out the open one's controls, the others fold into a menu.
        let is_narrow = ui.available_width() < 620.0;
        for (tab, name, command) in TABS.into_iter().filter(|&(tab, ..)| tab == open || !is_narrow) {
            let title =
                if tab == open { widgets::title(name).color(ui.visuals().text_color()) } else { widgets::title(name) };
            let button = ui.add(Button::new(title).frame(false)).on_hover_text(widgets::tooltip(command));
            if tab == open {
                ui.painter().hline(button.rect.x_range(), button.rect.bottom() - 1.0, (1.5, theme::of(ui).accent));
            } else if button.clicked() {
                self.act(Action::Run(command));
            }
            ui.add_space(6.0);
        }
        if is_narrow {
            let more = widgets::icon_button(ui, Icon::MORE, "Other tabs", None, widgets::ROW_HEIGHT)
                .on_hover_text("Other tabs");
            egui::Popup::menu(&more).show(|ui| TABS.into_iter().for_each(|(.., command)| self.menu_item(ui, command)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (close, command) = (
                widgets::icon_button(ui, Icon::CLOSE, "Close the drawer", None, widgets::ROW_HEIGHT),
                TABS[open as usize].2,
            );
            if close.on_hover_text(widgets::tooltip(command)).clicked() {
                self.act(Action::Run(command));
            }
            match open {
                Tab::Timeline => self.frame_caption(ui),
                Tab::Library => self.library_controls(ui),
                Tab::Materials => self.materials_controls(ui),
                Tab::Problems => self.problems_controls(ui),
                Tab::Changes => self.changes_controls(ui),
            }
        });
    }
}
