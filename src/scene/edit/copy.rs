//! Copying nodes, within a scene or from another.

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::EditError;
use crate::scene::{Material, MaterialId, Node, NodeId, Role, Scene, Skin, Transform};

impl Scene {
    /// Copies the nodes and their children in place. Returns the copies of the topmost.
    pub fn duplicate(&mut self, nodes: &[NodeId]) -> Result<Vec<NodeId>, EditError> {
        let (from, chosen) = (self.clone(), self.topmost(nodes));
        // A skinned mesh goes where its joints go, so a copy that shared them could never leave its original.
        let tops = from.topmost(&chosen.iter().copied().chain(from.joints_below(&chosen)).collect::<Vec<_>>());
        let copies = self.copy_subtrees(&from, &tops, true);
        for original in tops {
            self.attach(copies[&original], from.parent(original), &from.root_sets_showing(original));
        }
        Ok(chosen.iter().map(|original| copies[original]).collect())
    }

    /// Adds nodes of another scene as roots, where they stand there. Returns the new roots, and warnings.
    pub fn paste(&mut self, from: &Scene, nodes: &[NodeId]) -> Result<(Vec<NodeId>, Vec<String>), EditError> {
        // A skin can't do without its skeleton, which is whole only from its root down.
        let inside: FxHashSet<_> = from.subtrees(nodes).map(|(id, _)| id).collect();
        let skeletons = from
            .joints_below(nodes)
            .filter(|joint| !inside.contains(joint))
            .filter_map(|joint| from.lineage(joint).last());
        let tops = from.topmost(&nodes.iter().copied().chain(skeletons).collect::<Vec<_>>());
        let copies = self.copy_subtrees(from, &tops, false);
        let (mut roots, mut warnings) = (Vec::new(), Vec::new());
        for original in tops {
            let (copy, parent) = (copies[&original], from.parent(original));
            let world_from_parent = from.world_from_parent(original);
            let node = self.node_mut(copy)?;
            node.parent = None;
            if world_from_parent != DAffine3::IDENTITY && node.animated {
                // Its keys are in its old parent's space, so a new parent brings that space along.
                let transform = Transform::default().changed_to(world_from_parent);
                let name = format!("{} holder", from.label(original));
                let holder = self.add_node(Node { transform, children: vec![copy], ..Node::named(name) });
                self.node_mut(copy)?.parent = Some(holder);
                roots.push(holder);
            } else {
                if parent.is_some() {
                    node.transform = node.transform.changed_to(from.world_from_local(original));
                }
                self.siblings_mut(None).push(copy);
                roots.push(copy);
            }
            if let Some(mover) = from.animated_lineage(parent).first() {
                warnings.push(format!("{} no longer moves with {}", from.label(original), from.label(*mover)));
            }
        }
        self.adopt_sources(from);
        Ok((roots, warnings))
    }

    /// Takes over what a save needs to know of the files that another scene was read from.
    fn adopt_sources(&mut self, from: &Scene) {
        for source in from.base.iter().chain(from.imports.iter()) {
            if !self.base.iter().chain(self.imports.iter()).any(|known| known.id == source.id) {
                Arc::make_mut(&mut self.imports).push(source.clone());
            }
        }
        let known: FxHashSet<_> = self.side_files.iter().map(Arc::as_ptr).collect();
        let pictures =
            from.side_files.iter().filter(|file| file.role == Role::Picture && !known.contains(&Arc::as_ptr(file)));
        Arc::make_mut(&mut self.side_files).extend(pictures.cloned());
        let native = from.home.native.iter().filter(|_| !Arc::ptr_eq(&from.home, &self.home));
        let unkept: Vec<_> =
            from.unkept.iter().chain(native).filter(|loss| !self.unkept.contains(loss)).cloned().collect();
        Arc::make_mut(&mut self.unkept).extend(unkept);
    }

    /// A scene of only these nodes.
    pub fn excerpt(&self, nodes: &[NodeId]) -> Result<Self, EditError> {
        let mut excerpt = Self::default();
        excerpt.paste(self, nodes)?;
        Ok(excerpt)
    }

    /// Returns each original's copy. Those of `tops` keep their `parent`, but are in no list of children yet.
    fn copy_subtrees(&mut self, from: &Scene, tops: &[NodeId], same_scene: bool) -> FxHashMap<NodeId, NodeId> {
        let mut originals: Vec<_> = from.subtrees(tops).collect();
        originals.sort_by_key(|(id, _)| *id);
        let first = self.nodes.len();
        let copies: FxHashMap<_, _> =
            originals.iter().enumerate().map(|(i, (id, _))| (*id, NodeId::at(first + i))).collect();
        let copy_of = |id: &NodeId| copies.get(id).copied().unwrap_or(*id);
        let mut materials = FxHashMap::default();
        let mut slot_lists = FxHashMap::default();
        for (_, original) in originals {
            let mut node = Node {
                parent: original.parent.as_ref().map(copy_of),
                children: original.children.iter().map(copy_of).collect(),
                ..original.clone()
            };
            if let Some(skin) =
                node.skin.as_mut().filter(|skin| skin.joints.iter().any(|joint| copies.contains_key(joint)))
            {
                *skin = Arc::new(Skin { joints: skin.joints.iter().map(copy_of).collect(), ..Skin::clone(skin) });
            }
            if let Some(model) = node.model.as_mut().filter(|_| !same_scene) {
                let mut adopt = |id: MaterialId| *materials.entry(id).or_insert_with(|| self.adopt_material(from, id));
                let adopted = || Arc::new(model.materials.iter().map(|slot| slot.map(&mut adopt)).collect::<Vec<_>>());
                model.materials = slot_lists.entry(Arc::as_ptr(&model.materials)).or_insert_with(adopted).clone();
            }
            self.nodes.push(Some(Arc::new(node)));
        }
        copies
    }

    fn adopt_material(&mut self, from: &Scene, id: MaterialId) -> MaterialId {
        let material = &from.materials[id.index()];
        if let Some(known) = self.materials.iter().position(|own| Arc::ptr_eq(own, material)) {
            return MaterialId::at(known);
        }
        // The clipboard may hold an older version of a material, which must not take the place of the newer one.
        let is_taken = |own: &Arc<Material>| own.origin.is_some() && own.origin == material.origin && !own.is_copy;
        let adopted = match !material.is_copy && self.materials.iter().any(is_taken) {
            true => Arc::new(Material { is_copy: true, ..Material::clone(material) }),
            false => material.clone(),
        };
        Arc::make_mut(&mut self.materials).push(adopted);
        MaterialId::at(self.materials.len() - 1)
    }
}
