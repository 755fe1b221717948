//! A tree over the points of a scan. It takes 6 bytes for each, and 8 while it is built.

use std::sync::Arc;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Box32, Bvh};

const LEAF_SIZE: usize = 64;

impl Bvh {
    /// Neighbours along a Morton curve share a leaf, and only the leaves go through the usual build.
    pub fn over_points(count: usize, position: impl Fn(u32) -> Vec3 + Sync) -> Self {
        let mut entries: Vec<u64> = (0..count as u64).collect();
        sort_along_curve(&mut entries, &position);
        // The order takes the place of the entries, so that both are never held at once.
        let halves: &mut [u32] = bytemuck::cast_slice_mut(&mut entries);
        (0..count).for_each(|index| halves[index] = halves[2 * index + usize::from(cfg!(target_endian = "big"))]);
        entries.truncate(count.div_ceil(2));
        entries.shrink_to_fit();
        let order: &[u32] = &bytemuck::cast_slice(&entries)[..count];
        let run = |index: usize| &order[index * LEAF_SIZE..count.min((index + 1) * LEAF_SIZE)];
        let boxes: Vec<_> =
            order.par_chunks(LEAF_SIZE).map(|run| Box32::around(run.iter().map(|&point| position(point)))).collect();
        let tree = Self::build(boxes.len(), 1, |index| boxes[index]);
        drop(boxes);
        let (mut items, mut leaf_starts) = (Vec::with_capacity(count), vec![0]);
        for leaf in 0..tree.leaf_count() as u32 {
            tree.leaf(leaf).iter().for_each(|&index| items.extend_from_slice(run(index as usize)));
            leaf_starts.push(items.len() as u32);
        }
        Self { items: Arc::new(items), leaf_starts: Arc::new(leaf_starts), ..tree }
    }
}

/// An entry has a point in its low half, and gets that's cell in the high one.
fn sort_along_curve(entries: &mut [u64], position: &(impl Fn(u32) -> Vec3 + Sync)) {
    let around = |run: &[u64]| Box32::around(run.iter().map(|&entry| position(entry as u32)));
    let bounds = entries.par_chunks(1 << 14).map(around).reduce(|| Box32::EMPTY, Box32::union);
    let scale = 1023.0 / (bounds.max - bounds.min).max_element();
    if !scale.is_normal() {
        return;
    }
    entries.par_iter_mut().with_min_len(1 << 14).for_each(|entry| {
        let cell = ((Vec3A::from(position(*entry as u32)) - bounds.min) * scale).as_uvec3();
        *entry = u64::from(spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2) << 32 | *entry & 0xFFFF_FFFF;
    });
    entries.par_sort_unstable();
    // A scan is dense at the scanner, and one stray point makes all cells large.
    let crowded = entries.par_chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|cell| cell.len() > 2 * LEAF_SIZE);
    crowded.for_each(|cell| sort_along_curve(cell, position));
}

/// Puts two zeros after each of ten bits.
fn spread(bits: u32) -> u32 {
    let steps = [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)];
    steps.into_iter().fold(bits.min(1023), |bits, (shift, mask)| (bits | bits << shift) & mask)
}
