//! What the renderer is asked to draw: a stage, a view and a look.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Background, Environment, Lighting, RayLines};
use crate::geom::Plane;
use crate::pick::{Backfaces, Mode, Rules, Selection};
use crate::scene::NodeId;
use crate::view::{DepthBuffer, View};
use crate::world::{Coloring, Stage};

/// All that a picture depends on.
#[derive(Clone)]
pub(crate) struct Frame {
    pub stage: Arc<Stage>,
    pub view: View,
    pub look: Look,
    pub environment: Environment,
    pub selection: Arc<Selection>,
    pub hover: Arc<Selection>,
    pub rays: Option<Arc<RayLines>>,
    /// Takes the place of point clouds' own colours.
    pub coloring: Option<Arc<Coloring>>,
    /// The next frame is likely to differ, so a rough picture will do if a full one is slow.
    pub moving: bool,
}

impl Frame {
    pub fn plain(stage: Arc<Stage>, view: View, look: Look) -> Self {
        Self {
            stage,
            view,
            look,
            environment: Environment::default(),
            selection: Arc::default(),
            hover: Arc::default(),
            rays: None,
            coloring: None,
            moving: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Look {
    pub shading: Shading,
    /// Pick colours tell polygons apart, not only nodes.
    pub polygon_colors: bool,
    /// The one that [`Shading::Weights`] is about.
    pub joint: Option<NodeId>,
    pub section: Option<Plane>,
    pub backfaces: Backfaces,
    pub wireframe: bool,
    pub xray: bool,
    pub scene_lights: bool,
    pub lighting: Lighting,
    pub points: PointLook,
    /// That of the environment and the ground.
    pub up: DVec3,
    pub grid: Option<Grid>,
    /// What these planes would cut away is greyed instead.
    pub dimmed_beyond: Option<[Plane; 2]>,
    /// Surfaces hide each other only as well as they would in this one.
    pub depth_buffer: Option<DepthBuffer>,
    /// sRGB, for each [`RayKind`](super::RayKind).
    pub ray_colors: [Vec3; 3],
    /// sRGB with alpha, at the top and at the bottom.
    pub background: [[u8; 4]; 2],
    /// sRGB.
    pub accent: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PointLook {
    /// In logical pixels.
    pub size: u8,
    /// Eye-dome lighting.
    #[serde(rename = "depth_shading")]
    pub has_depth_shading: bool,
}

impl PointLook {
    /// A pick reaches as far as the largest does.
    pub const SIZES: std::ops::RangeInclusive<u8> = 1..=12;
}

impl Default for PointLook {
    fn default() -> Self {
        Self { size: 3, has_depth_shading: true }
    }
}

/// It lies at zero, which is the ground that nodes are dropped to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Grid {
    /// sRGB.
    pub color: Vec3,
    /// The world's up, or in a view from the side the axis that it looks along.
    pub normal: DVec3,
}

impl Look {
    /// Behind the scene, in place of the plain background.
    pub(super) fn shows_environment(&self) -> bool {
        self.lighting.background != Background::Plain && self.shading.is_lit()
    }

    /// Whether things are shaded as solids, which effects that go by their depths need.
    pub(super) fn is_solid(&self) -> bool {
        matches!(self.shading, Shading::Lit | Shading::Clay) && !self.xray && self.depth_buffer.is_none()
    }

    /// Whether clouds get their depth shading.
    pub(super) fn shades_depth(&self) -> bool {
        self.points.has_depth_shading && self.is_solid()
    }

    /// Draws just what these rules pick.
    pub fn of_rules(rules: &Rules) -> Self {
        Self {
            shading: Shading::Lit,
            polygon_colors: rules.mode == Mode::Polygon,
            joint: None,
            section: rules.section,
            backfaces: rules.backfaces,
            wireframe: false,
            xray: false,
            scene_lights: false,
            lighting: Lighting::default(),
            points: PointLook::default(),
            up: DVec3::Y,
            grid: None,
            dimmed_beyond: None,
            depth_buffer: None,
            ray_colors: [Vec3::ONE; 3],
            background: [[0; 4]; 2],
            accent: Vec3::ONE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shading {
    Lit,
    Unlit,
    Clay,
    Normals,
    /// A flat colour for each node, or each polygon in Polygon mode.
    Ids,
    /// How much of a skin one joint carries, from blue to red.
    Weights,
    // These seven show one of a material's values as it is, with its maps.
    BaseColor,
    Metalness,
    Roughness,
    MappedNormals,
    Occlusion,
    Emission,
    Alpha,
    VertexColors,
    /// A checker on the first set of coordinates.
    Uv,
    /// Clay, on which the editor paints the thickness of walls.
    Thickness,
    /// How far each face leans over, for printing.
    Overhang,
}

/// Each with its flag and its name.
const SHADINGS: [(Shading, &str, &str); 17] = [
    (Shading::Lit, "lit", "Lit"),
    (Shading::Unlit, "unlit", "Unlit"),
    (Shading::Clay, "clay", "Clay"),
    (Shading::Normals, "normals", "Normals"),
    (Shading::Ids, "ids", "Pick colours"),
    (Shading::Weights, "weights", "Joint weights"),
    (Shading::BaseColor, "base-color", "Base colour"),
    (Shading::Metalness, "metalness", "Metalness"),
    (Shading::Roughness, "roughness", "Roughness"),
    (Shading::MappedNormals, "mapped-normals", "Mapped normals"),
    (Shading::Occlusion, "occlusion", "Occlusion"),
    (Shading::Emission, "emission", "Emission"),
    (Shading::Alpha, "alpha", "Alpha"),
    (Shading::VertexColors, "vertex-colors", "Vertex colours"),
    (Shading::Uv, "uv", "UV checker"),
    (Shading::Thickness, "thickness", "Wall thickness"),
    (Shading::Overhang, "overhang", "Overhang"),
];

impl Shading {
    pub const ALL: [Self; SHADINGS.len()] = {
        let (mut all, mut index) = ([Self::Lit; SHADINGS.len()], 0);
        while index < all.len() {
            all[index] = SHADINGS[index].0;
            index += 1;
        }
        all
    };

    pub fn flag(self) -> &'static str {
        SHADINGS[self as usize].1
    }

    pub const fn name(self) -> &'static str {
        SHADINGS[self as usize].2
    }

    /// Whether it lets height or a field colour point clouds.
    pub fn takes_coloring(self) -> bool {
        matches!(self, Self::Lit | Self::Unlit | Self::Clay)
    }

    /// By the environment.
    pub(super) fn is_lit(self) -> bool {
        matches!(self, Self::Lit | Self::Clay | Self::Weights)
    }

    pub(super) fn shows_normals(self) -> bool {
        matches!(self, Self::Normals | Self::MappedNormals | Self::Uv)
    }
}
