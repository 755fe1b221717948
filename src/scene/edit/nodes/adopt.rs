//! Takes what pasted nodes need out of another scene's tables, and reuses what is there already.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::likeness::{Likeness, may_hide_links};
use crate::scene::property::map_textures;
use crate::scene::{
    Animation, Channel, ImageId, Item, Mapping, Mappings, MaterialId, Mesh, MeshId, Model, NodeId, Origin, Owner,
    Provenance, SamplerId, SceneData, Table, Texture, VariantId,
};

/// Stands for a texture that its own file lacked.
const NO_TEXTURE: usize = i32::MAX as usize;

pub(crate) struct Adoption<'a> {
    from: &'a SceneData,
    /// The index here of each item that has been taken.
    taken: FxHashMap<(Owner, usize), usize>,
    /// The index here of each original of a file.
    originals: FxHashMap<(Owner, Origin), usize>,
    likeness: Likeness,
    /// The entry and the mesh here for each of the other scene's.
    meshes: FxHashMap<(MeshId, u64), (MeshId, Arc<Mesh>)>,
}

impl<'a> Adoption<'a> {
    pub fn new(from: &'a SceneData, scene: &SceneData) -> Self {
        let mut originals = FxHashMap::default();
        for (owner, table) in Owner::LISTS.iter().filter_map(|&(owner, ..)| Some((owner, scene.table(owner)?))) {
            originals.extend(
                (0..table.count()).filter_map(|index| Some(((owner, table.provenance(index).original()?), index))),
            );
        }
        Self {
            from,
            taken: FxHashMap::default(),
            originals,
            likeness: Likeness::of(scene),
            meshes: FxHashMap::default(),
        }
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
            (Owner::Image, _) => {
                let image = &from.images[index];
                let alike = || self.likeness.image(&image.properties, image.content.as_ref()?);
                equal(&scene.images, image, index)
                    .or_else(alike)
                    .unwrap_or_else(|| scene.images.push(Item::clone(image)))
            }
            (Owner::Sampler, _) => {
                let sampler = &from.samplers[index];
                let alike = || self.likeness.item(owner, &sampler.properties, |_, _| true);
                equal(&scene.samplers, sampler, index)
                    .or_else(alike)
                    .unwrap_or_else(|| scene.samplers.push(Item::clone(sampler)))
            }
            (Owner::Camera, _) => scene.cameras.push(Item::clone(&from.cameras[index])),
            (Owner::Light, _) => scene.lights.push(Item::clone(&from.lights[index])),
            (Owner::Variant, _) => {
                // Variants of one name become one, so that one switch serves both files.
                let alike = scene.items_named(owner, from.variants[index].name()).first().copied();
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
        let known = provenance.original().is_none().then(|| equal(&scene.materials, &material, index)).flatten();
        let can_be_shared = !self.from.is_driven(Owner::Material, index) && !may_hide_links(&material.properties);
        let alike = || self.likeness.item(Owner::Material, &material.properties, |_, _| can_be_shared);
        known.or_else(alike).unwrap_or_else(|| scene.materials.push(material))
    }

    fn texture(&mut self, scene: &mut SceneData, index: usize) -> usize {
        let original = &self.from.textures[index];
        let images =
            original.images.iter().map(|image| ImageId::at(self.take(scene, Owner::Image, image.index()))).collect();
        let sampler = original.sampler.map(|sampler| SamplerId::at(self.take(scene, Owner::Sampler, sampler.index())));
        let texture = Item { content: Texture { images, sampler }, ..Item::clone(original) };
        let alike = || self.likeness.texture(&texture.properties, &texture);
        equal(&scene.textures, &texture, index).or_else(alike).unwrap_or_else(|| scene.textures.push(texture))
    }

    fn mesh(&mut self, scene: &mut SceneData, index: usize) -> usize {
        let original = &self.from.meshes[index];
        if scene.meshes.get(index).is_some_and(|own| Arc::ptr_eq(own, original)) {
            return index;
        }
        scene.meshes.push(Item::clone(original))
    }

    /// Gives a model of the other scene its entry here, and the mesh that is here already if there is one like it.
    pub fn take_mesh(&mut self, scene: &mut SceneData, model: &mut Model) {
        let Some(id) = model.entry else { return };
        let (key, original) = ((id, model.mesh.id), &self.from.meshes[id.index()]);
        let (entry, mesh) = self.meshes.get(&key).cloned().unwrap_or_else(|| {
            let is_own = self.is_claimed(Owner::Mesh, original.provenance)
                || scene.meshes.get(id.index()).is_some_and(|own| Arc::ptr_eq(own, original));
            let can_be_shared = !is_own && !self.from.is_driven(Owner::Mesh, id.index());
            let alike = can_be_shared.then(|| self.likeness.mesh(original, &model.mesh)).flatten();
            alike.unwrap_or_else(|| (MeshId::at(self.take(scene, Owner::Mesh, id.index())), model.mesh.clone()))
        });
        self.meshes.insert(key, (entry, mesh.clone()));
        model.entry = Some(entry);
        model.mesh = mesh;
    }

    pub fn take_mappings(&mut self, scene: &mut SceneData, mappings: &Mappings) -> Mappings {
        let mapping = |&Mapping { slot, variant, material }| Mapping {
            slot,
            variant: VariantId::at(self.take(scene, Owner::Variant, variant.index())),
            material: MaterialId::at(self.take(scene, Owner::Material, material.index())),
        };
        mappings.iter().map(mapping).collect()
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
fn equal<T: PartialEq>(table: &Table<T>, item: &Item<T>, likely: usize) -> Option<usize> {
    let is_equal = |&index: &usize| {
        table.get(index).is_some_and(|own| {
            own.provenance.origin() == item.provenance.origin()
                && own.properties == item.properties
                && own.content == item.content
        })
    };
    std::iter::once(likely).chain(0..table.len()).find(is_equal)
}
