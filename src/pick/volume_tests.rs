//! Seeded properties of Volume mode and of sweeps, over whole scenes.

use fastrand::Rng;
use glam::{DQuat, DVec3};

use super::tests::{add_rows, random_scene, random_vector};
use super::*;
use crate::geom::tests::searched_span;
use crate::geom::{Volume, largest_stretch, nearest_on_triangle};
use crate::scene::{NodeId, SceneData};

/// To the nodes of a random scene that have odd numbers.
pub(crate) fn add_volumes(scene: &mut SceneData, random: &mut Rng) {
    for node in (1..12).step_by(2) {
        let (center, radius) = (random_vector(random), 0.1 + random.f64() * 0.5);
        let rotation = DQuat::from_scaled_axis(random_vector(random) * 2.0);
        scene.node_mut(NodeId(node)).unwrap().volumes = vec![
            Volume::Sphere { center, radius },
            Volume::Capsule { ends: [random_vector(random), random_vector(random) * 2.0], radius },
            Volume::Box { center: -center, half_size: random_vector(random).abs(), rotation },
        ];
    }
}

fn ray_from_outside(random: &mut Rng) -> Ray {
    let origin = random_vector(random).normalize() * 14.0;
    Ray::new(origin, random_vector(random) * 3.0 - origin).unwrap()
}

#[test]
fn volume_mode_hits_each_volume_where_a_search_along_the_ray_enters_it() {
    let mut hits = [0; 3];
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let mut scene = random_scene(random);
        add_volumes(&mut scene, random);
        let stage = Stage::new(scene);
        for ray in (0..150).map(|_| ray_from_outside(random)) {
            let [record, spheres] = [Mode::Volume, Mode::Sphere]
                .map(|mode| cast_ray(&stage, ray, &Rules { mode, all: true, ..Rules::default() }));
            let plain =
                |record: &Record| record.hits.iter().filter(|hit| hit.node.0 % 2 == 0).cloned().collect::<Vec<_>>();
            assert_eq!(plain(&record), plain(&spheres));
            for (id, node) in stage.scene.all_nodes().filter(|(id, _)| !stage.scene.is_hidden(*id)) {
                let world = stage.scene.world_from_local(id);
                for (index, &volume) in (0..).zip(&node.volumes) {
                    let outside = |point: DVec3| match volume {
                        Volume::Box { .. } => volume.shortfall(world.inverse().transform_point3(point)),
                        Volume::Sphere { center, radius } => {
                            world.transform_point3(center).distance(point) - radius * largest_stretch(&world.matrix3)
                        }
                        Volume::Capsule { ends, radius } => {
                            let [a, b] = ends.map(|end| world.transform_point3(end));
                            crate::geom::nearest_on_segment(a, b, point).distance(point)
                                - radius * largest_stretch(&world.matrix3)
                        }
                    };
                    let found = record.hits.iter().find(|hit| (hit.node, hit.volume) == (id, Some(index)));
                    let searched = searched_span(&ray, outside).0.map(|span| span.start);
                    assert_eq!(found.is_some(), searched.is_some(), "seed {seed}");
                    assert!(found.zip(searched).is_none_or(|(hit, start)| (hit.distance - start).abs() < 1e-6));
                    hits[index as usize] += usize::from(found.is_some());
                }
            }
        }
    }
    assert!(hits.iter().all(|&count| count > 20), "{hits:?}");
}

#[test]
fn a_swept_ball_stops_where_stepping_it_along_does() {
    let mut contacts = 0;
    for seed in 0..4 {
        let [plain, fast] = [0; 2].map(|_| {
            let random = &mut Rng::with_seed(seed);
            let mut scene = random_scene(random);
            add_rows(&mut scene, random);
            Stage::new(scene)
        });
        fast.prepare();
        let random = &mut Rng::with_seed(seed + 50);
        for round in 0..24 {
            let (mut ray, radius) = (ray_from_outside(random), 0.02 + random.f64() * 0.6);
            ray.origin = ray.at([0.0, 13.0][round % 2]);
            let rules = Rules { radius: Some(radius), all: true, max_distance: Some(16.0), ..Rules::default() };
            let record = cast_ray(&fast, ray, &rules);
            assert_eq!(record, cast_ray(&plain, ray, &rules));
            assert_eq!(record.hits.first(), cast_ray(&fast, ray, &Rules { all: false, ..rules }).hits.first());
            for instance in plain.instances.iter().filter(|instance| !instance.hidden) {
                let triangles: Vec<_> = instance
                    .mesh()
                    .triangles
                    .iter()
                    .map(|corners| corners.map(|corner| instance.vertex(corner)))
                    .collect();
                let room = |distance: f64| {
                    let gaps = triangles
                        .iter()
                        .map(|&corners| nearest_on_triangle(corners, ray.at(distance)).0.distance(ray.at(distance)));
                    gaps.fold(f64::INFINITY, f64::min) - radius
                };
                // A step as long as the room that is left can't pass through anything.
                let mut steps =
                    std::iter::successors(Some((0.0, room(0.0))), |&(at, left)| Some((at + left, room(at + left))));
                let stop =
                    steps.find(|&(at, left)| left < 1e-9 || at > 16.0).map(|(at, _)| at).filter(|&at| at <= 16.0);
                let hit =
                    record.hits.iter().find(|hit| (hit.node, hit.instance) == (instance.node, instance.gpu_instance));
                assert_eq!(hit.is_some(), stop.is_some(), "seed {seed}, round {round}");
                if let Some((hit, stop)) = hit.zip(stop) {
                    let to_center = ray.at(hit.distance) - hit.point;
                    assert!(
                        (hit.distance - stop).abs() < 1e-6 && (to_center.length() - radius - room(stop)).abs() < 1e-6
                    );
                    assert!(hit.normal.unwrap().distance(to_center.normalize()) < 1e-6);
                    contacts += 1;
                }
            }
        }
    }
    assert!(contacts > 60, "{contacts}");
}
