//! How far out a near plane can go before it cuts into what is in view.

use glam::{DVec2, DVec3};

use crate::geom::Aabb;
use crate::view::Camera;
use crate::world::Stage;

/// The least depth of all that lies within the picture's sides, whatever the near and far planes. For points, lines and
/// a mesh that has no tree yet, it goes by their box.
pub(crate) fn nearest_depth_in_view(stage: &Stage, camera: &Camera) -> Option<f64> {
    let sides = camera.side_planes(DVec2::ZERO, camera.size);
    let at_least = |bounds: &Aabb| {
        let bounds = bounds.non_empty()?;
        let is_in_view = sides.iter().all(|side| bounds.extent_along(DVec3::ZERO, side.normal).start <= side.offset);
        is_in_view.then(|| bounds.extent_along(camera.view.eye, camera.forward).start)
    };
    let runs = stage.runs().filter(|(_, bounds)| at_least(bounds).is_some());
    let shown = runs.flat_map(|(run, _)| run).filter(|instance| !instance.hidden);
    let mut instances: Vec<_> = shown.filter_map(|instance| Some((at_least(&instance.bounds)?, instance))).collect();
    instances.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut nearest = f64::INFINITY;
    for (bound, instance) in instances {
        if bound >= nearest {
            break;
        }
        let mesh = instance.mesh();
        let Some(tree) = instance.placed.tree_for(|| 4).filter(|_| mesh.point_and_line_count() == 0) else {
            nearest = bound;
            continue;
        };
        tree.bvh().best_first(
            |bounds| at_least(&bounds.transformed(&instance.world_from_mesh)),
            |leaf| {
                for &triangle in leaf {
                    let corners = mesh.triangles[triangle as usize].map(|vertex| instance.vertex(vertex));
                    let in_view = sides.iter().fold(corners.to_vec(), |outline, side| side.clip(&outline));
                    nearest = in_view.into_iter().map(|corner| camera.depth(corner)).fold(nearest, f64::min);
                }
                // A wall that faces the camera has all its boxes at one depth, to within rounding.
                nearest - nearest.abs().min(f64::MAX) * 1e-3
            },
        );
    }
    nearest.is_finite().then_some(nearest)
}
