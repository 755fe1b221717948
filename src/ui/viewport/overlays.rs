//! What is drawn over the main view.

use egui::{Align2, Color32, Rect, Shape, Ui, vec2};

use super::sketch::Sketch;
use super::{Area, ray, volumes};
use crate::editor::{Drag, Editor, Grip, Ink, Mark, Overlay, ToolKind};
use crate::ui::theme::{self, Palette};

pub(super) fn draw(ui: &Ui, editor: &Editor, overlay: &Overlay, area: Area) {
    let (sketch, colors, text) = (Sketch::new(ui, area, &editor.rig.view), theme::of(ui), ui.visuals().text_color());
    camera_frame(&sketch, editor, colors);
    volumes::draw(&sketch, editor, colors);
    section(&sketch, editor, colors);
    super::skeleton::draw(&sketch, editor, colors.accent, text);
    super::lights::draw(ui, &sketch, editor.workspace(), &editor.pointer.hover);
    tool_marks(&sketch, &editor.problem_overlay(), colors, text);
    if editor.preferences.measurements || editor.tools.kind == ToolKind::Measure {
        tool_marks(&sketch, &editor.workspace().measurement_overlay(), colors, text);
    }
    markers(&sketch, editor, colors.accent, text);
    if let Some(entry) = editor.log.current_pick().filter(|entry| entry.is_drawn_in_main_view()) {
        ray::of_row(&sketch, editor, entry, colors);
        ray::handles(&sketch, editor, false, colors);
    } else if let Some(hit) = &editor.picked {
        sketch.dot(hit.point, 3.0, Color32::WHITE);
        if let Some(entry) = editor.log.current_pick()
            && let Some(radius) = entry.record.rules.radius.filter(|_| editor.is_as_cast(entry))
        {
            let travel = entry.stretch(&editor.workspace().bounds());
            ray::sweep(&sketch, entry.record.ray, travel, radius, entry.hit(), (editor.rig.up, colors.ray));
        }
    }
    if let Some(((pixel, hit), radius)) =
        editor.pointer.pixel.zip(editor.pointer.hover_hit.as_ref()).zip(editor.rules.ball())
    {
        let ray = sketch.camera.ray(pixel);
        ray::sweep(&sketch, ray, sketch.camera.between_planes(&ray), radius, Some(hit), (editor.rig.up, colors.guide));
    }
    if let Some(line) = editor.pointer.hover_ray {
        sketch.line(&line.ends, 2.0, Color32::WHITE);
    }
    tool_marks(&sketch, overlay, colors, text);
    let caption = match &editor.drag {
        _ if let Some((point, text)) = &overlay.caption => {
            sketch.camera.project(*point).map(|pixel| (pixel, text.clone()))
        }
        Some(Drag::Region { outline, lasso, .. }) => {
            let mut points: Vec<_> = outline.iter().map(|&pixel| area.position(pixel)).collect();
            if !lasso {
                let rect = Rect::from_points(&points);
                sketch.painter.rect_filled(rect, 0.0, colors.accent.gamma_multiply(0.1));
                points = vec![rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
            }
            points.push(points[0]);
            sketch.painter.extend(Shape::dashed_line(&points, (1.25, colors.accent), 5.0, 3.0));
            None
        }
        Some(_) => None,
        None if editor.pointer.listed.is_some() => None,
        None if let Some(entry) = editor.pointer.hover_ray.and_then(|line| editor.log.get(line.row)) => {
            let what = entry.hit().map_or("miss".into(), |hit| hit.node.label(&hit.name));
            editor.pointer.pixel.map(|pixel| (pixel, format!("Row {}: {what}", entry.number)))
        }
        None => {
            let hovered = || {
                editor.pointer.pixel.zip(editor.pointer.hover_hit.as_ref().map(|hit| editor.workspace().describe(hit)))
            };
            editor
                .pointer
                .click_caption(editor.workspace())
                .map(|(pixel, caption)| (pixel, caption.to_owned()))
                .or_else(hovered)
        }
    };
    if let Some((pixel, caption)) = caption.filter(|(_, caption)| !caption.is_empty()) {
        sketch.caption(area.position(pixel) + vec2(16.0, 18.0), Align2::LEFT_TOP, &caption, text);
    }
}

/// While the view is a camera's, what lies outside that camera's frame is dimmed.
fn camera_frame(sketch: &Sketch, editor: &Editor, colors: &Palette) {
    let lens = editor.rig.through().and_then(|node| editor.stage().scene.lens(node));
    let Some((lens, aspect)) = lens.and_then(|lens| Some((lens, lens.aspect?))) else { return };
    let whole = sketch.area.rect;
    let height = whole.height() / lens.overscan(editor.rig.view.size) as f32;
    let frame = Rect::from_center_size(whole.center(), vec2(height * aspect as f32, height));
    let outside = (whole.size().max_elem(), Color32::from_black_alpha(130));
    sketch.painter.rect_stroke(frame, 0.0, outside, egui::StrokeKind::Outside);
    sketch.painter.rect_stroke(frame, 0.0, (1.0, colors.guide), egui::StrokeKind::Inside);
}

/// Those that a surface covers are dimmed.
pub(super) fn markers(sketch: &Sketch, editor: &Editor, color: Color32, text: Color32) {
    let shown = editor.workspace().markers().filter(|&(node, ..)| !editor.stage().scene.is_hidden(node)).take(2000);
    for (marker, place, at) in shown.filter_map(|(_, marker, place)| Some((marker, place, sketch.position(place)?))) {
        let strength = if editor.workspace().is_covered(editor.stage(), &sketch.camera, place) { 0.35 } else { 1.0 };
        let [color, rim, text] = [color, Color32::from_black_alpha(170), text].map(|own| own.gamma_multiply(strength));
        sketch.painter.line_segment([at, at - vec2(0.0, 12.0)], (1.5, color));
        sketch.painter.circle(at - vec2(0.0, 15.0), 4.0, color, (1.0, rim));
        sketch.caption(at + vec2(8.0, -15.0), Align2::LEFT_CENTER, &marker.name, text);
    }
}

fn section(sketch: &Sketch, editor: &Editor, colors: &Palette) {
    let Some(([foot, tip], plane)) = editor.workspace().section_handle().zip(editor.rules.section) else { return };
    let (normal, bounds) = (plane.normalized().normal, editor.workspace().bounds());
    let (u, v) = crate::view::level_axes(normal);
    let [u, v] = [u, v].map(|axis| axis * bounds.extent_along(foot, axis).end * 1.08);
    sketch.pane(&[foot - u - v, foot + u - v, foot + u + v, foot - u + v], colors.guide.gamma_multiply(0.6), 0.0);
    let is_active = editor.active_grip() == Some(Grip::Section);
    let color = if is_active { colors.accent } else { colors.guide };
    sketch.line(&[foot, tip], 2.5, color);
    sketch.arrow_head(foot, tip, color);
    sketch.dot(foot, 4.0, color);
}

pub(super) fn tool_marks(sketch: &Sketch, overlay: &Overlay, colors: &Palette, text: Color32) {
    for (mark, ink) in &overlay.marks {
        let color = match *ink {
            Ink::Axis(axis) => theme::AXES[axis],
            Ink::Neutral => Color32::from_gray(235),
            Ink::Active => Color32::from_rgb(255, 226, 92),
            Ink::Shadow => Color32::from_black_alpha(70),
            Ink::Ray => colors.ray,
            Ink::Problem => colors.problem,
            Ink::Text => text,
        };
        match mark {
            Mark::Line(points, width) => sketch.line(points, *width, color),
            Mark::Dashes(ends) => sketch.dashes(*ends, 1.25, color),
            Mark::Dot(point, radius) => sketch.dot(*point, *radius, color),
            Mark::ArrowHead([from, tip]) => sketch.arrow_head(*from, *tip, color),
            Mark::Pane(corners) => sketch.pane(corners, color, 0.45),
            Mark::Label(point, label) => sketch.label(*point, label, color),
            Mark::Square(point) => {
                if let Some(center) = sketch.position(*point) {
                    let (square, edge) =
                        (Rect::from_center_size(center, vec2(10.0, 10.0)), (1.0, Color32::from_black_alpha(130)));
                    sketch.painter.rect(square, 1.5, color, edge, egui::StrokeKind::Outside);
                }
            }
        }
    }
}
