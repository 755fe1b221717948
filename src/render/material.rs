//! A material as the shaders take it: which of their features it needs, and their uniforms.

use glam::{Vec3, Vec4};

use super::gpu::maps::Maps;
use super::gpu::programs::{Program, Uniform};
use crate::scene::property::Type;
use crate::scene::{AlphaMode, MapKind, Material, Property};

/// For each extension, its feature and the uniforms of its properties.
pub(super) const EXTENSIONS: &[(&str, &[(&str, Property)])] = {
    use Property::*;
    &[
        ("SPECULAR", &[("specular", Specular), ("specular_color", SpecularColor)]),
        ("SPECULAR_GLOSSINESS", &[("glossy_specular", GlossySpecular), ("glossiness", Glossiness)]),
        ("TRANSMISSION", &[("transmission", Transmission)]),
        (
            "VOLUME",
            &[
                ("thickness", Thickness),
                ("attenuation_distance", AttenuationDistance),
                ("attenuation_color", AttenuationColor),
            ],
        ),
        ("DISPERSION", &[("dispersion", Dispersion)]),
        (
            "DIFFUSE_TRANSMISSION",
            &[("diffuse_transmission", DiffuseTransmission), ("diffuse_transmission_color", DiffuseTransmissionColor)],
        ),
        (
            "CLEARCOAT",
            &[
                ("clearcoat", Clearcoat),
                ("clearcoat_roughness", ClearcoatRoughness),
                ("clearcoat_normal_scale", ClearcoatNormalScale),
            ],
        ),
        ("SHEEN", &[("sheen_color", SheenColor), ("sheen_roughness", SheenRoughness)]),
        (
            "IRIDESCENCE",
            &[
                ("iridescence", Iridescence),
                ("iridescence_ior", IridescenceIor),
                ("iridescence_thinnest", IridescenceThinnest),
                ("iridescence_thickest", IridescenceThickest),
            ],
        ),
        ("ANISOTROPY", &[("anisotropy", Anisotropy), ("anisotropy_rotation", AnisotropyRotation)]),
    ]
};

/// In the order of [`MapKind`].
pub(super) const MAPS: [&str; MapKind::ALL.len()] = [
    "BASE_COLOR_MAP",
    "EMISSIVE_MAP",
    "SPECULAR_GLOSSINESS_MAP",
    "SPECULAR_COLOR_MAP",
    "SHEEN_COLOR_MAP",
    "DIFFUSE_TRANSMISSION_COLOR_MAP",
    "METALLIC_ROUGHNESS_MAP",
    "NORMAL_MAP",
    "OCCLUSION_MAP",
    "CLEARCOAT_NORMAL_MAP",
    "ANISOTROPY_MAP",
    "TRANSMISSION_MAP",
    "THICKNESS_MAP",
    "SPECULAR_MAP",
    "CLEARCOAT_MAP",
    "CLEARCOAT_ROUGHNESS_MAP",
    "SHEEN_ROUGHNESS_MAP",
    "IRIDESCENCE_MAP",
    "IRIDESCENCE_THICKNESS_MAP",
    "DIFFUSE_TRANSMISSION_MAP",
];

/// What one draw uses of a material.
pub(super) struct Binding<'a> {
    material: &'a Material,
    maps: Vec<MapKind>,
    extensions: Vec<&'static (&'static str, &'static [(&'static str, Property)])>,
}

impl<'a> Binding<'a> {
    /// With those of its maps and extensions, by their features, that are wanted. An alpha mask always has its map.
    pub fn of(material: &'a Material, wants_map: impl Fn(MapKind) -> bool, wants: impl Fn(&str) -> bool) -> Self {
        let is_mask = |kind| kind == MapKind::BaseColor && matches!(material.alpha_mode, AlphaMode::Mask(_));
        let maps = material.each_map().map(|(kind, _)| kind).filter(|&kind| wants_map(kind) || is_mask(kind)).collect();
        let stated = &material.properties.json()["extensions"];
        let has = |property: Property| stated.is_object() && stated[property.keys()[1]].is_object();
        let extensions = EXTENSIONS.iter().filter(|(feature, uniforms)| has(uniforms[0].1) && wants(feature)).collect();
        Self { material, maps, extensions }
    }

    pub fn features(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let maps = self.maps.iter().map(|&kind| MAPS[kind as usize]);
        maps.chain(self.extensions.iter().map(|(feature, _)| *feature)).map(|feature| (feature, true))
    }

    pub fn set_uniforms(&self, program: &Program, uploaded: &Maps) {
        let (material, json) = (self.material, self.material.properties.json());
        let emission = (material.emissive * material.emissive_strength).min(Vec3::splat(1e20));
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
        program.set("base_color", Uniform::Fours(&[material.base_color.min(Vec4::splat(1e4))]));
        program.set("emission", Uniform::Three(emission));
        for (name, value) in [
            ("alpha_cutoff", cutoff),
            ("metallic", material.metallic),
            ("roughness", material.roughness),
            ("normal_scale", material.normal_scale),
            ("occlusion_strength", Property::OcclusionStrength.number_in(json)),
            ("ior", Property::Ior.number_in(json).min(1e4)),
        ] {
            program.set(name, Uniform::Float(value));
        }
        for &(name, property) in self.extensions.iter().flat_map(|(_, uniforms)| *uniforms) {
            let value = match property.spec().kind {
                Type::Color(..) => Uniform::Three(property.numbers_in(json).into()),
                _ => Uniform::Float(property.number_in(json)),
            };
            program.set(name, value);
        }
        let maps: Vec<_> = self.maps.iter().filter_map(|&kind| Some((kind, material.map(kind)?))).collect();
        let rows = maps.iter().flat_map(|(_, map)| {
            let (linear, offset) = (map.transform.matrix2, map.transform.translation);
            [0, 1].map(|row| linear.row(row).extend(offset[row]).extend(map.uv_set as f32))
        });
        program.set("map_rows", Uniform::Fours(&rows.collect::<Vec<_>>()));
        uploaded.bind(program, &maps);
    }
}
