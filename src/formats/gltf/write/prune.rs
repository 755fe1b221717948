//! Drops what the edits left unused, and mends every reference.

use serde_json::{Value, json};

use super::document::Gltf;
use super::references::{Kind, PerKind};
use super::roots::Roots;
use super::trim;
use super::unknown::Unknown;
use crate::formats::Warnings;

use crate::scene::{AnimationId, NodeId};

/// The index of an imported file's node that was not imported.
pub(super) const NOWHERE: usize = u32::MAX as usize;
/// A PNG of one clear pixel.
const BLANK_IMAGE: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=";

/// The new number of each that is still there.
pub(super) struct Numbers {
    pub nodes: Vec<Option<NodeId>>,
    pub animations: Vec<Option<AnimationId>>,
}

pub(super) fn prune(document: &mut Gltf, roots: &Roots, unknown: &Unknown, warnings: &Warnings) -> Numbers {
    let (Roots { alive, gone, spared, deleted, .. }, keep_numbering) = (roots, !unknown.numbers.is_empty());
    let mut kept = roots.kept(document, unknown);
    for &(kind, index) in deleted.iter().filter(|&&(kind, index)| kept[kind as usize][index]) {
        warnings.add(format!(
            "{}[{index}] was deleted, but stays in the file for an extension that may name it",
            kind.path().join(".")
        ));
    }
    for index in (0..alive.len()).filter(|&node| !alive[node] && kept[Kind::Node as usize][node]) {
        warnings.add(format!("nodes[{index}] was deleted, but an extension names it: an empty node takes its place"));
    }
    if !(kept.iter().flatten().all(|&kept| kept) && document.holed.is_empty()) && unknown.buffers.is_empty() {
        trim::trim(document, &kept, keep_numbering);
    }
    let (mut placeholders, animation_count) = (0, document.count(Kind::Animation));
    for kind in Kind::ALL.into_iter().filter(|_| keep_numbering) {
        for index in 0..spared[kind as usize].len() {
            if !kept[kind as usize][index]
                && let Some(placeholder) = placeholder(kind, document, &mut kept)
            {
                *document.item(kind, index) = placeholder;
                kept[kind as usize][index] = true;
                placeholders += 1;
            }
        }
    }
    document.seal();
    if placeholders > 0 {
        let names = unknown.names();
        warnings
            .add(format!("what was deleted leaves empty placeholders, to keep the numbering that {names} may rely on"));
    }
    let new_indices = Kind::ALL.map(|kind| {
        let (flags, mut next) = (&mut kept[kind as usize], 0..);
        flags.resize(document.count(kind), true);
        flags
            .contains(&false)
            .then(|| flags.iter().map(|&kept| if kept { next.next() } else { None }).collect::<Vec<_>>())
    });
    if new_indices.iter().any(Option::is_some) {
        document.renumber(&new_indices);
    }
    let new_number =
        |kind: Kind, index: usize| new_indices[kind as usize].as_ref().map_or(Some(index), |new| new[index]);
    let node = |index| new_number(Kind::Node, index).filter(|_| alive[index]).map(NodeId::at);
    let animation = |index| new_number(Kind::Animation, index).filter(|_| !gone.contains(&index)).map(AnimationId::at);
    Numbers { nodes: (0..alive.len()).map(node).collect(), animations: (0..animation_count).map(animation).collect() }
}

/// The least that is valid in an item's place. Buffers need none: they are merged anyway when they change.
fn placeholder(kind: Kind, document: &mut Gltf, kept: &mut PerKind<Vec<bool>>) -> Option<Value> {
    let mut zeros = |width: usize| {
        let (name, zero) = (if width == 1 { "SCALAR" } else { "VEC3" }, vec![0; width]);
        document
            .push(Kind::Accessor, json!({"componentType": 5126, "count": 1, "type": name, "min": zero, "max": zero}))
    };
    Some(match kind {
        Kind::Mesh => json!({"primitives": [{"attributes": {"POSITION": zeros(3)}, "mode": 0}]}),
        Kind::Animation => {
            json!({"channels": [{"sampler": 0, "target": {"path": "scale"}}], "samplers": [{"input": zeros(1), "output": zeros(3)}]})
        }
        Kind::Accessor => json!({"componentType": 5126, "count": 1, "type": "SCALAR"}),
        Kind::Image => json!({"uri": BLANK_IMAGE}),
        Kind::Skin => json!({"joints": [kept[Kind::Node as usize].iter().position(|&kept| kept)?]}),
        Kind::Camera => json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}),
        Kind::Light => json!({"type": "point", "intensity": 0}),
        Kind::View => {
            let (buffer, offset) = document.append(&[0; 4]);
            json!({"buffer": buffer, "byteOffset": offset, "byteLength": 4})
        }
        Kind::Buffer | Kind::Variant => return None,
        Kind::Scene | Kind::Node | Kind::Material | Kind::Texture | Kind::Sampler => json!({}),
    })
}
