//! Which node of the old scene is which of the new: by name, path and content, the surest evidence first.

use std::hash::{BuildHasher, Hash};

use glam::DAffine3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Comparison, Kinship, NEW, OLD};
use crate::scene::{Mesh, NodeId, SceneData};

/// Pairs, in their order, the items of both sides that have the same key. With `only_unique`, no other may have it.
pub(super) fn by_key<T: Copy, K: Hash + Eq>(
    sides: [Vec<T>; 2],
    only_unique: bool,
    key: impl Fn(usize, T) -> Option<K>,
) -> Vec<[T; 2]> {
    let (mut places, mut groups) = (FxHashMap::default(), Vec::<[Vec<T>; 2]>::new());
    for (side, items) in sides.iter().enumerate().filter(|_| sides.iter().all(|items| !items.is_empty())) {
        for (key, &item) in items.iter().filter_map(|item| Some((key(side, *item)?, item))) {
            let place = *places.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Default::default);
            groups[place][side].push(item);
        }
    }
    groups.retain(|group| !only_unique || group.iter().all(|items| items.len() == 1));
    groups.into_iter().flat_map(|[old, new]| old.into_iter().zip(new).map(<[T; 2]>::from)).collect()
}

fn hash(value: impl Hash) -> u64 {
    // Sums of these must not collide, so the bits are mixed once more.
    let plain = FxBuildHasher.hash_one(value);
    (plain ^ plain >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1
}

/// What a node can be told by. Each is zero where it has nothing of the kind.
#[derive(Clone, Copy, Default)]
struct Signs {
    name: u64,
    shape: u64,
    /// Its shape, and the names and contents of all below it.
    content: u64,
    local: u64,
    world: u64,
}

/// The same however its vertices and polygons are ordered.
fn shape_of(mesh: &Mesh) -> u64 {
    let corners = mesh.corners_by_slot().flat_map(|(_, corners)| corners);
    corners.fold(1, |sum, &corner| {
        sum.wrapping_add(hash((mesh.positions[corner as usize] + 0.0).to_array().map(f32::to_bits)))
    })
}

fn signs_of(scene: &SceneData, is_baked: bool) -> Vec<Signs> {
    let rounded = |place: DAffine3| hash(place.to_cols_array().map(|entry| (entry * 1e4).round() as i64));
    let (ids, mut shapes) = (Vec::from_iter(scene.subtrees(&roots_of(scene)).map(|(id, _)| id)), FxHashMap::default());
    let mut signs = vec![Signs::default(); scene.nodes.len()];
    for (&id, world) in ids.iter().zip(scene.world_transforms(&ids)).rev() {
        let Some(node) = scene.node(id) else { continue };
        let (shape, world) = match node.mesh() {
            // Baking has changed every vertex, but not how many triangles there are, nor where they stand.
            Some(mesh) if is_baked => {
                let ends = mesh
                    .triangles
                    .iter()
                    .flatten()
                    .copied()
                    .chain(mesh.points.vertices())
                    .map(|corner| mesh.position(corner));
                let middle = ends.clone().sum::<glam::DVec3>() / ends.count().max(1) as f64 + mesh.offset;
                (
                    hash(mesh.element_count()),
                    hash(world.transform_point3(middle).to_array().map(|along| (along * 1e3).round() as i64)),
                )
            }
            Some(mesh) => (*shapes.entry(mesh.id).or_insert_with(|| shape_of(mesh)), rounded(world)),
            None => (u64::from(node.camera.is_some()) + 2 * u64::from(node.light.is_some()), rounded(world)),
        };
        let below =
            node.children.iter().map(|child| &signs[child.index()]).map(|child| hash((child.name, child.content)));
        let is_named = !node.name.is_empty() && scene.home.stand_in_name.as_ref() != Some(&node.name);
        signs[id.index()] = Signs {
            name: if is_named { hash(&node.name) } else { 0 },
            shape,
            content: below.fold(shape, u64::wrapping_add),
            local: if is_baked { world } else { rounded(node.transform.matrix()) },
            world,
        };
    }
    signs
}

/// Of all scenes, and of none.
fn roots_of(scene: &SceneData) -> Vec<NodeId> {
    scene.all_nodes().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id).collect()
}

/// Whether no other single may have the key, and the key.
type Rule = (bool, fn(&Signs) -> Option<[u64; 3]>);

/// For the children of two that are matched.
const SURE_SIBLINGS: &[Rule] = &[
    (false, |own| Some([own.name, own.content, own.local])),
    (true, |own| (own.name != 0).then_some([own.name, 0, 0])),
];
/// For what has moved in the tree, or has another name.
const SURE_ANYWHERE: &[Rule] = &[
    (true, |own| (own.name != 0).then_some([own.name, 0, 0])),
    (false, |own| (own.name | own.content != 0).then_some([own.name, own.content, own.world])),
    (false, |own| (own.content != 0).then_some([own.content, own.world, 0])),
];
const LIKELY_SIBLINGS: &[Rule] = &[
    (false, |own| Some([own.name, own.content, 0])),
    (false, |own| Some([own.name, own.shape.min(1), own.local])),
    (false, |own| Some([own.shape, own.local, 0])),
    (false, |own| Some([own.name, own.shape.min(1), 0])),
];
const LIKELY_ANYWHERE: &[Rule] = &[
    (false, |own| (own.name != 0).then_some([own.name, own.content, 0])),
    (false, |own| (own.name != 0).then_some([own.name, 0, 0])),
];

struct Matcher<'a> {
    scenes: [&'a SceneData; 2],
    signs: [Vec<Signs>; 2],
    partners: [Vec<Option<NodeId>>; 2],
    /// In the order in which they were found.
    pairs: Vec<[NodeId; 2]>,
}

/// In the order of the new nodes.
pub(super) fn nodes(&Comparison { scenes, kinship, is_baked, .. }: &Comparison) -> Vec<[NodeId; 2]> {
    if kinship == Kinship::Versions {
        return scenes[NEW]
            .all_nodes()
            .filter(|&(id, _)| scenes[OLD].node(id).is_some())
            .map(|(id, _)| [id; 2])
            .collect();
    }
    let mut matcher = Matcher {
        scenes,
        signs: scenes.map(|scene| signs_of(scene, is_baked)),
        partners: scenes.map(|scene| vec![None; scene.nodes.len()]),
        pairs: Vec::new(),
    };
    let all = scenes.map(|scene| Vec::from_iter(scene.all_nodes().map(|(id, _)| id)));
    matcher.match_siblings(SURE_SIBLINGS, None);
    for rule in SURE_ANYWHERE {
        let before = matcher.pairs.len();
        matcher.apply(rule, all.each_ref().map(Vec::as_slice));
        matcher.match_siblings(SURE_SIBLINGS, Some(before));
    }
    matcher.match_parents();
    let of_siblings = [SURE_SIBLINGS, LIKELY_SIBLINGS].concat();
    matcher.match_siblings(&of_siblings, None);
    let before = matcher.pairs.len();
    for rule in LIKELY_ANYWHERE {
        matcher.apply(rule, all.each_ref().map(Vec::as_slice));
    }
    // A shape that no other node has, and after that the only mesh of each file.
    let with_meshes = [OLD, NEW].map(|side| {
        Vec::from_iter(scenes[side].all_nodes().filter(|(_, node)| node.model.is_some()).map(|(id, _)| id))
    });
    matcher.take(by_key(with_meshes.clone(), true, |side, id| Some(matcher.signs[side][id.index()].shape)));
    matcher.take(by_key(with_meshes, true, |_, _| Some(())));
    matcher.match_siblings(&of_siblings, Some(before));
    matcher.pairs.sort_unstable_by_key(|pair| pair[NEW]);
    matcher.pairs
}

impl Matcher<'_> {
    fn is_single(&self, side: usize, id: NodeId) -> bool {
        self.partners[side][id.index()].is_none()
    }

    /// Those of which both are still single.
    fn take(&mut self, pairs: impl IntoIterator<Item = [NodeId; 2]>) {
        for pair @ [old, new] in pairs {
            if self.is_single(OLD, old) && self.is_single(NEW, new) {
                self.partners[OLD][old.index()] = Some(new);
                self.partners[NEW][new.index()] = Some(old);
                self.pairs.push(pair);
            }
        }
    }

    fn apply(&mut self, &(only_unique, key): &Rule, nodes: [&[NodeId]; 2]) {
        let singles =
            [OLD, NEW].map(|side| nodes[side].iter().copied().filter(|&id| self.is_single(side, id)).collect());
        self.take(by_key(singles, only_unique, |side, id| key(&self.signs[side][id.index()])));
    }

    /// Down from the pairs that were found after so many, or with `None` from the roots and all pairs.
    fn match_siblings(&mut self, rules: &[Rule], from: Option<usize>) {
        let (scenes, mut next) = (self.scenes, from.unwrap_or(0));
        if from.is_none() {
            let roots = scenes.map(roots_of);
            for rule in rules {
                self.apply(rule, roots.each_ref().map(Vec::as_slice));
            }
        }
        while let Some(&pair) = self.pairs.get(next) {
            let children = [OLD, NEW].map(|side| scenes[side].node(pair[side]).map_or(&[][..], |node| &node.children));
            for rule in rules.iter().filter(|_| children.iter().all(|own| !own.is_empty())) {
                self.apply(rule, children);
            }
            next += 1;
        }
    }

    /// Two singles that have the same child are one node under another name.
    fn match_parents(&mut self) {
        let mut next = 0;
        while let Some(&[old, new]) = self.pairs.get(next) {
            self.take(self.scenes[OLD].parent(old).zip(self.scenes[NEW].parent(new)).map(<[NodeId; 2]>::from));
            next += 1;
        }
    }
}
