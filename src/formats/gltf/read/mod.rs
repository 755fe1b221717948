//! From a glTF file to a scene that remembers it.

mod animations;
mod images;
mod meshes;
mod nodes;
mod polygons;
mod tables;

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::accessor::Binary;
use super::container::{self, Chunks};
use super::extensions::{self, Effect};
use super::json::{Json, as_index, ensure_memory_for};
use super::own_data::{self, RootData};
use super::samples::Accessors;
use super::size;
use crate::formats::text::{encoding, unpadded};
use crate::formats::{Error, Located, Reading};
use crate::scene::{GltfSource, Item, Owner, Properties, Role, SampleStore, SceneData, memory};

struct Reader<'a> {
    json: &'a Value,
    binary: Binary<'a>,
    accessors: Arc<dyn SampleStore>,
    reading: &'a Reading<'a>,
}

impl Reader<'_> {
    fn count(&self, array: &str) -> usize {
        self.json.list(array).len()
    }
}

/// `text` is the content of a file that is not a GLB.
pub(in crate::formats) fn read(file: Bytes, text: Option<Bytes>, reading: &Reading) -> Result<SceneData, Error> {
    let is_glb = text.is_none();
    let chunks = match text {
        Some(json) => Chunks { json, ..Chunks::default() },
        None => container::split(&file)?,
    };
    let json_text = as_utf8(&chunks.json);
    ensure_memory_for(&json_text, 1)?;
    let json: Value = serde_json::from_slice(&json_text).map_err(|error| {
        Error::new(if error.is_eof() {
            format!("the file is cut off: {error}")
        } else {
            format!("the JSON is damaged: {error}")
        })
    })?;
    check_document(&json, reading)?;
    let read_buffer = |(index, buffer)| {
        load_buffer(buffer, chunks.binary.as_ref().filter(|_| index == 0), reading).at(|| format!("buffers[{index}]"))
    };
    let buffers = json.list("buffers").iter().enumerate().map(read_buffer).collect::<Result<Vec<_>, _>>()?;
    warn_of_short_buffers(&json, &buffers, reading);
    memory::ensure(size::check(&json)?)?;
    let accessors = Arc::new(Accessors::new(json_text.clone(), buffers.clone()));
    let reader = Reader { json: &json, binary: Binary::new(&json, &buffers), accessors, reading };
    let ((images, image_files), structure) = rayon::join(|| reader.images(), || reader.nodes());
    let mut scene = SceneData {
        images,
        textures: reader.table(Owner::Texture, &[], |texture| reader.texture(texture)),
        samplers: reader.table(Owner::Sampler, &[], |_| ()),
        meshes: reader.table(Owner::Mesh, &["primitives"], |mesh| reader.mesh_entry(mesh)),
        cameras: reader.table(Owner::Camera, &[], |_| ()),
        lights: reader.table(Owner::Light, &[], |_| ()),
        variants: reader.table(Owner::Variant, &[], |_| ()),
        properties: root_properties(&json),
        ..structure?
    };
    let material = |index| {
        let Item { properties, provenance, content: () } = reader.item(Owner::Material, index, &[], ());
        Item { content: scene.material_of(&properties), properties, provenance }
    };
    scene.materials = (0..reader.count("materials")).map(material).collect();
    reader.add_animations(&mut scene)?;
    scene.views = Arc::new(own_data::read::<RootData>(&json, &reading.warnings).views);
    let (source, other_chunks) = (reading.source_of(file, &scene), chunks.others);
    let pins = super::write::pins_of(json_text.clone());
    scene.base =
        Some(Arc::new(GltfSource { source, is_glb, json: json_text, other_chunks, buffers, image_files, pins }));
    // Freeing the tree of a large file takes longer than the caller should wait.
    rayon::spawn(move || drop(json));
    Ok(scene)
}

fn root_properties(json: &Value) -> Properties {
    let members = json.as_object().into_iter().flat_map(|members| members.keys()).map(String::as_str);
    Properties::read(json, &members.filter(|key| !["asset", "extras", "scene"].contains(key)).collect::<Vec<_>>())
}

/// Without a byte-order mark, and without the zeros that some exporters pad with.
fn as_utf8(json: &Bytes) -> Bytes {
    let json = encoding::decode(json).utf8;
    json.slice(..unpadded(&json).len())
}

fn check_document(json: &Value, reading: &Reading) -> Result<(), Error> {
    let version = json["asset"]["version"].to_string();
    match version.trim_matches('"') {
        "null" if !json["nodes"].is_array() && !json["meshes"].is_object() => {
            return Err(Error::new("this is JSON, but not glTF: it has no asset.version"));
        }
        version if version.starts_with(['0', '1']) || json["meshes"].is_object() => {
            return Err(Error::new(container::VERSION_1));
        }
        version if version != "null" && !version.starts_with('2') => {
            return Err(Error::new(format!("glTF version {version:.20} is unknown")));
        }
        _ => {}
    }
    for array in [
        "scenes",
        "nodes",
        "meshes",
        "materials",
        "textures",
        "images",
        "samplers",
        "accessors",
        "bufferViews",
        "buffers",
        "skins",
        "cameras",
        "animations",
    ] {
        if !(json[array].is_null() || json[array].as_array().is_some_and(|items| items.iter().all(Value::is_object))) {
            return Err(Error::new(format!("{array} must be an array of objects")));
        }
    }
    let least = json["asset"]["minVersion"].to_string();
    if least.trim_matches('"').split('.').map(|part| part.parse().unwrap_or(0)).take(2).gt([2, 0_u32]) {
        let least = least.trim_matches('"');
        reading
            .warnings
            .add(format!("the file needs glTF {least:.20}, and raypick knows 2.0: it may not look as intended"));
    }
    let listed = |list| json.list(list).iter().filter_map(Value::as_str).map(str::to_owned);
    let used: BTreeSet<_> = listed("extensionsUsed").chain(extensions::names_on(json)).collect();
    for name in used.iter().filter(|name| extensions::effect_of(name) == Effect::Places) {
        reading
            .warnings
            .add(format!("{name} moves the model, and is kept but not applied: coordinates here are without it"));
    }
    for name in listed("extensionsRequired").filter(|name| extensions::effect_of(name) != Effect::Read) {
        let mut shapes_geometry =
            ["compression", "quantiz"].iter().any(|word| name.contains(word)) && !name.contains("texture");
        for array in ["meshes", "accessors", "bufferViews", "buffers"] {
            extensions::each_extension(&json[array], &mut |used, _| shapes_geometry |= used == name);
        }
        if shapes_geometry && !matches!(extensions::effect_of(&name), Effect::Annotates | Effect::DescribesPolygons) {
            return Err(Error::new(format!(
                "extensionsRequired: its geometry needs {name}, which raypick doesn't know"
            )));
        }
        reading
            .warnings
            .add(format!("the file requires {name}, which raypick doesn't know: it may not look as intended"));
    }
    Ok(())
}

/// What is missing may be data that nothing here reads.
fn warn_of_short_buffers(json: &Value, buffers: &[Option<Bytes>], reading: &Reading) {
    for (index, (buffer, bytes)) in json.list("buffers").iter().zip(buffers).enumerate() {
        if let (Some(stated), Some(present)) = (as_index(&buffer["byteLength"]), bytes.as_ref().map(Bytes::len))
            && stated > present.next_multiple_of(4)
        {
            reading.warnings.add(format!("buffers[{index}] has {present} of its {stated} bytes: it may be cut off"));
        }
    }
}

fn load_buffer(buffer: &Value, binary_chunk: Option<&Bytes>, reading: &Reading) -> Result<Option<Bytes>, Error> {
    let load = || match buffer["uri"].as_str() {
        None => Ok(binary_chunk.cloned()),
        Some(uri) if container::is_data_uri(uri) => container::decode_data_uri(uri).map(Some),
        Some(uri) => match reading.side_files.find(uri, Role::Buffer)? {
            found if found.is_outside && !reading.options.allow_outside => {
                let message = format!("{uri} is outside the model's folder, and a save would copy it");
                Err(Error { message, needs_allow_outside: true })
            }
            found => found.read().map(Some).at(|| uri.to_owned()),
        },
    };
    if extensions::is_fallback(buffer) {
        Ok(load().ok().flatten().filter(|_| buffer["uri"].is_string()))
    } else {
        load()
    }
}
