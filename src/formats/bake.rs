//! Placed meshes in world space, for the formats that have no transforms.

use glam::{DMat3, DVec3, Vec3};

use crate::scene::{Instance, NodeId, PolygonId, Stage};

pub(super) struct Baked<'a> {
    pub instance: &'a Instance,
    normal_matrix: DMat3,
    /// Whether f32 holds its coordinates as well as the mesh does.
    pub fits_f32: bool,
}

/// The stage's instances, in the order of their nodes' numbers.
pub(super) fn bake(stage: &Stage) -> Vec<Baked<'_>> {
    let instances = stage.scene.all_nodes().flat_map(|(id, _)| stage.instances_of(id));
    instances.filter(|instance| instance.mesh().element_count() > 0).map(Baked::new).collect()
}

/// Each node's number in a file that has one node for each baked instance.
pub(super) fn numbers_in_order(stage: &Stage, baked: &[Baked]) -> Vec<Option<NodeId>> {
    let mut numbers = vec![None; stage.scene.nodes.len()];
    baked
        .iter()
        .enumerate()
        .rev()
        .for_each(|(index, part)| numbers[part.instance.node.index()] = Some(NodeId::at(index)));
    numbers
}

impl<'a> Baked<'a> {
    fn new(instance: &'a Instance) -> Self {
        let unmoved = instance.world_from_mesh == glam::DAffine3::IDENTITY;
        let fits_f32 = unmoved
            || instance.bounds.magnitude() <= (16.0 * instance.bounds.size().max_element()).min(f32::MAX.into());
        Self { instance, normal_matrix: instance.world_from_mesh.matrix3.inverse().transpose(), fits_f32 }
    }

    pub fn normal(&self, vertex: u32) -> Option<Vec3> {
        let stored = *self.instance.mesh().normals.get(vertex as usize)?;
        let turned = (self.normal_matrix * stored.as_dvec3()).try_normalize()?.as_vec3();
        Some(if self.normal_matrix == DMat3::IDENTITY { stored } else { turned })
    }

    /// Reversed under a mirror, so that the outside stays out.
    pub fn wound(&self, corners: &'a [u32]) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        let (count, mirrored) = (corners.len(), self.instance.mirrored);
        (0..count).map(move |i| corners[if mirrored { (count - i) % count } else { i }])
    }

    pub fn corners(&self, polygon: PolygonId) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        self.wound(self.instance.mesh().polygon(polygon))
    }

    /// The mesh's vertices in the order of their numbers.
    pub fn vertices_by_number(&self) -> Vec<u32> {
        let mesh = self.instance.mesh();
        let mut vertices: Vec<_> = (0..mesh.positions.len() as u32).collect();
        vertices.sort_by_key(|&vertex| mesh.number(vertex));
        vertices
    }
}

/// Three coordinates, each with the fewest digits that give it back exactly.
pub(super) struct Coordinates(pub DVec3);

impl std::fmt::Display for Coordinates {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (wide, narrow) = (self.0 + 0.0, self.0.as_vec3() + 0.0);
        // Far from the origin a reader keeps more than f32's digits, so they must all be true.
        match narrow.as_dvec3() == wide && wide.abs().max_element() < 1e3 {
            true => write!(out, "{} {} {}", narrow.x, narrow.y, narrow.z),
            false => write!(out, "{} {} {}", wide.x, wide.y, wide.z),
        }
    }
}
