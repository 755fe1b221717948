//! How well a node's sphere, box and volumes stand in for its mesh, by rays from all directions.

use rayon::prelude::*;

use crate::geom::{Aabb, Ray, Solid, Sphere, probe};
use crate::pick::{self, Mode};
use crate::scene::NodeId;
use crate::world::{Instance, Stage};

const RAYS: usize = 20_000;
const RAYS_TOGETHER: usize = 1000;

/// Rays, by what took them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub both: usize,
    /// Only the shapes.
    pub false_hits: usize,
    /// Only the mesh.
    pub lost: usize,
}

impl Tally {
    /// Of the rays that the shapes take.
    pub fn false_share(self) -> f64 {
        self.false_hits as f64 / (self.false_hits + self.both).max(1) as f64
    }

    /// Of the rays that cross the mesh.
    pub fn lost_share(self) -> f64 {
        self.lost as f64 / (self.lost + self.both).max(1) as f64
    }

    fn of(solids: &[Solid], rays: &[Ray], crossed: &[bool]) -> Self {
        let mut tally = Self::default();
        for (ray, &is_crossed) in rays.iter().zip(crossed) {
            match (solids.iter().any(|solid| solid.span(ray).is_some()), is_crossed) {
                (true, true) => tally.both += 1,
                (true, false) => tally.false_hits += 1,
                (false, true) => tally.lost += 1,
                (false, false) => {}
            }
        }
        tally
    }

    fn plus(self, other: Self) -> Self {
        Self {
            both: self.both + other.both,
            false_hits: self.false_hits + other.false_hits,
            lost: self.lost + other.lost,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FitQuality {
    pub sphere: Tally,
    pub bounding_box: Tally,
    /// `None` if it has none.
    pub volumes: Option<Tally>,
}

impl FitQuality {
    /// A skinned mesh or a joint is measured with all of its character, in the stage's pose. `None` if there is no
    /// triangle, or a tree is still missing.
    pub fn of(stage: &Stage, node: NodeId) -> Option<Self> {
        let (meshes, joints) =
            stage.scene.character(node).map_or((vec![node], Vec::new()), |whole| (whole.meshes, whole.joints));
        let instances: Vec<&Instance> = meshes.iter().filter_map(|&mesh| stage.instance(mesh, None)).collect();
        if instances.iter().all(|instance| instance.mesh().triangles.is_empty())
            || !instances.iter().all(|instance| instance.placed.has_trees())
        {
            return None;
        }
        let bounding = |mode: Mode| -> Vec<_> {
            instances.iter().filter_map(|instance| Some(mode.bounding_volume(stage, instance)?.solid)).collect()
        };
        let own = meshes.iter().chain(&joints).flat_map(|&holder| stage.volumes().of_node(holder));
        let own = own.filter(|volume| volume.gpu_instance.unwrap_or(0) == 0).map(|volume| volume.solid).collect();
        let shapes: [Vec<Solid>; 3] = [bounding(Mode::Sphere), bounding(Mode::Box), own];
        let around = sphere_around(shapes.iter().flatten());
        let tally = |first: usize| {
            let rays: Vec<_> = (first..first + RAYS_TOGETHER).map(|index| probe(&around, index)).collect();
            let mut crossed = vec![false; rays.len()];
            for instance in &instances {
                pick::cross_anywhere(instance, &rays, &mut crossed);
            }
            shapes.each_ref().map(|solids| Tally::of(solids, &rays, &crossed))
        };
        let tallies = (0..RAYS).into_par_iter().step_by(RAYS_TOGETHER).map(tally);
        let [sphere, bounding_box, volumes] =
            tallies.reduce(Default::default, |a, b| [0, 1, 2].map(|kind| a[kind].plus(b[kind])));
        Some(Self { sphere, bounding_box, volumes: (!shapes[2].is_empty()).then_some(volumes) })
    }
}

fn sphere_around<'a>(solids: impl Iterator<Item = &'a Solid> + Clone) -> Sphere {
    let center = solids.clone().map(Solid::bounds).fold(Aabb::EMPTY, Aabb::union).center();
    let reach = |solid: &Solid| match solid {
        Solid::Sphere(sphere) => sphere.center.distance(center) + sphere.radius,
        Solid::Capsule(capsule) => {
            capsule.ends[0].distance(center).max(capsule.ends[1].distance(center)) + capsule.radius
        }
        Solid::Box(placed) => placed.corners().into_iter().map(|corner| corner.distance(center)).fold(0.0, f64::max),
    };
    Sphere { center, radius: solids.map(reach).fold(0.0, f64::max) }
}
