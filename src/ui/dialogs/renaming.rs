//! Renaming several nodes at once.

use egui::{Label, RichText, TextEdit, Ui};

use crate::editor::{Action, operations, words};
use crate::scene::FreshNames;
use crate::ui::names::for_painting;
use crate::ui::{Panels, widgets};

const SHOWN: usize = 4;

impl Panels<'_> {
    pub(super) fn renaming_form(&mut self, ui: &mut Ui) {
        let (editor, form) = (self.editor, &mut self.memory.form);
        let (scene, nodes) = (editor.scene(), editor.selection.nodes());
        let kinds = [
            (0, "Pattern", "New names, in the order in which they were selected"),
            (1, "Find and replace", "A change within each name"),
        ];
        form.choice = ui.horizontal(|ui| widgets::choice(ui, form.choice, &kinds)).inner.unwrap_or(form.choice);
        let replaces = form.choice == 1;
        let initial = || format!("{} ##", FreshNames::stem(scene.name(nodes[nodes.len() - 1])));
        let (_, mut entered) = self.entry(ui, if replaces { "Find" } else { "New names" }, initial);
        let form = &mut self.memory.form;
        if replaces {
            let field =
                TextEdit::singleline(&mut form.replacement).hint_text("Replace by").desired_width(f32::INFINITY);
            ui.add(field.margin(egui::Margin::symmetric(6, 5))).accessible_name("Replace by");
            entered |= ui.input(|input| input.key_pressed(egui::Key::Enter));
        } else {
            widgets::hint(ui, "# counts from 1, and ## from 01. * is the old name.");
        }
        let (typed, replacement) = (form.text.clone(), form.replacement.clone());
        let names = |nodes: &[_]| match typed.as_str() {
            "" => nodes.iter().map(|&node| scene.name(node).to_owned()).collect(),
            sought if replaces => nodes.iter().map(|&node| scene.name(node).replace(sought, &replacement)).collect(),
            pattern => operations::names_by_pattern(scene, editor.selection.nodes(), pattern, nodes.len()),
        };
        let first = &nodes[..nodes.len().min(SHOWN)];
        for (&node, name) in first.iter().zip(names(first)) {
            let change =
                format!("{}  ›  {}", for_painting(&self.editor.document.label(node), 60), for_painting(&name, 60));
            ui.add(Label::new(RichText::new(change).size(12.0)).truncate());
        }
        if nodes.len() > SHOWN {
            widgets::hint(ui, &format!("and {} more", words::count(nodes.len() - SHOWN)));
        }
        if self.buttons(ui, &["Rename"]).is_some() || entered {
            self.actions.extend([Action::Edit(operations::rename_all(scene, nodes, names(nodes))), Action::Show(None)]);
        }
    }
}
