//! The four views: where each is, and what shows in those that the pointer is not in.

use egui::{Align2, Rect, StrokeKind, Ui, vec2};

use super::sketch::Sketch;
use super::{Area, Show, ViewportLayout, frame_from, lights, overlays, volumes};
use crate::editor::{Editor, Pane, Workspace};
use crate::render::Port;
use crate::ui::{Panels, theme};

/// All of one size, on whole pixels, with a line between them.
pub(super) fn areas(whole: Area) -> [Area; 4] {
    let size = ((whole.rect.size() * whole.scale - vec2(2.0, 2.0)) * 0.5).floor().max(vec2(1.0, 1.0)) / whole.scale;
    let far = whole.rect.size() - size;
    [vec2(0.0, 0.0), vec2(far.x, 0.0), vec2(0.0, far.y), far]
        .map(|offset| Area { rect: Rect::from_min_size(whole.rect.min + offset, size), ..whole })
}

/// The one under the pointer, unless a gesture or a list belongs to another.
pub(super) fn active(ui: &Ui, editor: &Editor, areas: &[Area; 4]) -> Option<Pane> {
    let (panes, pointer) = (editor.panes.as_ref()?, ui.input(|input| input.pointer.clone()));
    if editor.drag.is_some() || editor.pointer.listed.is_some() {
        return Some(panes.active);
    }
    let pane_at =
        |position| Pane::ALL.into_iter().find(|&pane| areas[pane as usize].rect.expand(2.0).contains(position));
    let is_over = areas.iter().any(|area| ui.rect_contains_pointer(area.rect.expand(2.0)));
    let under = pointer.press_origin().and_then(pane_at).or_else(|| pane_at(pointer.latest_pos()?));
    Some(under.filter(|_| is_over).unwrap_or(panes.chosen))
}

pub(super) fn port_of(pane: Pane) -> Port {
    [Port::Top, Port::Main, Port::Front, Port::Side][pane as usize]
}

impl Panels<'_> {
    pub(super) fn other_panes(&self, ui: &Ui, layout: &ViewportLayout, show: &mut Show) {
        let (editor, colors) = (self.editor, theme::of(ui));
        let Some((panes, areas)) = editor.panes.as_ref().zip(layout.panes.as_ref()) else { return };
        for (pane, rig) in panes.others() {
            let (area, workspace) = (areas[pane as usize], Workspace { rig, ..editor.workspace() });
            show(ui, area.rect, port_of(pane), frame_from(editor, rig, pane));
            let sketch = Sketch::new(ui, area, &rig.view);
            volumes::draw(&sketch, editor, colors);
            lights::draw(ui, &sketch, workspace, &editor.pointer.hover);
            let overlay = editor.tools.active().overlay(workspace, editor.pointer.hover_hit.as_ref());
            overlays::tool_marks(&sketch, &overlay, colors, ui.visuals().text_color());
        }
        for (pane, area) in Pane::ALL.into_iter().zip(areas) {
            let color = if pane == panes.active { colors.accent } else { ui.visuals().text_color() };
            Sketch::new(ui, *area, &editor.rig.view).caption(
                area.rect.left_bottom() + vec2(6.0, -6.0),
                Align2::LEFT_BOTTOM,
                pane.name(),
                color,
            );
            ui.painter().rect_stroke(area.rect, 0.0, (2.0, ui.visuals().panel_fill), StrokeKind::Outside);
        }
    }
}
