//! The pick record: what the hit log, `--hit-log`, `pick --json` and `replay` share.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Rules;
use crate::geom::Ray;
use crate::scene::{MaterialId, NodeId, PolygonId, Pose, TriangleId, VertexId};
use crate::view::View;
use crate::world::Instance;

pub(crate) const RECORD_VERSION: u32 = 1;

/// One ray with all that it met, and all that is needed to cast it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// The rules that it was cast under.
    #[serde(flatten)]
    pub rules: Rules,
    /// The pixel, unless the ray was a bare one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pixel: Option<DVec2>,
    /// The view that the pixel belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// The pose that it was cast on, unless the scene was at rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pose: Option<Pose>,
    /// The material variant that it was cast on, by its name, or its number if it has no name of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The ray.
    pub ray: Ray,
    /// Nearest first.
    pub hits: Vec<Hit>,
    /// Nearest first. Filled only under [`Rules::all`].
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// Whether the far end of a list was cut off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) truncated: bool,
    /// Which hit a click in the window selected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) chosen: Option<usize>,
    /// The camera or light whose icon a click in the window took, in front of all that the ray met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) icon: Option<Hit>,
    /// The file that it was cast in, once the window has another one open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<String>,
    /// The name that the user gave this row of the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
}

/// Something that a ray picked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The node.
    pub node: NodeId,
    /// The node's name.
    #[serde(default)]
    pub name: String,
    /// The row in `EXT_mesh_gpu_instancing`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<u32>,
    /// The polygon; none for a sphere, box, line or point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub polygon: Option<PolygonId>,
    /// The triangle of that polygon.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub triangle: Option<TriangleId>,
    /// The nearest corner in Vertex mode, or a point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vertex: Option<VertexId>,
    /// The nearest side in Edge mode, or a line. Ascending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edge: Option<[VertexId; 2]>,
    /// In Volume mode, its place in the node's list; none for a bounding sphere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume: Option<u32>,
    /// In world units from the ray's origin. In a sweep, how far the ball's centre went.
    pub distance: f64,
    /// In world space.
    pub point: DVec3,
    /// The geometric normal on the front side, in world space, at unit length. In a sweep, from the point to the
    /// ball's centre.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normal: Option<DVec3>,
    /// Whether the ray met the front side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub front: Option<bool>,
    /// The material.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<MaterialId>,
    /// The first set of texture coordinates, as the file has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uv: Option<DVec2>,
    /// The weights of the triangle's corners.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub barycentric: Option<DVec3>,
    /// On a skinned mesh, the joint with the most weight at the point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<NodeId>,
    /// The further values of `vertex` by name, such as a scan's intensity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Box<super::Fields>>,
    /// The mesh's own indices of `edge`, or of `vertex` twice.
    #[serde(skip)]
    pub(crate) ends: Option<[u32; 2]>,
}

impl Hit {
    #[inline]
    pub(super) fn on(instance: &Instance, distance: f64, point: DVec3) -> Self {
        Self { instance: instance.gpu_instance, ..Self::at(instance.node, distance, point) }
    }

    #[inline]
    pub(crate) fn at(node: NodeId, distance: f64, point: DVec3) -> Self {
        Self {
            node,
            name: String::new(),
            instance: None,
            polygon: None,
            triangle: None,
            vertex: None,
            edge: None,
            volume: None,
            distance,
            point,
            normal: None,
            front: None,
            material: None,
            fields: None,
            uv: None,
            barycentric: None,
            joint: None,
            ends: None,
        }
    }

    pub(super) fn set_vertex(&mut self, instance: &Instance, vertex: u32) {
        (self.vertex, self.ends, self.point) =
            (Some(instance.mesh().number(vertex)), Some([vertex; 2]), instance.vertex(vertex));
    }

    pub(super) fn set_edge(&mut self, instance: &Instance, mut ends: [u32; 2]) {
        ends.sort_by_key(|&end| instance.mesh().number(end));
        self.edge = Some(ends.map(|end| instance.mesh().number(end)));
        self.ends = Some(ends);
    }

    /// Which part of the node it is, in words. Empty for a bounding sphere or box.
    pub(crate) fn part(&self) -> String {
        let parts = [
            self.instance.map(|row| format!("instance {row}")),
            self.vertex.map(|vertex| format!("vertex {vertex}")),
            self.edge.map(|[a, b]| format!("edge {a}-{b}")),
            self.polygon.map(|polygon| format!("polygon {polygon}")),
            self.volume.map(|volume| format!("volume {volume}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// A surface that the ray crossed and was not allowed to pick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The node.
    pub node: NodeId,
    /// The node's name.
    #[serde(default)]
    pub name: String,
    /// The row in `EXT_mesh_gpu_instancing`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<u32>,
    /// The polygon; none for a sphere or box.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub polygon: Option<PolygonId>,
    /// In Volume mode, its place in the node's list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume: Option<u32>,
    /// In world units from the ray's origin.
    pub distance: f64,
    /// The first reason that applies.
    pub reason: Reason,
}

impl Skipped {
    pub(super) fn on(instance: &Instance, polygon: PolygonId, distance: f64, reason: Reason) -> Self {
        let (node, instance) = (instance.node, instance.gpu_instance);
        Self { node, name: String::new(), instance, polygon: Some(polygon), volume: None, distance, reason }
    }

    /// Which part of the node it is, in words.
    pub(crate) fn part(&self) -> String {
        let polygon = self.polygon.map(|polygon| format!("polygon {polygon}"));
        polygon.or(self.volume.map(|volume| format!("volume {volume}"))).unwrap_or_default()
    }
}

/// Why a surface was passed over, in the order in which the reasons are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reason {
    /// The node or one above it is hidden.
    Hidden,
    /// The node or one above it is locked.
    Locked,
    /// It is in front of the near plane.
    Near,
    /// It is behind the far plane.
    Far,
    /// The section plane cuts it away.
    Section,
    /// It is past the range limit.
    Range,
    /// The ray met a back face that is not drawn.
    Backface,
    /// An alpha mask cuts it out.
    Alpha,
}

impl Reason {
    /// The record's word for it, and what that means.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Hidden => ("hidden", "the node is hidden"),
            Self::Locked => ("locked", "the node is locked"),
            Self::Near => ("near", "in front of the near plane"),
            Self::Far => ("far", "behind the far plane"),
            Self::Section => ("section", "cut away by the section plane"),
            Self::Range => ("range", "past the range limit"),
            Self::Backface => ("backface", "a back face that is not drawn"),
            Self::Alpha => ("alpha", "cut out by an alpha mask"),
        }
    }
}

impl Record {
    /// That of a bare ray which has met nothing.
    pub(crate) fn of_miss(ray: Ray, rules: Rules) -> Self {
        Self {
            version: RECORD_VERSION,
            rules,
            pixel: None,
            view: None,
            pose: None,
            variant: None,
            ray,
            hits: Vec::new(),
            skipped: Vec::new(),
            truncated: false,
            chosen: None,
            icon: None,
            file: None,
            label: None,
        }
    }

    /// The hit that was selected: an icon, or else the nearest, unless a repeated click stepped on.
    pub(crate) fn chosen_hit(&self) -> Option<&Hit> {
        self.icon.as_ref().or(self.hits.get(self.chosen.unwrap_or(0)))
    }
}
