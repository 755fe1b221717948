//! Materials with their textures. An image that can't be read costs that image and a warning.

use std::sync::{Arc, OnceLock};

use glam::{Affine2, Vec3, Vec4};
use rayon::prelude::*;
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::container;
use crate::formats::gltf::extensions::{EMISSIVE_STRENGTH, GLOSSINESS, TEXTURE_SOURCES, TEXTURE_TRANSFORM};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::images::ImageDecoding;
use crate::formats::{Fault, Located, images};
use crate::scene::{AlphaMode, Image, Material, Sampler, SideImage, TextureMap, Wrap};

struct Images<'a> {
    reader: &'a Reader<'a>,
    files: Vec<Result<Option<SideImage>, Fault>>,
    decoding: ImageDecoding,
    decoded: Vec<OnceLock<Option<Arc<Image>>>>,
}

impl Reader<'_> {
    /// Also returns the images that are side files.
    pub(super) fn materials(&self) -> (Vec<Arc<Material>>, Vec<Option<SideImage>>) {
        let side_file = |image: &Value| {
            let Some(uri) = image["uri"].as_str().filter(|uri| !container::is_data_uri(uri)) else { return Ok(None) };
            let found = self.reading.side_files.find(uri)?;
            Ok(Some(SideImage {
                bytes: found.read().at(|| uri.to_owned())?,
                outside: found.outside.then_some(found.path),
            }))
        };
        let files: Vec<_> = self.json.list("images").iter().map(side_file).collect();
        let images = Images {
            reader: self,
            decoded: files.iter().map(|_| OnceLock::new()).collect(),
            files,
            decoding: ImageDecoding::default(),
        };
        let materials = self
            .json
            .list("materials")
            .par_iter()
            .enumerate()
            .map(|(index, json)| Arc::new(images.material(index, json)))
            .collect();
        // What a save would copy must be an image; from outside the model's folder, one that decodes.
        let worth_keeping = |(index, file): (usize, &Result<Option<SideImage>, Fault>)| match file {
            Ok(file) => file.clone().filter(|file| {
                (file.outside.is_none() && images::kind_of(&file.bytes).1 != "bin") || images.image(index).is_some()
            }),
            Err(_) => images.image(index).and(None),
        };
        (materials, images.files.iter().enumerate().map(worth_keeping).collect())
    }
}

impl Images<'_> {
    fn image(&self, index: usize) -> Option<Arc<Image>> {
        let (json, reading) = (&self.reader.json["images"][index], self.reader.reading);
        let decode = || {
            reading.progress.advance(0.0)?;
            let (uri, name) = (
                json.text("uri"),
                Some(json.text("name")).filter(|name| !name.is_empty()).map_or(format!("image{index}"), str::to_owned),
            );
            match self.files[index].clone()? {
                Some(file) => self
                    .decoding
                    .decode(uri, &file.bytes)
                    .map(|image| Image { outside: file.outside, ..image })
                    .map_err(|fault| fault.prefixed(uri)),
                None if container::is_data_uri(uri) => self.decoding.decode(&name, &container::decode_data_uri(uri)?),
                None => self
                    .decoding
                    .decode(&name, &self.reader.binary.view(json)?.ok_or_else(|| Fault::new("it has no data"))?.0),
            }
        };
        let warn = |fault: Fault| reading.warnings.add(format!("images[{index}] is left out: {}", fault.message));
        self.decoded.get(index)?.get_or_init(|| decode().map(Arc::new).map_err(warn).ok()).clone()
    }

    fn map(&self, info: &Value) -> Option<TextureMap> {
        let (root, warnings) = (self.reader.json, &self.reader.reading.warnings);
        let number = as_index(&info["index"])?;
        let texture = &root["textures"][number];
        let sources = TEXTURE_SOURCES[..2].iter().map(|name| texture.extension(name)).chain([texture]);
        let mut images =
            sources.filter_map(|user| as_index(&user["source"])).filter(|&index| index < self.decoded.len()).peekable();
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
        let mut maps = [const { None }; 5];
        maps.par_iter_mut().zip(infos).for_each(|(map, info)| *map = self.map(info));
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
            maps,
            origin: Some(self.reader.origin(index)),
        }
    }
}
