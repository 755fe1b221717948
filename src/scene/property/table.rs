//! The one table of properties. Reading, saving, `get`, `--set` and the inspector all go by it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use serde_json::{Value, json};

use super::types::{Range, Type};
use crate::scene::Owner;

pub(crate) struct Spec {
    /// `None` is everything that has a list.
    pub owner: Option<Owner>,
    /// From its owner, with `*` for any texture slot.
    pub path: &'static str,
    /// The inspector's heading for it.
    pub section: &'static str,
    pub label: &'static str,
    pub kind: Type,
    /// Null where glTF gives none.
    pub default: fn() -> Value,
}

macro_rules! properties {
    ($($owner:expr, $section:literal, $start:literal { $($name:ident: $key:literal, $label:literal, $kind:expr, $default:tt;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Property {
            $($($name,)*)*
        }

        impl Property {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn spec(self) -> &'static Spec {
                static TABLE: &[Spec] = {
                    use Type::*;
                    &[$($(Spec {
                        owner: $owner,
                        path: concat!($start, $key),
                        section: $section,
                        label: $label,
                        kind: $kind,
                        default: || json!($default),
                    },)*)*]
                };
                &TABLE[self as usize]
            }
        }
    };
}

const ANY: Range = Range::closed(f64::NEG_INFINITY, f64::INFINITY, "within ±3.4e38");
const SHARE: Range = Range::closed(0.0, 1.0, "from 0 to 1");
const FROM_ZERO: Range = Range::closed(0.0, f64::INFINITY, "of 0 or more");
const FROM_ONE: Range = Range::closed(1.0, f64::INFINITY, "of 1 or more");
const ABOVE_ZERO: Range = Range::closed(0.0, f64::INFINITY, "above 0").except(|value| value == 0.0);
const NOT_ZERO: Range = Range::closed(f64::NEG_INFINITY, f64::INFINITY, "other than 0").except(|value| value == 0.0);
const IOR: Range = Range::closed(0.0, f64::INFINITY, "of 1 or more, or 0").except(|value| value > 0.0 && value < 1.0);
const FOV: Range = Range::closed(0.0, PI, "above 0 and below π").except(|value| value == 0.0 || value == PI);
const INNER_CONE: Range = Range::closed(0.0, FRAC_PI_2, "from 0 to below π/2").except(|value| value == FRAC_PI_2);
const OUTER_CONE: Range = Range::closed(0.0, FRAC_PI_2, "above 0, up to π/2").except(|value| value == 0.0);
const WRAPS: &[u64] = &[10497, 33071, 33648];

const ROOT: Option<Owner> = Some(Owner::Root);
const NODE: Option<Owner> = Some(Owner::Node);
const MATERIAL: Option<Owner> = Some(Owner::Material);
const CAMERA: Option<Owner> = Some(Owner::Camera);
const LIGHT: Option<Owner> = Some(Owner::Light);

properties! {
    None, "", "" {
        Name: "name", "Name", Text, null;
    }
    ROOT, "Asset", "asset/" {
        Copyright: "copyright", "Copyright", Text, null;
        Generator: "generator", "Generator", Text, null;
    }
    ROOT, "", "" {
        DefaultScene: "scene", "Default scene", Whole, null;
    }
    NODE, "Transform", "" {
        Translation: "translation", "Position", Vector(3, ANY), [0, 0, 0];
        Rotation: "rotation", "Rotation", Quaternion, [0, 0, 0, 1];
        Scale: "scale", "Scale", Vector(3, ANY), [1, 1, 1];
        Matrix: "matrix", "Matrix", Matrix, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    }
    NODE, "Node", "extensions/" {
        Visible: "KHR_node_visibility/visible", "Visible", Flag, true;
        Selectable: "KHR_node_selectability/selectable", "Selectable", Flag, true;
        Hoverable: "KHR_node_hoverability/hoverable", "Hoverable", Flag, true;
    }
    NODE, "Morph targets", "" {
        Weights: "weights", "Weights", Weights, null;
    }
    Some(Owner::Mesh), "", "" {
        MeshWeights: "weights", "Weights", Weights, null;
    }
    MATERIAL, "Surface", "pbrMetallicRoughness/" {
        BaseColor: "baseColorFactor", "Colour", Color(4, SHARE), [1, 1, 1, 1];
        BaseColorTexture: "baseColorTexture", "Colour map", Texture, null;
        Metallic: "metallicFactor", "Metallic", Number(SHARE), 1;
        Roughness: "roughnessFactor", "Roughness", Number(SHARE), 1;
        MetallicRoughnessTexture: "metallicRoughnessTexture", "Finish map", Texture, null;
    }
    MATERIAL, "Surface", "" {
        NormalTexture: "normalTexture", "Normal map", Texture, null;
        NormalScale: "normalTexture/scale", "Bumpiness", Number(ANY), 1;
        OcclusionTexture: "occlusionTexture", "AO map", Texture, null;
        OcclusionStrength: "occlusionTexture/strength", "Occlusion", Number(SHARE), 1;
        Emissive: "emissiveFactor", "Emission", Color(3, SHARE), [0, 0, 0];
        EmissiveTexture: "emissiveTexture", "Glow map", Texture, null;
        AlphaMode: "alphaMode", "Alpha", Choice(&["OPAQUE", "MASK", "BLEND"]), "OPAQUE";
        AlphaCutoff: "alphaCutoff", "Cutoff", Number(FROM_ZERO), 0.5;
        DoubleSided: "doubleSided", "Two-sided", Flag, false;
        Unlit: "extensions/KHR_materials_unlit", "Unlit", Switch, null;
    }
    MATERIAL, "Emissive strength", "extensions/KHR_materials_emissive_strength/" {
        EmissiveStrength: "emissiveStrength", "Strength", Number(FROM_ZERO), 1;
    }
    MATERIAL, "Transmission", "extensions/KHR_materials_transmission/" {
        Transmission: "transmissionFactor", "Amount", Number(SHARE), 0;
        TransmissionTexture: "transmissionTexture", "Map", Texture, null;
    }
    MATERIAL, "Diffuse transmission", "extensions/KHR_materials_diffuse_transmission/" {
        DiffuseTransmission: "diffuseTransmissionFactor", "Amount", Number(SHARE), 0;
        DiffuseTransmissionTexture: "diffuseTransmissionTexture", "Map", Texture, null;
        DiffuseTransmissionColor: "diffuseTransmissionColorFactor", "Colour", Color(3, SHARE), [1, 1, 1];
        DiffuseTransmissionColorTexture: "diffuseTransmissionColorTexture", "Colour map", Texture, null;
    }
    MATERIAL, "Volume", "extensions/KHR_materials_volume/" {
        Thickness: "thicknessFactor", "Thickness", Number(FROM_ZERO), 0;
        ThicknessTexture: "thicknessTexture", "Map", Texture, null;
        AttenuationDistance: "attenuationDistance", "Distance", Number(ABOVE_ZERO), null;
        AttenuationColor: "attenuationColor", "Colour", Color(3, SHARE), [1, 1, 1];
    }
    MATERIAL, "Refraction", "extensions/KHR_materials_ior/" {
        Ior: "ior", "Index", Number(IOR), 1.5;
    }
    MATERIAL, "Dispersion", "extensions/KHR_materials_dispersion/" {
        Dispersion: "dispersion", "Amount", Number(FROM_ZERO), 0;
    }
    MATERIAL, "Specular", "extensions/KHR_materials_specular/" {
        Specular: "specularFactor", "Amount", Number(SHARE), 1;
        SpecularTexture: "specularTexture", "Map", Texture, null;
        SpecularColor: "specularColorFactor", "Colour", Color(3, FROM_ZERO), [1, 1, 1];
        SpecularColorTexture: "specularColorTexture", "Colour map", Texture, null;
    }
    MATERIAL, "Clearcoat", "extensions/KHR_materials_clearcoat/" {
        Clearcoat: "clearcoatFactor", "Amount", Number(SHARE), 0;
        ClearcoatTexture: "clearcoatTexture", "Map", Texture, null;
        ClearcoatRoughness: "clearcoatRoughnessFactor", "Roughness", Number(SHARE), 0;
        ClearcoatRoughnessTexture: "clearcoatRoughnessTexture", "Finish map", Texture, null;
        ClearcoatNormalTexture: "clearcoatNormalTexture", "Normal map", Texture, null;
        ClearcoatNormalScale: "clearcoatNormalTexture/scale", "Bumpiness", Number(ANY), 1;
    }
    MATERIAL, "Sheen", "extensions/KHR_materials_sheen/" {
        SheenColor: "sheenColorFactor", "Colour", Color(3, SHARE), [0, 0, 0];
        SheenColorTexture: "sheenColorTexture", "Colour map", Texture, null;
        SheenRoughness: "sheenRoughnessFactor", "Roughness", Number(SHARE), 0;
        SheenRoughnessTexture: "sheenRoughnessTexture", "Finish map", Texture, null;
    }
    MATERIAL, "Iridescence", "extensions/KHR_materials_iridescence/" {
        Iridescence: "iridescenceFactor", "Amount", Number(SHARE), 0;
        IridescenceTexture: "iridescenceTexture", "Map", Texture, null;
        IridescenceIor: "iridescenceIor", "Index", Number(FROM_ONE), 1.3;
        IridescenceThinnest: "iridescenceThicknessMinimum", "Least nm", Number(FROM_ZERO), 100;
        IridescenceThickest: "iridescenceThicknessMaximum", "Most nm", Number(FROM_ZERO), 400;
        IridescenceThicknessTexture: "iridescenceThicknessTexture", "Film map", Texture, null;
    }
    MATERIAL, "Anisotropy", "extensions/KHR_materials_anisotropy/" {
        Anisotropy: "anisotropyStrength", "Amount", Number(SHARE), 0;
        AnisotropyRotation: "anisotropyRotation", "Rotation °", Angle(ANY), 0;
        AnisotropyTexture: "anisotropyTexture", "Map", Texture, null;
    }
    MATERIAL, "Specular-glossiness", "extensions/KHR_materials_pbrSpecularGlossiness/" {
        Diffuse: "diffuseFactor", "Diffuse", Color(4, SHARE), [1, 1, 1, 1];
        DiffuseTexture: "diffuseTexture", "Colour map", Texture, null;
        GlossySpecular: "specularFactor", "Specular", Color(3, SHARE), [1, 1, 1];
        Glossiness: "glossinessFactor", "Glossiness", Number(SHARE), 1;
        SpecularGlossinessTexture: "specularGlossinessTexture", "Finish map", Texture, null;
    }
    MATERIAL, "", "*/" {
        TexCoord: "texCoord", "UV set", Whole, 0;
        TextureOffset: "extensions/KHR_texture_transform/offset", "Offset", Vector(2, ANY), [0, 0];
        TextureRotation: "extensions/KHR_texture_transform/rotation", "Rotation °", Angle(ANY), 0;
        TextureScale: "extensions/KHR_texture_transform/scale", "Scale", Vector(2, ANY), [1, 1];
        TransformedTexCoord: "extensions/KHR_texture_transform/texCoord", "UV set", Whole, null;
    }
    Some(Owner::Sampler), "", "" {
        MagFilter: "magFilter", "Magnified", Code(&[9728, 9729]), null;
        MinFilter: "minFilter", "Minified", Code(&[9728, 9729, 9984, 9985, 9986, 9987]), null;
        WrapS: "wrapS", "Across", Code(WRAPS), 10497;
        WrapT: "wrapT", "Down", Code(WRAPS), 10497;
    }
    CAMERA, "Lens", "perspective/" {
        FieldOfView: "yfov", "Field °", Angle(FOV), null;
        AspectRatio: "aspectRatio", "Aspect", Number(ABOVE_ZERO), null;
        PerspectiveNear: "znear", "Near", Number(ABOVE_ZERO), null;
        PerspectiveFar: "zfar", "Far", Number(ABOVE_ZERO), null;
    }
    CAMERA, "Lens", "orthographic/" {
        HalfWidth: "xmag", "Half width", Number(NOT_ZERO), null;
        HalfHeight: "ymag", "Half height", Number(NOT_ZERO), null;
        OrthographicNear: "znear", "Near", Number(FROM_ZERO), null;
        OrthographicFar: "zfar", "Far", Number(ABOVE_ZERO), null;
    }
    LIGHT, "Light", "" {
        LightType: "type", "Kind", Choice(&["point", "spot", "directional"]), null;
        LightColor: "color", "Colour", Color(3, SHARE), [1, 1, 1];
        Intensity: "intensity", "Intensity", Number(FROM_ZERO), 1;
        LightRange: "range", "Range", Number(ABOVE_ZERO), null;
        InnerCone: "spot/innerConeAngle", "Inner °", Angle(INNER_CONE), 0;
        OuterCone: "spot/outerConeAngle", "Outer °", Angle(OUTER_CONE), FRAC_PI_4;
    }
}

impl Property {
    /// glTF allows no owner without these.
    pub const REQUIRED: [Self; 7] = [
        Self::FieldOfView,
        Self::PerspectiveNear,
        Self::HalfWidth,
        Self::HalfHeight,
        Self::OrthographicNear,
        Self::OrthographicFar,
        Self::LightType,
    ];

    /// The first of each pair must stay below the second.
    pub const ORDERED: [[Self; 2]; 3] = [
        [Self::PerspectiveNear, Self::PerspectiveFar],
        [Self::OrthographicNear, Self::OrthographicFar],
        [Self::InnerCone, Self::OuterCone],
    ];
}
