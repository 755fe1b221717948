//! Keeps part of a mesh. A scan has too many points for the way that polygons are edited, so it has its own.

use std::sync::Arc;

use rayon::prelude::*;

use super::models::ensure_room;
use super::remesh::filtered;
use crate::geom::Plane;
use crate::scene::edit::EditError;
use crate::scene::{Derivation, Mesh, NodeId, SceneData, VertexId};

impl SceneData {
    /// The planes are in the world, at rest.
    pub(crate) fn crop(&mut self, id: NodeId, planes: &[Plane]) -> Result<(), EditError> {
        if !planes.iter().all(|plane| plane.normal.length().is_normal() && plane.offset.is_finite()) {
            return Err(EditError::new("a plane needs finite numbers, and a normal that is not zero"));
        }
        let mesh = self.model_of(id)?.mesh;
        if self.node(id).is_some_and(|node| node.gpu_instances.is_some()) {
            return Err(EditError::new(format!("{} has instances, which would each need another cut", self.label(id))));
        }
        let placing = self.placing(id);
        let is_inside = |vertex| {
            let point = placing.point(&mesh, vertex);
            planes.iter().all(|plane| plane.height(point) <= 0.0)
        };
        self.keep(id, &Vec::from_par_iter((0..mesh.positions.len() as u32).into_par_iter().map(is_inside)))
    }

    /// Keeps either those with these numbers, or the others.
    pub(crate) fn keep_numbered(
        &mut self,
        id: NodeId,
        numbers: &[VertexId],
        keeps_them: bool,
    ) -> Result<(), EditError> {
        let mesh = self.model_of(id)?.mesh;
        let vertices = || 0..mesh.positions.len() as u32;
        let mut is_kept = vec![None; mesh.first_unused_number() as usize];
        vertices().for_each(|vertex| is_kept[mesh.number(vertex).0 as usize] = Some(!keeps_them));
        for number in numbers {
            let missing = || EditError::new(format!("{} has no vertex {number}", self.label(id)));
            *is_kept.get_mut(number.0 as usize).and_then(Option::as_mut).ok_or_else(missing)? = keeps_them;
        }
        self.keep(id, &Vec::from_iter(vertices().map(|vertex| is_kept[mesh.number(vertex).0 as usize] == Some(true))))
    }

    /// Keeps the points, lines and polygons that have only kept vertices.
    fn keep(&mut self, id: NodeId, is_kept: &[bool]) -> Result<(), EditError> {
        let model = self.model_of(id)?;
        let (mesh, are_kept) =
            (&model.mesh, |vertices: &[u32]| vertices.iter().all(|&vertex| is_kept[vertex as usize]));
        if !is_kept.contains(&false) {
            return Ok(());
        }
        let cropped = if mesh.is_plain_cloud() {
            let count = is_kept.iter().filter(|&&is_kept| is_kept).count();
            ensure_room(count * 48)?;
            points_of(mesh, Vec::from_iter((0..is_kept.len() as u32).filter(|&vertex| is_kept[vertex as usize])))
        } else {
            self.model_to_remake(id)?;
            filtered(mesh, |polygon| are_kept(mesh.polygon(polygon)), |ends| are_kept(&ends))
        };
        self.set_mesh(id, &model, cropped)
    }
}

fn points_of(scan: &Arc<Mesh>, kept: Vec<u32>) -> Mesh {
    let mut data = scan.some_points(&kept);
    data.first_new_number.get_or_insert_with(|| scan.first_unused_number());
    if scan.origin.is_some() {
        data.derivation = Some(Derivation::of(scan, kept));
    }
    Mesh::new(data)
}
