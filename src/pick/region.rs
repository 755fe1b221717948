//! Box and lasso picks.
//!
//! All the way through, they take whatever touches the region between the planes. Of what is visible, they take the
//! vertices that show in it, the edges and polygons whose middle shows in it, and whatever a fine grid of rays hits.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::points_and_lines::are_hidden;
use super::surfaces::gather;
use super::{Query, Rules};
use crate::geom::Plane;
use crate::scene::{NodeId, PolygonId, TriangleId};
use crate::view::Camera;
use crate::world::{Instance, Stage};

/// The most rays in the grid.
const GRID_RAYS: f64 = 40_000.0;
/// What one thread tests at a time.
const BATCH: usize = 512;

/// An outline on screen, in physical pixels.
pub(crate) struct Region {
    outline: Vec<DVec2>,
    min: DVec2,
    max: DVec2,
    /// For each row of pixels, where the outline crosses it. Empty for a rectangle.
    rows: Vec<Vec<f64>>,
}

impl Region {
    pub fn rectangle(a: DVec2, b: DVec2) -> Self {
        let (min, max) = (a.min(b), a.max(b));
        Self { outline: vec![min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)], min, max, rows: Vec::new() }
    }

    pub fn lasso(outline: Vec<DVec2>) -> Self {
        let (min, max) = bounds_of(&outline);
        let crossings = |row: usize| {
            let y = min.y + row as f64 + 0.5;
            sides(&outline)
                .filter(|(a, b)| (a.y <= y) != (b.y <= y))
                .map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y))
                .collect()
        };
        let rows = (0..=(max.y - min.y) as usize).map(crossings).collect();
        Self { outline, min, max, rows }
    }

    #[inline(always)]
    fn contains(&self, pixel: DVec2) -> bool {
        let row = || self.rows.get((pixel.y - self.min.y) as usize);
        pixel.cmpge(self.min).all()
            && pixel.cmple(self.max).all()
            && row().is_none_or(|crossings| crossings.iter().filter(|&&x| x < pixel.x).count() % 2 == 1)
    }

    /// Whether a point, a segment or a convex outline has anything in common with the region.
    fn touches(&self, shape: &[DVec2]) -> bool {
        let (min, max) = bounds_of(shape);
        if min.cmpgt(self.max).any() || max.cmplt(self.min).any() {
            return false;
        }
        let is_left = |a: DVec2, b: DVec2, point: DVec2| (b - a).perp_dot(point - a) > 0.0;
        let crosses = |(a, b)| {
            sides(&self.outline)
                .any(|(c, d)| is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b))
        };
        let surrounds = |point: DVec2| {
            let turns = || sides(shape).map(|(a, b)| (b - a).perp_dot(point - a));
            turns().all(|turn| turn > 0.0) || turns().all(|turn| turn < 0.0)
        };
        shape.iter().any(|&pixel| self.contains(pixel)) || sides(shape).any(crosses) || surrounds(self.outline[0])
    }
}

fn bounds_of(pixels: &[DVec2]) -> (DVec2, DVec2) {
    pixels.iter().fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), &pixel| (min.min(pixel), max.max(pixel)))
}

fn sides(outline: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

pub(crate) struct RegionPick<'a> {
    stage: &'a Stage,
    camera: Camera,
    rules: Rules,
    region: Region,
    through: bool,
    planes: Vec<Plane>,
}

impl<'a> RegionPick<'a> {
    pub fn new(stage: &'a Stage, camera: Camera, rules: &Rules, region: Region, through: bool) -> Self {
        let planes = camera.clip_planes().into_iter().chain(rules.section).collect();
        Self { stage, camera, rules: rules.nearest_surface(), region, through, planes }
    }

    pub fn nodes(&self) -> Vec<NodeId> {
        let takes = |instance: &&Instance| {
            let mesh = instance.mesh();
            if !self.through {
                // Large surfaces are the grid's to find. This finds what is too small for it.
                let step = (mesh.positions.len() / 12).max(1);
                let mut sample = mesh.drawn_vertices().step_by(if mesh.point_and_line_count() > 0 { 1 } else { step });
                return sample.any(|vertex| self.shows(instance, instance.vertex(vertex)));
            }
            let mut points_and_lines = (0..mesh.point_and_line_count()).map(|index| mesh.point_or_line(index));
            mesh.triangles.iter().any(|triangle| self.touches(instance, triangle))
                || points_and_lines.any(|ends| self.touches(instance, &ends))
        };
        let mut nodes: Vec<_> = self.candidates().into_par_iter().filter(takes).map(|instance| instance.node).collect();
        nodes.extend(self.grid_hits().into_iter().map(|(node, _)| node));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// A node may be listed more than once, and a polygon too.
    pub fn polygons(&self) -> Vec<(NodeId, Vec<PolygonId>)> {
        let mut found = self.per_instance(|instance| {
            let mesh = instance.mesh();
            let triangles = if self.through {
                self.touching(instance, &mesh.triangles)
            } else {
                self.points_taken(instance, mesh.triangles.len(), |triangle| self.middle_of(instance, triangle))
            };
            let polygon_of = |triangle| mesh.polygon_of(TriangleId(triangle));
            let mut polygons: Vec<_> = triangles.into_par_iter().with_min_len(BATCH).map(polygon_of).collect();
            polygons.dedup();
            polygons
        });
        let mut grid = self.grid_hits();
        grid.sort_unstable();
        found.extend(grid.chunk_by(|a, b| a.0 == b.0).map(|hits| (hits[0].0, hits.iter().map(|hit| hit.1).collect())));
        found
    }

    pub fn vertices(&self) -> Vec<(NodeId, Vec<u32>)> {
        self.per_instance(|instance| {
            let point_of =
                |vertex: usize| instance.mesh().is_drawn(vertex as u32).then(|| instance.vertex(vertex as u32));
            self.points_taken(instance, instance.mesh().positions.len(), point_of)
        })
    }

    pub fn edges(&self) -> Vec<(NodeId, Vec<[u32; 2]>)> {
        self.per_instance(|instance| {
            let edges = instance.mesh().edges();
            let middle_of =
                |edge: usize| Some(instance.vertex(edges[edge][0]).midpoint(instance.vertex(edges[edge][1])));
            let taken = if self.through {
                self.touching(instance, &edges)
            } else {
                self.points_taken(instance, edges.len(), middle_of)
            };
            taken.into_iter().map(|edge| edges[edge as usize]).collect()
        })
    }

    /// The middle of a triangle, unless the side that it turns to the eye isn't drawn.
    #[inline]
    fn middle_of(&self, instance: &Instance, triangle: usize) -> Option<DVec3> {
        let (mesh, world) = (instance.mesh(), &instance.world_from_mesh);
        let [a, b, c] = mesh.triangle_corners(triangle);
        let middle = world.transform_point3((a + b + c) / 3.0);
        let sight = if self.camera.view.is_perspective() { middle - self.camera.view.eye } else { self.camera.forward };
        let winding = world.transform_vector3(b - a).cross(world.transform_vector3(c - a)).dot(sight);
        let faces_us = if instance.mirrored { winding > 0.0 } else { winding < 0.0 };
        let material = || self.stage.material(&instance.model, mesh.triangle_slots.of(triangle));
        (faces_us || self.rules.backfaces.shown_for(material())).then_some(middle)
    }

    /// The indices of the shapes that touch the region.
    fn touching<const N: usize>(&self, instance: &Instance, shapes: &[[u32; N]]) -> Vec<u32> {
        let indices = (0..shapes.len() as u32).into_par_iter().with_min_len(BATCH);
        indices.filter(|&index| self.touches(instance, &shapes[index as usize])).collect()
    }

    /// The indices of the points that are in the region, and in sight where that is asked for.
    fn points_taken(
        &self,
        instance: &Instance,
        count: usize,
        point_at: impl Fn(usize) -> Option<DVec3> + Sync,
    ) -> Vec<u32> {
        let take = |batch: usize| {
            let inside = |index: usize| Some((index as u32, point_at(index).filter(|&point| self.is_inside(point))?));
            let (mut indices, points): (Vec<_>, Vec<_>) =
                (batch * BATCH..count.min((batch + 1) * BATCH)).filter_map(inside).unzip();
            if !self.through && self.stage.triangle_count > 0 {
                let mut hidden = are_hidden(self.stage, &self.camera, &self.rules, instance, points).into_iter();
                indices.retain(|_| hidden.next() == Some(false));
            }
            indices
        };
        (0..count.div_ceil(BATCH)).into_par_iter().flat_map_iter(take).collect()
    }

    fn per_instance<T: Send>(&self, take: impl Fn(&Instance) -> Vec<T> + Sync) -> Vec<(NodeId, Vec<T>)> {
        let taken = self.candidates().into_par_iter().map(|instance| (instance.node, take(instance)));
        taken.filter(|(_, parts)| !parts.is_empty()).collect()
    }

    fn candidates(&self) -> Vec<&'a Instance> {
        let walls: Vec<_> = self
            .camera
            .side_planes(self.region.min, self.region.max)
            .into_iter()
            .chain(self.planes.iter().copied())
            .collect();
        let may_touch = |instance: &Instance| {
            walls.iter().all(|wall| instance.bounds.extent_along(DVec3::ZERO, wall.normal).start <= wall.offset)
        };
        self.stage
            .instances
            .iter()
            .filter(|instance| !instance.hidden && !instance.locked && may_touch(instance))
            .collect()
    }

    #[inline(always)]
    fn is_kept(&self, point: DVec3) -> bool {
        (self.camera.view.near..=self.camera.view.far).contains(&self.camera.depth(point))
            && self.rules.section.is_none_or(|plane| plane.height(point) <= 0.0)
            && self.rules.max_distance.is_none_or(|range| self.camera.ray_to(point).1 <= range)
    }

    #[inline(always)]
    fn is_inside(&self, point: DVec3) -> bool {
        self.is_kept(point) && self.camera.project(point).is_some_and(|pixel| self.region.contains(pixel))
    }

    fn shows(&self, instance: &Instance, point: DVec3) -> bool {
        self.is_inside(point) && are_hidden(self.stage, &self.camera, &self.rules, instance, [point]) == [false]
    }

    fn touches<const N: usize>(&self, instance: &Instance, vertices: &[u32; N]) -> bool {
        if self.is_inside(instance.vertex(vertices[0])) {
            return true;
        }
        let corners = vertices.map(|vertex| instance.vertex(vertex));
        if corners.iter().all(|&corner| self.is_kept(corner)) {
            return self.region.touches(&corners.map(|corner| self.camera.project(corner).unwrap_or(DVec2::NAN)));
        }
        if self
            .rules
            .max_distance
            .is_some_and(|range| corners.iter().all(|&corner| self.camera.ray_to(corner).1 > range))
        {
            return false;
        }
        let clipped = self.planes.iter().fold(corners.to_vec(), |outline, plane| plane.clip(&outline));
        self.region.touches(&clipped.into_iter().filter_map(|corner| self.camera.project(corner)).collect::<Vec<_>>())
    }

    fn grid_hits(&self) -> Vec<(NodeId, PolygonId)> {
        if self.through {
            return Vec::new();
        }
        let size = self.region.max - self.region.min;
        let counts = (size / (size.element_product() / GRID_RAYS).sqrt().max(1.0)).ceil().max(DVec2::ONE);
        let cast_row = |row: usize| {
            let queries: Vec<_> = (0..counts.x as usize)
                .map(|column| self.region.min + (DVec2::new(column as f64, row as f64) + 0.5) * size / counts)
                .filter(|&pixel| self.region.contains(pixel))
                .map(|pixel| Query::pixel(self.stage, &self.camera, pixel, &self.rules))
                .collect();
            gather(&queries).into_iter().filter_map(|gathered| gathered.nearest_polygon())
        };
        (0..counts.y as usize).into_par_iter().flat_map_iter(cast_row).collect()
    }
}
