//! The menu bar, made from the command table.

use egui::{Button, MenuBar, Ui, vec2};

use super::icons::Icon;
use super::{Panels, theme};
use crate::editor::{Action, CameraAction, Command, FileAction, Intent, Menu};
use crate::formats::text::printable;

impl Panels<'_> {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            for menu in Menu::ALL {
                ui.menu_button(menu.name(), |ui| scrolled(ui, |ui| self.menu(ui, menu)));
            }
        });
    }

    fn menu(&mut self, ui: &mut Ui, menu: Menu) {
        let mut after_submenu = None;
        for (index, group) in Command::groups().filter(|group| group.menu == menu).enumerate() {
            let is_submenu = !group.title.is_empty();
            if after_submenu.replace(is_submenu).is_some_and(|before| !(before && is_submenu)) {
                ui.separator();
            }
            if is_submenu {
                self.submenu(ui, group.title, group.commands());
            } else {
                for command in group.commands() {
                    self.menu_item(ui, command);
                }
            }
            if (menu, index) == (Menu::File, 0) {
                ui.add_enabled_ui(!self.editor.preferences.recent.is_empty(), |ui| {
                    ui.menu_button(indented("Open recent"), |ui| self.recent_files(ui))
                });
            }
        }
        if menu == Menu::View {
            ui.menu_button(indented("Look through"), |ui| scrolled(ui, |ui| self.viewpoints(ui)));
        }
    }

    pub(super) fn submenu(&mut self, ui: &mut Ui, title: &str, commands: impl IntoIterator<Item = Command>) {
        ui.menu_button(indented(title), |ui| {
            for command in commands {
                self.menu_item(ui, command);
            }
        });
    }

    pub(super) fn menu_item(&mut self, ui: &mut Ui, command: Command) {
        let button = Button::new(indented(command.label())).shortcut_text(command.shortcut_text());
        let response = ui.add_enabled(self.editor.can_run(command), button);
        if self.editor.is_on(command) == Some(true) {
            Icon::TICK.paint(ui.painter(), response.rect.left_center() + vec2(10.0, 0.0), 12.0, theme::of(ui).accent);
        }
        if response.clicked() {
            self.act(Action::Run(command));
            ui.close();
        }
    }

    fn recent_files(&mut self, ui: &mut Ui) {
        for path in &self.editor.preferences.recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui.button(printable(&name)).on_hover_text(path.to_string_lossy()).clicked() {
                self.act(Action::File(FileAction::Guard(Intent::Open(vec![path.clone()]))));
            }
        }
    }

    /// The stored views and the scene's own cameras.
    pub(super) fn viewpoints(&mut self, ui: &mut Ui) {
        let scene = self.editor.scene();
        for (index, view) in scene.views.iter().enumerate() {
            ui.horizontal(|ui| {
                if super::widgets::icon_button(ui, Icon::CLOSE, "Forget this view", None, 18.0)
                    .on_hover_text("Forget this view")
                    .clicked()
                {
                    self.act(Action::Edit(crate::editor::operations::forget_view(index)));
                }
                if ui.button(printable(&view.name)).clicked() {
                    self.act(Action::Camera(CameraAction::Recall(index)));
                }
            });
        }
        let cameras = self
            .editor
            .stage()
            .landmarks
            .iter()
            .filter(|&&id| scene.node(id).is_some_and(|node| node.camera.is_some()));
        for &camera in cameras.take(200) {
            if ui.button(indented(&printable(&format!("Camera: {}", self.editor.document.label(camera))))).clicked() {
                self.act(Action::Camera(CameraAction::LookThrough(camera)));
            }
        }
        self.menu_item(ui, Command::StoreView);
        self.menu_item(ui, Command::AddCamera);
    }
}

/// For a menu that may be higher than the window.
fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height = ui.ctx().content_rect().height() - 50.0;
    if height < 720.0 {
        ui.spacing_mut().item_spacing.y = 0.0;
    }
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, content);
}

/// Leaves room for a tick.
pub(super) fn indented(label: &str) -> (egui::Atom<'static>, String) {
    (egui::AtomExt::atom_size(egui::Atom::default(), vec2(14.0, 14.0)), label.to_owned())
}
