//! Typed access to glTF's JSON. A missing or null member is absent; one of the wrong type is an error.

use serde_json::{Map, Value};

use crate::formats::Error;

/// Comparing so many keys takes less time than hashing one.
const FEW_MEMBERS: usize = 12;

pub(super) trait Json {
    /// As indexing, and faster for a small object such as a node.
    fn member(&self, key: &str) -> &Value;
    /// The members of an array; none if it is absent.
    fn list(&self, key: &str) -> &[Value];
    fn extension(&self, name: &str) -> &Value;
    fn text(&self, key: &str) -> &str;
    fn whole(&self, key: &str) -> Result<Option<usize>, Error>;
    fn required(&self, key: &str) -> Result<usize, Error>;
    /// An index into an array of `count`.
    fn reference(&self, key: &str, count: usize) -> Result<Option<usize>, Error>;
    fn references(&self, key: &str, count: usize) -> Result<Vec<usize>, Error>;
    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Error>;

    /// Makes this an object if it is none.
    fn members(&mut self) -> &mut Map<String, Value>;
    /// The value at a path of keys, made if need be.
    fn make(&mut self, path: &[&str]) -> &mut Value;
    /// Makes this an array if it is none.
    fn items(&mut self) -> &mut Vec<Value>;
    /// Removes the value at a path of keys, and the objects that this leaves empty.
    fn remove_at(&mut self, path: &[&str]) -> Option<Value>;
    /// Sets the value at a path, or with `None` removes it.
    fn set_at(&mut self, path: &[&str], value: Option<Value>);
}

/// Some exporters write whole numbers as `1.0`.
pub(super) fn as_index(value: &Value) -> Option<usize> {
    let whole = value.as_u64().or_else(|| {
        value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u64)
    });
    whole.filter(|&whole| whole < 1 << 48).and_then(|whole| usize::try_from(whole).ok())
}

fn checked(key: &str, value: &Value, count: usize) -> Result<usize, Error> {
    as_index(value)
        .filter(|&index| index < count)
        .ok_or_else(|| Error::new(format!("{key}: {:.40} is out of range: there are {count}", value.to_string())))
}

impl Json for Value {
    #[inline]
    fn member(&self, key: &str) -> &Value {
        match self {
            Value::Object(members) if members.len() <= FEW_MEMBERS => {
                members.iter().find(|(own, _)| *own == key).map_or(&Value::Null, |(_, value)| value)
            }
            _ => &self[key],
        }
    }

    fn list(&self, key: &str) -> &[Value] {
        self.member(key).as_array().map_or(&[], Vec::as_slice)
    }

    fn extension(&self, name: &str) -> &Value {
        self.member("extensions").member(name)
    }

    fn text(&self, key: &str) -> &str {
        self.member(key).as_str().unwrap_or_default()
    }

    fn whole(&self, key: &str) -> Result<Option<usize>, Error> {
        let value = Some(self.member(key)).filter(|value| !value.is_null());
        value
            .map(|value| {
                as_index(value).ok_or_else(|| Error::new(format!("{key} must be a whole number, zero or more")))
            })
            .transpose()
    }

    fn required(&self, key: &str) -> Result<usize, Error> {
        self.whole(key)?.ok_or_else(|| Error::new(format!("{key} is missing")))
    }

    fn reference(&self, key: &str, count: usize) -> Result<Option<usize>, Error> {
        Some(self.member(key)).filter(|value| !value.is_null()).map(|value| checked(key, value, count)).transpose()
    }

    fn references(&self, key: &str, count: usize) -> Result<Vec<usize>, Error> {
        match self.member(key) {
            Value::Null => Ok(Vec::new()),
            Value::Array(values) => values.iter().map(|value| checked(key, value, count)).collect(),
            _ => Err(Error::new(format!("{key} must be an array"))),
        }
    }

    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Error> {
        let read = |value: &Value| {
            let values: &[Value; N] = value.as_array()?.as_slice().try_into().ok()?;
            values
                .iter()
                .all(Value::is_number)
                .then(|| values.each_ref().map(|value| value.as_f64().unwrap_or_default()))
        };
        let value = Some(self.member(key)).filter(|value| !value.is_null());
        value.map(|value| read(value).ok_or_else(|| Error::new(format!("{key} must be {N} numbers")))).transpose()
    }

    fn members(&mut self) -> &mut Map<String, Value> {
        match self {
            Value::Object(members) => members,
            other => {
                *other = Value::Object(Map::new());
                other.members()
            }
        }
    }

    fn make(&mut self, path: &[&str]) -> &mut Value {
        path.iter().fold(self, |value, key| value.members().entry(*key).or_insert(Value::Null))
    }

    fn items(&mut self) -> &mut Vec<Value> {
        match self {
            Value::Array(items) => items,
            other => {
                *other = Value::Array(Vec::new());
                other.items()
            }
        }
    }

    fn remove_at(&mut self, path: &[&str]) -> Option<Value> {
        let (members, (key, rest)) = (self.as_object_mut()?, path.split_first()?);
        if rest.is_empty() {
            return members.shift_remove(*key);
        }
        let removed = members.get_mut(*key)?.remove_at(rest)?;
        if members[*key].as_object().is_some_and(Map::is_empty) {
            members.shift_remove(*key);
        }
        Some(removed)
    }

    fn set_at(&mut self, path: &[&str], value: Option<Value>) {
        match value {
            Some(value) => *self.make(path) = value,
            None => _ = self.remove_at(path),
        }
    }
}

/// Fails unless there is room for so many trees of this text.
pub(super) fn ensure_memory_for(text: &[u8], trees: usize) -> Result<(), Error> {
    let values = memchr::memchr_iter(b',', text).count();
    Ok(crate::scene::memory::ensure((values * 220 + 2 * text.len()) * trees)?)
}
