//! The pick mode and the camera.

use egui::{Checkbox, Ui};
use glam::DVec3;

use super::Panels;
use super::widgets::{self, choice, row, share};
use crate::editor::{Action, CameraAction, Command};
use crate::pick::{Backfaces, Mode, Rules};
use crate::scene::Projection;

impl Panels<'_> {
    pub(super) fn pick_panel(&mut self, ui: &mut Ui) {
        let rules = self.editor.rules;
        let modes = [
            (Mode::Object, "Object", "The node whose surface is hit first (1)"),
            (Mode::Polygon, "Polygon", "The polygon that is hit (2)"),
            (Mode::Edge, "Edge", "The nearest side of the polygon that is hit (3)"),
            (Mode::Vertex, "Vertex", "The nearest corner of the polygon that is hit (4)"),
            (Mode::Sphere, "Sphere", "The node whose bounding sphere is entered first (5)"),
            (Mode::Box, "Box", "The node whose bounding box is entered first (6)"),
        ];
        for line in modes.chunks(3) {
            self.actions.extend(
                ui.horizontal(|ui| choice(ui, rules.mode, line)).inner.map(|mode| Action::Run(Command::UseMode(mode))),
            );
        }
        let sides = [
            (Backfaces::Material, "Material", "Back faces are drawn and picked where the material is two-sided"),
            (Backfaces::Show, "Show", "Back faces are always drawn and picked"),
            (Backfaces::Hide, "Hide", "Back faces are never drawn or picked"),
        ];
        self.actions.extend(
            row(ui, "Back faces", |ui| choice(ui, rules.backfaces, &sides))
                .map(|backfaces| Action::SetRules(Rules { backfaces, ..rules })),
        );
        row(ui, "Range", |ui| {
            let (mut limited, reach) = (rules.max_distance.is_some(), self.editor.rig.view.distance());
            if ui
                .add(Checkbox::new(&mut limited, "Limit"))
                .on_hover_text("Pick nothing farther along the ray than this")
                .changed()
            {
                self.act(Action::SetRules(Rules { max_distance: limited.then_some(reach), ..rules }));
            }
            if let Some(distance) = rules
                .max_distance
                .and_then(|distance| widgets::number(ui, "Range", distance, reach * 0.005, share(ui, 1)))
            {
                self.act(Action::SetRules(Rules { max_distance: Some(distance.max(0.0)), ..rules }));
            }
        });
    }

    pub(super) fn camera_panel(&mut self, ui: &mut Ui) {
        let (rig, view) = (&self.editor.rig, self.editor.rig.view);
        let mut changes = Vec::new();
        changes.extend(widgets::vector(ui, "Eye", view.eye, view.distance() * 0.004).map(CameraAction::SetEye));
        changes
            .extend(widgets::vector(ui, "Target", view.target, view.distance() * 0.004).map(CameraAction::SetTarget));
        row(ui, "Lens", |ui| {
            let kinds = [
                (true, "Perspective", "Perspective projection (0)"),
                (false, "Orthographic", "Orthographic projection (0)"),
            ];
            if choice(ui, view.is_perspective(), &kinds).is_some_and(|perspective| perspective != view.is_perspective())
            {
                self.act(Action::Run(Command::Orthographic));
            }
        });
        row(ui, if view.is_perspective() { "Field °" } else { "Height" }, |ui| {
            let width = share(ui, 3);
            let projection = match view.projection {
                Projection::Perspective(fov) => widgets::number(ui, "Field of view", fov, 0.25, width)
                    .map(|fov| Projection::Perspective(fov.clamp(0.01, 179.0))),
                Projection::Orthographic(height) => {
                    widgets::number(ui, "View height", height, height * 0.005, width).map(Projection::Orthographic)
                }
            };
            changes.extend(projection.map(CameraAction::SetProjection));
            changes.extend(
                choice(
                    ui,
                    rig.up,
                    &[(DVec3::Y, "Y up", "The Y axis points up"), (DVec3::Z, "Z up", "The Z axis points up")],
                )
                .map(CameraAction::SetUp),
            );
        });
        row(ui, "Views", |ui| ui.menu_button("Stored views and cameras…", |ui| self.viewpoints(ui)));
        self.actions.extend(changes.into_iter().map(Action::Camera));
    }
}
