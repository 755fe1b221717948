//! Placing a part of the library. Its ghost follows the pointer, and is drawn but never picked.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec2, DVec3};
use serde_json::json;

use super::{Ink, Mark, Overlay, Tool};
use crate::editor::files::library::{Part, is_copy_of};
use crate::editor::operations::Then;
use crate::editor::operations::snapping::{self, nearest_step, tidy};
use crate::editor::words::vector;
use crate::editor::{Operation, Snap, Workspace};
use crate::geom::{Aabb, Ray, turn};
use crate::pick::{self, Hit, Mode, Rules, Selection};
use crate::scene::{Edit, Motion, NodeId, Owner, Pointer, Scene};
use crate::view::level_axes;
use crate::world::Stage;

pub(crate) struct Stamp {
    pub part: Arc<Part>,
    pub(in crate::editor) turn: DMat3,
    pub ghost: Option<Ghost>,
}

pub(crate) struct Ghost {
    /// The scene with the part in it.
    pub stage: Arc<Stage>,
    pub node: Arc<Selection>,
    pub bounds: Aabb,
    at_rest: Scene,
    /// The revision of the stage that it was added to, and where.
    made_for: (u64, Motion),
}

impl Stamp {
    pub(in crate::editor) fn of(part: Arc<Part>, up: DVec3) -> Self {
        let axis = part.up.cross(up).try_normalize();
        Self {
            turn: axis.map_or(DMat3::IDENTITY, |axis| turn(axis, part.up.angle_between(up).to_degrees().round())),
            part,
            ghost: None,
        }
    }

    /// In place of each selected node, standing where that stood.
    pub(in crate::editor) fn replacement(part: &Part, workspace: Workspace) -> Operation {
        let (olds, up) = (workspace.scene().topmost(&workspace.selection.owners()), workspace.rig.up);
        let (replace, mut scene) =
            (Edit::Replace(part.clip.clone(), part.name.clone(), olds.clone()), workspace.scene().clone());
        // Only replacing tells which ids the parts get.
        let news = scene.apply(&replace).map(|outcome| outcome.nodes).unwrap_or_default();
        let footing = |node: NodeId| {
            let world = scene.world_from_local(node);
            anchor_of(part.extent.transformed(&DAffine3::from_mat3(world.matrix3)), up)
        };
        let shifts = olds.iter().zip(news).map(|(&old, new)| {
            let origin = workspace.stage().scene.world_from_local(old).translation;
            (new, anchor_of(workspace.extent(&[old]).moved(-origin), up) - footing(new) + 0.0)
        });
        let moves = shifts.filter(|&(_, shift)| shift != DVec3::ZERO).map(|(node, shift)| Edit::Translate(node, shift));
        Operation::new("Replace", std::iter::once(replace).chain(moves)).then(Then::SelectMade)
    }

    fn edit(&self, motion: Motion) -> Edit {
        Edit::Place(self.part.clip.clone(), self.part.name.clone(), motion)
    }

    /// Where the part goes, from its own origin.
    fn motion_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Motion> {
        let (up, snap, camera) = (workspace.rig.up, workspace.preferences.snap, workspace.rig.view.camera());
        let linear = self.turn;
        let own = Aabb::around(self.part.extent.corners().map(|corner| linear * corner));
        let (anchor, surface) = (anchor_of(own, up), Rules { max_distance: None, ..workspace.rules.nearest_surface() });
        let at = |point: DVec3| Some(Motion { linear, ..Motion::by(point - anchor + 0.0) });
        let hit = workspace.nearest_hit(pixel, &surface);
        let facing = hit
            .as_ref()
            .and_then(|hit| hit.normal.map(|normal| if hit.front == Some(false) { -normal } else { normal }));
        match (snap, hit.as_ref().zip(facing)) {
            (Snap::Vertex, Some(_)) => {
                return at(workspace.nearest_hit(pixel, &Rules { mode: Mode::Vertex, ..surface })?.point);
            }
            (Snap::Edge, Some(_)) => {
                return at(snapping::on_edge(workspace.stage(), &camera, pixel, &surface)?.0.point);
            }
            (Snap::Surface, Some((hit, normal))) if workspace.preferences.align_to_normal => {
                let tilt = DMat3::from_quat(DQuat::from_rotation_arc(up, normal));
                return Some(Motion { linear: tilt * linear, ..Motion::by(hit.point - tilt * anchor) });
            }
            _ => {}
        }
        let level = |point: DVec3| DVec3::select(up.cmpeq(DVec3::ZERO), workspace.on_grid(point), point);
        let point = match (&hit, facing.unwrap_or(up)) {
            // Against a wall it stands beside that, on whatever is below.
            (Some(hit), normal)
                if normal.dot(up).abs() < 0.5 && workspace.rig.view.camera().forward.dot(up).abs() > 0.05 =>
            {
                let out = normal.reject_from_normalized(up).normalize();
                let beside = level(hit.point - out * own.extent_along(anchor, out).start);
                resting(workspace, beside, own)
            }
            (Some(hit), normal) if normal.dot(up) >= 0.5 => {
                // The grid may take it up a slope, or over an edge.
                let snapped = level(hit.point);
                resting(workspace, snapped + up * (hit.point - snapped).dot(normal) / normal.dot(up), own)
            }
            (Some(hit), normal) if normal.dot(up) <= -0.5 => level(hit.point) - up * own.size().dot(up.abs()),
            _ => match workspace.ground_under(pixel) {
                Some(point) => level(point),
                // Seen from the side there is no ground, only the plane through the target.
                None if camera.forward.dot(up).abs() <= 0.05 => {
                    workspace.on_grid(camera.unproject(pixel, camera.view.distance()))
                }
                None => return None,
            },
        };
        if snap != Snap::Box {
            return at(point);
        }
        let shifts =
            snapping::against_boxes(workspace.stage(), &camera, own.moved(point - anchor), up.cmpeq(DVec3::ZERO));
        at(snapping::shifted(point, shifts, own))
    }
}

/// The point of a part that goes where the pointer is: on its underside, and under its origin if that is near.
fn anchor_of(bounds: Aabb, up: DVec3) -> DVec3 {
    let (near, size) = (bounds.grown(bounds.radius() * 0.5), bounds.size().max_element());
    let is_near = near.min.cmple(DVec3::ZERO) & near.max.cmpge(DVec3::ZERO) & up.cmpeq(DVec3::ZERO);
    DVec3::select(is_near, DVec3::ZERO, bounds.foot(up).map(|along| tidy(along, size, 5)))
}

/// On the surface at or below a point, or else on the ground if that is below.
fn resting(workspace: Workspace, point: DVec3, part: Aabb) -> DVec3 {
    let (up, size) = (workspace.rig.up, part.size().max_element());
    let ray = Ray { origin: point + up * (size * 1e-3 + point.abs().max_element() * 1e-9), direction: -up };
    let below =
        pick::cast_ray(workspace.stage(), ray, &Rules { max_distance: None, ..workspace.rules.nearest_surface() })
            .hits
            .pop();
    let height = below.map_or(point.dot(up).min(0.0), |hit| tidy(hit.point.dot(up), size, 6));
    point.reject_from_normalized(up) + up * height
}

impl Tool for Stamp {
    fn follow(&mut self, workspace: Workspace, pointer: Option<DVec2>) -> bool {
        let motion = pointer.filter(|_| workspace.picks_are_quick()).and_then(|pixel| self.motion_at(workspace, pixel));
        let (last, wanted) = (self.ghost.take(), motion.map(|motion| (workspace.stage().revision, motion)));
        self.ghost = wanted.and_then(|made_for| match last {
            Some(last) if last.made_for == made_for => Some(last),
            _ => {
                // Moving the part costs less than placing it again in a large scene.
                let (scene, node) = match last.as_ref().filter(|last| last.made_for.0 == made_for.0) {
                    Some(last) => {
                        let (mut scene, matrix) =
                            (last.at_rest.clone(), DMat4::from(made_for.1.matrix()).to_cols_array());
                        let pointer = Pointer::to(Owner::Node, last.node.active()?.index()).key("matrix");
                        scene.apply(&Edit::Set(pointer, json!(matrix))).ok()?;
                        (scene, last.node.clone())
                    }
                    None => {
                        let mut scene = workspace.scene().clone();
                        let nodes = scene.apply(&self.edit(made_for.1)).ok()?.nodes;
                        (scene, Arc::new(Selection::of_nodes(nodes)))
                    }
                };
                let stage = last
                    .as_ref()
                    .map_or(workspace.stage(), |last| &last.stage)
                    .with_scene(workspace.document.as_shown(&scene));
                Some(Ghost { bounds: node.bounds(&stage), stage: Arc::new(stage), node, at_rest: scene, made_for })
            }
        });
        false
    }

    fn click(&mut self, _: Workspace, _: DVec2) -> bool {
        true
    }

    fn edit_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Result<Operation, String>> {
        let (motion, scene) = (self.motion_at(workspace, pixel)?, workspace.scene());
        let noise = self.part.extent.radius() * 1e-9;
        let is_twin = |id: &&NodeId| {
            is_copy_of(scene, **id, &self.part.name)
                && scene.world_from_local(**id).abs_diff_eq(motion.matrix(), noise.max(1e-12))
        };
        // It would hide in its twin.
        Some(match scene.roots().iter().find(is_twin) {
            Some(&twin) => Err(format!("{} is there already", scene.label(twin))),
            None => Ok(Operation::new("Place", [self.edit(motion)]).then(Then::SelectMade)),
        })
    }

    fn hit_at(&self, _: Workspace, _: DVec2) -> Option<Option<Hit>> {
        Some(None)
    }

    fn hint(&self) -> Option<String> {
        Some(crate::editor::with_system_keys(
            "Click: place a copy   Y: turn it   Alt+Y: tip it   [ and ]: grid step   Escape: done",
        ))
    }

    fn overlay(&self, workspace: Workspace, _: Option<&Hit>) -> Overlay {
        let Some(Ghost { bounds, made_for: (_, motion), .. }) = &self.ghost else { return Overlay::default() };
        let (up, step) = (workspace.rig.up, workspace.grid_step());
        let (foot, (right, ahead)) = (bounds.foot(up), level_axes(up));
        let mut overlay = Overlay { caption: Some((foot, vector(motion.offset, 4))), ..Overlay::default() };
        // The places of the grid around it.
        let middle = DVec3::select(up.cmpeq(DVec3::ZERO), foot.map(|along| nearest_step(along, step)), foot);
        for (x, y) in
            (-3..=3).flat_map(|x| (-3..=3).map(move |y| (x, y))).filter(|_| workspace.preferences.snap.has_steps())
        {
            let point = middle + (right * f64::from(x) + ahead * f64::from(y)) * step;
            if x * x + y * y <= 10 && !bounds.grown(step * 0.01).overlaps(&Aabb::around([point])) {
                overlay.draw(Mark::Dot(point, 2.0), Ink::Neutral);
            }
        }
        overlay
    }
}
