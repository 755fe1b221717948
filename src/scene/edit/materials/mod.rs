//! Adding and deleting materials and variants, and giving materials to slots and polygons.

pub(super) mod images;
pub(super) mod textures;

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::EditError;
use super::meshes::remesh::Remesh;
use crate::scene::property::remove;
use crate::scene::{
    Channel, Fate, Finding, FindingKind, Item, Mapping, Material, MaterialId, Model, NodeId, Owner, Place, Pointer,
    PolygonId, Property, Provenance, SceneData, VariantId,
};

impl SceneData {
    pub(super) fn new_material(&mut self, name: &str, like: Option<MaterialId>) -> MaterialId {
        let made = match self.material(like) {
            Some(like) => {
                let properties = like.properties.with(Property::Name, json!(name));
                let provenance = like.provenance.copied();
                MaterialId::at(self.materials.push(Item {
                    content: self.material_of(&properties),
                    properties,
                    provenance,
                }))
            }
            None => self.add_material(name, Material::plain(Vec3::splat(0.6)), Provenance::New),
        };
        self.set_fate((Owner::Material, made.index()), Fate::Made);
        made
    }

    pub(super) fn delete_material(&mut self, id: MaterialId, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let item = (Owner::Material, id.index());
        self.remove_channels_at(id.index(), "", findings);
        self.replace_materials(|material| Some(material).filter(|&other| other != id))?;
        self.set_fate(item, Fate::Deleted);
        self.release(self.with_their_links([item]));
        Ok(())
    }

    /// In every slot and variant of every node.
    pub(super) fn replace_materials(
        &mut self,
        new: impl Fn(MaterialId) -> Option<MaterialId>,
    ) -> Result<(), EditError> {
        self.change_models(|model| {
            let changes = model.all_materials().any(|material| new(material) != Some(material));
            let mapping = |old: &Mapping| Some(Mapping { material: new(old.material)?, ..*old });
            changes.then(|| Model {
                materials: Arc::new(model.materials.iter().map(|slot| slot.and_then(&new)).collect()),
                mappings: model.mappings.iter().filter_map(mapping).collect(),
                ..model.clone()
            })
        })
    }

    /// `change` gives `None` for a model that stays.
    pub(super) fn change_models(&mut self, mut change: impl FnMut(&Model) -> Option<Model>) -> Result<(), EditError> {
        let changed: Vec<_> =
            self.all_nodes().filter_map(|(id, node)| Some((id, change(node.model.as_ref()?)?))).collect();
        for (id, model) in changed {
            self.node_mut(id)?.model = Some(model);
        }
        Ok(())
    }

    /// Removes a texture slot or a whole extension.
    pub(super) fn remove_from_material(&mut self, index: usize, keys: &[&str], findings: &mut Vec<Finding>) {
        let linked = self.with_their_links([(Owner::Material, index)]);
        let mut json = self.materials[index].properties.json().clone();
        if remove(&mut json, keys) {
            self.remove_channels_at(index, &format!("{}/", keys.join("/")), findings);
            self.tidy((Owner::Material, index), &mut json, keys);
            self.store(Owner::Material, index, json.into());
            self.release(linked);
        }
    }

    /// Those for a material's properties whose paths begin so. glTF allows no pointer to what isn't there.
    fn remove_channels_at(&mut self, material: usize, path: &str, findings: &mut Vec<Finding>) {
        let label = self.item_label(Owner::Material, material);
        for animation in self.animations_of(Owner::Material, material, path) {
            let name = self.item_label(Owner::Animation, animation);
            let message = format!("{name} loses its channels for what was removed of {label}");
            findings.push(Finding::new(
                FindingKind::SideEffect,
                Place::Pointer(Pointer::to(Owner::Animation, animation)),
                message,
            ));
        }
        self.remove_channels(|Channel { target, .. }| {
            target
                .as_ref()
                .is_some_and(|at| (at.owner, at.index) == (Owner::Material, material) && at.path.starts_with(path))
        });
    }

    pub(super) fn assign_material(
        &mut self,
        nodes: &[NodeId],
        material: MaterialId,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        for &id in nodes {
            let mut model = self.model_of(id)?;
            Arc::make_mut(&mut model.materials).fill(Some(material));
            self.node_mut(id)?.model = Some(model);
        }
        findings.extend(self.lack_of_uvs(material, nodes));
        Ok(())
    }

    pub(super) fn assign_slot(
        &mut self,
        (id, slot): (NodeId, usize),
        material: Option<MaterialId>,
        variant: Option<VariantId>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let mut model = self.model_of(id)?;
        let count = model.materials.len();
        if slot >= count {
            return Err(EditError::new(format!(
                "{} has no slot {slot}: it has {count}, counted from 0",
                self.label(id)
            )));
        }
        model.assign(slot as u32, material, variant);
        self.node_mut(id)?.model = Some(model);
        findings.extend(material.and_then(|material| self.lack_of_uvs(material, &[id])));
        Ok(())
    }

    /// A warning for the first of the nodes whose mesh can't show the material's textures.
    pub(super) fn lack_of_uvs(&self, material: MaterialId, nodes: &[NodeId]) -> Option<Finding> {
        let set = self.materials[material.index()].each_map().map(|(_, map)| map.uv_set).max()?;
        let lacks =
            |id: &&NodeId| self.node(**id).and_then(|node| node.mesh()).is_some_and(|mesh| mesh.uvs[set].is_empty());
        let (&id, label) = (nodes.iter().find(lacks)?, self.item_label(Owner::Material, material.index()));
        let message =
            format!("{} has no UV set {set}, so a texture of {label} shows on it as one colour", self.label(id));
        Some(Finding::overridden(id, message))
    }

    /// The polygons get slots of their own, which in all other variants look as their old ones do.
    pub(super) fn paint_polygons(
        &mut self,
        id: NodeId,
        polygons: &[PolygonId],
        material: MaterialId,
        variant: Option<VariantId>,
    ) -> Result<(), EditError> {
        let (old, chosen) = self.chosen(id, polygons)?;
        // One new slot for each old one: the slots of a glTF mesh may differ in their attributes.
        let (mut model, mut remesh, mut new_slots) = (old.clone(), Remesh::new(&old.mesh), FxHashMap::default());
        for polygon in old.mesh.polygons() {
            let mut slot = old.mesh.slot_of(polygon);
            let shown = || variant.and_then(|variant| old.mappings.material(slot, variant)).or(old.material(slot));
            if chosen[polygon.index()] && shown() != Some(material) {
                slot = *new_slots.entry(slot).or_insert_with(|| {
                    let new = model.copy_slot(slot);
                    model.assign(new, Some(material), variant);
                    new
                });
            }
            remesh.keep(polygon, slot);
        }
        self.set_mesh(id, &model, remesh.finish())
    }

    pub(super) fn add_variant(&mut self, name: &str, like: Option<VariantId>) -> Result<(), EditError> {
        self.check_variant_name(name, None)?;
        let variant = VariantId::at(self.variants.push(Item::new(json!({"name": name}).into(), ())));
        self.set_fate((Owner::Variant, variant.index()), Fate::Made);
        self.change_models(|model| {
            let like = model.mappings.iter().filter(|mapping| Some(mapping.variant) == like);
            let copies: Vec<_> = like.map(|&mapping| Mapping { variant, ..mapping }).collect();
            (!copies.is_empty()).then(|| Model { mappings: model.mappings.with(copies), ..model.clone() })
        })
    }

    /// Programs choose variants by name. `own` is the one that is to get it.
    pub fn check_variant_name(&self, name: &str, own: Option<usize>) -> Result<(), EditError> {
        match self.items_named(Owner::Variant, name).into_iter().find(|&other| Some(other) != own) {
            _ if name.is_empty() => Err(EditError::new("a variant needs a name")),
            Some(_) => Err(EditError::new(format!("there is a variant named \"{name}\" already"))),
            None => Ok(()),
        }
    }

    pub(super) fn delete_variant(&mut self, id: VariantId) -> Result<(), EditError> {
        self.set_fate((Owner::Variant, id.index()), Fate::Deleted);
        self.change_models(|model| {
            let mappings = model.mappings.without(|mapping| mapping.variant == id);
            (mappings != model.mappings).then(|| Model { mappings, ..model.clone() })
        })
    }
}

impl Model {
    fn assign(&mut self, slot: u32, material: Option<MaterialId>, variant: Option<VariantId>) {
        let Some(variant) = variant else { return Arc::make_mut(&mut self.materials)[slot as usize] = material };
        let others = self.mappings.without(|mapping| (mapping.slot, mapping.variant) == (slot, variant));
        self.mappings = others.with(material.map(|material| Mapping { slot, variant, material }));
    }

    /// Returns the new slot.
    fn copy_slot(&mut self, like: u32) -> u32 {
        let (slot, material) = (self.materials.len() as u32, self.material(like));
        Arc::make_mut(&mut self.materials).push(material);
        self.mappings = self.mappings.with(self.mappings.of_slot(like).iter().map(|&old| Mapping { slot, ..old }));
        slot
    }
}
