//! Pictures drawn through EGL, with no display.
#![cfg(target_os = "linux")]

mod clouds;
mod crowds;
mod drivers;
mod light;
mod materials;
mod swatch;
mod tangents;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3};
use glow::HasContext;

use super::*;
use crate::app::with_headless_renderer;
use crate::formats::tests::{case, puppets::puppets};
use crate::geom::Plane;
use crate::pick::Selection;
use crate::pick::tests::{add_rows, random_scene, random_vector, random_view, wall};
use crate::pick::{self, Backfaces, Hit, Mode, Rules};
use crate::render::Shading;
use crate::scene::{Image, Material, Model, Node, NodeId, Provenance, SceneData, Shape, TextureMap, Transform};
use crate::view::View;
use crate::world::Stage;
use crate::{AnimationId, Document, Pose};

/// Without Mesa installed there is nothing to test on, which only CI takes for a failure.
fn with_renderer(test: impl FnOnce(&mut Renderer)) {
    if let Err(cause) = with_headless_renderer(|mut renderer| test(&mut renderer)) {
        assert!(std::env::var_os("RAYPICK_TEST_ALL").is_none(), "{cause}");
        eprintln!("skipped: {cause}");
    }
}

/// What `surface.frag` colours a hit with.
fn id_color(hit: Option<&Hit>, by_polygon: bool) -> [u8; 4] {
    let Some(hit) = hit else { return [0; 4] };
    let number = if by_polygon { (hit.node.0 + 1) * 7919 + hit.polygon.unwrap().0 } else { hit.node.0 + 1 }
        .wrapping_mul(2_654_435_761);
    ((((number ^ (number >> 15)) & 0x7F_7F7F) + 0x60_6060) | 0xFF00_0000).to_le_bytes()
}

/// Counts the pixels of pictures of 160 by 120 that were held to their picks.
#[derive(Default)]
struct Tally {
    compared: usize,
    on_surfaces: usize,
}

impl Tally {
    fn compare(&mut self, picture: &image::RgbaImage, frame: &Frame, rules: &Rules, seed: u64) {
        // On an outline, something else lies within a tenth of a pixel.
        let nearby = [
            [-0.1, 0.0],
            [0.1, 0.0],
            [0.0, -0.1],
            [0.0, 0.1],
            [-0.01, -0.01],
            [0.01, 0.01],
            [0.01, -0.01],
            [-0.01, 0.01],
        ];
        for (x, y, drawn) in picture.enumerate_pixels() {
            let picked = |[dx, dy]: [f64; 2]| {
                let pixel = DVec2::new(f64::from(x) + 0.5 + dx, f64::from(y) + 0.5 + dy);
                id_color(
                    pick::cast_pixel(&frame.stage, &frame.view, pixel, rules, 1).hits.first(),
                    frame.look.polygon_colors,
                )
            };
            let expected = picked([0.0; 2]);
            if drawn.0 == expected || nearby.into_iter().all(|offset| picked(offset) == expected) {
                assert_eq!(drawn.0, expected, "seed {seed}, {:?}, pixel {x}, {y}", frame.stage.scene.pose());
                self.compared += 1;
                self.on_surfaces += usize::from(expected[3] > 0);
            }
        }
    }

    fn assert_enough(&self, pictures: usize, least_on_surfaces: usize) {
        let Self { compared, on_surfaces } = *self;
        assert!(
            compared * 100 > pictures * 160 * 120 * 99 && on_surfaces > least_on_surfaces,
            "{compared} pixels, {on_surfaces} on surfaces"
        );
    }
}

#[test]
fn the_picker_agrees_with_every_pixel_that_is_not_on_an_outline() {
    with_renderer(|renderer| {
        let mut tally = Tally::default();
        for seed in 0..18 {
            let random = &mut Rng::with_seed(seed);
            let (mut scene, mut view) = (random_scene(random), random_view(random, [160, 120]));
            add_rows(&mut scene, random);
            // Some are a million units out, and some have the camera inside the scene with planes far apart.
            let away = DVec3::X * if seed % 3 == 1 { 1e6 } else { 0.0 };
            let roots = scene.roots().to_vec();
            let mut scene = crate::scene::Scene::from(scene);
            scene.apply(&crate::Edit::MoveNodes(roots, crate::Motion::by(away))).unwrap();
            if seed % 6 == 5 {
                view = View { eye: view.eye * 0.3, near: 1e-6, far: 1e12, ..view.with_fov(70.0) };
            }
            view.eye += away;
            view.target += away;
            let stage = Arc::new(Stage::new(scene));
            stage.prepare();
            let section = random.bool().then(|| Plane::through(away + random_vector(random), random_vector(random)));
            let rules = Rules { section, backfaces: Backfaces::ALL[random.usize(..5) % 3], ..Rules::default() };
            let by_polygon = seed % 2 == 0;
            let look = Look { shading: Shading::Ids, polygon_colors: by_polygon, ..Look::of_rules(&rules) };
            let frame = Frame::plain(stage, view, look);
            tally.compare(&renderer.picture(&frame).unwrap(), &frame, &rules, seed);
        }
        tally.assert_enough(18, 100_000);
    });
}

#[test]
fn the_picker_agrees_with_every_pixel_of_skins_morphs_and_animations() {
    with_renderer(|renderer| {
        let mut tally = Tally::default();
        for seed in 0..6 {
            let random = &mut Rng::with_seed(seed);
            let mut document = Document::from_bytes("a.gltf", puppets(random).to_string().into_bytes()).unwrap();
            let view = View { near: 4.0, far: 14.0, ..random_view(random, [160, 120]) };
            let rules = Rules { backfaces: Backfaces::ALL[seed as usize % 3], ..Rules::default() };
            let look = Look { shading: Shading::Ids, polygon_colors: seed % 2 == 0, ..Look::of_rules(&rules) };
            document.prepare();
            // One after another, so that each is drawn from what the last left on the GPU.
            for time in [None, Some(random.f64()), Some(1.2), Some(1.4 + random.f64()), None] {
                document.set_pose(time.map(|time| Pose::new(AnimationId(0), time))).unwrap();
                let frame = Frame::plain(document.stage().clone(), view, look);
                tally.compare(&renderer.picture(&frame).unwrap(), &frame, &rules, seed);
                paint(renderer, &frame);
                assert!(
                    renderer.canvases[0].read(&renderer.resources.gpu).unwrap() == renderer.picture(&frame).unwrap()
                );
            }
        }
        tally.assert_enough(30, 50_000);
    });
}

#[test]
fn the_weights_of_a_joint_are_shaded_where_it_carries_the_skin() {
    with_renderer(|renderer| {
        let document = Document::open(case("arm.gltf")).unwrap();
        let view = View { size: [64, 64], ..View::default() }.overview(&document.stage().bounds);
        let [shoulder, hand, neither] = [1, 2, 0].map(|joint| {
            let look =
                Look { shading: Shading::Weights, joint: Some(NodeId(joint)), ..Look::of_rules(&Rules::default()) };
            let picture = renderer.picture(&Frame::plain(document.stage().clone(), view, look)).unwrap();
            let red = picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] / 2 > pixel[1].max(pixel[2]));
            red.map(|(x, ..)| x).collect::<Vec<_>>()
        });
        assert!(neither.is_empty() && !shoulder.is_empty() && shoulder.iter().max() < hand.iter().min());
    });
}

fn square(material: Material, at: DVec3) -> (SceneData, View) {
    let mut scene = SceneData::default();
    let model = Model::new(Shape::Cube.mesh(), vec![Some(scene.add_material("", material, Provenance::New))]);
    scene.add_node(Node { transform: Transform::at(at), ..Node::with_model("cube", model) });
    (scene, View { eye: at + DVec3::Z * 5.0, target: at, size: [64, 64], ..View::default() })
}

fn plain_frame((scene, view): (SceneData, View)) -> Frame {
    Frame::plain(Arc::new(Stage::new(scene)), view, Look::of_rules(&Rules::default()))
}

fn textured(width: u32) -> Material {
    let pixels = image::RgbaImage::from_pixel(width, 2, image::Rgba([128, 128, 128, 255]));
    let mut material = Material { unlit: true, ..Material::plain(Vec3::ONE) };
    material.maps[0] = Some(TextureMap::of(Image::of_pixels(&pixels)));
    material
}

#[test]
fn colours_are_encoded_exactly_once() {
    with_renderer(|renderer| {
        let too_wide = renderer.resources.gpu.largest_texture + 1;
        let mut middle =
            |material| renderer.picture(&plain_frame(square(material, DVec3::ZERO))).unwrap().get_pixel(32, 32).0;
        assert_eq!(middle(Material { unlit: true, ..Material::plain(Vec3::splat(0.5)) }), [188, 188, 188, 255]);
        assert_eq!(middle(textured(2)), [128, 128, 128, 255]);
        assert_eq!(middle(textured(too_wide)), [128, 128, 128, 255]);
        assert!(middle(Material { metallic: 1.0, roughness: 0.0, ..Material::plain(Vec3::ONE) })[0] > 100);
        let properties = crate::scene::Properties::NONE.with(crate::scene::Property::Transmission, 1.into());
        assert!(middle(Material { properties, ..Material::plain(Vec3::ONE) })[3] < 128);
    });
}

#[test]
fn a_cut_out_of_plain_triangles_has_its_polygons_colours() {
    with_renderer(|renderer| {
        let mut document = Document::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/cutout.gltf")).unwrap();
        document.apply(&crate::Edit::Set("/materials/0/alphaCutoff".into(), 0.into())).unwrap();
        let target = document.stage().bounds.center();
        let view = View { eye: target + DVec3::Z * 5.0, target, size: [160, 120], ..View::default() };
        let (rules, mut tally) = (Rules::default(), Tally::default());
        let look = Look { shading: Shading::Ids, polygon_colors: true, ..Look::of_rules(&rules) };
        let frame = Frame::plain(document.stage().clone(), view, look);
        tally.compare(&renderer.picture(&frame).unwrap(), &frame, &rules, 0);
        tally.assert_enough(1, 100);
    });
}

#[test]
fn the_picture_is_the_same_a_million_units_out() {
    with_renderer(|renderer| {
        let [here, there] = [0.0, 1e6 + 0.3].map(|away| {
            let (scene, view) = square(Material::plain(Vec3::X), DVec3::splat(away));
            renderer.picture(&plain_frame((scene, View { eye: view.eye + DVec3::new(1.3, 0.7, 0.0), ..view }))).unwrap()
        });
        assert!(here.iter().zip(there.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    });
}

#[test]
fn a_size_beyond_the_driver_is_an_error() {
    with_renderer(|renderer| {
        let (scene, view) = square(Material::GLTF_DEFAULT, DVec3::ZERO);
        assert!(
            renderer
                .picture(&plain_frame((scene, View { size: [100_000, 8], ..view })))
                .unwrap_err()
                .contains("100000x8")
        );
    });
}

fn paint(renderer: &mut Renderer, frame: &Frame) {
    while !renderer.canvases[0].update(&mut renderer.resources, frame).unwrap() {}
}

#[test]
fn selecting_outlines_without_drawing_the_scene_again() {
    with_renderer(|renderer| {
        let mut frame = plain_frame(square(Material::plain(Vec3::Z), DVec3::ZERO));
        frame.look.accent = Vec3::X;
        let red_pixels = |renderer: &Renderer| {
            renderer.canvases[0]
                .read(&renderer.resources.gpu)
                .unwrap()
                .pixels()
                .filter(|pixel| pixel[0] > 200 && pixel[2] < 80)
                .count()
        };
        paint(renderer, &frame);
        assert_eq!(red_pixels(renderer), 0);
        let passes = renderer.statistics(Port::Main).scene_passes;
        frame.selection = Arc::new(Selection::of_nodes(vec![NodeId(0)]));
        paint(renderer, &frame);
        assert!(red_pixels(renderer) > 100);
        frame.hover = Arc::new(Selection::of_hit(
            &pick::cast_pixel(&frame.stage, &frame.view, DVec2::splat(30.0), &Rules::default(), 1).hits[0],
            Mode::Polygon,
        ));
        paint(renderer, &frame);
        assert_eq!(renderer.statistics(Port::Main).scene_passes, passes);
    });
}

#[test]
fn a_picture_drawn_in_slices_equals_one_drawn_at_once() {
    with_renderer(|renderer| {
        let mut scene = SceneData::default();
        let model = Model::new(Shape::Sphere.mesh(), vec![None]);
        for i in 0..80 {
            scene.add_node(Node {
                transform: Transform::at(DVec3::new(f64::from(i % 9), f64::from(i / 9), 0.0) * 2.5),
                ..Node::with_model("", model.clone())
            });
        }
        let view = View { size: [90, 90], ..View::default() }.overview(&Stage::new(scene.clone()).bounds);
        let frame = plain_frame((scene, view));
        paint(renderer, &frame);
        let pages = (model.mesh.triangles.len() * 3).div_ceil(gpu::mesh::PAGE);
        assert_eq!(renderer.statistics(Port::Main).draw_calls, pages, "one draw takes all instances");
        assert!(renderer.canvases[0].read(&renderer.resources.gpu).unwrap() == renderer.picture(&frame).unwrap());
    });
}

#[test]
fn a_rough_picture_thins_out_a_crowd_but_keeps_what_is_rare() {
    let (mut scene, view) = square(Material::plain(Vec3::X), DVec3::ZERO);
    let crowd = Model::new(Shape::Plane.mesh(), vec![None]);
    for _ in 0..4096 {
        scene.add_node(Node::with_model("", crowd.clone()));
    }
    let (frame, mut batches) = (plain_frame((scene, view)), batches::Batches::default());
    batches.update(&frame.stage);
    for (most, step) in [(usize::MAX, 1), (600, 8)] {
        assert_eq!(batches.place(&frame, &projection::Projection::new(&frame), most), step);
        assert_eq!([batches.in_view(0), batches.in_view(1)], [1, 4096 / step]);
    }
}

#[test]
fn opening_and_closing_a_model_leaks_no_object() {
    with_renderer(|renderer| {
        let gl = renderer.resources.gpu.gl.clone();
        let live_objects = || {
            let is_live = |name| {
                // SAFETY: these only ask, and take any name.
                unsafe {
                    let (buffer, texture, framebuffer) =
                        (glow::NativeBuffer(name), glow::NativeTexture(name), glow::NativeFramebuffer(name));
                    [
                        gl.is_buffer(buffer),
                        gl.is_texture(texture),
                        gl.is_framebuffer(framebuffer),
                        gl.is_program(glow::NativeProgram(name)),
                    ]
                }
            };
            (1..20_000).filter_map(std::num::NonZero::new).flat_map(is_live).filter(|&live| live).count()
        };
        let mut counts = Vec::new();
        for round in 0..100 {
            let mut frame = plain_frame(square(textured(2), DVec3::ZERO));
            frame.selection = Arc::new(Selection::of_nodes(vec![NodeId(0)]));
            frame.look.wireframe = true;
            paint(renderer, &frame);
            counts.extend((round == 0).then(live_objects));
            paint(renderer, &plain_frame((SceneData::default(), frame.view)));
            counts.extend((round % 99 == 0).then(live_objects));
        }
        assert!(counts[0] > counts[1] && counts[1] == counts[2], "{counts:?}");
    });
}

#[test]
fn of_two_faces_back_to_back_only_the_one_that_faces_the_camera_is_drawn() {
    with_renderer(|renderer| {
        let random = &mut Rng::with_seed(2);
        for (near, far) in [(1.0, 20.0), (1e-6, 1e12)].repeat(6) {
            let (scene, normal) = wall(random);
            for (side, color) in [(normal, [255, 0, 0, 255]), (-normal, [0, 0, 255, 255])] {
                let eye = side * 3.0 + random_vector(random);
                let view = View { eye, near, far, size: [48, 48], ..View::default() }.with_fov(25.0);
                let picture = renderer.picture(&plain_frame((scene.clone(), view))).unwrap();
                assert!(picture.pixels().all(|pixel| pixel.0 == color), "from {eye}, with near at {near}");
            }
        }
    });
}

#[test]
fn the_grid_lies_at_zero_which_is_where_things_drop_to() {
    with_renderer(|renderer| {
        // The eye is between zero and the cube's bottom, and looks level, away from the cube.
        let (scene, view) = square(Material::plain(Vec3::X), DVec3::Y * 3.0);
        let mut frame =
            plain_frame((scene, View { eye: DVec3::new(0.0, 1.0, 5.0), target: DVec3::new(0.0, 1.0, 15.0), ..view }));
        frame.look.grid = Some(Grid { color: Vec3::ONE, normal: DVec3::Y });
        let picture = renderer.picture(&frame).unwrap();
        let first_row = picture.enumerate_pixels().find(|(.., pixel)| pixel[3] > 0).map(|(_, y, _)| y);
        assert!(first_row >= Some(32), "{first_row:?}");
    });
}

#[test]
fn a_previewed_buffer_confuses_just_the_surfaces_that_are_closer_than_its_gap() {
    use crate::view::DepthBuffer;
    with_renderer(|renderer| {
        let view =
            View { eye: DVec3::Z * 50.0, near: 1e-3, far: 1000.0, size: [40, 40], ..View::default() }.with_fov(1.0);
        for (view, buffer) in [
            (View { near: 0.1, ..view }, DepthBuffer::Bits16),
            (view, DepthBuffer::Bits24),
            (view, DepthBuffer::ReversedFloat),
        ] {
            let mut share_in_front = |apart: f64| {
                let mut scene = SceneData::default();
                // They slope through many steps, and the one behind is drawn first.
                for lift in [0.0, apart] {
                    let rotation = glam::DQuat::from_rotation_x(0.15);
                    let transform =
                        Transform::Parts { translation: DVec3::Z * lift, rotation, scale: DVec3::splat(4.0) };
                    scene.add_node(Node {
                        transform,
                        ..Node::with_model("", Model::new(Shape::Plane.mesh(), vec![None]))
                    });
                }
                let look = Look {
                    shading: Shading::Ids,
                    depth_buffer: Some(buffer),
                    ..Look::of_rules(&Rules { mode: Mode::Object, ..Rules::default() })
                };
                let picture = renderer.picture(&Frame::plain(Arc::new(Stage::new(scene)), view, look)).unwrap();
                let front = id_color(Some(&Hit::at(NodeId(1), 0.0, DVec3::ZERO)), false);
                picture.pixels().filter(|pixel| pixel.0 == front).count() as f64 / 1600.0
            };
            if buffer == DepthBuffer::ReversedFloat {
                assert_eq!(share_in_front(DepthBuffer::Bits24.gap(&view, 50.0) * 0.3), 1.0);
            } else {
                let shares = [0.3, 1.3].map(|gaps| share_in_front(buffer.gap(&view, 50.0) * gaps));
                assert!((0.1..0.6).contains(&shares[0]) && shares[1] == 1.0, "{buffer:?}: {shares:?}");
            }
        }
    });
}

#[test]
fn a_rows_colour_is_that_of_its_pixel_in_the_id_picture() {
    use crate::editor::{Action, Editor, Input, LogAction};
    with_renderer(|renderer| {
        let (mut editor, mut hits) = (Editor::new(crate::editor::Preferences::default()), 0);
        editor.open_demo();
        editor.apply([Action::Input(Input::Resize { size: [160, 120], scale: 1.0 })]);
        let look = Look { shading: Shading::Ids, ..Look::of_rules(&editor.rules) };
        let picture = renderer.picture(&Frame::plain(editor.document.stage().clone(), editor.rig.view, look)).unwrap();
        for (x, y) in (0..40).map(|step| (20 + step * 3, 35 + step % 7 * 7)) {
            let click = Input::Click(DVec2::new(f64::from(x), f64::from(y)) + 0.5, crate::editor::Keys::default());
            editor.apply([Action::Input(click), Action::Log(LogAction::ShowDetails(true))]);
            while let Some(probe) = editor.color_probe() {
                if let Some(pixel) = renderer.probe(&probe).unwrap() {
                    editor.take_color(&probe, pixel);
                }
            }
            let entry = editor.log.current().unwrap();
            let (color, name) = entry.study.as_ref().unwrap().color.clone().unwrap();
            assert_eq!(
                (&color[..], name),
                (&picture[(x, y)].0[..3], entry.record.hits.first().map(|hit| hit.name.clone()))
            );
            hits += entry.record.hits.len().min(1);
        }
        assert!((10..40).contains(&hits), "{hits}");
    });
}

#[test]
fn rays_show_in_their_colours_unless_a_surface_is_in_front() {
    with_renderer(|renderer| {
        let mut scene = SceneData::default();
        scene.add_node(Node::with_model("", Model::new(Shape::Cube.mesh(), vec![None])));
        let across = |row: usize, kind, z: f64| {
            let ends = [-40.0, 40.0].map(|x| DVec3::new(x, 0.55 - row as f64, z));
            RayLine { ends, kind, has_dot: false, row }
        };
        let rays = RayLines::new([across(0, RayKind::Hit, 5.0), across(1, RayKind::Miss, -5.0)].into(), DVec3::ZERO);
        let view =
            View { eye: DVec3::Z * 10.0, near: 8.0, far: 12.0, size: [60, 60], ..View::default() }.with_ortho(6.0);
        let look = Look {
            shading: Shading::Clay,
            ray_colors: [Vec3::Z, Vec3::Y, Vec3::X],
            ..Look::of_rules(&Rules::default())
        };
        let frame = Frame { rays: Some(Arc::new(rays)), ..Frame::plain(Arc::new(Stage::new(scene)), view, look) };
        let picture = renderer.picture(&frame).unwrap();
        let strongest = |x, y| (0..3).max_by_key(|&channel| picture[(x, y)].0[channel]).unwrap();
        assert_eq!([strongest(5, 24), strongest(30, 24), strongest(5, 34), strongest(30, 34)], [1, 1, 2, 0]);
    });
}

#[test]
fn the_frame_that_draws_an_outline_shows_all_of_the_picture() {
    with_renderer(|renderer| {
        let mut scene = SceneData::default();
        for x in [-4.0, 4.0] {
            let cube = Node::with_model("", Model::new(Shape::Cube.mesh(), vec![None]));
            scene.add_node(Node { transform: Transform::at(DVec3::X * x), ..cube });
        }
        let view = View { eye: DVec3::Z * 10.0, size: [60, 60], ..View::default() }.with_ortho(12.0);
        let plain = Frame::plain(Arc::new(Stage::new(scene)), view, Look::of_rules(&Rules::default()));
        let frame = Frame { selection: Arc::new(Selection::of_nodes(vec![NodeId(0)])), ..plain };
        let window = gpu::target::Target::new(&renderer.resources.gpu, [60, 60], &[glow::RGBA8]).unwrap();
        for _ in 0..3 {
            window.clear(&renderer.resources.gpu, [true; 4]);
            // SAFETY: this only asks.
            let framebuffer = unsafe { renderer.context().get_parameter_framebuffer(glow::FRAMEBUFFER_BINDING) };
            renderer.paint(Port::Main, &frame, framebuffer, [0, 0, 60, 60]).unwrap();
            let pixels = window.read(&renderer.resources.gpu, 0);
            assert_eq!([10, 50].map(|x| pixels[(30 * 60 + x) * 4 + 3]), [255; 2]);
        }
    });
}

#[test]
fn overhangs_are_red_and_walls_blue() {
    with_renderer(|renderer| {
        let mut scene = SceneData::default();
        for place in [DVec3::ZERO, DVec3::new(9.0, -5.0, 0.0)] {
            let cube = Node::with_model("", Model::new(Shape::Cube.mesh(), vec![None]));
            scene.add_node(Node { transform: Transform::at(place), ..cube });
        }
        let (stage, look) =
            (Arc::new(Stage::new(scene)), Look { shading: Shading::Overhang, ..Look::of_rules(&Rules::default()) });
        let strongest = [DVec3::new(0.0, -9.0, 0.1), DVec3::Z * 9.0].map(|eye| {
            let view = View { eye, size: [9, 9], ..View::default() };
            let picture = renderer.picture(&Frame::plain(stage.clone(), view, look)).unwrap();
            (0..3).max_by_key(|&channel| picture[(4, 4)].0[channel]).unwrap()
        });
        assert_eq!(strongest, [0, 2]);
    });
}
