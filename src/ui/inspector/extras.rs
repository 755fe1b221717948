//! `extras` as a tree to read and edit.

use egui::{CollapsingHeader, Ui};
use serde_json::{Value, json};

use super::holders::Holders;
use crate::scene::property::at;
use crate::scene::{Edit, Pointer};
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, DIFFERS, ROW_HEIGHT};

const MOST_MEMBERS: usize = 200;
/// The keys of so many of the selected things are listed.
const MOST_LISTED_HOLDERS: usize = 200;

/// Text stays text. In any other field JSON is read as such, and the rest as text.
fn typed_value(typed: &str, was: Option<&Value>) -> Value {
    if was.is_some_and(Value::is_string) {
        json!(typed)
    } else {
        serde_json::from_str(typed).unwrap_or_else(|_| json!(typed))
    }
}

fn pointer_to(item: Pointer, keys: &[&str]) -> Pointer {
    keys.iter().fold(item, |pointer, key| pointer.key(key))
}

impl<'a> Panels<'a> {
    /// It starts open if there is something in it.
    pub(super) fn extras_section(&mut self, ui: &mut Ui, title: &str, holders: &Holders) {
        let first = self.extras_at(holders, &["extras"]).next();
        let header = CollapsingHeader::new(widgets::title(title))
            .id_salt((title, first.is_some()))
            .default_open(first.is_some());
        header.show_unindented(ui, |ui| match first {
            Some(plain) if !plain.is_object() && !plain.is_array() => self.member_row(ui, holders, &["extras"], plain),
            _ => self.members(ui, holders, &["extras"]),
        });
    }

    /// What the holders have there, as far as they have something.
    fn extras_at<'b>(&self, holders: &'b Holders, keys: &'b [&str]) -> impl Iterator<Item = &'a Value> + use<'a, 'b> {
        let scene = self.editor.scene();
        holders
            .some(self.editor, MOST_LISTED_HOLDERS)
            .filter_map(move |index| at(scene.properties(holders.owner, index)?.json(), keys))
    }

    fn members(&mut self, ui: &mut Ui, holders: &Holders, keys: &[&str]) {
        let (mut members, mut is_list) = (Vec::<(String, &Value)>::new(), false);
        for value in self.extras_at(holders, keys) {
            is_list |= value.is_array();
            let items =
                value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
            let named = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
            for (key, member) in items.chain(named).take(MOST_MEMBERS + 1) {
                if members.len() <= MOST_MEMBERS && members.iter().all(|known| known.0 != key) {
                    members.push((key, member));
                }
            }
        }
        for (key, member) in members.iter().take(MOST_MEMBERS) {
            let keys = &[keys, &[key.as_str()]].concat();
            if member.is_object() || member.is_array() {
                self.branch(ui, holders, keys);
            } else {
                self.member_row(ui, holders, keys, member);
            }
        }
        if members.len() > MOST_MEMBERS {
            widgets::hint(ui, "There are more. raypick get prints them all.");
        }
        self.new_member_row(ui, holders, keys, is_list);
    }

    fn branch(&mut self, ui: &mut Ui, holders: &Holders, keys: &[&str]) {
        let id = ui.make_persistent_id((holders.owner.word(), keys));
        let header = egui::collapsing_header::CollapsingState::load_with_default_open(ui.ctx(), id, keys.len() < 3)
            .show_header(ui, |ui| {
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    self.remove_button(ui, holders, keys);
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        ui.add(egui::Label::new(for_painting(keys[keys.len() - 1], 60)).truncate())
                    });
                })
            });
        header.body(|ui| self.members(ui, holders, keys));
    }

    fn member_row(&mut self, ui: &mut Ui, holders: &Holders, keys: &[&str], value: &Value) {
        let (scene, path) = (self.editor.scene(), keys.join("/"));
        let differs = self.differs(holders, &path, |index| {
            scene.properties(holders.owner, index).and_then(|all| at(all.json(), keys))
        });
        let text = if differs { String::new() } else { value.as_str().map_or(value.to_string(), str::to_owned) };
        let typed = widgets::row(ui, &for_painting(keys[keys.len() - 1], 60), |ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.remove_button(ui, holders, keys);
                widgets::hinted_text_field(
                    ui,
                    (&path, if differs { DIFFERS } else { "" }),
                    (holders.owner.word(), holders.first),
                    &text,
                )
            })
        });
        if let Some(typed) = typed.inner {
            self.set_extra(holders, keys, &typed_value(&typed, Some(value)));
        }
    }

    fn remove_button(&mut self, ui: &mut Ui, holders: &Holders, keys: &[&str]) {
        let path = keys.join("/");
        if widgets::icon_button(ui, Icon::CLOSE, &format!("Remove {path}"), None, ROW_HEIGHT)
            .on_hover_text("Remove")
            .clicked()
        {
            self.change(holders, &format!("Remove {path} of"), &format!("remove {path}"), |_, item| {
                [Edit::Unset(pointer_to(item, keys))]
            });
        }
    }

    fn new_member_row(&mut self, ui: &mut Ui, holders: &Holders, keys: &[&str], is_list: bool) {
        let (name, hint) =
            (format!("Add to {}", keys.join("/")), if is_list { "Add a value" } else { "Add: key = value" });
        let Some(typed) = widgets::hinted_text_field(ui, (&name, hint), holders.owner.word(), "") else { return };
        let (key, value) = if is_list { ("-", typed.as_str()) } else { typed.split_once('=').unwrap_or((&typed, "")) };
        if !key.trim().is_empty() {
            self.set_extra(holders, &[keys, &[key.trim()]].concat(), &typed_value(value.trim(), None));
        }
    }

    fn set_extra(&mut self, holders: &Holders, keys: &[&str], value: &Value) {
        let path = keys.join("/");
        self.change(holders, &format!("Set {path} of"), &path, |_, item| {
            [Edit::Set(pointer_to(item, keys), value.clone())]
        });
    }
}
