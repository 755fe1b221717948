//! The Move, Rotate and Scale tools: a gizmo on the selection.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::gizmo::{Gizmo, Handle, Manipulation};
use super::gizmo_drag::GizmoDrag;
use super::{Overlay, Tool};
use crate::editor::operations::pivot::own_axes;
use crate::editor::{Operation, Pivot, PivotKind, Snap, Workspace, operations};
use crate::pick::{Hit, Selection};

pub(super) struct Transform {
    manipulation: Manipulation,
    gizmo: Option<Gizmo>,
    hovered: Option<Handle>,
    drag: Option<GizmoDrag>,
    /// The gizmo's centre, kept until what it was worked out from changes.
    center: Option<DVec3>,
    centered_for: Option<Situation>,
}

/// All that the centre depends on. The number is the stage's revision.
type Situation = (Arc<Selection>, (u64, Snap, Pivot));

/// The selection's vertex that is nearest to where it was clicked, or else to `last` if that is still on it.
fn nearest_selected_vertex(workspace: Workspace, last: Option<DVec3>) -> Option<DVec3> {
    let (stage, selection, center) = (workspace.stage(), workspace.selection, workspace.automatic_pivot()?);
    let bounds = workspace.selection_bounds();
    let near = bounds.grown(bounds.radius() * 0.1);
    let last = last.filter(|&last| last.clamp(near.min, near.max) == last);
    let wanted = workspace.picked.map(|hit| hit.point).or(last).unwrap_or(center);
    let whole = stage.scene.subtrees(selection.nodes()).flat_map(|(id, _)| stage.instances_of(id)).take(1000);
    let whole = whole.flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex)));
    let parts = selection.parts().iter().filter_map(|(&node, parts)| Some((stage.instance(node, None)?, parts)));
    let parts =
        parts.flat_map(|(instance, parts)| parts.touched(instance.mesh()).map(|vertex| instance.vertex(vertex)));
    whole.chain(parts).min_by(|a, b| a.distance_squared(wanted).total_cmp(&b.distance_squared(wanted))).or(Some(center))
}

impl Transform {
    pub fn new(manipulation: Manipulation) -> Self {
        Self { manipulation, gizmo: None, hovered: None, drag: None, center: None, centered_for: None }
    }

    fn situation(workspace: Workspace) -> Situation {
        (workspace.selection.clone(), (workspace.stage().revision, workspace.preferences.snap, workspace.pivot))
    }

    fn place_gizmo(&mut self, workspace: Workspace) {
        let (now, moves) = (Self::situation(workspace), self.manipulation == Manipulation::Move);
        if !self.centered_for.as_ref().is_some_and(|then| Arc::ptr_eq(&then.0, &now.0) && then.1 == now.1) {
            self.center = match workspace.preferences.snap {
                // It has to be on a vertex, to snap from there.
                Snap::Vertex | Snap::Edge if moves => nearest_selected_vertex(workspace, self.center),
                _ if moves && workspace.pivot.kind == PivotKind::Point => workspace.automatic_pivot(),
                _ => workspace.pivot_point(),
            };
            self.centered_for = Some(now);
        }
        // Scaling along other axes than a node's own would shear it.
        let is_alone = workspace.selection.nodes().len() == 1 || workspace.pivot.kind == PivotKind::Origins;
        let scales_one = self.manipulation == Manipulation::Scale && is_alone;
        let owner = workspace.selection.active().filter(|_| workspace.preferences.local_axes || scales_one);
        let axes = owner.map_or(DMat3::IDENTITY, |node| own_axes(&workspace.stage().scene, node));
        self.gizmo = self.center.map(|center| Gizmo { center, axes, manipulation: self.manipulation });
    }

    fn handle_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Handle> {
        self.gizmo?.handle_at(&workspace.rig.view.camera(), pixel)
    }
}

impl Tool for Transform {
    fn follow(&mut self, workspace: Workspace, pointer: Option<DVec2>) -> bool {
        match &self.drag {
            Some(drag) => self.gizmo = Some(drag.gizmo_now()),
            None => self.place_gizmo(workspace),
        }
        self.hovered = pointer.and_then(|pixel| self.handle_at(workspace, pixel));
        self.hovered.is_some()
    }

    fn grab(&mut self, workspace: Workspace, pixel: DVec2) -> bool {
        self.place_gizmo(workspace);
        let grabbed = self.gizmo.zip(self.handle_at(workspace, pixel));
        self.drag = grabbed.map(|(gizmo, handle)| GizmoDrag::start(workspace, gizmo, handle, pixel));
        self.drag.is_some()
    }

    fn drag_to(&mut self, workspace: Workspace, pixel: DVec2) -> Option<Operation> {
        let motion = self.drag.as_mut()?.drag_to(workspace, pixel)?;
        Some(operations::transform(workspace, self.manipulation.verb(), motion))
    }

    fn type_key(&mut self, workspace: Workspace, key: Option<char>) -> Option<Operation> {
        let motion = self.drag.as_mut()?.type_key(workspace, key)?;
        Some(operations::transform(workspace, self.manipulation.verb(), motion))
    }

    fn release(&mut self, workspace: Workspace, is_kept: bool) {
        // The middle of a box shifts as its content turns, so the gizmo stays on the point that it turned about.
        if let Some(drag) = self.drag.take().filter(|_| is_kept) {
            self.center = Some(drag.gizmo_now().center);
            self.centered_for = Some(Self::situation(workspace));
        }
    }

    fn reset(&mut self) {
        *self = Self::new(self.manipulation);
    }

    fn pivot(&self) -> Option<DVec3> {
        self.gizmo.map(|gizmo| gizmo.center)
    }

    fn hint(&self) -> Option<String> {
        if self.drag.is_some() {
            return Some("Release to keep it, or type an amount and press Enter. Escape cancels".into());
        }
        self.hovered.map(|_| format!("Drag to {} the selection", self.manipulation.verb().to_lowercase()))
    }

    fn overlay(&self, workspace: Workspace, _: Option<&Hit>) -> Overlay {
        let Some(gizmo) = self.gizmo else { return Overlay::default() };
        let caption = self.drag.as_ref().map(|drag| (gizmo.center, drag.amount.clone()));
        let mut overlay = Overlay { caption, ..Overlay::default() };
        gizmo.draw(
            &mut overlay,
            &workspace.rig.view.camera(),
            self.hovered,
            self.drag.as_ref().map(|drag| drag.handle),
        );
        overlay
    }
}
