//! What measuring and placing a landmark take hold of: a marker, the cut of a section, a vertex or a surface.

use glam::{DVec2, DVec3};

use crate::analysis::Piece;
use crate::editor::Workspace;
use crate::editor::log::entry::Pin;
use crate::geom::Ray;
use crate::pick::{self, Backfaces, Hit, Mode, Rules, nearest_to_pixel};
use crate::scene::{Marker, NodeId};

/// In logical pixels.
const REACH: f64 = 10.0;

pub(super) struct Aim<'a> {
    pub hit: Hit,
    pub on: Target<'a>,
}

pub(super) enum Target<'a> {
    Surface,
    Marker(&'a Marker),
    /// On its outline or its fill.
    Cut(&'a Piece),
}

impl Aim<'_> {
    /// Without a name, for the node that is to hold it.
    pub fn marker(&self, workspace: Workspace) -> Option<(NodeId, Marker)> {
        match self.on {
            Target::Marker(marker) => Some((self.hit.node, Marker { name: String::new(), ..marker.clone() })),
            _ => Pin::at(workspace.document, &self.hit)
                .map(|pin| (pin.node, pin.marker(workspace.document, String::new()))),
        }
    }

    /// Of the whole polygon, or on a cut's outline of the wall there.
    pub fn normal(&self, workspace: Workspace) -> Option<DVec3> {
        let instance = workspace.stage().instance(self.hit.node, self.hit.instance);
        self.hit
            .polygon
            .zip(instance)
            .map(|(polygon, instance)| instance.polygon_normal(polygon))
            .or(self.hit.normal)?
            .try_normalize()
    }
}

/// Whether a hit of [`Workspace::aim`] is on a corner, an outline or a marker, and not just under the pointer.
pub(super) fn is_snapped(hit: &Hit) -> bool {
    hit.vertex.is_some() || hit.front.is_none()
}

impl<'a> Workspace<'a> {
    /// With `snaps`, markers and corners that are near come first.
    pub(super) fn aim(self, pixel: DVec2, snaps: bool) -> Option<Aim<'a>> {
        let ray = self.rig.view.camera().ray(pixel);
        let marker = snaps.then(|| self.marker_near(pixel, self.stage())).flatten().map(|(node, marker, point)| Aim {
            hit: Hit::at(node, (point - ray.origin).dot(ray.direction), point),
            on: Target::Marker(marker),
        });
        let on_mesh = || {
            let vertex = snaps.then(|| self.vertex_near(pixel)).flatten();
            Some(Aim {
                hit: vertex.or_else(|| self.nearest_hit(pixel, &self.rules.nearest_surface()))?,
                on: Target::Surface,
            })
        };
        marker.or_else(|| self.aim_at_cut(pixel, snaps)).or_else(on_mesh)
    }

    /// From the side that is cut away, where nothing can be in front of the cut.
    fn aim_at_cut(self, pixel: DVec2, snaps_to_corners: bool) -> Option<Aim<'a>> {
        let (cut, camera) = (self.cut?, self.rig.view.camera());
        let (ray, normal, reach) = (camera.ray(pixel), cut.plane.normal, REACH * camera.view.scale);
        let is_in_sight =
            |distance: &f64| camera.between_planes(&ray).contains(*distance) && ray.direction.dot(normal) < 0.0;
        let on_plane = ray.at(cut.plane.crossing(&ray).filter(is_in_sight)?);
        let pieces = cut.pieces.iter().filter(|piece| !self.stage().scene.is_locked(piece.node));
        let segments = pieces.clone().flat_map(|piece| piece.segments.iter().map(move |&ends| (piece, ends)));
        let nearest = |part: fn([DVec3; 2]) -> [DVec3; 2], reach: f64| {
            let found = segments.clone().filter_map(|(piece, ends)| {
                Some((piece, ends, nearest_to_pixel(&camera, &[camera.eye_plane()], part(ends), pixel)?))
            });
            found.filter(|(.., (_, gap))| *gap <= reach).min_by(|a, b| a.2.1.total_cmp(&b.2.1))
        };
        let corner = snaps_to_corners.then(|| nearest(|[start, _]| [start; 2], reach)).flatten();
        let (piece, point, facing, front) = match corner.or_else(|| nearest(|ends| ends, 0.7 * reach)) {
            Some((piece, [a, b], (point, _))) => (piece, point, (b - a).cross(normal).try_normalize(), None),
            None => (pieces.clone().find(|piece| piece.is_solid_at(on_plane))?, on_plane, Some(normal), Some(true)),
        };
        let hit = Hit {
            instance: piece.gpu_instance,
            normal: facing,
            front,
            ..Hit::at(piece.node, (point - ray.origin).dot(ray.direction), point)
        };
        Some(Aim { hit, on: Target::Cut(piece) })
    }

    /// Rays around the pixel find the corners on an outline, which the pixel's own may miss.
    fn vertex_near(self, pixel: DVec2) -> Option<Hit> {
        let (camera, reach) = (self.rig.view.camera(), REACH * self.rig.view.scale);
        // A sunflower's spiral covers the disc evenly.
        let spiral = (0..24).map(|step| DVec2::from_angle(f64::from(step) * 2.4) * (f64::from(step) / 24.0).sqrt());
        let rules = Rules { mode: Mode::Vertex, ..*self.rules };
        // A cloud has a point under nearly every pixel, so the one that a click picks is the one that is meant.
        let is_of_cloud =
            |hit: &Hit| self.stage().instance(hit.node, hit.instance).is_some_and(|own| own.mesh().is_cloud());
        if let Some(point) = self.nearest_hit(pixel, &rules).filter(is_of_cloud) {
            return Some(point);
        }
        let hits = spiral.filter_map(|offset| self.nearest_hit(pixel + offset * reach, &rules));
        let gaps = hits.filter_map(|hit| Some((camera.project(hit.point)?.distance(pixel), hit)));
        gaps.filter(|(gap, _)| *gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }

    /// Where a ray into the wall comes out again, and whether the wall is inside out. Cuts and clip planes don't make
    /// a wall thinner.
    pub fn far_side(self, hit: &Hit) -> Option<(Hit, bool)> {
        let rules = Rules { backfaces: Backfaces::Show, all: true, ..Rules::default() };
        let rounding = (hit.point.abs().max_element() + hit.distance.abs()) * 1e-12;
        let crossings = |direction: DVec3| {
            let mut hits = pick::cast_ray(self.stage(), Ray::new(hit.point, direction)?, &rules).hits;
            hits.retain(|other| (other.node, other.instance) == (hit.node, hit.instance) && other.distance > rounding);
            Some(hits)
        };
        let (behind, ahead) = (crossings(-hit.normal?)?, crossings(hit.normal?)?);
        // A ray from a solid's surface crosses it an odd number of times only if it starts inwards.
        let is_inside_out = behind.len() % 2 == 0 && ahead.len() % 2 == 1;
        Some((if is_inside_out { ahead } else { behind }.into_iter().next()?, is_inside_out))
    }
}
