//! What a triangle's paint comes to: a material, and a colour or a place in a texture for each corner.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::model::{Index, Key, id_in, numbers_in};
use super::package::{Package, resolve};
use super::rows::Paint;
use crate::formats::images::ImageBudget;
use crate::formats::text::quoted;
use crate::formats::text::xml::Element;
use crate::formats::{Error, Located, Reading};
use crate::scene::{
    AlphaMode, Image, ImageContent, MapKind, Material, MaterialId, Provenance, Sampler, SceneData, TextureMap, Wrap,
    linear_from_srgb, srgb_from_linear,
};

/// In a group of more colours than this, they are vertex colours even where each triangle has just one.
const MOST_MATERIALS: usize = 32;

pub(super) const WRAPS: [(&str, Wrap); 4] =
    [("wrap", Wrap::Repeat), ("mirror", Wrap::Mirror), ("clamp", Wrap::Clamp), ("none", Wrap::Clamp)];

fn color_of(element: &Element, name: &str) -> Result<Vec4, Error> {
    let text = element.get(name).unwrap_or_default().trim();
    let digits = text.trim_start_matches('#');
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| matches!(digits.len(), 6 | 8));
    let number = number.ok_or_else(|| Error::new(format!("{} is not a colour", quoted(text.as_bytes()))))?;
    let [red, green, blue, alpha] =
        if digits.len() == 6 { number << 8 } else { number }.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    // Some exporters write an alpha of zero for what is opaque, and no print is invisible.
    Ok(Vec3::new(red, green, blue).map(linear_from_srgb).extend(if alpha == 0.0 { 1.0 } else { alpha }))
}

pub(super) fn color_text(linear: Vec4) -> String {
    let bytes =
        linear.truncate().map(srgb_from_linear).extend(linear.w).to_array().map(|share| (share * 255.0).round() as u8);
    format!("#{:08X}", u32::from_be_bytes(bytes))
}

enum Group {
    /// Base materials, with their names.
    Named(Vec<(String, Vec4)>),
    Colors(Vec<Vec4>),
    /// The id of a texture, and places in it.
    Texture(u32, Vec<Vec2>),
    /// The ids of other groups, and for each entry its place in each of those.
    Layers(Vec<u32>, Vec<Vec<f64>>),
}

#[derive(Default)]
pub(super) struct Look {
    pub material: Option<MaterialId>,
    pub colors: Option<[Vec4; 3]>,
    pub uvs: Option<[Vec2; 3]>,
}

pub(super) struct Resources<'a> {
    index: &'a Index<'a>,
    package: &'a Package,
    reading: &'a Reading<'a>,
    budget: ImageBudget,
    groups: FxHashMap<Key, Arc<Group>>,
    /// By their group and their place in it, or by their texture.
    materials: FxHashMap<(Key, usize), Option<MaterialId>>,
    /// See [`super::Remembered`].
    pub colors: Vec<Option<(Key, usize)>>,
    pub images: Vec<(Arc<Image>, String)>,
}

fn entry<T>(entries: &[T], place: u32, group: Key) -> Result<&T, Error> {
    let count = entries.len();
    entries
        .get(place as usize)
        .ok_or_else(|| Error::new(format!("index {place} is out of range: the group {} has {count} entries", group.id)))
}

impl<'a> Resources<'a> {
    pub fn new(index: &'a Index, package: &'a Package, reading: &'a Reading) -> Self {
        let (budget, groups, materials, colors, images) = Default::default();
        Self { index, package, reading, budget, groups, materials, colors, images }
    }

    fn group(&mut self, key: Key) -> Result<Arc<Group>, Error> {
        if let Some(known) = self.groups.get(&key) {
            return Ok(known.clone());
        }
        let element = self.index.resource(key)?;
        let group = Arc::new(self.read_group(key, element).at(|| format!("the resource {}", key.id))?);
        Ok(self.groups.entry(key).or_insert(group).clone())
    }

    fn read_group(&self, key: Key, element: &Element) -> Result<Group, Error> {
        let bases = |group: &Element| -> Result<Vec<_>, Error> {
            group
                .children("base")
                .map(|base| Ok((base.get("name").unwrap_or_default().to_owned(), color_of(base, "displaycolor")?)))
                .collect()
        };
        let lists = |name, attribute| {
            element.children(name).map(|own| numbers_in(own, attribute)).collect::<Result<Vec<_>, _>>()
        };
        Ok(if element.is("basematerials") {
            Group::Named(bases(element)?)
        } else if element.is("colorgroup") {
            Group::Colors(element.children("color").map(|own| color_of(own, "color")).collect::<Result<_, _>>()?)
        } else if element.is("texture2dgroup") {
            let first = |list: Vec<f64>| list.first().copied().unwrap_or(0.0);
            let uvs = lists("tex2coord", "u")?.into_iter().zip(lists("tex2coord", "v")?);
            Group::Texture(
                id_in(element, "texid")?,
                uvs.map(|(u, v)| Vec2::new(first(u) as f32, (1.0 - first(v)) as f32)).collect(),
            )
        } else if element.is("compositematerials") {
            let base = Key { id: id_in(element, "matid")?, ..key };
            let (all, places) = (bases(self.index.resource(base)?)?, numbers_in(element, "matindices")?);
            let colors: Vec<_> =
                places.iter().map(|&place| Ok(entry(&all, place as u32, base)?.1)).collect::<Result<_, Error>>()?;
            let mix = |shares: Vec<f64>| {
                let sum: Vec4 = colors.iter().zip(&shares).map(|(&color, &share)| color * share as f32).sum();
                Some(sum / shares.iter().take(colors.len()).sum::<f64>() as f32)
                    .filter(|own| own.is_finite())
                    .unwrap_or(Vec4::ONE)
            };
            Group::Colors(
                lists("composite", "values")?
                    .into_iter()
                    .map(mix)
                    .map(|own| own.clamp(Vec4::ZERO, Vec4::ONE))
                    .collect(),
            )
        } else if element.is("multiproperties") {
            Group::Layers(
                numbers_in(element, "pids")?.into_iter().take(16).map(|id| id as u32).collect(),
                lists("multi", "pindices")?,
            )
        } else {
            return Err(Error::new("it is no group of materials, colours or texture coordinates"));
        })
    }

    pub fn look(&mut self, part: usize, paint: Paint, scene: &mut SceneData) -> Result<Look, Error> {
        let key = Key { part, id: paint.group };
        let group = self.group(key)?;
        let Group::Layers(ids, entries) = &*group else { return self.layer(key, &group, paint, scene) };
        // The topmost layer that has a texture shows, or else the topmost.
        let mut top = Look::default();
        for (layer, &id) in ids.iter().enumerate() {
            let place = |corner: usize| {
                Ok::<_, Error>(entry(entries, paint.places[corner], key)?.get(layer).map_or(0, |&place| place as u32))
            };
            let (paint, group) =
                (Paint { group: id, places: [place(0)?, place(1)?, place(2)?] }, self.group(Key { part, id })?);
            if top.uvs.is_none() || matches!(*group, Group::Texture(..)) {
                top = self.layer(Key { part, id }, &group, paint, scene)?;
            }
        }
        Ok(top)
    }

    fn layer(&mut self, key: Key, group: &Group, paint: Paint, scene: &mut SceneData) -> Result<Look, Error> {
        fn corners<T: Copy>(entries: &[T], paint: Paint, key: Key) -> Result<[T; 3], Error> {
            let [a, b, c] = paint.places.map(|place| entry(entries, place, key).copied());
            Ok([a?, b?, c?])
        }
        let first = paint.places[0];
        let (name, color) = match group {
            Group::Named(bases) => entry(bases, first, key).map(|(name, color)| (Some(name), *color))?,
            Group::Colors(colors) if paint.is_flat() && colors.len() <= MOST_MATERIALS => {
                (None, *entry(colors, first, key)?)
            }
            Group::Colors(colors) => return Ok(Look { colors: Some(corners(colors, paint, key)?), ..Look::default() }),
            Group::Texture(id, uvs) => {
                let material = self.textured(Key { id: *id, ..key }, scene)?;
                return Ok(Look { material, uvs: Some(corners(uvs, paint, key)?), colors: None });
            }
            Group::Layers(..) => {
                return Err(Error::new(format!("the layers of the resource {} are themselves a layer", key.id)));
            }
        };
        let material = *self.materials.entry((key, first as usize)).or_insert_with(|| {
            let alpha_mode = if color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
            let material = Material { base_color: color, alpha_mode, ..Material::plain(Vec3::ONE) };
            let is_stated = self.index.resource(key).is_ok_and(|group| !group.is("compositematerials"));
            self.colors.push(is_stated.then_some((key, first as usize)));
            Some(scene.add_material(name.map_or(&color_text(color)[..7], String::as_str), material, Provenance::New))
        });
        Ok(Look { material, ..Look::default() })
    }

    fn textured(&mut self, key: Key, scene: &mut SceneData) -> Result<Option<MaterialId>, Error> {
        if let Some(&known) = self.materials.get(&(key, usize::MAX)) {
            return Ok(known);
        }
        let element = self.index.resource(key)?;
        let path = resolve(&self.index.parts[key.part].name, element.get("path").unwrap_or_default())?;
        let name = path.rsplit('/').next().unwrap_or_default();
        let known = self.images.iter().find(|(_, own)| *own == path).map(|(image, _)| Ok(image.clone()));
        let image = known.unwrap_or_else(|| self.budget.admit(name, ImageContent::Embedded(self.package.read(&path)?)));
        let image = image
            .map_err(|error| self.reading.warnings.add(format!("texture {name} can't be read: {}", error.message)))
            .ok();
        let material = image.map(|image| {
            let wrap =
                |name| WRAPS.iter().find(|(word, _)| element.get(name) == Some(word)).map_or(Wrap::Repeat, |own| own.1);
            let mut material = Material::plain(Vec3::ONE);
            let sampler = Sampler { wrap: ["tilestyleu", "tilestylev"].map(wrap), ..Sampler::default() };
            material.maps[MapKind::BaseColor as usize] = Some(TextureMap { sampler, ..TextureMap::of(image.clone()) });
            self.images.push((image, path.clone()));
            self.colors.push(None);
            scene.add_material(name.rsplit_once('.').map_or(name, |(stem, _)| stem), material, Provenance::New)
        });
        Ok(*self.materials.entry((key, usize::MAX)).or_insert(material))
    }
}
