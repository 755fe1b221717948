//! Crops meshes and scans to what is selected, or to what the section plane leaves.

use super::{Operation, Then, numbers};
use crate::editor::workspace::Workspace;
use crate::pick::{Parts, Selection};
use crate::scene::{Edit, NodeId};
use crate::world::Instance;

impl<'a> Workspace<'a> {
    fn pickable(self) -> impl Iterator<Item = &'a Instance> {
        self.stage()
            .instances
            .iter()
            .filter(|instance| !instance.hidden && !instance.locked && instance.gpu_instance.is_none())
    }

    pub(crate) fn crop_to_selection(self) -> Operation {
        let selected = self.selection.parts();
        let crop = |(&node, parts): (&NodeId, &Parts)| {
            let mesh = self.scene().node(node)?.mesh()?;
            if parts.edges.is_empty() && parts.vertices.is_empty() {
                let others = mesh.polygons().filter(|polygon| parts.polygons.binary_search(polygon).is_err());
                return Some(Edit::DeletePolygons(node, others.collect()));
            }
            let corners = parts.polygons.iter().flat_map(|&polygon| mesh.polygon(polygon));
            let vertices = parts.vertices.iter().chain(parts.edges.as_flattened()).chain(corners);
            Some(Edit::KeepVertices(node, numbers(self, node, vertices.copied())))
        };
        // The scans of one site are cropped together, also those that have no point in the box.
        let clouds = || self.pickable().filter(|instance| instance.mesh().is_cloud()).map(|instance| instance.node);
        let crops_clouds = clouds().any(|node| selected.contains_key(&node));
        let outside = clouds()
            .filter(|node| crops_clouds && !selected.contains_key(node) && !self.selection.nodes().contains(node));
        let edits = selected.iter().filter_map(crop).chain(outside.map(|node| Edit::KeepVertices(node, Vec::new())));
        Operation::new("Crop", edits).then(Then::Select(Selection::default()))
    }

    /// The selected nodes, or with none all that can be picked.
    pub(crate) fn crop_to_section(self) -> Option<Operation> {
        let (plane, scene) = (self.rules.section?, self.scene());
        let chosen: rustc_hash::FxHashSet<_> =
            scene.subtrees(&scene.topmost(&self.selection.owners())).map(|(id, _)| id).collect();
        let is_cut =
            |instance: &&Instance| instance.bounds.extent_along(glam::DVec3::ZERO, plane.normal).end > plane.offset;
        let nodes = self
            .pickable()
            .filter(is_cut)
            .map(|instance| instance.node)
            .filter(|node| chosen.is_empty() || chosen.contains(node));
        Some(
            Operation::new("Crop", nodes.map(|node| Edit::Crop(node, vec![plane])))
                .then(Then::Select(Selection::default())),
        )
    }
}
