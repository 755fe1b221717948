//! Gives primitives their materials: their own, those of their variants, and the coordinates that these need.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Writer;
use super::document::VERTEX_TARGET;
use super::references::Kind;
use super::vertices::floats;
use crate::formats::Error;
use crate::formats::gltf::extensions::VARIANTS;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::size::count_of;
use crate::scene::{Fate, MaterialId, Model, Owner, Scene, SceneData};

/// A primitive's materials, by their indices in the document.
#[derive(PartialEq)]
struct Dress {
    own: Option<usize>,
    by_variant: BTreeMap<usize, usize>,
}

impl Dress {
    /// A mapping that names nothing counts as absent.
    fn of(primitive: &Value, [materials, variants]: [usize; 2]) -> Self {
        let mut by_variant = BTreeMap::new();
        for mapping in primitive.extension(VARIANTS).list("mappings") {
            let Some(material) = as_index(&mapping["material"]).filter(|&index| index < materials) else { continue };
            let listed = mapping.list("variants").iter().filter_map(as_index).filter(|&index| index < variants);
            by_variant.extend(listed.map(|variant| (variant, material)));
        }
        Self { own: as_index(&primitive["material"]), by_variant }
    }

    fn has(&self, material: usize) -> bool {
        self.own == Some(material) || self.by_variant.values().any(|&other| other == material)
    }

    /// Touches only what differs from `old`, so that mappings keep their names and extras.
    fn write(mut self, old: &Self, primitive: &mut Value) {
        if self.own != old.own {
            primitive.set_at(&["material"], self.own.map(Value::from));
        }
        if self.by_variant == old.by_variant {
            return;
        }
        let mut mappings = primitive.extension(VARIANTS).list("mappings").to_vec();
        mappings.retain(Value::is_object);
        for mapping in &mut mappings {
            let material = as_index(&mapping["material"]);
            mapping["variants"].items().retain(|variant| {
                let still_holds = |variant: &usize| self.by_variant.get(variant).copied() == material;
                as_index(variant).filter(still_holds).and_then(|variant| self.by_variant.remove(&variant)).is_some()
            });
        }
        for (variant, material) in self.by_variant {
            match mappings.iter_mut().find(|mapping| as_index(&mapping["material"]) == Some(material)) {
                Some(mapping) => mapping["variants"].items().push(variant.into()),
                None => mappings.push(json!({"material": material, "variants": [variant]})),
            }
        }
        mappings.retain(|mapping| !mapping.list("variants").is_empty());
        primitive.set_at(&["extensions", VARIANTS, "mappings"], (!mappings.is_empty()).then(|| mappings.into()));
    }
}

fn uv_sets(scene: &SceneData, material: usize) -> usize {
    scene.materials[material].each_map().map(|(_, map)| map.uv_set + 1).max().unwrap_or(0)
}

impl Writer<'_> {
    fn dress_of(&self, primitive: &Value) -> Dress {
        Dress::of(primitive, [Kind::Material, Kind::Variant].map(|kind| self.document.count(kind)))
    }

    fn wanted_dress(&mut self, model: &Model, slot: u32) -> Result<Dress, Error> {
        let mut dress = Dress { own: self.material_index(model, slot)?, by_variant: BTreeMap::new() };
        for mapping in model.mappings.of_slot(slot) {
            let variant = self.item_index(Owner::Variant, mapping.variant.index())?;
            dress.by_variant.insert(variant, self.item_index(Owner::Material, mapping.material.index())?);
        }
        Ok(dress)
    }

    /// glTF wants the coordinates that the textures use. Those that the file lacked already are not for a save to add.
    fn missing_uvs(&mut self, primitive: &Value, model: &Model, slot: u32) -> Result<Vec<String>, Error> {
        let (had, mut sets) = (self.dress_of(primitive), 0);
        let mapped = model.mappings.of_slot(slot).iter().map(|mapping| mapping.material);
        for material in model.material(slot).into_iter().chain(mapped).map(MaterialId::index) {
            let stored = self.stored(Owner::Material, self.provenance(Owner::Material, material));
            let before = stored.map(|(origin, _)| uv_sets(&self.sources[&origin.source].file.loaded, origin.index));
            let now = uv_sets(self.scene, material);
            if Some(now) > before || !had.has(self.item_index(Owner::Material, material)?) {
                sets = sets.max(now);
            }
        }
        Ok((0..sets)
            .map(|set| format!("TEXCOORD_{set}"))
            .filter(|name| primitive["attributes"][name].is_null())
            .collect())
    }

    /// Whether a mesh of the document has the model's materials.
    pub(super) fn is_dressed(&mut self, mesh: usize, model: &Model) -> Result<bool, Error> {
        // Taken out for the while, since asking may write materials.
        let json = self.document.item(Kind::Mesh, mesh).take();
        let mut is_dressed = json.list("primitives").len() == model.materials.len();
        for (slot, primitive) in (0..).zip(json.list("primitives")) {
            is_dressed &= self.wanted_dress(model, slot)? == self.dress_of(primitive)
                && self.missing_uvs(primitive, model, slot)?.is_empty();
        }
        *self.document.item(Kind::Mesh, mesh) = json;
        Ok(is_dressed)
    }

    pub(super) fn dress(&mut self, primitive: &mut Value, model: &Model, slot: u32) -> Result<(), Error> {
        let (wanted, missing) = (self.wanted_dress(model, slot)?, self.missing_uvs(primitive, model, slot)?);
        wanted.write(&self.dress_of(primitive), primitive);
        let Some(count) = count_of(&self.document.json, &primitive["attributes"]["POSITION"]) else { return Ok(()) };
        for name in missing {
            // With these a viewer draws the corner's texel, as raypick does without them.
            let zeros = floats(std::iter::repeat_n([0.0; 2], count));
            primitive["attributes"][&name] = self.document.push_accessor(&zeros, VERTEX_TARGET, false).into();
        }
        Ok(())
    }

    /// The meshes that no node has may still name materials and variants that were deleted or merged.
    pub(super) fn undress_unused_meshes(&mut self) {
        let Some(base) = self.scene.base.as_ref().filter(|_| !self.scene.fates.is_empty()) else { return };
        let (scene, counts) = (self.scene, [Owner::Material, Owner::Variant].map(|owner| base.loaded.count(owner)));
        let meshes = Kind::Mesh.of_mut(&mut self.document.json).iter_mut().enumerate().take(base.loaded.meshes.len());
        for (_, mesh) in meshes.filter(|(index, _)| !self.taken_meshes.contains(index)) {
            for primitive in mesh.get_mut("primitives").and_then(Value::as_array_mut).into_iter().flatten() {
                let (old, material) = (Dress::of(primitive, counts), |index| successor(scene, Owner::Material, index));
                let pair = |(&variant, &old)| successor(scene, Owner::Variant, variant).zip(material(old));
                Dress { own: old.own.and_then(material), by_variant: old.by_variant.iter().filter_map(pair).collect() }
                    .write(&old, primitive);
            }
        }
    }
}

/// What stands for one of the opened file's items now. An item is only ever merged into an earlier one.
fn successor(scene: &Scene, owner: Owner, index: usize) -> Option<usize> {
    match scene.fates.get(&(owner, index)) {
        Some(&Fate::MergedInto(other)) => successor(scene, owner, other),
        Some(Fate::Deleted) => None,
        _ => Some(index),
    }
}
