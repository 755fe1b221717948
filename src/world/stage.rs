//! The shown scene as a flat list of placed meshes. The renderer and the picker both work from it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::instance_tree::InstanceTree;
use super::{Instance, PlacedMesh, skinning};
use crate::geom::{Aabb, Ray, Span, Sphere, is_flat, largest_stretch};
use crate::scene::{Chunked, Material, Mesh, Model, Node, NodeId, Pose, Scene, memory};

/// With no more instances than this, trying each is as fast as a tree.
const FEW_INSTANCES: usize = 8;

/// A skinned node's mesh in world space, with what it was made from.
#[derive(Clone)]
struct Skinned {
    unposed: u64,
    joints: Vec<DAffine3>,
    mesh: Arc<Mesh>,
    mirrored: bool,
}

struct ChunkBounds {
    /// Around the instances that are not hidden.
    shown: Aabb,
    /// Around all their bounding spheres. It is worked out for the first pick in Sphere mode.
    spheres: OnceLock<Aabb>,
}

#[derive(Clone, Default)]
pub(crate) struct Stage {
    pub scene: Scene,
    pub instances: Chunked<Instance>,
    /// Around all that is not hidden.
    pub bounds: Aabb,
    /// Changes with anything; `layout` stays the same while nodes only move. Neither is ever reused.
    pub revision: u64,
    pub layout: u64,
    /// Each mesh that is placed, once.
    pub meshes: Arc<Vec<Arc<PlacedMesh>>>,
    /// The shown nodes that have a camera, a light or markers.
    pub landmarks: Arc<Vec<NodeId>>,
    pub triangle_count: usize,
    /// For each chunk of `instances`.
    chunk_bounds: Arc<[Arc<ChunkBounds>]>,
    /// For each node, its range of `instances`.
    ranges: Arc<Vec<Range<u32>>>,
    shown: Arc<Vec<bool>>,
    skinned_meshes: Arc<FxHashMap<NodeId, Skinned>>,
    tree: InstanceTree,
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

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

    fn walk(scene: &Scene, root: NodeId, mut visit: impl FnMut(NodeId, &Node, Self)) {
        let mut waiting = vec![(root, Self::above(scene, root))];
        while let Some((id, above)) = waiting.pop() {
            let Some(node) = scene.node(id) else { continue };
            let here = Self {
                world: above.world * node.transform.matrix(),
                hidden: above.hidden || node.hidden,
                locked: above.locked || node.locked,
            };
            visit(id, node, here);
            waiting.extend(node.children.iter().rev().map(|&child| (child, here)));
        }
    }

    fn instances(
        self,
        id: NodeId,
        node: &Node,
        model: &Model,
        placed: &Arc<PlacedMesh>,
    ) -> impl Iterator<Item = Instance> {
        let count = node.gpu_instances.as_ref().map_or(1, |all| all.len());
        (0..count).map(move |index| {
            let mut world = node.gpu_instances.as_ref().map_or(self.world, |all| self.world * all[index]);
            world.translation = world.transform_point3(model.mesh.offset);
            // A long chain of large scales must not overflow what is worked out from it.
            if !world.to_cols_array().iter().all(|value| value.abs() < 1e60) {
                world = DAffine3::ZERO;
            }
            let flat = is_flat(&world.matrix3);
            Instance {
                world_from_mesh: world,
                bounds: model.mesh.bounds.transformed(&world),
                model: model.clone(),
                placed: placed.clone(),
                node: id,
                gpu_instance: node.gpu_instances.as_ref().map(|_| index as u32),
                hidden: self.hidden,
                locked: self.locked,
                mirrored: !flat && world.matrix3.determinant() < 0.0,
                flat,
                has_own_sphere: node.sphere.is_some(),
            }
        })
    }
}

impl Stage {
    pub fn new(scene: impl Into<Scene>) -> Self {
        Self::default().with_scene(scene.into())
    }

    /// The stage of another version of the scene. Where nodes have only moved, the work is in proportion to them.
    pub fn with_scene(&self, scene: Scene) -> Self {
        let mut stage = match self.moved_nodes(&scene) {
            Some(moved) => self.after_moves(scene, &moved),
            None => self.rebuilt(scene),
        };
        stage.revision = next_revision();
        let around = |chunk: &[Instance]| {
            let shown = chunk.iter().filter(|instance| !instance.hidden).map(|instance| instance.bounds);
            Arc::new(ChunkBounds { shown: shown.fold(Aabb::EMPTY, Aabb::union), spheres: OnceLock::new() })
        };
        let chunks = stage.instances.chunks(&self.instances).enumerate();
        stage.chunk_bounds = chunks
            .map(
                |(number, (chunk, is_shared))| {
                    if is_shared { self.chunk_bounds[number].clone() } else { around(chunk) }
                },
            )
            .collect();
        stage.bounds = stage.chunk_bounds.iter().map(|bounds| bounds.shown).fold(Aabb::EMPTY, Aabb::union);
        stage
    }

    /// This stage's scene at a pose. The work is in proportion to what the pose moves.
    pub fn at(&self, pose: &Pose) -> Self {
        self.with_scene(self.scene.at(pose))
    }

    /// The nodes that must be placed again, unless the list of instances itself changes.
    fn moved_nodes(&self, scene: &Scene) -> Option<Vec<NodeId>> {
        let old = &self.scene;
        if old.nodes.len() != scene.nodes.len()
            || old.roots() != scene.roots()
            || !self.skinned_meshes.is_empty()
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
                    (same_shape && same_extras).then_some(())?;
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

    fn after_moves(&self, scene: Scene, moved: &[NodeId]) -> Self {
        let mut instances = self.instances.clone();
        let mut changed = Vec::new();
        for &root in moved {
            Inherited::walk(&scene, root, |id, node, here| {
                let Some(old) = self.instance(id, None) else { return };
                for (index, instance) in self.range_of(id).zip(here.instances(id, node, &old.model, &old.placed)) {
                    if let Some(slot) = instances.get_mut(index) {
                        *slot = instance;
                        changed.push(index as u32);
                    }
                }
            });
        }
        let tree = self.tree.after_moves(&instances, changed);
        Self { scene, instances, tree, ..self.clone() }
    }

    fn rebuilt(&self, scene: Scene) -> Self {
        let (mut instances, mut landmarks, mut meshes) = (Chunked::default(), Vec::new(), Vec::new());
        let (mut ranges, mut shown) = (vec![0..0; scene.nodes.len()], vec![false; scene.nodes.len()]);
        let (mut skinned_meshes, mut by_id, mut triangle_count) = (FxHashMap::default(), FxHashMap::default(), 0);
        let placed_before: FxHashMap<_, _> = self.meshes.iter().map(|placed| (placed.id, placed)).collect();
        for &root in scene.roots() {
            Inherited::walk(&scene, root, |id, node, mut here| {
                shown[id.index()] = true;
                if node.camera.is_some() || node.light.is_some() || !node.markers.is_empty() {
                    landmarks.push(id);
                }
                let Some(mut model) = node.model.clone() else { return };
                let skinned = self.skinned(&scene, id, node);
                let is_mirrored = skinned.as_ref().is_some_and(|skinned| skinned.mirrored);
                if let Some(skinned) = skinned {
                    // glTF places a skinned mesh by its joints alone.
                    model.mesh = skinned.mesh.clone();
                    here.world = DAffine3::IDENTITY;
                    skinned_meshes.insert(id, skinned);
                }
                let placed = by_id.entry(model.mesh.id).or_insert_with(|| {
                    let kept = placed_before.get(&model.mesh.id).map(|&placed| placed.clone());
                    let placed = kept.unwrap_or_else(|| Arc::new(PlacedMesh::new(model.mesh.clone())));
                    meshes.push(placed.clone());
                    placed
                });
                let first = instances.len();
                for instance in here.instances(id, node, &model, placed) {
                    instances.push(Instance { mirrored: instance.mirrored != is_mirrored, ..instance });
                }
                ranges[id.index()] = first as u32..instances.len() as u32;
                triangle_count += (instances.len() - first) * model.mesh.triangles.len();
            });
        }
        Self {
            scene,
            instances,
            layout: next_revision(),
            meshes: Arc::new(meshes),
            landmarks: Arc::new(landmarks),
            triangle_count,
            ranges: Arc::new(ranges),
            shown: Arc::new(shown),
            skinned_meshes: Arc::new(skinned_meshes),
            ..Self::default()
        }
    }

    fn skinned(&self, scene: &Scene, id: NodeId, node: &Node) -> Option<Skinned> {
        let (skin, mesh) = (scene.skin(node)?, node.mesh().filter(|mesh| !mesh.influences.is_empty())?);
        let joints = skin.joint_matrices(scene);
        let unchanged =
            self.skinned_meshes.get(&id).filter(|skinned| skinned.unposed == mesh.id && skinned.joints == joints);
        Some(unchanged.cloned().unwrap_or_else(|| {
            let (posed, mirrored) = skinning::skinned(mesh, &joints);
            Skinned { unposed: mesh.id, mesh: Arc::new(posed), joints, mirrored }
        }))
    }

    /// The same stage under new numbers, so that all that was drawn of it is drawn again.
    pub fn renewed(&self) -> Self {
        Self { revision: next_revision(), layout: next_revision(), ..self.clone() }
    }

    /// The instances in order, in runs, each with a box around those of it that are not hidden.
    pub fn runs(&self) -> impl Iterator<Item = (&[Instance], &Aabb)> {
        self.chunks().map(|(chunk, bounds)| (chunk, &bounds.shown))
    }

    fn chunks(&self) -> impl Iterator<Item = (&[Instance], &Arc<ChunkBounds>)> {
        self.instances.chunks(&self.instances).map(|(chunk, _)| chunk).zip(self.chunk_bounds.iter())
    }

    /// The instances whose spheres the ray's line may meet. A sphere reaches beyond its mesh's box, so the tree of
    /// instances can't tell.
    pub fn spheres_near(&self, ray: &Ray) -> impl Iterator<Item = &Instance> {
        self.chunks()
            .filter(move |(chunk, bounds)| self.around_spheres(chunk, bounds).padded_span(ray).is_some())
            .flat_map(|(chunk, _)| chunk)
    }

    /// Around all bounding spheres.
    pub fn sphere_bounds(&self) -> Aabb {
        self.chunks().map(|(chunk, bounds)| *self.around_spheres(chunk, bounds)).fold(Aabb::EMPTY, Aabb::union)
    }

    fn around_spheres<'a>(&self, chunk: &[Instance], bounds: &'a ChunkBounds) -> &'a Aabb {
        bounds.spheres.get_or_init(|| {
            let spheres = chunk.iter().filter_map(|instance| self.sphere(instance));
            Aabb::around(spheres.flat_map(|Sphere { center, radius }| [center - radius, center + radius]))
        })
    }

    /// The materials of the placed meshes, each once.
    pub fn placed_materials(&self) -> Vec<&Material> {
        let mut seen = FxHashSet::default();
        let slots = self.instances.iter().map(|instance| &instance.model.materials);
        let ids = slots.filter(|slots| seen.insert(Arc::as_ptr(slots))).flat_map(|slots| slots.iter().copied());
        ids.collect::<FxHashSet<_>>()
            .into_iter()
            .filter_map(|id| self.scene.material(id))
            .map(|material| &material.content)
            .collect()
    }

    /// Decodes on all cores the images that a picture will need. Returns a warning for each that is damaged.
    pub fn decode_images(&self) -> Vec<String> {
        let maps = self.placed_materials().into_iter().flat_map(|material| material.maps.iter().flatten());
        maps.collect::<Vec<_>>().par_iter().for_each(|map| _ = map.image.pixels());
        self.scene.image_failures()
    }

    pub fn shows(&self, node: NodeId) -> bool {
        self.shown.get(node.index()).is_some_and(|&shown| shown)
    }

    pub fn range_of(&self, node: NodeId) -> Range<usize> {
        self.ranges.get(node.index()).map_or(0..0, |range| range.start as usize..range.end as usize)
    }

    pub fn instances_of(&self, node: NodeId) -> impl Iterator<Item = &Instance> + Clone {
        self.range_of(node).map(|index| &self.instances[index])
    }

    pub fn instance(&self, node: NodeId, gpu_instance: Option<u32>) -> Option<&Instance> {
        self.range_of(node).nth(gpu_instance.unwrap_or(0) as usize).map(|index| &self.instances[index])
    }

    pub fn material(&self, model: &Model, slot: u32) -> &Material {
        self.scene.material_in(model, slot)
    }

    /// The sphere that Sphere mode tests, in world space.
    pub fn sphere(&self, instance: &Instance) -> Option<Sphere> {
        let own = instance.has_own_sphere.then(|| self.scene.node(instance.node)?.sphere).flatten();
        let own = own.map(|sphere| Sphere { center: sphere.center - instance.mesh().offset, ..sphere });
        let Sphere { center, radius } = own.or_else(|| instance.mesh().sphere())?;
        let world = &instance.world_from_mesh;
        Some(Sphere { center: world.transform_point3(center), radius: radius * largest_stretch(&world.matrix3) })
    }

    /// Whether every tree is there, so that no pick has to try all triangles.
    pub fn is_prepared(&self) -> bool {
        self.tree.is_built() && self.meshes.iter().all(|mesh| mesh.has_trees())
    }

    /// Fails if the missing trees wouldn't fit in memory while they are built.
    pub fn check_room_for_trees(&self) -> Result<(), memory::OutOfMemory> {
        const BYTES_AN_ITEM: usize = 112;
        let meshes = self.meshes.iter().filter(|mesh| !mesh.has_trees()).map(|mesh| mesh.element_count());
        memory::ensure(
            (meshes.sum::<usize>() + if self.tree.is_built() { 0 } else { self.instances.len() }) * BYTES_AN_ITEM,
        )
    }

    /// Builds the missing trees on all cores, if there is room for them.
    pub fn prepare(&self) {
        if self.check_room_for_trees().is_ok() {
            self.tree.build(&self.instances, &self.bounds);
            self.meshes.par_iter().for_each(|mesh| mesh.build_trees());
        }
    }

    pub fn has_few_instances(&self) -> bool {
        self.instances.len() <= FEW_INSTANCES
    }

    /// Visits the instances that the ray may meet within `span`. `visit` returns the distance past which nothing
    /// more is wanted.
    #[inline]
    pub fn along(&self, ray: &Ray, mut span: Span, mut visit: impl FnMut(usize) -> f64) {
        let whole = span;
        let mut try_instance = |index: usize| {
            if self.instances[index].bounds.may_meet(ray, span) {
                span.end = span.end.min(visit(index));
            }
            span.end
        };
        if self.has_few_instances() || !self.tree.along(ray, whole, &mut try_instance) {
            for index in 0..self.instances.len() {
                try_instance(index);
            }
        }
    }
}
