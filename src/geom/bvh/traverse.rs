//! Walks a ray through the tree, nearest boxes first.

use super::build::MOST_LEVELS;
use super::{Bvh, LEAF, Node, WIDTH};
use crate::geom::{Ray, Span};

/// An f64 ray, prepared so that testing boxes in f32 never misses one (after Ize 2013).
///
/// The ray is restarted where it enters the tree's bounds, so that every coordinate is at most their magnitude M.
/// A slab distance is `plane * scale + shift`. Rounding `scale`, `shift`, the product and the sum moves the plane by
/// less than 8 · 2⁻²⁴ · M in all, so `shift` pads each box by twice that, and by the f64 error of the restart.
pub(crate) struct BoxRay {
    /// For each axis, the row of `Node::planes` that the ray meets first.
    entry_rows: [usize; 3],
    scale: [f32; 3],
    entry_shift: [f32; 3],
    exit_shift: [f32; 3],
    start: f32,
    /// The f64 distance of the restart, and the f32 units in one unit of distance.
    restart: f64,
    units: f64,
}

impl BoxRay {
    #[inline(always)]
    fn new(tree: &Bvh, ray: &Ray, span: Span) -> Option<Self> {
        let inside = tree.bounds.padded_span(ray)?;
        let longest = ray.direction.abs().max_element();
        if inside.intersect(span).is_empty()
            || !inside.start.is_finite()
            || !longest.is_normal()
            || ray.direction.is_nan()
        {
            return None;
        }
        let (origin, magnitude) =
            (ray.at(inside.start).clamp(tree.bounds.min, tree.bounds.max), tree.bounds.magnitude().max(1e-20));
        let restart_error = (ray.origin.abs().max_element() * 64.0 * f64::EPSILON).min(4.0 * magnitude);
        let pad = magnitude * 8.0 * f64::from(f32::EPSILON) + restart_error;
        let mut prepared = Self {
            entry_rows: [0; 3],
            scale: [0.0; 3],
            entry_shift: [0.0; 3],
            exit_shift: [0.0; 3],
            start: 0.0,
            restart: inside.start,
            units: longest / magnitude,
        };
        for axis in 0..3 {
            // A slope this small drifts far less than the padding, and keeps infinities out.
            let slope = ray.direction[axis].abs().max(longest * 1e-12).copysign(ray.direction[axis]);
            let scale = prepared.units / slope;
            prepared.entry_rows[axis] = 2 * axis + usize::from(slope < 0.0);
            prepared.scale[axis] = scale as f32;
            prepared.entry_shift[axis] = (-origin[axis] * scale - pad * scale.abs()) as f32;
            prepared.exit_shift[axis] = (-origin[axis] * scale + pad * scale.abs()) as f32;
        }
        prepared.start = prepared.measure(span.start).next_down().max(0.0);
        Some(prepared)
    }

    #[inline(always)]
    fn measure(&self, distance: f64) -> f32 {
        ((distance - self.restart) * self.units) as f32
    }
}

/// The entry distance of each child, and a bit for each child that the ray meets before `limit`.
type Entries = ([f32; WIDTH], u32);

#[inline(always)]
pub(in crate::geom) fn test_portable(node: &Node, ray: &BoxRay, limit: f32) -> Entries {
    let (mut entries, mut exits) = ([ray.start; WIDTH], [limit; WIDTH]);
    for axis in 0..3 {
        let (near, far) = (&node.planes[ray.entry_rows[axis]], &node.planes[ray.entry_rows[axis] ^ 1]);
        for slot in 0..WIDTH {
            entries[slot] = entries[slot].max(near[slot] * ray.scale[axis] + ray.entry_shift[axis]);
            exits[slot] = exits[slot].min(far[slot] * ray.scale[axis] + ray.exit_shift[axis]);
        }
    }
    (entries, (0..WIDTH).fold(0, |mask, slot| mask | u32::from(entries[slot] <= exits[slot]) << slot))
}

#[cfg(target_arch = "x86_64")]
pub(in crate::geom) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
#[inline]
pub(in crate::geom) fn test_avx2(node: &Node, ray: &BoxRay, limit: f32) -> Entries {
    use std::arch::x86_64::*;
    let slab = |row: usize, axis: usize, shift: f32| {
        _mm256_fmadd_ps(bytemuck::cast(node.planes[row.min(5)]), _mm256_set1_ps(ray.scale[axis]), _mm256_set1_ps(shift))
    };
    let entry = |axis: usize| slab(ray.entry_rows[axis], axis, ray.entry_shift[axis]);
    let exit = |axis: usize| slab(ray.entry_rows[axis] ^ 1, axis, ray.exit_shift[axis]);
    let entries = _mm256_max_ps(_mm256_max_ps(entry(0), entry(1)), _mm256_max_ps(entry(2), _mm256_set1_ps(ray.start)));
    let exits = _mm256_min_ps(_mm256_min_ps(exit(0), exit(1)), _mm256_min_ps(exit(2), _mm256_set1_ps(limit)));
    (bytemuck::cast(entries), _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(entries, exits)) as u32)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
#[inline]
pub(in crate::geom) fn prefetch<T>(value: &T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    for offset in (0..size_of::<T>()).step_by(64) {
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
    }
}

impl Bvh {
    /// Visits the items whose boxes the ray may meet within `span`. `visit` returns the distance past which nothing
    /// more is wanted.
    pub fn along(&self, ray: &Ray, span: Span, mut visit: impl FnMut(u32) -> f64) {
        self.walk(
            ray,
            span,
            test_portable,
            |_, _| {},
            |leaf| self.leaf(leaf).iter().fold(span.end, |_, &item| visit(item)),
        );
    }

    /// As [`Self::along`], with a chosen box test, visiting leaves by their numbers.
    /// `foresee` is told early of each node, or else leaf, that may be visited, so that it can have it fetched.
    #[inline(always)]
    pub(in crate::geom) fn walk(
        &self,
        ray: &Ray,
        span: Span,
        test: impl Fn(&Node, &BoxRay, f32) -> Entries,
        foresee: impl Fn(Option<&Node>, u32),
        mut visit: impl FnMut(u32) -> f64,
    ) {
        let nodes = &self.nodes[..];
        let Some(ray) = BoxRay::new(self, ray, span) else { return };
        let limit_at = |distance: f64| ray.measure(distance).next_up().min(f32::MAX);
        let mut limit = limit_at(span.end);
        let mut stack = [(0.0_f32, 0_u32); MOST_LEVELS * (WIDTH - 1)];
        let (mut height, mut current) = (0, 0);
        loop {
            if current & LEAF != 0 {
                limit = limit.min(limit_at(visit(current & !LEAF)));
            } else {
                let node = &nodes[current as usize];
                let (entries, mut mask) = test(node, &ray, limit);
                let child = |mask: u32| {
                    let slot = mask.trailing_zeros() as usize % WIDTH;
                    foresee(nodes.get(node.children[slot] as usize), node.children[slot] & !LEAF);
                    (entries[slot], node.children[slot])
                };
                if mask != 0 {
                    let (mut nearest, floor) = (child(mask), height);
                    mask &= mask - 1;
                    while mask != 0 {
                        let other = child(mask);
                        mask &= mask - 1;
                        let farther;
                        (nearest, farther) =
                            std::hint::select_unpredictable(other.0 < nearest.0, (other, nearest), (nearest, other));
                        let mut place = height;
                        while place > floor && stack[place - 1].0 < farther.0 {
                            stack[place] = stack[place - 1];
                            place -= 1;
                        }
                        stack[place] = farther;
                        height += 1;
                    }
                    current = nearest.1;
                    continue;
                }
            }
            loop {
                let Some(top) = height.checked_sub(1) else { return };
                height = top;
                if stack[top].0 <= limit {
                    current = stack[top].1;
                    break;
                }
            }
        }
    }
}
