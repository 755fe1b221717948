//! Builds the tree from the top down, on all cores.

use rayon::prelude::*;

use super::split::{Cluster, Item, PARALLEL_ABOVE, bounds_of, divide};
use super::{Box32, Bvh, LEAF, Node};
use crate::geom::pages::Pages;

/// A subtree whose children count from its own first node and leaf.
#[derive(Default)]
struct Subtree {
    nodes: Vec<Node>,
    leaf_starts: Vec<u32>,
}

impl Bvh {
    pub fn build(count: usize, leaf_size: usize, item_box: impl Fn(usize) -> Box32 + Sync) -> Self {
        let mut items = Pages::zeroed(count);
        let fill = |(run, items): (usize, &mut [Item])| {
            for (number, item) in (run * PARALLEL_ABOVE..).zip(&mut *items) {
                *item = Item::new(item_box(number), number);
            }
            bounds_of(items)
        };
        let bounds = items.par_chunks_mut(PARALLEL_ABOVE).enumerate().map(fill).reduce(|| Box32::EMPTY, Box32::union);
        let pieces = build_pieces(Cluster { items: &mut items, offset: 0, bounds }, leaf_size, 0);
        let mut joined = Joined { nodes: Pages::zeroed(pieces.node_count()), filled: 0, leaf_starts: Vec::new() };
        joined.append(pieces);
        let Joined { nodes, mut leaf_starts, .. } = joined;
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
    fn node_count(&self) -> usize {
        match self {
            Self::Leaf { .. } => 0,
            Self::Whole(subtree) => subtree.nodes.len(),
            Self::Branch(children) => 1 + children.iter().map(|(_, child)| child.node_count()).sum::<usize>(),
        }
    }
}

fn add_leaf(starts: &mut Vec<u32>, start: u32) -> u32 {
    starts.push(start);
    LEAF | (starts.len() - 1) as u32
}

impl Subtree {
    fn grow(&mut self, group: Cluster, leaf_size: usize, level: usize) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        let children = divide(group, leaf_size, level).into_iter().flatten();
        for (slot, child) in children.filter(|child| !child.items.is_empty()).enumerate() {
            self.nodes[index].set_box(slot, child.bounds);
            self.nodes[index].children[slot] = if child.items.len() <= leaf_size {
                add_leaf(&mut self.leaf_starts, child.offset as u32)
            } else {
                self.grow(child, leaf_size, level + 1)
            };
        }
        index as u32
    }
}

/// The whole tree, while its pieces are put in.
struct Joined {
    nodes: Pages<Node>,
    filled: usize,
    leaf_starts: Vec<u32>,
}

impl Joined {
    fn append(&mut self, pieces: Pieces) -> u32 {
        let (first_node, first_leaf) = (self.filled, self.leaf_starts.len() as u32);
        match pieces {
            Pieces::Leaf { start } => return add_leaf(&mut self.leaf_starts, start),
            Pieces::Whole(subtree) => {
                let moved = |child: u32| match child {
                    0 => 0,
                    LEAF.. => child + first_leaf,
                    _ => child + first_node as u32,
                };
                for (place, node) in self.nodes[first_node..].iter_mut().zip(&subtree.nodes) {
                    *place = Node { children: node.children.map(moved), ..*node };
                }
                self.filled += subtree.nodes.len();
                self.leaf_starts.extend(subtree.leaf_starts);
            }
            Pieces::Branch(children) => {
                self.nodes[first_node] = Node::EMPTY;
                self.filled += 1;
                for (slot, (bounds, child)) in children.into_iter().enumerate() {
                    self.nodes[first_node].set_box(slot, bounds);
                    self.nodes[first_node].children[slot] = self.append(child);
                }
            }
        }
        first_node as u32
    }
}
