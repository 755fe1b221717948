//! Gives each object of a save its part, its id and its element, starting from the opened file's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Remembered;
use super::super::model::{Index, Key, PRODUCTION, Part, RAYPICK, components};
use super::super::package::Package;
use super::super::rows::Rows;
use super::super::slicers::{self, Instance, Outcome, SavedObject};
use super::graph::{Body, Object, Placed};
use super::mesh::{Before, MeshWriter};
use super::palette::{Ids, Palette};
use crate::formats::text::xml::Element;
use crate::formats::{Error, Warnings};
use crate::scene::{Model, Scene, Transform};

pub(super) struct Objects<'a> {
    index: &'a Index<'a>,
    warnings: &'a Warnings,
    /// The opened file's models, its slicer's names and that's volumes.
    loaded: FxHashMap<Key, &'a Model>,
    names: FxHashMap<Key, String>,
    volumes: FxHashMap<Key, Vec<u32>>,
    /// The name that each of the outcome's objects will be read with.
    saved_names: Vec<String>,
    uuids: Uuids<'a>,
    pub parts: Vec<Part>,
    pub palettes: Vec<Palette<'a>>,
    pub made: FxHashMap<Key, Element>,
    pub ids: Ids,
    pub outcome: Outcome,
    /// The parts in which something may now refer to what comes after it.
    pub reordered: FxHashSet<usize>,
}

impl<'a> Objects<'a> {
    pub fn new(
        scene: &'a Scene,
        own: Option<&'a Remembered>,
        package: &Package,
        index: &'a Index,
        warnings: &'a Warnings,
    ) -> Self {
        let nodes = own.into_iter().flat_map(|own| own.source.loaded.all_nodes().zip(&own.uses));
        Self {
            loaded: nodes.filter_map(|((_, node), was)| Some((was.object, node.model.as_ref()?))).collect(),
            names: slicers::names(package, index),
            volumes: slicers::volumes(package),
            saved_names: Vec::new(),
            uuids: Uuids::new(index),
            parts: index.parts.to_vec(),
            palettes: (0..index.parts.len()).map(|part| Palette::new(scene, own, part)).collect(),
            made: FxHashMap::default(),
            ids: Ids(index.resources.keys().map(|key| key.id).max().unwrap_or(0)),
            outcome: Outcome::default(),
            reordered: FxHashSet::default(),
            index,
            warnings,
        }
    }

    /// Its components must be there already.
    pub fn add(&mut self, object: &Object) -> Result<(), Error> {
        let inside = if let Body::Components(inside) = &object.body { &inside[..] } else { &[] };
        // Only the root part may refer to others.
        let can_stay = |was: &Key| inside.iter().all(|own| self.outcome.objects[own.object].key.part == was.part);
        let part = object.was.filter(can_stay).map_or(0, |was| was.part);
        let key = object
            .was
            .filter(|was| was.part == part && !self.made.contains_key(was))
            .unwrap_or_else(|| Key { part, id: self.ids.next() });
        if key.id > i32::MAX as u32 && Some(key) != object.was {
            return Err(Error::new("the file's ids leave no room for another object"));
        }
        let mut element = object
            .was
            .map(|was| self.index.resource(was).cloned())
            .transpose()?
            .unwrap_or(Element::new("object").with("id", 0).with("type", "model"));
        if Some(key) != object.was {
            element.set("id", key.id);
            self.uuids.renew(&mut element, &self.parts[part]);
            self.reordered.insert(part);
        }
        let old_name = object
            .was
            .map(|was| slicers::name_of(was, &self.names, self.index))
            .filter(|name| object.names.contains(&name.as_str()));
        let name = old_name.clone().unwrap_or_else(|| object.names[0].to_owned());
        if old_name.is_none() || Some(key) != object.was {
            element.set("name", &name);
        }
        let mut triangles = None;
        match object.body {
            Body::Mesh(model) => triangles = self.write_mesh(model, object.was, part, &mut element)?,
            Body::Components(_) => {
                let all = self.uses(inside, Some(key), object.was)?;
                element.child_mut("components").replace("component", all);
            }
            Body::Unread => {}
        }
        self.made.insert(key, element);
        let (new_name, children) =
            (old_name.is_none().then(|| name.clone()), inside.iter().map(|own| own.object).collect());
        self.outcome.objects.push(SavedObject { key, was: object.was, new_name, triangles, children });
        self.saved_names.push(name);
        Ok(())
    }

    /// `None` if it is as the file has it.
    fn write_mesh(
        &mut self,
        model: &Model,
        was: Option<Key>,
        part: usize,
        element: &mut Element,
    ) -> Result<Option<Vec<u32>>, Error> {
        let (palette, loaded) = (&mut self.palettes[part], was.and_then(|was| Some((was, *self.loaded.get(&was)?))));
        let is_same = |loaded: &Model| (loaded.mesh.id, &loaded.materials) == (model.mesh.id, &model.materials);
        if loaded.is_some_and(|(_, loaded)| is_same(loaded))
            && model.materials.iter().all(|&id| palette.is_as_loaded(id))
        {
            return Ok(None);
        }
        let read = |(was, loaded): (Key, &'a Model)| {
            let rows = Rows { part: &self.index.parts[was.part], object: self.index.resource(was)? };
            Before::read(&rows, loaded, self.volumes.get(&was).map_or(&[], Vec::as_slice))
        };
        let before = loaded.map(read).transpose()?;
        self.reordered.insert(part);
        self.outcome.prints_otherwise = true;
        MeshWriter { model, before: before.as_ref(), palette, ids: &mut self.ids, warnings: self.warnings }
            .write(element)
            .map(Some)
    }

    /// The elements for the items of the build, or for the components of an object that was `holder_was`.
    fn uses(&mut self, all: &[Placed], holder: Option<Key>, holder_was: Option<Key>) -> Result<Vec<Element>, Error> {
        let (number, kind) = holder.map_or((0, "item"), |key| (key.part, "component"));
        let (mut lists, mut elements, mut taken) = (FxHashMap::default(), Vec::new(), FxHashSet::default());
        self.outcome.prints_otherwise |= all.len() != self.index.uses_in(holder_was).len();
        for placed in all {
            let (object, part) = (self.outcome.objects[placed.object].key, &mut self.parts[number]);
            let was = placed.was.filter(|was| {
                was.holder.is_some() == holder.is_some() && was.holder.map_or(0, |key| key.part) == number
            });
            let old = was.and_then(|was| {
                lists.entry(was.holder).or_insert_with(|| self.index.uses_in(was.holder)).get(was.position).copied()
            });
            let mut element = old.cloned().unwrap_or(Element::new(kind));
            let is_in_place = was.is_some_and(|was| was.holder == holder && taken.insert(was));
            if was.is_none_or(|was| was.object != object) {
                element.set("objectid", object.id);
                element.unset("path");
                if object.part != number {
                    element.set(
                        &format!("{}:path", part.declare(PRODUCTION, "p")),
                        format!("/{}", self.index.parts[object.part].name),
                    );
                }
            }
            if placed.is_moved || was.is_none_or(|was| was.object.part != object.part) {
                set_transform(&mut element, placed.transform * self.index.unit_change(number, object).inverse())?;
            }
            if placed.name != self.saved_names[placed.object] && !placed.name.is_empty() {
                element.set(&format!("{}:name", part.declare(RAYPICK, "raypick")), placed.name);
            } else if let Some(prefix) = part.prefix_of(RAYPICK) {
                element.unset(&format!("{prefix}:name"));
            }
            if !is_in_place {
                self.uuids.renew(&mut element, part);
            }
            if !is_in_place || was.is_some_and(|was| was.object != object) {
                self.reordered.extend(holder.map(|key| key.part));
            }
            self.outcome.prints_otherwise |= placed.is_moved || !is_in_place;
            elements.push(element);
        }
        Ok(elements)
    }

    pub fn build(&mut self, items: &[Placed]) -> Result<(), Error> {
        let elements = self.uses(items, None, None)?;
        self.parts[0].xml.root.child_mut("build").replace("item", elements);
        let old = self
            .index
            .uses_in(None)
            .into_iter()
            .map(|item| self.index.object_of(0, item))
            .collect::<Result<Vec<_>, _>>()?;
        let (old, new) = (instances(old), instances(items.iter().map(|item| self.outcome.objects[item.object].key)));
        let firsts = |all: &[Instance]| Vec::from_iter(all.iter().filter(|(_, instance)| *instance == 0).copied());
        self.outcome.has_other_order = !firsts(&new).starts_with(&firsts(&old));
        let was = items
            .iter()
            .map(|item| item.was.filter(|was| was.holder.is_none()).and_then(|was| old.get(was.position).copied()));
        self.outcome.items = new.into_iter().zip(was).collect();
        Ok(())
    }
}

fn instances(objects: impl IntoIterator<Item = Key>) -> Vec<Instance> {
    let mut counts = FxHashMap::default();
    objects.into_iter().map(|key| (key.id, *counts.entry(key).and_modify(|count| *count += 1).or_insert(0))).collect()
}

fn set_transform(element: &mut Element, transform: DAffine3) -> Result<(), Error> {
    if !Transform::Matrix(transform).is_in_range() {
        return Err(Error::new("a node's transform is out of range"));
    }
    // A quarter turn leaves crumbs where there should be zeros.
    let least = transform.matrix3.to_cols_array().iter().fold(0.0, |most: f64, own| most.max(own.abs())) * 1e-15;
    let tidy =
        |value: f64| if value.abs() < least { 0.0 } else { format!("{value:.14e}").parse().unwrap_or(value) + 0.0 };
    if transform == DAffine3::IDENTITY {
        element.unset("transform");
    } else {
        element.set("transform", transform.to_cols_array().map(|value| tidy(value).to_string()).join(" "));
    }
    Ok(())
}

/// The production extension wants one on each object, item and component. The same save gives the same ones.
struct Uuids<'a> {
    known: FxHashSet<&'a str>,
    /// What tells this file from others.
    salt: Vec<&'a str>,
    count: u64,
}

impl<'a> Uuids<'a> {
    fn new(index: &'a Index) -> Self {
        let objects =
            index.parts.iter().flat_map(Part::resources).flat_map(|object| components(object).chain([object]));
        let all = index.parts[0].xml.root.children("build").chain(index.parts[0].items()).chain(objects);
        let all = Vec::from_iter(all.filter_map(|own| own.get("UUID")));
        Self { known: all.iter().copied().collect(), salt: all.into_iter().take(2).collect(), count: 0 }
    }

    fn renew(&mut self, element: &mut Element, part: &Part) {
        let Some(prefix) = part.prefix_of(PRODUCTION).filter(|_| !self.known.is_empty()) else { return };
        loop {
            self.count += 1;
            let [a, b] = [0, 1]
                .map(|half| BuildHasherDefault::<DefaultHasher>::default().hash_one((&self.salt, self.count, half)));
            let uuid = format!(
                "{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}",
                a >> 32,
                a >> 16 & 0xFFFF,
                a & 0xFFF,
                b >> 52,
                b << 16 >> 16
            );
            if !self.known.contains(uuid.as_str()) {
                return element.set(&format!("{prefix}:UUID"), uuid);
            }
        }
    }
}
