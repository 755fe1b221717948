//! Nodes, with their skins and instances, and the tree that they form.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::extensions::{INSTANCING, LIGHTS, SELECTABILITY, VISIBILITY};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::own_data::{self, NodeData};
use crate::formats::{Error, Located, limits};
use crate::scene::{
    CameraId, Item, LightId, Model, Node, NodeId, Owner, Properties, Provenance, SceneData, Skin, SkinId, Table,
    Transform,
};

/// A mesh's index, and the bits of the morph weights that a node gives it.
type Variant = (usize, Vec<u32>);

impl Reader<'_> {
    pub(super) fn nodes(&self) -> Result<SceneData, Error> {
        let jsons = self.json.list("nodes");
        let skins = self
            .json
            .list("skins")
            .iter()
            .enumerate()
            .map(|(index, skin)| self.skin(index, skin).at(|| format!("skins[{index}]")));
        let skins = skins.collect::<Result<Table<_>, _>>()?;
        let read = |(index, json)| self.node(index, json).at(|| format!("nodes[{index}]"));
        let read: Vec<_> = jsons.par_iter().with_min_len(1024).enumerate().map(read).collect();
        let (mut shared, variants): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>()?;
        let models = self.models(&variants)?;
        let mut nodes: Vec<&mut Node> = shared.iter_mut().map(Arc::make_mut).collect();
        for (node, variant) in nodes.iter_mut().zip(&variants) {
            node.model = variant.as_ref().map(|variant| models[variant].clone());
        }
        link_parents(&mut nodes)?;
        let scenes = self.scenes(&mut nodes)?;
        let shown = self.json.reference("scene", scenes.len())?.unwrap_or(0);
        Ok(SceneData { nodes: shared.into_iter().map(Some).collect(), scenes, shown, skins, ..SceneData::default() })
    }

    /// Reads each mesh that is used.
    fn models<'v>(&self, variants: &'v [Option<Variant>]) -> Result<FxHashMap<&'v Variant, Model>, Error> {
        let mut wanted = Vec::from_iter(variants.iter().flatten().collect::<FxHashSet<_>>());
        wanted.sort_unstable();
        let done = AtomicUsize::new(0);
        let read = |&variant: &&'v Variant| {
            self.reading.progress.advance(done.fetch_add(1, Ordering::Relaxed) as f64 / wanted.len() as f64)?;
            Ok((variant, self.model(variant.0, &variant.1.iter().copied().map(f32::from_bits).collect::<Vec<_>>())?))
        };
        wanted.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    fn node(&self, index: usize, json: &Value) -> Result<(Arc<Node>, Option<Variant>), Error> {
        let variant = json.reference("mesh", self.count("meshes"))?.map(|mesh| {
            let weights =
                if json.member("weights").is_array() { json } else { &self.json.list("meshes")[mesh] }.list("weights");
            (mesh, weights.iter().map(|weight| (weight.as_f64().unwrap_or(0.0) as f32).to_bits()).collect())
        });
        let NodeData { sphere, mut volumes, markers } = own_data::read(json, &self.reading.warnings);
        let warn = |cause| self.reading.warnings.add(format!("a volume of nodes[{index}] is left out: {cause}"));
        volumes.retain(|volume| volume.check().map_err(warn).is_ok());
        let node = Node {
            name: json.text("name").to_owned(),
            children: json.references("children", self.count("nodes"))?.into_iter().map(NodeId::at).collect(),
            transform: transform(json)?,
            hidden: json.extension(VISIBILITY)["visible"] == false,
            locked: json.extension(SELECTABILITY)["selectable"] == false,
            sphere: sphere.filter(|sphere| sphere.radius >= 0.0),
            volumes,
            markers,
            camera: json.reference("camera", self.count("cameras"))?.map(CameraId::at),
            light: self.link(Owner::Light, &json.extension(LIGHTS)["light"]).map(LightId::at),
            skin: json.reference("skin", self.count("skins"))?.map(SkinId::at),
            gpu_instances: self.gpu_instances(&json.extension(INSTANCING)["attributes"]).at(|| INSTANCING.into())?,
            properties: node_properties(json),
            provenance: Provenance::Original(self.reading.origin(index)),
            ..Node::default()
        };
        Ok((Arc::new(node), variant))
    }

    fn gpu_instances(&self, attributes: &Value) -> Result<Option<Arc<Vec<DAffine3>>>, Error> {
        let accessors = self.binary.attributes(attributes);
        accessors.require(|name| ["TRANSLATION", "ROTATION", "SCALE"].contains(&name), &self.reading.warnings)?;
        let Some(count) = accessors.attributes.iter().map(|(_, accessor)| accessor.count).min() else {
            return Ok(None);
        };
        // `size` went by the shortest attribute, which may be one that can't be read.
        limits::INSTANCES.check(count)?;
        let named = |name: &str| accessors.attribute(name);
        let (translation, rotation, scale) = (named("TRANSLATION"), named("ROTATION"), named("SCALE"));
        let transform = |index: usize| Transform::Parts {
            translation: translation.map_or(DVec3::ZERO, |from| Vec3::from(from.get(index)).as_dvec3()),
            rotation: rotation.map_or(DQuat::IDENTITY, |from| DQuat::from_vec4(Vec4::from(from.get(index)).as_dvec4())),
            scale: scale.map_or(DVec3::ONE, |from| Vec3::from(from.get(index)).as_dvec3()),
        };
        Ok(Some(Arc::new((0..count).map(|index| transform(index).matrix()).collect())))
    }

    fn skin(&self, index: usize, json: &Value) -> Result<Item<Skin>, Error> {
        let joints: Vec<_> = json.references("joints", self.count("nodes"))?.into_iter().map(NodeId::at).collect();
        let binds = self.binary.accessor(json, "inverseBindMatrices")?;
        if binds.as_ref().is_some_and(|binds| binds.count < joints.len()) {
            return Err(Error::new("it has fewer inverseBindMatrices than joints"));
        }
        let bind =
            |joint: usize| binds.as_ref().map_or(DAffine3::IDENTITY, |binds| affine(binds.get(joint).map(f64::from)));
        let skin = Skin { joint_from_mesh: (0..joints.len()).map(bind).collect(), joints };
        Ok(self.item(Owner::Skin, index, &["joints"], skin))
    }

    fn scenes(&self, nodes: &mut [&mut Node]) -> Result<Table<Vec<NodeId>>, Error> {
        let shown = &self.json["scenes"][as_index(&self.json["scene"]).unwrap_or(0)];
        let shown_roots: FxHashSet<_> = shown.list("nodes").iter().filter_map(as_index).collect();
        let mut scenes = Vec::new();
        for (index, json) in self.json.list("scenes").iter().enumerate() {
            let listed = json.references("nodes", nodes.len()).at(|| format!("scenes[{index}]"))?;
            let (all, mut seen): (FxHashSet<_>, FxHashSet<_>) = (listed.iter().copied().collect(), Default::default());
            let above = |node: &usize| nodes[*node].parent.map(NodeId::index);
            let is_below = |root: &usize, others: &FxHashSet<_>| {
                std::iter::successors(above(root), above).any(|node| others.contains(&node))
            };
            // A node has one parent in every scene, and the scene that is shown decides which.
            let roots = listed.into_iter().filter(|root| seen.insert(*root) && !is_below(root, &all)).filter(|root| {
                let is_taken = is_below(root, &shown_roots);
                if is_taken {
                    self.reading
                        .warnings
                        .add(format!("scenes[{index}] goes without a root that is a child in the shown scene"));
                }
                !is_taken
            });
            scenes.push(self.item(Owner::Scene, index, &["nodes"], roots.map(NodeId::at).collect::<Vec<_>>()));
        }
        // Some exporters list a root that has a parent outside the scene. That parent plays no part.
        for root in scenes.iter().flat_map(|set| &set.content) {
            if let Some(parent) = nodes[root.index()].parent.take() {
                nodes[parent.index()].children.retain(|child| child != root);
            }
        }
        if scenes.is_empty() {
            let roots = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).map(NodeId::at);
            scenes.push(Item::new(Properties::NONE, roots.collect()));
        }
        Ok(scenes.into_iter().collect())
    }
}

/// What a node's JSON has besides the fields of a [`Node`].
fn node_properties(json: &Value) -> Properties {
    let held = ["name", "children", "translation", "rotation", "scale", "matrix", "mesh", "skin", "camera"];
    let properties = Properties::read(json, &held);
    if properties.json().get("extensions").is_none() {
        return properties;
    }
    let mut rest = properties.json().clone();
    for (extension, key) in [(VISIBILITY, "visible"), (SELECTABILITY, "selectable"), (LIGHTS, "light")] {
        rest.remove_at(&["extensions", extension, key]);
    }
    rest.into()
}

fn link_parents(nodes: &mut [&mut Node]) -> Result<(), Error> {
    for index in 0..nodes.len() {
        for child in nodes[index].children.clone() {
            if let Some(other) = nodes[child.index()].parent.replace(NodeId::at(index)) {
                return Err(Error::new(format!(
                    "nodes[{index}].children: node {child} is already a child of node {other}"
                )));
            }
        }
    }
    let (mut reached, mut depth) = (vec![false; nodes.len()], 0);
    let mut level: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect();
    while !level.is_empty() {
        depth += 1;
        limits::DEPTH.check(depth)?;
        for &node in &level {
            reached[node] = true;
        }
        level = level.iter().flat_map(|&node| &nodes[node].children).map(|child| child.index()).collect();
    }
    match reached.iter().position(|&reached| !reached) {
        Some(node) => {
            Err(Error::new(format!("nodes[{node}]: it is in, or below, a cycle of nodes that are each other's parent")))
        }
        None => Ok(()),
    }
}

fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

fn transform(json: &Value) -> Result<Transform, Error> {
    let (translation, rotation, scale) =
        (json.numbers("translation")?, json.numbers("rotation")?, json.numbers("scale")?);
    // An identity matrix beside the parts is an exporter's leftover.
    let has_parts = translation.is_some() || rotation.is_some() || scale.is_some();
    let transform =
        match json.numbers("matrix")?.map(affine).filter(|&matrix| !has_parts || matrix != DAffine3::IDENTITY) {
            Some(matrix) => Transform::Matrix(matrix),
            None => Transform::Parts {
                translation: translation.map_or(DVec3::ZERO, DVec3::from),
                rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
                scale: scale.map_or(DVec3::ONE, DVec3::from),
            },
        };
    if transform.is_in_range() {
        Ok(transform)
    } else {
        Err(Error::new("its transform holds a number that is too large"))
    }
}
