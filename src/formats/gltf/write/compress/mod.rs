//! Compresses the primitives that are to be stored otherwise than they are: all of them if an edit has chosen a
//! compression, and else those that were compressed before they were edited.

mod draco;
mod geometry;
mod grid;
mod keys;
mod meshopt;
mod views;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::declarations::require;
use super::document::{Gltf, INDEX_TARGET, VERTEX_TARGET};
use super::references::{Kind, PerKind};
use super::unknown::Unknown;
use crate::formats::disk::output::Output;
use crate::formats::gltf::accessor::{Accessor, Binary, Component};
use crate::formats::gltf::compression::{meshopt_of, of_primitive};
use crate::formats::gltf::extensions::{
    DRACO, Effect, FEATURES, Indices, QUANTIZATION, effect_of, indices_of, names_on,
};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::own_data::{self, MeshPolygons};
use crate::formats::{Error, Warnings};
use crate::scene::{Compression, Scene, contain_panic};
use geometry::Geometry;
use grid::Bounds;
use views::{Stream, Streams};

/// A member of a primitive that was written anew, until it is compressed.
const MARK: &str = "\0compression";

/// Notes that a primitive is to be compressed as it was. `old` is what it was then, or null.
pub(super) fn mark(primitive: &mut Value, compression: Compression, old: Value) {
    if compression != Compression::None {
        primitive[MARK] = json!({"as": compression, "old": data_of(&old)});
    }
}

/// Without its materials and all else that compression leaves alone.
fn data_of(primitive: &Value) -> Value {
    let mut data: Value =
        ["attributes", "indices", "targets", "mode"].map(|key| (key, primitive[key].clone())).into_iter().collect();
    data["extensions"] = json!({DRACO: primitive.extension(DRACO)});
    data
}

/// The work on one mesh. Meshes that differ only in their materials have the same.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Job {
    tasks: Vec<Task>,
    /// Markers or the outlines of polygons go by its numbers.
    keeps_order: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Task {
    primitive: usize,
    compression: Compression,
    data: Value,
    /// Its data before an edit, if that was compressed in the same way. What stays of it is not rounded again.
    old: Option<Value>,
}

/// An accessor's values as a reader gets them, and where they are.
struct List {
    values: Accessor,
    storage: Storage,
}

enum Storage {
    Plain,
    InDraco,
    Meshopt(Stream),
}

type Lists = Vec<(String, List)>;

/// A primitive's new data.
#[derive(Default)]
struct Packed {
    attributes: Lists,
    indices: Option<List>,
    /// Empty where the old ones still fit.
    targets: Vec<Lists>,
    /// The stream, and the id of each attribute in it.
    draco: Option<(Vec<u8>, Value)>,
    is_reordered: bool,
    dropped_triangles: usize,
}

/// `kept` tells which items the save keeps.
pub(super) fn compress(
    document: &mut Gltf,
    scene: &Scene,
    kept: impl Fn(&mut Gltf) -> PerKind<Vec<bool>>,
    unknown: &Unknown,
    output: &Output,
) -> Result<(), Error> {
    let chosen = scene.packing.compression;
    let primitives = Kind::Mesh.of(&document.json).iter().flat_map(|mesh| mesh.list("primitives"));
    if chosen.is_some() || primitives.into_iter().any(|primitive| !primitive[MARK].is_null()) {
        let (kept, mut streams) = (kept(document), Streams::default());
        let jobs = jobs(document, scene, &kept[Kind::Mesh as usize], &output.warnings);
        let results = run(document, &jobs, output)?;
        for ((job, meshes), results) in jobs.iter().zip(results) {
            store(document, &mut streams, (job, meshes), results, &output.warnings);
        }
        if chosen == Some(Compression::Meshopt) {
            keys::compress(document, &mut streams, &kept[Kind::Animation as usize]);
        }
        streams.finish(document)?;
        document.seal();
    }
    if Kind::View.of(&document.json).iter().any(|view| meshopt_of(view).is_some()) {
        let kept = kept(document);
        match chosen {
            Some(Compression::None | Compression::Draco) => views::expand(document, &kept, &output.warnings),
            // An unknown extension may read any part of a view.
            _ if unknown.numbers.is_empty() => views::thin_out(document, &kept),
            _ => {}
        }
        document.seal();
    }
    Ok(())
}

/// Each with the meshes that it is for. Takes the marks away.
fn jobs(document: &mut Gltf, scene: &Scene, kept: &[bool], warnings: &Warnings) -> Vec<(Job, Vec<usize>)> {
    let riders = scene.all_nodes().filter(|(_, node)| node.markers.iter().any(|marker| marker.on.is_some()));
    let ridden: FxHashSet<_> =
        riders.filter_map(|(id, _)| as_index(&document.json["nodes"][id.index()]["mesh"])).collect();
    let (mut jobs, mut places) = (Vec::<(Job, Vec<usize>)>::new(), FxHashMap::default());
    for (index, &is_kept) in kept.iter().enumerate() {
        let primitives = document.item(Kind::Mesh, index).get_mut("primitives").and_then(Value::as_array_mut);
        let marks: Vec<_> = primitives.into_iter().flatten().map(|primitive| primitive.remove_at(&[MARK])).collect();
        let mesh = &document.json["meshes"][index];
        let task = |(place, (primitive, mark)): (usize, (&Value, Option<Value>))| {
            let (now, mut mark) = (of_primitive(&document.json, primitive), mark.unwrap_or_default());
            let before = serde_json::from_value(mark["as"].clone()).ok();
            let compression = scene.packing.compression.or(before).filter(|&wanted| wanted != now)?;
            // Views are expanded as a whole.
            if (now, compression) == (Compression::Meshopt, Compression::None) || !is_kept {
                return None;
            }
            if let Some(name) = bound_to_order(mesh, primitive).filter(|_| compression != Compression::None) {
                warnings
                    .add(format!("meshes[{index}] is not compressed, since its {name} may go by its vertices' order"));
                return None;
            }
            let old =
                (before == Some(compression) && mark["old"]["attributes"].is_object()).then(|| mark["old"].take());
            Some(Task { primitive: place, compression, data: data_of(primitive), old })
        };
        let tasks: Vec<_> = mesh.list("primitives").iter().zip(marks).enumerate().filter_map(task).collect();
        if !tasks.is_empty() {
            // Only a compression that was asked for may turn polygons into triangles.
            let keeps_polygons = scene.packing.compression.is_none() && own_data::has_polygons(mesh);
            let place = *places
                .entry(Job { tasks, keeps_order: keeps_polygons || ridden.contains(&index) })
                .or_insert_with_key(|job| {
                    jobs.push((job.clone(), Vec::new()));
                    jobs.len() - 1
                });
            jobs[place].1.push(index);
        }
    }
    jobs
}

/// An extension that could be made untrue by moving vertices and triangles about.
fn bound_to_order(mesh: &Value, primitive: &Value) -> Option<String> {
    let has_loose_ids = primitive.extension(FEATURES).list("featureIds").iter().any(|ids| ids["attribute"].is_null());
    let is_bound = |name: &String| {
        (name == FEATURES && has_loose_ids)
            || indices_of(name) == Indices::Unknown
            || effect_of(name) == Effect::DescribesPolygons
    };
    names_on(mesh).into_iter().chain(names_on(primitive)).find(is_bound)
}

type Results = Vec<Result<Packed, Error>>;

fn run(document: &Gltf, jobs: &[(Job, Vec<usize>)], output: &Output) -> Result<Vec<Results>, Error> {
    let (buffers, progress) = (document.buffers(), output.progress);
    let binary = Binary::new(&document.json, &buffers);
    let one = |(job, _): &(Job, Vec<usize>)| {
        progress.advance(0.5)?;
        let read: Vec<_> = job.tasks.iter().map(|task| Geometry::read(&binary, &task.data)).collect();
        // With one grid for the whole mesh, no crack opens between its primitives.
        let bounds = Bounds::around(read.iter().flatten().map(Geometry::positions));
        let pack = |(task, geometry): (&Task, Result<Geometry, Error>)| {
            let old = task.old.as_ref().and_then(|old| Geometry::read(&binary, old).ok());
            contain_panic(|| match task.compression {
                Compression::None => Ok(geometry?.plain()),
                Compression::Draco => draco::pack(&geometry?, &bounds, old.as_ref(), job.keeps_order, &binary),
                Compression::Meshopt => Ok(meshopt::pack(geometry?, &bounds, old.as_ref(), job.keeps_order)),
            })
        };
        Ok(job.tasks.par_iter().zip(read).map(pack).collect())
    };
    jobs.par_iter().map(one).collect()
}

fn store(
    document: &mut Gltf,
    streams: &mut Streams,
    (job, meshes): (&Job, &[usize]),
    results: Results,
    warnings: &Warnings,
) {
    let (mut is_reordered, mut failures) = (false, BTreeSet::new());
    for (task, result) in job.tasks.iter().zip(results) {
        let Ok(packed) = result.map_err(|error| failures.insert(error.message)) else { continue };
        is_reordered |= packed.is_reordered;
        let dropped = packed.dropped_triangles * meshes.len();
        warnings.add_times(dropped, "Draco drops a triangle that has two corners in one place");
        let new = push(document, streams, packed, &task.data);
        document.supersede_data_of(Kind::Mesh, json!({"primitives": [task.data, task.old]}));
        for &mesh in meshes {
            let primitive = &mut document.item(Kind::Mesh, mesh)["primitives"][task.primitive];
            for key in ["attributes", "indices", "targets"].into_iter().filter(|&key| !new[key].is_null()) {
                primitive[key] = new[key].clone();
            }
            primitive.set_at(&["extensions", DRACO], new.get(DRACO).cloned());
        }
    }
    for &mesh in meshes {
        for cause in &failures {
            warnings.add(format!("a primitive stays as it is: {cause}"));
        }
        if is_reordered && own_data::has_polygons(document.item(Kind::Mesh, mesh)) {
            own_data::write(document.item(Kind::Mesh, mesh), &MeshPolygons::default(), warnings);
            warnings.add("a compressed mesh has only triangles: its other polygons are saved as those");
        }
    }
    if is_reordered {
        warnings.add("compression reorders a mesh: its polygons and vertices may have other numbers in the saved file");
    }
}

/// Returns the primitive's members that name the new data.
fn push(document: &mut Gltf, streams: &mut Streams, packed: Packed, old: &Value) -> Value {
    let mut new = json!({});
    if let Some((bytes, ids)) = packed.draco {
        new[DRACO] = json!({"bufferView": document.push_view(&bytes), "attributes": ids});
        require(&mut document.json, DRACO);
    }
    let mut push_all = |lists: Lists, old: &Value| -> Value {
        let push = |(name, list): (String, List)| {
            let is_plain = list.values.layout.component == Component::F32;
            if !is_plain && ["POSITION", "NORMAL", "TANGENT"].contains(&name.as_str()) {
                require(&mut document.json, QUANTIZATION);
            }
            let index = push_list(document, streams, list, (VERTEX_TARGET, name == "POSITION"), &old[&name]);
            (name, index)
        };
        lists.into_iter().map(push).collect()
    };
    new["attributes"] = push_all(packed.attributes, &old["attributes"]);
    let targets: Vec<_> =
        packed.targets.into_iter().zip(old.list("targets")).map(|(lists, old)| push_all(lists, old)).collect();
    new["targets"] = json!(Some(targets).filter(|targets| !targets.is_empty()));
    new["indices"] =
        json!(packed.indices.map(|list| push_list(document, streams, list, (INDEX_TARGET, false), &old["indices"])));
    new
}

/// The new accessor gets the name and the extras of the one that `old` names.
fn push_list(
    document: &mut Gltf,
    streams: &mut Streams,
    list: List,
    (target, with_bounds): (Option<u32>, bool),
    old: &Value,
) -> usize {
    let [name, extras] =
        ["name", "extras"].map(|key| as_index(old).and_then(|old| document.json["accessors"][old].get(key).cloned()));
    let index = match list.storage {
        Storage::Plain => document.push_accessor(&list.values, target, with_bounds),
        Storage::InDraco => document.push_description(&list.values, None, with_bounds),
        Storage::Meshopt(stream) => {
            let next = document.count(Kind::Accessor);
            if let Some(same) = streams.add(next, (target, list.values.layout, extras.clone()), stream) {
                return same;
            }
            document.push_description(&list.values, None, with_bounds)
        }
    };
    document.item(Kind::Accessor, index).set_at(&["name"], name);
    document.item(Kind::Accessor, index).set_at(&["extras"], extras);
    index
}
