//! Material variants. Like a pose, the one that is shown is a matter of the view: no history or save holds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::scene::{EditError, MaterialId, Model, Owner, Scene, SceneData, VariantId};

/// The material that a slot has in a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mapping {
    pub slot: u32,
    pub variant: VariantId,
    pub material: MaterialId,
}

/// A model's mappings, by slot and then by variant. Of several for one slot and variant, the last counts.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mappings(Option<Arc<Vec<Mapping>>>);

impl std::ops::Deref for Mappings {
    type Target = [Mapping];

    fn deref(&self) -> &[Mapping] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl FromIterator<Mapping> for Mappings {
    fn from_iter<I: IntoIterator<Item = Mapping>>(mappings: I) -> Self {
        let sorted: BTreeMap<_, _> = mappings.into_iter().map(|each| ((each.slot, each.variant), each)).collect();
        Self((!sorted.is_empty()).then(|| Arc::new(sorted.into_values().collect())))
    }
}

impl Mappings {
    pub fn of_slot(&self, slot: u32) -> &[Mapping] {
        &self[self.partition_point(|each| each.slot < slot)..self.partition_point(|each| each.slot <= slot)]
    }

    pub fn material(&self, slot: u32, variant: VariantId) -> Option<MaterialId> {
        self.of_slot(slot).iter().find(|each| each.variant == variant).map(|each| each.material)
    }

    pub fn with(&self, more: impl IntoIterator<Item = Mapping>) -> Self {
        self.iter().copied().chain(more).collect()
    }

    pub fn without(&self, is_gone: impl Fn(&Mapping) -> bool) -> Self {
        self.iter().filter(|each| !is_gone(each)).copied().collect()
    }
}

impl Scene {
    /// A variant that is gone leaves each primitive its own material.
    pub fn in_variant(mut self, variant: Option<VariantId>) -> Self {
        self.0.variant = variant.filter(|variant| self.properties(Owner::Variant, variant.index()).is_some());
        self
    }
}

impl SceneData {
    /// By its name, or else by its number.
    pub fn find_variant(&self, text: &str) -> Result<VariantId, EditError> {
        if let [only] = self.items_named(Owner::Variant, text)[..] {
            return Ok(VariantId::at(only));
        }
        self.find_item(Owner::Variant, text).map(VariantId::at).map_err(|error| {
            let names: Vec<_> = self.variant_ids().take(20).map(|variant| self.variant_name(variant)).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            EditError::new(format!("{error}; the scene has {known}"))
        })
    }

    pub fn variant_ids(&self) -> impl Iterator<Item = VariantId> {
        self.live(Owner::Variant).map(VariantId::at)
    }

    /// What finds it again: its name, or its number if it has no name of its own.
    pub fn variant_name(&self, variant: VariantId) -> String {
        let name = self.variants[variant.index()].name();
        let is_own = !name.is_empty() && self.items_named(Owner::Variant, name).len() == 1;
        if is_own { name.to_owned() } else { variant.to_string() }
    }

    /// The material in each of the model's slots, in the variant that is shown.
    pub fn shown_materials(&self, model: &Model) -> Arc<Vec<Option<MaterialId>>> {
        let mut materials = model.materials.clone();
        for mapping in model.mappings.iter().filter(|mapping| Some(mapping.variant) == self.variant) {
            if let Some(slot) = Arc::make_mut(&mut materials).get_mut(mapping.slot as usize) {
                *slot = Some(mapping.material);
            }
        }
        materials
    }
}
