//! Repairs of a mesh. Each leaves the polygons that it isn't about as they are, and what it can't do well undone.

mod filling;
mod normals;
mod seams;
mod turning;
mod welding;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::EditError;
use super::meshes::remesh::{Remesh, filtered};
use crate::geom::Aabb;
use crate::scene::{Finding, FindingKind, Mesh, Model, NodeId, Place, PolygonId, SceneData, Surface};

/// What a repair mends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Defect {
    /// A polygon without area is removed.
    Degenerate,
    /// A polygon that repeats an earlier one is removed.
    Duplicate,
    /// A hole is filled.
    Hole,
    /// A patch that is wound against its neighbours is turned.
    Flipped,
    /// A closed shell that faces inward is turned, with its cavities.
    InsideOut,
}

/// One mesh on its way through the repairs.
struct Repair<'a> {
    mesh: Arc<Mesh>,
    /// One kind of defect, and a flag for each polygon. Without it, all are mended.
    only: Option<(Defect, &'a [bool])>,
    /// Whether a skin or morph targets move its vertices.
    deforms: bool,
    /// How often each reason has kept something from being done.
    undone: BTreeMap<&'static str, usize>,
}

impl Repair<'_> {
    /// `polygons` are those of one defect, as `raypick check` lists them.
    fn wants(&self, defect: Defect, mut polygons: impl Iterator<Item = PolygonId>) -> bool {
        self.only.is_none_or(|(only, chosen)| {
            only == defect && polygons.all(|polygon| chosen.get(polygon.index()) == Some(&true))
        })
    }

    fn leave(&mut self, reason: &'static str) {
        *self.undone.entry(reason).or_default() += 1;
    }

    /// Holes come before turning, since only a closed shell has an inside.
    fn run(mut self) -> Self {
        self.remove_needless();
        if self.wants(Defect::Hole, [].into_iter()) {
            self.close_cracks();
            self.fill_holes();
        }
        self.turn();
        self
    }

    fn remove_needless(&mut self) {
        let mesh = self.mesh.clone();
        let (surface, mut is_gone) = (Surface::of(&mesh), vec![false; mesh.polygon_count()]);
        let (mut slivers, mut duplicates) = (surface.degenerate_polygons(), surface.duplicate_polygons());
        slivers.retain(|&polygon| self.wants(Defect::Degenerate, [polygon].into_iter()));
        duplicates.retain(|&polygon| self.wants(Defect::Duplicate, [polygon].into_iter()));
        if slivers.len() == mesh.polygon_count() && !slivers.is_empty() {
            return self.leave("none of its polygons has area, so removing those would leave nothing");
        }
        for polygon in duplicates.iter().chain(&slivers) {
            is_gone[polygon.index()] = true;
        }
        let seams = seams::of_slivers(&surface, &slivers);
        self.sew(&surface, is_gone, &seams);
    }
}

impl SceneData {
    /// Nodes that shared a mesh share the repaired one.
    pub(super) fn repair(&mut self, nodes: &[NodeId], findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let (mut repaired, before) = (FxHashMap::default(), (self.clone(), findings.len()));
        for &id in nodes {
            let model = self.model_of(id)?;
            if let Some(mesh) = repaired.get(&model.mesh.id) {
                self.set_mesh(id, &model, Arc::clone(mesh))?;
            } else {
                self.model_to_remake(id)?;
                repaired.insert(model.mesh.id, self.run_repair(id, &model, None, findings)?);
            }
        }
        if findings.len() == before.1 && self.same_content(&before.0) {
            findings.extend(nodes.first().map(|&id| self.nothing_to_do(id, "has nothing that a repair mends")));
        }
        Ok(())
    }

    pub(super) fn repair_polygons(
        &mut self,
        id: NodeId,
        (defect, polygons): (Defect, &[PolygonId]),
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let (model, chosen) = self.chosen(id, polygons)?;
        self.run_repair(id, &model, Some((defect, &chosen)), findings).map(drop)
    }

    fn run_repair(
        &mut self,
        id: NodeId,
        model: &Model,
        only: Option<(Defect, &[bool])>,
        findings: &mut Vec<Finding>,
    ) -> Result<Arc<Mesh>, EditError> {
        let deforms = !model.mesh.influences.is_empty() || self.has_morph_targets(model);
        let Repair { mesh, undone, .. } =
            Repair { mesh: model.mesh.clone(), only, deforms, undone: BTreeMap::new() }.run();
        for (reason, count) in undone {
            let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
            let message = format!("{}: {reason}{times}", self.label(id));
            findings.push(Finding::new(FindingKind::Unrepaired, Place::Node(id), message));
        }
        self.set_mesh(id, model, mesh.clone())?;
        Ok(mesh)
    }

    fn has_morph_targets(&self, model: &Model) -> bool {
        model.entry.is_some_and(|entry| !self.mesh_weights(entry).is_empty())
    }

    /// Each vertex's place in the world, at rest.
    fn placed_vertices(&self, id: NodeId, mesh: &Mesh) -> Vec<DVec3> {
        let placing = self.placing(id);
        (0..mesh.positions.len() as u32).map(|vertex| placing.point(mesh, vertex)).collect()
    }

    pub(super) fn remove_small_shells(
        &mut self,
        id: NodeId,
        size: f64,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        if !(size.is_finite() && size > 0.0) {
            return Err(EditError::new("the size must be above 0"));
        }
        let model = self.model_to_remake(id)?;
        let (mesh, shells, points) = (&model.mesh, model.mesh.shells(), self.placed_vertices(id, &model.mesh));
        let mut bounds = vec![Aabb::EMPTY; shells.iter().max().map_or(0, |&last| last as usize + 1)];
        for (polygon, &shell) in mesh.polygons().zip(&shells) {
            let own = Aabb::around(mesh.polygon(polygon).iter().map(|&corner| points[corner as usize]));
            bounds[shell as usize] = bounds[shell as usize].union(own);
        }
        let stays: Vec<_> = bounds.iter().map(|own| own.size().max_element() >= size).collect();
        if !stays.contains(&false) {
            findings.push(self.nothing_to_do(id, &format!("has no shell smaller than {size}")));
            return Ok(());
        }
        if !stays.contains(&true) {
            return Err(EditError::new(format!(
                "every shell of {} is smaller than {size}, so nothing would be left",
                self.label(id)
            )));
        }
        self.set_mesh(id, &model, filtered(mesh, |polygon| stays[shells[polygon.index()] as usize], |_| true))
    }

    fn nothing_to_do(&self, id: NodeId, why: &str) -> Finding {
        Finding::new(FindingKind::Unrepaired, Place::Node(id), format!("{} {why}", self.label(id)))
    }

    /// Stores the weights that raypick draws with, so that other viewers do the same.
    pub(super) fn normalize_weights(&mut self, id: NodeId) -> Result<(), EditError> {
        let (model, joints) = (self.model_to_remake(id)?, self.joints_of(id).len());
        if joints == 0 {
            return Err(EditError::new(format!("{} has no skin", self.label(id))));
        }
        let (mesh, mut remesh) = (&model.mesh, Remesh::new(&model.mesh));
        let wrong = mesh.badly_weighted_vertices(joints);
        if wrong.is_empty() {
            return Ok(());
        }
        for vertex in wrong.into_iter().map(|vertex| vertex as usize) {
            let mut shares = mesh.shares_of(vertex, joints).filter(|(_, share)| share.is_finite()).peekable();
            let fallback = shares.peek().is_none().then_some((0, 1.0));
            let mut shares = shares.chain(fallback).map(|(joint, share)| (joint as u16, share as f32));
            for set in &mut remesh.data.influences {
                set[vertex] = [(); 4].map(|()| shares.next().unwrap_or_default());
            }
        }
        for polygon in mesh.polygons() {
            remesh.keep(polygon, mesh.slot_of(polygon));
        }
        self.set_mesh(id, &model, Mesh::new(remesh.data))
    }
}
