//! What is wrong with a scene. Each kind of problem is a module that says why it matters, and finds it.

mod budgets;
mod degenerate;
mod duplicate;
mod flipped;
mod hole;
mod inside_out;
mod missing_file;
mod non_finite;
mod nonmanifold;
mod overlap;
mod problem;
mod self_intersection;
mod shape;
mod skin_weights;
#[cfg(test)]
mod tests;
mod thin_wall;
mod unused;

use std::sync::Arc;

pub(crate) use budgets::Limits;
use glam::DAffine3;
pub(crate) use problem::{Amount, Fix, Kind, Problem, Site};
use serde::Serialize;
use shape::{Examined, Shape, Subject, sum_over_triangles};

use super::memo::{Memo, Stretch, StretchKey};
use super::{Cancel, walls};
use crate::scene::NodeId;
use crate::world::Stage;

type Finder = fn(&Examined) -> Vec<Site>;

/// The kinds that one mesh's topology decides, whatever its place.
static OF_SHAPES: [(&Kind, Finder); 6] = [
    (&hole::KIND, hole::find),
    (&nonmanifold::KIND, nonmanifold::find),
    (&flipped::KIND, flipped::find),
    (&inside_out::KIND, inside_out::find),
    (&degenerate::KIND, degenerate::find),
    (&duplicate::KIND, duplicate::find),
];

/// One node's triangles in the world, with all its instances.
#[derive(Serialize)]
pub(crate) struct MeshFacts {
    pub node: NodeId,
    pub shells: usize,
    pub boundary_edges: usize,
    pub nonmanifold_edges: usize,
    pub closed: bool,
    /// `None` unless it is closed and consistently wound.
    pub volume: Option<f64>,
    pub area: f64,
}

#[derive(Default)]
pub(crate) struct Report {
    /// Ascending by node.
    pub meshes: Vec<MeshFacts>,
    pub problems: Vec<Problem>,
    /// There were too many overlaps to list all.
    pub is_cut_short: bool,
    /// Of each node that was measured: the wall behind each triangle, and what to multiply that by.
    pub walls: Vec<(NodeId, Arc<Vec<f32>>, f64)>,
    shapes: Memo<u64, Shape>,
    areas: Memo<(u64, StretchKey), f64>,
    thicknesses: Memo<(u64, StretchKey), Vec<f32>>,
}

/// All that a check goes by, besides the scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct CheckOptions {
    pub limits: Limits,
    /// Also where no limit asks for it.
    pub measures_walls: bool,
    /// With its side files, if that is known.
    pub file_bytes: Option<usize>,
}

impl Report {
    /// The stage is at rest. What this report knows of meshes that are still there is not worked out again.
    pub fn next(&self, stage: &Stage, options: CheckOptions, cancel: &Cancel) -> Self {
        let subjects = Subject::all(stage);
        let by_mesh = subjects.iter().map(|subject| (subject.mesh.id, subject));
        let mut report =
            Self { shapes: self.shapes.renewed(by_mesh, |own| Shape::of(&own.mesh, cancel)), ..Self::default() };
        let placings = subjects.iter().flat_map(|subject| subject.placings.iter().map(move |world| (subject, world)));
        let by_stretch = |(subject, world): (&Subject, &DAffine3)| {
            let stretch = Stretch::of(world.matrix3);
            ((subject.mesh.id, stretch.key), (subject.mesh.clone(), stretch.unit))
        };
        report.areas = self.areas.renewed(placings.map(by_stretch), |(mesh, linear)| {
            sum_over_triangles(&mesh, |own| mesh.triangle_area_vector(own, &DAffine3::from_mat3(linear)).length())
        });
        let measured = subjects.iter().filter(|_| options.measures_walls || options.limits.min_wall.is_some());
        report.thicknesses =
            self.thicknesses.renewed(measured.map(|own| by_stretch((own, &own.placings[0]))), |(mesh, linear)| {
                let shape = report.shapes.get(mesh.id);
                shape.map(|shape| walls::thicknesses(&mesh, &shape.faces_wrongly, linear, cancel)).unwrap_or_default()
            });
        for subject in subjects.iter().take_while(|_| !cancel.is_set()) {
            report.add(subject, options.limits);
        }
        let (overlaps, is_cut_short) = overlap::find(stage, cancel);
        report.is_cut_short = is_cut_short;
        report.problems.extend(overlaps);
        report.problems.extend(non_finite::find(stage));
        report.problems.extend(skin_weights::find(stage));
        report.problems.extend(missing_file::find(&stage.scene));
        report.problems.extend(unused::find(&stage.scene));
        report.problems.extend(budgets::find(stage, options.limits, options.file_bytes));
        report
    }

    fn add(&mut self, subject: &Subject, limits: Limits) {
        let (Subject { node, mesh, placings, .. }, Some(shape)) = (subject, self.shapes.get(subject.mesh.id)) else {
            return;
        };
        let area = |world: &DAffine3| {
            let Stretch { scale, key, .. } = Stretch::of(world.matrix3);
            self.areas.get((mesh.id, key)).map_or(0.0, |area| **area * scale * scale)
        };
        self.meshes.push(MeshFacts {
            node: *node,
            shells: shape.shells * placings.len(),
            boundary_edges: shape.boundary_edges * placings.len(),
            nonmanifold_edges: shape.nonmanifold_edges * placings.len(),
            closed: shape.boundary_edges == 0 && shape.nonmanifold_edges == 0,
            volume: shape
                .volume
                .map(|volume| placings.iter().map(|world| volume * world.matrix3.determinant().abs()).sum()),
            area: placings.iter().map(area).sum(),
        });
        for (kind, sites) in &shape.sites {
            // A lid would only cover a lone polygon.
            let is_sheet = kind.name == hole::KIND.name && sites.iter().all(|site| site.polygons.len() == 1);
            let fix = kind.fix.filter(|_| !subject.is_flattened && !is_sheet);
            self.problems.push(Problem { fix, ..Problem::on(kind, (*node, placings[0]), sites.clone()) });
        }
        let stretch = Stretch::of(placings[0].matrix3);
        if let Some(thicknesses) = self.thicknesses.get((mesh.id, stretch.key)) {
            let thin = limits.min_wall.map(|least| thin_wall::find(mesh, thicknesses, stretch.scale, least));
            let thin = thin.filter(|sites| !sites.is_empty());
            self.problems.extend(thin.map(|sites| Problem::on(&thin_wall::KIND, (*node, placings[0]), sites.into())));
            self.walls.push((*node, thicknesses.clone(), stretch.scale));
        }
    }

    pub fn facts_of(&self, node: NodeId) -> Option<&MeshFacts> {
        self.meshes.get(self.meshes.binary_search_by_key(&node, |facts| facts.node).ok()?)
    }

    /// Of all kinds together.
    pub fn count(&self) -> usize {
        self.problems.iter().map(|problem| problem.sites.len()).sum()
    }
}
