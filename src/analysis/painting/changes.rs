//! Tints what has changed, and shows the old version as a ghost.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::{Colored, Painting, ramp, with_colors};
use crate::analysis::diff::is_same_place;
use crate::analysis::{ChangeKind, Diff, Reshaped};
use crate::scene::{MaterialId, Mesh, MeshData, NodeId, Owner, Paint, Scene, linear_from_bytes};
use crate::world::Stage;

/// Each is a see-through draw of its own.
const MOST_GHOSTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tint {
    Added,
    Changed,
    Removed,
    /// Where something that has changed was before.
    Old,
}

impl Tint {
    pub fn srgb(self) -> [u8; 3] {
        [[88, 200, 112], [244, 190, 72], [236, 84, 84], [150, 180, 230]][self as usize]
    }
}

pub(crate) struct ChangeColors {
    pub tints: BTreeMap<NodeId, Tint>,
    /// The old scene, which has the ghosts.
    pub old: Stage,
    pub ghosts: Vec<(Arc<Mesh>, DAffine3, Tint)>,
    surfaces: Vec<Colored>,
    /// The distance that the ramp ends at, if a surface has moved.
    pub farthest: Option<f64>,
}

impl ChangeColors {
    pub fn is_empty(&self) -> bool {
        self.tints.is_empty() && self.ghosts.is_empty()
    }

    pub fn of(diff: &Diff, [old, new]: [&Scene; 2]) -> Self {
        let (mut tints, mut haunted, users) = (BTreeMap::new(), Vec::new(), new.nodes_by_material());
        for change in &diff.changes {
            match change.subject {
                (Owner::Node, node) if change.is_gone => haunted.push((NodeId::at(node), Tint::Removed, None)),
                (Owner::Node, node) if change.is_whole() && change.change == ChangeKind::Added => {
                    _ = tints.insert(NodeId::at(node), Tint::Added)
                }
                (Owner::Node, node) => _ = tints.insert(NodeId::at(node), Tint::Changed),
                (Owner::Material, material) if !change.is_whole() => {
                    for &node in users.get(&MaterialId::at(material)).into_iter().flatten() {
                        tints.entry(node).or_insert(Tint::Changed);
                    }
                }
                _ => {}
            }
        }
        let reshaped: FxHashMap<_, _> = diff.reshaped.iter().map(|own| (own.node, own)).collect();
        let worlds = [(old, 0), (new, 1)].map(|(scene, side)| {
            scene.world_transforms(&Vec::from_iter(diff.node_pairs.iter().map(|pair| pair[side])))
        });
        for (place, &[was, is]) in diff.node_pairs.iter().enumerate() {
            let has_moved = !diff.is_baked && !is_same_place(&worlds[0][place], &worlds[1][place]);
            if has_moved || reshaped.contains_key(&is) {
                tints.entry(is).or_insert(Tint::Changed);
                haunted.push((was, Tint::Old, reshaped.get(&is).copied().filter(|_| !has_moved)));
            }
        }
        let (old, mut ghosts, mut remains) = (Stage::new(old.clone()), Vec::new(), FxHashMap::default());
        for (node, tint, reshaped) in haunted {
            for instance in old.instances_of(node).take(MOST_GHOSTS - ghosts.len()) {
                let whole = &instance.model.mesh;
                let part =
                    reshaped.map(|own| remains.entry(own.identity().0).or_insert_with(|| left_behind(whole, own)));
                ghosts.push((part.map_or(whole.clone(), |part| part.clone()), instance.world_from_mesh, tint));
            }
        }
        ghosts.retain(|(mesh, ..)| mesh.element_count() > 0);
        let farthest = diff
            .changes
            .iter()
            .filter(|change| change.parts == ["shape"])
            .filter_map(|change| change.deviation)
            .reduce(f64::max);
        let (ramp, mut made) = (ramp(), FxHashMap::default());
        let surfaces = diff.reshaped.iter().filter_map(|reshaped| {
            let (mesh, farthest) =
                (new.node(reshaped.node)?.mesh().filter(|mesh| mesh.id == reshaped.mesh)?, farthest?);
            let colors =
                || (0..mesh.positions.len()).map(|vertex| ramp(1.0 - reshaped.distance(vertex) / farthest)).collect();
            let colored = made.entry(reshaped.identity()).or_insert_with(|| with_colors(mesh, colors()));
            Some(Colored { node: reshaped.node, original: mesh.id, mesh: colored.clone() })
        });
        Self { surfaces: surfaces.collect(), tints, old, ghosts, farthest }
    }
}

/// Only the triangles that the new surface has left, since the others would flicker on it.
fn left_behind(old: &Mesh, reshaped: &Reshaped) -> Arc<Mesh> {
    let triangles = old.triangles.iter().filter(|corners| corners.iter().any(|&corner| reshaped.has_left(corner)));
    let (positions, triangles) = (old.positions.clone(), triangles.copied().collect());
    Arc::new(Mesh::new(MeshData { offset: old.offset, positions, triangles, ..MeshData::default() }))
}

impl Painting {
    pub fn changes(&mut self, colors: &ChangeColors) {
        for (&node, tint) in &colors.tints {
            self.repaint(node, Paint::Tint, linear_from_bytes(tint.srgb()).extend(1.0), None);
        }
        for colored in &colors.surfaces {
            self.color(colored);
        }
        for (mesh, world, tint) in &colors.ghosts {
            let material = self.material(
                Paint::Tint,
                linear_from_bytes(tint.srgb()).extend(if *tint == Tint::Removed { 0.45 } else { 0.25 }),
                false,
            );
            let slots = mesh.corners_by_slot().map(|(slot, _)| slot as usize + 1).max().unwrap_or(1);
            self.add(mesh.clone(), *world, vec![material; slots]);
        }
    }
}
