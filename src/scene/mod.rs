//! What gets saved: tables of nodes, meshes, materials and the rest, their properties, and the edits on them.

mod animation;
mod camera;
mod chunked;
mod color;
mod edit;
mod finding;
mod fresh_names;
mod hierarchy;
mod ids;
mod marker;
pub(crate) mod material;
pub(crate) mod memory;
mod mesh;
mod names;
mod node;
mod panics;
mod patch;
mod pose;
pub(crate) mod property;
mod references;
mod source;
mod stand_ins;
mod table;
mod topology;
mod transform;
mod usage;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use animation::{Animation, Channel, Drive, Interpolation, Keys, Target};
pub(crate) use camera::{Lens, Light, LightKind, Projection};
pub(crate) use chunked::Chunked;
pub(crate) use color::{
    Color, WHITE, color_from_linear, linear_from_bytes, linear_from_color, linear_from_srgb, srgb_from_linear,
};
pub use edit::{Clip, Defect, Edit, EditError, ImageFile, KeyOffset, Motion, Outcome};
pub(crate) use edit::{ClipRecord, Journal, Line, Start, polygon_ranges};
pub use finding::{Finding, FindingKind, Place};
pub(crate) use fresh_names::FreshNames;
pub use ids::{AnimationId, ImageId, MaterialId, NodeId, PolygonId, TriangleId, VariantId, VertexId};
pub(crate) use ids::{CameraId, LightId, MeshId, SamplerId, SkinId};
pub(crate) use marker::{Marker, MeasuredPoint, MeasurementKind};
pub(crate) use material::image::{Image, ImageContent, Mix};
pub(crate) use material::image_decoding::{KTX2_MAGIC, kind_of_image, size_of_image};
pub use material::image_encoding::ImageEncoding;
pub(crate) use material::paint::{NO_VALUE, Paint, RAMP};
pub(crate) use material::texture::{Sampler, Texture, TextureMap, Wrap};
pub(crate) use material::variant::{Mapping, Mappings};
pub(crate) use material::{AlphaMode, MapKind, Material, has_glossiness};
pub(crate) use mesh::Mesh;
pub(crate) use mesh::anchor::{Anchor, TracedAnchor};
pub(crate) use mesh::attributes::{Attributes, Column, Field, Scalar, Scale};
pub(crate) use mesh::data::{MeshData, VertexValue};
pub(crate) use mesh::derivation::{Baking, Derivation};
pub(crate) use mesh::morph::{Deltas, MeshEntry, MorphTarget, Unread};
pub(crate) use mesh::packed::Packed;
pub(crate) use mesh::points::Points;
pub use mesh::primitives::Shape;
pub(crate) use mesh::samples::{SampleStore, Samples};
pub(crate) use mesh::skin::{Character, Skin};
pub(crate) use node::{Model, Node, StoredView};
pub(crate) use panics::contain_panic;
pub(crate) use patch::Patch;
pub use pose::Pose;
pub use property::Pointer;
pub(crate) use property::{Properties, Property};
pub(crate) use references::Names;
pub(crate) use source::convention::Convention;
pub(crate) use source::file_content::FileContent;
pub use source::packing::Compression;
pub(crate) use source::packing::Packing;
pub(crate) use source::side_file::{NamedFiles, Role, SideFile, SideFileState, Stamp};
pub(crate) use source::{GltfSource, Home, Memo, ObjSource, OpenedFile, Origin, Source, SourceId};
pub(crate) use table::{AnyTable, Item, Owner, Provenance, Table};
pub(crate) use topology::{Hole, Side, Surface, Winding};
pub(crate) use transform::Transform;
pub(crate) use usage::{Fate, ItemKey, LazyPins, Pins, TextureSlot};

/// One version of a scene. It can be read as [`SceneData`], and changed only by [`Self::apply`].
/// Clones share all that they have in common.
#[derive(Clone, Default)]
pub(crate) struct Scene(SceneData);

impl std::ops::Deref for Scene {
    type Target = SceneData;

    fn deref(&self) -> &SceneData {
        &self.0
    }
}

impl From<SceneData> for Scene {
    fn from(data: SceneData) -> Self {
        Self(data)
    }
}

/// A scene's content. Readers fill one in, and then seal it as a [`Scene`].
#[derive(Clone)]
pub(crate) struct SceneData {
    /// A deleted node leaves a gap.
    pub nodes: Chunked<Option<Arc<Node>>>,
    /// What glTF calls scenes, each a list of roots. Never empty.
    pub scenes: Table<Vec<NodeId>>,
    pub shown: usize,
    pub meshes: Table<MeshEntry>,
    pub materials: Table<Material>,
    pub textures: Table<Texture>,
    /// `None` for one that can't be read.
    pub images: Table<Option<Arc<Image>>>,
    pub samplers: Table,
    pub cameras: Table,
    pub lights: Table,
    pub skins: Table<Skin>,
    pub animations: Table<Animation>,
    pub variants: Table,
    pub fates: Arc<FxHashMap<ItemKey, Fate>>,
    pub packing: Packing,
    /// The file's own: its `asset`, its `extras` and its default `scene`.
    pub properties: Properties,
    pub views: Arc<Vec<StoredView>>,
    pub home: Arc<Home>,
    /// The glTF file that was opened, which a save patches.
    pub base: Option<Arc<GltfSource>>,
    /// Other glTF files that nodes were imported or pasted from.
    pub imports: Arc<Vec<Arc<GltfSource>>>,
    /// What the opened files hold that no save writes.
    pub unkept: Arc<Vec<String>>,
    /// Those of the file that was opened, and the pictures of those that were imported.
    pub side_files: Arc<Vec<Arc<SideFile>>>,
    /// Set only by [`Self::at`].
    pub posed: Option<Arc<pose::Posed>>,
    /// Set only by [`Scene::in_variant`].
    pub variant: Option<VariantId>,
}

impl Default for SceneData {
    fn default() -> Self {
        Self {
            nodes: Chunked::default(),
            scenes: Table::from_iter([Item::default()]),
            shown: 0,
            meshes: Table::default(),
            materials: Table::default(),
            textures: Table::default(),
            images: Table::default(),
            samplers: Table::default(),
            cameras: Table::default(),
            lights: Table::default(),
            skins: Table::default(),
            animations: Table::default(),
            variants: Table::default(),
            fates: Arc::default(),
            packing: Packing::default(),
            properties: Properties::NONE,
            views: Arc::default(),
            home: Arc::default(),
            base: None,
            imports: Arc::default(),
            unkept: Arc::default(),
            side_files: Arc::default(),
            posed: None,
            variant: None,
        }
    }
}

/// An owner's table, borrowed in the way given. Nodes and the root have none.
macro_rules! table_of {
    ($owner:expr, $($scene:tt)*) => {
        Some(match $owner {
            Owner::Root | Owner::Node => return None,
            Owner::Scene => $($scene)*.scenes,
            Owner::Mesh => $($scene)*.meshes,
            Owner::Material => $($scene)*.materials,
            Owner::Texture => $($scene)*.textures,
            Owner::Image => $($scene)*.images,
            Owner::Sampler => $($scene)*.samplers,
            Owner::Skin => $($scene)*.skins,
            Owner::Camera => $($scene)*.cameras,
            Owner::Light => $($scene)*.lights,
            Owner::Variant => $($scene)*.variants,
            Owner::Animation => $($scene)*.animations,
        })
    };
}

impl SceneData {
    pub fn table(&self, owner: Owner) -> Option<&dyn AnyTable> {
        table_of!(owner, &self)
    }

    fn table_mut(&mut self, owner: Owner) -> Option<&mut dyn AnyTable> {
        table_of!(owner, &mut self)
    }

    /// How many ids of this kind are given out.
    pub fn count(&self, owner: Owner) -> usize {
        self.table(owner).map_or(if owner == Owner::Node { self.nodes.len() } else { 1 }, AnyTable::count)
    }

    pub fn properties(&self, owner: Owner, index: usize) -> Option<&Properties> {
        match self.table(owner) {
            _ if owner == Owner::Animation => Some(&self.animation(AnimationId::at(index))?.properties),
            Some(table) => (index < table.count() && !self.is_gone(owner, index)).then(|| table.properties(index)),
            None if owner == Owner::Node => Some(&self.node(NodeId::at(index))?.properties),
            None => Some(&self.properties),
        }
    }

    /// The glTF file that was opened, and those that nodes came from.
    pub fn gltf_sources(&self) -> impl Iterator<Item = &Arc<GltfSource>> {
        self.base.iter().chain(self.imports.iter())
    }

    pub fn skin(&self, node: &Node) -> Option<&Item<Skin>> {
        Some(&self.skins[node.skin?.index()])
    }

    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.index())?.as_deref()
    }

    pub fn node_mut(&mut self, id: NodeId) -> Result<&mut Node, EditError> {
        let node = self.nodes.get_mut(id.index()).and_then(Option::as_mut);
        node.map(Arc::make_mut).ok_or_else(|| EditError::no_node(id))
    }

    /// The nodes of all scenes, in the order of their numbers.
    pub fn all_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((NodeId::at(index), node.as_deref()?)))
    }

    pub fn roots(&self) -> &[NodeId] {
        &self.scenes[self.shown].content
    }

    pub fn name(&self, id: NodeId) -> &str {
        self.node(id).map_or("", |node| &node.name)
    }

    /// The name, or the number of a node that has none.
    pub fn label(&self, id: NodeId) -> String {
        id.label(self.name(id))
    }

    pub fn material(&self, id: Option<MaterialId>) -> Option<&Item<Material>> {
        self.materials.get(id?.index()).map(Arc::as_ref)
    }

    /// The material that a slot is drawn with.
    pub fn material_in(&self, model: &Model, slot: u32) -> &Material {
        let fallback = || Material::fallback(model.mesh.is_gltf, !model.mesh.colors.is_empty());
        self.material(model.material(slot)).map_or_else(fallback, |material| &material.content)
    }

    /// A warning for each image that was needed and turned out to be damaged.
    pub fn image_failures(&self) -> Vec<String> {
        let maps = self.materials.iter().flat_map(|material| material.maps.iter().flatten());
        let failures: std::collections::BTreeSet<_> = maps.filter_map(|map| map.image.failure()).collect();
        failures.into_iter().collect()
    }

    /// Whether a save would write the same for both. Shared parts are not looked into.
    pub fn same_content(&self, other: &Self) -> bool {
        self.nodes.len() == other.nodes.len()
            && self.nodes.unshared(&other.nodes).all(|index| self.nodes.get(index) == other.nodes.get(index))
            && (&self.scenes, &self.meshes, &self.materials) == (&other.scenes, &other.meshes, &other.materials)
            && (&self.textures, &self.images, &self.samplers) == (&other.textures, &other.images, &other.samplers)
            && (&self.cameras, &self.lights, &self.skins) == (&other.cameras, &other.lights, &other.skins)
            && (&self.animations, &self.variants) == (&other.animations, &other.variants)
            && self.properties == other.properties
            && self.views == other.views
            && (&self.fates, self.packing) == (&other.fates, other.packing)
    }
}
