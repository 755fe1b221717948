//! What the pose and the skin do to the selected node.

use egui::{Button, Ui, vec2};
use serde_json::json;

use super::holders::Holders;
use crate::editor::words::{number, vector};
use crate::editor::{Action, Command, Operation};
use crate::pick::Combine;
use crate::scene::property::as_typed;
use crate::scene::{Edit, NodeId, Owner, Pointer};
use crate::ui::Panels;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, ROW_HEIGHT, fact};

/// More joints than this have little weight each.
const MOST_JOINTS: usize = 12;
const MOST_WEIGHTS: usize = 200;

impl Panels<'_> {
    /// The pose's animation, if it has a channel for something that is wanted.
    fn driver(&self, is_wanted: impl Fn((Owner, usize), crate::scene::Drive) -> bool) -> Option<String> {
        let (scene, animation) = (self.editor.scene(), self.editor.document.pose()?.animation);
        let drives = scene
            .animation(animation)?
            .played()
            .any(|(target, drive, _)| is_wanted((target.owner, target.index), drive));
        drives.then(|| for_painting(&scene.item_label(Owner::Animation, animation.index()), 60))
    }

    /// It follows the fields, which hold the placement at rest.
    pub(super) fn posed_placement(&mut self, ui: &mut Ui, id: NodeId) {
        let driver = self.driver(|holder, drive| holder == (Owner::Node, id.index()) && drive.is_of_placement());
        let Some((animation, node)) = driver.zip(self.editor.stage().scene.node(id)) else { return };
        widgets::hint(ui, &format!("Those hold at rest. {animation} has it at:"));
        let (translation, rotation, scale) = node.transform.parts();
        let degrees = super::angles::plainest_degrees(rotation);
        for (label, value) in [("Position", translation), ("Rotation", degrees), ("Scale", scale)] {
            fact(ui, label, vector(value.map(|part| (part * 1e4).round() / 1e4), 4));
        }
    }

    /// A click on a joint selects it.
    pub(in crate::ui) fn joint_rows(&mut self, ui: &mut Ui, joints: &[(NodeId, f64)]) {
        for &(joint, weight) in joints.iter().take(MOST_JOINTS) {
            let row = Button::selectable(false, for_painting(&self.editor.document.label(joint), 80));
            let row = row.shortcut_text(number(weight, 3)).truncate().min_size(vec2(ui.available_width(), ROW_HEIGHT));
            if ui.add_enabled(self.editor.stage().shows(joint), row).on_hover_text("Select this joint").clicked() {
                self.act(Action::SelectNodes(vec![joint], Combine::Replace));
            }
        }
    }

    /// The sliders set the weights at rest. While an animation drives the weights, they only show them.
    pub(super) fn weight_rows(&mut self, ui: &mut Ui, nodes: &Holders) {
        let (scene, id) = (self.editor.scene(), NodeId::at(nodes.first));
        let Some(node) = scene.node(id) else { return };
        let driver =
            self.driver(|holder, drive| drive.is_of_weights() && node.weight_holders(id).any(|own| own == holder));
        let weights = self.editor.stage().scene.posed_weights(id);
        if let Some(animation) = &driver {
            widgets::hint(ui, &format!("{animation} drives these."));
            ui.horizontal(|ui| {
                self.command_button(ui, "Back to rest", Command::ToRest);
                if ui.button("Keep as default").on_hover_text("Make these the weights at rest").clicked() {
                    let typed: Vec<_> = weights.iter().map(|&weight| as_typed(weight as f32)).collect();
                    let edit = Edit::Set(Pointer::to(Owner::Node, id.index()).key("weights"), json!(typed));
                    self.act(Action::Edit(Operation::new("Set the morph weights of", [edit])));
                }
            });
        }
        let weights_of = |index| scene.node(NodeId::at(index)).map(|node| scene.weights(node)).unwrap_or_default();
        let mesh = node.model.as_ref().and_then(|model| model.entry).map(|mesh| &scene.meshes[mesh.index()]);
        for (target, weight) in weights.into_iter().enumerate().take(MOST_WEIGHTS) {
            let name = mesh.and_then(|mesh| mesh.properties.json()["extras"]["targetNames"][target].as_str());
            let (name, path) =
                (name.map_or(format!("Target {target}"), |name| for_painting(name, 60)), format!("weights/{target}"));
            let differs = self.differs(nodes, &path, |index| weights_of(index).get(target).copied());
            let slider =
                |ui: &mut Ui| widgets::wide_row(ui, &name, |ui| super::properties::share(ui, &name, (weight, differs)));
            if let Some(weight) = ui.add_enabled_ui(driver.is_none(), slider).inner {
                self.change(nodes, "Set a morph weight of", &path, |index, node| {
                    (target < weights_of(index).len()).then(|| Edit::Set(node.path(&path), json!(weight)))
                });
            }
        }
    }
}
