//! Writes a material's textures as files, and the statements that name them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Affine2, Vec2};

use crate::formats::Error;
use crate::formats::disk::output::Output;
use crate::scene::{AlphaMode, Image, MapKind, Material, Wrap};

/// The textures that are written, each with the keywords that stand for it. The first of those is written.
pub(super) const WRITTEN: [(MapKind, &[&str]); 3] = [
    (MapKind::BaseColor, &["map_Kd", "map_d"]),
    (MapKind::Emissive, &["map_Ke"]),
    (MapKind::Normal, &["norm", "map_bump", "bump"]),
];

/// The file of each image that is written already.
pub(super) type Files = HashMap<*const Image, String>;

/// A keyword with its options, and the file's name from the model's folder.
pub(super) type Statement = (String, String);

pub(super) fn uses_texture_alpha(material: &Material) -> bool {
    let map = material.map(MapKind::BaseColor).filter(|_| material.alpha_mode != AlphaMode::Opaque);
    map.and_then(|map| map.image.decode().ok()).is_some_and(|pixels| pixels.pixels().any(|texel| texel[3] < 255))
}

/// For those of the material's textures that are wanted.
pub(super) fn statements(
    material: &Material,
    is_wanted: impl Fn(MapKind) -> bool,
    files: &mut Files,
    output: &mut Output,
) -> Result<Vec<Statement>, Error> {
    let cutout =
        (is_wanted(MapKind::BaseColor) && uses_texture_alpha(material)).then_some((MapKind::BaseColor, "map_d"));
    let mut statements = Vec::new();
    for (kind, keyword) in WRITTEN.map(|(kind, keywords)| (kind, keywords[0])).into_iter().chain(cutout) {
        let Some(map) = material.map(kind).filter(|_| is_wanted(kind)) else { continue };
        let (linear, shift, mut text) = (map.transform.matrix2, map.transform.translation, keyword.to_owned());
        if map.uv_set != 0 || linear.x_axis.y != 0.0 || linear.y_axis.x != 0.0 {
            output.warnings.add("OBJ can't hold a texture's rotation or a second set of texture coordinates");
        }
        if map.transform != Affine2::IDENTITY {
            let (scale, offset) =
                (Vec2::new(linear.x_axis.x, linear.y_axis.y), Vec2::new(shift.x, 1.0 - linear.y_axis.y - shift.y));
            text += &format!(" -s {} {} 1 -o {} {} 0", scale.x, scale.y, offset.x, offset.y);
        }
        if map.sampler.wrap == [Wrap::Clamp; 2] {
            text += " -clamp on";
        }
        if kind == MapKind::Normal && material.normal_scale != 1.0 {
            text += &format!(" -bm {}", material.normal_scale);
        }
        let file = match files.entry(Arc::as_ptr(&map.image)) {
            Entry::Occupied(written) => written.into_mut(),
            Entry::Vacant(place) => place.insert(output.texture(&map.image, false)?),
        };
        statements.push((text, file.clone()));
    }
    Ok(statements)
}
