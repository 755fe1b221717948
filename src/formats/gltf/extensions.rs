//! The glTF extensions that raypick knows something about.

use serde_json::Value;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const VARIANTS: &str = "KHR_materials_variants";
pub(super) const POINTER: &str = "KHR_animation_pointer";
pub(super) const QUANTIZATION: &str = "KHR_mesh_quantization";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const SELECTABILITY: &str = "KHR_node_selectability";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const RESTART: &str = "KHR_mesh_primitive_restart";
pub(super) const LOD: &str = "MSFT_lod";
pub(super) const MANIFOLD: &str = "EXT_mesh_manifold";
pub(super) const OUTLINE: &str = "CESIUM_primitive_outline";
pub(super) const FEATURES: &str = "EXT_mesh_features";
pub(super) const METADATA: &str = "EXT_structural_metadata";
pub(super) const IES_LIGHTS: &str = "EXT_lights_ies";
pub(super) const IMAGE_LIGHTS: &str = "EXT_lights_image_based";
pub(super) const TOTALS: &str = "FB_geometry_metadata";
pub(super) const SINGLE_ROOT: &str = "GODOT_single_root";
/// Those that give a texture another `source`. The first two can be decoded.
pub(super) const TEXTURE_SOURCES: [&str; 5] =
    ["KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "EXT_texture_astc"];

/// What a save can do about the indices in an extension.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Indices {
    /// `write/references.rs` lists them all, so it also comes along with an import.
    Mended,
    /// Likewise, but it leans on more of its file, such as a list of its own, which an import leaves behind.
    MendedAtHome,
    /// Any whole number in it may be one, so the file keeps its numbering.
    Unknown,
}

/// What else raypick must mind about an extension.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// It is shown as it was meant to be.
    Read,
    None,
    /// It says something about a mesh that is whole without it, and holds as long as attributes follow their vertices.
    Annotates,
    /// It goes by the order of a mesh's triangles or vertices, so an edit of those makes it untrue.
    DescribesPolygons,
    /// Viewers that know it use something else in place of its node or material.
    Overrides,
    /// It moves the model, which raypick doesn't.
    Places,
}

/// Khronos's registry, and a few that are common beyond it. docs/formats.md says what that means to users.
const REGISTRY: &[(Indices, Effect, &[&str])] = &[
    (Indices::Mended, Effect::Read, &[DRACO, INSTANCING, LIGHTS, POINTER, QUANTIZATION, RESTART, TEXTURE_TRANSFORM]),
    (Indices::Mended, Effect::Read, &[VISIBILITY, SELECTABILITY, "KHR_node_hoverability"]),
    (Indices::Mended, Effect::Read, &[VARIANTS, EMISSIVE_STRENGTH, GLOSSINESS]),
    (Indices::Mended, Effect::Read, &["KHR_materials_unlit", "KHR_materials_transmission", "KHR_materials_volume"]),
    (Indices::Mended, Effect::Read, &["KHR_materials_ior", "KHR_materials_dispersion", "KHR_materials_specular"]),
    (Indices::Mended, Effect::Read, &["KHR_materials_clearcoat", "KHR_materials_sheen", "KHR_materials_iridescence"]),
    (Indices::Mended, Effect::Read, &["KHR_materials_anisotropy", "KHR_materials_diffuse_transmission"]),
    (Indices::Mended, Effect::Read, &MESHOPT),
    (Indices::Mended, Effect::Read, &TEXTURE_SOURCES),
    (Indices::Mended, Effect::Annotates, &["KHR_gaussian_splatting"]),
    (Indices::Mended, Effect::DescribesPolygons, &[MANIFOLD, OUTLINE, "FB_ngon_encoding"]),
    (Indices::MendedAtHome, Effect::None, &[IES_LIGHTS, IMAGE_LIGHTS, TOTALS, SINGLE_ROOT]),
    (Indices::MendedAtHome, Effect::None, &["AGI_articulations", "AGI_stk_metadata", "EXT_instance_features"]),
    (Indices::MendedAtHome, Effect::Annotates, &[FEATURES, METADATA, "KHR_xmp_json_ld", "KHR_xmp"]),
    (Indices::MendedAtHome, Effect::Overrides, &[LOD]),
    (Indices::MendedAtHome, Effect::Places, &["CESIUM_RTC", "EXT_georeference"]),
    (
        Indices::Unknown,
        Effect::DescribesPolygons,
        &["EXT_mesh_primitive_restart", "EXT_mesh_primitive_edge_visibility"],
    ),
    (Indices::Unknown, Effect::DescribesPolygons, &["MPEG_mesh_linking"]),
    (Indices::Unknown, Effect::Overrides, &["NV_materials_mdl", "KHR_techniques_webgl"]),
    (Indices::Unknown, Effect::Places, &["WEB3D_quantized_attributes"]),
];
/// These families of material extensions refer only to textures, under names that end in "Texture".
const MATERIAL_FAMILIES: [&str; 3] = ["KHR_materials_", "ADOBE_materials_", "MSFT_packing_"];

fn look_up(name: &str) -> (Indices, Effect) {
    match REGISTRY.iter().find(|(.., names)| names.contains(&name)) {
        Some(&(indices, effect, _)) => (indices, effect),
        None if MATERIAL_FAMILIES.iter().any(|family| name.starts_with(family)) => (Indices::Mended, Effect::None),
        None => (Indices::Unknown, Effect::None),
    }
}

pub(super) fn indices_of(name: &str) -> Indices {
    look_up(name).0
}

pub(super) fn effect_of(name: &str) -> Effect {
    look_up(name).1
}

/// Whether a buffer only stands in for compressed data, for readers that can't decompress.
pub(super) fn is_fallback(buffer: &Value) -> bool {
    MESHOPT.iter().any(|name| buffer["extensions"][name]["fallback"] == true)
}

/// The names of the extensions on one object.
pub(super) fn names_on(owner: &Value) -> Vec<String> {
    owner["extensions"].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect()
}

/// Visits every extension object, by name. `extras` belong to applications, and are left alone.
pub(super) fn each_extension<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Array(items) => {
            for item in items {
                each_extension(item, visit);
            }
        }
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| *key != "extras") {
                if key == "extensions" {
                    for (name, content) in member.as_object().into_iter().flatten() {
                        visit(name, content);
                    }
                }
                each_extension(member, visit);
            }
        }
        _ => {}
    }
}
