//! Kept measurements: how they are drawn, named, removed and exported.

use std::f64::consts::TAU;

use glam::DVec3;
use serde_json::json;

use super::own_data;
use crate::editor::words::number;
use crate::editor::{Ink, Mark, Operation, Overlay, Workspace};
use crate::pick::csv_text;
use crate::scene::{Edit, Marker, MeasurementKind, NodeId, Owner};
use crate::world::{Measurement, Reading};

const MOST_DRAWN: usize = 500;

impl Reading {
    pub fn figure(&self, kind: MeasurementKind) -> String {
        if kind == MeasurementKind::Angle { format!("{:.2}°", self.value) } else { number(self.value, 6) }
    }

    /// With the unit of the scene's file, if that has one.
    pub fn figure_in(&self, kind: MeasurementKind, scene: &crate::scene::SceneData) -> String {
        if kind == MeasurementKind::Angle {
            self.figure(kind)
        } else {
            scene.home.convention.with_unit(self.figure(kind), 1)
        }
    }
}

impl Workspace<'_> {
    /// Points of one name belong together, so no two may have the same.
    fn free_measurement_name(self, stem: &str, is_numbered: bool) -> String {
        let all = self.stage().measurements();
        let numbered = (1 + usize::from(!is_numbered)..).map(|number| format!("{stem} {number}"));
        let mut names = (!is_numbered).then(|| stem.to_owned()).into_iter().chain(numbered);
        names.find(|name| all.iter().all(|other| other.name != name)).unwrap_or_default()
    }

    /// Returns its name too.
    pub(crate) fn keeping(self, kind: MeasurementKind, points: &[(NodeId, Marker)]) -> (String, Operation) {
        let name = self.free_measurement_name(kind.name(), true);
        let add = |(node, marker): &(NodeId, Marker)| {
            Edit::Set(
                own_data(Owner::Node, node.index(), "markers/-"),
                json!(Marker { name: name.clone(), ..marker.clone() }),
            )
        };
        let operation = Operation::new(format!("Measure {name} on"), points.iter().map(add));
        (name, operation)
    }

    pub fn renaming_measurement(self, measurement: &Measurement, wanted: &str) -> Operation {
        let name = self.free_measurement_name(
            Some(wanted.trim()).filter(|name| !name.is_empty()).unwrap_or(measurement.kind.name()),
            false,
        );
        let rename = |&(node, place): &(NodeId, usize)| {
            Edit::Set(own_data(Owner::Node, node.index(), &format!("markers/{place}/name")), json!(name))
        };
        Operation::new("Rename a measurement of", measurement.ends.iter().flatten().map(rename))
    }

    pub fn removing_measurements(self, measurements: &[Measurement]) -> Operation {
        let mut ends: Vec<_> = measurements.iter().flat_map(|measurement| measurement.ends.iter().flatten()).collect();
        // The last first, so that the others keep their places.
        ends.sort_unstable_by(|a, b| b.cmp(a));
        let remove = |&(node, place): &(NodeId, usize)| {
            Edit::Unset(own_data(Owner::Node, node.index(), &format!("markers/{place}")))
        };
        Operation::new(
            if measurements.len() == 1 { "Remove a measurement of" } else { "Remove the measurements of" },
            ends.into_iter().map(remove),
        )
    }

    /// Those of hidden nodes are left out.
    pub fn measurement_overlay(self) -> Overlay {
        let (mut overlay, stage, camera) = (Overlay::default(), self.stage(), self.rig.view.camera());
        let shown = stage.measurements().into_iter().filter(|own| !own.nodes().any(|node| stage.scene.is_hidden(node)));
        for (measurement, reading) in
            shown.filter_map(|own| own.reading(stage).map(|reading| (own, reading))).take(MOST_DRAWN)
        {
            let Reading { points, normals, circle, .. } = &reading;
            let mut middle = points.iter().sum::<DVec3>() / points.len() as f64;
            if let Some([center, axis]) = *circle {
                let (u, v) = (points[0] - center, axis.cross(points[0] - center));
                let rim = (0..=96)
                    .map(|step| (f64::from(step) * TAU / 96.0).sin_cos())
                    .map(|(sin, cos)| center + u * cos + v * sin);
                overlay.draw(Mark::Line(rim.collect(), 2.0), Ink::Ray);
                overlay.draw(Mark::Dashes([center - u, center + u]), Ink::Ray);
                middle = center;
            } else if normals.is_empty() {
                overlay.draw(Mark::Line(points.clone(), 2.0), Ink::Ray);
            } else {
                overlay.draw(Mark::Dashes([points[0], points[1]]), Ink::Ray);
            }
            for (&point, &normal) in points.iter().zip(normals) {
                let tip = point + normal * camera.pixel_size(camera.depth(point)) * 40.0 * camera.view.scale;
                overlay.draw(Mark::Line(vec![point, tip], 2.0), Ink::Ray);
                overlay.draw(Mark::ArrowHead([point, tip]), Ink::Ray);
            }
            for &point in points {
                overlay.draw(Mark::Dot(point, 3.5), Ink::Ray);
            }
            overlay.draw(
                Mark::Label(
                    middle,
                    format!("{}: {}", measurement.name, reading.figure_in(measurement.kind, self.scene())),
                ),
                Ink::Text,
            );
        }
        overlay
    }

    pub(crate) fn measurements_as_csv(self) -> csv::Result<Vec<u8>> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let of_points = (1..=3).flat_map(|point| ["node", "x", "y", "z"].map(|column| format!("{column}{point}")));
        table.write_record(["name", "kind", "value"].map(String::from).into_iter().chain(of_points))?;
        for measurement in self.stage().measurements() {
            let reading = measurement.reading(self.stage());
            let point = |index: usize| {
                let node = measurement
                    .ends
                    .get(index)
                    .copied()
                    .flatten()
                    .map(|(node, _)| csv_text(&self.document.label(node)));
                (node, [0, 1, 2].map(|axis| Some(reading.as_ref()?.points.get(index)?[axis])))
            };
            table.serialize((
                csv_text(measurement.name),
                measurement.kind,
                reading.as_ref().map(|own| own.value),
                [0, 1, 2].map(point),
            ))?;
        }
        table.into_inner().map_err(|error| error.into_error().into())
    }
}
