//! Material libraries. A material is made, and its textures read, when a face first uses it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::parse::logical_lines;
use crate::formats::images::ImageDecoding;
use crate::formats::text::{self, Words};
use crate::formats::{Located, Reading, SideFiles};
use crate::scene::{AlphaMode, Image, MapKind, Material, MaterialId, Scene, TextureMap, Wrap};

/// One `newmtl`: the rest of each line, by its keyword in lower case.
struct Definition {
    lines: HashMap<String, String>,
    side_files: Rc<SideFiles>,
}

pub(super) struct Libraries<'a> {
    reading: &'a Reading<'a>,
    loaded: HashSet<String>,
    /// With a library lost, its materials being unknown is no further news.
    complete: bool,
    definitions: HashMap<String, Rc<Definition>>,
    made: HashMap<String, Option<MaterialId>>,
    decoding: ImageDecoding,
    images: HashMap<String, Option<Arc<Image>>>,
    unused_maps: BTreeSet<String>,
}

impl<'a> Libraries<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let (loaded, definitions, made, decoding, images, unused_maps) = Default::default();
        Self { reading, loaded, complete: true, definitions, made, decoding, images, unused_maps }
    }

    /// `names` is one name with spaces in it, or several names.
    pub fn load(&mut self, names: &str) {
        let names = names.trim_matches('"');
        let is_list = self.reading.side_files.find(names).is_err() && names.to_lowercase().matches(".mtl").count() > 1;
        for name in if is_list { names.split_whitespace().collect() } else { vec![names] } {
            if !self.loaded.insert(name.to_owned()) {
                continue;
            }
            match self
                .reading
                .side_files
                .find(name)
                .and_then(|found| Ok((found.read().at(|| name.to_owned())?, self.reading.side_files.beside(&found))))
            {
                Ok((bytes, side_files)) => self.define(&text::to_narrow(&bytes), &Rc::new(side_files)),
                Err(fault) => {
                    self.complete = false;
                    self.reading.warnings.add(format!("material library {}", fault.message));
                }
            }
        }
    }

    fn define(&mut self, content: &[u8], side_files: &Rc<SideFiles>) {
        let mut found: Vec<(String, HashMap<_, _>)> = Vec::new();
        for (_, line) in logical_lines(content) {
            let mut words = Words(&line);
            match (text::string(words.next().unwrap_or_default()).to_lowercase(), found.last_mut()) {
                (keyword, _) if keyword == "newmtl" => found.push((words.rest(), HashMap::new())),
                (keyword, Some((_, lines))) => _ = lines.insert(keyword, words.rest()),
                _ => {}
            }
        }
        for (name, lines) in found {
            self.definitions
                .entry(name)
                .or_insert_with(|| Rc::new(Definition { lines, side_files: side_files.clone() }));
        }
    }

    pub fn material(&mut self, name: &str, scene: &mut Scene) -> Option<MaterialId> {
        if let Some(&made) = self.made.get(name) {
            return made;
        }
        let in_any_case = || {
            self.definitions
                .iter()
                .filter(|(other, _)| other.eq_ignore_ascii_case(name))
                .min_by_key(|(other, _)| *other)
        };
        let made =
            match self.definitions.get_key_value(name).or_else(in_any_case).map(|(_, definition)| definition.clone()) {
                Some(definition) => Some(scene.add_material(self.make(name, &definition))),
                None if matches!(name, "" | "(null)" | "None") => None,
                None => {
                    if self.complete && !self.loaded.is_empty() {
                        self.reading.warnings.add(format!("material \"{name}\" is in no material library"));
                    }
                    Some(scene.add_material(Material::plain(name, Vec3::splat(0.6))))
                }
            };
        self.made.insert(name.to_owned(), made);
        made
    }

    pub fn unkept(self) -> Vec<String> {
        let maps: Vec<_> = self.unused_maps.into_iter().collect();
        (!maps.is_empty()).then(|| format!("the MTL textures {}", maps.join(", "))).into_iter().collect()
    }

    fn make(&mut self, name: &str, definition: &Definition) -> Material {
        let numbers = |keyword: &str| {
            let words = Words(definition.lines.get(keyword).map_or("", String::as_str).as_bytes());
            words
                .filter_map(text::number)
                .map(|value| value as f32)
                .filter(|value| value.is_finite())
                .collect::<Vec<_>>()
        };
        let share = |keyword: &str| numbers(keyword).first().map(|value| value.clamp(0.0, 1.0));
        let color = |keyword: &str| match numbers(keyword)[..] {
            [red, green, blue, ..] => Some(Vec3::new(red, green, blue).max(Vec3::ZERO)),
            [grey, ..] => Some(Vec3::splat(grey.max(0.0))),
            [] => None,
        };
        let mut material = Material::plain(name, color("kd").unwrap_or(Vec3::splat(0.6)).min(Vec3::ONE));
        // Some exporters write Tr as an opacity, so a lone "Tr 1" means solid.
        let alpha = share("d").or(share("tr").filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear)).unwrap_or(1.0);
        let from_shininess = numbers("ns").first().map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
        material.roughness = share("pr").or(from_shininess).unwrap_or(material.roughness);
        material.metallic = share("pm").unwrap_or(0.0);
        let glow = color("ke").unwrap_or_default();
        material.emissive_strength = glow.max_element().max(1.0);
        material.emissive = glow / material.emissive_strength;
        material.alpha_mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };

        let known = ["map_kd", "map_d", "map_ke", "map_pr", "map_pm", "norm", "map_bump", "bump"];
        let is_map =
            |keyword: &&String| keyword.starts_with("map_") || ["disp", "decal", "refl"].contains(&keyword.as_str());
        self.unused_maps.extend(
            definition.lines.keys().filter(is_map).filter(|keyword| !known.contains(&keyword.as_str())).cloned(),
        );
        let [mut base, cutout, emissive, rough, metal, norm, map_bump, bump] =
            known.map(|keyword| self.map(definition, keyword));
        // A texture replaces its factor: many files leave Kd black or grey beside one.
        material.base_color = if base.is_some() { Vec3::ONE } else { material.base_color.truncate() }.extend(alpha);
        if let Some(cutout) = cutout {
            let has_alpha = cutout.image.pixels.pixels().any(|texel| texel[3] < 255);
            if !(has_alpha && base.as_ref().is_some_and(|base| base.image == cutout.image)) {
                base = combine(&base, &Some(cutout), |color, mask| {
                    Rgba([color[0], color[1], color[2], mask[if has_alpha { 3 } else { 0 }]])
                });
            }
            material.alpha_mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Mask(0.5) };
        }
        material.roughness = if rough.is_some() { 1.0 } else { material.roughness };
        material.metallic = if metal.is_some() { 1.0 } else { material.metallic };
        material.emissive = if emissive.is_some() && glow == Vec3::ZERO { Vec3::ONE } else { material.emissive };
        let bump = map_bump.or(bump);
        if bump.as_ref().is_some_and(|map| !is_normal_map(&map.image.pixels)) {
            self.unused_maps.insert("bump".into());
        }
        material.maps[MapKind::BaseColor as usize] = base;
        material.maps[MapKind::Emissive as usize] = emissive;
        material.maps[MapKind::Normal as usize] = norm.or(bump.filter(|map| is_normal_map(&map.image.pixels)));
        material.maps[MapKind::MetallicRoughness as usize] =
            combine(&rough, &metal, |rough, metal| Rgba([255, rough[0], metal[0], 255]));
        material
    }

    fn map(&mut self, definition: &Definition, keyword: &str) -> Option<TextureMap> {
        let mut words = Words(definition.lines.get(keyword)?.as_bytes());
        let (mut scale, mut offset, mut clamp) = (Vec2::ONE, Vec2::ZERO, false);
        loop {
            let mut ahead = words.clone();
            let option = ahead.next()?;
            let mut values = Vec::new();
            match option {
                b"-s" | b"-o" | b"-t" | b"-mm" | b"-bm" | b"-boost" | b"-texres" => {
                    let most = match option {
                        b"-s" | b"-o" | b"-t" => 3,
                        b"-mm" => 2,
                        _ => 1,
                    };
                    while let Some(value) = ahead.clone().next().and_then(text::number).filter(|_| values.len() < most)
                    {
                        values.push(if (value as f32).is_finite() { value as f32 } else { 1.0 });
                        ahead.next();
                    }
                }
                b"-clamp" => clamp = ahead.next() == Some(b"on"),
                b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = ahead.next(),
                _ => break,
            }
            let pair = |default: f32| Vec2::from_array([0, 1].map(|i| values.get(i).copied().unwrap_or(default)));
            (scale, offset) =
                (if option == b"-s" { pair(1.0) } else { scale }, if option == b"-o" { pair(0.0) } else { offset });
            words = ahead;
        }
        let name = words.rest().trim_matches('"').to_owned();
        let key =
            definition.side_files.find(&name).map_or_else(|_| name.clone(), |found| found.path.display().to_string());
        let load = || {
            self.decoding
                .load(&definition.side_files, &name)
                .map_err(|fault| self.reading.warnings.add(format!("texture {}", fault.message)))
                .ok()
        };
        let mut map = TextureMap::of(self.images.entry(key).or_insert_with(load).clone()?);
        // The options count v from the bottom; meshes hold it from the top.
        map.transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        map.sampler.wrap = [if clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        Some(map)
    }
}

/// Exporters put both height maps and normal maps under "bump". Only the latter are blue.
fn is_normal_map(pixels: &RgbaImage) -> bool {
    let bluish = |texel: &&Rgba<u8>| u16::from(texel[2]) > u16::from(texel[0].min(texel[1])) + 40;
    pixels.pixels().step_by(97).filter(bluish).count() * 2 > pixels.pixels().step_by(97).count()
}

/// One texture out of two, at the size of the larger. One that is missing counts as white.
fn combine(
    first: &Option<TextureMap>,
    second: &Option<TextureMap>,
    mix: impl Fn(Rgba<u8>, Rgba<u8>) -> Rgba<u8>,
) -> Option<TextureMap> {
    let larger = first.iter().chain(second).max_by_key(|map| map.image.pixels.len())?;
    let (width, height) = larger.image.pixels.dimensions();
    let sample = |map: &Option<TextureMap>, x: u32, y: u32| {
        let pixels = map.as_ref().map(|map| &map.image.pixels);
        pixels.map_or(Rgba([255; 4]), |pixels| {
            *pixels.get_pixel(x * pixels.width() / width, y * pixels.height() / height)
        })
    };
    let pixels = RgbaImage::from_fn(width, height, |x, y| mix(sample(first, x, y), sample(second, x, y)));
    let outside = first.iter().chain(second).find_map(|map| map.image.outside.clone());
    Some(TextureMap {
        image: Arc::new(Image { name: larger.image.name.clone(), pixels, encoded: None, outside }),
        ..larger.clone()
    })
}
