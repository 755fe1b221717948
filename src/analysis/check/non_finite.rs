use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::{Fix, Kind, Problem, Site};
use crate::scene::{Defect, Mesh, PolygonId, VertexValue};
use crate::world::Stage;

pub(super) static KIND: Kind = Kind {
    name: "non_finite",
    nouns: ["mesh with values that are no numbers", "meshes with values that are no numbers"],
    why: "The file has NaN or infinity there, which validators refuse and viewers draw as spikes or black.",
    fix: None,
};

/// The vertices that still have such a value.
fn vertices_with(mesh: &Mesh, value: VertexValue) -> FxHashSet<u32> {
    let numbers: FxHashSet<_> = mesh.non_finite.iter().filter(|own| own.1 == value).map(|own| own.0).collect();
    let is_unmended =
        |vertex: u32| value != VertexValue::Normal || mesh.normals.get(vertex as usize) == Some(&Vec3::ZERO);
    let vertices = 0..if numbers.is_empty() { 0 } else { mesh.positions.len() as u32 };
    vertices.filter(|&vertex| numbers.contains(&mesh.number(vertex)) && is_unmended(vertex)).collect()
}

pub(super) fn polygons_with(mesh: &Mesh, value: VertexValue) -> Vec<PolygonId> {
    let vertices = vertices_with(mesh, value);
    let polygons = mesh.polygons().take_while(|_| !vertices.is_empty());
    polygons.filter(|&polygon| mesh.polygon(polygon).iter().any(|corner| vertices.contains(corner))).collect()
}

pub(super) fn find(stage: &Stage) -> Vec<Problem> {
    let values = [
        (VertexValue::Position, "positions"),
        (VertexValue::Normal, "normals"),
        (VertexValue::Uv, "texture coordinates"),
    ];
    let mut problems = Vec::new();
    for instance in stage.instances.iter().filter(|instance| instance.gpu_instance.unwrap_or(0) == 0) {
        let mesh = instance.mesh();
        for (value, subject) in values.into_iter().filter(|&(value, _)| !vertices_with(mesh, value).is_empty()) {
            let site = Site::of_polygons(mesh, polygons_with(mesh, value));
            let fix = (value == VertexValue::Position && !site.polygons.is_empty())
                .then_some(Fix::Repair(Defect::Degenerate));
            let problem = Problem::on(&KIND, (instance.node, instance.world_from_mesh), Arc::new([site]));
            problems.push(Problem { subject: subject.into(), fix, ..problem });
        }
    }
    problems
}
