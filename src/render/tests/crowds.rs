//! Stages with so many instances that they are kept on the GPU, and meshes that are drawn roughly.

use super::*;
use crate::render::gpu::attributes::InstanceList;
use crate::scene::Scene;
use crate::{Edit, Motion};

/// Twenty random scenes, of which all but the first are a million times their size away.
fn crowd(random: &mut Rng, away: DVec3) -> Scene {
    let mut scene = Scene::from(random_scene(random));
    let roots = scene.roots().to_vec();
    scene.apply(&Edit::MoveNodes(roots.clone(), Motion::by(away))).unwrap();
    for _ in 0..20 {
        let copies = scene.apply(&Edit::DuplicateNodes(roots.clone())).unwrap().nodes;
        scene.apply(&Edit::MoveNodes(copies, Motion::by(random_vector(random) * 1e7))).unwrap();
    }
    scene
}

fn is_tabled(renderer: &mut Renderer, frame: &Frame) -> bool {
    matches!(plan::Plan::new(&mut renderer.resources, frame, None).unwrap().placements, InstanceList::Tabled(_))
}

#[test]
fn the_picker_agrees_with_every_pixel_of_a_crowd_also_after_moves() {
    with_renderer(|renderer| {
        let (mut tally, rules) = (Tally::default(), Rules::default());
        for seed in 0..4 {
            let random = &mut Rng::with_seed(seed);
            let (away, view) = (random_vector(random) * 1e7, random_view(random, [160, 120]));
            let view = View { eye: view.eye + away, target: view.target + away, ..view };
            let mut stage = Stage::new(crowd(random, away));
            let edits = [
                Edit::Translate(NodeId(0), DVec3::Y),
                Edit::Scale(NodeId(1), DVec3::new(-1.0, 1.0, 1.0)),
                Edit::Hide(NodeId(2)),
                Edit::Translate(NodeId(3), DVec3::X * 3e8),
            ];
            for edit in edits {
                let mut scene = stage.scene.clone();
                scene.apply(&edit).unwrap();
                stage = stage.with_scene(scene);
                stage.prepare();
                let look = Look { shading: Shading::Ids, polygon_colors: false, ..Look::of_rules(&rules) };
                let frame = Frame::plain(Arc::new(stage.clone()), view, look);
                tally.compare(&renderer.picture(&frame).unwrap(), &frame, &rules, seed);
                assert!(is_tabled(renderer, &frame));
            }
        }
        tally.assert_enough(16, 30_000);
    });
}

#[test]
fn a_narrow_view_from_afar_has_its_instances_placed_in_f64() {
    with_renderer(|renderer| {
        let (random, mut tally, rules) = (&mut Rng::with_seed(1), Tally::default(), Rules::default());
        let stage = Arc::new(Stage::new(crowd(random, DVec3::ZERO)));
        let view =
            View { eye: DVec3::new(3e6, 2e6, 1e6), near: 3.7416e6, far: 3.7417e6, size: [160, 120], ..View::default() };
        let look = Look { shading: Shading::Ids, polygon_colors: false, ..Look::of_rules(&rules) };
        let frame = Frame::plain(stage, view.with_ortho(8.0), look);
        let picture = renderer.picture(&frame).unwrap();
        assert!(!is_tabled(renderer, &frame));
        // So far off, f32 can't tell which surface is in front, but it can tell where there is one.
        for (x, y, pixel) in picture.enumerate_pixels() {
            let hits =
                pick::cast_pixel(&frame.stage, &frame.view, DVec2::new(x.into(), y.into()) + 0.5, &rules, 1).hits;
            tally.compared += usize::from(hits.is_empty() == (pixel[3] == 0));
            tally.on_surfaces += hits.len();
        }
        tally.assert_enough(1, 1000);
    });
}

#[test]
fn a_new_mesh_is_in_the_very_first_rough_picture() {
    with_renderer(|renderer| {
        let mut data = crate::scene::MeshData::clone(&Shape::Sphere.mesh());
        data = crate::scene::MeshData {
            triangles: data.triangles.repeat(8),
            positions: data.positions,
            ..Default::default()
        };
        assert!(data.triangles.len() > gpu::mesh::QUICK);
        let mut scene = SceneData::default();
        scene.add_node(Node::with_model("", Model::new(crate::scene::Mesh::new(data), vec![None])));
        let frame = plain_frame((scene, View { eye: DVec3::Z * 5.0, size: [64, 64], ..View::default() }));
        let Resources { gpu, meshes, batches, .. } = &mut renderer.resources;
        batches.update(&frame.stage);
        assert!(meshes.provide(gpu, &frame.stage, &mut gpu::allowance::Allowance::new(true)).unwrap());
        let plan = plan::Plan::new(&mut renderer.resources, &frame, Some(1000)).unwrap();
        assert!(plan.draws.iter().any(|draw| draw.geometry == plan::Geometry::Proxy && draw.elements() > 100));
    });
}
