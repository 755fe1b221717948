//! Splitting a node's mesh into nodes of their own.

use std::ops::Range;
use std::sync::Arc;

use super::remesh::filtered;
use crate::scene::edit::EditError;
use crate::scene::{Finding, FreshNames, Mesh, NodeId, Owner, SceneData};

/// A scan's dust would make a node of each speck.
const MOST_PIECES: usize = 10_000;

impl SceneData {
    pub(crate) fn split_by_shells(
        &mut self,
        id: NodeId,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let pieces = self.model_to_remake(id)?.mesh.shells();
        let count = pieces.iter().max().map_or(0, |&last| last as usize + 1);
        self.split(id, &pieces, &vec![self.name(id).to_owned(); count], "shell", findings)
    }

    pub(crate) fn split_by_materials(
        &mut self,
        id: NodeId,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let (model, mut materials) = (self.model_to_remake(id)?, Vec::new());
        let piece = |polygon| {
            let material = model.material(model.mesh.slot_of(polygon));
            materials.iter().rposition(|&known| known == material).unwrap_or_else(|| {
                materials.push(material);
                materials.len() - 1
            }) as u32
        };
        let pieces: Vec<_> = model.mesh.polygons().map(piece).collect();
        let labels = materials
            .iter()
            .map(|material| material.map_or("plain".into(), |id| self.item_label(Owner::Material, id.index())));
        let names: Vec<_> = labels.map(|material| format!("{} {material}", self.label(id))).collect();
        self.split(id, &pieces, &names, "material", findings)
    }

    /// `pieces` has a place in `names` for each polygon. The node keeps the first piece, its lines and its points.
    fn split(
        &mut self,
        id: NodeId,
        pieces: &[u32],
        names: &[String],
        word: &str,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<NodeId>, EditError> {
        let (model, label) = (self.model_of(id)?, self.label(id));
        if names.len() < 2 {
            findings.push(Finding::overridden(id, format!("{label} stays whole: it has no more than one {word}")));
            return Ok(Vec::new());
        }
        if names.len() > MOST_PIECES {
            return Err(EditError::new(format!(
                "{label} has {} {word}s, and the most to split is {MOST_PIECES}",
                names.len()
            )));
        }
        let (mut meshes, mut made, mut fresh) = (Vec::new(), Vec::new(), FreshNames::new(self, names));
        halve(&model.mesh, pieces, 0..names.len() as u32, &mut meshes);
        for (index, (mesh, name)) in meshes.into_iter().zip(names).enumerate() {
            let node = if index == 0 { id } else { self.add_twin(id, &fresh.take(name))? };
            self.set_mesh(node, &model, mesh)?;
            made.extend((index > 0).then_some(node));
        }
        Ok(made)
    }
}

/// Taking each piece out of the whole mesh would cost the whole mesh each time.
fn halve(mesh: &Arc<Mesh>, pieces: &[u32], range: Range<u32>, meshes: &mut Vec<Mesh>) {
    let middle = range.start.midpoint(range.end);
    for half in [range.start..middle, middle..range.end] {
        let part = filtered(mesh, |polygon| half.contains(&pieces[polygon.index()]), |_| half.start == 0);
        if half.len() == 1 {
            meshes.push(part);
        } else {
            let own: Vec<_> = pieces.iter().copied().filter(|piece| half.contains(piece)).collect();
            halve(&Arc::new(part), &own, half, meshes);
        }
    }
}
