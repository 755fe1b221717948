//! What gets saved: nodes, immutable meshes and materials, and the edits on them.

mod chunked;
mod edit;
mod fields;
mod ids;
mod image;
mod material;
pub(crate) mod memory;
mod mesh;
mod mesh_data;
mod node;
mod primitives;
mod side_file;
mod skin;
mod source;
mod topology;
mod transform;

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::FxHashSet;

pub(crate) use chunked::Chunked;
pub(crate) use edit::Motion;
pub use edit::{Edit, EditError};
pub(crate) use fields::{Column, Fields};
pub use ids::{MaterialId, NodeId, PolygonId, TriangleId, VertexId};
pub(crate) use image::{Image, ImageContent, KTX2_MAGIC, Mix, contain_panic, size_of_image};
pub(crate) use material::{
    AlphaMode, MapKind, Material, Sampler, TextureMap, Wrap, linear_from_srgb, srgb_from_linear,
};
pub(crate) use mesh::Mesh;
pub(crate) use mesh_data::{Color, MeshData, Provenance, Slots, WHITE, color_from_linear, linear_from_color};
pub(crate) use node::{Lens, Light, LightKind, Marker, Model, Node, Projection, SceneCamera, StoredView};
pub use primitives::Shape;
pub(crate) use side_file::{NamedFiles, Role, SideFile, SideFileState, Stamp};
pub(crate) use skin::Skin;
pub(crate) use source::{Format, GltfSource, Home, ObjSource, Origin, Source, SourceId};
pub(crate) use transform::Transform;

/// A whole document. Clones share all that they have in common, so a clone is an undo step.
#[derive(Clone)]
pub(crate) struct Scene {
    /// Indexed by number. A deleted node leaves a gap, so numbers hold until the file is saved.
    pub nodes: Chunked<Option<Arc<Node>>>,
    /// Never empty. Only glTF files have more than one.
    pub root_sets: Arc<Vec<RootSet>>,
    pub shown: usize,
    pub materials: Arc<Vec<Arc<Material>>>,
    pub views: Arc<Vec<StoredView>>,
    /// The format that it was opened from.
    pub format: Option<Format>,
    pub home: Arc<Home>,
    /// The glTF file that was opened, which a save patches.
    pub base: Option<Arc<GltfSource>>,
    /// Other glTF files that nodes were imported or pasted from.
    pub imports: Arc<Vec<Arc<GltfSource>>>,
    /// What the opened files hold that no save writes.
    pub unkept: Arc<Vec<String>>,
    /// Those of the file that was opened, and the pictures of those that were imported.
    pub side_files: Arc<Vec<Arc<SideFile>>>,
}

/// What glTF calls a scene.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct RootSet {
    pub name: String,
    pub roots: Vec<NodeId>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            nodes: Chunked::default(),
            root_sets: Arc::new(vec![RootSet::default()]),
            shown: 0,
            materials: Arc::default(),
            views: Arc::default(),
            format: None,
            home: Arc::default(),
            base: None,
            imports: Arc::default(),
            unkept: Arc::default(),
            side_files: Arc::default(),
        }
    }
}

impl Scene {
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.index())?.as_deref()
    }

    pub fn node_mut(&mut self, id: NodeId) -> Result<&mut Node, EditError> {
        let node = self.nodes.get_mut(id.index()).and_then(Option::as_mut);
        node.map(Arc::make_mut).ok_or_else(|| EditError::no_node(id))
    }

    /// The nodes of all root sets, in the order of their numbers.
    pub fn all_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((NodeId::at(index), node.as_deref()?)))
    }

    pub fn roots(&self) -> &[NodeId] {
        &self.root_sets[self.shown].roots
    }

    pub fn name(&self, id: NodeId) -> &str {
        self.node(id).map_or("", |node| &node.name)
    }

    /// The name, or the number of a node that has none.
    pub fn label(&self, id: NodeId) -> String {
        id.label(self.name(id))
    }

    pub fn material(&self, id: Option<MaterialId>) -> Option<&Material> {
        self.materials.get(id?.index()).map(Arc::as_ref)
    }

    /// The material that a slot is drawn with.
    pub fn material_in(&self, model: &Model, slot: u32) -> &Material {
        let fallback = || Material::fallback(model.mesh.is_gltf, !model.mesh.colors.is_empty());
        self.material(model.material(slot)).unwrap_or_else(fallback)
    }

    /// A warning for each image that was needed and turned out to be damaged.
    pub fn image_failures(&self) -> Vec<String> {
        let maps = self.materials.iter().flat_map(|material| material.maps.iter().flatten());
        let failures: std::collections::BTreeSet<_> = maps.filter_map(|map| map.image.failure()).collect();
        failures.into_iter().collect()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.node(id)?.parent
    }

    /// The node, its parent, and so on up.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// Whether the node or one above it is hidden.
    pub fn is_hidden(&self, id: NodeId) -> bool {
        self.lineage(id).filter_map(|id| self.node(id)).any(|node| node.hidden)
    }

    /// Whether the node or one above it is locked.
    pub fn is_locked(&self, id: NodeId) -> bool {
        self.lineage(id).filter_map(|id| self.node(id)).any(|node| node.locked)
    }

    /// The nodes and all below them, parents first.
    pub fn subtrees(&self, roots: &[NodeId]) -> impl Iterator<Item = (NodeId, &Node)> + use<'_> {
        let mut waiting: Vec<_> = roots.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let (id, node) = std::iter::from_fn(|| waiting.pop()).find_map(|id| Some((id, self.node(id)?)))?;
            waiting.extend(node.children.iter().rev());
            Some((id, node))
        })
    }

    /// Those of the nodes that exist and have no ancestor among them, each once.
    pub fn topmost(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let chosen: FxHashSet<_> = nodes.iter().copied().collect();
        let mut seen = FxHashSet::default();
        let is_top = |&id: &NodeId| {
            self.node(id).is_some() && !self.lineage(id).skip(1).any(|above| chosen.contains(&above)) && seen.insert(id)
        };
        nodes.iter().copied().filter(is_top).collect()
    }

    pub fn world_from_local(&self, id: NodeId) -> DAffine3 {
        let chain: Vec<_> = self.lineage(id).filter_map(|id| self.node(id)).collect();
        chain.iter().rev().fold(DAffine3::IDENTITY, |world, node| world * node.transform.matrix())
    }

    pub fn world_from_parent(&self, id: NodeId) -> DAffine3 {
        self.parent(id).map_or(DAffine3::IDENTITY, |parent| self.world_from_local(parent))
    }

    /// Looks a node up as the command line names it: digits are a number, anything else a name that one node has.
    pub fn find(&self, text: &str) -> Result<NodeId, EditError> {
        if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            let id = text.parse().ok().map(NodeId).filter(|&id| self.node(id).is_some());
            return id.ok_or_else(|| EditError::no_node(text));
        }
        let named: Vec<_> = self.all_nodes().filter(|(_, node)| node.name == text).map(|(id, _)| id).collect();
        match named[..] {
            [only] => Ok(only),
            [] => Err(EditError::new(format!("no node is named \"{text}\""))),
            [first, second, ..] => Err(EditError::new(format!(
                "{} nodes are named \"{text}\": give a number, such as {first} or {second}",
                named.len()
            ))),
        }
    }

    /// Appends a node under its `parent`, or among the shown roots.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        let (id, parent) = (NodeId::at(self.nodes.len()), node.parent);
        self.nodes.push(Some(Arc::new(node)));
        self.siblings_mut(parent).push(id);
        id
    }

    pub fn add_material(&mut self, material: Material) -> MaterialId {
        Arc::make_mut(&mut self.materials).push(Arc::new(material));
        MaterialId::at(self.materials.len() - 1)
    }

    /// The list that holds the children of `parent`, or the shown roots.
    fn siblings_mut(&mut self, parent: Option<NodeId>) -> &mut Vec<NodeId> {
        match parent.and_then(|parent| self.nodes.get_mut(parent.index())?.as_mut()) {
            Some(parent) => &mut Arc::make_mut(parent).children,
            None => &mut Arc::make_mut(&mut self.root_sets)[self.shown].roots,
        }
    }

    /// Whether a save would write the same for both. Shared parts are not looked into.
    pub fn same_content(&self, other: &Self) -> bool {
        self.nodes.len() == other.nodes.len()
            && self.nodes.unshared(&other.nodes).all(|index| self.nodes.get(index) == other.nodes.get(index))
            && (Arc::ptr_eq(&self.root_sets, &other.root_sets) || self.root_sets == other.root_sets)
            && (Arc::ptr_eq(&self.materials, &other.materials) || self.materials == other.materials)
            && self.views == other.views
    }
}
