//! Reads a file's accessors long after the file, for morph targets.

use std::sync::OnceLock;

use bytes::Bytes;
use serde_json::{Value, json};

use super::accessor::Binary;
use crate::formats::Error;
use crate::scene::{SampleStore, memory};

pub(super) struct Accessors {
    text: Bytes,
    buffers: Vec<Option<Bytes>>,
    /// Only the accessors and buffer views of the text.
    json: OnceLock<Value>,
}

impl Accessors {
    pub fn new(text: Bytes, buffers: Vec<Option<Bytes>>) -> Self {
        Self { text, buffers, json: OnceLock::new() }
    }

    fn numbers(&self, index: usize) -> Result<Vec<f32>, Error> {
        let json = self.json.get_or_init(|| {
            let mut whole: Value = serde_json::from_slice(&self.text).unwrap_or_default();
            json!({"accessors": whole["accessors"].take(), "bufferViews": whole["bufferViews"].take()})
        });
        let accessor = Binary::new(json, &self.buffers).accessor_at(index)?;
        memory::ensure(accessor.count * accessor.layout.width * 4)?;
        Ok(accessor.numbers())
    }
}

impl SampleStore for Accessors {
    fn read(&self, list: usize) -> Result<Vec<f32>, String> {
        self.numbers(list).map_err(|error| error.message)
    }
}
