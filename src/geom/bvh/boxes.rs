//! Tests a ray against the boxes of a node's children, and sorts those that it meets.

use glam::DVec3;

use super::{Node, WIDTH};
use crate::geom::{Ray, Span};

/// The share of its largest coordinate by which each box is stored too large. [`BoxRay`] says why that is enough.
pub(super) const PADDING: f32 = 8.0 * f32::EPSILON;

/// An f64 ray, prepared so that testing boxes in f32 never misses one (after Ize 2013).
///
/// The ray is restarted where it passes closest to zero. If it meets a box whose largest coordinate is M, that start is
/// then within √3 · M of zero, however large the rest of the tree is. A slab distance is `plane * scale + shift`.
/// Rounding `scale`, `shift`, the product and the sum moves the plane by less than 8 · 2⁻²⁴ · M in all, which is half
/// of [`PADDING`]. `shift` pads each box by the f64 error of the restart.
#[derive(Clone, Default)]
pub(in crate::geom) struct BoxRay {
    /// For each axis, the row of `Node::planes` that the ray meets first.
    entry_rows: [usize; 3],
    scale: [f32; 3],
    entry_shift: [f32; 3],
    exit_shift: [f32; 3],
    start: f32,
    /// The least that the f64 distance of the restart may be, and the f32 units in one unit of distance.
    restart: f64,
    units: f64,
}

impl BoxRay {
    /// `magnitude` is that of the tree's bounds.
    #[inline(always)]
    pub(super) fn new(magnitude: f64, ray: &Ray, span: Span) -> Option<Self> {
        let longest = ray.direction.abs().max_element();
        let along = ray.direction * longest.recip();
        let steps = -ray.origin.dot(along) / along.length_squared();
        let (origin, error) = (ray.origin + along * steps, ray.origin.abs().max_element() * 64.0 * f64::EPSILON);
        let reach = DVec3::splat(2.0 * magnitude);
        if span.is_empty() || !longest.is_normal() || !origin.abs().cmple(reach + error).all() {
            return None;
        }
        // The second term is for boxes so much smaller than the tree that their products underflow.
        let (origin, pad) = (origin.clamp(-reach, reach), error.min(8.0 * magnitude) + magnitude * 1e-30);
        // A slope this small drifts far less than the padding, and keeps infinities out.
        let scale = (along.abs().max(DVec3::splat(1e-12)).copysign(along) * magnitude).recip();
        let (shift, pad) = (-origin * scale, pad * scale.abs());
        let (units, latest) = (longest / magnitude, (steps + error) / longest);
        let entry_row = |axis: usize| 2 * axis + usize::from(scale[axis] < 0.0);
        Some(Self {
            entry_rows: [entry_row(0), entry_row(1), entry_row(2)],
            scale: scale.as_vec3().into(),
            entry_shift: (shift - pad).as_vec3().into(),
            exit_shift: (shift + pad).as_vec3().into(),
            start: (((span.start - latest) * units) as f32).next_down().max(f32::MIN),
            restart: (steps - error) / longest,
            units,
        })
    }

    /// A distance in this ray's own measure, rounded up.
    #[inline(always)]
    pub(super) fn limit_at(&self, distance: f64) -> f32 {
        (((distance - self.restart) * self.units) as f32).next_up().min(f32::MAX)
    }
}

/// Whole numbers in the order of the floats that they are made of.
#[inline(always)]
pub(super) fn rank_of(distance: f32) -> i32 {
    let bits = distance.to_bits().cast_signed();
    bits ^ (bits >> 31 & i32::MAX)
}

/// The children that a ray meets, farthest first. The rest of each list is undefined.
pub(in crate::geom) struct Met {
    /// The rank of where the ray enters each, or of a little before.
    pub(super) entries: [i32; WIDTH],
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
    let mut met = Met { entries: [0; WIDTH], children: [0; WIDTH], count: 0 };
    while mask != 0 {
        let (slot, mut place) = (mask.trailing_zeros() as usize % WIDTH, met.count);
        let entry = rank_of(entries[slot]);
        while place > 0 && met.entries[place - 1] < entry {
            met.entries[place] = met.entries[place - 1];
            met.children[place] = met.children[place - 1];
            place -= 1;
        }
        met.entries[place] = entry;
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

    // The slot takes the last three bits of the rank, and a miss has the lowest of all.
    let (distance_bits, slots) = (_mm256_set1_epi32(!7), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    let bits = _mm256_castps_si256(_mm256_or_ps(entries, missed));
    let ranks = _mm256_xor_si256(bits, _mm256_srli_epi32::<1>(_mm256_srai_epi32::<31>(bits)));
    let keys = sort_descending(_mm256_or_si256(_mm256_and_si256(ranks, distance_bits), slots));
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
