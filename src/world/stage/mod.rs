//! The shown scene as a flat list of placed meshes. The renderer and the picker both work from it.

mod placing;
mod spheres;
mod volumes;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::deformation::Deformed;
use super::instance_tree::InstanceTree;
use super::{Instance, PlacedMesh};
use crate::geom::{Aabb, Ray, Span};
use crate::scene::{Chunked, Marker, Material, Model, NodeId, Scene, memory};

pub(crate) use volumes::PlacedVolume;

/// With no more instances than this, trying each is as fast as a tree.
const FEW_INSTANCES: usize = 8;

struct ChunkBounds {
    /// Around the instances that are not hidden.
    shown: Aabb,
    /// Around all their bounding spheres. It is worked out for the first pick in Sphere mode.
    spheres: OnceLock<Aabb>,
}

#[derive(Clone, Default)]
pub(crate) struct Stage {
    /// In its pose.
    pub scene: Scene,
    pub instances: Chunked<Instance>,
    /// Around all that is not hidden.
    pub bounds: Aabb,
    /// Changes with anything. `edition` stays the same through poses, and `layout` also while nodes only move. None is
    /// ever reused.
    pub revision: u64,
    pub edition: u64,
    pub layout: u64,
    /// Each mesh that is placed, once. Those of `deformed` come first.
    pub meshes: Arc<Vec<Arc<PlacedMesh>>>,
    /// The shown nodes that have a camera, a light or markers.
    pub landmarks: Arc<Vec<NodeId>>,
    /// Those of the shown skins, ascending.
    pub joints: Arc<Vec<NodeId>>,
    /// The shown nodes that have volumes, ascending.
    volume_nodes: Arc<Vec<NodeId>>,
    volumes: Arc<OnceLock<volumes::Volumes>>,
    samples: Arc<OnceLock<Vec<[DVec3; 3]>>>,
    pub triangle_count: usize,
    /// For each chunk of `instances`.
    chunk_bounds: Arc<[Arc<ChunkBounds>]>,
    /// For each node, its range of `instances`.
    ranges: Arc<Vec<Range<u32>>>,
    shown: Arc<Vec<bool>>,
    deformed: Arc<Vec<Deformed>>,
    tree: InstanceTree,
    sphere_tree: spheres::SphereTree,
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Stage {
    /// The same stage under new numbers, so that all that was drawn of it is drawn again.
    pub fn renewed(&self) -> Self {
        Self { revision: next_revision(), edition: next_revision(), layout: next_revision(), ..self.clone() }
    }

    /// The instances in order, in runs, each with a box around those of it that are not hidden.
    pub fn runs(&self) -> impl Iterator<Item = (&[Instance], &Aabb)> {
        self.chunks().map(|(chunk, bounds)| (chunk, &bounds.shown))
    }

    fn chunks(&self) -> impl Iterator<Item = (&[Instance], &Arc<ChunkBounds>)> {
        self.instances.chunks(&self.instances).map(|(chunk, _)| chunk).zip(self.chunk_bounds.iter())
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

    /// The smallest box along some axes around these nodes and all below them, or with no mesh there, their origins.
    /// Past `most_vertices` of turned meshes, each further one counts as the box around its own box.
    pub fn extent(&self, nodes: &[NodeId], axes: DMat3, mut most_vertices: usize) -> Aabb {
        let box_from_world = DAffine3::from_mat3(axes.transpose());
        let around = |instance: &Instance| {
            let (mesh, world) = (instance.mesh(), box_from_world * instance.world_from_mesh);
            let is_upright = (0..3)
                .map(|row| world.matrix3.row(row).abs())
                .all(|row| row.element_sum() <= row.max_element() * (1.0 + 1e-12));
            match most_vertices.checked_sub(mesh.positions.len()).filter(|_| !is_upright) {
                Some(left) => {
                    most_vertices = left;
                    Aabb::around(mesh.drawn_vertices().map(|vertex| world.transform_point3(mesh.position(vertex))))
                }
                None => Aabb::around(
                    mesh.bounds
                        .non_empty()
                        .into_iter()
                        .flat_map(|own| own.corners())
                        .map(|corner| world.transform_point3(corner)),
                ),
            }
        };
        let instances = self.scene.subtrees(&self.scene.topmost(nodes)).flat_map(|(id, _)| self.instances_of(id));
        let origins =
            || Aabb::around(nodes.iter().map(|&node| (box_from_world * self.scene.world_from_local(node)).translation));
        instances.map(around).fold(Aabb::EMPTY, Aabb::union).non_empty().unwrap_or_else(origins)
    }

    /// The corners of some of the shown triangles, lines and points, in the world. They are kept, since each is a cache miss.
    pub fn samples(&self) -> &[[DVec3; 3]] {
        const SAMPLES: usize = 1500;
        self.samples.get_or_init(|| {
            let some =
                (0..self.instances.len()).step_by(self.instances.len() / 500 + 1).map(|index| &self.instances[index]);
            let (each, mut samples) = ((SAMPLES / some.len().max(1)).max(1), Vec::new());
            for instance in some.filter(|instance| !instance.hidden) {
                let mesh = instance.mesh();
                for element in (0..mesh.element_count()).step_by((mesh.element_count() / each) | 1) {
                    let ends = || mesh.point_or_line(element - mesh.triangles.len());
                    let corners =
                        mesh.triangles.get(element).copied().unwrap_or_else(|| [ends()[0], ends()[1], ends()[1]]);
                    samples.push(corners.map(|corner| instance.vertex(corner)));
                }
            }
            samples
        })
    }

    pub fn shows(&self, node: NodeId) -> bool {
        self.shown.get(node.index()).is_some_and(|&shown| shown)
    }

    pub fn is_joint(&self, node: NodeId) -> bool {
        self.joints.binary_search(&node).is_ok()
    }

    /// With each mesh counted once.
    pub fn vertex_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.positions.len()).sum()
    }

    /// Those that a pose can give other vertices.
    pub fn deformed_meshes(&self) -> &[Arc<PlacedMesh>] {
        &self.meshes[..self.deformed.len()]
    }

    pub fn deformed_vertices(&self) -> usize {
        self.deformed_meshes().iter().map(|mesh| mesh.positions.len()).sum()
    }

    /// Where one of the node's markers is in the world.
    pub fn marker_point(&self, node: NodeId, marker: &Marker) -> DVec3 {
        let riding = marker.on.zip(self.instance(node, None));
        let riding =
            riding.and_then(|(anchor, instance)| anchor.point(instance.mesh(), |vertex| instance.vertex(vertex)));
        riding.unwrap_or_else(|| self.scene.world_from_local(node).transform_point3(marker.point))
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

    /// Whether every tree is there, so that no pick has to try all triangles.
    pub fn is_prepared(&self) -> bool {
        self.tree.is_built() && self.meshes.iter().all(|mesh| mesh.has_trees())
    }

    /// Fails if the missing trees wouldn't fit in memory while they are built.
    pub fn check_room_for_trees(&self) -> Result<(), memory::OutOfMemory> {
        let meshes = self.meshes.iter().filter(|mesh| !mesh.has_trees()).map(|mesh| mesh.bytes_of_trees());
        let instances = if self.tree.is_built() { 0 } else { self.instances.len() };
        memory::ensure(meshes.sum::<usize>() + instances * crate::world::placed_mesh::BYTES_AN_ITEM)
    }

    /// Builds the missing trees on all cores, if there is room for them.
    pub fn prepare(&self) {
        if self.check_room_for_trees().is_ok() {
            self.build_instance_tree();
            self.meshes.par_iter().for_each(|mesh| mesh.build_trees());
        }
    }

    fn build_instance_tree(&self) {
        self.tree.build(self.instances.len(), |index| self.instances[index].bounds);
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
