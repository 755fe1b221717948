//! Material libraries. A material is made, and its textures read, when a face first uses it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use encoding_rs::Encoding;
use glam::Vec3;

use super::maps::{MapStatement, is_map};
use super::parse::logical_lines;
use crate::formats::images::ImageBudget;
use crate::formats::images::maps::{combine, is_normal_map, with_opacity};
use crate::formats::text::encoding;
use crate::formats::text::{self, Words};
use crate::formats::{Error, Located, Reading, SideFiles};
use crate::scene::{AlphaMode, Image, MapKind, Material, MaterialId, Mix, Provenance, Role, SceneData, TextureMap};

/// The library that defines a material, if one does, and the name that it has there.
type DefinedIn = Option<(usize, String)>;

const FACTORS: [&str; 8] = ["kd", "ke", "ns", "d", "tr", "pr", "pm", "illum"];

/// One `newmtl`: the rest of each line, by its keyword in lower case.
struct Definition {
    lines: HashMap<String, String>,
    side_files: Rc<SideFiles>,
    /// Its place among those that were found.
    library: usize,
}

pub(super) struct Libraries<'a> {
    reading: &'a Reading<'a>,
    loaded: HashSet<String>,
    /// With a library lost, its materials being unknown is no further news.
    complete: bool,
    definitions: HashMap<String, Rc<Definition>>,
    made: HashMap<String, MaterialId>,
    budget: ImageBudget,
    images: HashMap<PathBuf, Option<Arc<Image>>>,
    /// That of the OBJ file.
    encoding: &'static Encoding,
    found: Vec<String>,
    /// For each material of the scene, the library and the name of its definition.
    defined_in: Vec<DefinedIn>,
    /// The statements that no material holds.
    unused: BTreeSet<String>,
}

impl<'a> Libraries<'a> {
    pub fn new(reading: &'a Reading, encoding: &'static Encoding) -> Self {
        let (loaded, definitions, made, budget, images, found, defined_in, unused) = Default::default();
        Self { reading, loaded, complete: true, definitions, made, budget, images, encoding, found, defined_in, unused }
    }

    /// `names` is one name with spaces in it, or several names.
    pub fn load(&mut self, names: &str) {
        let side_files = self.reading.side_files.named_in(self.encoding);
        let names = file_name(names, &side_files, Role::Library);
        let is_list =
            side_files.find(names, Role::Library).is_err() && names.to_lowercase().matches(".mtl").count() > 1;
        for name in if is_list { names.split_whitespace().collect() } else { vec![names] } {
            if self.loaded.insert(name.to_owned())
                && let Err(error) = self.load_one(name, &side_files)
            {
                self.complete = false;
                self.unused.insert(format!("mtllib {name}"));
                self.reading.warnings.add(format!("material library {}", error.message));
            }
        }
    }

    fn load_one(&mut self, name: &str, side_files: &SideFiles) -> Result<(), Error> {
        let file = side_files.find_or_miss(name, Role::Library, None)?;
        let content = encoding::decode_beside(&file.read().at(|| name.to_owned())?, self.encoding);
        let side_files = Rc::new(side_files.of_library(name, &file).named_in(content.encoding));
        let mut materials: Vec<(String, HashMap<_, _>)> = Vec::new();
        for (_, line) in logical_lines(&content.utf8) {
            let (keyword, rest) = statement_of(&line);
            // A save into another folder brings along the pictures that raypick doesn't show too.
            if let Some(picture) = picture_name(&keyword, &rest, &side_files) {
                _ = side_files.find(&picture, Role::Picture);
            }
            match materials.last_mut() {
                _ if keyword == "newmtl" => materials.push((rest, HashMap::new())),
                Some((_, lines)) => _ = lines.insert(keyword, rest),
                None => {}
            }
        }
        let library = self.found.len();
        for (name, lines) in materials {
            let definition = || Rc::new(Definition { lines, side_files: side_files.clone(), library });
            self.definitions.entry(name).or_insert_with(definition);
        }
        self.found.push(name.to_owned());
        Ok(())
    }

    /// `has_colors` says that the file has vertex colours, which a stand-in for a lost material must not darken.
    pub fn material(&mut self, name: &str, has_colors: bool, scene: &mut SceneData) -> Option<MaterialId> {
        let name = if self.definitions.contains_key(name) || !self.definitions.contains_key(without_comment(name)) {
            name
        } else {
            without_comment(name)
        };
        if let Some(&made) = self.made.get(name) {
            return Some(made);
        }
        let in_any_case = || {
            self.definitions
                .iter()
                .filter(|(other, _)| other.eq_ignore_ascii_case(name))
                .min_by_key(|(other, _)| *other)
        };
        let defined = self.definitions.get_key_value(name).or_else(in_any_case);
        let defined = defined.map(|(name, definition)| (name.clone(), definition.clone()));
        let material = match &defined {
            Some((_, definition)) => self.make(definition),
            None if matches!(name, "" | "(null)" | "None") => return None,
            None => {
                if self.complete && !self.loaded.is_empty() {
                    self.reading.warnings.add(format!("material \"{name}\" is in no material library"));
                }
                Material::plain(Vec3::splat(if has_colors { 1.0 } else { 0.6 }))
            }
        };
        let origin = self.reading.origin(scene.materials.len());
        let made = scene.add_material(name, material, Provenance::Original(origin));
        self.defined_in.push(defined.map(|(name, definition)| (definition.library, name)));
        self.made.insert(name.to_owned(), made);
        Some(made)
    }

    /// The libraries that were found, where each material is defined, and what of them no material holds.
    pub fn finish(self) -> (Vec<String>, Vec<DefinedIn>, Option<String>) {
        let unused: Vec<_> = self.unused.into_iter().take(20).collect();
        let unread = (!unused.is_empty()).then(|| format!("the MTL statements {}", unused.join(", ")));
        (self.found, self.defined_in, unread)
    }

    fn make(&mut self, definition: &Definition) -> Material {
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
        let mut material = Material::plain(color("kd").unwrap_or(Vec3::splat(0.6)).min(Vec3::ONE));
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
        let bump = map_bump.map(|map| (map, "map_bump")).or(bump.map(|map| (map, "bump")));
        let has_bump = bump.is_some();
        let bump = bump.filter(|(map, _)| map.image.decode().is_ok_and(|pixels| is_normal_map(&pixels)));
        if has_bump && bump.is_none() {
            self.unused.insert("bump".into());
        }
        if let Some((map, keyword)) = norm.map(|map| (map, "norm")).or(bump) {
            material.maps[MapKind::Normal as usize] = Some(map);
            material.normal_scale = MapStatement::parse(&definition.lines[keyword]).map_or(1.0, |map| map.strength);
        }
        material.maps[MapKind::BaseColor as usize] = base;
        material.maps[MapKind::Emissive as usize] = emissive;
        material.maps[MapKind::MetallicRoughness as usize] = combine(Mix::RoughnessAndMetal, [rough, metal]);
        material
    }

    fn map(&mut self, definition: &Definition, keyword: &str) -> Option<TextureMap> {
        let (statement, side_files) = (MapStatement::parse(definition.lines.get(keyword)?)?, &definition.side_files);
        let name = file_name(&statement.name, side_files, Role::Picture);
        let key = side_files.find(name, Role::Picture).map_or_else(|_| name.into(), |file| file.state().path);
        let image =
            self.images.entry(key).or_insert_with(|| self.budget.load(side_files, name, &self.reading.warnings));
        if image.is_none() {
            self.unused.insert(format!("{keyword} {name}"));
        }
        Some(statement.with_image(image.clone()?))
    }
}

/// A line's keyword in lower case, and the rest of it.
pub(super) fn statement_of(line: &[u8]) -> (String, String) {
    let mut words = Words(line);
    (String::from_utf8_lossy(words.next().unwrap_or_default()).to_lowercase(), words.rest())
}

/// The name of the picture, if the statement names one.
pub(super) fn picture_name(keyword: &str, rest: &str, side_files: &SideFiles) -> Option<String> {
    let statement = MapStatement::parse(rest).filter(|_| is_map(keyword))?;
    Some(file_name(&statement.name, side_files, Role::Picture).to_owned())
}

/// A name may hold a "#", so what follows one counts as a comment only where the whole name finds nothing.
fn without_comment(name: &str) -> &str {
    name.split_once(" #").or(name.split_once("\t#")).map_or(name, |(name, _)| name.trim_end())
}

fn file_name<'a>(written: &'a str, side_files: &SideFiles, role: Role) -> &'a str {
    let whole = written.trim_matches('"');
    if side_files.find(whole, role).is_ok() { whole } else { without_comment(written).trim_matches('"') }
}
