//! The box around the selection: the overall size of nodes, and the place of vertices.

use std::sync::Arc;

use egui::Ui;
use glam::{DMat3, DVec3};

use crate::editor::{Action, Control, Editor, Level, operations};
use crate::geom::Aabb;
use crate::pick::Selection;
use crate::scene::Motion;
use crate::ui::{Panels, widgets};

/// More nodes than this can't be measured in every frame of a drag or an animation.
const MOST_FOLLOWED: usize = 2000;

#[derive(Default)]
pub(super) struct Memory {
    /// With the stage's revision, and whether values are the world's.
    measured_for: Option<(Arc<Selection>, (u64, bool))>,
    axes: DMat3,
    now: Aabb,
    /// Without the open preview, which the next one starts from.
    before: Aabb,
}

impl Memory {
    fn follow(&mut self, editor: &Editor) -> [Aabb; 2] {
        let (selection, stage) = (&editor.selection, editor.stage());
        let known = self.measured_for.as_ref().filter(|(known, _)| Arc::ptr_eq(known, selection)).map(|known| known.1);
        let is_heavy = || {
            let nodes = stage.scene.subtrees(&selection.owners()).take(MOST_FOLLOWED);
            nodes.map(|(_, node)| 100 + node.mesh().map_or(0, |mesh| mesh.positions.len())).sum::<usize>()
                >= MOST_FOLLOWED * 100
        };
        let waits = || known.is_some() && (editor.drag.is_some() || editor.is_advancing()) && is_heavy();
        let state = (stage.revision, editor.preferences.world_values);
        if known != Some(state) && !waits() {
            self.measured_for = Some((selection.clone(), state));
            (self.now, self.axes) = editor.workspace().shown_extent();
        }
        if !editor.document.is_previewing() {
            self.before = self.now;
        }
        [self.now, self.before]
    }
}

impl Panels<'_> {
    pub(super) fn size_fields(&mut self, ui: &mut Ui) {
        let (editor, [now, before]) = (self.editor, self.memory.inspector.extent.follow(self.editor));
        if editor.selection.nodes().is_empty() || now.size().max_element() <= 0.0 {
            return;
        }
        let Some((axis, size)) =
            widgets::shared_vector(ui, "Size", (now.size(), [false; 3]), now.size().max_element() * 0.005)
        else {
            return;
        };
        let factor = size / before.size()[axis];
        if factor.is_normal() && factor > 0.0 {
            let along = if editor.preferences.uniform_scale { DVec3::ONE } else { DVec3::AXES[axis] };
            let operation = editor
                .workspace()
                .resize((before, self.memory.inspector.extent.axes), DVec3::ONE - along + along * factor);
            self.act(Action::Preview(Control::Field(format!("size {axis}")), operation));
        } else if !ui.input(|input| input.pointer.any_down()) {
            self.act(Action::Tell(
                Level::Info,
                "A size must be above zero, and what is flat can't be given one".into(),
            ));
        }
    }

    /// Several move together, by their middle.
    pub(super) fn place_fields(&mut self, ui: &mut Ui) {
        let (editor, [now, before]) = (self.editor, self.memory.inspector.extent.follow(self.editor));
        let (label, speed) =
            (if now.size() == DVec3::ZERO { "Place" } else { "Middle" }, editor.rig.view.distance() * 0.002);
        if let Some((axis, to)) =
            now.non_empty().and_then(|now| widgets::shared_vector(ui, label, (now.center(), [false; 3]), speed))
        {
            let motion = Motion::by(DVec3::AXES[axis] * (to - before.center()[axis]) + 0.0);
            let operation = operations::transform(editor.workspace(), "Move vertices of", motion);
            self.act(Action::Preview(Control::Field(format!("place {axis}")), operation));
        }
    }
}
