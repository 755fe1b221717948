//! A scene exactly as it is in the editor, together with the files that it was read from. A save after reading it back
//! writes what a save before would have written. Released versions must keep opening.
//!
//! The file is one line of JSON, then the data that this refers to by ranges, then a CRC-32 of both.

mod read;
mod write;

use std::ops::Range;

use glam::{Affine2, DVec3, Vec3, Vec4};
pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use write::write;

use crate::geom::Sphere;
use crate::scene::{
    AlphaMode, Column, Format, Lens, Marker, MaterialId, Mix, NodeId, Role, Stamp, StoredView, Transform,
};

const VERSION: u32 = 2;

/// Bytes after the line of JSON. Numbers in them are little-endian.
type Data = Range<usize>;
/// The place of a source in the snapshot's list, and that of a node or a material in the source.
type Place = (usize, usize);

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    format: Option<Format>,
    folder: Option<String>,
    notes: Vec<Data>,
    unkept: Vec<String>,
    side_files: Vec<SideFileRecord>,
    /// How many of those, from the first, are the scene's own. The others are only needed to read the imports.
    own_side_files: usize,
    /// The glTF or OBJ file that was opened, if one was, and then the glTF files that were imported.
    sources: Vec<SourceRecord>,
    has_base: bool,
    images: Vec<ImageRecord>,
    materials: Vec<MaterialRecord>,
    meshes: Vec<MeshRecord>,
    /// Those that are not as in the opened file, in the order of their numbers. `None` is a deleted one.
    nodes: Vec<(NodeId, Option<NodeRecord>)>,
    root_sets: Vec<(String, Vec<NodeId>)>,
    shown: usize,
    views: Vec<StoredView>,
}

#[derive(Serialize, Deserialize)]
struct SideFileRecord {
    role: Role,
    is_outside: bool,
    path: String,
    stamp: Option<Stamp>,
    data: Option<Data>,
}

#[derive(Serialize, Deserialize)]
struct SourceRecord {
    name: String,
    data: Data,
    /// A library, a name in it, and the side file that this means.
    named_files: Vec<(String, String, usize)>,
}

/// An image comes after those that it is mixed of.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ImageRecord {
    Embedded(String, Data),
    File(String, usize),
    Mixed(String, Mix, [Option<usize>; 2]),
}

#[derive(Serialize, Deserialize)]
struct MaterialRecord {
    /// With an origin, all that isn't here is as there.
    origin: Option<Place>,
    is_copy: bool,
    name: String,
    base_color: Vec4,
    metallic: f32,
    roughness: f32,
    emissive: Vec3,
    emissive_strength: f32,
    normal_scale: f32,
    alpha_mode: AlphaMode,
    two_sided: bool,
    maps: [Option<MapRecord>; 5],
}

/// A texture of an OBJ or PLY file.
#[derive(Serialize, Deserialize)]
struct MapRecord {
    image: usize,
    is_clamped: bool,
    transform: Affine2,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MeshRecord {
    /// That of this node.
    Loaded(Place),
    Own(Box<OwnMesh>),
}

/// The lists of `MeshData`.
#[derive(Serialize, Deserialize)]
struct OwnMesh {
    offset: DVec3,
    positions: Data,
    normals: Data,
    uvs: [Data; 2],
    colors: Data,
    numbers: Data,
    first_new_number: Option<u32>,
    columns: Vec<Column>,
    fields: Data,
    triangles: Data,
    corner_ends: Data,
    corners: Data,
    lines: Data,
    points: Data,
    /// For triangles, lines and points: where each run starts, and its slot.
    slots: [Vec<(usize, u32)>; 3],
    /// The node whose mesh it was made from, and for each vertex and polygon the one there.
    provenance: Option<(Place, Data, Data)>,
}

#[derive(Serialize, Deserialize)]
struct NodeRecord {
    origin: Option<Place>,
    name: String,
    parent: Option<NodeId>,
    children: Vec<NodeId>,
    transform: Transform,
    model: Option<(usize, Vec<Option<MaterialId>>)>,
    hidden: bool,
    locked: bool,
    sphere: Option<Sphere>,
    markers: Vec<Marker>,
    lens: Option<Lens>,
    /// What else these need is taken from the origin.
    joints: Option<Vec<NodeId>>,
    has_light: bool,
    has_rows: bool,
}
