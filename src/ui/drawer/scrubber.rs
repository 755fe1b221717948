//! The strip of time, with its ticks, its keys and the playhead.

use egui::{Align2, Color32, FontId, Painter, Rangef, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::editor::Timing;
use crate::editor::words::number;
use crate::scene::property::as_typed;
use crate::ui::theme;

const HEIGHT: f32 = 34.0;
/// The least room between two labels.
const LABEL_ROOM: f32 = 56.0;
const KEY_RADIUS: f32 = 3.5;

#[derive(Clone, Copy)]
struct Scale {
    range: Rangef,
    duration: f64,
}

impl Scale {
    fn x(self, time: f64) -> f32 {
        let share = if self.duration > 0.0 { (time / self.duration).clamp(0.0, 1.0) } else { 0.0 };
        self.range.min + self.range.span() * share as f32
    }

    /// With no more digits than a pixel tells apart.
    fn time(self, x: f32) -> f64 {
        let (share, pixel) = ((x - self.range.min) / self.range.span(), self.duration / f64::from(self.range.span()));
        if !(0.0..1.0).contains(&share) || pixel <= 0.0 {
            return if share >= 1.0 { self.duration } else { 0.0 };
        }
        let steps = 10_f64.powf(-pixel.log10().floor());
        (self.duration * f64::from(share) * steps).round() / steps
    }

    /// The round number of seconds between two labels.
    fn label_step(self) -> f64 {
        let least = self.duration * f64::from(LABEL_ROOM / self.range.span());
        let power = 10_f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
    }
}

/// `time` is `None` at rest. Returns the time that the user went to.
pub(super) fn scrubber(ui: &mut Ui, timing: &Timing, time: Option<f64>) -> Option<f64> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, time.unwrap_or(0.0), "Scrubber"));
    let scale = Scale { range: rect.x_range().shrink(8.0_f32.min(rect.width() * 0.25)), duration: timing.duration };
    let (painter, accent, weak) = (ui.painter_at(rect), theme::of(ui).accent, ui.visuals().weak_text_color());
    painter.rect_filled(rect, 4.0, ui.visuals().extreme_bg_color);
    let step = scale.label_step();
    for tick in (0..200).map(|count| f64::from(count) * step).take_while(|&tick| step > 0.0 && tick <= timing.duration)
    {
        let x = scale.x(tick);
        painter.vline(x, rect.y_range(), (1.0, weak.gamma_multiply(0.25)));
        if x + 30.0 < rect.right() {
            painter.text(
                pos2(x + 4.0, rect.top() + 2.0),
                Align2::LEFT_TOP,
                number(tick, 4),
                FontId::proportional(10.5),
                weak,
            );
        }
    }
    let lane = rect.bottom() - 9.0;
    keys(&painter, scale, &timing.all_keys, lane, (KEY_RADIUS - 1.0, weak.gamma_multiply(0.55)));
    keys(&painter, scale, &timing.selected_keys, lane, (KEY_RADIUS, ui.visuals().text_color()));
    if let Some(x) = time.map(|time| scale.x(time)) {
        painter.vline(x, rect.y_range(), (1.5, accent));
        let head = [(-5.0, 0.0), (5.0, 0.0), (0.0, 6.0)].map(|(across, down)| pos2(x + across, rect.top() + down));
        painter.add(Shape::convex_polygon(head.into(), accent, Stroke::NONE));
    }
    let pointer = response.interact_pointer_pos()?;
    // In the keys' own lane the playhead snaps to them.
    let gap = |key: &f32| (scale.x((*key).into()) - pointer.x).abs();
    let key = timing.keys().iter().copied().min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let key = key.filter(|key| gap(key) <= KEY_RADIUS + 1.0 && (pointer.y - lane).abs() <= 2.0 * KEY_RADIUS);
    Some(key.map_or_else(|| scale.time(pointer.x), as_typed))
}

/// Of keys that would cover each other, only the first is drawn.
fn keys(painter: &Painter, scale: Scale, times: &[f32], y: f32, (radius, color): (f32, Color32)) {
    let mut rest = times;
    while let Some(x) = rest.first().map(|&time| scale.x(time.into())) {
        let corners = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]
            .map(|(across, down)| pos2(x, y) + vec2(across, down) * radius);
        painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        rest = &rest[rest.partition_point(|&time| scale.x(time.into()) < x + radius).max(1)..];
    }
}
