//! Edits of one texture slot. Whatever it shares with other slots, it gets a copy of first.

use serde_json::Value;

use crate::scene::edit::sameness::is_same_picture;
use crate::scene::edit::{EditError, ImageFile};
use crate::scene::property::{Type, at, put, remove, remove_if_empty};
use crate::scene::{
    Fate, Finding, FindingKind, ImageId, Item, MaterialId, Owner, Place, Pointer, Properties, Property, SamplerId,
    SceneData, Texture,
};

/// A material's index, and one of its properties that is a texture slot.
type Slot = (usize, Property);

impl SceneData {
    fn slot_at(&self, pointer: &Pointer) -> Result<Slot, EditError> {
        let address = self.address(pointer)?;
        let is_it = |slot: &Property| matches!(slot.spec().kind, Type::Texture) && slot.keys() == address.keys();
        let examples = "/materials/0/normalTexture or /materials/0/pbrMetallicRoughness/baseColorTexture";
        let slot = Property::of(address.owner).find(is_it);
        Ok((
            address.index,
            slot.ok_or_else(|| EditError::new(format!("{pointer} is no texture slot, such as {examples}")))?,
        ))
    }

    /// The index of the texture in a slot.
    pub fn texture_in(&self, (material, slot): Slot) -> Option<usize> {
        self.textures_of(material).into_iter().find(|(path, _)| path == slot.spec().path).map(|(_, texture)| texture)
    }

    pub(crate) fn set_texture(
        &mut self,
        pointer: &Pointer,
        file: &ImageFile,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let new = file.0.scene.images.first().ok_or_else(|| EditError::new("that is no image"))?;
        let is_same = |&index: &usize| {
            let pair = self.images[index].content.as_ref().zip(new.content.as_ref());
            // A side file may be repainted.
            pair.is_some_and(|(own, new)| own.files().is_empty() && is_same_picture(own, new))
        };
        let known = self.live(Owner::Image).find(is_same);
        let image = known.unwrap_or_else(|| self.images.push(Item::clone(new)));
        self.use_image(pointer, ImageId::at(image), findings)
    }

    pub(crate) fn use_image(
        &mut self,
        pointer: &Pointer,
        image: ImageId,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let slot @ (material, _) = self.slot_at(pointer)?;
        if self.images[image.index()].content.is_none() {
            return Err(EditError::new(format!("{} can't be read", self.item_label(Owner::Image, image.index()))));
        }
        if self.texture_in(slot).is_some_and(|texture| self.textures[texture].images.contains(&image)) {
            return Ok(());
        }
        let linked = self.with_their_links([(Owner::Material, material)]);
        let texture = self.own_texture(slot)?;
        let texture = self.textures.item_mut(texture);
        texture.content.images = vec![image];
        texture.properties = without_sources(&texture.properties);
        self.redraw(material..material + 1);
        self.release(linked);
        let users = self.nodes_by_material().remove(&MaterialId::at(material)).unwrap_or_default();
        findings.extend(self.lack_of_uvs(MaterialId::at(material), &users).into_iter().chain(self.zero_factor(slot)));
        Ok(())
    }

    /// A warning if the slot's texture is multiplied by nothing.
    fn zero_factor(&self, (material, slot): Slot) -> Option<Finding> {
        let path = slot.spec().path.replace("Texture", "Factor");
        let factor = Property::of(Owner::Material).find(|factor| factor.spec().path == path)?;
        let value = self.value(Owner::Material, material, factor);
        let numbers = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let (label, key) = (self.item_label(Owner::Material, material), factor.keys().pop()?);
        let message = format!("the texture has no effect while the {key} of {label} is zero");
        let place = Place::Pointer(Pointer::to(Owner::Material, material).path(&path));
        let is_zero = numbers.iter().take(3).all(|number| number.as_f64() == Some(0.0));
        is_zero.then(|| Finding::new(FindingKind::Overridden, place, message))
    }

    /// The slot's texture, which is new or a copy unless no other slot has it.
    fn own_texture(&mut self, slot @ (material, property): Slot) -> Result<usize, EditError> {
        let new = match self.texture_in(slot) {
            Some(texture) => {
                let all = self.live(Owner::Material).flat_map(|material| self.textures_of(material));
                let is_named = self.is_named_by_extension((Owner::Texture, texture));
                if all.filter(|(_, other)| *other == texture).count() == 1 && !is_named {
                    return Ok(texture);
                }
                Item { provenance: self.textures[texture].provenance.copied(), ..Item::clone(&self.textures[texture]) }
            }
            None => Item::new(Properties::NONE, Texture { images: Vec::new(), sampler: None }),
        };
        let (texture, mut json) = (self.textures.push(new), self.materials[material].properties.json().clone());
        put(&mut json, &[&property.keys()[..], &["index"]].concat(), texture.into()).map_err(EditError::new)?;
        self.store(Owner::Material, material, json.into());
        Ok(texture)
    }

    pub(crate) fn set_sampler(
        &mut self,
        pointer: &Pointer,
        members: &Value,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let slot = self.slot_at(pointer)?;
        let texture = self.texture_in(slot).ok_or_else(|| EditError::new(format!("{pointer} has no texture")))?;
        let members =
            members.as_object().ok_or_else(|| EditError::new("a sampler is an object, such as {\"wrapS\": 33071}"))?;
        let old = self.textures[texture].sampler;
        let before = old.map_or(Properties::NONE, |old| self.samplers[old.index()].properties.clone());
        if members.iter().all(|(key, value)| before.json()[key] == *value) {
            return Ok(());
        }
        let linked = self.with_their_links([(Owner::Texture, texture)]);
        let (texture, new) = (self.own_texture(slot)?, self.samplers.push(Item::new(before, ())));
        self.textures.item_mut(texture).content.sampler = Some(SamplerId::at(new));
        for (key, value) in members {
            self.set(
                &Pointer::to(Owner::Sampler, new).key(key),
                Some(value).filter(|value| !value.is_null()),
                findings,
            )?;
        }
        self.release(linked);
        Ok(())
    }

    pub(crate) fn delete_image(&mut self, id: ImageId, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let item = (Owner::Image, id.index());
        if self.is_named_by_extension(item) {
            let label = self.item_label(Owner::Image, id.index());
            return Err(EditError::new(format!("an extension needs {label}, so it can't be deleted")));
        }
        for (material, path) in self.slots_by_image().remove(&id).unwrap_or_default() {
            self.remove_from_material(material.index(), &path.split('/').collect::<Vec<_>>(), findings);
        }
        let textures: Vec<_> =
            self.live(Owner::Texture).filter(|&index| self.textures[index].images.contains(&id)).collect();
        for item in textures.into_iter().map(|index| (Owner::Texture, index)).chain([item]) {
            self.set_fate(item, Fate::Deleted);
        }
        Ok(())
    }
}

/// A texture's properties without its images, also those in formats that raypick doesn't read.
fn without_sources(texture: &Properties) -> Properties {
    let mut json = texture.to_object();
    remove(&mut json, &["source"]);
    for name in texture.json()["extensions"].as_object().into_iter().flat_map(|all| all.keys()) {
        if at(&json, &["extensions", name, "source"]).is_some() {
            remove(&mut json, &["extensions", name]);
            remove_if_empty(&mut json, &["extensions"]);
        }
    }
    json.into()
}
