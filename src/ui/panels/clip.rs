//! The near and far planes, with the depth strip, and the section plane.

use egui::accesskit::Role;
use egui::{Align2, Checkbox, Rect, Sense, Shape, Slider, SliderClamping, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::editor::{Action, CameraAction, Command};
use crate::geom::Plane;
use crate::pick::Rules;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, row};
use crate::ui::{Panels, theme};

const VALUE_WIDTH: f32 = 66.0;
type Setter = fn(f64) -> CameraAction;
const SETTERS: [(&str, Setter); 2] = [("Near", CameraAction::SetNear), ("Far", CameraAction::SetFar)];

/// Maps a range of depths to 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub low: f64,
    pub high: f64,
    pub logarithmic: bool,
}

impl Scale {
    pub fn share_of(self, depth: f64) -> f64 {
        let share = if self.logarithmic {
            (depth.max(self.low) / self.low).ln() / (self.high / self.low).ln()
        } else {
            (depth - self.low) / (self.high - self.low)
        };
        if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
    }

    pub fn depth_at(self, share: f64) -> f64 {
        if self.logarithmic {
            self.low * (self.high / self.low).powf(share)
        } else {
            self.low + (self.high - self.low) * share
        }
    }
}

fn slider(ui: &mut Ui, name: &str, scale: Scale, value: f64) -> Option<f64> {
    ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
    let mut share = scale.share_of(value);
    let response =
        ui.add(Slider::new(&mut share, 0.0..=1.0).show_value(false).smart_aim(false).clamping(SliderClamping::Edits));
    let slid = response.accessible_name(format!("{name} slider")).changed().then(|| scale.depth_at(share));
    let speed = if scale.logarithmic { value.abs() } else { scale.high - scale.low } * 0.003;
    widgets::number(ui, name, value, speed, VALUE_WIDTH).or(slid)
}

impl Panels<'_> {
    pub(crate) fn clip_panel(&mut self, ui: &mut Ui) {
        let (rig, view) = (&self.editor.rig, self.editor.rig.view);
        // The scales come from the scene, not from the planes, so they hold still under a drag.
        let [first, last] = view.fitted_planes(&self.editor.reach());
        let around = |below: f64, above: f64| {
            if view.is_perspective() {
                Scale { low: first / below, high: last * above, logarithmic: true }
            } else {
                Scale {
                    low: first - (last - first) * 0.2 * below.ln(),
                    high: last + (last - first) * 0.2 * above.ln(),
                    logarithmic: false,
                }
            }
        };
        let spread = if view.is_perspective() { (last / first).powf(0.15).max(1.05) } else { 2.0 };
        self.depth_strip(ui, around(spread, spread));
        // Flicker needs a near plane that is far closer than any that is of use.
        let range = around(if self.editor.depth_preview.is_some() && view.is_perspective() { 1e6 } else { 30.0 }, 10.0);
        for ((name, set), depth) in SETTERS.into_iter().zip([view.near, view.far]) {
            self.actions.extend(row(ui, name, |ui| slider(ui, name, range, depth)).map(set).map(Action::Camera));
        }
        let mut fit = rig.fit;
        if row(ui, "", |ui| {
            ui.add(Checkbox::new(&mut fit, "Fit to scene"))
                .on_hover_text("Keep near and far close around the scene")
                .changed()
        }) {
            self.act(Action::Camera(CameraAction::SetFit(fit)));
        }
        self.section_controls(ui);
        widgets::folded(ui, "Depth precision", |ui| self.depth_panel(ui));
    }

    /// Where the geometry lies along the view, with near and far as handles on it.
    fn depth_strip(&mut self, ui: &mut Ui, scale: Scale) {
        const BINS: usize = 96;
        let (view, colors) = (self.editor.rig.view, theme::of(ui));
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), 44.0));
        let strip = Rect::from_min_max(whole.min + vec2(6.0, 13.0), whole.max - vec2(6.0, 2.0));
        let x_of = |depth: f64| strip.left() + strip.width() * scale.share_of(depth) as f32;
        let mut bins = [0.0_f32; BINS];
        for ends in self.editor.workspace().depth_samples().into_iter().filter(|[_, far]| *far >= scale.low) {
            let [first, last] = ends.map(|depth| ((scale.share_of(depth) * BINS as f64) as usize).min(BINS - 1));
            for bin in &mut bins[first..=last] {
                *bin += 1.0;
            }
        }
        ui.painter().rect_filled(whole, 4.0, ui.visuals().extreme_bg_color);
        let (tallest, width) = (bins.into_iter().fold(1.0, f32::max), strip.width() / BINS as f32);
        for (bin, count) in bins.into_iter().enumerate().filter(|(_, count)| *count > 0.0) {
            let (left, height) = (strip.left() + bin as f32 * width, strip.height() * (count / tallest).powf(0.4));
            let is_kept = (x_of(view.near)..=x_of(view.far)).contains(&(left + width * 0.5));
            let bar = Rect::from_min_max(pos2(left, strip.bottom() - height), pos2(left + width, strip.bottom()));
            ui.painter().rect_filled(
                bar,
                0.0,
                if is_kept { ui.visuals().weak_text_color() } else { ui.visuals().widgets.hovered.bg_fill },
            );
        }
        if let Some(hit) = &self.editor.picked {
            ui.painter().circle_filled(
                pos2(x_of(view.camera().depth(hit.point)), strip.bottom() - 3.0),
                3.0,
                colors.accent,
            );
        }
        for (((name, set), depth), (color, side)) in
            SETTERS.into_iter().zip([view.near, view.far]).zip([(colors.near, 1.0), (colors.far, -1.0)])
        {
            let (x, top) = (x_of(depth), whole.top());
            // Each handle reaches outwards, so both can be caught when they meet.
            let grip = Rect::from_x_y_ranges(x - 6.0 - side * 3.0..=x + 6.0 - side * 3.0, whole.y_range());
            let response = ui
                .interact(grip, ui.scope_id().with(name), Sense::DRAG)
                .on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal);
            response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, format!("{name} handle")));
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO)
            {
                self.act(Action::Camera(set(
                    scale.depth_at(f64::from((pointer.x - strip.left()) / strip.width()).clamp(0.0, 1.0))
                )));
            }
            ui.painter().vline(x, whole.y_range(), Stroke::new(if response.hovered() { 2.5 } else { 1.5 }, color));
            ui.painter().add(Shape::convex_polygon(
                vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 7.0)],
                color,
                Stroke::NONE,
            ));
            if x_of(view.far) - x_of(view.near) > 64.0 {
                let align = if side > 0.0 { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
                ui.painter().text(
                    pos2(x + side * 8.0, top),
                    align,
                    name.to_lowercase(),
                    egui::FontId::proportional(11.0),
                    color,
                );
            }
        }
    }

    fn section_controls(&mut self, ui: &mut Ui) {
        let (editor, rules) = (self.editor, self.editor.rules);
        row(ui, "Section", |ui| {
            ui.spacing_mut().button_padding.x = 5.0;
            let kinds = [
                Command::NoSection,
                Command::SectionOnAxis(0),
                Command::SectionOnAxis(1),
                Command::SectionOnAxis(2),
                Command::SectionFacingView,
                Command::SectionOnPolygon,
            ];
            for (command, label) in kinds.into_iter().zip(["Off", "X", "Y", "Z", "View", "Face"]) {
                let button = egui::Button::new(label).selected(editor.is_on(command) == Some(true));
                let tip = format!("Section plane: {}", command.label().to_lowercase());
                if ui
                    .add_enabled(editor.drag.is_some() || editor.can_run(command), button)
                    .on_hover_text(&tip)
                    .on_disabled_hover_text(&tip)
                    .clicked()
                {
                    self.act(Action::Run(command));
                }
            }
            self.command_icon(ui, Icon::FLIP, Command::FlipSection, widgets::ROW_HEIGHT);
        });
        if let Some((plane, bounds)) = rules.section.map(Plane::normalized).zip(editor.stage().bounds.non_empty()) {
            let extent = bounds.grown(bounds.radius() * 0.01).extent_along(glam::DVec3::ZERO, plane.normal);
            let scale = Scale { low: extent.start, high: extent.end, logarithmic: false };
            let offset = row(ui, "Offset", |ui| slider(ui, "Section offset", scale, plane.offset));
            self.actions.extend(
                offset.map(|offset| Action::SetRules(Rules { section: Some(Plane { offset, ..plane }), ..rules })),
            );
        }
    }
}
