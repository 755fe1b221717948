//! What the fuzz targets do with their input. The modules are included by path, which leaves the window's crates out.

// Most of what the modules offer is there for the editor.
#![allow(dead_code, unused_imports)]

#[path = "../../src/document/mod.rs"]
mod document;
#[path = "../../src/formats/mod.rs"]
mod formats;
#[path = "../../src/geom/mod.rs"]
mod geom;
#[path = "../../src/pick/mod.rs"]
mod pick;
#[path = "../../src/scene/mod.rs"]
mod scene;
#[path = "../../src/view/mod.rs"]
mod view;
#[path = "../../src/world/mod.rs"]
mod world;

mod json;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use document::Document;
use formats::{Format, OpenOptions, Progress};
use glam::DVec3;
pub use json::mutate_json;
use scene::{Edit, PolygonId, Pose};
use world::Summary;

/// Replaces libFuzzer's panic hook, which aborts even on a decoder's panic that the readers contain.
/// A panic that reaches the target still ends the run.
pub fn start() {
    drop(std::panic::take_hook());
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the pool is new");
}

pub fn model(name: &str, data: &[u8]) {
    if let Some(document) = parse(name, data, None) {
        exercise(document, data, &Scratch::new());
    }
}

/// An archive's checksums would turn nearly every change away, so the input is its parts, with zeros between them.
pub fn three_mf(data: &[u8]) {
    const NAMES: [&str; 4] =
        ["3D/3dmodel.model", "3D/Objects/a.model", "Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"];
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in NAMES.into_iter().zip(data.split(|&byte| byte == 0)) {
        writer.start_file(name, options).expect("the name is new");
        std::io::Write::write_all(&mut writer, part).expect("it goes to memory");
    }
    model("model.3mf", &writer.finish().expect("it goes to memory").into_inner());
}

pub fn material_library(data: &[u8]) {
    const OBJ: &[u8] = b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 3 2 1\n";
    let scratch = Scratch::new();
    let texture = formats::encode_png(&image::RgbaImage::new(1, 1)).expect("one pixel can be encoded");
    std::fs::write(scratch.0.join("a.png"), texture).expect("the scratch folder is writable");
    std::fs::write(scratch.0.join("a.mtl"), data).expect("the scratch folder is writable");
    exercise(parse("a.obj", OBJ, Some(&scratch.0)).expect("a bad library costs only its materials"), data, &scratch);
}

pub fn ray_table(data: &[u8]) {
    for ray in formats::parse_ray_table(&Bytes::copy_from_slice(data), Path::new("rays")).unwrap_or_default() {
        assert!(ray.origin.is_finite() && ray.direction.is_normalized());
    }
    let _ray_or_message = formats::parse_ray(&String::from_utf8_lossy(data));
}

pub fn script(data: &[u8]) {
    let scratch = Scratch::new();
    let path = scratch.0.join("edits.txt");
    std::fs::write(&path, data).expect("the scratch folder is writable");
    let mut document = parse("cart.gltf", include_bytes!("../../tests/cases/cart.gltf"), None).expect("it is a sample");
    if document.apply_script(path).is_ok() {
        exercise(document, data, &scratch);
    }
}

fn parse(name: &str, data: &[u8], folder: Option<&Path>) -> Option<Document> {
    // This is the pool's only thread, so what earlier inputs left for it to free would pile up.
    while rayon::yield_now() == Some(rayon::Yield::Executed) {}
    let bytes = Bytes::copy_from_slice(data);
    let loaded = formats::parse(bytes, Path::new(name), folder, OpenOptions::default(), &Progress::default());
    loaded.ok().map(Document::from_loaded)
}

/// Stages and poses the scene, makes one edit and saves it. What was saved must open again. The input's length picks the node,
/// the edit and the format.
fn exercise(mut document: Document, data: &[u8], scratch: &Scratch) {
    if document.stage().triangle_count > 100_000 {
        return;
    }
    document.prepare();
    let first = document.animations().next().map(|(animation, _)| Pose::new(animation, data.len() as f64 % 7.0 / 4.0));
    document.set_pose(first).expect("it is the document's own animation");
    std::hint::black_box(Summary::of(document.stage()));
    let nodes: Vec<_> = document.scene().all_nodes().map(|(id, _)| id).collect();
    if let Some(&node) = nodes.get(data.len() / 40 % nodes.len().max(1)) {
        let edits = [
            Edit::Show(node),
            Edit::Translate(node, DVec3::X),
            Edit::Duplicate(node, "Copy".into()),
            Edit::Delete(node),
            Edit::Parent(node, None),
            Edit::FlipPolygons(node, vec![PolygonId(0)]),
            Edit::DeletePolygons(node, vec![PolygonId(0)]),
        ];
        let _outcome_or_refusal = match edits.get(data.len() % (edits.len() + 1)) {
            Some(edit) => document.apply(edit),
            None => {
                let clip = document.copy(&[node]);
                document = Document::default();
                document.apply(&Edit::Paste(clip))
            }
        };
    }
    let extensions = Format::written_extensions();
    // A save in the file's own format has the most to keep, so it comes every other time.
    let own =
        document.scene().home.format.filter(|own| (data.len() / 16).is_multiple_of(2) && extensions.contains(own));
    let path = scratch.0.join("saved").with_extension(own.unwrap_or(extensions[data.len() % extensions.len()]));
    if document.save(&path).is_ok()
        && let Err(error) = Document::open(&path)
    {
        panic!("what was saved doesn't open: {error}");
    }
}

struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        let folder = std::env::temp_dir().join(format!("raypick-fuzz-{}", std::process::id()));
        std::fs::create_dir_all(&folder).expect("the temporary folder is writable");
        Self(folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}
