//! The axes in the corner. A click on one looks along it; one on the word below switches the projection.

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, WidgetInfo, vec2};
use glam::DVec3;

use crate::editor::{Action, CameraAction, Command};
use crate::ui::{Panels, theme};
use crate::view::View;

const ARM: f32 = 28.0;

impl Panels<'_> {
    pub(super) fn axis_widget(&mut self, ui: &Ui, viewport: Rect, view: View) {
        let (center, painter) = (viewport.right_top() + vec2(-50.0, 50.0), ui.painter_at(viewport));
        let button = |rect: Rect, name: String| {
            let response = ui.interact(rect, ui.scope_id().with(&name), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            response.on_hover_text(name)
        };
        let mut ends: Vec<_> = (0..6)
            .map(|end| (end % 3, DVec3::AXES[end % 3] * if end < 3 { 1.0 } else { -1.0 }))
            .map(|(axis, side)| (axis, side, view.camera().view_from_world() * side))
            .collect();
        ends.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
        for (axis, side, seen) in ends {
            let (at, is_positive, letter) =
                (center + vec2(seen.x as f32, -seen.y as f32) * ARM, side[axis] > 0.0, ["X", "Y", "Z"][axis]);
            let response = button(
                Rect::from_center_size(at, vec2(17.0, 17.0)),
                format!("Look from {}{letter}", if is_positive { "+" } else { "-" }),
            );
            let color = theme::AXES[axis];
            let rim = if response.hovered() || response.has_focus() { ui.visuals().text_color() } else { color };
            if is_positive {
                painter.line_segment([center, at], (2.0, color));
                painter.circle(at, 8.0, color, (1.25, rim));
                painter.text(at, Align2::CENTER_CENTER, letter, FontId::proportional(11.0), Color32::BLACK);
            } else {
                painter.circle(at, 6.0, color.gamma_multiply(0.25), (1.25, rim));
            }
            // A click on the axis that we already look along goes round to the other side.
            self.actions.extend(
                response
                    .clicked()
                    .then(|| Action::Camera(CameraAction::LookFrom(if seen.z > 0.9999 { -side } else { side }))),
            );
        }
        let response = button(
            Rect::from_center_size(center + vec2(0.0, 50.0), vec2(84.0, 18.0)),
            "Switch the projection (0)".into(),
        );
        // The plate keeps the word readable over a model of any colour.
        painter.rect_filled(response.rect, 4.0, ui.visuals().panel_fill.gamma_multiply(0.55));
        crate::ui::widgets::paint_highlight(ui, &response, false);
        let name = if view.is_perspective() { "Perspective" } else { "Orthographic" };
        painter.text(
            response.rect.center(),
            Align2::CENTER_CENTER,
            name,
            FontId::proportional(11.0),
            theme::of(ui).guide,
        );
        self.actions.extend(response.clicked().then_some(Action::Run(Command::Orthographic)));
    }
}
