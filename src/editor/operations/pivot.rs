//! What the selection turns and scales about, and the commands that move a node's own origin.

use glam::{DMat3, DVec3};

use super::snapping::{nearest_step, tidy};
use crate::editor::{Operation, Snap, Workspace};
use crate::scene::{Edit, Motion, NodeId, SceneData, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PivotKind {
    /// One node's origin, if that is in it; else the centre.
    #[default]
    Automatic,
    Center,
    Origins,
    LastSelected,
    Point,
}

impl PivotKind {
    pub const ALL: [Self; 5] = [Self::Automatic, Self::Center, Self::Origins, Self::LastSelected, Self::Point];

    pub fn name(self) -> &'static str {
        ["Auto", "Centre", "Origins", "Last", "Point"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pivot {
    pub kind: PivotKind,
    /// `None` until it is picked.
    pub point: Option<DVec3>,
}

impl Pivot {
    pub(crate) fn forget_point(&mut self) {
        if self.kind == PivotKind::Point {
            *self = Self::default();
        }
    }

    /// The next click picks its point.
    pub fn is_wanted(self) -> bool {
        self.kind == PivotKind::Point && self.point.is_none()
    }
}

/// Where [`Command::SetOrigin`](crate::editor::Command::SetOrigin) puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OriginPlace {
    Center,
    Bottom,
    Picked,
}

pub(crate) fn own_axes(scene: &SceneData, node: NodeId) -> DMat3 {
    DMat3::from_quat(Transform::Matrix(scene.world_from_local(node)).parts().1)
}

impl Workspace<'_> {
    /// With each node's own origin, it is the last selected one's.
    pub fn pivot_point(self) -> Option<DVec3> {
        match self.pivot.kind {
            PivotKind::Center => self.selection_extent().non_empty().map(|extent| extent.center()),
            PivotKind::Origins | PivotKind::LastSelected if let Some(&last) = self.selection.nodes().last() => {
                Some(self.stage().scene.world_from_local(last).translation)
            }
            PivotKind::Point if self.pivot.point.is_some() => self.pivot.point.filter(|_| !self.selection.is_empty()),
            _ => self.automatic_pivot(),
        }
    }

    pub(crate) fn automatic_pivot(self) -> Option<DVec3> {
        let bounds = self.selection_bounds().non_empty()?;
        match *self.selection.nodes() {
            [only] => {
                let (origin, near) =
                    (self.stage().scene.world_from_local(only).translation, bounds.grown(bounds.radius() * 0.1));
                Some(if origin.clamp(near.min, near.max) == origin { origin } else { bounds.center() })
            }
            // Quarter turns about a point of the grid keep on it what was on it.
            [_, _, ..] if self.preferences.snap == Snap::Grid => {
                let on_grid = bounds.center().map(|along| nearest_step(along, self.grid_step()));
                Some(DVec3::select(on_grid.cmpge(bounds.min) & on_grid.cmple(bounds.max), on_grid, bounds.center()))
            }
            _ => Some(bounds.center()),
        }
    }

    /// The selected nodes, each about its own origin. `motion` is that of the last.
    pub(crate) fn move_about_origins(self, motion: Motion) -> Vec<Edit> {
        let (scene, nodes) = (self.document.scene_before().at(self.document.pose()), self.selection.nodes());
        let is_stretch = !(motion.linear * motion.linear.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-9);
        let axes =
            nodes.last().filter(|_| is_stretch || self.preferences.local_axes).map(|&last| own_axes(&scene, last));
        let about_own = |node: NodeId| {
            let turn = axes.map_or(DMat3::IDENTITY, |axes| own_axes(&scene, node) * axes.transpose());
            let pivot = scene.world_from_local(node).translation;
            self.move_nodes(&[node], Motion { pivot, linear: turn * motion.linear * turn.transpose(), ..motion })
        };
        scene.topmost(nodes).into_iter().flat_map(about_own).collect()
    }

    /// Under the middle of the selection, at a round place.
    pub(crate) fn group_origin(self) -> DVec3 {
        let extent = self.selection_extent();
        let (foot, size, up) = (extent.foot(self.rig.up), extent.size().max_element(), self.rig.up);
        let step = Some(self.grid_step()).filter(|&step| self.preferences.snap.has_steps() && step <= size);
        let level = foot.map(|along| step.map_or(tidy(along, size, 1), |step| nearest_step(along, step)));
        DVec3::select(up.cmpeq(DVec3::ZERO), level, foot.map(|height| tidy(height, size, 5)))
    }

    /// The hit that made the selection, or else the pivot that was picked.
    pub(crate) fn picked_point(self) -> Option<DVec3> {
        self.picked.map(|hit| hit.point).or(self.pivot.point)
    }

    /// Those that have to keep their space are left out, unless all do: then the refusal says why.
    fn nodes_to_rebase(self) -> Vec<NodeId> {
        let all = self.selection.owners();
        let free: Vec<_> =
            all.iter().copied().filter(|&node| self.scene().why_space_is_fixed(node).is_none()).collect();
        if free.is_empty() { all } else { free }
    }

    pub(crate) fn set_origins(self, place: OriginPlace) -> Operation {
        let edit = |node: NodeId| {
            let extent = self.extent(&[node]);
            let point = match place {
                OriginPlace::Center => extent.center().map(|along| tidy(along, extent.size().max_element(), 6)),
                OriginPlace::Bottom => {
                    extent.foot(self.rig.up).map(|along| tidy(along, extent.size().max_element(), 6))
                }
                OriginPlace::Picked => self.picked_point()?,
            };
            let (rest, posed) = (self.scene().world_from_local(node), self.stage().scene.world_from_local(node));
            let at_rest = Some(point)
                .filter(|_| rest == posed)
                .unwrap_or_else(|| (rest * posed.inverse()).transform_point3(point));
            Some(Edit::SetOrigin(node, at_rest)).filter(|_| at_rest.is_finite())
        };
        Operation::new("Set the origin of", self.nodes_to_rebase().into_iter().filter_map(edit))
    }

    pub(crate) fn apply_transforms(self) -> Operation {
        // Parents come first, since their transforms go into their children's.
        let mut nodes = self.nodes_to_rebase();
        nodes.sort_by_cached_key(|&node| self.scene().lineage(node).count());
        Operation::new("Apply the transform of", nodes.into_iter().map(Edit::ApplyTransform))
    }
}
