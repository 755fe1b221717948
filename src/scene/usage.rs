//! What uses what, and what has become of the items that edits made, deleted or merged.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::property::texture_slots;
use super::{ImageId, MaterialId, NodeId, Owner, SceneData};

/// An item: its kind and its index.
pub(crate) type ItemKey = (Owner, usize);

/// An item that is gone keeps its id, as a deleted node does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// Made on request, and so saved whether or not anything uses it.
    Made,
    /// Nothing in the scene uses it any more.
    Dropped,
    /// Deleted on request, also from those parts of its file that no node shows.
    Deleted,
    MergedInto(usize),
}

/// The opened file's items that it uses in ways which the tables don't show.
#[derive(Default)]
pub(crate) struct Pins {
    /// By an extension that raypick knows.
    pub named: FxHashSet<ItemKey>,
    /// The whole numbers in unknown extensions. Each may be an index into any list.
    pub numbers: FxHashSet<usize>,
    pub unknown_extensions: String,
}

/// Finding them takes a walk through the whole file, which few edits need.
pub(crate) type LazyPins = LazyLock<Pins, Box<dyn FnOnce() -> Pins + Send + std::panic::UnwindSafe>>;

/// A material's texture slot: the path from the material, as in the table of properties.
pub(crate) type TextureSlot = (MaterialId, String);

impl SceneData {
    pub fn is_gone(&self, owner: Owner, index: usize) -> bool {
        self.fates.get(&(owner, index)).is_some_and(|&fate| fate != Fate::Made)
    }

    /// The indices of those that aren't gone.
    pub fn live(&self, owner: Owner) -> impl Iterator<Item = usize> {
        (0..self.count(owner)).filter(move |&index| self.properties(owner, index).is_some())
    }

    /// In the order of their ids.
    pub fn made(&self, owner: Owner) -> impl Iterator<Item = usize> {
        (0..self.count(owner)).filter(move |&index| self.fates.get(&(owner, index)) == Some(&Fate::Made))
    }

    pub(super) fn set_fate(&mut self, item: ItemKey, fate: Fate) {
        Arc::make_mut(&mut self.fates).insert(item, fate);
    }

    /// Whether the opened file uses it in a way that the tables don't show, or may do so.
    pub fn is_pinned(&self, (owner, index): ItemKey) -> bool {
        let base = self.base.as_ref().filter(|base| index < base.loaded.count(owner));
        base.is_some_and(|base| base.pins.named.contains(&(owner, index)) || base.pins.numbers.contains(&index))
    }

    /// Whether an extension that raypick knows names it in the opened file.
    pub(super) fn is_named_by_extension(&self, item: ItemKey) -> bool {
        self.base.as_ref().is_some_and(|base| base.pins.named.contains(&item))
    }

    /// All that the nodes of any scene and the animations use, directly or not.
    pub fn in_use(&self) -> FxHashSet<ItemKey> {
        let mut used = FxHashSet::default();
        for (_, node) in self.all_nodes() {
            used.extend(node.camera.map(|camera| (Owner::Camera, camera.index())));
            used.extend(node.light.map(|light| (Owner::Light, light.index())));
            used.extend(node.skin.map(|skin| (Owner::Skin, skin.index())));
            let Some(model) = &node.model else { continue };
            used.extend(model.entry.map(|mesh| (Owner::Mesh, mesh.index())));
            used.extend(model.all_materials().map(|material| (Owner::Material, material.index())));
            used.extend(model.mappings.iter().map(|mapping| (Owner::Variant, mapping.variant.index())));
        }
        let targets = self.animations.iter().flat_map(|all| &all.channels).filter_map(|each| each.target.as_ref());
        self.with_their_links(used.into_iter().chain(targets.map(|target| (target.owner, target.index))))
    }

    /// The items, their textures, and the images and samplers of those.
    pub fn with_their_links(&self, items: impl IntoIterator<Item = ItemKey>) -> FxHashSet<ItemKey> {
        let (mut found, mut waiting) = (FxHashSet::default(), Vec::from_iter(items));
        while let Some(item) = waiting.pop() {
            match item {
                _ if !found.insert(item) => {}
                (Owner::Material, index) => {
                    waiting.extend(self.textures_of(index).into_iter().map(|(_, texture)| (Owner::Texture, texture)));
                }
                (Owner::Texture, index) => {
                    let texture = &self.textures[index];
                    waiting.extend(texture.images.iter().map(|image| (Owner::Image, image.index())));
                    waiting.extend(texture.sampler.map(|sampler| (Owner::Sampler, sampler.index())));
                }
                _ => {}
            }
        }
        found
    }

    /// The path of each of a material's slots that names a texture which exists, with that one's index.
    pub fn textures_of(&self, material: usize) -> Vec<(String, usize)> {
        let mut slots = texture_slots(self.materials[material].properties.json());
        slots.retain(|&(_, texture)| texture < self.textures.len());
        slots
    }

    /// For each image that is in use, the slots that show it.
    pub fn slots_by_image(&self) -> FxHashMap<ImageId, Vec<TextureSlot>> {
        let mut slots = FxHashMap::<_, Vec<_>>::default();
        for material in self.live(Owner::Material) {
            for (path, texture) in self.textures_of(material) {
                for &image in &self.textures[texture].images {
                    slots.entry(image).or_default().push((MaterialId::at(material), path.clone()));
                }
            }
        }
        slots
    }

    /// For each material that is in use, the nodes that have it in any slot and variant.
    pub fn nodes_by_material(&self) -> FxHashMap<MaterialId, Vec<NodeId>> {
        let mut nodes = FxHashMap::<_, Vec<_>>::default();
        for (id, model) in self.all_nodes().filter_map(|(id, node)| Some((id, node.model.as_ref()?))) {
            for material in model.all_materials() {
                let users = nodes.entry(material).or_default();
                users.extend((users.last() != Some(&id)).then_some(id));
            }
        }
        nodes
    }

    /// Drops those of these textures, images and samplers that no material shows any more.
    pub(super) fn release(&mut self, candidates: FxHashSet<ItemKey>) {
        let materials = self.live(Owner::Material).map(|index| (Owner::Material, index));
        let pinned = self.live(Owner::Texture).map(|index| (Owner::Texture, index)).filter(|&key| self.is_pinned(key));
        let used = self.with_their_links(materials.chain(pinned));
        for item in candidates {
            if !used.contains(&item) && !self.is_gone(item.0, item.1) && !self.is_pinned(item) {
                self.set_fate(item, Fate::Dropped);
            }
        }
    }

    /// Pasted nodes may have been copied before what they use was deleted.
    pub(super) fn revive_used(&mut self) {
        if self.fates.values().any(|&fate| fate != Fate::Made) {
            let used = self.in_use();
            Arc::make_mut(&mut self.fates).retain(|item, fate| *fate == Fate::Made || !used.contains(item));
        }
    }
}
