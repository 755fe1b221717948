//! The tables of a scene. An item's id is its place in its table, which no edit or save changes.

use std::sync::Arc;

use super::{Origin, Properties};

/// What a thing has to do with the file that it came from, if one that saves patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Provenance {
    #[default]
    New,
    Original(Origin),
    /// It only started from there, and never claims that place in the file.
    CopyOf(Origin),
}

impl Provenance {
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::New => None,
            Self::Original(origin) | Self::CopyOf(origin) => Some(origin),
        }
    }

    /// Its place in a file, unless it is a copy.
    pub fn original(self) -> Option<Origin> {
        self.origin().filter(|_| matches!(self, Self::Original(_)))
    }

    /// That of a copy of it.
    pub fn copied(self) -> Self {
        self.origin().map_or(Self::New, Self::CopyOf)
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Item<T = ()> {
    pub properties: Properties,
    pub provenance: Provenance,
    /// Its links and data, and what is worked out from its properties.
    pub content: T,
}

impl<T> std::ops::Deref for Item<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}

impl<T> Item<T> {
    pub fn new(properties: Properties, content: T) -> Self {
        Self { properties, provenance: Provenance::New, content }
    }

    pub fn name(&self) -> &str {
        self.properties.name()
    }
}

/// Clones share the list until one changes it, and after that the items.
#[derive(Clone)]
pub(crate) struct Table<T = ()>(Arc<Vec<Arc<Item<T>>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> std::ops::Deref for Table<T> {
    type Target = [Arc<Item<T>>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> FromIterator<Item<T>> for Table<T> {
    fn from_iter<I: IntoIterator<Item = Item<T>>>(items: I) -> Self {
        Self(Arc::new(items.into_iter().map(Arc::new).collect()))
    }
}

impl<T: PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Arc<Item<T>>, &Arc<Item<T>>)| Arc::ptr_eq(a, b) || a == b;
        Arc::ptr_eq(&self.0, &other.0) || (self.len() == other.len() && self.iter().zip(other.iter()).all(is_same))
    }
}

impl<T: Clone> Table<T> {
    /// Returns its index.
    pub fn push(&mut self, item: Item<T>) -> usize {
        Arc::make_mut(&mut self.0).push(Arc::new(item));
        self.len() - 1
    }

    pub(super) fn item_mut(&mut self, index: usize) -> &mut Item<T> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.0)[index])
    }

    /// The items that `other` doesn't share.
    pub(super) fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Item<T>> {
        let count = if Arc::ptr_eq(&self.0, &other.0) { 0 } else { self.len() };
        let is_own = move |&index: &usize| other.get(index).is_none_or(|theirs| !Arc::ptr_eq(&self[index], theirs));
        (0..count).filter(is_own).map(|index| &*self[index])
    }
}

/// What all tables have in common, whatever their content.
pub(crate) trait AnyTable {
    /// The same for two tables that share their list.
    fn identity(&self) -> usize;
    fn count(&self) -> usize;
    fn properties(&self, index: usize) -> &Properties;
    fn provenance(&self, index: usize) -> Provenance;
    fn properties_mut(&mut self, index: usize) -> &mut Properties;
}

impl<T: Clone> AnyTable for Table<T> {
    fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn count(&self) -> usize {
        self.len()
    }

    fn properties(&self, index: usize) -> &Properties {
        &self[index].properties
    }

    fn provenance(&self, index: usize) -> Provenance {
        self[index].provenance
    }

    fn properties_mut(&mut self, index: usize) -> &mut Properties {
        &mut self.item_mut(index).properties
    }
}

/// The kinds of thing that have properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// The file as a whole.
    Root,
    Scene,
    Node,
    Mesh,
    Material,
    Texture,
    Image,
    Sampler,
    Skin,
    Camera,
    Light,
    Variant,
    Animation,
}

impl Owner {
    /// Each that has a list, with the pointer to that and the word for one of it.
    pub const LISTS: [(Self, &str, &str); 12] = [
        (Self::Scene, "/scenes", "scene"),
        (Self::Node, "/nodes", "node"),
        (Self::Mesh, "/meshes", "mesh"),
        (Self::Material, "/materials", "material"),
        (Self::Texture, "/textures", "texture"),
        (Self::Image, "/images", "image"),
        (Self::Sampler, "/samplers", "sampler"),
        (Self::Skin, "/skins", "skin"),
        (Self::Camera, "/cameras", "camera"),
        (Self::Light, "/extensions/KHR_lights_punctual/lights", "light"),
        (Self::Variant, "/extensions/KHR_materials_variants/variants", "variant"),
        (Self::Animation, "/animations", "animation"),
    ];

    pub fn list_pointer(self) -> &'static str {
        Self::LISTS.iter().find(|list| list.0 == self).map_or("", |list| list.1)
    }

    pub fn word(self) -> &'static str {
        Self::LISTS.iter().find(|list| list.0 == self).map_or("file", |list| list.2)
    }
}
