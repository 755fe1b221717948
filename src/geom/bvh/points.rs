//! A tree over the points of a scan. It takes about 5 bytes for each, and little more while it is built.

use std::sync::Arc;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Box32, Bvh, LEAF};

const LEAF_SIZE: usize = 64;

impl Bvh {
    /// Neighbours along a Morton curve share a leaf, and only the leaves go through the usual build.
    pub fn over_points(count: usize, position: impl Fn(u32) -> Vec3 + Sync) -> Self {
        let order = along_curve(count, &position);
        let around = |run: &[u32]| Box32::around(run.iter().map(|&point| position(point)));
        let boxes: Vec<_> = order.par_chunks(LEAF_SIZE).map(around).collect();
        let mut tree = Self::build(boxes.len(), 1, |index| boxes[index]);
        // Each of its leaves has one run of points, which takes that leaf's place.
        let runs = Vec::from_iter((0..tree.leaf_count() as u32).map(|leaf| tree.leaf(leaf)[0]));
        for child in tree.nodes.iter_mut().flat_map(|node| &mut node.children).filter(|child| **child & LEAF != 0) {
            *child = LEAF | runs[(*child & !LEAF) as usize];
        }
        let leaf_starts = (0..count).step_by(LEAF_SIZE).chain([count]).map(|start| start as u32).collect();
        Self { items: Arc::new(order), leaf_starts: Arc::new(leaf_starts), ..tree }
    }
}

/// A point's place on the curve through these bounds, in 30 bits. `None` if they are one point.
fn curve_through(bounds: Box32) -> Option<impl Fn(Vec3) -> u32> {
    let scale = Some(1023.0 / (bounds.max - bounds.min).max_element()).filter(|scale| scale.is_normal())?;
    Some(move |position: Vec3| {
        let cell = ((Vec3A::from(position) - bounds.min) * scale).as_uvec3();
        spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
    })
}

/// The points are first dealt into large cells, so that only a few at a time need room for a key.
fn along_curve(count: usize, position: &(impl Fn(u32) -> Vec3 + Sync)) -> Vec<u32> {
    let boxes = (0..count as u32).into_par_iter().with_min_len(1 << 14).map(|point| Box32::around([position(point)]));
    let curve = curve_through(boxes.reduce(|| Box32::EMPTY, Box32::union));
    let cell = |point: u32| curve.as_ref().map_or(0, |curve| curve(position(point)) as usize >> 18);
    let (mut sizes, mut order) = (vec![0; 1 << 12], vec![0; count]);
    (0..count as u32).for_each(|point| sizes[cell(point)] += 1);
    let (mut rest, mut filled) = (&mut order[..], vec![0; sizes.len()]);
    let mut cells: Vec<_> = sizes.iter().map(|&size| rest.split_off_mut(..size).unwrap_or_default()).collect();
    for point in 0..count as u32 {
        let cell = cell(point);
        cells[cell][filled[cell]] = point;
        filled[cell] += 1;
    }
    cells.into_par_iter().for_each(|cell| {
        let mut entries: Vec<_> = cell.iter().map(|&point| u64::from(point)).collect();
        sort_along_curve(&mut entries, position);
        cell.iter_mut().zip(entries).for_each(|(point, entry)| *point = entry as u32);
    });
    order
}

/// An entry has a point in its low half, and gets that's place on the curve in the high one.
fn sort_along_curve(entries: &mut [u64], position: &(impl Fn(u32) -> Vec3 + Sync)) {
    let Some(curve) = curve_through(Box32::around(entries.iter().map(|&entry| position(entry as u32)))) else { return };
    for entry in entries.iter_mut() {
        *entry = u64::from(curve(position(*entry as u32))) << 32 | *entry & 0xFFFF_FFFF;
    }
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
