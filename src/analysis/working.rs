//! A pick worked out again as a textbook has it, with the numbers of each step.
//!
//! The picker gets its answers by other means, which round less. The tests hold the two together.

use glam::{DMat3, DMat4, DVec2, DVec3};

use crate::geom::{Aabb, Capsule, Plane, Ray, Solid, Span, Sphere};
use crate::pick::{Hit, Mode, Query, nearest_to_pixel};
use crate::scene::{NodeId, Projection};
use crate::view::View;
use crate::world::PlacedVolume;

#[derive(Clone, Copy)]
pub(crate) struct Working {
    /// `None` for a bare ray.
    pub unprojection: Option<Unprojection>,
    pub ray: Ray,
    /// The stretch of it that can pick.
    pub valid: Span,
    /// With the node that was tested. `None` if no polygon was hit, or there is no volume ahead.
    pub test: Option<(NodeId, Test)>,
}

/// By OpenGL's conventions: the camera looks along −z, and device coordinates run from −1 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Unprojection {
    pub view: View,
    pub pixel: DVec2,
    pub device: DVec2,
    pub near: DVec3,
    pub far: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    /// A sphere or a capsule: the nearest points of the valid stretch and of its centre or axis.
    Round {
        solid: Solid,
        on_ray: DVec3,
        core: DVec3,
        radius: f64,
    },
    /// A box: where the ray is between each pair of its faces.
    Slabs {
        solid: Solid,
        slabs: [Span; 3],
    },
    Triangle {
        corners: [DVec3; 3],
        plane: Plane,
        distance: f64,
        weights: DVec3,
    },
    /// A ball at its first contact.
    Sweep {
        corners: [DVec3; 3],
        ball: Sphere,
        contact: DVec3,
    },
    /// A line or a point, so many logical pixels from the pointer.
    Nearby {
        ends: [DVec3; 2],
        pixels: f64,
    },
}

impl Unprojection {
    fn of(view: View, pixel: DVec2) -> Self {
        let share = pixel / view.camera().size;
        let device = DVec2::new(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y);
        let [view_from_world, clip_from_view] = Self::matrices_of(&view);
        let at = |depth: f64| {
            view_from_world.inverse().transform_point3(clip_from_view.inverse().project_point3(device.extend(depth)))
        };
        Self { view, pixel, device, near: at(-1.0), far: at(1.0) }
    }

    /// The view matrix and the projection matrix.
    pub fn matrices_of(view: &View) -> [DMat4; 2] {
        let (camera, View { near, far, .. }) = (view.camera(), *view);
        let (half, turn) = (camera.size * 0.5 * camera.step, camera.view_from_world());
        let (z, w) = match view.projection {
            Projection::Perspective(_) => ([0.0, 0.0, -(far + near), -2.0 * far * near], [0.0, 0.0, -1.0, 0.0]),
            Projection::Orthographic(_) => ([0.0, 0.0, -2.0, -(far + near)], [0.0, 0.0, 0.0, 1.0]),
        };
        let rows = [[1.0 / half.x, 0.0, 0.0, 0.0], [0.0, 1.0 / half.y, 0.0, 0.0], z.map(|z| z / (far - near)), w];
        [DMat4::from_mat3_translation(turn, turn * -view.eye), DMat4::from_cols_array_2d(&rows).transpose()]
    }
}

impl Working {
    /// `hit` is one of the query's. Without one, a mode that picks volumes shows the one that it missed most narrowly.
    pub fn of(query: &Query, hit: Option<&Hit>) -> Self {
        let test = match hit {
            _ if query.rules.mode.picks_volumes() => {
                let volume = hit.map_or_else(|| narrowest_miss(query), |hit| volume_of(query, hit));
                volume.map(|volume| (volume.node, Test::of_solid(volume.solid, &query.ray, query.valid)))
            }
            Some(hit) => Test::of_surface(query, hit).map(|test| (hit.node, test)),
            None => None,
        };
        let unprojection = query.sight.map(|(camera, pixel)| Unprojection::of(camera.view, pixel));
        Self { unprojection, ray: query.ray, valid: query.valid, test }
    }
}

fn volume_of(query: &Query, hit: &Hit) -> Option<PlacedVolume> {
    let stage = query.stage;
    if hit.volume.is_none() {
        return query.rules.mode.bounding_volume(stage, stage.instance(hit.node, hit.instance)?);
    }
    let is_it = |volume: &&PlacedVolume| (volume.index, volume.gpu_instance) == (hit.volume, hit.instance);
    stage.volumes().of_node(hit.node).iter().find(is_it).copied()
}

fn narrowest_miss(query: &Query) -> Option<PlacedVolume> {
    let (stage, mode) = (query.stage, query.rules.mode);
    let own = if mode == Mode::Volume { &stage.volumes().all[..] } else { &[] };
    let bounding = stage.instances.iter().filter_map(|instance| mode.bounding_volume(stage, instance));
    let gap = |volume: &PlacedVolume| {
        let (axis, radius) = core_of(&volume.solid);
        let [on_ray, core] = nearest_points(&query.ray, query.valid, axis);
        on_ray.distance(core) - radius
    };
    let pickable = own.iter().copied().chain(bounding).filter(|volume| !volume.hidden && !volume.locked);
    let nearest = pickable.map(|volume| (gap(&volume), volume)).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, volume)| volume).filter(|_| !query.valid.is_empty())
}

/// Its axis and radius. For a box, those of the sphere around it.
fn core_of(solid: &Solid) -> ([DVec3; 2], f64) {
    match *solid {
        Solid::Sphere(Sphere { center, radius }) => ([center; 2], radius),
        Solid::Capsule(Capsule { ends, radius }) => (ends, radius),
        Solid::Box(_) => ([solid.bounds().center(); 2], solid.bounds().radius()),
    }
}

/// Of a stretch of a ray, and of a segment.
fn nearest_points(ray: &Ray, stretch: Span, [a, b]: [DVec3; 2]) -> [DVec3; 2] {
    let on_ray = |point: DVec3| ray.at((point - ray.origin).dot(ray.direction).max(stretch.start).min(stretch.end));
    let on_segment = a.lerp(b, ray.closest_on_line(a, b - a).unwrap_or(0.0).clamp(0.0, 1.0));
    let nearest = on_ray(on_segment);
    [nearest, crate::geom::nearest_on_segment(a, b, nearest)]
}

impl Test {
    fn of_solid(solid: Solid, ray: &Ray, valid: Span) -> Self {
        let Solid::Box(placed) = solid else {
            let (axis, radius) = core_of(&solid);
            let [on_ray, core] = nearest_points(ray, valid, axis);
            return Self::Round { solid, on_ray, core, radius };
        };
        if crate::geom::is_flat(&placed.world_from_box.matrix3) {
            return Self::Slabs { solid, slabs: [solid.span(ray).unwrap_or(Span::NONE); 3] };
        }
        let (Ray { origin, direction }, Aabb { min, max }) = (ray.to_local(&placed.world_from_box), placed.bounds);
        let slab = |axis: usize| {
            if direction[axis] == 0.0 {
                return if (min[axis]..=max[axis]).contains(&origin[axis]) { Span::ALL } else { Span::NONE };
            }
            let [first, second] = [min, max].map(|face| (face[axis] - origin[axis]) / direction[axis]);
            Span { start: first.min(second), end: first.max(second) }
        };
        Self::Slabs { solid, slabs: [0, 1, 2].map(slab) }
    }

    fn of_surface(query: &Query, hit: &Hit) -> Option<Self> {
        let (instance, ray) = (query.stage.instance(hit.node, hit.instance)?, query.ray);
        let Some(triangle) = hit.triangle else {
            let (ends, (camera, pixel)) = (hit.ends?.map(|vertex| instance.vertex(vertex)), query.sight?);
            let (_, gap) = nearest_to_pixel(camera, &camera.clip_planes(), ends, pixel)?;
            return Some(Self::Nearby { ends, pixels: gap / camera.view.scale });
        };
        let corners @ [a, b, c] =
            instance.mesh().triangles.get(triangle.index())?.map(|vertex| instance.vertex(vertex));
        if let Some(radius) = query.rules.ball() {
            return Some(Self::Sweep {
                corners,
                ball: Sphere { center: ray.at(hit.distance), radius },
                contact: hit.point,
            });
        }
        let normal = instance.outward((b - a).cross(c - a));
        let distance = (a - ray.origin).dot(normal) / ray.direction.dot(normal);
        // Each corner's weight is the area of the triangle that the point makes with the opposite side.
        let [a, b, c] = corners.map(|corner| corner - ray.origin - ray.direction * distance);
        let areas = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose() * normal;
        let plane = Plane::through(corners[0], normal);
        Some(Self::Triangle { corners, plane, distance, weights: areas / areas.element_sum() })
    }
}
