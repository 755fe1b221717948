//! The soft shadow under a scene: how much of the sky above each point of the ground is hidden.
//!
//! The scene is sampled into voxels whose rows are bit sets, so that a shadow from one direction is a few thousand shifts.
//! That costs about the same for any scene, and no mesh is drawn again.

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};

use crate::geom::Plane;
use crate::scene::AlphaMode;
use crate::view::level_axes;
use crate::world::{Instance, Stage};

type Row = u128;
pub(crate) const SIDE: usize = Row::BITS as usize;
const LAYERS: usize = 64;
const DIRECTIONS: usize = 48;
/// The tangent of the flattest light's angle from the zenith.
const SLANT: f32 = 1.1;
/// The share of a floor's light that comes from within that angle.
const DARKEST: f32 = 0.7;
const MOST_POINTS: usize = 600_000;

pub(crate) struct GroundShadow {
    /// To a place on the shadow from 0 to 1, and the height above it.
    pub ground_from_world: DAffine3,
    /// The share of the light that is lost, in rows of [`SIDE`].
    pub texels: Vec<u8>,
}

struct Voxels {
    layers: Vec<[Row; SIDE]>,
    /// Not negative on the side that the section cuts away.
    cut: Option<(Vec3, f32)>,
    points: usize,
}

impl Voxels {
    fn mark(&mut self, point: Vec3) {
        self.points += 1;
        let is_cut = self.cut.is_some_and(|(normal, offset)| normal.dot(point) > offset);
        let (x, y) = (point.x as usize, point.y as usize);
        if let Some(layer) = self.layers.get_mut(point.z as usize).filter(|_| !is_cut && x.max(y) < SIDE) {
            layer[y] |= 1 << x;
        }
    }

    /// At points less than a voxel apart.
    fn mark_triangle(&mut self, mut corners: [Vec3; 3]) {
        // From the corner at its shortest side, a sliver takes few points.
        let side = |corner: usize| corners[corner].distance_squared(corners[(corner + 1) % 3]);
        let shortest = (0..3).min_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
        corners.rotate_left(shortest);
        let [a, b, c] = corners;
        let steps = |length: f32| (length * 1.4).clamp(1.0, 2.0 * SIDE as f32).ceil();
        let along = steps(a.distance(c).max(b.distance(c)));
        for row in 0..along as u32 {
            let [from, to] = [a, b].map(|end| end.lerp(c, (row as f32 + 0.3) / along));
            let across = steps(from.distance(to));
            for step in 0..across as u32 {
                self.mark(from.lerp(to, (step as f32 + 0.5) / across));
            }
        }
    }

    fn mark_instance(&mut self, stage: &Stage, instance: &Instance, voxel_from_world: &DAffine3, cell: f64) {
        let (mesh, across) = (instance.mesh(), instance.bounds.size().max_element() / cell);
        if across < 1.5 || self.points > MOST_POINTS {
            return self.mark(voxel_from_world.transform_point3(instance.bounds.center()).as_vec3());
        }
        // A few triangles for each voxel that it may cover stand for all. An odd step takes both halves of quads.
        let (step, matrix) = (
            (mesh.triangles.len() as f64 / (8.0 * across * across + 64.0)) as usize | 1,
            *voxel_from_world * instance.world_from_mesh,
        );
        for (slot, run) in mesh.triangle_slots.runs(mesh.triangles.len()) {
            if stage.material(&instance.model, slot).alpha_mode == AlphaMode::Blend {
                continue;
            }
            for triangle in run.step_by(step) {
                if self.points > 2 * MOST_POINTS {
                    return;
                }
                self.mark_triangle(
                    mesh.triangle_corners(triangle).map(|corner| matrix.transform_point3(corner).as_vec3()),
                );
            }
        }
    }

    /// For each point of the ground, the share of the directions that are hidden.
    fn hidden_shares(&self) -> Vec<f32> {
        let mut shares = vec![0.0; SIDE * SIDE];
        let filled = self.layers.iter().enumerate().filter(|(_, layer)| layer.iter().any(|&row| row != 0));
        let filled: Vec<_> = filled.collect();
        for index in 0..DIRECTIONS {
            let slope = Vec2::from_angle(index as f32 * 2.399_963)
                * SLANT
                * ((index as f32 + 0.5) / DIRECTIONS as f32).powf(0.6);
            let mut shadow = [0; SIDE];
            for &(height, layer) in &filled {
                let shift = (slope * (height as f32 + 0.5)).round().as_ivec2();
                for (y, row) in shadow.iter_mut().enumerate() {
                    let above = layer.get(y.wrapping_add_signed(shift.y as isize)).copied().unwrap_or(0);
                    *row |= if shift.x < 0 { above << -shift.x } else { above >> shift.x };
                }
            }
            for (mut row, shares) in shadow.into_iter().zip(shares.chunks_mut(SIDE)) {
                while row != 0 {
                    shares[row.trailing_zeros() as usize] += 1.0 / DIRECTIONS as f32;
                    row &= row - 1;
                }
            }
        }
        shares
    }
}

/// Smoothed along its rows, which then become its columns.
fn blurred_and_turned(values: &[f32]) -> Vec<f32> {
    let smoothed = |index: usize| {
        let (row, x) = (&values[index % SIDE * SIDE..][..SIDE], index / SIDE);
        let taps = [1.0, 2.0, 3.0, 2.0, 1.0].into_iter().enumerate();
        taps.map(|(tap, weight)| weight * row.get((x + tap).wrapping_sub(2)).unwrap_or(&0.0)).sum::<f32>() / 9.0
    };
    (0..SIDE * SIDE).map(smoothed).collect()
}

impl GroundShadow {
    pub fn of(stage: &Stage, up: DVec3, section: Option<Plane>) -> Option<Self> {
        let up = up.try_normalize().filter(|_| stage.triangle_count > 0)?;
        let axes = DAffine3::from_mat3(DMat3::from_cols(level_axes(up).0, level_axes(up).1, up).transpose());
        let bounds = stage.bounds.non_empty()?.transformed(&axes);
        // The ground is at zero, which nodes are dropped to, unless the scene is far above that or reaches below.
        let (size, bottom) = (bounds.size(), bounds.min.z);
        let floor = if (0.0..=0.5 * size.max_element()).contains(&bottom) { 0.0 } else { bottom };
        let footprint = size.x.max(size.y).max(0.25 * size.z);
        let side = 1.1 * footprint + 1.6 * (bounds.max.z - floor).min(1.2 * footprint);
        let corner = (bounds.center().truncate() - 0.5 * side).extend(floor);
        let ground_from_world =
            DAffine3::from_scale(DVec3::splat(side.recip())) * DAffine3::from_translation(-corner) * axes;
        // A flat thing that lies on the ground hides its own shadow.
        if !ground_from_world.is_finite() || bounds.max.z - floor < 1e-3 * footprint {
            return None;
        }
        let (voxel_from_world, cell) =
            (DAffine3::from_scale(DVec3::splat(SIDE as f64)) * ground_from_world, side / SIDE as f64);
        let cut = section.map(Plane::normalized).map(|plane| {
            let offset = -plane.height(axes.matrix3.transpose() * corner) / cell;
            ((axes.matrix3 * plane.normal).as_vec3(), offset as f32)
        });
        let mut voxels = Voxels { layers: vec![[0; SIDE]; LAYERS], cut, points: 0 };
        for instance in stage.instances.iter().filter(|instance| !instance.hidden && !instance.bounds.is_empty()) {
            voxels.mark_instance(stage, instance, &voxel_from_world, cell);
        }
        let shares = blurred_and_turned(&blurred_and_turned(&voxels.hidden_shares()));
        // What would reach past the edge fades out before it.
        let fade = |place: usize| (place.min(SIDE - 1 - place) as f32 / (0.04 * SIDE as f32)).min(1.0);
        let texel = |(index, share): (usize, f32)| {
            (255.0 * DARKEST * share * fade(index % SIDE) * fade(index / SIDE)).round() as u8
        };
        Some(Self { ground_from_world, texels: shares.into_iter().enumerate().map(texel).collect() })
    }
}
