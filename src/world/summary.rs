//! Counts, bounds and area: what `raypick info` prints.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Stage;
use crate::geom::{Aabb, Sphere, Volume};
use crate::scene::{Mesh, NodeId};

#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    pub polygons: usize,
    pub triangles: usize,
    pub points: usize,
    pub lines: usize,
    pub area: f64,
    pub bounds: Option<Aabb>,
    pub nodes: Vec<NodeSummary<'a>>,
}

#[derive(Serialize)]
pub(crate) struct NodeSummary<'a> {
    pub node: NodeId,
    pub name: &'a str,
    pub parent: Option<NodeId>,
    pub polygons: usize,
    pub sphere: Option<Sphere>,
    /// In the node's own space.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub volumes: &'a [Volume],
}

impl<'a> Summary<'a> {
    pub fn of(stage: &'a Stage) -> Self {
        let total = |count: fn(&Mesh) -> usize| stage.instances.iter().map(|instance| count(instance.mesh())).sum();
        // Instances that differ only by a translation share their measurements.
        let mut measured = FxHashMap::default();
        let (mut area, mut surfaces) = (0.0, Aabb::EMPTY);
        for instance in stage.instances.iter() {
            let (mesh, world) = (instance.mesh(), instance.world_from_mesh);
            let key = (mesh.id, world.matrix3.to_cols_array().map(f64::to_bits));
            let &mut (own_area, bounds): &mut (f64, Aabb) = measured.entry(key).or_insert_with(|| {
                let real = mesh.triangles.iter().filter(|[a, b, c]| a != b || b != c).flatten();
                let areas =
                    (0..mesh.triangles.len()).map(|triangle| mesh.triangle_area_vector(triangle, &world).length());
                (areas.sum(), Aabb::around(real.map(|&vertex| world.transform_vector3(mesh.position(vertex)))))
            });
            area += own_area;
            surfaces =
                surfaces.union(Aabb { min: bounds.min + world.translation, max: bounds.max + world.translation });
        }
        let around_vertices = || {
            Aabb::around(
                stage
                    .instances
                    .iter()
                    .flat_map(|instance| instance.mesh().drawn_vertices().map(|v| instance.vertex(v))),
            )
        };
        let nodes = stage.scene.all_nodes().filter(|&(id, _)| stage.shows(id)).map(|(id, node)| NodeSummary {
            node: id,
            name: &node.name,
            parent: node.parent,
            polygons: stage.instances_of(id).map(|instance| instance.mesh().polygon_count()).sum(),
            sphere: stage.instance(id, None).and_then(|instance| stage.sphere(instance)),
            volumes: &node.volumes,
        });
        Self {
            polygons: total(|mesh| mesh.polygon_count()),
            triangles: stage.triangle_count,
            points: total(|mesh| mesh.points.len()),
            lines: total(|mesh| mesh.lines.len()),
            area,
            bounds: surfaces.non_empty().or_else(|| around_vertices().non_empty()),
            nodes: nodes.collect(),
        }
    }
}
