//! The measurements that a scene's markers make up, and what each reads in the stage's pose.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Stage;
use crate::geom::circle_center;
use crate::scene::{Marker, MeasurementKind, NodeId};

pub(crate) struct Measurement<'a> {
    pub name: &'a str,
    pub kind: MeasurementKind,
    /// For each of its points, the node and the marker's place in that one's list. `None` once the node is gone.
    pub ends: Vec<Option<(NodeId, usize)>>,
}

pub(crate) struct Reading {
    /// A length in the world, or degrees.
    pub value: f64,
    pub points: Vec<DVec3>,
    /// Of an angle's faces.
    pub normals: Vec<DVec3>,
    /// A diameter's centre and axis.
    pub circle: Option<[DVec3; 2]>,
}

impl Stage {
    /// Points of one name belong together, first those on one node: so a copy of a node has measurements of its own.
    pub fn measurements(&self) -> Vec<Measurement<'_>> {
        let mut nodes = self.landmarks.to_vec();
        nodes.sort_unstable();
        let (mut all, mut unfinished) = (Vec::<Measurement>::new(), FxHashMap::<_, Vec<usize>>::default());
        for (id, node) in nodes.into_iter().filter_map(|id| Some((id, self.scene.node(id)?))) {
            for part in parts_on(id, &node.markers) {
                let waiting = unfinished.entry((part.name, part.kind)).or_default();
                match waiting.iter().find(|&&place| all[place].has_room_for(&part)) {
                    Some(&place) => {
                        all[place].ends =
                            all[place].ends.iter().zip(part.ends).map(|(own, more)| own.or(more)).collect()
                    }
                    None => {
                        waiting.push(all.len());
                        all.push(part);
                    }
                }
                waiting.retain(|&place| all[place].ends.contains(&None));
            }
        }
        all
    }

    /// That of the face under a point of an angle.
    pub fn marker_normal(&self, node: NodeId, marker: &Marker) -> Option<DVec3> {
        let stored = marker.measurement?.normal?;
        let riding = marker
            .on
            .zip(self.instance(node, None))
            .filter(|(on, instance)| on.triangle.index() < instance.mesh().triangles.len());
        let turned = || self.scene.world_from_local(node).matrix3.inverse().transpose() * stored;
        riding
            .map_or_else(turned, |(on, instance)| instance.polygon_normal(instance.mesh().polygon_of(on.triangle)))
            .try_normalize()
    }
}

/// What one node has of each measurement.
fn parts_on(node: NodeId, markers: &[Marker]) -> Vec<Measurement<'_>> {
    let mut parts = Vec::<Measurement>::new();
    for (place, marker) in markers.iter().enumerate() {
        let Some(point) = marker.measurement.filter(|point| point.index < point.kind.point_count()) else { continue };
        let fits = |part: &&mut Measurement| {
            (part.name, part.kind) == (&marker.name, point.kind) && part.ends[point.index].is_none()
        };
        let part = match parts.iter_mut().rev().find(fits) {
            Some(part) => part,
            None => parts.push_mut(Measurement {
                name: &marker.name,
                kind: point.kind,
                ends: vec![None; point.kind.point_count()],
            }),
        };
        part.ends[point.index] = Some((node, place));
    }
    parts
}

impl Measurement<'_> {
    fn has_room_for(&self, other: &Self) -> bool {
        self.ends.iter().zip(&other.ends).all(|(own, theirs)| own.is_none() || theirs.is_none())
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ends.iter().flatten().map(|&(node, _)| node)
    }

    /// `None` if it has lost a point, or its points no longer make one.
    pub fn reading(&self, stage: &Stage) -> Option<Reading> {
        let marker = |end: &Option<(NodeId, usize)>| {
            end.and_then(|(node, place)| Some((node, stage.scene.node(node)?.markers.get(place)?)))
        };
        Reading::of(stage, self.kind, &self.ends.iter().map(marker).collect::<Option<Vec<_>>>()?)
    }
}

impl Reading {
    pub fn of(stage: &Stage, kind: MeasurementKind, markers: &[(NodeId, &Marker)]) -> Option<Self> {
        let points: Vec<_> = markers.iter().map(|&(node, marker)| stage.marker_point(node, marker)).collect();
        let normals: Vec<_> = markers.iter().filter_map(|&(node, marker)| stage.marker_normal(node, marker)).collect();
        let (value, circle) = match (kind, &points[..], &normals[..]) {
            (MeasurementKind::Distance | MeasurementKind::Thickness, [a, b], _) => (a.distance(*b), None),
            (MeasurementKind::Angle, _, [a, b]) => (180.0 - a.cross(*b).length().atan2(a.dot(*b)).to_degrees(), None),
            (MeasurementKind::Diameter, &[a, b, c], _) => {
                let (u, v) = (b - a, c - a);
                let axis = Some(u.cross(v)).filter(|axis| axis.length() > 1e-7 * u.length() * v.length())?;
                let to_center = circle_center(u, v);
                (2.0 * to_center.length(), Some([a + to_center, axis.normalize()]))
            }
            _ => return None,
        };
        Some(Self { value, points, normals, circle })
    }
}
