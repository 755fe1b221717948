//! Materials as they are drawn and picked.

pub(crate) mod exr;
pub(super) mod image;
pub(super) mod image_decoding;
pub(super) mod image_encoding;
pub(super) mod paint;
pub(super) mod texture;
pub(super) mod variant;

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::property::as_typed;
use super::{Item, MaterialId, Paint, Properties, Property, Provenance, SceneData, TextureMap};

/// What a material's properties come to. Colours are linear.
#[derive(Clone, PartialEq)]
pub(crate) struct Material {
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub alpha_mode: AlphaMode,
    pub two_sided: bool,
    pub unlit: bool,
    pub paint: Option<Paint>,
    /// Indexed by [`MapKind`].
    pub maps: [Option<TextureMap>; MapKind::ALL.len()],
    /// For all that has no field above: `properties.number(Property::Transmission)`.
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    /// Cuts out what has less alpha than this.
    Mask(f32),
    Blend,
}

macro_rules! map_kinds {
    ($($kind:ident: $slot:ident,)*) => {
        /// A material's texture slots. Those of colours come first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum MapKind {
            $($kind,)*
        }

        impl MapKind {
            pub const ALL: [Self; [$(Self::$kind),*].len()] = [$(Self::$kind),*];

            pub fn property(self) -> Property {
                [$(Property::$slot),*][self as usize]
            }
        }
    };
}

map_kinds! {
    BaseColor: BaseColorTexture,
    Emissive: EmissiveTexture,
    SpecularGlossiness: SpecularGlossinessTexture,
    SpecularColor: SpecularColorTexture,
    SheenColor: SheenColorTexture,
    DiffuseTransmissionColor: DiffuseTransmissionColorTexture,
    MetallicRoughness: MetallicRoughnessTexture,
    Normal: NormalTexture,
    Occlusion: OcclusionTexture,
    ClearcoatNormal: ClearcoatNormalTexture,
    Anisotropy: AnisotropyTexture,
    Transmission: TransmissionTexture,
    Thickness: ThicknessTexture,
    Specular: SpecularTexture,
    Clearcoat: ClearcoatTexture,
    ClearcoatRoughness: ClearcoatRoughnessTexture,
    SheenRoughness: SheenRoughnessTexture,
    Iridescence: IridescenceTexture,
    IridescenceThickness: IridescenceThicknessTexture,
    DiffuseTransmission: DiffuseTransmissionTexture,
}

impl MapKind {
    /// The slot of a glTF material that is drawn as this. Specular-glossiness takes the place of metallic-roughness.
    pub fn slot_in(self, material: &Value) -> Option<&Value> {
        match self {
            Self::BaseColor if is_glossy(material) => Property::DiffuseTexture.stated_in(material),
            Self::MetallicRoughness if is_glossy(material) => None,
            _ => self.property().stated_in(material),
        }
    }

    pub fn is_srgb(self) -> bool {
        (self as usize) < Self::MetallicRoughness as usize
    }
}

impl Material {
    /// What glTF assumes for anything that a material leaves out.
    pub const GLTF_DEFAULT: Self = Self {
        base_color: Vec4::ONE,
        metallic: 1.0,
        roughness: 1.0,
        emissive: Vec3::ZERO,
        emissive_strength: 1.0,
        normal_scale: 1.0,
        alpha_mode: AlphaMode::Opaque,
        two_sided: false,
        unlit: false,
        paint: None,
        maps: [const { None }; MapKind::ALL.len()],
        properties: Properties::NONE,
    };

    /// A matt, two-sided surface: what the formats other than glTF start from.
    pub fn plain(color: Vec3) -> Self {
        Self { base_color: color.extend(1.0), metallic: 0.0, roughness: 0.6, two_sided: true, ..Self::GLTF_DEFAULT }
    }

    /// The material of a slot that has none.
    pub fn fallback(is_gltf: bool, has_colors: bool) -> &'static Self {
        const fn matt(shade: f32) -> Material {
            let mut material = Material::GLTF_DEFAULT;
            material.base_color = Vec4::new(shade, shade, shade, 1.0);
            material.metallic = 0.0;
            material.roughness = 0.6;
            material.two_sided = true;
            material
        }
        static CHOICES: [Material; 3] = [Material::GLTF_DEFAULT, matt(1.0), matt(0.6)];
        &CHOICES[if is_gltf { 0 } else { 2 - usize::from(has_colors) }]
    }

    pub fn map(&self, kind: MapKind) -> Option<&TextureMap> {
        self.maps[kind as usize].as_ref()
    }

    /// Those that it has, with their kinds.
    pub fn each_map(&self) -> impl Iterator<Item = (MapKind, &TextureMap)> {
        MapKind::ALL.into_iter().filter_map(|kind| Some((kind, self.map(kind)?)))
    }

    pub fn is_glass(&self) -> bool {
        !self.unlit && self.properties.number(Property::Transmission) > 0.0
    }

    /// Of a material that needs tangents, the texture that they are to follow, if it has one.
    pub fn tangent_map(&self) -> Option<Option<&TextureMap>> {
        let map = [MapKind::Normal, MapKind::ClearcoatNormal].into_iter().find_map(|kind| self.map(kind));
        let is_anisotropic = self.properties.number(Property::Anisotropy) > 0.0;
        (!self.unlit && (map.is_some() || is_anisotropic)).then(|| map.or(self.map(MapKind::Anisotropy)))
    }

    /// Its fields as properties, without its textures.
    pub fn factors(&self, name: &str) -> Properties {
        let (mode, cutoff) = match self.alpha_mode {
            AlphaMode::Opaque => ("OPAQUE", 0.5),
            AlphaMode::Mask(cutoff) => ("MASK", cutoff),
            AlphaMode::Blend => ("BLEND", 0.5),
        };
        let values = [
            (Property::Name, json!(Some(name).filter(|name| !name.is_empty()))),
            (Property::BaseColor, json!(self.base_color.to_array().map(as_typed))),
            (Property::Metallic, json!(as_typed(self.metallic))),
            (Property::Roughness, json!(as_typed(self.roughness))),
            (Property::Emissive, json!(self.emissive.to_array().map(as_typed))),
            (Property::EmissiveStrength, json!(as_typed(self.emissive_strength))),
            (Property::AlphaMode, json!(mode)),
            (Property::AlphaCutoff, json!(as_typed(cutoff))),
            (Property::DoubleSided, json!(self.two_sided)),
            (Property::Unlit, json!(self.unlit.then(|| json!({})))),
        ];
        values.into_iter().fold(self.properties.clone(), |all, (property, value)| all.with(property, value))
    }
}

impl SceneData {
    /// How a material with these properties is drawn, given the scene's textures.
    pub fn material_of(&self, properties: &Properties) -> Material {
        let json = properties.json();
        // Formats without specular-glossiness get its nearest plastic. The renderer reads the properties themselves.
        let (color, metallic, roughness) = if is_glossy(json) {
            (Property::Diffuse, 0.0, 1.0 - 0.7 * properties.number(Property::Glossiness))
        } else {
            (Property::BaseColor, properties.number(Property::Metallic), properties.number(Property::Roughness))
        };
        Material {
            paint: None,
            base_color: color.numbers_in(json).into(),
            metallic,
            roughness,
            emissive: Property::Emissive.numbers_in(json).into(),
            emissive_strength: properties.number(Property::EmissiveStrength),
            normal_scale: properties.number(Property::NormalScale),
            alpha_mode: match properties.stated(Property::AlphaMode).and_then(Value::as_str) {
                Some("MASK") => AlphaMode::Mask(properties.number(Property::AlphaCutoff)),
                Some("BLEND") => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            two_sided: properties.stated(Property::DoubleSided).is_some_and(|is| *is == true),
            unlit: properties.stated(Property::Unlit).is_some_and(Value::is_object),
            maps: MapKind::ALL
                .map(|kind| self.texture_map(kind.slot_in(json)?).inspect(|map| map.image.note_use(kind.is_srgb()))),
            properties: properties.clone(),
        }
    }

    /// Adds a material that was put together by hand, as the formats without glTF's properties do.
    pub fn add_material(&mut self, name: &str, material: Material, provenance: Provenance) -> MaterialId {
        let mut properties = material.factors(name);
        for (kind, map) in material.each_map() {
            properties = properties.with(kind.property(), self.add_texture(map));
        }
        if material.map(MapKind::Normal).is_some() {
            properties = properties.with(Property::NormalScale, as_typed(material.normal_scale).into());
        }
        MaterialId::at(self.materials.push(Item { content: self.material_of(&properties), properties, provenance }))
    }
}

pub(crate) fn has_glossiness(material: &Properties) -> bool {
    is_glossy(material.json())
}

fn is_glossy(material: &Value) -> bool {
    material["extensions"]["KHR_materials_pbrSpecularGlossiness"].is_object()
}
