use std::time::Duration;

use fastrand::Rng;
use glam::{DVec2, DVec3};

use super::*;
use crate::geom::{Span, Volume};
use crate::pick::tests::{add_rows, random_scene, random_view};
use crate::pick::volume_tests::add_volumes;
use crate::pick::{self, Mode, Query, Rules};
use crate::scene::{Model, Node, NodeId, SceneData, Shape};
use crate::view::View;
use crate::world::Stage;

#[track_caller]
fn assert_near(a: DVec3, b: DVec3) {
    assert!(a.distance(b) < 1e-7, "{a} and {b}");
}

/// A cube from −1 to 1, with its trees.
fn cube_with(volumes: &[Volume]) -> Stage {
    let mut scene = SceneData::default();
    scene.add_node(Node {
        volumes: volumes.into(),
        ..Node::with_model("cube", Model::new(Shape::Cube.mesh(), vec![None]))
    });
    let stage = Stage::new(scene);
    stage.prepare();
    stage
}

#[test]
fn the_working_has_the_numbers_of_the_record() {
    // Round hits and misses, box hits and misses, triangles and sweeps.
    let mut seen = [0; 6];
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let mut scene = random_scene(random);
        add_rows(&mut scene, random);
        add_volumes(&mut scene, random);
        let (stage, view) = (Stage::new(scene), random_view(random, [300, 200]));
        for round in 0..210 {
            let (pixel, camera) = (DVec2::new(random.f64() * 300.0, random.f64() * 200.0), view.camera());
            let radius = (round % 4 == 0).then(|| random.f64() * 0.3);
            let rules = Rules { mode: Mode::ALL[round % 7], radius, all: true, ..Rules::default() };
            let record = pick::cast_pixel(&stage, &view, pixel, &rules, usize::MAX);
            let (hit, ray) = (record.hits.get(random.usize(..record.hits.len().max(1))), record.ray);
            let working = Working::of(&Query::pixel(&stage, &camera, pixel, &rules), hit);

            let Unprojection { near, far, device, .. } = working.unprojection.unwrap();
            assert_eq!(working.ray, ray);
            assert_near(near, ray.at(working.valid.start));
            assert_near(far, ray.at(working.valid.end));
            assert_near((far - near).normalize(), ray.direction);
            let [view_from_world, clip_from_view] = Unprojection::matrices_of(&view);
            assert_near((clip_from_view * view_from_world).project_point3(near), device.extend(-1.0));
            assert_near(
                ((device * DVec2::new(1.0, -1.0) + 1.0) * DVec2::new(150.0, 100.0)).extend(0.0),
                pixel.extend(0.0),
            );

            assert!(hit.is_none_or(|hit| working.test.unwrap().0 == hit.node));
            let entered = |inside: Span| {
                if inside.start >= working.valid.start { inside.start } else { inside.end.min(working.valid.end) }
            };
            let kind = match (working.test.map(|(_, test)| test), hit) {
                (Some(Test::Round { on_ray, core, radius, solid }), _) => {
                    assert_eq!(on_ray.distance(core) <= radius, hit.is_some(), "seed {seed}, round {round}");
                    assert!(hit.is_none_or(|hit| hit.distance == entered(solid.span(&ray).unwrap())));
                    usize::from(hit.is_none())
                }
                (Some(Test::Slabs { slabs, .. }), _) => {
                    let inside = slabs.into_iter().fold(Span::ALL, Span::intersect);
                    assert_eq!(inside.intersect(working.valid).is_empty(), hit.is_none());
                    assert!(hit.is_none_or(|hit| (hit.distance - entered(inside)).abs() < 1e-7));
                    2 + usize::from(hit.is_none())
                }
                (Some(Test::Triangle { plane, distance, weights, .. }), Some(hit)) => {
                    assert_near(ray.at(distance), ray.at(hit.distance));
                    assert_near(plane.normal, hit.normal.unwrap());
                    assert_near(weights, hit.barycentric.unwrap());
                    4
                }
                (Some(Test::Sweep { ball, contact, .. }), Some(hit)) => {
                    let gap = ball.center.distance(contact);
                    assert!(
                        (gap - radius.unwrap()).abs() < 1e-7
                            || (hit.distance == working.valid.start && gap < ball.radius)
                    );
                    5
                }
                (None, None) if !rules.mode.picks_volumes() => continue,
                other => panic!("{other:?} in {:?}", rules.mode),
            };
            seen[kind] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 20), "{seen:?}");
}

#[test]
fn the_shares_of_a_cube_are_those_of_the_surface_areas() {
    let quality =
        FitQuality::of(&cube_with(&[Volume::Sphere { center: DVec3::ZERO, radius: 1.0 }]), NodeId(0)).unwrap();
    let (inner, pi) = (quality.volumes.unwrap(), std::f64::consts::PI);
    assert!((quality.sphere.false_share() - (1.0 - 24.0 / (12.0 * pi))).abs() < 0.005, "{quality:?}");
    assert!((inner.lost_share() - (1.0 - 4.0 * pi / 24.0)).abs() < 0.005, "{quality:?}");
    assert_eq!(
        [quality.sphere.lost, quality.bounding_box.lost, quality.bounding_box.false_hits, inner.false_hits],
        [0; 4]
    );
    assert_eq!(FitQuality::of(&cube_with(&[]), NodeId(0)).unwrap().volumes, None);
}

#[test]
fn the_tint_is_where_a_volume_and_its_mesh_differ() {
    let stage = cube_with(&[Volume::Box { center: DVec3::X, half_size: DVec3::ONE, rotation: Default::default() }]);
    let view = View { eye: DVec3::Z * 9.0, size: [80, 40], ..View::default() }.with_ortho(4.0);
    let (mut disagreement, rules) = (Disagreement::default(), Rules { mode: Mode::Volume, ..Rules::default() });
    while disagreement.refine(&stage, &view, &rules, Duration::ZERO) {}
    let map = disagreement.map.clone().unwrap();
    let middle_row = [25, 35, 45, 55, 65].map(|x| map.verdicts[20 * 80 + x]);
    assert_eq!(middle_row, [Verdict::Nothing, Verdict::Lost, Verdict::Agrees, Verdict::FalseHit, Verdict::Nothing]);
    assert_eq!([Verdict::Lost, Verdict::FalseHit].map(|verdict| map.share(verdict)), [1.0 / 3.0; 2]);
    disagreement.refine(&stage, &view, &Rules::default(), Duration::ZERO);
    assert_eq!(disagreement.map.unwrap().share(Verdict::Agrees), 1.0);
}

#[test]
fn no_pixel_shows_anything_much_nearer_or_farther_than_the_nearest_depth() {
    for seed in 0..8 {
        let random = &mut Rng::with_seed(seed);
        let stage = Stage::new(random_scene(random));
        stage.prepare();
        let view = View { near: 1e-3, far: 100.0, ..random_view(random, [60, 60]).with_fov(14.0) };
        let (camera, rules) =
            (view.camera(), Rules { backfaces: pick::Backfaces::Show, all: true, ..Rules::default() });
        let pixels = (0..61 * 61).map(|index| DVec2::new(f64::from(index % 61), f64::from(index / 61)));
        let depths = pixels.flat_map(|pixel| {
            let record = pick::cast_pixel(&stage, &view, pixel, &rules, 1);
            let holes =
                record.skipped.iter().filter(|skip| skip.reason == pick::Reason::Alpha).map(|skip| skip.distance);
            let distances: Vec<_> = holes.chain(record.hits.first().map(|hit| hit.distance)).collect();
            distances.into_iter().map(move |distance| camera.depth(record.ray.at(distance)))
        });
        let (seen, nearest) = (depths.fold(f64::INFINITY, f64::min), nearest_depth_in_view(&stage, &camera).unwrap());
        assert!(nearest <= seen * 1.002 && nearest > seen * 0.95, "seed {seed}: {nearest} and {seen}");
    }
}
