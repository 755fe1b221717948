//! Operations that lay the selection out: aligning, nudging, mirroring, arrays, sizes, joining and splitting.

use glam::{DMat3, DQuat, DVec3};

use super::Then;
use super::snapping::{nearest_step, tidy};
use crate::editor::operations;
use crate::editor::{Command, Operation, PivotKind, Snap, Workspace};
use crate::geom::{Aabb, turn};
use crate::pick::Selection;
use crate::scene::{Edit, Motion, NodeId};
use crate::view::level_axes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Low,
    Middle,
    High,
}

/// A direction as the view has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Right,
    /// Along the ground, away from the viewer. In a view from the side it is up.
    Ahead,
    /// The axis that the other two leave.
    Across,
}

/// The world's axis that is nearest to a direction, with its sign.
fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum() + 0.0
}

pub(crate) fn of_command(workspace: Workspace, command: Command) -> Option<Operation> {
    Some(match command {
        Command::Align(axis, side) => workspace.align(axis, side),
        Command::Distribute(axis) => workspace.distribute(axis),
        Command::Nudge(way, direction) => workspace.nudge(workspace.axis_of(way) * direction.sign())?,
        Command::Turn(_) | Command::Tip => workspace.about_pivot("Turn", workspace.quarter_turn(command)?)?,
        Command::Mirror(axis) => {
            workspace.about_pivot("Mirror", Motion::mirror(DVec3::ZERO, DVec3::AXES[axis]).linear)?
        }
        Command::LayFlat => workspace.lay_flat()?,
        Command::SetOrigin(place) => workspace.set_origins(place),
        Command::ApplyTransform => workspace.apply_transforms(),
        Command::Join => {
            let nodes = workspace.meshes_of_selection();
            let joined = Selection::of_nodes(vec![*nodes.first()?]);
            Operation::new("Join", [Edit::Join(nodes)]).then(Then::Select(joined))
        }
        Command::SplitByShells => workspace.split(Edit::SplitByShells),
        Command::SplitByMaterials => workspace.split(Edit::SplitByMaterials),
        Command::Unshare => Operation::new("Unshare", workspace.selection.owners().into_iter().map(Edit::Unshare)),
        _ => return None,
    })
}

impl Workspace<'_> {
    fn boxes(self) -> Vec<(NodeId, Aabb)> {
        self.scene().topmost(self.selection.nodes()).into_iter().map(|node| (node, self.extent(&[node]))).collect()
    }

    /// Leaves out what only the vertices' own rounding would move.
    fn shift_each(self, action: &str, axis: usize, shifts: impl Iterator<Item = (NodeId, Aabb, f64)>) -> Operation {
        let shifts = shifts.map(|(node, bounds, shift)| {
            let origin = self.stage().scene.world_from_local(node).translation[axis];
            (node, if shift == 0.0 { 0.0 } else { tidy(origin + shift, bounds.size().max_element(), 5) - origin })
        });
        let moves = shifts.filter(|&(_, shift)| shift != 0.0);
        Operation::new(action, moves.flat_map(|(node, shift)| self.translate(node, DVec3::AXES[axis] * shift + 0.0)))
    }

    /// To the last selected node, which stays.
    fn align(self, axis: usize, side: Side) -> Operation {
        let of = |bounds: Aabb| [bounds.min, bounds.center(), bounds.max][side as usize][axis];
        let boxes = self.boxes();
        let line = boxes.last().map_or(0.0, |&(_, bounds)| of(bounds));
        self.shift_each("Align", axis, boxes.into_iter().map(|(node, bounds)| (node, bounds, line - of(bounds))))
    }

    /// With equal gaps between the outermost two.
    fn distribute(self, axis: usize) -> Operation {
        let mut boxes = self.boxes();
        boxes.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
        let [(_, first), inner @ .., (_, last)] = &boxes[..] else { return Operation::new("Distribute", []) };
        let taken: f64 = inner.iter().map(|(_, bounds)| bounds.size()[axis]).sum();
        let (gap, mut end) = ((last.min[axis] - first.max[axis] - taken) / (inner.len() + 1) as f64, first.max[axis]);
        let shift = |&(node, bounds): &(NodeId, Aabb)| {
            end += gap + bounds.size()[axis];
            (node, bounds, end - bounds.max[axis])
        };
        self.shift_each("Distribute", axis, inner.iter().map(shift))
    }

    fn axis_of(self, way: Way) -> DVec3 {
        let (camera, up) = (self.rig.view.camera(), nearest_axis(self.rig.up));
        let right = nearest_axis(camera.right.reject_from_normalized(up).try_normalize().unwrap_or(level_axes(up).0));
        let is_from_the_side = camera.forward.dot(up).abs() < 0.05;
        match (way, is_from_the_side) {
            (Way::Right, _) => right,
            (Way::Ahead, true) | (Way::Across, false) => up,
            _ => up.cross(right) + 0.0,
        }
    }

    /// By a step, or with the grid to its next line.
    fn nudge(self, direction: DVec3) -> Option<Operation> {
        let (step, along) = (self.grid_step(), self.grid_anchor()?.dot(direction));
        let next_line = nearest_step(((along / step + 1e-4).floor() + 1.0) * step, step);
        let distance = if self.preferences.snap == Snap::Grid { next_line - along } else { step };
        Some(operations::transform(self, "Nudge", Motion::by(direction * distance + 0.0)))
    }

    /// That of a command which turns or tips.
    pub(crate) fn quarter_turn(self, command: Command) -> Option<DMat3> {
        match command {
            Command::Turn(direction) => Some(turn(self.rig.up, 90.0 * direction.sign())),
            Command::Tip => Some(turn(self.axis_of(Way::Right), 90.0)),
            _ => None,
        }
    }

    /// In the world's axes, whatever the gizmo has.
    fn about_pivot(self, action: &str, linear: DMat3) -> Option<Operation> {
        if self.pivot.kind == PivotKind::Origins && !self.selection.nodes().is_empty() {
            let about_own = |node| {
                self.move_nodes(&[node], Motion::about(self.stage().scene.world_from_local(node).translation, linear))
            };
            return Some(Operation::new(
                action,
                self.scene().topmost(self.selection.nodes()).into_iter().flat_map(about_own),
            ));
        }
        // These two pivots are the same again afterwards, so that a turn can be taken back or go on, and keep to the grid.
        let origins =
            || self.stage().scene.world_transforms(self.selection.nodes()).into_iter().map(|world| world.translation);
        let pivot = match (self.pivot.kind, self.selection.nodes().len()) {
            (PivotKind::Automatic, 2..) if linear.determinant() < 0.0 => {
                let extent = self.selection_extent();
                extent.center().map(|along| tidy(along, extent.size().max_element(), 5))
            }
            (PivotKind::Automatic, count @ 2..) if self.preferences.snap == Snap::Grid => {
                let middle = origins().sum::<DVec3>() / count as f64;
                origins().reduce(|best, other| {
                    if other.distance(middle) < best.distance(middle) * (1.0 - 1e-9) { other } else { best }
                })?
            }
            _ => self.pivot_point()?,
        };
        Some(operations::transform(self, action, Motion::about(pivot, linear)))
    }

    /// A point of the clicked or selected polygon, and the way that it faces.
    pub(crate) fn picked_face(self) -> Option<(DVec3, DVec3)> {
        if let Some((hit, polygon)) = self.picked.and_then(|hit| Some((hit, hit.polygon?))) {
            let normal = self.stage().instance(hit.node, hit.instance)?.polygon_normal(polygon).try_normalize()?;
            return Some((hit.point, if hit.front == Some(false) { -normal } else { normal }));
        }
        let (node, polygons) = self.selection.polygons().next()?;
        let instance = self.stage().instance(node, None)?;
        Some((
            instance.vertex(instance.mesh().polygon(polygons[0])[0]),
            instance.polygon_normal(polygons[0]).try_normalize()?,
        ))
    }

    fn lay_flat(self) -> Option<Operation> {
        let ((point, normal), up, nodes) = (self.picked_face()?, self.rig.up, self.selection.owners());
        let linear = DMat3::from_quat(DQuat::from_rotation_arc(normal, -up));
        let linear = DMat3::from_cols_array(
            &linear
                .to_cols_array()
                .map(|entry| if (entry - entry.round()).abs() < 1e-14 { entry.round() } else { entry }),
        );
        // It turns about its middle, so that it stays where it stood.
        let turned = Motion::about(self.extent(&nodes).center(), linear);
        let motion = Motion { offset: -up * (point + turned.shift(point)).dot(up) + 0.0, ..turned };
        Some(Operation::new("Lay flat", self.move_nodes(&nodes, motion)))
    }

    /// Scales the selected nodes, which filled `extent` along these axes before any preview. Their underside stays.
    pub fn resize(self, (extent, axes): (Aabb, DMat3), factors: DVec3) -> Operation {
        let foot = axes * extent.foot(nearest_axis(axes.transpose() * self.rig.up));
        let motion = Motion::about(foot, axes * DMat3::from_diagonal(factors) * axes.transpose());
        Operation::new("Resize", self.move_nodes(self.selection.nodes(), motion))
    }

    /// The step of a line whose copies touch, to the right in the view.
    pub fn touching_step(self) -> DVec3 {
        let (right, size) = (self.axis_of(Way::Right), self.selection_extent().size());
        let length = tidy(size.dot(right.abs()), size.max_element(), 4);
        right * if length > 0.0 { length } else { self.grid_step() } + 0.0
    }

    /// The picked pivot, or else a point far enough to the right for a ring of the selection.
    pub fn ring_center(self) -> DVec3 {
        let beside = || self.grid_anchor().unwrap_or_default() + self.touching_step() * 2.0;
        self.pivot.point.unwrap_or_else(beside)
    }

    pub fn array(self, count: usize, step: Motion) -> Operation {
        let nodes = self.document.scene_before().topmost(self.selection.nodes());
        let at_rest =
            nodes.first().and_then(|&node| self.rest_from_posed(node)).map_or(step, |change| step.after(&change));
        Operation::new("Array of", [Edit::Array(nodes, count, at_rest)]).then(Then::AddMade)
    }

    /// The selected nodes and all below them that show a mesh. The last selected comes first.
    fn meshes_of_selection(self) -> Vec<NodeId> {
        let (scene, mut tops) = (self.scene(), self.scene().topmost(&self.selection.owners()));
        let last = tops.pop();
        let all = scene.subtrees(&last.into_iter().chain(tops).collect::<Vec<_>>());
        all.filter(|&(id, node)| node.model.is_some() && !scene.is_hidden(id)).map(|(id, _)| id).collect()
    }

    fn split(self, edit: fn(NodeId) -> Edit) -> Operation {
        Operation::new("Split", self.meshes_of_selection().into_iter().map(edit)).then(Then::AddMade)
    }
}
