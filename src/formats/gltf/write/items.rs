//! Writes the items of the scene's tables: what differs in those that a file has, and the whole of those that are new.

use serde_json::{Value, json};

use super::references::Kind;
use super::{Writer, warn_of_overrides};
use crate::formats::Error;
use crate::formats::gltf::json::Json;
use crate::scene::property::{map_textures, patch};
use crate::scene::{Model, Origin, Owner, Properties, Provenance};

/// Something that has been given an index in the document.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Item(Owner, usize),
    /// What the other formats are drawn with where they name no material.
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
    pub(super) fn stored(&self, owner: Owner, provenance: Provenance) -> Option<(Origin, &'a Properties)> {
        let origin = provenance.origin()?;
        Some((origin, self.sources.get(&origin.source)?.file.loaded.properties(owner, origin.index)?))
    }

    pub(super) fn provenance(&self, owner: Owner, index: usize) -> Provenance {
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
                let place = self.document.push(kind, json);
                if owner == Owner::Image {
                    self.write_new_image(index, place)?;
                }
                place
            }
        };
        self.written.insert(Key::Item(owner, index), written);
        Ok(written)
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
        let mut json = self.scene.properties(owner, index).map_or(json!({}), object);
        if owner == Owner::Material {
            self.place_textures(&mut json)?;
        }
        Ok(json)
    }
}

pub(super) fn object(properties: &Properties) -> Value {
    if properties.json().is_null() { json!({}) } else { properties.json().clone() }
}
