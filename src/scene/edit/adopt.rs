//! Takes what pasted nodes need out of another scene's tables, and reuses what is there already.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::scene::property::map_textures;
use crate::scene::{
    Animation, Channel, ImageId, Item, Mapping, MaterialId, MeshEntry, NodeId, Origin, Owner, Provenance, SamplerId,
    SceneData, Table, Texture, VariantId,
};

/// Stands for a texture that its own file lacked.
const NO_TEXTURE: usize = i32::MAX as usize;

pub(super) struct Adoption<'a> {
    from: &'a SceneData,
    /// The index here of each item that has been taken.
    taken: FxHashMap<(Owner, usize), usize>,
    /// The index here of each original of a file.
    originals: FxHashMap<(Owner, Origin), usize>,
}

impl<'a> Adoption<'a> {
    pub fn new(from: &'a SceneData, scene: &SceneData) -> Self {
        let mut originals = FxHashMap::default();
        for (owner, table) in Owner::LISTS.iter().filter_map(|&(owner, ..)| Some((owner, scene.table(owner)?))) {
            originals.extend(
                (0..table.count()).filter_map(|index| Some(((owner, table.provenance(index).original()?), index))),
            );
        }
        Self { from, taken: FxHashMap::default(), originals }
    }

    /// The index in `scene` of an item of the other scene.
    pub fn take(&mut self, scene: &mut SceneData, owner: Owner, index: usize) -> usize {
        if let Some(&taken) = self.taken.get(&(owner, index)) {
            return taken;
        }
        let from = self.from;
        let origin = from.table(owner).and_then(|table| table.provenance(index).original());
        let known = origin.and_then(|origin| self.originals.get(&(owner, origin)).copied());
        let taken = match (owner, known) {
            (Owner::Material, _) => self.material(scene, index, known.is_some()),
            (_, Some(known)) => known,
            (Owner::Mesh, _) => self.mesh(scene, index),
            (Owner::Texture, _) => self.texture(scene, index),
            (Owner::Image, _) => equal_or_new(&mut scene.images, Item::clone(&from.images[index]), index),
            (Owner::Sampler, _) => equal_or_new(&mut scene.samplers, Item::clone(&from.samplers[index]), index),
            (Owner::Camera, _) => scene.cameras.push(Item::clone(&from.cameras[index])),
            (Owner::Light, _) => scene.lights.push(Item::clone(&from.lights[index])),
            (Owner::Variant, _) => {
                // Variants of one name become one, so that one switch serves both files.
                let alike = scene.variants.iter().position(|own| own.name() == from.variants[index].name());
                alike.unwrap_or_else(|| scene.variants.push(Item::clone(&from.variants[index])))
            }
            // These go with their nodes.
            (Owner::Root | Owner::Scene | Owner::Node | Owner::Skin | Owner::Animation, _) => index,
        };
        self.taken.insert((owner, index), taken);
        taken
    }

    /// Whether the place that a file gave this item has an owner here.
    fn is_claimed(&self, owner: Owner, provenance: Provenance) -> bool {
        provenance.origin().is_some_and(|origin| self.originals.contains_key(&(owner, origin)))
    }

    fn material(&mut self, scene: &mut SceneData, index: usize, is_claimed: bool) -> usize {
        let (original, textures) = (&self.from.materials[index], self.from.textures.len());
        let mut json = original.properties.json().clone();
        map_textures(&mut json, &mut |texture| {
            if texture < textures { self.take(scene, Owner::Texture, texture) } else { NO_TEXTURE }
        });
        let properties = json.into();
        // The clipboard may hold an older version of a material, which must not take the place of the newer one.
        let provenance = if is_claimed { original.provenance.copied() } else { original.provenance };
        let material = Item { content: scene.material_of(&properties), properties, provenance };
        if provenance.original().is_some() {
            scene.materials.push(material)
        } else {
            equal_or_new(&mut scene.materials, material, index)
        }
    }

    fn texture(&mut self, scene: &mut SceneData, index: usize) -> usize {
        let original = &self.from.textures[index];
        let images =
            original.images.iter().map(|image| ImageId::at(self.take(scene, Owner::Image, image.index()))).collect();
        let sampler = original.sampler.map(|sampler| SamplerId::at(self.take(scene, Owner::Sampler, sampler.index())));
        equal_or_new(&mut scene.textures, Item { content: Texture { images, sampler }, ..Item::clone(original) }, index)
    }

    fn mesh(&mut self, scene: &mut SceneData, index: usize) -> usize {
        let original = &self.from.meshes[index];
        if scene.meshes.get(index).is_some_and(|own| Arc::ptr_eq(own, original)) {
            return index;
        }
        let mapping = |&Mapping { primitive, variant, material }| Mapping {
            primitive,
            variant: VariantId::at(self.take(scene, Owner::Variant, variant.index())),
            material: MaterialId::at(self.take(scene, Owner::Material, material.index())),
        };
        let content =
            MeshEntry { targets: original.targets.clone(), mappings: original.mappings.iter().map(mapping).collect() };
        scene.meshes.push(Item { content, ..Item::clone(original) })
    }

    /// Brings the channels of the copied nodes, and of all that was taken for them.
    pub fn take_channels(&self, scene: &mut SceneData, copies: &FxHashMap<NodeId, NodeId>) {
        for animation in self.from.animations.iter() {
            let aimed = |channel: &Channel| {
                let target = channel.target.as_ref()?;
                let Some(node) = channel.node() else {
                    let index = *self.taken.get(&(target.owner, target.index))?;
                    let provenance = scene.table(target.owner)?.provenance(index);
                    let is_new_here = provenance.original().is_some() && !self.is_claimed(target.owner, provenance);
                    return is_new_here.then(|| channel.aimed_at(index));
                };
                Some(channel.aimed_at(copies.get(&node)?.index()))
            };
            let channels: Vec<_> = animation.channels.iter().filter_map(aimed).collect();
            if channels.is_empty() {
                continue;
            }
            match scene.animations.iter().position(|own| own.is_version_of(animation)) {
                Some(known) => {
                    let own = &mut scene.animations.item_mut(known).content;
                    own.channels.extend(channels);
                    own.is_deleted = false;
                }
                None => {
                    let content = Animation { samplers: animation.samplers.clone(), channels, is_deleted: false };
                    let (properties, provenance) = (animation.properties.clone(), animation.provenance);
                    scene.animations.push(Item { properties, provenance, content });
                }
            }
        }
    }
}

/// `likely` is where it stood in its own scene, which may be an earlier version of this one.
fn equal_or_new<T: Clone + PartialEq>(table: &mut Table<T>, item: Item<T>, likely: usize) -> usize {
    let is_equal = |&index: &usize| {
        table.get(index).is_some_and(|own| {
            own.provenance.origin() == item.provenance.origin()
                && own.properties == item.properties
                && own.content == item.content
        })
    };
    std::iter::once(likely).chain(0..table.len()).find(is_equal).unwrap_or_else(|| table.push(item))
}
