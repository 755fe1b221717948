//! The menu bar, made from the command table. F10 opens it, and the arrow keys go through it.

use egui::containers::menu::MenuState;
use egui::{Button, FocusDirection, Key, MenuBar, Modifiers, Popup, Response, Ui, vec2};

use super::icons::Icon;
use super::{Panels, theme};
use crate::editor::{Action, CameraAction, Command, FileAction, Intent, Menu};
use crate::formats::text::printable;

impl Panels<'_> {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            let menus = Menu::ALL.map(|menu| {
                ui.menu_button(menu.name(), |ui| {
                    let had_submenu = has_open_submenu(ui);
                    scrolled(ui, |ui| self.menu(ui, menu));
                    // In and beside a submenu, left and right close and open that.
                    if had_submenu || has_open_submenu(ui) { None } else { take_step_sideways(ui) }
                })
            });
            let open = menus.iter().enumerate().find_map(|(index, menu)| Some((index, menu.inner?)));
            let is_called = !super::dialogs::is_modal(self.editor)
                && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F10));
            match open {
                Some((index, Some(step))) => enter(ui, &menus[(index + step) % menus.len()].response),
                Some(_) if is_called => Popup::close_all(ui.ctx()),
                None if is_called => enter(ui, &menus[0].response),
                _ => {}
            }
            // A title that kept the focus after its menu has closed would take Space and the arrows from the scene.
            if std::mem::replace(&mut self.memory.was_in_menu, open.is_some()) && !Popup::is_any_open(ui.ctx()) {
                for menu in &menus {
                    menu.response.surrender_focus();
                }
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
        let mut response = ui.add_enabled(self.editor.can_run(command), button);
        if let Some(needs) = command.needs() {
            response = response.on_disabled_hover_text(needs);
        }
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

fn has_open_submenu(ui: &Ui) -> bool {
    MenuState::from_ui(ui, |state, _| state.open_item.is_some())
}

/// How many menus further on, going round, an arrow key leads.
fn take_step_sideways(ui: &Ui) -> Option<usize> {
    let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    let (_, step) =
        [(Key::ArrowRight, 1), (Key::ArrowLeft, Menu::ALL.len() - 1)].into_iter().find(|&(key, _)| is_pressed(key))?;
    ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
    Some(step)
}

fn enter(ui: &Ui, title: &Response) {
    Popup::open_id(ui.ctx(), Popup::default_response_id(title));
    title.request_focus();
    ui.ctx().request_repaint();
}

/// For a menu that may be higher than the window.
fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height = ui.ctx().content_rect().height() - 50.0;
    if height < 720.0 {
        ui.spacing_mut().item_spacing.y = 0.0;
    }
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        content(ui);
        let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
        if let Some(item) = focused.filter(|item| item.gained_focus() && item.layer_id == ui.layer_id()) {
            ui.scroll_to_rect(item.rect, None);
        }
    });
}

/// Leaves room for a tick.
pub(super) fn indented(label: &str) -> (egui::Atom<'static>, String) {
    (egui::AtomExt::atom_size(egui::Atom::default(), vec2(14.0, 14.0)), label.to_owned())
}
