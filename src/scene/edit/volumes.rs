//! Adding volumes to nodes, and fitting them to meshes.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::EditError;
use crate::geom::{self, Piece, Volume, VolumeKind, is_flat};
use crate::scene::{Character, Finding, Mesh, NodeId, SceneData};

/// The vertices of each triangle, line and point that is drawn.
fn elements(mesh: &Mesh) -> impl Iterator<Item = [u32; 3]> + Clone {
    let others = (0..mesh.point_and_line_count()).map(|index| mesh.point_or_line(index)).map(|[a, b]| [a, b, b]);
    mesh.triangles.iter().copied().filter(|[a, b, c]| a != b || b != c).chain(others)
}

/// A skinned mesh at rest, in the world.
struct Body<'a> {
    mesh: &'a Mesh,
    points: Vec<DVec3>,
    /// For each element, the limb that carries most of it.
    limbs: Vec<usize>,
}

impl Body<'_> {
    fn pieces(&self) -> impl Iterator<Item = Piece> + Clone {
        let corners = elements(self.mesh).map(|vertices| vertices.map(|vertex| self.points[vertex as usize]));
        corners.zip(self.limbs.iter().copied())
    }
}

impl SceneData {
    pub(super) fn add_volume(&mut self, id: NodeId, volume: Volume) -> Result<(), EditError> {
        volume.check().map_err(EditError::new)?;
        self.node_mut(id)?.volumes.push(volume);
        Ok(())
    }

    pub(super) fn fit_volumes(
        &mut self,
        id: NodeId,
        (kind, count): (VolumeKind, usize),
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        if count == 0 {
            return Err(EditError::new("the count of volumes must be 1 or more"));
        }
        let fitted = match self.character(id) {
            Some(character) => {
                let fitted = self.fitted_to_joints(&character, kind, count)?;
                for &node in character.joints.iter().chain(&character.meshes) {
                    if self.node(node).is_some_and(|node| !node.volumes.is_empty()) {
                        self.node_mut(node)?.volumes.clear();
                    }
                }
                if character.meshes.len() > 1 && character.meshes.contains(&id) {
                    let (label, others) = (self.label(id), character.meshes.len() - 1);
                    let message =
                        format!("{label} shares its joints, so the volumes hold {others} more of their meshes");
                    findings.push(Finding::side_effect(id, message));
                }
                fitted
            }
            None => {
                let fitted = self.fitted_to_mesh(id, kind, count)?;
                self.node_mut(id)?.volumes.clear();
                fitted
            }
        };
        if fitted.is_empty() {
            return Err(EditError::new(format!("the mesh of {} has nothing to hold", self.label(id))));
        }
        fitted.into_iter().try_for_each(|(node, volume)| self.add_volume(node, volume))
    }

    fn fitted_to_mesh(&self, id: NodeId, kind: VolumeKind, count: usize) -> Result<Vec<(NodeId, Volume)>, EditError> {
        let Some(mesh) = self.node(id).and_then(|node| node.mesh()) else {
            let below = self.subtrees(&[id]).find(|(_, node)| node.model.is_some());
            let hint =
                below.map(|(below, _)| format!(": {}, below it, has one", self.label(below))).unwrap_or_default();
            return Err(EditError::new(format!("{} has no mesh to fit volumes to{hint}", self.label(id))));
        };
        let pieces = elements(mesh).map(|vertices| (vertices.map(|vertex| mesh.position(vertex) + mesh.offset), 0));
        Ok(geom::fit(pieces, &[None], kind, count).into_iter().map(|(_, volume)| (id, volume)).collect())
    }

    fn fitted_to_joints(
        &self,
        character: &Character,
        kind: VolumeKind,
        count: usize,
    ) -> Result<Vec<(NodeId, Volume)>, EditError> {
        // A joint that is squashed flat has no room for a volume, so its share goes to one above it.
        let joints = character.joints.iter().copied().zip(self.world_transforms(&character.joints));
        let limbs: Vec<(NodeId, DAffine3)> = joints.filter(|(_, world)| !is_flat(&world.matrix3)).collect();
        if limbs.is_empty() {
            return Err(EditError::new("all of its joints are scaled to nothing"));
        }
        let numbers: FxHashMap<_, _> = limbs.iter().enumerate().map(|(limb, &(joint, _))| (joint, limb)).collect();
        let limb_of = |node: NodeId| self.lineage(node).find_map(|above| numbers.get(&above).copied());
        let parents: Vec<_> = limbs.iter().map(|&(joint, _)| limb_of(self.parent(joint)?)).collect();
        let bodies = character.meshes.iter().filter_map(|&id| self.body(id, |joint| limb_of(joint).unwrap_or(0)));
        let bodies: Vec<_> = bodies.collect();
        let fitted = geom::fit(bodies.iter().flat_map(Body::pieces), &parents, kind, count).into_iter();
        Ok(fitted.map(|(limb, volume)| (limbs[limb].0, volume.transformed(&limbs[limb].1.inverse()))).collect())
    }

    fn body(&self, id: NodeId, limb_of: impl Fn(NodeId) -> usize) -> Option<Body<'_>> {
        let (node, placing) = (self.node(id)?, self.placing(id));
        let (skin, mesh) = (self.working_skin(node)?, node.mesh()?);
        let limbs: Vec<_> = skin.joints.iter().map(|&joint| limb_of(joint)).collect();
        let mut shares: Vec<(usize, f64)> = Vec::new();
        let carrier = |vertices: [u32; 3]| {
            shares.clear();
            for (joint, share) in vertices.into_iter().flat_map(|vertex| mesh.shares_of(vertex as usize, limbs.len())) {
                match shares.iter_mut().find(|(limb, _)| *limb == limbs[joint]) {
                    Some((_, sum)) => *sum += share,
                    None => shares.push((limbs[joint], share)),
                }
            }
            shares.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(limb, _)| limb)
        };
        let points = (0..mesh.positions.len() as u32).map(|vertex| placing.point(mesh, vertex)).collect();
        Some(Body { mesh, points, limbs: elements(mesh).map(carrier).collect() })
    }
}
