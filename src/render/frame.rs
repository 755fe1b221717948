use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::RayLines;
use crate::geom::Plane;
use crate::pick::Selection;
use crate::pick::{Backfaces, Mode, Rules};
use crate::scene::NodeId;
use crate::view::{DepthBuffer, View};
use crate::world::Stage;

/// All that a picture depends on.
#[derive(Clone)]
pub(crate) struct Frame {
    pub stage: Arc<Stage>,
    pub view: View,
    pub look: Look,
    pub selection: Arc<Selection>,
    pub hover: Arc<Selection>,
    pub rays: Option<Arc<RayLines>>,
    /// The next frame is likely to differ, so a rough picture will do if a full one is slow.
    pub moving: bool,
}

impl Frame {
    pub fn plain(stage: Arc<Stage>, view: View, look: Look) -> Self {
        Self { stage, view, look, selection: Arc::default(), hover: Arc::default(), rays: None, moving: false }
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
    /// The world's up, for the studio's horizon.
    pub up: Option<DVec3>,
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

/// It lies at zero, which is the ground that nodes are dropped to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Grid {
    /// sRGB.
    pub color: Vec3,
    /// The world's up, or in a view from the side the axis that it looks along.
    pub normal: DVec3,
}

impl Look {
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
            up: None,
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
#[serde(rename_all = "lowercase")]
pub(crate) enum Shading {
    Lit,
    Unlit,
    Clay,
    Normals,
    /// A flat colour for each node, or each polygon in Polygon mode.
    Ids,
    /// How much of a skin one joint carries, from blue to red.
    Weights,
}

impl Shading {
    pub const ALL: [Self; 6] = [Self::Lit, Self::Unlit, Self::Clay, Self::Normals, Self::Ids, Self::Weights];

    pub fn flag(self) -> &'static str {
        ["lit", "unlit", "clay", "normals", "ids", "weights"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Lit", "Unlit", "Clay", "Normals", "Pick colours", "Joint weights"][self as usize]
    }
}
