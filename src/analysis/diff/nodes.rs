//! The rows for nodes: their place in the tree and the world, their shapes, and what they hold.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use super::distance::Placed;
use super::shape::{ShapeChange, Version};
use super::{Comparison, Kinship, NEW, OLD, Pair};
use crate::analysis::Cancel;
use crate::analysis::memo::{Memo, Stretch};
use crate::geom::is_flat;
use crate::scene::{Mesh, Node, NodeId, Owner, Property, SceneData};

/// The ids of two meshes, and a hash of how they are placed.
pub(super) type ShapeKey = [u64; 3];
/// For a pair of nodes with different meshes: how those differ, and the factor that takes that into the world.
pub(super) type Reshaping = Option<(Arc<ShapeChange>, f64)>;

/// Far from the origin a small move is still one, though f32 would hide it.
fn is_same_point(a: DVec3, b: DVec3) -> bool {
    let size = a.abs().max(b.abs()).max_element();
    a.abs_diff_eq(b, (size * 2e-7).min(1e-4).max(size * 1e-14) + 1e-12)
}

fn is_same_linear(a: DMat3, b: DMat3) -> bool {
    (0..3).all(|axis| a.col(axis).abs_diff_eq(b.col(axis), 1e-6 * a.col(axis).length()))
}

pub(in crate::analysis) fn is_same_place(a: &DAffine3, b: &DAffine3) -> bool {
    is_same_point(a.translation, b.translation) && is_same_linear(a.matrix3, b.matrix3)
}

fn path_of(scene: &SceneData, id: NodeId) -> String {
    let mut names: Vec<_> = scene.lineage(id).map(|id| scene.label(id)).collect();
    names.reverse();
    names.join("/")
}

impl<'a> Comparison<'a> {
    pub(super) fn both(&self, [old, new]: [NodeId; 2]) -> Option<[&'a Node; 2]> {
        Some([self.scenes[OLD].node(old)?, self.scenes[NEW].node(new)?])
    }

    pub(super) fn new_node(&self, old: NodeId) -> Option<NodeId> {
        self.new_of.get(&(Owner::Node, old.index())).copied().map(NodeId::at)
    }

    fn weights(&self, nodes: [&Node; 2]) -> [Vec<f64>; 2] {
        [OLD, NEW].map(|side| self.scenes[side].weights(nodes[side]))
    }

    /// The old one is given the new one's morph weights, which have a row of their own.
    fn meshes(&self, nodes: [&Node; 2]) -> Option<[Arc<Mesh>; 2]> {
        let (old, new) = (nodes[OLD].model.as_ref()?, nodes[NEW].model.as_ref()?);
        let [was, is] = self.weights(nodes);
        let more: Vec<_> = was.iter().zip(&is).map(|(&was, &is)| is as f32 - was as f32).collect();
        let entry = old.entry.filter(|_| was.len() == is.len() && was != is && !self.is_baked);
        let morphed = entry.and_then(|entry| self.scenes[OLD].meshes[entry.index()].morphed(&old.mesh, &more).ok());
        Some([morphed.map_or(old.mesh.clone(), Arc::new), new.mesh.clone()])
    }

    /// Where transforms have rows of their own, both meshes stand under the new one, so that a move is no new shape.
    pub(super) fn shapes(
        &self,
        pairs: &[[NodeId; 2]],
        known: &Memo<ShapeKey, ShapeChange>,
        cancel: &Cancel,
    ) -> (Memo<ShapeKey, ShapeChange>, Vec<Reshaping>) {
        let worlds = self.scenes[NEW].world_transforms(&Vec::from_iter(pairs.iter().map(|pair| pair[NEW])));
        let task = |(&ids, world): (&[NodeId; 2], DAffine3)| {
            let nodes = self.both(ids)?;
            let meshes = self.meshes(nodes).filter(|[old, new]| old.id != new.id)?;
            let skinned = self.scenes[NEW]
                .working_skin(nodes[NEW])
                .map(|_| self.scenes[NEW].placing(ids[NEW]).matrix(&meshes[NEW], 0));
            let linear = Some(skinned.unwrap_or(world).matrix3).filter(|linear| !is_flat(linear));
            let stretch = Stretch::of(linear.filter(|_| !self.is_baked).unwrap_or(DMat3::IDENTITY));
            let places = [OLD, NEW].map(|side| {
                let world =
                    if self.is_baked { nodes[side].transform.matrix() } else { DAffine3::from_mat3(stretch.unit) };
                world * DAffine3::from_translation(meshes[side].offset)
            });
            let near_origin = DAffine3::from_translation(-places[NEW].translation);
            let placing = self.is_baked.then(|| places.map(|place| place.to_cols_array().map(f64::to_bits)));
            let key = [meshes[OLD].id, meshes[NEW].id, FxBuildHasher.hash_one((stretch.key, placing))];
            Some((key, stretch.scale, (ids, meshes, places.map(|place| near_origin * place))))
        };
        let tasks: Vec<_> = pairs.iter().zip(worlds).map(task).collect();
        let shapes =
            known.renewed(tasks.iter().flatten().map(|(key, _, input)| (*key, input)), |(ids, meshes, places)| {
                let version = |side: usize| {
                    let (scene, joints) = (self.scenes[side], self.scenes[side].joints_of(ids[side]).iter());
                    let entry = scene.node(ids[side]).and_then(|node| node.model.as_ref()?.entry);
                    Version {
                        placed: Placed { mesh: &meshes[side], place: places[side] },
                        entry: entry.map(|entry| &scene.meshes[entry.index()].content),
                        joints: joints
                            .map(|&joint| if side == OLD { self.new_node(joint) } else { Some(joint) })
                            .collect(),
                    }
                };
                ShapeChange::between(&[OLD, NEW].map(version), self.is_baked, cancel)
            });
        let reshapings = tasks
            .iter()
            .map(|task| task.as_ref().and_then(|(key, scale, _)| Some((shapes.get(*key)?.clone(), *scale))));
        let reshapings = reshapings.collect();
        (shapes, reshapings)
    }

    pub(super) fn nodes(&mut self, pairs: &[[NodeId; 2]], reshapings: &[Reshaping]) {
        self.push_singles(Owner::Node, |_, _, _| false);
        for (&ids, reshaping) in pairs.iter().zip(reshapings) {
            let (Some(nodes), pair) = (self.both(ids), (Owner::Node, ids.map(NodeId::index))) else { continue };
            self.node_name(pair, nodes);
            if !self.is_baked {
                self.placement(pair, ids, nodes);
            }
            for (property, flags) in [
                (Property::Visible, nodes.map(|node| !node.hidden)),
                (Property::Selectable, nodes.map(|node| !node.locked)),
            ] {
                if flags[OLD] != flags[NEW] {
                    self.push_value(pair, property.spec().path, flags.map(|flag| Some(flag.into())));
                }
            }
            if nodes[OLD].properties != nodes[NEW].properties || nodes.iter().any(|node| node.has_own_data()) {
                self.properties(pair, &[&["weights"]]);
            }
            self.model(pair, nodes, reshaping);
            self.held(pair, "camera", Owner::Camera, nodes.map(|node| node.camera.map(|camera| camera.index())));
            self.held(
                pair,
                "extensions/KHR_lights_punctual",
                Owner::Light,
                nodes.map(|node| node.light.map(|light| light.index())),
            );
            self.held(pair, "skin", Owner::Skin, nodes.map(|node| node.skin.map(|skin| skin.index())));
            self.instances(pair, nodes);
        }
    }

    /// A name that a file's own name stands in for, or that a writer made up, is none.
    fn node_name(&mut self, pair: Pair, nodes: [&Node; 2]) {
        let is_made_up = |side: usize| {
            self.scenes[side].home.stand_in_name.as_ref() == Some(&nodes[side].name)
                || (self.is_baked && nodes[side].name.is_empty())
        };
        if nodes[OLD].name != nodes[NEW].name
            && (self.kinship == Kinship::Versions || !(is_made_up(OLD) || is_made_up(NEW)))
        {
            self.push_value(pair, "name", nodes.map(|node| Some(node.name.as_str().into())));
        }
    }

    /// A move in the tree that keeps the node's place in the world is one row.
    fn placement(&mut self, pair: Pair, ids: [NodeId; 2], nodes: [&Node; 2]) {
        if nodes[OLD].parent.map(|parent| self.new_node(parent)) != nodes[NEW].parent.map(Some) {
            let paths =
                [OLD, NEW].map(|side| Some(json!(nodes[side].parent.map(|parent| path_of(self.scenes[side], parent)))));
            self.push_value(pair, "parent", paths);
            let [was, is] = [OLD, NEW].map(|side| self.scenes[side].world_from_local(ids[side]));
            if is_same_place(&was, &is) {
                return;
            }
        }
        let matrices @ [was, is] = nodes.map(|node| node.transform.matrix());
        if !is_same_point(was.translation, is.translation) {
            self.push_value(pair, "translation", matrices.map(|matrix| Some(json!(matrix.translation))));
        }
        if is_same_linear(was.matrix3, is.matrix3) {
            return;
        }
        if nodes.iter().any(|node| node.transform.is_sheared()) {
            self.push_value(pair, "matrix", matrices.map(|matrix| Some(json!(DMat4::from(matrix)))));
            return;
        }
        let [(_, was_turned, was_scaled), (_, turned, scaled)] = nodes.map(|node| node.transform.parts());
        let turn = |rotation: DQuat| DMat3::from_quat(rotation.normalize());
        if !is_same_linear(turn(was_turned), turn(turned)) {
            self.push_value(pair, "rotation", [was_turned, turned].map(|rotation| Some(json!(rotation))));
        }
        if !is_same_linear(DMat3::from_diagonal(was_scaled), DMat3::from_diagonal(scaled)) {
            self.push_value(pair, "scale", [was_scaled, scaled].map(|scale| Some(json!(scale))));
        }
    }

    fn model(&mut self, pair: Pair, nodes: [&Node; 2], reshaping: &Reshaping) {
        let entries = nodes.map(|node| node.model.as_ref().and_then(|model| model.entry).map(|entry| entry.index()));
        let [Some(old), Some(new)] = nodes.map(|node| node.model.as_ref()) else {
            return self.held(pair, "mesh", Owner::Mesh, entries);
        };
        let (weights, before) = (self.weights(nodes), self.changes.len());
        let is_other = weights[OLD].iter().zip(&weights[NEW]).any(|(&was, &is)| !super::values::is_close(was, is));
        if is_other {
            self.push_value(pair, "weights", weights.map(|list| Some(list.into())));
        }
        self.dress(pair, [old, new], reshaping);
        if let Some((shape, scale)) = reshaping {
            // A save writes an edited mesh anew, also if it is the same surface.
            let is_merged = entries[NEW]
                .is_some_and(|entry| entries[OLD] != Some(entry) && entry < self.scenes[OLD].count(Owner::Mesh));
            let is_rewritten = self.kinship == Kinship::Versions
                && !is_merged
                && self.changes.len() == before
                && self.weights(nodes)[OLD] == self.weights(nodes)[NEW];
            let parts = match shape.deviation {
                Some(_) if shape.distances.is_empty() => vec!["polygons"],
                Some(_) => vec!["shape"],
                None if shape.attributes.is_empty() && is_rewritten => vec!["vertices"],
                None => shape.attributes.clone(),
            };
            if !parts.is_empty() {
                let row = self.push_value(pair, "mesh", [None, None]);
                row.deviation = Some(shape.deviation.unwrap_or(0.0) * scale);
                row.parts = parts;
            }
        }
        if !self.is_baked {
            self.held(pair, "mesh", Owner::Mesh, entries);
        }
    }

    /// For an item that a node has at `path`.
    fn held(&mut self, holder: Pair, path: &str, owner: Owner, indices: [Option<usize>; 2]) {
        let [Some(old), Some(new)] = indices else {
            let labels = [OLD, NEW]
                .map(|side| indices[side].map(|index| Value::from(self.scenes[side].item_label(owner, index))));
            if labels.iter().any(Option::is_some) {
                self.push_value(holder, path, labels);
            }
            return;
        };
        let pair = (owner, [old, new]);
        self.new_of.entry((owner, old)).or_insert(new);
        match owner {
            _ if self.compared.contains(&pair) => return,
            Owner::Skin => self.skin(pair),
            Owner::Mesh => self.primitives(pair),
            _ => {}
        }
        self.properties(pair, &[&["weights"], &["skeleton"], &["inverseBindMatrices"]]);
    }

    fn skin(&mut self, pair @ (_, indices): Pair) {
        let skins = [OLD, NEW].map(|side| &self.scenes[side].skins[indices[side]]);
        let [was, is] = [OLD, NEW].map(|side| {
            let joints =
                skins[side].joints.iter().map(|&joint| if side == OLD { self.new_node(joint) } else { Some(joint) });
            let mut binds: Vec<_> = joints.zip(&skins[side].joint_from_mesh).collect();
            binds.sort_by_key(|&(joint, _)| joint);
            binds
        });
        if !was.iter().map(|bind| bind.0).eq(is.iter().map(|bind| bind.0)) {
            let names = [OLD, NEW]
                .map(|side| Some(skins[side].joints.iter().map(|&joint| self.scenes[side].label(joint)).collect()));
            self.push_value(pair, "joints", names);
        } else if !was.iter().zip(is).all(|(was, is)| is_same_place(was.1, is.1)) {
            self.push_value(pair, "inverseBindMatrices", [None, None]).parts = vec!["bind pose"];
        }
    }

    /// Their extras and unknown extensions, where both have as many.
    fn primitives(&mut self, pair @ (_, indices): Pair) {
        let [old, new] = [OLD, NEW].map(|side| &self.scenes[side].meshes[indices[side]].unread);
        let is_reordered = old.iter().all(|own| new.iter().any(|theirs| theirs.properties == own.properties));
        for (index, (old, new)) in
            old.iter().zip(new).enumerate().filter(|_| old.len() == new.len() && (old.len() == 1 || !is_reordered))
        {
            self.values(pair, &["primitives", &index.to_string()], [old.properties.json(), new.properties.json()]);
        }
    }

    fn instances(&mut self, pair: Pair, nodes: [&Node; 2]) {
        let lists @ [old, new] = nodes.map(|node| node.gpu_instances.as_deref());
        let is_same = |(old, new): (&Vec<DAffine3>, &Vec<DAffine3>)| {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_same_place(a, b))
        };
        if old != new && !old.zip(new).is_some_and(is_same) {
            self.push_value(pair, "extensions/EXT_mesh_gpu_instancing", lists.map(|list| Some(list?.len().into())))
                .parts = vec!["instances"];
        }
    }
}
