//! The picking, seen from outside: the camera, its frustum, the pointer's ray, and the last ray with what that met.

use egui::{Align2, Ui};

use super::sketch::Sketch;
use super::{Area, ray, volumes};
use crate::editor::{Editor, Grip, words};
use crate::ui::icons::Icon;
use crate::ui::theme;
use crate::view::View;

pub(super) fn draw(ui: &Ui, editor: &Editor, area: Area, view: &View) {
    let (sketch, colors, main) = (Sketch::new(ui, area, view), theme::of(ui), editor.rig.view.camera());
    let is_large = area.rect.width() > 480.0;
    volumes::draw(&sketch, editor, colors);
    let outlines @ [near, far] = editor.workspace().plane_outlines(&sketch.camera);
    for (&near, far) in near[..4].iter().zip(far) {
        sketch.line(&[main.ray_to(near).0.origin, near], 1.0, colors.guide.gamma_multiply(0.3));
        sketch.line(&[near, far], 1.0, colors.guide.gamma_multiply(0.7));
    }
    for (plane, color, name, depth) in [(1, colors.far, "far", main.view.far), (0, colors.near, "near", main.view.near)]
    {
        let ([corners @ .., middle], is_active) = (outlines[plane], editor.active_grip() == Some(Grip::Plane(plane)));
        sketch.pane(&corners, color, if is_active { 0.3 } else { 0.13 });
        sketch.dot(middle, if is_active { 5.5 } else { 4.0 }, color);
        let spots = [0.5, 0.75, 0.25, 1.0, 0.0].into_iter().flat_map(|x| {
            [0.0, 0.25, 0.5].map(|y| corners[0] + (corners[1] - corners[0]) * x + (corners[3] - corners[0]) * y)
        });
        if let Some(at) = spots.filter_map(|spot| sketch.position(spot)).find(|at| area.rect.shrink(24.0).contains(*at))
        {
            let text = if is_large || is_active { format!("{name} {}", words::number(depth, 4)) } else { name.into() };
            sketch.caption(at, Align2::CENTER_BOTTOM, &text, color);
        }
    }
    ray::of_pointer(&sketch, editor, colors);
    if let Some(entry) = editor.log.current_pick() {
        ray::of_row(&sketch, editor, entry, colors);
    }
    if let Some(eye) = sketch.position(main.view.eye) {
        sketch.painter.circle_filled(eye, 11.0, ui.visuals().panel_fill);
        Icon::EYE.paint(&sketch.painter, eye, 15.0, ui.visuals().text_color());
    }
    ray::handles(&sketch, editor, true, colors);
}
