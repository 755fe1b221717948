//! Sphere mode and Box mode.

use glam::DVec3;

use super::{Hit, Mode, Query, Skipped};
use crate::geom::{Aabb, ShearedRay, Span};
use crate::world::Instance;

impl Query<'_> {
    pub(super) fn volumes(&self, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let mut try_instance = |instance: &Instance| {
            let sphere = (self.rules.mode == Mode::Sphere).then(|| self.stage.sphere(instance)).flatten();
            let inside = match self.rules.mode {
                Mode::Sphere => sphere.and_then(|sphere| sphere.span(&self.ray)),
                _ => self.box_span(instance),
            };
            let Some(inside) = inside.filter(|inside| !inside.intersect(self.listed).is_empty()) else { return };
            if let Some(reason) = self.reason_against(instance, inside) {
                let distance = if inside.start >= self.listed.start { inside.start } else { inside.end };
                return skipped.extend(self.rules.all.then(|| Skipped::on(instance, None, distance, reason)));
            }
            // A stretch that starts inside is hit where it leaves or ends, so that a room doesn't win every click.
            let distance = if inside.start >= self.valid.start { inside.start } else { inside.end.min(self.valid.end) };
            let point = self.ray.at(distance);
            let normal = match sphere {
                Some(sphere) => (point - sphere.center).try_normalize(),
                None => box_normal(instance, point),
            };
            hits.push(Hit { normal: normal.map(|normal| normal + 0.0), ..Hit::on(instance, distance, point) });
        };
        match self.rules.mode {
            Mode::Sphere => self.stage.spheres_near(&self.ray).for_each(try_instance),
            _ => self.stage.along(&self.ray, self.listed, |index| {
                try_instance(&self.stage.instances[index]);
                f64::INFINITY
            }),
        }
    }

    fn box_span(&self, instance: &Instance) -> Option<Span> {
        let bounds = instance.mesh().bounds.non_empty()?;
        if !instance.flat {
            return bounds.span(&self.ray.to_local(&instance.world_from_mesh));
        }
        const FACES: [[usize; 4]; 6] =
            [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let (corners, ray) = (
            bounds.corners().map(|corner| instance.world_from_mesh.transform_point3(corner)),
            ShearedRay::new(&self.ray),
        );
        let triangles = FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let crossings = triangles.filter_map(|triangle| ray.cross(triangle.map(|corner| corners[corner])));
        crossings.map(|crossing| Span { start: crossing.distance, end: crossing.distance }).reduce(Span::union)
    }
}

/// The outward normal of the box's face that is nearest to the point.
fn box_normal(instance: &Instance, point: DVec3) -> Option<DVec3> {
    let (bounds, mesh_from_world): (Aabb, _) = (instance.mesh().bounds, instance.world_from_mesh.inverse());
    let offset = mesh_from_world.transform_point3(point) - bounds.center();
    let axis = (offset.abs() - bounds.size() * 0.5).max_position();
    (mesh_from_world.matrix3.row(axis) * offset[axis].signum()).try_normalize()
}
