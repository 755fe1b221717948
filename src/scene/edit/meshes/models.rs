//! What all edits of meshes begin and end with: taking a node's model, and giving the node its new mesh.

use std::sync::Arc;

use crate::scene::edit::EditError;
use crate::scene::{Channel, Mesh, Model, Node, NodeId, PolygonId, SceneData, memory};

/// About how much memory an edit takes to make the mesh anew.
pub(super) fn bytes_to_remake(mesh: &Mesh) -> usize {
    mesh.element_count() * 48 + mesh.positions.len() * 80
}

pub(super) fn ensure_room(bytes: usize) -> Result<(), EditError> {
    memory::ensure(bytes).map_err(|error| EditError::new(error.to_string()))
}

impl SceneData {
    pub(crate) fn model_of(&self, id: NodeId) -> Result<Model, EditError> {
        let node = self.node(id).ok_or_else(|| EditError::no_node(id))?;
        node.model.clone().ok_or_else(|| EditError::new(format!("{} has no mesh", self.label(id))))
    }

    /// The node's model, if there is room for an edited copy of the mesh.
    pub(crate) fn model_to_remake(&self, id: NodeId) -> Result<Model, EditError> {
        let model = self.model_of(id)?;
        ensure_room(bytes_to_remake(&model.mesh))?;
        Ok(model)
    }

    /// As [`Self::model_to_remake`], with a flag for each of its polygons.
    pub(crate) fn chosen(&self, id: NodeId, polygons: &[PolygonId]) -> Result<(Model, Vec<bool>), EditError> {
        let model = self.model_to_remake(id)?;
        let count = model.mesh.polygon_count();
        let mut flags = vec![false; count];
        for polygon in polygons {
            let missing = || {
                EditError::new(format!("{} has no polygon {polygon}: it has {count}, counted from 0", self.label(id)))
            };
            *flags.get_mut(polygon.index()).ok_or_else(missing)? = true;
        }
        Ok((model, flags))
    }

    pub(crate) fn set_mesh(&mut self, id: NodeId, model: &Model, mesh: impl Into<Arc<Mesh>>) -> Result<(), EditError> {
        let (node, mesh) = (self.node_mut(id)?, mesh.into());
        for marker in &mut node.markers {
            marker.on = marker.on.and_then(|anchor| anchor.traced(&model.mesh)?.found_in(&mesh));
        }
        node.model = (mesh.element_count() > 0).then(|| Model { mesh, ..model.clone() });
        if node.model.is_none() {
            node.skin = None;
            node.gpu_instances = None;
            let is_of_weights =
                |channel: &Channel| channel.target.as_ref().is_some_and(|target| target.path.starts_with("weights"));
            self.remove_channels(|channel| channel.node() == Some(id) && is_of_weights(channel));
        }
        Ok(())
    }

    /// Adds a node beside this one that stands and moves as it does, for a part of its mesh.
    pub(crate) fn add_twin(&mut self, id: NodeId, name: &str) -> Result<NodeId, EditError> {
        let Node { parent, transform, skin, gpu_instances, animated, hidden, locked, properties, provenance, .. } =
            self.node_mut(id)?.clone();
        let provenance = provenance.copied();
        let part = self.add_node(Node {
            parent,
            transform,
            skin,
            gpu_instances,
            animated,
            hidden,
            locked,
            properties,
            provenance,
            ..Node::named(name)
        });
        self.copy_channels(|original| (original == id).then_some(part));
        Ok(part)
    }
}
