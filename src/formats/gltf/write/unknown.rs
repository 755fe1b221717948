//! What can be told of the extensions whose indices a save can't mend.

use std::collections::BTreeSet;

use bytes::Bytes;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::references::{Kind, root_links};
use crate::formats::gltf::extensions::{Indices, LOD, TEXTURE_SOURCES, each_extension, indices_of};
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{LazyPins, Owner, Pins};

#[derive(Default)]
pub(super) struct Unknown {
    /// Those that hold whole numbers.
    names: BTreeSet<String>,
    /// Each may be an index into any array.
    pub numbers: FxHashSet<usize>,
    /// Those under a key that speaks of accessors or views.
    pub data: FxHashSet<usize>,
    /// The buffers that they name as such, and may read anywhere.
    pub buffers: FxHashSet<usize>,
}

impl Unknown {
    pub fn of(json: &Value) -> Self {
        let mut unknown = Self::default();
        each_extension(json, &mut |name, content| {
            if indices_of(name) == Indices::Unknown {
                each_member(content, "", &mut |key, value| unknown.note(name, key, value));
            }
        });
        unknown
    }

    fn note(&mut self, name: &str, key: &str, value: &Value) {
        // Indices also stand in JSON pointers, and as keys.
        let in_text = value.as_str().filter(|text| text.starts_with('/')).unwrap_or_default().split('/').chain([key]);
        for number in in_text.filter_map(|part| part.parse().ok()).chain(as_index(value)) {
            self.numbers.insert(number);
            let key_words = key.to_lowercase();
            self.data
                .extend(["accessor", "view", "indices"].iter().any(|word| key_words.contains(word)).then_some(number));
            self.buffers.extend((key == "buffer").then_some(number));
            if !self.names.contains(name) {
                self.names.insert(name.to_owned());
            }
        }
    }

    pub fn names(&self) -> String {
        self.names.iter().cloned().collect::<Vec<_>>().join(", ")
    }
}

/// What extensions name of a file's items, besides the textures in materials and the images that raypick reads.
pub(in crate::formats::gltf) fn pins_of(text: Bytes) -> LazyPins {
    LazyPins::new(Box::new(move || {
        let mut json: Value = serde_json::from_slice(&text).unwrap_or_default();
        let (unknown, mut links) = (Unknown::of(&json), root_links(&mut json));
        for mesh in Kind::Mesh.of_mut(&mut json) {
            Kind::Mesh.each_link(mesh, |kind, index| links.extend((kind == Kind::Texture).then_some((kind, index))));
        }
        for material in Kind::Material.of(&json) {
            links.extend(
                material.extension(LOD).list("ids").iter().filter_map(as_index).map(|index| (Kind::Material, index)),
            );
        }
        for (index, texture) in Kind::Texture.of(&json).iter().enumerate() {
            let read = TEXTURE_SOURCES[..2].iter().map(|name| texture.extension(name)).chain([texture]);
            let read = read.filter(|_| links.contains(&(Kind::Texture, index))).collect::<Vec<_>>();
            let sources = TEXTURE_SOURCES[2..].iter().map(|name| texture.extension(name)).chain(read);
            links.extend(sources.filter_map(|user| as_index(&user["source"])).map(|image| (Kind::Image, image)));
        }
        let owner_of =
            |kind: Kind| Owner::LISTS.into_iter().map(|list| list.0).find(|&owner| Kind::of_owner(owner) == kind);
        let named = links.into_iter().filter_map(|(kind, index)| Some((owner_of(kind)?, index))).collect();
        Pins { named, unknown_extensions: unknown.names(), numbers: unknown.numbers }
    }))
}

/// Whether any extension, known or not, holds a JSON pointer.
pub(super) fn has_pointers(json: &Value) -> bool {
    let mut found = false;
    each_extension(json, &mut |_, content| {
        each_member(content, "", &mut |_, value| found |= value.as_str().is_some_and(|text| text.starts_with('/')));
    });
    found
}

/// Whether an extension's content names a file beside the model.
pub(super) fn names_a_file(content: &Value) -> bool {
    let mut found = false;
    each_member(content, "", &mut |key, value| {
        found |= (key == "uri" || key.ends_with("Uri")) && value.as_str().is_some_and(|uri| !uri.contains(':'));
    });
    found
}

/// Visits a value and all within it, each with the key that it stands under.
fn each_member(value: &Value, key: &str, visit: &mut impl FnMut(&str, &Value)) {
    visit(key, value);
    match value {
        Value::Array(items) => {
            for item in items {
                each_member(item, key, visit);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                each_member(member, key, visit);
            }
        }
        _ => {}
    }
}
