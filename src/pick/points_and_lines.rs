//! Points and lines. They have no area, so a pixel picks those near it that no surface covers.

use glam::{DVec2, DVec3};

use super::surfaces::hit_anything;
use super::{Hit, Mode, Query, Rules};
use crate::geom::{Aabb, Plane, Span};
use crate::view::Camera;
use crate::world::{Instance, Stage};

/// In logical pixels.
const REACH: f64 = 6.0;

impl Query<'_> {
    /// Adds at least the nearest `most` of each instance.
    pub(super) fn points_and_lines(&self, (camera, pixel): (&Camera, DVec2), hits: &mut Vec<Hit>, most: usize) {
        if self.stage.meshes.iter().all(|mesh| mesh.point_and_line_count() == 0) {
            return;
        }
        let reach = REACH * camera.view.scale;
        let planes: Vec<_> = camera.clip_planes().into_iter().chain(self.rules.section).collect();
        let cone: Vec<_> =
            camera.side_planes(pixel - reach, pixel + reach).into_iter().chain(planes.iter().copied()).collect();
        let walls = camera.side_planes(pixel - reach - 1.0, pixel + reach + 1.0);
        let nearest_in = |bounds: &Aabb| {
            let outside = |plane: &Plane| bounds.extent_along(DVec3::ZERO, plane.normal).start > plane.offset;
            (!cone.iter().any(outside)).then(|| {
                if camera.view.is_perspective() {
                    self.ray.origin.clamp(bounds.min, bounds.max).distance(self.ray.origin)
                } else {
                    bounds.extent_along(self.ray.origin, self.ray.direction).start
                }
            })
        };
        // One more than is kept shows that the list was cut.
        let wanted = if self.rules.all && self.rules.mode != Mode::Object { most.saturating_add(1) } else { 1 };
        let range = self.rules.max_distance.unwrap_or(f64::INFINITY);
        for instance in self.stage.instances.iter().filter(|instance| !instance.hidden && !instance.locked) {
            let mesh = instance.mesh();
            if mesh.point_and_line_count() == 0 || nearest_in(&instance.bounds).is_none() {
                continue;
            }
            let (mut found, mut limit): (Vec<Hit>, f64) = (Vec::new(), range);
            let mut try_one = |index: usize| {
                let ends = mesh.point_or_line(index);
                let [from, to] = ends.map(|end| instance.vertex(end));
                // This is quick, and turns most of a scan's points away.
                if walls.iter().any(|wall| wall.height(from) > 0.0 && wall.height(to) > 0.0) {
                    return limit;
                }
                let seen = nearest_to_pixel(camera, &planes, [from, to], pixel).filter(|(_, gap)| *gap <= reach);
                if let Some((point, distance)) = seen.map(|(point, _)| (point, camera.ray_to(point).1))
                    && distance <= limit
                    && are_hidden(self.stage, camera, self.rules, instance, [point]) == [false]
                {
                    found.push(self.point_or_line_hit(instance, index, distance, point));
                    if found.len() / 2 >= wanted || wanted == 1 {
                        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                        limit = found[wanted - 1].distance;
                        found.retain(|hit| hit.distance <= limit);
                    }
                }
                limit
            };
            match instance.placed.point_and_line_tree() {
                Some(tree) => tree.best_first(
                    |bounds| nearest_in(&bounds.transformed(&instance.world_from_mesh)),
                    |leaf| leaf.iter().fold(range, |_, &index| try_one(index as usize)),
                ),
                None => {
                    for index in 0..mesh.point_and_line_count() {
                        try_one(index);
                    }
                }
            }
            hits.append(&mut found);
        }
    }

    fn point_or_line_hit(&self, instance: &Instance, index: usize, distance: f64, point: DVec3) -> Hit {
        let (mesh, mut hit) = (instance.mesh(), Hit::on(instance, distance, point));
        let ends = mesh.point_or_line(index);
        let slot = index
            .checked_sub(mesh.lines.len())
            .map_or_else(|| mesh.line_slots.of(index), |point| mesh.point_slots.of(point));
        hit.material = instance.model.material(slot);
        if index >= mesh.lines.len() || self.rules.mode == Mode::Vertex {
            let [first, second] = ends.map(|end| instance.vertex(end).distance(point));
            hit.set_vertex(instance, ends[usize::from(second < first)]);
            hit.distance = self.sight.map_or(distance, |(camera, _)| camera.ray_to(hit.point).1);
        } else {
            hit.set_edge(instance, ends);
        }
        hit
    }
}

/// The point of a segment, within the planes, that shows nearest to the pixel, and how many pixels away.
pub(crate) fn nearest_to_pixel(
    camera: &Camera,
    planes: &[Plane],
    ends: [DVec3; 2],
    pixel: DVec2,
) -> Option<(DVec3, f64)> {
    let [a, b] = planes.iter().try_fold(ends, |ends, plane| plane.clip_segment(ends))?;
    let (from, to) = (camera.project(a)?, camera.project(b)?);
    let (size_a, size_b) = (camera.pixel_size(camera.depth(a)), camera.pixel_size(camera.depth(b)));
    let on_screen = (pixel - from).dot(to - from) / from.distance_squared(to);
    // A line seen end on shows its nearer end.
    let on_screen = if on_screen.is_finite() {
        on_screen.clamp(0.0, 1.0)
    } else {
        f64::from(u8::from(camera.depth(b) < camera.depth(a)))
    };
    let in_space = on_screen * size_a / (on_screen * size_a + (1.0 - on_screen) * size_b);
    Some((a + (b - a) * in_space, from.lerp(to, on_screen).distance(pixel)))
}

/// For each of these points of an instance, whether a pickable surface covers it.
pub(super) fn are_hidden(
    stage: &Stage,
    camera: &Camera,
    rules: &Rules,
    instance: &Instance,
    points: impl IntoIterator<Item = DVec3>,
) -> Vec<bool> {
    let size = instance.bounds.size().max_element();
    let aim = |point: DVec3| {
        let (ray, distance) = camera.ray_to(point);
        // A point on a surface is not covered by it, though f32 vertices may put it slightly behind.
        let slack = size * 1e-5 + (distance.abs() + point.abs().max_element()) * 1e-12;
        let between_planes = camera.between_planes(&ray);
        Query::within(stage, ray, rules, Span { end: between_planes.end.min(distance - slack), ..between_planes })
    };
    hit_anything(&points.into_iter().map(aim).collect::<Vec<_>>())
}
