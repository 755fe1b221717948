//! Lambert, Phong and the programs' own physical materials, as glTF's.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;
use ufbx::MaterialMap;

use super::with_extras;
use crate::formats::Reading;
use crate::formats::images::ImageBudget;
use crate::formats::images::maps::{combine, is_normal_map, with_opacity};
use crate::formats::text::encoding;
use crate::scene::{
    AlphaMode, Image, ImageContent, MapKind, Material, MaterialId, Mix, Provenance, Role, Sampler, SceneData,
    TextureMap, Wrap,
};

pub(super) fn add_all(
    fbx: &ufbx::Scene,
    scene: &mut SceneData,
    reading: &Reading,
    unkept: &mut Vec<String>,
) -> Vec<MaterialId> {
    let mut textures =
        Textures { fbx, reading, budget: ImageBudget::default(), images: FxHashMap::default(), asked_for: Vec::new() };
    let mut unused = BTreeSet::new();
    let mut add = |material: &ufbx::Material| {
        textures.asked_for.clear();
        let converted = convert(material, &mut textures);
        let others =
            material.textures.iter().filter(|own| !textures.asked_for.contains(&own.texture.element.element_id));
        unused.extend(others.map(|own| own.material_prop.rsplit('|').next().unwrap_or_default().to_owned()));
        scene.add_material(&material.element.name, converted, Provenance::New)
    };
    let ids = fbx.materials.iter().map(|material| add(material)).collect();
    unkept.extend(
        (!unused.is_empty()).then(|| format!("the materials' textures for {}", Vec::from_iter(unused).join(", "))),
    );
    unkept.extend(
        fbx.textures.iter().any(|own| own.layers.len() > 1).then(|| "the layers of a texture after its first".into()),
    );
    ids
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let value = glam::dvec3(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
    let value = if map.value_components == 1 { Vec3::splat(value.x) } else { value };
    (map.has_value && value.is_finite()).then(|| value.clamp(Vec3::ZERO, Vec3::splat(1e9)))
}

fn number(map: &MaterialMap) -> Option<f32> {
    color(map).map(|value| value.x)
}

fn convert(material: &ufbx::Material, textures: &mut Textures) -> Material {
    let ufbx::Material { pbr, fbx, features, element, .. } = material;
    // A texture takes the place of a value here, where in glTF the two multiply.
    let tint =
        |map: &MaterialMap, texture: &Option<TextureMap>| if texture.is_some() { Some(Vec3::ONE) } else { color(map) };
    let (mut base_map, glow_map) = (
        textures.map(&[&pbr.base_color, &fbx.diffuse_color]),
        textures.map(&[&pbr.emission_color, &fbx.emission_color]),
    );
    let base = tint(&pbr.base_color, &base_map).unwrap_or(Vec3::splat(0.8)) * number(&pbr.base_factor).unwrap_or(1.0);
    let glow = tint(&pbr.emission_color, &glow_map).unwrap_or_default() * number(&pbr.emission_factor).unwrap_or(1.0);
    let finish = [&pbr.roughness, &pbr.metalness].map(|map| textures.map(&[map]));
    let share = |map, texture, otherwise| tint(map, texture).map_or(otherwise, |value| value.x.min(1.0));
    let mut converted = Material {
        roughness: share(&pbr.roughness, &finish[0], if features.specular.enabled { 0.6 } else { 1.0 }),
        metallic: share(&pbr.metalness, &finish[1], 0.0),
        emissive: glow / glow.max_element().max(1.0),
        emissive_strength: glow.max_element().max(1.0),
        unlit: features.unlit.enabled,
        properties: with_extras(Value::Null, element),
        ..Material::plain(base.min(Vec3::ONE))
    };
    if let Some(opacity) = textures.map(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]) {
        (base_map, converted.alpha_mode) = with_opacity(base_map, opacity);
    } else {
        let stated =
            element.props.find_prop("Opacity").map(|own| own.value_vec4.x as f32).filter(|own| own.is_finite());
        let clear = color(&fbx.transparency_color).unwrap_or_default().element_sum() / 3.0
            * number(&fbx.transparency_factor).unwrap_or(0.0);
        converted.base_color.w = number(&pbr.opacity).or(stated).unwrap_or(1.0 - clear).clamp(0.0, 1.0);
        converted.alpha_mode = if converted.base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    }
    let mut normal_map = textures.map(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]);
    if normal_map
        .as_ref()
        .is_some_and(|map| fbx.bump.texture.is_some() && !map.image.decode().is_ok_and(|own| is_normal_map(&own)))
    {
        normal_map = None;
        textures.asked_for.pop();
    }
    for (kind, map) in [
        (MapKind::BaseColor, base_map),
        (MapKind::Emissive, glow_map),
        (MapKind::MetallicRoughness, combine(Mix::RoughnessAndMetal, finish)),
        (MapKind::Normal, normal_map),
        (MapKind::Occlusion, textures.map(&[&pbr.ambient_occlusion])),
    ] {
        converted.maps[kind as usize] = map;
    }
    converted
}

struct Textures<'a> {
    fbx: &'a ufbx::Scene,
    reading: &'a Reading<'a>,
    budget: ImageBudget,
    /// By the number of their file.
    images: FxHashMap<u32, Option<Arc<Image>>>,
    /// The textures of the material at hand that have a place.
    asked_for: Vec<u32>,
}

impl Textures<'_> {
    /// That of the first of these that has one.
    fn map(&mut self, slots: &[&MaterialMap]) -> Option<TextureMap> {
        let texture = slots.iter().find_map(|slot| slot.texture.as_ref().filter(|_| slot.texture_enabled))?;
        let file = texture.file_textures.first()?;
        self.asked_for.push(texture.element.element_id);
        if !self.images.contains_key(&file.file_index) || !file.has_file {
            self.images.insert(file.file_index, self.image(file));
        }
        let image = self.images.get(&file.file_index)?.clone()?;
        let wrap = [file.wrap_u, file.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let is_second = |mesh: &ufbx::Ref<ufbx::Mesh>| {
            mesh.uv_sets.get(1).is_some_and(|set| *set.name == *file.uv_set && *mesh.uv_sets[0].name != *set.name)
        };
        // FBX counts from the picture's bottom.
        let (m, flip) =
            (&file.uv_to_texture, Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y));
        let placed =
            flip * Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|own| own as f32)) * flip;
        Some(TextureMap {
            sampler: Sampler { wrap, ..Sampler::default() },
            uv_set: self.fbx.meshes.iter().any(is_second).into(),
            transform: if file.has_uv_transform && placed.matrix2.determinant().is_normal() && placed.is_finite() {
                placed
            } else {
                Affine2::IDENTITY
            },
            image,
        })
    }

    fn image(&self, texture: &ufbx::Texture) -> Option<Arc<Image>> {
        let Reading { side_files, warnings, stem, .. } = self.reading;
        let paths = [&texture.raw_relative_filename, &texture.raw_absolute_filename]
            .map(|raw| encoding::string(raw).replace('\\', "/"));
        let path = paths.iter().find(|path| !path.is_empty());
        let name = path.map_or(&*texture.element.name, |path| path.rsplit('/').next().unwrap_or_default());
        let shared = self
            .fbx
            .texture_files
            .get(texture.file_index as usize)
            .filter(|_| texture.has_file)
            .map(|file| &file.content);
        if let Some(content) =
            [Some(&texture.content), shared].into_iter().flatten().find(|content| !content.is_empty())
        {
            let image = self.budget.admit(name, ImageContent::Embedded(Bytes::copy_from_slice(content)));
            return image
                .map_err(|error| warnings.add(format!("texture {name} can't be read: {}", error.message)))
                .ok();
        }
        // The paths are those on the artist's machine. Programs unpack embedded pictures into the .fbm folder.
        let nearby = [format!("{stem}.fbm/{name}"), format!("textures/{name}")];
        let found =
            paths.iter().chain(&nearby).find(|path| !path.is_empty() && side_files.find(path, Role::Picture).is_ok());
        self.budget.load(side_files, found.map_or(path.map(|_| name)?, String::as_str), warnings)
    }
}
