//! Writes what differs between each material and its JSON, and the textures of those that have none.

use glam::Affine2;
use serde_json::{Value, json};

use super::references::Kind;
use super::{Writer, warn_of_overrides};
use crate::formats::gltf::extensions::{EMISSIVE_STRENGTH, GLOSSINESS, TEXTURE_TRANSFORM};
use crate::formats::gltf::json::Json;
use crate::formats::output::copied_from_outside;
use crate::formats::{Error, images, text};
use crate::scene::{AlphaMode, MapKind, Material, MaterialId, Model, Sampler, TextureMap};

const PBR: &str = "pbrMetallicRoughness";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Own(MaterialId),
    /// What OBJ, STL and PLY are drawn with where they name no material.
    Fallback {
        has_colors: bool,
    },
}

impl<'a> Writer<'a> {
    pub(super) fn material_index(&mut self, model: &Model, slot: u32) -> Result<Option<usize>, Error> {
        let key = match model.material(slot) {
            Some(id) => Key::Own(id),
            None if model.mesh.is_gltf => return Ok(None),
            None => Key::Fallback { has_colors: !model.mesh.colors.is_empty() },
        };
        if let Some(&index) = self.materials.get(&key) {
            return Ok(Some(index));
        }
        let index = self.write_material(self.scene.material_in(model, slot))?;
        self.materials.insert(key, index);
        Ok(Some(index))
    }

    /// Its index in the document and its state in its file, if that is a glTF file.
    fn stored(&self, material: &Material) -> Option<(usize, &'a Material)> {
        let origin = material.origin?;
        let file = self.sources.get(&origin.source)?.file;
        Some((self.index_of(Kind::Material, origin), &file.loaded.materials[origin.index]))
    }

    fn write_material(&mut self, material: &Material) -> Result<usize, Error> {
        let Some((index, old)) = self.stored(material) else { return self.write_new_material(material) };
        if !material.is_copy {
            return Ok(index);
        }
        let copy = self.document.push_copy(Kind::Material, index);
        self.patch_material(copy, old, material);
        Ok(copy)
    }

    /// Writes the edits of the files' own materials, in use or not. Copies start from their JSON, so this comes last.
    pub(super) fn patch_stored_materials(&mut self) {
        for material in self.scene.materials.iter().filter(|material| !material.is_copy) {
            if let Some((index, old)) = self.stored(material).filter(|(_, old)| *old != &**material) {
                self.patch_material(index, old, material);
            }
        }
    }

    fn patch_material(&mut self, index: usize, old: &Material, new: &Material) {
        let json = self.document.item(Kind::Material, index);
        patch(json, old, new, self.has_pointers);
        let restyled = Material { name: old.name.clone(), is_copy: old.is_copy, ..new.clone() };
        if restyled != *old {
            warn_of_overrides(json, &format!("the material \"{}\"", new.name), self.warnings);
        }
    }

    fn write_new_material(&mut self, material: &Material) -> Result<usize, Error> {
        let mut json = json!({});
        patch(&mut json, &Material::GLTF_DEFAULT, material, false);
        let places: [&[&str]; 5] = [
            &[PBR, "baseColorTexture"],
            &[PBR, "metallicRoughnessTexture"],
            &["normalTexture"],
            &["occlusionTexture"],
            &["emissiveTexture"],
        ];
        for (kind, place) in MapKind::ALL.into_iter().zip(places) {
            json.set_at(place, material.map(kind).map(|map| self.texture_info(map)).transpose()?);
        }
        if material.map(MapKind::Normal).is_some() && material.normal_scale != 1.0 {
            json["normalTexture"]["scale"] = text::as_typed(material.normal_scale).into();
        }
        Ok(self.document.push(Kind::Material, json))
    }

    fn texture_info(&mut self, map: &TextureMap) -> Result<Value, Error> {
        let address = std::sync::Arc::as_ptr(&map.image);
        if !self.images.contains_key(&address) {
            let (bytes, _) = images::portable(&map.image)?;
            let name = map.image.base_name();
            let image = json!({"name": name, "bufferView": self.document.push_view(&bytes), "mimeType": images::kind_of(&bytes).0});
            self.images.insert(address, self.document.push(Kind::Image, image));
            map.image
                .files()
                .into_iter()
                .filter_map(|file| copied_from_outside(file))
                .for_each(|line| self.warnings.add(line));
        }
        let mut texture = json!({"source": self.images[&address]});
        if map.sampler != Sampler::default() {
            texture["sampler"] = self
                .document
                .push(Kind::Sampler, json!({"wrapS": map.sampler.wrap[0] as u32, "wrapT": map.sampler.wrap[1] as u32}))
                .into();
        }
        let mut info = json!({"index": self.document.push(Kind::Texture, texture)});
        if map.transform != Affine2::IDENTITY {
            let (linear, offset) = (map.transform.matrix2, map.transform.translation);
            info["extensions"] = json!({TEXTURE_TRANSFORM: {"offset": shortest(&offset.to_array()), "scale": shortest(&[linear.x_axis.x, linear.y_axis.y])}});
        }
        Ok(info)
    }
}

fn shortest(values: &[f32]) -> Value {
    values.iter().map(|&value| text::as_typed(value)).collect()
}

/// With `keeps_defaults`, a value that goes back to its default is written, not removed.
fn patch(json: &mut Value, old: &Material, new: &Material, keeps_defaults: bool) {
    let members = |material: &Material| -> [(&[&str], Value); 9] {
        let (mode, cutoff) = match material.alpha_mode {
            AlphaMode::Opaque => ("OPAQUE", None),
            AlphaMode::Mask(cutoff) => ("MASK", Some(cutoff)),
            AlphaMode::Blend => ("BLEND", None),
        };
        let one = |value: f32| shortest(&[value])[0].take();
        [
            (&["name"], material.name.as_str().into()),
            (&[PBR, "baseColorFactor"], shortest(&material.base_color.to_array())),
            (&[PBR, "metallicFactor"], one(material.metallic)),
            (&[PBR, "roughnessFactor"], one(material.roughness)),
            (&["emissiveFactor"], shortest(&material.emissive.to_array())),
            (&["extensions", EMISSIVE_STRENGTH, "emissiveStrength"], one(material.emissive_strength)),
            (&["alphaMode"], mode.into()),
            (&["alphaCutoff"], cutoff.map(one).into()),
            (&["doubleSided"], material.two_sided.into()),
        ]
    };
    // Beside the old model, a factor that is left out would be taken from there.
    let is_glossy = json.extension(GLOSSINESS).is_object();
    for (((path, new), (_, old)), (_, unset)) in
        members(new).into_iter().zip(members(old)).zip(members(&Material::GLTF_DEFAULT))
    {
        if new != old {
            // Viewers that know the old model read its colour.
            if is_glossy && path == [PBR, "baseColorFactor"] {
                json["extensions"][GLOSSINESS]["diffuseFactor"] = new.clone();
            }
            let is_needed =
                |new: &Value| *new != unset || (keeps_defaults && path.len() > 1) || (is_glossy && path[0] == PBR);
            json.set_at(path, Some(new).filter(is_needed));
        }
    }
}
