//! The pinned markers, where they are now.

use glam::DVec3;

use super::Editor;
use crate::pick::csv_text;
use crate::scene::{Marker, NodeId};

impl Editor {
    /// Each with its node, and its place in the world.
    pub fn markers(&self) -> impl Iterator<Item = (NodeId, &Marker, DVec3)> {
        let nodes = self.stage().landmarks.iter().filter_map(|&id| Some((id, self.scene().node(id)?)));
        nodes.filter(|(_, node)| !node.markers.is_empty()).flat_map(|(id, node)| {
            let world = self.scene().world_from_local(id);
            node.markers.iter().map(move |marker| (id, marker, world.transform_point3(marker.point)))
        })
    }

    pub(super) fn markers_as_csv(&self) -> csv::Result<Vec<u8>> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        table.write_record(["label", "node", "name", "x", "y", "z"])?;
        for (node, marker, place) in self.markers() {
            let (number, name) = (self.document.number(node).0, csv_text(self.scene().name(node)));
            table.serialize((csv_text(&marker.name), number, name, place.to_array()))?;
        }
        table.into_inner().map_err(|error| error.into_error().into())
    }
}
