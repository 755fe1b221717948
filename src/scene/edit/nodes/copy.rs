//! Copying nodes, within a scene or from another.

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::adopt::Adoption;
use crate::scene::edit::EditError;
use crate::scene::{
    CameraId, Finding, FreshNames, Item, LightId, MaterialId, Node, NodeId, Owner, Role, SceneData, Skin, SkinId,
};

impl SceneData {
    /// Copies the nodes and their children in place. Returns the copies of the topmost, which `name` names.
    pub(crate) fn duplicate(
        &mut self,
        nodes: &[NodeId],
        name: impl FnMut(&str) -> String,
    ) -> Result<Vec<NodeId>, EditError> {
        self.duplicate_from(&self.clone(), nodes, name)
    }

    /// As [`Self::duplicate`], each with a name that no other node has.
    pub(crate) fn duplicate_with_fresh_names(&mut self, nodes: &[NodeId]) -> Result<Vec<NodeId>, EditError> {
        let mut names = FreshNames::new(self, nodes.iter().map(|&id| FreshNames::of_copy(self.name(id))));
        self.duplicate(nodes, |name| names.take(&FreshNames::of_copy(name)))
    }

    /// `from` is this scene before any of a run of copies.
    pub(crate) fn duplicate_from(
        &mut self,
        from: &Self,
        nodes: &[NodeId],
        mut name: impl FnMut(&str) -> String,
    ) -> Result<Vec<NodeId>, EditError> {
        let chosen = from.topmost(nodes);
        // A skinned mesh goes where its joints go, so a copy that shared them could never leave its original.
        let tops = from.topmost(&chosen.iter().copied().chain(from.joints_below(&chosen)).collect::<Vec<_>>());
        let copies = self.copy_nodes(from, from.with_skeletons(&chosen, &tops), None);
        self.copy_channels(|original| copies.get(&original).copied());
        for original in tops {
            self.attach(copies[&original], from.parent(original), &from.scenes_showing(original));
        }
        for original in &chosen {
            self.node_mut(copies[original])?.name = name(from.name(*original));
        }
        Ok(chosen.iter().map(|original| copies[original]).collect())
    }

    /// Adds nodes of another scene as roots, where they stand there, in this one's unit and axes. Returns the new roots.
    pub(crate) fn paste(
        &mut self,
        from: &Self,
        nodes: &[NodeId],
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let from = &from.converted_to(&self.home.convention)?;
        // A skin can't do without its skeleton, which is whole only from its root down.
        let inside: FxHashSet<_> = from.subtrees(nodes).map(|(id, _)| id).collect();
        let skeletons = from
            .joints_below(nodes)
            .filter(|joint| !inside.contains(joint))
            .filter_map(|joint| from.lineage(joint).last());
        let tops = from.topmost(&nodes.iter().copied().chain(skeletons).collect::<Vec<_>>());
        let mut adoption = Adoption::new(from, self);
        let copies = self.copy_nodes(from, from.with_skeletons(nodes, &tops), Some(&mut adoption));
        adoption.take_channels(self, &copies);
        let mut roots = Vec::new();
        for original in tops {
            let (copy, parent) = (copies[&original], from.parent(original));
            let world_from_parent = from.world_from_parent(original);
            let node = self.node_mut(copy)?;
            node.parent = None;
            let needs_holder = world_from_parent != DAffine3::IDENTITY && node.animated;
            if parent.is_some() && !needs_holder {
                node.transform = node.transform.changed_to(from.world_from_local(original));
            }
            self.siblings_mut(None).push(copy);
            // Its keys are in its old parent's space, so a new parent brings that space along.
            roots.push(if needs_holder { self.add_holder(copy, world_from_parent)? } else { copy });
            if let Some(mover) = from.animated_lineage(parent).first() {
                let message = format!("{} no longer moves with {}", from.label(original), from.label(*mover));
                findings.push(Finding::side_effect(copy, message));
            }
        }
        self.adopt_sources(from);
        self.revive_used();
        Ok(roots)
    }

    /// Takes over what a save needs to know of the files that another scene was read from.
    fn adopt_sources(&mut self, from: &Self) {
        for source in from.gltf_sources() {
            if !self.gltf_sources().any(|known| known.id == source.id) {
                Arc::make_mut(&mut self.imports).push(source.clone());
            }
        }
        let known: FxHashSet<_> = self.side_files.iter().map(Arc::as_ptr).collect();
        let pictures =
            from.side_files.iter().filter(|file| file.role == Role::Picture && !known.contains(&Arc::as_ptr(file)));
        Arc::make_mut(&mut self.side_files).extend(pictures.cloned());
        let native = from.home.native.iter().filter(|_| from.home.source != self.home.source);
        let unkept: Vec<_> =
            from.unkept.iter().chain(native).filter(|loss| !self.unkept.contains(loss)).cloned().collect();
        Arc::make_mut(&mut self.unkept).extend(unkept);
    }

    /// The nodes with all below them, and their skins' joints up to `tops`. What else hangs on those joints stays out.
    fn with_skeletons(&self, nodes: &[NodeId], tops: &[NodeId]) -> Vec<(NodeId, &Node)> {
        let mut wanted: FxHashSet<_> = self.subtrees(nodes).map(|(id, _)| id).collect();
        for start in self.joints_below(nodes).chain(nodes.iter().filter_map(|&node| self.parent(node))) {
            // The way up from a node that is known has its own start.
            _ = self.lineage(start).all(|above| wanted.insert(above));
        }
        self.subtrees(tops).filter(|(id, _)| wanted.contains(id)).collect()
    }

    /// Returns each original's copy. The topmost keep their `parent`, but are in no list of children yet.
    /// Nodes from another scene need an `adoption`.
    fn copy_nodes(
        &mut self,
        from: &Self,
        mut originals: Vec<(NodeId, &Node)>,
        mut adoption: Option<&mut Adoption>,
    ) -> FxHashMap<NodeId, NodeId> {
        originals.sort_by_key(|(id, _)| *id);
        let first = self.nodes.len();
        let copies: FxHashMap<_, _> =
            originals.iter().enumerate().map(|(i, (id, _))| (*id, NodeId::at(first + i))).collect();
        let copy_of = |id: &NodeId| copies.get(id).copied().unwrap_or(*id);
        let gltf_sources = self.gltf_sources().map(|source| source.id);
        let known: FxHashSet<_> = gltf_sources.chain(self.home.source).collect();
        let (mut skins, mut slot_lists) = (FxHashMap::default(), FxHashMap::default());
        for (_, original) in originals {
            // Only the first nodes to come from a file stand for that file's.
            let is_first = original.provenance.origin().is_some_and(|origin| !known.contains(&origin.source));
            let mut node = Node {
                parent: original.parent.as_ref().map(copy_of),
                children: original.children.iter().filter_map(|child| copies.get(child).copied()).collect(),
                provenance: if is_first { original.provenance } else { original.provenance.copied() },
                ..original.clone()
            };
            let needs_own =
                |skin: &&Item<Skin>| adoption.is_some() || skin.joints.iter().any(|joint| copies.contains_key(joint));
            if let Some(skin) = from.skin(original).filter(needs_own) {
                let copy = || {
                    let content = Skin { joints: skin.joints.iter().map(copy_of).collect(), ..skin.content.clone() };
                    let provenance = if is_first { skin.provenance } else { skin.provenance.copied() };
                    SkinId::at(self.skins.push(Item { properties: skin.properties.clone(), provenance, content }))
                };
                node.skin = Some(*skins.entry(original.skin).or_insert_with(copy));
            }
            if let Some(adoption) = &mut adoption {
                let mut take = |owner: Owner, index: usize| adoption.take(self, owner, index);
                node.camera = node.camera.map(|camera| CameraId::at(take(Owner::Camera, camera.index())));
                node.light = node.light.map(|light| LightId::at(take(Owner::Light, light.index())));
                if let Some(model) = &mut node.model {
                    let mut material = |id: MaterialId| MaterialId::at(take(Owner::Material, id.index()));
                    let adopted =
                        || Arc::new(model.materials.iter().map(|slot| slot.map(&mut material)).collect::<Vec<_>>());
                    model.materials = slot_lists.entry(Arc::as_ptr(&model.materials)).or_insert_with(adopted).clone();
                    model.mappings = adoption.take_mappings(self, &model.mappings);
                    adoption.take_mesh(self, model);
                }
            }
            self.nodes.push(Some(Arc::new(node)));
        }
        copies
    }
}
