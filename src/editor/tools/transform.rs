//! The Move, Rotate and Scale tools: a gizmo on the selection.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::gizmo::{Gizmo, Handle, Manipulation};
use super::gizmo_drag::GizmoDrag;
use super::{Overlay, Tool};
use crate::editor::{Operation, Snap, Workspace, operations};
use crate::pick::{Hit, Selection};
use crate::scene;

pub(super) struct Transform {
    manipulation: Manipulation,
    gizmo: Option<Gizmo>,
    hovered: Option<Handle>,
    drag: Option<GizmoDrag>,
    /// The gizmo's centre, kept until what it was worked out from changes.
    center: Option<DVec3>,
    centered_for: Option<(Arc<Selection>, u64, bool)>,
}

/// One node's origin, if that is in it; else the middle of the selection.
pub(in crate::editor) fn center_of_selection(workspace: Workspace) -> Option<DVec3> {
    let bounds = workspace.selection_bounds().non_empty()?;
    let &[only] = workspace.selection.nodes() else { return Some(bounds.center()) };
    let (origin, near) =
        (workspace.stage().scene.world_from_local(only).translation, bounds.grown(bounds.radius() * 0.1));
    Some(if origin.clamp(near.min, near.max) == origin { origin } else { bounds.center() })
}

/// The selection's vertex that is nearest to where it was clicked, or else to `last` if that is still on it.
fn nearest_selected_vertex(workspace: Workspace, last: Option<DVec3>) -> Option<DVec3> {
    let (stage, selection, center) = (workspace.stage(), workspace.selection, center_of_selection(workspace)?);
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

    /// All that the centre depends on. The last says whether it has to be on a vertex, to snap from there.
    fn situation(&self, workspace: Workspace) -> (Arc<Selection>, u64, bool) {
        let on_vertex = self.manipulation == Manipulation::Move && workspace.preferences.snap == Snap::Vertex;
        (workspace.selection.clone(), workspace.stage().revision, on_vertex)
    }

    fn place_gizmo(&mut self, workspace: Workspace) {
        let now = self.situation(workspace);
        if !self
            .centered_for
            .as_ref()
            .is_some_and(|then| Arc::ptr_eq(&then.0, &now.0) && (then.1, then.2) == (now.1, now.2))
        {
            self.center =
                if now.2 { nearest_selected_vertex(workspace, self.center) } else { center_of_selection(workspace) };
            self.centered_for = Some(now);
        }
        // Scaling along other axes than a node's own would shear it.
        let scales_one = self.manipulation == Manipulation::Scale && workspace.selection.nodes().len() == 1;
        let owner = workspace.selection.active().filter(|_| workspace.preferences.local_axes || scales_one);
        let turn = owner.map(|node| scene::Transform::Matrix(workspace.stage().scene.world_from_local(node)).parts().1);
        let axes = turn.map_or(DMat3::IDENTITY, DMat3::from_quat);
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

    fn release(&mut self, workspace: Workspace, is_kept: bool) {
        // The middle of a box shifts as its content turns, so the gizmo stays on the point that it turned about.
        if let Some(drag) = self.drag.take().filter(|_| is_kept) {
            self.center = Some(drag.gizmo_now().center);
            self.centered_for = Some(self.situation(workspace));
        }
    }

    fn reset(&mut self) {
        *self = Self::new(self.manipulation);
    }

    fn pivot(&self) -> Option<DVec3> {
        self.gizmo.map(|gizmo| gizmo.center)
    }

    fn hint(&self) -> Option<String> {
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
