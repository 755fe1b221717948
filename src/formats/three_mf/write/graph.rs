//! A scene as 3MF has it: objects, each a mesh or a list of components, and the items of the build that place them.

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::model::Key;
use super::super::{Remembered, Use};
use crate::formats::{Error, limits};
use crate::scene::{MaterialId, Model, Node, NodeId, Scene};
use crate::world::Stage;

pub(super) struct Object<'a> {
    /// The opened file's object that it is a version of.
    pub was: Option<Key>,
    pub body: Body<'a>,
    /// Those of the nodes that it stands for.
    pub names: Vec<&'a str>,
}

pub(super) enum Body<'a> {
    Mesh(&'a Model),
    Components(Vec<Placed<'a>>),
    /// One that raypick can't show, such as a beam lattice.
    Unread,
}

/// An item or a component.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    /// By its place in the graph's list.
    pub object: usize,
    pub name: &'a str,
    pub transform: DAffine3,
    pub was: Option<Use>,
    pub is_moved: bool,
}

/// What makes two objects one.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Mesh(u64, &'a [Option<MaterialId>]),
    Components(Vec<(usize, &'a str, [u64; 12])>),
    Unread,
}

pub(super) struct Graph<'a> {
    stage: &'a Stage,
    own: Option<&'a Remembered>,
    /// Each comes after its components.
    pub objects: Vec<Object<'a>>,
    pub items: Vec<Placed<'a>>,
    /// Each node's number when the saved file is opened.
    pub numbers: Vec<Option<NodeId>>,
    next_number: usize,
    known: FxHashMap<(Option<Key>, Likeness<'a>), usize>,
    /// The nodes that have something to write, or have such a node below them.
    needed: FxHashSet<NodeId>,
}

fn has_triangles(node: &Node) -> bool {
    node.mesh().is_some_and(|mesh| mesh.triangles.iter().any(|&[a, b, c]| a != b && b != c && c != a))
}

impl<'a> Graph<'a> {
    pub fn of(stage: &'a Stage, own: Option<&'a Remembered>) -> Result<Self, Error> {
        let scene = &stage.scene;
        let (objects, items, known, needed) = Default::default();
        let mut graph =
            Self { stage, own, objects, items, numbers: vec![None; scene.nodes.len()], next_number: 0, known, needed };
        for (id, node) in scene.subtrees(scene.roots()) {
            let mut above = Some(id).filter(|_| has_triangles(node) || graph.unread(node).is_some());
            while let Some(id) = above.filter(|&id| graph.needed.insert(id)) {
                above = scene.node(id).and_then(|node| node.parent);
            }
        }
        graph.items = graph.place_all(scene.roots(), 1)?;
        Ok(graph)
    }

    /// The node as it was loaded, and where that is in the file.
    fn loaded(&self, node: &Node) -> Option<(&'a Node, Use)> {
        let own = self.own?;
        let origin = node.provenance.origin().filter(|origin| origin.source == own.source.id)?;
        own.source.loaded.node(NodeId::at(origin.index)).zip(own.uses.get(origin.index).copied())
    }

    fn unread(&self, node: &Node) -> Option<Key> {
        self.loaded(node)
            .filter(|(loaded, _)| loaded.model.is_none() && loaded.children.is_empty())
            .map(|(_, was)| was.object)
    }

    fn place_all(&mut self, ids: &[NodeId], depth: usize) -> Result<Vec<Placed<'a>>, Error> {
        let scene: &'a Scene = &self.stage.scene;
        let nodes = Vec::from_iter(
            ids.iter().filter(|id| self.needed.contains(id)).filter_map(|&id| Some((id, scene.node(id)?))),
        );
        nodes.into_iter().map(|(id, node)| self.place(id, node, depth)).collect()
    }

    fn place(&mut self, id: NodeId, node: &'a Node, depth: usize) -> Result<Placed<'a>, Error> {
        limits::COMPONENT_DEPTH.check(depth + 1)?;
        self.numbers[id.index()] = Some(NodeId::at(self.next_number));
        self.next_number += 1;
        let (loaded, mut own) = (self.loaded(node), self.own_parts(id, node));
        let has_children = node.children.iter().any(|child| self.needed.contains(child));
        let object = match &own[..] {
            [sole] if !has_children && sole.transform == DAffine3::IDENTITY => sole.object,
            _ => {
                self.next_number += own.len();
                own.extend(self.place_all(&node.children, depth + 1)?);
                let likeness =
                    own.iter().map(|own| (own.object, own.name, own.transform.to_cols_array().map(f64::to_bits)));
                let was = loaded.filter(|(loaded, _)| !loaded.children.is_empty()).map(|(_, was)| was.object);
                self.object(was, Likeness::Components(likeness.collect()), Body::Components(own), &node.name)
            }
        };
        let is_moved = loaded.is_none_or(|(loaded, _)| loaded.transform.matrix() != node.transform.matrix());
        Ok(Placed {
            object,
            name: &node.name,
            transform: node.transform.matrix(),
            was: loaded.map(|(_, was)| was),
            is_moved,
        })
    }

    /// What a node has itself, in its own space.
    fn own_parts(&mut self, id: NodeId, node: &'a Node) -> Vec<Placed<'a>> {
        let (stage, name) = (self.stage, node.name.as_str());
        let placed = |object, transform| Placed { object, name, transform, was: None, is_moved: true };
        if !has_triangles(node) {
            let unread = self.unread(node).map(|was| self.object(Some(was), Likeness::Unread, Body::Unread, name));
            return unread.map(|object| placed(object, DAffine3::IDENTITY)).into_iter().collect();
        }
        let mut parts = Vec::new();
        for instance in stage.instances_of(id) {
            let Model { mesh, materials, .. } = &instance.model;
            let origin = mesh.loaded_origin().filter(|_| stage.scene.home.has(mesh));
            let was = origin.and_then(|origin| self.own?.objects.get(origin.index).copied());
            let object = self.object(was, Likeness::Mesh(mesh.id, materials), Body::Mesh(&instance.model), name);
            let transform = match instance
                .gpu_instance
                .and_then(|index| node.gpu_instances.as_ref()?.get(index as usize))
            {
                // Its joints have put it in the world, whatever its node does.
                _ if instance.skinned => Some(stage.scene.world_from_local(id).inverse()).filter(|own| own.is_finite()),
                own => own.copied(),
            };
            parts.push(placed(object, transform.unwrap_or_default()));
        }
        parts
    }

    fn object(&mut self, was: Option<Key>, likeness: Likeness<'a>, body: Body<'a>, name: &'a str) -> usize {
        let index = *self.known.entry((was, likeness)).or_insert(self.objects.len());
        if index == self.objects.len() {
            self.objects.push(Object { was, body, names: Vec::new() });
        }
        self.objects[index].names.push(name);
        index
    }
}
