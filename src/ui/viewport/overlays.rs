//! What is drawn over the main view.

use egui::{Align2, Color32, Rect, Shape, Ui, vec2};
use glam::DVec3;

use super::Area;
use super::sketch::Sketch;
use crate::editor::{Drag, Editor, Handle, MeasureKind, Tool};
use crate::ui::icons::Icon;
use crate::ui::theme::{self, Palette};

pub(super) fn draw(ui: &Ui, editor: &Editor, area: Area) {
    let (sketch, colors, text) = (Sketch::new(ui, area, &editor.rig.view), theme::of(ui), ui.visuals().text_color());
    sketch.volumes(editor, colors.guide, colors.accent);
    section(&sketch, editor, colors);
    for (node, pixel) in editor.icons() {
        let icon = if editor.scene().node(node).is_some_and(|node| node.camera.is_some()) {
            Icon::CAMERA
        } else {
            Icon::LIGHT
        };
        let plate = if editor.pointer.hover.contains(node) {
            ui.visuals().widgets.hovered.bg_fill
        } else {
            ui.visuals().panel_fill.gamma_multiply(0.7)
        };
        sketch.painter.circle_filled(area.position(pixel), 11.0, plate);
        icon.paint(
            &sketch.painter,
            area.position(pixel),
            14.0,
            if editor.selection.contains(node) { colors.accent } else { text },
        );
    }
    markers(&sketch, editor, colors.accent, text);
    if let Some(record) = editor.current_pick().map(|entry| &entry.record).filter(|record| record.pixel.is_none()) {
        super::observer::ray(&sketch, editor, record, colors);
    } else if let Some(hit) = &editor.picked {
        sketch.dot(hit.point, 3.0, Color32::WHITE);
    }
    measurement(&sketch, editor, colors.ray, text);
    gizmo(&sketch, editor);
    let caption = match &editor.drag {
        Some(Drag::Gizmo(drag)) => {
            editor.gizmo.and_then(|gizmo| sketch.camera.project(gizmo.center)).map(|pixel| (pixel, drag.amount.clone()))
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
        None => {
            let hovered =
                || editor.pointer.pixel.zip(editor.pointer.hover_hit.as_ref().map(|hit| editor.describe(hit)));
            editor.click_caption().map(|(pixel, caption)| (pixel, caption.to_owned())).or_else(hovered)
        }
    };
    if let Some((pixel, caption)) = caption.filter(|(_, caption)| !caption.is_empty()) {
        sketch.caption(area.position(pixel) + vec2(16.0, 18.0), Align2::LEFT_TOP, &caption, text);
    }
}

fn markers(sketch: &Sketch, editor: &Editor, color: Color32, text: Color32) {
    let shown = editor.markers().filter(|&(node, ..)| !editor.scene().is_hidden(node)).take(2000);
    for (marker, at) in shown.filter_map(|(_, marker, place)| Some((marker, sketch.position(place)?))) {
        sketch.painter.line_segment([at, at - vec2(0.0, 12.0)], (1.5, color));
        sketch.painter.circle(at - vec2(0.0, 15.0), 4.0, color, (1.0, Color32::from_black_alpha(170)));
        sketch.caption(at + vec2(8.0, -15.0), Align2::LEFT_CENTER, &marker.name, text);
    }
}

fn measurement(sketch: &Sketch, editor: &Editor, color: Color32, text: Color32) {
    let measure = &editor.measure;
    let hovered = editor.pointer.hover_hit.as_ref().filter(|_| editor.tool == Tool::Measure);
    hovered.into_iter().for_each(|hit| sketch.dot(hit.point, if hit.vertex.is_some() { 4.5 } else { 2.5 }, color));
    match (&measure.ends[..], hovered) {
        (&[(a, _), (b, _)], _) if measure.kind != MeasureKind::Angle => sketch.line(&[a, b], 2.0, color),
        (&[(a, _)], Some(hit)) if measure.kind == MeasureKind::Distance => sketch.dashes([a, hit.point], 1.25, color),
        _ => {}
    }
    for &(point, normal) in &measure.ends {
        if measure.kind == MeasureKind::Angle {
            let tip =
                point + normal * sketch.camera.pixel_size(sketch.camera.depth(point)) * 40.0 * sketch.camera.view.scale;
            sketch.line(&[point, tip], 2.0, color);
            sketch.arrow_head(point, tip, color);
        }
        sketch.dot(point, 3.5, color);
    }
    if let Some((figure, _)) = &measure.result {
        sketch.label(measure.ends.iter().map(|end| end.0).sum::<DVec3>() / measure.ends.len() as f64, figure, text);
    }
}

fn section(sketch: &Sketch, editor: &Editor, colors: &Palette) {
    let Some(([foot, tip], plane)) = editor.section_handle().zip(editor.rules.section) else { return };
    let (normal, bounds) = (plane.normalized().normal, editor.stage().bounds);
    let (u, v) = crate::view::level_axes(normal);
    let [u, v] = [u, v].map(|axis| axis * bounds.extent_along(foot, axis).end * 1.08);
    sketch.pane(&[foot - u - v, foot + u - v, foot + u + v, foot - u + v], colors.guide.gamma_multiply(0.6), 0.0);
    let is_active = editor.pointer.handle == Some(Handle::Section) || matches!(editor.drag, Some(Drag::Section { .. }));
    let color = if is_active { colors.accent } else { colors.guide };
    sketch.line(&[foot, tip], 2.5, color);
    sketch.arrow_head(foot, tip, color);
    sketch.dot(foot, 4.0, color);
}

fn gizmo(sketch: &Sketch, editor: &Editor) {
    let Some(gizmo) = editor.gizmo else { return };
    let dragged = if let Some(Drag::Gizmo(drag)) = &editor.drag { Some(drag.handle) } else { None };
    for (handle, outline) in gizmo
        .outlines(&sketch.camera)
        .into_iter()
        .filter(|(handle, _)| dragged.is_none_or(|dragged| dragged == *handle))
    {
        let own = if let Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) = handle {
            theme::AXES[axis]
        } else {
            Color32::from_gray(235)
        };
        let color =
            if dragged.or(editor.pointer.handle) == Some(handle) { Color32::from_rgb(255, 226, 92) } else { own };
        match handle {
            Handle::Plane(_) => sketch.pane(&outline[..4], color, 0.45),
            Handle::Center => sketch.dot(gizmo.center, 5.5, color),
            _ => {
                sketch.line(&outline, 4.5, Color32::from_black_alpha(70));
                sketch.line(&outline, 2.5, color);
            }
        }
        match (handle, gizmo.tool, sketch.position(outline[1])) {
            (Handle::Axis(_), Tool::Scale, Some(tip)) => {
                _ = sketch.painter.rect_filled(Rect::from_center_size(tip, vec2(10.0, 10.0)), 1.5, color)
            }
            (Handle::Axis(_), ..) => sketch.arrow_head(outline[0], outline[1], color),
            _ => {}
        }
    }
}
