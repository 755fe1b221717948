//! A save changes the opened package where the scene differs from it. Any other scene changes an empty one.

mod graph;
mod mesh;
mod objects;
mod palette;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{CORE, Key, Part, Parts, components, index_in};
use super::package::Package;
use super::{Remembered, slicers};
use crate::formats::disk::output::Output;
use crate::formats::text::xml::{Element, Xml};
use crate::formats::{Error, limits};
use crate::scene::{NodeId, Property, Scene};
use crate::world::Stage;
use graph::Graph;
use objects::Objects;

pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let (stage, own) = (Stage::new(scene.clone()), scene.home.memo::<Remembered>());
    limits::TRIANGLES.check(stage.meshes.iter().map(|mesh| mesh.triangles.len()).sum())?;
    let graph = Graph::of(&stage, own)?;
    limits::NODES.check(graph.numbers.iter().flatten().max().map_or(0, |last| last.index()))?;
    let mut package = own.map_or_else(empty_package, |own| Package::open(own.source.file.clone()))?;
    let before = Parts::read(&package)?;
    let index = before.index()?;
    let mut objects = Objects::new(scene, own, &package, &index, &output.warnings);
    for (number, object) in graph.objects.iter().enumerate() {
        output.progress.advance(0.5 * number as f64 / graph.objects.len() as f64)?;
        objects.add(object)?;
    }
    objects.build(&graph.items)?;
    let Objects { mut parts, mut made, palettes, mut ids, mut outcome, reordered, .. } = objects;

    // An object that the build never placed stays, and with it all that it is made of.
    let placed: FxHashSet<_> = own.iter().flat_map(|own| own.objects.iter().copied()).collect();
    let mut waiting = Vec::from_iter(index.resources.keys().copied().filter(|key| !placed.contains(key)));
    let mut kept = FxHashSet::default();
    while let Some(key) = waiting.pop() {
        if kept.insert(key) {
            waiting.extend(index.uses_in(Some(key)).into_iter().filter_map(|own| index.object_of(key.part, own).ok()));
        }
    }
    outcome.dropped = placed.into_iter().filter(|key| !kept.contains(key) && !made.contains_key(key)).collect();
    outcome.prints_otherwise |= !outcome.dropped.is_empty();

    let mut pictures = own.map_or(Vec::new(), |own| own.images.clone());
    for (number, (part, palette)) in parts.iter_mut().zip(palettes).enumerate() {
        palette.finish(part, &mut package, &mut pictures, &mut ids)?;
        let key_of = |own: &Element| index_in(own, "id").ok().flatten().map(|id| Key { part: number, id });
        let resources = part.xml.root.child_mut("resources");
        resources.retain(|own| key_of(own).is_none_or(|key| !outcome.dropped.contains(&key)));
        for own in resources.elements_mut() {
            key_of(own).and_then(|key| made.remove(&key)).into_iter().for_each(|changed| *own = changed);
        }
        let new = outcome
            .objects
            .iter()
            .filter(|object| object.key.part == number)
            .filter_map(|object| made.remove(&object.key));
        new.for_each(|object| resources.push(object));
        if reordered.contains(&number) {
            put_in_order(resources);
        }
    }
    let ids_in = |part: &Part| {
        Vec::from_iter(part.resources().filter(|own| own.is("object")).map(|own| own.get("id").map(str::to_owned)))
    };
    outcome.has_other_order |= !ids_in(&parts[0]).starts_with(&ids_in(&before.0[0]));
    set_copyright(scene, own, &mut parts[0].xml.root);
    for (part, before) in parts.iter().zip(&before.0) {
        let bytes = part.xml.to_bytes();
        if bytes != before.xml.to_bytes() {
            package.put(&part.name, bytes.into());
        }
    }
    slicers::follow(&mut package, &outcome, &output.warnings)?;
    let unchanged = own.filter(|_| !package.is_changed()).map(|own| Ok(own.source.file.clone()));
    let bytes = unchanged.unwrap_or_else(|| package.to_bytes().map(Into::into))?;
    output.model(|out| Ok(out.write_all(&bytes)?))?;
    Ok(graph.numbers)
}

fn empty_package() -> Result<Package, Error> {
    let mut model = Element::new("model").with("unit", "millimeter").with("xmlns", CORE);
    model.push(Element::new("resources"));
    model.push(Element::new("build"));
    let (mut package, bytes) = (Package::default(), Xml::new(model).to_bytes().into());
    package.add(
        "3D/3dmodel.model",
        "application/vnd.ms-package.3dmanufacturing-3dmodel+xml",
        Some(bytes),
        ("", "3dmodel"),
    )?;
    Ok(package)
}

/// A resource must come before whatever refers to it.
fn put_in_order(resources: &mut Element) {
    let objects = resources.retain(|own| !own.is("object"));
    let places: FxHashMap<_, _> =
        objects.iter().enumerate().map(|(place, own)| (own.get("id").map(str::trim), place)).collect();
    let mut waiting = Vec::from_iter((0..objects.len()).rev().map(|place| (place, false)));
    let mut seen = vec![false; objects.len()];
    while let Some((place, has_all)) = waiting.pop() {
        if has_all {
            resources.push(objects[place].clone());
        } else if !std::mem::replace(&mut seen[place], true) {
            waiting.push((place, true));
            let inside = components(&objects[place]).filter(|own| own.get("path").is_none());
            let inside = Vec::from_iter(inside.filter_map(|own| places.get(&own.get("objectid").map(str::trim))));
            waiting.extend(inside.into_iter().rev().map(|&place| (place, false)));
        }
    }
}

fn set_copyright(scene: &Scene, own: Option<&Remembered>, model: &mut Element) {
    let notice = scene.properties.stated(Property::Copyright);
    if notice != own.and_then(|own| own.source.loaded.properties.stated(Property::Copyright)) {
        model.retain(|own| !own.is("metadata") || own.get("name") != Some("Copyright"));
        if let Some(text) = notice.and_then(|notice| notice.as_str()) {
            let mut element = Element::new("metadata").with("name", "Copyright");
            element.set_text(text);
            model.insert(0, element);
        }
    }
}
