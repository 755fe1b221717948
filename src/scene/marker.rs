//! Named points on nodes. A measurement is a few of them under one name, so it goes wherever its nodes go.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Anchor;

/// It lives in its node's space, so it moves with the node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marker {
    pub name: String,
    pub point: DVec3,
    /// On a mesh that a skin or morphs deform, it rides here, and `point` is where that was at rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Anchor>,
    /// Set on a point of the measurement of its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measurement: Option<MeasuredPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeasuredPoint {
    pub kind: MeasurementKind,
    /// Which of its points this is, from 0.
    pub index: usize,
    /// For an angle: that of the face, in the node's space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normal: Option<DVec3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MeasurementKind {
    #[default]
    Distance,
    Angle,
    Thickness,
    Diameter,
}

impl MeasurementKind {
    pub const ALL: [Self; 4] = [Self::Distance, Self::Angle, Self::Thickness, Self::Diameter];
    pub const NAMES: [&str; 4] = ["Distance", "Angle", "Thickness", "Diameter"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn point_count(self) -> usize {
        if self == Self::Diameter { 3 } else { 2 }
    }
}
