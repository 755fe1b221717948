//! Saves glTF by patching the file that was opened. What no edit touched keeps its bytes.

mod document;
mod materials;
mod meshes;
mod nodes;
mod pack;
mod prune;
mod references;
mod splice;
mod trim;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::container::{self, Chunks};
use super::extensions;
use super::json::Json;
use super::own_data::{self, RootData};
use crate::formats::output::Output;
use crate::formats::{Fault, Warnings};
use crate::scene::{EditError, Format, GltfSource, MaterialId, NodeId, Origin, Scene, SourceId, Transform};
use document::Document;
use references::{Kind, PerKind};

/// A glTF file that parts of the scene came from.
struct Source<'a> {
    file: &'a GltfSource,
    /// Where each of its arrays starts in the document.
    starts: PerKind<usize>,
    /// Its nodes before any edit, with their links already pointing into the document.
    nodes: Vec<Value>,
    /// Its own JSON, parsed when an edited mesh needs it.
    json: std::cell::OnceCell<Result<Value, Fault>>,
}

/// A mesh's id, and the materials in its slots.
type ModelKey = (u64, Arc<Vec<Option<MaterialId>>>);

/// Writes the scene's nodes, meshes and materials into the document. A node's index there is its number in the scene.
struct Writer<'a> {
    scene: &'a Scene,
    document: Document,
    sources: HashMap<SourceId, Source<'a>>,
    warnings: &'a Warnings,
    /// What has been written so far, so that shared things stay shared.
    meshes: FxHashMap<ModelKey, usize>,
    materials: FxHashMap<materials::Key, usize>,
    claimed_materials: rustc_hash::FxHashSet<usize>,
    images: FxHashMap<*const crate::scene::Image, usize>,
    skins: FxHashMap<(Origin, Vec<NodeId>), usize>,
}

impl Writer<'_> {
    fn index_of(&self, kind: Kind, origin: Origin) -> usize {
        self.sources[&origin.source].starts[kind as usize] + origin.index
    }
}

/// Returns each node's number in the saved file.
pub(in crate::formats) fn write(
    scene: &Scene,
    format: Format,
    embed_all: bool,
    output: &mut Output,
) -> Result<Vec<Option<NodeId>>, Fault> {
    let scene = &with_offsets_in_nodes(scene).map_err(Fault::new)?;
    let base = scene.base.as_deref();
    let original = base.map(document::parse).transpose()?.unwrap_or_default();
    let mut document = Document::new(base.map(|base| (base, &original)));
    let orphans = prune::orphans(&mut document.json);
    let mut sources = HashMap::new();
    if let Some(file) = base {
        sources.insert(
            file.id,
            Source {
                file,
                starts: PerKind::default(),
                nodes: Kind::Node.of(&original).to_vec(),
                json: Default::default(),
            },
        );
    }
    for file in scene.imports.iter() {
        let from_here = scene
            .all_nodes()
            .filter_map(|(id, node)| Some((node.origin.filter(|origin| origin.source == file.id)?.index, id.index())));
        let mut first_copies = FxHashMap::default();
        from_here.for_each(|(index, id)| _ = first_copies.entry(index).or_insert(id));
        let (starts, nodes) = document.import(
            file,
            |index| first_copies.get(&index).copied().unwrap_or(prune::NOWHERE),
            &output.warnings,
        )?;
        sources.insert(file.id, Source { file, starts, nodes, json: Default::default() });
    }
    let (meshes, materials, claimed_materials, images, skins) = Default::default();
    let mut writer = Writer {
        scene,
        document,
        sources,
        warnings: &output.warnings,
        meshes,
        materials,
        claimed_materials,
        images,
        skins,
    };
    let alive = writer.write_nodes()?;
    let mut document = writer.document;
    if scene.views != base.map(|base| base.loaded.views.clone()).unwrap_or_default() {
        own_data::write(&mut document.json, &RootData { views: scene.views.to_vec() }, &output.warnings);
    }
    document.seal();
    output.progress.advance(0.4)?;
    let numbers = prune::prune(&mut document, &alive, &orphans, &output.warnings);
    let binary = pack::pack(&mut document, format, base.map(|base| base.format), embed_all, output)?;
    document.update_extension_lists(&original);
    if !output.is_at_home {
        extensions::each_extension(&document.json, &mut |name, content| {
            if !extensions::is_known(name) && names_a_file(content) {
                output.warnings.add(format!("the files that {name} names are not brought along"));
            }
        });
    }
    output.progress.advance(0.7)?;
    let same_binary =
        |base: &GltfSource| binary.is_none() || binary.as_ref() == base.buffers.first().and_then(Option::as_ref);
    let json = match base {
        Some(base) if base.format == format && document.json == original && same_binary(base) => {
            return output.model(|out| Ok(out.write_all(&base.file)?)).map(|()| numbers);
        }
        Some(base) => {
            // A file that lacks its version is known by its nodes, which an edit may have removed.
            if document.json["asset"]["version"].is_null() {
                document.json.set_at(&["asset", "version"], Some("2.0".into()));
            }
            splice::splice(&base.json, &original, &document.json)
        }
        None if format == Format::Gltf => serde_json::to_vec_pretty(&document.json),
        None => serde_json::to_vec(&document.json),
    };
    let mut json = bytes::Bytes::from(json.map_err(Fault::new)?);
    let others = base.map(|base| base.other_chunks.clone()).unwrap_or_default();
    if format == Format::Gltf {
        output.warnings.add_times(others.len(), "a GLB chunk that raypick doesn't know can't be kept in .gltf");
        return output.model(|out| Ok(out.write_all(&json)?)).map(|()| numbers);
    }
    json.truncate(json.trim_ascii_end().len());
    output.model(|out| container::join(&Chunks { json, binary, others }, out)).map(|()| numbers)
}

/// glTF positions are f32 with no offset, so a mesh's offset goes into its node, and out again of all that the node holds.
fn with_offsets_in_nodes(original: &Scene) -> Result<Scene, EditError> {
    let mut scene = original.clone();
    for (id, offset) in original
        .all_nodes()
        .filter_map(|(id, node)| Some((id, node.mesh()?.offset)))
        .filter(|(_, offset)| *offset != glam::DVec3::ZERO)
    {
        let shifted = |transform: Transform, by: &dyn Fn(DAffine3) -> glam::DVec3| {
            let matrix = transform.matrix();
            transform.changed_to(DAffine3 { translation: by(matrix), ..matrix })
        };
        let node = scene.node_mut(id)?;
        node.transform = shifted(node.transform, &|matrix| matrix.transform_point3(offset));
        node.markers.iter_mut().for_each(|marker| marker.point -= offset);
        node.sphere.iter_mut().for_each(|sphere| sphere.center -= offset);
        for child in node.children.clone() {
            let child = scene.node_mut(child)?;
            child.transform = shifted(child.transform, &|matrix| matrix.translation - offset);
        }
    }
    Ok(scene)
}

fn names_a_file(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(names_a_file),
        Value::Object(members) => {
            value["uri"].as_str().is_some_and(|uri| !uri.contains(':')) || members.values().any(names_a_file)
        }
        _ => false,
    }
}
