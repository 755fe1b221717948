use std::sync::Arc;

use super::{Fix, Kind, Problem, Site};
use crate::world::Stage;

pub(super) static KIND: Kind = Kind {
    name: "skin_weights",
    nouns: ["skin whose weights don't add up", "skins whose weights don't add up"],
    why: "Viewers that don't scale the weights to one, as raypick does, pull these vertices towards the origin.",
    fix: Some(Fix::NormalizeWeights),
};

pub(super) fn find(stage: &Stage) -> impl Iterator<Item = Problem> {
    stage.instances.iter().filter(|instance| instance.skinned).filter_map(|instance| {
        let mesh = stage.scene.node(instance.node)?.mesh()?;
        let wrong = Some(mesh.badly_weighted_vertices(stage.scene.joints_of(instance.node).len()))
            .filter(|all| !all.is_empty())?;
        let has_one = |&polygon: &_| mesh.polygon(polygon).iter().any(|corner| wrong.binary_search(corner).is_ok());
        let site = Site {
            polygons: mesh.polygons().filter(has_one).collect(),
            point: Some(instance.mesh().position(wrong[0])),
            ..Site::default()
        };
        Some(Problem::on(&KIND, (instance.node, instance.world_from_mesh), Arc::new([site])))
    })
}
