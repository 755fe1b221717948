//! Rays, and the simple shapes that they are tested against.

pub(super) mod aabb;
pub(super) mod capsule;
pub(super) mod plane;
pub(super) mod ray;
pub(super) mod solid;
pub(super) mod sphere;
pub(super) mod volume;
