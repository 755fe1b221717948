//! Readers and writers, tried on small files through the doors that the rest of the program uses.

mod bad_input;
mod compression;
mod fbx;
mod garbling;
mod gltf_extensions;
mod gltf_reading;
mod gltf_saving;
mod mesh_formats;
mod obj_saving;
mod own_data;
mod ply_properties;
mod point_tables;
pub(crate) mod puppets;
mod safe_saving;
pub(crate) mod scans;
mod sizes;
mod three_mf;

use std::path::PathBuf;

use bytes::Bytes;
use glam::DVec3;
use serde_json::{Value, json};

use super::{FileError, Loaded, OpenOptions, Progress};
use crate::scene::{Clip, Edit, Mesh, NodeId, Scene, Start};
use crate::world::{Stage, Summary};

/// Bench (stretched) holds Plate (textured, morphed, with a custom attribute) and Flag (sparse, animated). Body is
/// skinned to Bone. Lamp (a camera and a light) holds Bunting (Flag's mesh, instanced). They are numbered in that order.
const WORKSHOP: &str = include_str!("../../../tests/samples/formats/workshop.gltf");
const PLATE: NodeId = NodeId(1);
const TRIANGLE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub(crate) fn workshop() -> Value {
    serde_json::from_str(WORKSHOP).unwrap()
}

/// Body's weights add up to 1.5.
pub(crate) fn overweight_workshop() -> Value {
    use base64::Engine;
    let mut json = workshop();
    let heavy = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice(&[[1.5_f32, 0.0, 0.0, 0.0]; 64]));
    let mesh = json["nodes"][3]["mesh"].as_u64().unwrap() as usize;
    let accessor = json["meshes"][mesh]["primitives"][0]["attributes"]["WEIGHTS_0"].as_u64().unwrap() as usize;
    let (count, view) = (json["accessors"][accessor]["count"].clone(), json["bufferViews"].as_array().unwrap().len());
    json["accessors"][accessor] = json!({"bufferView": view, "componentType": 5126, "type": "VEC4", "count": count});
    json["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": 1024}));
    let uri = format!("data:application/octet-stream;base64,{heavy}");
    json["buffers"].as_array_mut().unwrap().push(json!({"byteLength": 1024, "uri": uri}));
    json
}

/// One of the worked cases' files.
pub(crate) fn case(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// Copies a road, a house and a tree, made as game kits are: a file for each, on a grid of one, all with one picture.
pub(crate) fn kit(folder: &Folder) -> [PathBuf; 3] {
    let copy = |name: &str| {
        folder.write(name, std::fs::read(case("../samples/kit").join(name)).unwrap());
        folder.path(name)
    };
    copy("palette.png");
    ["road.gltf", "house.gltf", "tree.gltf"].map(copy)
}

fn case_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(case(name)).unwrap()).unwrap()
}

fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Loaded, FileError> {
    let bytes = Bytes::copy_from_slice(content.as_ref());
    super::parse(bytes, name.as_ref(), None, OpenOptions::default(), &Progress::default())
}

fn scene_of(name: &str, content: impl AsRef<[u8]>) -> Scene {
    parse(name, content).unwrap().scene
}

fn error_of(name: &str, content: impl AsRef<[u8]>) -> String {
    parse(name, content).err().expect("it should be refused").to_string()
}

fn edited(mut scene: Scene, edits: &[Edit]) -> Scene {
    for edit in edits {
        _ = scene.apply(edit).unwrap()
    }
    scene
}

fn import_of(scene: &Scene) -> Edit {
    Edit::Paste(Clip::of_file(std::sync::Arc::new(Start { file: None, scene: scene.clone() })))
}

fn set(pointer: &str, value: Value) -> Edit {
    Edit::Set(pointer.into(), value)
}

fn mesh_of(scene: &Scene, node: NodeId) -> &Mesh {
    scene.node(node).unwrap().mesh().unwrap()
}

/// What a save to memory gives, with its warnings.
fn saved(scene: &Scene, name: &str) -> (Vec<u8>, Vec<String>) {
    let (bytes, findings) = super::save_to_memory(scene, name.as_ref()).unwrap();
    (bytes, findings.into_iter().map(|finding| finding.message).collect())
}

fn through(scene: &Scene, name: &str) -> Scene {
    scene_of(name, saved(scene, name).0)
}

/// Those of the first node's vertices.
fn fields_of(scene: &Scene) -> Vec<Value> {
    let mesh = mesh_of(scene, NodeId(0));
    let of_vertex = |vertex| mesh.attributes.fields().map(|field| (field.name(), field.json(vertex))).collect();
    (0..mesh.positions.len() as u32).map(of_vertex).collect()
}

/// Every placed vertex, in world space.
fn world_points(scene: &Scene) -> Vec<DVec3> {
    let stage = Stage::new(scene.clone());
    let instances = scene.all_nodes().flat_map(|(id, _)| stage.instances_of(id));
    instances.flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex))).collect()
}

#[track_caller]
fn assert_near(points: &[DVec3], expected: &[[f64; 3]]) {
    let is_near = |(point, expected): (&DVec3, &[f64; 3])| point.abs_diff_eq((*expected).into(), 1e-5);
    assert!(points.len() == expected.len() && points.iter().zip(expected).all(is_near), "{points:?}");
}

/// The corners of every placed polygon, in world space.
fn world_polygons(scene: &Scene) -> Vec<Vec<DVec3>> {
    let stage = Stage::new(scene.clone());
    let mut polygons = Vec::new();
    for instance in scene.all_nodes().flat_map(|(id, _)| stage.instances_of(id)) {
        let mesh = instance.mesh();
        let corners = |polygon| mesh.polygon(polygon).iter().map(|&corner| instance.vertex(corner)).collect();
        polygons.extend(mesh.polygons().map(corners));
    }
    polygons
}

fn area_of(scene: &Scene) -> f64 {
    Summary::of(&Stage::new(scene.clone())).area
}

#[track_caller]
fn assert_same_shape(a: &Scene, b: &Scene) {
    let (a, b) = (world_polygons(a), world_polygons(b));
    assert!(a.iter().map(Vec::len).eq(b.iter().map(Vec::len)), "{a:?}\n{b:?}");
    assert!(a.concat().iter().zip(b.concat()).all(|(a, b)| a.abs_diff_eq(b, 1e-6)), "{a:?}\n{b:?}");
}

#[track_caller]
pub(crate) fn assert_says(lines: &[impl std::fmt::Display], words: &str) {
    let lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
    assert!(lines.iter().any(|line| line.contains(words)), "no \"{words}\" in {lines:?}");
}

pub(crate) fn png(color: [u8; 4]) -> Vec<u8> {
    super::encode_png(&image::RgbaImage::from_pixel(1, 1, image::Rgba(color))).unwrap()
}

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Dates the file a minute on, as a clock may not have ticked since it was first written.
    pub fn repaint(&self, name: &str, color: [u8; 4]) {
        let later = self.path(name).metadata().unwrap().modified().unwrap() + std::time::Duration::from_secs(60);
        self.write(name, png(color));
        std::fs::File::options().write(true).open(self.path(name)).unwrap().set_modified(later).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn open(&self, name: &str) -> Loaded {
        super::open(&self.path(name), OpenOptions::default(), &Progress::default()).unwrap()
    }

    /// Returns the warnings.
    pub fn save(&self, scene: &Scene, name: &str) -> Vec<String> {
        super::save(scene, &self.path(name), &Progress::default())
            .unwrap()
            .warnings
            .into_iter()
            .map(|warning| warning.message)
            .collect()
    }

    pub fn reopened(&self, scene: &Scene, name: &str) -> Scene {
        self.save(scene, name);
        self.open(name).scene
    }
}
