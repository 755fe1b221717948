//! The picking, seen from outside: the camera, its frustum, the last ray and what that met.

use egui::{Align2, Color32, FontId, Ui, vec2};
use glam::DVec2;

use super::Area;
use super::sketch::Sketch;
use crate::editor::{Editor, words};
use crate::geom::Span;
use crate::pick::Record;
use crate::ui::icons::Icon;
use crate::ui::theme::{self, Palette};
use crate::view::View;

/// More numbers than this would cover each other.
const MOST_MARKS: usize = 24;

pub(super) fn draw(ui: &Ui, editor: &Editor, area: Area, view: &View) {
    let (sketch, colors, main) = (Sketch::new(ui, area, view), theme::of(ui), editor.rig.view.camera());
    let is_large = area.rect.width() > 480.0;
    sketch.volumes(editor, colors.guide, colors.accent);
    // A plane much farther than this is off the picture anyway, and would cost the lines their precision.
    let limit = view.distance() * 1e4;
    let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
    let [near, far] = [main.view.near, main.view.far]
        .map(|depth| corners.map(|corner| main.unproject(corner * main.size, depth.clamp(-limit, limit))));
    for ((near, far), corner) in near.into_iter().zip(far).zip(corners) {
        sketch.line(&[main.unproject(corner * main.size, 0.0), near], 1.0, colors.guide.gamma_multiply(0.3));
        sketch.line(&[near, far], 1.0, colors.guide.gamma_multiply(0.7));
    }
    for (corners, color, name, depth) in
        [(far, colors.far, "far", main.view.far), (near, colors.near, "near", main.view.near)]
    {
        sketch.pane(&corners, color, 0.13);
        let spots = [0.5, 0.75, 0.25, 1.0, 0.0].into_iter().flat_map(|x| {
            [0.0, 0.25, 0.5].map(|y| corners[0] + (corners[1] - corners[0]) * x + (corners[3] - corners[0]) * y)
        });
        if let Some(at) = spots.filter_map(|spot| sketch.position(spot)).find(|at| area.rect.shrink(24.0).contains(*at))
        {
            sketch.caption(
                at,
                Align2::CENTER_BOTTOM,
                &if is_large { format!("{name} {}", words::number(depth, 4)) } else { name.into() },
                color,
            );
        }
    }
    if let Some(entry) = editor.log.current_pick() {
        ray(&sketch, editor, &entry.record, colors);
    }
    if let Some(eye) = sketch.position(main.view.eye) {
        sketch.painter.circle_filled(eye, 11.0, ui.visuals().panel_fill);
        Icon::EYE.paint(&sketch.painter, eye, 15.0, ui.visuals().text_color());
    }
}

/// Dashed where it can't pick, solid where it can. While the camera stays where it was, the present planes count.
pub(super) fn ray(sketch: &Sketch, editor: &Editor, record: &Record, colors: &Palette) {
    let (ray, now, bounds) = (record.ray, editor.rig.view, editor.workspace().bounds());
    let view = record.view.map(|then| {
        if (then.eye, then.target) == (now.eye, now.target) {
            View { near: now.near, far: now.far, ..then }
        } else {
            then
        }
    });
    let reach = bounds
        .non_empty()
        .map_or(now.distance(), |bounds| bounds.extent_along(ray.origin, ray.direction).end.max(bounds.radius()) * 1.1);
    let valid = view.map_or(Span { start: 0.0, end: reach }, |view| view.camera().between_planes(&ray));
    let (start, end) = (ray.at(valid.start.max(-1e4 * reach)), ray.at(valid.end.min(1e4 * reach)));
    sketch.dashes([ray.origin, start], 1.5, colors.near);
    sketch.dashes([end, ray.at(reach.max(valid.end.min(1e4 * reach)))], 1.0, colors.guide.gamma_multiply(0.5));
    sketch.line(&[start, end], 2.25, colors.ray);
    sketch.dot(start, 2.5, if view.is_some() { colors.near } else { colors.ray });
    if view.is_some() {
        sketch.dot(end, 2.5, colors.far)
    } else {
        sketch.arrow_head(start, end, colors.ray)
    }
    for at in record.skipped.iter().take(MOST_MARKS).filter_map(|skip| sketch.position(ray.at(skip.distance))) {
        Icon::CLOSE.paint(&sketch.painter, at, 14.0, colors.guide);
    }
    for (index, hit) in record.hits.iter().enumerate().take(MOST_MARKS).rev() {
        let Some(at) = sketch.position(hit.point) else { continue };
        let is_valid = view.is_none() || valid.contains(hit.distance);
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
