//! A vertex's further values, as a hit has them.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Number, Value};

use crate::scene::Attributes;

/// A vertex's further values by name, such as a scan's `intensity`. In JSON it is an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Fields {
    /// A click on a scan has a thousand hits, which share these.
    names: Arc<[String]>,
    values: Box<[Option<Number>]>,
}

impl Fields {
    /// `None` if it has none. `earlier` may lend its names.
    pub(super) fn of(attributes: &Attributes, vertex: u32, earlier: Option<&Self>) -> Option<Self> {
        let names = || attributes.fields().map(|field| field.name());
        names().next()?;
        let lent = earlier.map(|earlier| earlier.names.clone()).filter(|own| names().eq(own.iter()));
        let values = attributes.fields().map(|field| field.json(vertex).as_number().cloned()).collect();
        Some(Self { names: lent.unwrap_or_else(|| names().map(str::to_owned).collect()), values })
    }

    /// Each name with its value, in the file's order. What is no finite number is NaN.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        let values = self.values.iter().map(|value| value.as_ref().and_then(Number::as_f64).unwrap_or(f64::NAN));
        self.names.iter().map(String::as_str).zip(values)
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.names.iter().zip(&self.values))
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let all = Map::<String, Value>::deserialize(deserializer)?;
        Ok(Self {
            names: all.keys().cloned().collect(),
            values: all.values().map(|own| own.as_number().cloned()).collect(),
        })
    }
}
