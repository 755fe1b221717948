//! Material libraries. A material is made, and its textures read, when a face first uses it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use image::Rgba;

use super::maps::{MapStatement, combine, is_normal_map, with_opacity};
use super::parse::logical_lines;
use crate::formats::images::ImageDecoding;
use crate::formats::text::{self, Words};
use crate::formats::{Located, Reading, SideFiles};
use crate::scene::{AlphaMode, Image, MapKind, Material, MaterialId, MaterialLibraries, Scene, TextureMap};

const FACTORS: [&str; 8] = ["kd", "ke", "ns", "d", "tr", "pr", "pm", "illum"];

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
    /// Each `mtllib` as it was written.
    statements: Vec<String>,
    /// The statements that no material holds.
    unused: BTreeSet<String>,
}

impl<'a> Libraries<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let (loaded, definitions, made, decoding, images, statements, unused) = Default::default();
        Self { reading, loaded, complete: true, definitions, made, decoding, images, statements, unused }
    }

    /// `names` is one name with spaces in it, or several names.
    pub fn load(&mut self, names: &str) {
        self.statements.push(names.to_owned());
        let names = file_name(names, &self.reading.side_files);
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
                    self.unused.insert(format!("mtllib {name}"));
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
        let name = if self.definitions.contains_key(name) || !self.definitions.contains_key(without_comment(name)) {
            name
        } else {
            without_comment(name)
        };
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

    pub fn finish(self, scene: &Scene) -> MaterialLibraries {
        let unused: Vec<_> = self.unused.into_iter().take(20).collect();
        let unkept = (!unused.is_empty()).then(|| format!("the MTL statements {}", unused.join(", ")));
        MaterialLibraries { statements: self.statements, materials: scene.materials.clone(), unkept }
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
        // A statement that says "none" loses nothing, and `illum` is written anew.
        let is_lost = |keyword: &&String| {
            let is_read = known.contains(&keyword.as_str()) || FACTORS.contains(&keyword.as_str());
            let says_none = !keyword.starts_with("map_")
                && numbers(keyword).iter().all(|&value| value == 0.0)
                && !numbers(keyword).is_empty();
            keyword.starts_with(char::is_alphabetic) && !is_read && !says_none
        };
        self.unused.extend(definition.lines.keys().filter(is_lost).cloned());
        let [mut base, cutout, emissive, rough, metal, norm, map_bump, bump] =
            known.map(|keyword| self.map(definition, keyword));
        // A texture replaces its factor: many files leave Kd black or grey beside one.
        material.base_color = if base.is_some() { Vec3::ONE } else { material.base_color.truncate() }.extend(alpha);
        if let Some(opacity) = cutout {
            let mode;
            (base, mode) = with_opacity(base, opacity);
            material.alpha_mode = if alpha < 1.0 { AlphaMode::Blend } else { mode };
        }
        material.roughness = if rough.is_some() { 1.0 } else { material.roughness };
        material.metallic = if metal.is_some() { 1.0 } else { material.metallic };
        material.emissive = if emissive.is_some() && glow == Vec3::ZERO { Vec3::ONE } else { material.emissive };
        let bump = map_bump.or(bump);
        if bump.as_ref().is_some_and(|map| !is_normal_map(&map.image.pixels)) {
            self.unused.insert("bump".into());
        }
        material.maps[MapKind::BaseColor as usize] = base;
        material.maps[MapKind::Emissive as usize] = emissive;
        material.maps[MapKind::Normal as usize] = norm.or(bump.filter(|map| is_normal_map(&map.image.pixels)));
        material.maps[MapKind::MetallicRoughness as usize] =
            combine(&rough, &metal, |rough, metal| Rgba([255, rough[0], metal[0], 255]));
        material
    }

    fn map(&mut self, definition: &Definition, keyword: &str) -> Option<TextureMap> {
        let (statement, side_files) = (MapStatement::parse(definition.lines.get(keyword)?)?, &definition.side_files);
        let name = file_name(&statement.name, side_files);
        let key = side_files.find(name).map_or_else(|_| name.to_owned(), |found| found.path.display().to_string());
        let image =
            self.images.entry(key).or_insert_with(|| self.decoding.load(side_files, name, &self.reading.warnings));
        if image.is_none() {
            self.unused.insert(format!("{keyword} {name}"));
        }
        Some(statement.with_image(image.clone()?))
    }
}

/// A name may hold a "#", so what follows one counts as a comment only where the whole name finds nothing.
fn without_comment(name: &str) -> &str {
    name.split_once(" #").or(name.split_once("\t#")).map_or(name, |(name, _)| name.trim_end())
}

fn file_name<'a>(written: &'a str, side_files: &SideFiles) -> &'a str {
    let whole = written.trim_matches('"');
    if side_files.find(whole).is_ok() { whole } else { without_comment(written).trim_matches('"') }
}
