//! Compares two meshes, whatever the order of their vertices and polygons.

use std::collections::BTreeSet;

use glam::Vec3;
use rayon::prelude::*;

use super::distance::Placed;
use super::values::is_close;
use super::{NEW, OLD};
use crate::analysis::Cancel;
use crate::geom::{ROUNDING, largest_stretch};
use crate::scene::{Mesh, MeshEntry, NodeId, WHITE};

#[derive(Default)]
pub(super) struct ShapeChange {
    /// `None` if the surface is the same, and faces the same way.
    pub deviation: Option<f64>,
    /// Of each new vertex from the old surface. Empty if all are on it.
    pub distances: Vec<f32>,
    /// With those: whether each old vertex is off the new surface.
    pub is_left_behind: Vec<bool>,
    /// The values of vertices that differ, on the same surface.
    pub attributes: Vec<&'static str>,
    /// Each old material slot with each new one that some of its polygons are in. Empty if the surface differs.
    pub slots: Vec<[u32; 2]>,
}

pub(super) struct Version<'a> {
    pub placed: Placed<'a>,
    pub entry: Option<&'a MeshEntry>,
    /// As nodes of the new scene.
    pub joints: Vec<Option<NodeId>>,
}

fn slot_of(mesh: &Mesh, element: usize) -> u32 {
    let (triangles, lines) = (mesh.triangles.len(), mesh.lines.len());
    match element {
        _ if element < triangles => mesh.triangle_slots.of(element),
        _ if element < triangles + lines => mesh.line_slots.of(element - triangles),
        _ => mesh.point_slots.of(element - triangles - lines),
    }
}

impl ShapeChange {
    /// With `is_baked`, colours may have been through eight bits.
    pub fn between(versions: &[Version; 2], is_baked: bool, cancel: &Cancel) -> Self {
        let both @ [old, new] = versions.each_ref().map(|version| version.placed);
        let counts = both.map(|own| (own.mesh.triangles.len(), own.mesh.lines.len(), own.mesh.points.len()));
        if let Some(pairs) =
            (counts[OLD] == counts[NEW] && old.place == new.place).then(|| same_elements(both)).flatten()
        {
            let slots: BTreeSet<_> =
                pairs.iter().map(|pair| [OLD, NEW].map(|side| slot_of(both[side].mesh, pair[side].0))).collect();
            let corners = pairs
                .iter()
                .flat_map(|[old, new]| old.1.into_iter().zip(new.1))
                .map(|(old, new)| [old as usize, new as usize]);
            let attributes = differing_attributes(versions, corners, is_baked);
            return Self { attributes, slots: slots.into_iter().collect(), ..Self::default() };
        }
        let (distances, back) = (new.distances_to(old, cancel), old.distances_to(new, cancel));
        let deviation = distances.iter().chain(&back).copied().fold(0.0, f64::max);
        let noise = both.map(|own| {
            own.mesh.bounds.non_empty().map_or(0.0, |bounds| bounds.magnitude()) * largest_stretch(&own.place.matrix3)
        });
        let noise = noise[OLD].max(noise[NEW]) * ROUNDING;
        if deviation <= noise
            && counts[OLD] == counts[NEW]
            && let Some(slots) = slots_on_same_surface(both, noise)
        {
            let lists =
                both.map(|own| [own.mesh.normals.is_empty(), own.mesh.uvs[0].is_empty(), own.mesh.colors.is_empty()]);
            let attributes = (0..3).filter(|&list| lists[OLD][list] != lists[NEW][list]).map(|list| ATTRIBUTES[list]);
            return Self { attributes: attributes.collect(), slots, ..Self::default() };
        }
        let distances = distances.into_iter().filter(|_| deviation > noise).map(|distance| distance as f32).collect();
        let is_left_behind = back.into_iter().map(|distance| distance > noise).collect();
        Self { deviation: Some(deviation), distances, is_left_behind, ..Self::default() }
    }
}

/// An element's number, and its corners from the lowest on.
type Element = (usize, [u32; 3]);

/// Each old element with the new one that has the very same corners, if all have one.
fn same_elements(both: [Placed; 2]) -> Option<Vec<[Element; 2]>> {
    let key = |own: &Placed, &(element, corners): &Element| {
        let bits = corners.map(|corner| (own.mesh.positions[corner as usize] + 0.0).to_array().map(f32::to_bits));
        (element < own.mesh.triangles.len(), bits)
    };
    let turned = |own: &Placed, element: usize| {
        let [a, b, c] = own.element(element);
        let ways = if element < own.mesh.triangles.len() {
            [[a, b, c], [b, c, a], [c, a, b]]
        } else {
            [[a, b, b], [b, a, a], [a, b, b]]
        };
        ways.map(|corners| (element, corners)).into_iter().min_by_key(|way| key(own, way)).unwrap_or_default()
    };
    let mut lists = both.map(|own| {
        (0..own.mesh.element_count()).into_par_iter().map(|element| turned(&own, element)).collect::<Vec<_>>()
    });
    let agree = |[old, new]: &[Vec<Element>; 2]| {
        old.iter().zip(new).all(|(old, new)| key(&both[OLD], old) == key(&both[NEW], new))
    };
    if !agree(&lists) {
        for (list, own) in lists.iter_mut().zip(&both) {
            list.par_sort_by_cached_key(|element| key(own, element));
        }
    }
    agree(&lists).then(|| lists[OLD].iter().zip(&lists[NEW]).map(|(&old, &new)| [old, new]).collect())
}

/// For meshes whose vertices lie on each other: whether each triangle does too, and faces the same way.
fn slots_on_same_surface(both: [Placed; 2], noise: f64) -> Option<Vec<[u32; 2]>> {
    let mut slots = BTreeSet::new();
    for (side, other_side) in [(OLD, NEW), (NEW, OLD)] {
        let (own, other, indexed) = (both[side], both[other_side], both[other_side].indexed());
        // The facing of a sliver is all noise.
        let is_plain = |&element: &usize| {
            let [a, b, c] = own.corners(element);
            own.facing(element).length() > 4.0 * noise * (a.distance(b) + b.distance(c) + c.distance(a))
        };
        let lying_on = |element: usize| {
            let near = indexed.near(own.corners(element).iter().sum::<glam::DVec3>() / 3.0, 2.0 * noise).into_iter();
            let alike = near.filter(|&theirs| other.facing(theirs).dot(own.facing(element)) > 0.0);
            let theirs = alike.min_by_key(|theirs| theirs.abs_diff(element))?;
            let mut pair = [slot_of(own.mesh, element), slot_of(other.mesh, theirs)];
            pair.rotate_left(side);
            Some(pair)
        };
        slots.extend(
            (0..own.mesh.triangles.len())
                .into_par_iter()
                .filter(is_plain)
                .map(lying_on)
                .collect::<Option<BTreeSet<_>>>()?,
        );
    }
    Some(slots.into_iter().collect())
}

const ATTRIBUTES: [&str; 6] =
    ["normals", "texture coordinates", "colours", "skin weights", "vertex properties", "morph targets"];

/// A list that a mesh lacks counts as full of the value that stands in for it.
fn differing_attributes(
    versions: &[Version; 2],
    corners: impl Iterator<Item = [usize; 2]> + Clone,
    is_baked: bool,
) -> Vec<&'static str> {
    fn pair<T: Copy>(lists: [&[T]; 2], corner: [usize; 2], absent: T) -> [T; 2] {
        [OLD, NEW].map(|side| lists[side].get(corner[side]).copied().unwrap_or(absent))
    }
    let meshes = versions.each_ref().map(|version| version.placed.mesh);
    let any = |differs: &dyn Fn([usize; 2]) -> bool| corners.clone().any(differs);
    let normals = any(&|corner| {
        let [old, new] = pair(meshes.map(|mesh| &mesh.normals[..]), corner, Vec3::ZERO);
        old != new && !old.normalize_or_zero().abs_diff_eq(new.normalize_or_zero(), 1e-4)
    });
    let uvs = [0, 1].into_iter().any(|set| {
        any(&|corner| {
            let [old, new] = pair(meshes.map(|mesh| &mesh.uvs[set][..]), corner, glam::Vec2::ZERO);
            !old.abs_diff_eq(new, 2e-6 * old.abs().max_element().max(1.0))
        })
    });
    let colors = any(&|corner| {
        let [old, new] = pair(meshes.map(|mesh| &mesh.colors[..]), corner, WHITE);
        old.iter().zip(new).any(|(old, new)| old.abs_diff(new) > if is_baked { 400 } else { 1 })
    });
    let weights = |side: usize, vertex: usize| {
        let stated = meshes[side].influences.iter().flat_map(|set| set[vertex]).filter(|&(_, weight)| weight != 0.0);
        let mut all: Vec<_> =
            stated.map(|(joint, weight)| (versions[side].joints.get(usize::from(joint)), weight)).collect();
        all.sort_by_key(|&(joint, _)| joint);
        all
    };
    let skin = meshes.iter().any(|mesh| !mesh.influences.is_empty())
        && any(&|corner| {
            let [old, new] = [OLD, NEW].map(|side| weights(side, corner[side]));
            old.len() != new.len()
                || old.iter().zip(new).any(|(old, new)| old.0 != new.0 || (old.1 - new.1).abs() > 1e-4)
        });
    let [old, new] = meshes.map(|mesh| &mesh.attributes);
    let properties = old.fields().count() != new.fields().count()
        || old.fields().any(|field| {
            new.field(field.name()).is_none_or(|theirs| {
                any(&|corner| {
                    let (old, new) = (field.value(corner[OLD] as u32), theirs.value(corner[NEW] as u32));
                    old.to_bits() != new.to_bits() && !is_close(old, new)
                })
            })
        });
    let targets = versions
        .each_ref()
        .map(|own| own.entry.and_then(|entry| entry.targets.iter().map(Vec::len).max()).unwrap_or(0));
    let moves = |side: usize, target: usize| {
        let mut moves = vec![Vec3::ZERO; meshes[side].positions.len()];
        if let Some(Ok(deltas)) = versions[side].entry.map(|entry| entry.deltas(meshes[side], target)) {
            deltas.add_to(&mut moves, &mut [], 1.0);
        }
        moves
    };
    let morphs = targets[OLD] != targets[NEW]
        || (0..targets[OLD]).any(|target| {
            let [old, new] = [OLD, NEW].map(|side| moves(side, target));
            any(&|corner| !old[corner[OLD]].abs_diff_eq(new[corner[NEW]], 2e-6 * old[corner[OLD]].abs().max_element()))
        });
    let differs = [normals, uvs, colors, skin, properties, morphs];
    ATTRIBUTES.into_iter().zip(differs).filter(|&(_, differs)| differs).map(|(name, _)| name).collect()
}
