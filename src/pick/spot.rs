//! Where a hit is on its mesh, so that it can be followed through poses.

use glam::{DVec3, Vec2};

use super::Hit;
use crate::scene::{Anchor, NodeId, TriangleId};
use crate::world::{Instance, Stage};

/// A blend of up to three of a mesh's vertices. It holds while that mesh isn't edited.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    node: NodeId,
    gpu_instance: Option<u32>,
    /// The id of the node's mesh at rest.
    mesh: u64,
    corners: [u32; 3],
    weights: DVec3,
}

impl Spot {
    /// `None` for a hit on a sphere, a box or an icon.
    pub fn of(hit: &Hit, stage: &Stage) -> Option<Self> {
        let (instance, mesh) = (stage.instance(hit.node, hit.instance)?, stage.scene.node(hit.node)?.mesh()?.id);
        let (corners, weights) = match hit.ends {
            Some([a, b]) => {
                let (from, to) = (instance.vertex(a), instance.vertex(b));
                let share = Some(from.distance(hit.point) / from.distance(to)).filter(|share| share.is_finite());
                let share = share.unwrap_or(0.0).min(1.0);
                ([a, b, b], DVec3::new(1.0 - share, share, 0.0))
            }
            None => (*instance.mesh().triangles.get(hit.triangle?.index())?, hit.barycentric?),
        };
        Some(Self { node: hit.node, gpu_instance: hit.instance, mesh, corners, weights })
    }

    /// `None` once its mesh is edited or gone.
    pub fn instance<'a>(&self, stage: &'a Stage) -> Option<&'a Instance> {
        let is_same_mesh = stage.scene.node(self.node)?.mesh()?.id == self.mesh;
        stage.instance(self.node, self.gpu_instance).filter(|_| is_same_mesh)
    }

    pub fn point(&self, stage: &Stage) -> Option<DVec3> {
        let instance = self.instance(stage)?;
        let [a, b, c] = self.corners.map(|corner| instance.vertex(corner));
        Some(a + (b - a) * self.weights.y + (c - a) * self.weights.z)
    }

    /// What it has of values that are given for each vertex.
    pub fn blend(&self, values: &[Vec2]) -> Vec2 {
        self.corners
            .into_iter()
            .zip(self.weights.to_array())
            .map(|(corner, weight)| values[corner as usize] * weight as f32)
            .sum()
    }

    /// The joints that carry it, with their shares, the largest first. Empty without a skin.
    pub fn joints(&self, stage: &Stage) -> Vec<(NodeId, f64)> {
        let (scene, mut joints) = (&stage.scene, Vec::<(NodeId, f64)>::new());
        let node = scene.node(self.node).filter(|_| self.instance(stage).is_some());
        let Some((skin, mesh)) = node.and_then(|node| scene.working_skin(node).zip(node.mesh())) else { return joints };
        for (corner, weight) in
            self.corners.into_iter().zip(self.weights.to_array()).filter(|(_, weight)| *weight > 0.0)
        {
            for (joint, share) in mesh.shares_of(corner as usize, skin.joints.len()) {
                match joints.iter_mut().find(|(known, _)| *known == skin.joints[joint]) {
                    Some((_, sum)) => *sum += share * weight,
                    None => joints.push((skin.joints[joint], share * weight)),
                }
            }
        }
        joints.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        joints
    }

    /// On a triangle of the hit's polygon. A point or a line has none.
    pub fn anchor(&self, hit: &Hit, stage: &Stage) -> Option<Anchor> {
        let mesh = self.instance(stage)?.mesh();
        let on = |triangle: usize| {
            let mut barycentric = DVec3::ZERO;
            for (corner, weight) in self.corners.into_iter().zip(self.weights.to_array()) {
                barycentric[mesh.triangles[triangle].iter().position(|&own| own == corner)?] += weight;
            }
            Some(Anchor { triangle: TriangleId::at(triangle), barycentric })
        };
        mesh.triangles_of(hit.polygon?).find_map(on)
    }
}
