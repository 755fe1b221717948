//! The tree over a stage's instances, which follows their moves cheaply.

use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::Instance;
use crate::geom::{Aabb, Ancestry, Box32, Bvh, Ray, Span};
use crate::scene::Chunked;

/// Refitting starts with a copy of the whole tree. Up to this many moved instances are tried one by one instead.
const MOST_DIRTY: usize = 32;

struct Built {
    bvh: Bvh,
    ancestry: Arc<Ancestry>,
    /// The boxes are relative to this.
    offset: DVec3,
    refits: usize,
}

#[derive(Clone, Default)]
pub(super) struct InstanceTree {
    built: Arc<OnceLock<Built>>,
    /// The instances that may have left their boxes in `built`, ascending.
    dirty: Vec<u32>,
}

fn box_of(instance: &Instance, offset: DVec3) -> Box32 {
    let bounds = instance.bounds.non_empty().unwrap_or(Aabb { min: offset, max: offset });
    Box32::holding(&Aabb { min: bounds.min - offset, max: bounds.max - offset })
}

impl InstanceTree {
    pub fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    pub fn build(&self, instances: &Chunked<Instance>, bounds: &Aabb) {
        if !self.is_built() {
            let offset = bounds.non_empty().map_or(DVec3::ZERO, |bounds| bounds.center());
            let bvh = Bvh::build(instances.len(), 1, |index| box_of(&instances[index], offset));
            let _already_built = self.built.set(Built { ancestry: Arc::new(bvh.ancestry()), bvh, offset, refits: 0 });
        }
    }

    /// The tree for `instances`, which differ from those of this one at `moved`. Only an edit wears it out: a pose
    /// comes and goes.
    pub fn after_moves(&self, instances: &Chunked<Instance>, mut moved: Vec<u32>, is_edit: bool) -> Self {
        if moved.is_empty() {
            return self.clone();
        }
        let Some(old) = self.built.get() else { return Self::default() };
        moved.extend(&self.dirty);
        moved.sort_unstable();
        moved.dedup();
        if moved.len() <= MOST_DIRTY {
            return Self { built: self.built.clone(), dirty: moved };
        }
        // Refitting loosens a tree, so after much of it a new one is built.
        let refits = old.refits + if is_edit { moved.len() } else { 0 };
        if refits > instances.len() / 4 + 64 {
            return Self::default();
        }
        let box_at = |index: u32| box_of(&instances[index as usize], old.offset);
        let bvh = if moved.len() > instances.len() / 8 {
            old.bvh.refitted(|_, items| items.iter().copied().map(box_at).collect())
        } else {
            let mut bvh = old.bvh.clone();
            for index in moved {
                bvh.refit(&old.ancestry, index as usize, box_at(index));
            }
            bvh
        };
        let new = Built { bvh, ancestry: old.ancestry.clone(), offset: old.offset, refits };
        Self { built: Arc::new(OnceLock::from(new)), dirty: Vec::new() }
    }

    /// Visits, once each, the instances that the ray may meet. `visit` returns the distance past which nothing more is
    /// wanted. Returns false, having visited none, if the tree isn't built.
    #[inline]
    pub fn along(&self, ray: &Ray, mut span: Span, mut visit: impl FnMut(usize) -> f64) -> bool {
        let Some(built) = self.built.get() else { return false };
        for &index in &self.dirty {
            span.end = visit(index as usize);
        }
        let mut end = span.end;
        built.bvh.along(&Ray { origin: ray.origin - built.offset, ..*ray }, span, |index| {
            if !self.dirty.contains(&index) {
                end = visit(index as usize);
            }
            end
        });
        true
    }
}
