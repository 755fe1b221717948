//! How far nodes can be lowered before they rest on something.

use glam::DVec3;

use super::{Backfaces, Rules, cast_ray};
use crate::geom::Ray;
use crate::scene::NodeId;
use crate::world::Stage;

const RAYS: usize = 4000;

/// Each node's move down until one of its vertices meets a surface of the other nodes, or else the ground plane.
pub(crate) fn drops(stage: &Stage, nodes: &[NodeId], up: DVec3) -> Vec<(NodeId, DVec3)> {
    let (others, tops) = (stage.with_scene(stage.scene.hiding(nodes)), stage.scene.topmost(nodes));
    others.prepare();
    let budget = (RAYS / tops.len().max(1)).max(8);
    tops.into_iter().filter_map(|node| Some((node, -up * gap_below(stage, node, &others, up, budget)? + 0.0))).collect()
}

/// `None` if it rests there already. About twice `budget` of its vertices are tried.
fn gap_below(stage: &Stage, node: NodeId, others: &Stage, up: DVec3, budget: usize) -> Option<f64> {
    let rules = Rules { backfaces: Backfaces::Show, ..Rules::default() };
    let instances = stage.scene.subtrees(&[node]).flat_map(|(id, _)| stage.instances_of(id));
    let mut points: Vec<_> =
        instances.flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex))).collect();
    points.extend(points.is_empty().then(|| stage.scene.world_from_local(node).translation));
    points.sort_unstable_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
    // Starting a little above finds a surface that it already rests on.
    let margin = (points[points.len() - 1] - points[0]).dot(up) * 1e-4 + points[0].abs().max_element() * 1e-9;
    let samples = points.iter().take(budget).chain(points.iter().step_by(points.len() / budget + 1));
    let gap_below = |&point: &DVec3| {
        let cast = |lift: f64| {
            cast_ray(others, Ray { origin: point + up * lift, direction: -up }, &rules)
                .hits
                .pop()
                .map(|hit| (hit.distance - lift, hit.front))
        };
        // The underside of something that rests on it doesn't hold it up.
        cast(margin)
            .filter(|&(gap, front)| gap > margin || front == Some(true))
            .or_else(|| cast(-margin))
            .map(|(gap, _)| gap)
    };
    let gap = samples.filter_map(gap_below).reduce(f64::min).unwrap_or(points[0].dot(up));
    Some(gap).filter(|gap| gap.abs() > margin * 1e-3)
}
