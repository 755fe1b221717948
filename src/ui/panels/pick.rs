//! The pick mode and the camera.

use egui::{Checkbox, Ui, vec2};
use glam::DVec3;

use crate::editor::{Action, CameraAction, Command};
use crate::pick::{Backfaces, Mode, Rules};
use crate::scene::Projection;
use crate::ui::Panels;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, choice, row, share};

impl Panels<'_> {
    pub(crate) fn pick_panel(&mut self, ui: &mut Ui) {
        let rules = self.editor.rules;
        let modes = [
            (Mode::Object, "Object", "The node whose surface is hit first (1)"),
            (Mode::Polygon, "Polygon", "The polygon that is hit (2)"),
            (Mode::Edge, "Edge", "The nearest side of the polygon that is hit (3)"),
            (Mode::Vertex, "Vertex", "The nearest corner of the polygon that is hit (4)"),
            (Mode::Sphere, "Sphere", "The node whose bounding sphere is entered first (5)"),
            (Mode::Box, "Box", "The node whose bounding box is entered first (6)"),
            (Mode::Volume, "Volume", "The node whose own sphere, box or capsule is entered first (7)"),
        ];
        for line in modes.chunks(4) {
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
        let (reach, mut changed) = (self.editor.rig.view.distance(), rules);
        row(ui, "Ray", |ui| {
            let width = share(ui, 2);
            let limit = ["Limit", "Range", "Pick nothing farther along the ray than this"];
            optional_length(ui, limit, &mut changed.max_distance, reach, width);
            ui.add_enabled_ui(rules.mode.can_sweep(), |ui| {
                let ball =
                    ["Ball", "Ball radius", "Sweep a ball of this radius along the ray, in Object or Polygon mode"];
                let radius = 10_f64.powi((reach * 0.02).log10().round() as i32);
                optional_length(ui, ball, &mut changed.radius, radius, width);
            });
        });
        self.actions.extend((changed != rules).then_some(Action::SetRules(changed)));
    }

    pub(crate) fn camera_panel(&mut self, ui: &mut Ui) {
        let (rig, view) = (&self.editor.rig, self.editor.rig.view);
        let mut changes = Vec::new();
        let [eye, target] = [view.eye, view.target].map(|point| widgets::without_residue(point, view.distance()));
        changes.extend(widgets::vector(ui, "Eye", eye, view.distance() * 0.004).map(CameraAction::SetEye));
        changes.extend(widgets::vector(ui, "Target", target, view.distance() * 0.004).map(CameraAction::SetTarget));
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
            // The view is wider than the lens where that makes room for the camera's frame.
            let lens = rig.through().filter(|_| rig.edits_lens).and_then(|node| self.editor.stage().scene.lens(node));
            let projection = match lens.map_or(view.projection, |lens| lens.projection) {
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
        if let Some(camera) = rig.through() {
            row(ui, "Through", |ui| {
                let name = for_painting(&self.editor.document.label(camera), 14);
                let toggle = ui.add(Checkbox::new(&mut { rig.edits_lens }, format!("Edit the lens of {name}")));
                if toggle.on_hover_text("The field of view, near and far then change the file's camera").changed() {
                    self.act(Action::Run(Command::EditLens));
                }
            });
        }
    }
}

/// A switch, and while that is on a number, which starts as `usual`.
fn optional_length(ui: &mut Ui, [switch, name, tip]: [&str; 3], length: &mut Option<f64>, usual: f64, width: f32) {
    ui.allocate_ui(vec2(width, widgets::ROW_HEIGHT), |ui| {
        ui.set_min_width(width);
        let mut is_on = length.is_some();
        if ui.add(Checkbox::new(&mut is_on, switch)).on_hover_text(tip).on_disabled_hover_text(tip).changed() {
            *length = is_on.then_some(usual);
        }
        let typed = length.and_then(|length| widgets::number(ui, name, length, usual * 0.005, share(ui, 1)));
        *length = typed.map(|typed| typed.max(0.0)).or(*length);
    });
}
