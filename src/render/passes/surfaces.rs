//! Carries out one draw of a plan, with its material.

use glam::{DVec3, Vec2, Vec3, Vec4};
use glow::HasContext;

use super::{Setup, Source, Targets};
use crate::geom::Plane;
use crate::render::gpu::attributes::Attribute;
use crate::render::gpu::mesh::GpuMesh;
use crate::render::gpu::programs::{Program, Shader, Uniform};
use crate::render::gpu::{Blend, Depth};
use crate::render::material::Binding;
use crate::render::plan::{Draw, Geometry, Layer};
use crate::render::{Frame, Look, RenderError, Resources, Shading};
use crate::scene::{AlphaMode, MapKind, Material, NO_VALUE, Paint, RAMP, linear_from_bytes};
use crate::world::{ColorBy, Coloring, Instance, LOW_TO_HIGH};

const XRAY_OPACITY: f32 = 0.3;

/// How one draw is shaded.
struct Style {
    shading: Shading,
    material: Material,
    /// With a headlight and nothing else, for a driver that refuses more.
    is_plain: bool,
}

fn coloring_of<'a>(frame: &'a Frame, instance: &Instance) -> Option<&'a std::sync::Arc<Coloring>> {
    frame.coloring.as_ref().filter(|_| instance.mesh().is_cloud() && frame.look.shading.takes_coloring())
}

impl Style {
    fn of(frame: &Frame, draw: &Draw, first: &Instance, mesh: &GpuMesh) -> Self {
        let own = frame.stage.material(&first.model, draw.part.slot);
        let without_emission = || Material { emissive: Vec3::ZERO, ..own.clone() };
        let (shading, material) = match frame.look.shading {
            _ if draw.geometry == Geometry::Edges => {
                let base_color = Vec4::new(0.004, 0.004, 0.006, 0.93);
                (Shading::Unlit, Material { base_color, alpha_mode: AlphaMode::Blend, ..Material::GLTF_DEFAULT })
            }
            _ if own.paint.is_some() && draw.part.mode != glow::TRIANGLES => (Shading::Unlit, own.clone()),
            _ if own.paint.is_some() => return Self { shading: Shading::Lit, material: own.clone(), is_plain: true },
            _ if coloring_of(frame, first).is_some() => (Shading::Unlit, Material::plain(Vec3::ONE)),
            Shading::Thickness => {
                let material = Material { two_sided: own.two_sided, ..Material::plain(linear_from_bytes(NO_VALUE)) };
                return Self { shading: Shading::Clay, material, is_plain: true };
            }
            Shading::Lit if own.unlit => (Shading::Unlit, without_emission()),
            // Points and lines without normals have no side for light to fall on.
            Shading::Lit if draw.part.mode != glow::TRIANGLES && !mesh.has(Attribute::Normal) => {
                (Shading::Unlit, own.clone())
            }
            shading @ (Shading::Unlit | Shading::BaseColor) => (shading, without_emission()),
            shading @ (Shading::Clay | Shading::Weights) => {
                let clay = Material {
                    base_color: Vec4::new(0.36, 0.29, 0.24, own.base_color.w),
                    metallic: 0.0,
                    roughness: 0.55,
                    properties: crate::scene::Properties::NONE,
                    ..without_emission()
                };
                (if first.skinned { shading } else { Shading::Clay }, clay)
            }
            other => (other, own.clone()),
        };
        Self { shading, material, is_plain: false }
    }

    fn binding(&self, draw: &Draw) -> Binding<'_> {
        let (shading, is_lit) = (self.shading, self.shading == Shading::Lit && !self.is_plain);
        let wants_map = |kind| match shading {
            Shading::Lit | Shading::Unlit if !is_lit => {
                kind == MapKind::BaseColor || (kind == MapKind::Emissive && self.material.emissive != Vec3::ZERO)
            }
            Shading::Lit => true,
            Shading::BaseColor | Shading::Alpha => kind == MapKind::BaseColor,
            Shading::Metalness => kind == MapKind::MetallicRoughness,
            Shading::Roughness => matches!(kind, MapKind::MetallicRoughness | MapKind::SpecularGlossiness),
            Shading::MappedNormals => kind == MapKind::Normal,
            Shading::Occlusion => kind == MapKind::Occlusion,
            Shading::Emission => kind == MapKind::Emissive,
            _ => false,
        };
        let wants = |feature: &str| match feature {
            "TRANSMISSION" => is_lit && matches!(draw.layer, Layer::Glass(_)),
            "SPECULAR_GLOSSINESS" => is_lit || shading == Shading::Roughness,
            _ => is_lit,
        };
        Binding::of(&self.material, wants_map, wants)
    }

    /// The feature that chooses what `surface.frag` shows.
    fn feature(&self) -> &'static str {
        match self.shading {
            Shading::Lit | Shading::Clay | Shading::Weights if self.is_plain => "PLAIN",
            Shading::Lit | Shading::Weights => "LIT",
            Shading::Clay | Shading::Thickness => "CLAY",
            Shading::Overhang => "SHOW_OVERHANG",
            Shading::Unlit | Shading::BaseColor => "UNLIT",
            Shading::Normals => "SHOW_FACING",
            Shading::Ids => "SHOW_IDS",
            Shading::Metalness => "SHOW_METALNESS",
            Shading::Roughness => "SHOW_ROUGHNESS",
            Shading::MappedNormals => "SHOW_NORMALS",
            Shading::Occlusion => "SHOW_OCCLUSION",
            Shading::Emission => "SHOW_EMISSION",
            Shading::Alpha => "SHOW_ALPHA",
            Shading::VertexColors => "SHOW_VERTEX_COLORS",
            Shading::Uv => "SHOW_UVS",
        }
    }
}

pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &Targets,
    draw: &Draw,
) -> Result<(), RenderError> {
    let first = &frame.stage.instances[resources.batches.firsts[draw.batch]];
    let mut style = Style::of(frame, draw, first, resources.meshes.get(&first.placed)?);
    let Err(cause) = draw_in(&style, resources, frame, setup, targets, draw) else { return Ok(()) };
    style.is_plain = true;
    draw_in(&style, resources, frame, setup, targets, draw)?;
    resources.gpu.note(format!("A material is drawn in plain light, since {cause}"));
    Ok(())
}

fn draw_in(
    style: &Style,
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &Targets,
    draw: &Draw,
) -> Result<(), RenderError> {
    let Resources { gpu, programs, meshes, maps, batches, instance_table, surroundings, .. } = resources;
    let first = &frame.stage.instances[batches.firsts[draw.batch]];
    let (look, projection, mesh) = (&frame.look, &setup.plan.projection, meshes.get(&first.placed)?);
    let (Style { shading, material, .. }, binding) = (style, style.binding(draw));
    let (is_wire, is_surface) = (draw.geometry == Geometry::Edges, draw.part.mode == glow::TRIANGLES);
    let lights = &setup.lights[Source::File as usize];
    let is_lit = shading.is_lit() && !style.is_plain;
    if is_lit {
        surroundings.provide(gpu, &frame.environment)?;
    }
    if *shading == Shading::Weights && mesh.cloud.is_none() {
        let shares = |joint| frame.stage.scene.shares_of_joint(first.node, joint);
        mesh.provide_weights(gpu, look.joint, || look.joint.map(shares).unwrap_or_default())?;
    }
    let polygon_ids = *shading == Shading::Ids && look.polygon_colors && is_surface && draw.geometry == Geometry::Full;
    if polygon_ids {
        mesh.provide_polygon_table(gpu)?;
    }
    let masks = is_surface && matches!(material.alpha_mode, AlphaMode::Mask(_));
    let is_colored = masks || matches!(shading, Shading::Lit | Shading::Unlit | Shading::BaseColor | Shading::Alpha);
    let coloring = coloring_of(frame, first).filter(|_| material.paint.is_none());
    let by_height = coloring.filter(|own| own.by == ColorBy::Height);
    let has_colors = match shading {
        _ if coloring.is_some() => true,
        _ if material.paint.is_some() => material.paint == Some(Paint::Values),
        Shading::VertexColors => mesh.has(Attribute::Color),
        _ => is_colored && !is_wire && first.model.mesh.colors_tint(material),
    };
    let has_bumps = matches!(shading, Shading::Lit | Shading::MappedNormals) && material.tangent_map().is_some();
    let has_lights = is_lit && *shading == Shading::Lit && lights.count > 0;
    let refracts = is_lit && setup.effects.refraction && matches!(draw.layer, Layer::Glass(_));
    let is_on_section = material.paint == Some(Paint::Section);
    let is_cut =
        look.section.is_some() && is_surface && !is_on_section && !matches!(shading, Shading::Ids | Shading::Normals);
    let features = [
        (style.feature(), true),
        setup.plan.feature(),
        ("NORMALS", mesh.has(Attribute::Normal) && (shading.is_lit() || shading.shows_normals())),
        ("TANGENTS", has_bumps && !style.is_plain && mesh.has(Attribute::Tangent)),
        ("UVS", has_bumps || *shading == Shading::Uv),
        ("COLORS", has_colors),
        ("WEIGHTS", *shading == Shading::Weights),
        ("HEIGHTS", by_height.is_some()),
        ("DEPTH_SHADED", mesh.cloud.is_some() && draw.layer == Layer::Solid && look.shades_depth()),
        ("MASK", masks),
        ("LOOSE", !is_surface),
        ("SEE_THROUGH", draw.layer != Layer::Solid),
        ("POLYGON_IDS", polygon_ids),
        ("POLYGON_TABLE", polygon_ids && mesh.polygon_table().is_some()),
        ("LIGHTS", has_lights),
        ("SHADOWS", has_lights && setup.effects.shadows),
        ("REFRACTION", refracts),
        ("TINTED", is_cut || look.dimmed_beyond.is_some()),
    ];
    // A ghost must not break the outline of what shows through it.
    if is_wire || (material.paint == Some(Paint::Tint) && material.alpha_mode == AlphaMode::Blend) {
        targets.scene.bind_without_indices(gpu)
    } else {
        targets.scene.bind(gpu)
    }
    let program = programs.activate(
        gpu,
        Shader::Surface,
        binding.features().chain(features).chain(projection.depth_features()),
    )?;
    binding.set_uniforms(program, maps);
    setup.plan.set_uniforms(program, instance_table.as_ref());
    set_view(program, look, setup);
    if is_on_section {
        projection.uncut().set_uniforms(program);
    }
    if *shading == Shading::Overhang {
        set_overhang(program, frame, setup);
    }
    if let Some(coloring) = by_height {
        set_heights(program, coloring, setup);
    }
    if is_lit {
        surroundings.set_uniforms(program, frame, projection, lights.are_there);
        set_light(program, look, setup, targets);
        // Glass that has no backdrop lets the picture through by its alpha.
        let is_clear = !refracts || (look.background[0][3] < u8::MAX && !look.shows_environment());
        program.set("is_background_clear", Uniform::Int(is_clear.into()));
    }
    if polygon_ids {
        if let Some(table) = mesh.polygon_table() {
            program.bind("polygon_table", table, None);
        }
        program.set("first_triangle", Uniform::Int(draw.part.indices.start as i32 / 3));
    }
    let blends = material.alpha_mode == AlphaMode::Blend;
    let opacity = if look.xray && !is_wire { XRAY_OPACITY } else { 1.0 };
    program.set("opacity", Uniform::Two(Vec2::new((blends || (masks && *shading == Shading::Alpha)).into(), opacity)));
    program.set("cut_tint", Uniform::Float(if is_cut { 0.75 } else { 0.0 }));
    program.set("mesh_center", Uniform::Three(mesh.center));
    let is_depth_written = projection.log_depth || projection.game_depth.is_some();
    let lift = if is_wire && is_depth_written {
        1e-4
    } else if is_surface {
        0.0
    } else {
        4e-6
    };
    program.set("lift", Uniform::Float(lift));

    if let Some(cloud) = &mut mesh.cloud {
        let (range, placements) = (draw.part.indices.clone(), (&setup.plan.placements, draw.instances.clone()));
        gpu.begin_meshes(true);
        let (blend, depth) = modes(draw.layer == Layer::Solid);
        gpu.set_modes(blend, depth, None);
        cloud.use_coloring(coloring);
        return if draw.geometry == Geometry::Proxy {
            cloud.draw_thinned(gpu, range, placements)
        } else {
            cloud.draw(gpu, range, placements)
        };
    }
    let indices = match draw.geometry {
        Geometry::Full => mesh.indices(&draw.part),
        Geometry::Proxy => mesh.made_proxy().map(|proxy| (&proxy.buffer, draw.part.indices.clone())),
        Geometry::Edges => mesh.made_edges().map(|edges| (&edges.buffer, draw.part.indices.clone())),
    };
    // Glass that has what is behind it in its own colour is as good as solid.
    let is_solid = draw.layer == Layer::Solid || (refracts && !blends);
    let culls: &[Option<u32>] = match (look.backfaces.shown_for(material), is_surface && !look.xray) {
        (false, _) => &[Some(glow::BACK)],
        (true, false) => &[None],
        (true, true) if draw.only_culling.is_some() => &[draw.only_culling],
        // A see-through surface shows its far side through its near one.
        (true, true) if !is_solid => &[Some(glow::FRONT), Some(glow::BACK)],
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
        let (blend, depth) = modes(is_solid);
        gpu.set_modes(blend, depth, cull);
        mesh.draw(gpu, draw.part.mode, indices, (&setup.plan.placements, draw.instances.clone()), draw.mirrored);
    }
    Ok(())
}

fn modes(is_solid: bool) -> (Blend, Depth) {
    if is_solid { (Blend::Replace, Depth::TestAndWrite) } else { (Blend::Premultiplied, Depth::Test) }
}

fn set_heights(program: &Program, &Coloring { up, range: [low, high], .. }: &Coloring, setup: &Setup) {
    let ends = [Plane { normal: -up, offset: -low }, Plane { normal: up, offset: high }];
    program.set("height_ends", Uniform::Fours(&ends.map(|end| setup.plan.projection.plane(Some(end)))));
    program.set(
        "height_ramp",
        Uniform::Fours(&LOW_TO_HIGH.map(|color| Vec3::from(color.map(f32::from)).extend(255.0) / 255.0)),
    );
}

fn set_view(program: &Program, look: &Look, setup: &Setup) {
    let projection = &setup.plan.projection;
    program.set("world_from_view", Uniform::Matrix3(projection.view_from_world.transpose().as_mat3()));
    let dim_planes = [0, 1].map(|side| projection.plane(look.dimmed_beyond.map(|planes| planes[side])));
    program.set("dim_planes", Uniform::Fours(&dim_planes));
    program.set("unit", Uniform::Float(projection.unit as f32));
    program.set("point_size", Uniform::Float((f32::from(look.points.size) * setup.pixel_scale).round().max(1.0)));
}

fn set_overhang(program: &Program, Frame { look, stage, .. }: &Frame, setup: &Setup) {
    let lowest = stage.bounds.extent_along(DVec3::ZERO, look.up).start;
    let bed = Plane { normal: look.up, offset: lowest + stage.bounds.radius() * 1e-3 };
    program.set("bed", Uniform::Fours(&[setup.plan.projection.plane(Some(bed))]));
    let colors: Vec<_> = RAMP.into_iter().chain([NO_VALUE]).map(|color| linear_from_bytes(color).extend(1.0)).collect();
    program.set("ramp", Uniform::Fours(&colors));
}

fn set_light(program: &Program, look: &Look, setup: &Setup, targets: &Targets) {
    program.set("exposure", Uniform::Float(look.lighting.exposure.exp2()));
    setup.lights[Source::File as usize].set_uniforms(program);
    targets.shadows[Source::File as usize].set_uniforms(program);
    if let Some(backdrop) = &targets.backdrop {
        program.bind("backdrop", &backdrop.textures[0], None);
        program.bind("backdrop_nearness", &backdrop.textures[1], None);
    }
}
