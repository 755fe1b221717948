//! Saves glTF by patching the file that was opened. What no edit touched keeps its bytes.

mod accessors;
mod animations;
mod breakdown;
mod colliders;
mod compress;
mod declarations;
mod document;
mod dressing;
mod items;
mod meshes;
mod nodes;
mod pack;
mod parts;
mod prune;
mod references;
mod roots;
mod sharing;
mod sources;
mod splice;
mod textures;
mod trim;
mod unknown;
mod vertices;

use std::collections::HashMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::container::{self, Chunks};
use super::extensions::{self, Effect};
use super::json::Json;
use super::own_data::{self, RootData};
use super::size;
use crate::formats::disk::output::Output;
use crate::formats::{Error, Warnings};
use crate::scene::property::patch;
use crate::scene::{GltfSource, Node, NodeId, Origin, Owner, Scene, SkinId, SourceId, memory};
use document::Gltf;
use references::Kind;
use roots::Roots;
use sources::{Source, sources_of};
use unknown::Unknown;
pub(super) use unknown::pins_of;

/// Writes the scene's nodes, meshes and materials into the document. A node's index there is its number in the scene.
struct Writer<'a> {
    scene: &'a Scene,
    document: Gltf,
    sources: HashMap<SourceId, Source<'a>>,
    warnings: &'a Warnings,
    /// What has been written so far, so that shared things stay shared.
    meshes: FxHashMap<meshes::ModelKey, usize>,
    written: FxHashMap<items::Key, usize>,
    skins: FxHashMap<SkinId, usize>,
    /// The stored meshes whose places no edited mesh can take, and the edited ones that have taken a place.
    taken_meshes: FxHashSet<usize>,
    replaced_meshes: Vec<(usize, Value)>,
    mesh_copies: animations::MeshCopies,
    /// What the last edited mesh was made from. The pieces of a split all need the same.
    last_stored: Option<parts::Stored>,
    /// The meshes that were written anew, with the entry of each.
    written_meshes: Vec<(usize, usize)>,
    /// A JSON pointer needs the object that holds its property, so none may be removed for holding only defaults.
    has_pointers: bool,
}

impl Writer<'_> {
    fn index_of(&self, kind: Kind, origin: Origin) -> usize {
        self.sources[&origin.source].starts[kind as usize] + origin.index
    }
}

pub(in crate::formats) fn source_json(scene: &Scene) -> Value {
    scene.base.as_deref().and_then(|base| document::parse(base).ok()).unwrap_or_else(document::empty)
}

/// Returns each node's number in the saved file.
pub(in crate::formats) fn write(
    scene: &Scene,
    as_glb: bool,
    output: &mut Output,
) -> Result<Vec<Option<NodeId>>, Error> {
    let scene = &scene.with_offsets_in_nodes();
    let base = scene.base.as_deref();
    let original = base.map(document::parse).transpose()?.unwrap_or_default();
    memory::ensure(memory_for(scene))?;
    let mut document = Gltf::new(base.map(|base| (base, &original)));
    let mut roots = Roots::of(scene, &mut document.json);
    // This comes before the imports, which add their copyright to the file's.
    let loaded = base.map(|base| base.loaded.properties.clone()).unwrap_or_default();
    patch(&mut document.json, loaded.json(), scene.properties.json());
    let sources = sources_of(scene, &original, &mut document, &output.warnings)?;
    let mut writer = Writer {
        scene,
        has_pointers: unknown::has_pointers(&document.json),
        document,
        sources,
        warnings: &output.warnings,
        meshes: FxHashMap::default(),
        written: FxHashMap::default(),
        skins: FxHashMap::default(),
        taken_meshes: FxHashSet::default(),
        replaced_meshes: Vec::new(),
        mesh_copies: FxHashMap::default(),
        written_meshes: Vec::new(),
        last_stored: None,
    };
    for (owner, index) in [Owner::Variant, Owner::Material]
        .into_iter()
        .flat_map(|owner| scene.made(owner).map(move |index| (owner, index)))
    {
        roots.made.push((Kind::of_owner(owner), writer.item_index(owner, index)?));
    }
    roots.alive = writer.write_nodes()?;
    writer.finish_meshes()?;
    writer.patch_originals()?;
    writer.write_textures()?;
    writer.undress_unused_meshes();
    roots.gone = writer.write_animations();
    let Writer { mut document, mesh_copies, .. } = writer;
    animations::copy_mesh_channels(&mut document.json, &mesh_copies);
    let has_other_extras = scene.properties.json()["extras"] != loaded.json()["extras"] && !scene.views.is_empty();
    if has_other_extras || scene.views != base.map(|base| base.loaded.views.clone()).unwrap_or_default() {
        own_data::write(&mut document.json, &RootData { views: scene.views.to_vec() }, &output.warnings);
    }
    document.seal();
    output.progress.advance(0.4)?;
    let unknown = Unknown::of(&document.json);
    for &index in mesh_copies.keys().filter(|index| unknown.numbers.contains(index)) {
        let names = unknown.names();
        output.warnings.add_at(
            Owner::Mesh,
            index,
            format!("what {names} may say of meshes[{index}] doesn't hold for its edited copy"),
        );
    }
    if scene.packing.shares_data {
        sharing::share(&mut document);
    }
    compress::compress(&mut document, scene, |document| roots.kept(document, &unknown), &unknown, output)?;
    if scene.packing.drops_unused {
        document.holed.extend(0..document.count(Kind::Buffer));
    }
    let prune::Numbers { nodes: numbers, animations } = prune::prune(&mut document, &roots, &unknown, &output.warnings);
    // An unknown extension may need any of it.
    if scene.packing.drops_unused && unknown.numbers.is_empty() {
        accessors::shorten(&mut document);
    }
    if let Some(footprint) = &mut output.footprint {
        footprint.parts = breakdown::parts(&document);
    }
    output.embeds |= scene.packing.embeds;
    output.animation_numbers = animations;
    let binary = pack::pack(&mut document, as_glb, base.map(|base| base.is_glb), &unknown, output)?;
    if output.adds_colliders {
        colliders::add(&mut document.json, scene, &numbers, &output.warnings);
    }
    declarations::update(&mut document.json, &original, is_reshaped(scene), &output.warnings);
    size::check_written(&document.json).map_err(|error| error.prefixed("raypick couldn't open it again"))?;
    if !output.is_at_home || output.embeds {
        extensions::each_extension(&document.json, &mut |name, content| {
            if unknown::names_a_file(content) {
                output.warnings.add(format!("the files that {name} names are not brought along"));
            }
        });
    }
    output.progress.advance(0.7)?;
    let same_binary =
        |base: &GltfSource| binary.is_none() || binary.as_ref() == base.buffers.first().and_then(Option::as_ref);
    // Nobody reads the text of a GLB, so one that is to be small goes without its layout.
    let is_squeezed = as_glb && (scene.packing.drops_unused || scene.packing.compression.is_some());
    let json = match base {
        Some(base) if base.is_glb == as_glb && document.json == original && same_binary(base) && !is_squeezed => {
            return output.model(|out| Ok(out.write_all(&base.file)?)).map(|()| numbers);
        }
        Some(base) => {
            // A file that lacks its version is known by its nodes, which an edit may have removed.
            if document.json["asset"]["version"].is_null() {
                document.json.set_at(&["asset", "version"], Some("2.0".into()));
            }
            splice::splice(&base.json, &original, &document.json)
                .map(|text| if is_squeezed { splice::without_spaces(text) } else { text })
        }
        None if !as_glb => serde_json::to_vec_pretty(&document.json),
        None => serde_json::to_vec(&document.json),
    };
    let mut json = bytes::Bytes::from(json.map_err(Error::new)?);
    let others = base.map(|base| base.other_chunks.clone()).unwrap_or_default();
    if !as_glb {
        output.warnings.add_times(others.len(), "a GLB chunk that raypick doesn't know can't be kept in .gltf");
        return output.model(|out| Ok(out.write_all(&json)?)).map(|()| numbers);
    }
    json.truncate(json.trim_ascii_end().len());
    output.model(|out| container::join(&Chunks { json, binary, others }, out)).map(|()| numbers)
}

/// Each node of the opened file, as it was and as it is.
fn base_nodes(scene: &Scene) -> impl Iterator<Item = (&Node, Option<&Node>)> {
    scene.base.iter().flat_map(|base| base.loaded.all_nodes()).map(|(id, old)| (old, scene.node(id)))
}

fn is_reshaped(scene: &Scene) -> bool {
    let is_alike = |old: &Node, new: &Node| {
        (old.transform, old.parent, old.mesh().map(|mesh| mesh.id))
            == (new.transform, new.parent, new.mesh().map(|mesh| mesh.id))
    };
    scene.all_nodes().count() != base_nodes(scene).count()
        || !base_nodes(scene).all(|(old, new)| new.is_some_and(|new| is_alike(old, new)))
}

/// About how many bytes a save takes: meshes that are written anew are held several times over, and once anything is
/// added or dropped, so are the buffers.
fn memory_for(scene: &Scene) -> usize {
    let mut seen = FxHashSet::default();
    let meshes = scene.all_nodes().filter_map(|(_, node)| node.mesh());
    let written = meshes.filter(|mesh| !(mesh.is_gltf && mesh.origin.is_some()) && seen.insert(mesh.id));
    let fresh: usize = written.map(|mesh| mesh.element_count() * 64 + mesh.positions.len() * 100).sum();
    let is_repacked = fresh > 0
        || scene.packing != Default::default()
        || !scene.imports.is_empty()
        || scene.nodes.iter().any(Option::is_none);
    let buffers = scene.gltf_sources().flat_map(|source| source.buffers.iter().flatten());
    fresh + if is_repacked { 2 * buffers.map(bytes::Bytes::len).sum::<usize>() } else { 0 }
}

/// For a node or a material that was edited.
fn warn_of_overrides(json: &Value, label: &str, warnings: &Warnings) {
    for name in extensions::names_on(json).iter().filter(|name| extensions::effect_of(name) == Effect::Overrides) {
        warnings.add(format!("{label} was edited, but what {name} shows in its place was not"));
    }
}
