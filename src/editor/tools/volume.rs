//! The Volume tool: a gizmo that moves or turns the selected volume, and handles that size it.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};

use super::gizmo::{Gizmo, Handle, Manipulation};
use super::gizmo_drag::GizmoDrag;
use super::{Ink, Mark, Overlay, Tool, gap_to};
use crate::editor::words::{number, vector};
use crate::editor::{ListedVolume, Operation, Workspace};
use crate::geom::{Volume, is_flat, largest_stretch};
use crate::pick::Hit;
use crate::scene::Motion;
use crate::view::Camera;

#[derive(Default)]
pub(super) struct VolumeTool {
    turns: bool,
    subject: Option<Subject>,
    hovered: Option<Part>,
    /// With the volume as it was at the start.
    drag: Option<(Subject, Drag)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Gizmo(Handle),
    Size(Size),
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Radius,
    End(usize),
    /// An axis, and 1 or −1.
    Face(usize, f64),
}

enum Drag {
    Gizmo(Box<GizmoDrag>),
    Size(Size, DVec2),
}

/// The selected volume, where the pose has it.
#[derive(Clone, Copy)]
struct Subject {
    listed: ListedVolume,
    world_from_local: DAffine3,
}

impl Subject {
    fn of(workspace: Workspace) -> Option<Self> {
        let (listed, scene) = (workspace.selected_volume()?, &workspace.stage().scene);
        let row = workspace.picked.and_then(|hit| hit.instance).unwrap_or(0) as usize;
        let of_row = scene.node(listed.node)?.gpu_instances.as_ref().and_then(|rows| rows.get(row).copied());
        let world_from_local = scene.world_from_local(listed.node) * of_row.unwrap_or_default();
        (!is_flat(&world_from_local.matrix3) && !scene.is_hidden(listed.node))
            .then_some(Self { listed, world_from_local })
    }

    fn center(&self) -> DVec3 {
        self.world_from_local.transform_point3(self.listed.volume.center())
    }

    fn sizes(&self) -> Vec<Size> {
        match self.listed.volume {
            Volume::Sphere { .. } => vec![Size::Radius],
            Volume::Capsule { .. } => vec![Size::End(0), Size::End(1), Size::Radius],
            Volume::Box { .. } => (0..3).flat_map(|axis| [1.0, -1.0].map(|side| Size::Face(axis, side))).collect(),
        }
    }

    /// Where a handle is, and the way that it goes for one more of the node's units. An end goes any way.
    fn handle(&self, size: Size, camera: &Camera) -> (DVec3, DVec3) {
        let (world, aslant) = (&self.world_from_local, (camera.right - camera.up).normalize());
        let outward = |direction: DVec3, length: f64| (self.center() + direction * length, direction);
        match (self.listed.volume, size) {
            (Volume::Capsule { ends, .. }, Size::End(end)) => (world.transform_point3(ends[end]), DVec3::ZERO),
            (Volume::Capsule { ends: [a, b], radius }, _) => {
                let aside = (world.matrix3 * (b - a)).cross(camera.forward).normalize_or(aslant);
                outward(aside * aside.dot(aslant).signum() * largest_stretch(&world.matrix3), radius)
            }
            (Volume::Box { half_size, rotation, .. }, Size::Face(axis, side)) => {
                outward(world.matrix3 * (rotation.normalize() * DVec3::AXES[axis]) * side, half_size[axis])
            }
            (Volume::Sphere { radius, .. }, _) => outward(aslant * largest_stretch(&world.matrix3), radius),
            (Volume::Box { .. }, _) => outward(aslant, 0.0),
        }
    }

    /// A box's other faces stay where they are.
    fn sized(&self, size: Size, camera: &Camera, [from, to]: [DVec2; 2]) -> Option<Volume> {
        let ((place, way), mut volume) = (self.handle(size, camera), self.listed.volume);
        let growth =
            || Some(camera.ray(to).closest_on_line(place, way)? - camera.ray(from).closest_on_line(place, way)?);
        match (&mut volume, size) {
            (Volume::Capsule { ends, .. }, Size::End(end)) => {
                let [from, to] = [from, to].map(|pixel| camera.unproject(pixel, camera.depth(place)));
                ends[end] += self.world_from_local.matrix3.inverse() * (to - from);
            }
            (Volume::Capsule { radius, .. } | Volume::Sphere { radius, .. }, _) => {
                *radius = (*radius + growth()?).max(0.0)
            }
            (Volume::Box { center, half_size, rotation }, Size::Face(axis, side)) => {
                let half = (growth()? * 0.5).max(-half_size[axis]);
                half_size[axis] += half;
                *center += rotation.normalize() * DVec3::AXES[axis] * side * half;
            }
            (Volume::Box { .. }, _) => {}
        }
        Some(volume)
    }

    /// The motion is a shift, or a turn about its centre.
    fn moved(&self, motion: Motion) -> Volume {
        let (local_from_world, mut volume) = (self.world_from_local.matrix3.inverse(), self.listed.volume);
        if motion.linear != DMat3::IDENTITY {
            let (axis, angle) = DQuat::from_mat3(&motion.linear).to_axis_angle();
            let axis = (local_from_world * axis).normalize() * local_from_world.determinant().signum();
            let (turn, center) = (DQuat::from_axis_angle(axis, angle), volume.center());
            match &mut volume {
                Volume::Capsule { ends, .. } => *ends = ends.map(|end| center + turn * (end - center)),
                Volume::Box { rotation, .. } => *rotation = (turn * *rotation).normalize(),
                Volume::Sphere { .. } => {}
            }
        }
        volume.moved(local_from_world * motion.offset)
    }
}

impl VolumeTool {
    /// It has a box's own axes.
    fn gizmo(&self, subject: &Subject) -> Gizmo {
        let axes = match subject.listed.volume.transformed(&subject.world_from_local) {
            Volume::Box { rotation, .. } => DMat3::from_quat(rotation),
            _ => DMat3::IDENTITY,
        };
        Gizmo {
            center: subject.center(),
            axes,
            manipulation: if self.turns { Manipulation::Rotate } else { Manipulation::Move },
        }
    }

    /// Where a size handle has come to lie on the middle, it is the one that can't be reached otherwise.
    fn part_at(&self, camera: &Camera, pixel: DVec2) -> Option<Part> {
        let subject = self.subject?;
        let gap = |size: Size| Some((gap_to(&[subject.handle(size, camera).0; 2], 0.0, camera, pixel)?, size));
        let can_move = |&size: &Size| {
            let (place, way) = subject.handle(size, camera);
            way.normalize_or_zero().dot(camera.ray_to(place).0.direction).abs() < 0.985
        };
        let size = subject.sizes().into_iter().filter(can_move).filter_map(gap).min_by(|a, b| a.0.total_cmp(&b.0));
        size.map(|(_, size)| Part::Size(size))
            .or_else(|| self.gizmo(&subject).handle_at(camera, pixel).map(Part::Gizmo))
    }
}

impl Tool for VolumeTool {
    fn follow(&mut self, workspace: Workspace, pointer: Option<DVec2>) -> bool {
        self.subject = Subject::of(workspace);
        self.hovered = pointer.and_then(|pixel| self.part_at(&workspace.rig.view.camera(), pixel));
        self.hovered.is_some()
    }

    fn grab(&mut self, workspace: Workspace, pixel: DVec2) -> bool {
        self.follow(workspace, Some(pixel));
        self.drag = self.subject.zip(self.hovered).map(|(subject, part)| match part {
            Part::Size(size) => (subject, Drag::Size(size, pixel)),
            Part::Gizmo(handle) => {
                (subject, Drag::Gizmo(Box::new(GizmoDrag::start(workspace, self.gizmo(&subject), handle, pixel))))
            }
        });
        self.drag.is_some()
    }

    fn drag_to(&mut self, workspace: Workspace, pixel: DVec2) -> Option<Operation> {
        let (start, drag) = self.drag.as_mut()?;
        let (action, volume) = match drag {
            Drag::Gizmo(drag) => {
                (if self.turns { "Turn" } else { "Move" }, start.moved(drag.drag_to(workspace, pixel)?))
            }
            Drag::Size(size, from) => ("Size", start.sized(*size, &workspace.rig.view.camera(), [*from, pixel])?),
        };
        let is_new = self.subject.is_none_or(|now| now.listed.volume != volume);
        (is_new && volume.check().is_ok()).then(|| start.listed.changed_to(action, volume))
    }

    fn release(&mut self, _: Workspace, _: bool) {
        self.drag = None;
    }

    fn reset(&mut self) {
        *self = Self { turns: self.turns, ..Self::default() };
    }

    fn options(&self) -> (&'static [&'static str], usize) {
        (&["Move", "Turn"], self.turns.into())
    }

    fn choose(&mut self, option: usize) {
        self.turns = option == 1;
    }

    fn pivot(&self) -> Option<DVec3> {
        self.subject.map(|subject| subject.center())
    }

    fn hint(&self) -> Option<String> {
        let hint = match self.hovered {
            _ if self.subject.is_none() => {
                "Click a volume to get its handles. The Add menu and the inspector make them"
            }
            None => "Drag a square to size the volume, or the gizmo to place it   Delete: remove it",
            Some(Part::Size(Size::Radius)) => "Drag to change the radius",
            Some(Part::Size(Size::End(_))) => "Drag to move this end",
            Some(Part::Size(Size::Face(..))) => "Drag to move this face",
            Some(Part::Gizmo(_)) if self.turns => "Drag to turn the volume",
            Some(Part::Gizmo(_)) => "Drag to move the volume",
        };
        Some(hint.into())
    }

    fn overlay(&self, workspace: Workspace, _: Option<&Hit>) -> Overlay {
        let (mut overlay, camera) = (Overlay::default(), workspace.rig.view.camera());
        let Some(subject) = self.subject else { return overlay };
        let (active, amount) = match (&self.drag, subject.listed.volume) {
            (None, _) => (self.hovered, None),
            (Some((start, Drag::Gizmo(drag))), _) => {
                let gizmo = Gizmo { center: subject.center(), ..self.gizmo(start) };
                gizmo.draw(&mut overlay, &camera, None, Some(drag.handle));
                return Overlay { caption: Some((gizmo.center, drag.amount.clone())), ..overlay };
            }
            (Some((_, Drag::Size(size, _))), volume) => (Some(Part::Size(*size)), Some(dimensions(volume))),
        };
        if amount.is_none() {
            let hovered = if let Some(Part::Gizmo(handle)) = active { Some(handle) } else { None };
            self.gizmo(&subject).draw(&mut overlay, &camera, hovered, None);
        }
        for size in subject.sizes() {
            let ink = if active == Some(Part::Size(size)) { Ink::Active } else { Ink::Neutral };
            overlay.draw(Mark::Square(subject.handle(size, &camera).0), ink);
        }
        Overlay { caption: amount.map(|amount| (subject.center(), amount)), ..overlay }
    }
}

fn dimensions(volume: Volume) -> String {
    match volume {
        Volume::Sphere { radius, .. } => format!("radius {}", number(radius, 4)),
        Volume::Capsule { ends: [a, b], radius } => {
            format!("radius {}, ends {} apart", number(radius, 4), number(a.distance(b), 4))
        }
        Volume::Box { half_size, .. } => format!("size {}", vector(half_size * 2.0, 4)),
    }
}
