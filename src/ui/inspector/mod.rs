//! What is selected, in numbers. With several nodes it shows which values differ, and a change goes to all of them.

mod angles;
mod extent;
mod extras;
mod holders;
mod item;
mod material;
mod measurements;
mod parts;
mod posed;
mod properties;
mod texture;
mod transform;
mod volumes;

use egui::Ui;
use serde_json::json;

pub(super) use properties::{applies, full_name};

use super::Panels;
use super::widgets::{self, fact, folded, row, section};
use crate::editor::words::{count, counted};
use crate::editor::{Action, CameraAction, Command, Control, Operation, Tab, operations};
use crate::geom::Sphere;
use crate::pick::Spot;
use crate::scene::{Edit, Node, NodeId, Owner, Property};
use crate::world::Instance;

#[derive(Default)]
pub(super) struct Memory {
    angles: angles::Memory,
    comparison: holders::Comparison,
    extent: extent::Memory,
    volumes: volumes::Memory,
    /// The material whose extras were asked for, and show though it has none yet.
    opened_extras: Option<usize>,
    /// The texture slot whose coordinates and sampler show.
    opened_slot: Option<Property>,
    /// The material slot that the list was last scrolled to.
    listed_slot: Option<(NodeId, u32)>,
}

impl Panels<'_> {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let (editor, selection) = (self.editor, &self.editor.selection);
        self.memory.inspector.comparison.follow(editor);
        if let Some(item) = editor.workspace().focused_item() {
            return self.item_inspector(ui, item);
        }
        self.lists_of_tool(ui);
        ui.label(widgets::title("Inspector"));
        let Some((id, node)) = selection.active().and_then(|id| Some((id, editor.scene().node(id)?))) else {
            widgets::hint(ui, "Click something in the viewport or the outliner to see and change it here.");
            self.lists_of(ui, None);
            return self.file_section(ui);
        };
        self.count_of_selection(ui);
        let nodes = self.holders(Owner::Node);
        self.property_row(ui, &nodes, Property::Name);
        if selection.nodes().len() < 2 {
            fact(ui, "Node", editor.document.number(id).to_string());
        }
        let instance = editor
            .stage()
            .instance(id, editor.picked.as_ref().filter(|hit| hit.node == id).and_then(|hit| hit.instance));
        if let Some((parts, instance)) = selection.parts().get(&id).zip(instance) {
            section(ui, "Selection", |ui| self.part_facts(ui, parts, instance));
        }
        let spot = editor.picked.as_ref().filter(|hit| hit.node == id).and_then(|hit| Spot::of(hit, editor.stage()));
        if let Some(joints) = spot.map(|spot| spot.joints(editor.stage())).filter(|joints| !joints.is_empty()) {
            section(ui, "Joints at the hit", |ui| self.joint_rows(ui, &joints));
        }
        // What was clicked comes first.
        let volumes_lead = editor.rules.mode.picks_volumes();
        if volumes_lead {
            self.volumes_section(ui, id);
        }
        let material = |panels: &mut Self, ui: &mut Ui| {
            if let Some(model) = node.model.as_ref().filter(|_| instance.is_some()) {
                section(ui, "Material", |ui| panels.material_panel(ui, id, model));
            }
        };
        let materials_lead = editor.drawer == Some(Tab::Materials);
        if materials_lead {
            material(self, ui);
        }
        section(ui, "Transform", |ui| {
            self.transform_fields(ui, &nodes);
            self.posed_placement(ui, id);
            if let Some(unit) = editor.scene().home.convention.unit_name().filter(|unit| unit != "m") {
                widgets::hint(ui, &format!("The file's unit is {unit}."));
            }
        });
        if !editor.scene().weights(node).is_empty() {
            section(ui, "Morph targets", |ui| self.property_rows(ui, &nodes, "Morph targets"));
        }
        if node.camera.is_some() {
            let cameras = self.holders(Owner::Camera);
            section(ui, "Lens", |ui| {
                self.property_rows(ui, &cameras, "Lens");
                self.sharing(ui, id, |node| node.camera.map(|camera| camera.index()));
                if ui.button("Look through this camera").clicked() {
                    self.act(Action::Camera(CameraAction::LookThrough(id)));
                }
                self.command_button(ui, "Take this view and its planes", Command::GiveView);
            });
        }
        if node.light.is_some() {
            let lights = self.holders(Owner::Light);
            section(ui, "Light", |ui| {
                self.property_rows(ui, &lights, "Light");
                self.sharing(ui, id, |node| node.light.map(|light| light.index()));
                let mut is_on = editor.preferences.scene_lights;
                if ui.checkbox(&mut is_on, "Light the viewport with the file's lights").changed() {
                    self.act(Action::Run(Command::SceneLights));
                }
            });
        }
        if !node.markers.is_empty() {
            self.lists_of(ui, Some(id));
        }
        if let Some(instance) = instance {
            if selection.nodes().len() < 2 {
                section(ui, "Mesh", |ui| {
                    mesh_facts(ui, node, instance);
                    if !instance.mesh().triangles.is_empty() {
                        self.solid_facts(ui, id);
                    }
                });
                section(ui, "Bounding sphere (local)", |ui| self.sphere_fields(ui, id, node, instance));
            }
            if !materials_lead {
                material(self, ui);
            }
        }
        if !volumes_lead {
            self.volumes_section(ui, id);
        }
        folded(ui, "Flags", |ui| self.property_rows(ui, &nodes, "Node"));
        self.extras_section(ui, "Extras", &nodes);
        if self.memory.inspector.comparison.is_unfinished {
            ui.ctx().request_repaint();
        }
    }

    /// Says so, if other nodes have the same light or camera.
    fn sharing(&mut self, ui: &mut Ui, id: NodeId, item_of: fn(&Node) -> Option<usize>) {
        let item = |id: NodeId| self.editor.scene().node(id).and_then(item_of);
        let others =
            self.editor.stage().landmarks.iter().filter(|&&other| other != id && item(other) == item(id)).count();
        if others > 0 {
            ui.horizontal(|ui| {
                self.command_button(ui, "Make its own", Command::Unshare);
                widgets::hint(ui, &format!("Shared with {}", counted(others, "other", "others")));
            });
        }
    }

    fn count_of_selection(&self, ui: &mut Ui) {
        let selection = &self.editor.selection;
        if selection.nodes().len() > 1 {
            let nodes = counted(selection.nodes().len(), "node", "nodes");
            widgets::hint(
                ui,
                &format!(
                    "{nodes} selected. A change goes to all of them, and {} marks what differs.",
                    widgets::DIFFERS
                ),
            );
        }
        if selection.parts().len() > 1 {
            let parts = selection.parts().values();
            let total = parts.map(|parts| parts.polygons.len() + parts.edges.len() + parts.vertices.len()).sum();
            let (total, nodes) = (count(total), count(selection.parts().len()));
            widgets::hint(ui, &format!("{total} parts of {nodes} nodes selected. The figures are the last node's."));
        }
    }

    fn file_section(&mut self, ui: &mut Ui) {
        let file = self.holders(Owner::Root);
        folded(ui, "The file", |ui| {
            let home = &self.editor.scene().home;
            let up = home.convention.up_name().map(str::to_uppercase);
            for (label, stated) in
                [("Unit", home.convention.unit_name()), ("Up", up), ("System", home.coordinate_system.clone())]
            {
                if let Some(words) = stated {
                    fact(ui, label, words);
                }
            }
            self.property_rows(ui, &file, "Asset");
            self.extras_section(ui, "Its extras", &file);
        });
    }

    /// What the check has found of its shape.
    fn solid_facts(&mut self, ui: &mut Ui, id: NodeId) {
        let Some((facts, is_current)) =
            self.editor.report().and_then(|(report, is_current)| Some((report.facts_of(id)?, is_current)))
        else {
            return row(ui, "Closed", |ui| {
                if self.editor.is_checked() {
                    _ = ui.weak("…")
                } else {
                    self.command_button(ui, "Check", Command::Problems)
                }
            });
        };
        ui.add_enabled_ui(is_current, |ui| {
            fact(ui, "Closed", if facts.closed { "Yes".into() } else { format!("No: {}", facts.openings()) });
            fact(ui, "Shells", count(facts.shells));
            fact(ui, "Area", self.editor.area(facts.area));
            let without = if facts.closed { "None: some faces are flipped" } else { "None" };
            fact(ui, "Volume", facts.volume.map_or(without.into(), |volume| self.editor.volume(volume)));
        });
    }

    fn sphere_fields(&mut self, ui: &mut Ui, id: NodeId, node: &Node, instance: &Instance) {
        let (mesh, pointer) = (instance.mesh(), operations::own_data(Owner::Node, id.index(), "sphere"));
        // The smallest sphere of a large mesh is worked out in the background, along with its trees.
        let is_changing = self.editor.playback.is_playing && self.editor.stage().deformed_vertices() > 0;
        let is_quick = mesh.positions.len() < 20_000
            || (!is_changing && (instance.placed.has_trees() || mesh.positions.len() < 200_000));
        let smallest = || is_quick.then(|| mesh.sphere()).flatten();
        let Some(sphere) =
            node.sphere.or_else(|| smallest().map(|sphere| Sphere { center: sphere.center + mesh.offset, ..sphere }))
        else {
            return;
        };
        let speed = sphere.radius.max(mesh.bounds.radius()) * 0.005;
        let shown = sphere.center.map(|part| if part.abs() < sphere.radius * 1e-6 { 0.0 } else { part });
        let center = widgets::vector(ui, "Centre", shown, speed);
        let radius = row(ui, "Radius", |ui| {
            let radius = widgets::number(ui, "Radius", sphere.radius, speed, widgets::share(ui, 3));
            if ui.add_enabled(node.sphere.is_some(), egui::Button::new("Reset to smallest")).clicked() {
                self.act(Action::Edit(Operation::new("Reset the sphere of", [Edit::Unset(pointer.clone())])));
            }
            radius
        });
        if center.is_some() || radius.is_some() {
            let sphere =
                Sphere { center: center.unwrap_or(sphere.center), radius: radius.unwrap_or(sphere.radius).max(0.0) };
            let operation = Operation::new("Set the sphere of", [Edit::Set(pointer, json!(sphere))]);
            self.act(Action::Preview(Control::Field("sphere".into()), operation));
        }
    }
}

fn mesh_facts(ui: &mut Ui, node: &Node, instance: &Instance) {
    let mesh = instance.mesh();
    if !mesh.is_cloud() {
        let triangles = Some(mesh.triangles.len()).filter(|&triangles| triangles != mesh.polygon_count());
        let cut_into = triangles.map(|triangles| format!(" ({})", counted(triangles, "triangle", "triangles")));
        fact(ui, "Polygons", count(mesh.polygon_count()) + &cut_into.unwrap_or_default());
        fact(ui, "Vertices", count(mesh.positions.len()));
    }
    let instances = node.gpu_instances.as_ref().map_or(0, |all| all.len());
    for (name, amount) in [("Lines", mesh.lines.len()), ("Points", mesh.points.len()), ("Instances", instances)] {
        if amount > 0 {
            fact(ui, name, count(amount));
        }
    }
    let fields = Vec::from_iter(mesh.attributes.fields().map(|field| field.name()));
    if !fields.is_empty() && !mesh.is_cloud() {
        fact(ui, "Fields", fields.join(", "));
    }
}
