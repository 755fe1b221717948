//! Placed meshes in world space, for the formats that have no transforms.

use glam::{DMat3, DVec3, Vec3};

use super::{Error, limits, text};
use crate::geom::Aabb;
use crate::scene::{MeshData, NodeId, PolygonId, memory};
use crate::world::{Instance, Stage};

pub(super) struct Baked<'a> {
    pub instance: &'a Instance,
    normal_matrix: DMat3,
    /// Whether f32 holds its coordinates as well as the mesh does.
    pub fits_f32: bool,
    /// Whether the shortest digits of its stored positions say all there is to say.
    has_short_digits: bool,
}

/// The stage's instances, in the order of their nodes' numbers.
pub(super) fn bake(stage: &Stage) -> Result<Vec<Baked<'_>>, Error> {
    for mesh in stage.meshes.iter().filter(|mesh| !mesh.corner_ends.is_empty()) {
        limits::CORNERS.check(mesh.polygons().map(|polygon| mesh.polygon(polygon).len()).max().unwrap_or(0))?;
    }
    // The writers sort and number one mesh's vertices at a time.
    let most_vertices = stage.meshes.iter().map(|mesh| mesh.positions.len()).max().unwrap_or(0);
    memory::ensure(stage.instances.len() * size_of::<Baked>() + most_vertices * 32)?;
    let instances = stage.scene.all_nodes().flat_map(|(id, _)| stage.instances_of(id));
    Ok(instances.filter(|instance| instance.mesh().element_count() > 0).map(Baked::new).collect())
}

/// Each node's number in a file that has one node for each baked instance.
pub(super) fn numbers_in_order<'a>(
    stage: &Stage,
    baked: impl IntoIterator<Item = &'a Baked<'a>>,
) -> Vec<Option<NodeId>> {
    let mut numbers = vec![None; stage.scene.nodes.len()];
    for (index, part) in baked.into_iter().enumerate() {
        numbers[part.instance.node.index()].get_or_insert(NodeId::at(index));
    }
    numbers
}

fn needs_no_offset(bounds: Aabb) -> bool {
    MeshData::offset_for(bounds) == DVec3::ZERO
}

impl<'a> Baked<'a> {
    fn new(instance: &'a Instance) -> Self {
        let unmoved = instance.world_from_mesh == glam::DAffine3::IDENTITY;
        let fits_f32 = unmoved || (needs_no_offset(instance.bounds) && instance.bounds.magnitude() <= f32::MAX.into());
        // Far from the origin a reader keeps more than f32's digits, so there they must all be true.
        let has_short_digits =
            instance.world_from_mesh.matrix3 == DMat3::IDENTITY && needs_no_offset(instance.mesh().bounds);
        Self {
            instance,
            normal_matrix: instance.world_from_mesh.matrix3.inverse().transpose(),
            fits_f32,
            has_short_digits,
        }
    }

    pub fn coordinates(&self, vertex: u32) -> Coordinates {
        let (stored, shift) =
            (self.instance.mesh().positions[vertex as usize], self.instance.world_from_mesh.translation);
        match self.has_short_digits {
            true if shift == DVec3::ZERO => Coordinates::Narrow(stored),
            true => Coordinates::Wide(shift + DVec3::from_array(stored.to_array().map(text::as_typed))),
            false => Coordinates::Wide(self.instance.vertex(vertex)),
        }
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

/// Three coordinates, each with the fewest digits that give it back.
pub(super) enum Coordinates {
    Narrow(Vec3),
    Wide(DVec3),
}

impl std::fmt::Display for Coordinates {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Adding zero turns −0 into 0.
        match *self {
            Self::Narrow(at) => write!(out, "{} {} {}", at.x + 0.0, at.y + 0.0, at.z + 0.0),
            Self::Wide(at) => write!(out, "{} {} {}", at.x + 0.0, at.y + 0.0, at.z + 0.0),
        }
    }
}
