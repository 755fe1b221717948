//! Each material extension, held to values that are worked out from its specification.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use serde_json::{Value, json};

use super::swatch::{SIDE, Swatch, assert_near, light_at, material, matt, unlit};
use super::with_renderer;
use crate::render::{Renderer, Shading, ToneMapping};
use crate::scene::property::put;
use crate::scene::{MapKind, Property, linear_from_srgb};

const WHITE: [f32; 3] = [1.0; 3];
const BLACK: [f32; 3] = [0.0; 3];

fn glass(color: [f32; 3], roughness: f32, ior: f32, mut more: Value) -> Value {
    more["transmission"] = json!({"transmissionFactor": 1});
    more["ior"] = json!({"ior": ior});
    material(color, 0.0, roughness, more)
}

/// What a smooth black surface reflects head on, times eight.
fn reflectance(renderer: &mut Renderer, extensions: Value) -> Vec3 {
    Swatch::of(material(BLACK, 0.0, 0.0, extensions)).in_even_light().exposed(4.0).middle(renderer)
}

#[test]
fn a_white_surface_vanishes_in_even_light() {
    let layers = [
        json!({}),
        json!({"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}}),
        json!({"sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.4}}),
        json!({"anisotropy": {"anisotropyStrength": 0.8}}),
        json!({"ior": {"ior": 2.4}, "specular": {"specularFactor": 0.6}}),
        json!({"diffuse_transmission": {"diffuseTransmissionFactor": 0.5}}),
        json!({"transmission": {"transmissionFactor": 0.7}, "volume": {"thicknessFactor": 0.2}}),
    ];
    with_renderer(|renderer| {
        for extensions in layers {
            for (metallic, roughness, degrees) in [(0.0, 1.0, 0.0), (0.5, 0.5, 0.0), (0.5, 0.1, 75.0), (1.0, 1.0, 50.0)]
            {
                let swatch = Swatch::of(material(WHITE, metallic, roughness, extensions.clone()));
                let light = swatch.in_even_light().turned(degrees).middle(renderer);
                assert!(light.abs_diff_eq(Vec3::splat(0.5), 0.01), "{extensions}, {metallic}, {roughness}: {light}");
            }
        }
    });
}

#[test]
fn the_index_of_refraction_sets_the_reflectance() {
    with_renderer(|renderer| {
        assert_near(reflectance(renderer, json!({})), [8.0 * 0.04; 3]);
        assert_near(reflectance(renderer, json!({"ior": {"ior": 2}})), [8.0 / 9.0; 3]);
        assert_near(reflectance(renderer, json!({"ior": {"ior": 1}})), BLACK);
    });
}

#[test]
fn specular_tints_and_weakens_the_reflection() {
    with_renderer(|renderer| {
        let specular = json!({"specular": {"specularFactor": 0.5, "specularColorFactor": [4, 1, 0]}});
        assert_near(reflectance(renderer, specular), [0.64, 0.16, 0.0]);
    });
}

#[test]
fn a_coat_reflects_by_itself_and_dims_what_glows_below() {
    with_renderer(|renderer| {
        let coated = json!({"specular": {"specularFactor": 0}, "clearcoat": {"clearcoatFactor": 0.5}});
        assert_near(reflectance(renderer, coated), [8.0 * 0.02; 3]);
        let mut glowing = material(BLACK, 0.0, 1.0, json!({"clearcoat": {"clearcoatFactor": 1}}));
        glowing["emissiveFactor"] = json!([0.5, 0, 0]);
        // Schlick's term at 70°.
        assert_near(
            Swatch::of(glowing).turned(70.0).middle(renderer),
            [0.5 * 0.96 * (1.0 - 0.658_f32.powi(5)), 0.0, 0.0],
        );
    });
}

#[test]
fn sheen_lights_up_under_a_slanting_sun() {
    with_renderer(|renderer| {
        let sheen = json!({"specular": {"specularFactor": 0}, "sheen": {"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 1}});
        let swatch = Swatch::of(material(BLACK, 0.0, 1.0, sheen)).with_sun([3_f64.sqrt(), 0.0, 1.0]);
        // At 60°, the fibres' density is 3 sin 30° / 2π, and the masking term a quarter.
        let expected = 3.0 * 0.5 / (2.0 * PI) * 0.25 * 0.5 * PI;
        assert_near(swatch.middle(renderer), [expected, expected * 0.5, 0.0]);
    });
}

#[test]
fn a_film_of_a_quarter_wave_cancels_the_reflection_and_one_of_half_a_wave_does_not() {
    with_renderer(|renderer| {
        let index = 1.5_f32.sqrt();
        let [quarter, half] = [4.0, 2.0].map(|part| {
            let film = json!({"iridescenceFactor": 1, "iridescenceIor": index, "iridescenceThicknessMaximum": 550.0 / index / part});
            reflectance(renderer, json!({"iridescence": film})) / 8.0
        });
        assert!(quarter.y < 0.002 && quarter.z > quarter.y + 0.002, "{quarter}");
        assert!((0.037..0.044).contains(&half.y) && half.z < 0.033, "{half}");
    });
}

#[test]
fn anisotropy_stretches_a_highlight_along_its_direction() {
    with_renderer(|renderer| {
        let (tilt, [along, across]) = (20_f32.to_radians(), [0.52_f32, 0.25]);
        for (rotation, alpha) in [(0.0, along), (FRAC_PI_2, across)] {
            let brushed = json!({"anisotropy": {"anisotropyStrength": 0.6, "anisotropyRotation": rotation}});
            let (sine, cosine) = (2.0 * tilt).sin_cos();
            // A dark metal has next to no second bounce.
            let swatch = Swatch::of(material([0.05; 3], 1.0, 0.5, brushed)).with_sun([sine.into(), 0.0, cosine.into()]);
            let facets = 1.0 / (PI * along * across * ((tilt.sin() / alpha).powi(2) + tilt.cos().powi(2)).powi(2));
            let masking = 0.5 / (cosine + (alpha * sine).hypot(cosine));
            assert_near(swatch.exposed(3.0).middle(renderer), [8.0 * 0.05 * facets * masking * cosine * PI * 1.02; 3]);
        }
    });
}

#[test]
fn emissive_strength_multiplies_the_glow() {
    with_renderer(|renderer| {
        let mut glowing = material(BLACK, 0.0, 1.0, json!({"emissive_strength": {"emissiveStrength": 64}}));
        glowing["emissiveFactor"] = json!([1, 0.5, 0]);
        assert_near(Swatch::of(glowing).exposed(-7.0).middle(renderer), [0.5, 0.25, 0.0]);
    });
}

#[test]
fn specular_glossiness_takes_the_place_of_its_fallback() {
    with_renderer(|renderer| {
        let glossy = json!({"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0.5, 0.25], "glossinessFactor": 1});
        let swatch = Swatch::of(material([0.0, 0.0, 1.0], 1.0, 1.0, json!({"pbrSpecularGlossiness": glossy})));
        assert_near(swatch.in_even_light().middle(renderer), [0.25, 0.25, 0.125]);
    });
}

#[test]
fn diffuse_transmission_lets_a_sun_shine_through_from_behind() {
    with_renderer(|renderer| {
        let leaf = json!({"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [0, 1, 0]});
        let swatch = Swatch::of(material(
            WHITE,
            0.0,
            1.0,
            json!({"specular": {"specularFactor": 0}, "diffuse_transmission": leaf}),
        ));
        assert_near(swatch.clone().with_sun([0.0, 0.0, -1.0]).middle(renderer), [0.0, 0.5, 0.0]);
        assert_near(swatch.with_sun([0.0, 0.0, 1.0]).middle(renderer), [0.5; 3]);
    });
}

#[test]
fn glass_tints_what_is_behind_it_and_so_does_glass_behind_glass() {
    with_renderer(|renderer| {
        let swatch = Swatch::of(glass([1.0, 0.5, 0.5], 0.0, 1.5, json!({}))).with_wall(WHITE);
        assert_near(swatch.middle(renderer), [0.96, 0.48, 0.48]);
        let second =
            swatch.with_square(glass([0.5, 1.0, 0.5], 0.0, 1.0, json!({})), json!({"translation": [0, 0, -1]}));
        assert_near(second.middle(renderer), [0.48, 0.48, 0.24]);
        let mut veil = unlit(BLACK);
        veil["alphaMode"] = json!("BLEND");
        veil["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(0.5);
        for z in [1, -2] {
            assert_near(
                second.clone().with_square(veil.clone(), json!({"translation": [0, 0, z]})).middle(renderer),
                [0.24, 0.24, 0.12],
            );
        }
    });
}

#[test]
fn clear_glass_shows_the_plain_background_as_it_is() {
    with_renderer(|renderer| {
        let mut swatch = Swatch::of(glass(WHITE, 0.0, 1.0, json!({})));
        swatch.look.lighting.tone_mapping = ToneMapping::Neutral;
        for refraction in [true, false] {
            for background in [[80, 90, 100, 255], [0; 4]] {
                swatch.look.background = [background; 2];
                swatch.look.lighting.effects.refraction = refraction;
                assert_eq!(swatch.picture(renderer)[(SIDE / 2, SIDE / 2)].0, background);
            }
        }
    });
}

#[test]
fn a_volume_absorbs_by_its_thickness_in_the_world() {
    with_renderer(|renderer| {
        let volume =
            json!({"volume": {"thicknessFactor": 0.5, "attenuationDistance": 0.5, "attenuationColor": [1, 0.5, 0.25]}});
        let mut swatch = Swatch::of(glass(WHITE, 0.0, 1.0, volume)).with_wall(WHITE);
        assert_near(swatch.middle(renderer), [1.0, 0.5, 0.25]);
        swatch.json["nodes"][0]["scale"] = json!([5, 1, 2]);
        assert_near(swatch.middle(renderer), [1.0, 0.25, 0.0625]);
    });
}

/// Behind the square, all that is right of the middle is white.
fn before_an_edge(material: Value) -> Swatch {
    Swatch::of(material).with_square(unlit(WHITE), json!({"translation": [9, 0, -4], "scale": [9, 9, 1]}))
}

#[test]
fn a_slanting_slab_shifts_each_colour_by_snells_law() {
    with_renderer(|renderer| {
        for dispersion in [0.0, 16.0] {
            let slab = json!({"volume": {"thicknessFactor": 1}, "dispersion": {"dispersion": dispersion}});
            let picture = before_an_edge(glass(WHITE, 0.0, 1.5, slab)).turned(40.0).picture(renderer);
            for (channel, index) in [1.5 - dispersion / 80.0, 1.5, 1.5 + dispersion / 80.0_f32].into_iter().enumerate()
            {
                let shift = (40_f32.to_radians() - (40_f32.to_radians().sin() / index).asin()).sin();
                let [left, right] = [-0.04, 0.04].map(|beside| light_at(&picture, shift + beside)[channel]);
                assert!(left < 0.1 && right > 0.8, "index {index}: {left} and {right} around {shift}");
            }
        }
    });
}

#[test]
fn rough_glass_blurs_unless_it_has_the_index_of_air() {
    with_renderer(|renderer| {
        let mut beside_the_edge = |roughness, ior| {
            light_at(&before_an_edge(glass(WHITE, roughness, ior, json!({}))).picture(renderer), -0.2).x
        };
        assert_eq!([beside_the_edge(0.0, 1.5), beside_the_edge(0.5, 1.0)], [0.0; 2]);
        let blurred = [0.1, 0.25].map(|roughness| beside_the_edge(roughness, 1.5));
        assert!(blurred[0] < blurred[1] && (0.2..0.5).contains(&blurred[1]), "{blurred:?}");
    });
}

/// A map, and the properties that it multiplies, each with its channel. `None` is its colour.
type Factors = (MapKind, &'static [(Property, Option<usize>)]);

const FACTORS: &[Factors] = &[
    (MapKind::BaseColor, &[(Property::BaseColor, None)]),
    (MapKind::Emissive, &[(Property::Emissive, None)]),
    (MapKind::SpecularColor, &[(Property::SpecularColor, None)]),
    (MapKind::SheenColor, &[(Property::SheenColor, None)]),
    (MapKind::DiffuseTransmissionColor, &[(Property::DiffuseTransmissionColor, None)]),
    (MapKind::MetallicRoughness, &[(Property::Roughness, Some(1)), (Property::Metallic, Some(2))]),
    (MapKind::Transmission, &[(Property::Transmission, Some(0))]),
    (MapKind::Thickness, &[(Property::Thickness, Some(1))]),
    (MapKind::Specular, &[(Property::Specular, Some(3))]),
    (MapKind::Clearcoat, &[(Property::Clearcoat, Some(0))]),
    (MapKind::ClearcoatRoughness, &[(Property::ClearcoatRoughness, Some(1))]),
    (MapKind::SheenRoughness, &[(Property::SheenRoughness, Some(3))]),
    (MapKind::Iridescence, &[(Property::Iridescence, Some(0))]),
    (MapKind::IridescenceThickness, &[(Property::IridescenceThickest, Some(1))]),
    (MapKind::DiffuseTransmission, &[(Property::DiffuseTransmission, Some(3))]),
    (MapKind::SpecularGlossiness, &[(Property::GlossySpecular, None), (Property::Glossiness, Some(3))]),
];

/// Every layer at once, lit from both sides, so that each of its values shows.
fn layered(is_glossy: bool) -> Swatch {
    let mut extensions = json!({
        "specular": {"specularFactor": 1, "specularColorFactor": [6, 6, 6]},
        "sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.9},
        "diffuse_transmission": {"diffuseTransmissionFactor": 0.6, "diffuseTransmissionColorFactor": [1, 1, 1]},
        "transmission": {"transmissionFactor": 0.5},
        "volume": {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 0.3]},
        "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3},
        "iridescence": {"iridescenceFactor": 0.7, "iridescenceIor": 2, "iridescenceThicknessMinimum": 0, "iridescenceThicknessMaximum": 300},
    });
    if is_glossy {
        extensions["pbrSpecularGlossiness"] = json!({"specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 0.6});
    }
    let mut layers = material([0.8; 3], 0.3, 0.6, extensions);
    layers["emissiveFactor"] = json!([0.2, 0.2, 0.2]);
    let lit = Swatch::of(layers).with_square(unlit([0.5; 3]), json!({"translation": [0, 0, -9]}));
    lit.with_sun([0.2, 0.0, 1.0]).with_sun([-3.0, 0.0, 1.0]).with_sun([0.0, 1.0, -1.0]).exposed(-1.5)
}

/// Gives one swatch the map, whose transform picks its second texel, and the other the same as factors.
fn multiply(mapped: &mut Swatch, plain: &mut Swatch, (kind, factors): Factors) {
    const TEXEL: [u8; 4] = [70, 150, 215, 110];
    let transform = json!({"KHR_texture_transform": {"offset": [0.75, 0.5], "scale": [0.1, 0.1], "rotation": 1}});
    let slot = json!({"index": mapped.texture(&[[255; 4], TEXEL]), "extensions": transform});
    put(&mut mapped.json["materials"][0], &kind.property().keys(), slot).unwrap();
    for &(property, channel) in factors {
        let (material, share) = (&mut plain.json["materials"][0], |channel: usize| f32::from(TEXEL[channel]) / 255.0);
        let mut value = property.stated_in(material).unwrap().clone();
        match channel {
            Some(channel) => value = json!(property.number_in(material) * share(channel)),
            None => {
                for (channel, factor) in property.numbers_in::<3>(material).into_iter().enumerate() {
                    value[channel] = json!(factor * linear_from_srgb(share(channel)));
                }
            }
        }
        put(material, &property.keys(), value).unwrap();
    }
}

#[test]
fn each_map_multiplies_its_factor_by_the_right_channel() {
    with_renderer(|renderer| {
        for &(kind, factors) in FACTORS {
            let before = layered(kind == MapKind::SpecularGlossiness);
            let (mut mapped, mut plain) = (before.clone(), before.clone());
            multiply(&mut mapped, &mut plain, (kind, factors));
            let is_shown = [0.0, -55.0].map(|degrees| {
                let [before, mapped, plain] =
                    [&before, &mapped, &plain].map(|own| own.clone().turned(degrees).middle(renderer));
                assert!(mapped.abs_diff_eq(plain, 0.01), "{kind:?}: {mapped}, and with factors {plain}");
                !mapped.abs_diff_eq(before, 0.011)
            });
            assert!(is_shown.contains(&true), "{kind:?} doesn't show");
        }
    });
}

#[test]
fn a_material_with_more_maps_than_there_are_texture_units_has_them_all() {
    with_renderer(|renderer| {
        let (mut mapped, mut plain) = (layered(false), layered(false));
        for &map in &FACTORS[..FACTORS.len() - 1] {
            multiply(&mut mapped, &mut plain, map);
        }
        let [mapped, plain] = [mapped, plain].map(|swatch| swatch.exposed(0.0).middle(renderer));
        assert_near(mapped, plain);
    });
}

#[test]
fn the_maps_of_directions_turn_their_own_layers() {
    with_renderer(|renderer| {
        let (to_the_right, sun) = ([218, 128, 218, 255], [1.0, 0.0, 0.02]);
        let coat = json!({"specular": {"specularFactor": 0}, "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}});
        let mut with_map = |kind: MapKind, material: Value, texel, sun| {
            let mut swatch = Swatch::of(material).with_sun(sun);
            let slot = json!({"index": swatch.texture(&[texel])});
            put(&mut swatch.json["materials"][0], &kind.property().keys(), slot).unwrap();
            swatch.middle(renderer).x
        };
        let coated = material(BLACK, 0.0, 1.0, coat);
        assert!(with_map(MapKind::ClearcoatNormal, coated.clone(), to_the_right, sun) > 0.9);
        assert!(with_map(MapKind::Normal, coated, to_the_right, sun) < 0.01);
        assert!((with_map(MapKind::Normal, matt(WHITE), to_the_right, [1.0, 0.0, 1.0]) - 1.0).abs() < 0.02);

        let brushed = material([0.2; 3], 1.0, 0.3, json!({"anisotropy": {"anisotropyStrength": 1}}));
        let [along, across, weak] = [[255, 128, 255, 255], [128, 255, 255, 255], [255, 128, 0, 255]]
            .map(|texel| with_map(MapKind::Anisotropy, brushed.clone(), texel, [1.0, 0.0, 1.0]));
        assert!(along > 0.3 && across.max(weak) < 0.03, "{along}, {across}, {weak}");
    });
}

#[test]
fn normals_are_reversed_on_back_faces_and_nowhere_else() {
    with_renderer(|renderer| {
        let mut swatch = Swatch::of(matt(WHITE));
        swatch.json["materials"][0]["doubleSided"] = json!(true);
        assert_near(swatch.clone().turned(180.0).with_sun([0.0, 0.0, 1.0]).middle(renderer), WHITE);
        swatch.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] =
            json!(swatch.accessor(3, &[0.8, 0.0, -0.6].repeat(4)));
        assert_near(swatch.with_sun([1.0, 0.0, 0.0]).middle(renderer), [0.8; 3]);
    });
}

#[test]
fn the_views_for_faults_show_each_value_as_it_is() {
    with_renderer(|renderer| {
        let mut swatch = Swatch::of(material([1.0, 0.2159, 0.0], 0.8, 1.0, json!({}))).exposed(3.0);
        let [finish, bumps] =
            [[51, 102, 255, 255], [218, 128, 218, 255]].map(|texel| json!({"index": swatch.texture(&[texel])}));
        swatch.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] =
            json!(swatch.accessor(4, &[1.0, 1.0, 0.0, 0.4].repeat(4)));
        let own = &mut swatch.json["materials"][0];
        own["pbrMetallicRoughness"]["metallicRoughnessTexture"] = finish.clone();
        for (key, value) in [
            ("occlusionTexture", finish),
            ("normalTexture", bumps),
            ("emissiveFactor", json!([0, 0, 1])),
            ("alphaMode", json!("BLEND")),
        ] {
            own[key] = value;
        }
        swatch.look.lighting.tone_mapping = ToneMapping::Neutral;
        for (shading, wanted) in [
            (Shading::BaseColor, [255, 128, 0]),
            (Shading::Metalness, [204; 3]),
            (Shading::Roughness, [102; 3]),
            (Shading::MappedNormals, [218, 128, 218]),
            (Shading::Occlusion, [51; 3]),
            (Shading::Emission, [0, 0, 255]),
            (Shading::Alpha, [102; 3]),
            (Shading::VertexColors, [255, 255, 0]),
        ] {
            swatch.look.shading = shading;
            let got = swatch.picture(renderer)[(SIDE / 2, SIDE / 2)].0;
            assert!(got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 1), "{shading:?}: {got:?}");
        }
        swatch.look.shading = Shading::Uv;
        let checker = swatch.picture(renderer);
        let [first, next, across, down] = [(4, 4), (11, 4), (56, 4), (4, 56)].map(|pixel| checker[pixel]);
        assert!(first[2].abs_diff(next[2]) > 40 && across[0] > 2 * first[0] && down[1] > 2 * first[1]);
    });
}
