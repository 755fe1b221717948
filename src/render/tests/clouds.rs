//! Point clouds: their colours, their size, their depth shading and their highlight.

use super::*;
use crate::scene::{Attributes, Column, Mesh, MeshData, Points, Scalar};
use crate::world::{ColorBy, Coloring, LOW_TO_HIGH};

/// A square of points from −3 to 3, on several pages. Its right half is nearer by one, and of another class.
fn terrace() -> Frame {
    let place = |index: u32| {
        Vec3::new((index % 60) as f32 * 0.1 - 2.95, (index / 60) as f32 * 0.1 - 2.95, f32::from(index % 60 >= 30))
    };
    let (positions, mut class): (Vec<_>, _) =
        ((0..3600).map(place).collect(), Column::new("classification", Scalar::U8));
    for position in &positions {
        class.push(2.0 + 7.0 * f64::from(position.z));
    }
    let data =
        MeshData { positions, points: Points::all(3600), attributes: Attributes::new([class]), ..MeshData::default() };
    let mut scene = SceneData::default();
    scene.add_node(Node::with_model("", Model::new(Mesh::new(data), vec![None])));
    let view = View { eye: DVec3::Z * 10.0, size: [80, 80], ..View::default() }.with_ortho(8.0);
    Frame::plain(Arc::new(Stage::new(scene)), view, Look::of_rules(&Rules::default()))
}

#[test]
fn colours_stand_for_a_field_or_for_height_as_the_legend_says() {
    with_renderer(|renderer| {
        let mut colors = |by, pixels: [(u32, u32); 2]| {
            let frame = terrace();
            let coloring = Arc::new(Coloring::of(&frame.stage, by, DVec3::Z).unwrap());
            let picture = renderer.picture(&Frame { coloring: Some(coloring.clone()), ..frame }).unwrap();
            (pixels.map(|pixel| [0, 1, 2].map(|channel| picture[pixel].0[channel])), coloring)
        };
        let is_close =
            |a: [[u8; 3]; 2], b: [[u8; 3]; 2]| a.concat().iter().zip(b.concat()).all(|(a, b)| a.abs_diff(b) <= 1);
        let (shown, classes) = colors(ColorBy::Field("classification".into()), [(20, 40), (60, 40)]);
        assert!(is_close(shown, [2.0, 9.0].map(|class| classes.color(class))), "{shown:?}");
        assert_eq!(
            Vec::from_iter(classes.classes.iter().map(|&class| classes.class_name(class))),
            ["2 ground", "9 water"]
        );
        let (shown, heights) = colors(ColorBy::Height, [(20, 40), (60, 40)]);
        assert!(is_close(shown, [LOW_TO_HIGH[0], LOW_TO_HIGH[4]]) && heights.range == [0.0, 1.0], "{shown:?}");
    });
}

#[test]
fn depth_shading_darkens_only_the_foot_of_a_step() {
    with_renderer(|renderer| {
        let mut row = |has_depth_shading| {
            let mut frame = terrace();
            frame.look.points.has_depth_shading = has_depth_shading;
            let picture = renderer.picture(&frame).unwrap();
            [20, 38, 60].map(|x| picture[(x, 40)].0[0])
        };
        let ([low, foot, high], [plain, ..]) = (row(true), row(false));
        assert!(
            low == plain && high == plain && foot < plain - 20 && row(false)[1] == plain,
            "{low} {foot} {high} {plain}"
        );
    });
}

#[test]
fn a_point_is_as_large_as_is_asked_and_a_selected_cloud_keeps_its_colour() {
    with_renderer(|renderer| {
        let mut frame = terrace();
        let mut width = |frame: &Frame| {
            renderer.picture(frame).unwrap().rows().nth(40).unwrap().filter(|pixel| pixel[3] > 127).count()
        };
        let small = width(&frame);
        frame.look.points.size = 11;
        assert_eq!(width(&frame), small + 8);
        let selected = Frame { selection: Arc::new(Selection::of_nodes(vec![NodeId(0)])), ..frame.clone() };
        let [plain, marked] = [&frame, &selected].map(|frame| renderer.picture(frame).unwrap());
        assert!(plain[(25, 40)] == marked[(25, 40)] && plain != marked);
    });
}
