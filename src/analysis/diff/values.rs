//! Compares what two items say of themselves, by the table of properties: a default is a value like any other.

use serde_json::Value;

use super::{Comparison, NEW, OLD, Pair};
use crate::scene::property::{Type, remove};
use crate::scene::{Owner, Pointer, Property};

/// Whether two numbers differ by no more than a trip through f32 or through six digits explains.
pub(super) fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 2e-6 * a.abs().max(b.abs()) + 1e-12
}

fn is_same(a: &Value, b: &Value, is_same_number: fn(f64, f64) -> bool) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b, is_same_number))
        }
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| is_same(&a[key], &b[key], is_same_number))
        }
        // Large whole numbers are ids, which f64 would run together.
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64().zip(y.as_f64()).is_some_and(|(x, y)| is_same_number(x, y))
        }
        _ => a == b,
    }
}

/// Whether it only holds other things, so that it says nothing by being there.
fn is_container(owner: Owner, keys: &[&str]) -> bool {
    keys.last().is_none_or(|key| ["extras", "extensions", "raypick", "KHR_texture_transform"].contains(key))
        || Property::of(owner).any(|property| property.keys().starts_with(keys))
}

impl Comparison<'_> {
    /// Its properties and raypick's own data, without the members that are compared in another way.
    pub(super) fn described(&self, side: usize, (owner, indices): Pair, left_out: &[&[&str]]) -> Value {
        let mut json = self.scenes[side].editable(owner, indices[side]);
        for keys in left_out {
            remove(&mut json, keys);
        }
        json
    }

    pub(super) fn properties(&mut self, pair: Pair, left_out: &[&[&str]]) {
        if self.compared.insert(pair) {
            let [old, new] = [OLD, NEW].map(|side| self.described(side, pair, left_out));
            self.values(pair, &[], [&old, &new]);
        }
    }

    pub(super) fn values(&mut self, pair @ (owner, _): Pair, keys: &[&str], values @ [old, new]: [&Value; 2]) {
        if old == new {
            return;
        }
        let path = || {
            keys.iter()
                .fold(Pointer::from(""), |pointer, key| pointer.key(key))
                .0
                .get(1..)
                .unwrap_or_default()
                .to_owned()
        };
        let property = Property::find(owner, keys)
            .filter(|&(own, length)| length == keys.len() && !matches!(own.spec().kind, Type::Texture));
        if let Some((property, _)) = property {
            let [old, new] = values.map(|value| if value.is_null() { property.default() } else { value.clone() });
            if !is_same(&old, &new, is_close) {
                self.push_value(pair, &path(), [Some(old), Some(new)]);
            }
        } else if values.iter().all(|value| value.is_object() || (value.is_null() && is_container(owner, keys))) {
            let only_new = new.as_object().into_iter().flatten().filter(|(key, _)| old.get(key).is_none());
            for (key, _) in old.as_object().into_iter().flatten().chain(only_new) {
                self.values(pair, &[keys, &[key]].concat(), [&old[key], &new[key]]);
            }
        } else if !is_same(old, new, |a, b| a == b) {
            self.push_value(pair, &path(), values.map(|value| Some(value.clone()).filter(|value| !value.is_null())));
        }
    }
}
