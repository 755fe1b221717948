//! A bounding volume hierarchy with eight children a node.

mod boxes;
mod build;
mod points;
mod split;
mod traverse;

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec4};

use super::Aabb;
use super::pages::Pages;
pub(super) use boxes::meet_portable;
#[cfg(target_arch = "x86_64")]
pub(super) use boxes::{has_avx2, meet_avx2};
pub(super) use traverse::{GROUP, Walk};

const WIDTH: usize = 8;
/// Set in a child that is a leaf's number rather than a node's.
const LEAF: u32 = 1 << 31;

/// A box as the tree stores it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Box32 {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Box32 {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point.into(), max: point.into() }))
    }

    /// Rounds outwards.
    pub fn holding(bounds: &Aabb) -> Self {
        let limit = Vec3A::splat(f32::MAX / 4.0);
        Self {
            min: Vec3A::from(bounds.min.as_vec3().map(f32::next_down)).clamp(-limit, limit),
            max: Vec3A::from(bounds.max.as_vec3().map(f32::next_up)).clamp(-limit, limit),
        }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn widened(self) -> Aabb {
        Aabb { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
    }
}

impl FromIterator<Self> for Box32 {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Node {
    /// The children's boxes: low x, high x, low y, high y, low z, high z. Unused slots hold an empty box.
    planes: [[f32; WIDTH]; 6],
    children: [u32; WIDTH],
}

impl Node {
    const EMPTY: Self = {
        let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
        Self { planes: [low, high, low, high, low, high], children: [0; WIDTH] }
    };

    #[inline]
    fn set_box(&mut self, slot: usize, bounds: Box32) {
        // The limit keeps an empty box empty.
        let magnitude = bounds.min.abs().max(bounds.max.abs()).max_element().min(f32::MAX);
        let bounds = bounds.grown(magnitude * boxes::PADDING);
        for axis in 0..3 {
            self.planes[2 * axis][slot] = bounds.min[axis];
            self.planes[2 * axis + 1][slot] = bounds.max[axis];
        }
    }

    fn child_box(&self, slot: usize) -> Box32 {
        let corner =
            |side: usize| Vec3A::new(self.planes[side][slot], self.planes[2 + side][slot], self.planes[4 + side][slot]);
        Box32 { min: corner(0), max: corner(1) }
    }

    /// The root is nobody's child, so zero marks an unused slot.
    fn used_slots(&self) -> impl Iterator<Item = usize> {
        (0..WIDTH).filter(|&slot| self.children[slot] != 0)
    }
}

/// A tree over numbered items, which it knows only by their boxes.
#[derive(Clone)]
pub(crate) struct Bvh {
    nodes: Pages<Node>,
    bounds: Aabb,
    /// The items, leaf after leaf.
    items: Arc<Vec<u32>>,
    /// Where each leaf starts in `items`, and where the last one ends.
    leaf_starts: Arc<Vec<u32>>,
}

/// The way up from each item, for refitting. A place is `node * WIDTH + slot`.
pub(crate) struct Ancestry {
    item_places: Vec<u32>,
    node_places: Vec<u32>,
}

impl Bvh {
    pub fn leaf(&self, leaf: u32) -> &[u32] {
        let Range { start, end } = self.leaf_starts[leaf as usize]..self.leaf_starts[leaf as usize + 1];
        &self.items[start as usize..end as usize]
    }

    pub fn leaf_count(&self) -> usize {
        self.leaf_starts.len() - 1
    }

    /// Visits the leaves whose boxes meet this one.
    pub fn overlapping(&self, bounds: Box32, visit: impl FnMut(u32)) {
        self.overlapping_within(bounds, |_| true, visit);
    }

    /// As [`Self::overlapping`], below only those nodes that `enters` lets in by their numbers.
    pub fn overlapping_within(&self, bounds: Box32, enters: impl Fn(usize) -> bool, mut visit: impl FnMut(u32)) {
        self.overlapping_below(0, &bounds, &enters, &mut visit);
    }

    /// For each node, the label that all items below it have, if there is one.
    pub fn shared_labels<T: Copy + PartialEq>(&self, label: impl Fn(u32) -> T) -> Vec<Option<T>> {
        let mut shared = vec![None; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let mut labels = Vec::new();
            for child in node.used_slots().map(|slot| node.children[slot]) {
                match child {
                    LEAF.. => labels.extend(self.leaf(child & !LEAF).iter().map(|&item| Some(label(item)))),
                    _ => labels.push(shared[child as usize]),
                }
            }
            shared[index] =
                labels.first().copied().flatten().filter(|&first| labels.iter().all(|&own| own == Some(first)));
        }
        shared
    }

    fn overlapping_below(
        &self,
        node: u32,
        bounds: &Box32,
        enters: &impl Fn(usize) -> bool,
        visit: &mut impl FnMut(u32),
    ) {
        if !enters(node as usize) {
            return;
        }
        let node = &self.nodes[node as usize];
        let four = |first: usize| {
            let plane = |index: usize| Vec4::from_slice(&node.planes[index][first..]);
            let meets = |axis: usize| {
                plane(2 * axis).cmple(Vec4::splat(bounds.max[axis]))
                    & plane(2 * axis + 1).cmpge(Vec4::splat(bounds.min[axis]))
            };
            (meets(0) & meets(1) & meets(2)).bitmask() << first
        };
        let mut slots = four(0) | four(4);
        while slots != 0 {
            match node.children[slots.trailing_zeros() as usize] {
                0 => {}
                child if child & LEAF == 0 => self.overlapping_below(child, bounds, enters, visit),
                child => visit(child & !LEAF),
            }
            slots &= slots - 1;
        }
    }

    /// Visits leaves in the order of `key`, which gives a lower bound for all that lies in a box, or `None` to leave
    /// it out. `visit` returns the largest key that is still of interest.
    pub fn best_first(&self, key: impl Fn(&Aabb) -> Option<f64>, mut visit: impl FnMut(&[u32]) -> f64) {
        let mut limit = f64::INFINITY;
        let mut waiting = BinaryHeap::from([Waiting { key: f64::NEG_INFINITY, child: 0 }]);
        while let Some(next) = waiting.pop().filter(|next| next.key <= limit) {
            if next.child & LEAF != 0 {
                limit = visit(self.leaf(next.child & !LEAF));
                continue;
            }
            let node = &self.nodes[next.child as usize];
            waiting.extend(node.used_slots().filter_map(|slot| {
                key(&node.child_box(slot).widened()).map(|key| Waiting { key, child: node.children[slot] })
            }));
        }
    }

    pub fn ancestry(&self) -> Ancestry {
        let mut ancestry = Ancestry { item_places: vec![0; self.items.len()], node_places: vec![0; self.nodes.len()] };
        for (index, node) in self.nodes.iter().enumerate() {
            for slot in node.used_slots() {
                let (child, place) = (node.children[slot], (index * WIDTH + slot) as u32);
                if child & LEAF == 0 {
                    ancestry.node_places[child as usize] = place;
                } else {
                    for &item in self.leaf(child & !LEAF) {
                        ancestry.item_places[item as usize] = place;
                    }
                }
            }
        }
        ancestry
    }

    /// The same tree around items that have moved. `leaf_box` is given each leaf's number and its items.
    pub fn refitted(&self, mut leaf_box: impl FnMut(usize, &[u32]) -> Box32) -> Self {
        let (mut nodes, mut boxes) = (self.nodes.clone(), vec![Box32::EMPTY; self.nodes.len()]);
        // A node's children come after it.
        for (index, node) in nodes.iter_mut().enumerate().rev() {
            for (slot, child) in node.children.into_iter().enumerate().filter(|&(_, child)| child != 0) {
                let number = child & !LEAF;
                let bounds =
                    if child == number { boxes[number as usize] } else { leaf_box(number as usize, self.leaf(number)) };
                node.set_box(slot, bounds);
                boxes[index] = boxes[index].union(bounds);
            }
        }
        let bounds = boxes.first().unwrap_or(&Box32::EMPTY).widened();
        Self { nodes, bounds, items: self.items.clone(), leaf_starts: self.leaf_starts.clone() }
    }

    /// Gives an item a new box, in a tree built with one item a leaf.
    pub fn refit(&mut self, ancestry: &Ancestry, item: usize, mut bounds: Box32) {
        let mut place = ancestry.item_places[item] as usize;
        loop {
            let node = &mut self.nodes[place / WIDTH];
            node.set_box(place % WIDTH, bounds);
            bounds = (0..WIDTH).fold(Box32::EMPTY, |all, slot| all.union(node.child_box(slot)));
            if place < WIDTH {
                self.bounds = bounds.widened();
                return;
            }
            place = ancestry.node_places[place / WIDTH] as usize;
        }
    }
}

/// Orders the smallest key first.
#[derive(PartialEq)]
struct Waiting {
    key: f64,
    child: u32,
}

impl Eq for Waiting {}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.total_cmp(&self.key)
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
