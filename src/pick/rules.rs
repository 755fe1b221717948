//! The settings of a pick.

use serde::{Deserialize, Serialize};

use crate::geom::{Aabb, Plane};
use crate::scene::Material;
use crate::world::Stage;

/// What a hit is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// The first crossing of each node.
    Object,
    /// Each crossing of a surface.
    #[default]
    Polygon,
    /// The side of each crossed polygon that is nearest to the crossing.
    Edge,
    /// The corner of each crossed polygon that is nearest to the crossing.
    Vertex,
    /// Where the ray enters each node's bounding sphere.
    Sphere,
    /// Where the ray enters the box around each node's mesh, along the node's own axes.
    Box,
    /// Where the ray enters each [`Volume`](crate::Volume) of each node. A mesh that has none answers with its bounding
    /// sphere, unless its joints have some.
    Volume,
}

impl Mode {
    pub(crate) const ALL: [Self; 7] =
        [Self::Object, Self::Polygon, Self::Edge, Self::Vertex, Self::Sphere, Self::Box, Self::Volume];

    pub(crate) fn name(self) -> &'static str {
        ["Object", "Polygon", "Edge", "Vertex", "Sphere", "Box", "Volume"][self as usize]
    }

    pub(crate) fn picks_volumes(self) -> bool {
        matches!(self, Self::Sphere | Self::Box | Self::Volume)
    }

    pub(crate) fn can_sweep(self) -> bool {
        matches!(self, Self::Object | Self::Polygon)
    }

    /// Around all that it can hit. Planes that are fitted to less would cut into a sphere, and put its hit at the back.
    pub(crate) fn reach(self, stage: &Stage) -> Aabb {
        match self {
            Self::Sphere => stage.bounds.union(stage.sphere_bounds()),
            Self::Volume => Self::Sphere.reach(stage).union(stage.volumes().bounds),
            _ => stage.bounds,
        }
    }

    pub(crate) fn picks_nodes(self) -> bool {
        self == Self::Object || self.picks_volumes()
    }
}

/// Whether back faces are drawn, and so picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backfaces {
    /// glTF follows `doubleSided`; the other formats are two-sided.
    #[default]
    Material,
    /// Always.
    Show,
    /// Never.
    Hide,
}

impl Backfaces {
    pub(crate) const ALL: [Self; 3] = [Self::Material, Self::Show, Self::Hide];

    pub(crate) fn name(self) -> &'static str {
        ["Material", "Show", "Hide"][self as usize]
    }

    pub(crate) fn shown_for(self, material: &Material) -> bool {
        self == Self::Show || (self == Self::Material && material.two_sided)
    }
}

/// The settings of a pick. Start from the default and set fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Rules {
    /// What a hit is.
    pub mode: Mode,
    /// Cuts away all on the side that its normal points to.
    pub section: Option<Plane>,
    /// Whether back faces count.
    pub backfaces: Backfaces,
    /// Nothing farther along the ray is picked.
    pub max_distance: Option<f64>,
    /// List every hit and every skipped surface, rather than the nearest hit.
    pub all: bool,
    /// In Object and Polygon mode, sweeps a ball of this radius along the ray. Each node then has one hit, its first
    /// contact with either side of a polygon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
}

impl Rules {
    /// The same rules, for finding the nearest surface.
    pub(crate) fn nearest_surface(&self) -> Self {
        Self { mode: Mode::Polygon, all: false, radius: None, ..*self }
    }

    /// The same rules for a ray that is a segment if it has a length.
    pub(crate) fn no_farther_than(self, length: Option<f64>) -> Self {
        Self { max_distance: length.into_iter().chain(self.max_distance).reduce(f64::min), ..self }
    }

    /// The radius, if a ball is swept.
    pub(crate) fn ball(&self) -> Option<f64> {
        self.radius.filter(|radius| (0.0..f64::INFINITY).contains(radius) && self.mode.can_sweep())
    }
}
