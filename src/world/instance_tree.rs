//! A tree over a stage's instances, which follows their moves cheaply.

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

fn box_of(bounds: Aabb, offset: DVec3) -> Box32 {
    Box32::holding(&bounds.non_empty().map_or(Aabb::around([DVec3::ZERO]), |bounds| bounds.moved(-offset)))
}

/// Where most of them are. The middle of their bounds may be anywhere on a vast ground.
fn median_of(count: usize, bounds_of: impl Fn(usize) -> Aabb) -> DVec3 {
    let some = (0..count).step_by((count / 64) | 1).filter_map(|index| bounds_of(index).non_empty());
    let mut centers: Vec<_> = some.map(|bounds| bounds.center()).collect();
    DVec3::from_array([0, 1, 2].map(|axis| {
        centers.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        centers.get(centers.len() / 2).map_or(0.0, |center| center[axis])
    }))
}

impl InstanceTree {
    pub fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    /// `bounds_of` gives the box of each of so many instances.
    pub fn build(&self, count: usize, bounds_of: impl Fn(usize) -> Aabb + Sync) {
        if !self.is_built() {
            let offset = median_of(count, &bounds_of);
            let bvh = Bvh::build(count, 1, |index| box_of(bounds_of(index), offset));
            let _already_built = self.built.set(Built { ancestry: Arc::new(bvh.ancestry()), bvh, offset, refits: 0 });
        }
    }

    /// The same tree with the moved instances beside it, unless they are too many.
    pub fn beside(&self, moved: &[u32]) -> Option<Self> {
        if moved.is_empty() {
            return Some(self.clone());
        }
        let dirty = self.is_built().then(|| self.dirty_after(moved)).filter(|dirty| dirty.len() <= MOST_DIRTY)?;
        Some(Self { built: self.built.clone(), dirty })
    }

    fn dirty_after(&self, moved: &[u32]) -> Vec<u32> {
        let mut dirty = [moved, &self.dirty].concat();
        dirty.sort_unstable();
        dirty.dedup();
        dirty
    }

    /// The tree for `instances`, which differ from those of this one at `moved`. Only an edit wears it out: a pose
    /// comes and goes.
    pub fn after_moves(&self, instances: &Chunked<Instance>, moved: &[u32], is_edit: bool) -> Self {
        if let Some(tree) = self.beside(moved) {
            return tree;
        }
        let Some(old) = self.built.get() else { return Self::default() };
        let moved = self.dirty_after(moved);
        // Refitting loosens a tree, so after much of it a new one is built.
        let refits = old.refits + if is_edit { moved.len() } else { 0 };
        if refits > instances.len() / 4 + 64 {
            return Self::default();
        }
        let box_at = |index: u32| box_of(instances[index as usize].bounds, old.offset);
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
