//! What the near and far planes leave of a game's depth buffer.

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Ui, pos2, vec2};

use super::clip::Scale;
use crate::analysis::nearest_depth_in_view;
use crate::editor::words::{count, number};
use crate::editor::{Action, CameraAction, Command};
use crate::ui::widgets::{self, row};
use crate::ui::{Panels, theme};
use crate::view::{DepthBuffer, View};

const LABEL_WIDTH: f32 = 66.0;
const SHORT_NAMES: [&str; 3] = ["16-bit", "24-bit", "Reversed"];

/// The nearest depth in view, with the stage's revision and the view that it is for.
#[derive(Default)]
pub(crate) struct Memory(Option<(u64, View, Option<f64>)>);

/// A little short of the nearest thing in view, and a round number.
fn suggested_near(nearest: f64) -> Option<f64> {
    let unit = 10_f64.powf((nearest * 0.9).log10().floor() - 1.0);
    number((nearest * 0.9 / unit).floor() * unit, 2).parse().ok().filter(|near: &f64| near.is_normal() && *near > 0.0)
}

fn gap_text(gap: f64) -> String {
    if (0.01..1e4).contains(&gap) { number(gap, 2) } else { format!("{gap:.1e}") }
}

impl Panels<'_> {
    pub(crate) fn depth_panel(&mut self, ui: &mut Ui) {
        let (editor, view, colors) = (self.editor, self.editor.rig.view, theme::of(ui));
        let inks = [colors.verdicts[0], colors.accent, colors.verdicts[1]];
        let picked = editor.picked.as_ref().map(|hit| view.camera().depth(hit.point));
        let picked = picked.filter(|depth| (view.near..=view.far).contains(depth));
        let choices = [
            (None, "Off", "Draw as precisely as raypick can"),
            (Some(DepthBuffer::Bits16), "16", "Draw as with a 16-bit depth buffer"),
            (Some(DepthBuffer::Bits24), "24", "Draw as with a 24-bit depth buffer"),
            (Some(DepthBuffer::ReversedFloat), "Float", "Draw as with a reversed float depth buffer"),
        ];
        let chosen = row(ui, "Preview as", |ui| widgets::choice(ui, editor.depth_preview, &choices));
        self.actions.extend(chosen.map(|buffer| Action::Run(Command::PreviewDepth(buffer))));
        let pointed = chart(ui, &view, inks, picked);
        let header = [0, 1, 2].map(|kind| RichText::new(SHORT_NAMES[kind]).color(inks[kind]));
        widgets::figures(ui, "Least gap", LABEL_WIDTH, &header)
            .on_hover_text("Two surfaces that are closer than this along the view may flicker, in scene units");
        let middle = match (pointed, picked) {
            (Some(depth), _) => (format!("at {}", number(depth, 3)), depth),
            (None, Some(depth)) => ("at the pick".into(), depth),
            (None, None) => ("at target".into(), view.distance().clamp(view.near, view.far)),
        };
        for (place, depth) in [middle, ("at far".into(), view.far)] {
            let gaps = DepthBuffer::ALL.map(|buffer| RichText::new(gap_text(buffer.gap(&view, depth))));
            widgets::figures(ui, &place, LABEL_WIDTH, &gaps).on_hover_text(format!("At depth {}", number(depth, 5)));
        }
        ui.add_space(4.0);
        row(ui, "Suggested", |ui| self.suggestion(ui));
    }

    fn suggestion(&mut self, ui: &mut Ui) {
        let (stage, view) = (self.editor.stage(), self.editor.rig.view);
        let holds = |(revision, then, _): &(u64, View, _)| {
            *revision == stage.revision && then.is_aimed_like(&view) && then.size == view.size
        };
        let known = self.memory.depth.0.filter(holds).map(|(.., nearest)| nearest);
        let nearest = known.unwrap_or_else(|| nearest_depth_in_view(stage, &view.camera()));
        // Without its tree a mesh goes by its box, which is not worth keeping.
        self.memory.depth.0 = stage.is_prepared().then_some((stage.revision, view, nearest));
        let Some(near) = nearest.and_then(suggested_near) else {
            return widgets::hint(
                ui,
                if nearest.is_some() { "Something reaches the eye." } else { "Nothing is in view." },
            );
        };
        let tip = "Just short of the nearest thing in view. A game's camera needs one short of all that it will come close to";
        if ui.button(format!("Near {}", number(near, 3))).on_hover_text(tip).clicked() {
            self.act(Action::Camera(CameraAction::SetNear(near)));
        }
        let gain = DepthBuffer::Bits16.gap(&view, view.far) / DepthBuffer::Bits16.gap(&view.with_near(near), view.far);
        if gain >= 1.5 && near < view.far {
            ui.add(
                egui::Label::new(
                    RichText::new(format!(
                        "{} times finer",
                        if gain < 10.0 { number(gain, 2) } else { count(gain as usize) }
                    ))
                    .weak(),
                )
                .truncate(),
            );
        }
    }
}

/// Each buffer's gap from near to far, both on logarithmic scales. Returns the depth that is pointed at.
fn chart(ui: &mut Ui, view: &View, inks: [Color32; 3], picked: Option<f64>) -> Option<f64> {
    const SAMPLES: usize = 48;
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), 50.0), Sense::hover());
    let (plot, colors) = (Rect::from_min_max(whole.min + vec2(6.0, 5.0), whole.max - vec2(6.0, 14.0)), theme::of(ui));
    let depths = Scale { low: view.near, high: view.far, logarithmic: view.is_perspective() };
    let shares = (0..=SAMPLES).map(|sample| sample as f64 / SAMPLES as f64);
    let curves = DepthBuffer::ALL
        .map(|buffer| shares.clone().map(move |share| (share, buffer.gap(view, depths.depth_at(share)))));
    let all = || curves.clone().into_iter().flatten().map(|(_, gap)| gap).filter(|gap| gap.is_normal());
    let gaps = Scale { low: all().fold(f64::MAX, f64::min), high: all().fold(0.0, f64::max), logarithmic: true };
    let (painter, x_of) = (ui.painter(), |share: f64| plot.left() + plot.width() * share as f32);
    painter.rect_filled(whole, 4.0, ui.visuals().extreme_bg_color);
    let pointed =
        response.hover_pos().map(|at| depths.depth_at(f64::from((at.x - plot.left()) / plot.width()).clamp(0.0, 1.0)));
    if let Some(depth) = pointed.or(picked) {
        painter.vline(x_of(depths.share_of(depth)), plot.y_range(), (1.0, ui.visuals().weak_text_color()));
    }
    for (curve, ink) in curves.clone().into_iter().zip(inks) {
        let points =
            curve.map(|(share, gap)| pos2(x_of(share), plot.bottom() - plot.height() * gaps.share_of(gap) as f32));
        painter.line(points.collect(), (1.5, ink));
    }
    let text = |at, align, text: String, color| painter.text(at, align, text, FontId::proportional(11.0), color);
    text(plot.left_bottom(), Align2::LEFT_TOP, format!("near {}", number(view.near, 3)), colors.near);
    text(plot.right_bottom(), Align2::RIGHT_TOP, format!("far {}", number(view.far, 3)), colors.far);
    pointed
}
