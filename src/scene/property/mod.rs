//! Properties: the values that a scene's things have, spelled as in glTF whatever the file's format.

mod pointer;
mod table;
mod tree;
mod types;
mod view;

use std::sync::Arc;

pub(crate) use pointer::Address;
pub use pointer::Pointer;
use serde_json::Value;
pub(crate) use table::Property;
pub(crate) use tree::{at, map_textures, patch, put, remove, remove_if_empty, texture_slots};
pub(crate) use types::{Range, Type, as_typed, numbers};
pub(super) use view::OWN_KEY;

use super::Owner;

/// What one thing's file or edits have said of it, as its glTF object has it: also extras, and extensions that no
/// property describes.
#[derive(Clone, Default)]
pub(crate) struct Properties(Option<Arc<Value>>);

impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.json(), other.json()) || self.json() == other.json()
    }
}

impl From<Value> for Properties {
    fn from(json: Value) -> Self {
        let has_members = json.as_object().is_some_and(|members| !members.is_empty());
        Self(has_members.then(|| Arc::new(json)))
    }
}

impl Properties {
    pub const NONE: Self = Self(None);

    /// Of a glTF object, without the members that the scene holds in another form.
    pub fn read(json: &Value, leave_out: &[&str]) -> Self {
        let members = json.as_object().into_iter().flatten().filter(|(key, _)| !leave_out.contains(&key.as_str()));
        let mut kept: Value = members.map(|(key, member)| (key.clone(), member.clone())).collect();
        if kept.get("extras").is_some() && remove(&mut kept, &["extras", OWN_KEY]) {
            remove_if_empty(&mut kept, &["extras"]);
        }
        kept.into()
    }

    /// Null where there is nothing.
    pub fn json(&self) -> &Value {
        self.0.as_deref().unwrap_or(&Value::Null)
    }

    /// A copy to change, which is an empty object where there is nothing.
    pub fn to_object(&self) -> Value {
        self.0.as_deref().cloned().unwrap_or_else(|| Value::Object(serde_json::Map::new()))
    }

    pub fn name(&self) -> &str {
        self.json()["name"].as_str().unwrap_or_default()
    }

    pub fn stated(&self, property: Property) -> Option<&Value> {
        property.stated_in(self.json())
    }

    pub fn number(&self, property: Property) -> f32 {
        property.number_in(self.json())
    }

    /// The same with one more value, which is left out if it is the default.
    pub fn with(&self, property: Property, value: Value) -> Self {
        let (mut json, default) = (self.json().clone(), property.default());
        let is_default = match numbers(&value) {
            Some(list) => Some(list) == numbers(&default),
            None => value == default || value.as_f64().is_some_and(|number| default.as_f64() == Some(number)),
        };
        if !is_default {
            // Only an array in the way can refuse it, and no path of the table leads through one.
            _ = put(&mut json, &property.keys(), value);
        }
        json.into()
    }
}

impl Property {
    pub fn of(owner: Owner) -> impl Iterator<Item = Self> {
        let belongs = move |property: &Self| property.spec().owner.map_or(owner != Owner::Root, |own| own == owner);
        Self::ALL.iter().copied().filter(belongs)
    }

    /// The way to it from its owner, or for a texture slot's property from the slot.
    pub fn keys(self) -> Vec<&'static str> {
        self.spec().path.split('/').filter(|&key| key != "*").collect()
    }

    pub fn default(self) -> Value {
        (self.spec().default)()
    }

    pub fn is_of_slots(self) -> bool {
        self.spec().path.starts_with('*')
    }

    /// The property that `keys` lead to or into, and how many of them that takes.
    pub fn find(owner: Owner, keys: &[&str]) -> Option<(Self, usize)> {
        let own = Self::of(owner).filter(|property| !property.is_of_slots() && keys.starts_with(&property.keys()));
        let (found, length) = own.map(|property| (property, property.keys().len())).max_by_key(|found| found.1)?;
        let is_within = |property: &Self| property.is_of_slots() && keys[length..].starts_with(&property.keys());
        match Self::of(owner).find(is_within) {
            Some(within) if matches!(found.spec().kind, Type::Texture) => Some((within, length + within.keys().len())),
            _ => Some((found, length)),
        }
    }

    /// How many of `keys` lead to an object that no edit makes: a texture slot, a projection or a cone.
    pub fn needed_parent(self, keys: &[&str]) -> Option<usize> {
        let is_fixed = |key: &&str| key.ends_with("Texture") || ["perspective", "orthographic", "spot"].contains(key);
        keys[..keys.len() - 1].iter().position(is_fixed).map(|position| position + 1)
    }

    pub fn stated_in(self, json: &Value) -> Option<&Value> {
        let mut keys = self.spec().path.split('/').filter(|&key| key != "*");
        keys.try_fold(json, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    /// Within its range. For looks a wrong value is not worth refusing the file, and counts as the default.
    pub fn number_in(self, json: &Value) -> f32 {
        self.usable(self.stated_in(json), || self.default())
    }

    /// As [`Self::number_in`].
    pub fn numbers_in<const N: usize>(self, json: &Value) -> [f32; N] {
        let stated = self.stated_in(json);
        std::array::from_fn(|lane| self.usable(stated.map(|list| &list[lane]), || self.default()[lane].take()))
    }

    fn usable(self, stated: Option<&Value>, default: impl FnOnce() -> Value) -> f32 {
        let stated = stated.and_then(Value::as_f64).filter(|&number| (number as f32).is_finite());
        let number = stated.or_else(|| default().as_f64()).unwrap_or_default();
        match self.spec().kind {
            // Exporters brighten a colour past 1, and viewers follow them.
            Type::Color(_, range) => number.max(range.min) as f32,
            Type::Number(range) | Type::Angle(range) => number.clamp(range.min, range.max) as f32,
            _ => number as f32,
        }
    }
}
