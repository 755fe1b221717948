//! A small picture of a scene, made of picks. It needs no OpenGL, so any thread can make one.

use glam::{DVec2, DVec3, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use crate::pick::{self, Backfaces, Hit, Rules};
use crate::scene::{MapKind, linear_from_color, linear_from_srgb, srgb_from_linear};
use crate::view::View;
use crate::world::Stage;

pub(crate) fn thumbnail(stage: &Stage, side: u32) -> RgbaImage {
    stage.prepare();
    let up = stage.scene.home.up.unwrap_or(DVec3::Y);
    let (right, ahead) = crate::view::level_axes(up);
    // From high up, so that a floor tile shows its face.
    let aimed = View { eye: right * 3.0 + up * 4.0 - ahead * 4.0, up, size: [side; 2], ..View::default() };
    let framed = aimed.with_fov(20.0).framing(&stage.bounds);
    let [near, far] = framed.fitted_planes(&stage.bounds);
    let (view, rules) = (View { near, far, ..framed }, Rules { backfaces: Backfaces::Show, ..Rules::default() });
    let to_light = (up * 3.0 - ahead * 2.0 + right * 0.6).normalize();
    RgbaImage::from_fn(side, side, |x, y| {
        let hit = pick::cast_pixel(stage, &view, DVec2::new(x.into(), y.into()) + 0.5, &rules, 1).hits.pop();
        let Some((color, hit)) = hit.and_then(|hit| Some((color_at(stage, &hit)?, hit))) else { return Rgba([0; 4]) };
        let facing = hit.normal.map(|normal| if hit.front == Some(false) { -normal } else { normal });
        let light = facing.map_or(1.0, |normal| 0.3 + 0.8 * normal.dot(to_light).max(0.0)) as f32;
        Rgba(
            (color * light)
                .min(Vec3::ONE)
                .map(srgb_from_linear)
                .extend(1.0)
                .to_array()
                .map(|channel| (channel * 255.0).round() as u8),
        )
    })
}

/// Linear.
fn color_at(stage: &Stage, hit: &Hit) -> Option<Vec3> {
    let instance = stage.instance(hit.node, hit.instance)?;
    let (mesh, shares) = (instance.mesh(), hit.barycentric.unwrap_or(DVec3::X).as_vec3().to_array());
    let (corners, slot) = match hit.triangle {
        Some(triangle) => (mesh.triangles[triangle.index()], mesh.triangle_slots.of(triangle.index())),
        None => ([hit.ends?[0]; 3], 0),
    };
    let corners = || corners.into_iter().map(|corner| corner as usize).zip(shares);
    let material = stage.material(&instance.model, slot);
    let mut color = material.base_color.truncate();
    if mesh.colors_tint(material) {
        color *=
            corners().map(|(corner, share)| linear_from_color(mesh.colors[corner]).truncate() * share).sum::<Vec3>();
    }
    if let Some(map) = material.map(MapKind::BaseColor) {
        let uv = corners().filter_map(|(corner, share)| Some(*mesh.uvs[map.uv_set].get(corner)? * share)).sum::<Vec2>();
        let [red, green, blue, _] = map.texel(uv).map(|channel| linear_from_srgb(f32::from(channel) / 255.0));
        color *= Vec3::new(red, green, blue);
    }
    Some(color)
}
