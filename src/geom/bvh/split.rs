//! Splits a group of items into a node's children, by the surface area heuristic on bins.

use glam::{Vec3A, Vec4};

use super::boxes::rank_of;
use super::{Box32, WIDTH};

const BINS: usize = 16;
/// A split is chosen from about this many items, which is as good as from all of them.
const SAMPLES: usize = 64;
/// Groups larger than this hand their children to other threads.
pub(super) const PARALLEL_ABOVE: usize = 16_384;
/// Below this level groups are halved whatever their shape, which bounds the depth.
const HEURISTIC_LEVELS: usize = 20;
/// Halving three times a level brings 2³¹ items down to one in eleven levels.
pub(super) const MOST_LEVELS: usize = HEURISTIC_LEVELS + 12;
/// So many items are sorted by counting.
const FEW: usize = 32;

/// An item's box. Its number rides in the spare lane, so that one item is half a cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Item {
    min: Vec4,
    max: Vec4,
}

impl Item {
    /// Each half is stored as an exact float, since bits that read as a denormal would slow the arithmetic.
    #[inline(always)]
    pub fn new(bounds: Box32, number: usize) -> Self {
        Self { min: bounds.min.extend((number as u32 >> 16) as f32), max: bounds.max.extend(f32::from(number as u16)) }
    }

    pub fn number(&self) -> u32 {
        (self.min.w as u32) << 16 | self.max.w as u32
    }

    #[inline(always)]
    fn bounds(&self) -> Box32 {
        Box32 { min: Vec3A::from_vec4(self.min), max: Vec3A::from_vec4(self.max) }
    }

    #[inline(always)]
    fn doubled_center(&self) -> Vec3A {
        Vec3A::from_vec4(self.min + self.max)
    }

    #[inline(always)]
    fn rank(&self, axis: usize) -> i32 {
        rank_of(self.min.as_ref()[axis] + self.max.as_ref()[axis])
    }
}

pub(super) struct Cluster<'a> {
    pub items: &'a mut [Item],
    /// Where `items` starts among all the items.
    pub offset: usize,
    pub bounds: Box32,
}

/// Splits a group into a node's children, which stay in the order of their items.
pub(super) fn divide(group: Cluster, leaf_size: usize, level: usize) -> [Option<Cluster>; WIDTH] {
    let mut children = [const { None }; WIDTH];
    // Children of a few leaves would make nodes that are mostly empty, so those are left whole while others split.
    let worth_splitting = if group.items.len() > WIDTH * leaf_size { WIDTH * leaf_size * 3 / 4 } else { leaf_size };
    children[0] = Some(group);
    for count in 1..WIDTH {
        let weight =
            |child: &Cluster| if level < HEURISTIC_LEVELS { half_area(child.bounds) } else { child.items.len() as f32 };
        let splittable = children.iter().flatten().enumerate().filter(|(_, child)| child.items.len() > worth_splitting);
        let Some((index, _)) = splittable.max_by(|a, b| weight(a.1).total_cmp(&weight(b.1))) else { break };
        let Some(parent) = children[index].take() else { break };
        children[index + 1..=count].rotate_right(1);
        let [left, right] = split(parent, leaf_size, level);
        children[index] = Some(left);
        children[index + 1] = Some(right);
    }
    children
}

fn split(group: Cluster, leaf_size: usize, level: usize) -> [Cluster; 2] {
    let Cluster { items, offset, bounds } = group;
    let axis = (bounds.max - bounds.min).max_position();
    let by_heuristic = level < HEURISTIC_LEVELS && items.len() > WIDTH * leaf_size;
    let plane = by_heuristic.then(|| cheapest_plane(items)).flatten();
    let middle = plane.map(|(axis, position)| partition(items, axis, position));
    let middle = middle.filter(|&middle| middle > 0 && middle < items.len()).unwrap_or_else(|| {
        // The left half is made of full leaves.
        let middle = items.len().div_ceil(2 * leaf_size) * leaf_size;
        match items.len() {
            ..=8 => sort_few::<8>(items, axis),
            9..=16 => sort_few::<16>(items, axis),
            17..=FEW => sort_few::<FEW>(items, axis),
            _ => _ = items.select_nth_unstable_by_key(middle, |item| item.rank(axis)),
        }
        middle
    });
    let (left, right) = items.split_at_mut(middle);
    let (left_bounds, right_bounds) = if middle > 4 * PARALLEL_ABOVE {
        rayon::join(|| bounds_of(left), || bounds_of(right))
    } else {
        (bounds_of(left), bounds_of(right))
    };
    [
        Cluster { bounds: left_bounds, items: left, offset },
        Cluster { bounds: right_bounds, items: right, offset: offset + middle },
    ]
}

/// Each item's place is the number of those before it, which is counted without a branch.
#[inline(always)]
fn sort_few<const MOST: usize>(items: &mut [Item], axis: usize) {
    let (mut keys, mut unsorted) = ([i32::MAX; MOST], [items[0]; MOST]);
    for (index, item) in items.iter().enumerate().take(MOST) {
        // No two keys are the same.
        keys[index] = item.rank(axis) & !(MOST as i32 - 1) | index as i32;
        unsorted[index] = *item;
    }
    for (item, key) in unsorted.iter().zip(keys).take(items.len()) {
        items[keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize] = *item;
    }
}

/// The axis, and the doubled centre along it, at which a split is expected to cost rays the least.
fn cheapest_plane(items: &[Item]) -> Option<(usize, f32)> {
    // An odd step doesn't fall in with the rows of a regular grid.
    let samples = || items.iter().step_by((items.len() / SAMPLES) | 1);
    let centers =
        samples().map(Item::doubled_center).fold(Box32::EMPTY, |all, at| all.union(Box32 { min: at, max: at }));
    let width = (centers.max - centers.min) / BINS as f32;
    let scale = Vec3A::select(width.cmpgt(Vec3A::splat(1e-30)), width.recip(), Vec3A::ZERO);
    let mut bins = [[(Box32::EMPTY, 0_u32); BINS]; 3];
    for item in samples() {
        // Adding 2²³ leaves the whole number in the last bits, which is far quicker than `as`.
        let places = ((item.doubled_center() - centers.min) * scale).min(Vec3A::splat(BINS as f32 - 0.5));
        let places = ((places - 0.5).max(Vec3A::ZERO) + 8_388_608.0).to_array();
        for (axis_bins, place) in bins.iter_mut().zip(places) {
            let (bounds, count) = &mut axis_bins[place.to_bits() as usize % BINS];
            *bounds = bounds.union(item.bounds());
            *count += 1;
        }
    }
    let mut best = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let mut right_costs = [f32::INFINITY; BINS];
        let (mut bounds, mut count) = (Box32::EMPTY, 0);
        for bin in (1..BINS).rev() {
            bounds = bounds.union(bins[bin].0);
            count += bins[bin].1;
            right_costs[bin] = half_area(bounds) * count as f32;
        }
        let (mut bounds, mut count) = (Box32::EMPTY, 0);
        for bin in 1..BINS {
            bounds = bounds.union(bins[bin - 1].0);
            count += bins[bin - 1].1;
            // An empty side costs infinity times zero, which is not less than anything.
            let cost = half_area(bounds) * count as f32 + right_costs[bin];
            if cost < best.0 {
                best = (cost, Some((axis, centers.min[axis] + width[axis] * bin as f32)));
            }
        }
    }
    best.1
}

/// Moves the items below the plane to the front, without a branch to mispredict, and counts them.
fn partition(items: &mut [Item], axis: usize, position: f32) -> usize {
    let (plane, lane) = (Vec3A::splat(position), 1 << axis);
    let mut below = 0;
    for index in 0..items.len() {
        // By value, since `swap` goes through the stack.
        let (Item { min, max }, other) = (items[index], items[below]);
        items[index] = other;
        items[below] = Item { min, max };
        below += usize::from(Vec3A::from_vec4(min + max).cmplt(plane).bitmask() & lane != 0);
    }
    below
}

pub(super) fn bounds_of(items: &[Item]) -> Box32 {
    items.iter().fold(Box32::EMPTY, |bounds, item| bounds.union(item.bounds()))
}

#[inline(always)]
fn half_area(bounds: Box32) -> f32 {
    let size = bounds.max - bounds.min;
    size.dot(glam::Vec3Swizzles::yzx(size))
}
