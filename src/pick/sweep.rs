//! A ball that travels along the ray, and the first polygon of each node that it touches.

use glam::DVec3;

use super::{Hit, Query, Reason, Skipped, tie_slack};
use crate::geom::{Aabb, Plane, Span, nearest_on_triangle, swept_span};
use crate::scene::TriangleId;
use crate::world::Instance;

#[derive(Clone, Copy)]
struct Contact {
    /// How far the centre went.
    distance: f64,
    point: DVec3,
    /// From the point to the centre: the radius, or less if the ball starts in contact.
    gap: f64,
    triangle: u32,
}

impl Contact {
    fn is_before(&self, other: &Self) -> bool {
        let order = self.distance.total_cmp(&other.distance).then(self.gap.total_cmp(&other.gap));
        order.then(self.triangle.cmp(&other.triangle)).is_lt()
    }
}

impl Query<'_> {
    pub(super) fn sweep(&self, radius: f64, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let range = Span { end: self.rules.max_distance.unwrap_or(f64::INFINITY), ..Span::ALL };
        let mut travel = self.between_planes.intersect(range);
        let looked_at = if self.rules.all { self.listed } else { travel };
        // A run's box leaves out what is hidden.
        let runs =
            self.stage.runs().filter(|(_, bounds)| self.rules.all || self.entry(bounds, radius, travel).is_some());
        let instances = runs.flat_map(|(run, _)| run);
        let mut near: Vec<_> = instances
            .filter_map(|instance| Some((self.entry(&instance.bounds, radius, looked_at)?, instance)))
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, instance) in near {
            let is_pickable = !instance.hidden && !instance.locked;
            match is_pickable.then(|| self.first_contact(instance, radius, travel, self.rules.section)).flatten() {
                Some(contact) => {
                    hits.push(self.contact_hit(instance, contact));
                    if !self.rules.all {
                        travel.end = travel.end.min(contact.distance + tie_slack(contact.distance));
                    }
                }
                None if self.rules.all => skipped.extend(self.passed_contact(instance, radius)),
                None => {}
            }
        }
    }

    /// No sooner than this does the ball touch something in the box.
    fn entry(&self, bounds: &Aabb, radius: f64, travel: Span) -> Option<f64> {
        let inside = bounds.non_empty()?.grown(radius * (1.0 + 1e-9)).padded_span(&self.ray)?.intersect(travel);
        (!inside.is_empty()).then_some(inside.start)
    }

    fn first_contact(&self, instance: &Instance, radius: f64, travel: Span, section: Option<Plane>) -> Option<Contact> {
        self.entry(&instance.bounds, radius, travel)?;
        let (mesh, mut first) = (instance.mesh(), None::<Contact>);
        let mut test = |triangle: u32| {
            let vertices @ [a, b, c] = mesh.triangles[triangle as usize];
            let corners = vertices.map(|vertex| instance.vertex(vertex));
            let limit = first.map_or(travel.end, |first| first.distance + tie_slack(first.distance));
            // Three times one vertex is what is left of a triangle that couldn't be read.
            if (a == b && b == c) || self.entry(&Aabb::around(corners), radius, Span { end: limit, ..travel }).is_none()
            {
                return limit;
            }
            let kept = section.map(|plane| plane.clip(&corners));
            let outline = kept.as_deref().unwrap_or(&corners);
            for part in (2..outline.len()).map(|last| [outline[0], outline[last - 1], outline[last]]) {
                let touching = swept_span(&self.ray, radius, part).map(|span| span.intersect(travel));
                let Some(Span { start: distance, .. }) = touching.filter(|span| !span.is_empty()) else { continue };
                let center = self.ray.at(distance);
                let point = nearest_on_triangle(part, center).0;
                let gap = if distance > travel.start { radius } else { point.distance(center) };
                let contact = Contact { distance, point, gap, triangle };
                first = first.filter(|first| !contact.is_before(first)).or(Some(contact));
            }
            limit
        };
        match instance.placed.tree_for(|| 1) {
            Some(tree) => tree.bvh().best_first(
                |bounds| self.entry(&bounds.transformed(&instance.world_from_mesh), radius, travel),
                |leaf| leaf.iter().fold(travel.end, |_, &triangle| test(triangle)),
            ),
            None => {
                for triangle in 0..mesh.triangles.len() as u32 {
                    test(triangle);
                }
            }
        }
        first
    }

    fn contact_hit(&self, instance: &Instance, Contact { distance, point, triangle, .. }: Contact) -> Hit {
        let corners @ [a, b, c] = instance.mesh().triangles[triangle as usize].map(|vertex| instance.vertex(vertex));
        let (outward, to_center) = (instance.outward((b - a).cross(c - a)), self.ray.at(distance) - point);
        // A centre that is on the surface has no direction from it, so the side that it came from stands in.
        let is_apart = to_center.length() > (point.abs().max_element() + distance.abs()) * 1e-13;
        let against = if outward.dot(self.ray.direction) < 0.0 { outward } else { -outward };
        let normal = if is_apart { to_center } else { against }.normalize_or(-self.ray.direction) + 0.0;
        let mut hit =
            Hit { normal: Some(normal), front: Some(outward.dot(normal) >= 0.0), ..Hit::on(instance, distance, point) };
        hit.set_triangle(instance, triangle, nearest_on_triangle(corners, point).1);
        hit
    }

    /// The first contact with an instance that has no hit, and why it is none.
    fn passed_contact(&self, instance: &Instance, radius: f64) -> Option<Skipped> {
        let Contact { distance, point, triangle, .. } = self.first_contact(instance, radius, self.listed, None)?;
        let reason = match () {
            () if instance.hidden => Reason::Hidden,
            () if instance.locked => Reason::Locked,
            () if distance < self.between_planes.start => Reason::Near,
            () if distance > self.between_planes.end => Reason::Far,
            () if self.rules.section.is_some_and(|plane| plane.height(point) > 0.0) => Reason::Section,
            () => Reason::Range,
        };
        Some(Skipped::on(instance, instance.mesh().polygon_of(TriangleId(triangle)), distance, reason))
    }
}
