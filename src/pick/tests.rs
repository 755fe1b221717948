//! Seeded properties of picking, and the random scenes that other modules' tests share.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3, Vec3};

use super::*;
use crate::geom::Plane;
use crate::scene::{
    AlphaMode, Image, Material, Mesh, MeshData, Model, Node, NodeId, PolygonId, Provenance, SceneData, Shape,
    TextureMap, Transform, VertexId,
};

pub(crate) fn random_vector(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

fn random_transform(random: &mut Rng, reach: f64) -> Transform {
    let mut scale = random_vector(random).map(|part| 0.9 + part * 0.5);
    scale[random.usize(..3)] *= [1.0, 1.0, -1.0][random.usize(..3)];
    let rotation = DQuat::from_scaled_axis(random_vector(random) * 2.0);
    Transform::Parts { translation: random_vector(random) * reach, rotation, scale }
}

/// Shapes that are nested, mirrored, sheared, masked, one-sided, instanced and hidden, within a few units of the origin.
pub(crate) fn random_scene(random: &mut Rng) -> SceneData {
    let mut scene = SceneData::default();
    let pixels =
        image::RgbaImage::from_fn(4, 4, |x, y| image::Rgba([200, 200, 200, if (x + y) % 2 == 0 { 255 } else { 0 }]));
    let mut masked = Material { alpha_mode: AlphaMode::Mask(0.4), ..Material::plain(Vec3::ONE) };
    masked.maps[0] = Some(TextureMap::of(Image::of_pixels(&pixels)));
    let one_sided = Material { two_sided: false, ..Material::plain(Vec3::X) };
    let materials = [
        None,
        Some(scene.add_material("", masked, Provenance::New)),
        Some(scene.add_material("", one_sided, Provenance::New)),
    ];
    let meshes = [Shape::Cube, Shape::Cube, Shape::Cone, Shape::Torus, Shape::Plane, Shape::Polygon(7)]
        .map(|shape| Arc::new(shape.mesh()));
    for index in 0..12 {
        let model = Model {
            entry: None,
            mesh: meshes[random.usize(..meshes.len())].clone(),
            materials: Arc::new(vec![materials[random.usize(..3)]]),
            mappings: Default::default(),
        };
        let parent = (index > 3 && random.bool()).then(|| NodeId(random.u32(..3)));
        let node = Node {
            parent,
            transform: random_transform(random, 2.5),
            hidden: index == 11,
            ..Node::with_model(format!("n{index}"), model)
        };
        scene.add_node(node);
    }
    scene
}

pub(crate) fn add_rows(scene: &mut SceneData, random: &mut Rng) {
    scene.node_mut(NodeId(5)).unwrap().gpu_instances =
        Some(Arc::new((0..3).map(|_| random_transform(random, 2.0).matrix()).collect()));
}

/// With near and far cutting through the scene.
pub(crate) fn random_view(random: &mut Rng, size: [u32; 2]) -> View {
    let eye = random_vector(random).normalize() * 9.0;
    let view = View {
        eye,
        target: random_vector(random) * 0.5,
        near: 6.0 + random.f64() * 2.0,
        far: 9.5 + random.f64() * 3.0,
        size,
        ..View::default()
    };
    if random.bool() { view.with_fov(30.0 + random.f64() * 20.0) } else { view.with_ortho(6.0) }
}

fn everything(mode: Mode) -> Rules {
    Rules { mode, all: true, ..Rules::default() }
}

fn stage_of(nodes: impl IntoIterator<Item = Node>) -> Stage {
    let mut scene = SceneData::default();
    for node in nodes {
        scene.add_node(node);
    }
    Stage::new(scene)
}

fn shape(shape: Shape, at: DVec3) -> Node {
    Node { transform: Transform::at(at), ..Node::with_model(shape.name(), Model::new(shape.mesh(), vec![None])) }
}

fn front_view() -> View {
    View { eye: DVec3::Z * 10.0, size: [400, 400], ..View::default() }.with_ortho(8.0)
}

#[test]
fn the_trees_give_what_brute_force_gives_also_after_moves() {
    for seed in 0..6 {
        let [brute, mut fast] = [0; 2].map(|_| {
            let random = &mut Rng::with_seed(seed);
            let mut scene = random_scene(random);
            add_rows(&mut scene, random);
            let mut scene = crate::scene::Scene::from(scene);
            scene.apply(&crate::Edit::Scale(NodeId(10), DVec3::new(1.0, 0.0, 1.0))).unwrap();
            Stage::new(scene)
        });
        fast.prepare();
        let random = &mut Rng::with_seed(seed + 100);
        let nudge = crate::Edit::Translate(NodeId(1), DVec3::new(3.0, -1.0, 2.0));
        let [mut brute_scene, mut fast_scene] = [brute.scene.clone(), fast.scene.clone()];
        brute_scene.apply(&nudge).unwrap();
        fast_scene.apply(&nudge).unwrap();
        let brute = Stage::new(brute_scene);
        fast = fast.with_scene(fast_scene);
        assert!(fast.is_prepared() && !brute.is_prepared());
        let mut hits = 0;
        for index in 0..240 {
            let origin = random_vector(random) * 6.0;
            let ray = Ray::new(origin, random_vector(random) * 2.0 - origin).unwrap();
            let rules = everything(Mode::ALL[index % 6]);
            let expected = cast_ray(&brute, ray, &rules);
            assert_eq!(cast_ray(&fast, ray, &rules), expected);
            assert_eq!(cast_ray(&fast, ray, &Rules { all: false, ..rules }).hits.first(), expected.hits.first());
            hits += expected.hits.len();
        }
        assert!(hits > 200);
    }
}

#[test]
fn moved_nodes_are_found_once_at_their_new_place_however_many_have_moved() {
    let mut stage = stage_of((0..200).map(|index| shape(Shape::Plane, DVec3::X * f64::from(index) * 3.0)));
    let nodes_below = |stage: &Stage, index: u32, z: f64| {
        let ray = Ray { origin: DVec3::new(f64::from(index) * 3.0 + 0.1, 9.0, z), direction: DVec3::NEG_Y };
        cast_ray(stage, ray, &everything(Mode::Polygon)).hits.iter().map(|hit| hit.node.0).collect::<Vec<_>>()
    };
    for moved in 0..200 {
        stage.prepare();
        let mut scene = stage.scene.clone();
        scene.apply(&crate::Edit::Translate(NodeId(moved), DVec3::Z * 1.5)).unwrap();
        stage = stage.with_scene(scene);
        for index in [0, moved / 2, moved] {
            assert_eq!([-0.5, 0.7, 2.0].map(|z| nodes_below(&stage, index, z)), [vec![], vec![index], vec![index]]);
        }
    }
}

#[test]
fn a_ray_from_inside_a_closed_mesh_leaves_it_exactly_once() {
    let random = &mut Rng::with_seed(7);
    for (kind, away, size) in
        [(Shape::Sphere, 0.0, 1.0), (Shape::Cube, 1e6, 1.0), (Shape::Cone, 0.0, 1e-6), (Shape::Cylinder, 30.0, 1e4)]
    {
        for turned in [false, true] {
            let (_, rotation, scale) =
                if turned { random_transform(random, 0.0) } else { Transform::default() }.parts();
            let transform = Transform::Parts { translation: DVec3::X * away, rotation, scale: scale * size };
            let stage = stage_of([Node { transform, ..shape(kind, DVec3::ZERO) }]);
            stage.prepare();
            let instance = &stage.instances[0];
            for (index, &[a, b, _]) in instance.mesh().triangles.iter().enumerate() {
                let origin = instance.world_from_mesh.transform_point3(if index % 2 == 0 {
                    DVec3::ZERO
                } else {
                    random_vector(random) * 0.1
                });
                for aim in [instance.vertex(a), instance.vertex(a).midpoint(instance.vertex(b))] {
                    let record = cast_ray(&stage, Ray::new(origin, aim - origin).unwrap(), &everything(Mode::Polygon));
                    assert_eq!((record.hits.len(), record.hits[0].front), (1, Some(false)), "{kind:?} towards {aim}");
                }
            }
        }
    }
}

#[test]
fn a_hit_projects_back_to_its_pixel_between_the_planes() {
    let (random, mut hits) = (&mut Rng::with_seed(9), 0);
    let stage = Stage::new(random_scene(random));
    stage.prepare();
    for _ in 0..600 {
        let size = [random.u32(50..3000), random.u32(50..3000)];
        let (view, pixel) = (
            random_view(random, size),
            DVec2::new(random.f64() * f64::from(size[0]), random.f64() * f64::from(size[1])),
        );
        for hit in cast_pixel(&stage, &view, pixel, &everything(Mode::Polygon), usize::MAX).hits {
            assert!(view.camera().project(hit.point).unwrap().distance(pixel) < 1e-6);
            assert!((view.near..=view.far).contains(&view.camera().depth(hit.point)));
            hits += 1;
        }
    }
    assert!(hits > 200);
}

#[test]
fn two_sheets_of_one_mesh_give_a_hit_each_on_their_shared_diagonal_and_outline() {
    let mut data = MeshData::default();
    for _ in 0..2 {
        data.push_flat([Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y]);
    }
    let stage = stage_of([Node::with_model("sheets", Model::new(Mesh::new(data), vec![None]))]);
    for [x, y] in [[0.5, 0.5], [0.5, 0.0], [1.0, 0.5], [0.5, 1.0], [0.0, 0.5], [0.0, 0.0], [1.0, 1.0]] {
        let record = cast_ray(
            &stage,
            Ray { origin: DVec3::new(x, y, 1.0), direction: DVec3::NEG_Z },
            &everything(Mode::Polygon),
        );
        assert!(record.hits.iter().map(|hit| hit.polygon.unwrap().0).eq([0, 1]), "at {x}, {y}: {:?}", record.hits);
    }
}

#[test]
fn spheres_follow_the_section_the_range_and_the_users_setting() {
    let mut stage = stage_of([shape(Shape::Sphere, DVec3::ZERO)]);
    let (ray, rules) = (Ray { origin: DVec3::Z * 5.0, direction: DVec3::NEG_Z }, everything(Mode::Sphere));
    let distance =
        |stage: &Stage, rules| cast_ray(stage, ray, &rules).hits.first().map(|hit| (hit.distance * 1e4).round() / 1e4);
    assert_eq!(distance(&stage, Rules { section: Some(Plane::through(DVec3::ZERO, DVec3::Z)), ..rules }), Some(6.0));
    assert_eq!(cast_ray(&stage, ray, &Rules { max_distance: Some(3.0), ..rules }).skipped[0].reason, Reason::Range);
    let mut scene = SceneData::clone(&stage.scene);
    scene.node_mut(NodeId(0)).unwrap().sphere = Some(crate::geom::Sphere { center: DVec3::Z, radius: 2.0 });
    stage = stage.with_scene(scene.into());
    assert_eq!(distance(&stage, rules), Some(2.0));
}

#[test]
fn a_sphere_is_found_beyond_its_mesh_in_a_long_list_also_after_a_move() {
    let mut stage = stage_of((0..300).map(|index| shape(Shape::Plane, DVec3::X * f64::from(index) * 3.0)));
    let nodes_at = |stage: &Stage, y: f64| {
        let ray = Ray { origin: DVec3::new(600.0, y, 5.0), direction: DVec3::NEG_Z };
        cast_ray(stage, ray, &everything(Mode::Sphere)).hits.iter().map(|hit| hit.node.0).collect::<Vec<_>>()
    };
    assert_eq!([1.4, 51.4].map(|y| nodes_at(&stage, y)), [vec![200], vec![]]);
    let mut scene = stage.scene.clone();
    scene.apply(&crate::Edit::Translate(NodeId(200), DVec3::Y * 50.0)).unwrap();
    stage = stage.with_scene(scene);
    assert_eq!([1.4, 51.4].map(|y| nodes_at(&stage, y)), [vec![], vec![200]]);
}

#[test]
fn points_are_picked_within_six_logical_pixels_unless_covered() {
    let cloud = MeshData {
        positions: vec![Vec3::new(0.0, 0.0, -3.0), Vec3::new(3.0, 0.0, -3.0)],
        points: vec![0, 1].into(),
        ..MeshData::default()
    };
    let stage = stage_of([
        Node::with_model("cloud", Model::new(Mesh::new(cloud), vec![None])),
        shape(Shape::Cube, DVec3::ZERO),
    ]);
    for _ in 0..2 {
        let points_at = |x: f64, scale: f64| {
            let record = cast_pixel(
                &stage,
                &View { scale, ..front_view() },
                DVec2::new(x, 200.0),
                &everything(Mode::Polygon),
                10,
            );
            record.hits.iter().filter_map(|hit| hit.vertex).collect::<Vec<_>>()
        };
        assert_eq!(
            [points_at(355.0, 1.0), points_at(357.0, 1.0), points_at(357.0, 2.0)],
            [vec![VertexId(1)], vec![], vec![VertexId(1)]]
        );
        assert_eq!(points_at(200.0, 1.0), []);
        stage.prepare();
    }
}

#[test]
fn the_tree_of_a_scan_finds_what_looking_at_every_point_does() {
    let mut random = fastrand::Rng::with_seed(3);
    // Crowded at its middle, with some points twice and one far away.
    let mut positions =
        Vec::from_iter((0..6000).map(|_| (random_vector(&mut random) * random.f64().powi(8) * 3.0).as_vec3()));
    positions.extend([positions[0]; 300].into_iter().chain([Vec3::splat(1e7)]));
    let cloud = MeshData { points: crate::scene::Points::all(positions.len()), positions, ..MeshData::default() };
    let stage = stage_of([Node::with_model("scan", Model::new(Mesh::new(cloud), vec![None]))]);
    let pixels = Vec::from_iter(
        (0..60).map(|_| DVec2::new(random.f64(), random.f64()) * 120.0 + 140.0).chain([DVec2::splat(200.0)]),
    );
    let picks = || {
        Vec::from_iter(
            pixels.iter().map(|&pixel| cast_pixel(&stage, &front_view(), pixel, &everything(Mode::Vertex), 9000).hits),
        )
    };
    let without_tree = picks();
    stage.prepare();
    assert!(picks() == without_tree && without_tree.concat().len() > 3000);
}

#[test]
fn a_region_takes_what_shows_or_all_the_way_through() {
    let stage = stage_of([
        shape(Shape::Cube, DVec3::ZERO),
        shape(Shape::Cone, DVec3::Z * -4.0),
        shape(Shape::Cube, DVec3::X * 3.0),
    ]);
    let view =
        View { eye: DVec3::new(0.2, 0.2, 10.0), target: DVec3::new(0.2, 0.2, 0.0), ..front_view().with_fov(45.0) };
    let pick = |region, through| RegionPick::new(&stage, view.camera(), &Rules::default(), region, through);
    let around_the_first = || Region::rectangle(DVec2::splat(110.0), DVec2::splat(275.0));
    assert_eq!(pick(around_the_first(), false).nodes(), [NodeId(0)]);
    assert_eq!(pick(around_the_first(), true).nodes(), [NodeId(0), NodeId(1)]);
    assert!(
        pick(around_the_first(), false)
            .polygons()
            .iter()
            .all(|(node, found)| *node == NodeId(0) && found.iter().all(|&p| p == PolygonId(0)))
    );
    assert_eq!(pick(around_the_first(), true).polygons()[0].1.len(), 6);
    let corners = pick(around_the_first(), false).vertices();
    assert!(corners.len() == 1 && corners[0].1.iter().all(|&vertex| stage.instances[0].vertex(vertex).z == 1.0));
    // A small lasso inside one face has no corner in it.
    let lasso = || Region::lasso(vec![DVec2::new(160.0, 170.0), DVec2::new(170.0, 170.0), DVec2::new(165.0, 180.0)]);
    assert_eq!((pick(lasso(), false).nodes(), pick(lasso(), true).nodes()), (vec![NodeId(0)], vec![NodeId(0)]));
}

#[test]
fn a_record_reads_back_as_it_was_written() {
    let random = &mut Rng::with_seed(2);
    let (stage, view) = (Stage::new(random_scene(random)), random_view(random, [100, 100]));
    let rules = Rules {
        section: Some(Plane::through(DVec3::ONE, DVec3::X)),
        max_distance: Some(11.0),
        ..everything(Mode::Polygon)
    };
    let record = cast_pixel(&stage, &view, DVec2::splat(50.5), &rules, 100);
    let read: Record = serde_json::from_str(&serde_json::to_string(&record).unwrap()).unwrap();
    assert_eq!((&read, &cast_again(&stage, &read, &read.rules, 100)), (&record, &record));
}

#[test]
fn of_two_faces_back_to_back_the_one_that_faces_the_ray_is_hit() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..20 {
        let (scene, normal) = wall(random);
        let stage = Stage::new(scene);
        for side in [normal, -normal].repeat(10) {
            let origin = side * 4.0 + random_vector(random);
            let ray = Ray::new(origin, random_vector(random) * 0.3 - origin).unwrap();
            let first = |rules| cast_ray(&stage, ray, &rules).hits[0].front;
            assert_eq!([Rules::default(), everything(Mode::Polygon)].map(first), [Some(true); 2]);
        }
    }
}

/// A leaning square through the origin, of a red face and a blue one that are cut along different diagonals, and the
/// red one's normal.
pub(crate) fn wall(random: &mut Rng) -> (SceneData, DVec3) {
    let turn = DQuat::from_scaled_axis(random_vector(random) * 2.0);
    let corners = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]].map(|[x, y]| turn * DVec3::new(x, y, 0.0));
    let mut scene = SceneData::default();
    for (color, triangles) in [(Vec3::X, vec![[0, 1, 2], [0, 2, 3]]), (Vec3::Z, vec![[1, 0, 3], [1, 3, 2]])] {
        let positions = corners.map(DVec3::as_vec3).to_vec();
        let mesh = Mesh::new(MeshData { positions, triangles, ..MeshData::default() });
        let material = scene.add_material("", Material { unlit: true, ..Material::plain(color) }, Provenance::New);
        scene.add_node(Node::with_model("", Model::new(mesh, vec![Some(material)])));
    }
    (scene, turn * DVec3::Z)
}
