//! The drawer under the viewport.

mod animation_list;
mod scrubber;
mod timeline;

use egui::{Align, Layout, Ui};

use super::icons::Icon;
use super::{Panels, theme, widgets};
use crate::editor::{Action, Command};

#[derive(Default)]
pub(super) struct Memory {
    /// What is typed over the list of animations.
    search: String,
}

impl Panels<'_> {
    pub(super) fn drawer(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let tab = ui.label(widgets::title("Timeline").color(ui.visuals().text_color())).rect;
            ui.painter().hline(tab.x_range(), tab.bottom() + 2.0, (1.5, theme::of(ui).accent));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let close = widgets::icon_button(ui, Icon::CLOSE, "Close the drawer", None, widgets::ROW_HEIGHT);
                if close.on_hover_text(widgets::tooltip(Command::Timeline)).clicked() {
                    self.act(Action::Run(Command::Timeline));
                }
                self.frame_caption(ui);
            });
        });
        self.timeline(ui);
    }
}
