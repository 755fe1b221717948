//! FBX, binary and text, which is only read. ufbx parses it; this turns what that finds into glTF's terms.

mod animations;
mod load;
mod materials;
mod meshes;
mod morphs;
mod nodes;

use std::sync::Arc;

use bytes::Bytes;
use glam::{DAffine3, DMat3, DVec3};
use serde_json::{Map, Value, json};

use super::detect::Certainty;
use super::table::Sign;
use super::vertices::unused_name;
use super::{Error, Reading};
use crate::scene::{Convention, Home, Properties, SceneData};

const MAGIC: &[u8] = b"Kaydara FBX Binary";

pub(super) const SIGNS: &[Sign] = &[
    (Certainty::Certain, |sample| sample.file.starts_with(MAGIC)),
    (Certainty::Strong, |sample| {
        sample.is_text && (sample.head.starts_with(b"; fbx") || sample.holds(b"fbxheaderextension:"))
    }),
];

pub(super) fn read(file: &Bytes, reading: &Reading) -> Result<SceneData, Error> {
    let (fbx, mut scene) = (load::load(file, reading)?, SceneData::default());
    let mut unkept = unread_kinds(&fbx);
    let materials = materials::add_all(&fbx, &mut scene, reading, &mut unkept);
    let ids = nodes::add_all(&fbx, &materials, &mut scene, reading)?;
    animations::add_all(&fbx, &ids, &mut scene, reading, &mut unkept)?;
    scene.unkept = Arc::new(unkept);
    scene.home = Arc::new(Home { convention: convention_of(&fbx.settings), ..Home::default() });
    Ok(scene)
}

fn convention_of(settings: &ufbx::SceneSettings) -> Convention {
    let direction =
        |axis: ufbx::CoordinateAxis| Some(*DVec3::AXES.get(axis as usize / 2)? * [1.0, -1.0][axis as usize % 2] + 0.0);
    let axes = || {
        Some(DMat3::from_cols(
            direction(settings.axes.right)?,
            direction(settings.axes.up)?,
            direction(settings.axes.front)?,
        ))
    };
    let unit = Some(settings.unit_meters).filter(|unit| (1e-12..1e12).contains(unit));
    Convention { unit, axes: axes().filter(|axes| axes.determinant() != 0.0) }
}

/// Words for what the file has and a scene can't.
fn unread_kinds(fbx: &ufbx::Scene) -> Vec<String> {
    let has_more = |count: fn(&ufbx::Mesh) -> bool| fbx.meshes.iter().filter(|mesh| count(mesh)).count();
    let blends_turns = |skin: &&ufbx::Ref<ufbx::SkinDeformer>| {
        matches!(skin.skinning_method, ufbx::SkinningMethod::DualQuaternion | ufbx::SkinningMethod::BlendedDqLinear)
    };
    let kinds = [
        (fbx.nurbs_surfaces.len() + fbx.nurbs_curves.len(), "NURBS curves and surfaces"),
        (fbx.line_curves.len(), "line curves"),
        (fbx.constraints.len(), "constraints"),
        (fbx.cache_deformers.len(), "geometry caches"),
        (fbx.audio_clips.len(), "sounds"),
        (
            fbx.skin_deformers.iter().filter(blends_turns).count(),
            "dual quaternions, in whose place skins blend matrices",
        ),
        (has_more(|mesh| mesh.skin_deformers.len() > 1), "further skins of one mesh"),
        (has_more(|mesh| mesh.uv_sets.len() > 2), "sets of texture coordinates after the second"),
        (has_more(|mesh| mesh.color_sets.len() > 1), "sets of vertex colours after the first"),
    ];
    kinds.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| format!("the FBX file's {words}")).collect()
}

fn vector(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}

fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// These properties, with the element's user properties among their extras.
fn with_extras(mut properties: Value, element: &ufbx::Element) -> Properties {
    use ufbx::PropType::*;
    let mut extras: Map<_, _> = properties["extras"].as_object().cloned().unwrap_or_default();
    for property in element.props.props.iter().filter(|property| property.flags.has_any(ufbx::PropFlags::USER_DEFINED))
    {
        let ufbx::Vec4 { x, y, z, w } = property.value_vec4;
        let value = match property.type_ {
            Boolean => json!(property.value_int != 0),
            Integer => json!(property.value_int),
            Number | Distance => json!(x),
            Vector | Color | Translation | Rotation | Scaling => json!([x, y, z]),
            ColorWithAlpha => json!([x, y, z, w]),
            Unknown if property.value_str.is_empty() => json!(x),
            _ => json!(&*property.value_str),
        };
        extras.insert(unused_name(&property.name, |name| name == "raypick" || extras.contains_key(name)), value);
    }
    if !extras.is_empty() {
        properties["extras"] = extras.into();
    }
    if properties.is_null() { Properties::NONE } else { properties.into() }
}

/// Those of an item that has a name, if it has.
fn named(element: &ufbx::Element, mut properties: Value) -> Properties {
    if !element.name.is_empty() {
        properties["name"] = json!(&*element.name);
    }
    with_extras(properties, element)
}
