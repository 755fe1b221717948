use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::PlacedMesh;
use crate::geom::Aabb;
use crate::scene::{Mesh, Model, NodeId, PolygonId};

/// A mesh at its place in the world.
#[derive(Clone)]
pub(crate) struct Instance {
    /// Applies to the mesh's stored positions: its offset is part of this.
    pub world_from_mesh: DAffine3,
    pub bounds: Aabb,
    pub model: Model,
    /// The model's mesh, with its trees.
    pub placed: Arc<PlacedMesh>,
    pub node: NodeId,
    /// Its index in `EXT_mesh_gpu_instancing`.
    pub gpu_instance: Option<u32>,
    /// Both are inherited.
    pub hidden: bool,
    pub locked: bool,
    pub mirrored: bool,
    /// The transform has no inverse.
    pub flat: bool,
    /// Its vertices are in world space, where its joints put them.
    pub skinned: bool,
    pub(super) has_own_sphere: bool,
}

impl Instance {
    #[inline]
    pub fn mesh(&self) -> &Mesh {
        &self.model.mesh
    }

    pub fn vertex(&self, vertex: u32) -> DVec3 {
        self.world_from_mesh.transform_point3(self.mesh().position(vertex))
    }

    /// Turns a normal that follows the placed corners' winding to the surface's front side, at unit length.
    #[inline]
    pub fn outward(&self, winding_normal: DVec3) -> DVec3 {
        let unit = (winding_normal / winding_normal.abs().max_element()).normalize_or_zero();
        // Adding zero turns −0 into +0.
        (if self.mirrored { -unit } else { unit }) + 0.0
    }

    pub fn polygon_normal(&self, polygon: PolygonId) -> DVec3 {
        self.outward(self.mesh().area_vector(polygon, &self.world_from_mesh))
    }
}
