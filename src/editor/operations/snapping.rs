//! Where a moved or placed thing is drawn to: the grid, corners and edges, and other things' boxes.

use glam::{BVec3, DVec2, DVec3};

use crate::editor::Workspace;
use crate::geom::{Aabb, Plane};
use crate::pick::{self, Hit, Mode, Rules};
use crate::view::Camera;
use crate::world::Stage;

/// In logical pixels: how near a middle, a corner or a box has to be to take hold.
const REACH: f64 = 14.0;
/// In distances of the view's target. Nearer the horizon, a pixel is too much ground.
const FARTHEST_GROUND: f64 = 30.0;

/// The nearest multiple. Dividing gives 0.3 where multiplying by 0.1 wouldn't.
pub(crate) fn nearest_step(value: f64, step: f64) -> f64 {
    let (count, per_unit) = ((value / step).round(), step.recip());
    let is_whole = (per_unit - per_unit.round()).abs() < per_unit * 1e-14;
    (if is_whole { count / per_unit.round() } else { count * step }) + 0.0
}

/// The value without the digits that lie this many places below `size`.
pub(crate) fn tidy(value: f64, size: f64, places: i32) -> f64 {
    if size.is_normal() { nearest_step(value, 10_f64.powi(size.log10().floor() as i32 - places)) } else { value }
}

impl Workspace<'_> {
    /// How much of the world the view shows from bottom to top, at its target.
    pub(crate) fn shown_height(self) -> f64 {
        let camera = self.rig.view.camera();
        camera.pixel_size(self.rig.view.distance()) * camera.size.y
    }

    /// The chosen step, or a tenth of it as often as it takes to fit the view: else a small model couldn't be moved.
    pub fn grid_step(self) -> f64 {
        let step = self.preferences.grid_step;
        step / 10_f64.powi((step / self.shown_height()).log10().ceil().clamp(0.0, 30.0) as i32)
    }

    /// What a move puts on the grid: the origin of the last selected node, or a selected vertex.
    pub(crate) fn grid_anchor(self) -> Option<DVec3> {
        let (node, stage) = (self.selection.active()?, self.stage());
        let Some((parts, instance)) = self.selection.parts().get(&node).zip(stage.instance(node, None)) else {
            return Some(stage.scene.world_from_local(node).translation);
        };
        parts.touched(instance.mesh()).next().map(|vertex| instance.vertex(vertex))
    }

    /// Where a pixel's ray meets the ground, unless it looks along that.
    pub(crate) fn ground_under(self, pixel: DVec2) -> Option<DVec3> {
        let (view, up) = (self.rig.view, self.rig.up);
        let ray = view.camera().ray(pixel);
        let is_in_reach = |far: &f64| {
            if view.is_perspective() {
                (0.0..view.distance() * FARTHEST_GROUND).contains(far)
            } else {
                ray.direction.dot(up).abs() > 0.05
            }
        };
        Plane::through(DVec3::ZERO, up)
            .crossing(&ray)
            .filter(is_in_reach)
            .map(|far| ray.at(far).reject_from_normalized(up))
    }

    /// The marker, corner or edge's middle that is close to the pixel, else the surface under it, else a place on the ground.
    pub(crate) fn notable_point(self, pixel: DVec2) -> DVec3 {
        let (camera, surface) = (self.rig.view.camera(), self.rules.nearest_surface());
        let corner = self.nearest_hit(pixel, &Rules { mode: Mode::Vertex, ..surface }).map(|hit| hit.point);
        let middle =
            || on_edge(self.stage(), &camera, pixel, &surface).filter(|found| found.1).map(|found| found.0.point);
        let marker = self.marker_near(pixel, self.stage()).map(|(.., point)| point);
        let on_scene = marker
            .or(corner.filter(|&corner| is_in_reach(&camera, corner, pixel)))
            .or_else(middle)
            .or_else(|| self.surface_under(pixel));
        on_scene.unwrap_or_else(|| self.on_grid(self.ground_under(pixel).unwrap_or_else(|| self.point_under(pixel))))
    }

    /// The point itself, unless the snap has steps.
    pub(crate) fn on_grid(self, point: DVec3) -> DVec3 {
        if self.preferences.snap.has_steps() { point.map(|along| nearest_step(along, self.grid_step())) } else { point }
    }
}

fn is_in_reach(camera: &Camera, point: DVec3, pixel: DVec2) -> bool {
    camera.project(point).is_some_and(|own| own.distance(pixel) <= REACH * camera.view.scale)
}

/// The nearest edge of the polygon under the pixel, and whether the point has gone to its middle.
pub(crate) fn on_edge(stage: &Stage, camera: &Camera, pixel: DVec2, rules: &Rules) -> Option<(Hit, bool)> {
    let hit = pick::cast_pixel(stage, &camera.view, pixel, &Rules { mode: Mode::Edge, ..*rules }, 1).hits.pop()?;
    let instance = stage.instance(hit.node, hit.instance)?;
    let [a, b] = hit.ends?.map(|end| instance.vertex(end));
    let is_at_middle = is_in_reach(camera, a.midpoint(b), camera.project(hit.point)?);
    Some((Hit { point: if is_at_middle { a.midpoint(b) } else { hit.point }, ..hit }, is_at_middle))
}

/// Along each free axis, the small move that makes a side of the box touch or line up with a side of a neighbour's.
/// A box that has sunk less than half into another is first pushed out of it.
pub(crate) fn against_boxes(stage: &Stage, camera: &Camera, own: Aabb, free: BVec3) -> [Option<f64>; 3] {
    let reach = camera.pixel_size(camera.depth(own.center()).abs()) * REACH * camera.view.scale;
    let (around, mut shifts, mut push) = (own.grown(reach), [None::<f64>; 3], None::<(usize, f64)>);
    let near = stage.runs().filter(|(_, bounds)| bounds.overlaps(&around)).flat_map(|(run, _)| run);
    for other in near.filter(|other| !other.hidden && other.bounds.overlaps(&around)).map(|other| other.bounds) {
        let touching = [other.min - own.max, other.max - own.min];
        for (gaps, axis) in touching
            .into_iter()
            .chain([other.min - own.min, other.max - own.max])
            .flat_map(|gaps| [0, 1, 2].map(|axis| (gaps, axis)))
        {
            if free.test(axis) && gaps[axis].abs() < shifts[axis].map_or(reach, f64::abs) {
                shifts[axis] = Some(gaps[axis]);
            }
        }
        let ways_out = DVec3::select(touching[0].abs().cmplt(touching[1].abs()), touching[0], touching[1]);
        let axis = DVec3::select(free, ways_out.abs(), DVec3::INFINITY).min_position();
        let is_inside = own.grown(-own.size().min_element() * 0.01).overlaps(&other);
        if is_inside
            && free.test(axis)
            && (push.map_or(0.0, |push| push.1.abs())..own.size()[axis] * 0.5).contains(&ways_out[axis].abs())
        {
            push = Some((axis, ways_out[axis]));
        }
    }
    if let Some((axis, shift)) = push {
        shifts[axis] = Some(shift);
    }
    shifts
}

/// Where a point that goes with the box comes to lie, without what the vertices' own rounding adds.
pub(crate) fn shifted(point: DVec3, shifts: [Option<f64>; 3], bounds: Aabb) -> DVec3 {
    let along = |axis: usize| {
        shifts[axis].map_or(point[axis], |shift| tidy(point[axis] + shift, bounds.size().max_element(), 5))
    };
    DVec3::from_array([0, 1, 2].map(along))
}
