//! Renaming one thing, or many nodes by a pattern.

use super::Operation;
use crate::scene::{Edit, FreshNames, ItemKey, NodeId, Pointer, SceneData};

pub(crate) fn rename(node: NodeId, name: String) -> Operation {
    Operation::new("Rename", [Edit::Rename(node, name)])
}

/// Names for the first `count` nodes, by a pattern in which `*` is a node's old name and a run of `#` its place among them.
/// Without either, they count on from the pattern.
pub(crate) fn names_by_pattern(scene: &SceneData, nodes: &[NodeId], pattern: &str, count: usize) -> Vec<String> {
    if !pattern.contains(['*', '#']) {
        let mut fresh = FreshNames::without(scene, [pattern], &nodes.iter().copied().collect());
        return (0..count).map(|_| fresh.take(pattern)).collect();
    }
    let letters: Vec<_> = pattern.chars().collect();
    let name = |(&node, number): (&NodeId, usize)| {
        let spell = |run: &[char]| match run[0] {
            '#' => format!("{number:0width$}", width = run.len()),
            '*' => scene.name(node).to_owned(),
            letter => letter.to_string(),
        };
        letters.chunk_by(|a, b| (*a, *b) == ('#', '#')).map(spell).collect()
    };
    nodes.iter().zip(1..=count).map(name).collect()
}

pub(crate) fn rename_all(scene: &SceneData, nodes: &[NodeId], names: Vec<String>) -> Operation {
    let changed = nodes.iter().zip(names).filter(|(node, name)| scene.name(**node) != name);
    Operation::new("Rename", changed.map(|(&node, name)| Edit::Rename(node, name)))
}

pub(crate) fn rename_item((owner, index): ItemKey, name: String) -> Operation {
    let pointer = Pointer::to(owner, index).key("name");
    Operation::new("Rename", [if name.is_empty() { Edit::Unset(pointer) } else { Edit::Set(pointer, name.into()) }])
}
