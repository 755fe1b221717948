//! The instances' bounding spheres. One reaches beyond its mesh's box, so they have a tree of their own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{ChunkBounds, Stage};
use crate::geom::{Aabb, Ray, Span, Sphere, largest_stretch};
use crate::scene::memory;
use crate::world::Instance;
use crate::world::instance_tree::InstanceTree;
use crate::world::placed_mesh::BYTES_AN_ITEM;

/// Building it takes about as long as this many rays that try every sphere.
const RAYS_WORTH_A_TREE: usize = 12;
/// A tree of more takes much of a frame.
const MOST_BUILT_AT_ONCE: usize = if cfg!(test) { 300 } else { 5000 };

#[derive(Clone, Default)]
pub(super) struct SphereTree {
    tree: InstanceTree,
    /// How many have come for it.
    rays: Arc<AtomicUsize>,
}

impl SphereTree {
    /// It is never refitted: that would work out a sphere for each pose, long after the last pick that needed one.
    pub fn after_moves(&self, moved: &[u32]) -> Self {
        self.tree.beside(moved).map(|tree| Self { tree, rays: self.rays.clone() }).unwrap_or_default()
    }
}

impl Stage {
    /// The sphere that Sphere mode tests, in world space.
    pub fn sphere(&self, instance: &Instance) -> Option<Sphere> {
        let own = instance.has_own_sphere.then(|| self.scene.node(instance.node)?.sphere).flatten();
        let own = own.map(|sphere| Sphere { center: sphere.center - instance.mesh().offset, ..sphere });
        let Sphere { center, radius } = own.or_else(|| instance.mesh().sphere())?;
        let world = &instance.world_from_mesh;
        Some(Sphere { center: world.transform_point3(center), radius: radius * largest_stretch(&world.matrix3) })
    }

    fn around_sphere(&self, instance: &Instance) -> Aabb {
        let around = |Sphere { center, radius }| Aabb { min: center - radius, max: center + radius };
        self.sphere(instance).map_or(Aabb::EMPTY, around)
    }

    fn around_spheres<'a>(&self, chunk: &[Instance], bounds: &'a ChunkBounds) -> &'a Aabb {
        bounds.spheres.get_or_init(|| chunk.iter().map(|own| self.around_sphere(own)).fold(Aabb::EMPTY, Aabb::union))
    }

    /// Around all bounding spheres.
    pub fn sphere_bounds(&self) -> Aabb {
        self.chunks().map(|(chunk, bounds)| *self.around_spheres(chunk, bounds)).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Builds the tree once the rays make it pay. A batch of them waits for that, and a single one doesn't.
    pub fn expect_rays_at_spheres(&self, rays: usize) {
        let before = self.sphere_tree.rays.fetch_add(rays, Ordering::Relaxed);
        if !(before..before + rays).contains(&RAYS_WORTH_A_TREE) {
            return;
        }
        if rays == 1 && self.instances.len() > MOST_BUILT_AT_ONCE {
            let stage = self.clone();
            rayon::spawn(move || stage.build_sphere_tree());
        } else {
            self.build_sphere_tree();
        }
    }

    fn build_sphere_tree(&self) {
        let count = self.instances.len();
        if memory::ensure(count * BYTES_AN_ITEM).is_ok() {
            let with_rounding =
                |bounds: Aabb| bounds.non_empty().map_or(bounds, |own| own.grown(own.magnitude() * 1e-14));
            self.sphere_tree.tree.build(count, |index| with_rounding(self.around_sphere(&self.instances[index])));
        }
    }

    /// Visits the instances whose spheres the ray may meet within `span`.
    pub fn spheres_along(&self, ray: &Ray, span: Span, mut visit: impl FnMut(&Instance)) {
        let by_index = |index: usize| {
            visit(&self.instances[index]);
            span.end
        };
        if !self.sphere_tree.tree.along(ray, span, by_index) {
            let near = self.chunks().filter(|(chunk, own)| self.around_spheres(chunk, own).padded_span(ray).is_some());
            near.flat_map(|(chunk, _)| chunk).for_each(visit);
        }
    }
}
