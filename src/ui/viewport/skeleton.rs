//! Joints and bones, drawn over the skin that they carry.

use egui::{Align2, Color32, vec2};

use super::sketch::Sketch;
use crate::editor::Editor;

/// With more joints than this, they are drawn plainly.
const MOST_IN_DETAIL: usize = 600;

pub(super) fn draw(sketch: &Sketch, editor: &Editor, accent: Color32, text: Color32) {
    let (joints, hover) = (editor.workspace().joints(), &editor.pointer.hover);
    let is_detailed = joints.len() <= MOST_IN_DETAIL;
    let color_of = |node| match () {
        () if editor.selection.contains(node) => accent,
        () if hover.contains(node) => Color32::WHITE,
        () => Color32::from_gray(205),
    };
    for (joint, (parent, place)) in joints.iter().filter_map(|joint| Some((joint, joint.parent?))) {
        if is_detailed {
            sketch.line(&[place, joint.place], 3.5, Color32::from_black_alpha(110));
        }
        sketch.line(&[place, joint.place], 1.5, color_of(parent));
    }
    for joint in &joints {
        let is_marked = editor.selection.contains(joint.node) || hover.contains(joint.node);
        if is_detailed || is_marked {
            sketch.dot(joint.place, if is_marked { 4.5 } else { 3.0 }, color_of(joint.node));
        }
    }
    let hovered = hover.active().filter(|&node| editor.stage().is_joint(node) && editor.pointer.hover_hit.is_none());
    if let Some((node, pixel)) = hovered.zip(editor.pointer.pixel) {
        sketch.caption(
            sketch.area.position(pixel) + vec2(16.0, 18.0),
            Align2::LEFT_TOP,
            &editor.document.label(node),
            text,
        );
    }
}
