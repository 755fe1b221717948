//! Skins: how joints carry a mesh's vertices.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use crate::scene::{MeshData, Node, NodeId, SceneData};

#[derive(Clone, PartialEq)]
pub(crate) struct Skin {
    pub joints: Vec<NodeId>,
    /// One for each joint.
    pub joint_from_mesh: Vec<DAffine3>,
}

impl Skin {
    pub fn joint_matrices(&self, scene: &SceneData) -> Vec<DAffine3> {
        let worlds = scene.world_transforms(&self.joints);
        worlds.into_iter().zip(&self.joint_from_mesh).map(|(world, bind)| world * *bind).collect()
    }
}

impl MeshData {
    /// The joints that carry a vertex, by their places in a skin of `joints`, with weights that may not add up to one.
    pub fn influences_on(&self, vertex: usize, joints: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let all = self.influences.iter().flat_map(move |set| set[vertex]);
        all.filter(move |&(joint, weight)| weight > 0.0 && usize::from(joint) < joints)
            .map(|(joint, weight)| (joint.into(), weight.into()))
    }

    /// As [`Self::influences_on`], adding up to one. A vertex with none follows the first joint.
    pub fn shares_of(&self, vertex: usize, joints: usize) -> impl Iterator<Item = (usize, f64)> {
        let influences = self.influences_on(vertex, joints);
        let total: f64 = influences.clone().map(|(_, weight)| weight).sum();
        let fallback = (total == 0.0 && joints > 0).then_some((0, 1.0));
        influences.map(move |(joint, weight)| (joint, weight / total)).chain(fallback)
    }

    /// The corners whose weights don't add up to one, or include one that no viewer can use.
    pub fn badly_weighted_vertices(&self, joints: usize) -> Vec<u32> {
        /// Exporters round weights to a few digits.
        const TOLERANCE: f64 = 1e-3;
        let is_sound = |vertex: usize| {
            let usable = self.influences_on(vertex, joints);
            let stated = self.influences.iter().flat_map(|set| set[vertex]).filter(|&(_, weight)| weight != 0.0);
            stated.count() == usable.clone().count()
                && (usable.map(|(_, weight)| weight).sum::<f64>() - 1.0).abs() <= TOLERANCE
        };
        let used = (0..).zip(self.vertex_slots()).filter(|(_, slot)| slot.is_some());
        used.map(|(vertex, _)| vertex).filter(|&vertex| !is_sound(vertex as usize)).collect()
    }

    /// What takes one vertex into the world: its joints' matrices, blended by normalised weights.
    #[inline(always)]
    pub fn skin_matrix(&self, vertex: usize, joints: &[DAffine3]) -> DAffine3 {
        // Plain loops keep the sum in registers, which a fold over `influences_on` doesn't.
        let (mut sum, mut total) = ([0.0; 12], 0.0);
        for set in &self.influences {
            for (joint, weight) in set[vertex] {
                let Some(matrix) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) else { continue };
                let (matrix, weight) = (matrix.to_cols_array(), f64::from(weight));
                for place in 0..12 {
                    sum[place] += matrix[place] * weight;
                }
                total += weight;
            }
        }
        if total == 0.0 {
            return joints.first().copied().unwrap_or_default();
        }
        let scale = total.recip();
        for number in &mut sum {
            *number *= scale;
        }
        DAffine3::from_cols_array(&sum)
    }
}

/// What takes each vertex of a node's mesh into the world.
#[derive(PartialEq)]
pub(crate) enum Placing {
    Rigid(DAffine3),
    Skinned(Vec<DAffine3>),
}

impl Placing {
    pub fn matrix(&self, mesh: &MeshData, vertex: u32) -> DAffine3 {
        match self {
            Self::Rigid(world) => *world,
            Self::Skinned(joints) => mesh.skin_matrix(vertex as usize, joints),
        }
    }

    pub fn point(&self, mesh: &MeshData, vertex: u32) -> DVec3 {
        self.matrix(mesh, vertex).transform_point3(mesh.position(vertex) + mesh.offset)
    }
}

/// Skinned meshes that have joints in common, and all their joints. Both are ascending.
#[derive(Clone, PartialEq)]
pub(crate) struct Character {
    pub meshes: Vec<NodeId>,
    pub joints: Vec<NodeId>,
}

impl SceneData {
    /// The one that a skinned mesh belongs to, or a joint without a mesh. Of the other meshes, hidden ones are left out.
    pub fn character(&self, id: NodeId) -> Option<Character> {
        let node = self.node(id).filter(|_| !self.skins.is_empty())?;
        let mut joints: FxHashSet<_> = match self.working_skin(node) {
            Some(skin) => skin.joints.iter().copied().collect(),
            None => node.model.is_none().then(|| [id].into_iter().collect())?,
        };
        let skinned = self.all_nodes().filter_map(|(other, node)| Some((other, self.working_skin(node)?)));
        let mut others: Vec<_> = skinned.filter(|&(other, _)| other == id || !self.is_hidden(other)).collect();
        let mut meshes = Vec::new();
        while let Some(next) =
            others.iter().position(|(_, skin)| skin.joints.iter().any(|joint| joints.contains(joint)))
        {
            let (mesh, skin) = others.swap_remove(next);
            meshes.push(mesh);
            joints.extend(&skin.joints);
        }
        let mut joints = Vec::from_iter(joints);
        joints.sort_unstable();
        meshes.sort_unstable();
        (!meshes.is_empty()).then_some(Character { meshes, joints })
    }

    /// Those that carry the node's mesh.
    pub fn joints_of(&self, id: NodeId) -> &[NodeId] {
        self.node(id).and_then(|node| self.working_skin(node)).map_or(&[], |skin| &skin.joints)
    }

    /// The node's skin, if its mesh has the weights to follow one.
    pub fn working_skin(&self, node: &Node) -> Option<&Skin> {
        self.skin(node)
            .filter(|_| node.mesh().is_some_and(|mesh| !mesh.influences.is_empty()))
            .map(|skin| &skin.content)
    }

    /// How much of each of a node's vertices a joint carries.
    pub fn shares_of_joint(&self, id: NodeId, joint: NodeId) -> Vec<f32> {
        let Some((skin, mesh)) = self.node(id).and_then(|node| self.working_skin(node).zip(node.mesh())) else {
            return Vec::new();
        };
        let share = |vertex: usize| {
            let own = mesh.shares_of(vertex, skin.joints.len()).filter(|&(place, _)| skin.joints[place] == joint);
            own.map(|(_, share)| share as f32).sum()
        };
        (0..mesh.positions.len()).map(share).collect()
    }

    /// Of several instances, it goes by the first.
    pub fn placing(&self, id: NodeId) -> Placing {
        let node = self.node(id);
        if let Some(skin) = node.and_then(|node| self.working_skin(node)) {
            return Placing::Skinned(skin.joint_matrices(self));
        }
        let first_instance = node.and_then(|node| node.gpu_instances.as_ref()?.first().copied());
        Placing::Rigid(self.world_from_local(id) * first_instance.unwrap_or_default())
    }
}
