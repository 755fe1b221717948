//! Material variants. Like a pose, the one that is shown is a matter of the view: no history or save holds it.

use std::sync::Arc;

use super::{EditError, MaterialId, Model, Owner, Scene, SceneData, VariantId};

impl Scene {
    /// A variant that is gone leaves each primitive its own material.
    pub fn in_variant(mut self, variant: Option<VariantId>) -> Self {
        self.0.variant = variant.filter(|variant| variant.index() < self.variants.len());
        self
    }
}

impl SceneData {
    /// By its name, or else by its number.
    pub fn find_variant(&self, text: &str) -> Result<VariantId, EditError> {
        let mut named = (0..self.variants.len()).filter(|&index| self.variants[index].name() == text);
        if let (Some(only), None) = (named.next(), named.next()) {
            return Ok(VariantId::at(only));
        }
        self.find_item(Owner::Variant, text).map(VariantId::at).map_err(|error| {
            let names: Vec<_> = self.variant_ids().take(20).map(|variant| self.variant_name(variant)).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            EditError::new(format!("{error}; the scene has {known}"))
        })
    }

    pub fn variant_ids(&self) -> impl Iterator<Item = VariantId> + use<> {
        (0..self.variants.len()).map(VariantId::at)
    }

    /// What finds it again: its name, or its number if it has no name of its own.
    pub fn variant_name(&self, variant: VariantId) -> String {
        let name = self.variants[variant.index()].name();
        let is_own = !name.is_empty() && self.variants.iter().filter(|other| other.name() == name).count() == 1;
        if is_own { name.to_owned() } else { variant.to_string() }
    }

    /// The material in each of the model's slots, in the variant that is shown.
    pub fn shown_materials(&self, model: &Model) -> Arc<Vec<Option<MaterialId>>> {
        let mut materials = model.materials.clone();
        let Some((variant, entry)) = self.variant.zip(model.entry) else { return materials };
        for mapping in self.meshes[entry.index()].mappings.iter().filter(|mapping| mapping.variant == variant) {
            if let Some(slot) = Arc::make_mut(&mut materials).get_mut(mapping.primitive) {
                *slot = Some(mapping.material);
            }
        }
        materials
    }
}
