//! Deleting animations, and taking them from another scene.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::EditError;
use crate::scene::{
    Animation, AnimationId, Channel, Finding, FindingKind, Item, Keys, NodeId, Owner, Place, Properties, Property,
    SceneData, Target, Transform,
};

impl SceneData {
    pub(super) fn delete_animation(&mut self, id: AnimationId) {
        let animation = &mut self.animations.item_mut(id.index()).content;
        animation.channels = Vec::new();
        animation.is_deleted = true;
        self.mark_animated();
    }

    /// Adds the animations of some nodes of another scene, and of all below them, for the nodes here of the same names.
    pub(super) fn import_animations(
        &mut self,
        from: &Self,
        tops: &[NodeId],
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        if from.live_animations().next().is_none() {
            return Err(EditError::new("that file has no animations"));
        }
        let from = &from.converted_to(&self.home.convention)?;
        let (namesakes, first) = (self.namesakes(from, tops), self.animations.len());
        let mut left_out = BTreeSet::new();
        for (_, original) in from.live_animations() {
            let mut channels = Vec::new();
            for (target, drive, keys) in original.played() {
                let nodes = target.node().filter(|_| target.is_plain()).and_then(|node| namesakes.get(&node));
                let keys = Arc::new(Keys { in_file: None, ..keys.clone() });
                let aimed = |node: &NodeId| {
                    let channel = Channel::new(self, Target { index: node.index(), ..target.clone() }, keys.clone());
                    channel.ok().filter(|channel| channel.drive == Some(drive))
                };
                let count = channels.len();
                channels.extend(nodes.into_iter().flatten().filter_map(aimed));
                if channels.len() == count {
                    let label = from.item_label(target.owner, target.index);
                    left_out.insert(if nodes.is_none() && target.is_plain() {
                        label
                    } else {
                        format!("{} of {label}", target.path)
                    });
                }
            }
            if !channels.is_empty() {
                // An extension may go by the numbers of its own file.
                let properties = Properties::read(original.properties.json(), &["extensions"]);
                let name = Some(original.name()).filter(|name| !name.is_empty()).map(|name| self.unused_name(name));
                self.animations
                    .push(Item::new(properties.with(Property::Name, json!(name)), Animation::of_channels(channels)));
            }
        }
        let names = listed(&left_out);
        if self.animations.len() == first {
            return Err(EditError::new(format!(
                "no node here has the name of one that those animations move: {names}"
            )));
        }
        if !left_out.is_empty() {
            let message = format!("the imported animations go without what has no match here: {names}");
            findings.push(Finding::new(FindingKind::Loss, Place::File, message));
        }
        self.mark_animated();
        self.spell_animated_as_parts(first)?;
        self.adopt_copyright(from);
        Ok(())
    }

    /// For each of the other scene's nodes, those here that take its keys. Of several with one name, a node takes the
    /// one with which most of the names above it agree.
    fn namesakes(&self, from: &Self, tops: &[NodeId]) -> FxHashMap<NodeId, Vec<NodeId>> {
        /// More of one name than this are not told apart, which would take too long.
        const MOST_COMPARED: usize = 256;
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (id, node) in from.subtrees(tops).filter(|(_, node)| !node.name.is_empty()) {
            by_name.entry(node.name.as_str()).or_default().push(id);
        }
        let mut namesakes = FxHashMap::<_, Vec<_>>::default();
        for (id, node) in self.subtrees(self.roots()) {
            // A save folds a shear or a mesh's offset into the node, which keys would then replace.
            let takes_keys = !node.transform.is_sheared() && node.mesh().is_none_or(|mesh| mesh.offset == DVec3::ZERO);
            let Some(candidates) = by_name.get(node.name.as_str()).filter(|_| takes_keys) else { continue };
            let agreement = |&&theirs: &&NodeId| {
                let pairs = self.lineage(id).zip(from.lineage(theirs)).take(MOST_COMPARED);
                pairs.take_while(|&(own, theirs)| self.name(own) == from.name(theirs)).count()
            };
            if let Some(&best) = candidates.iter().take(MOST_COMPARED).rev().max_by_key(agreement) {
                namesakes.entry(best).or_default().push(id);
            }
        }
        namesakes
    }

    fn unused_name(&self, name: &str) -> String {
        let is_free = |name: &String| self.items_named(Owner::Animation, name).is_empty();
        let numbered = (2..).map(|number| format!("{name} {number}"));
        std::iter::once(name.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// glTF allows no matrix on a node that is animated. `first` is the first animation that is new.
    fn spell_animated_as_parts(&mut self, first: usize) -> Result<(), EditError> {
        let channels = self.animations[first..].iter().flat_map(|animation| &animation.channels);
        for id in channels.filter_map(Channel::node).collect::<FxHashSet<_>>() {
            if let Some(matrix @ Transform::Matrix(_)) = self.node(id).map(|node| node.transform) {
                let (translation, rotation, scale) = matrix.parts();
                self.set_transform(id, Transform::Parts { translation, rotation, scale })?;
            }
        }
        Ok(())
    }

    fn adopt_copyright(&mut self, from: &Self) {
        let [own, theirs] =
            [&*self, from].map(|scene| scene.properties.json()["asset"]["copyright"].as_str().unwrap_or_default());
        if !own.contains(theirs) {
            let both = if own.is_empty() { theirs.to_owned() } else { format!("{own}; {theirs}") };
            self.properties = self.properties.with(Property::Copyright, json!(both));
        }
    }
}

fn listed(names: &BTreeSet<String>) -> String {
    const MOST: usize = 5;
    let first = names.iter().take(MOST).map(|name| format!("{name:.80}")).collect::<Vec<_>>().join(", ");
    if names.len() > MOST { format!("{first} and {} more", names.len() - MOST) } else { first }
}
