//! Skins and morphs meshes on the CPU, so that the renderer and the picker see the same vertices.

use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::placed_mesh::{PlacedMesh, Rest};
use crate::scene::{Deltas, Mesh, MeshData, MeshId, Model, NodeId, Scene};

/// What one thread skins at a time.
const VERTICES_A_TASK: usize = 16_384;

/// A mesh's morph targets, each read when it first has a weight.
type Targets = Arc<[OnceLock<Deltas>]>;

/// What a node's mesh is deformed by.
#[derive(Clone, PartialEq)]
struct Shape {
    /// `None` without a skin.
    joints: Option<Arc<[DAffine3]>>,
    /// Beyond those that the mesh has at rest.
    weights: Vec<f32>,
}

/// A node whose mesh a skin or an animation of its weights deforms.
#[derive(Clone)]
pub(super) struct Deformed {
    pub node: NodeId,
    /// A skinned one is in world space.
    pub placed: Arc<PlacedMesh>,
    /// Its joints mirror most of it.
    pub mirrored: bool,
    rest: Arc<Mesh>,
    targets: Targets,
    shape: Shape,
}

impl Deformed {
    pub fn is_skinned(&self) -> bool {
        self.shape.joints.is_some()
    }

    /// The shown nodes that deform in any pose, so that the list is the same for all.
    pub fn nodes_in(scene: &Scene) -> Vec<NodeId> {
        let morphing = scene.morphing_nodes();
        if morphing.is_empty() && scene.skins.is_empty() {
            return Vec::new();
        }
        let nodes = scene.subtrees(scene.roots());
        nodes
            .filter(|(id, node)| morphing.contains(id) || scene.working_skin(node).is_some())
            .map(|(id, _)| id)
            .collect()
    }

    /// Those that are as they were `before` are taken from there.
    pub fn all(scene: &Scene, nodes: impl Iterator<Item = NodeId>, before: &[Self]) -> Vec<Self> {
        let mut targets: FxHashMap<_, _> = before.iter().map(|old| (old.rest.id, old.targets.clone())).collect();
        let before: FxHashMap<_, _> = before.iter().map(|old| (old.node, old)).collect();
        let (mut joints, mut work) = (FxHashMap::<_, Arc<[DAffine3]>>::default(), Vec::new());
        for (id, node, model) in nodes.filter_map(|id| Some((id, scene.node(id)?, scene.node(id)?.model.as_ref()?))) {
            let matrices = |skin: &crate::scene::Skin| {
                joints.entry(node.skin).or_insert_with(|| Arc::from(skin.joint_matrices(scene))).clone()
            };
            let shape = Shape { joints: scene.working_skin(node).map(matrices), weights: scene.added_weights(id) };
            let unread = || scene.weights(node).iter().map(|_| OnceLock::new()).collect();
            let targets = targets.entry(model.mesh.id).or_insert_with(unread).clone();
            work.push((id, model, targets, shape, before.get(&id).filter(|old| old.rest.id == model.mesh.id).copied()));
        }
        let is_as_before = |shape: &Shape, old: Option<&Self>| old.is_some_and(|old| old.shape == *shape);
        let changed = work.iter().filter(|(.., shape, old)| !is_as_before(shape, *old));
        let vertices: usize = changed.map(|(_, model, ..)| model.mesh.positions.len()).sum();
        // Waking other threads takes longer than a little work.
        let least = if vertices < VERTICES_A_TASK { usize::MAX } else { 1 };
        let deform = |(node, model, targets, shape, old): (NodeId, &Model, Targets, Shape, Option<&Self>)| match old {
            Some(old) if old.shape == shape => old.clone(),
            _ => Self::new(scene, (node, model), targets, shape, old),
        };
        work.into_par_iter().with_min_len(least).map(deform).collect()
    }

    fn new(scene: &Scene, (node, model): (NodeId, &Model), targets: Targets, shape: Shape, old: Option<&Self>) -> Self {
        let rest = model.mesh.clone();
        let mut vertices =
            Vertices { offset: rest.offset, positions: rest.positions.clone(), normals: rest.normals.clone() };
        if let Some(entry) = model.entry {
            vertices.morph(scene, (entry, &rest), &targets, &shape.weights);
        }
        if let Some(joints) = &shape.joints {
            vertices.skin(&rest, joints);
        }
        let Vertices { offset, positions, normals } = vertices;
        let mut placed = if positions.iter().all(MeshData::is_usable) {
            let is_at_rest = shape.joints.is_none() && shape.weights.is_empty();
            let mesh = if is_at_rest { rest.clone() } else { Arc::new(rest.deformed(offset, positions, normals)) };
            PlacedMesh::deformed(mesh, old.map(|old| &*old.placed))
        } else {
            let mut data = rest.with_vertices(offset, positions, normals);
            data.discard_non_finite();
            PlacedMesh::new(Arc::new(Mesh::new(data)))
        };
        placed.rest = Some(Rest { mesh: rest.clone(), joints: shape.joints.clone() });
        let mirrored = shape.joints.as_ref().is_some_and(|joints| is_mirrored(&rest, joints));
        Self { node, placed: Arc::new(placed), mirrored, rest, targets, shape }
    }
}

struct Vertices {
    offset: DVec3,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
}

impl Vertices {
    fn morph(&mut self, scene: &Scene, (entry, rest): (MeshId, &Mesh), targets: &Targets, weights: &[f32]) {
        for (target, (deltas, &weight)) in
            targets.iter().zip(weights).enumerate().filter(|(_, (_, weight))| **weight != 0.0)
        {
            // One that can't be read was warned of when its file was opened, and moves nothing.
            let deltas = deltas.get_or_init(|| scene.meshes[entry.index()].deltas(rest, target).unwrap_or_default());
            deltas.add_to(&mut self.positions, &mut self.normals, weight);
        }
        for normal in self.normals.iter_mut().filter(|_| !weights.is_empty()) {
            *normal = normal.normalize_or_zero();
        }
    }

    /// Takes them into the world.
    fn skin(&mut self, rest: &Mesh, joints: &[DAffine3]) {
        // The mesh stays about as large as one vertex's joints make it, and near where those put it.
        let any = rest.drawn_vertices().next().map(|vertex| rest.skin_matrix(vertex as usize, joints));
        let offset = any.map_or(DVec3::ZERO, |matrix| MeshData::offset_for(rest.bounds.transformed(&matrix)));
        let joints: Vec<_> = joints.iter().map(|joint| DAffine3::from_translation(-offset) * *joint).collect();
        let skin_run = |(task, (positions, normals)): (usize, (&mut [Vec3], &mut [Vec3]))| {
            for (index, position) in positions.iter_mut().enumerate() {
                let matrix = rest.skin_matrix(task * VERTICES_A_TASK + index, &joints);
                *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
                if let Some(normal) = normals.get_mut(index) {
                    *normal = turned(&matrix.matrix3, *normal);
                }
            }
        };
        let normals = self.normals.chunks_mut(VERTICES_A_TASK).chain(std::iter::repeat_with(Default::default));
        let runs: Vec<_> = self.positions.chunks_mut(VERTICES_A_TASK).zip(normals).collect();
        runs.into_par_iter().enumerate().for_each(skin_run);
        self.offset = offset;
    }
}

/// By the inverse transpose, of which only the direction is worked out.
#[inline]
fn turned(DMat3 { x_axis: x, y_axis: y, z_axis: z }: &DMat3, normal: Vec3) -> Vec3 {
    let (across, normal) = (y.cross(*z), normal.as_dvec3());
    let turned = across * normal.x + z.cross(*x) * normal.y + x.cross(*y) * normal.z;
    (turned * x.dot(across).signum()).normalize_or_zero().as_vec3()
}

fn is_mirrored(mesh: &Mesh, joints: &[DAffine3]) -> bool {
    let mirrors = |matrix: &DAffine3| matrix.matrix3.determinant() < 0.0;
    let count = mesh.positions.len();
    joints.iter().any(mirrors)
        && 2 * (0..count).filter(|&vertex| mirrors(&mesh.skin_matrix(vertex, joints))).count() > count
}
