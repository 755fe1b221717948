//! Changes to a scene. The window and the command line both go through these.
//!
//! An edit that fails may leave the scene half changed, so callers work on a clone and keep it only on success.

mod copy;
mod placement;
mod polygons;
mod remesh;
mod tree;

use glam::{DMat3, DVec3};
pub(crate) use placement::Motion;

use super::{NodeId, PolygonId, Scene, Shape};

/// One change to a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Moves a node by an offset in world space.
    Translate(NodeId, DVec3),
    /// Turns a node about its own origin: degrees about world X, then Y, then Z.
    Rotate(NodeId, DVec3),
    /// Multiplies a node's own scale.
    Scale(NodeId, DVec3),
    /// Gives a node a new name.
    Rename(NodeId, String),
    /// Deletes a node and its children.
    Delete(NodeId),
    /// Hides a node and its children.
    Hide(NodeId),
    /// Shows a node again.
    Show(NodeId),
    /// Copies a node and its children in place, sharing their meshes, and names the copy.
    Duplicate(NodeId, String),
    /// Moves a node under another, or with `None` to the top. Its place and shape in the world stay.
    Parent(NodeId, Option<NodeId>),
    /// Adds a generated mesh at the origin, under this name.
    Add(Shape, String),
    /// Deletes polygons from this node's mesh only.
    DeletePolygons(NodeId, Vec<PolygonId>),
    /// Turns polygons of this node's mesh over.
    FlipPolygons(NodeId, Vec<PolygonId>),
}

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(String);

impl EditError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    pub(crate) fn no_node(number: impl std::fmt::Display) -> Self {
        Self(format!("there is no node {number}"))
    }
}

impl Scene {
    /// Returns warnings.
    pub fn apply(&mut self, edit: &Edit) -> Result<Vec<String>, EditError> {
        match *edit {
            Edit::Translate(node, offset) => {
                self.require(node)?;
                return self.translate(&[node], offset);
            }
            Edit::Rotate(node, degrees) => {
                self.require(node)?;
                let pivot = self.world_from_local(node).translation;
                return self.place(&[node], Motion::about(pivot, rotation_from_degrees(degrees)));
            }
            Edit::Scale(node, factors) => return self.scale_in_place(node, factors),
            Edit::Rename(node, ref name) => self.node_mut(node)?.name.clone_from(name),
            Edit::Delete(node) => {
                self.require(node)?;
                self.delete(&[node])?;
            }
            Edit::Hide(node) => self.node_mut(node)?.hidden = true,
            Edit::Show(node) => {
                self.node_mut(node)?.hidden = false;
                let warning = || format!("{} stays out of sight, since a node above it is hidden", self.label(node));
                return Ok(self.is_hidden(node).then(warning).into_iter().collect());
            }
            Edit::Duplicate(node, ref name) => {
                let copy = *self.duplicate(&[node])?.first().ok_or_else(|| EditError::no_node(node))?;
                self.node_mut(copy)?.name.clone_from(name);
            }
            Edit::Parent(node, parent) => {
                self.require(node)?;
                return self.reparent(&[node], parent);
            }
            Edit::Add(shape, ref name) => _ = self.add_shape(shape, name),
            Edit::DeletePolygons(node, ref polygons) => self.delete_polygons(node, polygons)?,
            Edit::FlipPolygons(node, ref polygons) => self.flip_polygons(node, polygons)?,
        }
        Ok(Vec::new())
    }

    fn require(&self, id: NodeId) -> Result<(), EditError> {
        self.node(id).map(drop).ok_or_else(|| EditError::no_node(id))
    }
}

/// Quarter turns come out exact.
fn rotation_from_degrees(degrees: DVec3) -> DMat3 {
    let about = |axis: usize| {
        let turn = DMat3::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians());
        if degrees[axis] % 90.0 == 0.0 { DMat3::from_cols_array(&turn.to_cols_array().map(f64::round)) } else { turn }
    };
    about(2) * about(1) * about(0)
}
