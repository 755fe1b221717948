//! Scenes of awkward shapes: the shortcuts for them change no answer.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};

use super::tests::{random_scene, random_vector};
use super::*;
use crate::geom::Sphere;
use crate::scene::{Edit, Mesh, MeshData, Model, Node, NodeId, PolygonId, Scene, SceneData};

#[test]
fn the_tree_of_spheres_finds_what_trying_each_does_also_after_moves() {
    let random = &mut Rng::with_seed(4);
    let mut scene = random_scene(random);
    let rows = (0..600).map(|_| DAffine3::from_translation(random_vector(random) * 30.0));
    scene.node_mut(NodeId(7)).unwrap().gpu_instances = Some(Arc::new(rows.collect()));
    super::volume_tests::add_volumes(&mut scene, random);
    scene.node_mut(NodeId(7)).unwrap().volumes.clear();
    let (mut scene, mut hits) = (Scene::from(scene), 0);
    let mut stage = Stage::new(scene.clone());
    for node in [8, 10, 7, 8].map(NodeId) {
        Mode::Sphere.expect_rays(&stage, 1000);
        scene.apply(&Edit::Translate(node, random_vector(random) * 5.0)).unwrap();
        let mut data = SceneData::clone(&scene);
        data.node_mut(NodeId(10)).unwrap().sphere = Some(Sphere { center: DVec3::X, radius: 1.0 + random.f64() * 5.0 });
        scene = data.into();
        stage = stage.with_scene(scene.clone());
        for mode in [Mode::Sphere, Mode::Volume].repeat(20) {
            let origin = random_vector(random) * 20.0;
            let ray = Ray::new(origin, random_vector(random) * 4.0 - origin).unwrap();
            let rules = Rules { mode, all: true, ..Rules::default() };
            let expected = cast_ray(&Stage::new(scene.clone()), ray, &rules);
            assert_eq!(cast_ray(&stage, ray, &rules), expected);
            hits += expected.hits.len();
        }
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn of_a_pile_of_copies_the_first_is_hit_and_a_batch_stops_before_it_holds_too_many() {
    let mut positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    positions.extend([Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner - Vec3::Z));
    let triangles = [[[3, 4, 5]; 200], [[0, 1, 2]; 200]].concat();
    let mut scene = SceneData::default();
    scene.add_node(Node::with_model(
        "",
        Model::new(Mesh::new(MeshData { positions, triangles, ..MeshData::default() }), vec![None]),
    ));
    let (stage, ray) = (Stage::new(scene), Ray { origin: DVec3::new(0.25, 0.25, 5.0), direction: DVec3::NEG_Z });
    for _ in 0..2 {
        assert_eq!(cast_ray(&stage, ray, &Rules::default()).hits[0].polygon, Some(PolygonId(200)));
        stage.prepare();
    }
    let (rules, mut batch) = (Rules { all: true, ..Rules::default() }, Batch::default());
    batch.cast_until(&Vec::from_iter((0..100).map(|_| Query::bare(&stage, ray, &rules))), usize::MAX, 2000);
    assert!(batch.rows() == 400 * batch.rays() && (2001..3000).contains(&batch.rows()), "{}", batch.rows());
}
