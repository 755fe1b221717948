//! Distances, angles, wall thickness and diameters. Each is kept with the scene once it has all its points.

use glam::DVec2;

use super::aim::{Aim, Target, is_snapped};
use super::{Ink, Mark, Overlay, Tool};
use crate::editor::words::{place_on_mesh, vector};
use crate::editor::{Operation, Workspace};
use crate::pick::Hit;
use crate::scene::{Marker, MeasuredPoint, MeasurementKind, NodeId};
use crate::world::Reading;

#[derive(Default)]
pub(super) struct Measure {
    kind: MeasurementKind,
    /// Those of the measurement under way.
    points: Vec<(NodeId, Marker)>,
    /// What the last click finished.
    result: Option<Finished>,
}

enum Finished {
    /// With its name, and what there is to say of a wall.
    Kept(String, Box<Operation>, &'static str),
    /// What stands for its figure, and why.
    Failed(&'static str, &'static str),
}

impl Tool for Measure {
    fn follow(&mut self, workspace: Workspace, _: Option<DVec2>) -> bool {
        self.points.retain(|&(node, _)| workspace.stage().shows(node));
        false
    }

    fn click(&mut self, workspace: Workspace, pixel: DVec2) -> bool {
        self.result = workspace.aim(pixel, self.snaps()).and_then(|aim| self.take(workspace, aim));
        if self.result.is_some() {
            self.points.clear();
        }
        true
    }

    fn edit_at(&self, _: Workspace, _: DVec2) -> Option<Result<Operation, String>> {
        let Some(Finished::Kept(_, operation, _)) = &self.result else { return None };
        Some(Ok(Operation::clone(operation)))
    }

    fn hit_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Option<Hit>> {
        Some(workspace.aim(pixel, self.snaps()).map(|aim| aim.hit))
    }

    fn reset(&mut self) {
        self.choose(self.kind as usize);
    }

    fn options(&self) -> (&'static [&'static str], usize) {
        (&MeasurementKind::NAMES, self.kind as usize)
    }

    fn choose(&mut self, option: usize) {
        *self = Self { kind: MeasurementKind::ALL.get(option).copied().unwrap_or_default(), ..Self::default() };
    }

    fn hint(&self) -> Option<String> {
        let which = ["first", "second", "third"][self.points.len().min(2)];
        Some(match self.kind {
            MeasurementKind::Distance => {
                format!("Click the {which} point. It snaps to a vertex, a marker or a cut nearby")
            }
            MeasurementKind::Diameter => format!("Click the {which} of three points on the circle"),
            MeasurementKind::Angle => format!("Click the {which} polygon"),
            MeasurementKind::Thickness => "Click a wall, or its cut, to measure through it".into(),
        })
    }

    fn overlay(&self, workspace: Workspace, hovered: Option<&Hit>) -> Overlay {
        let mut overlay = Overlay { card: self.card(workspace), ..Overlay::default() };
        if let Some(hit) = hovered {
            overlay.draw(Mark::Dot(hit.point, if is_snapped(hit) { 4.5 } else { 2.5 }), Ink::Ray);
        }
        let points: Vec<_> =
            self.points.iter().map(|(node, marker)| workspace.stage().marker_point(*node, marker)).collect();
        for (&from, to) in points.iter().zip(points.iter().copied().skip(1).chain(hovered.map(|hit| hit.point))) {
            overlay.draw(Mark::Dashes([from, to]), Ink::Ray);
        }
        for point in points {
            overlay.draw(Mark::Dot(point, 3.5), Ink::Ray);
        }
        overlay
    }
}

impl Measure {
    fn snaps(&self) -> bool {
        matches!(self.kind, MeasurementKind::Distance | MeasurementKind::Diameter)
    }

    /// Returns something once there are all points.
    fn take(&mut self, workspace: Workspace, aim: Aim) -> Option<Finished> {
        let (aims, about_wall) = match self.kind {
            MeasurementKind::Thickness => match Self::through_wall(workspace, aim) {
                Some((aims, about)) => (aims.into(), about),
                None => return Some(Finished::Failed("open", "No surface of this node lies behind that point")),
            },
            _ => (vec![aim], ""),
        };
        for aim in aims {
            let (node, marker) = aim.marker(workspace)?;
            let to_local = workspace.stage().scene.world_from_local(node).matrix3.transpose();
            let normal = aim.normal(workspace).filter(|_| self.kind == MeasurementKind::Angle);
            let normal = normal.and_then(|normal| (to_local * normal).try_normalize()).map(|normal| normal + 0.0);
            let measurement = Some(MeasuredPoint { kind: self.kind, index: self.points.len(), normal });
            self.points.push((node, Marker { measurement, ..marker }));
        }
        let points: Vec<_> = self.points.iter().map(|(node, marker)| (*node, marker)).collect();
        (points.len() == self.kind.point_count()).then(|| match Reading::of(workspace.stage(), self.kind, &points) {
            Some(_) => {
                let (name, operation) = workspace.keeping(self.kind, &self.points);
                Finished::Kept(name, operation.into(), about_wall)
            }
            None if self.kind == MeasurementKind::Angle => Finished::Failed("none", "Points and lines have no angle"),
            None => Finished::Failed("none", "No circle goes through three points on one line"),
        })
    }

    fn through_wall<'a>(workspace: Workspace<'a>, aim: Aim<'a>) -> Option<([Aim<'a>; 2], &'static str)> {
        if let Target::Cut(piece) = aim.on {
            let ends = piece.wall_at(aim.hit.point, workspace.cut?.plane.normal)?;
            let aims = ends.map(|point| Aim { hit: Hit { point, ..aim.hit.clone() }, on: Target::Cut(piece) });
            return Some((aims, "Across the cut, at right angles to its outline"));
        }
        let (hit, is_inside_out) = workspace.far_side(&aim.hit)?;
        let about = if is_inside_out {
            "This shell is inside out: its faces point into the wall"
        } else {
            "Along the normal, to the next surface of this node"
        };
        Some(([aim, Aim { hit, on: Target::Surface }], about))
    }

    /// The kept one is read anew, since it follows its nodes and an undo takes it away.
    fn card(&self, workspace: Workspace) -> Option<(String, String)> {
        let (figure, more) = match self.result.as_ref()? {
            Finished::Failed(figure, why) => (figure.to_string(), why.to_string()),
            Finished::Kept(name, _, about_wall) => {
                let reading =
                    workspace.stage().measurements().iter().find(|own| own.name == name)?.reading(workspace.stage())?;
                let more = match (self.kind, reading.circle) {
                    (_, Some([center, _])) => format!("Centre {}", place_on_mesh(center, 5)),
                    (MeasurementKind::Angle, _) => format!("Their normals differ by {:.2}°", 180.0 - reading.value),
                    (MeasurementKind::Distance, _) => {
                        format!("Offset {}", vector(reading.points[1] - reading.points[0], 5))
                    }
                    _ => about_wall.to_string(),
                };
                (reading.figure_in(self.kind, workspace.scene()), more)
            }
        };
        Some((format!("{}: {figure}", self.kind.name()), more))
    }
}
