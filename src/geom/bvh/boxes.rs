//! Tests a ray against the boxes of a node's children, and sorts those that it meets.

use super::{Node, WIDTH};
use crate::geom::{Aabb, Ray, Span};

/// An f64 ray, prepared so that testing boxes in f32 never misses one (after Ize 2013).
///
/// The ray is restarted where it enters the tree's bounds, so that every coordinate is at most their magnitude M.
/// A slab distance is `plane * scale + shift`. Rounding `scale`, `shift`, the product and the sum moves the plane by
/// less than 8 · 2⁻²⁴ · M in all, so `shift` pads each box by twice that, and by the f64 error of the restart.
#[derive(Clone, Default)]
pub(in crate::geom) struct BoxRay {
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
    pub(super) fn new(bounds: &Aabb, ray: &Ray, span: Span) -> Option<Self> {
        let inside = bounds.padded_span(ray)?;
        let longest = ray.direction.abs().max_element();
        if inside.intersect(span).is_empty()
            || !inside.start.is_finite()
            || !longest.is_normal()
            || ray.direction.is_nan()
        {
            return None;
        }
        let (origin, magnitude) = (ray.at(inside.start).clamp(bounds.min, bounds.max), bounds.magnitude().max(1e-20));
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

    /// A distance in this ray's own measure, rounded up.
    #[inline(always)]
    pub(super) fn limit_at(&self, distance: f64) -> f32 {
        self.measure(distance).next_up().min(f32::MAX)
    }
}

/// The children that a ray meets, farthest first. The rest of each list is undefined.
pub(in crate::geom) struct Met {
    /// Where the ray enters each, or a little before.
    pub(super) entries: [f32; WIDTH],
    pub(super) children: [u32; WIDTH],
    pub(super) count: usize,
}

#[inline(always)]
pub(in crate::geom) fn meet_portable(node: &Node, ray: &BoxRay, limit: f32) -> Met {
    let (mut entries, mut exits) = ([ray.start; WIDTH], [limit; WIDTH]);
    for axis in 0..3 {
        let (near, far) = (&node.planes[ray.entry_rows[axis]], &node.planes[ray.entry_rows[axis] ^ 1]);
        for slot in 0..WIDTH {
            entries[slot] = entries[slot].max(near[slot] * ray.scale[axis] + ray.entry_shift[axis]);
            exits[slot] = exits[slot].min(far[slot] * ray.scale[axis] + ray.exit_shift[axis]);
        }
    }
    let mut mask = (0..WIDTH).fold(0, |mask, slot| mask | u32::from(entries[slot] <= exits[slot]) << slot);
    let mut met = Met { entries: [0.0; WIDTH], children: [0; WIDTH], count: 0 };
    while mask != 0 {
        let (slot, mut place) = (mask.trailing_zeros() as usize % WIDTH, met.count);
        while place > 0 && met.entries[place - 1] < entries[slot] {
            met.entries[place] = met.entries[place - 1];
            met.children[place] = met.children[place - 1];
            place -= 1;
        }
        met.entries[place] = entries[slot];
        met.children[place] = node.children[slot];
        met.count += 1;
        mask &= mask - 1;
    }
    met
}

#[cfg(target_arch = "x86_64")]
pub(in crate::geom) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("popcnt")
}

/// It has no branch, so the processor can overlap the steps of several rays.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,popcnt")]
#[inline]
pub(in crate::geom) fn meet_avx2(node: &Node, ray: &BoxRay, limit: f32) -> Met {
    use std::arch::x86_64::*;
    let slab = |row: usize, axis: usize, shift: f32| {
        _mm256_fmadd_ps(bytemuck::cast(node.planes[row.min(5)]), _mm256_set1_ps(ray.scale[axis]), _mm256_set1_ps(shift))
    };
    let entry = |axis: usize| slab(ray.entry_rows[axis], axis, ray.entry_shift[axis]);
    let exit = |axis: usize| slab(ray.entry_rows[axis] ^ 1, axis, ray.exit_shift[axis]);
    let entries = _mm256_max_ps(_mm256_max_ps(entry(0), entry(1)), _mm256_max_ps(entry(2), _mm256_set1_ps(ray.start)));
    let exits = _mm256_min_ps(_mm256_min_ps(exit(0), exit(1)), _mm256_min_ps(exit(2), _mm256_set1_ps(limit)));
    let missed = _mm256_cmp_ps::<_CMP_NLE_UQ>(entries, exits);

    // Entries are not negative, so they sort as integers. The slot takes the last three bits, and a miss is −1.
    let (distance_bits, slots) = (_mm256_set1_epi32(0x7FFF_FFF8), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    let keys = _mm256_or_si256(_mm256_and_si256(_mm256_castps_si256(entries), distance_bits), slots);
    let keys = sort_descending(_mm256_or_si256(keys, _mm256_castps_si256(missed)));
    Met {
        entries: bytemuck::cast(_mm256_and_si256(keys, distance_bits)),
        children: bytemuck::cast(_mm256_permutevar8x32_epi32(bytemuck::cast(node.children), keys)),
        count: WIDTH - _mm256_movemask_ps(missed).count_ones() as usize,
    }
}

/// A bitonic sorting network.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn sort_descending(keys: std::arch::x86_64::__m256i) -> std::arch::x86_64::__m256i {
    use std::arch::x86_64::*;
    /// Of each pair of partners, the lane with its bit in `LATER` takes the smaller key.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn order<const LATER: i32>(keys: __m256i, partners: __m256i) -> __m256i {
        _mm256_blend_epi32::<LATER>(_mm256_max_epi32(keys, partners), _mm256_min_epi32(keys, partners))
    }
    let one_apart = |keys| order::<0b1010_1010>(keys, _mm256_shuffle_epi32::<0b10_11_00_01>(keys));
    let two_apart = |keys| order::<0b1100_1100>(keys, _mm256_shuffle_epi32::<0b01_00_11_10>(keys));
    let pairs = one_apart(keys);
    let fours = one_apart(order::<0b1100_1100>(pairs, _mm256_shuffle_epi32::<0b00_01_10_11>(pairs)));
    let reversed = _mm256_permutevar8x32_epi32(fours, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
    one_apart(two_apart(order::<0b1111_0000>(fours, reversed)))
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn the_network_sorts_every_row_of_zeros_and_ones_and_so_any_row() {
        for bits in (0..256_i32).filter(|_| has_avx2()) {
            let row: [i32; WIDTH] = std::array::from_fn(|lane| bits >> lane & 1);
            // SAFETY: the processor has AVX2, as just checked.
            let sorted: [i32; WIDTH] = bytemuck::cast(unsafe { sort_descending(bytemuck::cast(row)) });
            assert_eq!(sorted, std::array::from_fn(|lane| i32::from(lane < bits.count_ones() as usize)));
        }
    }
}
