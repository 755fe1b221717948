//! Carries out one draw of a plan, with its material.

use glam::{DVec3, Vec3, Vec4};
use glow::HasContext;

use super::gpu::{Blend, Depth};
use super::plan::{Draw, Geometry, Plan};
use super::programs::{Pass, Program, Uniform};
use super::projection::Projection;
use super::{Frame, RenderError, Resources};
use crate::render::Shading;
use crate::scene::{AlphaMode, LightKind, MapKind, Material, Property};

const MOST_LIGHTS: usize = 8;
const XRAY_OPACITY: f32 = 0.3;

/// The scene's lights as the shader reads them, if they are wanted.
pub(super) fn lights(frame: &Frame, projection: &Projection) -> Vec<Vec4> {
    let scene = &frame.stage.scene;
    let is_shown = |&&id: &&_| frame.look.scene_lights && !scene.is_hidden(id);
    let lights = frame
        .stage
        .landmarks
        .iter()
        .filter(is_shown)
        .filter_map(|&id| Some((scene.light(id)?, scene.world_from_local(id))));
    let rows = lights.take(MOST_LIGHTS).map(|(light, world)| {
        let aim = projection.view_from_world * (-world.matrix3.z_axis).normalize_or(DVec3::NEG_Z);
        let cone = match light.kind {
            LightKind::Spot(inner, outer) => {
                Vec4::new(1.0, -outer.cos(), 0.0, 0.0) / (inner.cos() - outer.cos()).max(1e-3)
            }
            _ => Vec4::Y,
        };
        let has_place = f32::from(u8::from(light.kind != LightKind::Directional));
        [
            projection.point(world.translation).as_vec3().extend(light.range.unwrap_or(1e30)),
            aim.as_vec3().extend(has_place),
            light.radiance.extend(0.0),
            cone,
        ]
    });
    rows.flatten().collect()
}

/// `pixel_scale` is the target's pixels in a logical pixel.
pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    plan: &Plan,
    draw: &Draw,
    lights: &[Vec4],
    pixel_scale: f32,
) -> Result<(), RenderError> {
    let Resources { gpu, programs, meshes, textures, batches, .. } = resources;
    let first = &frame.stage.instances[batches.firsts[draw.batch]];
    let (look, projection, model) = (&frame.look, &plan.projection, &first.model);
    let (mesh, is_wire, is_surface) =
        (meshes.get(&first.placed)?, draw.geometry == Geometry::Edges, draw.part.mode == glow::TRIANGLES);
    let wire;
    let material = if is_wire {
        wire = Material {
            base_color: Vec4::new(0.004, 0.004, 0.006, 0.75),
            alpha_mode: AlphaMode::Blend,
            unlit: true,
            ..Material::GLTF_DEFAULT
        };
        &wire
    } else {
        frame.stage.material(model, draw.part.slot)
    };
    // Points and lines without normals have no side for light to fall on.
    let shading = match look.shading {
        _ if is_wire => Shading::Unlit,
        Shading::Lit if material.unlit || (!is_surface && !mesh.has_attribute(1)) => Shading::Unlit,
        Shading::Weights if !first.skinned => Shading::Clay,
        other => other,
    };
    if shading == Shading::Weights {
        mesh.provide_weights(gpu, look.joint, || {
            look.joint.map(|joint| frame.stage.scene.shares_of_joint(first.node, joint)).unwrap_or_default()
        })?;
    }
    let masks = is_surface && matches!(material.alpha_mode, AlphaMode::Mask(_));
    let colored = matches!(shading, Shading::Lit | Shading::Unlit) || masks;
    let uses = |kind: MapKind| {
        material.map(kind).filter(|_| if kind == MapKind::BaseColor { colored } else { shading == Shading::Lit })
    };
    let polygon_ids = shading == Shading::Ids && look.polygon_colors && is_surface && draw.geometry == Geometry::Full;
    let features = [
        ("NORMALS", mesh.has_attribute(1) && !matches!(shading, Shading::Unlit | Shading::Ids)),
        ("COLORS", model.mesh.colors_tint(material) && colored && !is_wire),
        ("MAPS", MapKind::ALL.into_iter().any(|kind| uses(kind).is_some())),
        ("BASE_MAP", uses(MapKind::BaseColor).is_some()),
        ("FINISH_MAP", uses(MapKind::MetallicRoughness).is_some()),
        ("NORMAL_MAP", uses(MapKind::Normal).is_some()),
        ("OCCLUSION_MAP", uses(MapKind::Occlusion).is_some()),
        ("EMISSIVE_MAP", uses(MapKind::Emissive).is_some()),
        ("MASK", masks),
        ("LOOSE", !is_surface),
        ("UNLIT", shading == Shading::Unlit),
        ("CLAY", shading == Shading::Clay),
        ("WEIGHTS", shading == Shading::Weights),
        ("SHOW_NORMALS", shading == Shading::Normals),
        ("IDS", shading == Shading::Ids),
        ("POLYGON_IDS", polygon_ids),
        ("LIGHTS", !lights.is_empty() && shading == Shading::Lit),
        projection.depth_features()[0],
        projection.depth_features()[1],
    ];
    let program = programs.activate(gpu, Pass::Surface, &features)?;
    set_view(program, frame, projection, lights);
    set_material(program, material, shading, draw.blended, look.xray && !is_wire);
    for (kind, map) in MapKind::ALL.into_iter().filter_map(|kind| Some((kind, uses(kind)?))) {
        textures.bind(gpu, kind, map);
    }
    if polygon_ids {
        let table = mesh.polygon_table(gpu)?;
        if let Some(table) = &table {
            gpu.bind_texture(5, glow::TEXTURE_BUFFER, table, None);
        }
        program.set("polygon_lookup", Uniform::Ints([draw.part.indices.start as i32 / 3, table.is_some().into()]));
    }
    let is_cut = look.section.is_some() && !matches!(shading, Shading::Ids | Shading::Normals);
    program.set("cut_tint", Uniform::Float(if is_cut && is_surface { 0.75 } else { 0.0 }));
    program.set("mesh_center", Uniform::Three(mesh.center));
    program.set("point_size", Uniform::Float((3.0 * pixel_scale).round().max(1.0)));
    program.set(
        "lift",
        Uniform::Float(if is_wire && (projection.log_depth || projection.game_depth.is_some()) {
            1e-4
        } else if is_surface {
            0.0
        } else {
            4e-6
        }),
    );
    let indices = match draw.geometry {
        Geometry::Full => mesh.indices(&draw.part),
        Geometry::Proxy => mesh.made_proxy().map(|proxy| (&proxy.buffer, draw.part.indices.clone())),
        Geometry::Edges => mesh.made_edges().map(|edges| (&edges.buffer, draw.part.indices.clone())),
    };
    let culls: &[Option<u32>] = match (look.backfaces.shown_for(material), is_surface && !look.xray) {
        (false, _) => &[Some(glow::BACK)],
        (true, false) => &[None],
        // A see-through surface shows its far side through its near one.
        (true, true) if draw.blended => &[Some(glow::FRONT), Some(glow::BACK)],
        (true, true) => &[Some(glow::BACK), Some(glow::FRONT)],
    };
    gpu.begin_meshes(true);
    for (&cull, indices) in culls.iter().filter_map(|cull| Some((cull, indices.clone()?))) {
        // Surfaces give way to the lines that lie on them, and backs to the fronts that do: by just more than
        // snapping corners to 1/256 of a pixel can part them.
        let [for_lines, for_fronts] = [look.wireframe, cull == Some(glow::FRONT)].map(f32::from);
        // SAFETY: these only set state.
        unsafe {
            gpu.gl.polygon_offset(for_lines + 0.015 * for_fronts, for_lines + 16.0 * for_fronts);
            gpu.gl.enable(glow::POLYGON_OFFSET_FILL);
        }
        let (blend, depth) =
            if draw.blended { (Blend::Premultiplied, Depth::Test) } else { (Blend::Replace, Depth::TestAndWrite) };
        gpu.set_modes(blend, depth, cull);
        mesh.draw(gpu, draw.part.mode, indices, (&plan.placements, draw.instances.clone()), draw.mirrored);
    }
    Ok(())
}

fn set_view(program: &Program, frame: &Frame, projection: &Projection, lights: &[Vec4]) {
    projection.set_uniforms(program);
    let up = frame.look.up.unwrap_or(frame.view.up).normalize_or(DVec3::Y);
    program.set("world_up", Uniform::Three((projection.view_from_world * up).as_vec3()));
    program.set("world_from_view", Uniform::Matrix3(projection.view_from_world.transpose().as_mat3()));
    program.set(
        "dim_planes",
        Uniform::Fours(&[0, 1].map(|side| projection.plane(frame.look.dimmed_beyond.map(|planes| planes[side])))),
    );
    program.set("lights", Uniform::Fours(lights));
    program.set("light_count", Uniform::Int(lights.len() as i32 / 4));
    program.set("unit", Uniform::Float(projection.unit as f32));
}

fn set_material(program: &Program, material: &Material, shading: Shading, blended: bool, xray: bool) {
    let lit = shading == Shading::Lit;
    let finish = if lit {
        Vec4::new(
            material.metallic,
            material.roughness,
            material.normal_scale,
            material.properties.number(Property::OcclusionStrength),
        )
    } else {
        Vec4::Y * 0.55
    };
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    let blends = f32::from(u8::from(blended && material.alpha_mode == AlphaMode::Blend));
    let transmission = if blended && lit { material.properties.number(Property::Transmission) } else { 0.0 };
    program.set("base_color", Uniform::Fours(&[material.base_color]));
    program.set("finish", Uniform::Fours(&[finish]));
    program.set(
        "opacity",
        Uniform::Fours(&[Vec4::new(cutoff, blends, transmission, if xray { XRAY_OPACITY } else { 1.0 })]),
    );
    program
        .set("emissive", Uniform::Three(if lit { material.emissive * material.emissive_strength } else { Vec3::ZERO }));
    let rows = material.maps.each_ref().map(|map| {
        let (transform, set) = map.as_ref().map_or((glam::Affine2::IDENTITY, 0), |map| (map.transform, map.uv_set));
        [0, 1].map(|row| transform.matrix2.row(row).extend(transform.translation[row]).extend(set as f32))
    });
    program.set("map_rows", Uniform::Fours(rows.as_flattened()));
}
