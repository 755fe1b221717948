//! The nodes' volumes at their places in the world.

use glam::DAffine3;
use rustc_hash::FxHashSet;

use super::Stage;
use crate::geom::{Aabb, Box32, Bvh, Ray, Solid, Span};
use crate::scene::NodeId;
use crate::world::Instance;

#[derive(Clone, Copy)]
pub(crate) struct PlacedVolume {
    pub solid: Solid,
    pub node: NodeId,
    pub gpu_instance: Option<u32>,
    /// Its place in its node's list. `None` for a bounding sphere or box.
    pub index: Option<u32>,
    /// Both are inherited.
    pub hidden: bool,
    pub locked: bool,
}

impl PlacedVolume {
    pub fn around(instance: &Instance, solid: Solid) -> Self {
        let Instance { node, gpu_instance, hidden, locked, .. } = *instance;
        Self { solid, node, gpu_instance, index: None, hidden, locked }
    }
}

pub(crate) struct Volumes {
    /// By node, ascending.
    pub all: Vec<PlacedVolume>,
    pub bounds: Aabb,
    /// The nodes whose meshes they stand for.
    covered: FxHashSet<NodeId>,
    /// Its boxes are relative to the middle of `bounds`.
    tree: Bvh,
}

impl Volumes {
    fn of(stage: &Stage) -> Self {
        let (scene, mut all) = (&stage.scene, Vec::new());
        for (&id, world) in stage.volume_nodes.iter().zip(scene.world_transforms(&stage.volume_nodes)) {
            let Some(node) = scene.node(id) else { continue };
            let (hidden, locked) = (scene.is_hidden(id), scene.is_locked(id));
            let mut place = |gpu_instance: Option<u32>, world: DAffine3| {
                let placed = (0..).zip(&node.volumes).map(|(index, volume)| (Some(index), volume.placed(&world)));
                let placed =
                    placed.filter(|(_, solid)| solid.bounds().size().abs().cmplt(glam::DVec3::splat(1e60)).all());
                all.extend(placed.map(|(index, solid)| PlacedVolume {
                    solid,
                    node: id,
                    gpu_instance,
                    index,
                    hidden,
                    locked,
                }));
            };
            match &node.gpu_instances {
                Some(rows) => (0..).zip(rows.iter()).for_each(|(row, own)| place(Some(row), world * *own)),
                None => place(None, world),
            }
        }
        let mut covered: FxHashSet<_> = stage.volume_nodes.iter().copied().collect();
        let is_carried =
            |&id: &NodeId| scene.joints_of(id).iter().any(|joint| stage.volume_nodes.binary_search(joint).is_ok());
        covered
            .extend(stage.deformed.iter().map(|deformed| deformed.node).filter(|id| !all.is_empty() && is_carried(id)));
        let bounds = all.iter().map(|volume| volume.solid.bounds()).fold(Aabb::EMPTY, Aabb::union);
        let tree = Bvh::build(all.len(), 2, |index| {
            let own = all[index].solid.bounds().grown(bounds.magnitude() * 1e-14);
            Box32::holding(&Aabb { min: own.min - bounds.center(), max: own.max - bounds.center() })
        });
        Self { all, bounds, covered, tree }
    }

    /// Whether Volume mode goes by volumes for this node, and not by its bounding sphere.
    pub fn stand_for(&self, node: NodeId) -> bool {
        !self.covered.is_empty() && self.covered.contains(&node)
    }

    pub fn of_node(&self, node: NodeId) -> &[PlacedVolume] {
        let rest = &self.all[self.all.partition_point(|volume| volume.node < node)..];
        &rest[..rest.partition_point(|volume| volume.node == node)]
    }

    /// Visits those that the ray may meet within `span`.
    pub fn along(&self, ray: &Ray, span: Span, mut visit: impl FnMut(&PlacedVolume)) {
        if let Some(bounds) = self.bounds.non_empty() {
            self.tree.along(&Ray { origin: ray.origin - bounds.center(), ..*ray }, span, |index| {
                visit(&self.all[index as usize]);
                f64::INFINITY
            });
        }
    }
}

impl Stage {
    /// They are placed on first use, outside the cell: a thread of the pool that waited on it could be needed to fill it.
    pub fn volumes(&self) -> &Volumes {
        self.volumes.get().unwrap_or_else(|| {
            let placed = Volumes::of(self);
            self.volumes.get_or_init(|| placed)
        })
    }
}
