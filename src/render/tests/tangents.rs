//! Normal maps lean the same way through mirrors, seams, skins and edits.

use glam::{DQuat, DVec3, Vec3};
use serde_json::json;

use super::swatch::{Swatch, assert_near, light_at, matt};
use super::with_renderer;
use crate::render::{Renderer, Shading};
use crate::scene::srgb_from_linear;
use crate::{Document, Edit, NodeId, PolygonId};

/// Its normal map leans towards the tangent by 0.6, and towards the bitangent by 0.48.
fn bumpy() -> Swatch {
    let mut swatch = Swatch::of(matt([1.0; 3]));
    swatch.json["materials"][0]["normalTexture"] = json!({"index": swatch.texture(&[[204, 189, 209, 255]])});
    swatch.json["materials"][0]["doubleSided"] = json!(true);
    swatch.look.shading = Shading::MappedNormals;
    swatch
}

fn set_attribute(swatch: &mut Swatch, name: &str, width: usize, values: &[f32]) {
    swatch.json["meshes"][0]["primitives"][0]["attributes"][name] = json!(swatch.accessor(width, values));
}

#[track_caller]
fn assert_normal(renderer: &mut Renderer, swatch: &Swatch, document: &Document, x: f32, normal: [f32; 3]) {
    let picture = renderer.picture(&swatch.frame_of(document)).unwrap();
    assert_near(light_at(&picture, x).map(srgb_from_linear), Vec3::from(normal) * 0.5 + 0.5);
}

#[test]
fn made_tangents_follow_the_coordinates_and_the_textures_transform() {
    with_renderer(|renderer| {
        let mut swatch = bumpy();
        assert_normal(renderer, &swatch, &swatch.document(), 0.0, [0.6, 0.48, 0.64]);
        swatch.json["materials"][0]["normalTexture"]["extensions"] =
            json!({"KHR_texture_transform": {"scale": [3, -3]}});
        assert_normal(renderer, &swatch, &swatch.document(), 0.0, [0.6, -0.48, 0.64]);
        swatch.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
        assert_normal(renderer, &swatch, &swatch.document(), 0.0, [-0.6, -0.48, 0.64]);
    });
}

#[test]
fn a_vertex_on_the_seam_of_a_mirrored_texture_has_a_tangent_for_each_side() {
    with_renderer(|renderer| {
        let mut swatch = bumpy();
        let corners = [-1.0, 0.0, 1.0_f32].map(|x| [(x, 1.0), (x, -1.0_f32)]).concat();
        set_attribute(&mut swatch, "POSITION", 3, &corners.iter().flat_map(|&(x, y)| [x, y, 0.0]).collect::<Vec<_>>());
        set_attribute(
            &mut swatch,
            "TEXCOORD_0",
            2,
            &corners.iter().flat_map(|&(x, y)| [x.abs(), -y]).collect::<Vec<_>>(),
        );
        set_attribute(&mut swatch, "NORMAL", 3, &[0.0, 0.0, 1.0].repeat(6));
        for side in [-1.0, 1.0] {
            assert_normal(renderer, &swatch, &swatch.document(), 0.1 * side, [0.6 * side, 0.48, 0.64]);
        }
    });
}

#[test]
fn a_skin_carries_the_files_tangents() {
    with_renderer(|renderer| {
        let mut swatch = bumpy().with_node(json!({"rotation": DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2)}));
        set_attribute(&mut swatch, "TANGENT", 4, &[-1.0, 0.0, 0.0, -1.0].repeat(4));
        assert_normal(renderer, &swatch, &swatch.document(), 0.0, [-0.6, 0.48, 0.64]);
        set_attribute(&mut swatch, "JOINTS_0", 4, &[0.0; 16]);
        set_attribute(&mut swatch, "WEIGHTS_0", 4, &[1.0, 0.0, 0.0, 0.0].repeat(4));
        swatch.json["skins"] = json!([{"joints": [1]}]);
        swatch.json["nodes"][0]["skin"] = json!(0);
        assert_normal(renderer, &swatch, &swatch.document(), 0.0, [-0.48, -0.6, 0.64]);
    });
}

#[test]
fn an_edited_mesh_is_drawn_with_the_tangents_that_it_is_saved_with() {
    with_renderer(|renderer| {
        let mut swatch = bumpy();
        set_attribute(&mut swatch, "TANGENT", 4, &[0.0, 1.0, 0.0, 1.0].repeat(4));
        swatch.json["nodes"][0] =
            json!({"mesh": 0, "scale": [-1, 1, 1], "rotation": DQuat::from_axis_angle(DVec3::Z, 0.3)});
        let mut document = swatch.document();
        let mut picture = |document: &Document| renderer.picture(&swatch.frame_of(document)).unwrap();
        let before = picture(&document);
        for edit in [Edit::ApplyTransform(NodeId(0)), Edit::FlipPolygons(NodeId(0), vec![PolygonId(1)])] {
            document.apply(&edit).unwrap();
            let saved = Document::from_bytes("a.glb", document.to_bytes("a.glb").unwrap().0).unwrap();
            let shown = picture(&document);
            assert!(shown == picture(&saved), "{edit:?}");
            assert_near(light_at(&shown, 0.5), light_at(&before, 0.5));
        }
    });
}
