//! One ray with what it met, and the ball that is swept along it.

use egui::{Align2, Color32, FontId, Rect, vec2};
use glam::DVec3;

use super::sketch::Sketch;
use crate::editor::{Editor, Entry, Grip};
use crate::geom::{Capsule, Ray, Solid, Span, Sphere};
use crate::pick::Hit;
use crate::ui::icons::Icon;
use crate::ui::theme::Palette;
use crate::view::View;

/// More numbers than this would cover each other.
const MOST_MARKS: usize = 24;

/// Dashed where it can't pick, solid where it can. While the camera stays where it was, the present planes count.
pub(super) fn of_row(sketch: &Sketch, editor: &Editor, entry: &Entry, colors: &Palette) {
    let (record, now, stretch) = (&entry.record, editor.rig.view, entry.stretch(&editor.workspace().bounds()));
    let with_planes =
        |then: View| if then.is_aimed_like(&now) { View { near: now.near, far: now.far, ..then } } else { then };
    let (ray, limit) = (record.ray, 1e4 * stretch.end.abs().max(now.distance()));
    let planes = record.view.map(|view| with_planes(view).camera().between_planes(&ray));
    let planes = planes.map(|planes| planes.intersect(Span { start: -limit, end: limit }));
    let range = Span { end: record.rules.max_distance.unwrap_or(limit), ..Span::ALL };
    let valid = planes.map_or(stretch, |planes| planes.intersect(range));
    let (start, end) = (ray.at(valid.start), ray.at(valid.end.max(valid.start)));
    let past_scene =
        editor.workspace().bounds().non_empty().map(|bounds| bounds.extent_along(ray.origin, ray.direction).end);
    sketch.dashes([ray.origin, start], 1.5, colors.near);
    sketch.dashes([end, ray.at(past_scene.unwrap_or(0.0).max(valid.end))], 1.0, colors.guide.gamma_multiply(0.5));
    sketch.line(&[start, end], 2.25, colors.ray);
    sketch.dot(start, 2.5, if planes.is_some() { colors.near } else { colors.ray });
    if planes.is_some() {
        sketch.dot(end, 2.5, colors.far)
    } else {
        sketch.arrow_head(start, end, colors.ray)
    }
    if let Some(radius) = record.rules.radius {
        sweep(sketch, ray, valid, radius, record.chosen_hit(), (editor.rig.up, colors.ray));
    }
    for at in record.skipped.iter().take(MOST_MARKS).filter_map(|skip| sketch.position(ray.at(skip.distance))) {
        Icon::CLOSE.paint(&sketch.painter, at, 14.0, colors.guide);
    }
    for (index, hit) in record.hits.iter().enumerate().take(MOST_MARKS).rev() {
        let Some(at) = sketch.position(hit.point) else { continue };
        let is_valid = planes.is_none() || valid.contains(hit.distance);
        let fill = match (is_valid, index == record.chosen.unwrap_or(0)) {
            (false, _) => Color32::from_gray(120),
            (true, true) => colors.accent,
            (true, false) => Color32::WHITE,
        };
        // Alternate sides keep the numbers of close hits apart.
        let badge = at + vec2(0.0, if index % 2 == 0 { -14.0 } else { 14.0 });
        sketch.painter.line_segment([at, badge], (1.0, fill));
        sketch.dot(hit.point, 2.5, fill);
        sketch.painter.circle(badge, 7.5, fill, (1.0, Color32::from_black_alpha(150)));
        sketch.painter.text(badge, Align2::CENTER_CENTER, index + 1, FontId::proportional(11.0), Color32::BLACK);
    }
}

/// The path of a ball up to its contact, the ball there, and the line from its centre to what it touches.
pub(super) fn sweep(
    sketch: &Sketch,
    ray: Ray,
    travel: Span,
    radius: f64,
    hit: Option<&Hit>,
    (up, color): (DVec3, Color32),
) {
    let ends @ [_, center] =
        [travel.start, hit.map_or(travel.end, |hit| hit.distance)].map(|distance| ray.at(distance));
    // Seen along its path, that would only be a second circle.
    if sketch.camera.ray_to(center).0.direction.dot(ray.direction) < 0.9999 {
        sketch.solid(&Solid::Capsule(Capsule { ends, radius }), up, 1.0, color.gamma_multiply(0.6));
    }
    if let Some(hit) = hit {
        sketch.solid(&Solid::Sphere(Sphere { center, radius }), up, 1.75, color);
        sketch.line(&[center, hit.point], 1.25, color);
        sketch.dot(center, 2.0, color);
        sketch.dot(hit.point, 3.5, Color32::WHITE);
    }
}

/// What a click would cast, up to what it would hit.
pub(super) fn of_pointer(sketch: &Sketch, editor: &Editor, colors: &Palette) {
    let Some(pixel) = editor.pointer.pixel.filter(|_| editor.drag.is_none()) else { return };
    let (camera, hit) = (editor.rig.view.camera(), editor.pointer.hover_hit.as_ref());
    let ray = camera.ray(pixel);
    let planes = camera.between_planes(&ray);
    let end = hit.map_or(planes.end.min(sketch.camera.view.distance() * 1e4), |hit| hit.distance);
    sketch.dashes([ray.origin, ray.at(planes.start)], 1.0, colors.guide);
    sketch.line(&[ray.at(planes.start), ray.at(end)], 1.25, colors.guide);
    sketch.dot(ray.at(planes.start), 2.0, colors.near);
    sketch.dot(hit.map_or(ray.at(end), |hit| hit.point), 3.0, if hit.is_some() { Color32::WHITE } else { colors.far });
    if let Some(radius) = editor.rules.ball() {
        sweep(sketch, ray, Span { end, ..planes }, radius, hit, (editor.rig.up, colors.guide));
    }
}

pub(super) fn handles(sketch: &Sketch, editor: &Editor, in_observer: bool, colors: &Palette) {
    let ends = editor.workspace().ray_handles(in_observer).into_iter().flatten().enumerate();
    for (end, at) in ends.filter_map(|(end, point)| Some((end, sketch.position(point)?))) {
        let is_active = editor.active_grip() == Some(Grip::RayEnd(end));
        let (square, edge) = (Rect::from_center_size(at, vec2(9.0, 9.0)), (1.0, Color32::from_black_alpha(170)));
        sketch.painter.rect(
            square,
            1.5,
            if is_active { Color32::WHITE } else { colors.ray },
            edge,
            egui::StrokeKind::Outside,
        );
    }
}
