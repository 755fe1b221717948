//! The glTF files that a save draws on: the opened one, and the imported ones that are still in use.

use std::cell::OnceCell;
use std::collections::HashMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::document::{Gltf, Imported};
use super::prune;
use super::references::{Kind, PerKind};
use crate::formats::{Error, Warnings};
use crate::scene::property::map_textures;
use crate::scene::{GltfSource, MaterialId, Origin, Owner, Scene, SourceId};

/// A glTF file that parts of the scene came from.
pub(super) struct Source<'a> {
    pub file: &'a GltfSource,
    /// Where each of its arrays starts in the document.
    pub starts: PerKind<usize>,
    /// Its nodes before any edit, with their links already pointing into the document.
    pub nodes: Vec<Value>,
    /// Its own JSON, parsed when an edited mesh needs it.
    pub json: OnceCell<Result<Value, Error>>,
}

impl<'a> Source<'a> {
    fn new(file: &'a GltfSource, imported: Imported) -> Self {
        let Imported { starts, nodes } = imported;
        Self { file, starts, nodes, json: OnceCell::new() }
    }
}

/// The opened file, and the imported ones that something is left of. Those are appended to the document.
pub(super) fn sources_of<'a>(
    scene: &'a Scene,
    original: &Value,
    document: &mut Gltf,
    warnings: &Warnings,
) -> Result<HashMap<SourceId, Source<'a>>, Error> {
    let mut sources = HashMap::new();
    if let Some(file) = &scene.base {
        let nodes = Kind::Node.of(original).to_vec();
        sources.insert(file.id, Source::new(file, Imported { nodes, ..Imported::default() }));
    }
    let lenders = if scene.imports.is_empty() { FxHashSet::default() } else { lenders(scene) };
    for file in scene.imports.iter() {
        // The first node of the scene that each of the file's own became.
        let is_from_here = |origin: &Origin| origin.source == file.id;
        let mut first_copies = FxHashMap::default();
        for (id, origin) in
            scene.all_nodes().filter_map(|(id, node)| Some((id, node.provenance.origin().filter(is_from_here)?)))
        {
            first_copies.entry(origin.index).or_insert(id.index());
        }
        if first_copies.is_empty() && !lenders.contains(&file.id) {
            continue;
        }
        let node_index = |index| first_copies.get(&index).copied().unwrap_or(prune::NOWHERE);
        let imported = document.import(file, node_index, warnings)?;
        sources.insert(file.id, Source::new(file, imported));
    }
    Ok(sources)
}

/// The files whose meshes, materials and textures are in use, perhaps on the nodes of others.
fn lenders(scene: &Scene) -> FxHashSet<SourceId> {
    let (mut origins, mut materials) = (FxHashSet::default(), FxHashSet::from_iter(scene.made(Owner::Material)));
    for model in scene.all_nodes().filter_map(|(_, node)| node.model.as_ref()) {
        origins.insert(model.mesh.derivation.as_ref().map_or(model.mesh.origin, |own| own.loaded.origin));
        materials.extend(model.all_materials().map(MaterialId::index));
    }
    // The opened file's own materials are saved whether or not a node has them.
    materials.extend(0..scene.base.as_ref().map_or(0, |base| base.loaded.materials.len()));
    for material in materials.into_iter().map(|index| &scene.materials[index]) {
        origins.insert(material.provenance.origin());
        map_textures(&mut material.properties.json().clone(), &mut |index| {
            if let Some(texture) = scene.textures.get(index) {
                origins.insert(texture.provenance.origin());
                origins.extend(texture.images.iter().map(|image| scene.images[image.index()].provenance.origin()));
            }
            index
        });
    }
    origins.into_iter().flatten().map(|origin| origin.source).collect()
}
