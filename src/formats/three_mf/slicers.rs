//! The settings that slicers keep beside the model, which refer to its objects, instances and triangles by number.

use rustc_hash::FxHashMap;

use super::model::{Index, Key, components, index_in};
use super::package::{Package, key_of};
use crate::formats::text::xml::Element;
use crate::formats::{Error, Warnings};

/// PrusaSlicer's, and that of Bambu Studio and OrcaSlicer.
const SETTINGS: [&str; 2] = ["Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"];

fn number(element: &Element, name: &str) -> Option<u32> {
    index_in(element, name).ok().flatten()
}

fn setting<'a>(element: &'a Element, key: &str) -> Option<&'a str> {
    element.children("metadata").find(|own| own.get("key") == Some(key))?.get("value")
}

/// Only one that is there.
fn change_setting(element: &mut Element, key: &str, value: impl ToString) {
    element
        .elements_mut()
        .find(|own| own.get("key") == Some(key))
        .into_iter()
        .for_each(|own| own.set("value", value.to_string()));
}

fn objects_in(package: &Package) -> Vec<Element> {
    let files = SETTINGS.iter().filter_map(|name| package.xml(name, &[]).ok());
    files.flat_map(|mut xml| xml.root.retain(|own| !own.is("object"))).collect()
}

/// What the slicer calls objects and their parts.
pub(super) fn names(package: &Package, index: &Index) -> FxHashMap<Key, String> {
    let mut names = FxHashMap::default();
    for object in objects_in(package) {
        let Some(key) = number(&object, "id").map(|id| Key { part: 0, id }) else { continue };
        let placed =
            index.resource(key).into_iter().flat_map(components).filter_map(|own| index.object_of(0, own).ok());
        let parts = placed
            .filter_map(|own| Some((own, object.children("part").find(|part| number(part, "id") == Some(own.id))?)));
        for (key, settings) in parts.chain([(key, &object)]) {
            names.extend(setting(settings, "name").filter(|name| !name.is_empty()).map(|name| (key, name.to_owned())));
        }
    }
    names
}

pub(super) fn name_of(object: Key, names: &FxHashMap<Key, String>, index: &Index) -> String {
    let stated = || index.resource(object).ok()?.get("name").filter(|name| !name.is_empty()).map(str::to_owned);
    names.get(&object).cloned().or_else(stated).unwrap_or_else(|| format!("Object {}", object.id))
}

/// PrusaSlicer has an object's parts and modifiers in one mesh, each a range of its triangles. These are their starts.
pub(super) fn volumes(package: &Package) -> FxHashMap<Key, Vec<u32>> {
    let starts = |object: Element| {
        let starts = object.children("volume").filter_map(|volume| number(volume, "firstid"));
        Some((Key { part: 0, id: number(&object, "id")? }, starts.collect()))
    };
    objects_in(package).into_iter().filter_map(starts).collect()
}

/// What a save has made of the model.
#[derive(Default)]
pub(super) struct Outcome {
    pub objects: Vec<SavedObject>,
    /// Each item's instance now, and in the opened file.
    pub items: Vec<(Instance, Option<Instance>)>,
    /// The objects of the opened file that are gone.
    pub dropped: Vec<Key>,
    pub has_other_order: bool,
    /// Something is elsewhere, gone, new or of another shape.
    pub prints_otherwise: bool,
}

/// An object's id, and which of its items.
pub(super) type Instance = (u32, usize);

pub(super) struct SavedObject {
    pub key: Key,
    pub was: Option<Key>,
    pub new_name: Option<String>,
    /// If its mesh was written anew, the opened file's triangle that each comes from.
    pub triangles: Option<Vec<u32>>,
    /// Those of its components, by their places in the outcome's list.
    pub children: Vec<usize>,
}

/// Makes the slicer's settings follow, and drops the parts that can't.
pub(super) fn follow(package: &mut Package, outcome: &Outcome, warnings: &Warnings) -> Result<(), Error> {
    let is_reshaped = outcome.objects.iter().any(|object| object.was.is_some() && object.triangles.is_some());
    let is_sliced = package.names().iter().any(|name| key_of(name).ends_with("gcode"));
    let mut stale = Vec::new();
    for name in package.names() {
        let has = |words: &[&str]| words.iter().any(|word| key_of(&name).contains(word));
        let cause = if SETTINGS.iter().any(|own| key_of(own) == key_of(&name)) {
            let followed = package.change(&name, Element::default(), |config| follow_settings(config, outcome));
            followed
                .err()
                .filter(|_| outcome.prints_otherwise)
                .map(|_| "it can't be read, and may describe what has changed")
        } else if has(&[".gcode", ".bgcode"]) || (is_sliced && has(&["slice_info.config"])) {
            outcome.prints_otherwise.then_some("it prints the model as it was: slice it again")
        } else if has(&["support_points", "drain_holes", "brim_ear_points"]) && is_reshaped {
            Some("it has places on meshes that have changed")
        } else {
            let by_order = has(&[
                "support_points",
                "drain_holes",
                "brim_ear_points",
                "layer_heights_profile",
                "layer_config_ranges",
                "cut_information",
            ]);
            (by_order && outcome.has_other_order).then_some("it knows the objects by an order that has changed")
        };
        stale.extend(cause.map(|cause| (name, cause)));
    }
    let signatures = package
        .names()
        .into_iter()
        .filter(|name| ["_xmlsignatures/", "digital-signature/"].iter().any(|own| key_of(name).contains(own)));
    stale.extend(signatures.filter(|_| package.is_changed()).map(|name| (name, "it signs the model as it was")));
    for (name, cause) in &stale {
        warnings.add(format!("not saved: {name}, since {cause}"));
    }
    package.remove(&Vec::from_iter(stale.into_iter().map(|(name, _)| name)))
}

fn follow_settings(config: &mut Element, outcome: &Outcome) {
    let key_of = |object: &Element| number(object, "id").filter(|_| object.is("object")).map(|id| Key { part: 0, id });
    let before: FxHashMap<_, _> = config.elements().filter_map(|own| Some((key_of(own)?, own.clone()))).collect();
    let saved: FxHashMap<_, _> = outcome.objects.iter().map(|object| (object.key, object)).collect();
    let settings_of = |object: &SavedObject| Some(followed_object(before.get(&object.was?)?, object, outcome));
    config.retain(|own| key_of(own).is_none_or(|key| !outcome.dropped.contains(&key)));
    for own in config.elements_mut() {
        key_of(own).and_then(|key| settings_of(saved.get(&key)?)).into_iter().for_each(|followed| *own = followed);
    }
    for copy in outcome.objects.iter().filter(|object| object.was != Some(object.key)).filter_map(settings_of) {
        config.insert(config.children("object").count(), copy);
    }
    let identities = config
        .children("plate")
        .flat_map(Element::elements)
        .filter_map(|own| setting(own, "identify_id")?.parse::<u32>().ok());
    let mut next_identity = identities.max().map_or(1, |last| u64::from(last) + 1)..;
    for list in config.elements_mut() {
        let (on_plate, assembled) = (list.is("plate"), list.is("assemble"));
        if on_plate && outcome.prints_otherwise {
            change_setting(list, "gcode_file", "");
        }
        let instance_of = |own: &Element| {
            let value = |key| if on_plate { setting(own, key) } else { own.get(key).filter(|_| assembled) };
            Some((value("object_id")?.parse().ok()?, value("instance_id")?.parse().ok()?))
        };
        let entries: FxHashMap<Instance, _> =
            list.elements().filter_map(|own| Some((instance_of(own)?, own.clone()))).collect();
        let now: Vec<_> =
            outcome.items.iter().filter_map(|(now, was)| Some((*now, entries.get_key_value(was.as_ref()?)?))).collect();
        if now.len() == entries.len() && now.iter().all(|(now, (was, _))| now == *was) {
            continue;
        }
        list.retain(|own| instance_of(own).is_none());
        let mut seen = Vec::new();
        for ((id, instance), (was, entry)) in now {
            let mut entry = entry.clone();
            for (key, value) in [("object_id", id as usize), ("instance_id", instance)] {
                if on_plate { change_setting(&mut entry, key, value) } else { entry.set(key, value) }
            }
            if seen.contains(&was) {
                change_setting(&mut entry, "identify_id", next_identity.next().unwrap_or_default());
            }
            seen.push(was);
            list.push(entry);
        }
    }
}

fn followed_object(before: &Element, object: &SavedObject, outcome: &Outcome) -> Element {
    let mut settings = before.clone();
    follow_one(&mut settings, object);
    if settings.get("instances_count").is_some() {
        settings.set("instances_count", outcome.items.iter().filter(|((id, _), _)| *id == object.key.id).count());
    }
    if let Some(sources) = &object.triangles {
        let range = |volume: &Element| {
            let was = number(volume, "firstid")?..=number(volume, "lastid")?;
            sources.iter().position(|own| was.contains(own)).zip(sources.iter().rposition(|own| was.contains(own)))
        };
        settings.retain(|own| !own.is("volume") || range(own).is_some());
        for volume in settings.elements_mut() {
            let Some((first, last)) = range(volume) else { continue };
            volume.set("firstid", first);
            volume.set("lastid", last);
        }
    }
    let children = || object.children.iter().map(|&child| &outcome.objects[child]);
    if before.child("part").is_some() && !object.children.is_empty() {
        let part_of = |child: &SavedObject| {
            let mut part =
                before.children("part").find(|own| number(own, "id") == child.was.map(|key| key.id))?.clone();
            follow_one(&mut part, child);
            Some(part)
        };
        settings.replace("part", children().filter_map(part_of).collect());
        let counts = settings.children("part").map(|part| number(part.child("mesh_stat")?, "face_count"));
        let total = counts.sum::<Option<u32>>().filter(|_| outcome.prints_otherwise);
        settings
            .elements_mut()
            .filter(|own| own.get("face_count").is_some())
            .zip(total)
            .for_each(|(own, total)| own.set("face_count", total));
    }
    settings
}

/// What an object and a part of one have in common.
fn follow_one(settings: &mut Element, object: &SavedObject) {
    settings.set("id", object.key.id);
    if let Some(name) = &object.new_name {
        change_setting(settings, "name", name);
    }
    if let Some(triangles) = &object.triangles {
        settings
            .elements_mut()
            .filter(|own| own.get("face_count").is_some())
            .for_each(|own| own.set("face_count", triangles.len()));
    }
}
