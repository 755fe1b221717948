//! Builds the tree from the top down, by the surface area heuristic on bins, on all cores.

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::{Box32, Bvh, LEAF, Node, WIDTH};
use crate::geom::pages::Pages;

const BINS: usize = 16;
/// A split is chosen from about this many items, which is as good as from all of them.
const SAMPLES: usize = 128;
/// Groups larger than this hand their children to other threads.
const PARALLEL_ABOVE: usize = 16_384;
/// Below this level groups are halved whatever their shape, which bounds the depth.
const HEURISTIC_LEVELS: usize = 20;
/// Halving three times a level brings 2³¹ items down to one in eleven levels.
pub(super) const MOST_LEVELS: usize = HEURISTIC_LEVELS + 12;

/// An item's box. Its number rides in the spare lane, so that one item is half a cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Item {
    min: Vec4,
    max: Vec4,
}

impl Item {
    /// Each half is stored as an exact float, since bits that read as a denormal would slow the arithmetic.
    fn new(bounds: Box32, number: usize) -> Self {
        Self { min: bounds.min.extend((number >> 16) as f32), max: bounds.max.extend((number & 0xFFFF) as f32) }
    }

    fn number(&self) -> u32 {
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
}

struct Cluster<'a> {
    items: &'a mut [Item],
    /// Where `items` starts among all the items.
    offset: usize,
    bounds: Box32,
}

/// A subtree whose children count from its own first node and leaf.
#[derive(Default)]
struct Subtree {
    nodes: Vec<Node>,
    leaf_starts: Vec<u32>,
}

impl Bvh {
    pub fn build(count: usize, leaf_size: usize, item_box: impl Fn(usize) -> Box32 + Sync) -> Self {
        let mut items = Pages::zeroed(count);
        items
            .par_iter_mut()
            .with_min_len(PARALLEL_ABOVE)
            .enumerate()
            .for_each(|(number, item)| *item = Item::new(item_box(number), number));
        let bounds = items.par_chunks(PARALLEL_ABOVE).map(bounds_of).reduce(|| Box32::EMPTY, Box32::union);
        let pieces = build_pieces(Cluster { items: &mut items, offset: 0, bounds }, leaf_size, 0);
        let Subtree { nodes: joined, mut leaf_starts } = pieces.join();
        let mut nodes = Pages::zeroed(joined.len());
        nodes.copy_from_slice(&joined);
        leaf_starts.push(count as u32);
        let items: Vec<_> = items.par_iter().with_min_len(PARALLEL_ABOVE).map(Item::number).collect();
        Self { nodes, bounds: bounds.widened(), items: items.into(), leaf_starts: leaf_starts.into() }
    }
}

/// The tree as its threads left it.
enum Pieces {
    Leaf { start: u32 },
    Whole(Subtree),
    Branch(Vec<(Box32, Pieces)>),
}

fn build_pieces(group: Cluster, leaf_size: usize, level: usize) -> Pieces {
    if level > 0 && group.items.len() <= leaf_size {
        return Pieces::Leaf { start: group.offset as u32 };
    }
    if group.items.len() <= PARALLEL_ABOVE {
        let mut subtree = Subtree::default();
        subtree.grow(group, leaf_size, level);
        return Pieces::Whole(subtree);
    }
    let children = divide(group, leaf_size, level).into_par_iter().flatten();
    Pieces::Branch(children.map(|child| (child.bounds, build_pieces(child, leaf_size, level + 1))).collect())
}

impl Pieces {
    fn join(self) -> Subtree {
        let mut tree = Subtree { nodes: Vec::with_capacity(self.node_count()), leaf_starts: Vec::new() };
        tree.append(self);
        tree
    }

    fn node_count(&self) -> usize {
        match self {
            Self::Leaf { .. } => 0,
            Self::Whole(subtree) => subtree.nodes.len(),
            Self::Branch(children) => 1 + children.iter().map(|(_, child)| child.node_count()).sum::<usize>(),
        }
    }
}

impl Subtree {
    fn add_leaf(&mut self, start: u32) -> u32 {
        self.leaf_starts.push(start);
        LEAF | (self.leaf_starts.len() - 1) as u32
    }

    fn grow(&mut self, group: Cluster, leaf_size: usize, level: usize) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        let children = divide(group, leaf_size, level).into_iter().flatten();
        for (slot, child) in children.filter(|child| !child.items.is_empty()).enumerate() {
            self.nodes[index].set_box(slot, child.bounds);
            self.nodes[index].children[slot] = if child.items.len() <= leaf_size {
                self.add_leaf(child.offset as u32)
            } else {
                self.grow(child, leaf_size, level + 1)
            };
        }
        index as u32
    }

    fn append(&mut self, pieces: Pieces) -> u32 {
        let (first_node, first_leaf) = (self.nodes.len() as u32, self.leaf_starts.len() as u32);
        match pieces {
            Pieces::Leaf { start } => return self.add_leaf(start),
            Pieces::Whole(subtree) => {
                let moved = |child: u32| match child {
                    0 => 0,
                    LEAF.. => child + first_leaf,
                    _ => child + first_node,
                };
                self.nodes
                    .extend(subtree.nodes.iter().map(|node| Node { children: node.children.map(moved), ..*node }));
                self.leaf_starts.extend(subtree.leaf_starts);
            }
            Pieces::Branch(children) => {
                self.nodes.push(Node::EMPTY);
                for (slot, (bounds, child)) in children.into_iter().enumerate() {
                    self.nodes[first_node as usize].set_box(slot, bounds);
                    self.nodes[first_node as usize].children[slot] = self.append(child);
                }
            }
        }
        first_node
    }
}

/// Splits a group into a node's children, which stay in the order of their items.
fn divide(group: Cluster, leaf_size: usize, level: usize) -> [Option<Cluster>; WIDTH] {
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
        items.select_nth_unstable_by(middle, |a, b| a.doubled_center()[axis].total_cmp(&b.doubled_center()[axis]));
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
        let places = ((item.doubled_center() - centers.min) * scale).to_array();
        for (axis_bins, place) in bins.iter_mut().zip(places) {
            let (bounds, count) = &mut axis_bins[(place as usize).min(BINS - 1)];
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
        let is_below = items[index].doubled_center().cmplt(plane).bitmask() & lane != 0;
        items.swap(below, index);
        below += usize::from(is_below);
    }
    below
}

fn bounds_of(items: &[Item]) -> Box32 {
    items.iter().fold(Box32::EMPTY, |bounds, item| bounds.union(item.bounds()))
}

#[inline(always)]
fn half_area(bounds: Box32) -> f32 {
    let size = bounds.max - bounds.min;
    size.dot(glam::Vec3Swizzles::yzx(size))
}
