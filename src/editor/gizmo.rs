//! The handles for moving, turning and scaling: where they are, and which one a pixel picks.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::{Drag, Editor, Selection, Snap};
use crate::pick::nearest_to_pixel;
use crate::scene::Transform;
use crate::view::Camera;

/// In logical pixels.
const ARM_LENGTH: f64 = 84.0;
const GRAB_REACH: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Select,
    Move,
    Rotate,
    Scale,
    Measure,
}

impl Tool {
    pub const ALL: [Self; 5] = [Self::Select, Self::Move, Self::Rotate, Self::Scale, Self::Measure];

    pub fn name(self) -> &'static str {
        ["Select", "Move", "Rotate", "Scale", "Measure"][self as usize]
    }
}

/// A number is an axis: the one to go along, to leave alone, or to turn about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    Center,
    Axis(usize),
    Plane(usize),
    Ring(usize),
    Section,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gizmo {
    pub center: DVec3,
    pub axes: DMat3,
    pub tool: Tool,
}

/// The gizmo's centre, kept until what it was worked out from changes.
#[derive(Default)]
pub(super) struct Anchor {
    from: Option<(Arc<Selection>, u64, bool)>,
    center: Option<DVec3>,
}

impl Gizmo {
    /// The length in the world that shows as the same length on screen, wherever the gizmo is.
    pub(super) fn arm(center: DVec3, camera: &Camera) -> f64 {
        camera.pixel_size(camera.depth(center)) * ARM_LENGTH * camera.view.scale
    }

    /// Each handle's outline. Those seen edge on can't be dragged well, and are left out.
    pub fn outlines(&self, camera: &Camera) -> Vec<(Handle, Vec<DVec3>)> {
        let (arm, sight) = (Self::arm(self.center, camera), camera.ray_to(self.center).0.direction);
        let mut outlines = Vec::new();
        for index in (0..3).filter(|_| arm > 0.0) {
            let [axis, u, v] = [0, 1, 2].map(|step| self.axes.col((index + step) % 3));
            let at = |a: f64, b: f64| self.center + (u * a + v * b) * arm;
            let facing = axis.dot(sight).abs();
            if self.tool == Tool::Rotate {
                // Only the half that faces us, unless the whole ring does.
                let nearest = (-sight.dot(v)).atan2(-sight.dot(u));
                let sweep = if facing > 0.95 { std::f64::consts::TAU } else { 3.6 };
                let ring = (0..=48).map(|step| DVec2::from_angle(nearest + sweep * (f64::from(step) / 48.0 - 0.5)));
                outlines.push((Handle::Ring(index), ring.map(|point| at(point.x, point.y)).collect()));
                continue;
            }
            if facing < 0.985 {
                outlines.push((Handle::Axis(index), vec![self.center + axis * arm * 0.2, self.center + axis * arm]));
            }
            if facing > 0.2 {
                outlines.push((
                    Handle::Plane(index),
                    vec![at(0.3, 0.3), at(0.5, 0.3), at(0.5, 0.5), at(0.3, 0.5), at(0.3, 0.3)],
                ));
            }
        }
        outlines.extend((self.tool != Tool::Rotate && arm > 0.0).then(|| (Handle::Center, vec![self.center; 2])));
        outlines
    }
}

impl Editor {
    pub(super) fn place_gizmo(&mut self) {
        if let Some(Drag::Gizmo(drag)) = &self.drag {
            self.gizmo = Some(drag.gizmo_now());
            self.anchor.center = Some(drag.gizmo_now().center);
            return;
        }
        if matches!(self.tool, Tool::Select | Tool::Measure) {
            self.gizmo = None;
            return;
        }
        let on_vertex = self.anchors_on_vertex();
        let revision = self.stage().revision;
        if !self
            .anchor
            .from
            .as_ref()
            .is_some_and(|from| Arc::ptr_eq(&from.0, &self.selection) && (from.1, from.2) == (revision, on_vertex))
        {
            self.anchor = Anchor {
                from: Some((self.selection.clone(), revision, on_vertex)),
                center: self.gizmo_center(on_vertex),
            };
        }
        // Scaling along other axes than a node's own would shear it.
        let own_axes = self.preferences.local_axes || (self.tool == Tool::Scale && self.selection.nodes().len() == 1);
        let turn = self
            .selection
            .active()
            .filter(|_| own_axes)
            .map(|node| Transform::Matrix(self.scene().world_from_local(node)).parts().1);
        self.gizmo = self.anchor.center.map(|center| Gizmo {
            center,
            axes: turn.map_or(DMat3::IDENTITY, DMat3::from_quat),
            tool: self.tool,
        });
    }

    fn anchors_on_vertex(&self) -> bool {
        self.tool == Tool::Move && self.preferences.snap == Snap::Vertex
    }

    /// The middle of a box shifts as its content turns, so after a drag the gizmo stays on the point that it turned about.
    pub(super) fn leave_gizmo_at(&mut self, center: DVec3) {
        let from = Some((self.selection.clone(), self.stage().revision, self.anchors_on_vertex()));
        self.anchor = Anchor { from, center: Some(center) };
    }

    /// One node's origin, if that is in it; else the middle of the selection. For snapping to vertices, the
    /// selection's vertex nearest to where it was clicked.
    fn gizmo_center(&self, on_vertex: bool) -> Option<DVec3> {
        let (stage, bounds) = (self.stage(), self.selection.bounds(self.stage()).non_empty()?);
        let origin = if let &[only] = self.selection.nodes() {
            Some(self.scene().world_from_local(only).translation)
        } else {
            None
        };
        let near_bounds = bounds.grown(bounds.radius() * 0.1);
        let center = origin
            .filter(|&origin| origin.clamp(near_bounds.min, near_bounds.max) == origin)
            .unwrap_or(bounds.center());
        if !on_vertex {
            return Some(center);
        }
        let wanted = self
            .picked
            .as_ref()
            .map(|hit| hit.point)
            .or(self.anchor.center.filter(|&last| last.clamp(near_bounds.min, near_bounds.max) == last))
            .unwrap_or(center);
        let whole = stage.scene.subtrees(self.selection.nodes()).flat_map(|(id, _)| stage.instances_of(id)).take(1000);
        let whole = whole.flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex)));
        let parts =
            self.selection.parts().iter().filter_map(|(&node, parts)| Some((stage.instance(node, None)?, parts)));
        let parts =
            parts.flat_map(|(instance, parts)| parts.touched(instance.mesh()).map(|vertex| instance.vertex(vertex)));
        whole
            .chain(parts)
            .min_by(|a, b| a.distance_squared(wanted).total_cmp(&b.distance_squared(wanted)))
            .or(Some(center))
    }

    /// The foot and the tip of the arrow that drags the section plane.
    pub fn section_handle(&self) -> Option<[DVec3; 2]> {
        let (plane, middle) = (self.rules.section?.normalized(), self.stage().bounds.non_empty()?.center());
        let foot = middle - plane.normal * plane.height(middle);
        Some([foot, foot + plane.normal * Gizmo::arm(foot, &self.rig.view.camera()).max(0.0) * 0.8])
    }

    pub(super) fn handle_at(&self, pixel: DVec2) -> Option<Handle> {
        let camera = self.rig.view.camera();
        let section = self.section_handle().map(|arrow| (Handle::Section, arrow.to_vec()));
        let gaps = self.gizmo.iter().flat_map(|gizmo| gizmo.outlines(&camera)).chain(section).filter_map(
            |(handle, outline)| {
                let gaps = outline
                    .windows(2)
                    .filter_map(|ends| nearest_to_pixel(&camera, &[], [ends[0], ends[1]], pixel))
                    .map(|(_, gap)| gap);
                // The centre is a disc, not a line.
                Some((
                    handle,
                    gaps.reduce(f64::min)? / camera.view.scale - if handle == Handle::Center { 4.0 } else { 0.0 },
                ))
            },
        );
        gaps.filter(|(_, gap)| *gap <= GRAB_REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }
}
