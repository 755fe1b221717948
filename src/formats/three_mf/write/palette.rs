//! The materials, colours and textures that a save adds to one model part, or changes in it.

use std::hash::Hash;
use std::sync::Arc;

use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::super::Remembered;
use super::super::model::{Key, MATERIALS, Part, index_in};
use super::super::package::{Package, resolve};
use super::super::resources::{WRAPS, color_text};
use super::super::rows::Paint;
use crate::formats::plain_name;
use crate::formats::text::xml::Element;
use crate::formats::{Error, images};
use crate::scene::{AlphaMode, Image, MapKind, Material, MaterialId, Mesh, Scene, TextureMap, Wrap, linear_from_color};

/// Hands out the ids that no resource has.
pub(super) struct Ids(pub u32);

impl Ids {
    pub fn next(&mut self) -> u32 {
        self.0 = self.0.saturating_add(1);
        self.0
    }
}

/// Its id, and its entries with their places.
struct Group<T>(Option<u32>, FxHashMap<T, u32>);

impl<T: Eq + Hash> Group<T> {
    fn new() -> Self {
        Self(None, FxHashMap::default())
    }

    fn paint(&mut self, entries: [T; 3], ids: &mut Ids) -> Paint {
        let places = entries.map(|entry| {
            let next = self.1.len() as u32;
            *self.1.entry(entry).or_insert(next)
        });
        Paint { group: *self.0.get_or_insert_with(|| ids.next()), places }
    }

    /// `None` if it is empty.
    fn element(self, name: &str, entry: impl Fn(T) -> Element) -> Option<Element> {
        let (mut group, mut entries) = (Element::new(name).with("id", self.0?), Vec::from_iter(self.1));
        entries.sort_unstable_by_key(|&(_, place)| place);
        for (own, _) in entries {
            group.push(entry(own));
        }
        Some(group)
    }
}

/// Places in a texture, by their bits.
type Coordinates = Group<[u32; 2]>;

pub(super) struct Palette<'a> {
    scene: &'a Scene,
    own: Option<&'a Remembered>,
    part: usize,
    bases: Group<Option<MaterialId>>,
    colors: Group<String>,
    textures: Vec<(&'a Arc<Image>, [Wrap; 2], Coordinates)>,
}

fn shown_color(material: &Material) -> Vec4 {
    if material.alpha_mode == AlphaMode::Opaque { material.base_color.with_w(1.0) } else { material.base_color }
}

impl<'a> Palette<'a> {
    pub fn new(scene: &'a Scene, own: Option<&'a Remembered>, part: usize) -> Self {
        Self { scene, own, part, bases: Group::new(), colors: Group::new(), textures: Vec::new() }
    }

    fn loaded(&self, id: Option<MaterialId>) -> Option<&'a Material> {
        Some(&self.own?.source.loaded.material(id)?.content)
    }

    /// Its entry in the file, if it has one and is still a plain colour.
    fn entry_of(&self, id: Option<MaterialId>) -> Option<(Key, usize)> {
        let is_plain = self.scene.material(id)?.map(MapKind::BaseColor).is_none();
        (*self.own?.colors.get(id?.index())?).filter(|(key, _)| is_plain && key.part == self.part)
    }

    /// Whether the paint that gave a triangle this material still does.
    pub fn is_as_loaded(&self, id: Option<MaterialId>) -> bool {
        let look = |material: &Material| (material.map(MapKind::BaseColor).cloned(), shown_color(material));
        id.is_none()
            || self.entry_of(id).is_some()
            || self.loaded(id).map(look) == self.scene.material(id).map(|own| look(own))
    }

    /// `None` for a triangle that has neither a material nor colours.
    pub fn paint(&mut self, mesh: &Mesh, corners: [u32; 3], id: Option<MaterialId>, ids: &mut Ids) -> Option<Paint> {
        let material = self.scene.material(id);
        let map = material.and_then(|own| own.map(MapKind::BaseColor)).filter(|map| !mesh.uvs[map.uv_set].is_empty());
        if let Some(TextureMap { image, sampler, uv_set, transform }) = map {
            let place = self
                .textures
                .iter()
                .position(|(own, wrap, _)| (*own, *wrap) == (image, sampler.wrap))
                .unwrap_or(self.textures.len());
            self.textures.extend((place == self.textures.len()).then(|| (image, sampler.wrap, Group::new())));
            let uvs = corners.map(|corner| {
                transform.transform_point2(mesh.uvs[*uv_set][corner as usize]).to_array().map(f32::to_bits)
            });
            return Some(self.textures[place].2.paint(uvs, ids));
        }
        let tint = material.map_or(Vec4::ONE, |own| shown_color(own));
        let colors =
            corners.map(|corner| mesh.colors.get(corner as usize).map_or(Vec4::ONE, |&color| linear_from_color(color)));
        if !mesh.colors.is_empty() && (id.is_none() || colors != [Vec4::ONE; 3]) {
            return Some(self.colors.paint(colors.map(|color| color_text(color * tint)), ids));
        }
        let own = self.entry_of(id).map(|(group, place)| Paint::flat(group.id, place as u32));
        own.or_else(|| id.map(|_| self.bases.paint([id; 3], ids)))
    }

    /// For triangles that have no paint, in an object where others have.
    pub fn plain(&mut self, ids: &mut Ids) -> Paint {
        self.bases.paint([None; 3], ids)
    }

    /// `saved` has the pictures that the package holds, with their parts.
    pub fn finish(
        self,
        part: &mut Part,
        package: &mut Package,
        saved: &mut Vec<(Arc<Image>, String)>,
        ids: &mut Ids,
    ) -> Result<(), Error> {
        self.change_own(part);
        let base = |id| {
            let (name, color) = self
                .scene
                .material(id)
                .map_or(("Default", Material::fallback(false, false).base_color), |own| (own.name(), shown_color(own)));
            Element::new("base")
                .with("name", if name.is_empty() { "Material" } else { name })
                .with("displaycolor", color_text(color))
        };
        let mut added = Vec::from_iter(self.bases.element("basematerials", base));
        if self.colors.0.is_some() || !self.textures.is_empty() {
            let prefix = part.declare(MATERIALS, "m");
            let named = |name: &str| format!("{prefix}:{name}");
            added.extend(
                self.colors.element(&named("colorgroup"), |color| Element::new(named("color")).with("color", color)),
            );
            for (image, wrap, group) in self.textures {
                let ((path, kind), id) = (add_picture(image, &part.name, package, saved)?, ids.next());
                let [across, down] =
                    wrap.map(|wrap| WRAPS.iter().find(|own| own.1 == wrap).map_or("wrap", |own| own.0));
                let texture = Element::new(named("texture2d"))
                    .with("id", id)
                    .with("path", format!("/{path}"))
                    .with("contenttype", kind);
                added.push(texture.with("tilestyleu", across).with("tilestylev", down));
                let place = |uv: [u32; 2]| {
                    let uv = Vec2::from_array(uv.map(f32::from_bits));
                    Element::new(named("tex2coord")).with("u", uv.x).with("v", 1.0 - uv.y)
                };
                added.extend(group.element(&named("texture2dgroup"), place).map(|group| group.with("texid", id)));
            }
        }
        for resource in added {
            part.xml.root.child_mut("resources").push(resource);
        }
        Ok(())
    }

    /// A colour is changed where it stands, since slicers give each entry its own filament.
    fn change_own(&self, part: &mut Part) {
        for id in (0..self.own.map_or(0, |own| own.colors.len())).map(|index| Some(MaterialId::at(index))) {
            let (Some((key, place)), Some(now)) = (self.entry_of(id), self.scene.material(id)) else { continue };
            let Some(before) = self.own.and_then(|own| own.source.loaded.material(id)) else { continue };
            let mut groups = part.xml.root.child_mut("resources").elements_mut();
            let group = groups.find(|own| index_in(own, "id").is_ok_and(|id| id == Some(key.id)));
            let Some(entry) =
                group.and_then(|group| group.elements_mut().filter(|own| own.is("base") || own.is("color")).nth(place))
            else {
                continue;
            };
            if shown_color(now) != shown_color(before) {
                entry.set(if entry.is("base") { "displaycolor" } else { "color" }, color_text(shown_color(now)));
            }
            if now.name() != before.name() && entry.is("base") {
                entry.set("name", now.name());
            }
        }
    }
}

/// Returns its part and its content type.
fn add_picture(
    image: &Arc<Image>,
    from: &str,
    package: &mut Package,
    saved: &mut Vec<(Arc<Image>, String)>,
) -> Result<(String, &'static str), Error> {
    let (bytes, extension) = images::portable(image)?;
    let known = saved.iter().find(|(own, _)| own == image).map(|(_, path)| path.clone());
    let stem = image.base_name().rsplit_once('.').map_or(image.base_name(), |(stem, _)| stem);
    let stem = plain_name(&stem.replace(|letter: char| !letter.is_ascii(), "_"));
    let mut names = (1..).map(|number| {
        format!("3D/Textures/{stem}{}.{extension}", if number == 1 { String::new() } else { format!("_{number}") })
    });
    let path = resolve("", &known.clone().or_else(|| names.find(|name| !package.has(name))).unwrap_or_default())?;
    let kind = if extension == "png" { "image/png" } else { "image/jpeg" };
    package.add(&path, kind, known.is_none().then_some(bytes), (from, "3dtexture"))?;
    saved.push((image.clone(), path.clone()));
    Ok((path, kind))
}
