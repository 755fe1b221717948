//! The way from one version of a scene to another. It is worked out from the two, so no edit needs an inverse, and it
//! holds only what differs.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh::delta::MeshDelta;
use super::{Chunked, Mesh, MeshData, Node, NodeId, Owner, Properties, Scene, SceneData};

/// Stands in a kept node for the mesh that is worked out when the node is put back.
static STAND_IN: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::new(MeshData::default())));

pub(crate) struct Patch {
    /// The other version without its nodes. Its tables share all that they have in common with this one's.
    rest: SceneData,
    node_count: usize,
    /// In the order of their numbers.
    nodes: Vec<(NodeId, Kept)>,
    /// About how much memory it keeps in use.
    pub bytes: usize,
}

enum Kept {
    Whole(Option<Arc<Node>>),
    /// Its mesh is the one that it has in this version, or is made from that.
    WithoutMesh(Box<Node>, Option<Arc<MeshDelta>>),
}

impl Patch {
    pub fn between(from: &Scene, to: &Scene) -> Self {
        let (mut nodes, mut bytes) = (Vec::new(), size_of::<Self>() + table_bytes(from, to));
        let (mut deltas, mut whole_meshes) = (FxHashMap::default(), FxHashSet::default());
        for id in to.nodes.unshared(&from.nodes).map(NodeId::at) {
            let (now, then) = (from.node(id), to.node(id));
            if now.map(std::ptr::from_ref) == then.map(std::ptr::from_ref) && id.index() < from.nodes.len() {
                continue;
            }
            bytes += size_of::<(NodeId, Kept)>() + then.map_or(0, |node| node_bytes(node, now));
            let kept = match (now.and_then(Node::mesh), then, then.and_then(Node::mesh)) {
                // A scan as it was opened is kept in any case, and too large to compare for nothing.
                (Some(base), Some(node), Some(mesh))
                    if mesh.id == base.id || !mesh.is_plain_cloud() || mesh.first_new_number.is_some() =>
                {
                    let delta = || Arc::new(MeshDelta::of(mesh, base));
                    let delta =
                        (mesh.id != base.id).then(|| deltas.entry((mesh.id, base.id)).or_insert_with(delta).clone());
                    Kept::WithoutMesh(Box::new(with_mesh(node, STAND_IN.clone())), delta)
                }
                (.., mesh) => {
                    // The document keeps the meshes that it opened and imported in any case.
                    let is_edited = |mesh: &&Arc<Mesh>| mesh.first_new_number.is_some() && whole_meshes.insert(mesh.id);
                    bytes +=
                        mesh.filter(is_edited).map_or(0, |mesh| mesh.element_count() * 24 + mesh.positions.len() * 40);
                    Kept::Whole(to.nodes[id.index()].clone())
                }
            };
            nodes.push((id, kept));
        }
        bytes += deltas.values().map(|delta| delta.bytes).sum::<usize>();
        Self { rest: SceneData { nodes: Chunked::default(), ..to.0.clone() }, node_count: to.nodes.len(), nodes, bytes }
    }

    /// `from` has the content of the version that this was made from.
    pub fn applied_to(&self, from: &Scene) -> Scene {
        let (mut nodes, mut restored) = (from.nodes.clone(), FxHashMap::default());
        nodes.truncate(self.node_count);
        for (id, kept) in &self.nodes {
            let node = match kept {
                Kept::Whole(node) => node.clone(),
                Kept::WithoutMesh(node, delta) => {
                    let base = from.node(*id).and_then(Node::mesh).unwrap_or(&STAND_IN);
                    let mesh = match delta {
                        Some(delta) => {
                            restored.entry(Arc::as_ptr(delta)).or_insert_with(|| delta.restore(base)).clone()
                        }
                        None => base.clone(),
                    };
                    Some(Arc::new(with_mesh(node, mesh)))
                }
            };
            match nodes.get_mut(id.index()) {
                Some(slot) => *slot = node,
                None => nodes.push(node),
            }
        }
        for (index, image) in from.images.iter().enumerate() {
            let stays = self.rest.images.get(index).is_some_and(|other| other.content == image.content);
            if let Some(left_behind) = image.content.as_ref().filter(|_| !stays) {
                left_behind.forget_pixels();
            }
        }
        Scene(SceneData { nodes, ..self.rest.clone() })
    }

    /// About how many triangles, lines and points it takes to make its meshes again.
    pub fn work(&self, from: &Scene) -> usize {
        let remade = self.nodes.iter().filter(|(_, kept)| matches!(kept, Kept::WithoutMesh(_, Some(_))));
        remade.filter_map(|(id, _)| from.node(*id)?.mesh()).map(|mesh| mesh.element_count()).sum()
    }
}

fn with_mesh(node: &Node, mesh: Arc<Mesh>) -> Node {
    let mut node = node.clone();
    if let Some(model) = &mut node.model {
        model.mesh = mesh;
    }
    node
}

fn property_bytes(properties: &Properties, other: Option<&Properties>) -> usize {
    let is_shared = other.is_some_and(|other| std::ptr::eq(other.json(), properties.json()));
    // A tree of JSON takes about ten times the room of its text.
    if is_shared || properties.json().is_null() { 0 } else { 10 * properties.json().to_string().len() }
}

fn node_bytes(node: &Node, other: Option<&Node>) -> usize {
    let own_data = size_of_val(&node.volumes[..]) + 2 * size_of_val(&node.markers[..]);
    let lists = node.name.len() + size_of_val(&node.children[..]) + own_data;
    size_of::<Node>() + lists + property_bytes(&node.properties, other.map(|other| &other.properties))
}

fn animation_bytes(from: &Scene, to: &Scene) -> usize {
    let keys_of = |scene: &Scene, other: &Scene| -> FxHashMap<_, _> {
        let channels = scene.animations.unshared(&other.animations).flat_map(|animation| &animation.channels);
        let values = channels.filter_map(|channel| channel.keys.as_ref()).map(|keys| &keys.values);
        values.map(|values| (values.as_ptr(), size_of_val(&values[..]))).collect()
    };
    let shared = keys_of(from, to);
    let keys: usize =
        keys_of(to, from).iter().filter(|(list, _)| !shared.contains_key(list)).map(|(_, bytes)| bytes).sum();
    keys + to.animations.unshared(&from.animations).map(|all| 2 * size_of_val(&all.channels[..])).sum::<usize>()
}

fn table_bytes(from: &Scene, to: &Scene) -> usize {
    let roots: usize = to.scenes.unshared(&from.scenes).map(|roots| size_of_val(&roots[..])).sum();
    let images = to.images.unshared(&from.images).filter_map(|image| image.content.as_ref());

    let images: usize = images.map(|image| image.byte_count()).sum();
    let mut bytes = roots + images + animation_bytes(from, to) + property_bytes(&to.properties, Some(&from.properties));
    for (owner, ..) in Owner::LISTS {
        let Some((old, new)) = from.table(owner).zip(to.table(owner)) else { continue };
        if old.identity() != new.identity() {
            let own = |index| size_of::<usize>() + property_bytes(new.properties(index), from.properties(owner, index));
            bytes += (0..new.count()).map(own).sum::<usize>();
        }
    }
    bytes
}
