//! What other drivers need: shaders that keep to the standard, and a picture whatever they refuse.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use super::swatch::{SIDE, Swatch, material};
use super::with_renderer;
use crate::formats::tests::Folder;
use crate::render::gpu::programs::{Shader, header};
use crate::render::{BuiltIn, Environment};

#[test]
fn whatever_the_driver_refuses_there_is_a_picture_and_a_notice() {
    let extensions = json!({"clearcoat": {"clearcoatFactor": 1}, "transmission": {"transmissionFactor": 0.2}});
    let floor = json!({"translation": [0, 0, -1]});
    let mut swatch = Swatch::of(material([1.0, 0.0, 0.0], 0.0, 0.5, extensions))
        .with_square(material([1.0; 3], 0.0, 0.5, json!({})), floor)
        .with_sun([0.0, 1.0, 1.0]);
    swatch.environment = Environment::BuiltIn(BuiltIn::Overcast);
    swatch.look.lighting.effects.occlusion = true;
    let refusals = [
        "RGBA16F",
        "MULTISAMPLED",
        "Occlusion",
        "Blur",
        "Caster",
        "SHADOWS",
        "Backdrop",
        "GROUND_SHADOW",
        "CLEARCOAT",
        "LIT",
    ];
    for refused in refusals {
        with_renderer(|renderer| {
            renderer.resources.gpu.refused = vec![refused];
            let [red, green, ..] =
                renderer.picture(&swatch.frame_of(&swatch.document())).unwrap()[(SIDE / 2, SIDE / 2)].0;
            assert!(red > 150 && green < 100, "{refused}: {red}, {green}");
            assert!(renderer.take_notices().any(|notice| notice.contains("since the graphics driver")), "{refused}");
        });
    }
}

/// The names that a shader's conditions ask about, and that it doesn't define itself.
fn features_of(shader: Shader) -> Vec<&'static str> {
    let lines = || shader.sources().into_iter().flat_map(str::lines);
    let words = |line: &'static str| line.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_');
    let own: Vec<_> =
        lines().filter_map(|line| words(line.strip_prefix("#define ")?).next()).chain(["MAPS", "OWN_UNITS"]).collect();
    let asked = lines().filter(|line| line.starts_with("#if") || line.starts_with("#elif")).flat_map(words);
    Vec::from_iter(asked.filter(|word| !word.is_empty() && !own.contains(word)).collect::<BTreeSet<_>>())
}

/// Every set of a few features. Of many: none, all, each alone, all but each, and random sets, which are enough to
/// have nearly any four of them on and off in every way.
fn variants(features: &[&'static str]) -> Vec<Vec<&'static str>> {
    let count = features.len();
    let mut sets: Vec<Vec<bool>> = if count <= 7 {
        (0..1_u32 << count).map(|bits| (0..count).map(|bit| bits >> bit & 1 == 1).collect()).collect()
    } else {
        let around =
            |usual: bool| (0..=count).map(move |odd| (0..count).map(|index| usual != (index == odd)).collect());
        around(false).chain(around(true)).collect()
    };
    let random = &mut Rng::with_seed(1);
    sets.extend((0..if count <= 7 { 0 } else { 150 }).map(|_| (0..count).map(|_| random.bool()).collect()));
    let chosen = |set: Vec<bool>| {
        let mut chosen: Vec<_> =
            features.iter().zip(set).filter(|(_, is_on)| *is_on).map(|(feature, _)| *feature).collect();
        // The base colour's map is always the first.
        chosen.sort_by_key(|&feature| feature != "BASE_COLOR_MAP");
        chosen
    };
    sets.into_iter().map(chosen).collect()
}

#[test]
fn the_variants_of_every_shader_pass_khronoss_validator() {
    if Command::new("glslangValidator").arg("--version").output().is_err() {
        assert!(std::env::var_os("RAYPICK_TEST_ALL").is_none(), "glslangValidator is missing");
        return eprintln!("skipped: glslangValidator is missing");
    }
    let surface = features_of(Shader::Surface);
    let of_materials = crate::render::material::EXTENSIONS.iter().map(|(feature, _)| feature);
    assert!(of_materials.chain(&crate::render::material::MAPS).all(|feature| surface.contains(feature)));
    let all = Shader::ALL
        .into_iter()
        .flat_map(|shader| variants(&features_of(shader)).into_iter().map(move |set| (shader, set)));
    all.collect::<Vec<_>>().par_iter().for_each(|(shader, features)| {
        let (folder, names) = (Folder::new(), ["shader.vert", "shader.frag"]);
        for (name, source) in names.into_iter().zip(shader.sources()) {
            folder.write(name, header(features) + source);
        }
        let output =
            Command::new("glslangValidator").arg("-l").args(names.map(|name| folder.path(name))).output().unwrap();
        assert!(output.status.success(), "{shader:?} with {features:?}: {}", String::from_utf8_lossy(&output.stdout));
    });
}
