//! Lights, shadows and environments.

use glam::{DQuat, DVec3, Vec3};
use image::{ImageFormat, Rgb, Rgb32FImage};
use serde_json::{Value, json};

use super::swatch::{SIDE, Swatch, assert_near, light_at, material, matt, unlit};
use super::{paint, with_renderer};
use crate::formats::tests::Folder;
use crate::render::{Background, BuiltIn, Environment, ToneMapping};

const WHITE: [f32; 3] = [1.0; 3];

/// It is out of view, between the middle of the swatch and what lies towards (3, 0, 3).
fn with_cloud(swatch: Swatch, material: Value) -> Swatch {
    let facing = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_4);
    swatch.with_square(material, json!({"translation": [2, 0, 2], "rotation": facing, "scale": [0.1, 0.1, 0.1]}))
}

#[test]
fn each_kind_of_light_falls_off_and_casts_a_shadow() {
    let (lux, candelas) = (std::f32::consts::PI, std::f32::consts::PI * 18.0);
    let lights = [
        json!({"type": "directional", "intensity": lux}),
        json!({"type": "point", "intensity": candelas}),
        json!({"type": "spot", "intensity": candelas, "spot": {"innerConeAngle": 0.4, "outerConeAngle": 0.5}}),
        json!({"type": "spot", "intensity": candelas, "spot": {"innerConeAngle": 1.4, "outerConeAngle": 1.5}}),
    ];
    with_renderer(|renderer| {
        for light in lights {
            let open = Swatch::of(matt(WHITE)).with_light(light, [3.0, 0.0, 3.0]);
            let (mut shaded, lit) = (with_cloud(open.clone(), matt(WHITE)), open.picture(renderer));
            assert_near(light_at(&lit, 0.0), [0.5_f32.sqrt(); 3]);
            let picture = shaded.picture(renderer);
            assert_near(light_at(&picture, 0.0), Vec3::ZERO);
            assert_near(light_at(&picture, -0.9), light_at(&lit, -0.9));
            shaded.look.lighting.effects.shadows = false;
            assert!(shaded.picture(renderer) == lit);
        }
    });
}

#[test]
fn a_shadow_is_as_dark_as_what_casts_it_is_solid() {
    with_renderer(|renderer| {
        let veil =
            |mode: &str| json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.25]}});
        let glass = material([0.5; 3], 0.0, 0.0, json!({"transmission": {"transmissionFactor": 1}}));
        for (cloud, share) in [(veil("MASK"), 1.0), (veil("BLEND"), 0.75), (glass, 0.5)] {
            let swatch = with_cloud(Swatch::of(matt(WHITE)).with_sun([1.0, 0.0, 1.0]), cloud);
            assert_near(swatch.middle(renderer), [share * 0.5_f32.sqrt(); 3]);
        }
    });
}

#[test]
fn a_sun_shades_what_is_near_and_far_in_a_deep_view() {
    with_renderer(|renderer| {
        let mut swatch = with_cloud(Swatch::of(matt(WHITE)).with_sun([1.0, 0.0, 1.0]), matt(WHITE));
        swatch.json["nodes"][0]["scale"] = json!([400, 400, 1]);
        for (eye, fov) in [(DVec3::new(0.0, -2.0, 0.5), 30.0), (DVec3::new(0.0, -20.0, 9.0), 3.0)] {
            swatch.view = crate::View { eye, up: DVec3::Z, far: 1000.0, ..swatch.view }.with_fov(fov);
            let picture = swatch.picture(renderer);
            assert_near(light_at(&picture, 0.0), Vec3::ZERO);
            assert_near(light_at(&picture, 0.9), [0.5_f32.sqrt(); 3]);
        }
    });
}

#[test]
fn no_light_is_dropped_also_past_those_that_have_room_for_shadows() {
    with_renderer(|renderer| {
        let light = json!({"type": "point", "intensity": std::f64::consts::PI * 9.0 * 0.5 / 300.0});
        let swatch =
            (0..300).fold(Swatch::of(matt(WHITE)), |swatch, _| swatch.with_light(light.clone(), [0.0, 0.0, 3.0]));
        assert_near(swatch.middle(renderer), [0.5; 3]);
    });
}

#[test]
fn a_kept_shadow_follows_what_casts_it() {
    with_renderer(|renderer| {
        let swatch = Swatch::of(matt(WHITE)).with_light(json!({"type": "point", "intensity": 50}), [3.0, 0.0, 3.0]);
        let swatch = with_cloud(swatch, matt(WHITE));
        let mut document = swatch.document();
        for step in 0..3 {
            let mut frame = swatch.frame_of(&document);
            frame.view.eye.x += f64::from(step);
            paint(renderer, &frame);
            assert!(renderer.canvases[0].read(&renderer.resources.gpu).unwrap() == renderer.picture(&frame).unwrap());
            if step == 1 {
                document
                    .apply(&crate::Edit::MoveNodes(vec![crate::NodeId(2)], crate::Motion::by(DVec3::Y * 0.2)))
                    .unwrap();
            }
        }
    });
}

fn panorama(format: ImageFormat, radiance: impl Fn(f32, f32) -> [f32; 3]) -> Environment {
    let (folder, pixels) = (
        Folder::new(),
        Rgb32FImage::from_fn(120, 60, |x, y| Rgb(radiance((x as f32 + 0.5) / 120.0, (y as f32 + 0.5) / 60.0))),
    );
    match format {
        ImageFormat::OpenExr => folder.write("sky", crate::scene::material::exr::encode(&pixels)),
        _ => pixels.save_with_format(folder.path("sky"), format).unwrap(),
    }
    crate::editor::open_environment(&folder.path("sky")).unwrap()
}

#[test]
fn a_panorama_has_y_at_the_top_x_in_the_middle_and_z_at_three_quarters() {
    with_renderer(|renderer| {
        for format in [ImageFormat::Hdr, ImageFormat::OpenExr] {
            let mut swatch = Swatch::of(material(WHITE, 1.0, 0.0, json!({}))).exposed(-3.0);
            swatch.environment = panorama(format, |across, down| [8.0 * across, 8.0 * down, 0.0]);
            // The mirror shows what is behind the eye.
            assert_near(swatch.middle(renderer), [0.75, 0.5, 0.0]);
            assert_near(swatch.clone().turned(45.0).middle(renderer), [0.5, 0.5, 0.0]);
            swatch.look.lighting.rotation = 90.0;
            swatch.look.lighting.background = Background::Environment;
            swatch.view = crate::View { eye: DVec3::X * 5.0, target: DVec3::new(6.0, 1.0, 0.0), ..swatch.view };
            assert_near(swatch.middle(renderer), [0.75, 0.25, 0.0]);
        }
    });
}

#[test]
fn what_is_no_panorama_is_refused_by_name_and_bad_values_count_as_dark() {
    let folder = Folder::new();
    let whole = std::fs::read(crate::formats::tests::case("grey.hdr")).unwrap();
    for (bytes, cause) in [
        (&b""[..], "neither"),
        (&crate::formats::tests::png([0; 4]), "neither"),
        (&whole[..whole.len() - 9], "can't be read"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n", "30000x30000"),
        (b"v/1\x01\x02\0\0\0", "can't be read"),
    ] {
        folder.write("sky.hdr", bytes);
        let error = crate::editor::open_environment(&folder.path("sky.hdr")).err().unwrap().to_string();
        assert!(error.contains("sky.hdr") && error.contains(cause), "{error}");
    }
    let spoilt = panorama(ImageFormat::OpenExr, |_, _| [f32::NAN, -3.0, f32::INFINITY]);
    let mut texels = spoilt.panorama().levels.iter().flat_map(|level| &level.texels);
    assert!(texels.all(|texel| texel.is_finite() && texel.x == 0.0 && texel.y == 0.0));
}

#[test]
fn the_sun_of_a_panorama_casts_a_shadow() {
    with_renderer(|renderer| {
        let mut swatch = Swatch::of(matt([0.1; 3]));
        swatch.look.lighting.effects.occlusion = true;
        swatch.environment = panorama(ImageFormat::Hdr, |across, down| {
            [2000.0 * f32::from((across - 0.625).hypot(down - 0.5) < 0.012); 3]
        });
        let mut clouded = with_cloud(swatch.clone(), matt(WHITE));
        clouded.json["nodes"][1]["scale"] = json!([0.35, 0.35, 0.35]);
        let [open, shaded] = [swatch, clouded].map(|swatch| swatch.picture(renderer));
        assert!(light_at(&shaded, 0.0).x < 0.1 * light_at(&open, 0.0).x, "{}", light_at(&shaded, 0.0));
        assert_near(light_at(&shaded, -0.95), light_at(&open, -0.95));
    });
}

#[test]
fn a_corner_is_darker_unless_it_is_white_or_glows() {
    with_renderer(|renderer| {
        let mut in_the_corner = |own: Value, occlusion| {
            let side =
                json!({"translation": [0.1, 0, 0.7], "rotation": DQuat::from_rotation_y(-1.3), "scale": [0.75, 1, 1]});
            let mut swatch = Swatch::of(own.clone()).with_square(own, side).in_even_light();
            swatch.look.lighting.effects.occlusion = occlusion;
            light_at(&swatch.picture(renderer), -0.2).x
        };
        let share = in_the_corner(matt([0.3; 3]), true) / in_the_corner(matt([0.3; 3]), false);
        assert!((0.6..0.9).contains(&share), "{share}");
        let mut glowing = matt([0.0; 3]);
        glowing["emissiveFactor"] = json!([0.5, 0.5, 0.5]);
        for own in [matt(WHITE), glowing, unlit([0.5; 3])] {
            assert_near(Vec3::splat(in_the_corner(own, true)), [0.5; 3]);
        }
    });
}

#[test]
fn only_our_own_environments_have_a_ground_for_a_shadow() {
    with_renderer(|renderer| {
        let mut swatch = Swatch::of(matt(WHITE));
        swatch.json["nodes"][0] = json!({"mesh": 0, "translation": [0, 0.3, 0], "rotation": DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2)});
        swatch.look.background = [[200, 200, 200, 255]; 2];
        swatch.view = crate::View { eye: DVec3::new(0.0, 3.0, 6.0), target: DVec3::Z * 0.9, ..swatch.view };
        let mut ground = |environment: Environment, eye_height: f64| {
            let view = crate::View { eye: swatch.view.eye.with_y(eye_height), ..swatch.view };
            Swatch { environment, view, ..swatch.clone() }.picture(renderer)[(SIDE / 2, SIDE / 2)][0]
        };
        assert!((100..170).contains(&ground(Environment::default(), 3.0)));
        assert_eq!(ground(Environment::default(), -3.0), 200);
        assert_eq!(ground(Environment::BuiltIn(BuiltIn::None), 3.0), 200);
        assert_eq!(ground(panorama(ImageFormat::Hdr, |_, _| WHITE), 3.0), 200);
    });
}

#[test]
fn neutral_tone_mapping_has_its_published_curve_and_leaves_unlit_colours_alone() {
    with_renderer(|renderer| {
        let glowing = |strength: f32| {
            let mut own = material([0.0; 3], 0.0, 1.0, json!({"emissive_strength": {"emissiveStrength": strength}}));
            own["emissiveFactor"] = json!([1, 1, 1]);
            own
        };
        for (own, wanted) in [(glowing(0.5), 0.46), (glowing(2.04), 1.0 - 0.0576 / 1.48), (unlit([0.5; 3]), 0.5)] {
            let mut swatch = Swatch::of(own);
            swatch.look.lighting.tone_mapping = ToneMapping::Neutral;
            assert!((swatch.middle(renderer).x - wanted).abs() < 0.006, "{wanted}");
        }
    });
}
