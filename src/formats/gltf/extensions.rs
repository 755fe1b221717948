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
/// Those that give a texture another `source`. The first two can be decoded.
pub(super) const TEXTURE_SOURCES: [&str; 4] =
    ["KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds"];

/// Whether a save can mend every index in it. Khronos's material extensions refer only to textures.
pub(super) fn is_known(name: &str) -> bool {
    let listed = [
        DRACO,
        INSTANCING,
        LIGHTS,
        POINTER,
        QUANTIZATION,
        VISIBILITY,
        SELECTABILITY,
        TEXTURE_TRANSFORM,
        "KHR_node_hoverability",
    ];
    name.starts_with("KHR_materials_")
        || listed.iter().chain(&MESHOPT).chain(&TEXTURE_SOURCES).any(|known| *known == name)
}

/// Whether a file that requires it shows as it was meant to.
pub(super) fn is_read(name: &str) -> bool {
    let materials = ["KHR_materials_unlit", "KHR_materials_transmission", EMISSIVE_STRENGTH, GLOSSINESS, VARIANTS];
    is_known(name) && (!name.starts_with("KHR_materials_") || materials.contains(&name))
}

/// Whether it only says something about a mesh that is whole without it.
pub(super) fn is_annotation(name: &str) -> bool {
    ["EXT_mesh_features", "EXT_structural_metadata", "CESIUM_primitive_outline", "KHR_xmp_json_ld"].contains(&name)
}

/// Visits every extension object, by name. `extras` belong to applications, and are left alone.
pub(super) fn each_extension<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_extension(item, visit)),
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| *key != "extras") {
                if key == "extensions" {
                    member.as_object().into_iter().flatten().for_each(|(name, content)| visit(name, content));
                }
                each_extension(member, visit);
            }
        }
        _ => {}
    }
}
