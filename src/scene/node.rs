use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::{
    CameraId, LightId, Mappings, Marker, MaterialId, Mesh, MeshId, NodeId, Owner, Projection, Properties, Provenance,
    SkinId, Transform,
};
use crate::geom::{Sphere, Volume};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Node {
    pub name: String,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub transform: Transform,
    pub model: Option<Model>,
    pub hidden: bool,
    pub locked: bool,
    /// Set by hand, in the node's own space.
    pub sphere: Option<Sphere>,
    pub volumes: Vec<Volume>,
    pub markers: Vec<Marker>,
    pub camera: Option<CameraId>,
    pub light: Option<LightId>,
    pub skin: Option<SkinId>,
    /// The transforms of `EXT_mesh_gpu_instancing`.
    pub gpu_instances: Option<Arc<Vec<DAffine3>>>,
    /// An animation moves, turns or scales it.
    pub animated: bool,
    /// All that has no field above: its extras, weights and other extensions.
    pub properties: Properties,
    pub provenance: Provenance,
}

impl Node {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn with_model(name: impl Into<String>, model: Model) -> Self {
        Self { model: Some(model), ..Self::named(name) }
    }

    /// Whether it has something to store under `extras/raypick`.
    pub fn has_own_data(&self) -> bool {
        self.sphere.is_some() || !self.volumes.is_empty() || !self.markers.is_empty()
    }

    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.model.as_ref().map(|model| &model.mesh)
    }

    /// The items whose morph weights count for it, the weaker first: its mesh unless it has its own, and itself.
    pub fn weight_holders(&self, id: NodeId) -> impl Iterator<Item = (Owner, usize)> + use<> {
        let mesh = self.model.as_ref().and_then(|model| model.entry);
        let shared = mesh.filter(|_| !self.properties.json()["weights"].is_array());
        shared.map(|mesh| (Owner::Mesh, mesh.index())).into_iter().chain(mesh.map(|_| (Owner::Node, id.index())))
    }
}

/// A mesh, and the material in each of its slots.
#[derive(Clone)]
pub(crate) struct Model {
    /// `None` only until its node is added to a scene.
    pub entry: Option<MeshId>,
    pub mesh: Arc<Mesh>,
    pub materials: Arc<Vec<Option<MaterialId>>>,
    /// What variants have in their place.
    pub mappings: Mappings,
}

impl Model {
    pub fn new(mesh: Mesh, materials: Vec<Option<MaterialId>>) -> Self {
        Self { entry: None, mesh: Arc::new(mesh), materials: Arc::new(materials), mappings: Mappings::default() }
    }

    pub fn material(&self, slot: u32) -> Option<MaterialId> {
        self.materials.get(slot as usize).copied().flatten()
    }

    /// Those of its slots and of their variants.
    pub fn all_materials(&self) -> impl Iterator<Item = MaterialId> {
        self.materials.iter().flatten().copied().chain(self.mappings.iter().map(|mapping| mapping.material))
    }

    /// Whether both have the same materials, in every variant.
    pub fn is_dressed_as(&self, other: &Self) -> bool {
        (&self.materials, &self.mappings) == (&other.materials, &other.mappings)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (self.entry, self.mesh.id) == (other.entry, other.mesh.id) && self.is_dressed_as(other)
    }
}

/// A named view, stored in the file at the user's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredView {
    pub name: String,
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    #[serde(flatten)]
    pub projection: Projection,
    /// Near and far, unless they are fitted to the scene.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub planes: Option<[f64; 2]>,
}
