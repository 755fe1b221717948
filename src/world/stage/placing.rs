//! Makes a scene's stage, and the next one from the last with work in proportion to what moved.

use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChunkBounds, Stage, next_revision};
use crate::geom::{Aabb, is_flat};
use crate::scene::{Chunked, Mappings, Model, Node, NodeId, Scene};
use crate::world::deformation::Deformed;
use crate::world::{Instance, PlacedMesh};

/// What a node takes over from its parent.
#[derive(Clone, Copy)]
struct Inherited {
    world: DAffine3,
    hidden: bool,
    locked: bool,
}

impl Inherited {
    fn above(scene: &Scene, id: NodeId) -> Self {
        Self {
            world: scene.world_from_parent(id),
            hidden: scene.parent(id).is_some_and(|parent| scene.is_hidden(parent)),
            locked: scene.parent(id).is_some_and(|parent| scene.is_locked(parent)),
        }
    }

    fn into_node(self, node: &Node) -> Self {
        Self {
            world: self.world * node.transform.matrix(),
            hidden: self.hidden || node.hidden,
            locked: self.locked || node.locked,
        }
    }

    fn walk(scene: &Scene, root: NodeId, mut visit: impl FnMut(NodeId, &Node, Self)) {
        let mut waiting = vec![(root, Self::above(scene, root))];
        while let Some((id, above)) = waiting.pop() {
            let Some(node) = scene.node(id) else { continue };
            let here = above.into_node(node);
            visit(id, node, here);
            waiting.extend(node.children.iter().rev().map(|&child| (child, here)));
        }
    }

    fn instances(
        self,
        scene: &Scene,
        (id, node): (NodeId, &Node),
        placed: &Arc<PlacedMesh>,
        deformed: Option<&Deformed>,
    ) -> impl Iterator<Item = Instance> {
        let (skinned, is_mirrored) = deformed.map_or((false, false), |own| (own.is_skinned(), own.mirrored));
        // glTF places a skinned mesh by its joints alone.
        let world = if skinned { DAffine3::IDENTITY } else { self.world };
        let count = node.gpu_instances.as_ref().map_or(1, |all| all.len());
        let materials = node.model.as_ref().map(|model| scene.shown_materials(model)).unwrap_or_default();
        let instance = move |model: &Model, index: usize| {
            let mut world = node.gpu_instances.as_ref().map_or(world, |all| world * all[index]);
            world.translation = world.transform_point3(placed.offset);
            // A long chain of large scales must not overflow what is worked out from it.
            if !world.to_cols_array().iter().all(|value| value.abs() < 1e60) {
                world = DAffine3::ZERO;
            }
            let flat = is_flat(&world.matrix3);
            Instance {
                world_from_mesh: world,
                bounds: placed.bounds.transformed(&world),
                model: Model {
                    entry: model.entry,
                    mesh: placed.mesh.clone(),
                    materials: materials.clone(),
                    mappings: Mappings::default(),
                },
                placed: placed.clone(),
                node: id,
                gpu_instance: node.gpu_instances.as_ref().map(|_| index as u32),
                hidden: self.hidden,
                locked: self.locked,
                mirrored: (!flat && world.matrix3.determinant() < 0.0) != is_mirrored,
                flat,
                skinned,
                has_own_sphere: node.sphere.is_some(),
            }
        };
        (0..count).map_while(move |index| Some(instance(node.model.as_ref()?, index)))
    }
}

fn by_node(deformed: &[Deformed]) -> FxHashMap<NodeId, &Deformed> {
    deformed.iter().map(|deformed| (deformed.node, deformed)).collect()
}

impl Stage {
    pub fn new(scene: impl Into<Scene>) -> Self {
        Self::default().with_scene(scene.into())
    }

    /// The stage of another version of the scene.
    pub fn with_scene(&self, scene: Scene) -> Self {
        Self { edition: next_revision(), ..self.changed_to(scene, true) }
    }

    /// The stage of the same scene in another pose. Its trees are refitted, and never built again.
    pub fn with_pose(&self, scene: Scene) -> Self {
        // Built in the background, it would always be for a pose that is past.
        self.build_instance_tree();
        Self { edition: self.edition, ..self.changed_to(scene, false) }
    }

    fn changed_to(&self, scene: Scene, is_edit: bool) -> Self {
        let moved = self.moved_nodes(&scene).and_then(|moved| self.after_moves(&scene, &moved, is_edit));
        let mut stage = moved.unwrap_or_else(|| self.rebuilt(scene));
        stage.revision = next_revision();
        (stage.volumes, stage.samples) = Default::default();
        let bounds_of = |(number, (chunk, is_shared)): (usize, (&[Instance], bool))| {
            if is_shared {
                return self.chunk_bounds[number].clone();
            }
            let shown = chunk.iter().filter(|instance| !instance.hidden).map(|instance| instance.bounds);
            Arc::new(ChunkBounds { shown: shown.fold(Aabb::EMPTY, Aabb::union), spheres: OnceLock::new() })
        };
        stage.chunk_bounds = stage.instances.chunks(&self.instances).enumerate().map(bounds_of).collect();
        stage.bounds = stage.chunk_bounds.iter().map(|bounds| bounds.shown).fold(Aabb::EMPTY, Aabb::union);
        stage
    }

    /// The nodes that must be placed again, unless the list of instances itself changes.
    fn moved_nodes(&self, scene: &Scene) -> Option<Vec<NodeId>> {
        let old = &self.scene;
        if old.nodes.len() != scene.nodes.len()
            || old.roots() != scene.roots()
            || (old.animations != scene.animations && old.morphing_nodes() != scene.morphing_nodes())
            || old.variant != scene.variant
            || self.layout == 0
        {
            return None;
        }
        let mut moved = Vec::new();
        for id in scene.nodes.unshared(&old.nodes).map(NodeId::at) {
            match (old.node(id), scene.node(id)) {
                (None, None) => {}
                (Some(a), Some(b)) if std::ptr::eq(a, b) => {}
                (Some(a), Some(b)) => {
                    let same_shape =
                        (a.parent, &a.children, &a.model, &a.skin) == (b.parent, &b.children, &b.model, &b.skin);
                    let same_extras = (&a.camera, &a.light, a.markers.is_empty(), &a.gpu_instances)
                        == (&b.camera, &b.light, b.markers.is_empty(), &b.gpu_instances);
                    let same_weights = a.model.is_none() || a.weight_holders(id).eq(b.weight_holders(id));
                    let same_lists = a.volumes.is_empty() == b.volumes.is_empty();
                    (same_shape && same_extras && same_weights && same_lists).then_some(())?;
                    if (a.transform, a.hidden, a.locked, a.sphere) != (b.transform, b.hidden, b.locked, b.sphere)
                        && self.shows(id)
                    {
                        moved.push(id);
                    }
                }
                _ => return None,
            }
        }
        Some(scene.topmost(&moved))
    }

    /// `None` if a pose has cost a mesh some of its polygons.
    fn after_moves(&self, scene: &Scene, moved: &[NodeId], is_edit: bool) -> Option<Self> {
        let deformed = Deformed::all(scene, self.deformed.iter().map(|old| old.node), &self.deformed);
        let (mut meshes, mut reshaped) = (self.meshes.clone(), FxHashSet::default());
        for (index, new) in deformed.iter().enumerate() {
            if !Arc::ptr_eq(&new.placed, &meshes[index]) {
                (new.placed.key == meshes[index].key).then_some(())?;
                Arc::make_mut(&mut meshes)[index] = new.placed.clone();
                reshaped.insert(new.node);
            }
        }
        let (mut instances, mut changed, deformed_by_node) = (self.instances.clone(), Vec::new(), by_node(&deformed));
        let mut place = |id: NodeId, node: &Node, here: Inherited| {
            let Some(old) = self.instance(id, None) else { return };
            let deformed = deformed_by_node.get(&id).copied();
            let new = here.instances(scene, (id, node), deformed.map_or(&old.placed, |own| &own.placed), deformed);
            for (index, instance) in self.range_of(id).zip(new) {
                if let Some(slot) = instances.get_mut(index) {
                    *slot = instance;
                    changed.push(index as u32);
                }
            }
        };
        for &root in moved {
            Inherited::walk(scene, root, |id, node, here| {
                reshaped.remove(&id);
                place(id, node, here);
            });
        }
        for (id, node) in reshaped.into_iter().filter_map(|id| Some((id, scene.node(id)?))) {
            place(id, node, Inherited::above(scene, id).into_node(node));
        }
        let (tree, sphere_tree) =
            (self.tree.after_moves(&instances, &changed, is_edit), self.sphere_tree.after_moves(&changed));
        Some(Self {
            scene: scene.clone(),
            instances,
            meshes,
            tree,
            sphere_tree,
            deformed: Arc::new(deformed),
            ..self.clone()
        })
    }

    fn rebuilt(&self, scene: Scene) -> Self {
        let deformed = Deformed::all(&scene, Deformed::nodes_in(&scene).into_iter(), &self.deformed);
        let (deformed_by_node, mut by_id) = (by_node(&deformed), FxHashMap::default());
        let mut meshes: Vec<_> = deformed.iter().map(|deformed| deformed.placed.clone()).collect();
        let (mut instances, mut landmarks, mut triangle_count) = (Chunked::default(), Vec::new(), 0);
        let (mut ranges, mut shown) = (vec![0..0; scene.nodes.len()], vec![false; scene.nodes.len()]);
        let (mut skins, mut volume_nodes) = (FxHashSet::default(), Vec::new());
        let placed_before: FxHashMap<_, _> = self.meshes.iter().map(|placed| (placed.key, placed)).collect();
        for &root in scene.roots() {
            Inherited::walk(&scene, root, |id, node, here| {
                shown[id.index()] = true;
                if node.camera.is_some() || node.light.is_some() || !node.markers.is_empty() {
                    landmarks.push(id);
                }
                if !node.volumes.is_empty() {
                    volume_nodes.push(id);
                }
                let Some(mesh) = node.mesh() else { return };
                skins.extend(node.skin);
                let deformed = deformed_by_node.get(&id).copied();
                let placed = match deformed {
                    Some(deformed) => &deformed.placed,
                    None => by_id.entry(mesh.id).or_insert_with(|| {
                        let kept = placed_before.get(&mesh.id).map(|&placed| placed.clone());
                        let placed = kept.unwrap_or_else(|| Arc::new(PlacedMesh::new(mesh.clone())));
                        meshes.push(placed.clone());
                        placed
                    }),
                };
                let first = instances.len();
                for instance in here.instances(&scene, (id, node), placed, deformed) {
                    instances.push(instance);
                }
                ranges[id.index()] = first as u32..instances.len() as u32;
                triangle_count += (instances.len() - first) * mesh.triangles.len();
            });
        }
        let mut joints: Vec<_> =
            skins.into_iter().flat_map(|skin| &scene.skins[skin.index()].joints).copied().collect();
        joints.sort_unstable();
        joints.dedup();
        volume_nodes.sort_unstable();
        Self {
            scene,
            instances,
            layout: next_revision(),
            meshes: Arc::new(meshes),
            landmarks: Arc::new(landmarks),
            joints: Arc::new(joints),
            volume_nodes: Arc::new(volume_nodes),
            triangle_count,
            ranges: Arc::new(ranges),
            shown: Arc::new(shown),
            deformed: Arc::new(deformed),
            ..Self::default()
        }
    }
}
