//! A material's thumbnail: a ball in a simple studio, shaded on the CPU.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use image::{Rgba, RgbaImage};

use crate::scene::{AlphaMode, MapKind, Material, Property, linear_from_srgb, srgb_from_linear};

pub(crate) fn ball(material: &Material, side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let corners = [vec2(0.25, 0.25), vec2(0.75, 0.25), vec2(0.25, 0.75), vec2(0.75, 0.75)];
        let places =
            corners.map(|within| ((vec2(x as f32, y as f32) + within) / side as f32 * 2.0 - 1.0) * vec2(1.04, -1.04));
        let sum: Vec4 =
            places.into_iter().filter(|at| at.length() < 1.0).map(|at| shade(material, at).extend(1.0)).sum();
        let color = (sum.truncate() / sum.w.max(1.0)).min(Vec3::ONE).map(srgb_from_linear);
        Rgba(color.extend(sum.w / 4.0).to_array().map(|channel| (channel * 255.0).round() as u8))
    })
}

/// How bright the studio is in a direction, to a surface of this roughness: a sky, a floor and one lamp.
fn light(direction: Vec3, roughness: f32) -> f32 {
    let sky = (direction.y / (0.08 + 1.2 * roughness)).tanh() * 0.5 + 0.5;
    let (spread, to_lamp) = (0.015 + roughness.powi(3) * 0.7, vec3(-0.5, 0.6, 0.62).normalize());
    0.14 + 0.42 * sky + 0.3 / spread * ((direction.dot(to_lamp) - 1.0) / spread).exp()
}

/// Linear, at a point of the unit disc.
fn shade(material: &Material, at: Vec2) -> Vec3 {
    let normal = at.extend((1.0 - at.length_squared()).sqrt());
    let uv = vec2(normal.x.atan2(normal.z) / PI + 0.5, normal.y.acos() / PI);
    let texel = |kind: MapKind| {
        let value = material.map(kind).map_or(Vec4::ONE, |map| Vec4::from(map.texel(uv).map(f32::from)) / 255.0);
        if kind.is_srgb() { value.truncate().map(linear_from_srgb).extend(value.w) } else { value }
    };
    let (color, finish) = (material.base_color * texel(MapKind::BaseColor), texel(MapKind::MetallicRoughness));
    let (base, roughness, metal) = (color.truncate(), material.roughness * finish.y, material.metallic * finish.z);
    let behind = Vec3::splat(if (at * 3.0).floor().element_sum() % 2.0 == 0.0 { 0.5 } else { 0.16 });
    let (mirrored, grazing) = (normal * 2.0 * normal.z - Vec3::Z, (1.0 - normal.z).powi(5) * (1.0 - roughness));
    let body = (Vec3::splat(light(normal, 1.0))).lerp(behind, material.properties.number(Property::Transmission));
    let gloss = Vec3::splat(0.04).lerp(base, metal).lerp(Vec3::ONE, grazing) * light(mirrored, roughness);
    let coat = 0.04 * material.properties.number(Property::Clearcoat) * light(mirrored, 0.0);
    let glow = material.emissive * material.emissive_strength * texel(MapKind::Emissive).truncate();
    let lit = if material.unlit { base } else { base * body * (1.0 - metal) + gloss + coat + glow };
    behind.lerp(
        lit,
        match material.alpha_mode {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) => f32::from(color.w >= cutoff),
            AlphaMode::Blend => color.w.min(1.0),
        },
    )
}
