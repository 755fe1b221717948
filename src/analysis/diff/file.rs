//! The rows for the file as a whole: its own properties, its scenes, and what nothing uses.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Comparison, Kinship, NEW, OLD, Pair};
use crate::scene::property::remove;
use crate::scene::{NodeId, Owner, SceneData};

const ROOT: Pair = (Owner::Root, [0; 2]);

/// Those at the top of its glTF file that no table holds.
fn other_extensions(scene: &SceneData) -> Value {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Top {
        extensions: Value,
    }
    let top = scene.base.as_ref().and_then(|base| serde_json::from_slice::<Top>(&base.json).ok());
    let mut extensions = top.unwrap_or_default().extensions;
    for known in ["KHR_lights_punctual", "KHR_materials_variants"] {
        remove(&mut extensions, &[known]);
    }
    extensions
}

impl Comparison<'_> {
    pub(super) fn file(&mut self) {
        if self.kinship == Kinship::Versions {
            self.properties(ROOT, &[&["scene"]]);
        } else {
            self.properties(
                ROOT,
                &[&["scene"], &["asset", "generator"], &["asset", "version"], &["asset", "minVersion"]],
            );
            self.values(ROOT, &["extensions"], self.scenes.map(other_extensions).each_ref());
        }
        if !self.is_baked {
            self.scene_lists();
            self.unused();
        }
    }

    fn scene_lists(&mut self) {
        if !self.match_by_id_or_name(Owner::Scene) {
            let roots = |all: &Self, side: usize, index: usize| {
                let as_new = |&root: &NodeId| if side == OLD { all.new_node(root) } else { Some(root) };
                Some(BTreeSet::from_iter(all.scenes[side].scenes[index].iter().map(as_new)))
            };
            self.match_by(Owner::Scene, false, roots);
            self.match_by(Owner::Scene, false, |_, _, _| Some(()));
        }
        let (old, new) = self.scenes.into();
        // A node that has come, gone or moved in the tree has its own row.
        let pairs = old
            .all_nodes()
            .filter(|(_, node)| node.parent.is_none())
            .filter_map(|(id, _)| Some([id, self.new_node(id)?]));
        let lasting: Vec<_> = pairs.filter(|pair| new.parent(pair[NEW]).is_none()).collect();
        for indices in self.push_singles(Owner::Scene, |_, _, _| false) {
            self.properties((Owner::Scene, indices), &[]);
            let roots = [OLD, NEW].map(|side| BTreeSet::from_iter(self.scenes[side].scenes[indices[side]].iter()));
            if lasting.iter().any(|pair| roots[OLD].contains(&pair[OLD]) != roots[NEW].contains(&pair[NEW])) {
                let labels = [OLD, NEW]
                    .map(|side| Some(roots[side].iter().map(|&&root| self.scenes[side].label(root)).collect()));
                self.push_value((Owner::Scene, indices), "nodes", labels);
            }
        }
        let defaults = self.scenes.map(|scene| scene.properties.json()["scene"].as_u64().unwrap_or(0) as usize);
        if self.new_of.get(&(Owner::Scene, defaults[OLD])).is_some_and(|&new| new != defaults[NEW]) {
            self.push_value(
                ROOT,
                "scene",
                [OLD, NEW].map(|side| Some(json!(self.scenes[side].item_label(Owner::Scene, defaults[side])))),
            );
        }
    }

    /// They are told only by their names. One that has merely found or lost its user has neither come nor gone.
    fn unused(&mut self) {
        let used = self.scenes.map(SceneData::in_use);
        for owner in [Owner::Mesh, Owner::Image, Owner::Camera, Owner::Light, Owner::Skin] {
            // For each name and side: how many have it, and which of those are unused.
            let mut by_name = BTreeMap::<String, [(usize, Vec<usize>); 2]>::new();
            for side in [OLD, NEW] {
                for index in self.items(side, owner) {
                    let (count, unused) =
                        &mut by_name.entry(self.name(side, (owner, index)).to_owned()).or_default()[side];
                    *count += 1;
                    unused.extend((!used[side].contains(&(owner, index))).then_some(index));
                }
            }
            for (sides, [side, other]) in by_name.values().flat_map(|sides| [(sides, [OLD, NEW]), (sides, [NEW, OLD])])
            {
                let ((count, unused), (their_count, their_unused)) = (&sides[side], &sides[other]);
                let surplus = count.saturating_sub(*their_count).min(unused.len().saturating_sub(their_unused.len()));
                for &index in &unused[..surplus] {
                    self.push_item(side, (owner, index));
                }
            }
        }
    }
}
