//! The light that surrounds a scene: one of our own, or a user's panorama.

mod built_in;
mod file;
mod panorama;
mod suns;

use std::sync::Arc;

use glam::{DMat3, DVec3};

pub(crate) use built_in::BuiltIn;
pub(super) use panorama::Panorama;

use super::Frame;
use crate::view::level_axes;

#[derive(Clone)]
pub(crate) enum Environment {
    BuiltIn(BuiltIn),
    File(Arc<Panorama>),
}

impl Default for Environment {
    fn default() -> Self {
        Self::BuiltIn(BuiltIn::Studio)
    }
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::BuiltIn(own), Self::BuiltIn(other)) => own == other,
            (Self::File(own), Self::File(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }
}

impl Environment {
    /// Does now what its first picture would have to wait for.
    pub fn prepare(&self) {
        self.panorama();
        super::lighting::albedos::table();
    }

    pub(super) fn panorama(&self) -> &Panorama {
        match self {
            Self::BuiltIn(own) => own.panorama(),
            Self::File(panorama) => panorama,
        }
    }

    /// The studio's shadows would turn with the camera, and have to be drawn again for each view.
    pub(super) fn casts_shadows(&self) -> bool {
        !matches!(self, Self::BuiltIn(BuiltIn::Studio | BuiltIn::None))
    }

    /// Our own have a floor. A user's lights the scene just as it is.
    pub(super) fn has_ground(&self) -> bool {
        matches!(self, Self::BuiltIn(own) if *own != BuiltIn::None)
    }
}

/// Takes a direction in the world to the panorama's own, where +Y is up.
pub(super) fn environment_from_world(frame: &Frame) -> DMat3 {
    let up = frame.look.up.normalize_or(DVec3::Y);
    let mut right = level_axes(up).0;
    // The studio turns with the camera, so that no side of a model is in the dark.
    if frame.environment == Environment::BuiltIn(BuiltIn::Studio) {
        right = frame.view.camera().right.reject_from_normalized(up).normalize_or(right);
    }
    let turn = DMat3::from_rotation_y(f64::from(frame.look.lighting.rotation).to_radians());
    (DMat3::from_cols(right, up, right.cross(up)) * turn).transpose()
}
