//! What a document's scene holds.

use glam::{DAffine3, DVec3};
use serde_json::Value;

use super::Document;
use crate::formats;
use crate::geom::Aabb;
use crate::scene::{EditError, NodeId, Pointer};

impl Document {
    /// The shown nodes with their names, in the order of their numbers. Edits and saves don't change these numbers.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &str)> {
        self.scene.all_nodes().filter(|&(id, _)| self.stage().shows(id)).map(|(id, node)| (id, node.name.as_str()))
    }

    /// Finds a node by its number, by a name that only one node has, or by a path of names such as `Left/Wheel`.
    pub fn find(&self, name_or_number: &str) -> Result<NodeId, EditError> {
        self.scene.find(name_or_number)
    }

    /// The nodes at the top of the shown scene.
    pub fn roots(&self) -> &[NodeId] {
        self.scene.roots()
    }

    /// None for a number that no node has.
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        self.scene.node(node).map_or(&[], |node| &node.children)
    }

    /// `None` for a root.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.scene.parent(node)
    }

    /// What takes the node's own space into the world, in the pose.
    pub fn world_transform(&self, node: NodeId) -> Option<DAffine3> {
        let posed = self.pose().map_or(&self.scene, |_| &self.stage().scene);
        posed.node(node).map(|_| posed.world_from_local(node))
    }

    /// How many polygons the node's own mesh has.
    pub fn polygon_count(&self, node: NodeId) -> usize {
        self.scene.node(node).and_then(|node| node.mesh()).map_or(0, |mesh| mesh.polygon_count())
    }

    /// The lowest and highest corner of the smallest world box around these nodes and all below them, hidden or not.
    /// `None` if they have no geometry in the shown scene.
    pub fn bounds(&self, nodes: &[NodeId]) -> Option<[DVec3; 2]> {
        let instances = self.scene.subtrees(nodes).flat_map(|(id, _)| self.stage().instances_of(id));
        let vertices =
            instances.flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex)));
        Aabb::around(vertices).non_empty().map(|bounds| [bounds.min, bounds.max])
    }

    /// The value at a pointer, or else glTF's default for it.
    ///
    /// ```
    /// use raypick::{Document, Edit, Shape, json};
    ///
    /// let mut document = Document::default();
    /// document.edit(&[Edit::Add(Shape::Cube, "Crate".into()), Edit::Set("/nodes/Crate/extras/sku".into(), json!("A-1"))])?;
    /// assert_eq!(document.get("/nodes/Crate/extras")?, json!({"sku": "A-1"}));
    /// assert_eq!(document.get("/nodes/0/scale")?, json!([1.0, 1.0, 1.0]));
    /// # Ok::<(), raypick::EditError>(())
    /// ```
    pub fn get(&self, pointer: impl Into<Pointer>) -> Result<Value, EditError> {
        self.scene.get(&pointer.into(), &|| formats::source_json(&self.scene))
    }
}
