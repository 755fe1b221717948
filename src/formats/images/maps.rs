//! glTF's kinds of texture, made out of the separate maps that MTL and FBX have.

use image::{Rgba, RgbaImage};

use crate::scene::{AlphaMode, Image, ImageContent, Mix, TextureMap};

/// The colour texture with a map of opacity as its alpha, and how that alpha is meant.
pub(crate) fn with_opacity(color: Option<TextureMap>, opacity: TextureMap) -> (Option<TextureMap>, AlphaMode) {
    // Blender names the colour texture again to say that its alpha counts, also where it has none.
    let map = if color.as_ref().is_some_and(|color| color.image == opacity.image) {
        color
    } else {
        combine(Mix::Opacity, [color, Some(opacity)])
    };
    let pixels = map.as_ref().and_then(|map| map.image.decode().ok()).unwrap_or_default();
    let alphas = || pixels.pixels().map(|texel| texel[3]);
    let count = |range: std::ops::Range<u16>| alphas().filter(|&alpha| range.contains(&alpha.into())).count();
    // A cut-out has holes, and is faint only along their edges.
    let mode = match (count(0..16), count(16..240), count(240..256)) {
        (0, 0, _) => AlphaMode::Opaque,
        (clear, faint, solid) if faint < clear && faint < solid => AlphaMode::Mask(0.5),
        _ => AlphaMode::Blend,
    };
    (map, mode)
}

/// Exporters put both height maps and normal maps under "bump". Only the latter are blue.
pub(crate) fn is_normal_map(pixels: &RgbaImage) -> bool {
    let bluish = |texel: &&Rgba<u8>| u16::from(texel[2]) > u16::from(texel[0].min(texel[1])) + 40;
    pixels.pixels().step_by(97).filter(bluish).count() * 2 > pixels.pixels().step_by(97).count()
}

/// One texture out of two, placed as the larger is.
pub(crate) fn combine(mix: Mix, maps: [Option<TextureMap>; 2]) -> Option<TextureMap> {
    let larger = maps.iter().flatten().max_by_key(|map| map.image.area())?.clone();
    let parts = maps.map(|map| Some(map?.image));
    Some(TextureMap { image: Image::new(&larger.image.name, ImageContent::Mixed(mix, parts)), ..larger })
}
