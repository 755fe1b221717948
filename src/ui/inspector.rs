//! What is selected, in numbers.

use egui::Ui;
use glam::DVec3;

use super::Panels;
use super::icons::Icon;
use super::widgets::{self, fact, row, section};
use crate::editor::words::{count, counted, number, vector};
use crate::editor::{Action, CameraAction, Change, Command};
use crate::geom::Sphere;
use crate::pick::Parts;
use crate::scene::{Lens, Node, NodeId, PolygonId, Projection, Transform};
use crate::world::Instance;

impl Panels<'_> {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let (editor, selection) = (self.editor, &self.editor.selection);
        ui.label(widgets::title("Inspector"));
        let Some((id, node)) = selection.active().and_then(|id| Some((id, editor.scene().node(id)?))) else {
            return widgets::hint(ui, "Click something in the viewport or the outliner to see and change it here.");
        };
        if selection.nodes().len() > 1 {
            widgets::hint(
                ui,
                &format!("{} selected. This is the last.", counted(selection.nodes().len(), "node", "nodes")),
            );
        }
        if selection.parts().len() > 1 {
            let parts = selection.parts().values();
            let total = parts.map(|parts| parts.polygons.len() + parts.edges.len() + parts.vertices.len()).sum();
            let (total, nodes) = (count(total), count(selection.parts().len()));
            widgets::hint(ui, &format!("{total} parts of {nodes} nodes selected. These are the last node's."));
        }
        self.actions.extend(
            row(ui, "Name", |ui| widgets::text_field(ui, "Name", id, &node.name))
                .map(|name| Action::Edit(Change::Rename(id, name))),
        );
        fact(ui, "Node", editor.document.number(id).to_string());
        let instance = editor
            .stage()
            .instance(id, editor.picked.as_ref().filter(|hit| hit.node == id).and_then(|hit| hit.instance));
        if let Some((parts, instance)) = selection.parts().get(&id).zip(instance) {
            section(ui, "Selection", |ui| self.part_facts(ui, parts, instance));
        }
        section(ui, "Transform", |ui| self.transform_fields(ui, id, node));
        if let Some(camera) = &node.camera {
            section(ui, "Lens", |ui| self.lens_facts(ui, id, &camera.lens));
        }
        if !node.markers.is_empty() {
            section(ui, "Markers", |ui| self.markers(ui, id, node));
        }
        if let Some(instance) = instance {
            section(ui, "Mesh", |ui| {
                let mesh = instance.mesh();
                fact(
                    ui,
                    "Polygons",
                    format!(
                        "{} ({})",
                        count(mesh.polygon_count()),
                        counted(mesh.triangles.len(), "triangle", "triangles")
                    ),
                );
                fact(ui, "Vertices", count(mesh.positions.len()));
                let others = [
                    ("Lines", mesh.lines.len()),
                    ("Points", mesh.points.len()),
                    ("Instances", node.gpu_instances.as_ref().map_or(0, |all| all.len())),
                ];
                others
                    .into_iter()
                    .filter(|(_, amount)| *amount > 0)
                    .for_each(|(name, amount)| fact(ui, name, count(amount)));
                fact(ui, "World size", vector(instance.bounds.size().max(DVec3::ZERO), 4));
            });
            section(ui, "Bounding sphere (local)", |ui| self.sphere_fields(ui, id, node, instance));
            section(ui, "Material", |ui| self.material_panel(ui, id, &instance.model));
        }
    }

    fn lens_facts(&mut self, ui: &mut Ui, id: NodeId, lens: &Lens) {
        match lens.projection {
            Projection::Perspective(fov) => fact(ui, "Field °", number(fov, 4)),
            Projection::Orthographic(height) => fact(ui, "Height", number(height, 4)),
        }
        let far = lens.far.map_or("infinity".into(), |far| number(far, 4));
        fact(ui, "Planes", format!("{} to {far}", number(lens.near, 4)));
        if ui.button("Look through this camera").clicked() {
            self.act(Action::Camera(CameraAction::LookThrough(id)));
        }
    }

    fn transform_fields(&mut self, ui: &mut Ui, id: NodeId, node: &Node) {
        let (translation, rotation, scale) = node.transform.parts();
        let degrees = self.memory.angles.degrees(id, rotation);
        let parent_stretch =
            crate::geom::largest_stretch(&self.editor.scene().world_from_parent(id).matrix3).max(1e-30);
        let moved =
            widgets::vector(ui, "Position", translation, self.editor.rig.view.distance() * 0.002 / parent_stretch);
        let turned = widgets::vector(ui, "Rotation", degrees, 0.5).map(|typed| self.memory.angles.enter(id, typed));
        let scaled = widgets::vector(ui, "Scale", scale, scale.abs().max_element().max(1e-6) * 0.005);
        if node.transform.is_sheared() {
            widgets::hint(ui, "It is also sheared. Changing its rotation or scale here removes that.");
        }
        let parts = Transform::Parts {
            translation: moved.unwrap_or(translation),
            rotation: turned.unwrap_or(rotation),
            scale: scaled.unwrap_or(scale),
        };
        let transform = match node.transform {
            _ if moved.is_none() && turned.is_none() && scaled.is_none() => return,
            Transform::Matrix(matrix) => {
                Transform::Matrix(moved.map_or(parts.matrix(), |translation| glam::DAffine3 { translation, ..matrix }))
            }
            Transform::Parts { .. } => parts,
        };
        self.act(Action::Preview(Change::SetTransform(id, transform)));
    }

    fn part_facts(&mut self, ui: &mut Ui, parts: &Parts, instance: &Instance) {
        let mesh = instance.mesh();
        let area_of = |polygon: PolygonId| {
            mesh.triangles_of(polygon)
                .map(|triangle| mesh.triangle_area_vector(triangle, &instance.world_from_mesh).length())
                .sum::<f64>()
        };
        match parts.polygons[..] {
            [] => {}
            [polygon] => {
                let corners = mesh.polygon(polygon);
                fact(ui, "Polygon", polygon.to_string());
                fact(ui, "Normal", vector(instance.polygon_normal(polygon), 4));
                fact(ui, "Area", number(area_of(polygon), 6));
                egui::CollapsingHeader::new(counted(corners.len(), "corner", "corners"))
                    .id_salt("corners")
                    .default_open(corners.len() <= 4)
                    .show_unindented(ui, |ui| {
                        corners.iter().take(200).for_each(|&corner| {
                            fact(ui, &format!("v {}", mesh.number(corner)), vector(instance.vertex(corner), 5))
                        });
                    });
            }
            ref many => {
                fact(ui, "Polygons", count(many.len()));
                // Adding up more in every frame would slow the window.
                if many.len() <= 50_000 {
                    fact(ui, "Area", number(many.iter().map(|&polygon| area_of(polygon)).sum(), 6));
                }
            }
        }
        match parts.edges[..] {
            [] => {}
            [[a, b]] => {
                fact(
                    ui,
                    "Edge",
                    format!("{} to {}", mesh.number(a).min(mesh.number(b)), mesh.number(a).max(mesh.number(b))),
                );
                fact(ui, "Length", number(instance.vertex(a).distance(instance.vertex(b)), 6));
            }
            ref many => fact(ui, "Edges", count(many.len())),
        }
        match parts.vertices[..] {
            [] => {}
            [vertex] => {
                fact(ui, "Vertex", mesh.number(vertex).to_string());
                fact(ui, "Place", vector(instance.vertex(vertex), 5));
            }
            ref many => fact(ui, "Vertices", count(many.len())),
        }
        if let Some(hit) = self.editor.picked.as_ref().filter(|hit| hit.node == instance.node && hit.vertex.is_none()) {
            fact(ui, "Hit point", vector(hit.point, 5));
        }
        if !parts.polygons.is_empty() {
            ui.horizontal(|ui| {
                let buttons = [
                    ("Flip", Command::Flip),
                    ("Extrude", Command::Extrude),
                    ("Separate", Command::Separate),
                    ("Delete", Command::Delete),
                ];
                buttons.into_iter().for_each(|(label, command)| self.command_button(ui, label, command));
            });
        }
    }

    fn markers(&mut self, ui: &mut Ui, id: NodeId, node: &Node) {
        let world = self.editor.scene().world_from_local(id);
        self.command_button(ui, "Export all as CSV…", Command::ExportMarkers);
        for (index, marker) in node.markers.iter().enumerate().take(200) {
            ui.horizontal(|ui| {
                let remove = widgets::icon_button(ui, Icon::CLOSE, "Remove marker", None, widgets::ROW_HEIGHT);
                if remove.on_hover_text("Remove this marker").clicked() {
                    self.act(Action::Edit(Change::RemoveMarker(id, index)));
                }
                if let Some(name) = widgets::text_field(ui, "Marker name", (id, index), &marker.name) {
                    self.act(Action::Edit(Change::RenameMarker(id, index, name)));
                }
            });
            fact(ui, "", vector(world.transform_point3(marker.point), 5));
        }
    }

    fn sphere_fields(&mut self, ui: &mut Ui, id: NodeId, node: &Node, instance: &Instance) {
        let mesh = instance.mesh();
        // The smallest sphere of a large mesh is worked out in the background, along with its trees.
        let smallest =
            || (instance.placed.has_trees() || mesh.positions.len() < 200_000).then(|| mesh.sphere()).flatten();
        let Some(sphere) =
            node.sphere.or_else(|| smallest().map(|sphere| Sphere { center: sphere.center + mesh.offset, ..sphere }))
        else {
            return;
        };
        let speed = sphere.radius.max(mesh.bounds.radius()) * 0.005;
        // f32 vertices leave the centre of a symmetric mesh this far from zero.
        let shown = sphere.center.map(|part| if part.abs() < sphere.radius * 1e-6 { 0.0 } else { part });
        let center = widgets::vector(ui, "Centre", shown, speed);
        let radius = row(ui, "Radius", |ui| {
            let radius = widgets::number(ui, "Radius", sphere.radius, speed, widgets::share(ui, 3));
            if ui.add_enabled(node.sphere.is_some(), egui::Button::new("Reset to smallest")).clicked() {
                self.act(Action::Edit(Change::SetSphere(id, None)));
            }
            radius
        });
        if center.is_some() || radius.is_some() {
            self.act(Action::Preview(Change::SetSphere(
                id,
                Some(Sphere {
                    center: center.unwrap_or(sphere.center),
                    radius: radius.unwrap_or(sphere.radius).max(0.0),
                }),
            )));
        }
    }
}
