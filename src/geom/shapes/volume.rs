//! The spheres, boxes and capsules that a node can have.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::geom::{Aabb, Capsule, PlacedBox, Solid, Sphere, largest_stretch, nearest_on_segment};

/// A shape in a node's own space, which [`Mode::Volume`](crate::Mode::Volume) picks. A radius grows by the most that the
/// node's transform stretches any direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Volume {
    /// A ball.
    Sphere {
        /// Its centre.
        center: DVec3,
        /// Its radius.
        radius: f64,
    },
    /// A box.
    Box {
        /// Its centre.
        center: DVec3,
        /// From the centre to its faces, along its own axes.
        half_size: DVec3,
        /// Turns its own axes into the node's.
        #[serde(default, skip_serializing_if = "is_unturned")]
        rotation: DQuat,
    },
    /// All that lies within a radius of a segment.
    Capsule {
        /// The segment.
        ends: [DVec3; 2],
        /// The radius.
        radius: f64,
    },
}

fn is_unturned(rotation: &DQuat) -> bool {
    *rotation == DQuat::IDENTITY
}

/// One of the kinds of [`Volume`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum VolumeKind {
    /// Spheres.
    Sphere,
    /// Boxes, turned as fits best.
    Box,
    /// Capsules.
    Capsule,
}

impl VolumeKind {
    pub(crate) const ALL: [Self; 3] = [Self::Sphere, Self::Box, Self::Capsule];

    pub(crate) fn name(self) -> &'static str {
        ["Sphere", "Box", "Capsule"][self as usize]
    }
}

impl Volume {
    pub(crate) fn kind(&self) -> VolumeKind {
        match self {
            Self::Sphere { .. } => VolumeKind::Sphere,
            Self::Box { .. } => VolumeKind::Box,
            Self::Capsule { .. } => VolumeKind::Capsule,
        }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let (points, sizes) = match *self {
            Self::Sphere { center, radius } => ([center; 2], DVec3::splat(radius)),
            Self::Capsule { ends, radius } => (ends, DVec3::splat(radius)),
            Self::Box { rotation, .. } if !rotation.length_squared().is_normal() => {
                return Err("a box's rotation must be a quaternion other than zero");
            }
            Self::Box { center, half_size, .. } => ([center; 2], half_size),
        };
        if !points.iter().chain([&sizes]).all(|numbers| numbers.abs().cmplt(DVec3::splat(1e60)).all()) {
            return Err("a volume's numbers must be finite, and below 1e60");
        }
        if sizes.min_element() < 0.0 { Err("a volume's radius and sizes must be 0 or more") } else { Ok(()) }
    }

    pub(crate) fn center(&self) -> DVec3 {
        match *self {
            Self::Sphere { center, .. } | Self::Box { center, .. } => center,
            Self::Capsule { ends: [a, b], .. } => a.midpoint(b),
        }
    }

    pub(crate) fn placed(&self, world_from_local: &DAffine3) -> Solid {
        let at = |point: DVec3| world_from_local.transform_point3(point);
        let grown = |radius: f64| radius * largest_stretch(&world_from_local.matrix3);
        match *self {
            Self::Sphere { center, radius } => Solid::Sphere(Sphere { center: at(center), radius: grown(radius) }),
            Self::Capsule { ends, radius } => Solid::Capsule(Capsule { ends: ends.map(at), radius: grown(radius) }),
            Self::Box { center, half_size, rotation } => Solid::Box(PlacedBox {
                bounds: Aabb { min: -half_size, max: half_size },
                world_from_box: *world_from_local * DAffine3::from_rotation_translation(rotation.normalize(), center),
            }),
        }
    }

    /// The volume in another space. Where the transform stretches unevenly, it is one that holds what this becomes.
    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        match self.placed(transform) {
            Solid::Sphere(Sphere { center, radius }) => Self::Sphere { center, radius },
            Solid::Capsule(Capsule { ends, radius }) => Self::Capsule { ends, radius },
            Solid::Box(PlacedBox { bounds, world_from_box: DAffine3 { matrix3, translation } }) => {
                let x = matrix3.x_axis.normalize_or(DVec3::X);
                let y = matrix3.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
                let axes = DMat3::from_cols(x, y, x.cross(y));
                let half_size = (axes.transpose() * matrix3).abs() * bounds.max;
                Self::Box { center: translation, half_size, rotation: DQuat::from_mat3(&axes).normalize() }
            }
        }
    }

    pub(crate) fn moved(mut self, offset: DVec3) -> Self {
        match &mut self {
            Self::Sphere { center, .. } | Self::Box { center, .. } => *center += offset,
            Self::Capsule { ends, .. } => *ends = ends.map(|end| end + offset),
        }
        self
    }

    /// With its surface this much farther out all round.
    pub(crate) fn grown(mut self, margin: f64) -> Self {
        match &mut self {
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => *radius += margin,
            Self::Box { half_size, .. } => *half_size += margin,
        }
        self
    }

    /// How much it has to grow to hold the point. Negative inside.
    #[inline]
    pub(crate) fn shortfall(&self, point: DVec3) -> f64 {
        match *self {
            Self::Sphere { center, radius } => point.distance(center) - radius,
            Self::Capsule { ends: [a, b], radius } => point.distance(nearest_on_segment(a, b, point)) - radius,
            Self::Box { center, half_size, rotation } => {
                ((rotation.conjugate() * (point - center)).abs() - half_size).max_element()
            }
        }
    }

    /// A convex shape takes rays from all directions in proportion to this (Cauchy).
    pub(crate) fn surface_area(&self) -> f64 {
        match *self {
            Self::Sphere { radius, .. } => 4.0 * PI * radius * radius,
            Self::Capsule { ends: [a, b], radius } => 2.0 * PI * radius * (2.0 * radius + a.distance(b)),
            Self::Box { half_size: DVec3 { x, y, z }, .. } => 8.0 * (x * y + y * z + z * x),
        }
    }
}
