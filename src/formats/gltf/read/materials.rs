//! Materials with their textures. An image that can't be read costs that image and a warning.

use std::sync::{Arc, OnceLock};

use glam::{Affine2, Vec3, Vec4};
use rayon::prelude::*;
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::container;
use crate::formats::gltf::extensions::{EMISSIVE_STRENGTH, GLOSSINESS, TEXTURE_SOURCES, TEXTURE_TRANSFORM};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::images::ImageBudget;
use crate::formats::{Error, Located, images};
use crate::scene::{AlphaMode, Image, ImageContent, Material, Role, Sampler, SideFile, TextureMap, Wrap};

struct Images<'a> {
    reader: &'a Reader<'a>,
    files: Vec<Result<Option<Arc<SideFile>>, Error>>,
    budget: ImageBudget,
    admitted: Vec<OnceLock<Option<Arc<Image>>>>,
}

impl Reader<'_> {
    /// Also returns the images that are side files.
    pub(super) fn materials(&self) -> (Vec<Arc<Material>>, Vec<Option<Arc<SideFile>>>) {
        let side_file = |image: &Value| {
            let Some(uri) = image["uri"].as_str().filter(|uri| !container::is_data_uri(uri)) else { return Ok(None) };
            let file = self.reading.side_files.find(uri, Role::Picture)?;
            file.read().map(|_| Some(file)).at(|| uri.to_owned())
        };
        let files: Vec<_> = self.json.list("images").iter().map(side_file).collect();
        let admitted = files.iter().map(|_| OnceLock::new()).collect();
        let images = Images { reader: self, admitted, files, budget: ImageBudget::default() };
        let materials = self.json.list("materials").par_iter().enumerate();
        let materials = materials.map(|(index, json)| Arc::new(images.material(index, json))).collect();
        let worth_keeping = |(index, file): (usize, &Result<Option<Arc<SideFile>>, Error>)| {
            let uri = self.json["images"][index].text("uri");
            match file {
                Ok(Some(file)) if images::may_copy(uri, file) => Some(file.clone()),
                Ok(None) => None,
                // Admitting it gives the warning.
                _ => images.image(index).and(None),
            }
        };
        (materials, images.files.iter().enumerate().map(worth_keeping).collect())
    }
}

impl Images<'_> {
    fn image(&self, index: usize) -> Option<Arc<Image>> {
        let (json, reading) = (&self.reader.json["images"][index], self.reader.reading);
        let admit = || {
            reading.progress.advance(0.0)?;
            let uri = json.text("uri");
            let bytes = match self.files[index].clone()? {
                Some(file) => return self.budget.admit(uri, ImageContent::File(file)).at(|| uri.to_owned()),
                None if container::is_data_uri(uri) => container::decode_data_uri(uri)?,
                None => self.reader.binary.view(json)?.ok_or_else(|| Error::new("it has no data"))?.0,
            };
            let name =
                Some(json.text("name")).filter(|name| !name.is_empty()).map_or(format!("image{index}"), str::to_owned);
            self.budget.admit(&name, ImageContent::Embedded(bytes))
        };
        let warn = |error: Error| reading.warnings.add(format!("images[{index}] is left out: {}", error.message));
        self.admitted.get(index)?.get_or_init(|| admit().map_err(warn).ok()).clone()
    }

    fn map(&self, info: &Value) -> Option<TextureMap> {
        let (root, warnings) = (self.reader.json, &self.reader.reading.warnings);
        let number = as_index(&info["index"])?;
        let texture = &root["textures"][number];
        let sources = TEXTURE_SOURCES[..2].iter().map(|name| texture.extension(name)).chain([texture]);
        let mut images = sources
            .filter_map(|user| as_index(&user["source"]))
            .filter(|&index| index < self.admitted.len())
            .peekable();
        if images.peek().is_none() {
            warnings.add(format!("textures[{number}] has no image that raypick can read"));
        }
        let image = images.find_map(|index| self.image(index))?;
        let sampler = as_index(&texture["sampler"]).map_or(&Value::Null, |index| &root["samplers"][index]);
        let wrap = |key: &str| {
            [Wrap::Clamp, Wrap::Mirror]
                .into_iter()
                .find(|&wrap| as_index(&sampler[key]) == Some(wrap as usize))
                .unwrap_or(Wrap::Repeat)
        };
        let (magnify, minify) = (as_index(&sampler["magFilter"]), as_index(&sampler["minFilter"]));
        let placed = info.extension(TEXTURE_TRANSFORM);
        let uv_set = as_index(&placed["texCoord"]).or(as_index(&info["texCoord"])).unwrap_or(0);
        if uv_set > 1 {
            warnings.add("a texture uses a third set of coordinates, and is drawn with the second");
        }
        let (scale, offset) = (placed.factors("scale", [1.0; 2]), placed.factors("offset", [0.0; 2]));
        Some(TextureMap {
            image,
            sampler: Sampler {
                wrap: [wrap("wrapS"), wrap("wrapT")],
                smooth_magnified: magnify != Some(9728),
                smooth_minified: !matches!(minify, Some(9728 | 9984 | 9986)),
                mipmaps: !matches!(minify, Some(9728 | 9729)),
            },
            uv_set: uv_set.min(1),
            transform: Affine2::from_scale_angle_translation(
                scale.into(),
                -placed.factor("rotation", 0.0),
                offset.into(),
            ),
        })
    }

    fn material(&self, index: usize, json: &Value) -> Material {
        let (pbr, glossy) = (&json["pbrMetallicRoughness"], json.extension(GLOSSINESS));
        // The old specular-glossiness model is shown by its diffuse part, in all that the newer one leaves unsaid.
        let (metallic, roughness) = match glossy.is_object() {
            true => (0.0, 1.0 - 0.7 * glossy.factor("glossinessFactor", 1.0)),
            false => (1.0, 1.0),
        };
        let (metallic, roughness) = (pbr.factor("metallicFactor", metallic), pbr.factor("roughnessFactor", roughness));
        let color = pbr.factors("baseColorFactor", glossy.factors("diffuseFactor", [1.0; 4]));
        let color_map =
            Some(&pbr["baseColorTexture"]).filter(|map| !map.is_null()).unwrap_or(&glossy["diffuseTexture"]);
        let infos = [
            color_map,
            &pbr["metallicRoughnessTexture"],
            &json["normalTexture"],
            &json["occlusionTexture"],
            &json["emissiveTexture"],
        ];
        Material {
            name: json.text("name").to_owned(),
            base_color: Vec4::from(color).max(Vec4::ZERO),
            metallic: metallic.clamp(0.0, 1.0),
            roughness: roughness.clamp(0.0, 1.0),
            emissive: Vec3::from(json.factors("emissiveFactor", [0.0; 3])).max(Vec3::ZERO),
            emissive_strength: json.extension(EMISSIVE_STRENGTH).factor("emissiveStrength", 1.0).max(0.0),
            normal_scale: json["normalTexture"].factor("scale", 1.0),
            occlusion_strength: json["occlusionTexture"].factor("strength", 1.0),
            transmission: json
                .extension("KHR_materials_transmission")
                .factor("transmissionFactor", 0.0)
                .clamp(0.0, 1.0),
            alpha_mode: match json.text("alphaMode") {
                "MASK" => AlphaMode::Mask(json.factor("alphaCutoff", 0.5)),
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            two_sided: json["doubleSided"] == true,
            unlit: json.extension("KHR_materials_unlit").is_object(),
            maps: infos.map(|info| self.map(info)),
            is_copy: false,
            origin: Some(self.reader.origin(index)),
        }
    }
}
