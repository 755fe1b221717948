//! Writes the items of the scene's tables: what differs in those that a file has, and the whole of those that are new.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::references::Kind;
use super::{Writer, warn_of_overrides};
use crate::formats::gltf::json::Json;
use crate::formats::output::copied_from_outside;
use crate::formats::{Error, images};
use crate::scene::property::{map_textures, patch};
use crate::scene::{Model, Origin, Owner, Properties, Provenance, Texture};

/// Something that has been given an index in the document.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Item(Owner, usize),
    /// What OBJ, STL and PLY are drawn with where they name no material.
    Fallback {
        has_colors: bool,
    },
}

impl<'a> Writer<'a> {
    pub(super) fn material_index(&mut self, model: &Model, slot: u32) -> Result<Option<usize>, Error> {
        if let Some(id) = model.material(slot) {
            return self.item_index(Owner::Material, id.index()).map(Some);
        }
        if model.mesh.is_gltf {
            return Ok(None);
        }
        let write = || self.document.push(Kind::Material, object(&self.scene.material_in(model, slot).factors("")));
        Ok(Some(*self.written.entry(Key::Fallback { has_colors: !model.mesh.colors.is_empty() }).or_insert_with(write)))
    }

    /// Its place in its file, if that is a glTF file in the document, and its properties there.
    fn stored(&self, owner: Owner, provenance: Provenance) -> Option<(Origin, &'a Properties)> {
        let origin = provenance.origin()?;
        Some((origin, self.sources.get(&origin.source)?.file.loaded.properties(owner, origin.index)?))
    }

    fn provenance(&self, owner: Owner, index: usize) -> Provenance {
        self.scene.table(owner).map_or(Provenance::New, |table| table.provenance(index))
    }

    /// An item's index in the document. One that has none yet is written.
    pub(super) fn item_index(&mut self, owner: Owner, index: usize) -> Result<usize, Error> {
        if let Some(&written) = self.written.get(&Key::Item(owner, index)) {
            return Ok(written);
        }
        let (kind, provenance) = (Kind::of_owner(owner), self.provenance(owner, index));
        let written = match self.stored(owner, provenance) {
            Some((origin, _)) if provenance.original().is_some() => self.index_of(kind, origin),
            Some((origin, _)) => {
                let copy = self.document.push_copy(kind, self.index_of(kind, origin));
                self.patch_item(owner, index, copy)?;
                copy
            }
            None => {
                let json = self.new_item(owner, index)?;
                self.document.push(kind, json)
            }
        };
        if let Some((origin, _)) = self.stored(owner, provenance).filter(|_| owner == Owner::Texture) {
            self.relink_texture(index, origin, written)?;
        }
        self.written.insert(Key::Item(owner, index), written);
        Ok(written)
    }

    /// An imported texture may have been given images and a sampler that the scene had already.
    fn relink_texture(&mut self, index: usize, origin: Origin, place: usize) -> Result<(), Error> {
        let links = |texture: &Texture| {
            let images = texture.images.iter().map(|image| (Owner::Image, image.index()));
            images.chain(texture.sampler.map(|sampler| (Owner::Sampler, sampler.index()))).collect::<Vec<_>>()
        };
        let in_file = links(&self.sources[&origin.source].file.loaded.textures[origin.index]);
        let pairs = in_file
            .into_iter()
            .zip(links(&self.scene.textures[index]))
            .map(|((owner, old), (_, new))| (owner, old, new));
        self.relink((Kind::Texture, place), origin, pairs)
    }

    /// Likewise an imported mesh, for the materials of its variants. Copies start from its JSON, so this comes first.
    pub(super) fn relink_variants(&mut self) -> Result<(), Error> {
        for entry in self.scene.meshes.iter().filter(|entry| !entry.mappings.is_empty()) {
            let Some((origin, _)) = self.stored(Owner::Mesh, entry.provenance) else { continue };
            let in_file = &self.sources[&origin.source].file.loaded.meshes[origin.index].mappings;
            let pairs = in_file
                .iter()
                .zip(&entry.mappings)
                .map(|(old, new)| (Owner::Material, old.material.index(), new.material.index()));
            self.relink((Kind::Mesh, self.index_of(Kind::Mesh, origin)), origin, pairs)?;
        }
        Ok(())
    }

    /// Each link comes with its index in the file of `origin`, and the scene's item that stands for that.
    fn relink(
        &mut self,
        (kind, place): (Kind, usize),
        origin: Origin,
        links: impl Iterator<Item = (Owner, usize, usize)>,
    ) -> Result<(), Error> {
        let mut changes = FxHashMap::default();
        for (owner, old, new) in links {
            let kind = Kind::of_owner(owner);
            changes.insert(
                (kind as usize, self.index_of(kind, Origin { index: old, ..origin })),
                self.item_index(owner, new)?,
            );
        }
        kind.map_links(self.document.item(kind, place), &mut |kind, index| {
            changes.get(&(kind as usize, index)).copied().unwrap_or(index)
        });
        Ok(())
    }

    /// Writes the edits of the files' own items, in use or not. Copies start from their JSON, so this comes last.
    pub(super) fn patch_originals(&mut self) -> Result<(), Error> {
        for (owner, ..) in Owner::LISTS.into_iter().filter(|list| list.0 != Owner::Node) {
            for index in 0..self.scene.count(owner) {
                let provenance = self.provenance(owner, index);
                if let Some((origin, _)) = self.stored(owner, provenance).filter(|_| provenance.original().is_some()) {
                    self.patch_item(owner, index, self.index_of(Kind::of_owner(owner), origin))?;
                }
            }
        }
        Ok(())
    }

    /// Makes in the document's item `place` the changes that edits have made to the scene's item `index`.
    pub(super) fn patch_item(&mut self, owner: Owner, index: usize, place: usize) -> Result<(), Error> {
        let Some(new) = self.scene.properties(owner, index) else { return Ok(()) };
        let (origin, old) = self.stored(owner, self.provenance(owner, index)).unzip();
        let old = old.unwrap_or(const { &Properties::NONE });
        let texture_start = origin.map_or(0, |origin| self.sources[&origin.source].starts[Kind::Texture as usize]);
        let is_imported =
            origin.is_some_and(|origin| self.scene.base.as_ref().is_none_or(|base| base.id != origin.source));
        if old == new && !(owner == Owner::Material && is_imported) {
            return Ok(());
        }
        let (mut old, mut new) = (object(old), object(new));
        if owner == Owner::Material {
            map_textures(&mut old, &mut |texture| texture + texture_start);
            self.place_textures(&mut new)?;
        }
        let json = self.document.item(Kind::of_owner(owner), place);
        patch(json, &old, &new);
        let name = new.text("name").to_owned();
        for described in [&mut old, &mut new] {
            described.remove_at(&["name"]);
            described.remove_at(&["extras"]);
        }
        if old != new {
            warn_of_overrides(json, &format!("the {} \"{name}\"", owner.word()), self.warnings);
        }
        Ok(())
    }

    /// Turns the ids of a material's textures into their indices in the document.
    fn place_textures(&mut self, material: &mut Value) -> Result<(), Error> {
        let mut outcome = Ok(());
        map_textures(material, &mut |texture| {
            if texture >= self.scene.textures.len() {
                return texture;
            }
            self.item_index(Owner::Texture, texture).map_err(|error| outcome = Err(error)).unwrap_or(texture)
        });
        outcome
    }

    fn new_item(&mut self, owner: Owner, index: usize) -> Result<Value, Error> {
        let scene = self.scene;
        let mut json = scene.properties(owner, index).map_or(json!({}), object);
        match owner {
            Owner::Material => self.place_textures(&mut json)?,
            Owner::Texture => {
                let texture = &scene.textures[index];
                let image =
                    texture.images.first().map(|image| self.item_index(Owner::Image, image.index())).transpose()?;
                let sampler =
                    texture.sampler.map(|sampler| self.item_index(Owner::Sampler, sampler.index())).transpose()?;
                json.set_at(&["source"], image.map(Value::from));
                json.set_at(&["sampler"], sampler.map(Value::from));
            }
            Owner::Image if let Some(image) = &scene.images[index].content => {
                let (bytes, _) = images::portable(image)?;
                json["bufferView"] = self.document.push_view(&bytes).into();
                json["mimeType"] = images::kind_of(&bytes).0.into();
                for warning in image.files().into_iter().filter_map(|file| copied_from_outside(file)) {
                    self.warnings.add(warning);
                }
            }
            _ => {}
        }
        Ok(json)
    }
}

pub(super) fn object(properties: &Properties) -> Value {
    if properties.json().is_null() { json!({}) } else { properties.json().clone() }
}
