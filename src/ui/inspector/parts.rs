//! The selected polygons, edges and vertices, in numbers.

use egui::Ui;

use crate::editor::Command;
use crate::editor::words::{count, counted, vector};
use crate::formats::text::printable;
use crate::pick::Parts;
use crate::scene::PolygonId;
use crate::ui::Panels;
use crate::ui::widgets::{fact, wide_row};
use crate::world::Instance;

impl Panels<'_> {
    pub(super) fn part_facts(&mut self, ui: &mut Ui, parts: &Parts, instance: &Instance) {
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
                fact(ui, "Area", self.editor.area(area_of(polygon)));
                egui::CollapsingHeader::new(counted(corners.len(), "corner", "corners"))
                    .id_salt("corners")
                    .default_open(corners.len() <= 4)
                    .show_unindented(ui, |ui| {
                        for &corner in corners.iter().take(200) {
                            fact(ui, &format!("v {}", mesh.number(corner)), vector(instance.vertex(corner), 5));
                        }
                    });
            }
            ref many => {
                fact(ui, "Polygons", count(many.len()));
                // Adding up more in every frame would slow the window.
                if many.len() <= 50_000 {
                    fact(ui, "Area", self.editor.area(many.iter().map(|&polygon| area_of(polygon)).sum()));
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
                fact(ui, "Length", self.editor.length(instance.vertex(a).distance(instance.vertex(b)), 6));
            }
            ref many => fact(ui, "Edges", count(many.len())),
        }
        match parts.vertices[..] {
            [] => {}
            [vertex] => fact(ui, "Vertex", mesh.number(vertex).to_string()),
            ref many => fact(ui, "Vertices", count(many.len())),
        }
        self.place_fields(ui);
        if let Some(hit) = self.editor.picked.as_ref().filter(|hit| hit.node == instance.node && hit.vertex.is_none()) {
            fact(ui, "Hit point", vector(hit.point, 5));
        }
        if let [vertex] = parts.vertices[..] {
            for field in mesh.attributes.fields() {
                let value = Some(field.json(vertex)).filter(|value| !value.is_null());
                wide_row(ui, &printable(field.name()), |ui| {
                    ui.label(value.map_or("none".into(), |value| value.to_string()))
                });
            }
        } else if mesh.is_cloud() {
            ui.horizontal(|ui| {
                self.command_button(ui, "Crop to these", Command::CropToSelection);
                self.command_button(ui, "Delete", Command::Delete);
            });
        }
        if !parts.polygons.is_empty() {
            ui.horizontal(|ui| {
                let buttons = [
                    ("Flip", Command::Flip),
                    ("Extrude", Command::Extrude),
                    ("Separate", Command::Separate),
                    ("Delete", Command::Delete),
                ];
                for (label, command) in buttons {
                    self.command_button(ui, label, command);
                }
            });
        }
    }
}
